"""Both components return complete, distinct terms, regardless of the scores."""

import hashlib
import random

import numpy as np
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

from spacy_sasake.annotations.keyphrases import GOLD_SPANS_KEY
from spacy_sasake.annotations.syntax import read_syntax
from spacy_sasake.lang.en.inflection import IRREGULAR_PLURALS, SINGULARS_ENDING_IN_S
from spacy_sasake.lang.en.word_lists import parse_word_set
from spacy_sasake.phrases import normal_forms
from spacy_sasake.phrases.analysed_text import AnalysedText
from spacy_sasake.phrases.gold import expand_keyword_forms, mark_keywords
from spacy_sasake.phrases.keys import build_readable_key
from spacy_sasake.phrases.selection import ScoredPhrases
from spacy_sasake.phrases.statistics import PhraseStatistics
from spacy_sasake.text.batch_words import BatchWords
from tests.conftest import get_phrase_keys, get_phrase_texts, get_shared_pipeline

BLANK = spacy.blank("en")

# A text, the terms in it, and their fragments.
TERMS = {
    "Latin": (
        "In vivo imaging of zebrafish hearts. We image the heart in vivo and compare it with cells "
        "grown in vitro. Signals in vivo were weaker than in vitro.",
        ["in vivo imaging"],
        ["vivo", "vitro", "vivo imaging", "heart in vivo"],
    ),
    "more Latin": (
        "De novo assembly of genomes. We give a priori knowledge to de novo assembly.",
        ["de novo assembly", "a priori knowledge"],
        ["novo", "de", "novo assembly", "priori", "priori knowledge"],
    ),
    "number": (
        "Type 2 diabetes and vitamin A in older adults. We measured vitamin A in patients with "
        "type 2 diabetes. Low vitamin A was common in type 2 diabetes and in hepatitis A.",
        ["type 2 diabetes", "vitamin a", "hepatitis a."],
        ["type", "type 2", "2 diabetes", "diabetes", "vitamin", "hepatitis"],
    ),
    "numbered name": (
        "Apollo 11 landed on the Moon in 1969. The crew of Apollo 11 brought back rocks. Apollo 11 "
        "remains the best-known mission.",
        ["apollo 11"],
        ["apollo", "11"],
    ),
    "name": (
        "Drought in New South Wales. Farmers in New South Wales lost their crops. The government "
        "of New South Wales has promised help.",
        ["new south wales"],
        ["south wales", "wales", "new south", "south"],
    ),
    "name with of": (
        "Oil spills harm fish in the Gulf of Mexico and near the coast of Costa Rica.",
        ["gulf of mexico", "costa rica"],
        ["gulf", "mexico", "costa", "rica"],
    ),
    "name in an aside": (
        "Drought hurts wheat farms (New South Wales), and sheep in Dubbo, New South Wales.",
        ["new south wales"],
        ["south wales", "wales", "new south"],
    ),
    "species": (
        "Growth of Aspergillus flavus on rice. We grew A. flavus on rice, with E. coli. Toxins of "
        "A. flavus kill E. coli.",
        ["aspergillus flavus", "e. coli"],
        ["flavus", "coli", "a.", "e."],
    ),
    "label after its noun": (
        "Neurofibromatosis type 1 in adults. Type 1 is common. We screen for neurofibromatosis "
        "type 1.",
        ["neurofibromatosis type 1"],
        ["type 1"],
    ),
    "letter after a slash": (
        "Anodes of FeS2/C composites. We make FeS2/C composites, and measure their T:R ratio.",
        ["fes2/c composites"],
        ["c composites", "r ratio"],
    ),
    "pair of adjectives": (
        "An Animal Model of Acute and Chronic Chagas Disease. We infect mice with parasites.",
        ["mice"],
        ["acute", "chronic"],
    ),
    "heading": (
        "Ringworm in children. Background Tinea capitis is common. Methods Oral terbinafine was "
        "given to them.",
        ["tinea capitis", "oral terbinafine"],
        ["background tinea capitis", "background tinea", "methods oral terbinafine"],
    ),
    "unit": (
        "Sintering of alumina. Powders of 5 mu m were fired at 900 degrees C, and cooled to 25 "
        "degrees C in argon.",
        ["alumina", "argon"],
        ["degrees c", "900 degrees c", "degrees", "mu m", "5 mu m"],
    ),
    "adjective": (
        "Seizures and the anteromedial temporal lobe. We removed the anteromedial temporal lobe.",
        ["anteromedial temporal lobe"],
        ["anteromedial temporal"],
    ),
    "formula before a stop": (
        "We grew crystals of LaFeAsO. Magnetic order appears in LaFeAsO at low temperature.",
        ["lafeaso", "magnetic order"],
        ["lafeaso.", "lafeaso. magnetic order"],
    ),
    "letter": (
        "Vitamin A deficiency in children. We give vitamin A to children. Vitamin A helps. We "
        "bound the type I error, and type I error stays low.",
        ["vitamin a", "type i error"],
        ["vitamin", "error", "type i", "i error", "a deficiency"],
    ),
    "letter before a stop": (
        "Bones need vitamin D. Sunlight makes vitamin D in the skin.",
        ["vitamin d"],
        ["vitamin", "vitamin d.", "vitamin d. sunlight", "d. sunlight"],
    ),
    "brackets": (
        "Poly(lactic acid) films. We cast poly(lactic acid) films. Poly(lactic acid) degrades.",
        ["poly(lactic acid)"],
        ["acid", "poly(lactic", "poly(lactic acid"],
    ),
    "chemicals": (
        "We remove 2,4-dichlorophenol and Cr(VI) from N,N-dimethylformamide with poly (vinyl "
        "alcohol). The yield of (R)-limonene is high.",
        [
            "2,4-dichlorophenol",
            "cr(vi)",
            "n,n-dimethylformamide",
            "poly (vinyl alcohol)",
            "(r)-limonene",
        ],
        ["dichlorophenol", "cr(vi", "n-dimethylformamide", "poly", "vinyl alcohol", "alcohol"],
    ),
    "soft hyphen": (
        "Schrödinger equation on graphs. We solve the Schrödinger equation with finite "
        "ele\xadment methods. Finite ele\xadment methods are efficient.",
        ["finite ele\xadment methods"],
        ["finite", "ele", "ment methods"],
    ),
}


