"""A picklable batch callable for Ray Data, pandas, Hugging Face datasets and the command line."""

import json
import warnings
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from ..annotations.keyphrases import get_related_keyphrases, get_skip_reason
from ..pipeline.extractor import suppress_skip_warnings
from ..readers.papers import Paper, build_paper_text, check_text_length
from ..writers.results import PhraseRecord, RelatedRecord, build_phrase_records
from .language_router import LanguageRouter, RoutedText, format_fallback_counts

# A vocabulary only grows. Reloading the pipeline at this size bounds it and, unlike a memory
# zone, leaves the tokenizer's cache enabled.
_MAX_LEXEMES = 200_000


class TextResult(NamedTuple):
    keyphrases: list[PhraseRecord]
    error: str = ""
    related: list[RelatedRecord] | None = None
    # The text is valid, and `error` is its skip reason.
    is_skipped: bool = False
    language: str = ""
    # The ranker for `language` replaced the requested pipeline.
    is_fallback: bool = False


class BatchExtractor:
    """Adds the columns `keyphrases`, `error` and `language` to a batch, and returns the same type.

    A batch is a dict of columns, a pandas DataFrame or an Arrow table. The pipeline is loaded
    once in each process, and is not pickled. `config` goes to the component; with `related` in
    it, `related_keyphrases` is added too. The `*_column` arguments name the columns. A batch
    that already has the column `language_column` keeps its own.
    """

    def __init__(
        self,
        component: str | None = None,
        *,
        model: str | None = None,
        text_column: str = "text",
        title_column: str | None = None,
        keyphrases_column: str = "keyphrases",
        error_column: str = "error",
        related_column: str = "related_keyphrases",
        language_column: str = "language",
        **config: Any,
    ) -> None:
        self.text_column = text_column
        self.title_column = title_column
        self._new_columns = {"keyphrases": keyphrases_column, "error": error_column}
        self._new_columns["language"] = language_column
        if config.get("related"):
            self._new_columns["related"] = related_column
        if len(set(self._new_columns.values())) < len(self._new_columns):
            raise ValueError(f"The new columns need different names, not {self._new_columns}.")
        model = model and str(model)
        # The modification time invalidates the cache when a model is saved again at its path.
        config_path = Path(model or "", "config.cfg")
        mtime = config_path.stat().st_mtime_ns if model and config_path.exists() else 0
        self._cache_key = (component, model, json.dumps(config, sort_keys=True), mtime)
        self._has_reported_fallback = False
        # An invalid setting raises here, and not once per row.
        _load_cached_router(*self._cache_key)

    def __call__(self, batch: Any) -> Any:
        new_columns = dict(self._new_columns)
        if new_columns["language"] in _get_column_names(batch):
            del new_columns["language"]
        for part, name in new_columns.items():
            if name in _get_column_names(batch):
                raise ValueError(
                    f"The batch already has a column {name!r}. "
                    f'Rename the new one, as in {part}_column="sasake_{name}".'
                )
        results = self.extract_texts(self._get_texts(batch))
        counts = Counter(result.language for result in results if result.is_fallback)
        if counts and not self._has_reported_fallback:
            self._has_reported_fallback = True
            message = f"In this batch, {format_fallback_counts(counts)}."
            warnings.warn(message, stacklevel=2)
        columns = {
            name: [getattr(result, part) for result in results]
            for part, name in new_columns.items()
        }
        if isinstance(batch, Mapping):
            return {**batch, **columns}
        if hasattr(batch, "assign"):
            return batch.assign(**columns)
        return _append_columns(batch, columns, new_columns)

    def extract_texts(self, texts: Sequence[object]) -> list[TextResult]:
        """Returns one result per item of `texts`. A failure sets `error` of that result only."""
        # Outside the per-row error handling: a model that cannot load fails the job.
        router = _load_cached_router(*self._cache_key)
        with suppress_skip_warnings():
            results = self._extract_rows(router, texts)
        if router.count_lexemes() > _MAX_LEXEMES:
            _load_cached_router.cache_clear()
        return results

    def _extract_rows(self, router: LanguageRouter, texts: Sequence[Any]) -> list[TextResult]:
        try:
            for text in texts:
                if not isinstance(text, str):
                    raise TypeError(f"expected text, not {text!r:.40}")
                check_text_length(text)
            return list(map(self._build_result, router.process_texts(texts)))
        # No exception from a single row may abort a job over millions of rows.
        except Exception as error:
            if len(texts) > 1:
                return [result for text in texts for result in self._extract_rows(router, [text])]
            message = str(error) or type(error).__name__
            return [TextResult([], message, [] if "related" in self._new_columns else None)]

    def _build_result(self, routed: RoutedText) -> TextResult:
        language, doc, is_fallback, reason = routed
        related: list[RelatedRecord] | None = [] if "related" in self._new_columns else None
        if doc is None:
            return TextResult([], reason, related, True, language)
        if related is not None:
            related += [
                {"text": text, "score": score} for text, score in get_related_keyphrases(doc) or ()
            ]
        reason = get_skip_reason(doc) or ""
        phrases = build_phrase_records(doc)
        return TextResult(phrases, reason, related, bool(reason), language, is_fallback)

    def _get_texts(self, batch: Any) -> list[Any]:
        texts = _get_column(batch, self.text_column)
        if self.title_column is None:
            return texts
        rows = zip(_get_column(batch, self.title_column), texts, strict=True)
        return [_join_title_and_text(title, text) for title, text in rows]


@lru_cache(4)
def _load_cached_router(
    component: str | None, model: str | None, config: str, _mtime: int
) -> LanguageRouter:
    return LanguageRouter(component, model, json.loads(config))


def _join_title_and_text(*values: object) -> str | None:
    """Returns None, which is reported as an error, if neither value is a string."""
    title, text = (value if isinstance(value, str) else "" for value in values)
    has_text = any(isinstance(value, str) for value in values)
    return build_paper_text(Paper("", title, text)) if has_text else None


def _get_column_names(batch: Any) -> list[str]:
    return list(getattr(batch, "column_names", batch))


def _get_column(batch: Any, name: str) -> list[Any]:
    if name not in (names := _get_column_names(batch)):
        raise ValueError(f"The batch has no column {name!r}, only {names}. Set text_column.")
    column = batch[name]
    values = column.to_pylist() if hasattr(column, "to_pylist") else column
    return [str(value) if isinstance(value, str) else value for value in values]


def _append_columns(table: Any, columns: dict[str, list[Any]], names: dict[str, str]) -> Any:
    """Uses fixed types, so that a batch without phrases writes the same Parquet schema."""
    import pyarrow as arrow

    text, offsets = arrow.string(), arrow.list_(arrow.list_(arrow.int64()))
    phrase = arrow.struct(
        {"text": text, "key": text, "score": arrow.float64(), "mentions": offsets}
    )
    related = arrow.struct({"text": text, "score": arrow.float64()})
    types = {"keyphrases": arrow.list_(phrase), "related": arrow.list_(related)}
    for part, name in names.items():
        table = table.append_column(name, arrow.array(columns[name], types.get(part, text)))
    return table
