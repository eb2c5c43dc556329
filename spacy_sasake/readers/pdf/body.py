"""Selects a paper's body prose and headings, and joins paragraphs across columns."""

from collections.abc import Iterator, Sequence

from ..references import find_references
from .blocks import is_same_font_size
from .labels import (
    ACKNOWLEDGEMENT_STATEMENT,
    BACK_MATTER_HEADING,
    CAPTION_LABEL,
    INTRODUCTION_HEADING,
    METADATA_HEADING,
)
from .paragraph_types import (
    is_alphabetic_text,
    is_boilerplate,
    is_front_matter_note,
    is_name_list,
    is_prose,
)
from .paragraphs import Paragraph, ends_sentence

# The maximum number of captions and footnotes between two parts of a paragraph.
_MAX_INTERRUPTIONS = 8
_MAX_BACK_MATTER_CHARACTERS = 2000


def remove_reference_lists(paragraphs: Sequence[Paragraph]) -> list[Paragraph]:
    """Returns the `paragraphs` that belong to no reference list."""
    excluded = find_references([paragraph.single_line_text for paragraph in paragraphs])
    return [paragraph for index, paragraph in enumerate(paragraphs) if index not in excluded]


def find_body(
    paragraphs: Sequence[Paragraph], last_front_page: int, body_size: float
) -> list[Paragraph]:
    """Returns the prose and headings among `paragraphs`. `body_size` is the modal font size."""
    paragraphs = [
        p
        for p in _remove_declarations(paragraphs, last_front_page)
        if not is_boilerplate(p, body_size)
        and (p.page_index > last_front_page or not is_front_matter_note(p, body_size))
    ]
    prose = {paragraph for paragraph in paragraphs if is_prose(paragraph)}
    alphabetic = [p for p in paragraphs if p in prose or is_alphabetic_text(p.text)]
    # Slides, posters and notes consist mostly of fragments.
    if sum(len(p.text) for p in prose) < sum(len(p.text) for p in alphabetic) / 3:
        return alphabetic
    blocks = {id(paragraph.block) for paragraph in prose}
    kept: list[Paragraph] = []
    prose_distance = len(alphabetic)
    for paragraph in reversed(alphabetic):
        prose_distance = 0 if paragraph in prose else prose_distance + 1
        is_name = paragraph.page_index <= last_front_page and is_name_list(paragraph.text)
        if is_name and not (paragraph in prose or _is_section_heading(paragraph, prose_distance)):
            continue
        if id(paragraph.block) in blocks or _is_body_fragment(paragraph, prose_distance, body_size):
            kept.append(paragraph)
    return kept[::-1]


def _is_section_heading(paragraph: Paragraph, prose_distance: int) -> bool:
    is_numbered = paragraph.text.split()[0].rstrip(".").strip("IVX0123456789.") == ""
    is_plain = not any(mark in paragraph.text for mark in ",*@")
    is_heading = is_numbered or bool(INTRODUCTION_HEADING.match(paragraph.text))
    return prose_distance < 3 and is_plain and is_heading


def _is_body_fragment(paragraph: Paragraph, prose_distance: int, body_size: float) -> bool:
    """Whether `paragraph` is a heading, list item or sentence end, not a label or table cell."""
    text = paragraph.text
    if is_same_font_size(paragraph.font_size, body_size) and (
        text[0] in "•▪●◦–-" or (ends_sentence(text) and (" " in text or text[0].islower()))
    ):
        return True
    is_marked = paragraph.is_bold or text.isupper() or paragraph.font_size > 0.94 * body_size
    is_heading = is_marked and len(paragraph.lines) < 4 and paragraph.font_size > 0.7 * body_size
    return is_heading and prose_distance <= (2 if text[0].isdigit() or paragraph.is_bold else 1)


def _remove_declarations(
    paragraphs: Sequence[Paragraph], last_front_page: int
) -> Iterator[Paragraph]:
    """Omits acknowledgements, funding and similar: the heading and the next paragraph."""
    heading = None
    for index, paragraph in enumerate(paragraphs):
        text = paragraph.text
        is_short = len(text) < _MAX_BACK_MATTER_CHARACTERS
        # Earlier, "Funding" or "Disclosure" may be the paper's subject.
        is_late = index > len(paragraphs) / 2 or text.lower().startswith("acknowledg")
        label = BACK_MATTER_HEADING.match(text) or ACKNOWLEDGEMENT_STATEMENT.match(text)
        if label and is_short and is_late:
            heading = paragraph if label.end() == len(text) else None
            continue
        if paragraph.page_index <= last_front_page and METADATA_HEADING.fullmatch(text):
            heading = paragraph
            continue
        if not (heading and heading.page_index == paragraph.page_index and is_short):
            yield paragraph
        heading = None


def join_split_paragraphs(paragraphs: Sequence[Paragraph]) -> list[str]:
    """Returns the texts of `paragraphs`, joining those split by a column end, figure or formula."""
    texts: list[list[str]] = []
    unfinished: list[tuple[int, Paragraph]] = []
    for paragraph in paragraphs:
        unfinished = [pair for pair in unfinished if len(texts) - pair[0] <= _MAX_INTERRUPTIONS]
        pair = next((p for p in unfinished[::-1] if _is_continuation(p[1], paragraph)), None)
        if pair:
            index = pair[0]
            texts[index].append(paragraph.text)
        else:
            index = len(texts)
            texts.append([paragraph.text])
        if pair or (len(paragraph.lines) > 1 and not CAPTION_LABEL.match(paragraph.text)):
            size = paragraph.font_size
            unfinished = [p for p in unfinished if p != pair and p[1].font_size != size]
        if not ends_sentence(paragraph.text) and (pair or is_prose(paragraph)):
            unfinished.append((index, paragraph))
    return ["\n".join(pieces) for pieces in texts]


def _is_continuation(start: Paragraph, rest: Paragraph) -> bool:
    if rest.text[0].islower():
        return 0.88 < start.font_size / rest.font_size < 1.12
    last, first = start.lines[-1], rest.lines[0]
    is_full = len(start.lines) > 1 and last.right > start.block.right - 4 * last.font_size
    is_elsewhere = rest.page_index > start.page_index or first.baseline < last.baseline
    is_flush = len(rest.lines) > 1 and first.left < rest.block.left + 2
    is_adjacent = is_full and is_elsewhere and is_flush
    return is_adjacent and start.has_same_style(rest) and not CAPTION_LABEL.match(rest.text)
