"""Builds a Paper from the paragraphs and headings of a Markdown, Word or LaTeX manuscript."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from .fields import FieldNames
from .papers import InputItem, Paper
from .references import find_references, is_references_heading
from .source import Source

# The number of leading blocks that are searched for front matter.
_FRONT_BLOCK_COUNT = 40
_AFTER_LABEL = r" ?(?:[:.—–]\s*|-\s+|\n\s*|$)"
_LABEL = re.compile(
    r"(?i)(?:(?P<title>title)|(?P<abstract>abstract)|(?P<keywords>key[ -]?words?|index terms))"
    + _AFTER_LABEL
)
_ABSTRACT_LABEL = re.compile(rf"(?i)\Aabstract{_AFTER_LABEL}")
_NUMBER = r"(?:[\dIVX]+\.?\s+)?"
_FIRST_SECTION = re.compile(rf"{_NUMBER}(introduction|main text)\.?|1\.?\s.{{1,60}}", re.IGNORECASE)
_PROSE_WORD = re.compile(r"\b[a-z]{4,}\b")
TITLE_LEVEL, PARAGRAPH_LEVEL = 0, 99


class Block(NamedTuple):
    text: str
    # From 1 for the top headings.
    level: int = PARAGRAPH_LEVEL


def build_manuscript_paper(
    source: Source, blocks: Sequence[Block], parts: Mapping[str, Any]
) -> InputItem:
    """`parts` holds what the format marks up; the other parts are searched for in `blocks`."""
    record = {part: value for part, value in parts.items() if value}
    blocks = [Block(text, block.level) for block in blocks if (text := block.text.strip())]
    blocks = _remove_reference_lists(blocks)
    if "title" not in record:
        record["title"], blocks = _extract_title(blocks)
    elif blocks and blocks[0].text == record["title"]:
        blocks = blocks[1:]
    if "abstract" not in record:
        record["abstract"], blocks = _extract_abstract(blocks)
    else:
        record["abstract"] = _ABSTRACT_LABEL.sub("", record["abstract"].strip())
        blocks = [block for block in blocks if not _ABSTRACT_LABEL.fullmatch(block.text)]
    if "keywords" not in record:
        record["keywords"], blocks = _extract_field(blocks, "keywords")
    record["body"] = "\n\n".join(block.text for block in blocks)
    paper = FieldNames().build_paper(record, source.name, source.name)
    if isinstance(paper, Paper):
        return source.validate_decoding(paper._replace(id=source.name))
    return paper


def _remove_reference_lists(blocks: list[Block]) -> list[Block]:
    """Removes each references section, up to the next heading of the same or a higher level."""
    kept, list_level = [], None
    for block in blocks:
        if list_level is not None and block.level <= list_level:
            list_level = None
        # A section called "Literature" may be a literature review.
        is_review = block.text.lower().endswith("literature")
        is_list = is_references_heading(block.text) and not is_review
        if list_level is None and block.level < PARAGRAPH_LEVEL and is_list:
            list_level = block.level
        if list_level is None:
            kept.append(block)
    if len(kept) < len(blocks):
        return kept
    excluded = find_references([block.text for block in blocks])
    return [block for index, block in enumerate(blocks) if index not in excluded]


def _find_label(blocks: list[Block], part: str) -> tuple[int, str] | None:
    """Returns the index of the block that starts with the label of `part`, and its other text."""
    for index, block in enumerate(blocks[:_FRONT_BLOCK_COUNT]):
        if (label := _LABEL.match(block.text)) and label[part]:
            return index, block.text[label.end() :]
    return None


def _extract_field(blocks: list[Block], part: str) -> tuple[str, list[Block]]:
    if not (labelled := _find_label(blocks, part)):
        return "", blocks
    index, text = labelled
    end = index + 1
    if not text and end < len(blocks):
        text, end = blocks[end].text, end + 1
    if len(text) > 600:
        return "", blocks
    return text.removesuffix("."), blocks[:index] + blocks[end:]


def _extract_title(blocks: list[Block]) -> tuple[str, list[Block]]:
    for index, block in enumerate(blocks[:_FRONT_BLOCK_COUNT]):
        if block.level == TITLE_LEVEL:
            return block.text, blocks[:index] + blocks[index + 1 :]
    title, rest = _extract_field(blocks[:3], "title")
    if title or not blocks:
        return title, rest + blocks[3:]
    first = blocks[0]
    is_section = _LABEL.match(first.text) or _FIRST_SECTION.fullmatch(first.text)
    has_abstract = _find_label(blocks, "abstract")
    is_title = first.level == 1 or (has_abstract and len(first.text) < 300)
    return (first.text, blocks[1:]) if is_title and not is_section else ("", blocks)


def _extract_abstract(blocks: list[Block]) -> tuple[str, list[Block]]:
    if not (labelled := _find_label(blocks, "abstract")):
        return "", blocks
    start, text = labelled
    level = blocks[start].level
    is_heading = level < PARAGRAPH_LEVEL
    ends = (
        index
        for index, block in enumerate(blocks[: start + 15])
        if index > start
        and (
            (block.level <= level if is_heading else block.level < PARAGRAPH_LEVEL)
            or _LABEL.match(block.text)
            or _FIRST_SECTION.fullmatch(block.text)
        )
    )
    # Without an end marker, the abstract is one paragraph.
    end = next(ends, start + (1 if text else 2))
    paragraphs = [text, *(block.text for block in blocks[start + 1 : end])]
    # Blocks before the abstract are names and addresses, unless they are prose.
    above = [block for block in blocks[:start] if _is_prose(block.text) or _LABEL.match(block.text)]
    return "\n\n".join(filter(None, paragraphs)), above + blocks[end:]


def _is_prose(text: str) -> bool:
    return "@" not in text and len(_PROSE_WORD.findall(text)) > len(text.split()) / 3
