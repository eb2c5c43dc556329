"""Sorts a page's blocks into reading order by recursive XY cuts."""

from collections.abc import Callable, Iterator

from .blocks import Block

_MAX_DEPTH = 12
_Span = tuple[float, float]


def sort_in_reading_order(blocks: list[Block], depth: int = 0) -> Iterator[Block]:
    """Yields `blocks` by section from top to bottom, and by column from left to right."""
    parts = _merge_bands(_group_spans(blocks, lambda block: (block.top, block.bottom)))
    if len(parts) == 1:
        parts = _split_columns(blocks)
    if len(parts) < 2 or depth > _MAX_DEPTH:
        yield from sorted(blocks, key=lambda block: block.lines[0].stream_index)
        return
    for part in parts:
        yield from part if len(part) == 1 else sort_in_reading_order(part, depth + 1)


def _split_columns(blocks: list[Block]) -> list[list[Block]]:
    return _group_spans(blocks, lambda block: (block.left + 1, block.right - 1))


def _group_spans(blocks: list[Block], extent: Callable[[Block], _Span]) -> list[list[Block]]:
    groups: list[list[Block]] = []
    max_end = 0.0
    for block in sorted(blocks, key=extent):
        start, end = extent(block)
        if not groups or start > max_end:
            groups.append([])
            max_end = end
        groups[-1].append(block)
        max_end = max(max_end, end)
    return groups


def _merge_bands(bands: list[list[Block]]) -> list[list[Block]]:
    """Merges bands that share a gutter, since gaps in two columns may align by chance."""
    sections = bands[:1]
    for band in bands[1:]:
        above = sections[-1]
        first_index = min(block.lines[0].stream_index for block in band)
        is_later = all(block.lines[0].stream_index < first_index for block in above)
        gap = band[0].top - max(block.bottom for block in above)
        is_separate = is_later and (gap > 25 or len(_split_columns(above)) == 1)
        if not is_separate and len(above) < 200 and len(_split_columns(above + band)) > 1:
            above += band
        else:
            sections.append(band)
    return sections
