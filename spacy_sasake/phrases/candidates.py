"""Generates candidate spans and groups them into distinct phrases."""

from functools import cached_property

import numpy as np

from ..annotations.array_types import Array
from ..text import array_ops
from ..text.array_ops import get_next_flags, get_previous_flags
from ..text.batch_words import ATTACHED
from ..text.word_classes import CONTENT, FUNCTION, HYPHEN, INFIX, LINK, NUMBER, OTHER, SUFFIX
from .analysed_text import AnalysedText

MAX_WORDS = 6
_MAX_TOKENS = 12


def find_candidate_spans(text: AnalysedText) -> tuple[Array, Array]:
    """Returns the start and end word indices of the candidate spans, in text order.

    None crosses punctuation or a sentence's end, cuts a term, or has a function word at an end.
    """
    kinds, chained = text.kinds, text.is_chained
    attached = text.words.gaps == ATTACHED
    # "in-context" and "follow-up" are phrases; "can" + "not" is only the tokenizer's split.
    by_hyphen = chained & ((kinds == HYPHEN) | get_previous_flags(kinds == HYPHEN))
    before_joiner = get_next_flags(by_hyphen | chained & (kinds == SUFFIX))
    is_edge = (kinds <= NUMBER) | (kinds <= FUNCTION) & (by_hyphen | before_joiner)
    is_symbol = chained & (kinds == SUFFIX)
    is_inner = is_edge | is_symbol | (kinds == LINK) | (chained & (kinds == HYPHEN))
    is_inner |= (kinds == INFIX) & attached & get_next_flags(kinds != OTHER)

    is_continuation = chained | text.terms.is_term_continuation & ~text.is_phrase_boundary
    firsts = (is_edge & ~is_continuation).nonzero()[0]
    is_continued = get_next_flags(is_continuation & ~text.terms.is_optional_break)
    lasts = ((is_edge | is_symbol) & ~is_continued).nonzero()[0]
    # Each start pairs with a range of `lasts`: from its first content word to the nearest limit.
    segment_ids = (~is_inner | text.is_phrase_boundary).cumsum()
    contents = ((kinds == CONTENT) | is_symbol).cumsum()
    spaces = (~attached).cumsum()
    lowest = contents[lasts].searchsorted(contents[firsts] + (kinds[firsts] != CONTENT))
    highest = np.minimum(
        segment_ids[lasts].searchsorted(segment_ids[firsts], "right"),
        spaces[lasts].searchsorted(spaces[firsts] + MAX_WORDS),
    )
    lowest = np.maximum(lowest, lasts.searchsorted(firsts))
    highest = np.minimum(highest, lasts.searchsorted(firsts + _MAX_TOKENS))
    range_ids, last_indices = array_ops.expand_ranges(lowest, np.maximum(lowest, highest))
    return firsts[range_ids], lasts[last_indices] + 1


def count_span_words(text: AnalysedText, starts: Array, ends: Array) -> Array:
    """Returns the number of space-separated words in each span."""
    return 1 + array_ops.sum_over_spans(text.words.gaps != ATTACHED, starts + 1, ends)


class Phrases:
    """Mentions in text order, and the distinct phrases of each group of words.

    A group is a Doc or a passage. Phrases are indexed in order of first mention.

    Attributes:
        starts, ends, phrase_ids: for each mention.
        hashes, group_ids, mention_counts, first_mentions, first_starts, first_ends: per phrase.
        span_ids: for each phrase. They identify phrases, while `hashes` are the keys of stored
            tables, where AIDS and aids are equal.
    """

    def __init__(
        self,
        starts: Array,
        ends: Array,
        hashes: Array,
        word_group_ids: Array,
        span_ids: Array | None = None,
    ) -> None:
        span_ids = hashes if span_ids is None else span_ids
        self.starts, self.ends = starts, ends
        group_ids = word_group_ids[starts]
        keys = array_ops.hash_with_groups(span_ids, group_ids)
        self.phrase_ids, self.first_mentions = array_ops.factorize_values(keys)
        self.first_starts, self.first_ends = starts[self.first_mentions], ends[self.first_mentions]
        self.mention_counts = np.bincount(self.phrase_ids)
        self.hashes, self.group_ids = hashes[self.first_mentions], group_ids[self.first_mentions]
        self.span_ids = span_ids[self.first_mentions]
        if span_ids is not hashes:
            # "vitamin A." is looked up as "vitamin A" if the text has that too.
            is_normalized = hashes == span_ids
            self.hashes[self.phrase_ids[is_normalized]] = hashes[is_normalized]

    def regroup_mentions(self, word_group_ids: Array) -> "Phrases":
        """Returns the same mentions grouped by `word_group_ids`, such as by Doc."""
        hashes, span_ids = self.hashes[self.phrase_ids], self.span_ids[self.phrase_ids]
        return Phrases(self.starts, self.ends, hashes, word_group_ids, span_ids)

    def __len__(self) -> int:
        return len(self.first_mentions)

    @cached_property
    def _mention_index(self) -> tuple[Array, Array]:
        mention_count = len(self.starts)
        keys = np.sort(self.phrase_ids * mention_count + np.arange(mention_count))
        return keys % max(mention_count, 1), self.mention_counts.cumsum()

    def get_mentions(self, phrase: int) -> list[tuple[int, int]]:
        """Returns the (start, end) word indices of the mentions of `phrase`, in text order."""
        count = self.mention_counts.item(phrase)
        if count == 1:
            return [(self.first_starts.item(phrase), self.first_ends.item(phrase))]
        order, offsets = self._mention_index
        get_start, get_end, offset = self.starts.item, self.ends.item, offsets.item(phrase)
        return [(get_start(i), get_end(i)) for i in order[offset - count : offset].tolist()]

    def reduce_mention_sum(self, values: Array) -> Array:
        return np.bincount(self.phrase_ids, values, len(self))

    def reduce_mention_mean(self, values: Array) -> Array:
        return self.reduce_mention_sum(values) / self.mention_counts

    def reduce_mention_max(self, values: Array) -> Array:
        return array_ops.scatter_max(self.phrase_ids, values, len(self))
