"""The output formats. Each formats results incrementally, so that a run can be resumed."""

import csv
import io
import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import IO, Any, NamedTuple

from ..readers.papers import Paper
from .escaping import escape_cell, sanitize_line
from .results import PaperResult, get_paper_metadata

_FORMATS_BY_EXTENSION = {
    "jsonl": "jsonl",
    "ndjson": "jsonl",
    "json": "json",
    "csv": "csv",
    "tsv": "tsv",
    "txt": "table",
    "html": "html",
    "htm": "html",
    "bib": "bib",
    "ris": "ris",
    "nbib": "ris",
    "enw": "ris",
    "xlsx": "xlsx",
}
PHRASE_COLUMNS = ["id", "rank", "keyphrase", "key", "score", "mentions"]
BASIC_METADATA_COLUMNS = ["title", "year", "doi", "author_keywords"]
# In a table, these follow `related_keyphrases`, so that the other columns keep their indices.
EXTENDED_METADATA_COLUMNS = ["authors", "venue", "document_type", "citation_count", "language"]
METADATA_COLUMNS = BASIC_METADATA_COLUMNS + EXTENDED_METADATA_COLUMNS
TABLE_HEADING, TABLE_EMPTY = "  score  mentions  keyphrase", "  no keyphrases"


class OutputFormat(NamedTuple):
    """The output is `header`, the formatted results joined by `separator`, and `footer`.

    With `assemble_file`, each result is one intermediate line, and it builds the file from them.
    """

    format_result: Callable[[PaperResult], str]
    header: str = ""
    separator: str = ""
    footer: str = ""
    assemble_file: Callable[[Iterable[str], IO[bytes]], None] | None = None

    def format_batch(self, results: Sequence[PaperResult], *, is_first: bool) -> str:
        if not results:
            return ""
        start = self.header if is_first else self.separator
        return start + self.separator.join(map(self.format_result, results))


def detect_output_format(path: Path) -> str | None:
    """Returns the format for the extension of `path`, or None without one. Rejects others."""
    extension = path.suffix.lower().removeprefix(".")
    if extension and extension not in _FORMATS_BY_EXTENSION:
        raise ValueError(
            f"Cannot write a .{extension} file. End its name with .jsonl, .json, .csv, .tsv, "
            ".html or .txt, or give --format."
        )
    return _FORMATS_BY_EXTENSION.get(extension)


def build_table_format(with_text: bool) -> OutputFormat:
    def format_result(result: PaperResult) -> str:
        lines = [sanitize_line(f"{result.paper.id}  {result.paper.title}")]
        lines += [sanitize_line(result.text)] if with_text else []
        lines += [TABLE_HEADING if result.keyphrases else TABLE_EMPTY]
        lines += [
            f"  {phrase['score']:5.2f}  {len(phrase['mentions']):8}  "
            + sanitize_line(phrase["text"] + (f" [{phrase['label']}]" if "label" in phrase else ""))
            for phrase in result.keyphrases
        ]
        lines += [
            f"  {phrase['score']:5.2f}   related  {sanitize_line(phrase['text'])}"
            for phrase in result.related or ()
        ]
        return "\n".join(lines) + "\n\n"

    return OutputFormat(format_result)


def build_jsonl_format(with_text: bool) -> OutputFormat:
    return OutputFormat(lambda result: _format_json(result, with_text) + "\n")


def build_json_format(with_text: bool) -> OutputFormat:
    return OutputFormat(lambda result: _format_json(result, with_text), "[\n", ",\n", "\n]\n")


def _get_metadata(result: PaperResult) -> dict[str, Any]:
    language = {"language": result.language} if result.language else {}
    return get_paper_metadata(result.paper) | language


def _format_json(result: PaperResult, with_text: bool) -> str:
    record = {"id": result.paper.id, **_get_metadata(result), "keyphrases": result.keyphrases}
    if result.related is not None:
        record["related_keyphrases"] = result.related
    if with_text:
        record["text"] = result.text
    return json.dumps(record)


def build_delimited_format(
    separator: str, with_text: bool, *, with_related: bool, is_file: bool, with_label: bool = False
) -> OutputFormat:
    """Builds CSV or TSV with a row per phrase, or one row for a paper without phrases."""
    related_columns = ["related_keyphrases"] * with_related
    metadata_columns = BASIC_METADATA_COLUMNS + related_columns + EXTENDED_METADATA_COLUMNS

    def format_rows(rows: Iterable[Iterable[object]]) -> str:
        csv.writer(text := io.StringIO(), delimiter=separator).writerows(rows)
        return text.getvalue()

    def format_result(result: PaperResult) -> str:
        paper, values = result.paper, _get_metadata(result)
        values["related_keyphrases"] = [phrase["text"] for phrase in result.related or ()]
        metadata = [_format_cell(values.get(name, "")) for name in metadata_columns]
        paper_id, text, *metadata = map(escape_cell, [paper.id, result.text * with_text, *metadata])
        phrases: list[list[object]] = [
            [
                rank,
                escape_cell(phrase["text"]),
                escape_cell(phrase["key"]),
                phrase["score"],
                " ".join(f"[{start},{end}]" for start, end in phrase["mentions"]),
            ]
            for rank, phrase in enumerate(result.keyphrases, 1)
        ]
        labels = [escape_cell(phrase.get("label", "")) for phrase in result.keyphrases] or [""]
        empty_cells: list[object] = [""] * 5
        return format_rows(
            [
                paper_id,
                *cells,
                *["" if index else text] * with_text,
                *metadata,
                *[label] * with_label,
            ]
            for index, (cells, label) in enumerate(
                zip(phrases or [empty_cells], labels, strict=True)
            )
        )

    header = PHRASE_COLUMNS + ["text"] * with_text + metadata_columns + ["label"] * with_label
    # Excel reads a file as UTF-8 only after a byte order mark.
    return OutputFormat(format_result, "\ufeff" * is_file + format_rows([header]))


def _format_cell(value: object) -> str:
    return "; ".join(value) if isinstance(value, list) else str(value)


def build_buffered_format(
    write: Callable[[Iterable[PaperResult], IO[str]], object],
) -> OutputFormat:
    """Builds a format that buffers results as JSON lines, and calls `write` with all of them."""

    def assemble_file(lines: Iterable[str], output: IO[bytes]) -> None:
        text = io.TextIOWrapper(output, "utf-8", errors="replace", newline="")
        try:
            write(parse_buffered_results(lines), text)
        finally:
            text.detach()

    return OutputFormat(serialize_result, assemble_file=assemble_file)


def serialize_result(result: PaperResult) -> str:
    return json.dumps(result) + "\n"


def parse_buffered_results(lines: Iterable[str]) -> Iterator[PaperResult]:
    """Inverts `serialize_result` for each of `lines`."""
    return (PaperResult(Paper(*paper), *rest) for paper, *rest in map(json.loads, lines))
