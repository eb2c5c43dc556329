"""Names the language of a text with py3langid, which English prose never loads.

The library mistakes one English title in fifty for another language, so `detection` decides
whether a short text is English.
"""

from functools import cache
from typing import Any

_SAMPLE_COUNT, _SAMPLE_CHARACTERS = 4, 250
_ENGLISH_WORDS = (" the ", " of ", " and ", " with ", " that ", " this ")
# English prose has one of these words in about 40 characters.
_MAX_CHARACTERS_PER_ENGLISH_WORD = 400
_MIN_CHARACTERS_TO_REJECT_ENGLISH = 200
# Both are in units of log probability. The prior keeps a Russian title from passing for Bulgarian.
_MIN_MARGIN, _PRIOR = 25, 10
_COMMON_CODES = "ar cs da de en es fa fi fr he hi hr hu id it ja ko nb nl pl pt ro ru sv tr uk zh"
_COMMON_LANGUAGES = frozenset(_COMMON_CODES.split())
# spaCy's code for Norwegian is that of Bokmål. Latin in a paper is a list of species.
_RENAMED_LABELS = {"no": "nb", "la": "zxx"}
_NO_LANGUAGE = "zxx"


def identify_language(text: str, expected: str) -> str:
    """Returns the ISO 639-1 code of `text`, which is `expected` unless another is far likelier."""
    if expected == "en" and _may_be_english(text):
        return expected
    scores = _compute_scores(text)
    best = max(scores, key=scores.__getitem__)
    # A language that the library lacks cannot be told from its relatives.
    is_clear = expected in scores and scores[best] - scores[expected] > _MIN_MARGIN
    return best if is_clear and best != _NO_LANGUAGE else expected


def identify_best_language(text: str, *, excluded: str = "") -> str:
    """Returns the ISO 639-1 code of the likeliest language of `text` other than `excluded`."""
    scores = _compute_scores(text)
    return max(
        (code for code in scores if code not in (excluded, _NO_LANGUAGE)), key=scores.__getitem__
    )


def _may_be_english(text: str) -> bool:
    if len(text) < _MIN_CHARACTERS_TO_REJECT_ENGLISH:
        return True
    word_count = sum(map(text.lower().count, _ENGLISH_WORDS))
    return word_count * _MAX_CHARACTERS_PER_ENGLISH_WORD >= len(text)


def _compute_scores(text: str) -> dict[str, float]:
    """Scores evenly spaced samples of `text`, whose title or abstract may be a translation."""
    step = max(_SAMPLE_CHARACTERS, -(-len(text) // _SAMPLE_COUNT))
    sample = "".join(text[i : i + _SAMPLE_CHARACTERS] for i in range(0, len(text), step))
    scores = {}
    for label, score in reversed(_load_identifier().rank(sample.lower())):
        code = _RENAMED_LABELS.get(label, label)
        if len(code) == 2 or code == _NO_LANGUAGE:
            scores[code] = score + _PRIOR * (code in _COMMON_LANGUAGES)
    return scores


@cache
def _load_identifier() -> Any:
    """Returns our own instance, since a user's program may restrict the library's global one."""
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE)
