"""Detects text that is clearly not English. Used by the readers, so it does not import spaCy."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from .cues import CUES_BY_LANGUAGE, ENGLISH_FUNCTION_WORDS, HOMOGRAPHS, IGNORED_WORDS

_CACHE_SIZE = 2**16

_STRONG, _WEAK = 1.0, 0.5
# A language needs this much evidence from distinct words, this much for each word of the text,
# and this many times the evidence for English.
_MIN_EVIDENCE, _MIN_DENSITY, _MIN_RATIO = 2.0, 0.12, 2.0
# Names such as "El Niño de la Plata" add up, so weak cues alone must give more.
_MIN_WEAK_EVIDENCE = 3.0

_ENGLISH = frozenset(ENGLISH_FUNCTION_WORDS.split())
_HOMOGRAPHS, _IGNORED = frozenset(HOMOGRAPHS.split()), frozenset(IGNORED_WORDS.split())
_MAX_WORD_LENGTH = 48
# Greek letters are symbols in English, alone or in pairs.
_MIN_FOREIGN_LETTERS = 3
# A character of Chinese, Japanese or Korean carries about as much information as this many letters.
_WIDE_CHARACTER_WEIGHT = 3


def detect_other_language(tokens: Sequence[str]) -> str | None:
    """Returns the reason why `tokens` are not English, or None if they may be."""
    if sum(map(_compute_script_balance, tokens)) > 0:
        return "it is not in Latin letters"
    return _detect_latin_language(tokens)


@lru_cache(_CACHE_SIZE)
def _compute_script_balance(word: str) -> int:
    """Returns the weighted count of non-Latin letters minus the count of Latin letters."""
    latin = other = 0
    for letter in filter(str.isalpha, unicodedata.normalize("NFKC", word)):
        if letter.isascii() or unicodedata.name(letter, "").startswith("LATIN"):
            latin += 1
        else:
            other += _WIDE_CHARACTER_WEIGHT if unicodedata.east_asian_width(letter) == "W" else 1
    return (other if other >= _MIN_FOREIGN_LETTERS else 0) - latin


def _detect_latin_language(tokens: Sequence[str]) -> str | None:
    words = [token for token in tokens if token[0].isalpha()]
    # Capitals mark an acronym or a symbol, unless most of the text is in capitals.
    is_upper = 2 * sum(map(str.isupper, words)) > len(words)
    distinct: defaultdict[str, dict[str, float]] = defaultdict(dict)
    totals: defaultdict[str, float] = defaultdict(float)
    for word, following in pairwise([*tokens, ""]):
        for language, weight in _find_word_cues(word) if is_upper or not word.isupper() else ():
            if word.isascii() and _is_article(word, following):
                weight = _STRONG
            distinct[language][word.lower()] = max(weight, distinct[language].get(word.lower(), 0))
            totals[language] += weight
    if not totals:
        return None
    language = max(totals, key=totals.__getitem__)
    english = _ENGLISH.difference(CUES_BY_LANGUAGE[language].shared_words.split())
    english_count = sum(word.lower() in english for word in words)
    weights = distinct[language].values()
    is_enough = sum(weights) >= (_MIN_EVIDENCE if _STRONG in weights else _MIN_WEAK_EVIDENCE)
    min_total = max(_MIN_DENSITY * len(words), _MIN_RATIO * english_count)
    return f"it looks like {language}" if is_enough and totals[language] >= min_total else None


def _is_article(cue: str, following: str) -> bool:
    """Whether the weak `cue` precedes a common word, as in "la familia", and not a name."""
    is_plain = following.isalpha() and following.islower() and following not in _IGNORED
    return is_plain and len(following) > 3 and len(cue) > 1 and cue.lower() not in _HOMOGRAPHS


@lru_cache(_CACHE_SIZE)
def _find_word_cues(word: str) -> tuple[tuple[str, float], ...]:
    """Returns (language, weight) for each language that `word` is a cue for."""
    word = unicodedata.normalize("NFC", word)
    if word in _IGNORED or len(word) > _MAX_WORD_LENGTH:
        return ()
    lower = word.replace("İ", "i").lower()
    cues = []
    for language, (strong, weak, letters, forms) in _compile_cue_tables().items():
        if lower in strong or forms.fullmatch(lower):
            cues.append((language, _STRONG))
        elif lower in weak:
            cues.append((language, _WEAK))
        elif not letters.isdisjoint(lower):
            # With a capital it may be a name, such as Schrödinger.
            cues.append((language, _STRONG if word[0].islower() and len(word) > 1 else _WEAK))
    return tuple(cues)


@lru_cache(1)
def _compile_cue_tables() -> dict[str, tuple[set[str], set[str], set[str], re.Pattern[str]]]:
    return {
        language: (set(strong.split()), set(weak.split()), set(letters), re.compile(forms))
        for language, (strong, weak, _, letters, forms) in CUES_BY_LANGUAGE.items()
    }
