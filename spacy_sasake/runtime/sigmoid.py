"""The logistic function, for NumPy arrays."""

import numpy as np

from .sequence_packing import Floats


def compute_sigmoid(logits: Floats) -> Floats:
    """Returns 1 / (1 + exp(-logits)), computed with `tanh`, which cannot overflow."""
    return 0.5 + 0.5 * np.tanh(logits / 2)
