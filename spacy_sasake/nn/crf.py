"""A linear-chain conditional random field whose tags mark spans."""

import torch
from torch import Tensor, nn

from ..runtime.sequence_packing import MASKED_SCORE
from ..runtime.tag_schemes import TAG_SCHEMES


class CRF(nn.Module):
    """score(y) = Σ emissions[t, y_t] + Σ transitions[y_t-1, y_t], from and to an edge state.

    Without `learned`, transitions stay zero, which makes this a softmax at each step.
    `lattice.Lattice` runs the inference.
    """

    forbidden: Tensor

    def __init__(self, *, scheme: str, learned: bool) -> None:
        super().__init__()
        self.scheme = tags = TAG_SCHEMES[scheme]
        self.n_tags = tags.last + 1
        is_closing, is_opening = torch.zeros(2, self.n_tags + 1, dtype=torch.bool)
        if learned and tags.first != tags.last:
            is_closing[tags.before] = is_opening[tags.after] = True
        self.register_buffer("forbidden", is_closing[:, None] != is_opening, persistent=False)
        self.weights = nn.Parameter(torch.zeros(self.forbidden.shape), requires_grad=learned)

    def compute_transitions(self) -> Tensor:
        """Returns transition scores (tags + 1, tags + 1); the last index is the edge state."""
        return self.weights.masked_fill(self.forbidden, MASKED_SCORE)
