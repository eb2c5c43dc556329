"""Converts a PDF's bytes to a Paper. Runs in the worker process."""

import re

from ..papers import Paper, check_text_length
from ..text_cleaning import clean_prose
from .abstract import find_abstract
from .blocks import find_blocks, find_modal_font_size
from .body import find_body, join_split_paragraphs, remove_reference_lists
from .document import read_document
from .headers_footers import count_cover_pages, split_headers_footers
from .keywords import find_keywords
from .paragraphs import split_paragraphs
from .reading_order import sort_in_reading_order
from .text_repair import TextRepairer
from .title import build_title_text, find_title, is_above_title, remove_title
from .year_and_doi import find_doi, find_year

# The number of pages whose headers are searched for the journal's name, year and DOI.
_HEADER_PAGE_COUNT = 6


def parse_pdf(data: bytes) -> Paper:
    """Returns the paper in `data`, without an id. Raises ValueError if it has no readable text."""
    pages, metadata = read_document(data)
    lines = [line for page in pages for line in page.lines]
    repairer = TextRepairer("\n".join(line.text for line in lines))
    # The last third is excluded, because references and methods may use a smaller font.
    body_size = find_modal_font_size(lines[: len(lines) * 2 // 3 + 1])
    blocks = [find_blocks(page.lines) for page in pages]
    blocks, margins = split_headers_footers(pages, blocks, body_size)
    headers = [block.text for page in margins[:_HEADER_PAGE_COUNT] for block in page]
    cover_count = count_cover_pages(blocks)
    paragraphs = [
        paragraph
        for page_index, page_blocks in enumerate(blocks)
        for block in sort_in_reading_order(page_blocks)
        for paragraph in split_paragraphs(block, page_index)
    ]
    printed = [paragraph for paragraph in paragraphs if paragraph.page_index >= cover_count]
    # A scan may have a cover sheet, and a stamp on every page.
    if not any(re.search(r"[^\W\d]", repairer.repair_text(p.text)) for p in printed):
        raise ValueError("the PDF has no text; if it is a scan, run OCR on it first")

    title = find_title(blocks, cover_count, metadata["Title"], headers, body_size)
    content, title_page = remove_title(printed, title)
    abstract = find_abstract([p for p in content if not is_above_title(p, title)], body_size)
    front_page = max([cover_count, title_page, *(p.page_index for p in abstract.paragraphs)])
    keywords = find_keywords(paragraphs, front_page + 1, repairer)
    unused = set(remove_reference_lists(paragraphs)) - {*abstract.paragraphs, *keywords.paragraphs}
    body = find_body([p for p in content if p in unused], front_page, body_size)
    unused.difference_update(body)
    imprint = [
        metadata["Subject"],
        *(value for value in (metadata["doi"], metadata["Title"]) if "10." in value),
        *headers,
        *(p.text for p in paragraphs if p.page_index <= front_page and p in unused),
        abstract.removed_suffix,
        *(page.rotated_text for page in pages[: front_page + 1]),
    ]
    if not (title or abstract.text or body):
        body = printed
    paper = Paper(
        "",
        title=build_title_text(title, repairer),
        abstract=clean_prose(repairer.repair_text(abstract.text)),
        body="\n\n".join(filter(None, map(repairer.repair_text, join_split_paragraphs(body)))),
        keywords=keywords.phrases,
        year=find_year(imprint),
        doi=find_doi(imprint),
    )
    check_text_length(paper.body)
    return paper
