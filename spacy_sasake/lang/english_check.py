"""Finds the Docs that are clearly not English. An ambiguous text counts as English."""

import numpy as np

from ..text.batch_words import BatchWords
from .detection import detect_other_language

# English prose has about 6% of its characters in these words, and half of that is conclusive.
_COMMON_WORDS = frozenset(["the", "The", "of", "and", "with", "that", "this", "from", "which"])
_MIN_COMMON_FRACTION = 0.03


class NotEnglishWarning(UserWarning):
    """An English pipeline gave a text in another language no keyphrases."""


def find_skip_reasons(words: BatchWords) -> list[str | None]:
    """Returns for each Doc None, or a message that names its language and the alternative."""
    lengths = words.map_types(len)
    common_lengths = lengths * words.map_types(_COMMON_WORDS.__contains__)
    surplus = common_lengths - _MIN_COMMON_FRACTION * lengths
    margins = np.bincount(words.doc_ids, surplus, len(words.docs))
    messages: list[str | None] = [None] * len(words.docs)
    for doc_id in np.flatnonzero(margins < 0).tolist():
        type_ids = words.type_ids[slice(*words.doc_word_offsets[doc_id : doc_id + 2])]
        tokens = list(map(words.types.__getitem__, type_ids.tolist()))
        if reason := detect_other_language(tokens):
            messages[doc_id] = (
                f"The text is not English ({reason}), so the English models give it no "
                "keyphrases. Use semantic_rank in a spaCy pipeline for its language: add it with "
                "nlp.add_pipe, or name that pipeline as the model (--model de_core_news_sm for "
                "German)."
            )
    return messages
