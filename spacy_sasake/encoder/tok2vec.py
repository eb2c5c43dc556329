"""The built-in `tok2vec` layer, which any of spaCy's can replace."""

from collections.abc import Callable
from itertools import filterfalse
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from spacy.tokens import Doc
from spacy.util import minibatch
from thinc.api import Model, torch2xp, xp2torch

from ..annotations.array_types import Array
from ..runtime.inputs import Segments, WordTypeInputs
from ..runtime.sequence_packing import PackedSequences, split_into_chunks
from ..text.array_ops import compute_run_lengths, compute_run_positions
from ..text.batch_words import BatchWords
from ..text.sentences import find_sentence_starts
from .embedding_files import read_embeddings
from .network import Network
from .word_pieces import PieceVocabulary, get_shared_vocabulary, select_frequent_pieces

if TYPE_CHECKING:
    from torch import Tensor

_VOCABULARY_SIZE = 50_000
_MAX_CACHED_TYPES, _TYPE_BATCH_SIZE = 2**15, 500


class EncoderInputs(NamedTuple):
    """A batch's words in segments, which end at a full stop or a paragraph break.

    Segments approximate sentences, which are predicted from the encoder's output.
    """

    types: list[str]
    type_ids: Array
    gaps: Array
    lengths: Array

    @classmethod
    def from_words(cls, words: BatchWords) -> "EncoderInputs":
        lengths = compute_run_lengths(find_sentence_starts(words))
        return cls(words.types, words.type_ids, words.gaps, lengths)

    def build_segments(self, rows: slice, lengths: Array) -> Segments:
        positions, packing = compute_run_positions(lengths), PackedSequences.from_lengths(lengths)
        return Segments(self.type_ids[rows], self.gaps[rows], positions, packing)


class Encoder(Model[list[Doc], list[Any]]):
    """Returns a vector for each word and, as a `tok2vec` layer, zeros for white space."""

    def __init__(self, embeddings: str | None, **settings: Any) -> None:
        self.network = Network("encoder", settings)
        self._vocabulary: tuple[list[str], PieceVocabulary] | None = None
        self._embeddings = embeddings
        dims = {"nO": settings["width"]}
        super().__init__(
            "sasake_encoder", _run_forward, init=_init_encoder, dims=dims, shims=[self.network]
        )

    def encode_words(self, inputs: EncoderInputs) -> Array:
        types = self._embed_types(inputs.types)
        vectors = np.empty((len(inputs.type_ids), self.network.settings["width"]), np.float32)
        for _, rows, lengths in split_into_chunks(inputs.lengths):
            segments = inputs.build_segments(rows, lengths)
            vectors[rows] = self.network.run_inference("encoder", types, segments)
        return vectors

    def _embed_types(self, types: list[str]) -> Array:
        """Returns (types, width) vectors, which are cached as bytes because those join quickly."""
        cache = self.network.output_cache
        if len(cache) > _MAX_CACHED_TYPES:
            cache = self.network.output_cache = {}  # not `clear`, since other threads may read it
        for uncached in minibatch(filterfalse(cache.__contains__, types), _TYPE_BATCH_SIZE):
            inputs = self._encode_types(uncached)
            vectors = self.network.run_inference("encoder.embed_types", inputs)
            cache.update(zip(uncached, map(np.ndarray.tobytes, vectors), strict=True))
        joined = bytearray().join(map(cache.__getitem__, types))
        return np.frombuffer(joined, np.float32).reshape(len(types), -1)

    def encode_for_training(self, inputs: EncoderInputs) -> "Tensor":
        types = self.network.run_training("encoder.embed_types", self._encode_types(inputs.types))
        segments = inputs.build_segments(slice(None), inputs.lengths)
        return self.network.run_training("encoder", types, segments)

    def _encode_types(self, types: list[str]) -> WordTypeInputs:
        self.network.require_weights()
        pieces = self.network.cfg["pieces"]
        if self._vocabulary is None or self._vocabulary[0] is not pieces:
            whole_words = self.network.settings.get("whole_words", False)
            self._vocabulary = pieces, get_shared_vocabulary(tuple(pieces), whole_words)
        return self._vocabulary[1].encode_types(types)


def _init_encoder(model: Encoder, X: list[Doc] | None = None, Y: Any = None) -> None:
    if model._embeddings is None:
        type_counts = [BatchWords(X).count_types()] if X else []
        model.network.init_weights(pieces=select_frequent_pieces(type_counts, _VOCABULARY_SIZE))
        return
    pieces, vectors = read_embeddings(Path(model._embeddings))
    table = model.network.init_weights(pieces=pieces).encoder.embedding.pieces.weight.data
    if vectors is not None:
        # Columns are principal components, so a narrower table takes the first ones.
        column_count = min(table.shape[1], vectors.shape[1])
        table[:, :column_count] = table.new_tensor(vectors[:, :column_count])


def _run_forward(
    model: Encoder, docs: list[Doc], is_train: bool
) -> tuple[list[Any], Callable[[list[Any]], list[Doc]]]:
    if not docs:
        return [], lambda _: []
    words = BatchWords(docs)
    rows: Any = model.ops.alloc2f(int(words.doc_token_offsets[-1]), model.network.settings["width"])
    if len(words) and is_train:
        vectors = model.encode_for_training(EncoderInputs.from_words(words))
        rows[words.token_rows] = model.ops.asarray(torch2xp(vectors))
    elif len(words):
        encoded = model.encode_words(EncoderInputs.from_words(words))
        rows[words.token_rows] = model.ops.xp.asarray(encoded)

    def backprop_gradients(gradients: list[Any]) -> list[Doc]:
        if len(words):
            gradient = model.ops.xp.concatenate(gradients)[words.token_rows]
            vectors.backward(xp2torch(gradient, device=vectors.device))
        return []

    return model.ops.xp.split(rows, words.doc_token_offsets[1:-1].tolist()), backprop_gradients
