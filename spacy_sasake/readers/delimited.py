"""Splits CSV and TSV lines into rows. An unbalanced quotation mark invalidates only its row."""

import csv
import re
from collections import deque
from collections.abc import Iterator

from .detection import split_cells
from .source import RECORD_SIZE_MESSAGE, is_oversized_record

# The limit on lines per file that are parsed again after an unclosed quotation mark.
_MAX_REREAD_LINES = 1_000_000
_QUOTED = re.compile(r'"(?:[^"]|"")*+"')

# A row's location, and its cells or an error message.
Row = tuple[str, list[str] | str]


def split_rows(
    lines: Iterator[str], separator: str, names: list[str], file_name: str, line_number: int
) -> Iterator[Row]:
    """Yields the rows below the header `names`. `line_number` is that of the first of `lines`."""
    has_tabs, width = separator == "\t", len(names)
    # Web of Science does not escape quotation marks.
    is_unquoted = has_tabs and "TI" in (name.strip().upper() for name in names)
    buffer = _LineBuffer(lines)
    rows = csv.reader(buffer, delimiter=separator, skipinitialspace=True, strict=True)
    reread_count = 0
    for line in buffer:
        location = f"{file_name}:{line_number}"
        if is_unquoted and line.count("\t") >= width - 1:
            is_oversized = is_oversized_record(len(line))
            yield location, RECORD_SIZE_MESSAGE if is_oversized else _split_at_tabs(line)
        # A pasted table may be enclosed in a Markdown code fence.
        elif not line.startswith("```"):
            try:
                if is_oversized_record(len(line)):
                    raise _RecordSizeError
                buffer.unread_lines(0)
                yield location, next(rows)
            except _RecordSizeError:
                skipped_count = buffer.skip_row()
                last_line = line_number + len(buffer.row_lines) + skipped_count - 1
                yield location, f"{RECORD_SIZE_MESSAGE}, up to line {last_line}"
                line_number += skipped_count
            except csv.Error as error:
                reread_count += len(buffer.row_lines) - 1
                is_full = has_tabs and line.count("\t") == width - 1
                if reread_count < _MAX_REREAD_LINES:
                    index = 1 if is_full else _find_next_row(buffer.row_lines, separator, width)
                    buffer.unread_lines(index)
                last_line = line_number + len(buffer.row_lines) - 1
                if is_full and last_line == line_number:
                    yield location, _split_at_tabs(line)
                else:
                    yield location, f"misplaced quotation mark, up to line {last_line}: {error}"
        line_number += buffer.finish_row()


def _split_at_tabs(line: str) -> list[str]:
    """Splits `line` at every tab, and unquotes the cells that are quoted as a whole."""
    cells = line.rstrip("\n").split("\t")
    return [
        cell[1:-1].replace('""', '"') if cell[:1] == '"' and _QUOTED.fullmatch(cell) else cell
        for cell in cells
    ]


def _find_next_row(lines: list[str], separator: str, width: int) -> int:
    """Returns the index of the first full row after `lines[0]`. Prose can resemble a narrow row."""
    for index, line in enumerate(lines):
        if index and width > 2 and len(split_cells(line, separator)) == width:
            return index
    is_next_row = len(lines) > 1 and width == 2 and len(split_cells(lines[1], separator)) == width
    return 1 if is_next_row else len(lines)


class _RecordSizeError(ValueError):
    """The current row is over `MAX_LINE_CHARACTERS`."""


class _LineBuffer:
    """Line iterator for the CSV parser. It buffers the current row's lines for backtracking."""

    def __init__(self, lines: Iterator[str]) -> None:
        self.row_lines: list[str] = []
        self._lines = lines
        self._pending: deque[str] = deque()
        self._size = 0

    def __iter__(self) -> "_LineBuffer":
        return self

    def __next__(self) -> str:
        self.row_lines.append(self._pending.popleft() if self._pending else next(self._lines))
        self._size += len(self.row_lines[-1])
        if len(self.row_lines) > 1 and is_oversized_record(self._size):
            raise _RecordSizeError
        return self.row_lines[-1]

    def skip_row(self) -> int:
        """Discards lines until the current row's quotation marks balance. Returns their count."""
        quote_count, line_count = sum(line.count('"') for line in self.row_lines), 0
        while quote_count % 2 and (line := next(self._lines, "")):
            quote_count, line_count = quote_count + line.count('"'), line_count + 1
            self._size += len(line)
            is_oversized_record(self._size)
        return line_count

    def unread_lines(self, kept_count: int) -> None:
        self._pending.extendleft(reversed(self.row_lines[kept_count:]))
        del self.row_lines[kept_count:]
        self._size = sum(map(len, self.row_lines))

    def finish_row(self) -> int:
        line_count, self.row_lines, self._size = len(self.row_lines), [], 0
        return line_count
