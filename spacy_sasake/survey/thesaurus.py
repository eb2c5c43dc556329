"""Reads and writes VOSviewer's thesaurus format."""

import csv
import os
from collections.abc import Mapping
from pathlib import Path
from typing import IO

from ..readers.source import Source, open_decompressed
from ..writers.escaping import escape_cell

_HEADER = ["label", "replace by"]


def read_thesaurus(path: str | os.PathLike[str], encoding: str | None = None) -> dict[str, str]:
    """Maps each label of the file at `path` to its replacement, which is "" to drop the label."""
    try:
        with Path(path).open("rb") as file:
            source = Source(os.fspath(path), open_decompressed(file), encoding=encoding)
            lines = list(source.iter_lines())
        if message := source.find_decoding_error("".join(lines)):
            raise ValueError(message)
        return _parse_lines(lines)
    except (ValueError, csv.Error) as error:
        raise ValueError(f"{path}: {error}") from error


def write_thesaurus(thesaurus: Mapping[str, str], output: IO[str]) -> None:
    writer = csv.writer(output, delimiter="\t", lineterminator="\n")
    writer.writerows([_HEADER, *(map(escape_cell, entry) for entry in thesaurus.items())])


def _parse_lines(lines: list[str]) -> dict[str, str]:
    header_index, separator, columns = _find_header(lines)
    thesaurus: dict[str, str] = {}
    for line_number, line in enumerate(lines[header_index + 1 :], header_index + 2):
        cells = dict(enumerate(_split_cells(line, separator)))
        label, replacement = (cells.get(column, "") for column in columns)
        if replacement and not label:
            raise ValueError(f"line {line_number} has the replacement {replacement!r} but no label")
        if label and (previous := thesaurus.setdefault(label, replacement)) != replacement:
            values = f"{previous!r} and {replacement!r}"
            raise ValueError(f"line {line_number}: {label!r} has two replacements, {values}")
    return thesaurus


def _find_header(lines: list[str]) -> tuple[int, str, list[int]]:
    """Returns the header's line index, its separator, and the indices of its two columns."""
    for index, line in enumerate(lines):
        for separator in "\t,;":
            names = [cell.lower().replace("_", " ") for cell in _split_cells(line, separator)]
            if set(_HEADER) <= set(names):
                return index, separator, [names.index(name) for name in _HEADER]
    raise ValueError("a thesaurus needs the header `label` and `replace by`, separated by a tab")


def _split_cells(line: str, separator: str) -> list[str]:
    cells = (" ".join(cell.split()) for cell in next(csv.reader([line], delimiter=separator), []))
    return [cell[1:] if escape_cell(cell[1:]) == cell else cell for cell in cells]
