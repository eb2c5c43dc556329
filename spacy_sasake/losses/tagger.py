"""The tagger's training batches and losses."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, logsigmoid

from ..annotations.array_types import Array
from ..encoder.model import WordModel
from ..encoder.tok2vec import EncoderInputs
from ..phrases.statistics import PhraseStatistics
from ..runtime.sequence_packing import MASKED_SCORE
from ..runtime.tag_schemes import TagScheme
from ..tagger.inputs import TaggerInputs
from ..tagger.span_labels import gather_boundary_states
from ..tagger.stages import RankingOutput, TaggerStages, TaggingOutput
from ..text.array_ops import hash_with_groups

_CRF_WEIGHT, _SCREEN_WEIGHT, _RANKING_WEIGHT, _LABEL_WEIGHT = 0.15, 0.2, 0.8, 0.5


class LabelledSpans(NamedTuple):
    """The gold spans that have one of the labeller's labels, as word indices."""

    starts: Array
    ends: Array
    label_indices: Array


class TrainingBatch(NamedTuple):
    """Inputs and targets. They depend on no weights, so a worker process can build them."""

    encoder_inputs: EncoderInputs  # or the words themselves, for an encoder that is not ours
    inputs: TaggerInputs
    tags: Array  # (words,)
    is_keyword: Array  # (phrases,), booleans or, in distillation, probabilities
    sources: list[str]  # the corpus that each passage is from
    labelled_spans: LabelledSpans


def build_targets(
    passages: PhraseStatistics, scheme: TagScheme, starts: Array, ends: Array
) -> tuple[Array, Array]:
    """Returns a batch's `tags` and `is_keyword`, from gold spans given as word indices."""
    text, doc_ids = passages.text, passages.text.words.doc_ids
    is_in_sentence = text.sentence_ids[starts] == text.sentence_ids[ends - 1]
    is_keyword = np.isin(
        hash_with_groups(passages.phrases.span_ids, doc_ids[passages.first_starts]),
        hash_with_groups(text.compute_span_ids(starts, ends), doc_ids[starts]),
    )
    return scheme.encode_spans(starts[is_in_sentence], ends[is_in_sentence], len(text)), is_keyword


def compute_tagger_loss(model: WordModel, batch: TrainingBatch, weights: Array) -> Tensor:
    """Returns the mean loss per passage. `weights` (passages,) scales the phrase losses."""
    stages = TaggerStages(model.head, is_training=True)
    tagged = stages.tag_words(model.encode_for_training(batch.encoder_inputs), batch.inputs)
    loss = _CRF_WEIGHT * _compute_tag_loss(tagged, batch.tags)
    if model.head.settings["n_proposals"] and len(batch.is_keyword):
        loss = loss + _compute_phrase_loss(
            stages.rank_candidates(tagged, batch.inputs), batch, weights
        )
    starts, ends, label_indices = batch.labelled_spans
    if model.labeller and len(starts):
        states = gather_boundary_states(tagged.states, starts, ends)
        logits = model.labeller.run_training("forward", states)
        targets = torch.as_tensor(label_indices, device=logits.device)
        loss = loss + _LABEL_WEIGHT * cross_entropy(logits, targets, reduction="sum")
    return loss / len(weights)


def _compute_tag_loss(tagged: TaggingOutput, tags: Array) -> Tensor:
    """Wraps the lattice's NumPy loss and gradients in a differentiable tensor."""
    value, *gradients = tagged.lattice.compute_loss(tags)
    loss = tagged.emissions.new_tensor(value)
    for scores, gradient in zip((tagged.emissions, tagged.transitions), gradients, strict=True):
        loss = loss + ((scores - scores.detach()) * scores.new_tensor(gradient)).sum()
    return loss


def _compute_phrase_loss(ranked: RankingOutput, batch: TrainingBatch, weights: Array) -> Tensor:
    screened, proposed, logits = ranked
    to_tensor = logits.new_tensor
    is_real = proposed >= 0
    gold = batch.is_keyword[proposed] * is_real
    phrase_weights = to_tensor(weights[batch.inputs.candidates.passage_ids])
    screen = binary_cross_entropy_with_logits(
        screened, to_tensor(batch.is_keyword), phrase_weights, reduction="sum"
    )
    phrases = binary_cross_entropy_with_logits(
        logits, to_tensor(gold), to_tensor(is_real * weights[:, None]), reduction="sum"
    )
    # F1 is a mean over papers, so a paper with many keywords must not count for more.
    shares = gold * (weights / np.maximum(gold.sum(1), 1))[:, None]
    log_shares = (logsigmoid(logits) + to_tensor(~is_real * MASKED_SCORE)).log_softmax(1)
    ranking = -torch.sum(to_tensor(shares) * log_shares)
    return _SCREEN_WEIGHT * screen + phrases + _RANKING_WEIGHT * ranking
