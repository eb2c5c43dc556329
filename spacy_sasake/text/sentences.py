"""Sentence segmentation of a batch's words, shared by the encoder, analyser and extractors.

`sent_start` has spaCy's `SENT_START` of each token: 1 starts a sentence, -1 does not, 0 is unset.
Each result is a boolean array (words,) that is true at the first word of a sentence.
"""

import numpy as np

from ..annotations.array_types import Array
from .array_ops import compute_run_lengths, compute_run_positions, get_previous_flags
from .batch_words import PARAGRAPH, BatchWords

SENTENCE_TERMINATORS = frozenset(".?!\u3002\uff1f\uff01\u0964\u061f")  # also CJK, Indic and Arabic
# Attention and edge scores are quadratic in the sentence length, so longer sentences are split.
_MAX_SENTENCE_WORDS = 128


def find_sentence_starts(words: BatchWords, sent_start: Array | None = None) -> Array:
    """Splits by `sent_start`, or after a terminator where that is unset.

    Paragraph breaks and the length limit always split, even against `sent_start`.
    """
    starts = get_previous_flags(words.map_types(SENTENCE_TERMINATORS.__contains__, bool))
    if sent_start is not None:
        starts, _ = apply_sent_start(words, sent_start, starts)
    return split_long_sentences(starts | (words.gaps == PARAGRAPH))


def complete_sentence_starts(words: BatchWords, sent_start: Array, predicted: Array) -> Array:
    """Keeps `sent_start`; where it is unset, splits by `predicted`, paragraphs and length."""
    starts, is_unset = apply_sent_start(words, sent_start, predicted | (words.gaps == PARAGRAPH))
    return starts | (split_long_sentences(starts) & is_unset)


def split_long_sentences(sentence_starts: Array) -> Array:
    """Adds a start after every `_MAX_SENTENCE_WORDS` words of a sentence."""
    lengths = compute_run_lengths(sentence_starts)
    if lengths.max(initial=0) <= _MAX_SENTENCE_WORDS:
        return sentence_starts
    return compute_run_positions(lengths) % _MAX_SENTENCE_WORDS == 0


def apply_sent_start(words: BatchWords, sent_start: Array, default: Array) -> tuple[Array, Array]:
    """Returns the starts, with `default` where `sent_start` is unset, and where it is unset."""
    values = np.empty(len(words) + 1, np.int64)
    values[:-1] = sent_start[words.token_rows]
    # A sentence start on a white space token moves to the next word.
    values[words.token_rows.searchsorted((sent_start == 1).nonzero()[0])] = 1
    values[words.doc_word_offsets] = 1
    is_unset = values[:-1] == 0
    return np.where(is_unset, default, values[:-1] == 1), is_unset
