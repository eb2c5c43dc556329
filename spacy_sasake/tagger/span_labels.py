"""Assigns the span labels of the training data to listed keyphrases."""

from collections.abc import Sequence

import numpy as np

from ..annotations.array_types import Array
from ..annotations.keyphrases import Keyphrase
from ..encoder.network import Network
from ..runtime.sequence_packing import Floats
from ..text.batch_words import BatchWords


def gather_boundary_states(states: Floats, starts: Array, ends: Array) -> Floats:
    """Returns the labeller's input (spans, 2 * width), from `states` (words, width)."""
    return states[np.stack([starts, ends - 1], 1)].reshape(len(starts), -1)


def label_keyphrases(
    labeller: Network, words: BatchWords, states: Array, lists: Sequence[Sequence[Keyphrase]]
) -> list[list[Keyphrase]]:
    """Gives each phrase of each Doc's list the label with the highest logit over its mentions."""
    phrases = [(doc_id, phrase) for doc_id, listed in enumerate(lists) for phrase in listed]
    labelled: list[list[Keyphrase]] = [[] for _ in lists]
    if not phrases:
        return labelled
    rows = [(doc_id, *mention) for doc_id, phrase in phrases for mention in phrase.mentions]
    doc_ids, *tokens = np.array(rows).T
    starts, ends = (words.get_word_indices(doc_ids, column) for column in tokens)
    logits = labeller.run_inference("forward", gather_boundary_states(states, starts, ends))
    offsets = np.cumsum([0, *(len(phrase.mentions) for _, phrase in phrases[:-1])])
    label_ids = np.add.reduceat(logits, offsets).argmax(1).tolist()
    for (doc_id, phrase), label_id in zip(phrases, label_ids, strict=True):
        labelled[doc_id].append(phrase._replace(label=labeller.cfg["labels"][label_id]))
    return labelled
