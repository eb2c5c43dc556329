"""Adds a column to CSV or TSV, or appends to an existing one. All other characters are kept."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice

from ...readers.delimited import split_rows
from ...readers.detection import Header, count_paper_parts
from ...readers.fields import FieldNames
from ..escaping import escape_cell
from .additions import LINE_END_PATTERN, AdditionsByLine, build_cell_suffix, find_column


def patch_delimited(
    header: Header,
    separator: str,
    column_name: str,
    fields: FieldNames,
    lines: Iterable[str],
    additions: AdditionsByLine,
) -> Iterator[str]:
    """Yields `lines` with `additions` in `column_name`, and cells joined by `separator`."""
    lines = iter(lines)
    yield from islice(lines, header.line_index)
    names, column = header.names, None
    for number, raw, cells in _iter_raw_rows(lines, header):
        if not cells:
            yield raw
            continue
        row = _Row(raw, cells, header.separator, separator)
        addition = additions.get(number)
        # Concatenated exports have one header each.
        is_header = number == header.line_index + 1 or cells == names
        if is_header or (not addition and count_paper_parts(cells, fields) > 1):
            names, column = cells, find_column(cells, column_name, fields)
            if column is None:
                row.insert_cell(len(names), column_name)
        elif column is not None:
            if addition:
                cell = "".join(cells[column : column + 1])
                row.extend_cell(column, build_cell_suffix(cell, addition[0]))
        elif addition or len(cells) == len(names):
            row.insert_cell(len(names), build_cell_suffix("", addition[0]) if addition else "")
        yield str(row)


def _iter_raw_rows(lines: Iterator[str], header: Header) -> Iterator[tuple[int, str, list[str]]]:
    """Yields the line number, raw text and cells of each row. Other text has no cells."""
    pending: deque[str] = deque()

    def iter_normalized_lines() -> Iterator[str]:
        for line in lines:
            pending.append(line)
            yield LINE_END_PATTERN.sub("\n", line.replace("\ufeff", ""))

    def pop_lines(line_count: int) -> str:
        return "".join(pending.popleft() for _ in range(line_count))

    yield header.line_index + 1, next(lines), header.names
    number = header.line_index + 2
    rows = split_rows(iter_normalized_lines(), header.separator, header.names, "", number)
    for location, cells in rows:
        if isinstance(cells, list):
            start, line_count = int(location[1:]), 1 + sum(cell.count("\n") for cell in cells)
            yield number, pop_lines(start - number), []
            yield start, pop_lines(line_count), cells
            number = start + line_count
    yield number, pop_lines(len(pending)), []


class _Row:
    """The raw cells of a row, including their quotation marks."""

    def __init__(self, raw: str, cells: list[str], old_separator: str, separator: str) -> None:
        text = raw.rstrip("\r\n")
        self._line_end, self._separator = raw[len(text) :], separator
        pieces = iter(text.split(old_separator))
        cells = [old_separator.join(islice(pieces, c.count(old_separator) + 1)) for c in cells]
        self._is_fully_quoted = all(_is_quoted(cell) for cell in cells if cell)
        if separator != old_separator:
            cells = [_quote_cell(c) if separator in c and not _is_quoted(c) else c for c in cells]
        self._cells = cells

    def __str__(self) -> str:
        return self._separator.join(self._cells) + self._line_end

    def insert_cell(self, index: int, text: str) -> None:
        self._cells += [""] * (index - len(self._cells))
        if text and (self._is_unsafe(text := escape_cell(text)) or self._is_fully_quoted):
            text = _quote_cell(text)
        self._cells.insert(index, text)

    def extend_cell(self, index: int, text: str) -> None:
        if not text:
            return
        self._cells += [""] * (index + 1 - len(self._cells))
        cell = self._cells[index]
        text = text if cell.strip(' "') else escape_cell(text)
        if _is_quoted(cell):
            self._cells[index] = cell[:-1] + text.replace('"', '""') + '"'
        else:
            self._cells[index] = _quote_cell(cell + text) if self._is_unsafe(text) else cell + text

    def _is_unsafe(self, text: str) -> bool:
        return self._separator in text or '"' in text


def _is_quoted(cell: str) -> bool:
    cell = cell.lstrip("\ufeff ")
    return len(cell) > 1 and cell[0] == cell[-1] == '"'


def _quote_cell(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'
