"""Features that depend only on a word's characters, computed once for each type."""

import re
import struct
import unicodedata
from functools import lru_cache
from itertools import repeat

import numpy as np
from spacy.parts_of_speech import NOUN

from ..annotations.array_types import Array
from ..lang import grammars
from ..lang.en import term_cues, word_lists
from ..lang.en.inflection import singularize_word
from ..text import word_classes
from ..text.batch_words import CACHE_SIZE, BatchWords
from ..text.sentences import SENTENCE_TERMINATORS
from .normal_forms import HYPHENS, INVISIBLE_PATTERN, SOFT_HYPHEN, compute_polynomial_hash

WORD_FEATURE_DTYPE = np.dtype(
    [
        ("polynomial", np.uint64, 3),
        ("kind", np.int8),
        ("case", np.int8),
        ("cue", np.int8),
        ("hint", np.int8),  # outside English: `grammars.classify_hint`
        ("is_plain", bool),  # ASCII letters and digits
        ("is_stop", bool),
        ("is_generic_modifier", bool),
        ("is_generic_noun", bool),
        ("is_variable", bool),
        ("is_adjective", bool),
        ("is_abstract", bool),
        ("is_of", bool),
        ("is_coordinator", bool),
        ("is_classifying", bool),
        ("is_unit", bool),
        ("is_heading", bool),
        ("has_first_capital", bool),
        ("has_inner_capital", bool),
        ("bracket", np.int8),  # 1 for "(" and -1 for ")"
        ("length", np.uint8),
    ]
)
_PACKED = struct.Struct("=3Q4b14?bB")

_MAX_CHARACTERS = 48
_WORD = re.compile(rf"\.?[^\W_](?:[\w'’+#*&/. {re.escape(HYPHENS)}]*[\w'’+#*.])?")
_ADDRESS = re.compile(r"^www\.|\.(com|org|edu|gov|io|html?|pdf)\b|\..*/|/.*/|\.\.")
_LOCANT_COMMA = re.compile(r"(?<=[\d'’′]),(?=\d)|(?<=\d)′")
_BRACKETED = re.compile(r"\(([^()]+)\)|\[([^\[\]]+)\]")
# Formulas, units and optional plurals: f(x), 10(5), ha(-1), cause(s).
_NOT_A_NAME = re.compile(
    r"^(?:[a-z]{1,2}|\d[\dx.]*|[A-Z](?!\([IV]))[(\[]|\([-−]\d|\(e?s\)?$|\[\d+\]?$"
)
_LABEL = re.compile(r"(?:[A-Z]|[IVX]{2,4}[ABab]?|[A-Z]\d\d?)\.?")
_NUMBER = re.compile(r"\d{1,4}(?:\.\d\d?)?[a-zA-Z]?|\d['’′]?(?:,\d\d?['’′]?)+")
_STEREODESCRIPTOR = re.compile(r"(?:\d?[RSEZ]|[-−+±]|\+/-)\)-\w")
# The tokenizer leaves a full stop on a last capital, as it would on an initial.
_TRAILING_FULL_STOP = re.compile(r"[^.]*[^.A-Z][A-Z]\.")
_VARIABLE = re.compile(r"(?![CR]$)[A-Za-z]\.?")
# Endings that few nouns have.
_ADJECTIVE_ENDINGS = ("ous", "less", "ed", "al", "ic", "ive", "ble", "lar")
# Endings of processes, properties and fields of study, without a final s.
_ABSTRACT_ENDINGS = ("ion", "ing", "ity", "ism", "si", "ogy", "phy", "opy", "try", "nce", "ncy")
_GENERIC_NOUNS = {
    form
    for noun in word_lists.GENERIC_NOUNS
    for form in (noun, f"{noun}s", f"{noun}es", f"{noun[:-1]}ies", f"{noun[:-2]}es")
    if singularize_word(form) == noun
}
_PUNCTUATION_CUES = {",": term_cues.COMMA_CUE} | dict.fromkeys("'’", term_cues.APOSTROPHE_CUE)


def compute_word_features(words: BatchWords, language: str) -> Array:
    """Returns a structured array (words,) of `WORD_FEATURE_DTYPE`."""
    packed = b"".join(map(_pack_features, repeat(language), words.types))
    return np.frombuffer(packed, WORD_FEATURE_DTYPE).take(words.type_ids)


def compute_word_kinds(features: Array, pos: Array, language: str) -> Array:
    """Returns each word's kind. spaCy's stop words include nouns, which a tag in `pos` restores."""
    kinds = features["kind"].astype(np.int64)
    if language != "en":
        is_word = (kinds == word_classes.LINK) & (features["hint"] == grammars.NO_HINT)
        kinds[is_word & (pos == NOUN)] = word_classes.CONTENT
    return kinds


