"""Detects headers, footers, page numbers and cover sheets."""

import re
from collections import defaultdict
from collections.abc import Hashable, Sequence
from itertools import islice

from ..references import is_references_heading
from .blocks import Block, find_modal_font_size
from .labels import ABSTRACT_LABEL, INTRODUCTION_HEADING
from .lines import Page
from .paragraph_types import is_name_list
from .title import normalize_alphanumerics

# Fractions of the page height. A header lies within _EDGE, or recurs within _MARGIN.
_EDGE, _MARGIN = 0.075, 0.16
_COVER = re.compile(
    r"your use of the jstor|see discussions, stats|hal is a multi|to cite this (version|article)"
    r"|submit your article to|you may also (like|be interested)|articles you may be interested"
    r"|(recommended|suggested|repository) citation|follow this and additional works"
    r"|citation for (the )?published|take.?down policy|general rights|terms of use"
    r"|this is a pdf file of an (unedited|article)|this article appeared in a journal"
    r"|please scroll down for|users who downloaded|this article was downloaded|citable link"
    r"|this paper is included in the proceedings|escholarship\.org",
    re.IGNORECASE,
)
_TERMS = re.compile(r"copyright|licen[cs]e|permission|download|publisher|archive", re.IGNORECASE)
_ARCHIVE_TERMS = re.compile(
    rf"{_TERMS.pattern}|repositor|\bversion\b|\bcit(?:e|ing|ation)\b|\brights\b|\bre-?use\b"
    r"|this (?:document|item|copy|file|material)|https?:|\bdoi\b|\w@\w|©",
    re.IGNORECASE,
)
_MAX_COVERS, _MAX_COVER_WORDS = 2, 450


def count_cover_pages(pages: Sequence[list[Block]]) -> int:
    """Returns the number of cover sheets and empty pages at the start of `pages`."""
    limit = max(min(_MAX_COVERS, len(pages) - 1), 0)
    for index, blocks in enumerate(pages[:limit]):
        if blocks and not (_is_cover_sheet(blocks) or _is_redundant_page(blocks, pages[index + 1])):
            return index
    return limit


def _is_redundant_page(blocks: Sequence[Block], next_blocks: Sequence[Block]) -> bool:
    """Whether a page has the next page's title, and otherwise only its text or terms of use."""
    texts = [block.text for block in blocks]
    if sum(len(text.split()) for text in texts) >= _MAX_COVER_WORDS:
        return False
    letters = normalize_alphanumerics("".join(texts))
    next_letters = normalize_alphanumerics("".join(block.text for block in next_blocks))
    min_size = 1.15 * find_modal_font_size(line for block in next_blocks for line in block.lines)
    headings = (
        normalize_alphanumerics(b.text)
        for b in next_blocks[:8]
        if b.font_size > min_size or b.lines[0].is_bold
    )
    title = next((text for text in headings if len(text) > 20 and text in letters), None)
    if title is None or not any(map(_ARCHIVE_TERMS.search, texts)):
        return False
    return all(
        _ARCHIVE_TERMS.search(text)
        or title in normalize_alphanumerics(text)
        or normalize_alphanumerics(text)[-80:] in next_letters
        for text in texts
        if len(text.split()) > 30 and not is_name_list(text)
    )


def _is_cover_sheet(blocks: Sequence[Block]) -> bool:
    """Whether `blocks` have an archive's standard wording and none of the paper's prose."""
    texts = [block.text for block in blocks]
    if any(ABSTRACT_LABEL.match(text) or INTRODUCTION_HEADING.match(text) for text in texts):
        return False
    if "In brief" in texts or "In Brief" in texts:
        return any(text.lower().startswith("graphical abstract") for text in texts)
    lengths = [len(text.split()) for text in texts]
    has_prose = any(n > 90 and not _TERMS.search(t) for n, t in zip(lengths, texts, strict=True))
    return any(map(_COVER.search, texts)) and sum(lengths) < _MAX_COVER_WORDS and not has_prose


def split_headers_footers(
    pages: Sequence[Page], blocks: Sequence[list[Block]], body_size: float
) -> tuple[list[list[Block]], list[list[Block]]]:
    """Splits each page's `blocks` into (content, headers and footers)."""
    keys = {
        id(block): _compute_header_key(block, page)
        for page, page_blocks in zip(pages, blocks, strict=True)
        for block in page_blocks
    }
    page_indices: defaultdict[Hashable, set[int]] = defaultdict(set)
    for index, page_blocks in enumerate(blocks):
        for block in page_blocks:
            page_indices[keys[id(block)]].add(index)
    content: list[list[Block]] = [[] for _ in pages]
    headers: list[list[Block]] = [[] for _ in pages]
    max_count = len(pages) // 3 + 3
    for index, page in enumerate(pages):
        for block in blocks[index]:
            # Scanned pages shift, so adjacent vertical positions count too.
            key = keys[id(block)]
            nearby = [(key[0], key[1] + delta) for delta in (-1, 0, 1)] if key else []
            count = len({i for other in nearby for i in islice(page_indices[other], max_count)})
            if block.font_size > 1.2 * body_size and index < 3:
                count -= 1  # a title may be printed twice
            inset = _compute_inset(block, page)
            is_recurring = count > (1 if inset < _MARGIN else max(2, len(pages) / 3))
            # A short paper's headers do not recur.
            is_single = index > 0 and inset < _EDGE and _is_header_line(block, body_size)
            is_content = not (is_recurring or is_single) or is_references_heading(block.text)
            (content if is_content else headers)[index].append(block)
    return content, headers


def _compute_inset(block: Block, page: Page) -> float:
    return min(block.bottom, page.height - block.top) / (page.height or 1)


def _compute_header_key(block: Block, page: Page) -> tuple[Hashable, int] | None:
    """Returns what a header keeps across pages: its letters, font size and vertical position."""
    is_in_margin = _compute_inset(block, page) < _MARGIN
    is_sidebar = block.right < page.width / 4 or block.left > page.width * 3 / 4
    is_outlying = is_in_margin or is_sidebar or block.top > page.height * 0.7
    if not is_outlying or len(block.lines) > (8 if is_sidebar else 4):
        return None
    return (re.sub(r"[\W\d]", "", block.text), round(block.font_size)), round(block.top / 10)


def _is_header_line(block: Block, body_size: float) -> bool:
    """Whether `block` is one small or numbered line, and not a sentence."""
    is_line = len(block.lines) == 1 and block.font_size < 1.05 * body_size
    is_marked = block.font_size < 0.95 * body_size or re.search(r"\d$|^\d+ ", block.text)
    return is_line and bool(is_marked) and block.text[-1] != "."
