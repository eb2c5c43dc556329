"""Reads the named entities of a batch's Docs as word masks."""

from typing import NamedTuple

import numpy as np
from spacy.attrs import ENT_IOB, ENT_TYPE
from spacy.strings import get_string_id

from ..annotations.array_types import Array
from .array_ops import get_next_flags, get_previous_flags
from .batch_words import BatchWords
from .word_classes import NUMBER

_INSIDE, _BEGIN = 1, 3  # values of `ENT_IOB`
_QUANTITY_LABELS = "DATE", "TIME", "PERCENT", "MONEY", "QUANTITY", "ORDINAL", "CARDINAL"


class EntityWords(NamedTuple):
    """Masks (words,). `is_interior` is true where a word continues a name's entity."""

    is_name: Array
    is_interior: Array
    is_quantity: Array


def find_entity_words(words: BatchWords, kinds: Array) -> EntityWords:
    """Entities exclude a leading article and a final possessive: "the Red Cross's"."""
    if not any(doc.has_annotation("ENT_IOB") for doc in words.docs if len(doc)):
        return EntityWords(*np.zeros((3, len(words)), bool))
    tags, labels = words.gather_word_rows([d.to_array([ENT_IOB, ENT_TYPE]) for d in words.docs]).T
    is_quantity = np.isin(labels, np.array(list(map(get_string_id, _QUANTITY_LABELS)), np.uint64))
    is_inside = tags == _INSIDE
    is_edge = (tags == _BEGIN) | ~get_next_flags(is_inside)
    is_name = (is_inside | (tags == _BEGIN)) & ~is_quantity & ~(is_edge & (kinds > NUMBER))
    return EntityWords(is_name, is_name & is_inside & get_previous_flags(is_name), is_quantity)
