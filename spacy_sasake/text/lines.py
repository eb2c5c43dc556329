"""Distinguishes the line breaks of lists and headings from those of wrapped prose."""

import numpy as np

from ..annotations.array_types import Array
from .array_ops import compute_run_lengths, sum_over_spans
from .batch_words import ATTACHED, LINE_BREAK, PARAGRAPH, BatchWords
from .word_classes import LOWER

# In characters. Without a lower bound, the longest item of a list would pass for the wrap width.
_MIN_WRAP_WIDTH = 45
# Fractions of the wrap width, before a lower-case word and before any other.
_MIN_FILL_BEFORE_LOWER, _MIN_FILL = 0.6, 0.8
_MIN_LIST_LINES = 3


def find_hard_line_breaks(words: BatchWords, features: Array) -> Array:
    """Returns the indices of the words that follow a line break which wrapping does not explain.

    Wrapping breaks a line only when the next word does not fit, and prose ends with a terminator.
    """
    if not (words.gaps == LINE_BREAK).any():
        return np.zeros(0, int)
    is_start = words.gaps >= LINE_BREAK
    starts, line_ids = is_start.nonzero()[0], is_start.cumsum() - 1
    is_first = words.gaps[starts] == PARAGRAPH
    widths = np.bincount(line_ids, features["length"] + (words.gaps != ATTACHED)) - 1
    # The wrap width is estimated from the adjacent lines of the same paragraph.
    neighbours = np.roll(widths, 1) * ~is_first, np.roll(widths * ~is_first, -1)
    wrap_widths = np.maximum.reduce([widths, *neighbours]).clip(_MIN_WRAP_WIDTH)
    # A word is wrapped together with the tokens attached to it: "state-of-the-art".
    chunk_ids = (words.gaps != ATTACHED).cumsum()
    first_lengths = np.bincount(chunk_ids, features["length"])[chunk_ids[starts]]
    fills = (np.roll(widths, 1) + 1 + first_lengths) / np.roll(wrap_widths, 1)
    is_short = fills < np.where(
        features["case"][starts] == LOWER, _MIN_FILL_BEFORE_LOWER, _MIN_FILL
    )

    paragraph_ids, line_counts = is_first.cumsum() - 1, compute_run_lengths(is_first)
    ends = np.append(starts[is_first][1:], len(words))[paragraph_ids]
    is_unterminated = sum_over_spans(features["is_stop"], np.roll(starts, 1), ends) == 0
    is_capitalised = np.bincount(paragraph_ids, features["case"][starts] == LOWER) == 0
    is_list = is_unterminated | is_capitalised[paragraph_ids]
    is_list &= line_counts[paragraph_ids] >= _MIN_LIST_LINES
    return starts[~is_first & (is_short | is_list)]
