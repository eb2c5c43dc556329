"""Normal forms, keys and hashes, which define when two phrases are equal."""

import re
import struct
import threading
import unicodedata
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import repeat
from operator import mul

import numpy as np
import Stemmer

from ..annotations.array_types import Array
from ..lang.en import word_lists
from ..lang.en.inflection import singularize_word
from ..text.batch_words import CACHE_SIZE, BatchWords

# Saved pipelines hold counts under the hashes of this normal form. A change to `normalize_phrase`,
# `compute_polynomial_hash` or `singularize_word` that alters any hash requires a new version.
NORMAL_FORM_VERSION = 1

SOFT_HYPHEN = "\xad"
INVISIBLE_PATTERN = re.compile(r"\xad\s*|[\u200b\u2060\ufeff]")
HYPHENS = "-‐‑–"
SCORING_WORD_PATTERN = re.compile(r"[^\W_]+")
_SEPARATORS = re.compile(rf"[\s_{re.escape(HYPHENS)}]+")
POSSESSIVE_PATTERN = re.compile(r"['’][sS]?(?!\w)")
# Their tokenizers split "d'impact", and a phrase must have the same hash as its tokens.
_ELIDING_LANGUAGES = ("ca", "fr", "it", "lb")
_APOSTROPHE = re.compile("['’]")
_LETTERS = re.compile(r"[^\W\d_]+")
_OPEN_PREFIX = re.compile(rf"\b({'|'.join(sorted(word_lists.BOUND_PREFIXES))}) (?=\w)")
_OPEN_NUMBER = re.compile(r"(?<=[^\W\d]) (?=\d)|(?<=\d) (?=[^\W\d]\b)")

_MODULUS = 2**64
_BASE = 0x9E3779B97F4A7C15  # odd, so it has an inverse
_INVERSE = pow(_BASE, -1, _MODULUS)
# No phrase has a longer word, and hashing an enormous token would be slow.
_MAX_HASHED_BYTES = 256
_PACKED = struct.Struct("=3Q")

SpanHasher = Callable[[Array, Array], Array]

# A PyStemmer object is not safe to share between threads.
_stemmers = threading.local()


def stem_word(word: str, algorithm: str) -> str:
    """Stems `word` with the Snowball `algorithm`; an unknown algorithm leaves it unchanged."""
    if not hasattr(_stemmers, algorithm):
        try:
            setattr(_stemmers, algorithm, Stemmer.Stemmer(algorithm, maxCacheSize=0).stemWord)
        except KeyError:
            setattr(_stemmers, algorithm, str)
    return getattr(_stemmers, algorithm)(word)


def get_stemmer_name(language: str) -> str:
    """Returns the `language` argument that gives stems, which merge more than normal forms."""
    return "porter" if language == "en" else language


def normalize_phrase(text: str, language: str) -> str:
    """Lower-cases `text`, removes inflection and replaces hyphens with spaces.

    `language` is a spaCy language code, or "porter" for Porter's stems.
    """
    if text.isascii() and text.isalpha():
        return _remove_inflection(text, language)
    text = unicodedata.normalize("NFKC", INVISIBLE_PATTERN.sub("", text))
    text = POSSESSIVE_PATTERN.sub("", text)
    if language in _ELIDING_LANGUAGES:
        text = _APOSTROPHE.sub(" ", text)
    text = _LETTERS.sub(lambda word: _remove_inflection(word[0], language), text)
    return _SEPARATORS.sub(" ", text).strip()


def _remove_inflection(word: str, language: str) -> str:
    return singularize_word(word) if language == "en" else stem_word(word.lower(), language)


def build_phrase_key(form: str, language: str) -> str:
    """Removes from the normal `form` the spaces whose use varies: pretraining, gpt4."""
    if " " not in form:
        return form
    key = _OPEN_NUMBER.sub("", form)
    return _OPEN_PREFIX.sub(r"\1", key) if language == "en" else key


def build_scoring_key(text: str) -> str:
    """Returns the Porter stems of the words, by which keyphrase benchmarks match phrases."""
    stems = (stem_word(word, "porter") for word in SCORING_WORD_PATTERN.findall(text.lower()))
    return " ".join(filter(None, stems))


def compute_polynomial_hash(language: str, text: str) -> tuple[int, int, int]:
    """Returns the hash of the normal form without spaces, base ** length, and its inverse."""
    letters = normalize_phrase(text[:_MAX_HASHED_BYTES], language).replace(" ", "").encode()
    powers, shift, inverse_shift = _compute_powers(len(letters))
    return sum(map(mul, letters, powers)) % _MODULUS, shift, inverse_shift


@lru_cache(_MAX_HASHED_BYTES)
def _compute_powers(byte_count: int) -> tuple[list[int], int, int]:
    powers = [pow(_BASE, index + 1, _MODULUS) for index in range(byte_count)]
    return powers, pow(_BASE, byte_count, _MODULUS), pow(_INVERSE, byte_count, _MODULUS)


@lru_cache(CACHE_SIZE)
def _pack_polynomial(language: str, text: str) -> bytes:
    return _PACKED.pack(*compute_polynomial_hash(language, text))


def _compute_polynomials(texts: Iterable[str], language: str) -> Array:
    packed = b"".join(map(_pack_polynomial, repeat(language), texts))
    return np.frombuffer(packed, np.uint64).reshape(-1, 3)


def hash_phrases(texts: Iterable[str], language: str) -> Array:
    """Returns the uint64 hash of each text's normal form."""
    return _compute_polynomials(texts, language)[:, 0].copy()


def build_span_hasher(words: BatchWords, language: str) -> SpanHasher:
    """Returns a function from (starts, ends) to `hash_phrases` of those spans' texts."""
    polynomials = _compute_polynomials(words.types, language)
    return build_hasher_from_polynomials(polynomials.take(words.type_ids, 0))


def build_hasher_from_polynomials(polynomials: Array) -> SpanHasher:
    """Builds a span hasher from the words' `compute_polynomial_hash` values, shape (words, 3).

    The hash ignores separators, so "data set", "data-set" and "dataset" agree.
    """
    sums, shifts, inverse_shifts = running = np.ones((3, len(polynomials) + 1), np.uint64)
    running[:, 1:] = polynomials.T
    np.multiply.accumulate(running[1:], axis=1, out=running[1:])
    sums[1:] *= shifts[:-1]
    np.add.accumulate(sums, out=sums)
    return lambda starts, ends: (sums[ends] - sums[starts]) * inverse_shifts[starts]
