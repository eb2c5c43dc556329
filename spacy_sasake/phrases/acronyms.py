"""Links acronyms to their long forms within a text."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from copy import copy
from functools import lru_cache

import numpy as np

from ..annotations.array_types import Array
from ..lang.en.initials import WORD_PATTERN, compute_initials, is_subsequence
from ..lang.en.names import WELL_KNOWN_ACRONYMS
from ..text.batch_words import CACHE_SIZE
from .analysed_text import AnalysedText
from .candidates import Phrases
from .normal_forms import normalize_phrase

_ACRONYM = re.compile(r"\S{2,12}")
# Without a definition, two letters or a minor phrase would too often match by chance.
_UNDEFINED_ACRONYM = re.compile(r"[A-Z]{3,8}s?")
_TOP_PHRASE_COUNT = 10
_APPOSITION = frozenset(["(", "[", ",", ":", "-", "–", "—", "or"])


def find_definitions(text: AnalysedText, phrases: Phrases) -> list[tuple[int, int]]:
    """Returns the (short, long) mention indices of each "long form (LF)" or "LF (long form)"."""
    brackets = text.word_features["bracket"]
    if not brackets.any():
        return []
    brackets = np.append(brackets, np.int8(0))
    after = brackets[phrases.ends]
    adjacent = after.nonzero()[0]
    starts, ends = phrases.starts[adjacent], phrases.ends[adjacent]
    columns = adjacent, starts, ends, after[adjacent], brackets[starts - 1]
    before_bracket: dict[int, list[tuple[int, str]]] = defaultdict(list)
    definitions = []
    for mention, start, end, right, left in zip(*(c.tolist() for c in columns), strict=True):
        if right > 0:
            before_bracket[end].append((mention, text.get_span_text(start, end)))
        elif left > 0 and start - 1 in before_bracket:
            inside = mention, text.get_span_text(start, end)
            outside = before_bracket[start - 1][::-1]
            pairs = [*((inside, other) for other in outside), (outside[0], inside)]
            best_score, best = 0, None
            for (short, short_text), (long, long_text) in pairs:
                if short_text[0].lower() == long_text[0].lower():
                    score = score_acronym_match(short_text, long_text, text.language)
                    if score > best_score:
                        best_score, best = score, (short, long)
            if best:
                definitions.append(best)
    return definitions


class AcronymLinks:
    """The acronym table of `phrases`, built from the result of `find_definitions`.

    Attributes:
        long_forms: for each phrase, its first defined long form, or else its own index.
        short_forms: from a long form to its acronyms.
    """

    def __init__(self, phrases: Phrases, definitions: Sequence[tuple[int, int]]) -> None:
        self.phrases = phrases
        self.long_forms = np.arange(len(phrases))
        self.short_forms: dict[int, list[int]] = {}
        # For each acronym, the word indices of its definitions, and their long forms.
        self._meanings: dict[int, tuple[list[int], list[int]]] = {}
        get_group = phrases.group_ids.item
        for mentions in definitions:
            short, long = map(phrases.phrase_ids.item, mentions)
            is_free = short not in self.short_forms and long not in self._meanings
            if is_free and get_group(short) == get_group(long):
                self._add_link(short, long, phrases.starts.item(mentions[0]))

    def _add_link(self, short: int, long: int, start: int) -> None:
        starts, longs = self._meanings.setdefault(short, ([], []))
        if not longs:
            self.long_forms[short] = long
        if short not in self.short_forms.setdefault(long, []):
            self.short_forms[long].append(short)
        if longs[-1:] != [long]:
            starts.append(start)
            longs.append(long)

    def get_mentions(self, phrase: int, long: int) -> list[tuple[int, int]]:
        """Returns the mentions of `phrase` whose most recent definition is the long form `long`."""
        spans = self.phrases.get_mentions(phrase)
        starts, longs = self._meanings.get(phrase, ((), ()))
        if len(longs) < 2:
            return spans
        return [span for span in spans if longs[bisect_right(starts, span[0], 1) - 1] == long]

    def link_undefined_acronyms(self, text: AnalysedText, ranked: list[Array]) -> "AcronymLinks":
        """Returns a copy that also links acronyms that are the initials of a top-ranked phrase.

        `ranked` has each Doc's phrase indices, best first.
        """
        phrases, links = self.phrases, copy(self)
        # Shallow copies suffice: only unlinked phrases get links, so only new keys are written.
        links.short_forms, links._meanings = self.short_forms.copy(), self._meanings.copy()
        links.long_forms = self.long_forms.copy()
        for doc_id, shorts in self._find_undefined_acronyms(text).items():
            first_letters = {letters[0] for letters in shorts}
            for long in ranked[doc_id][:_TOP_PHRASE_COUNT].tolist():
                start = phrases.first_starts.item(long)
                if text.word_texts[start][0].lower() not in first_letters or links._is_linked(long):
                    continue
                long_text = text.get_span_text(start, phrases.first_ends.item(long))
                for letters in sorted(compute_initials(long_text) & shorts.keys()):
                    if self._is_plausible_link(text, shorts[letters], long, letters, long_text):
                        links._add_link(shorts.pop(letters), long, 0)
        return links

    def _is_linked(self, phrase: int) -> bool:
        return phrase in self.short_forms or phrase in self._meanings

    def _find_undefined_acronyms(self, text: AnalysedText) -> dict[int, dict[str, int]]:
        """Returns, for each Doc, a map from an unlinked acronym's lower-case text to its phrase."""
        phrases = self.phrases
        words = [i for i in text.acronym_words if _is_linkable_acronym(text.word_texts[i])]
        acronyms_by_doc: dict[int, dict[str, int]] = defaultdict(dict)
        if not words or not len(phrases):
            return acronyms_by_doc
        mentions = phrases.starts.searchsorted(words) % len(phrases.starts)
        columns = (c[mentions].tolist() for c in (phrases.starts, phrases.ends, phrases.phrase_ids))
        for word, start, end, phrase in zip(words, *columns, strict=True):
            if start == word == end - 1 and not self._is_linked(phrase):
                letters = text.word_texts[word].removesuffix("s").lower()
                acronyms_by_doc[phrases.group_ids.item(phrase)][letters] = phrase
        return acronyms_by_doc

    def _is_plausible_link(
        self, text: AnalysedText, short: int, long: int, letters: str, long_text: str
    ) -> bool:
        if (known := WELL_KNOWN_ACRONYMS.get(letters.upper())) is not None:
            return bool(re.search(known, long_text.lower()))
        # Two forms in one sentence denote different things, unless they are in apposition.
        get_sentence = text.sentence_ids.item
        long_ends = {get_sentence(start): end for start, end in self.phrases.get_mentions(long)}
        starts = [start for start, _ in self.phrases.get_mentions(short)]
        gaps = [(long_ends[s], i) for i in starts if (s := get_sentence(i)) in long_ends]
        is_apposed = any(
            end <= start <= end + 2 and _APPOSITION.issuperset(text.word_texts[end:start])
            for end, start in gaps
        )
        return is_apposed or 2 * len(gaps) < len(starts)


def _is_linkable_acronym(acronym: str) -> bool:
    return acronym in WELL_KNOWN_ACRONYMS or bool(_UNDEFINED_ACRONYM.fullmatch(acronym))


@lru_cache(CACHE_SIZE)
def score_acronym_match(short: str, long: str, language: str) -> int:
    """Returns 2 if `short` is the initials of `long`, 1 if it is a subsequence, or else 0."""
    if not _ACRONYM.fullmatch(short) or len(long) < 2 * len(short):
        return 0
    letters = re.sub(r"\W", "", short.lower())
    if compute_initials(long) & {letters, letters.removesuffix("s")}:
        return 2
    letters = re.sub(r"\W", "", normalize_phrase(short, language))
    long_letters = "".join(WORD_PATTERN.findall(long.lower()))
    in_order = letters[:1] == long_letters[:1] and is_subsequence(letters, long_letters)
    return int(in_order and sum(map(str.isupper, short)) > 1)
