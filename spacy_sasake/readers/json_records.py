"""Reads JSON and JSON Lines, including the wrapper objects of database APIs."""

import json
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from .fields import FieldNames
from .papers import InputFailure, InputItem, NotPapersError, format_error
from .source import RECORD_SIZE_MESSAGE, Source, is_oversized_record

# Finding an error's line takes a pass over the text.
MAX_SYNTAX_ERRORS = 100
_MAX_DEPTH = 4
_SAMPLE_SIZE = 100
# A record of our own results may have only this field.
_RESULT_FIELD = "keyphrases"
_LIST_NAMES = ("items", "papers", "results", "records", "data", "articles", "works", "documents")
_REFERENCE_FIELDS = frozenset({"reference", "references", "citations"})
# Matches a value that spans several lines.
_MULTILINE_VALUE = re.compile(
    r"\s*((```|//).*\n\s*)*(\[\s*\{|\{[ \t]*\n|\{.*[,:\[{][ \t]*\n\s*[\"\[])"
)
_JSON_LINES = re.compile(r"\s*\{.*\}[ \t]*\n\s*\{")
# A comment or a Markdown code fence.
_COMMENT = r"(?:```|//).*"
_COMMENT_LINE = re.compile(rf"\s*(?:{_COMMENT})?\s*")
_IGNORED = re.compile(rf"(?:[\s,]|{_COMMENT})*+")
_DECODER = json.JSONDecoder(strict=False)

# A value or an `InputFailure`, and its line number in JSON Lines.
ParsedValue = tuple[Any, int | None]


def read_json(source: Source) -> Iterator[InputItem]:
    """Also reads JSON Lines, which KP20k and arXiv store with the extension .json."""
    is_lines = _JSON_LINES.match(source.peek_text())
    return _build_papers(source, _parse_lines(source) if is_lines else _parse_document(source))


def read_json_lines(source: Source) -> Iterator[InputItem]:
    is_multiline = _MULTILINE_VALUE.match(source.peek_text())
    return _build_papers(source, _parse_document(source) if is_multiline else _parse_lines(source))


def _build_papers(source: Source, values: Iterator[ParsedValue]) -> Iterator[InputItem]:
    record_number = 0
    for value, line in _require_papers(source, values) if source.is_from_directory else values:
        records = _find_records(value, source.fields)
        for record in [value] if records is None else records:
            record_number += 1
            location = f"{source.name}:{line}" if line else f"{source.name}, record {record_number}"
            is_failure = isinstance(record, InputFailure)
            yield record if is_failure else source.build_paper(record, record_number, location)


def _require_papers(source: Source, values: Iterator[ParsedValue]) -> Iterator[ParsedValue]:
    """Raises `NotPapersError` for files such as settings or logs. Invalid JSON is judged by
    keys."""
    keys = set(re.findall(r'"([^"\n]{1,50})"\s*:', source.peek_text()))
    has_text_field = source.fields.matches_record(dict.fromkeys(keys))
    buffered = []
    sample_size = _SAMPLE_SIZE if has_text_field or _RESULT_FIELD in keys else 0
    for value, line in islice(values, sample_size):
        buffered.append((value, line))
        is_result = isinstance(value, dict) and _RESULT_FIELD in value
        if is_result or isinstance(value, InputFailure) or _find_records(value, source.fields):
            return chain(buffered, values)
    raise NotPapersError("it has no title or abstract field")


def _find_records(value: Any, fields: FieldNames, depth: int = _MAX_DEPTH) -> list[Any] | None:
    """Returns the records that `value` is or contains within `depth` levels, or else None."""
    if isinstance(value, list):
        return value if any(map(fields.matches_record, value)) else None
    if not isinstance(value, dict) or not depth:
        return None
    located = fields.locate_parts(value)
    if not fields.get_missing_field_error(located):
        titles = next((value[name] for name in located["title"] + located["abstract"]), None)
        if isinstance(titles, dict) and all(map(str.isdecimal, titles)):
            return _transpose_columns(value) or [value]
        # A collection may have a title of its own.
        is_paper = any(isinstance(value[n], str) for n in located["abstract"] + located["doi"])
        lists = () if is_paper else filter(value.get, _LIST_NAMES)
        inner = (_find_records(value[name], fields, 0) for name in lists)
        return next(filter(None, inner), [value])
    # A paper without a title is no wrapper, though the papers that it cites have titles.
    if located["doi"] or (located["id"] and not _REFERENCE_FIELDS.isdisjoint(value)):
        return None
    members = {key: _find_records(member, fields, depth - 1) for key, member in value.items()}
    # Objects that are keyed by their ids.
    if len(value) > 1 and all(members.values()) and all(map(fields.matches_record, value.values())):
        return [{"key": key} | record for key, record in value.items()]
    listed = [members[name] for name in _LIST_NAMES if members.get(name)]
    if nested := [record for records in listed or members.values() for record in records or ()]:
        return nested
    # An empty search result.
    return [] if any(value.get(name) == [] for name in _LIST_NAMES) else None


def _transpose_columns(columns: dict[str, Any]) -> list[Any] | None:
    """Converts pandas' default column-oriented JSON to records."""
    if not all(isinstance(column, dict) for column in columns.values()):
        return None
    rows: dict[str, dict[str, Any]] = {}
    for name, column in columns.items():
        for key, cell in column.items():
            rows.setdefault(key, {})[name] = cell
    return list(rows.values())


def _parse_lines(source: Source) -> Iterator[ParsedValue]:
    for line_number, line in enumerate(source.iter_lines(), 1):
        location = f"{source.name}:{line_number}"
        if is_oversized_record(len(line)):
            yield InputFailure(location, RECORD_SIZE_MESSAGE), line_number
        elif line.startswith("{") or not _COMMENT_LINE.fullmatch(line):
            try:
                yield _DECODER.decode(line.rstrip(", \n")), line_number
            except (ValueError, RecursionError) as error:
                yield InputFailure(location, _describe_error(error)), line_number


def _parse_document(source: Source) -> Iterator[ParsedValue]:
    """Yields top-level values, and a list's elements singly to isolate their syntax errors."""
    position = error_count = 0
    is_in_list = False
    with source.read_whole_text() as text:
        while (position := _IGNORED.match(text, position).end()) < len(text):  # type: ignore[union-attr]
            if text[position] == ("]" if is_in_list else "["):
                position, is_in_list = position + 1, not is_in_list
                continue
            try:
                value, position = _DECODER.raw_decode(text, position)
                yield value, None
            except (ValueError, RecursionError) as error:
                offset = getattr(error, "pos", position)
                line = text.count("\n", 0, offset) + 1
                position = _find_next_record(text, position)
                suffix = " (the rest is not read)" * (not position and text.find('"', offset) > 0)
                yield InputFailure(f"{source.name}:{line}", _describe_error(error) + suffix), None
                if not position:
                    return
                if (error_count := error_count + 1) == MAX_SYNTAX_ERRORS:
                    message = f"it is over the limit of {error_count} syntax errors"
                    raise ValueError(message) from error
        if is_in_list:
            raise ValueError("not valid JSON: the list is cut short")


def _find_next_record(text: str, start: int) -> int:
    """Returns the offset of the next line with "{" at the indentation of `start`, or else 0."""
    indent = text[text.rfind("\n", 0, start) + 1 : start]
    return 0 if indent.strip() else text.find(f"\n{indent}{{", start) + 1


def _describe_error(error: Exception) -> str:
    if isinstance(error, RecursionError):
        return "the JSON is nested too deeply"
    return f"not valid JSON: {getattr(error, 'msg', format_error(error))}"
