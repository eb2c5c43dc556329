"""A system's scores on gold papers, with bootstrap intervals and a paired test."""

from collections.abc import Sequence
from statistics import mode

import numpy as np

from ..lang.identification import identify_language
from ..pipeline.metrics import PaperPrediction, compute_corpus_scores, compute_paper_scores
from ..readers.papers import Paper, build_paper_text
from .systems import System

_RESAMPLES = 2000
# A sample joins several papers, since a short text is assumed to be English.
_SAMPLE_COUNT, _PAPERS_PER_SAMPLE = 25, 5
HEADLINES = ("present F1@5", "present F1@M", "all F1@8")


def identify_gold_language(papers: Sequence[Paper]) -> str:
    """Returns the most common language in evenly spaced samples of `papers`."""
    starts = range(0, len(papers), max(1, len(papers) // _SAMPLE_COUNT))
    texts = (" ".join(map(build_paper_text, papers[i : i + _PAPERS_PER_SAMPLE])) for i in starts)
    return mode(identify_language(text, "en") for text in texts)


def score_system(
    system: System, papers: Sequence[Paper], *, with_body: bool
) -> list[dict[str, float]]:
    """Returns each paper's scores. Presence is judged without the body, even `with_body`."""
    abstracts = [build_paper_text(paper._replace(body="")) for paper in papers]
    texts = list(map(build_paper_text, papers)) if with_body else abstracts
    predicted = system.extract_batch(texts)
    return [
        compute_paper_scores(PaperPrediction(abstract, paper.keywords, *prediction))
        for abstract, paper, prediction in zip(abstracts, papers, predicted, strict=True)
    ]


def summarise_scores(
    papers: Sequence[dict[str, float]], others: Sequence[dict[str, float]] | None = None
) -> dict[str, float]:
    """Returns percentages; `HEADLINES` get a 95% interval and, against `others`, a p-value."""
    figures = {name: round(100 * value, 1) for name, value in compute_corpus_scores(papers).items()}
    for name in filter(figures.__contains__, HEADLINES):
        values = np.array([paper[name] for paper in papers if name in paper])
        low, high = (
            np.percentile(100 * _compute_bootstrap_means(values), [2.5, 97.5]).round(1).tolist()
        )
        figures |= {f"{name} low": low, f"{name} high": high}
        if others is not None:
            differences = values - [paper[name] for paper in others if name in paper]
            is_as_extreme = np.abs(
                _compute_bootstrap_means(differences - differences.mean())
            ) >= abs(differences.mean())
            figures[f"{name} lead"] = round(100 * float(differences.mean()), 1)
            figures[f"{name} p"] = round((int(is_as_extreme.sum()) + 1) / (_RESAMPLES + 1), 4)
    return figures


def _compute_bootstrap_means(values: np.ndarray) -> np.ndarray:
    rng = np.random.default_rng(0)
    return np.array([rng.choice(values, len(values)).mean() for _ in range(_RESAMPLES)])
