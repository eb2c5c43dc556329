"""Decompresses and decodes an input stream, and enforces the size limits."""

import bz2
import codecs
import gzip
import io
import lzma
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, AnyStr

from .fields import FieldNames
from .papers import InputFailure, InputItem, Notice, NotPapersError, Paper, format_error
from .translations import select_english_part

# Applies to formats that are read whole. Streamed formats have no limit.
MAX_FILE_SIZE = 200_000_000
MAX_LINE_CHARACTERS = 20_000_000
HEAD_BYTES = 1_000_000
RECORD_SIZE_MESSAGE = f"the record is over the limit of {MAX_LINE_CHARACTERS:,} characters"

_DECOMPRESSORS: dict[bytes, Any] = {
    rb"\x1f\x8b": gzip.open,
    rb"\xfd7zXZ\0": lzma.open,
    rb"BZh[1-9](1AY&SY|\x17rE8P)": bz2.open,
}
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
_BOM_BYTES = b"\xef\xbb\xbf\xff\xfe"
_SUPPORTED = "UTF-8, UTF-16 or Windows-1252"
_ADVICE = "name its encoding with --encoding"
_UNDECODED = re.compile("[\udc80-\udcff]")
_NON_ASCII_WORD = re.compile(r"\w{0,20}[^\0-\x7f]\w{0,20}")
# An XML declaration, or JabRef's line in the leading comments of a BibTeX file.
_DECLARATION = re.compile(
    r"""\s*<\?xml[^>]*encoding\s*=\s*["']([\w.:-]+)|(?:\s*%.*\n){0,5}?\s*% *Encoding: *([\w.:-]+)"""
)


@dataclass
class Source:
    name: str
    binary_stream: io.BufferedReader
    fields: FieldNames = field(default_factory=FieldNames)
    encoding: str | None = None
    on_notice: Callable[[Notice], object] = lambda _: None
    path: Path | None = None
    # Whether a directory search found the file, in which case it need not contain papers.
    is_from_directory: bool = False
    # Whether a bilingual record is reduced to its English part.
    prefers_english: bool = True
    # The codec in use when `encoding` is None. It stays None for undeclared ASCII.
    detected_encoding: str | None = field(default=None, init=False)
    _has_unreported_assumption: bool = field(default=False, init=False)

    def peek_text(self) -> str:
        """Returns the first `HEAD_BYTES` for format detection. Only ASCII is decoded reliably."""
        head = self.binary_stream.peek(HEAD_BYTES).replace(b"\0", b"").lstrip(_BOM_BYTES)
        return head.decode("utf-8", "replace").replace("\r\n", "\n").replace("\r", "\n")

    def iter_chunks(self) -> Iterator[str]:
        """Yields the text. Invalid bytes become surrogates, so that only their record fails."""
        newlines = io.IncrementalNewlineDecoder(None, translate=True)
        for chunk in self._decode_blocks():
            # Concatenated exports have a byte order mark at the start of each part.
            yield newlines.decode(chunk.replace("\ufeff", ""))
        yield newlines.decode("", final=True)

    def iter_lines(self) -> Iterator[str]:
        """Lines may exceed the record limit, which the caller checks with `is_oversized_record`."""
        partial_line: list[str] = []
        size = 0
        for chunk in self.iter_chunks():
            *lines, rest = chunk.split("\n")
            if lines:
                lines[0], partial_line, size = "".join([*partial_line, lines[0]]), [], 0
                yield from (line + "\n" for line in lines)
            partial_line.append(rest)
            is_oversized_record(size := size + len(rest))
        if size:
            yield "".join(partial_line)

    @contextmanager
    def read_whole_text(self) -> Iterator[str]:
        """Provides the whole text. A truncated file's `EOFError` is deferred to the block's
        exit."""
        chunks, size, eof_error = [], 0, None
        try:
            for chunk in self.iter_chunks():
                chunks.append(chunk)
                check_file_size(size := size + len(chunk))
        except EOFError as error:
            eof_error = error
        text = "".join(chunks)
        chunks.clear()
        yield text
        if eof_error:
            raise eof_error

    def build_paper(self, record: Any, record_number: int, location: str) -> InputItem:
        """Converts `record` to a paper, whose default id contains `record_number`."""
        return self.parse_record(lambda: record, record_number, location)

    def parse_record(self, parse: Callable[[], Any], number: int, location: str) -> InputItem:
        """Like `build_paper` for the result of `parse`. An exception fails only this record."""
        try:
            paper = self.fields.build_paper(record := parse(), f"{self.name}#{number}", location)
            if isinstance(paper, Paper) and self.prefers_english:
                paper = select_english_part(paper, record, self.fields.locate_parts(record))
        except Exception as error:
            return InputFailure(location, format_error(error))
        return self.validate_decoding(paper) if isinstance(paper, Paper) else paper

    def validate_decoding(self, paper: Paper) -> InputItem:
        """Returns `paper`, or a failure if its text contains undecodable bytes."""
        # A default id starts with the file name, which need not be valid text.
        paper_id = "" if paper.id.startswith(self.name) else paper.id
        for text in (paper.title, paper.abstract, paper.body, paper.doi, *paper.keywords, paper_id):
            if message := self.find_decoding_error(text):
                return InputFailure(paper.location, message)
        return paper

    def find_decoding_error(self, text: str) -> str | None:
        """Returns a message if `text` has undecodable bytes. Reports an assumed encoding once."""
        if text.isascii():
            return None
        if match := _UNDECODED.search(text):
            byte = f"0x{ord(match[0]) & 0xFF:X}"
            encoding = self.encoding or self.detected_encoding or "utf-8"
            return f"the byte {byte} is not valid {encoding}; fix the file, or {_ADVICE}"
        if self._has_unreported_assumption and (word := _NON_ASCII_WORD.search(text)):
            self._has_unreported_assumption = False
            message = "it is not UTF-8 and declares no encoding, so Windows-1252 is assumed"
            self.on_notice(Notice(self.name, f"{message}; if {word[0]!r} is wrong, {_ADVICE}"))
        return None

    def _decode_blocks(self) -> Iterator[str]:
        declared = None if self.encoding else _find_declared_encoding(self.peek_text())
        blocks = iter(partial(self.binary_stream.read1, HEAD_BYTES), b"")
        for block in blocks:
            # ASCII decodes identically in all supported encodings, so detection is deferred.
            if not (self.encoding or declared) and block.isascii() and b"\0" not in block:
                yield block.decode()
                continue
            encoding = self.encoding or self._select_encoding(block, declared)
            try:
                yield from codecs.iterdecode(chain([block], blocks), encoding, "surrogateescape")
            except UnicodeError as error:
                raise ValueError(f"it is not valid {encoding} throughout; {_ADVICE}") from error

    def _select_encoding(self, block: bytes, declared: str | None) -> str:
        import chardet

        result = chardet.detect(block, max_bytes=len(block), include_encodings=_ENCODINGS)
        detected = result["encoding"] and codecs.lookup(result["encoding"]).name
        # Valid Unicode overrides `declared`: editors convert a file and keep its declaration.
        is_unicode = detected and detected != "cp1252" and (not block.isascii() or b"\0" in block)
        self.detected_encoding = detected if is_unicode else declared or detected
        if not self.detected_encoding:
            raise NotPapersError(f"it is not text in {_SUPPORTED}; if it is text, {_ADVICE}")
        self._has_unreported_assumption = not declared and detected == "cp1252"
        return self.detected_encoding


