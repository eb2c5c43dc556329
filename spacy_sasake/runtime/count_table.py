"""Corpus counts of phrases, stored by hash and without their text."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ..annotations.array_types import Array
from .bit_packing import decode_deltas, encode_deltas, pack_arrays, unpack_arrays

_MAX_COUNT = np.iinfo(np.uint16).max


class CountTable:
    """An immutable table of (rows, columns) uint16 `counts` under sorted uint32 `keys`.

    With a million rows, one absent phrase in 4,000 collides with a key and reads its counts.
    """

    def __init__(self, keys: Array, counts: Array) -> None:
        self.keys, self.counts = keys, counts

    @classmethod
    def create_empty(cls, column_count: int) -> "CountTable":
        return cls(np.zeros(0, np.uint32), np.zeros((0, column_count), np.uint16))

    def add_occurrences(self, new_keys: Array, columns: Sequence[Array]) -> "CountTable":
        """Returns a table with `new_keys` added, and the sorted keys of each column counted."""
        keys = np.union1d(self.keys, new_keys)
        counts = np.stack(
            [c.searchsorted(keys, "right") - c.searchsorted(keys) for c in columns], 1
        )
        counts[keys.searchsorted(self.keys)] += self.counts
        return CountTable(keys, counts.clip(max=_MAX_COUNT).astype(np.uint16))

    def filter_rows(self, is_kept: Array) -> "CountTable":
        return CountTable(self.keys[is_kept], self.counts[is_kept])

    def lookup_counts(self, hashes: Array) -> Array:
        """Returns (phrases, columns) counts for uint64 `hashes`, zero for an absent phrase."""
        if not len(self.keys):
            return np.zeros((len(hashes), self.counts.shape[1]), np.int64)
        keys = truncate_hashes(hashes)
        # Searching in key order improves CPU cache locality.
        order = keys.argsort()
        rows = np.empty_like(order)
        rows[order] = self.keys.searchsorted(keys[order])
        counts = self.counts.take(rows, 0, mode="clip").astype(np.int64)
        counts[self.keys.take(rows, mode="clip") != keys] = 0
        return counts

    def to_bytes(self) -> bytes:
        return self._packed

    @cached_property
    def _packed(self) -> bytes:
        columns = {str(index): column for index, column in enumerate(self.counts.T)}
        return pack_arrays({"keys": encode_deltas(self.keys), **columns})

    @classmethod
    def from_bytes(cls, data: bytes) -> "CountTable":
        arrays = unpack_arrays(data)
        keys = decode_deltas(arrays.pop("keys"))
        table = cls(keys, np.stack([arrays[str(index)] for index in range(len(arrays))], 1))
        table._packed = data
        return table


def truncate_hashes(hashes: Array) -> Array:
    return (hashes >> np.uint64(32)).astype(np.uint32)
