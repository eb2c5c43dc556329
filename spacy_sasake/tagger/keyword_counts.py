"""Counts of the training papers that have each phrase, in the text and as a keyword."""

from collections.abc import Sequence

import numpy as np

from ..annotations.array_types import Array
from ..phrases.normal_forms import hash_phrases
from ..phrases.statistics import PhraseStatistics
from ..runtime.count_table import CountTable, truncate_hashes
from ..text.array_ops import hash_with_groups

# Papers with the phrase in the text, in the title, as a keyword in the text, and as one outside.
PAPERS_COLUMN, TITLES_COLUMN, PRESENT_COLUMN, ABSENT_COLUMN = range(4)
# A phrase that was never a keyword is kept from this many papers up.
MIN_PAPERS = 6
_MIN_KEYWORD_SHARE = 0.05
_MIN_COMMON_PAPERS = 1500


def compute_paper_counts(statistics: PhraseStatistics, keywords: Sequence[Sequence[str]]) -> Array:
    """Returns each group's contribution to the counts of its phrases, (phrases, 4)."""
    phrases = statistics.phrases
    hashes, group_ids = _hash_keywords(keywords, statistics.text.language)
    is_keyword = np.isin(
        hash_with_groups(phrases.hashes, phrases.group_ids), hash_with_groups(hashes, group_ids)
    )
    ones = np.ones(len(phrases), np.int64)
    return np.stack([ones, statistics.in_title, is_keyword, 0 * ones], 1)


def collect_occurrences(
    statistics: PhraseStatistics, keywords: Sequence[Sequence[str]]
) -> list[Array]:
    """Returns, for each count column, the keys that these papers increment."""
    phrases = statistics.phrases
    hashes, group_ids = _hash_keywords(keywords, statistics.text.language)
    phrase_keys = hash_with_groups(phrases.hashes, phrases.group_ids)
    absent = hashes[~np.isin(hash_with_groups(hashes, group_ids), phrase_keys)]
    counts = compute_paper_counts(statistics, keywords)
    in_text = [phrases.hashes[column > 0] for column in counts.T[:ABSENT_COLUMN]]
    return list(map(truncate_hashes, [*in_text, absent]))


def merge_occurrences(table: CountTable, batches: Sequence[list[Array]]) -> CountTable:
    """Returns `table` plus `batches`, which are results of `collect_occurrences`."""
    columns = [np.concatenate(column) for column in zip(*batches, strict=True)]
    for column in columns:
        column.sort()
    keys = columns[PAPERS_COLUMN]
    later, earlier = keys[MIN_PAPERS - 1 :], keys[: 1 - MIN_PAPERS]
    frequent = later[later == earlier]
    return table.add_occurrences(np.concatenate([frequent, *columns[PRESENT_COLUMN:]]), columns)


def _zero_rare_rows(counts: Array) -> Array:
    """Zeroes the rows of `counts` that the table would not store."""
    is_keyword = counts[:, PRESENT_COLUMN] + counts[:, ABSENT_COLUMN] > 0
    return counts * (is_keyword | (counts[:, PAPERS_COLUMN] >= MIN_PAPERS))[:, None]


def is_common_word(counts: Array) -> Array:
    """Masks the rows of `counts` that many papers contain and few list as a keyword."""
    return (counts[:, PAPERS_COLUMN] >= _MIN_COMMON_PAPERS) & ~is_frequent_keyword(counts)


def is_frequent_keyword(counts: Array) -> Array:
    """Whether 5% of a phrase's papers list it as a keyword, smoothed in favour of rare ones."""
    return counts[:, PRESENT_COLUMN] + 0.5 >= _MIN_KEYWORD_SHARE * counts[:, PAPERS_COLUMN]


def subtract_paper_counts(counts: Array, paper_counts: Array) -> Array:
    """Returns leave-one-out counts, so that the table does not leak a paper's labels."""
    return _zero_rare_rows((counts - paper_counts).clip(min=0))


def subsample_counts(counts: Array, share: float, rng: np.random.Generator) -> Array:
    """Returns the counts of a random `share` of the corpus, to simulate another field."""
    sample = rng.binomial(counts, share)
    bounded = [TITLES_COLUMN, PRESENT_COLUMN]
    sample[:, bounded] = np.minimum(sample[:, bounded], sample[:, [PAPERS_COLUMN]])
    return _zero_rare_rows(sample)


def _hash_keywords(keywords: Sequence[Sequence[str]], language: str) -> tuple[Array, Array]:
    hashes = [np.unique(hash_phrases(group, language)) for group in keywords]
    return np.concatenate(hashes), np.repeat(np.arange(len(hashes)), list(map(len, hashes)))
