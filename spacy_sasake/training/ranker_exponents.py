"""Fits the exponents of the default ranker's factors to authors' keywords."""

from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import spacy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch

from ..annotations.array_types import Array
from ..annotations.semantics import read_role_columns
from ..phrases.gold import expand_keyword_forms
from ..phrases.normal_forms import build_scoring_key
from ..phrases.quality import find_vague_phrases
from ..phrases.statistics import PhraseStatistics
from ..pipeline.loading import load_analyser_pipeline
from ..ranking.default import Exponents, compute_factors
from ..readers.papers import Paper, build_paper_text
from ..runtime.count_table import CountTable, truncate_hashes
from ..tagger.keyword_counts import MIN_PAPERS
from .datasets import list_paper_files, read_papers
from .shards import compute_phrase_statistics

_PAPERS_PER_FILE, _STRIDE, _BATCH_SIZE = 400, 8, 100
_STEP_COUNT, _PRIOR_STRENGTH = 10, 3.0
# Position and roles affect a phrase through its PageRank. Other factors equally predict
# authors' keywords, so an unconstrained fit would give it no weight.
# The training papers are too short to fit the second exponent, which was chosen on dev sets: in
# a long text, single words would outrank repeated phrases by their mention counts alone.
_FIXED_EXPONENTS = {"pagerank": 0.3, "mentions, more words, long text": 0.3}
# Added after the fit. Authors often list one word, or part of a noun phrase, where indexers and
# readers want the whole. Chosen on the dev sets.
_WHOLE_PHRASE_OFFSETS = {
    "one word": -0.5,
    "three words": 0.2,
    "more words": 0.3,
    "cut on the left": -0.35,
    "cut on the right": -0.4,
}
# The only corpus in another language, except Chinese, whose licence lets the exponents ship.
_OTHER_LANGUAGE, _OTHER_CORPUS, _OTHER_PAPER_COUNT = "fr", "papyrus-fr.train.*", 1500
# Outside English, these are not used: most need English word lists or duplicate a context factor.
_ENGLISH_FACTORS = {
    *("before of", "slash or possessive", "generic modifier", "generic head", "abstract head"),
    *("one word", "three words", "more words", "mentions, one word", "whole mentions"),
    *("whole in title", "cut on the left", "cut on the right", "never whole on the left"),
    "mentions, more words, long text",
}
# Added after that fit, whose theses overrate gene symbols and underrate the title, and whose
# language does not capitalise nouns. Chosen on the dev sets.
_OTHER_OFFSETS = {
    "one content word": -0.3,
    "in title": 0.4,
    "one word with an inner capital": -0.7,
    "mentions as a noun": 1.0,
}


class _Candidates(NamedTuple):
    """A row for each noun phrase of each paper."""

    factors: dict[str, Array]
    is_keyword: Array
    papers: Array


def sample_papers(data: Path) -> list[Paper]:
    """Returns up to 400 papers from each training file in `data`, to balance the fields."""
    files = map(read_papers, list_paper_files(data, "train"))
    return [p for papers in files for p in islice(papers, 0, _PAPERS_PER_FILE * _STRIDE, _STRIDE)]


def sample_other_papers(data: Path) -> list[Paper]:
    """Returns the papers for `fit_other_exponents`: none if `data` lacks their corpus."""
    papers = (p for path in data.glob(f"languages/{_OTHER_CORPUS}") for p in read_papers(path))
    return [paper for paper in islice(papers, _OTHER_PAPER_COUNT) if paper.title]


def fit_exponents(
    papers: Sequence[Paper],
    frequencies: CountTable,
    previous: Exponents,
    analyser: Language | None = None,
) -> Exponents:
    """Fits English exponents to `papers`, which `frequencies` must have counted.

    Other languages keep their `previous` exponents.
    """
    analyser = analyser or load_analyser_pipeline("semantic_graph")
    batches = _analyse_papers(papers, analyser)
    table = _subtract_papers((statistics for statistics, *_ in batches), frequencies)
    fitted = _run_newton_method([_collect_candidates(*batch, table) for batch in batches])
    return _replace_exponents(previous, 0, fitted, _WHOLE_PHRASE_OFFSETS)


def fit_other_exponents(papers: Sequence[Paper], previous: Exponents) -> Exponents:
    """Fits the exponents of all other languages to French `papers`, without parts of speech."""
    batches = _analyse_papers(papers, spacy.blank(_OTHER_LANGUAGE))
    candidates = [_collect_candidates(*batch, None) for batch in batches]
    fitted = _run_newton_method(candidates, excluded=_ENGLISH_FACTORS)
    return _replace_exponents(previous, 1, fitted, _OTHER_OFFSETS)


