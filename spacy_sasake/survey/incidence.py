"""A sparse Boolean matrix of topics by papers."""

from collections.abc import Sequence
from itertools import chain, pairwise

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.int64]


def find_unique_values(values: Indices) -> Indices:
    """Like `np.unique`, whose hash table is many times slower than sorting. Sorts `values`."""
    values.sort()
    is_first = np.ones(len(values), bool)
    is_first[1:] = values[1:] != values[:-1]
    return values[is_first]


def gather_ranges(starts: Indices, lengths: Indices) -> Indices:
    """Returns the concatenation of `range(start, start + length)` for each start and length."""
    return np.arange(lengths.sum()) + (starts + lengths - lengths.cumsum()).repeat(lengths)


def encode_pairs(topics_by_paper: Sequence[Sequence[int]]) -> Indices:
    """Returns `topic * paper count + row` for each topic of each paper."""
    rows = np.repeat(np.arange(len(topics_by_paper)), list(map(len, topics_by_paper)))
    return np.fromiter(chain.from_iterable(topics_by_paper), np.int64) * len(topics_by_paper) + rows


class Incidence:
    """The union of arrays of `pairs`, as `encode_pairs` gives. `sizes` has each topic's papers."""

    def __init__(self, pairs: Sequence[Indices], topic_count: int, paper_count: int) -> None:
        codes = find_unique_values(np.concatenate(pairs))
        self._paper_count = paper_count
        self._offsets = codes.searchsorted(np.arange(topic_count + 1) * paper_count)
        self._rows = (codes % max(paper_count, 1)).astype(np.int32)
        self.sizes = np.diff(self._offsets)

    def gather_pairs(self, topics: Indices) -> tuple[Indices, Indices]:
        """Returns the index into `topics`, and the row, of each paper of those topics."""
        sizes = self.sizes[topics]
        rows = self._rows[gather_ranges(self._offsets[topics], sizes)]
        return np.arange(len(topics)).repeat(sizes), rows.astype(np.int64)

    def list_paper_topics(self, new_indices: Indices) -> list[list[int]]:
        """Returns each paper's topics, renumbered by `new_indices`. Negative ones are omitted."""
        topics = np.repeat(new_indices, self.sizes)
        rows, topics = self._rows[topics >= 0], topics[topics >= 0]
        order = np.lexsort((topics, rows))
        offsets = rows[order].searchsorted(np.arange(self._paper_count + 1))
        return [topics[order[start:end]].tolist() for start, end in pairwise(offsets)]
