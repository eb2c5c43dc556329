"""Renders a result's title and text as HTML, with its mentions marked."""

import html
from collections import defaultdict
from itertools import pairwise

from markupsafe import Markup, escape

from ...writers.results import PaperResult


def render_title_and_text(result: PaperResult) -> tuple[Markup, Markup]:
    """Returns the HTML of the title and of the remaining text."""
    title, text = result.paper.title.strip(), result.text
    if not text.startswith(title):
        return escape(title), _mark_mentions(result, 0, len(text))
    # The analysed text has a full stop after the title.
    text_start = len(text) - len(text[len(title) :].removeprefix("." if title else "").lstrip())
    return _mark_mentions(result, 0, len(title)), _mark_mentions(result, text_start, len(text))


def _mark_mentions(result: PaperResult, offset: int, limit: int) -> Markup:
    """Renders `result.text[offset:limit]`, with nested elements for nested mentions.

    A mention that crosses the end of another is split there, and resumes with class `continued`.
    """
    mentions_by_start = defaultdict(set)
    for index, phrase in enumerate(result.keyphrases):
        for start, end in phrase["mentions"]:
            if offset <= start < end <= limit:
                mentions_by_start[start].add((end, index))
    ends = {end for mentions in mentions_by_start.values() for end, _ in mentions}
    parts: list[str] = []
    stack: list[tuple[int, int]] = []
    for position, next_position in pairwise(sorted({offset, limit, *mentions_by_start, *ends})):
        depth = next((i for i, (end, _) in enumerate(stack) if end == position), len(stack))
        parts.append("</mark>" * (len(stack) - depth))
        continued = {mention for mention in stack[depth:] if mention[0] > position}
        stack[depth:] = sorted(continued | mentions_by_start[position], reverse=True)
        for end, index in stack[depth:]:
            score = result.keyphrases[index]["score"]
            attribute = ' class="continued"' * ((end, index) in continued)
            parts.append(f'<mark data-phrase="{index}" title="{score:.2f}"{attribute}>')
        parts.append(html.escape(result.text[position:next_position], quote=False))
    return Markup("".join(parts) + "</mark>" * len(stack))
