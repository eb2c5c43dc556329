"""Refits all decoding settings of a tagger's model file, for `sasake project calibrate`."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, permutations
from pathlib import Path
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.training import Example
from spacy.util import minibatch

from ..phrases.controls import Controls
from ..phrases.default_list import MIN_LENGTH, ListRatios
from ..phrases.gold import mark_keywords
from ..phrases.normal_forms import build_scoring_key, get_stemmer_name, hash_phrases
from ..phrases.selection import ScoredPhrases
from ..pipeline.loading import load
from ..readers.papers import Paper, build_paper_text
from ..text.array_ops import hash_with_groups
from ..text.batch_words import BatchWords
from .calibration import calibrate_tagger, fit_logistic_regression
from .datasets import list_paper_files, read_papers

# The target fractions of default lists with a nested pair, and shorter than `MIN_LENGTH`.
_LIST_TARGETS = np.array([0.108, 0.09])
_LIST_FILES = "keyphrases/fields.dev.*"
_BISECTION_STEPS = 7
_LONG_TEXT_FILES = "general/pmc-full.dev.*", "general/news-meta.dev.*"
# Publishers' tags are shorter than the phrases that readers choose for the same kind of article, so
# these are added to the fitted weights. They cancel for a whole paper.
_MERGE_WEIGHT_OFFSETS = {"one word": -0.4, "one word by size": 0.4}


def calibrate_model_file(path: Path, data: Path, output: Path) -> None:
    """Writes the tagger file `path` to `output`, with all decoding settings fitted to `data`."""
    nlp = load(pretrained=str(path))
    tagger: Any = nlp.get_pipe("sasake_tagger")
    papers = _read_even_papers(list_paper_files(data, "dev"))
    texts = [build_paper_text(paper._replace(body="")) for paper in papers]
    docs = list(map(nlp.make_doc, texts))
    mark_keywords(docs, [paper.keywords for paper in papers])
    max_words = tagger.passage_settings.max_abstract_words
    calibrate_tagger(tagger, [Example(doc, doc) for doc in docs if len(doc) <= max_words])
    if papers := _read_even_papers(data.glob(_LIST_FILES)):
        _fit_list_ratios(nlp, tagger, papers)
    if papers := _read_even_papers(file for name in _LONG_TEXT_FILES for file in data.glob(name)):
        _fit_passage_merging(nlp, tagger, papers)
    output.parent.mkdir(parents=True, exist_ok=True)
    output.write_bytes(tagger.to_bytes(exclude=["analyser"]))


def _read_even_papers(paths: Iterable[Path]) -> list[Paper]:
    """The odd-indexed papers are left for evaluation."""
    return [paper for path in paths for paper in islice(read_papers(path), 0, None, 2)]


def _analyse_papers(nlp: Language, tagger: Any, papers: Sequence[Paper]) -> tuple[Any, Any]:
    words = BatchWords([nlp.make_doc(build_paper_text(paper)) for paper in papers])
    text, annotation = tagger._analyse_batch(words)
    return text, annotation.analyses


def _fit_list_ratios(nlp: Language, tagger: Any, papers: Sequence[Paper]) -> None:
    """Bisects both ratios at once: each allows as many exceptions as `_LIST_TARGETS` does."""
    batches = [
        tagger._score_phrases(*_analyse_papers(nlp, tagger, batch), Controls())
        for batch in minibatch(papers, 128)
    ]
    ratios = np.full(2, 0.5)
    for step in 0.25 / 2 ** np.arange(_BISECTION_STEPS):
        selector = tagger.make_selector(Controls(), list_ratios=ListRatios(*ratios))
        flags = [row for scored in batches for row in _iter_list_flags(selector, scored)]
        # A higher `min_nested` gives fewer nested pairs; a higher `min_fill`, more short lists.
        ratios += step * np.where(np.mean(flags, 0) > _LIST_TARGETS, [1, -1], [-1, 1])
    nested, fill = ratios.round(3).tolist()
    calibration = tagger.calibration._replace(min_nested_ratio=nested, min_fill_ratio=fill)
    tagger.configure_decoding(calibration, tagger.passage_settings)


def _iter_list_flags(selector: Any, scored: ScoredPhrases) -> Iterator[tuple[bool, bool]]:
    """Yields whether each list has a nested pair, and whether it is short."""
    for doc, phrases in zip(
        scored.text.words.docs, selector.select_keyphrases(scored), strict=True
    ):
        keys = [f" {build_scoring_key(doc[slice(*p.mentions[0])].text)} " for p in phrases]
        yield any(inner in outer for inner, outer in permutations(keys, 2)), len(keys) < MIN_LENGTH


def _fit_passage_merging(nlp: Language, tagger: Any, papers: Sequence[Paper]) -> None:
    settings, tables, hits = tagger.passage_settings, [], []
    for batch in minibatch(papers, 16):
        text, analyses = _analyse_papers(nlp, tagger, batch)
        decoder = tagger._build_decoder(text, analyses)
        scores = decoder.compute_passage_probabilities(tagger.calibration)
        phrases, _, rows, features = settings.compute_merge_features(decoder.passages, scores)
        keywords = [keyword for paper in batch for keyword in paper.keywords]
        doc_ids = np.arange(len(batch)).repeat([len(paper.keywords) for paper in batch])
        gold = hash_with_groups(hash_phrases(keywords, get_stemmer_name(text.language)), doc_ids)
        stems = text.hash_stems(phrases.first_starts[rows], phrases.first_ends[rows])
        hits.append(np.isin(hash_with_groups(stems, phrases.group_ids[rows]), gold))
        tables.append(np.stack(list(features.values()), 1))
    prior = np.array([name == "weighted" for name in features], float)
    weights = fit_logistic_regression(np.concatenate(tables), np.concatenate(hits), prior)
    merge_weights = {
        name: round(weight + _MERGE_WEIGHT_OFFSETS.get(name, 0), 3)
        for name, weight in zip(features, weights, strict=True)
    }
    tagger.configure_decoding(tagger.calibration, settings._replace(merge_weights=merge_weights))
