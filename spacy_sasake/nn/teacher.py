"""The teacher of distillation: a pretrained BERT-style encoder with a span head."""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import gelu, scaled_dot_product_attention

from .pooling import reduce_group_max, reduce_group_mean

_HEAD_WIDTH = 256
MAX_PASSAGE_PIECES = 1024


class TeacherInputs(NamedTuple):
    """The word pieces of a batch of passages, without padding, and its candidate phrases."""

    piece_ids: Any  # (pieces,)
    positions: Any  # (pieces,)
    passage_offsets: Any  # (passages + 1,), int32
    first_pieces: Any  # (mentions,)
    last_pieces: Any  # (mentions,)
    phrase_ids: Any  # (mentions,)
    mention_features: Any  # (mentions, features)
    mention_counts: Any  # (phrases,)
    phrase_features: Any  # (phrases, features)


class TeacherNetwork(nn.Module):
    """Scores every candidate phrase from its mentions in context and the tagger's features."""

    def __init__(self, encoder: Any, mention_feature_count: int, phrase_feature_count: int) -> None:
        super().__init__()
        self.encoder = encoder
        self.head = _SpanHead(
            encoder.config.hidden_size, mention_feature_count, phrase_feature_count
        )
        # Fusing the element-wise operations of a layer repays its compilation only on a GPU.
        self.apply_layer = (
            torch.compile(_apply_layer, dynamic=True) if torch.cuda.is_available() else _apply_layer
        )

    def forward(self, inputs: TeacherInputs) -> Tensor:
        """Returns the logits, (phrases,)."""
        return self.head(self.encode_pieces(inputs), inputs)

    def encode_pieces(self, inputs: TeacherInputs) -> Tensor:
        """Returns the encoder's states, (pieces, width)."""
        piece_ids = inputs.piece_ids[None]
        with torch.autocast("cuda", torch.bfloat16, enabled=piece_ids.is_cuda):
            states = self.encoder.embeddings(
                input_ids=piece_ids,
                position_ids=inputs.positions[None],
                token_type_ids=torch.zeros_like(piece_ids),
            )[0]
            for layer in self.encoder.encoder.layer:
                states = self.apply_layer(layer, states, inputs.passage_offsets)
        return states.float()


class _SpanHead(nn.Module):
    def __init__(
        self, input_width: int, mention_feature_count: int, phrase_feature_count: int
    ) -> None:
        super().__init__()
        width = _HEAD_WIDTH
        self.pieces = nn.Linear(input_width, 3 * width)
        self.mention_features = nn.Linear(mention_feature_count, width)
        self.mention = nn.Linear(width, width)
        self.phrase_features = nn.Sequential(nn.Linear(phrase_feature_count, width), nn.GELU())
        self.hidden = nn.Sequential(
            nn.Linear(3 * width, width), nn.GELU(), nn.Linear(width, width), nn.GELU()
        )
        self.output = nn.Linear(width, 1)
        nn.init.constant_(self.output.bias, -5.0)

    def forward(self, states: Tensor, inputs: TeacherInputs) -> Tensor:
        """A mention is its first piece, its last piece and the mean of its pieces."""
        firsts, lasts = inputs.first_pieces, inputs.last_pieces
        as_first, as_last, as_inner = self.pieces(states).chunk(3, 1)
        sums = as_inner.T.contiguous().cumsum(1).T.contiguous()
        inner = sums.index_select(0, lasts) - sums.index_select(0, firsts - 1)
        mentions = as_first.index_select(0, firsts) + as_last.index_select(0, lasts)
        mentions = mentions + inner / (lasts - firsts + 1)[:, None]
        mentions = self.mention(gelu(mentions + self.mention_features(inputs.mention_features)))
        parts = [
            reduce_group_mean(mentions, inputs.phrase_ids, inputs.mention_counts),
            reduce_group_max(mentions, inputs.phrase_ids, len(inputs.mention_counts)),
            self.phrase_features(inputs.phrase_features),
        ]
        return self.output(self.hidden(torch.cat(parts, 1)))[:, 0]


def _apply_layer(layer: Any, states: Tensor, passage_offsets: Tensor) -> Tensor:
    """A Hugging Face BERT layer on (pieces, width), with attention limited to each passage."""
    attention = layer.attention.self
    query, key, value = (
        projection(states).unflatten(1, (attention.num_attention_heads, -1))
        for projection in (attention.query, attention.key, attention.value)
    )
    attended = _attend_within_passages(query, key, value, passage_offsets)
    states = layer.attention.output(attended.flatten(1), states)
    return layer.output(layer.intermediate(states), states)


def _attend_within_passages(query: Tensor, key: Tensor, value: Tensor, offsets: Tensor) -> Any:
    """All of (pieces, heads, head width)."""
    if query.is_cuda:
        from torch.nn.attention.varlen import varlen_attn

        limit = MAX_PASSAGE_PIECES
        return varlen_attn(query, key, value, offsets, offsets, limit, limit)
    lengths = offsets.diff().tolist()
    passages = zip(
        *(rows.transpose(0, 1).split(lengths, 1) for rows in (query, key, value)), strict=True
    )
    return torch.cat([scaled_dot_product_attention(*rows) for rows in passages], 1).transpose(0, 1)
