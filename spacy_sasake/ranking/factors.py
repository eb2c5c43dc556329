"""The factors of a phrase's score in the default ranker, as logarithms.

Saved rankers store an exponent by factor name, so never redefine a factor: add a new one.
"""

import numpy as np

from ..annotations.array_types import Array
from ..phrases.candidates import Phrases, count_span_words
from ..phrases.statistics import PhraseStatistics
from ..runtime.count_table import CountTable
from ..text.array_ops import get_next_flags, sum_over_spans
from ..text.word_classes import INFIX
from .graph import WordGraph

_OPENING_WORDS, _BODY_WORDS = 250, 500
# A text is partly long above this length, and fully at twice it.
_ABSTRACT_WORDS = 300


def compute_text_factors(
    statistics: PhraseStatistics, graph: WordGraph, selected: Array
) -> dict[str, Array]:
    """Returns by name the log factors (selected,) that are computed from the Doc itself."""
    text, features, nodes = statistics.text, statistics.text.word_features, graph.nodes
    starts, ends = statistics.first_starts[selected], statistics.first_ends[selected]
    lengths = count_span_words(text, starts, ends)
    is_single = lengths == 1

    in_title = statistics.sentence_indices == 0
    node_in_title = in_title[nodes.first_starts]
    factors = _compute_mention_factors(statistics, selected, in_title)
    doc_lengths = statistics.group_lengths[statistics.phrases.group_ids[selected]]
    long_text_weights = np.log2(doc_lengths / _ABSTRACT_WORDS).clip(0, 1)
    return factors | {
        "pagerank": compute_log_pagerank(statistics, graph, selected),
        "mentions, one word": factors["mentions"] * is_single,
        "mentions, more words, long text": factors["mentions"] * ~is_single * long_text_weights,
        "first position": np.log(statistics.word_positions[starts] + 5),
        "in title": in_title[starts],
        "words in title": _average_nodes(statistics.phrases, nodes, node_in_title, selected),
        "one word": is_single,
        "three words": lengths == 3,
        "more words": lengths > 3,
        "word length": np.log(sum_over_spans(features["length"], starts, ends) / lengths),
        "hyphenated": ends - starts > lengths,
        "slash or possessive": sum_over_spans(text.kinds == INFIX, starts, ends) > 0,
        "generic modifier": features["is_generic_modifier"][starts],
        "generic head": features["is_generic_noun"][ends - 1],
        "abstract head": features["is_abstract"][ends - 1],
        "has an acronym": statistics.has_acronym[selected],
    }


def _compute_mention_factors(
    statistics: PhraseStatistics, selected: Array, in_title: Array
) -> dict[str, Array]:
    phrases, text = statistics.phrases, statistics.text
    row_by_phrase = np.full(len(phrases), -1)
    row_by_phrase[selected] = np.arange(len(selected))
    row_ids = row_by_phrase[phrases.phrase_ids]
    mentions = (row_ids >= 0).nonzero()[0]
    row_ids, starts, ends = row_ids[mentions], phrases.starts[mentions], phrases.ends[mentions]
    is_match, open_left, open_right = (flags[mentions] for flags in statistics.noun_phrases)

    def sum_mentions(values: Array) -> Array:
        return np.bincount(row_ids, values, len(selected))

    # In a whole paper, the text after the opening has a total weight of `_BODY_WORDS` words.
    body_weights = _BODY_WORDS / np.maximum(statistics.group_lengths - _OPENING_WORDS, _BODY_WORDS)
    is_early = statistics.word_positions[starts] < _OPENING_WORDS
    weights = np.where(is_early, 1.0, body_weights[statistics.word_group_ids[starts]])
    is_whole = is_match & ~(open_left | open_right)
    counts = phrases.mention_counts[selected]
    cut_left = sum_mentions(open_left) / counts
    # The next mention is the shortest extension of this one, if there is any.
    longer = np.minimum(mentions + 1, len(phrases.starts) - 1)
    is_extended = open_right & (phrases.starts[longer] == starts) & (longer > mentions)
    is_extended &= phrases.mention_counts[phrases.phrase_ids[longer]] >= counts[row_ids]
    is_before_of = get_next_flags(text.word_features["is_of"] & ~text.is_phrase_boundary)
    return {
        "mentions": np.log(sum_mentions(weights)),
        "one mention": counts == 1,
        "whole mentions": np.log1p(sum_mentions(weights * is_whole)),
        "whole in title": sum_mentions(is_whole & in_title[starts]) > 0,
        "cut on the left": cut_left,
        "never whole on the left": cut_left == 1,
        "cut on the right": sum_mentions(open_right) / counts,
        "never whole on the right": sum_mentions(is_match & ~open_right) == 0,
        "start of one repeated phrase": (sum_mentions(is_extended) == counts) & (counts > 1),
        "before of": sum_mentions(is_before_of[ends - 1]) / counts,
    }


def compute_corpus_factors(
    statistics: PhraseStatistics, frequencies: CountTable, word_counts: Array, selected: Array
) -> dict[str, Array]:
    """Returns by name the log factors (selected,) from the corpus. `word_counts`: (words, 2)."""
    starts, ends = statistics.first_starts[selected], statistics.first_ends[selected]
    is_single = count_span_words(statistics.text, starts, ends) == 1
    phrase_counts = frequencies.lookup_counts(statistics.phrases.hashes[selected])
    counts = np.stack([phrase_counts, word_counts[starts], word_counts[ends - 1]])
    papers, first_papers, last_papers = np.log1p(counts[..., 0])
    phrase, first, last = compute_topicality(counts)
    return {
        "papers, one word": papers * is_single,
        "papers squared, one word": papers * papers * is_single / 5,
        "papers, more words": papers * ~is_single,
        "topicality": phrase,
        "first word's topicality": first,
        "first word's papers": first_papers,
        "last word's topicality": last,
        "last word's papers": last_papers,
    }


def compute_topicality(counts: Array) -> Array:
    """Returns the smoothed log ratio of title count to paper count, for `counts` (..., 2)."""
    return np.log((counts[..., 1] + 1) / (counts[..., 0] + 8) * 8)


def compute_log_pagerank(statistics: PhraseStatistics, graph: WordGraph, selected: Array) -> Array:
    """Returns each phrase's mean log PageRank over its words, relative to a uniform score."""
    relative = graph.scores * np.bincount(graph.nodes.group_ids)[graph.nodes.group_ids]
    return _average_nodes(statistics.phrases, graph.nodes, np.log(relative + 0.05), selected)


def _average_nodes(phrases: Phrases, nodes: Phrases, values: Array, selected: Array) -> Array:
    firsts = nodes.starts.searchsorted(phrases.first_starts[selected])
    ends = nodes.starts.searchsorted(phrases.first_ends[selected])
    return sum_over_spans(values[nodes.phrase_ids], firsts, ends) / np.maximum(ends - firsts, 1)
