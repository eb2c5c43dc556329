"""Personalised PageRank over a batch of small graphs."""

import numpy as np

from ..annotations.array_types import Array

# The paper's section 4.2.
DAMPING, TOLERANCE, MAX_ITERATIONS = 0.85, 0.001, 100


def compute_pagerank(
    edges: Array, restart: Array, graphs: Array, *, tolerance: float = TOLERANCE
) -> Array:
    """Returns scores (nodes,) that sum to one in each graph.

    `edges` is (2, edges), undirected, a repeated edge weighing more. `restart` and `graphs` give
    each node's weight and graph. A graph whose weights are all zero restarts uniformly.
    """
    node_count = len(graphs)
    restart = np.where(np.bincount(graphs, restart)[graphs] > 0, restart, 1.0)
    restart = restart / np.bincount(graphs, restart)[graphs]
    sources, targets = np.concatenate([edges, edges[::-1]], axis=1)
    degrees = np.bincount(sources, minlength=node_count)
    shares, dangling_shares = DAMPING / np.maximum(degrees, 1), DAMPING * (degrees == 0)
    jumps, has_dangling = (1 - DAMPING) * restart, not degrees.all()
    scores, is_active = restart, None
    for _ in range(MAX_ITERATIONS):
        updated = np.bincount(targets, (scores * shares)[sources], node_count) + jumps
        if has_dangling:
            updated += np.bincount(graphs, scores * dangling_shares)[graphs] * restart
        # Each graph converges separately, so that its scores do not depend on the others.
        if is_active is not None and len(is_active) > 1:
            updated = np.where(is_active[graphs], updated, scores)
        is_active = np.bincount(graphs, np.abs(updated - scores)) >= tolerance
        scores = updated
        if not np.count_nonzero(is_active):
            break
    return scores