@lru_cache(CACHE_SIZE)
def _pack_features(language: str, text: str) -> bytes:
    text, full_text = text[: _MAX_CHARACTERS + 1], text
    lower, is_english = text.lower(), language == "en"
    stem = lower.removesuffix("s")
    return _PACKED.pack(
        *compute_polynomial_hash(language, full_text),
        _classify_kind(text, language),
        _classify_case(text),
        _classify_cue(text, language),
        grammars.classify_hint(lower, language),
        full_text.isascii() and full_text.isalnum(),
        text in SENTENCE_TERMINATORS,
        lower in word_lists.GENERIC_MODIFIERS,
        is_english and lower in _GENERIC_NOUNS,
        # A single letter, unless it names a programming language.
        len(text) <= 2 and bool(_VARIABLE.fullmatch(text)),
        is_english and _is_adjective(text, lower),
        stem.endswith(_ABSTRACT_ENDINGS),
        text == "of",
        lower in ("and", "or", ","),
        lower in word_lists.CLASSIFYING_NOUNS,
        lower in word_lists.UNITS,
        text in word_lists.SECTION_HEADINGS,
        text[0].isupper(),
        not text[1:].islower() and text != lower,
        (text == "(") - (text == ")"),
        len(text),
    )


def _is_adjective(text: str, lower: str) -> bool:
    if lower in word_lists.UNMARKED_ADJECTIVES:
        return True
    if lower.endswith(_ADJECTIVE_ENDINGS) and text.isalpha() and text[1:].islower():
        return len(text) >= (7 if text[-1] in "sd" else 8) and not lower.endswith("eed")
    return False


def _classify_kind(text: str, language: str) -> int:
    if len(text) > _MAX_CHARACTERS:
        return word_classes.OTHER
    if not text.isalpha():
        if len(text) == 1 and text in HYPHENS:
            return word_classes.HYPHEN
        if text in ("/", "&", "'s", "’s", "'S", "’S"):
            return word_classes.INFIX
        if text in ("#", "+", "++", "*"):
            return word_classes.SUFFIX
        text = INVISIBLE_PATTERN.sub("", text)
        if not _is_word(text):
            return word_classes.OTHER
        if not any(map(str.isalpha, text)):
            return word_classes.NUMBER
    if language == "en":
        # A merged token, such as a noun chunk, may start with an article.
        first = text.lower().split(" ")[0]
        if first in word_lists.LINKING_WORDS:
            return word_classes.LINK if " " not in text else word_classes.OTHER
        if first in word_lists.FUNCTION_WORDS or first in ("n't", "n’t"):
            return word_classes.CONTENT if text in ("IT", "US") else word_classes.FUNCTION
    elif grammars.is_function_word(text.lower(), language):
        return word_classes.LINK
    return word_classes.CONTENT


def _is_word(text: str) -> bool:
    if not text.isascii():
        # Combining marks, such as the vowels of Indic scripts, are not \w.
        text = "".join(c for c in text if unicodedata.category(c)[0] != "M")
    if _ADDRESS.search(text) or _NOT_A_NAME.search(text):
        return False
    if text[:1] not in "([" and any(map(str.isalpha, text)):
        text = _BRACKETED.sub(lambda inner: re.sub("[,+]", "0", inner[1] or inner[2]), text)
    return bool(_WORD.fullmatch(_LOCANT_COMMA.sub("", text)))


def _classify_case(text: str) -> int:
    if text.islower():
        return word_classes.LOWER
    if text.lower() == text:
        return word_classes.UNCASED
    if text[0].isupper() and text[1:].islower():
        return word_classes.CAPITALISED
    stem = text.removesuffix("s")
    is_upper = len(stem) > 1 and stem.isalpha() and stem.isupper()
    return word_classes.CAPITALS if is_upper else word_classes.MIXED


def _classify_cue(text: str, language: str) -> int:
    lower = text.lower()
    if len(text) > _MAX_CHARACTERS:
        return term_cues.NO_CUE
    if lower in word_lists.LATIN_PHRASES:
        return term_cues.LATIN_CUE if language == "en" else term_cues.NO_CUE
    if lower in word_lists.DETACHABLE_SUFFIXES:
        return term_cues.SUFFIX_CUE if language == "en" else term_cues.NO_CUE
    if text[0].isupper() and _LABEL.fullmatch(text):
        return term_cues.LABEL_CUE
    if text.isalpha():
        takes_bracket = lower in word_lists.BRACKET_PREFIXES or term_cues.is_metal(text)
        return term_cues.BRACKET_CUE if takes_bracket else term_cues.NO_CUE
    if _NUMBER.fullmatch(text):
        return term_cues.NUMBER_CUE
    if _TRAILING_FULL_STOP.fullmatch(text):
        return term_cues.FULL_STOP_CUE
    if text.endswith(SOFT_HYPHEN):
        return term_cues.SOFT_HYPHEN_CUE
    is_open = term_cues.count_open_brackets(text) > 0 and text[0].isalnum()
    if (is_open and not _NOT_A_NAME.search(text)) or _STEREODESCRIPTOR.match(text):
        return term_cues.BRACKET_CUE
    return _PUNCTUATION_CUES.get(text, term_cues.NO_CUE)
