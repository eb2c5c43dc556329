import networkx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc, Span

import spacy_sasake
from spacy_sasake.annotations.semantics import read_role_columns
from spacy_sasake.annotations.syntax import read_syntax
from spacy_sasake.phrases.analysed_text import AnalysedText
from spacy_sasake.ranking import default
from spacy_sasake.ranking.pagerank import compute_pagerank
from spacy_sasake.readers.papers import Paper
from spacy_sasake.text.batch_words import BatchWords
from spacy_sasake.training.ranker_exponents import fit_exponents
from tests.conftest import ABSTRACT, TEXTS, get_shared_pipeline

nodes = st.integers(0, 6)


@given(
    pairs=st.lists(st.tuples(nodes, nodes).filter(lambda pair: pair[0] != pair[1]), max_size=15),
    weights=st.lists(st.integers(0, 3), min_size=7, max_size=7),
)
def test_pagerank_agrees_with_networkx(pairs, weights):
    graph = networkx.MultiGraph(pairs)
    graph.add_nodes_from(range(7))
    restart = dict(enumerate(weights)) if any(weights) else None
    expected = networkx.pagerank(graph, personalization=restart, tol=1e-10, max_iter=500)
    # Beside a second graph, which must not matter.
    edges = np.array([*pairs, (7, 8)]).T
    scores = compute_pagerank(
        edges, np.array([*weights, 1, 5]), np.array([0] * 7 + [1] * 2), tolerance=1e-9
    )
    assert scores[:7] == pytest.approx([expected[node] for node in range(7)], abs=1e-6)


@pytest.mark.parametrize("variant", ["default", "paper"])
def test_word_graph_scores_match_pagerank(variant):
    nlp = get_shared_pipeline("semantic_rank", variant=variant)
    graph = nlp.get_pipe("semantic_rank").word_graph(nlp(ABSTRACT))
    expected = networkx.pagerank(graph, personalization=dict(graph.nodes(data="restart")))
    assert dict(graph.nodes(data="score")) == pytest.approx(expected, abs=1e-3)
    assert graph.edges["power", "grid"]["weight"] >= 3


def test_paper_variant_matches_worked_example():
    nlp = get_shared_pipeline("semantic_rank", variant="paper")
    words = ["Big", "cats", "chase", "mice", ".", "Mice", "fear", "cats", "in", "barns", "."]
    pos = ["ADJ", "NOUN", "VERB", "NOUN", "PUNCT", "NOUN", "VERB", "NOUN", "ADP", "NOUN", "PUNCT"]
    doc = Doc(nlp.vocab, words, pos=pos, sent_starts=[i in (0, 5) for i in range(11)])
    doc._.semantic_roles = [
        (doc[2], [Span(doc, 0, 2, "ARG0"), Span(doc, 3, 4, "ARG1")]),
        (doc[6], [Span(doc, 5, 6, "ARG0"), Span(doc, 8, 10, "ARGM-LOC")]),
    ]
    graph = nlp.get_pipe("semantic_rank").word_graph(doc)
    # S = SP / n * SRL / n, with ranks from 8 for ARG0 down to 1 for an adjunct.
    assert dict(graph.nodes(data="restart")) == pytest.approx(
        {
            "big": 1 * 1,
            "cat": (1 + 1 / 2) / 2 * (8 / 8 + 0) / 2,
            "mice": (1 + 1 / 2) / 2 * (7 / 8 + 8 / 8) / 2,
            "barn": 1 / 2 * 1 / 8,
        }
    )
    assert graph.edges["cat", "mice"]["weight"] == 4
    best = nlp(doc)._.keyphrases[0]
    assert best.text == "Big cats"
    total = graph.nodes["big"]["score"] + graph.nodes["cat"]["score"]
    assert best._.keyphrase_score == pytest.approx(total, abs=1e-5)


def rank_abstract(nlp, exponents, **options):
    doc = nlp(ABSTRACT)
    text = AnalysedText(BatchWords([doc]), [read_syntax(doc)], "en")
    frequencies = nlp.get_pipe("semantic_rank").frequencies
    return default.rank_phrases(
        text, [read_role_columns(doc)], "paper", (), frequencies, exponents, **options
    )[0]


def test_ignores_factors_without_exponent():
    scored = rank_abstract(spacy_sasake.load("semantic_rank"), {"mentions": (1.0, 0.0)})
    counts = scored.phrases.mention_counts[scored.is_eligible]
    assert scored.scores[scored.is_eligible] == pytest.approx(counts / counts.max())


def test_skipping_ineligible_phrases_preserves_scores():
    nlp = spacy_sasake.load("semantic_rank")
    exponents = nlp.get_pipe("semantic_rank").cfg["powers"]
    all_scored, eligible_scored = (
        rank_abstract(nlp, exponents, score_all_candidates=flag) for flag in (True, False)
    )
    assert eligible_scored.scores == pytest.approx(all_scored.scores * all_scored.is_eligible)


def test_fitted_exponents_reflect_keyword_length():
    nlp = spacy_sasake.load("semantic_rank")
    frequencies = nlp.get_pipe("semantic_rank").frequencies
    initial = nlp.get_pipe("semantic_rank").cfg["powers"]

    def fit_to_phrase_length(word_count):
        lists = (doc._.keyphrases for doc in nlp.pipe(TEXTS))
        keywords = ([s.text for s in spans if len(s.text.split()) == word_count] for spans in lists)
        papers = [
            Paper("", "", text, keywords=paper_keywords)
            for text, paper_keywords in zip(TEXTS, keywords, strict=True)
        ]
        return fit_exponents(papers, frequencies, initial)

    short, long = fit_to_phrase_length(1), fit_to_phrase_length(3)
    assert short["one word"][0] > long["one word"][0]
    assert short["three words"][0] < long["three words"][0]
    assert short["pagerank"][0] > 0
    assert all(short[name][1] == pair[1] for name, pair in initial.items())


def test_repeated_word_returns_short_list():
    nlp, word_count = get_shared_pipeline("semantic_rank", role_ranking="none"), 20_000
    doc = nlp(
        Doc(
            nlp.vocab,
            ["graph"] * word_count,
            pos=["NOUN"] * word_count,
            sent_starts=[True] + [False] * (word_count - 1),
        )
    )
    assert 1 <= len(doc._.keyphrases) <= 6


@pytest.mark.parametrize(("repeat_count", "is_long"), [(3, False), (90, True)])
def test_repeated_phrase_gains_only_in_a_long_text(repeat_count, is_long):
    text = "The oil spill reached the coast, and oil sank. " * repeat_count
    nlp = spacy_sasake.load("semantic_rank")
    nlp.get_pipe("semantic_rank").cfg["powers"] = {"mentions, more words, long text": (1.0, 0.0)}
    scores = {span.text: span._.keyphrase_score for span in nlp(text)._.keyphrases}
    assert (scores["coast"] < scores["oil spill"]) == is_long
