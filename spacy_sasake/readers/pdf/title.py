"""Finds a paper's title, the most prominent early text other than the masthead, and removes it."""

import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..references import has_verb
from .blocks import Block, is_same_font_size
from .labels import (
    ABSTRACT_LABEL,
    CAPTION_LABEL,
    INTRODUCTION_HEADING,
    KEYWORDS_LABEL,
    METADATA_LABEL,
)
from .lines import Line
from .paragraph_types import INSTITUTION_PATTERN, is_alphabetic_text, is_name_list, is_prose
from .paragraphs import Paragraph
from .text_repair import TextRepairer

# Article types and journal labels. No title consists only of these words.
_ARTICLE_TYPE = re.compile(
    r"(?:(?:original|research|review|regular|full|length|short|brief|rapid|invited|special|case"
    r"|technical|working|discussion|feature|edge|mini|articles?|papers?|reports?|letters?|notes?"
    r"|communications?|investigation|contribution|editorial|perspective|commentary|open|access"
    r"|nih|hhs|public|authors?|manuscripts?|accepted|in|press|series|preprint|issue|highlights"
    r"|journal|pre|proofs?|graphical|abstract|europe|pmc|funders|group|contents|draft|and|of|for"
    r"|peer|only|scientific|science|nature|reviews|plos|one|ieee|methods|chapter|nber|no|\d+\b)\W*+)+",
    re.IGNORECASE,
)
_MASTHEAD = re.compile(
    r"^(?:\w+ ){0,3}journal(?: o[fn]\b| for\b|$)"
    r"|^(?:proceedings|annals|transactions|bulletin|archives) o[fn]\b"
    r"|^frontiers in|^(?:ieee|acm) trans|\bissn\b|\bvol(?:\.|ume) ?\d|www\.|https?:|@|\bdoi:"
    r"|^(?:the )?university of|^(?:\w+ ){1,3}university(?: \w+){0,3}$"
    r"|^(?:department|faculty|school) of"
    r"|\d{4}.{0,40}(?:conference|symposium)|working paper|sciencedirect|arxiv:|author manuscript",
    re.IGNORECASE,
)
_HOMEPAGE = re.compile(r"journal homepage|contents lists", re.IGNORECASE)
_INITIALS = re.compile(r"\b[A-Z]\. |[\w*], \w+ \w+ ?[,*\d]")
_SECTION_NUMBER = re.compile(r"(?:\d(?:\.\d)*|[IVX]+)\.? [A-Z]")
_OPEN_END = re.compile(r"(?:[:,–—-]|\b(?:an?|and|by|for|from|in|of|on|the|to|via|with))$", re.I)
_MAX_CHARACTERS = 350
_MAX_AUTHOR_FONT_SIZE = 14.5  # points
# Body-size text within this many points of the top is a header.
_HEADER_HEIGHT = 65


class Title(NamedTuple):
    lines: list[Line]
    page_index: int


class _Hints(NamedTuple):
    metadata_title: str  # the normalized metadata title, which is often a file name
    headers: list[str]  # the texts of headers and footers
    body_size: float


def find_title(
    pages: Sequence[list[Block]],
    cover_count: int,
    metadata_title: str,
    headers: list[str],
    body_size: float,
) -> Title | None:
    """Returns the best-scoring candidate in `pages`, preferring its copy after the cover sheets."""
    hints = _Hints(normalize_alphanumerics(metadata_title), headers, body_size)
    pages = pages[: cover_count + 2]
    content = "".join(_normalize_lines(b.lines) for page in pages[cover_count:] for b in page)
    scores: list[tuple[float, Title]] = []
    for index, blocks in enumerate(pages):
        for lines, below in _iter_candidates(blocks):
            if index >= cover_count:
                weight = 0.6 ** (index - cover_count)
            else:
                weight = 0.7 if _normalize_lines(lines) in content else 0.45
            if score := weight * _score_title(lines, below, blocks, hints):
                aligned = _align_with_metadata(lines, blocks, hints.metadata_title)
                scores.append((score, Title(aligned, index)))
    ranked = [title for _, title in sorted(scores, key=lambda pair: -pair[0])]
    copies = (t for t in ranked if _normalize_lines(t.lines) == _normalize_lines(ranked[0].lines))
    return min(copies, key=lambda title: title.page_index < cover_count, default=None)


