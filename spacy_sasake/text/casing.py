"""Finds acronyms and proper names from letter case."""

from itertools import compress

import numpy as np

from ..annotations.array_types import Array
from .batch_words import ATTACHED, BatchWords
from .word_classes import CAPITALISED, CAPITALS, CONTENT, LOWER

# Capitals are for emphasis in a run of this many words, or of two with this many letters.
_EMPHASISED_WORDS, _EMPHASISED_LETTERS = 4, 12
_OPERATORS = ("AND", "OR", "NOT", "THE")


def find_acronyms(
    words: BatchWords, texts: list[str], features: Array, sentence_ids: Array
) -> list[int]:
    """Returns the indices of upper-case words, unless a Doc has them only in emphasised runs."""
    cases = features["case"]
    indices = (cases == CAPITALS).nonzero()[0]
    if not len(indices):
        return []
    sentences = sentence_ids[indices]
    has_lower = np.bincount(sentence_ids, (cases == LOWER) | (cases == CAPITALISED)) > 0
    is_plain = has_lower[sentences] | (np.bincount(sentences)[sentences] == 1)
    starts_run = (cases[indices - 1] != CAPITALS) | (words.gaps[indices] == ATTACHED)
    runs = starts_run.cumsum() + sentences
    sizes, lengths = (np.bincount(runs, n)[runs] for n in (None, features["length"][indices]))
    is_plain &= (sizes == 1) | (sizes < _EMPHASISED_WORDS) & (lengths < _EMPHASISED_LETTERS)
    doc_types = (words.type_ids[indices] * len(words.docs) + words.doc_ids[indices]).tolist()
    known = set(compress(doc_types, is_plain.tolist()))
    acronyms = compress(indices.tolist(), map(known.__contains__, doc_types))
    return [index for index in acronyms if texts[index] not in _OPERATORS]


def mark_homonyms(
    texts: list[str], acronyms: list[int], hashes: Array, cases: Array
) -> dict[int, int]:
    """Maps each acronym whose hash collides with another word's (AIDS, aids) to a hash offset.

    `hashes` are of single words, and agree only within a Doc.
    """
    acronym_hashes = hashes[acronyms]
    ordinary = np.sort(hashes[(cases == LOWER) | (cases == CAPITALISED)])
    is_word = ordinary.searchsorted(acronym_hashes) < ordinary.searchsorted(acronym_hashes, "right")
    singular = set(hashes[[index for index in acronyms if texts[index][-1] != "S"]].tolist())
    marks = {}
    for index, collides in zip(acronyms, is_word.tolist(), strict=True):
        ends_in_s = texts[index][-1] == "S"
        if collides or (ends_in_s and hashes.item(index) in singular):
            marks[index] = 1 + ends_in_s
    return marks


def find_name_words(
    cases: Array, kinds: Array, sentence_starts: Array, sentence_ids: Array, is_verb: Array
) -> Array:
    """Returns a mask of the capitalised content words outside title-case sentences."""
    is_content = kinds == CONTENT
    has_capital = is_content & (cases == CAPITALISED) & ~sentence_starts
    lower_counts = np.bincount(sentence_ids, is_content & (cases == LOWER))
    is_prose = (lower_counts > 2) | (3 * lower_counts >= np.bincount(sentence_ids, has_capital))
    is_prose[sentence_ids[is_verb & (cases == LOWER)]] = True
    return has_capital & is_prose[sentence_ids]
