"""The CRF's forward-backward algorithm, in NumPy, which has less per-step overhead than torch."""

from collections.abc import Callable

import numpy as np

from ..runtime.sequence_packing import Floats, Indices, Lengths, PackedSequences
from ..runtime.tag_schemes import TagScheme

_MIN_LOG = -80.0
# A product of this many minimal potentials does not underflow.
_RESCALING_INTERVAL = 4


class Lattice:
    """All tag paths of some sentences, from emissions (words, tags) and the CRF's transitions.

    The sentences run along lanes, and the gaps between them have the edge state. Messages are
    probabilities, scaled so that a path's is the product of its scaled potentials.
    Spans end exclusively, and stay in a sentence.
    """

    def __init__(
        self, emissions: Floats, transitions: Floats, lengths: Lengths, scheme: TagScheme
    ) -> None:
        self._scheme = scheme
        packing = PackedSequences.from_lengths(lengths)
        self._cells, self._lane_count = packing.cell_indices, packing.row_indices.shape[1]
        self._log_transitions = transitions.astype(float)
        self._log_transitions[-1, -1] = 0
        self._transitions = np.exp(self._log_transitions)
        tag_scores = np.ascontiguousarray(emissions.T, float)
        self._potentials = np.zeros((*packing.row_indices.shape, len(transitions)))
        self._potentials[..., -1] = packing.sequence_ids < 0
        cell_potentials = self._potentials.reshape(-1, len(transitions))
        cell_potentials[self._cells, :-1] = np.exp(
            np.maximum(tag_scores - tag_scores.max(0), _MIN_LOG)
        ).T
        self._before, self._scaled, self._after = self._pass_messages(np.ndarray.dot)

    def _pass_messages(self, propagate: Callable[..., Floats]) -> tuple[Floats, ...]:
        """Returns forward messages, scaled potentials and backward messages, (cells, tags + 1)."""
        scaled = self._potentials.copy()
        before, after = np.zeros((2, *scaled.shape))
        before[0, :, -1] = after[-1] = 1
        ones = np.ones_like(transitions := self._transitions)
        # Lists of views, since indexing an array costs as much as one step's arithmetic.
        forward, potentials, backward = [*before, None], list(scaled), list(after)
        for step, step_potentials in enumerate(potentials):
            reaching = propagate(forward[step], transitions)
            if (len(potentials) - 1 - step) % _RESCALING_INTERVAL == 0:
                step_potentials /= (reaching * step_potentials).dot(ones)
            np.multiply(reaching, step_potentials, forward[step + 1])
        transposed = transitions.T.copy()
        for step in range(len(potentials) - 1, 0, -1):
            propagate(potentials[step] * backward[step], transposed, backward[step - 1])
        return tuple(array.reshape(-1, len(ones)) for array in (before, scaled, after))

    def compute_tag_probabilities(self) -> Floats:
        """Returns the marginal tag probabilities, (words, tags)."""
        return (self._before[self._cells + self._lane_count] * self._after[self._cells])[:, :-1]

    def compute_loss(self, tags: Indices) -> tuple[float, Floats, Floats]:
        """Returns the negative log likelihood of `tags`, and emission and transition gradients."""
        size = len(self._transitions)
        path = np.full(len(self._scaled) + self._lane_count, size - 1)
        path[self._cells + self._lane_count] = tags
        previous, current = path[: -self._lane_count], path[self._lane_count :]
        observed = np.bincount(previous * size + current, minlength=size**2).reshape(size, size)
        likelihood = np.log(self._scaled[np.arange(len(current)), current]).sum()
        likelihood += (observed * self._log_transitions).sum()
        expected = self._before.T @ (self._scaled * self._after) * self._transitions
        emission_gradient = self.compute_tag_probabilities() - np.eye(size - 1)[tags]
        return -float(likelihood), emission_gradient, expected - observed

    def decode_spans(self) -> tuple[Indices, Indices]:
        """Returns the starts and ends of the spans on the best path."""
        before, _, after = self._pass_messages(
            lambda paths, transitions, out=None: (paths[..., None] * transitions).max(1, out)
        )
        path = np.full(len(before) + self._lane_count, -1)
        cells = self._cells + self._lane_count
        path[cells] = tags = (before[cells] * after[self._cells]).argmax(1)
        closes, opens = np.isin(path, self._scheme.before), np.isin(path, self._scheme.after)
        starts = (tags > 0) & (opens[cells] | closes[self._cells])
        ends = (tags > 0) & (closes[cells] | opens[cells + self._lane_count])
        return np.flatnonzero(starts), np.flatnonzero(ends) + 1

    def compute_span_log_probabilities(self, starts: Indices, ends: Indices) -> Floats:
        """Returns the log probability of each span being tagged as exactly one phrase."""
        single, first, middle, last, before, after = self._scheme
        cells, transitions, log_transitions = self._cells, self._transitions, self._log_transitions
        scaled = self._scaled[cells]
        entering = self._before[cells][:, before] @ transitions[before] * scaled
        following = (self._scaled * self._after)[cells + self._lane_count]
        leaving = following[:, after] @ transitions[:, after].T
        factors = [
            entering[:, single] * leaving[:, single],
            entering[:, first],
            scaled[:, last] * leaving[:, last],
            scaled[:, middle] * transitions[middle, middle],
        ]
        alone, opening, closing, continuing = np.log(np.maximum(factors, 1e-300))
        middles, lasts = continuing.cumsum(), ends - 1
        joints = log_transitions[first, middle] + log_transitions[middle, last]
        joints -= log_transitions[middle, middle]
        through = middles[lasts - 1] - middles[starts] + joints
        inside = np.where(ends - starts > 2, through, log_transitions[first, last])
        longer = opening[starts] + inside + closing[lasts]
        return np.minimum(np.where(lasts == starts, alone[starts], longer), 0)
