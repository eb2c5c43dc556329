"""Parses a field's value as text, an id, a year or a DOI."""

import json
import re
from typing import Any
from urllib.parse import unquote

from .papers import check_markup_length, check_text_length

_PLACEHOLDER = re.compile(
    r"\[?(no abstract( is)?( available| provided)?|abstract (not |un)available|n/a|(?-i:NA)|nan"
    r"|null|none)\.?\]?",
    re.IGNORECASE,
)
_YEAR = re.compile(r"(?<!\d)(1[5-9]|2[01])\d\d(?=\D|$|[01]\d[0-3]\d\b)")
_DOI = re.compile(r"""(?<![\d.])10\.\d[\d.]{0,20}/[^\s"'|]+""")
_INVERTED_INDEX = re.compile(r'\{"[^"]*": ?\[\d')
# In a publisher's path, a further slash may start a segment that is no part of the DOI.
_DOI_LINK = re.compile(
    r"(?:doi\.org/|[?&]doi=|^doi: ?)(10\.[^\s?&#]+)"
    r"|/(?:doi|article|chapter)/(?:[a-z]{1,9}/)?(10\.[\d.]+/[^\s?#/]+?)"
    r"(?:/(?:full|abstract|e?pdf|meta|html)|\.pdf)?(?![^\s?#])",
    re.IGNORECASE | re.MULTILINE,
)
# The keys under which OpenReview, Europe PMC and others wrap a text.
WRAPPER_KEYS = ("value", "text", "name", "keyword", "term")


def parse_text(value: Any, part: str) -> str:
    """Returns `value` as stripped text, or "" for a placeholder. `part` is for error messages."""
    if not isinstance(value, str):
        value = _flatten_value(value, part)
    elif _INVERTED_INDEX.match(value) and value.endswith("]}"):
        value = _flatten_value(json.loads(value), part)
    check_markup_length(value)
    value = value.strip()
    return "" if len(value) < 30 and _PLACEHOLDER.fullmatch(value) else value


def _flatten_value(value: Any, part: str) -> str:
    if is_missing(value):
        return ""
    if isinstance(value, list):
        # Crossref wraps a title in a list, and a tag may be repeated.
        return "\n\n".join(filter(None, (parse_text(piece, part) for piece in value)))
    if isinstance(value, dict):
        # OpenAlex stores an abstract as an inverted index, which maps each word to its indices.
        if all(isinstance(v, list) and all(isinstance(i, int) for i in v) for v in value.values()):
            check_text_length(range(sum((len(word) + 1) * len(v) for word, v in value.items())))
            pairs = sorted((index, word) for word, indices in value.items() for index in indices)
            return " ".join(word for _, word in pairs)
        keys = (key for key in (*WRAPPER_KEYS, "en") if key in value)
        if (inner := next(map(value.get, keys), None)) is not None:
            return parse_text(inner, part)
    raise ValueError(f"the {part} must be text, not {value!r:.40}")


def is_missing(value: Any) -> bool:
    return value is None or value != value  # pandas writes NaN for a missing value


def parse_id(value: Any) -> str:
    """Returns `value`, or the first item of a list, as an id. A missing value gives ""."""
    if isinstance(value, list):
        value = value[0] if value else None
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    text = "" if is_missing(value) else str(value).strip()
    # Rayyan runs the next field on from a DOI.
    return text.split("  ")[0] if _DOI.match(text) else text


def parse_year(value: Any) -> int | None:
    match = _YEAR.search(str(value))
    return int(match[0]) if match else None


def parse_doi(value: Any) -> str:
    """Returns the bare DOI, such as "10.1000/182", in a URL or a list of ids, or else ""."""
    text = str(value)
    match = _DOI.search(unquote(text) if "doi.org/" in text else text)
    return match[0].rstrip(".,;") if match else ""


def parse_doi_link(value: Any) -> str:
    """Returns the DOI in a URL or a note if its end is unambiguous, or else ""."""
    text = unquote("\n".join(map(str, value)) if isinstance(value, list) else str(value))
    match = _DOI_LINK.search(text)
    return parse_doi(match[1] or match[2]) if match else ""
