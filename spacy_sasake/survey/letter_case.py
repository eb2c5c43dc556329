"""Separates terms that differ only in letter case, such as TiN, TIN and tin."""

import re
from collections.abc import Mapping

from ..lang.en.word_lists import parse_word_set

_ELEMENTS = parse_word_set(
    """H He Li Be B C N O F Ne Na Mg Al Si P S Cl Ar K Ca Sc Ti V Cr Mn Fe Co Ni Cu Zn Ga Ge As Se
    Br Kr Rb Sr Y Zr Nb Mo Tc Ru Rh Pd Ag Cd In Sn Sb Te I Xe Cs Ba La Ce Pr Nd Sm Eu Gd Tb Dy Ho Er
    Tm Yb Lu Hf Ta W Re Os Ir Pt Au Hg Tl Pb Bi Th U"""
)
_FORMULA = re.compile(f"(?:{'|'.join(sorted(_ELEMENTS))})+")
_FIRST_WORD = re.compile(r"\w+(?:/\w+)?")
_MIXED_CASE = re.compile("[a-z][A-Z]")
# Possible English spellings: "pet" may be a word, but "dna" and "hiv" are lower-cased acronyms.
_PRONOUNCEABLE = re.compile(
    r"(?:\w?|[bcfgps]l|[bcdfgpt]r|[cstw]h|s[cknmptw])[aeiouy].*(?<![jqv])(?<![^aeiouylrw][lr])"
)
# A longer acronym seldom spells a word by chance, and is often lower-cased: lidar, lasso.
_MAX_HOMONYM_LETTERS = 4
# The case classes are these two, and a formula or an upper-cased acronym as it is written.
_WORD, _UNKNOWN = "", "?"


def split_by_case(term: str, counts: Mapping[str, int], *, is_defined: bool) -> dict[str, str]:
    """Maps each wording of `term` to `term`, or to a new term that starts with its case class.

    `counts` has each wording's frequency. `is_defined` is true for a defined acronym.
    """
    first_words = {text: _get_first_word(text) for text in counts}
    word_count = sum(count for text, count in counts.items() if text.islower())
    is_common_word = is_defined and word_count > 2 * (sum(counts.values()) - word_count)
    if all(map(_FIRST_WORD.fullmatch, counts)):
        may_differ = len(term) <= _MAX_HOMONYM_LETTERS or is_common_word
    else:
        # Further words disambiguate an acronym ("PET imaging"), but not a formula ("TiN coating").
        may_differ = any(map(_is_formula, first_words.values()))
    if not may_differ:
        return dict.fromkeys(counts, term)

    classes = {text: _get_case_class(text, word) for text, word in first_words.items()}
    if any(map(is_coined_name, first_words.values())):
        classes = {text: _UNKNOWN if name == _WORD else name for text, name in classes.items()}
    known = set(classes.values()) - {_UNKNOWN}
    for text in [text for text, name in classes.items() if name == _UNKNOWN]:
        word = first_words[text]
        may_be_word = _PRONOUNCEABLE.fullmatch(word.lower())
        candidates = [_WORD, word.upper(), *(() if may_be_word else sorted(known))]
        classes[text] = next((name for name in candidates if name in known), _WORD)
    if len(set(classes.values())) == 1:
        return dict.fromkeys(counts, term)
    return {text: name + term[len(name) :] for text, name in classes.items()}


def is_coined_name(word: str) -> bool:
    """Mixed case marks a coined name: if "IoT" occurs, "iot" is not a common word."""
    return bool(_MIXED_CASE.search(word)) and not _is_formula(word)


def _get_first_word(text: str) -> str:
    """Returns the first word of `text`, without the slash of I/O or the plural ending of CNNs."""
    word = match[0].replace("/", "") if (match := _FIRST_WORD.match(text)) else ""
    return word[:-1] if len(word) > 2 and word[-1] == "s" and word[:-1].isupper() else word


def _is_formula(word: str) -> bool:
    return (
        len(word) <= _MAX_HOMONYM_LETTERS and not word.isupper() and bool(_FORMULA.fullmatch(word))
    )


def _get_case_class(text: str, word: str) -> str:
    if not word.isalpha() or len(word) < 2 or (" " in text and text.isupper()):
        return _UNKNOWN
    if word[1:].islower():
        # A capital may only start a sentence, but with two letters it is a symbol or name: Co, Io.
        is_word = _PRONOUNCEABLE.fullmatch(word) if word.islower() else len(word) == 2
        return _WORD if is_word else _UNKNOWN
    return word if _is_formula(word) else word.upper()