def _replace_exponents(
    previous: Exponents, column: int, fitted: dict[str, float], offsets: dict[str, float]
) -> Exponents:
    pairs = {name: list(previous.get(name, (0.0, 0.0))) for name in {**previous, **fitted}}
    for name, pair in pairs.items():
        pair[column] = round(fitted.get(name, 0.0) + offsets.get(name, 0.0), 2)
    return pairs


def _analyse_papers(
    papers: Sequence[Paper], nlp: Language
) -> list[tuple[PhraseStatistics, list[Doc], list[set[str]]]]:
    """Returns for each batch its statistics, its Docs and their keywords' scoring keys."""
    keywords = (set(map(build_scoring_key, expand_keyword_forms(p.keywords))) for p in papers)
    return [
        (compute_phrase_statistics(docs), docs, list(islice(keywords, len(docs))))
        for docs in minibatch(nlp.pipe(map(build_paper_text, papers)), _BATCH_SIZE)
    ]


def _subtract_papers(batches: Iterable[PhraseStatistics], frequencies: CountTable) -> CountTable:
    """Returns `frequencies` without the counts of these papers, as for unseen input."""
    counts = frequencies.counts.astype(np.int64)
    for statistics in batches:
        keys = truncate_hashes(statistics.phrases.hashes)
        rows = frequencies.keys.searchsorted(keys) % len(counts)
        is_found = frequencies.keys[rows] == keys
        np.subtract.at(counts[:, 0], rows[is_found], 1)
        np.subtract.at(counts[:, 1], rows[is_found & statistics.in_title], 1)
    return CountTable(frequencies.keys, counts.clip(min=0)).filter_rows(counts[:, 0] >= MIN_PAPERS)


def _collect_candidates(
    statistics: PhraseStatistics,
    docs: Sequence[Doc],
    keywords: list[set[str]],
    table: CountTable | None,
) -> _Candidates:
    text, phrases = statistics.text, statistics.phrases
    indices = statistics.is_noun_phrase.nonzero()[0]
    indices = indices[~find_vague_phrases(text, phrases, indices)]
    roles = list(map(read_role_columns, docs))
    _, factors = compute_factors(statistics, roles, "paper", table, indices)
    columns = statistics.first_starts, statistics.first_ends, phrases.group_ids
    is_keyword = [
        build_scoring_key(text.get_span_text(start, end)) in keywords[paper]
        for start, end, paper in zip(*(column[indices].tolist() for column in columns), strict=True)
    ]
    return _Candidates(factors, np.array(is_keyword, bool), phrases.group_ids[indices])


def _run_newton_method(
    batches: Sequence[_Candidates], excluded: Container[str] = ()
) -> dict[str, float]:
    """Maximizes the log softmax probability of each paper's keywords, with an L2 prior."""
    names = [name for name in batches[0].factors if name not in excluded]
    inputs = [np.stack([b.factors[name] for name in names], 1).astype(float) for b in batches]
    exponents = np.array([_FIXED_EXPONENTS.get(name, 0.0) for name in names])
    is_free = np.array([name not in _FIXED_EXPONENTS for name in names])
    for step in range(_STEP_COUNT):
        gradient, curvature = _PRIOR_STRENGTH * exponents, _PRIOR_STRENGTH * np.eye(len(names))
        for batch_gradient, batch_curvature in _iter_derivatives(batches, inputs, exponents):
            gradient, curvature = gradient + batch_gradient, curvature + batch_curvature
        change = np.linalg.solve(curvature[is_free][:, is_free], gradient[is_free])
        # Damped at first, since full steps overshoot far from the optimum.
        exponents[is_free] -= min(1.0, (step + 1) / 5) * change
    return dict(zip(names, exponents.tolist(), strict=True))


def _iter_derivatives(
    batches: Sequence[_Candidates], inputs: Sequence[Array], exponents: Array
) -> Iterator[tuple[Array, Array]]:
    for (_, is_keyword, papers), factors in zip(batches, inputs, strict=True):
        scores = np.exp(factors @ exponents)
        shares = scores / np.bincount(papers, scores)[papers]
        means = np.stack([np.bincount(papers, shares * column) for column in factors.T], 1)
        centred = factors - means[papers]
        keyword_counts = np.bincount(papers, is_keyword)[papers]
        # The F1 gain of one more keyword in the top five, scaled to a mean of about 1.
        weights = 8 / (5 + keyword_counts)
        gradient = -(weights * is_keyword) @ centred
        yield gradient, centred.T * (weights * keyword_counts * shares) @ centred
