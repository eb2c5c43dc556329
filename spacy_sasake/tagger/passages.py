"""Splits long texts into passages of an abstract's length, and merges their scores.

The tagger is trained on abstracts. Passages keep frequency and position features in their training
range, and the cost linear in the text length.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ..annotations.array_types import Array
from ..phrases.analysed_text import AnalysedText
from ..phrases.candidates import Phrases, count_span_words
from ..phrases.statistics import PhraseStatistics
from ..runtime.sigmoid import compute_sigmoid
from ..text.array_ops import compute_run_lengths, scatter_max
from ..text.batch_words import PARAGRAPH

# From `sasake project calibrate`; a tagger that it has not refitted uses these.
_DEFAULT_MERGE_WEIGHTS = {
    "bias": 0.563,
    "weighted": 0.764,
    "opening": 0.108,
    "mean": -0.042,
    "best": 0.1,
    "mentions": 0.367,
    "whole share": -0.105,
    "open right": -0.273,
    "capitalised": 0.699,
    "one word": -1.086,
    "three words or more": -0.05,
    "in title": -0.27,
    "first position": -0.21,
    "bias by size": 1.083,
    "weighted by size": 0.495,
    "opening by size": -0.281,
    "mean by size": 0.133,
    "best by size": -0.038,
    "mentions by size": -0.321,
    "whole share by size": 0.085,
    "open right by size": 0.15,
    "capitalised by size": -0.381,
    "one word by size": 0.954,
    "three words or more by size": 0.109,
    "in title by size": -0.077,
    "first position by size": -0.046,
}
# Phrases below this weighted probability keep it: they are most phrases, and are never listed.
_MIN_RESCORED = 0.004
_SMOOTHING = 0.01


class MergedPhrases(NamedTuple):
    """Each Doc's phrases, their weighted probabilities, and the features of the `rescored` ones."""

    phrases: Phrases
    scores: Array
    rescored: Array
    features: dict[str, Array]


class PassageSettings(NamedTuple):
    """How a long text is cut, and how its passages' probabilities are merged."""

    max_abstract_words: int = 520
    passage_words: int = 220
    # The first paragraph break after this many words is taken for the end of the abstract.
    min_abstract_words: int = 80
    # The weights of the first passage, and of the mean and the maximum of the later ones.
    opening_weight: float = 0.8
    mean_weight: float = 1.0
    best_weight: float = 0.1
    # A logistic regression over `compute_merge_features`, which rescores the weighted result.
    merge_weights: Mapping[str, float] | None = _DEFAULT_MERGE_WEIGHTS

    def compute_lengths(self, text: AnalysedText) -> Array:
        """Returns passage lengths in words: whole sentences, or a whole Doc if it is short."""
        offsets = text.words.doc_word_offsets
        starts = np.zeros(len(text) + 1, bool)
        starts[offsets] = True
        for doc in np.flatnonzero(np.diff(offsets) > self.max_abstract_words).tolist():
            first, end = offsets[doc : doc + 2]
            opening = slice(first + self.min_abstract_words, first + self.max_abstract_words)
            if len(breaks := np.flatnonzero(text.words.gaps[opening] == PARAGRAPH)):
                first = opening.start + breaks[0]
            sentences = np.flatnonzero(text.sentence_starts[first:end])
            passage_indices = sentences * ((end - first) // self.passage_words) // (end - first)
            starts[first + sentences[np.diff(passage_indices, prepend=-1) > 0]] = True
        return compute_run_lengths(starts[:-1])

    def merge_scores(self, passages: PhraseStatistics, scores: Array) -> tuple[Phrases, Array]:
        """Returns each Doc's phrases and probabilities, from those of its passages."""
        merged, scores, rescored, features = self.compute_merge_features(passages, scores)
        if self.merge_weights:
            logits = sum(weight * features[name] for name, weight in self.merge_weights.items())
            scores[rescored] = compute_sigmoid(np.asarray(logits))
        return merged, scores

    def compute_merge_features(self, passages: PhraseStatistics, scores: Array) -> MergedPhrases:
        """A model file names the features that it reads, so their meaning must never change."""
        text, phrases, matches = passages.text, passages.phrases, passages.noun_phrases
        merged = phrases.regroup_mentions(text.words.doc_ids)
        targets = merged.phrase_ids[phrases.first_mentions]
        doc_ids = merged.group_ids[targets]
        passage_indices = phrases.group_ids - phrases.group_ids[doc_ids.searchsorted(doc_ids)]
        later_counts = scatter_max(doc_ids, passage_indices, len(text.words.docs))[merged.group_ids]
        later_scores = scores * (passage_indices > 0)
        opening = np.bincount(targets, scores - later_scores, len(merged))
        mean = np.bincount(targets, later_scores, len(merged)) / later_counts.clip(min=1)
        best = scatter_max(targets, later_scores, len(merged))
        missed = (1 - self.opening_weight * opening) * (1 - self.mean_weight * mean)
        weighted = np.where(later_counts > 0, 1 - missed * (1 - self.best_weight * best), opening)

        rows = ((later_counts > 0) & (weighted >= _MIN_RESCORED)).nonzero()[0]
        starts, ends = merged.first_starts[rows], merged.first_ends[rows]
        doc_starts = text.words.doc_word_offsets[merged.group_ids[rows]]
        is_whole = matches.is_match & ~matches.continues_left & ~matches.continues_right
        word_counts = count_span_words(text, starts, ends)
        features = {
            "bias": np.ones(len(rows)),
            "weighted": np.log(weighted[rows]),
            "opening": np.log(opening[rows] + _SMOOTHING),
            "mean": np.log(mean[rows] + _SMOOTHING),
            "best": np.log(best[rows] + _SMOOTHING),
            "mentions": np.log(merged.mention_counts[rows]),
            "whole share": merged.reduce_mention_mean(is_whole)[rows],
            "open right": merged.reduce_mention_mean(matches.continues_right)[rows],
            "capitalised": merged.reduce_mention_mean(text.is_name[merged.ends - 1])[rows],
            "one word": word_counts == 1,
            "three words or more": word_counts > 2,
            "in title": text.sentence_ids[starts] == text.sentence_ids[doc_starts],
            "first position": np.log1p(starts - doc_starts),
        }
        # From 0 for a news article to 1 for a whole paper.
        size = (np.log(later_counts[rows] / 3) / np.log(4)).clip(0, 1)
        features |= {f"{name} by size": values * size for name, values in features.items()}
        return MergedPhrases(merged, weighted, rows, features)
