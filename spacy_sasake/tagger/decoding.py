"""Decodes the tagger's outputs into each Doc's scored phrases."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..annotations.array_types import Array
from ..encoder.network import Network
from ..phrases.candidates import Phrases
from ..phrases.selection import ScoredPhrases
from ..phrases.statistics import PhraseStatistics
from ..runtime.count_table import CountTable
from ..runtime.sequence_packing import split_into_chunks
from ..runtime.sigmoid import compute_sigmoid
from .inputs import BatchInputs, TaggerInputs
from .keyword_counts import is_common_word, is_frequent_keyword
from .passages import PassageSettings
from .stages import TaggerStages, TaggingOutput

# From this probability, a word that authors often list is kept even if it looks like an adjective.
_MIN_TRUSTED_PROBABILITY = 0.25


class Calibration(NamedTuple):
    """Maps logits to probabilities, and probabilities to a list length."""

    slope: float = 1.0
    shift: float = 0.0
    # A phrase that the tags do not call a noun phrase is listed from this probability up.
    min_ungrammatical: float = 0.12
    # The expected number of present keyphrases that are not among the candidates.
    expected_misses: float = 1.0
    # The fields of `ListRatios`.
    min_nested_ratio: float = 0.56
    min_fill_ratio: float = 0.205

    def compute_probabilities(self, logits: Array) -> Array:
        return compute_sigmoid(self.slope * logits + self.shift)

    def choose_list_length(self, probabilities: Array) -> int:
        """Returns the length that maximizes the expected F1, for descending `probabilities`."""
        hits = probabilities.cumsum()
        sizes = np.arange(1, len(hits) + 1) + probabilities.sum() + self.expected_misses
        return int((hits / sizes).argmax()) + 1 if len(hits) else 0


class Decoder:
    """Runs the network over a batch, a chunk of passages at a time."""

    def __init__(
        self, network: Network, passages: PhraseStatistics, vectors: Array, inputs: BatchInputs
    ) -> None:
        self._stages = TaggerStages(network)
        self.passages, self._vectors, self._inputs = passages, vectors, inputs

    def decode_ranked_phrases(
        self, calibration: Calibration, settings: PassageSettings, counts: CountTable
    ) -> ScoredPhrases:
        passages, text = self.passages, self.passages.text
        phrases, scores = passages.phrases, self.compute_passage_probabilities(calibration)
        is_merged = not np.array_equal(passages.word_group_ids, text.words.doc_ids)
        if is_merged:
            phrases, scores = settings.merge_scores(passages, scores)
        is_noun_phrase = phrases.reduce_mention_sum(passages.noun_phrases.is_match) > 0
        is_eligible = is_noun_phrase | (scores >= calibration.min_ungrammatical)
        acronyms = None if is_merged else passages.acronyms
        is_trusted = scores >= _MIN_TRUSTED_PROBABILITY
        is_word = is_eligible & (phrases.first_ends - phrases.first_starts == 1)
        rows = (is_trusted | is_word).nonzero()[0]
        phrase_counts, is_common = counts.lookup_counts(phrases.hashes[rows]), is_word.copy()
        is_trusted[rows] &= is_frequent_keyword(phrase_counts)
        is_common[rows] &= is_common_word(phrase_counts)
        return ScoredPhrases(
            text, phrases, scores, is_eligible, acronyms, is_trusted, passages, is_common
        )

    def compute_passage_probabilities(self, calibration: Calibration) -> Array:
        """Returns the probability of each phrase of each passage, (phrases,)."""
        logits = [self._compute_logits(*chunk[1:]) for chunk in self._iter_tagged_chunks()]
        return calibration.compute_probabilities(np.concatenate(logits))

    def decode_tagged_phrases(self) -> ScoredPhrases:
        """Returns the spans on the CRF's best path, each scored by its most probable mention."""
        spans, text = [], self.passages.text
        for first, tagged, _ in self._iter_tagged_chunks():
            starts, ends = tagged.lattice.decode_spans()
            marginals = tagged.lattice.compute_span_log_probabilities(starts, ends)
            spans.append((starts + first, ends + first, marginals))
        starts, ends, marginals = map(np.concatenate, zip(*spans, strict=True))
        phrases = Phrases(starts, ends, text.hash_spans(starts, ends), text.words.doc_ids)
        scores = phrases.reduce_mention_max(np.exp(marginals))
        return ScoredPhrases(text, phrases, scores, phrases.hashes != 0, passages=self.passages)

    def compute_word_probabilities(self) -> Array:
        """Returns the probability of each word being in a keyphrase, (words,)."""
        lattices = (tagged.lattice for _, tagged, _ in self._iter_tagged_chunks())
        outside = [lattice.compute_tag_probabilities()[:, 0] for lattice in lattices]
        return 1 - np.concatenate(outside)

    def compute_word_states(self) -> Array:
        return np.concatenate([tagged.states for _, tagged, _ in self._iter_tagged_chunks()])

    def _iter_tagged_chunks(self) -> Iterator[tuple[int, TaggingOutput, TaggerInputs]]:
        for chunk in split_into_chunks(self.passages.group_lengths):
            inputs = self._inputs.slice_chunk(chunk)
            tagged = self._stages.tag_words(self._vectors[chunk.rows], inputs)
            yield chunk.rows.start, tagged, inputs

    def _compute_logits(self, tagged: TaggingOutput, inputs: TaggerInputs) -> Array:
        if not len(inputs.candidates.passage_ids):
            return np.zeros(0)
        screened, proposed, ranked = self._stages.rank_candidates(tagged, inputs)
        # A phrase that was not proposed scores at most as the lowest proposal of its passage.
        is_proposal = proposed >= 0
        min_logits = np.where(is_proposal, ranked, np.inf).min(1)
        logits = np.minimum(screened, min_logits[inputs.candidates.passage_ids], dtype=float)
        logits[proposed[is_proposal]] = ranked[is_proposal]
        return logits
