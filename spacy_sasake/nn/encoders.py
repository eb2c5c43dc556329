"""Sentence encoders: words to vectors in context, (words, width)."""

from typing import Any

from torch import Tensor, nn

from ..runtime.inputs import Segments, WordTypeInputs
from .bilstm import BiLSTM
from .dropout import Dropout
from .embedding import WordEmbedding
from .transformer import TransformerLayer, build_position_encoding


class RecurrentEncoder(nn.Module):
    def __init__(
        self,
        *,
        n_pieces: int,
        embed_width: int,
        width: int,
        depth: int,
        dropout: float,
        word_dropout: float,
    ) -> None:
        super().__init__()
        self.embedding = WordEmbedding(
            n_pieces=n_pieces, width=embed_width, word_dropout=word_dropout, spelling=True
        )
        self.type_width = embed_width
        self.dropout = Dropout(dropout)
        self.bilstm = BiLSTM(input_width=embed_width, width=width, depth=depth, dropout=dropout)
        self.norm = nn.LayerNorm(width)

    def embed_types(self, inputs: WordTypeInputs) -> Tensor:
        return self.embedding.embed_types(inputs)

    def forward(self, types: Tensor, words: Segments) -> Tensor:
        return self.norm(self.bilstm(self.dropout(self.embedding(types, words)), words.packing))


class TransformerEncoder(nn.Module):
    """The sentence encoder of SaSAKE's section 4.1."""

    positions: Tensor

    def __init__(
        self,
        *,
        n_pieces: int,
        embed_width: int,
        width: int,
        hidden_width: int,
        depth: int,
        n_heads: int,
        spelling: bool,
        dropout: float,
        word_dropout: float,
        max_length: int = 128,
    ) -> None:
        super().__init__()
        self.embedding = WordEmbedding(
            n_pieces=n_pieces, width=embed_width, word_dropout=word_dropout, spelling=spelling
        )
        self.type_width = width
        self.resize = nn.Identity() if embed_width == width else nn.Linear(embed_width, width)
        self.dropout = Dropout(dropout)
        self.layers = nn.ModuleList(
            TransformerLayer(
                width=width, hidden_width=hidden_width, n_heads=n_heads, dropout=dropout
            )
            for _ in range(depth)
        )
        positions = build_position_encoding(max_length, width)
        self.register_buffer("positions", positions, persistent=False)

    def embed_types(self, inputs: WordTypeInputs) -> Tensor:
        return self.resize(self.embedding.embed_types(inputs))

    def forward(self, types: Tensor, words: Segments) -> Tensor:
        rows = self.dropout(self.embedding(types, words, getattr(self.resize, "weight", None)))
        rows = rows + self.positions.index_select(0, words.positions)
        for layer in self.layers:
            rows = layer(rows, words.packing)
        return rows


class EncoderNetwork(nn.Module):
    """The encoder of the given `kind`, with one embedding row for each of `pieces`."""

    def __init__(
        self, *, kind: str, pieces: list[str], whole_words: bool = False, **settings: Any
    ) -> None:
        super().__init__()
        encoder_class = {"recurrent": RecurrentEncoder, "transformer": TransformerEncoder}[kind]
        self.encoder = encoder_class(n_pieces=len(pieces), **settings)
