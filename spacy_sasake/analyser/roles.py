"""Builds (predicate, word) pairs for PropBank frames, and decodes their arguments."""

from itertools import pairwise

import numpy as np

from ..annotations.array_types import Array
from ..annotations.semantics import RoleColumns
from ..encoder.network import Network
from ..runtime.inputs import BEGIN, OUTSIDE, Frames
from ..runtime.sequence_packing import PackedSequences, split_into_chunks
from ..text.array_ops import compute_offsets, expand_ranges
from ..text.batch_words import BatchWords

# Arguments below this probability lower F1.
_MIN_ARGUMENT_PROBABILITY = 0.3


def find_predicate_sentences(predicates: Array, lengths: Array) -> tuple[Array, Array]:
    """Returns the first word index and the length of each predicate's sentence."""
    offsets = compute_offsets(lengths)
    sentences = offsets.searchsorted(predicates, side="right") - 1
    return offsets[sentences], lengths[sentences]


def build_frames(predicates: Array, firsts: Array, sizes: Array) -> Frames:
    """Pairs each predicate with the `sizes` words from its word index in `firsts`."""
    frame_ids, word_indices = expand_ranges(firsts, firsts + sizes)
    return Frames(predicates, frame_ids, word_indices, PackedSequences.from_lengths(sizes))


def decode_roles(
    network: Network, words: BatchWords, vectors: Array, predicates: Array, lengths: Array
) -> list[RoleColumns]:
    """Returns each Doc's roles. `predicates` are word indices; `lengths`, sentence lengths."""
    firsts, sizes = find_predicate_sentences(predicates, lengths)
    chunks = [np.zeros((4, 0), np.int64)]
    for chunk, _, chunk_sizes in split_into_chunks(sizes) if len(predicates) else ():
        low, high = firsts[chunk][0], firsts[chunk][-1] + chunk_sizes[-1]
        frames = build_frames(predicates[chunk] - low, firsts[chunk] - low, chunk_sizes)
        outputs = network.run_inference("predict_arguments", vectors[low:high], frames)
        arguments = _decode_arguments(frames, *outputs)
        chunks.append(arguments + np.array([[chunk.start], [low], [low], [0]]))
    frame_ids, starts, lasts, roles = np.concatenate(chunks, axis=1)
    frame_offsets = predicates.searchsorted(words.doc_word_offsets)
    within_doc = frame_ids - frame_offsets[words.doc_ids[starts]]
    labels = np.array(network.cfg["labels"]["role"], object)[roles]
    token_starts, token_ends = words.token_indices[starts], words.token_indices[lasts] + 1
    columns = [column.tolist() for column in (within_doc, token_starts, token_ends, labels)]
    tokens = words.token_indices[predicates].tolist()
    offsets = zip(
        frame_offsets.tolist(), frame_ids.searchsorted(frame_offsets).tolist(), strict=True
    )
    return [
        RoleColumns(tokens[first:end], *(column[start:stop] for column in columns))
        for (first, start), (end, stop) in pairwise(offsets)
    ]


def _decode_arguments(frames: Frames, boundaries: Array, members: Array, roles: Array) -> Array:
    """The frame, first word, last word and role of each argument: (4, arguments).

    `members` are the pairs that are in some argument, and `roles` their probabilities.
    """
    if not len(members):
        return np.zeros((4, 0), np.int64)
    boundaries, frame_ids = boundaries[:, members], frames.frame_ids[members]
    is_begin = boundaries[BEGIN] > (1 - boundaries[OUTSIDE]) / 2
    is_begin[0] = True
    is_begin[1:] |= (members[1:] != members[:-1] + 1) | (frame_ids[1:] != frame_ids[:-1])
    firsts = np.flatnonzero(is_begin)
    widths = np.diff(firsts, append=len(members))
    totals = np.add.reduceat(roles, firsts)
    confidence = np.minimum.reduceat(boundaries.max(0), firsts) * totals.max(1) / widths
    starts = frames.words[members[firsts]]
    arguments = np.stack([frame_ids[firsts], starts, starts + widths - 1, totals.argmax(1)])
    return arguments[:, confidence >= _MIN_ARGUMENT_PROBABILITY]
