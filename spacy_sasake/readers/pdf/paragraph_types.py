"""Classifies paragraphs as prose, boilerplate, front-matter notes or name lists."""

import re

from ..references import has_verb
from .labels import CAPTION_LABEL, METADATA_LABEL, PUBLICATION_STATEMENT
from .paragraphs import Paragraph

_LETTERS = re.compile(r"[^\W\d_]{2,}")
_LEGAL = re.compile(
    r"all rights reserved|creative\s?commons|open.access article\b|distributed under the terms"
    r"|permission to (?:make digital|copy)|personal use (?:is|of this)|licensed use limited"
    r"|this (?:article|work|paper|content|manuscript|preprint)\b.{0,30}\b(?:licen[sc]ed|downloaded"
    r"|copyright|pnas direct)|^downloaded (?:from|by|on)\b|copyright holder for|© ?\d{4}"
    r"|remains neutral with regard|publisher['’]s disclaimer|author manuscript|page charge"
    r"|to whom (?:all )?correspondence|correspond(?:ing author|ence (?:and requests|should))"
    r"|authors contributed equally|declares? (?:that they have )?no (?:known )?(?:conflict|compet)"
    r"|(?:received|completed) (?:the|his|her|a) (?:b\.|m\.|ph\.?d)|(?:he|she) is (?:currently|now) "
    r"|is an? (?:\w+ )?(?:professor|lecturer)|(?:his|her) research (?:interests|focuses)"
    r"|(?:in|as) partial fulfil|i hereby|online version of this article|publication charges"
    r"|reprints and permission|manuscript received|submit your (?:article|manuscript)"
    r"|journal homepage|view related articles|complete contact information|papers of special note"
)
_NOTE_WORDING = re.compile(
    r"\w@\w|e-?mail:|\bdoi\b|https?:|www\.|(?:received|accepted|published)\b.{0,30}\d{4}|\bfax\b"
    r"|supported (?:in part )?by|funded by|\bthank|grateful|address(?:es)?:|\bissn\b"
    r"|(?:present|current) address|supporting information|\b(?:is|are|was) with\b"
    r"|competing interest|data availab|subject class"
)
# These words also occur in abstracts, as a paper's subject.
_NOTE = re.compile(
    rf"{_NOTE_WORDING.pattern}|e-?mail|\bgrants?\b|\bedit(?:or|ed)|abbreviations|supplementa"
    r"|\bcit(?:e|ation)\b|licen[cs]e|copyright|\bauthor|\bfunding|proceedings"
)
_SENTENCE_BREAK = re.compile(r"(?<=[a-z\d)]{2}[.?!]) (?=[A-Z])")
INSTITUTION_PATTERN = re.compile(
    r"\b(?:Universi|D[eé]part[ae]?ment|Dept\b|Institu|Laborato|School|College|Faculty|Hospital"
    r"|Cent(?:er|re)\b|Division|Academy|Dipartimento|Inc\.|Ltd|USA\b)"
)
_MAX_NOTICE_WORDS = 150
_SIDEBAR_WIDTH = 145  # points


def is_prose(paragraph: Paragraph) -> bool:
    """Whether `paragraph` has long lines of mostly lower-case words, in any language."""
    words = paragraph.text.split()
    letter_count = sum(map(len, _LETTERS.findall(paragraph.text)))
    letter_ratio = letter_count / max(sum(map(len, words)), 1)
    line_count = len(paragraph.lines)
    if letter_count < 25 or ". . . ." in paragraph.text or "......" in paragraph.text:
        return False
    if has_verb(paragraph.text):
        return letter_ratio > 0.35 and len(words) > min(3 * line_count, 30)
    is_long_text = len(words) > 50 and ". " in paragraph.single_line_text
    has_long_lines = is_long_text or letter_count > 22 * line_count
    return letter_ratio > 0.6 and has_long_lines and _compute_lowercase_ratio(words) > 0.5


def is_alphabetic_text(text: str) -> bool:
    """Whether `text` consists mostly of words, rather than numbers or a formula."""
    words = _LETTERS.findall(text)
    is_mostly_letters = sum(map(len, words)) > 0.6 * len(text.replace(" ", ""))
    return is_mostly_letters and max(map(len, words)) > 2 and ". . . ." not in text


def is_boilerplate(paragraph: Paragraph, body_size: float = 0) -> bool:
    """Whether `paragraph` is a licence, notice or address. One mention in prose is not enough."""
    text = paragraph.single_line_text
    word_count = text.count(" ") + 1
    if word_count < _MAX_NOTICE_WORDS and PUBLICATION_STATEMENT.match(text):
        return True
    if word_count < _MAX_NOTICE_WORDS and (notices := list(_LEGAL.finditer(text.lower()))):
        notice_count = len({notice[0] for notice in notices})
        is_notice = notice_count > 1 or word_count < 30 or paragraph.font_size < 0.94 * body_size
        # A notice at the end of an abstract is removed separately.
        return is_notice and notices[0].start() < 250
    institution_count = len(INSTITUTION_PATTERN.findall(text)) + text.count("@")
    is_address = institution_count * 30 > word_count and text.count(",") * 12 > word_count
    return is_address and _compute_lowercase_ratio(text.split()) < 0.45


def is_front_matter_note(
    paragraph: Paragraph, body_size: float, *, may_be_abstract: bool = False
) -> bool:
    """Whether `paragraph` gives dates, contacts or funding. With `may_be_abstract`, single words
    are no evidence: the first sentence or most sentences must match a note's standard wording.
    """
    text = paragraph.single_line_text
    is_small = paragraph.font_size < 0.94 * body_size and not CAPTION_LABEL.match(text)
    if METADATA_LABEL.match(text) and (is_small or len(text) < 600):
        return True
    is_narrow = paragraph.block.right - paragraph.block.left < _SIDEBAR_WIDTH
    if is_small and is_narrow and len(paragraph.lines) > 1 and len(text) < 300:
        return True
    if may_be_abstract and len(sentences := _SENTENCE_BREAK.split(text)) > 1:
        note_count = sum(
            bool(_NOTE_WORDING.search(s.lower())) or is_name_list(s) for s in sentences
        )
        if note_count * 2 <= len(sentences) and not _NOTE_WORDING.search(sentences[0].lower()):
            return False
    if is_small or (len(text) < 200 and not has_verb(text)):
        cue_count = len(_NOTE.findall(text.lower())) + len(INSTITUTION_PATTERN.findall(text))
        return cue_count > len(text) // 400
    return False


def is_name_list(text: str) -> bool:
    """Whether `text` is mostly capitalized words without a verb, as an author list is."""
    words = [word for word in _LETTERS.findall(text) if word not in ("and", "by", "de", "van")]
    return len(words) > 1 and _compute_lowercase_ratio(words) < 0.25 and not has_verb(text)


def _compute_lowercase_ratio(words: list[str]) -> float:
    initials = [word[0] for word in words if word[0].isalpha()]
    return 1 - sum(map(str.isupper, initials)) / len(initials) if initials else 0
