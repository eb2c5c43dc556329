"""Finds the end of a title or heading that no punctuation or blank line marks."""

import re
from itertools import pairwise

import numpy as np

from ..annotations.array_types import Array
from .batch_words import LINE_BREAK, PARAGRAPH, BatchWords
from .word_classes import CAPITALISED, CAPITALS, CONTENT, FUNCTION, LINK, LOWER, MIXED

_MAX_OPENING_WORDS = 48
_CONTEXT_WORDS = 400

# A shape code for each word, by its kind and case: w for a content word and f for a function word,
# upper-case if it starts with a capital; x for one such as "mRNA"; and - for anything else.
_SHAPES = np.full((8, 5), ord("-"), np.uint8)
_SHAPES[CONTENT, [LOWER, CAPITALISED, CAPITALS, MIXED]] = list(b"wWxx")
_SHAPES[[LINK, FUNCTION]] = list(b"-fFFF")
# Title case, where the last word starts the prose: "Fast Sparse Products | Graphs need".
_AFTER_CAPITALS = re.compile(rb"(?:[-fF]*[Wx]){4,}(?![-fF]*[Wx])(?=[fw][-fWx]*w)")
# One capitalised word between lower-case words: "Fast sparse products | Graphs need".
_AFTER_LOWER_CASE = re.compile(rb"(?<=..w)[WF](?=[fw][-fWx]*w)")


def find_title_ends(
    words: BatchWords, texts: list[str], features: Array, kinds: Array
) -> list[int]:
    """Returns the indices of the words that directly follow an unterminated title."""
    shapes = _SHAPES[kinds, features["case"]]
    shapes[features["is_stop"]] = ord(".")
    all_shapes, gaps = shapes.tobytes(), words.gaps.astype(np.uint8).tobytes()
    ends = []
    for start, end in pairwise(words.doc_word_offsets.tolist()):
        limit = min(end, start + _MAX_OPENING_WORDS)
        paragraph = gaps.find(PARAGRAPH, start + 1, limit)
        opening, stop, _ = all_shapes[start : limit if paragraph < 0 else paragraph].partition(b".")
        # A first paragraph without a terminator contains only the title.
        if not stop and paragraph >= 0:
            continue
        context = texts[start : min(end, start + _CONTEXT_WORDS)]
        candidates = _find_boundary_candidates(opening, gaps[start : start + len(opening)], context)
        ends += [start + i for i in candidates if not _is_repeated_bigram(context, i)]
    return ends


def find_heading_ends(
    words: BatchWords, texts: list[str], features: Array, sentence_starts: Array
) -> list[int]:
    """Returns the indices of the words after run-in headings, as in "Background Tinea is"."""
    ends = []
    for heading in (features["is_heading"] & sentence_starts).nonzero()[0].tolist():
        doc_id = words.doc_ids[heading]
        start, end = words.doc_word_offsets[doc_id : doc_id + 2].tolist()
        first = max(start, heading - _CONTEXT_WORDS)
        context, index = texts[first : min(end, heading + _CONTEXT_WORDS)], heading + 1
        # A Doc's first word belongs to its title.
        is_before_capital = start < heading < end - 1 and not texts[index].islower()
        if is_before_capital and not _is_repeated_bigram(context, index - first):
            ends.append(index)
    return ends


def _find_boundary_candidates(shapes: bytes, gaps: bytes, texts: list[str]) -> list[int]:
    if LINE_BREAK in gaps:
        lines = [index for index, gap in enumerate(gaps) if gap == LINE_BREAK]
        # The first line of prose; a title's second line starts in lower case or is in title case.
        for start, end in pairwise([*lines, len(gaps)]):
            if texts[start][0].isupper() and b"w" in shapes[start:end]:
                return [start]
    if (match := _AFTER_CAPITALS.match(shapes)) and shapes[match.end() - 2] in b"Wx":
        index = match.end() - 1
        # Title case often leaves "based on" and "using" in lower case.
        return [] if texts[index + 1].endswith(("based", "using")) else [index]
    return [
        match.start()
        for match in _AFTER_LOWER_CASE.finditer(shapes)
        if match[0] == b"F" or texts[match.start()].lower() in texts
    ]


def _is_repeated_bigram(texts: list[str], index: int) -> bool:
    """Whether the bigram that ends at `index` occurs again, which indicates one phrase."""
    lower = [text.lower().removesuffix("s") for text in texts]
    return list(pairwise(lower)).count((lower[index - 1], lower[index])) > 1
