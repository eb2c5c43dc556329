"""Detects the format of the write-back input, and copies the file with the added keywords."""

import codecs
import io
import os
import re
import shutil
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO

from ...readers.detection import MAX_HEADER_LINES, find_header, select_dialect
from ...readers.fields import FieldNames
from ...readers.formats import get_extension, select_reader
from ...readers.papers import Notice, NotPapersError, Paper, format_error
from ...readers.reading import STDIN
from ...readers.source import Source, open_decompressed
from ...readers.tables import build_missing_header_error, is_transposed_table
from ..escaping import sanitize_line
from ..formats import OutputFormat, parse_buffered_results, serialize_result
from ..results import PaperResult
from .additions import (
    AdditionsByLine,
    KeywordAddition,
    filter_new_phrases,
    find_column,
    is_encodable,
)
from .bibtex import escape_tex, patch_bibtex
from .delimited import patch_delimited
from .tagged import KEYWORD_TAGS, patch_tagged

_KINDS = {"read_bibtex": "bib", "read_tagged": "ris", "read_table": "csv", "read_workbook": "xlsx"}
_LOCATION = re.compile(r"(?:, sheet (.*), row |:)(\d+)")
# No format escapes these, and a thesaurus's replacement may contain them.
_LIST_SEPARATOR = re.compile(r";|\s[·•|]\s")

AdditionsBySheet = dict[str, AdditionsByLine]
Patch = Callable[[Iterable[str], AdditionsByLine], Iterator[str]]
# Returns the tags of each result, which depend on the whole file.
TagSelector = Callable[[list[PaperResult]], list[list[str]]]


