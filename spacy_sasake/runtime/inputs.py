"""The networks' inputs: named tuples of NumPy arrays, which a torch module receives as tensors."""

from collections.abc import Callable
from typing import Any, NamedTuple

from .sequence_packing import Floats, Indices, PackedSequences

N_SPELLING_ROWS = 4096
# The boundary tags of a predicate's arguments.
OUTSIDE, BEGIN, INSIDE = range(3)


class WordTypeInputs(NamedTuple):
    """The distinct words of a batch."""

    pieces: Indices  # every type's piece ids, one type after another
    type_ids: Indices  # the type of each piece
    piece_counts: Indices  # (types,)
    hashes: Indices  # (types, features), below N_SPELLING_ROWS


class Segments(NamedTuple):
    """Words in segments that are encoded independently."""

    type_ids: Indices  # (words,)
    gaps: Indices  # (words,), the white space before each
    positions: Indices  # (words,), each within its segment
    packing: PackedSequences


class Edges(NamedTuple):
    """(head, type, tail) triples as three (edges,) arrays."""

    heads: Indices
    types: Indices
    tails: Indices


class WordInputs(NamedTuple):
    """Label IDs start at 1; 0 is a label that training did not have."""

    syntactic: Edges
    semantic: Edges
    contexts: PackedSequences  # the segments that the BiLSTM reads; no edge leaves one
    tags: Indices  # (words,)
    features: Floats  # (words, features)


class Mentions(NamedTuple):
    """The mentions of the proposed phrases."""

    starts: Indices  # (mentions,)
    lengths: Indices  # (mentions,)
    slots: Indices  # (mentions,), indices into the flattened proposals
    features: Floats  # (mentions, features)
    words: Indices  # the words of all mentions, one mention after another
    mention_ids: Indices  # the mention of each of those words


class Proposals(NamedTuple):
    """The same number of phrases for each passage. Where it has too few, some are padding."""

    features: Floats  # (passages, proposals, features)
    mention_counts: Indices  # (passages * proposals,)
    overlaps: Floats  # (passages, proposals, proposals), the fraction of words shared
    padding_mask: Floats  # (passages, proposals), MASKED_SCORE for padding and otherwise zero
    mentions: Mentions
    word_passage_ids: Indices
    passage_lengths: Indices


class Frames(NamedTuple):
    """Pairs of a predicate and one word of its sentence, one predicate after another."""

    predicates: Indices  # (frames,), word indices
    frame_ids: Indices  # (pairs,), frame indices
    words: Indices  # (pairs,), word indices
    packing: PackedSequences


def map_arrays(function: Callable[[Any], Any], value: Any) -> Any:
    """Applies `function` to each leaf of nested tuples, and keeps their structure."""
    if not isinstance(value, tuple):
        return function(value)
    return getattr(value, "_make", tuple)(map_arrays(function, part) for part in value)


def flatten_arrays(value: tuple[Any, ...]) -> list[Any]:
    """The leaves of nested tuples, depth first: the order of an ONNX graph's inputs."""
    arrays = []
    for part in value:
        arrays += flatten_arrays(part) if isinstance(part, tuple) else [part]
    return arrays


def to_numpy(values: Any) -> Any:
    """Converts a torch tensor, and returns a NumPy array unchanged."""
    return values.detach().cpu().numpy() if hasattr(values, "detach") else values
