"""Properties of the keyphrase list, for both components."""

import math
from itertools import permutations

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

import spacy_sasake
from spacy_sasake.pipeline.metrics import (
    PaperPrediction,
    compute_corpus_scores,
    compute_paper_scores,
)
from tests.conftest import (
    ABSTRACT,
    PAPERS,
    TEXTS,
    build_pipeline,
    get_phrase_keys,
    get_phrase_texts,
    get_shared_pipeline,
    require_package,
    snapshot_keyphrases,
)

DEGENERATE_TEXTS = [
    "",
    " ",
    "\n\n\t",
    "?!... --- ,,,",
    "Go!",
    "of the",
    "They ran and then they quickly hid.",
    "x" * 20_000,
    "neural\0networks \x01\x1b[31m learn \x7f",
    "深度学习 用于 关键词 抽取。 Нейронные сети. شبكات عصبية",
    "🙂 🧠🧠 👩‍🔬",
    r"$\mathcal{O}(n \log n)$ for \emph{sorting} \cite{a,b}",
    "https://example.org/a/b?c=d www.example.com me@example.org",
    "a-" * 400,
    "( ) (A) A (B) B (A)",
]
FRAGMENTS = [
    *ABSTRACT.split(),
    "\n",
    "\n\n",
    " ",
    "-",
    "–",
    "(",
    ")",
    "C++",
    "C#",
    "it",
    "The",
    "'s",
]
shuffled_prose = st.lists(st.sampled_from(FRAGMENTS), max_size=60).map(" ".join)


def check_list(doc, *, allow_empty=False):
    spans, text = doc._.keyphrases, doc.text
    assert spans or allow_empty
    scores = [span._.keyphrase_score for span in spans]
    assert all(math.isfinite(score) and 0 <= score <= 1 for score in scores)
    assert scores == sorted(scores, reverse=True)
    assert len(set(get_phrase_keys(doc))) == len(spans)
    for span in spans:
        assert span in span._.keyphrase_mentions
        for mention in span._.keyphrase_mentions:
            assert (
                mention.text == mention.text.strip() == text[mention.start_char : mention.end_char]
            )
            assert mention.text.lower().split()[0] not in ("the", "a", "an", "it", "we", "they")
            before, after = text[: mention.start_char], text[mention.end_char :]
            assert not (before[-1:] == "-" and before[-2:-1].isalnum())
            assert not (after[:1] == "-" and after[1:2].isalnum())


def test_extracts_main_topics_of_abstract(component):
    doc = get_shared_pipeline(component, top_n=10)(ABSTRACT)
    assert {"anomaly detection", "graph neural network", "power grid"} <= set(
        get_phrase_keys(doc)[:6]
    )
    check_list(doc)


def test_f1_on_the_bundled_sample_exceeds_the_floor(nlp, component):
    scores = []
    for paper, doc in zip(PAPERS, nlp.pipe(TEXTS), strict=True):
        check_list(doc)
        prediction = PaperPrediction(doc.text, paper["keyphrases"], get_phrase_texts(doc))
        scores.append(compute_paper_scores(prediction))
    floor = {"sasake_tagger": 0.53, "semantic_rank": 0.66}[component]
    assert compute_corpus_scores(scores)["present F1@5"] > floor


def test_load_matches_blank_pipeline_and_sets_syntax(nlp, component):
    doc = spacy_sasake.load(component)(ABSTRACT)
    assert snapshot_keyphrases(doc) == snapshot_keyphrases(nlp(ABSTRACT))
    assert all(doc.has_annotation(a, require_complete=True) for a in ("TAG", "POS", "DEP"))


def test_extensions_are_none_before_extraction():
    doc = spacy.blank("en")(ABSTRACT)
    assert doc._.keyphrases is doc._.semantic_graph is doc._.semantic_roles is None
    assert doc[:2]._.keyphrase_score is None


@pytest.mark.parametrize("ending", [". ", "\n", "\n\n", " "])
def test_detects_title_with_any_separator(component, ending):
    doc = get_shared_pipeline(component, top_n=10)(
        ABSTRACT.replace("\n\nFaults", ending + "A fault")
    )
    assert {"anomaly detection", "power grid"} <= set(get_phrase_keys(doc)[:6])
    assert not any("grid a" in key for key in get_phrase_keys(doc))


@pytest.mark.parametrize("text", DEGENERATE_TEXTS, ids=range(len(DEGENERATE_TEXTS)))
def test_degenerate_text_gives_a_list(exhaustive, text):
    check_list(exhaustive(text), allow_empty=True)


def test_space_variants_give_same_phrases(nlp):
    for space in ("\u00a0", "  ", "\t"):
        assert get_phrase_keys(nlp(ABSTRACT.replace(" ", space))) == get_phrase_keys(nlp(ABSTRACT))


def test_texts_without_a_topic_give_an_empty_list(exhaustive):
    assert [
        get_phrase_texts(exhaustive(text)) for text in (*DEGENERATE_TEXTS[:4], "of the", "It is.")
    ] == [[]] * 6


def test_degenerate_text_does_not_affect_batch(nlp):
    texts = [*DEGENERATE_TEXTS, ABSTRACT, *DEGENERATE_TEXTS[:3]]
    assert [snapshot_keyphrases(doc) for doc in nlp.pipe(texts)] == [
        snapshot_keyphrases(nlp(t)) for t in texts
    ]


@given(text=shuffled_prose | st.text(max_size=80))
def test_any_text_gives_a_well_formed_list(exhaustive, text):
    check_list(exhaustive(text), allow_empty=True)


