"""Finds a paper's abstract: after its label, or else as the first prose with a distinct style."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from .abstract_end import (
    collect_abstract_paragraphs,
    has_same_width,
    is_closing_label,
    is_structured_abstract,
)
from .blocks import is_same_font_size
from .labels import (
    ABSTRACT_LABEL,
    ABSTRACT_SECTION_LABEL,
    CAPTION_LABEL,
    INTRODUCTION_HEADING,
    KEYWORDS_LABEL,
    PUBLICATION_STATEMENT,
    SIDEBAR_HEADING,
)
from .paragraph_types import is_boilerplate, is_front_matter_note, is_name_list, is_prose
from .paragraphs import Paragraph, ends_sentence

# A thesis starts with a title page, a declaration and acknowledgements.
_LAST_LABELLED_PAGE = 10
# The maximum word counts before "Abstract", and before an ambiguous label such as "Summary".
_MAX_WORDS_BEFORE, _MAX_WORDS_BEFORE_SUMMARY = 2500, 500
_WHITESPACE = r"\s"
# An abstract may end with the paper's citation, its subject codes or a copyright notice.
_SUFFIX = re.compile(
    r"(?<=[\w)%]{2}[.?!])\s+(?:"
    r"\(?(?:[A-Z][\w.&]*,?\s){1,7}"
    r"(?:\(?\d{4}\)?\s?[;,]?\s?\d+(?::\s?|\(|,\s)\d|\d+\s?[:,]\s?\d+\W\d+,\s\d{4})"
    r"|[(\[]?(?:JEL|DOI|doi)\b|(?:Copyright\s)?[©ⓒ]|Published\sby\s[A-Z]"
    # Some fonts map the copyright sign to other characters.
    r"|(?:Copyright\s)?(?:\(c\)|[^\w\s(]|[qr]|V\s?C)\s?(?:19|20)\d\d\s[A-Z]"
    rf"|(?i:{PUBLICATION_STATEMENT.pattern.replace(' ', _WHITESPACE)})"
    r")[\s\S]{0,300}\Z"
)


class Abstract(NamedTuple):
    text: str
    paragraphs: list[Paragraph]  # with the label
    removed_suffix: str = ""  # the citation or notice removed from its end


def find_abstract(paragraphs: Sequence[Paragraph], body_size: float) -> Abstract:
    """Returns the abstract, possibly empty, among the `paragraphs` that follow the title."""
    if abstract := _find_labelled_abstract(paragraphs):
        return abstract
    for index, first in enumerate(paragraphs):
        if first.page_index > paragraphs[0].page_index + 1:
            break
        is_section = ABSTRACT_SECTION_LABEL.match(first.text)
        is_structured = is_section and is_structured_abstract(paragraphs[index:])
        is_introduction = INTRODUCTION_HEADING.match(first.text) and not is_structured
        if is_introduction or INTRODUCTION_HEADING.fullmatch(first.text):
            break
        is_in_box = index and SIDEBAR_HEADING.fullmatch(paragraphs[index - 1].text)
        if is_in_box or not (is_structured or _is_possible_start(first, body_size)):
            continue
        parts = collect_abstract_paragraphs(first, paragraphs[index + 1 :])
        later = paragraphs[paragraphs.index(parts[-1]) + 1 :]
        if is_structured or _has_boundary(parts, later, body_size):
            return _build_abstract(parts)
        break
    return Abstract("", [])


def _find_labelled_abstract(paragraphs: Sequence[Paragraph]) -> Abstract | None:
    """Returns the abstract after a label, preferring "Abstract" to "Summary" or a translation."""
    labels = []
    word_count = 0
    for index, paragraph in enumerate(paragraphs):
        if paragraph.page_index > _LAST_LABELLED_PAGE or word_count > _MAX_WORDS_BEFORE:
            break
        label = ABSTRACT_LABEL.match(paragraph.text)
        # "Abstract Syntax Trees" is a heading.
        is_inline = label and label.end() < len(paragraph.text)
        if label and (not is_inline or len(paragraph.text) > 60 or not label[0].strip().isalpha()):
            is_plain = "abstract" in label[0].lower().replace(" ", "")
            if is_plain or word_count < _MAX_WORDS_BEFORE_SUMMARY:
                labels.append((not is_plain, index, label.end()))
        word_count += paragraph.text.count(" ") if len(paragraph.lines) > 3 else 0
    for _, index, start in sorted(labels):
        heading, later = paragraphs[index], paragraphs[index + 1 :]
        first = heading if heading.text[start:].strip() else _find_text_after_label(heading, later)
        if first is None:
            continue
        if first is not heading:
            later, start = later[later.index(first) + 1 :], 0
        parts = collect_abstract_paragraphs(first, later)
        abstract = _build_abstract(parts, start)
        if len(abstract.text) > 60 and any(map(is_prose, parts)):
            return abstract._replace(paragraphs=[heading, *parts])
    return None


def _find_text_after_label(label: Paragraph, later: Sequence[Paragraph]) -> Paragraph | None:
    """Returns the nearest prose below or beside `label`, or else the next prose."""
    line = label.lines[0]
    texts = [
        other
        for other in later[:60]
        if (is_prose(other) or ABSTRACT_SECTION_LABEL.match(other.text))
        and not is_boilerplate(other)
    ]
    near = [
        other
        for other in texts
        if other.page_index == label.page_index
        and other.bottom > label.top
        and other.block.right > line.left
        and not KEYWORDS_LABEL.match(other.text)
    ]

    def compute_distance(other: Paragraph) -> float:
        return abs(other.top - label.top) + max(other.block.left - line.right, 0) / 3

    return min(near, key=compute_distance, default=texts[0] if texts else None)


def _is_possible_start(paragraph: Paragraph, body_size: float) -> bool:
    text = paragraph.text
    is_long = len(text.split()) >= 25 or len(text) > 200
    is_note = is_front_matter_note(paragraph, body_size, may_be_abstract=True)
    is_other = is_boilerplate(paragraph) or is_note or is_name_list(text)
    is_start = not text.split()[0].islower() and not CAPTION_LABEL.match(text)
    return is_long and is_start and is_prose(paragraph) and not is_other


def _has_boundary(parts: list[Paragraph], later: Sequence[Paragraph], body_size: float) -> bool:
    """Whether a closing label follows `parts`, or their style differs from the body's."""
    first = parts[0]
    body: list[Paragraph] = []
    for paragraph in later[:80]:
        is_near = paragraph.page_index <= parts[-1].page_index + 1
        if not body and is_near and is_closing_label(paragraph):
            return True
        is_body_size = is_same_font_size(paragraph.font_size, body_size)
        if is_body_size and len(paragraph.lines) > 2 and is_prose(paragraph):
            body.append(paragraph)
    if not body or (not ends_sentence(parts[-1].text) and len(parts[-1].text) < 400):
        return False

    def has_same_layout(other: Paragraph) -> bool:
        fonts = {p.lines[len(p.lines) // 2].font for p in (first, other)}
        is_same_font = len(fonts) == 1 and is_same_font_size(first.font_size, other.font_size)
        return is_same_font and has_same_width(first, other)

    return not any(map(has_same_layout, body[:4]))


def _build_abstract(parts: list[Paragraph], start: int = 0) -> Abstract:
    """Joins `parts` from offset `start`, without section labels or a trailing notice."""
    whole = "\n".join(part.text for part in parts)[start:]
    text = _SUFFIX.sub("", whole)
    suffix = whole[len(text) :]
    starts = [0, *(end.end() for end in re.finditer(r"[.?!)]\s+", text))]
    labels = [label for index in starts if (label := ABSTRACT_SECTION_LABEL.match(text, index))]
    if len(labels) > 1 and labels[0].start() == 0:
        for label in reversed(labels):
            text = text[: label.start()] + text[label.end() :]
    return Abstract(text, parts, suffix)
