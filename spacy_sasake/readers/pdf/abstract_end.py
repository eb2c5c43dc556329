"""Finds the end of an abstract, given its first paragraph."""

import re
from collections.abc import Sequence

from ..references import is_references_heading
from .labels import (
    ABSTRACT_LABEL,
    ABSTRACT_SECTION_LABEL,
    INTRODUCTION_HEADING,
    KEYWORDS_LABEL,
    METADATA_LABEL,
    SIDEBAR_HEADING,
)
from .paragraph_types import is_boilerplate, is_prose
from .paragraphs import Paragraph, ends_sentence

_MAX_WORDS = 700
# The number of paragraphs searched for the end of an abstract.
_LOOKAHEAD = 25
_LAST_PARTS = ("conclusion", "interpretation", "originality", "discussion")
_FIRST_SECTION = re.compile(r"(?:1|I)\.?\s*[A-Z]")
_LATER_SECTION = re.compile(r"\[1\]|(?i:results|methods|materials|discussion|experiment)")


def collect_abstract_paragraphs(first: Paragraph, later: Sequence[Paragraph]) -> list[Paragraph]:
    """Returns `first` and its continuation in `later`. Paragraphs after a gap are provisional until
    a label, heading or style change confirms the end.
    """
    parts, confirmed_count = [first], 1
    is_structured = is_structured_abstract([first, *later[:_LOOKAHEAD]])
    is_end_marked = any(
        is_closing_label(p) and p.page_index <= first.page_index + 1 for p in later[:_LOOKAHEAD]
    )
    for paragraph in later:
        last = parts[-1]
        is_concluded = any(part.text.lower().startswith("conclusion") for part in parts)
        is_section = _is_abstract_section(paragraph, is_structured, is_concluded)
        is_unfinished, is_below = _is_unfinished(last), _is_directly_below(paragraph, last)
        if not is_section and _is_other_part(paragraph):
            if is_below or not is_unfinished:
                return parts
            continue
        if is_below:
            is_after_label = ABSTRACT_SECTION_LABEL.fullmatch(last.text)
            continues = is_section or is_after_label or _is_next_paragraph(paragraph, last)
        else:
            is_expected = is_unfinished or (is_end_marked and has_same_width(paragraph, last))
            is_resumed = is_expected and _is_similar_prose(paragraph, last)
            continues = is_resumed or (is_section and is_structured)
            # Footnotes and side columns come between one column's end and the next's start.
            has_more = is_unfinished or (is_structured and not is_concluded)
            is_smaller = paragraph.font_size < 0.94 * last.font_size
            is_aside = has_more or is_smaller or not is_prose(paragraph)
            if not continues and is_aside and paragraph.page_index <= last.page_index + has_more:
                continue
        if not continues:
            return parts[:confirmed_count] if _is_past_introduction(paragraph, last) else parts
        parts.append(paragraph)
        is_confirmed = is_section or is_unfinished or paragraph.block is last.block
        if is_confirmed and confirmed_count == len(parts) - 1:
            confirmed_count += 1
        if sum(len(part.text.split()) for part in parts) > _MAX_WORDS:
            return parts[: confirmed_count if is_structured else 1]
    return parts[:confirmed_count]


def is_structured_abstract(paragraphs: Sequence[Paragraph]) -> bool:
    """Whether `paragraphs` start with closely spaced section labels that include a conclusion."""
    lines = [line.text for paragraph in paragraphs[:_LOOKAHEAD] for line in paragraph.lines][:70]
    if label := ABSTRACT_LABEL.match(lines[0]):
        lines[0] = lines[0][label.end() :]
    parts = [line for line in lines if line[:1].isalpha() and ABSTRACT_SECTION_LABEL.match(line)]
    has_end = any(part.lower().startswith(_LAST_PARTS) for part in parts)
    # Otherwise they are the headings of a short paper's sections.
    is_inside = lines[0] in parts or not any(map(ABSTRACT_SECTION_LABEL.fullmatch, parts[:2]))
    return len(parts) > 2 and has_end and is_inside


def is_closing_label(paragraph: Paragraph) -> bool:
    return bool(KEYWORDS_LABEL.match(paragraph.text) or INTRODUCTION_HEADING.match(paragraph.text))


def has_same_width(one: Paragraph, other: Paragraph) -> bool:
    widths = [paragraph.block.right - paragraph.block.left for paragraph in (one, other)]
    return abs(widths[0] - widths[1]) < 2 * one.font_size


def _is_abstract_section(paragraph: Paragraph, is_structured: bool, is_concluded: bool) -> bool:
    text = paragraph.text
    if INTRODUCTION_HEADING.match(text) or (is_concluded and text.lower().startswith("background")):
        return False
    return bool(ABSTRACT_SECTION_LABEL.match(text)) and (is_structured or is_prose(paragraph))


def _is_other_part(paragraph: Paragraph) -> bool:
    text = paragraph.text
    return bool(
        is_closing_label(paragraph)
        or (_FIRST_SECTION.match(text) and _is_heading(paragraph))
        or SIDEBAR_HEADING.fullmatch(text)
        or METADATA_LABEL.match(text)
        or ABSTRACT_LABEL.match(text)
    )


def _is_past_introduction(paragraph: Paragraph, last: Paragraph) -> bool:
    """Whether the provisional paragraphs were an introduction without a heading."""
    text = paragraph.text
    is_similar = _is_similar_prose(paragraph, last) and has_same_width(paragraph, last)
    return is_similar or is_references_heading(text) or bool(_LATER_SECTION.match(text))


def _is_heading(paragraph: Paragraph) -> bool:
    return len(paragraph.lines) == 1 and len(paragraph.text) < 50 and paragraph.text[-1] != "."


def _is_unfinished(paragraph: Paragraph) -> bool:
    text = paragraph.text
    is_full = paragraph.lines[-1].right > paragraph.block.right - 8 * paragraph.font_size
    is_truncated = (is_full or text.split()[-1].isalpha()) and not ends_sentence(text)
    return is_truncated or bool(ABSTRACT_SECTION_LABEL.fullmatch(text))


def _is_directly_below(paragraph: Paragraph, last: Paragraph) -> bool:
    """Whether `paragraph` is below `last`, and is not a footnote under an unfinished column."""
    overlaps = paragraph.block.left < last.block.right and last.block.left < paragraph.block.right
    is_truncated = _is_unfinished(last) and not _is_heading(last)
    is_footnote = is_truncated and paragraph.font_size < 0.94 * last.font_size
    is_lower = paragraph.page_index == last.page_index and paragraph.bottom >= last.bottom
    return is_lower and overlaps and not is_footnote


def _is_similar_prose(paragraph: Paragraph, last: Paragraph) -> bool:
    return paragraph.has_same_style(last) and is_prose(paragraph) and not is_boilerplate(paragraph)


def _is_next_paragraph(paragraph: Paragraph, last: Paragraph) -> bool:
    """Whether `paragraph` follows `last` in the same passage."""
    if paragraph.block is last.block:
        return not (_is_heading(paragraph) or is_boilerplate(paragraph))
    if paragraph.top - last.bottom > 2.5 * last.font_size or not _is_similar_prose(paragraph, last):
        return False
    if len(paragraph.block.lines) == 1:
        return ends_sentence(paragraph.text)
    is_as_long = abs(paragraph.block.right - last.block.right) < 4 * last.font_size
    is_aligned = abs(paragraph.block.left - last.block.left) < 4
    return is_aligned and (is_as_long or len(last.block.lines) == 1)
