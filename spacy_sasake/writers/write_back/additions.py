"""Selects a record's new phrases, formats them as a list suffix, and finds their column."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias

from ...phrases.normal_forms import normalize_phrase
from ...readers.fields import FieldNames
from ...readers.keywords import detect_separator, parse_keywords

LINE_END_PATTERN = re.compile(r"\r\n?|\n")
# Punctuation that escaping or reading may drop, and the asterisk of a major subject heading.
_IGNORED_PUNCTUATION = re.compile(r"""[{}\\*'",;\u201a]""")
_PYTHON_LIST = re.compile(r"""\s*\[\s*(['"].*)?\]\s*""", re.DOTALL)


class KeywordAddition(NamedTuple):
    """`existing_keywords` are the keywords that were read from the record."""

    id: str
    phrases: list[str]
    existing_keywords: list[str]


# Keyed by the 1-based line or row at which the record starts.
AdditionsByLine: TypeAlias = dict[int, list[KeywordAddition]]


def filter_new_phrases(phrases: Iterable[str], existing: Iterable[str]) -> list[str]:
    """Returns the `phrases` that are not in `existing`, ignoring letter case and plurals."""
    known = set(map(_normalize_keyword, existing))
    return [phrase for phrase in phrases if _normalize_keyword(phrase) not in known]


def join_phrases(phrases: list[str], separator: str, existing: str, *, is_terminated: bool) -> str:
    """Returns the suffix for the list `existing`, which ends in `separator` if `is_terminated`."""
    prefix = "" if not existing or not phrases else " " if is_terminated else f"{separator} "
    return prefix + f"{separator} ".join(phrases)


def is_encodable(text: str, codec: str) -> bool:
    return text.encode(codec, "ignore").decode(codec) == text


def _normalize_keyword(keyword: str) -> str:
    keyword = _IGNORED_PUNCTUATION.sub("", keyword).strip()
    return normalize_phrase(keyword, "en").replace(" ", "").casefold()


def find_column(names: Sequence[str], requested: str, fields: FieldNames) -> int | None:
    """Returns the index of `requested` in `names`, or None. Raises if it holds another part."""
    normalized_names = [name.strip().casefold() for name in names]
    name = requested.strip().casefold()
    index = normalized_names.index(name) if name in normalized_names else None
    # A new column is checked too, since the copy would be read with it.
    column = requested if index is None else names[index]
    for part, columns in fields.locate_parts([*names, column]).items():
        if part != "keywords" and column in columns:
            raise ValueError(
                f"The column {requested!r} is read as part of the paper ({part}). Name another."
            )
    return index


def build_cell_suffix(cell: str, addition: KeywordAddition) -> str:
    """Returns the text to append to `cell` for the new phrases of `addition`."""
    if _PYTHON_LIST.fullmatch(cell):
        raise ValueError(f"Cannot add to a cell like {cell!r:.40}. Give --add-column a new name.")
    separator = detect_separator(cell) or ";"
    phrases = filter_new_phrases(addition.phrases, [cell, *parse_keywords(cell)])
    # A cell has no escape syntax, so a separator within a phrase becomes a space.
    phrases = [" ".join(parse_keywords(p)) if separator in p else p for p in phrases]
    cell = cell.strip()
    return join_phrases(phrases, separator, cell, is_terminated=cell.endswith(separator))
