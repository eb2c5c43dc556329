"""Groups a page's words into lines."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from .glyphs import Glyphs
from .text_repair import decode_supplementary_characters
from .words import Words

_BOLD = re.compile(r"bold|black|heavy|demi|medi|semib|[-.]B[dI]?(Cn)?$|CMB|SFBX|T[BZ]I?$", re.I)
# Gaps, as multiples of the letters' height. A gutter must also recur in several lines.
_WIDE_GAP, _GUTTER = 2.5, 0.8


@dataclass(slots=True)
class Line:
    text: str
    left: float
    right: float
    baseline: float  # from the top of the page
    font_size: float
    font: str
    is_bold: bool  # the whole line
    stream_index: int  # position in the content stream


class Page(NamedTuple):
    lines: list[Line]
    width: float
    height: float
    rotated_text: str  # stamps, watermarks and axis labels


def read_page(glyphs: Glyphs) -> Page:
    """Returns the upright lines of `glyphs` without line numbers, and the rotated text."""
    words = Words(glyphs)
    lines, rotated_words = [], []
    for row in filter(None, _remove_line_numbers(words, _find_rows(words))):
        if line := _build_line(words, row):
            lines.append(line)
        else:
            rotated_words += words.texts[row.start : row.stop]
    # Some programs simulate bold by printing text twice.
    unique = {(line.text, round(line.left / 3), round(line.baseline / 3)): line for line in lines}
    visible = [line for line in unique.values() if line.text.strip()]
    return Page(visible, glyphs.width, glyphs.height, " ".join(rotated_words))


def _find_rows(words: Words) -> list[range]:
    """Returns the index ranges of horizontally adjacent words within one column."""
    if not words.texts:
        return []
    breaks, gutters = [0], defaultdict(list)
    neighbours = zip(words.first_boxes, words.last_boxes, words.first_boxes[1:], strict=False)
    for index, (first, last, (left, top, _, bottom)) in enumerate(neighbours, 1):
        height = max(bottom - top, first[3] - first[1], 4)
        gap = (left - last[2]) / height
        is_level = top < last[3] - 1 and bottom > last[1] + 1
        if not (is_level or abs(bottom - first[3]) < 3) or not -1.5 < gap < _WIDE_GAP:
            breaks.append(index)
        elif gap > _GUTTER and index - breaks[-1] > 2:
            gutters[round(left)].append(index)
    breaks += [index for column in gutters.values() if len(column) > 3 for index in column]
    return [range(*ends) for ends in pairwise([*sorted(breaks), len(words.texts)])]


def _remove_line_numbers(words: Words, rows: list[range]) -> list[range]:
    """Trims margin numbers that increase by 1 or by 5 from `rows`."""
    margins = defaultdict(list)
    for row in rows:
        for index in {row[0], row[-1]}:
            if words.texts[index].isdecimal() and len(words.texts[index]) < 5:
                margins["left", round(words.first_boxes[index][0] / 4)].append(index)
                margins["right", round(words.last_boxes[index][2] / 4)].append(index)
    excluded: set[int] = set()
    for margin in (margin for margin in margins.values() if len(margin) > 2):
        values = sorted(int(words.texts[index]) for index in margin)
        deltas = Counter(after - before for before, after in pairwise(values))
        is_consecutive = deltas[1] > max(0.6 * len(margin), len(rows) / 6)
        if is_consecutive or deltas[5] > max(0.7 * len(margin), 3):
            excluded.update(margin)
    return [range(row[0] + (row[0] in excluded), row.stop - (row[-1] in excluded)) for row in rows]


def _build_line(words: Words, row: range) -> Line | None:
    texts = words.texts[row.start : row.stop]
    # The longer word of median height sets the style: others may be symbols or superscripts.
    longer = [index for index in row if len(words.texts[index]) > 2] or [*row]
    longer.sort(key=words.heights.__getitem__)
    median_index = longer[len(longer) // 2]
    font, size, baseline, is_upright = words.glyphs.get_style(words.starts[median_index])
    if not is_upright or not -20 < baseline < words.glyphs.height + 20:
        return None
    if not words.heights[median_index] / 4 < size < words.heights[median_index] * 3:
        size = words.heights[median_index]  # bitmap fonts have a scale of their own
    is_bold = bool(_BOLD.search(font)) and all(
        _BOLD.search(words.glyphs.get_style(words.starts[index]).font)
        for index in {row[0], row[-1]} - {median_index}
    )
    left, right = words.first_boxes[row[0]][0], words.last_boxes[row[-1]][2]
    text = decode_supplementary_characters(" ".join(texts))
    return Line(text, left, right, baseline, max(size, 1), font, is_bold, row.start)
