"""SaSAKE's graph encoder (section 4.2), on edge lists, so that cost is linear in edges."""

import math

import torch
from torch import Tensor, nn

from ..runtime.inputs import Edges
from .pooling import reduce_group_sum
from .transformer import ResidualFeedForward

# Keeps the softmax from overflowing, at less cost than subtracting each node's highest score.
_MAX_SCORE = 40.0


class GraphAttentionLayer(nn.Module):
    """(nodes, width) to (nodes, width).

    Each triple sends g = ReLU([h_head, h_type, h_tail] W + b) to its head and, with other
    weights, to its tail (equations 6 and 7). A node attends over what it is sent (8), and sums
    the values of g (9). A node without edges attends to nothing, and keeps its own vector.
    """

    same_head: Tensor

    def __init__(
        self,
        *,
        width: int,
        edge_width: int,
        hidden_width: int,
        n_heads: int,
        n_types: int,
        dropout: float,
    ) -> None:
        super().__init__()
        self.n_heads = n_heads
        # W is applied in its three blocks, so nodes are projected once and not once per edge.
        self.as_head = nn.Linear(width, 2 * edge_width)
        self.as_tail = nn.Linear(width, 2 * edge_width, bias=False)
        self.types = nn.Embedding(n_types, 2 * edge_width)
        nn.init.normal_(self.types.weight, std=0.5)
        self.query = nn.Linear(width, edge_width, bias=False)
        self.key_value = nn.Linear(edge_width, 2 * edge_width, bias=False)
        self.resize = nn.Identity() if edge_width == width else nn.Linear(edge_width, width, False)
        self.rest = ResidualFeedForward(width=width, hidden_width=hidden_width, dropout=dropout)
        heads = torch.arange(edge_width) // (edge_width // n_heads)
        self.register_buffer("same_head", (heads[:, None] == heads).float(), persistent=False)

    def forward(self, nodes: Tensor, edges: Edges) -> Tensor:
        triples = (
            self.as_head(nodes).index_select(0, edges.heads)
            + self.types(edges.types)
            + self.as_tail(nodes).index_select(0, edges.tails)
        ).relu()
        receivers = torch.stack([edges.heads, edges.tails], 1).reshape(-1)
        width = self.key_value.in_features
        keys, values = self.key_value(triples.reshape(-1, width)).split(width, 1)
        products = keys * self.query(nodes).index_select(0, receivers)
        scores = products @ self.same_head * (width / self.n_heads) ** -0.5
        # A softmax over each node's incoming messages. Every column holds its head's weight.
        exponentials = scores.clamp(-_MAX_SCORE, _MAX_SCORE).exp()
        sums = reduce_group_sum(
            torch.cat([exponentials * values, exponentials], 1), receivers, nodes.shape[0]
        )
        weighted, totals = sums.split(width, 1)
        return self.rest(nodes, self.resize(weighted / totals.clamp(min=math.exp(-_MAX_SCORE))))
