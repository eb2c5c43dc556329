"""Dropout that is cheap on a CPU."""

import torch
from torch import Tensor, nn

_MASK_COUNT = 128


class Dropout(nn.Module):
    """Multiplies each row of (..., width) by one of 128 masks that are sampled for each call.

    Sampling every element would cost as much as a layer's matrix product.
    """

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = rate

    def forward(self, rows: Tensor) -> Tensor:
        if not self.training or not self.rate:
            return rows
        masks = nn.functional.dropout(rows.new_ones(_MASK_COUNT, rows.shape[-1]), self.rate)
        mask_ids = torch.randint(_MASK_COUNT, rows.shape[:-1], device=rows.device)
        return rows * nn.functional.embedding(mask_ids, masks)
