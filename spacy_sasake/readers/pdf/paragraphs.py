"""Splits blocks into paragraphs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from ..references import is_references_heading
from .blocks import Block, find_modal_font_size, is_same_font_size
from .labels import (
    ABSTRACT_LABEL,
    BACK_MATTER_HEADING,
    INLINE_KEYWORDS_LABEL,
    INTRODUCTION_HEADING,
    KEYWORDS_LABEL,
    METADATA_LABEL,
)
from .lines import Line

_SENTENCE_END = re.compile(r"[.?!:。][)\]”’\"']?(?: ?\[?\d[\d,–\] -]{0,20})?$")
_LIST_ITEM = re.compile(r"\[\d{1,3}\] |[•▪■●◦] ")


@dataclass(slots=True, eq=False)
class Paragraph:
    lines: list[Line]
    block: Block
    page_index: int
    text: str  # with its line breaks
    font_size: float

    @property
    def is_bold(self) -> bool:
        return all(line.is_bold for line in self.lines)

    @property
    def top(self) -> float:
        return self.lines[0].baseline - self.font_size

    @property
    def bottom(self) -> float:
        return self.lines[-1].baseline

    @property
    def single_line_text(self) -> str:
        return self.text.replace("\n", " ")

    def has_same_style(self, other: "Paragraph") -> bool:
        return is_same_font_size(self.font_size, other.font_size) and self.is_bold == other.is_bold


def ends_sentence(text: str) -> bool:
    return bool(_SENTENCE_END.search(text[-30:]))


def split_paragraphs(block: Block, page_index: int) -> Iterator[Paragraph]:
    """Yields the paragraphs of `block`, delimited by indents, short lines and labels."""

    lines = [piece for line in block.lines for piece in _split_at_keywords(line)]
    starts = [index for index in range(1, len(lines)) if _is_paragraph_start(lines, index, block)]
    for start, end in pairwise([0, *starts, len(lines)]):
        text = "\n".join(line.text for line in lines[start:end])
        font_size = find_modal_font_size(lines[start:end])
        yield Paragraph(lines[start:end], block, page_index, text, font_size)


def _split_at_keywords(line: Line) -> list[Line]:
    if "ey" in line.text.lower() and (label := INLINE_KEYWORDS_LABEL.search(line.text)):
        before, after = line.text[: label.start()].rstrip(), line.text[label.start() :]
        return [replace(line, text=before), replace(line, text=after)]
    return [line]


def _is_paragraph_start(lines: list[Line], index: int, block: Block) -> bool:
    last, line = lines[index - 1], lines[index]
    if line.text[0].islower():
        return bool(ends_sentence(last.text) and KEYWORDS_LABEL.match(line.text))
    if _is_heading(last.text) or _is_heading(line.text) or KEYWORDS_LABEL.match(line.text):
        return True
    # Text may flow around a picture, so the margin is that of the neighbouring lines.
    margin = max(other.right for other in lines[max(index - 3, 0) : index + 2])
    letter_width = (line.right - line.left) / len(line.text)
    free_width = margin - last.right - letter_width * len(line.text.partition(" ")[0])
    is_centred = abs(last.left + last.right - line.left - line.right) < 2
    if not ends_sentence(last.text):
        is_short = free_width > 4 * line.font_size and not is_centred and last.text[-1] not in ",;"
        is_field = METADATA_LABEL.match(line.text) and (":" in line.text or "©" in line.text)
        return is_short or bool(is_field)
    after = lines[min(index + 1, len(lines) - 1)]
    is_indented = line.left - max(last.left, block.left) > 0.5 * line.font_size and (
        after.left < line.left - 1 or last.right < margin - 2
    )
    is_outdented = (
        last.left - line.left > 0.5 * line.font_size and lines[index - 2].left < last.left - 1
    )
    labels = (_LIST_ITEM, METADATA_LABEL, ABSTRACT_LABEL, BACK_MATTER_HEADING)
    return (
        free_width > line.font_size
        or is_indented
        or (is_outdented and last.right < margin - line.font_size)
        or any(label.match(line.text) for label in labels)
    )


def _is_heading(text: str) -> bool:
    if len(text) > 45 or text[0].islower():
        return False
    labels = (ABSTRACT_LABEL, INTRODUCTION_HEADING, BACK_MATTER_HEADING)
    return is_references_heading(text) or any(label.fullmatch(text) for label in labels)