def build_statistics(docs):
    text = AnalysedText(BatchWords(docs), [read_syntax(doc) for doc in docs], "en")
    return PhraseStatistics(text, np.diff(text.words.doc_word_offsets))


def find_candidates(*texts):
    statistics = build_statistics(list(BLANK.pipe(texts)))
    return list(
        map(statistics.text.get_span_text, statistics.phrases.starts, statistics.phrases.ends)
    )


def get_mention_texts(doc):
    return {s._.keyphrase_key: [m.text for m in s._.keyphrase_mentions] for s in doc._.keyphrases}


@pytest.mark.parametrize(("text", "terms", "fragments"), TERMS.values(), ids=TERMS)
def test_returns_complete_terms_without_fragments(component, text, terms, fragments):
    keyphrases = {
        phrase.lower()
        for phrase in get_phrase_texts(get_shared_pipeline(component, top_n=30)(text))
    }
    assert set(terms) <= keyphrases
    assert not set(fragments) & keyphrases


@pytest.mark.parametrize(("text", "terms", "fragments"), TERMS.values(), ids=TERMS)
def test_excludes_fragments_under_random_scores(text, terms, fragments):
    doc = get_shared_pipeline("semantic_parser", set_syntax=True)(text)
    selector = get_shared_pipeline("semantic_rank", top_n=30).get_pipe("semantic_rank").selector
    statistics = build_statistics([doc])
    for seed in range(5):
        scores = np.random.default_rng(seed).random(len(statistics.phrases))
        (keyphrases,) = selector.select_keyphrases(
            ScoredPhrases(statistics.text, statistics.phrases, scores, statistics.is_noun_phrase)
        )
        surfaces = {doc[slice(*phrase.mentions[0])].text.lower() for phrase in keyphrases}
        assert surfaces
        assert not set(fragments) & surfaces


