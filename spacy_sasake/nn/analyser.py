"""The analyser's output layers, which share one encoder."""

from collections.abc import Mapping, Sequence
from functools import partial

import torch
from torch import Tensor, nn

from ..runtime.inputs import OUTSIDE, Frames
from ..runtime.sequence_packing import PackedSequences
from .dropout import Dropout
from .edges import EdgeScorer
from .roles import RoleLabeller

_BOUNDARY_WIDTH = 16


class AnalyserHeads(nn.Module):
    def __init__(
        self,
        *,
        input_width: int,
        labels: Mapping[str, Sequence[str]],
        edge_width: int,
        role_width: int,
        dropout: float,
    ) -> None:
        super().__init__()
        self.dropout = Dropout(dropout)
        self.tag = nn.Linear(input_width, max(len(labels["tag"]), 1))
        self.pos = nn.Linear(input_width, max(len(labels["pos"]), 1))
        self.boundary_sides = nn.Linear(input_width, 2 * _BOUNDARY_WIDTH)
        self.boundary = nn.Linear(_BOUNDARY_WIDTH, 1)
        build_scorer = partial(EdgeScorer, input_width=input_width, width=edge_width)
        self.tree = build_scorer(n_labels=len(labels["dep"]))
        self.graph = build_scorer(n_labels=len(labels["graph"]))
        self.predicate = nn.Linear(input_width, 1)
        self.roles = RoleLabeller(
            input_width=input_width, width=role_width, n_labels=len(labels["role"])
        )

    def score_sentence_starts(self, words: Tensor) -> Tensor:
        """Returns logits (words,) from each of `words` (words, width) and its predecessor."""
        before, after = self.boundary_sides(words).split(_BOUNDARY_WIDTH, 1)
        return self.boundary((torch.cat([before[-1:], before[:-1]]) + after).relu())[:, 0]

    def score_syntax(self, words: Tensor, sentences: PackedSequences) -> tuple[Tensor, ...]:
        """Returns tag logits, POS logits, head log probabilities and predicate logits.

        Head scores are (lanes, dependents, heads); the others have one row for each word.
        """
        heads = self.tree(words, sentences).log_softmax(2)
        return self.tag(words), self.pos(words), heads, self.predicate(words)[:, 0]

    def score_tree_labels(self, words: Tensor, heads: Tensor) -> Tensor:
        """Returns dependency label logits (words, labels), given each word's index in `heads`."""
        dependents = torch.arange(heads.shape[0], device=heads.device)
        return self.tree.score_labels(words, heads, dependents)

    def predict_arguments(self, words: Tensor, frames: Frames) -> tuple[Tensor, Tensor, Tensor]:
        """Returns boundary probabilities (3, pairs), argument pair indices, and their roles."""
        states = self.roles(words, frames)
        boundaries = self.roles.score_boundaries(states).t().softmax(0)
        is_other_word = frames.words != frames.predicates.index_select(0, frames.frame_ids)
        members = ((boundaries[OUTSIDE] < 0.5) & is_other_word).nonzero()[:, 0]
        roles = self.roles.score_roles(states.index_select(0, members)).softmax(1)
        return boundaries, members, roles
