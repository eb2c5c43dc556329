"""Word vectors from word pieces and spelling."""

import torch
from torch import Tensor, nn

from ..runtime.inputs import N_SPELLING_ROWS, Segments, WordTypeInputs
from .pooling import reduce_group_mean

_GAP_KIND_COUNT = 4


class WordEmbedding(nn.Module):
    """The mean of a word's pieces, plus its spelling and the gap before it."""

    def __init__(self, *, n_pieces: int, width: int, word_dropout: float, spelling: bool) -> None:
        super().__init__()
        self.pieces = nn.Embedding(n_pieces, width)
        self.spelling = nn.Embedding(N_SPELLING_ROWS, width) if spelling else None
        self.gaps = nn.Embedding(_GAP_KIND_COUNT, width) if spelling else None
        self.word_dropout = word_dropout
        for name, weights in self.named_parameters():
            nn.init.normal_(weights, std=0.5 if name.startswith("pieces") else 0.1)

    def embed_types(self, inputs: WordTypeInputs) -> Tensor:
        """Returns one vector for each word type, (types, width)."""
        types = reduce_group_mean(self.pieces(inputs.pieces), inputs.type_ids, inputs.piece_counts)
        if self.training:
            # Dropping a type masks all its mentions, which simulates an unseen term.
            types = types * (torch.rand_like(types[:, :1]) >= self.word_dropout)
        return types if self.spelling is None else types + self.spelling(inputs.hashes).sum(1)

    def forward(self, types: Tensor, words: Segments, resized: Tensor | None = None) -> Tensor:
        """Returns (words, width). `resized` is the projection already applied to `types`."""
        rows = types.index_select(0, words.type_ids)
        if self.gaps is None:
            return rows
        gaps = self.gaps.weight if resized is None else self.gaps.weight @ resized.T
        return rows + gaps.index_select(0, words.gaps)
