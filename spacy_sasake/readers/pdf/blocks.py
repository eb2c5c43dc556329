"""Groups lines into blocks of one column and style."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import pairwise

from .lines import Line

# Only this many recent blocks can be extended, which bounds the cost of plots and tables.
_MAX_OPEN_BLOCKS = 40


@dataclass(slots=True)
class Block:
    lines: list[Line]
    left: float
    right: float

    @property
    def text(self) -> str:
        return " ".join(line.text for line in self.lines)

    @property
    def font_size(self) -> float:
        return self.lines[0].font_size

    @property
    def top(self) -> float:
        return self.lines[0].baseline - 0.7 * self.lines[0].font_size

    @property
    def bottom(self) -> float:
        return self.lines[-1].baseline


def find_modal_font_size(lines: Iterable[Line]) -> float:
    """Returns the font size that most characters of `lines` have."""
    sizes: Counter[float] = Counter()
    for line in lines:
        sizes[round(line.font_size, 1)] += len(line.text)
    return max(sizes, key=sizes.__getitem__, default=10)


def is_same_font_size(one: float, other: float) -> bool:
    return abs(one - other) < 0.045 * max(one, other)


def find_blocks(lines: list[Line]) -> list[Block]:
    """Groups one page's `lines` by position, line spacing and font."""
    lines = _merge_line_fragments(lines)
    leading = _find_modal_leading(lines)
    blocks: list[Block] = []
    for line in sorted(lines, key=lambda line: line.baseline):
        above = _find_block_above(line, blocks)
        if above and _is_block_continuation(above, line, leading):
            above.lines.append(line)
            above.left, above.right = min(above.left, line.left), max(above.right, line.right)
            recent = blocks[-_MAX_OPEN_BLOCKS:]
            blocks[-_MAX_OPEN_BLOCKS:] = [*(b for b in recent if b is not above), above]
        else:
            blocks.append(Block([line], line.left, line.right))
    return blocks


def _merge_line_fragments(lines: list[Line]) -> list[Line]:
    """Joins the fragments of lines that a formula or wide spacing split."""
    merged: list[Line] = []
    for index, line in enumerate(lines):
        last = merged[-1] if merged else None
        if last and _is_line_continuation(last, line, lines[max(index - 6, 0) : index + 6]):
            longer = max(last, line, key=lambda piece: len(piece.text))
            text = f"{last.text} {line.text}"
            merged[-1] = replace(longer, text=text, left=last.left, right=line.right)
        else:
            merged.append(line)
    return merged


def _is_line_continuation(start: Line, line: Line, nearby: list[Line]) -> bool:
    size = max(start.font_size, line.font_size)
    gap = (line.left - start.right) / size
    if abs(line.baseline - start.baseline) > 0.5 * size or not -1 < gap < 6:
        return False
    # A neighbouring line that spans the gap shows that it is no gutter.
    return gap < 0.7 or any(
        other.left < start.right
        and other.right > line.left
        and abs(other.baseline - line.baseline) < 1.4 * size
        for other in nearby
    )


def _find_modal_leading(lines: list[Line]) -> float:
    """Returns the modal baseline distance, as a multiple of the font size."""
    leadings = Counter(
        round((below.baseline - line.baseline) / line.font_size, 1)
        for line, below in pairwise(lines)
        if len(line.text) > 35 and 0.8 < (below.baseline - line.baseline) / line.font_size < 3
    )
    return max(leadings, key=leadings.__getitem__, default=1.2)


def _find_block_above(line: Line, blocks: list[Block]) -> Block | None:
    for block in blocks[: -_MAX_OPEN_BLOCKS - 1 : -1]:
        has_overlap = block.left < line.right and line.left < block.right
        # A formula fragment does not separate a paragraph's lines.
        is_fragment = len(block.lines) == 1 and len(block.lines[0].text) <= 3
        if has_overlap and not is_fragment and line.baseline - block.bottom > 0.6 * line.font_size:
            return block
    return None


def _is_block_continuation(block: Block, line: Line, leading: float) -> bool:
    last = block.lines[-1]
    distance = line.baseline - last.baseline
    is_mid_sentence = line.text[0].islower() and last.text[-1] not in ".:" and len(last.text) > 25
    if len(block.lines) > 1:
        mean_distance = (last.baseline - block.lines[0].baseline) / (len(block.lines) - 1)
        limit = mean_distance * (1.5 if is_mid_sentence else 1.2)
    else:
        limit = line.font_size * (max(leading, 1.3) + (0.9 if is_mid_sentence else 0.25))
    if distance > limit:
        return False
    # Font sizes vary within an OCR layer.
    if is_mid_sentence and abs(line.left - block.left) < 3 * line.font_size:
        return 0.8 < line.font_size / last.font_size < 1.25
    return is_same_font_size(line.font_size, last.font_size) and (
        line.is_bold == last.is_bold or is_mid_sentence
    )
