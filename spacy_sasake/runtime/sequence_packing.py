"""Packs sequences of different lengths into a (steps, lanes) grid with minimal padding."""

from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from math import prod
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

# Inputs are built as NumPy arrays, and reach a torch module as tensors.
Indices: TypeAlias = Any
Floats: TypeAlias = Any
Lengths: TypeAlias = NDArray[np.int64]

MASKED_SCORE = -1e4
# Smaller chunks repeat their fixed cost more often, and larger activations exceed the CPU cache.
_MAX_CHUNK_ROWS = 4000
# A small batch often packs best in lanes longer than its longest sequence, by these factors.
_SMALL_BATCH_SIZE, _CAPACITY_FACTORS = 24, (1.0, 1.15, 1.3, 1.5)


class PackedSequences(NamedTuple):
    """A (steps, lanes) grid in which every sequence is followed by at least one gap."""

    row_indices: Indices  # (steps, lanes), the input row in each cell; 0 in a gap
    sequence_ids: Indices  # (steps, lanes), the index of each cell's sequence; -1 in a gap
    cell_indices: Indices  # (rows,), each input row's index in the flattened grid

    @classmethod
    def from_lengths(cls, lengths: Lengths) -> "PackedSequences":
        """Packs sequences of the given `lengths`, which must all be positive."""
        return cls._from_sizes(tuple((lengths + 1).tolist()))

    # Both encoders, the parser and the CRF mostly read the same sentences.
    @classmethod
    @lru_cache(8)
    def _from_sizes(cls, sizes: tuple[int, ...]) -> "PackedSequences":
        lengths = np.array(sizes) - 1
        factors = _CAPACITY_FACTORS if len(sizes) <= _SMALL_BATCH_SIZE else _CAPACITY_FACTORS[:1]
        packings = (_assign_lanes(sizes, int(max(sizes) * factor)) for factor in factors)
        shape, steps, lanes = min(packings, key=lambda packing: prod(packing[0]))
        lane_count = shape[1]
        row_indices = np.arange(sum(sizes) - len(sizes))
        cells = ((steps - (lengths.cumsum() - lengths)) * lane_count + lanes).repeat(lengths)
        cells += row_indices * lane_count
        rows, sequences = np.zeros(shape, np.int64), np.full(shape, -1)
        rows.ravel()[cells] = row_indices
        sequences.ravel()[cells] = np.arange(len(sizes)).repeat(lengths)
        return cls(rows, sequences, cells)


def _assign_lanes(
    sizes: tuple[int, ...], capacity: int
) -> tuple[tuple[int, int], list[int], list[int]]:
    """Packs longest first, and returns the grid's shape and each sequence's step and lane."""
    pending, pending_sizes = sorted(range(len(sizes)), key=sizes.__getitem__), sorted(sizes)
    step_count, lane_count, steps, lanes = 0, 0, [0] * len(sizes), [0] * len(sizes)
    while pending:
        step = 0
        while fit_count := bisect_right(pending_sizes, capacity - step):
            sequence = pending.pop(fit_count - 1)
            steps[sequence], lanes[sequence] = step, lane_count
            step += pending_sizes.pop(fit_count - 1)
        step_count, lane_count = max(step_count, step), lane_count + 1
    return (step_count, lane_count), steps, lanes


class Chunk(NamedTuple):
    sequences: slice
    rows: slice
    lengths: Lengths


def split_into_chunks(lengths: Lengths) -> Iterator[Chunk]:
    """Yields ranges of whole sequences, each of about `_MAX_CHUNK_ROWS` rows or fewer."""
    if (row_count := sum(lengths.tolist())) <= _MAX_CHUNK_ROWS:
        yield Chunk(slice(0, len(lengths)), slice(0, row_count), lengths)
        return
    offsets = np.append(0, lengths.cumsum())
    chunk_count = -(-row_count // _MAX_CHUNK_ROWS)
    boundaries = offsets.searchsorted(np.arange(chunk_count + 1) * row_count // chunk_count)
    for first, end in pairwise(dict.fromkeys(boundaries.tolist())):
        rows = slice(offsets.item(first), offsets.item(end))
        yield Chunk(slice(first, end), rows, lengths[first:end])
