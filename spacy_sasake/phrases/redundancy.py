"""Lazy filters that remove redundant phrases from a ranked stream."""

import heapq
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple


class RankedPhrase(NamedTuple):
    """A candidate list entry. `words` are the words of the displayed form's key."""

    key: str
    score: float
    mentions: list[tuple[int, int]]
    words: tuple[str, ...]


def filter_fragments(entries: Iterator[RankedPhrase], keep_heads: bool) -> Iterator[RankedPhrase]:
    """Drops each phrase whose mentions are all inside higher-ranked phrases."""
    covered_ends: dict[int, int] = {}  # word index -> furthest end of a listed mention on it
    for entry in entries:
        for start, end in entry.mentions:
            if covered_ends.get(start, 0) < end + keep_heads:
                break
        else:
            continue
        for start, end in entry.mentions:
            for word in range(start, end):
                if covered_ends.get(word, 0) < end:
                    covered_ends[word] = end
        yield entry


def filter_deep_nesting(entries: Iterator[RankedPhrase]) -> Iterator[RankedPhrase]:
    """Drops each phrase that would complete a chain of three nested phrases."""
    listed: set[tuple[str, ...]] = set()
    outer: set[tuple[str, ...]] = set()  # listed phrases that contain a listed phrase
    # From a subspan to the listed phrases that contain it.
    containers: dict[tuple[str, ...], list[tuple[str, ...]]] = defaultdict(list)
    for entry in entries:
        words = entry.words
        parts = [words[part] for part in _build_subspan_slices(len(words))]
        children, parents = listed.intersection(parts), containers.get(words, ())
        is_middle = children and (parents or not outer.isdisjoint(children))
        if is_middle or any(parent in containers for parent in parents):
            continue
        listed.add(words)
        outer.update(parents)
        if children:
            outer.add(words)
        for part in parts:
            containers[part].append(words)
        yield entry


@cache
def _build_subspan_slices(word_count: int) -> list[slice]:
    return [slice(i, j) for j in range(word_count + 1) for i in range(j) if j - i < word_count]


def rerank_for_diversity(
    entries: Iterator[RankedPhrase], diversity: float
) -> Iterator[RankedPhrase]:
    """Reorders `entries`, discounting each score by the fraction of words already yielded."""
    seen: set[str] = set()
    heap: list[tuple[float, int, RankedPhrase]] = []

    def compute_discounted_score(entry: RankedPhrase) -> float:
        repeated = sum(word in seen for word in entry.words) / len(entry.words)
        return entry.score * (1 - diversity * repeated**0.5)

    def pop_entries(min_score: float) -> Iterator[RankedPhrase]:
        # Scores only decrease, so a stale one is recomputed when it reaches the top.
        while heap and -heap[0][0] >= min_score:
            stale_score, rank, entry = heapq.heappop(heap)
            if (score := compute_discounted_score(entry)) < -stale_score:
                heapq.heappush(heap, (-score, rank, entry))
            else:
                seen.update(entry.words)
                yield entry

    for rank, entry in enumerate(entries):
        heapq.heappush(heap, (-compute_discounted_score(entry), rank, entry))
        yield from pop_entries(entry.score)
    yield from pop_entries(-1.0)
