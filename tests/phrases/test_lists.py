"""The lists of general text: whole names, line breaks, non-topics and the default list."""

import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Span

from spacy_sasake.phrases.default_list import ListRatios, add_title_subject, choose_distinct_phrases
from spacy_sasake.phrases.redundancy import RankedPhrase
from tests.conftest import ABSTRACT, TEXTS, get_phrase_keys, get_phrase_texts, get_shared_pipeline
from tests.lang.test_terms import find_candidates

RATIOS = ListRatios(min_nested=0.6, min_fill=0.2)
ITEMS = ["soil salinity", "root growth", "wheat yield"]


def test_default_list_has_whole_names(nlp):
    doc = nlp("She moved from Des Moines to Baton Rouge.")
    assert sorted(get_phrase_texts(doc)) == ["Baton Rouge", "Des Moines"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("We visited El Cajon and San Diego.", ["El Cajon", "San Diego"]),
        ("Des Moines is far from Baton Rouge.", ["Baton Rouge", "Des Moines"]),
        ("We met Ann McCoy in Palo Alto on Saturday.", ["Ann McCoy", "Palo Alto"]),
        ("We met Ada Lovelace. Then Lovelace left, and Ms. Lovelace smiled.", ["Ada Lovelace"]),
    ],
)
def test_top_n_is_not_filled_with_parts_of_names(component, text, expected):
    assert sorted(get_phrase_texts(get_shared_pipeline(component, top_n=5)(text))) == expected


def test_respects_entities_of_doc(exhaustive):
    doc = exhaustive.make_doc("We asked the blue harbor bank about loans last spring.")
    assert "bank" in " ".join(get_phrase_texts(exhaustive(doc.text)))
    doc.ents = [Span(doc, 2, 6, "ORG"), Span(doc, 8, 10, "DATE")]
    assert sorted(get_phrase_texts(exhaustive(doc))) == ["blue harbor bank", "loans"]


def test_excludes_weekdays_units_and_boilerplate(exhaustive):
    doc = exhaustive(
        "A hurricane reached Jamaica Monday with winds of 90 mph. It moved 40 miles on Tuesday "
        "night.\n\nAdvertisement\n\nThe hurricane weakened on Saturday.\n\nPrivacy Policy"
    )
    assert set(get_phrase_keys(doc)) - {"wind"} == {"hurricane", "jamaica"}


def test_keeps_boilerplate_phrase_that_is_the_subject(nlp):
    doc = nlp("Reading privacy policies. We parse the privacy policy of every hospital.")
    assert "privacy policy" in get_phrase_keys(doc)


@pytest.mark.parametrize("marker", ["", "- ", "1. "])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_no_phrase_spans_two_list_items(exhaustive, marker, newline):
    lines = ["We measured three things:", *(marker + item for item in ITEMS), ""]
    phrases = get_phrase_texts(exhaustive(newline.join(lines)))
    assert set(ITEMS[:2]) <= set(phrases)
    assert not [phrase for phrase in phrases if "\n" in phrase]


@pytest.mark.parametrize(
    "text",
    [
        "Wheat is grown here.\n\nIrrigation\ndrip lines water the wheat in every one of our plots.",
        "salinity of the upper layer of irrigated soil\ngrowth of the roots of irrigated winter "
        "wheat\nyield of grain in the second growing season",
    ],
)
def test_heading_or_long_list_item_ends_a_phrase(text):
    assert not [phrase for phrase in find_candidates(text) if "\n" in phrase]


@given(text=st.sampled_from(TEXTS), width=st.integers(50, 100))
def test_wrapped_prose_has_the_same_candidates(text, width):
    prose = text.partition(". ")[2]
    wrapped = textwrap.fill(prose, width, break_on_hyphens=False)
    candidates = find_candidates(f"A title\n\n{wrapped}")
    assert [c.replace("\n", " ") for c in candidates] == find_candidates(f"A title\n\n{prose}")


def build_entry(key, score, *starts):
    words = tuple(key.split())
    return RankedPhrase(key, score, [(start, start + len(words)) for start in starts], words)


@pytest.mark.parametrize(
    ("entries", "expected"),
    [
        ([("laser", 0.5, 0), ("laser diode", 0.4, 0)], ["laser diode"]),
        ([("laser", 0.5, 0), ("laser diode", 0.1, 0)], ["laser"]),
        ([("laser", 0.5, 0, 5, 9), ("laser diode", 0.4, 0)], ["laser", "laser diode"]),
        ([("laser diode", 0.5, 0), ("laser", 0.2, 0, 5, 9)], ["laser diode"]),
        ([("import media", 0.5, 0), ("media import", 0.4, 5)], ["import media"]),
        ([("high level api", 0.5, 0), ("hla", 0.4, 5)], ["high level api"]),
        ([("c++", 0.5, 0), ("c#", 0.4, 5)], ["c++", "c#"]),
    ],
)
def test_nested_pair_is_listed_only_if_independent(entries, expected):
    listed = choose_distinct_phrases([build_entry(*entry) for entry in entries], 2, RATIOS)
    assert [entry.key for entry in listed] == expected


def test_title_subject_is_added_only_if_title_is_not_covered():
    subject, listed = build_entry("wheat yield", 0.05, 0), [build_entry("soil", 0.5, 9)]
    assert add_title_subject(listed, [subject], {0, 1, 3}) == [*listed, subject]
    assert add_title_subject(listed, [subject], {0, 9}) == listed


@pytest.mark.parametrize(("last_score", "expected_length"), [(0.2, 4), (0.1, 3)])
def test_list_is_filled_to_four_unless_scores_are_too_low(last_score, expected_length):
    scores = {"soil": 0.8, "wheat": 0.3, "root": 0.2, "salt": last_score, "rain": last_score}
    entries = [build_entry(key, score, index) for index, (key, score) in enumerate(scores.items())]
    assert len(choose_distinct_phrases(entries, 1, RATIOS)) == expected_length


def test_default_list_of_abstract_has_four_phrases(nlp):
    assert len(nlp(ABSTRACT)._.keyphrases) >= 4


def test_a_lone_title_lists_whole_phrases():
    doc = get_shared_pipeline("sasake_tagger")("Infection after knee arthroplasty.")
    texts = [span.text for span in doc._.keyphrases]
    assert "knee arthroplasty" in texts
    assert "arthroplasty" not in texts
