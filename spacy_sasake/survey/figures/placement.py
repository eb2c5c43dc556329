"""Positions boxes near their targets without overlap."""

import numpy as np

from ..trends import Floats

_GRID_STEP = 2.0


def position_boxes(
    targets: Floats, sizes: Floats, bounds: Floats, obstacles: Floats | None = None
) -> Floats | None:
    """Returns the centres of boxes of `sizes` (boxes, 2), or None if they do not fit `bounds`.

    Each box in turn takes the free grid point nearest to its row of `targets`. A row of
    `obstacles` is the centre and size of a fixed box.
    """
    xs, ys = (np.arange(0, length, _GRID_STEP) for length in bounds)
    boxes = [] if obstacles is None else list(obstacles)
    for (x, y), (width, height) in zip(targets, sizes, strict=True):
        distances = np.add.outer((xs - x) ** 2, (ys - y) ** 2)
        distances[2 * np.minimum(xs, bounds[0] - xs) < width] = np.inf
        distances[:, 2 * np.minimum(ys, bounds[1] - ys) < height] = np.inf
        for box in boxes:
            is_blocked = (
                2 * abs(xs - box[0]) < width + box[2],
                2 * abs(ys - box[1]) < height + box[3],
            )
            distances[np.ix_(*is_blocked)] = np.inf
        column, row = np.unravel_index(distances.argmin(), distances.shape)
        if np.isinf(distances[column, row]):
            return None
        boxes.append(np.array([xs[column], ys[row], width, height]))
    return np.array(boxes[-len(sizes) :])[:, :2]


def compute_ranks(values: Floats) -> Floats:
    """Returns the mid-ranks of each column of `values`, scaled to lie between 0 and 1."""
    return (np.sign(values[:, None] - values).mean(1) + 1) / 2
