"""A biaffine scorer of labelled edges between the words of a sentence."""

import torch
from torch import Tensor, nn
from torch.nn.functional import linear

from ..runtime.sequence_packing import PackedSequences
from .sequence_packing import build_pair_mask, pack_rows_by_lane

_MAX_DISTANCE = 10
N_DISTANCES = 2 * _MAX_DISTANCE + 1


def compute_distance_ids(offsets: Tensor) -> Tensor:
    return offsets.clamp(-_MAX_DISTANCE, _MAX_DISTANCE) + _MAX_DISTANCE


class EdgeScorer(nn.Module):
    """score(dependent i, head j) = d_i · h_j + b_i[j - i]

    Labels are scored on chosen edges only.
    """

    def __init__(self, *, input_width: int, width: int, n_labels: int) -> None:
        super().__init__()
        self.width = width
        self.ends = nn.Linear(input_width, 2 * width + N_DISTANCES)
        self.bilinear = nn.Linear(width, width)
        self.label_dependent = nn.Linear(input_width, width)
        self.label_head = nn.Linear(input_width, width)
        self.label_distance = nn.Embedding.from_pretrained(
            torch.zeros(N_DISTANCES, width), freeze=False
        )
        self.labels = nn.Linear(width, max(n_labels, 1))

    def forward(self, words: Tensor, sentences: PackedSequences) -> Tensor:
        """Returns scores (lanes, dependents, heads) by step, masked across sentences."""
        # Separate projections of flat rows let ONNX Runtime fuse each with its bias and ReLU.
        sizes = [self.width, self.width, N_DISTANCES]
        projections = zip(self.ends.weight.split(sizes), self.ends.bias.split(sizes), strict=True)
        dependent, head, distance = (linear(words, *weights) for weights in projections)
        dependent = self.bilinear(dependent.relu()) * self.width**-0.25
        dependent, head, distance = (
            pack_rows_by_lane(rows, sentences) for rows in (dependent, head.relu(), distance)
        )
        steps = torch.arange(head.shape[1], device=head.device)
        offsets = compute_distance_ids(steps - steps[:, None]).expand(head.shape[0], -1, -1)
        scores = dependent @ head.transpose(1, 2)
        return scores + distance.gather(2, offsets) + build_pair_mask(sentences)

    def score_labels(self, words: Tensor, heads: Tensor, dependents: Tensor) -> Tensor:
        """Returns label logits (edges, labels) for the word indices `heads` and `dependents`."""
        hidden = (
            self.label_dependent(words.index_select(0, dependents))
            + self.label_head(words.index_select(0, heads))
            + self.label_distance(compute_distance_ids(heads - dependents))
        )
        return self.labels(hidden.relu())
