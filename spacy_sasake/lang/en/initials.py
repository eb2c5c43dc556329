"""Compares the letters of an acronym with a long form. Does not import spaCy."""

import re

from .word_lists import LINKING_WORDS

WORD_PATTERN = re.compile(r"[^\W_]+")


def compute_initials(phrase: str) -> set[str]:
    """Lower-cased initials of `phrase`, with and without linking words; two letters or more."""
    words = WORD_PATTERN.findall(phrase.lower())
    variants = words, [word for word in words if word not in LINKING_WORDS]
    return {"".join([word[0] for word in variant]) for variant in variants if len(variant) > 1}


def is_subsequence(letters: str, text: str) -> bool:
    """Whether `letters` occur in `text` in the same order."""
    remaining = iter(text)
    return all(letter in remaining for letter in letters)
