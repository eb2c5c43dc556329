"""Sums and maxima over groups of rows."""

from torch import Tensor


def reduce_group_sum(rows: Tensor, group_ids: Tensor, group_count: int) -> Tensor:
    """Sums `rows` (rows, width) by `group_ids`, to (group_count, width)."""
    return rows.new_zeros(group_count, rows.shape[1]).index_add(0, group_ids, rows)


def reduce_group_mean(rows: Tensor, group_ids: Tensor, sizes: Tensor) -> Tensor:
    """Averages `rows` by `group_ids`, given the groups' `sizes`. An empty group gives zeros."""
    return reduce_group_sum(rows, group_ids, sizes.shape[0]) / sizes.float().clamp(min=1)[:, None]


def reduce_group_max(rows: Tensor, group_ids: Tensor, group_count: int) -> Tensor:
    """Returns the maxima of `rows` by `group_ids`, (group_count, width), clipped below at 0."""
    maxima = rows.new_zeros(group_count, rows.shape[1])
    return maxima.scatter_reduce(0, group_ids[:, None].expand_as(rows), rows, "amax")
