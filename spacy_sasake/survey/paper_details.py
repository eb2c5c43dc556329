"""Summarizes the years, authors, venues and citations of groups of papers."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from itertools import chain, pairwise
from typing import Any

import numpy as np

from ..lang.en.initials import WORD_PATTERN
from .incidence import Indices, gather_ranges
from .records import Record
from .spelling import normalize_spelling, rank_wordings, remove_accents

LEADER_COUNT = 5
# The initials that follow a surname in Scopus and PubMed: "L.N.", "Y.-C.", "LN".
_INITIALS = re.compile(r"(?:\w\.?-?){1,4}")


class PaperDetails:
    """Arrays over `papers`, to summarize many topics at once."""

    def __init__(self, papers: Sequence[Record]) -> None:
        self.authors = NameIndex([paper.authors for paper in papers], _build_author_keys)
        self.venues = NameIndex([[p.venue] * bool(p.venue) for p in papers], _build_venue_keys)
        self._ids = np.array([paper.id for paper in papers], object)
        self._years = np.array([paper.year or -1 for paper in papers], int)
        cited = sorted(
            (-count, paper.title, paper.id, row)
            for row, paper in enumerate(papers)
            if (count := paper.citation_count)
        )
        self._cited = [(paper_id, title, -count) for count, title, paper_id, _ in cited]
        self._citation_ranks = np.full(len(papers), -1)
        self._citation_ranks[[row for *_, row in cited]] = np.arange(len(cited))

    def count_by_year(self, group_ids: Indices, rows: Indices) -> list[dict[int, int]]:
        """Returns each group's papers by year. `group_ids` is sorted, and skips no group."""
        year_group_ids, years, counts = _count_values(group_ids, self._years[rows])
        items = tuple(zip(years.tolist(), counts.tolist(), strict=True))
        return list(map(dict, _split_groups(items, year_group_ids, group_ids[-1] + 1)))

    def summarize_groups(self, group_ids: Indices, rows: Indices) -> Iterable[tuple[Any, ...]]:
        """Yields each group's `by_year`, `paper_ids`, `authors`, `venues` and `most_cited`."""
        group_count = group_ids[-1] + 1
        cited_group_ids, ranks, _ = _find_leaders(group_ids, self._citation_ranks[rows])
        cited = tuple([self._cited[rank] for rank in ranks.tolist()])
        return zip(
            self.count_by_year(group_ids, rows),
            _split_groups(tuple(self._ids[rows].tolist()), group_ids, group_count),
            self.authors.find_leaders(group_ids, rows),
            self.venues.find_leaders(group_ids, rows),
            _split_groups(cited, cited_group_ids, group_count),
            strict=True,
        )


class NameIndex:
    """`names` has one spelling for each key of `build_keys`, sorted. `ids_by_paper` indexes it."""

    def __init__(
        self,
        names_by_paper: Sequence[Sequence[str]],
        build_keys: Callable[[Iterable[str]], Mapping[str, Hashable]],
    ) -> None:
        keys = build_keys(set(chain.from_iterable(names_by_paper)))
        groups: dict[Hashable, list[str]] = defaultdict(list)
        for name in chain.from_iterable(names_by_paper):
            groups[keys[name]].append(name)
        self.names = sorted(rank_wordings(spellings)[0] for spellings in groups.values())
        ids = {keys[name]: index for index, name in enumerate(self.names)}
        self.ids_by_paper = [sorted({ids[keys[name]] for name in row}) for row in names_by_paper]
        self._flat_ids = np.fromiter(chain.from_iterable(self.ids_by_paper), np.int64)
        self._lengths = np.fromiter(map(len, self.ids_by_paper), int)
        self._starts = self._lengths.cumsum() - self._lengths

    def find_leaders(self, group_ids: Indices, rows: Indices) -> list[tuple[Any, ...]]:
        """Returns each group's most frequent names with their paper counts; ties go by name."""
        lengths = self._lengths[rows]
        name_ids = self._flat_ids[gather_ranges(self._starts[rows], lengths)]
        leader_group_ids, ids, counts = _find_leaders(group_ids.repeat(lengths), name_ids)
        items = tuple(zip(map(self.names.__getitem__, ids.tolist()), counts.tolist(), strict=True))
        return _split_groups(items, leader_group_ids, group_ids[-1] + 1)


def _count_values(group_ids: Indices, values: Indices) -> tuple[Indices, Indices, Indices]:
    """Returns the distinct groups and non-negative values, sorted, with their counts."""
    codes, counts = np.unique((group_ids << 32 | values)[values >= 0], return_counts=True)
    return codes >> 32, codes & 0xFFFFFFFF, counts


def _find_leaders(group_ids: Indices, values: Indices) -> tuple[Indices, Indices, Indices]:
    """Like `_count_values`, for each group's most frequent values. Ties go to the lowest."""
    group_ids, values, counts = _count_values(group_ids, values)
    order = ((group_ids << 32) - counts).argsort(kind="stable")
    is_leader = np.ones(len(order), bool)
    is_leader[LEADER_COUNT:] = group_ids[LEADER_COUNT:] != group_ids[:-LEADER_COUNT]
    return group_ids[is_leader], values[order[is_leader]], counts[order[is_leader]]


def _split_groups(
    items: tuple[Any, ...], group_ids: Indices, group_count: int
) -> list[tuple[Any, ...]]:
    offsets = group_ids.searchsorted(np.arange(group_count + 1)).tolist()
    return [items[start:end] for start, end in pairwise(offsets)]


def _build_venue_keys(names: Iterable[str]) -> dict[str, str]:
    words = ((name, WORD_PATTERN.findall(name.lower().replace("&", " and "))) for name in names)
    return {name: normalize_spelling(" ".join(w[w[:1] == ["the"] :])) for name, w in words}


def _build_author_keys(names: Iterable[str]) -> dict[str, str]:
    """Keys by surname and initials, and by first name where those have several first names."""
    parsed = {name: _parse_author(name) for name in names}
    first_name_counts = Counter(key for key, first_name in set(parsed.values()) if first_name)
    return {
        name: f"{key} {first_name}" if first_name_counts[key] > 1 else key
        for name, (key, first_name) in parsed.items()
    }


def _parse_author(name: str) -> tuple[str, str]:
    """Returns ("wilson ln", "lauren") for "Wilson, Lauren N."; "Wilson L.N." has no first name."""
    surname, comma, given = remove_accents(name).partition(",")
    if not comma:
        words = surname.split() or [""]
        end = len(words)
        while end > 1 and words[end - 1].isupper() and _INITIALS.fullmatch(words[end - 1]):
            end -= 1
        parts = (words[:end], words[end:]) if end < len(words) else (words[-1:], words[:-1])
        surname, given = map(" ".join, parts)
    # Capitals such as "LN" are several initials.
    words = WORD_PATTERN.findall(given)
    words = [part for w in words for part in (w if w.isupper() and len(w) <= 3 else [w])]
    first_name = words[0] if words and len(words[0]) > 1 else ""
    initials = "".join([word[0] for word in words])
    return f"{''.join(WORD_PATTERN.findall(surname))} {initials}".casefold(), first_name.casefold()
