"""Classifies spans by the tagger's states of their first and last words."""

from collections.abc import Sequence

from torch import nn


class SpanLabeller(nn.Sequential):
    """Maps concatenated boundary states (spans, input_width) to logits (spans, labels)."""

    def __init__(self, *, input_width: int, hidden_width: int, labels: Sequence[str]) -> None:
        super().__init__(
            nn.Linear(input_width, hidden_width), nn.ReLU(), nn.Linear(hidden_width, len(labels))
        )
