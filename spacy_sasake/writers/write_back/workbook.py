"""Inserts cells into the sheet XML of an .xlsx file, and copies all other ZIP members.

Saving through a library would lose unsupported features, such as charts and shapes.
"""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator, Mapping
from typing import IO, Any
from xml.sax.saxutils import escape

from openpyxl.reader.excel import ExcelReader
from openpyxl.utils import column_index_from_string, get_column_letter

from ...readers.detection import MAX_HEADER_LINES, find_header_in_rows
from ...readers.fields import FieldNames
from ...readers.tables import build_missing_header_error
from ..escaping import replace_control_characters
from .additions import AdditionsByLine, build_cell_suffix, find_column

_ELEMENT = (
    r"<(?P<prefix>(?:\w+:)?){0}(?P<attributes>\s[^>]*?)?(?:/>|>(?P<content>.*?)</(?P=prefix){0}>)"
)
_ROW, _CELL = (re.compile(_ELEMENT.format(name), re.DOTALL) for name in ("row", "c"))
_REFERENCE = re.compile(r"""\sr=["']([A-Z]*)(\d+)""")
_STYLE = re.compile(r"""\ss=["']\d+["']""")
_SPANS = re.compile(r"""\sspans=["'][^"']*["']""")
_LAST_COLUMN = re.compile(r"""(<(?:\w+:)?dimension ref=["'][A-Z]+\d+:)([A-Z]+)""")
_FORMULA = object()


def patch_workbook(
    content: bytes,
    name: str,
    fields: FieldNames,
    by_sheet: Mapping[str, AdditionsByLine],
    output: IO[bytes],
) -> None:
    """Writes the workbook `content` to `output`, with `by_sheet` added in the column `name`."""
    with warnings.catch_warnings(action="ignore"):  # about styles and extensions
        reader = ExcelReader(io.BytesIO(content), read_only=True, keep_links=False, rich_text=True)
        reader.read()
        changes = {
            link.target: _compute_changes(reader.wb[sheet.name], name, fields, by_sheet[sheet.name])
            for sheet, link in reader.parser.find_sheets()
            if sheet.name in by_sheet
        }
    with zipfile.ZipFile(io.BytesIO(content)) as old, zipfile.ZipFile(output, "w") as new:
        for member in old.infolist():
            data = old.read(member)
            if member.filename in changes:
                data = _patch_sheet(data.decode(), *changes[member.filename]).encode()
            new.writestr(member, data)


def _compute_changes(
    sheet: Any, name: str, fields: FieldNames, additions: AdditionsByLine
) -> tuple[int, dict[int, str]]:
    """Returns the target column and its new cell texts by row. Both are 1-based."""
    sheet.reset_dimensions()
    rows = [[_FORMULA if c.data_type == "f" else c.value for c in row] for row in sheet.iter_rows()]
    head = [["" if v is None else str(v) for v in row] for row in rows[:MAX_HEADER_LINES]]
    if (header := find_header_in_rows(head, fields)) is None:
        raise build_missing_header_error(fields)
    texts = {}
    if (index := find_column(header.names, name, fields)) is None:
        index = max(n for row in rows for n, value in enumerate(row, 1) if value is not None)
        texts[header.line_index + 1] = name
    for number, (addition,) in additions.items():
        row = rows[number - 1]
        cell = "" if index >= len(row) or row[index] is None else row[index]
        if not isinstance(cell, str):
            message = f"Row {number} has more than plain text under {name!r}."
            raise ValueError(f"{message} Give --add-column a new name.")
        if suffix := build_cell_suffix(cell, addition):
            texts[number] = cell + suffix
    return index + 1, texts


def _patch_sheet(xml: str, column: int, texts: dict[int, str]) -> str:
    chunks, offset = [], 0
    for number, row in _enumerate_elements(_ROW, xml):
        if number in texts:
            chunks += [xml[offset : row.start()], _patch_row(row, number, column, texts[number])]
            offset = row.end()

    def extend_dimension(last: re.Match[str]) -> str:
        return last[1] + get_column_letter(max(column, column_index_from_string(last[2])))

    return _LAST_COLUMN.sub(extend_dimension, "".join(chunks) + xml[offset:], count=1)


def _patch_row(row: re.Match[str], number: int, column: int, text: str) -> str:
    prefix, content, style = row["prefix"], row["content"] or "", ""
    start = end = 0
    for index, cell in _enumerate_elements(_CELL, content):
        if index < column:
            start = end = cell.end()
        elif index == column:
            start, end = cell.span()
            style = "".join(_STYLE.findall(cell["attributes"] or ""))
    # An inline string is never taken for a formula.
    new = (
        f'<{prefix}c r="{get_column_letter(column)}{number}"{style} t="inlineStr"><{prefix}is>'
        f'<{prefix}t xml:space="preserve">{escape(replace_control_characters(text))}</{prefix}t>'
        f"</{prefix}is></{prefix}c>"
    )
    # `spans` is an optional hint at the row's width.
    attributes = _SPANS.sub("", row["attributes"] or "")
    return f"<{prefix}row{attributes}>{content[:start]}{new}{content[end:]}</{prefix}row>"


def _enumerate_elements(element: re.Pattern[str], xml: str) -> Iterator[tuple[int, re.Match[str]]]:
    """Yields the rows or cells of `xml` with their 1-based indices, which default to
    consecutive."""
    number = 0
    for match in element.finditer(xml):
        if reference := _REFERENCE.search(match["attributes"] or ""):
            number = column_index_from_string(reference[1]) if reference[1] else int(reference[2])
        else:
            number += 1
        yield number, match