@pytest.mark.parametrize(
    ("text", "absent"),
    [
        ("Fast Sparse Matrix Multiplication Graph algorithms need speed.", "Multiplication Graph"),
        ("Fast sparse products\nGraph algorithms need speed.", "products\nGraph"),
        ("Faster sparse products Graph algorithms need a graph.", "products Graph"),
        ("Faster sparse products A graph needs speed.", "products A"),
        ("Sparse products in R. Graph algorithms need speed.", "R. Graph"),
        ("FAST SPARSE MATRIX PRODUCTS Graph algorithms need speed.", "PRODUCTS Graph"),
    ],
)
def test_candidates_do_not_cross_title_end(text, absent):
    phrases = find_candidates(text)
    assert not [phrase for phrase in phrases if absent in phrase]
    assert {"Graph algorithms", "graph"} & set(phrases)


def test_does_not_split_leading_name_as_title():
    assert "New South Wales" in find_candidates("New South Wales farmers lost their crops.")


def test_keeps_term_that_starts_with_heading_word():
    assert "Background Subtraction" in find_candidates("Background Subtraction for drones")
    phrases = find_candidates(
        "Drones. Background Subtraction is slow. We tune background subtraction."
    )
    assert "Background Subtraction" in phrases


@pytest.mark.parametrize(
    "texts",
    [
        ("Rivers of 2019", "Times Square is crowded with tourists in summer."),
        ("Rivers at 5 km", "UV rays harm the fish of shallow lakes."),
        ("Rivers in", "R. Graph algorithms need speed in large networks."),
        ("On Survival and", "Chemical warfare harms the people of many cities."),
    ],
)
def test_rules_do_not_cross_doc_boundaries(exhaustive, texts):
    assert list(map(get_phrase_texts, exhaustive.pipe(texts))) == [
        get_phrase_texts(exhaustive(t)) for t in texts
    ]


def test_does_not_treat_word_after_initials_as_species(exhaustive):
    phrases = get_phrase_keys(exhaustive("Bias in the U. S. media. We ask who owns the media."))
    assert "media" in phrases


def test_splits_hyphen_chain_only_before_detachable_suffix():
    phrases = set(
        find_candidates("An end-to-end, self-induced, sugar-free or inflation-related cost.")
    )
    assert {"inflation", "inflation-related", "end-to-end"} <= phrases
    assert not {"end", "end-to", "self", "sugar", "related", "related cost"} & phrases


@pytest.mark.parametrize(
    "text", ["In this paper I argue for peace.", "It has f(x) in 3 cm(2) of cause(s) (see below)."]
)
def test_excludes_pronouns_formulas_and_parentheticals(text):
    phrases = find_candidates(text)
    assert phrases
    assert not [phrase for phrase in phrases if "(" in phrase or "I" in phrase.split()]


def test_matches_acronym_mentions_case_sensitively(exhaustive):
    mentions = get_mention_texts(
        exhaustive(
            "AIDS patients and hearing aids. We give aids to people with AIDS. AIDS harms "
            "hearing, and aids help."
        )
    )
    assert mentions["aids"] == ["AIDS"] * 3
    mentions = get_mention_texts(
        exhaustive("Nitric oxide (NO) widens vessels. We measure NO in blood. There is no cure.")
    )
    assert mentions["nitric oxide"] == ["Nitric oxide", "NO", "NO"]
    mentions = get_mention_texts(
        exhaustive("We map the spread of SARS with SAR, since SARS is deadly.")
    )
    assert (mentions["sars"], mentions["sar"]) == (["SARS", "SARS"], ["SAR"])


def test_does_not_treat_upper_case_title_as_acronyms(exhaustive):
    mentions = get_mention_texts(
        exhaustive("SOIL CRUSTS AND DNA. We extract DNA from soil crusts.")
    )
    assert mentions["soil crust"] == ["SOIL CRUSTS", "soil crusts"]
    assert mentions["dna"] == ["DNA", "DNA"]


@pytest.mark.parametrize(
    ("acronym", "phrase", "text"),
    [
        ("DNA", "deep network architecture", "Deep network architectures are large. DNA is long."),
        ("GDP", "green development policy", "A green development policy is costly. GDP falls."),
        ("QSK", "quantum sensor kit", "We measure QSK with a quantum sensor kit."),
    ],
)
def test_does_not_link_acronym_by_initials_alone(exhaustive, acronym, phrase, text):
    mentions = get_mention_texts(exhaustive(text))
    assert mentions[acronym.lower()] == [acronym]
    assert acronym not in mentions[phrase]


