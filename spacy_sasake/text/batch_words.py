"""The words of a batch of Docs as flat arrays, so that nothing loops over tokens."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from spacy.attrs import ORTH, SPACY
from spacy.tokens import Doc

from ..annotations.array_types import Array
from ..annotations.store import get_doc_cache
from .array_ops import compute_offsets

# The white space before a word. A Doc starts with a paragraph.
ATTACHED, SPACE, LINE_BREAK, PARAGRAPH = range(4)

# Per-word caches are bounded, so that memory stays flat over a stream.
CACHE_SIZE = 2**16


class BatchWords:
    """The tokens that are not white space, indexed across the batch.

    Attributes:
        types: the distinct texts; `type_ids` points into it.
        token_rows: each word's index among all the tokens of the batch.
        token_indices: each word's index in its own Doc, which is `doc_ids`.
        doc_word_offsets: each Doc's first word, then the number of words.
        gaps: what precedes each word, from `ATTACHED` to `PARAGRAPH`.
    """

    def __init__(self, docs: Sequence[Doc], *, share: bool = False) -> None:
        """`share` caches the arrays on the first Doc, for the next `BatchWords` of these Docs."""
        tokens = [doc.to_array([ORTH, SPACY]) for doc in docs]
        key, cache = [array.tobytes() for array in tokens], get_doc_cache(docs[0])
        cached_key, arrays = cache.pop("batch_words", (None, {}))
        if key == cached_key:
            vars(self).update(arrays)
        else:
            self._index_words(docs, *np.concatenate(tokens).T)
        if share:
            cache["batch_words"] = key, dict(vars(self))
        self.docs = docs

    def _index_words(self, docs: Sequence[Doc], orths: Array, spaces: Array) -> None:
        self.doc_token_offsets = compute_offsets([len(doc) for doc in docs])
        distinct, type_ids = np.unique(orths, return_inverse=True)
        self.types = _lookup_texts(distinct.tolist(), docs)
        line_breaks = np.array([t.count("\n") if t.isspace() else -1 for t in self.types], int)
        line_breaks = line_breaks[type_ids]
        self.token_rows = rows = (line_breaks < 0).nonzero()[0]
        self.type_ids = type_ids[rows]
        self.doc_word_offsets = offsets = rows.searchsorted(self.doc_token_offsets)
        self.doc_ids = np.arange(len(docs)).repeat(offsets[1:] - offsets[:-1])
        self.token_indices = rows - self.doc_token_offsets[self.doc_ids]
        self.gaps = spaces[rows - 1].astype(np.int64)
        if len(rows) < len(orths):
            breaks = np.maximum(line_breaks, 0).cumsum()[rows]
            self.gaps[1:] |= rows[1:] > rows[:-1] + 1
            self.gaps[1:] = np.minimum(self.gaps[1:] + breaks[1:] - breaks[:-1], PARAGRAPH)
        self.gaps[offsets[offsets < len(rows)]] = PARAGRAPH

    def __len__(self) -> int:
        return len(self.token_rows)

    def map_types(self, function: Callable[[str], Any], dtype: Any = np.int64) -> Array:
        """Returns (words,) values of `function`, which is called once for each distinct text."""
        return np.fromiter(map(function, self.types), dtype, len(self.types))[self.type_ids]

    def count_types(self) -> dict[str, int]:
        counts = np.bincount(self.type_ids).tolist()
        return {text: count for text, count in zip(self.types, counts, strict=False) if count}

    def get_word_indices(self, doc_id: int | Array, tokens: Sequence[int] | Array) -> Array:
        """Maps a Doc's token indices to word indices; white space maps to the next word."""
        return self.token_rows.searchsorted(
            self.doc_token_offsets[doc_id] + np.asarray(tokens, dtype=int)
        )

    def gather_word_rows(self, doc_arrays: Sequence[Array]) -> Array:
        """Concatenates one (tokens, ...) array for each Doc into a (words, ...) array."""
        return np.concatenate(doc_arrays).take(self.token_rows, 0)

    def split_by_doc(self, positions: Array) -> list[slice]:
        """Returns each Doc's slice of `positions`, an ascending array of word indices."""
        offsets = positions.searchsorted(self.doc_word_offsets).tolist()
        return [slice(start, end) for start, end in pairwise(offsets)]


def _lookup_texts(orths: list[int], docs: Sequence[Doc]) -> list[str]:
    stores: list[Any] = list({id(doc.vocab.strings): doc.vocab.strings for doc in docs}.values())
    if len(stores) == 1:
        return list(map(stores[0].__getitem__, orths))
    return [next(store[orth] for store in stores if orth in store) for orth in orths]
