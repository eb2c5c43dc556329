"""Decodes dependency trees from head scores."""

import numpy as np

from ..annotations.array_types import Array
from ..runtime.sequence_packing import PackedSequences


def decode_trees(scores: Array, sentences: PackedSequences) -> Array:
    """Returns each word's head index, from log probabilities (lanes, dependents, heads).

    Each sentence gets exactly one root, which is its own head. Heads are chosen greedily, and each
    cycle is then broken at the edge that loses the least score.
    """
    steps, lanes = np.divmod(sentences.cell_indices, len(scores))
    sentence_ids = sentences.sequence_ids.ravel()[sentences.cell_indices]
    roots = _find_group_argmax(scores[lanes, steps, steps], sentence_ids)
    scores[lanes, steps, steps] = -np.inf
    heads = sentences.row_indices[scores.argmax(2)[lanes, steps], lanes]
    heads[roots] = roots
    word_roots = roots[sentence_ids]
    while True:
        ancestors = heads
        for _ in range(scores.shape[1].bit_length()):
            ancestors = ancestors[ancestors]
        is_detached = ancestors != word_roots
        if not is_detached.any():
            return heads
        cycles = np.unique(ancestors[is_detached])
        cycle_scores, candidates = (
            scores[lanes[cycles], steps[cycles]],
            sentences.row_indices.T[lanes[cycles]],
        )
        options = np.where(is_detached[candidates], -np.inf, cycle_scores)
        gains = options.max(1) - cycle_scores[np.arange(len(cycles)), steps[heads[cycles]]]
        cheapest = _find_group_argmax(gains, sentence_ids[cycles])
        heads[cycles[cheapest]] = candidates[cheapest, options[cheapest].argmax(1)]


def _find_group_argmax(values: Array, group_ids: Array) -> Array:
    """Returns the index of each group's first maximum. `group_ids` must be ascending."""
    firsts = np.flatnonzero(np.append(True, group_ids[1:] != group_ids[:-1]))
    maxima = np.maximum.reduceat(values, firsts)[group_ids[firsts].searchsorted(group_ids)]
    indices = np.flatnonzero(values == maxima)
    return indices[indices.searchsorted(firsts)]
