"""Converts tensors between flat rows and the grid of a `PackedSequences` packing."""

from torch import Tensor
from torch.nn.functional import embedding

from ..runtime.sequence_packing import MASKED_SCORE, PackedSequences


def pack_rows(rows: Tensor, packing: PackedSequences) -> Tensor:
    """Gathers `rows` (rows, width) into the grid (steps, lanes, width)."""
    return embedding(packing.row_indices, rows)


def pack_rows_by_lane(rows: Tensor, packing: PackedSequences) -> Tensor:
    """Gathers `rows` (rows, width) into the grid (lanes, steps, width)."""
    return embedding(packing.row_indices.t(), rows)


def unpack_rows(grid: Tensor, packing: PackedSequences) -> Tensor:
    """Flattens `grid` (steps, lanes, width) to (rows, width)."""
    return grid.reshape(-1, grid.shape[2]).index_select(0, packing.cell_indices)


def build_pair_mask(packing: PackedSequences) -> Tensor:
    """Returns an additive mask (lanes, steps, steps) for pairs from different sequences."""
    sequences = packing.sequence_ids.t().float()
    return (sequences[:, :, None] - sequences[:, None]).abs() * MASKED_SCORE