def is_above_title(paragraph: Paragraph, title: Title | None) -> bool:
    if title is None or paragraph.page_index != title.page_index:
        return False
    return paragraph.bottom <= title.lines[-1].baseline + 1


def remove_title(paragraphs: list[Paragraph], title: Title | None) -> tuple[list[Paragraph], int]:
    """Returns `paragraphs` without title and masthead, and the last page index with the title."""
    if title is None:
        return paragraphs, 0
    letters = _normalize_lines(title.lines)
    early = {id(p.block): p for p in paragraphs if p.page_index <= title.page_index + 2}
    repeats = {key for key, p in early.items() if _normalize_lines(p.block.lines) == letters}
    kept = []
    for p in paragraphs:
        # Prose above the title is kept, because the title may be misidentified.
        is_masthead = is_above_title(p, title) and not (
            len(p.lines) > 2 and p.lines[0] not in title.lines and is_prose(p)
        )
        if not is_masthead and id(p.block) not in repeats:
            kept.append(p)
    return kept, max([title.page_index, *(early[key].page_index for key in repeats)])


def build_title_text(title: Title | None, repairer: TextRepairer) -> str:
    """Returns the repaired text of `title`, without badges or footnote symbols."""
    text = repairer.repair_text("\n".join(line.text for line in title.lines)) if title else ""
    # An open-access badge may be on the title's line.
    return re.sub(r"^OPEN (?=.*[a-z])|(?<=[a-z]) OPEN\b", "", text).rstrip(" *∗†‡§¶☆⋆✩")


def normalize_alphanumerics(text: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text).lower())


def _normalize_lines(lines: list[Line]) -> str:
    return normalize_alphanumerics(" ".join(line.text for line in lines))


def _find_block_below(lines: list[Line], blocks: list[Block]) -> Block | None:
    last = lines[-1]
    left, right = min(line.left for line in lines), max(line.right for line in lines)
    below = (b for b in blocks if b.top > last.baseline and b.left < right and b.right > left)
    return min((b for b in below if len(b.text) > 3), key=lambda block: block.top, default=None)


def _iter_candidates(blocks: list[Block]) -> Iterator[tuple[list[Line], Block | None]]:
    """Yields each candidate's lines, which may span several blocks, and the block below them."""
    visited: set[int] = set()
    largest = sorted(blocks, key=lambda block: (-round(block.font_size), block.top))
    highest = sorted(blocks, key=lambda block: block.top)
    for block in [*largest[:15], *highest[:15]]:
        if id(block) in visited:
            continue
        visited.add(id(block))
        lines = list(block.lines)
        while (below := _find_block_below(lines, blocks)) and _is_title_continuation(lines, below):
            lines += below.lines
            visited.add(id(below))
        ends = [index for index, line in enumerate(lines) if METADATA_LABEL.match(line.text)]
        lines = lines[: min(ends, default=len(lines))]
        if len(lines) > 1 and len(lines[0].text) < 30 and _ARTICLE_TYPE.fullmatch(lines[0].text):
            lines = lines[1:]
        if lines:
            yield lines, below


def _is_title_continuation(lines: list[Line], below: Block) -> bool:
    last, line = lines[-1], below.lines[0]
    if len(lines) >= 8 or ABSTRACT_LABEL.fullmatch(below.text) or len(below.text) > 200:
        return False
    if line.baseline - last.baseline > 2.4 * last.font_size:
        return False
    if _OPEN_END.search(last.text):
        return line.font_size > 0.6 * last.font_size
    if not is_same_font_size(last.font_size, line.font_size):
        return False
    if last.font_size > _MAX_AUTHOR_FONT_SIZE:
        return not (is_name_list(below.text) and _INITIALS.search(below.text))
    is_authors = is_name_list(below.text) and re.search(r"\b[A-Z]\.|[,*\d]", below.text)
    return (last.is_bold, last.font) == (line.is_bold, line.font) and not is_authors


