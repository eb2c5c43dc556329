"""Writes the topics, and the removed duplicates, as CSV, TSV or an Excel workbook."""

import csv
import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO, Any

from ..writers.destination import Destination
from ..writers.escaping import escape_cell, replace_control_characters
from .collection import Survey, Topic
from .tables import describe_counts

# Excel reads a file as UTF-8 only after a byte order mark.
DELIMITED_ENCODING = "utf-8-sig"

_TOPIC_COLUMNS = [
    *("keyphrase", "key", "papers", "share", "mean_year", "trend", "q_value", "variants"),
    *("keyphrase_papers", "mention_papers", "authors", "venues", "most_cited"),
]
_RECORD_COLUMNS = ("id", "title", "year", "doi", "location")
_MAX_SHEET_ROWS = 1_048_576
_TEXT_COLUMN_WIDTH = 36

Row = Sequence[Any]


def write_topic_rows(
    survey: Survey, topics: Iterable[Topic], format_name: str, output: IO[str]
) -> None:
    """Writes `_TOPIC_COLUMNS` and a paper count per year. A workbook also explains the counts."""
    summary: list[Row] = [("item", "value"), *describe_counts(survey).items()]
    sheets = {
        "Topics": _iter_topic_rows(survey, topics),
        "Counts": [*summary, *survey.record_counts.items()],
    }
    _write_sheets(sheets, format_name, output)


def write_duplicates(survey: Survey, path: Path) -> None:
    """Writes each removed record beside the one kept, in the format that `path` names, or CSV."""
    header = [f"{role}_{name}" for role in ("removed", "kept") for name in _RECORD_COLUMNS]
    rows = [
        [getattr(r, name) for r in pair for name in _RECORD_COLUMNS] for pair in survey.duplicates
    ]
    destination = Destination(path)
    with destination.open_stream(DELIMITED_ENCODING) as output:
        _write_sheets({"Duplicates": [header, *rows]}, path.suffix[1:].lower(), output)
        destination.commit_output(keep_backup=False)


def _iter_topic_rows(survey: Survey, topics: Iterable[Topic]) -> Iterator[Row]:
    yield [*_TOPIC_COLUMNS, *survey.by_year]
    zeros = dict.fromkeys(survey.by_year, 0)
    for topic in topics:
        yield [
            topic.keyphrase,
            topic.key,
            topic.papers,
            float(f"{topic.share:.3g}"),
            topic.mean_year and round(topic.mean_year, 1),
            topic.trend,
            topic.q_value and float(f"{topic.q_value:.3g}"),
            " | ".join(topic.variants),
            topic.keyphrase_papers,
            topic.mention_papers,
            " | ".join([f"{name} ({count})" for name, count in topic.authors]),
            " | ".join([f"{name} ({count})" for name, count in topic.venues]),
            " | ".join([f"{title or name} ({count})" for name, title, count in topic.most_cited]),
            *(zeros | topic.by_year).values(),
        ]


def _write_sheets(sheets: Mapping[str, Iterable[Row]], format_name: str, output: IO[str]) -> None:
    """Writes all `sheets` as a workbook, or the first as delimited text."""
    if format_name == "xlsx":
        output.buffer.write(_build_workbook(sheets))  # type: ignore[attr-defined]
        return
    writer = csv.writer(output, delimiter="\t" if format_name == "tsv" else ",")
    for row in next(iter(sheets.values())):
        writer.writerow([escape_cell(v) if v and isinstance(v, str) else v for v in row])


def _build_workbook(sheets: Mapping[str, Iterable[Row]]) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    def build_text_cell(sheet: Any, text: str) -> Any:
        cell = WriteOnlyCell(
            sheet, replace_control_characters(text.encode(errors="replace").decode())
        )
        cell.data_type = "s"  # openpyxl takes "=A1" for a formula, and "#N/A" for an error
        return cell if text else None

    workbook = Workbook(write_only=True)
    for title, rows in sheets.items():
        sheet = workbook.create_sheet(title)
        sheet.freeze_panes = "B2"
        sheet.column_dimensions["A"].width = sheet.column_dimensions["B"].width = _TEXT_COLUMN_WIDTH
        for index, row in enumerate(rows):
            if index == _MAX_SHEET_ROWS:
                raise ValueError(
                    f"A sheet may have {index:,} rows. Give --min-papers, or write CSV."
                )
            sheet.append([build_text_cell(sheet, v) if isinstance(v, str) else v for v in row])
    workbook.save(content := io.BytesIO())
    return content.getvalue()
