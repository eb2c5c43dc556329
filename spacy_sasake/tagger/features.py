"""Document and corpus statistics as the tagger's inputs: named columns, each scaled to about one.

A model file lists the names that it reads, so the meaning of a name must never change.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from ..annotations.array_types import Array
from ..phrases.candidates import Phrases
from ..phrases.statistics import PhraseStatistics
from ..runtime.count_table import truncate_hashes
from ..text.array_ops import hash_with_groups, scatter_max, sum_over_spans
from .corpus_statistics import CorpusFeatures
from .keyword_counts import ABSENT_COLUMN, PAPERS_COLUMN, PRESENT_COLUMN, TITLES_COLUMN
from .paper_index import Votes

Columns: TypeAlias = dict[str, Array]


class Features(NamedTuple):
    """The columns that a network reads of the words, the mentions and the phrases."""

    word: list[Array]
    mention: list[Array]
    phrase: list[Array]

    @classmethod
    def from_passages(
        cls, passages: PhraseStatistics, corpus: CorpusFeatures, names: Mapping[str, Sequence[str]]
    ) -> "Features":
        columns = compute_feature_columns(passages, corpus)
        return cls(*([columns[kind][name] for name in names[kind]] for kind in cls._fields))


def stack_columns(columns: Sequence[Array], rows: slice) -> Array:
    """Returns the (rows, columns) table of a chunk. That of a long text would double its memory."""
    return np.array([column[rows] for column in columns], np.float32).T.copy()


def compute_feature_columns(
    passages: PhraseStatistics, corpus: CorpusFeatures
) -> dict[str, Columns]:
    """Returns every feature column by name, under "word", "mention" and "phrase"."""
    text, word_indices = passages.text, np.arange(len(passages.text))
    stems = text.hash_stems(passages.first_starts, passages.first_ends)
    word_stems = text.hash_stems(word_indices, word_indices + 1)
    by_stem = Phrases(word_indices, word_indices + 1, word_stems, passages.word_group_ids)
    word, mention = _build_word_columns(passages, by_stem), _build_mention_columns(passages)
    phrase = _build_corpus_columns(corpus.counts) | _build_vote_columns(
        passages, stems, corpus.votes
    )
    phrase |= _build_phrase_columns(passages, mention) | _pool_word_columns(passages, word)
    phrase |= _build_context_columns(passages, stems, phrase)
    word |= _pool_phrase_columns(passages, phrase)
    return {"word": word, "mention": mention, "phrase": phrase}


def _compute_log(values: Array) -> Array:
    """Uses float32, which is precise enough and several times as fast."""
    return np.log(values, dtype=np.float32)


def _scale_positions(positions: Array) -> Array:
    return _compute_log(positions + 1) / 2 - 2


def _build_word_columns(passages: PhraseStatistics, by_stem: Phrases) -> Columns:
    by_form, in_title = passages.unigrams, passages.sentence_indices == 0
    first = by_form.first_mentions[by_form.phrase_ids]
    position = _scale_positions(passages.word_positions)
    return {
        "repeats": _compute_log(by_form.mention_counts)[by_form.phrase_ids],
        "first position": position[first],
        "first in title": in_title[first],
        "is first": first == by_form.starts,
        "position": position,
        "in title": in_title,
        "starts sentence": passages.text.sentence_starts,
        # A paper on "clustering" says "clusters" more often.
        "stem repeats": _compute_log(by_stem.mention_counts)[by_stem.phrase_ids],
        "stem in title": in_title[by_stem.first_mentions[by_stem.phrase_ids]],
    }


def _build_mention_columns(passages: PhraseStatistics) -> Columns:
    text, starts, ends = passages.text, passages.phrases.starts, passages.phrases.ends
    in_title = passages.sentence_indices == 0
    capitals = text.word_features["has_first_capital"]
    acronyms = text.word_features["has_inner_capital"]
    opens_name = capitals & ~in_title & ~text.sentence_starts
    return {
        "noun phrase": passages.noun_phrases.is_match,
        "open left": passages.noun_phrases.continues_left,
        "open right": passages.noun_phrases.continues_right,
        "in title": in_title[starts],
        "position": _scale_positions(passages.word_positions)[starts],
        "capitalised": opens_name[starts] & capitals[ends - 1],
        "inner capitals": sum_over_spans(acronyms, starts, ends) > 0,
    }


def _build_corpus_columns(counts: Array) -> Columns:
    columns = [PAPERS_COLUMN, TITLES_COLUMN, PRESENT_COLUMN, ABSENT_COLUMN]
    papers, titles, present, absent = counts.T.astype(np.float32, order="C")[columns]
    return {
        "keyness": np.sqrt((present + 0.03) / (papers + 2)) * 3,
        "papers": _compute_log(papers + 1) / 4,
        "present keyword": _compute_log(present + 1) / 2,
        "absent keyword": _compute_log(absent + 1) / 2,
        "present share": _compute_log((present + 0.05) / (papers + 2)) / 2 + 2,
        "absent share": _compute_log((absent + 0.1) / (papers + 3)) / 2 + 2,
        "title share": _compute_log((titles + 0.3) / (papers + 3)) + 2,
        "unseen": papers == 0,
    }


def _build_vote_columns(passages: PhraseStatistics, stems: Array, votes: Votes) -> Columns:
    """Features of the nearest training papers that have the phrase as a keyword."""
    group_ids, passage_count = passages.phrases.group_ids, len(passages.group_lengths)
    keys = [hash_with_groups(truncate_hashes(stems), group_ids)]
    keys.append(hash_with_groups(votes.keywords, votes.passage_ids))
    distinct, ids = np.unique(np.concatenate(keys), return_inverse=True)
    phrase_keys, vote_keys, squares = ids[: len(stems)], ids[len(stems) :], votes.similarities**2
    shares = squares / np.bincount(votes.passage_ids, squares)[votes.passage_ids]

    def sum_votes(values: Array | None, scale: int = 1) -> Array:
        return _compute_log(np.bincount(vote_keys, values, len(distinct))[phrase_keys] * scale + 1)

    def compute_rank_similarity(rank: int) -> Array:
        similarities = votes.similarities * (votes.ranks >= rank)
        return (scatter_max(votes.passage_ids, similarities, passage_count) * 5 - 1)[group_ids]

    return {
        "votes": sum_votes(squares, 20),
        "nearest vote": scatter_max(vote_keys, votes.similarities, len(distinct))[phrase_keys] * 5,
        "close votes": sum_votes(squares**2, 100),
        "voters of 32": sum_votes(votes.ranks < 32),
        "voters": sum_votes(None),
        "share of votes": sum_votes(shares, 200),
        "nearest paper": compute_rank_similarity(0),
        "ninth paper": compute_rank_similarity(8),
    }


def _build_phrase_columns(passages: PhraseStatistics, mention: Columns) -> Columns:
    phrases, starts = passages.phrases, passages.first_starts
    length, first = passages.group_lengths[phrases.group_ids], passages.word_positions[starts]
    is_whole = mention["noun phrase"] & ~mention["open left"] & ~mention["open right"]
    shared = ("noun phrase", "open left", "open right", "capitalised", "inner capitals")
    return {
        "mentions": _compute_log(phrases.mention_counts),
        "once": phrases.mention_counts == 1,
        "first position": _scale_positions(first),
        "first place": first / length,
        "last place": phrases.reduce_mention_max(passages.word_positions[phrases.starts]) / length,
        "in title": passages.in_title,
        "in first sentence": passages.sentence_indices[starts] == 1,
        "passage length": _compute_log(length) - 5,
        **{f"{n} words": passages.word_counts == n for n in (1, 2, 3, 4)},
        "tokens": _compute_log(passages.first_ends - starts),
        **{name: phrases.reduce_mention_mean(mention[name]) for name in shared},
        "whole mentions": _compute_log(phrases.reduce_mention_sum(is_whole) + 1),
        "extended left": passages.count_extended_mentions(True) / phrases.mention_counts,
        "extended right": passages.count_extended_mentions(False) / phrases.mention_counts,
    }


def _pool_word_columns(passages: PhraseStatistics, word: Columns) -> Columns:
    starts, ends = passages.first_starts, passages.first_ends
    stem_repeats, token_counts = word["stem repeats"], ends - starts
    return {
        "first word repeats": word["repeats"][starts],
        "last word repeats": word["repeats"][ends - 1],
        "words in title": sum_over_spans(word["first in title"], starts, ends) / token_counts,
        "stems in title": sum_over_spans(word["stem in title"], starts, ends) / token_counts,
        "stem repeats": np.minimum(stem_repeats[starts], stem_repeats[ends - 1]),
    }


def _build_context_columns(passages: PhraseStatistics, stems: Array, phrase: Columns) -> Columns:
    """Features of the phrase's short or long form, its stem variants, and its passage."""
    phrases, long_forms, keyness = passages.phrases, passages.long_forms, phrase["keyness"]
    group_ids, phrase_count, passage_count = (
        phrases.group_ids,
        len(phrases),
        len(passages.group_lengths),
    )
    is_short = long_forms != np.arange(phrase_count)
    _, families = np.unique(hash_with_groups(stems, group_ids), return_inverse=True)

    def sum_by_passage(values: Array | None) -> Array:
        return np.bincount(group_ids, values, passage_count)

    acronym_mentions = np.bincount(long_forms, is_short * phrases.mention_counts, phrase_count)
    family_mentions = np.bincount(families, phrases.mention_counts)[families]
    mean_papers = sum_by_passage(phrase["papers"]) / np.maximum(sum_by_passage(None), 1)
    return {
        "is acronym": is_short,
        "acronym mentions": _compute_log(acronym_mentions + 1),
        "long form keyness": is_short * keyness[long_forms],
        "acronym keyness": scatter_max(long_forms, is_short * keyness, phrase_count),
        "acronym in title": scatter_max(long_forms, is_short & passages.in_title, phrase_count),
        "family mentions": _compute_log(family_mentions / phrases.mention_counts),
        "family keyness": scatter_max(families, keyness, phrase_count)[families] - keyness,
        "familiar field": (mean_papers * 3 - 1)[group_ids],
        "best rival": (scatter_max(group_ids, keyness, passage_count) - 2)[group_ids],
        "all rivals": (_compute_log(sum_by_passage(keyness**2 / 9) + 1) - 1)[group_ids],
    }


def _pool_phrase_columns(passages: PhraseStatistics, phrase: Columns) -> Columns:
    """For each word, the maxima over phrases that equal it, start with it, and end with it."""
    phrases, word_count = passages.phrases, len(passages.text)
    is_long = phrases.ends - phrases.starts > 1
    ids = np.concatenate([phrases.phrase_ids, phrases.phrase_ids[is_long]])
    indices = np.append(
        phrases.starts + word_count * is_long, phrases.ends[is_long] - 1 + 2 * word_count
    )
    columns = {}
    for name in ("keyness", "papers", "present keyword", "mentions", "in title", "votes"):
        maxima = scatter_max(indices, phrase[name][ids], 3 * word_count).reshape(3, word_count)
        for role, values in zip(("alone", "starting", "ending"), maxima, strict=True):
            columns[f"{name} {role}"] = values
    return columns