class WriteBackInput:
    """`kind` is the format family (bib, ris, csv or xlsx), or None if it is unsupported."""

    def __init__(
        self,
        name: str,
        stack: ExitStack,
        fields: FieldNames,
        *,
        input_format: str | None,
        encoding: str | None,
        on_notice: Callable[[Notice], object],
    ) -> None:
        self.label = "stdin" if name == STDIN else name
        self._path = _spool_stdin(stack) if name == STDIN else Path(name)
        if self._path.exists() and not self._path.is_file():
            raise ValueError(f"Keywords are written back to one file, which {name} is not.")
        self._fields, self._encoding, self._on_notice = fields, encoding, on_notice
        self._signature = self._read_signature()
        self._extension = (input_format or get_extension(Path(name))).lower().lstrip(".")
        with self._open_source() as source:
            self.kind = _KINDS.get(select_reader(source, self._extension).__name__)

    def build_output_format(
        self, column: str, select_tags: TagSelector, prefix: str
    ) -> OutputFormat:
        """Returns the format that adds the tags of `select_tags`, each after `prefix`, to the file.

        Validates the input and `column` first.
        """
        write: Callable[[AdditionsBySheet, IO[bytes]], None]
        with self._open_source() as source:
            if self.kind != "xlsx":
                write = partial(self._write_text, self._select_patcher(source, column))
            elif source.binary_stream.peek(2).startswith(b"PK"):
                write = partial(self._write_workbook, column)
            else:
                raise ValueError("it is in Excel's older format; save it as .xlsx")

        def assemble_file(lines: Iterable[str], output: IO[bytes]) -> None:
            results = list(parse_buffered_results(lines))
            write(self._build_additions(results, column, select_tags, prefix), output)
            if self._signature != self._read_signature():
                raise ValueError(f"{self.label} changed while it was read. Run this again.")

        return OutputFormat(_serialize_without_text, assemble_file=assemble_file)

    def _build_additions(
        self, results: list[PaperResult], column: str, select_tags: TagSelector, prefix: str
    ) -> AdditionsBySheet:
        existing_tags = self._read_existing_tags(column)
        tagged_results = []
        for result in results:
            paper = result.paper
            tags = [*paper.keywords, *existing_tags.get((paper.location, paper.id), ())]
            # An earlier run's tags keep their wording, so that a second run adds nothing.
            keywords = list(dict.fromkeys(tag.removeprefix(prefix) for tag in tags))
            tagged_results.append(result._replace(paper=paper._replace(keywords=keywords)))
        by_sheet: AdditionsBySheet = defaultdict(dict)
        for (paper, *_), names in zip(results, select_tags(tagged_results), strict=True):
            match = _LOCATION.fullmatch(paper.location.removeprefix(self.label))
            assert match
            tags = list(existing_tags.get((paper.location, paper.id), ()))
            names = [sanitize_line(_LIST_SEPARATOR.sub(" ", name)) for name in names]
            phrases = [prefix + name for name in filter_new_phrases(names, tags)]
            addition = KeywordAddition(paper.id, phrases, list(paper.keywords))
            by_sheet[match[1] or ""].setdefault(int(match[2]), []).append(addition)
        return by_sheet

    def _read_existing_tags(self, column: str) -> dict[tuple[str, str], Sequence[str]]:
        """Reads the field that is added to, by location and id. Index terms are tags too."""
        with self._open_source() as source:
            is_tagged = self.kind == "ris"
            field = KEYWORD_TAGS[select_dialect(source).name][:2] if is_tagged else column
            source.fields = self._fields._replace(keywords=field or "keywords")
            with suppress(NotPapersError):  # the table has no such column yet
                items = select_reader(source, self._extension)(source)
                return {(p.location, p.id): p.keywords for p in items if isinstance(p, Paper)}
        return {}

    def _select_patcher(self, source: Source, column: str) -> Patch:
        if self.kind == "bib":
            return partial(patch_bibtex, self._detect_codec())
        if self.kind == "ris":
            dialect = select_dialect(source)
            if dialect.name not in KEYWORD_TAGS:
                raise ValueError(f"it has {dialect.name}'s own tags; export it as RIS or a table")
            return partial(patch_tagged, dialect)
        head = list(islice(source.iter_lines(), MAX_HEADER_LINES))
        if (header := find_header(head, self._fields)) is None:
            raise build_missing_header_error(self._fields)
        if is_transposed_table(header, head):
            raise ValueError("it has a row for each field; export it with a column for each")
        find_column(header.names, column, self._fields)
        # A single-column table has no detectable separator.
        separator = "," if len(header.names) == 1 and self._extension == "csv" else header.separator
        return partial(patch_delimited, header, separator, column, self._fields)

    def _write_text(self, patch: Patch, by_sheet: AdditionsBySheet, output: IO[bytes]) -> None:
        codec = self._detect_codec()
        additions = by_sheet[""]
        escape: Callable[[str], str] = escape_tex if self.kind == "bib" else str
        # A phrase decoded from TeX or an entity may not be encodable in a legacy `codec`.
        for number, records in additions.items():
            for addition in records:
                for phrase in [p for p in addition.phrases if not is_encodable(escape(p), codec)]:
                    addition.phrases.remove(phrase)
                    self._on_notice(Notice(f"{self.label}:{number}", f"{codec} lacks {phrase!r}"))
        encoder = codecs.getincrementalencoder(codec)("surrogateescape")
        with self._open_source() as source:
            lines = io.TextIOWrapper(source.binary_stream, codec, "surrogateescape", newline="")
            output.writelines(map(encoder.encode, patch(lines, additions)))

    def _write_workbook(self, column: str, by_sheet: AdditionsBySheet, output: IO[bytes]) -> None:
        from .workbook import patch_workbook

        with self._open_source() as source:
            patch_workbook(source.binary_stream.read(), column, self._fields, by_sheet, output)

    def _detect_codec(self) -> str:
        """Returns the reader's codec, in a variant that keeps a byte order mark as a character."""
        with self._open_source() as source:
            is_big_endian = source.binary_stream.peek(2).startswith(codecs.BOM_UTF16_BE)
            # The encoding is detected at the first chunk that is not ASCII.
            names = (source.encoding or source.detected_encoding for _ in source.iter_chunks())
            name = codecs.lookup(next(filter(None, names), "utf-8")).name
        utf16 = "utf-16-be" if is_big_endian else "utf-16-le"
        return {"utf-8-sig": "utf-8", "utf-16": utf16}.get(name, name)

    @contextmanager
    def _open_source(self) -> Iterator[Source]:
        with self._path.open("rb") as file:
            try:
                yield Source(self.label, open_decompressed(file), self._fields, self._encoding)
            except OSError:
                raise
            except Exception as error:
                message = f"Cannot add keywords to {self.label}: {format_error(error)}"
                raise ValueError(message) from error

    def _read_signature(self) -> tuple[int, int]:
        status = self._path.stat()
        return status.st_size, status.st_mtime_ns


def _serialize_without_text(result: PaperResult) -> str:
    paper = result.paper._replace(abstract="", body="")
    return serialize_result(result._replace(paper=paper, text=""))


def _spool_stdin(stack: ExitStack) -> Path:
    """Copies standard input to a temporary file and redirects it there, so it can be reread."""
    path = Path(stack.enter_context(tempfile.TemporaryDirectory()), "stdin")
    with path.open("wb") as copy:
        shutil.copyfileobj(sys.stdin.buffer, copy)
    descriptor = sys.stdin.fileno()
    stack.callback(os.close, backup := os.dup(descriptor))
    stack.callback(os.dup2, backup, descriptor)
    with path.open("rb") as copy:
        os.dup2(copy.fileno(), descriptor)
    return path
