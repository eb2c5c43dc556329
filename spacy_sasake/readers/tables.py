"""Reads papers from the rows of a table."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

from . import detection
from .delimited import Row, split_rows
from .detection import MAX_HEADER_LINES, Header, count_paper_parts, find_header, split_cells
from .fields import TEXT_PARTS, FieldNames
from .papers import InputFailure, InputItem, Notice, NotPapersError
from .source import Source, is_oversized_record


def build_missing_header_error(fields: FieldNames) -> NotPapersError:
    expected = " and ".join(repr(name) for name in fields if name) or "a title or abstract column"
    return NotPapersError(
        f"none of the first {MAX_HEADER_LINES} lines is a header with {expected} "
        "(name the columns with --title-field and --abstract-field)"
    )


def read_table(source: Source) -> Iterator[InputItem]:
    lines = source.iter_lines()
    head: list[str] = []
    error = None
    try:
        for line in islice(lines, MAX_HEADER_LINES):
            head.append(line)
            if is_oversized_record(sum(map(len, head))):
                break
    # Defer the error until the preceding rows have been yielded.
    except Exception as read_error:
        error = read_error
    header = find_header(head, source.fields)
    if header is None:
        raise error or build_missing_header_error(source.fields)
    below = chain(head[header.line_index + 1 :], lines)
    rows = split_rows(below, header.separator, header.names, source.name, header.line_index + 2)
    if is_transposed_table(header, head):
        first: Row = (f"{source.name}:{header.line_index + 1}", header.names)
        yield from _read_transposed_rows(source, chain([first], rows))
    else:
        yield from read_rows(source, header.names, rows)
    if error:
        raise error


def read_rows(
    source: Source, names: list[str], rows: Iterable[Row], number: int = 0
) -> Iterator[InputItem]:
    """Yields an item per record in `rows`. `number` is the count of the file's earlier records."""
    text_columns = _find_text_columns(names, source.fields)
    for location, row in rows:
        if isinstance(row, str):
            number += 1
            yield InputFailure(location, row)
        elif row == names or not any(map(str.strip, row)):
            continue
        # Concatenated exports may have different columns.
        elif not text_columns.isdisjoint(row) and count_paper_parts(row, source.fields) > 1:
            names, text_columns = row, _find_text_columns(row, source.fields)
        elif _is_comment_row(row) and names[0] not in text_columns:
            source.on_notice(Notice(location, f"skipped a row that is not a record: {row[0]!r}"))
        else:
            number += 1
            record = dict(zip(names, chain(row, [""] * len(names)), strict=False))
            if "".join(row[len(names) :]).strip() or text_columns.isdisjoint(names[: len(row)]):
                message = f"the row has {len(row)} cells, and the header {len(names)}"
                yield InputFailure(location, message)
            else:
                yield source.build_paper(record, number, location)


def _is_comment_row(row: list[str]) -> bool:
    """Whether `row` is only a short phrase, such as a group heading or a footer."""
    is_phrase = len(row[0]) < 100 and " " in row[0].strip()
    return is_phrase and not any(row[1:]) and set(row[0]).isdisjoint(detection.SEPARATORS)


def _find_text_columns(names: list[str], fields: FieldNames) -> set[str]:
    """Returns the names that identify a header's text columns. Raises for a duplicate column."""
    located = fields.locate_parts(names)
    for part in ("id", *TEXT_PARTS):
        columns = located[part]
        if len(set(columns)) < len(columns) and (part != "id" or columns[0] == columns[1]):
            raise ValueError(f"two columns have the {part}'s name, {columns[0]!r}; rename one")
    current = (name for part in TEXT_PARTS for name in located[part])
    return {*current, "title", "Title", "abstract", "Abstract"}


def is_transposed_table(header: Header, head: list[str]) -> bool:
    """Whether each row is a field's name and values, as in Embase's default export."""
    names = {name for line in head for name in split_cells(line, header.separator)[:1]}
    return header.names[0] == "TITLE" and bool(names & {"AUTHOR NAMES", "SOURCE", "ABSTRACT"})


def _read_transposed_rows(source: Source, rows: Iterable[Row]) -> Iterator[InputItem]:
    record: dict[str, list[str]] = {}
    number, start = 0, ""
    for location, row in chain(rows, [("", ["TITLE"])]):
        if isinstance(row, str):
            yield InputFailure(location, row)
        elif row[:1] == ["TITLE"]:
            if record:
                yield source.build_paper(record, number, start)
            record, number, start = {"TITLE": row[1:]}, number + 1, location
        elif row:
            record[row[0]] = row[1:]