def test_links_well_known_acronym_to_long_form(exhaustive):
    mentions = get_mention_texts(exhaustive("Trade in the European Union. Tariffs protect the EU."))
    assert mentions["european union"] == ["European Union", "EU"]


def test_redefined_acronym_uses_latest_definition(exhaustive):
    doc = exhaustive(
        "Principal component analysis (PCA) reduces data. PCA is linear. We then study "
        "patient-controlled analgesia (PCA) in surgery. PCA uses morphine, and PCA is safe."
    )
    mentions = get_mention_texts(doc)
    assert mentions["principal component analysis"][1:] == ["PCA"] * 2
    assert mentions["patient controlled analgesia"][1:] == ["PCA"] * 3
    assert "pca" not in mentions


def test_tagger_returns_adjective_that_is_trusted_term():
    doc = get_shared_pipeline("sasake_tagger", top_n=5)(
        "Neolithic pottery from Orkney. We date the first Neolithic villages of Orkney by "
        "radiocarbon. Neolithic farmers kept cattle, and late Neolithic pots held their milk."
    )
    assert "neolithic" in get_phrase_keys(doc)


def test_selection_does_not_modify_shared_acronym_table():
    nlp = get_shared_pipeline("semantic_rank", top_n=30)
    parser = get_shared_pipeline("semantic_parser", set_syntax=True)
    statistics = build_statistics([parser("Trade in the European Union. Tariffs protect the EU.")])
    table, scores = statistics.acronyms, np.ones(len(statistics.phrases))
    scored = ScoredPhrases(
        statistics.text, statistics.phrases, scores, statistics.is_noun_phrase, table
    )
    (keyphrases,) = nlp.get_pipe("semantic_rank").selector.select_keyphrases(scored)
    assert {phrase.key: len(phrase.mentions) for phrase in keyphrases}["european union"] == 2
    assert not table.short_forms
    assert table.long_forms.tolist() == list(range(len(scores)))


def test_excludes_bare_adjectives(exhaustive):
    doc = exhaustive(
        "Sustainable and political choices. Sustainable farming is political. We find that "
        "sustainable fishing is sustainable, and wearable."
    )
    assert "sustainable farming" in get_phrase_keys(doc)
    assert not {"sustainable", "political", "wearable"} & set(get_phrase_keys(doc))


@pytest.mark.parametrize(
    ("key", "variants"),
    [
        ("sars cov2", ["SARS-CoV-2", "SARS-CoV2", "Sars-Cov-2"]),
        ("covid19", ["COVID-19", "Covid-19", "COVID 19"]),
        ("type 2 diabetes", ["type 2 diabetes", "Type-2 Diabetes"]),
        ("apollo 11", ["Apollo 11"]),
        ("gpt4", ["GPT-4", "GPT 4"]),
        ("naive bayes", ["Naive Bayes"]),
        ("new south wales", ["New South Wales"]),
        ("united states", ["United States"]),
        ("reynolds number", ["Reynolds numbers"]),
        ("hearing aid", ["hearing aids", "Hearing Aid"]),
        ("hiv/aids", ["HIV/AIDS", "hiv/aids"]),
        ("brain metastasis", ["brain metastases"]),
        ("de novo assembly", ["de novo assembly", "de-novo assemblies"]),
        ("hepatitis e virus", ["hepatitis E virus"]),
        ("co oxidation", ["CO oxidation"]),
        ("multiagent system", ["multi-agent systems", "multi agent system"]),
        ("finite element", ["finite ele\xadments", "ﬁnite ele\xad\nment"]),
        ("poly(vinyl alcohol)", ["poly (vinyl alcohol)", "Poly(vinyl alcohol)"]),
        ("3d printing", ["3-D printing", "3D printing"]),
    ],
)
def test_keys_merge_variants_and_preserve_names(key, variants):
    assert {build_readable_key(variant) for variant in variants} == {key}


