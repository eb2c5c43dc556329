"""Reads the saved results of `sasake extract` without loading a model."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain, groupby
from typing import Any, NamedTuple

from ..readers.document_types import DOCUMENT_TYPES
from ..readers.fields import FieldNames
from ..readers.metadata import Metadata, parse_metadata
from ..readers.papers import InputFailure, Paper
from ..writers.formats import METADATA_COLUMNS
from ..writers.results import PaperResult

_RESULT_FIELDS = {"id", *METADATA_COLUMNS, "keyphrases", "related_keyphrases", "text"}
_EMPTY_METADATA: dict[str, Any] = {
    "authors": [],
    "venue": "",
    "document_type": "",
    "citation_count": None,
}
_FILTERS = {"top_n", "min_score", "stop_phrases"}
_RECORD_POSITION = re.compile(r"(?::|, record | )\d+$")


class SavedResult(NamedTuple):
    """A result read from a file. `as_paper` is set if it could also be an unlabelled paper."""

    location: str
    result: PaperResult
    as_paper: Paper | None = None


class ResultFieldNames(FieldNames):
    """Makes the readers return a `SavedResult` for each record that is a result."""

    def locate_parts(self, names: Iterable[str]) -> dict[str, list[str]]:
        names = tuple(names)
        return {**super().locate_parts(names), "results": ["keyphrases"] * ("keyphrases" in names)}

    def get_missing_field_error(self, located: Mapping[str, list[str]]) -> str | None:
        """A result needs no title, and must not be searched for papers inside it."""
        return None if located["results"] else super().get_missing_field_error(located)

    def build_paper(self, record: Any, default_id: str, location: str) -> Any:
        if not _is_result(record):
            return FieldNames(*self).build_paper(record, default_id, location)
        saved = parse_saved_result(record, default_id, location)
        if record["keyphrases"] or isinstance(saved, InputFailure):
            return saved
        paper = FieldNames(*self).build_paper(record, default_id, location)
        if isinstance(paper, InputFailure):
            return saved
        # A result's text starts with its title.
        text, title = saved.result.text, saved.result.paper.title.strip()
        return paper if text and not text.startswith(title) else saved._replace(as_paper=paper)


def resolve_unlabelled_records(items: Iterable[Any]) -> Iterator[Any]:
    """Yields `items`. A record with `keyphrases: []` becomes a paper if its file has no results."""
    for _, file_items in groupby(items, lambda item: _RECORD_POSITION.sub("", item.location)):
        pending, has_results = [], False
        for item in file_items:
            pending.append(item)
            if not isinstance(item, SavedResult) or item.as_paper is None:
                has_results = isinstance(item, SavedResult)
                break
        for item in chain(pending, file_items):
            is_unlabelled = isinstance(item, SavedResult) and not has_results
            yield (item.as_paper or item) if is_unlabelled else item


def parse_saved_result(
    record: Mapping[str, Any], default_id: str, location: str
) -> SavedResult | InputFailure:
    """Converts `record` to a result, or to a failure at `location` if a keyphrase is malformed."""
    for phrase in record["keyphrases"]:
        if not _is_phrase(phrase):
            reason = "a keyphrase needs text, key, score and mentions, as sasake extract writes it"
            return InputFailure(location, f"{reason}, not {phrase!r:.60}")
    strings = {name: value for name, value in record.items() if isinstance(value, str)}
    title, doi, text = (strings.get(name, "") for name in ("title", "doi", "text"))
    # pandas writes 2020.0 if the column has missing values.
    year = str(record.get("year")).removesuffix(".0")
    paper = Paper(
        str(record.get("id", default_id)),
        title,
        keywords=_get_list_field(record, "author_keywords", str),
        location=location,
        year=int(year) if len(year) == 4 and year.isdecimal() else None,
        doi=doi,
        **_get_metadata(record),
    )
    related = _get_list_field(record, "related_keyphrases", dict)
    return SavedResult(location, PaperResult(paper, text, record["keyphrases"], related))


def _get_metadata(record: Mapping[str, Any]) -> Metadata:
    """Skips parsing, a third of the reading time, if `record` is as `sasake extract` wrote it."""
    values: Any = {name: record.get(name, default) for name, default in _EMPTY_METADATA.items()}
    authors, venue, document_type, count = values.values()
    is_parsed = (
        record.keys() <= _RESULT_FIELDS
        and isinstance(authors, list)
        and all(isinstance(text, str) and text for text in authors)
        and isinstance(venue, str)
        and document_type in ("", *DOCUMENT_TYPES)
        and (count is None or type(count) is int)
    )
    return values if is_parsed else parse_metadata(record)


def _get_list_field(record: Mapping[str, Any], name: str, item_type: type) -> list[Any]:
    values = record.get(name)
    return [v for v in values if isinstance(v, item_type)] if isinstance(values, list) else []


def build_result_filter(config: Mapping[str, Any]) -> Callable[[PaperResult], PaperResult]:
    """Returns a function that applies `min_score`. Raises for controls that need a model."""
    if unsupported := sorted(config.keys() - _FILTERS):
        raise ValueError(
            f"These keyphrases are already extracted, so {', '.join(unsupported)} cannot apply. "
            "Give the papers themselves."
        )
    min_score = config.get("min_score") or 0
    return lambda result: result._replace(
        keyphrases=[phrase for phrase in result.keyphrases if phrase["score"] >= min_score]
    )


def _is_result(record: Any) -> bool:
    """Whether `record` is a result. A labelled paper has strings in `keyphrases`, not dicts."""
    if not isinstance(record, Mapping) or not isinstance(record.get("keyphrases"), list):
        return False
    if not record["keyphrases"]:
        return record.keys() <= _RESULT_FIELDS
    return isinstance(first := record["keyphrases"][0], dict) and "key" in first


def _is_phrase(phrase: Any) -> bool:
    try:
        return (
            isinstance(phrase["text"], str)
            and isinstance(phrase["key"], str)
            and isinstance(phrase["score"], int | float)
            and all(type(start) is type(end) is int for start, end in phrase["mentions"])
        )
    except (KeyError, TypeError, ValueError):
        return False
