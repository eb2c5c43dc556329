import pytest
from hypothesis import given
from hypothesis import strategies as st

import spacy_sasake
from tests.annotations.test_doc_lifecycle import roundtrip_docbin
from tests.conftest import ABSTRACT, ROOT, get_shared_pipeline

ASIDE = "We thank our colleagues for their patience."
MAIN = "Solid electrolytes make sodium batteries safe, and these solid electrolytes conduct well."
TEXT = f"{ASIDE} {MAIN} Sodium batteries are cheap. It rained."


def get_sentence_texts(doc):
    return [sentence.text for sentence in doc._.key_sentences]


def test_the_sentence_with_the_keyphrases_comes_first(nlp):
    doc = nlp(TEXT)
    before = doc.to_bytes()
    assert get_sentence_texts(doc)[0] == MAIN
    assert len(get_sentence_texts(doc)) == 4
    assert get_sentence_texts(roundtrip_docbin(doc)) == get_sentence_texts(doc)
    assert doc.to_bytes() == before
    assert not doc.has_annotation("SENT_START")


def test_returns_none_before_extraction_and_empty_list_without_phrases(nlp):
    assert nlp.make_doc(TEXT)._.key_sentences is None
    assert nlp("")._.key_sentences == nlp("It is.")._.key_sentences == []


def test_uses_existing_sentence_boundaries():
    doc = spacy_sasake.load("semantic_rank")(ABSTRACT.strip())
    assert sorted(get_sentence_texts(doc)) == sorted(
        sentence.text.strip() for sentence in doc.sents
    )
    doc = get_shared_pipeline("semantic_rank").make_doc(TEXT)
    for token in doc[1:]:
        token.is_sent_start = token.text == "and"
    assert len(get_sentence_texts(get_shared_pipeline("semantic_rank")(doc))) == 2


@pytest.mark.parametrize(
    "pieces",
    [
        ["Graph kernels\n", "Kernels compare\nGraphs, e.g. Trees, as in Fig. 2.\n\n", "a list"],
        ["Lee et al. (2020) sort graphs (fast!) ", 'They say "graphs sort." ', '"Why?" we ask.'],
        ["Cells of E. coli grow 2.5 times. ", "mRNA levels fall."],
    ],
)
def test_segments_doc_without_boundaries(pieces):
    doc = get_shared_pipeline("semantic_rank")("".join(pieces))
    assert [span.text for span in sorted(doc._.key_sentences)] == [p.strip() for p in pieces]


def test_ranking_follows_listed_phrases():
    first, second = "Graph kernels compare molecules.", "Solar panels power villages."
    doc = get_shared_pipeline("semantic_rank")(f"{first} {second}")
    spans = doc._.keyphrases
    for word, sentence in {"kernels": first, "panels": second}.items():
        doc._.keyphrases = [span for span in spans if word in span.text]
        assert get_sentence_texts(doc)[0] == sentence


def test_top_sentences_of_full_paper_exclude_headings(nlp):
    doc = nlp((ROOT / "tests/files/long.txt").read_text())
    assert [text[-1] for text in get_sentence_texts(doc)[:5]] == ["."] * 5


@given(st.lists(st.sampled_from(["graph", "Kernel", ".", "?", " ", "\n", "\n\n", '"', ")", "7"])))
def test_every_word_is_in_one_sentence(pieces):
    doc = get_shared_pipeline("semantic_rank")(" ".join([*pieces, ". Graph kernels work."]))
    covered = sorted(t.i for sentence in doc._.key_sentences for t in sentence if t.is_alpha)
    assert covered == [token.i for token in doc if token.is_alpha]
