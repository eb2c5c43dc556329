"""The default ranker: SemanticRank's graph with corpus weights and fitted phrase scores."""

from collections.abc import Mapping, Sequence

import numpy as np

from ..annotations.array_types import Array
from ..annotations.semantics import RoleColumns
from ..phrases.analysed_text import AnalysedText
from ..phrases.candidates import Phrases
from ..phrases.selection import ScoredPhrases
from ..phrases.statistics import PhraseStatistics
from ..runtime.count_table import CountTable
from ..text.array_ops import scatter_max
from ..text.word_classes import CONTENT
from .context_factors import compute_context_factors
from .factors import (
    compute_corpus_factors,
    compute_log_pagerank,
    compute_text_factors,
    compute_topicality,
)
from .graph import WordGraph
from .weights import apply_focus_terms, compute_node_weights

# The weight factor of a word without a role. Most words of a title have none.
_ROLE_FLOOR = 1.0
_FOCUS_EXPONENT = 2.0

# A phrase's score is the product of its factors, each raised to an exponent: the first with corpus
# frequencies, the second for languages without them. A missing factor has exponent 0.
Exponents = Mapping[str, Sequence[float]]


def rank_phrases(
    text: AnalysedText,
    roles: Sequence[RoleColumns | None],
    role_ranking: str,
    focus: Sequence[str],
    frequencies: CountTable | None,
    exponents: Exponents,
    *,
    score_all_candidates: bool = True,
) -> tuple[ScoredPhrases, WordGraph]:
    """Returns the phrases, scored relative to their Doc's best noun phrase, and the word graph.

    Without `score_all_candidates`, other phrases, which only a vocabulary can list, score 0.
    """
    statistics = PhraseStatistics(text, np.diff(text.words.doc_word_offsets))
    phrases, is_eligible = statistics.phrases, statistics.is_noun_phrase
    selected = (is_eligible | score_all_candidates).nonzero()[0]
    graph, factors = compute_factors(statistics, roles, role_ranking, frequencies, selected)
    log_scores = np.zeros(len(selected))
    for name, pair in exponents.items():
        if name in factors:
            log_scores += pair[frequencies is None] * factors[name]
    if focus:
        # The gain in a phrase's PageRank measures its proximity to the focus terms.
        restart = apply_focus_terms(graph.restart_weights, graph.nodes, focus, text.language)
        graph = WordGraph.from_nodes(graph.nodes, restart)
        focused = compute_log_pagerank(statistics, graph, selected)
        log_scores += _FOCUS_EXPONENT * (focused - factors["pagerank"])
    products, doc_ids = np.exp(log_scores), phrases.group_ids[selected]
    best = scatter_max(doc_ids, products * is_eligible[selected], len(statistics.group_lengths))
    scores = np.zeros(len(phrases))
    scores[selected] = products / np.maximum(best[doc_ids], products)
    return ScoredPhrases(text, phrases, scores, is_eligible, statistics.acronyms), graph


def compute_factors(
    statistics: PhraseStatistics,
    roles: Sequence[RoleColumns | None],
    role_ranking: str,
    frequencies: CountTable | None,
    selected: Array,
) -> tuple[WordGraph, dict[str, Array]]:
    """Returns the ranked graph and, by name, the log factors of the `selected` phrases."""
    text, nodes = statistics.text, _build_nodes(statistics)
    position, role, sentence_counts = compute_node_weights(text, nodes, roles, role_ranking)
    restart = position * (_ROLE_FLOOR + role / sentence_counts)
    factors = {}
    if frequencies:
        type_hashes = np.zeros(len(text.words.types), np.uint64)
        type_hashes[text.words.type_ids] = text.word_hashes
        word_counts = frequencies.lookup_counts(type_hashes).take(text.words.type_ids, 0)
        restart *= np.exp(compute_topicality(word_counts[nodes.first_starts]))
        factors = compute_corpus_factors(statistics, frequencies, word_counts, selected)
    graph = WordGraph.from_nodes(nodes, restart)
    factors = compute_text_factors(statistics, graph, selected) | factors
    if text.language != "en":
        factors |= compute_context_factors(statistics, selected, factors["mentions"])
    return graph, factors


def _build_nodes(statistics: PhraseStatistics) -> Phrases:
    """Returns the graph's nodes: the content words of noun phrases."""
    text, phrases = statistics.text, statistics.phrases
    matches, size = statistics.noun_phrases.is_match.nonzero()[0], len(text) + 1
    opened = np.bincount(phrases.starts[matches], minlength=size)
    depth = (opened - np.bincount(phrases.ends[matches], minlength=size)).cumsum()
    starts = ((depth[:-1] > 0) & (text.kinds == CONTENT)).nonzero()[0]
    return Phrases(starts, starts + 1, text.word_hashes[starts], text.words.doc_ids)
