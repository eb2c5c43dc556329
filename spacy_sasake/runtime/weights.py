"""The dtypes in which a model file stores float32 weights."""

import numpy as np

from .sequence_packing import Floats

# Weights that are small integer multiples of this are stored as int8.
INT8_SCALE = 1 / 32


def compress_weights(weights: Floats) -> Floats:
    """As int8 or float16 where that is lossless, as for the bundled weights; else unchanged."""
    with np.errstate(over="ignore", invalid="ignore"):
        candidates = (weights / INT8_SCALE).astype(np.int8), weights.astype(np.float16)
    return next((c for c in candidates if np.array_equal(decompress_weights(c), weights)), weights)


def decompress_weights(stored: Floats) -> Floats:
    """The float32 values of an array from `compress_weights`."""
    if stored.dtype == np.int8:
        return np.multiply(stored, INT8_SCALE, dtype=np.float32)
    return stored.astype(np.float32, copy=False)