def _find_declared_encoding(head: str) -> str | None:
    """Returns the codec that `head` declares, if it is known and ASCII-compatible."""
    if not (match := _DECLARATION.match(head)):
        return None
    name = match[1] or match[2]
    try:
        if "<%".encode(name) != b"<%":
            return None
    except (LookupError, UnicodeError):
        return None
    # As in the WHATWG Encoding Standard, these two labels mean their superset.
    name = codecs.lookup(name).name
    return "cp1252" if name in ("iso8859-1", "ascii") else name


def check_file_size(size: int) -> None:
    if size > MAX_FILE_SIZE:
        raise ValueError(f"it is over the limit of {MAX_FILE_SIZE // 10**6} MB for this format")


def is_oversized_record(record_size: int) -> bool:
    """Whether `record_size` exceeds `MAX_LINE_CHARACTERS`. Raises above `MAX_FILE_SIZE`."""
    if record_size > MAX_FILE_SIZE:
        raise ValueError(
            f"a record is over the limit of {MAX_LINE_CHARACTERS:,} characters and does not end "
            f"within {MAX_FILE_SIZE:,}, so the rest of the file is not read"
        )
    return record_size > MAX_LINE_CHARACTERS


def check_content_size(content: AnyStr) -> AnyStr:
    """Returns `content`, which was read with a size of `MAX_FILE_SIZE + 1`, if within the limit."""
    check_file_size(len(content))
    return content


def open_decompressed(file: Any) -> io.BufferedReader:
    """Wraps the binary `file` in a decompressor if needed, with `HEAD_BYTES` of lookahead."""
    start = file.peek(10)
    opener = next((f for magic, f in _DECOMPRESSORS.items() if re.match(magic, start)), None)
    return io.BufferedReader(_DeferredErrorStream(opener(file) if opener else file), HEAD_BYTES)


class _DeferredErrorStream(io.RawIOBase):
    """Fills each buffer, and defers a read error until all preceding data is consumed."""

    def __init__(self, file: io.BufferedIOBase) -> None:
        self._file = file
        self._error: Exception | None = None
        self._has_ended = False

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size = 0
        while size < len(buffer) and not self._has_ended:
            try:
                # Small reads, since a decompressor discards the output of a read that fails.
                data = self._file.read1(min(len(buffer) - size, 2**16))
            except Exception as error:
                data, self._error = b"", error
            buffer[size : size + len(data)] = data
            size += len(data)
            self._has_ended = not data
        if self._error and not size:
            raise self._error
        return size