def _score_title(
    lines: list[Line], below: Block | None, blocks: list[Block], hints: _Hints
) -> float:
    """Returns the font size relative to the body's, multiplied by a factor for each cue."""
    text = " ".join(line.text for line in lines)
    letters, word_count = normalize_alphanumerics(text), len(text.split())
    if not 3 < len(text) < _MAX_CHARACTERS or not is_alphabetic_text(text):
        return 0
    if any(p.fullmatch(text) for p in (ABSTRACT_LABEL, INTRODUCTION_HEADING, KEYWORDS_LABEL)):
        return 0
    shorter, longer = sorted([letters, hints.metadata_title], key=len)
    is_in_metadata = len(shorter) > 12 and longer.startswith(shorter)
    size = max(line.font_size for line in lines) / hints.body_size
    has_authors = below is not None and _is_author_line(below.lines[0], lines[0])
    above = [len(block.lines) for block in blocks if block.bottom < lines[0].baseline]
    if size < 1.1 and not is_in_metadata:
        is_emphasized = lines[0].is_bold or text.isupper() or has_authors
        if not is_emphasized or size < 0.8 or max(above, default=0) > 3 or text.endswith("."):
            return 0
    cues = [
        (2, is_in_metadata),
        (1.25, has_authors),
        (1.15, word_count > 5),
        ({1: 0.35, 2: 0.6, 3: 0.8}.get(word_count, 1), len(letters) < 30),
        (0.25, _is_masthead(text, lines, blocks, hints.headers)),
        (0.5, lines[0].baseline < _HEADER_HEIGHT and size < 1.1),
        (0.6, is_name_list(text) and _INITIALS.search(text)),
        (0.6, _SECTION_NUMBER.match(text) or CAPTION_LABEL.match(text)),
        (0.7, (has_verb(text) and text.endswith("."))),
        (0.75, sum(count for count in above if count > 5) > 10),
    ]
    # The size is damped, because a logo can be larger than the title.
    return min(size, 2.2 + size / 10) * math.prod(factor for factor, applies in cues if applies)


def _is_author_line(line: Line, title: Line) -> bool:
    is_list = line.text.count(" ") < 5 or re.search(r"[,·|&.]| and ", line.text, re.IGNORECASE)
    is_people = is_name_list(line.text) and not INSTITUTION_PATTERN.search(line.text)
    return is_people and bool(is_list) and line.font_size < 1.1 * title.font_size


def _is_masthead(text: str, lines: list[Line], blocks: list[Block], headers: list[str]) -> bool:
    """Whether `text` is a journal name: by wording, a following volume number or a nearby URL."""
    if _MASTHEAD.search(text) or (len(text) < 60 and _ARTICLE_TYPE.fullmatch(text)):
        return True
    if len(text) > 90:
        return False
    volume = r"\W{1,3}(?:\d+\W{1,3}\d|\d{4}|vol|www|xxx)"
    citation = re.compile(re.escape(text) + volume, re.IGNORECASE)
    others = [line for block in blocks for line in block.lines if line not in lines]
    texts = [*headers, *(line.text for line in others)]
    is_cited = len(text) < 60 and any(map(citation.search, texts))
    return is_cited or any(
        _HOMEPAGE.search(line.text) and 0 < line.baseline - lines[0].baseline < 120
        for line in others
    )


def _align_with_metadata(lines: list[Line], blocks: list[Block], metadata_title: str) -> list[Line]:
    """Adds a subtitle to `lines`, or removes authors, so that they match the metadata title."""
    below = _find_block_below(lines, blocks)
    longer = lines + (below.lines if below else [])
    for end in range(len(longer), 0, -1):
        is_end = end >= len(lines) or lines[end].font != lines[0].font or "," in lines[end].text
        if is_end and _normalize_lines(longer[:end]) == metadata_title:
            return longer[:end]
    return lines
