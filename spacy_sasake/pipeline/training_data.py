"""Checks and summarizes the Docs that a tagger trains on."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import resolve_dot_names

from ..analyser.labels import collect_labels
from ..lang.english_check import find_skip_reasons
from ..phrases.gold import get_gold_label
from ..text.batch_words import BatchWords

# The file of a prepared corpus that has its `language` and `labels`.
CORPUS_SUMMARY = "summary.json"
LANGUAGE_SAMPLE_SIZE = 100
# This many consecutive repeated papers indicate a reader that cycles endlessly.
_MAX_REPEATS = 1000


class GoldSummary:
    """The label inventories of `docs`, and the counts of their gold spans under `spans_key`."""

    def __init__(self, docs: Iterable[Doc], spans_key: str) -> None:
        self._spans_key = spans_key
        self._doc_count = self._empty_doc_count = 0
        self._label_counts: Counter[str] = Counter()
        self.labels = collect_labels(map(self._count_spans, docs))
        self.labels["span"] = sorted(filter(None, self._label_counts))

    def _count_spans(self, doc: Doc) -> Doc:
        spans = doc.spans.get(self._spans_key, ())
        self._doc_count += 1
        self._empty_doc_count += not len(spans)
        self._label_counts.update(get_gold_label(span, spans) for span in spans)
        return doc

    def __str__(self) -> str:
        counts = (f"{label or 'unlabelled'} {n:,}" for label, n in self._label_counts.most_common())
        return (
            f"{self._label_counts.total():,} gold spans under {self._spans_key!r} "
            f"({', '.join(counts)}) in {self._doc_count:,} Docs, "
            f"of which {self._empty_doc_count:,} have none"
        )


def merge_labels(inventories: Iterable[dict[str, list[str]]]) -> dict[str, list[str]]:
    merged: dict[str, set[str]] = defaultdict(set)
    for inventory in inventories:
        for kind, labels in inventory.items():
            merged[kind].update(labels)
    return {kind: sorted(labels) for kind, labels in merged.items()}


def format_missing_gold(spans_key: str, keys: Iterable[str], setting: str) -> str:
    """Returns the error for Docs whose span groups are `keys`. `setting` sets `spans_key`."""
    listed = ", ".join(map(repr, sorted(set(keys)))) or "none"
    return (
        f"no gold spans in doc.spans[{spans_key!r}]. Keys found: {listed}. "
        f"Set {setting} to the key of the gold spans."
    )


def check_english(docs: Sequence[Doc], source: str, remedy: str) -> None:
    """Raises if most of `docs` are in another language, whose texts the result would skip."""
    if docs and 2 * sum(map(bool, find_skip_reasons(BatchWords(docs)))) > len(docs):
        raise ValueError(f"Most texts of {source} are not English, but the pipeline is. {remedy}")


def iter_unique_examples(
    get_examples: Callable[[], Iterable[Example]], nlp: Language | None
) -> Iterator[Example]:
    """Yields each paper once. `spacy train` passes `initialize` only 100 of a streamed corpus."""
    examples = get_examples()
    if nlp is not None and nlp.config["training"]["max_epochs"] == -1:
        config = nlp.config.interpolate()
        examples = resolve_dot_names(config, [config["training"]["train_corpus"]])[0](nlp)
    seen, repeat_count = set(), 0
    for example in examples:
        repeat_count = repeat_count + 1 if (key := hash(example.text)) in seen else 0
        if repeat_count == _MAX_REPEATS:
            return
        if not repeat_count:
            seen.add(key)
            yield example
