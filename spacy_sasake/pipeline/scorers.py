"""The scorers for `spacy train` and `spacy evaluate`."""

import warnings
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from spacy.language import Language
from spacy.scorer import PRFScore, Scorer
from spacy.tokens import Doc, Span
from spacy.training import Example

from ..annotations.keyphrases import GOLD_SPANS_KEY, get_keyphrases, iter_mention_offsets
from ..annotations.semantics import read_graph_columns, read_role_columns
from ..phrases.gold import get_gold_keywords
from ..phrases.normal_forms import build_scoring_key
from .metrics import PaperPrediction, compute_corpus_scores, compute_paper_scores

_KEYPHRASE_METRICS = {
    "present_f_at_5": "present F1@5",
    "present_f_at_m": "present F1@M",
    "keyphrase_token_p": "token P",
    "keyphrase_token_r": "token R",
    "keyphrase_token_f": "token F1",
}
# The rows of the table that `spacy evaluate` prints.
_TABLE_ROWS = ("present {}@5", "present {}@10", "present {}@M", "token {}")
_MEASURES = {"p": "P", "r": "R", "f": "F1"}
# The default of `spacy evaluate --spans-key`.
_SPACY_SPANS_KEY = "sc"


def score_keyphrases(
    examples: Iterable[Example],
    *,
    component: str | None = None,
    spans_key: str = GOLD_SPANS_KEY,
    **_: Any,
) -> dict[str, Any]:
    """Scores `component`, by default the last to run, on the examples that have gold spans.

    `spacy evaluate` prints only `spans_KEY_*` of our scores. They are returned for `component`,
    and for `spans_key` and spaCy's default unless another component predicts that group.
    """
    pairs = list(examples)
    free_keys = [k for k in (spans_key, _SPACY_SPANS_KEY) if all(k not in e.x.spans for e in pairs)]
    gold_keys = (key for key in (spans_key, *free_keys) if any(key in eg.y.spans for eg in pairs))
    gold_key = next(gold_keys, spans_key)
    pairs = [example for example in pairs if gold_key in example.reference.spans]
    papers = (_build_prediction(example, component, gold_key) for example in pairs)
    metrics = compute_corpus_scores(map(compute_paper_scores, papers))
    scores: dict[str, Any] = {name: metrics.get(key) for name, key in _KEYPHRASE_METRICS.items()}
    label_counts = _count_labelled_phrases(pairs, component, gold_key)
    scores["labelled_f"] = sum(label_counts.values(), PRFScore()).fscore if label_counts else None
    table = {
        row.replace("{}", "").strip(): {
            letter: metrics.get(row.format(measure), 0.0) for letter, measure in _MEASURES.items()
        }
        for row in _TABLE_ROWS
    }
    table |= {f"label {label}": counts.to_dict() for label, counts in sorted(label_counts.items())}
    for key in filter(None, [component, *free_keys] if pairs else []):
        scores |= {f"spans_{key}_{letter}": table["present @M"][letter] for letter in _MEASURES}
        scores[f"spans_{key}_per_type"] = table
    return scores


def _build_prediction(example: Example, component: str | None, spans_key: str) -> PaperPrediction:
    spans = get_keyphrases(example.predicted, component) or []
    gold, texts = get_gold_keywords(example.reference, spans_key), [span.text for span in spans]
    return PaperPrediction(example.x.text, gold, texts, iter_mention_offsets(spans))


def _count_labelled_phrases(
    examples: Iterable[Example], component: str | None, spans_key: str
) -> dict[str, PRFScore]:
    """Counts distinct phrases by label. Empty if `component` assigns no labels."""
    counts: dict[str, PRFScore] = defaultdict(PRFScore)
    pairs = [(get_keyphrases(eg.x, component) or [], eg.y.spans[spans_key]) for eg in examples]
    # Only a span with its own label has an ID.
    if any(span.id for spans, _ in pairs for span in spans):
        for predicted, gold in pairs:
            for label in {span.label_ for span in (*predicted, *gold)} - {""}:
                counts[label].score_set(_collect_keys(predicted, label), _collect_keys(gold, label))
    return counts


def _collect_keys(spans: Iterable[Span], label: str) -> set[str]:
    return {build_scoring_key(span.text) for span in spans if span.label_ == label}


def migrate_score_weights(nlp: Language) -> None:
    """Moves the weights of `token_*`, which named our scores in older configs, to the new names."""
    weights = nlp.config["training"]["score_weights"]
    for name in (f"token_{letter}" for letter in _MEASURES):
        if weights.get(name):
            weights[f"keyphrase_{name}"] = weights.pop(name)
            warnings.warn(
                f"training.score_weights.{name} is read as keyphrase_{name}. Rename it, since "
                f"{name} is the score of spaCy's tokenizer.",
                stacklevel=1,
            )


def score_analysis(examples: Iterable[Example], **_: Any) -> dict[str, Any]:
    """Scores DM edges, role arguments and syntax, each on the examples that have gold for it."""
    pairs = list(examples)
    scores: dict[str, Any] = {}
    for name, collect_items in [("dm", _collect_edges), ("srl", _collect_arguments)]:
        counts = PRFScore()
        for example in pairs:
            if (gold := collect_items(example.reference)) is not None:
                counts.score_set(collect_items(example.predicted) or set(), gold)
        values = {"p": counts.precision, "r": counts.recall, "f": counts.fscore}
        for letter, value in values.items():
            scores[f"{name}_{letter}"] = value if len(counts) else None
    if parsed := [eg for eg in pairs if eg.x.has_annotation("DEP") and eg.y.has_annotation("DEP")]:
        scores |= Scorer.score_token_attr(parsed, "tag")
        scores |= Scorer.score_spans(parsed, "sents")
        scores |= Scorer.score_deps(
            parsed, "dep", getter=lambda token, _: token.dep_, ignore_labels=("p", "punct")
        )
    return {name: value for name, value in scores.items() if not name.endswith("_per_type")}


def _collect_edges(doc: Doc) -> set[Any] | None:
    graph = read_graph_columns(doc)
    return graph and {(doc[h].idx, doc[d].idx, label) for h, d, label in zip(*graph, strict=True)}


def _collect_arguments(doc: Doc) -> set[Any] | None:
    roles = read_role_columns(doc)
    return roles and {
        (doc[roles.predicates[frame]].idx, doc[start].idx, doc[start:end].end_char, label)
        for frame, start, end, label in zip(*roles[1:], strict=True)
    }
