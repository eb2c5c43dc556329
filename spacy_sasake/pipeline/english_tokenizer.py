"""spaCy's English tokenizer, with the same tokens in half the time."""

import re

from spacy.lang.char_classes import LIST_ICONS
from spacy.lang.tokenizer_exceptions import URL_PATTERN
from spacy.language import Language
from spacy.tokenizer import Tokenizer
from spacy.util import compile_infix_regex, compile_prefix_regex, compile_suffix_regex

# spaCy tries some hundred patterns at each position of a new word. None can start at a letter,
# except for a currency such as US$ and a unit after a number.
_MAY_START_PREFIX = r"^(?![a-z])"
_MAY_START_SUFFIX = r"(?=[^A-Za-z]|(?<=[0-9]).)"
_MAY_START_INFIX = r"(?=[^A-Za-z0-9])"
# `re` scans the hundreds of ranges in the class of icons linearly, and none is ASCII.
(_ICON,) = LIST_ICONS
_MAY_BE_ICON = r"(?=[^\x00-\x7f])"
_HAS_DOT = r"(?=[^.]*\.)"
# spaCy's default cache of 10,000 words is full after 200 abstracts.
_MAX_CACHE_SIZE = 100_000


def build_english_tokenizer(nlp: Language) -> Tokenizer:
    rules = nlp.Defaults
    prefixes = _add_guards(_MAY_START_PREFIX, compile_prefix_regex(rules.prefixes or ()))
    suffixes = _add_guards(_MAY_START_SUFFIX, compile_suffix_regex(rules.suffixes or ()))
    infixes = _add_guards(_MAY_START_INFIX, compile_infix_regex(rules.infixes or ()))
    return Tokenizer(
        nlp.vocab,
        rules=rules.tokenizer_exceptions,
        prefix_search=prefixes.search,
        suffix_search=suffixes.search,
        infix_finditer=infixes.finditer,
        token_match=rules.token_match,
        url_match=re.compile(_HAS_DOT + URL_PATTERN).match,
        max_cache_size=_MAX_CACHE_SIZE,
    )


def _add_guards(guard: str, pattern: re.Pattern[str]) -> re.Pattern[str]:
    guarded = pattern.pattern.replace(_ICON, _MAY_BE_ICON + _ICON)
    return re.compile(f"{guard}(?:{guarded})")
