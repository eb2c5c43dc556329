"""Chooses the tagger's default list as a set, rather than as a prefix of the ranking."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from ..lang.en.initials import compute_initials
from ..text.batch_words import CACHE_SIZE
from .normal_forms import build_scoring_key
from .redundancy import RankedPhrase

MIN_LENGTH = 4
_MIN_NESTED_SCORE = 0.18
_MIN_ACRONYM_LETTERS = 3
# The fractions of a phrase's mentions, outside those of a longer phrase, from which it may be
# listed beside the longer phrase, and from which the longer phrase does not replace it.
_MIN_INDEPENDENT_SHARE, _MIN_IRREPLACEABLE_SHARE = 0.25, 0.5
# A title is represented once this fraction of its content words is listed.
_MIN_TITLE_COVERAGE = 0.34
_MIN_SUBJECT_SCORE = 0.15


class ListRatios(NamedTuple):
    """The fractions of a Doc's best score that a phrase needs to be listed."""

    min_nested: float  # beside a phrase that it contains or is part of
    min_fill: float  # only to fill the list to `MIN_LENGTH`
    min_replacement: float = 0.7  # to replace a part of itself; relative to that part's score

    def relax_for_title(self) -> "ListRatios":
        """A lone title repeats no phrase, so its whole phrases score far below their words."""
        return self._replace(min_fill=0.05, min_replacement=0.3)


def choose_distinct_phrases(
    entries: Iterable[RankedPhrase], length: int, ratios: ListRatios
) -> list[RankedPhrase]:
    """Returns the first `length` entries without their repetitions, filled up to `MIN_LENGTH`.

    Both phrases of a nested pair stay if they score well and the shorter also occurs on its own.
    """
    listed: list[RankedPhrase] = []
    best_score = 0.0
    for rank, entry in enumerate(entries, 1):
        best_score = max(best_score, entry.score)
        if rank > length and entry.score < ratios.min_fill * best_score:
            break
        nested = [other for other in listed if _is_nested(entry, other)]
        if entry.score >= max(_MIN_NESTED_SCORE, ratios.min_nested * best_score):
            nested = [o for o in nested if _compute_free_share(entry, o) < _MIN_INDEPENDENT_SHARE]
        if all(_is_replacement(entry, other, ratios.min_replacement) for other in nested):
            listed = [other for other in listed if other not in nested] + [entry]
        if rank >= length and len(listed) >= MIN_LENGTH:
            break
    return listed


def add_title_subject(
    listed: list[RankedPhrase], title_entries: Iterable[RankedPhrase], title_words: set[int]
) -> list[RankedPhrase]:
    """Adds the best of `title_entries` that is new, if `listed` covers too few `title_words`."""
    covered = _get_covered_words(listed, max(title_words, default=0))
    if len(title_words & covered) >= _MIN_TITLE_COVERAGE * len(title_words):
        return listed
    for entry in title_entries:
        if entry.score < _MIN_SUBJECT_SCORE and not covered.isdisjoint(title_words):
            break
        is_new = covered.isdisjoint(_get_covered_words([entry], max(title_words)))
        if is_new and not any(_is_nested(entry, other) for other in listed):
            return [*listed, entry]
    return listed


def _get_covered_words(entries: list[RankedPhrase], last_word: int) -> set[int]:
    spans = (span for entry in entries for span in entry.mentions if span[0] <= last_word)
    return {word for span in spans for word in range(*span)}


@lru_cache(CACHE_SIZE // 4)
def _compute_stems(words: tuple[str, ...]) -> frozenset[str]:
    parts = (part for word in words for part in word.split("/"))
    return frozenset(build_scoring_key(part) if part.isalpha() else part for part in parts)


def _is_acronym(short: RankedPhrase, long: RankedPhrase) -> bool:
    """Unlike `AcronymLinks`, needs no definition: the mentions are not merged."""
    has_length = len(short.words) == 1 and len(long.words) >= _MIN_ACRONYM_LETTERS
    return has_length and short.key in compute_initials(long.key)


def _is_nested(first: RankedPhrase, second: RankedPhrase) -> bool:
    """Whether one phrase has all the stems of the other, in any order, or is its initials."""
    if _is_acronym(first, second) or _is_acronym(second, first):
        return True
    first_stems, second_stems = _compute_stems(first.words), _compute_stems(second.words)
    return first_stems <= second_stems or second_stems <= first_stems


def _compute_free_share(first: RankedPhrase, second: RankedPhrase) -> float:
    """Returns the fraction of the shorter phrase's mentions that are outside the longer's."""
    inner, outer = sorted((first, second), key=lambda entry: len(entry.words))
    if len(inner.words) == len(outer.words) or _is_acronym(inner, outer):
        return 0.0
    covered = {word for span in outer.mentions for word in range(*span)}
    return sum(start not in covered for start, _ in inner.mentions) / len(inner.mentions)


def _is_replacement(entry: RankedPhrase, listed: RankedPhrase, min_ratio: float) -> bool:
    """Whether `entry` completes `listed`, as "Hirshfeld surface" does "Hirshfeld"."""
    return (
        len(entry.words) > len(listed.words)
        and entry.score >= min_ratio * listed.score
        and _compute_free_share(entry, listed) < _MIN_IRREPLACEABLE_SHARE
    )