def test_handles_long_text_without_full_stop(nlp):
    words = " ".join(TEXTS).replace(".", "").split()
    doc = nlp(" ".join((words * 25)[:20_000]))
    check_list(doc)


def test_long_punctuation_run_is_one_token(component):
    doc = spacy_sasake.load(component)("Graph kernels " + "!" * 900_000)
    assert (len(doc), get_phrase_keys(doc)[0]) == (3, "graph kernel")


def test_a_topic_at_the_end_of_a_long_text_is_found(component):
    ending = (
        "Quantum error correction protects qubits. We study quantum error correction with surface "
        "codes. Our decoder makes quantum error correction fast. "
    )
    doc = get_shared_pipeline(component, top_n=20)(" ".join(TEXTS) + " " + ending * 3)
    assert "quantum error correction" in get_phrase_keys(doc)


def test_merges_case_hyphen_inflection_and_acronym_variants(exhaustive):
    doc = exhaustive(
        "Support Vector Machines for Data Sets. A support-vector machine (SVM) splits a dataset. "
        "We train SVMs on large data sets, and the SVM wins."
    )
    by_key = {span._.keyphrase_key: span._.keyphrase_mentions for span in doc._.keyphrases}
    assert [mention.text for mention in by_key["support vector machine"]] == [
        "Support Vector Machines",
        "support-vector machine",
        "SVM",
        "SVMs",
        "SVM",
    ]
    assert "svm" not in by_key
    assert len({"data set", "dataset"} & set(by_key)) == 1


@pytest.mark.parametrize(("acronym", "is_same"), [("PSO", True), ("PSOs", True), ("PSOS", False)])
def test_merges_undefined_acronym_with_top_phrase(exhaustive, acronym, is_same):
    doc = exhaustive(
        "Particle Swarm Optimization for Antennas. We apply particle swarm optimization to "
        f"antenna design. Unlike gradient descent, the {acronym} can leave local minima."
    )
    by_key = {span._.keyphrase_key: span._.keyphrase_mentions for span in doc._.keyphrases}
    assert (acronym in map(str, by_key["particle swarm optimization"])) == is_same
    assert (acronym in get_phrase_texts(doc)) != is_same


def test_distinguishes_symbols_and_derivations(exhaustive):
    doc = exhaustive(
        "We compare C++ with C#. The generative model beats a general model in C++ and in C#."
    )
    assert {"c++", "c#", "generative model", "general model"} <= set(get_phrase_keys(doc))


@pytest.mark.parametrize(
    ("spellings", "key"),
    [
        (["Neural Networks", "neural-network", "NEURAL NETWORKS"], "neural network"),
        (["pre-training data", "pretraining data"], "pretraining data"),
        (["sparse matrices", "sparse matrix"], "sparse matrix"),
        (["cache analyses", "cache analysis"], "cache analysis"),
        (["GPU caches", "GPU cache"], "gpu cache"),
        (["range queries", "range query"], "range query"),
        (["time series", "time-series"], "time series"),
    ],
)
def test_a_key_is_the_same_across_papers(exhaustive, spellings, key):
    for spelling in spellings:
        assert key in get_phrase_keys(exhaustive(f"We study the {spelling} in this paper."))


def test_bare_generic_nouns_are_not_listed(exhaustive):
    doc = exhaustive("Our approach gives results. The proposed method parses legal contracts.")
    assert "legal contract" in get_phrase_keys(doc)
    assert not {"approach", "result", "method", "proposed method"} & set(get_phrase_keys(doc))


def test_list_has_no_three_nested_phrases(component):
    nlp = get_shared_pipeline(component, top_n=10)
    for doc in nlp.pipe([ABSTRACT, " ".join(TEXTS[:3]), " ".join(TEXTS[8:11])]):
        listed = [f" {key} " for key in get_phrase_keys(doc)]
        assert not [(a, b, c) for a, b, c in permutations(listed, 3) if a in b and b in c]


def test_default_length_is_ten_for_ranker_and_variable_for_tagger():
    assert len(get_shared_pipeline("semantic_rank")(ABSTRACT)._.keyphrases) == 10
    lengths = {len(doc._.keyphrases) for doc in get_shared_pipeline("sasake_tagger").pipe(TEXTS)}
    assert len(lengths) > 1
    assert max(lengths) < 10


def test_each_component_keeps_its_own_result():
    nlp = build_pipeline("sasake_tagger")
    nlp.add_pipe("semantic_rank")
    nlp.add_pipe("semantic_rank", name="as_published", config={"variant": "paper"})
    doc = nlp(ABSTRACT)
    assert doc._.keyphrases == list(doc.spans["as_published"])
    for name in ("sasake_tagger", "semantic_rank"):
        alone = get_shared_pipeline(name)(ABSTRACT)._.keyphrases
        assert {span.label_ for span in doc.spans[name]} == {name}
        assert [s._.keyphrase_score for s in doc.spans[name]] == [
            s._.keyphrase_score for s in alone
        ]
    nlp.get_pipe("sasake_tagger")(doc)
    assert doc._.keyphrases == list(doc.spans["sasake_tagger"])


@require_package("pytextrank")
@require_package("en_core_web_sm")
def test_coexists_with_pytextrank(component):
    import pytextrank  # noqa: F401

    nlp = spacy.load("en_core_web_sm")
    nlp.add_pipe("textrank")
    nlp.add_pipe(component)
    doc = nlp(ABSTRACT)
    assert "anomaly detection" in get_phrase_keys(doc)
    assert "anomaly detection" in [phrase.text.lower() for phrase in doc._.phrases]
