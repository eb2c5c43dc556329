"""Initializes a narrow network from a wider one, which shortens its training."""

from operator import gt

import torch
from torch import nn


def copy_narrowed_weights(wide: nn.Module, narrow: nn.Module) -> None:
    """Copies the weights of `wide` into `narrow`, dropping units at a constant stride.

    The constant stride keeps the gates and directions inside a matrix aligned.
    """
    sources = wide.state_dict()
    for name, target in narrow.state_dict().items():
        weights = sources.get(name)
        if weights is None or any(map(gt, target.shape, weights.shape)):
            raise ValueError(f"The wider model is narrower or shallower than this one at {name}.")
        for axis, (size, target_size) in enumerate(zip(weights.shape, target.shape, strict=True)):
            kept = torch.ones(size, dtype=torch.bool, device=weights.device)
            if dropped_count := size - target_size:
                kept[:: size // dropped_count][:dropped_count] = False
            weights = weights.index_select(axis, kept.nonzero()[:, 0])
        target.copy_(weights)
