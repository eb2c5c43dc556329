"""Extracts the author keywords that a PDF prints."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from ..references import has_verb
from .labels import ABSTRACT_LABEL, INTRODUCTION_HEADING, KEYWORDS_LABEL, METADATA_LABEL
from .lines import Line
from .paragraphs import Paragraph
from .text_repair import TextRepairer

# Separators by priority. An isolated unmapped character counts as a bullet.
_BULLET = r"[·•∙⋅|¦▪■◼●◆♦]|(?<!\S)[\x00-\x08\x0e-\x1f\ue000-\uf8ff\ufffd.*/ÁÆ](?!\S)"
_SEPARATORS = [re.compile(mark) for mark in (_BULLET, ";", r",(?!\d)", r"\s[—–-]\s|—", r"\.\s")]
_CODES = re.compile(
    r"\b(?:JEL|PACS|MSC|AMS|(?:\d{4} )?Mathematics Subject)\b(?: ?[:(\d]| [CcNn]| Sub)"
)
_MAX_WORDS, _MAX_LINES = 10, 25


class Keywords(NamedTuple):
    phrases: list[str]
    paragraphs: list[Paragraph]


def find_keywords(
    paragraphs: Sequence[Paragraph], last_page: int, repairer: TextRepairer
) -> Keywords:
    """Returns the keyword list. After `last_page`, its label needs a colon or upper case."""
    labels = [
        (index, label)
        for index, paragraph in enumerate(paragraphs)
        if (label := KEYWORDS_LABEL.match(paragraph.lines[0].text))
        and (paragraph.page_index <= last_page or ":" in label[0] or label[0].isupper())
    ]
    # Prefer the English list.
    labels.sort(key=lambda pair: not re.search("k ?e ?y|index", pair[1][0].lower()))
    for index, label in labels:
        parts = _collect_list(paragraphs[index], label.end(), paragraphs[index + 1 : index + 60])
        lines = [line for part in parts for line in part.lines]
        phrases = _split_keywords(lines, label.end(), repairer)
        # Without a colon, one phrase is a heading: "Keywords extraction".
        if len(phrases) > (0 if ":" in label[0] else 1):
            return Keywords(phrases, parts)
    for before, paragraph in pairwise(paragraphs):
        # Some journals print no label, but bars between the keywords under the abstract.
        if paragraph.page_index == 0 and len(before.text) > 200 and _is_bar_separated(paragraph):
            return Keywords(_split_keywords(paragraph.lines, 0, repairer), [paragraph])
    return Keywords([], [])


def _is_bar_separated(paragraph: Paragraph) -> bool:
    text = paragraph.text
    bar_count = len(_SEPARATORS[0].findall(text))
    return bar_count > 1 and len(text) < 45 * bar_count + 45 and not re.search(r"\d{4}|[,@:]", text)


def _collect_list(label: Paragraph, start: int, later: Sequence[Paragraph]) -> list[Paragraph]:
    """Returns `label` and the paragraphs below or beside it that continue its list."""
    parts = [label]
    while len(parts) < _MAX_LINES:
        last, text = parts[-1], "\n".join(part.text for part in parts)[start:].strip()
        following = _find_item(last, later, allow_beside=not text)
        end_labels = (METADATA_LABEL, ABSTRACT_LABEL, INTRODUCTION_HEADING)
        if following is None or any(pattern.match(following.text) for pattern in end_labels):
            break
        if text:
            is_column = not _find_separator(text) and len(following.lines[0].text) < 60
            gap = following.top - last.bottom
            is_near = following.block is last.block or (is_column and gap < 1.1 * last.font_size)
            may_continue = is_column or text[-1] in ",;·•"
            is_same_list = is_near and may_continue and following.has_same_style(last)
            if not is_same_list or has_verb(following.text):
                break
        parts.append(following)
    return parts


def _find_item(last: Paragraph, later: Sequence[Paragraph], allow_beside: bool) -> Paragraph | None:
    line = last.lines[-1]
    under, beside = [], []
    for other in (other for other in later if other.page_index == last.page_index):
        first = other.lines[0]
        offset = (first.baseline - line.baseline) / last.font_size
        if 0.5 < offset < 3.5 and first.left < line.right + 30 and first.right > line.left:
            under.append(other)
        elif abs(offset) < 0.5 and 0 < first.left - line.right < 100 and len(other.lines) < 5:
            beside.append(other)
    candidates = beside if allow_beside and beside and _find_separator(beside[0].text) else under
    return min(candidates, key=lambda other: other.top, default=None)


def _find_separator(text: str) -> re.Pattern[str] | None:
    text = text.rstrip(" .")
    if text.count(";") > len(_SEPARATORS[0].findall(text)):
        return _SEPARATORS[1]
    return next((mark for mark in _SEPARATORS if mark.search(text)), None)


def _split_keywords(lines: list[Line], start: int, repairer: TextRepairer) -> list[str]:
    rows = [row for row in (lines[0].text[start:], *(line.text for line in lines[1:])) if row]
    text = _CODES.split("\n".join(rows))[0]
    separator = _find_separator(text)
    separator_count = len(separator.findall(text)) if separator else 0
    if separator and separator_count >= (len(rows) - 1) / 2:
        # A full stop ends the list.
        if separator is not _SEPARATORS[-1]:
            text = re.split(r"(?<=[a-z]{4})\.\s+(?=[A-Z(])", text)[0]
        pieces = separator.split(text)
    else:
        pieces = _join_wrapped_rows(text.split("\n"))
    phrases = [repairer.repair_text(piece).strip(" .,;:").removeprefix("and ") for piece in pieces]
    phrases = [phrase for phrase in phrases if re.search(r"[^\W\d]", phrase)]
    short = [phrase for phrase in phrases if len(phrase.split()) <= _MAX_WORDS]
    is_list = len(short) > 0.7 * len(phrases) and sum(map(has_verb, phrases)) <= len(phrases) / 3
    return list(dict.fromkeys(short)) if is_list else []


def _join_wrapped_rows(rows: list[str]) -> list[str]:
    """Returns one keyword per row. In a capitalized list, a lower-case row continues a full one."""
    is_capitalised = sum(row[:1].isupper() for row in rows) > len(rows) / 2
    longest = max(map(len, rows))
    pieces = rows[:1]
    for last, row in pairwise(rows):
        is_full = len(last) + len(row.partition(" ")[0]) >= max(longest, 25)
        is_lower = row.partition(" ")[0].islower() or row.startswith("(")
        is_incomplete = not last[-1:].isalnum() and last[-1:] != ")"
        if is_incomplete or (is_capitalised and is_full and is_lower):
            pieces[-1] += f"\n{row}"
        else:
            pieces.append(row)
    return pieces
