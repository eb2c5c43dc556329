"""Detects a file's format, dialect or table header from its content, without importing a reader."""

import csv
import re
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from .fields import AUXILIARY_PARTS, FieldNames
from .source import MAX_LINE_CHARACTERS, Source
from .text_cleaning import remove_invisible_characters

OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"
MAX_HEADER_LINES = 50
SEPARATORS = "\t,;|"
XML_SIGNATURES = {
    "PubMed": r"<Pubmed(Book)?Article(Set)?[\s>]",
    "JATS": r"<article-meta[\s>]",
    "EndNote": r"<ref-type[\s>]",
    "TEI": r"<teiHeader[\s>]",
    "arXiv": r"<id>https?://arxiv\.org/",
    "OAI-PMH": r"<(\w+:)?OAI-PMH[\s>]|<header>\s*<identifier>oai:",
}
_MAX_HEADER_CHARACTERS = 100_000
_PREFIX_PATTERNS = {
    "json": r'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:',
    "tex": r"(\s*+%.*)*+\s*\\(documentclass|documentstyle|RequirePackage|pdfoutput)\b",
}
_BIBTEX_ENTRY = re.compile(r"(?mi)^[ \t]*@(\w+ ?\{[^,\n]*,(\s*+%.*)*+\s*[\w-]+\s*=|string ?\{)")
# The length of the banner that an export may have before its first record.
_MAX_PREAMBLE_CHARACTERS = 1000


class Header(NamedTuple):
    part_count: int
    line_index: int
    separator: str
    names: list[str]


class Dialect(NamedTuple):
    name: str
    # Matches a record's first line and the next tag.
    signature: str
    line_pattern: re.Pattern[str]
    first_tag: str
    last_tag: str | None = None


_RIS_TAG = re.compile(r"\s{0,8}([A-Z][A-Z\d])(?: {1,3}|\t)[-–](?:\s|$|(?<=  -))(.*)")
_WOS_TAG = re.compile(r"([A-Z][A-Z\d])(?: |$)(.*)")
DIALECTS = (
    Dialect("RIS", r"[ \t]{0,8}TY\s{1,3}[-–].*\n\s*[A-Z][A-Z\d]\s{1,3}[-–]", _RIS_TAG, "TY", "ER"),
    Dialect(
        "PubMed",
        r"(PMID|OWN )[-–] .*\n+[A-Z]{2,4} *[-–] ",
        re.compile(r"(?=.{4}[-–])([A-Z]{2,4}) *[-–](?: |$)(.*)"),
        "PMID",
    ),
    Dialect("Web of Science", r"PT [A-Z] *\n+[A-Z][A-Z\d] ", _WOS_TAG, "PT", "ER"),
    Dialect("RefWorks", r"RT [A-Z].*\n+(SR|A1|T1|ID) ", _WOS_TAG, "RT"),
    Dialect("EndNote", r"%0 [A-Z].*\n+%\S ", re.compile(r"(%\S)(?: |$)(.*)"), "%0"),
)


def detect_format(source: Source) -> str:
    """Returns the key of `formats.READERS` for the content of `source`. Consumes no input."""
    start = source.binary_stream.peek(4)
    if start.startswith(b"%PDF"):
        return "pdf"
    if start.startswith((b"PK\3\4", OLE_SIGNATURE)):
        return "docx" if b"word/" in start else "xlsx"
    head = source.peek_text()[:200_000]
    for extension, pattern in _PREFIX_PATTERNS.items():
        if re.match(pattern, head):
            return extension
    if head.lstrip().startswith("<") and (detect_schema(head) or head.lstrip().startswith("<?xml")):
        return "xml"
    if detect_dialect(head[:_MAX_PREAMBLE_CHARACTERS]):
        return "ris"
    if _BIBTEX_ENTRY.search(head[:_MAX_PREAMBLE_CHARACTERS]):
        return "bib"
    return "csv" if _is_table(head.split("\n")[:MAX_HEADER_LINES], source) else "txt"


def _is_table(lines: list[str], source: Source) -> bool:
    """Prose may contain "title, abstract, and body", so commas also require a matching row."""
    has_tabs = any("\t" in line for line in lines)
    leading_lines = list(takewhile(lambda line: not line.endswith("."), lines))
    header = find_header(lines if has_tabs else leading_lines, source.fields)
    if header is None or header.part_count < 2:
        return False
    if header.separator == "\t":
        return True
    row = next(filter(str.strip, lines[header.line_index + 1 :]), "")
    if re.match("[a-z]+ ", row) or header.line_index >= len(leading_lines):
        return False
    # A quoted cell may continue on the next line.
    return len(split_cells(row, header.separator)) == len(header.names) or row.count('"') % 2 == 1


def detect_schema(head: str) -> str | None:
    """Returns the key of the first of `XML_SIGNATURES` that occurs in `head`."""
    return next((name for name, regex in XML_SIGNATURES.items() if re.search(regex, head)), None)


def detect_dialect(head: str) -> Dialect | None:
    """Returns the dialect of the first tagged record in `head`."""
    head = remove_invisible_characters(head)
    starts = {m.start(): d for d in DIALECTS if (m := re.search(f"(?m)^{d.signature}", head))}
    return starts[min(starts)] if starts else None


def select_dialect(source: Source) -> Dialect:
    """Defaults to RIS. The extension is ignored, since PubMed's format is often saved as .ris."""
    return detect_dialect(source.peek_text()[:100_000]) or DIALECTS[0]


def split_cells(line: str, separator: str) -> list[str]:
    """Parses one CSV `line`, truncated to `MAX_LINE_CHARACTERS`."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))
    rows = csv.reader([line[:MAX_LINE_CHARACTERS]], delimiter=separator, skipinitialspace=True)
    return next(rows, [])


def count_paper_parts(names: Sequence[str], fields: FieldNames) -> int:
    """Counts the paper parts in the columns `names`. Returns 0 if a required one is missing."""
    located = fields.locate_parts(names)
    if fields.get_missing_field_error(located) or (fields.keywords and not located["keywords"]):
        return 0
    columns = (names for part, names in located.items() if part not in AUXILIARY_PARTS)
    return len({names[0] for names in columns if names})


def find_header(lines: Sequence[str], fields: FieldNames) -> Header | None:
    """Finds the header among the first `lines` of a delimited file, trying every separator."""
    headers = []
    for index, line in enumerate(lines):
        for separator in SEPARATORS if len(line) < _MAX_HEADER_CHARACTERS else "":
            names = split_cells(line, separator)
            # Name matching ignores punctuation, so a line split at a wrong separator could match.
            if len(names) > 1 or set(SEPARATORS).isdisjoint("".join(names)):
                headers.append(Header(count_paper_parts(names, fields), index, separator, names))
    return _select_header(headers)


def find_header_in_rows(rows: Sequence[list[str]], fields: FieldNames) -> Header | None:
    """Finds the header among the first `rows` of a worksheet."""
    headers = [Header(count_paper_parts(row, fields), i, "", row) for i, row in enumerate(rows)]
    return _select_header(headers)


def _select_header(headers: Sequence[Header]) -> Header | None:
    """Prefers the first line with two parts or more, as a concatenated file has several headers."""
    first = next((header.line_index for header in headers if header.part_count > 1), None)
    candidates = (h for h in headers if h.part_count and first in (None, h.line_index))
    return max(candidates, key=lambda header: header.part_count, default=None)
