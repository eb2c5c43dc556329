"""Semantic role labelling: re-encodes a sentence once for each of its predicates."""

import torch
from torch import Tensor, nn

from ..runtime.inputs import Frames
from .bilstm import BiLSTM
from .edges import N_DISTANCES, compute_distance_ids


class RoleLabeller(nn.Module):
    def __init__(self, *, input_width: int, width: int, n_labels: int) -> None:
        super().__init__()
        self.width = width
        self.word = nn.Linear(input_width, width)
        self.predicate = nn.Linear(input_width, 2 * width)
        self.distance = nn.Embedding(N_DISTANCES, width)
        self.bilstm = BiLSTM(input_width=width, width=width)
        self.output = nn.Linear(2 * width, 3 + max(n_labels, 1))

    def forward(self, words: Tensor, frames: Frames) -> Tensor:
        """Returns the state of each (predicate, word) pair, (pairs, 2 * width)."""
        predicates, frame_ids = frames.predicates, frames.frame_ids
        scale, shift = self.predicate(words.index_select(0, predicates)).split(self.width, 1)
        pairs = (
            (1 + scale).index_select(0, frame_ids) * self.word(words).index_select(0, frames.words)
            + shift.index_select(0, frame_ids)
            + self.distance(
                compute_distance_ids(frames.words - predicates.index_select(0, frame_ids))
            )
        ).relu()
        return torch.cat([pairs, self.bilstm(pairs, frames.packing)], 1)

    def score_boundaries(self, states: Tensor) -> Tensor:
        """Returns OUTSIDE, BEGIN and INSIDE logits, (pairs, 3)."""
        return nn.functional.linear(states, self.output.weight[:3], self.output.bias[:3])

    def score_roles(self, states: Tensor) -> Tensor:
        """Returns role logits (pairs, labels), separately since most pairs are in no argument."""
        return nn.functional.linear(states, self.output.weight[3:], self.output.bias[3:])
