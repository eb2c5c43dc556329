"""Scans BibTeX into entries and fields with their offsets, for both reading and write-back."""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from typing import NamedTuple

from .papers import check_text_length
from .tex import find_group_ends

# @string macros can reference each other, so their size could grow exponentially.
MAX_STRING_CHARACTERS = 10_000
KEYWORD_FIELDS = ("keywords", "keyword")

_IGNORED = r"(?:[\s\ufeff]|%[^\r\n]*+)*+"
_BLOCK_OR_COMMENT = re.compile(
    r"%[^\r\n]*|(?<!\w)@[ \t]*+(?:(\w++)\s*+([{(])|(?i:comment)\b[^\r\n]*)"
)
_BLOCK_AT_LINE_START = re.compile(r"[\r\n][ \t\ufeff]*+@[ \t]*+\w++[ \t]*+[{(]")
# A key may be missing, or contain commas, TeX groups or an equals sign.
_KEY = re.compile(
    rf"""{_IGNORED}(?![\w-]++(?:\s++=|=\s*+[{{"]))"""
    r"((?:[^,{}\r\n]|\{(?:[^{}\r\n]|\{[^{}\r\n]*+\})*+\})*+(?:,[^,={}%\r\n]++(?=,))*+)"
)
_FIELD_SEPARATORS = re.compile(rf"{_IGNORED}(?:(?:,|(?://|#)[^\r\n]*+){_IGNORED})*+")
_FIELD_NAME = re.compile(rf'([^=,{{}}"%\r\n]++){_IGNORED}={_IGNORED}')
_CONCATENATION = re.compile(rf"{_IGNORED}#{_IGNORED}")
_BARE_VALUES = {
    closer: re.compile(rf"https?://[^\s,{{}}{closer}]*|[^,#{{}}{closer}%\r\n]*") for closer in "})"
}
# A quotation mark that more text follows is part of the value, as exports fail to escape it.
_DELIMITER = r'[{}]|"(?=[ \t]*+(?:[,#})%\r\n]|\Z))'
# Reference managers honour a backslash before a brace. BibTeX does not, as in {C:\papers\}.
_ESCAPED_DELIMITER, _PLAIN_DELIMITER = (
    re.compile(rf"\\.|{_DELIMITER}", re.DOTALL),
    re.compile(_DELIMITER),
)


class Field(NamedTuple):
    """`name` is in lower case. `start` and `end` are the value's offsets, with its delimiters.

    `pieces` are the operands of "#", with @string macros expanded, or the error of such a macro.
    """

    name: str
    name_start: int
    start: int
    end: int
    pieces: list[str | ValueError]

    def get_tex(self) -> str:
        check_text_length(range(self.count_characters()))
        return "".join(map(str, self.pieces))

    def count_characters(self) -> int:
        for piece in self.pieces:
            if isinstance(piece, ValueError):
                raise ValueError(str(piece))
        return sum(len(str(piece)) for piece in self.pieces)


class Entry(NamedTuple):
    """`error` is the reason why a block could not be parsed, in which case it has no fields."""

    line_number: int
    entry_type: str
    key: str
    fields: list[Field]
    error: str = ""


def scan_entries(text: str) -> Iterator[Entry]:
    """Yields the entries and invalid blocks of `text` outside comments, for any line ending."""
    strings: dict[str, str | ValueError] = {}
    get_group_ends = cache(lambda: find_group_ends(text))
    position = limit = previous_start = 0
    line_number = 1
    while block := _BLOCK_OR_COMMENT.search(text, position):
        position = block.end()
        if not block[1]:
            continue
        skipped, previous_start = text[previous_start : block.start()], block.start()
        line_number += skipped.count("\n") + skipped.count("\r") - skipped.count("\r\n")
        # An unclosed entry ends where a line starts another, which keeps the scan linear.
        if limit < position:
            next_block = _BLOCK_AT_LINE_START.search(text, position)
            limit = next_block.start() if next_block else len(text)
            pattern = _ESCAPED_DELIMITER
        entry_type, closer = block[1].lower(), "}" if block[2] == "{" else ")"
        if entry_type in ("comment", "preamble"):
            position = get_group_ends().get(position, position)
            continue
        key = None if entry_type == "string" else _KEY.match(text, position, limit)
        start = key.end() if key else position
        try:
            try:
                fields, position = _scan_fields(text, start, limit, closer, strings, pattern)
            except ValueError:
                if text.find("\\}", start, limit) < 0:
                    raise
                # Kept up to `limit`, so that entries on one line are not each scanned to its end.
                pattern = _PLAIN_DELIMITER
                fields, position = _scan_fields(text, start, limit, closer, strings, pattern)
        except ValueError as error:
            position = limit
            yield Entry(line_number, entry_type, "", [], f"not a valid BibTeX entry: {error}")
            continue
        if entry_type != "string":
            yield Entry(line_number, entry_type, key[1].strip() if key else "", fields)
            continue
        for field in fields:
            strings[field.name] = value = _expand_string(field)
            if isinstance(value, ValueError):
                yield Entry(line_number, entry_type, "", [], str(value))


def _expand_string(field: Field) -> str | ValueError:
    try:
        if field.count_characters() > MAX_STRING_CHARACTERS:
            limit = f"{MAX_STRING_CHARACTERS:,} characters"
            raise ValueError(f"the @string {field.name} is over the limit of {limit}")
        return field.get_tex()
    except ValueError as error:
        return error


def _scan_fields(
    text: str,
    position: int,
    limit: int,
    closer: str,
    strings: Mapping[str, str | ValueError],
    pattern: re.Pattern[str],
) -> tuple[list[Field], int]:
    """Returns the fields from `position` on, and the offset after the entry's `closer`."""
    fields: list[Field] = []
    while True:
        position = _skip_pattern(_FIELD_SEPARATORS, text, position, limit)
        if text.startswith(closer, position, limit):
            return fields, position + 1
        if not (name := _FIELD_NAME.match(text, position, limit)):
            actual = repr(text[position : min(position + 20, limit)]) if position < limit else "end"
            raise ValueError(f"expected a field or {closer!r}, not {actual}")
        pieces: list[str | ValueError] = []
        operator: re.Match[str] | None = name
        while operator:
            start = operator.end()
            if text.startswith(("{", '"'), start, limit):
                position = _find_value_end(text, start, limit, pattern)
                pieces.append(text[start + 1 : position - 1])
            else:
                bare = text[start : _skip_pattern(_BARE_VALUES[closer], text, start, limit)]
                position = start + len(bare := bare.rstrip())
                pieces.append(strings.get(bare.lower(), bare))
            operator = _CONCATENATION.match(text, position, limit)
        fields.append(Field(name[1].strip().lower(), name.start(), name.end(), position, pieces))


def _find_value_end(text: str, start: int, limit: int, pattern: re.Pattern[str]) -> int:
    closer, depth = "}" if text[start] == "{" else '"', 0
    for delimiter in pattern.finditer(text, start + 1, limit):
        if delimiter[0] == closer and depth <= 0:
            return delimiter.end()
        depth += (delimiter[0] == "{") - (delimiter[0] == "}")
    raise ValueError(f"a value has no closing {closer!r}")


def _skip_pattern(pattern: re.Pattern[str], text: str, position: int, limit: int) -> int:
    return match.end() if (match := pattern.match(text, position, limit)) else position
