"""The teacher of distillation, which trains on and labels the tagger's own batches."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import chain

import numpy as np
import torch
from thinc.api import get_torch_default_device
from torch.nn.functional import binary_cross_entropy_with_logits

from ..annotations.array_types import Array
from ..losses.tagger import TrainingBatch
from ..nn.teacher import MAX_PASSAGE_PIECES, TeacherInputs, TeacherNetwork
from ..nn.torch_backend import call_method, run_inference
from ..runtime.optional_dependencies import import_optional_module
from ..runtime.sigmoid import compute_sigmoid
from ..text.array_ops import compute_offsets, compute_run_positions
from .driver import apply_gradient_step

_MAX_WORD_PIECES = 8
_HEAD_LEARN_RATE = 1e-3


class Teacher:
    """The first `depth` layers of the Hugging Face BERT model `encoder`, with a span head."""

    def __init__(
        self, features: Mapping[str, Sequence[str]], *, encoder: str, depth: int, learn_rate: float
    ) -> None:
        transformers = import_optional_module("transformers", "transformers")
        self._tokenizer = transformers.AutoTokenizer.from_pretrained(encoder)
        self._get_piece_ids = lru_cache(2**20)(self._tokenize_word)
        model = transformers.AutoModel.from_pretrained(
            encoder, num_hidden_layers=depth, add_pooling_layer=False, dtype=torch.float32
        )
        self._position_count = model.config.max_position_embeddings
        network = TeacherNetwork(model, len(features["mention"]), len(features["phrase"]))
        # Evaluation mode throughout: a single epoch needs no dropout.
        self._network = network.to(get_torch_default_device()).eval()
        groups = [
            {"params": list(model.parameters()), "share": learn_rate},
            {"params": list(network.head.parameters()), "share": _HEAD_LEARN_RATE},
        ]
        self._optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)

    def train_batch(self, batch: TrainingBatch, weights: Array, learn_rate_factor: float) -> float:
        """Applies one update and returns the loss. `weights` (passages,) scales the losses."""
        logits = call_method(self._network, "forward", self._build_inputs(batch))
        labels = logits.new_tensor(batch.is_keyword)
        phrase_weights = logits.new_tensor(weights[batch.inputs.candidates.passage_ids])
        loss = binary_cross_entropy_with_logits(logits, labels, phrase_weights, reduction="sum")
        return apply_gradient_step(loss / len(weights), [self._optimizer], learn_rate_factor, 1.0)

    def predict_probabilities(self, batch: TrainingBatch) -> Array:
        """Returns the probability that each candidate phrase is a keyword, (phrases,)."""
        return compute_sigmoid(run_inference(self._network, "forward", self._build_inputs(batch)))

    def _tokenize_word(self, word: str) -> list[int]:
        encoding = self._tokenizer.backend_tokenizer.encode(word[:100], add_special_tokens=False)
        return encoding.ids[:_MAX_WORD_PIECES] or [self._tokenizer.unk_token_id]

    def _build_inputs(self, batch: TrainingBatch) -> TeacherInputs:
        words, candidates = batch.encoder_inputs, batch.inputs.candidates
        word_counts = batch.inputs.passage_lengths
        passage_ids = np.arange(len(word_counts)).repeat(word_counts)
        pieces_by_type = list(map(self._get_piece_ids, words.types))
        type_sizes = np.fromiter(map(len, pieces_by_type), np.int64)
        sizes = type_sizes[words.type_ids]
        # A passage of too many pieces keeps only the first piece of each word.
        sizes[(np.bincount(passage_ids, sizes) + 2 > MAX_PASSAGE_PIECES)[passage_ids]] = 1
        # Each passage lies between a [CLS] and a [SEP].
        lengths = np.bincount(passage_ids, sizes).astype(np.int64) + 2
        offsets = compute_offsets(lengths)
        piece_ids = np.full(offsets[-1], self._tokenizer.sep_token_id)
        piece_ids[offsets[:-1]] = self._tokenizer.cls_token_id
        first_pieces = compute_offsets(sizes)[:-1] + 2 * passage_ids + 1
        within_word = compute_run_positions(sizes)
        sources = compute_offsets(type_sizes)[words.type_ids].repeat(sizes) + within_word
        type_pieces = np.fromiter(chain.from_iterable(pieces_by_type), np.int64)
        piece_ids[first_pieces.repeat(sizes) + within_word] = type_pieces[sources]
        # Positions are scaled down in a passage that is longer than the encoder's position table.
        divisors = np.maximum(lengths, self._position_count).repeat(lengths)
        return TeacherInputs(
            piece_ids,
            compute_run_positions(lengths) * self._position_count // divisors,
            offsets.astype(np.int32),
            first_pieces[candidates.starts],
            (first_pieces + sizes - 1)[candidates.ends - 1],
            candidates.phrase_ids,
            candidates.mention_features,
            np.bincount(candidates.phrase_ids),
            candidates.features,
        )