def test_keys_use_context_for_names_and_headings(exhaustive):
    doc = exhaustive(
        "NEURAL NETWORKS FOR SARS. We model SARS and hepatitis C. The data are from Cairns."
    )
    assert {"neural network", "sars", "hepatitis c", "cairns"} <= set(get_phrase_keys(doc))


@pytest.mark.parametrize(
    ("keyword", "expected"),
    [
        ("life cycle assessment (LCA)", ["life cycle assessment", "LCA"]),
        ("life cycle assessment (lca)", ["life cycle assessment", "lca"]),
        ("LCA (life cycle assessment)", ["LCA", "life cycle assessment"]),
        ("brain computer interface(BCI)", ["brain computer interface", "BCI"]),
        ("finite element (FE) analysis", ["finite element analysis", "FE analysis"]),
        ("poly(lactic acid) (PLA)", ["poly(lactic acid)", "PLA"]),
        *((name, [name]) for name in ("poly(lactic acid)", "Cr (VI)", "Ca(OH)2", "(", "a ()")),
    ],
)
def test_splits_keyword_into_long_form_and_acronym(keyword, expected):
    assert expand_keyword_forms([keyword]) == expected


def test_marks_both_keyword_forms_case_sensitively():
    doc = BLANK("Life cycle assessment (LCA) of aids for AIDS. LCA favours vitamin D.")
    assert mark_keywords([doc], [["life cycle assessment (LCA)", "AIDS", "vitamin D", "tin"]]) == 3
    marked = ["Life cycle assessment", "LCA", "AIDS", "LCA", "vitamin D."]
    assert [span.text for span in doc.spans[GOLD_SPANS_KEY]] == marked


PARTS = [
    *sorted(
        parse_word_set(
            "vitamin type A A. I II 2 2,4 - , N ( ) poly poly(x Cr VI R)- in vivo ' ants"
        )
    ),
    *["based", "ele\xad", "NO", "aids", "AIDS", "Graph", "of", ".", "\n", "\n\n", " ", " ", " "],
]


@given(st.lists(st.lists(st.sampled_from(PARTS), max_size=20).map("".join), min_size=2, max_size=3))
def test_candidates_do_not_depend_on_the_batch(texts):
    assert find_candidates(*texts) == [phrase for text in texts for phrase in find_candidates(text)]


def test_normal_form_hashes_match_first_release():
    """Saved pipelines hold counts under these hashes. The digests are from the first release."""
    endings = (
        "s ss us is ies ie aches oaches ttaches theses gnoses lyses sses xes ches shes luses nuses "
        "puses ruses tuses ouses ves oes ing ed ation al 's s' ’s 2s -s"
    )
    rng = random.Random(0)
    words = sorted({*SINGULARS_ENDING_IN_S, *IRREGULAR_PLURALS, *IRREGULAR_PLURALS.values()})
    words += [stem + ending for stem in ("", "b", "head", "Straß") for ending in endings.split()]
    others = (
        "movies cookies selfies calories zombies newbies tries caches niches "
        "avalanches censuses focuses C++ C# GPT-4 SVMs GPS ﬁles a_b x–y R&D 深度 A."
    )
    words += others.split()
    words += [case(word) for case in (str.upper, str.title) for word in words]
    words += [" ".join(words[int(rng.random() * len(words))] for _ in "abc") for _ in range(200)]
    digests = {
        language: hashlib.sha256(
            normal_forms.hash_phrases(words, language).astype("<u8")
        ).hexdigest()[:16]
        for language in ("en", "porter", "de")
    }
    assert normal_forms.NORMAL_FORM_VERSION == 1
    assert digests == {
        "en": "4aafc84f3b869960",
        "porter": "2f65f09eddcfe440",
        "de": "2d3086b41a48d3f0",
    }


def test_span_hash_equals_hash_of_span_text():
    statistics = build_statistics(list(BLANK.pipe(text for text, _, _ in TERMS.values())))
    text, spans = statistics.text, (statistics.phrases.starts, statistics.phrases.ends)
    span_texts = list(map(text.get_span_text, *spans))
    assert text.hash_spans(*spans).tolist() == normal_forms.hash_phrases(span_texts, "en").tolist()
    assert (
        text.hash_stems(*spans).tolist() == normal_forms.hash_phrases(span_texts, "porter").tolist()
    )
