"""Scores of ranked keyphrases, for the training log, `spacy evaluate` and `sasake evaluate`."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import NamedTuple

from ..phrases.normal_forms import SCORING_WORD_PATTERN, build_scoring_key

CUTOFFS = {"present": (5, 10, None), "all": (2, 4, 6, 8), "one2set": (5, None)}


class PaperPrediction(NamedTuple):
    """A paper's text, its gold phrases and a system's phrases, best first.

    `mentions` are the character offsets that the system marked. Without them, it is taken to
    mark every occurrence of its phrases.
    """

    text: str
    gold: Sequence[str]
    predicted: Sequence[str]
    mentions: Iterable[tuple[int, int]] | None = None


def find_present_keys(text: str, phrases: Iterable[str]) -> set[str]:
    """Returns the scoring keys of the `phrases` that occur in `text`."""
    stems = f" {build_scoring_key(text)} "
    return {key for key in map(build_scoring_key, phrases) if key and f" {key} " in stems}


def compute_paper_scores(paper: PaperPrediction) -> dict[str, float]:
    """Returns metrics from 0 to 1, and word counts. A protocol without gold has no metrics."""
    ranked = [key for key in dict.fromkeys(map(build_scoring_key, paper.predicted)) if key]
    all_keys = set(map(build_scoring_key, paper.gold)) - {""}
    present = find_present_keys(paper.text, paper.gold)
    scores = _count_words(paper, present, set(ranked))
    for protocol, gold in {"present": present, "all": all_keys, "one2set": present}.items():
        if not gold and protocol != "one2set":
            continue
        for k in CUTOFFS[protocol]:
            hits = len(gold.intersection(ranked[:k]))
            precision, recall = (hits / (k or len(ranked)), hits / len(gold)) if hits else (0, 0)
            values = {"P": precision, "R": recall, "F1": compute_f1(precision, recall)}
            for name, value in values.items():
                scores[f"{protocol} {name}@{k or 'M'}"] = value
        if protocol != "one2set":
            ranks = [rank for rank, key in enumerate(ranked, 1) if key in gold]
            scores[f"{protocol} MRR"] = 1 / ranks[0] if ranks else 0.0
            scores[f"{protocol} MAP"] = sum(n / r for n, r in enumerate(ranks, 1)) / len(gold)
    return scores


def compute_corpus_scores(papers: Iterable[dict[str, float]]) -> dict[str, float]:
    """The means of `compute_paper_scores`.

    One2set's F1 is that of the mean P and R, and token scores pool the words of all papers.
    """
    values = defaultdict(list)
    for paper in papers:
        for name, value in paper.items():
            values[name].append(value)
    means = {name: fmean(column) for name, column in values.items()}
    for name in means:
        if name.startswith("one2set F1"):
            means[name] = compute_f1(means[name.replace("F1", "P")], means[name.replace("F1", "R")])
    if means:
        hits, marked, gold = (means.pop(f"{kind} words") for kind in ("right", "marked", "gold"))
        precision, recall = (hits / marked, hits / gold) if hits else (0, 0)
        f1 = compute_f1(precision, recall)
        means |= {"token P": precision, "token R": recall, "token F1": f1}
    return means


def _count_words(
    paper: PaperPrediction, gold_keys: set[str], predicted_keys: set[str]
) -> dict[str, float]:
    """Counts for SaSAKE's token metric: a word is positive inside a mention of a keyphrase."""
    words = SCORING_WORD_PATTERN.finditer(paper.text)
    stems = {word.start(): stem for word in words if (stem := build_scoring_key(word[0]))}
    gold = _find_covered_offsets(stems, gold_keys)
    if paper.mentions is None:
        marked = _find_covered_offsets(stems, predicted_keys)
    else:
        marked = {offset for span in paper.mentions for offset in range(*span) if offset in stems}
    return {"right words": len(gold & marked), "marked words": len(marked), "gold words": len(gold)}


def _find_covered_offsets(stems: dict[int, str], keys: set[str]) -> set[int]:
    offsets, words = list(stems), list(stems.values())
    return {
        offset
        for length in {key.count(" ") + 1 for key in keys}
        for start in range(len(words) - length + 1)
        if " ".join(words[start : start + length]) in keys
        for offset in offsets[start : start + length]
    }


def compute_f1(precision: float, recall: float) -> float:
    return 2 * precision * recall / (precision + recall) if precision else 0.0
