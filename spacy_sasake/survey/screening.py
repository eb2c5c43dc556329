"""Selects the papers of a survey by year, document type and query."""

import re
from collections.abc import Iterable, Sequence
from numbers import Integral

from ..readers.document_types import NON_PAPER_TYPES, parse_document_type
from .query import Query
from .records import Record

EXCLUSION_REASONS = ("as proceedings volumes", "by year", "by document type", "by query")

_YEAR_RANGE = re.compile(r"(\d{4})?(?:([-–—:]|\.\.|to)(\d{4})?)?")
# For records without a document type: Scopus's abstract of a volume, and the titles of volumes.
_VOLUME_ABSTRACT = re.compile(rb"The proceedings contains? \d+ papers")
_VOLUME_TITLE = re.compile(
    r"(?:proceedings (?:of|-) .{0,80}|(?:\d{4}|\d+(?:st|nd|rd|th)) (?:\S+ ){0,6})"
    r"(?:conference|symposium|workshop|congress) on ",
    re.IGNORECASE,
)


class PaperFilter:
    """`years` is as in `parse_year_range`. `document_types` is a list, or comma-separated."""

    def __init__(
        self,
        years: str | int | Sequence[int | None] | None = None,
        query: str | None = None,
        document_types: str | Iterable[str] | None = None,
    ) -> None:
        self._year_range = None if years is None else parse_year_range(years)
        self.query = None if query is None else Query(query)
        text = document_types if isinstance(document_types, str) else ",".join(document_types or ())
        self._document_types = set(map(parse_document_type, re.split("[,;]", text))) - {""}

    def find_exclusion_reason(self, paper: Record) -> str:
        """Returns the first of `EXCLUSION_REASONS` that applies to `paper`, or ""."""
        is_requested_type = paper.document_type in self._document_types
        if not is_requested_type and _is_proceedings_volume(paper):
            return EXCLUSION_REASONS[0]
        if self._year_range is not None and (paper.year or -1) not in self._year_range:
            return EXCLUSION_REASONS[1]
        if self._document_types and not is_requested_type:
            return EXCLUSION_REASONS[2]
        if self.query:
            parts = [paper.text.decode(), *paper.keywords]
            if not paper.text:
                parts += [paper.title, *(phrase.text for phrase in paper.phrases)]
            if not self.query.matches_text(" ; ".join(parts)):
                return EXCLUSION_REASONS[3]
        return ""

    def check_document_types(self, papers: Sequence[Record]) -> None:
        """Rejects a filter that would exclude all `papers`, and names the types that they have."""
        present = {paper.document_type for paper in papers} - {""}
        if self._document_types and papers and present.isdisjoint(self._document_types):
            available = ", ".join(sorted(present)) or "none; older results need extracting again"
            requested = " or ".join(sorted(self._document_types))
            raise ValueError(
                f"No record has the document type {requested}. They have: {available}."
            )


def parse_year_range(years: str | int | Sequence[int | None]) -> range:
    """Parses 2020, "2015-2024", "2015-", "-2024", (2015, 2024) or a range. Ends are inclusive."""
    if isinstance(years, range):
        years = years.start, years.stop - 1
    is_text = isinstance(years, str | Integral)
    text = str(years) if is_text else "-".join(str(year or "") for year in years)  # type: ignore[union-attr]
    match = _YEAR_RANGE.fullmatch("".join(text.split()))
    if match and (match[1] or match[3]):
        last = int(match[3] or 9999) if match[2] else int(match[1])
        if year_range := range(int(match[1] or 0), last + 1):
            return year_range
    raise ValueError(f"years must be a year or a range, such as 2015-2024 or 2015-, not {years!r}.")


def _is_proceedings_volume(paper: Record) -> bool:
    if paper.document_type in NON_PAPER_TYPES:
        return True
    if paper.authors:
        return False
    is_volume_title = not paper.document_type and bool(_VOLUME_TITLE.match(paper.title))
    return is_volume_title or bool(_VOLUME_ABSTRACT.search(paper.text))
