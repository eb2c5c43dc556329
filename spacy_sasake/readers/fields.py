"""Builds a paper from a record's fields, which are matched by default or user-given names."""

from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from .databases import get_part_field_names, normalize_field_name
from .field_values import parse_doi, parse_doi_link, parse_id, parse_text, parse_year
from .index_terms import remove_index_terms
from .keywords import parse_keywords
from .metadata import parse_metadata
from .papers import InputFailure, InputItem, Paper
from .text_cleaning import clean_line, clean_prose

NO_TEXT_FIELD = (
    "there is no title or abstract field (name it with --title-field or --abstract-field)"
)
TEXT_PARTS = ("title", "abstract", "body")
# The default names of these parts are too common to identify a table's header.
AUXILIARY_PARTS = ("provider", "link", "title_translation", "abstract_translation")

Record = dict[str, Any]


class FieldNames(NamedTuple):
    """The user's `--*-field` options, which override the default field names."""

    id: str | None = None
    title: str | None = None
    abstract: str | None = None
    body: str | None = None
    keywords: str | None = None

    def locate_parts(self, names: Iterable[str]) -> Mapping[str, list[str]]:
        """Maps each part to those of `names` that may hold it, in order of preference."""
        names = tuple(names)
        is_small = len(names) < 500 and sum(map(len, names)) < 10_000
        return (_locate_parts if is_small else _locate_parts.__wrapped__)(self, names)

    def get_missing_field_error(self, located: Mapping[str, list[str]]) -> str | None:
        """Returns a message if `located` lacks a required part. Keywords are optional."""
        for part in ("id", *TEXT_PARTS):
            if (name := getattr(self, part)) and not located[part]:
                return f"there is no field {name!r}"
        return None if any(located[part] for part in TEXT_PARTS) else NO_TEXT_FIELD

    def matches_record(self, record: Any) -> bool:
        located = self.locate_parts(record) if isinstance(record, dict) else None
        return located is not None and not self.get_missing_field_error(located)

    def build_paper(self, record: Any, default_id: str, location: str) -> InputItem:
        """Converts `record` to a paper, or to a failure if it lacks a required field."""
        if not isinstance(record, dict):
            return InputFailure(location, f"expected an object, not {record!r:.40}")
        located = self.locate_parts(record)
        if message := self.get_missing_field_error(located):
            return InputFailure(location, message)

        def parse_part(part: str, parse: Callable[[Any], Any]) -> Any:
            return next(filter(None, (parse(record[name]) for name in located[part])), None)

        def clean_part(part: str, clean: Callable[[str], str]) -> str:
            return parse_part(part, lambda value: clean(parse_text(value, part))) or ""

        title, subtitle = clean_part("title", clean_line), clean_part("subtitle", clean_line)
        if title and subtitle and subtitle.casefold() not in title.casefold():
            title += f" {subtitle}" if title[-1] in ":.?!" else f": {subtitle}"
        return Paper(
            id=parse_part("id", parse_id) or default_id,
            title=title,
            abstract=clean_part("abstract", clean_prose),
            body=clean_part("body", clean_prose),
            keywords=self._find_keywords(record, located),
            location=location,
            year=parse_part("year", parse_year),
            doi=parse_part("doi", parse_doi) or parse_part("link", parse_doi_link) or "",
            **parse_metadata(record),
        )

    def _find_keywords(self, record: Record, located: Mapping[str, list[str]]) -> list[str]:
        for name in located["keywords"]:
            if keywords := parse_keywords(record[name]):
                if self.keywords:
                    return keywords
                names = located["provider"] + located["link"] + located["id"]
                provenance = {normalize_field_name(key): str(record[key] or "") for key in names}
                return remove_index_terms(keywords, name, provenance)
        return []


@lru_cache(1024)  # the records of a file mostly have the same fields
def _locate_parts(fields: FieldNames, names: tuple[str, ...]) -> dict[str, list[str]]:
    by_key: dict[str, list[str]] = {}
    for name in names:
        by_key.setdefault(normalize_field_name(name), []).append(name)
    expected = get_part_field_names(by_key.keys())
    expected |= {p: [normalize_field_name(name)] for p, name in fields._asdict().items() if name}
    if fields.title:
        expected["subtitle"] = expected["title_translation"] = []
    if fields.abstract:
        expected["abstract_translation"] = []
    return {p: [n for key in keys for n in by_key.get(key, ())] for p, keys in expected.items()}
