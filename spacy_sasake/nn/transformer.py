"""A transformer layer over flat rows, which are packed into lanes only for the attention."""

import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention

from ..runtime.sequence_packing import PackedSequences
from .dropout import Dropout
from .sequence_packing import build_pair_mask, pack_rows_by_lane, unpack_rows


class ResidualFeedForward(nn.Module):
    """What follows attention in SaSAKE's equations 5 and 11.

    t = LayerNorm(rows + attended); output = LayerNorm(t + FFN(t))
    """

    def __init__(self, *, width: int, hidden_width: int, dropout: float) -> None:
        super().__init__()
        self.attention_norm = nn.LayerNorm(width)
        self.feed_forward = nn.Sequential(
            nn.Linear(width, hidden_width), nn.ReLU(inplace=True), nn.Linear(hidden_width, width)
        )
        self.output_norm = nn.LayerNorm(width)
        self.dropout = Dropout(dropout)

    def forward(self, rows: Tensor, attended: Tensor) -> Tensor:
        rows = self.attention_norm(rows + self.dropout(attended))
        return self.output_norm(rows + self.dropout(self.feed_forward(rows)))


class TransformerLayer(nn.Module):
    """Equations 1 to 5, (rows, width) to (rows, width), attending within each sequence."""

    def __init__(self, *, width: int, hidden_width: int, n_heads: int, dropout: float) -> None:
        super().__init__()
        self.width, self.n_heads = width, n_heads
        self.query_key_value = nn.Linear(width, 3 * width)
        self.output = nn.Linear(width, width)
        self.rest = ResidualFeedForward(width=width, hidden_width=hidden_width, dropout=dropout)

    def forward(self, rows: Tensor, packing: PackedSequences) -> Tensor:
        grid = pack_rows_by_lane(self.query_key_value(rows), packing)
        query, key, value = grid.split(self.width, 2)
        mask = build_pair_mask(packing)[:, None]
        attended = compute_attention(query, key, value, mask, self.n_heads)
        return self.rest(rows, self.output(unpack_rows(attended.transpose(0, 1), packing)))


def compute_attention(
    query: Tensor, key: Tensor, value: Tensor, bias: Tensor, n_heads: int
) -> Tensor:
    """Attends over (groups, items, width) inputs. `bias` is (groups, heads or 1, items, items)."""
    _, item_count, width = query.shape
    shape = (-1, item_count, n_heads, width // n_heads)
    query, key, value = (part.reshape(shape).transpose(1, 2) for part in (query, key, value))
    attended = scaled_dot_product_attention(query, key, value, bias, scale=shape[3] ** -0.5)
    return attended.transpose(1, 2).reshape(-1, item_count, width)


def build_position_encoding(length: int, width: int) -> Tensor:
    """Returns sinusoids (length, width), halved so that they do not dominate the word vectors."""
    angles = torch.arange(length)[:, None] * 1e-4 ** (torch.arange(0, width, 2) / width)
    return 0.5 * torch.cat([angles.sin(), angles.cos()], 1)
