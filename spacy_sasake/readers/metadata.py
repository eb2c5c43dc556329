"""Parses a record's authors, venue, document type and citation count.

These are not analysed, so a malformed value is omitted and never fails its record.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any, TypedDict

from .databases import METADATA_NAMES, REQUIRED_COMPANION_NAMES, normalize_field_name
from .document_types import find_standard_type, parse_document_type
from .text_cleaning import clean_line

_MAX_VALUE_CHARACTERS = 200_000
_MAX_NAME_CHARACTERS = 1000
_MAX_DEPTH = 4
# The keys under which the APIs of OpenAlex, Semantic Scholar and others nest a name.
_NESTING_KEYS = ("author", "source", "display_name", "name", "fullName", "literal", "value", "text")
_PLACEHOLDER = re.compile(
    r"(?i)\[?(no author name available|anonymous|others|et al\.?|n/a|(?-i:NA)|nan|null|none)\]?"
)
_SURROGATE = re.compile("[\ud800-\udfff]")
_NAME_SEPARATOR = re.compile(r"(?<!&amp);|[|\n]")
_CONJUNCTION = re.compile(r",? (?:and|&) ")
_INITIALS = r"(?:[^\W\d_a-z]\.?[ -]?){1,4}"
_NAME_CONTINUATION = re.compile(rf"{_INITIALS}|(?:Jr|Sr|2nd|3rd)\.?(?: {_INITIALS})?")
_FINAL_INITIALS = re.compile(rf" {_INITIALS}$")
_SCOPUS_AUTHOR_ID = re.compile(r" \(\d+\)$")
_COUNT = re.compile(r"(\d{1,9}|\d{1,3}(?:[, ]\d{3}){1,2})(?:\.0)?")
_COUNT_IN_NOTE = re.compile(r"(?i)\b(?:cited by|times cited[a-z ]{0,40}) ?:?\s{0,9}(\d{1,9})\b")


class Metadata(TypedDict):
    authors: tuple[str, ...]
    venue: str
    document_type: str
    citation_count: int | None


def parse_metadata(record: Mapping[str, Any]) -> Metadata:
    """Returns the metadata of `record`, by the field names of `Paper`."""
    located = locate_metadata(record)
    if not any(located.values()):
        return {"authors": (), "venue": "", "document_type": "", "citation_count": None}

    def iter_fields(*parts: str) -> Iterator[list[str]]:
        names = (name for part in parts for name in located[part])
        return filter(None, (list(_iter_texts(record[name])) for name in names))

    authors = filter(None, (_parse_authors(record[name]) for name in located["authors"]))
    venues = filter(None, (_clean_name(texts[0]) for texts in iter_fields("venue")))
    standard_types = filter(None, map(find_standard_type, iter_fields("document_type", "genre")))
    other_types = (parse_document_type(_clean_name(t[0])) for t in iter_fields("document_type"))
    counts = (_COUNT.fullmatch(texts[0]) for texts in iter_fields("citation_count"))
    noted_counts = (_COUNT_IN_NOTE.search(" ".join(texts)) for texts in iter_fields("notes"))
    count = next(filter(None, counts), None) or next(filter(None, noted_counts), None)
    return {
        "authors": next(authors, ()),
        "venue": next(venues, ""),
        "document_type": next(standard_types, "") or next(other_types, ""),
        "citation_count": int(re.sub("[, ]", "", count[1])) if count else None,
    }


def locate_metadata(names: Iterable[str]) -> Mapping[str, list[str]]:
    """Maps each key of `METADATA_NAMES` to those of `names` that may hold it, best first."""
    return _locate_metadata(tuple(name for name in names if len(name) < 50)[:500])


@lru_cache(256)  # the records of a file mostly have the same fields
def _locate_metadata(names: tuple[str, ...]) -> dict[str, list[str]]:
    by_key = {normalize_field_name(name): name for name in reversed(names)}
    for key, companions in REQUIRED_COMPANION_NAMES.items():
        if by_key.keys().isdisjoint(companions.split()):
            by_key.pop(key, None)
    return {
        part: [by_key[key] for key in keys.split() if key in by_key]
        for part, keys in METADATA_NAMES.items()
    }


def _iter_texts(value: Any, depth: int = _MAX_DEPTH) -> Iterator[str]:
    """Yields the non-empty strings and numbers in `value`, as stripped text."""
    if isinstance(value, str | int | float):
        text = str(value).strip()
        if 0 < len(text) <= _MAX_VALUE_CHARACTERS and not _PLACEHOLDER.fullmatch(text):
            yield text
    elif isinstance(value, list | tuple) and depth:
        for item in value:
            yield from _iter_texts(item, depth - 1)
    elif isinstance(value, dict) and depth:
        if value.get("family"):  # Crossref and CSL
            yield ", ".join(_iter_texts([value["family"], value.get("given")], 1))
        else:
            yield from _iter_texts(next(filter(None, map(value.get, _NESTING_KEYS)), ""), depth - 1)


def _clean_name(text: str) -> str:
    text = _SURROGATE.sub("\ufffd", text[:_MAX_NAME_CHARACTERS])
    return "" if _PLACEHOLDER.fullmatch(text := clean_line(text)) else text


def _parse_authors(value: Any) -> tuple[str, ...]:
    """Splits `value` into names, which keep the database's spelling."""
    names = [name for text in _iter_texts(value) for name in _NAME_SEPARATOR.split(text)]
    if isinstance(value, str) and len(names) == 1:
        names = [name for text in _CONJUNCTION.split(names[0]) for name in _split_at_commas(text)]
    return tuple(filter(None, (_SCOPUS_AUTHOR_ID.sub("", _clean_name(name)) for name in names)))


def _split_at_commas(text: str) -> list[str]:
    """Splits "Yang Z., Xu J." and "Yang, Z., Xu, J.", but not "Curry Rogers, Kristina"."""
    names: list[list[str]] = []
    for piece in filter(None, map(str.strip, text.split(","))):
        if names and _NAME_CONTINUATION.fullmatch(piece):
            names[-1].append(piece)
        else:
            names.append([piece])
    texts = [", ".join(pieces) for pieces in names]
    if len(texts) == 2 and not _FINAL_INITIALS.search(texts[0]):
        has_single_word = any(" " not in name for name in texts)
        if has_single_word or texts[0][0].islower() or _FINAL_INITIALS.search(texts[1]):
            return [text]
    # PubMed ends the list with a full stop, which is no part of the last name's initials.
    if len(texts) > 1 and text.count(".") == 1:
        texts[-1] = texts[-1].removesuffix(".")
    return texts
