"""Builds the readable keys by which English phrases are grouped across papers."""

import re
import unicodedata
from functools import lru_cache

from ..lang.en import names, word_lists
from ..lang.en.inflection import singularize_word
from ..text.batch_words import CACHE_SIZE
from ..text.word_classes import CAPITALISED, CAPITALS
from .analysed_text import AnalysedText
from .normal_forms import HYPHENS, INVISIBLE_PATTERN, POSSESSIVE_PATTERN

_HYPHENS = re.compile(f"[_{re.escape(HYPHENS)}]+")
# With a space after them, these are words or elements: Co catalyst, vitamin E intake, de novo.
_FREE_PREFIXES = frozenset(["auto", "bi", "co", "de", "e", "post", "re", "un"])
_PART = re.compile(r"([^\W\d_]+|\d+)(?:([ -])(?=(\w+)))?|-")
_COMMON_PLURAL = re.compile(r"(?:[eo]r|an|ion|ing|ist|im|ment|ite|net|ork|del|tem|et|ph|ic)s$")
_DEFINITION = re.compile(r"(?<=[a-z]{5})\((?![IVX]+\))[A-Z]{2,}s?\)$")
# Names whose words are plurals elsewhere.
_KEY_OVERRIDES = {
    "hiv/aid": "hiv/aids",
    "hiv aid": "hiv aids",
    "united state": "united states",
    "united nation": "united nations",
    "great lake": "great lakes",
    "great plain": "great plains",
}
_OVERRIDDEN_KEY = re.compile(rf"\b(?:{'|'.join(_KEY_OVERRIDES)})\b")


def build_span_key(text: AnalysedText, start: int, end: int) -> str:
    """Returns the key of words [start, end), using the context to recognise names and acronyms."""
    return build_readable_key(_mark_invariant_words(text, start, end))


def _mark_invariant_words(text: AnalysedText, start: int, end: int) -> str:
    """Returns the span's text, in which a final upper-case S marks the words that keep it."""
    surface = text.get_span_text(start, end)
    if surface.islower():
        return surface
    if surface[-1] == "." and end - 1 in text.terms.full_stop_words:
        surface = surface[:-1]
    for word in range(start, end):
        written = text.word_texts[word]
        if written[-1] == "S":
            if text.word_features["case"][word] == CAPITALS and word not in text.acronym_set:
                surface = surface.replace(written, written.lower() if len(written) > 4 else written)
        elif written[-1] == "s" and written[0].isupper() and _is_isolated_name(text, word):
            surface = surface.replace(written, written[:-1] + "S")
    return surface


def _is_isolated_name(text: AnalysedText, word: int) -> bool:
    """True for "the Hodges test"; beside other capitals, a plural is likely: "Neural Networks"."""
    cases = text.word_features["case"][max(word - 1, 0) : word + 2]
    is_isolated = (cases == CAPITALISED).sum() == 1 and bool(text.is_name[word])
    return is_isolated and not _COMMON_PLURAL.search(text.word_texts[word])


@lru_cache(CACHE_SIZE // 4)
def build_readable_key(phrase: str) -> str:
    """Lower-cases and singularizes `phrase`, and removes separators whose use varies: gpt4.

    Names and acronyms keep their letters, and a number after an ordinary word stays separate.
    """
    if not phrase.isascii():
        phrase = unicodedata.normalize("NFKC", INVISIBLE_PATTERN.sub("", phrase))
    if "(" in phrase:
        phrase = _DEFINITION.sub("", phrase).replace(" (", "(")
    words = phrase.split()
    keys = list(map(_build_word_key, words))
    if None in keys or not word_lists.BOUND_PREFIXES.isdisjoint(keys[:-1]):
        written = _HYPHENS.sub("-", POSSESSIVE_PATTERN.sub("", " ".join(words)))
        key = " ".join(_PART.sub(_build_part_key, written).split())
    else:
        key = " ".join(keys)  # type: ignore[arg-type]
    return _OVERRIDDEN_KEY.sub(lambda match: _KEY_OVERRIDES[match[0]], key)


@lru_cache(CACHE_SIZE)
def _build_word_key(word: str) -> str | None:
    return _singularize_key_word(word) if word.isalpha() else None


def _singularize_key_word(word: str) -> str:
    lower = word.lower()
    if word[-1] == "S" or lower in names.INVARIANT_WORDS:
        return lower
    if lower == "aids":
        return "aid"
    return names.SINGULAR_OVERRIDES.get(lower) or singularize_word(word)


def _build_part_key(match: re.Match[str]) -> str:
    """Returns the key of a run of letters or digits, with a space unless the gap is closed."""
    part, gap, after = match.groups()
    if part is None:
        return " "
    separator = " " if gap and not _is_closed_gap(part, gap, after) else ""
    return _singularize_key_word(part) + separator


def _is_closed_gap(before: str, gap: str, after: str) -> bool:
    lower = before.lower()
    if before.isdigit():
        return len(after) == 1 and after.isalpha()
    if after[0].isdigit():
        is_word = gap == " " and len(before) > 3 and before[1:].islower()
        return not is_word and lower not in word_lists.LABELLED_NOUNS
    if lower in _FREE_PREFIXES:
        return gap == "-" and before != "CO" and after not in word_lists.LATIN_PHRASES
    return lower in word_lists.BOUND_PREFIXES
