"""NumPy operations on flat arrays of runs, spans and groups."""

from collections.abc import Sequence

import numpy as np

from ..annotations.array_types import Array


def expand_ranges(starts: Array, ends: Array) -> tuple[Array, Array]:
    """Concatenates the ranges [start, end). Returns each element's range index and value."""
    sizes = ends - starts
    range_ids = np.arange(len(sizes)).repeat(sizes)
    return range_ids, np.arange(len(range_ids)) + (ends - sizes.cumsum())[range_ids]


def factorize_values(values: Array) -> tuple[Array, Array]:
    """Returns each value's id, in order of first occurrence, and each id's first index."""
    order = values.argsort()
    ordered = values[order]
    is_new = np.ones(len(values), bool)
    is_new[1:] = ordered[1:] != ordered[:-1]
    first_indices = np.empty_like(order)
    first_indices[order] = np.minimum.reduceat(order, is_new.nonzero()[0])[is_new.cumsum() - 1]
    is_first = first_indices == np.arange(len(values))
    return is_first.cumsum()[first_indices] - 1, is_first.nonzero()[0]


def scatter_max(indices: Array, values: Array, size: int) -> Array:
    """Returns the maximum of zero and the `values` at each index, with shape (size,)."""
    result = np.zeros(size, np.promote_types(values.dtype, np.float32))
    np.maximum.at(result, indices, values.astype(result.dtype, copy=False))
    return result


_GROUP_STRIDE = np.uint64(0xD6E8FEB86659FD93)


def hash_with_groups(hashes: Array, group_ids: Array) -> Array:
    """Combines `hashes` with `group_ids`, so that equal hashes of different groups differ."""
    return hashes.astype(np.uint64, copy=False) + group_ids.astype(np.uint64) * _GROUP_STRIDE


def match_sorted_values(values: Array, sorted_values: Array) -> Array:
    """As `np.isin`, but faster: `sorted_values` must be ascending and not empty."""
    return sorted_values[sorted_values.searchsorted(values) % len(sorted_values)] == values


def get_previous_flags(flags: Array) -> Array:
    """Shifts `flags` right by one element, filling with False."""
    shifted = np.zeros(len(flags), bool)
    shifted[1:] = flags[:-1]
    return shifted


def get_next_flags(flags: Array) -> Array:
    """Shifts `flags` left by one element, filling with False."""
    shifted = np.zeros(len(flags), bool)
    shifted[:-1] = flags[1:]
    return shifted


def sum_over_spans(values: Array, starts: Array, ends: Array) -> Array:
    """Returns the sum of `values[start:end]` for each span."""
    totals = np.zeros(len(values) + 1, np.promote_types(values.dtype, np.int64))
    totals[1:] = values
    np.add.accumulate(totals, out=totals)
    return totals[ends] - totals[starts]


def compute_offsets(lengths: Sequence[int] | Array) -> Array:
    """Returns the start index of each consecutive run, followed by the total length."""
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.add.accumulate(lengths, dtype=np.int64, out=offsets[1:])
    return offsets


def compute_run_lengths(starts: Array) -> Array:
    """Returns the lengths of the runs that begin at each True in `starts`."""
    offsets = np.concatenate((starts.nonzero()[0], (len(starts),)))
    return offsets[1:] - offsets[:-1]


def compute_run_positions(lengths: Array) -> Array:
    """Returns each element's index within its run, for consecutive runs of `lengths`."""
    run_starts = (lengths.cumsum() - lengths).repeat(lengths)
    return np.arange(len(run_starts)) - run_starts
