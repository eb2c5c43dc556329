"""Splits keyword lists. Write-back appends with the separator that these rules detect."""

import re
from collections.abc import Iterable
from html.entities import html5
from typing import Any

from .field_values import WRAPPER_KEYS, is_missing
from .papers import check_text_length
from .tex import convert_tex_to_text
from .text_cleaning import clean_line

# U+201A looks like a comma and separates nothing. Zotero has no escape for a comma in a tag.
COMMA_SUBSTITUTE = "\u201a"
# A comma between locants, as in "1,3-butadiene", is part of the name.
_COMMA = r"(?:(?<![\dN'′]),|,(?![\d,'′]{1,12}-|N['′]?-))"
_BULLET = r" [·•] "
_SEPARATOR_PATTERNS = {";": f";|{_BULLET}", "|": r"\|", ",": _COMMA}
# Entities, escapes and formulas are matched whole, which protects the separators in them.
_TEX_TOKEN = re.compile(
    rf"\\?&(#?\w{{1,30}};)|\\.|\$[^$\s]{{1,40}}\$(?!\d)|[{{}};]|{_COMMA}", re.DOTALL
)
# JabRef escapes a separator. Between a number and its unit, "\," is TeX's thin space.
_TEX_ESCAPE = re.compile(r"\\\\|(?<=\d)\\,(?=[^\W\d])|\\([,;>])")
_TEX_SECONDARY_SEPARATOR = re.compile(r"\s[·•|]\s|\\sep\b")
_PYTHON_STRING = re.compile(r"""(['"])(.{1,300}?)\1\s*[,\]]""")


def parse_keywords(value: Any) -> list[str]:
    """Returns the keywords in a field's `value`. The items of a tuple are not split further."""
    if is_missing(value := _unwrap_value(value)):
        return []
    parts: Iterable[str]
    if isinstance(value, list | tuple):
        parts = [clean_line(str(item)) for item in map(_unwrap_value, value) if item is not None]
        if isinstance(value, list):
            parts = [part for line in parts for part in line.split(";")]
    else:
        check_text_length(text := str(value).strip())
        if text.startswith(("['", '["', "[]")):  # a list as pandas writes it into a cell
            parts = [match[1] for match in _PYTHON_STRING.findall(text)]
        else:
            pattern = _SEPARATOR_PATTERNS[detect_separator(text) or ";"]
            parts = re.split(pattern, _clean_list(text))
    # An asterisk marks a major topic.
    keywords = (part.strip().removeprefix("*").replace(COMMA_SUBSTITUTE, ",") for part in parts)
    return [keyword for keyword in keywords if keyword and keyword.lower() != "n/a"]


def detect_separator(text: str) -> str | None:
    """Returns ";" if `text` has one, else the more frequent of "|" and ",", else None."""
    text = _clean_list(text.strip())
    if re.search(_SEPARATOR_PATTERNS[";"], text):
        return ";"
    counts = {mark: len(re.findall(_SEPARATOR_PATTERNS[mark], text)) for mark in "|,"}
    return max(counts, key=counts.__getitem__) if any(counts.values()) else None


def split_keyword_line(line: str) -> list[str]:
    """Splits a record's only keyword `line`. A "|" without spaces is part of a keyword."""
    line = clean_line(line)
    parts = re.split(r";| [·•|] ", line)
    return parts if len(parts) > 1 else re.split(_COMMA, line)


def split_tex_keywords(tex: str) -> list[str]:
    """Splits the BibTeX field value `tex` into plain-text keywords."""
    indices = find_tex_separators(tex)
    items = (tex[i + 1 : j] for i, j in zip([-1, *indices], [*indices, len(tex)], strict=True))
    parts = (part for item in items for part in _TEX_SECONDARY_SEPARATOR.split(item))
    unescaped = (_TEX_ESCAPE.sub(lambda match: match[1] or match[0], part) for part in parts)
    return [" ".join(convert_tex_to_text(part).split()) for part in unescaped]


def find_tex_separators(tex: str) -> list[int]:
    """Returns the indices of the unescaped, unbraced semicolons in `tex`, or else commas."""
    separators, depth = [], 0
    for token in _TEX_TOKEN.finditer(tex):
        depth += (token[0] == "{") - (token[0] == "}")
        # In "R&D;" the semicolon is a separator, since there is no such entity.
        is_unknown_entity = token[1] and token[1][0] != "#" and token[1] not in html5
        if token[0] in (",", ";") or is_unknown_entity:
            separators.append((token.end() - 1, depth))
    commas = [index for index, depth in separators if tex[index] == "," and not depth]
    # Web of Science encloses its whole semicolon-separated list in a second pair of braces.
    semicolons = [i for i, depth in separators if tex[i] == ";" and not (depth and commas)]
    return semicolons or commas


def _clean_list(text: str) -> str:
    # An entity ends in a semicolon, so cleaning precedes splitting.
    return clean_line(text.replace("\n", ";"))


def _unwrap_value(value: Any) -> Any:
    while isinstance(value, dict):
        value = next((value[key] for key in WRAPPER_KEYS if key in value), None)
    return value
