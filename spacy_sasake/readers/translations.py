"""Reduces a bilingual record to its English part."""

import re
from collections.abc import Iterator, Mapping
from itertools import groupby, pairwise
from typing import Any

from ..lang.cues import CUES_BY_LANGUAGE, ENGLISH_FUNCTION_WORDS, HOMOGRAPHS
from ..lang.detection import detect_other_language
from . import field_values
from .papers import Paper
from .text_cleaning import clean_line, clean_prose

_OTHER, _UNKNOWN, _ENGLISH = -1, 0, 1
_ENGLISH_WORDS = frozenset(ENGLISH_FUNCTION_WORDS.split()).difference(
    *(cues.shared_words.split() for cues in CUES_BY_LANGUAGE.values())
)
_OTHER_WORDS = frozenset(
    word
    for cues in CUES_BY_LANGUAGE.values()
    for word in f"{cues.strong_words} {cues.weak_words}".split()
).difference(ENGLISH_FUNCTION_WORDS.split(), HOMOGRAPHS.split())
_WORD = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)?")
_SENTENCE_START = re.compile(
    r"(?<=[.?!])\s+(?=[^\sa-z])|(?<=[a-z]{2}[.?!])(?=[^\Wa-z\d][^\WA-Z\d])|(?<=\n\n)(?=\S)|(?<=。)"
)
_TITLE_SEPARATOR = re.compile(r";? ?\[(?=[^][]{4,}\]\.?$)|\]\.?$| [/=|] ")
# Each language has at least this share of a bilingual text. Less is a quotation or a credit.
_MIN_SHARE = 0.2
# A longer text is a document, whose passages in other languages are its content.
_MAX_ABSTRACT_CHARACTERS = 20_000


def select_english_part(
    paper: Paper, record: Mapping[str, Any], located: Mapping[str, list[str]]
) -> Paper:
    """Returns `paper` with the English title and abstract of `record`, where it has them."""
    title, abstract = _select_title_part(paper.title), _select_sentences(paper.abstract)
    # A repeated title field is joined in `paper.title`. Its values may be translations.
    repeated = [name for name in located["title"][:1] if isinstance(record[name], list)]
    parts = [clean_line(text) for text in _iter_texts(record, repeated)]
    title = _find_english_title(parts) or title
    titles = [clean_line(text) for text in _iter_texts(record, located["title_translation"])]
    abstracts = [clean_prose(text) for text in _iter_texts(record, located["abstract_translation"])]
    # On a tie, `max` returns the first item, which is the original.
    if any(titles):
        title = max(filter(None, [title, *titles]), key=_classify_language)
    if any(abstracts):
        abstract = max(filter(None, [abstract, *abstracts]), key=_classify_language)
    is_translated = paper.body and abstract != paper.abstract
    body = "" if is_translated and _classify_language(paper.body) == _OTHER else paper.body
    return paper._replace(title=title, abstract=abstract, body=body)


def _iter_texts(record: Mapping[str, Any], names: list[str]) -> Iterator[str]:
    for name in names:
        for value in record[name] if isinstance(record[name], list) else [record[name]]:
            if isinstance(value, str):
                yield field_values.parse_text(value, "translation")


def _classify_language(text: str) -> int:
    words = _WORD.findall(text[:_MAX_ABSTRACT_CHARACTERS])
    if detect_other_language(words):
        return _OTHER
    return _UNKNOWN if _ENGLISH_WORDS.isdisjoint(map(str.lower, words)) else _ENGLISH


def _select_title_part(title: str) -> str:
    """Selects the English part of "Title; [Título]", "Title / Título" or "Title = Título"."""
    parts = list(filter(None, _TITLE_SEPARATOR.split(title)))
    # Scopus's form always holds a translation, even if its language is not identified.
    if len(parts) == 2 and title.startswith(f"{parts[0]}; ["):
        return max(parts, key=lambda part: _classify_language(part) != _OTHER)
    return _find_english_title(parts) or title


def _find_english_title(titles: list[str]) -> str | None:
    if len(titles) < 2 or min(len(title.encode(errors="replace")) for title in titles) < 12:
        return None
    english = [title for title in titles if _classify_language(title) != _OTHER]
    return english[0] if len(english) == 1 else None


def _select_sentences(text: str) -> str:
    # Fast path: most abstracts are entirely English.
    has_cues = len(_OTHER_WORDS.intersection(text.split())) > 1 or (
        len(text.encode(errors="replace")) > 1.02 * len(text)
    )
    if not has_cues or len(text) > _MAX_ABSTRACT_CHARACTERS:
        return text
    starts = [0, *(match.end() for match in _SENTENCE_START.finditer(text)), len(text)]
    sentences = [text[start:end] for start, end in pairwise(starts)]
    languages = [_classify_language(sentence) for sentence in sentences]
    if not {_ENGLISH, _OTHER} <= set(languages):
        return text
    # Beside a foreign sentence, one of unknown language is kept only if it has no foreign cue.
    kept: list[str] = []
    pairs = zip(sentences, languages, strict=True)
    for _, group in groupby(pairs, key=lambda pair: pair[1] == _ENGLISH):
        run = [(sentence, language == _OTHER) for sentence, language in group]
        is_mixed = any(is_other for _, is_other in run)
        kept += [s for s, is_other in run if not (is_other or (is_mixed and _has_foreign_cue(s)))]
    english = "".join(kept).strip()
    # Lengths are in bytes, so that a Chinese character counts about as much as its translation.
    share = len(english.encode(errors="replace")) / len(text.encode(errors="replace"))
    return english if _MIN_SHARE <= share <= 1 - _MIN_SHARE else text


def _has_foreign_cue(sentence: str) -> bool:
    words = _WORD.findall(sentence.lower())
    return len(words) < 4 or any(not word.isascii() or word in _OTHER_WORDS for word in words)
