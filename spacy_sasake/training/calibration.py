"""Fits a tagger's probabilities and list length to held-out papers."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from spacy.language import Language
from spacy.training import Example
from spacy.util import minibatch

from ..annotations.array_types import Array
from ..phrases.controls import Controls
from ..phrases.gold import get_gold_keywords
from ..phrases.normal_forms import build_scoring_key
from ..pipeline.metrics import compute_f1, find_present_keys
from ..pipeline.trainable import has_words
from ..runtime.sigmoid import compute_sigmoid
from ..tagger.decoding import Calibration
from .corpus_readers import iter_ordered_examples, run_listened_components

_MAX_PAPERS, _LIST_LENGTH, _FITTED_LENGTH = 6000, 15, 10
# With few phrases, the prior keeps the fit close to the network's own probabilities.
_PRIOR_STRENGTH = 5.0
_ITERATIONS = 600
_EXPECTED_MISSES_GRID = (0.0, 0.25, 0.5, 0.75, 1.0, 1.5, 2.0, 3.0)
_MIN_PAPERS_FOR_LENGTH = 200


def calibrate_on_corpus(nlp: Language, *, path: str) -> Language:
    """Calibrates each tagger of `nlp` that has a phrase head on the shards in `path`."""
    for name in nlp.pipe_names:
        tagger: Any = nlp.get_pipe(name)
        is_tagger = nlp.pipe_factories[name] == "sasake_tagger"
        if is_tagger and tagger.model.head.settings["n_proposals"]:
            examples = list(islice(iter_ordered_examples(path, nlp, annotated=True), _MAX_PAPERS))
            run_listened_components(nlp, name, examples)
            calibrate_tagger(tagger, examples)
    return nlp


class _PaperResult(NamedTuple):
    """One paper's uncalibrated predictions."""

    candidate_logits: Array  # the logits from which the length of its list is chosen
    listed_logits: Array  # the logits of its best phrases
    hits: Array
    present_count: int


def calibrate_tagger(tagger: Any, examples: Sequence[Example]) -> None:
    """Sets `tagger.calibration` from its phrases for `examples`, matched as in evaluation."""
    uncalibrated = tagger.calibration._replace(slope=1.0, shift=0.0)
    tagger.configure_decoding(uncalibrated, tagger.passage_settings)
    results = [
        result for batch in minibatch(examples, 32) for result in _predict_papers(tagger, batch)
    ]
    logits = np.concatenate([result.listed_logits[:_FITTED_LENGTH] for result in results])
    hits = np.concatenate([result.hits[:_FITTED_LENGTH] for result in results])
    inputs = np.stack([logits, np.ones(len(logits))], 1)
    slope, shift = fit_logistic_regression(inputs, hits, np.array([1.0, 0.0]))
    fitted = tagger.calibration._replace(slope=max(slope, 0.05), shift=shift)
    if len(results) >= _MIN_PAPERS_FOR_LENGTH:
        choices = (fitted._replace(expected_misses=misses) for misses in _EXPECTED_MISSES_GRID)
        fitted = max(choices, key=lambda choice: _compute_total_f1(choice, results))
    tagger.configure_decoding(fitted, tagger.passage_settings)


def _predict_papers(tagger: Any, examples: list[Example]) -> Iterator[_PaperResult]:
    candidate_logits = []

    def record_scores(scores: Array) -> int:
        candidate_logits.append(_compute_logits(scores))
        return _LIST_LENGTH

    examples = [example for example in examples if has_words([example])]
    selector = tagger.make_selector(Controls(), get_default_length=record_scores, list_ratios=None)
    extractions = tagger.predict([example.predicted for example in examples], selector).results
    for example, extraction, logits in zip(examples, extractions, candidate_logits, strict=True):
        gold = find_present_keys(
            example.text, get_gold_keywords(example.reference, tagger.spans_key)
        )
        spans = (example.predicted[slice(*phrase.mentions[0])] for phrase in extraction.keyphrases)
        hits = np.array([build_scoring_key(span.text) in gold for span in spans], bool)
        listed_logits = _compute_logits([phrase.score for phrase in extraction.keyphrases])
        yield _PaperResult(logits, listed_logits, hits, len(gold))


def _compute_logits(probabilities: Any) -> Array:
    bounded = np.clip(probabilities, 1e-5, 1 - 1e-5)
    return np.log(bounded / (1 - bounded))


def _compute_total_f1(calibration: Calibration, results: Sequence[_PaperResult]) -> float:
    total = 0.0
    for logits, _, hits, present_count in results:
        kept = hits[: calibration.choose_list_length(calibration.compute_probabilities(logits))]
        if hit_count := int(kept.sum()):
            total += compute_f1(hit_count / len(kept), hit_count / present_count)
    return total


def fit_logistic_regression(inputs: Array, hits: Array, prior: Array) -> list[float]:
    """Returns a weight for each column of `inputs`, fitted by damped Newton iterations."""
    weights = prior.copy()
    # An upper bound on the Hessian, so no iteration overshoots.
    curvature = inputs.T @ inputs / 4 + _PRIOR_STRENGTH * np.eye(len(prior))
    for _ in range(_ITERATIONS):
        errors = compute_sigmoid(inputs @ weights) - hits
        gradient = inputs.T @ errors + _PRIOR_STRENGTH * (weights - prior)
        weights -= np.linalg.solve(curvature, gradient)
    return list(weights.round(4).tolist())
