"""Ranks a passage's phrases from all their mentions, once the CRF has proposed them."""

import torch
from torch import Tensor, nn
from torch.nn.functional import silu

from ..runtime.inputs import Mentions, Proposals
from .dropout import Dropout
from .pooling import reduce_group_max, reduce_group_mean
from .transformer import ResidualFeedForward, compute_attention

_N_HEADS = 4
_SCREEN_WIDTH = 32
N_MARGINAL_FEATURES = 3


class _GatedFeedForward(nn.Module):
    """rows + W(SiLU(g) * u), where g and u are projections of LayerNorm(rows)."""

    def __init__(self, *, width: int, dropout: float) -> None:
        super().__init__()
        self.width = width
        self.both = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 2 * width))
        self.output = nn.Sequential(nn.Linear(width, width), Dropout(dropout))

    def forward(self, rows: Tensor) -> Tensor:
        gates, values = self.both(rows).split(self.width, 2)
        return rows + self.output(silu(gates) * values)


class _ProposalAttention(nn.Module):
    """Self-attention over proposals, biased by word overlap so that nested phrases compete.

    With `gated`, it uses pre-normalization, since deep post-normalized stacks train poorly.
    """

    def __init__(self, *, width: int, gated: bool, dropout: float) -> None:
        super().__init__()
        self.width, self.gated = width, gated
        self.norm = nn.LayerNorm(width) if gated else nn.Identity()
        self.query_key_value = nn.Linear(width, 3 * width)
        self.overlap_bias = nn.Parameter(torch.tensor([[4.0, 0, 2, 0], [0, 4, 2, 0]]))
        self.output = nn.Linear(width, width) if gated else nn.Identity()
        self.rest = (
            _GatedFeedForward(width=width, dropout=dropout)
            if gated
            else ResidualFeedForward(width=width, hidden_width=2 * width, dropout=dropout)
        )

    def forward(self, phrases: Tensor, proposals: Proposals) -> Tensor:
        overlaps, (inside, around) = proposals.overlaps[:, None], self.overlap_bias[..., None, None]
        bias = overlaps * inside + overlaps.transpose(2, 3) * around
        query, key, value = self.query_key_value(self.norm(phrases)).split(self.width, 2)
        bias = bias + proposals.padding_mask[:, None, None]
        attended = self.output(compute_attention(query, key, value, bias, _N_HEADS))
        return self.rest(phrases + attended) if self.gated else self.rest(phrases, attended)


class PhraseHead(nn.Module):
    """`screen` scores every phrase cheaply; `forward` jointly scores the top proposals."""

    def __init__(
        self,
        *,
        input_width: int,
        width: int,
        depth: int,
        gated: bool,
        n_features: int,
        n_mention_features: int,
        dropout: float,
    ) -> None:
        super().__init__()
        n_features += N_MARGINAL_FEATURES
        self.screen = nn.Sequential(
            nn.Linear(n_features, _SCREEN_WIDTH), nn.ReLU(), nn.Linear(_SCREEN_WIDTH, 1)
        )
        nn.init.constant_(self.screen[2].get_parameter("bias"), -5.0)
        # A mention also has its CRF marginal, and a phrase its score from the screen.
        self.mention = nn.Linear(3 * input_width + n_mention_features + 1, width)
        self.phrase = nn.Linear(2 * width + n_features + 1, width)
        self.passage = nn.Linear(input_width, width)
        self.norm = nn.LayerNorm(width)
        self.gate = _GatedFeedForward(width=width, dropout=dropout) if gated else None
        self.layers = nn.ModuleList(
            _ProposalAttention(width=width, gated=gated, dropout=dropout) for _ in range(depth)
        )
        self.output = nn.Linear(width, 1)
        nn.init.constant_(self.output.bias, -2.5)
        self.dropout = Dropout(dropout)

    def forward(self, states: Tensor, proposals: Proposals) -> Tensor:
        """Returns logits (passages, proposals) from the word `states` (words, input_width)."""
        mentions, slots = (
            self._encode_mentions(states, proposals.mentions),
            proposals.mentions.slots,
        )
        mean = reduce_group_mean(mentions, slots, proposals.mention_counts)
        pooled = torch.cat([mean, reduce_group_max(mentions, slots, mean.shape[0])], 1)
        pooled = pooled.reshape(*proposals.padding_mask.shape, pooled.shape[1])
        passage_means = reduce_group_mean(
            states, proposals.word_passage_ids, proposals.passage_lengths
        )
        phrases = self.phrase(torch.cat([pooled, proposals.features], 2))
        phrases = phrases + self.passage(passage_means)[:, None]
        phrases = self.gate(phrases) if self.gate else self.norm(phrases.relu())
        for layer in self.layers:
            phrases = layer(phrases, proposals)
        return self.output(self.dropout(self.norm(phrases) if self.gate else phrases))[:, :, 0]

    def _encode_mentions(self, states: Tensor, mentions: Mentions) -> Tensor:
        """Encodes each mention from its first word, its last word and the mean of its words."""
        first = states.index_select(0, mentions.starts)
        last = states.index_select(0, mentions.starts + mentions.lengths - 1)
        word_states = states.index_select(0, mentions.words)
        mean = reduce_group_mean(word_states, mentions.mention_ids, mentions.lengths)
        hidden = self.mention(torch.cat([first, last, mean, mentions.features], 1))
        return silu(hidden) if self.gate else hidden.relu()
