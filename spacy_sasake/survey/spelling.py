"""Normalizes the spelling variants of a key."""

import re
import unicodedata
from collections import Counter
from functools import lru_cache

from ..lang.en.inflection import singularize_word
from ..lang.en.initials import WORD_PATTERN
from ..lang.en.word_lists import FUNCTION_WORDS, LINKING_WORDS

_STOP_WORDS = FUNCTION_WORDS | LINKING_WORDS
BRITISH_SPELLINGS = [
    (re.compile(pattern), american)
    for pattern, american in [
        (r"(?<=\w{3})is(?=(?:e|ed|er|ing|able|ability|ation|ational)$)", "iz"),
        (r"(?<=\w{2})lys(?=(?:e|ed|er|ing)$)", "lyz"),
        (r"(arm|behavi|col|endeav|fav|flav|harb|hon|hum|lab|neighb|od|rum|tum|vap)our", r"\1or"),
        (r"(calib|cent|fib|lit|met|theat)re$", r"\1er"),
        (r"(cancel|channel|counsel|fuel|label|level|model|signal|travel|tunnel)l(?=[eio])", r"\1"),
        (r"ae(?=m[aiot]|sth|tiol|sar|c[aeo]|di[ac]|o)", "e"),
        (r"^oe(?=dem|soph|str)|(?<=rrh)oe|(?<=pn)oe|(?<=^f)oe(?=t)|(?<=^c)oe(?=lia)", "e"),
        (r"(defen|licen|offen)ce", r"\1se"),
        (r"(anal|catal|dial|homol)ogue", r"\1og"),
        (r"programme$", "program"),
        (r"sulph", "sulf"),
        (r"aluminium", "aluminum"),
        (r"^grey", "gray"),
        (r"ageing$", "aging"),
        (r"artefact", "artifact"),
        (r"^mould", "mold"),
        (r"judgement", "judgment"),
    ]
]
_ANY_BRITISH = re.compile("|".join(pattern.pattern for pattern, _ in BRITISH_SPELLINGS))
_GREEK_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho "
    "sigma sigma tau upsilon phi chi psi omega"
)
SYMBOL_NAMES = {**dict(enumerate(_GREEK_NAMES.split(), ord("α"))), ord("&"): "and"}
_LATIN_ACCENTS = re.compile(r"(?<=[A-Za-z])[\u0300-\u036f]+")
_HYPHEN = re.compile("[‐‑‒–−-]")
# Not between digits, where "1 2" is not "12".
_SEPARATORS = re.compile(r"(?<!\d)[\s/-]|[\s/-](?!\d)")


def normalize_spelling(key: str) -> str:
    """Returns one form of `key` for data set and dataset, tumour and tumor, or naïve and naive."""
    if key.isalnum():
        return _normalize_word(key.casefold())
    return "".join(map(_normalize_word, _SEPARATORS.split(key.casefold())))


def remove_accents(text: str) -> str:
    return text if text.isascii() else _LATIN_ACCENTS.sub("", unicodedata.normalize("NFKD", text))


def build_key(text: str) -> str:
    """Returns the lower-cased singular words of `text`, like the key of a keyphrase."""
    return " ".join(map(singularize_word, _HYPHEN.sub(" ", text).split()))


def rank_wordings(texts: list[str]) -> list[str]:
    """Sorts wordings by frequency, each in its most common case (ties: fewest capitals)."""
    if len(texts) == 1:
        return texts
    exact, caseless = Counter(texts), Counter(map(str.lower, texts))
    keys = ((-caseless[t.lower()], -n, sum(map(str.isupper, t)), t) for t, n in exact.items())
    wordings: dict[str, str] = {}
    for *_, text in sorted(keys):
        wordings.setdefault(text.lower(), text)
    return list(wordings.values())


def get_content_words(text: str) -> set[str]:
    return set(WORD_PATTERN.findall(text.lower())) - _STOP_WORDS


@lru_cache(2**17)
def _normalize_word(word: str) -> str:
    if not word.isascii() or "&" in word:
        word = remove_accents(word).translate(SYMBOL_NAMES)
    for pattern, american in BRITISH_SPELLINGS if _ANY_BRITISH.search(word) else ():
        word = pattern.sub(american, word)
    return word.replace(" ", "-")
