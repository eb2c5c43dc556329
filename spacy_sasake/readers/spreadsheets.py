"""Reads every sheet with a header from an Excel workbook."""

import io
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from .archives import open_archive, read_whole_file
from .detection import MAX_HEADER_LINES, OLE_SIGNATURE, find_header_in_rows
from .papers import InputItem, Notice
from .source import Source
from .tables import build_missing_header_error, read_rows

# Includes empty cells, of which a small file can declare billions.
MAX_CELLS = 20_000_000
_EMPTY_ROW_COST = 10
# Excel's escape sequence for a control character.
_ESCAPE = re.compile(r"_x00([01][\dA-F])_")

Sheet = tuple[str, Iterable[Sequence[Any]]]


def read_workbook(source: Source) -> Iterator[InputItem]:
    content = read_whole_file(source)
    is_xls = content.getbuffer()[:4] == OLE_SIGNATURE
    record_count = cell_count = 0
    skipped = []

    def format_rows(rows: Iterable[Sequence[Any]]) -> Iterator[list[str]]:
        nonlocal cell_count
        for row in rows:
            if (cell_count := cell_count + max(len(row), _EMPTY_ROW_COST)) > MAX_CELLS:
                raise ValueError(f"it is over the limit of {MAX_CELLS:,} cells; save it as CSV")
            yield ["" if value is None else _format_cell(value) for value in row]

    has_header = False
    for name, values in _iter_xls_sheets(content) if is_xls else _iter_xlsx_sheets(content):
        rows = format_rows(values)
        head = list(islice(rows, MAX_HEADER_LINES))
        if not (header := find_header_in_rows(head, source.fields)):
            skipped += [repr(name)] * any(map(any, head))
            continue
        has_header, index, names = True, header.line_index, header.names
        below = enumerate(chain(head[index + 1 :], rows), index + 2)
        prefix, padding = f"{source.name}, sheet {name}, row", [""] * len(names)
        located = ((f"{prefix} {n}", row + padding[len(row) :]) for n, row in below if any(row))
        for item in read_rows(source, names, located, record_count):
            record_count += 1
            yield item
    if not has_header:
        raise build_missing_header_error(source.fields)
    if skipped:
        names_text = ", ".join(skipped)
        source.on_notice(Notice(source.name, f"skipped sheets without papers: {names_text}"))


def _format_cell(value: Any) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return _ESCAPE.sub(lambda code: chr(int(code[1], 16)), str(value))


def _iter_xlsx_sheets(content: io.BytesIO) -> Iterator[Sheet]:
    open_archive(content, "xlsx")
    # With defusedxml installed, openpyxl rejects entity declarations.
    import openpyxl

    # openpyxl warns about styles and extensions, which are not read.
    with warnings.catch_warnings(action="ignore"):
        try:
            book = openpyxl.load_workbook(content, read_only=True, data_only=True, keep_links=False)
        except Exception as error:
            raise _build_workbook_error(error) from error
    for sheet in book.worksheets:
        # Some programs declare wrong dimensions, which would truncate the table.
        sheet.reset_dimensions()
        yield sheet.title, _suppress_warnings(sheet.iter_rows(values_only=True))


def _build_workbook_error(error: Exception) -> ValueError:
    return ValueError(f"it is damaged, locked or not a workbook ({error.__cause__ or error!r:.80})")


def _suppress_warnings(rows: Iterator[Sequence[Any]]) -> Iterator[Sequence[Any]]:
    while True:
        with warnings.catch_warnings(action="ignore"):
            batch = list(islice(rows, 100))
        if not batch:
            return
        yield from batch


def _iter_xls_sheets(content: io.BytesIO) -> Iterator[Sheet]:
    """Reads the binary .xls format, which Web of Science's "Excel" export uses."""
    import xlrd

    options = {"logfile": io.StringIO(), "on_demand": True, "ragged_rows": True}
    try:
        book = xlrd.open_workbook(file_contents=content.getvalue(), **options)
    except Exception as error:
        raise _build_workbook_error(error) from error
    for index in range(book.nsheets):
        sheet = book.sheet_by_index(index)
        yield sheet.name, map(sheet.row_values, range(sheet.nrows))
        book.unload_sheet(index)
