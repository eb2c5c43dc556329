"""The tagger's three stages, the same for prediction and training: tag, screen and rank."""

from typing import NamedTuple

import numpy as np

from ..annotations.array_types import Array
from ..encoder.network import Network
from ..runtime.inputs import Mentions, Proposals, to_numpy
from ..runtime.sequence_packing import MASKED_SCORE, Floats
from ..runtime.tag_schemes import TAG_SCHEMES
from ..text.array_ops import compute_offsets, compute_run_positions, expand_ranges, scatter_max
from .inputs import Candidates, TaggerInputs
from .lattice import Lattice

_MIN_LOG_PROBABILITY = -16.0


class TaggingOutput(NamedTuple):
    states: Floats
    emissions: Floats
    transitions: Floats
    lattice: Lattice


class RankingOutput(NamedTuple):
    screened: Floats  # (phrases,) logits of the cheap first pass
    proposed: Array  # (passages, proposals) phrase indices, -1 where a passage has too few
    logits: Floats  # (passages, proposals)


class TaggerStages:
    """Returns arrays or, with `is_training`, tensors with gradients."""

    def __init__(self, network: Network, *, is_training: bool = False) -> None:
        self._network = network
        self._run = network.run_training if is_training else network.run_inference

    def tag_words(self, vectors: Floats, inputs: TaggerInputs) -> TaggingOutput:
        states, *scores = self._run("forward", vectors, inputs.words)
        emissions, transitions = map(to_numpy, scores)
        scheme = TAG_SCHEMES[self._network.settings["scheme"]]
        lattice = Lattice(emissions, transitions, inputs.sentence_lengths, scheme)
        return TaggingOutput(states, scores[0], scores[1], lattice)

    def rank_candidates(self, tagged: TaggingOutput, inputs: TaggerInputs) -> RankingOutput:
        """Screens all candidates, of which there must be one, and ranks each passage's best."""
        candidates, lengths = inputs.candidates, inputs.passage_lengths
        starts, ends = candidates.starts, candidates.ends
        marginals = tagged.lattice.compute_span_log_probabilities(starts, ends)
        marginals = np.maximum(marginals, _MIN_LOG_PROBABILITY)
        pooled = _pool_marginals(marginals, candidates)
        screened = self._run("screen_phrases", candidates.features, pooled)
        first_logits = to_numpy(screened)
        proposal_count = self._network.settings["n_proposals"]
        proposed = _select_proposals(
            first_logits, candidates.passage_ids, len(lengths), proposal_count
        )
        scaled_logits = first_logits[proposed, None] / 4
        columns = [candidates.features[proposed], pooled[proposed], scaled_logits]
        mentions = _build_mentions(proposed, candidates, marginals)
        proposals = Proposals(
            np.concatenate(columns, 2, dtype=np.float32),
            np.bincount(mentions.slots, minlength=proposed.size),
            _compute_overlaps(mentions, lengths, proposal_count),
            (proposed < 0) * np.float32(MASKED_SCORE),
            mentions,
            np.arange(len(lengths)).repeat(lengths),
            lengths,
        )
        return RankingOutput(screened, proposed, self._run("phrase_head", tagged.states, proposals))


def _pool_marginals(marginals: Array, candidates: Candidates) -> Array:
    """Returns each phrase's maximum and mean log marginal, and its expected mention count."""
    ids, phrase_count = candidates.phrase_ids, len(candidates.passage_ids)
    best = scatter_max(ids, marginals - _MIN_LOG_PROBABILITY, phrase_count) + _MIN_LOG_PROBABILITY
    mean = np.bincount(ids, marginals) / np.bincount(ids)
    expected = np.bincount(ids, np.exp(marginals, dtype=np.float32))
    return np.stack([best / 4, mean / 4, np.log1p(expected)], 1, dtype=np.float32)


def _select_proposals(
    logits: Array, passage_ids: Array, passage_count: int, proposal_count: int
) -> Array:
    sizes = np.bincount(passage_ids, minlength=passage_count)
    by_passage = np.full((passage_count, max(sizes.max(), proposal_count)), np.inf)
    # Ties go to the earlier phrase.
    positions = compute_run_positions(sizes)
    by_passage[passage_ids, positions] = positions * 1e-12 - logits
    best = by_passage.argsort(1)[:, :proposal_count]
    return np.where(best < sizes[:, None], best + compute_offsets(sizes)[:-1, None], -1)


def _build_mentions(proposed: Array, candidates: Candidates, marginals: Array) -> Mentions:
    # Padding, which is -1, is written to the extra last element.
    phrase_slots = np.full(len(candidates.passage_ids) + 1, -1)
    phrase_slots[proposed.ravel()] = np.arange(proposed.size)
    slots = phrase_slots[candidates.phrase_ids]
    kept = np.flatnonzero(slots >= 0)
    starts, ends = candidates.starts[kept], candidates.ends[kept]
    mention_ids, words = expand_ranges(starts, ends)
    columns = [candidates.mention_features[kept], marginals[kept, None] / 4]
    features = np.concatenate(columns, 1, dtype=np.float32)
    return Mentions(starts, ends - starts, slots[kept], features, words, mention_ids)


def _compute_overlaps(mentions: Mentions, lengths: Array, proposal_count: int) -> Array:
    """Returns the share of each proposal's words that each other proposal covers."""
    passage_ids, ranks = np.divmod(mentions.slots[mentions.mention_ids], proposal_count)
    covers = np.zeros((len(lengths), proposal_count, lengths.max()), np.float32)
    covers[passage_ids, ranks, mentions.words - compute_offsets(lengths)[passage_ids]] = 1
    shared, diagonal = covers @ covers.transpose(0, 2, 1), np.arange(proposal_count)
    shared /= np.maximum(shared[:, diagonal, diagonal, None], 1)
    shared[:, diagonal, diagonal] = 0
    return shared
