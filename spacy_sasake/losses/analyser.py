"""The analyser's losses. Each is taken over the Docs that have that kind of annotation."""

from collections.abc import Sequence

import numpy as np
import torch
from spacy.tokens import Doc
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from ..analyser.labels import UNKNOWN_PREDICATES
from ..analyser.roles import build_frames, find_predicate_sentences
from ..annotations.array_types import Array
from ..annotations.semantics import read_graph_columns, read_role_columns
from ..annotations.syntax import DEP, HEAD, POS, SENT_START, TAG, get_label_indices, read_syntax
from ..encoder.model import WordModel
from ..encoder.network import Network
from ..runtime.inputs import BEGIN, INSIDE, OUTSIDE
from ..runtime.sequence_packing import PackedSequences
from ..text.array_ops import compute_offsets, compute_run_lengths
from ..text.batch_words import PARAGRAPH, BatchWords
from ..text.sentences import apply_sent_start

# A predicate has a pair with every word of its sentence, so pairs far outnumber words.
_PAIR_WEIGHT = 0.7


def compute_analyser_loss(model: WordModel, words: BatchWords, references: Sequence[Doc]) -> Tensor:
    """Returns the loss per word. `references` must have the same tokens as `words.docs`."""
    network, labels, run = model.head, model.labels, model.head.run_training
    vectors = run("dropout", model.encode_for_training(model.build_encoder_inputs(words)))
    syntax = np.concatenate([read_syntax(doc) for doc in references])
    is_paragraph_start = words.gaps == PARAGRAPH
    starts, is_unset = apply_sent_start(words, syntax[:, SENT_START], is_paragraph_start)
    lengths, syntax = compute_run_lengths(starts), syntax[words.token_rows]
    sentences = PackedSequences.from_lengths(lengths)
    tags, pos, head_scores, predicates = run("score_syntax", vectors, sentences)
    is_start_known = ~is_unset & ~is_paragraph_start
    heads = words.get_word_indices(words.doc_ids, words.token_indices + syntax[:, HEAD])
    heads = heads.clip(max=len(words) - 1)
    deps = run("score_tree_labels", vectors, heads)
    losses = [
        0.5 * _compute_label_loss(tags, get_label_indices(syntax[:, TAG], labels["tag"])),
        0.5 * _compute_label_loss(pos, get_label_indices(syntax[:, POS], labels["pos"])),
        _compute_binary_loss(run("score_sentence_starts", vectors), starts, is_start_known),
        _compute_head_loss(head_scores, sentences, heads, syntax[:, DEP] != 0),
        _compute_label_loss(deps, get_label_indices(syntax[:, DEP], labels["dep"])),
        _compute_graph_loss(network, words, vectors, references, sentences),
        _compute_role_loss(network, words, vectors, references, lengths, predicates),
    ]
    return torch.stack(losses).sum() / len(words)


def _compute_label_loss(scores: Tensor, gold: Array) -> Tensor:
    target = torch.as_tensor(gold, device=scores.device)
    return cross_entropy(scores, target, ignore_index=-1, reduction="sum")


def _compute_binary_loss(scores: Tensor, gold: Array, is_known: Array) -> Tensor:
    target, weight = (torch.as_tensor(a, device=scores.device).float() for a in (gold, is_known))
    return binary_cross_entropy_with_logits(scores, target, weight, reduction="sum")


def _compute_head_loss(
    scores: Tensor, sentences: PackedSequences, heads: Array, is_parsed: Array
) -> Tensor:
    steps, lanes = np.divmod(sentences.cell_indices, len(scores))
    sentence_ids = sentences.sequence_ids[steps, lanes]
    gold = np.full(scores.shape[:2], -1)
    is_known = is_parsed & (sentence_ids[heads] == sentence_ids)
    gold[lanes, steps] = np.where(is_known, steps[heads], -1)
    return _compute_label_loss(scores.flatten(0, 1), gold.ravel())


def _encode_labels(labels: Sequence[str], inventory: list[str]) -> list[int]:
    return [inventory.index(label) if label in inventory else -1 for label in labels]


def _compute_graph_loss(
    network: Network,
    words: BatchWords,
    vectors: Tensor,
    references: Sequence[Doc],
    sentences: PackedSequences,
) -> Tensor:
    columns = enumerate(map(read_graph_columns, references))
    graphs = {i: graph for i, graph in columns if graph is not None}
    if not graphs:
        return vectors.new_zeros(())
    inventory = network.cfg["labels"]["graph"]
    doc_edges = []
    for i, graph in graphs.items():
        endpoints = words.get_word_indices(i, np.array([graph.heads, graph.dependents]))
        doc_edges.append([*endpoints, _encode_labels(graph.labels, inventory)])
    heads, dependents, labels = np.concatenate(doc_edges, axis=1).astype(np.int64)
    label_scores = network.run_training("graph.score_labels", vectors, heads, dependents)
    scores = network.run_training("graph", vectors, sentences)
    steps, lanes = np.divmod(sentences.cell_indices, len(scores))
    gold = np.zeros(scores.shape, bool)
    gold[lanes[dependents], steps[dependents], steps[heads]] = lanes[heads] == lanes[dependents]
    sentence_ids = sentences.sequence_ids.T
    is_annotated = np.isin(words.doc_ids, list(graphs))[sentences.row_indices.T]
    is_annotated &= sentence_ids >= 0
    is_known = (sentence_ids[:, :, None] == sentence_ids[:, None]) & is_annotated[:, None]
    return _compute_label_loss(label_scores, labels) + _compute_binary_loss(scores, gold, is_known)


def _compute_role_loss(
    network: Network,
    words: BatchWords,
    vectors: Tensor,
    references: Sequence[Doc],
    lengths: Array,
    predicate_scores: Tensor,
) -> Tensor:
    is_known = np.zeros(len(words), bool)
    predicates: list[int] = []
    arguments: list[tuple[int, int, int, int]] = []
    for i, doc in enumerate(references):
        if (roles := read_role_columns(doc)) is None:
            continue
        is_known[words.doc_ids == i] = True
        unknown = [span.start for span in doc.spans.get(UNKNOWN_PREDICATES, [])]
        is_known[words.get_word_indices(i, unknown)] = False
        arguments += zip(
            [len(predicates) + frame for frame in roles.frames],
            words.get_word_indices(i, roles.starts).tolist(),
            words.get_word_indices(i, roles.ends).tolist(),
            _encode_labels(roles.labels, network.cfg["labels"]["role"]),
            strict=True,
        )
        predicates += words.get_word_indices(i, roles.predicates).tolist()
    is_predicate = np.isin(np.arange(len(words)), predicates)
    loss = _compute_binary_loss(predicate_scores, is_predicate, is_known | is_predicate)
    if not predicates:
        return loss
    sentence_starts, sizes = find_predicate_sentences(np.array(predicates), lengths)
    boundaries, labels = _encode_argument_tags(arguments, sentence_starts, sizes)
    run = network.run_training
    states = run("roles", vectors, build_frames(np.array(predicates), sentence_starts, sizes))
    boundary_loss = _compute_label_loss(run("roles.score_boundaries", states), boundaries)
    role_loss = _compute_label_loss(run("roles.score_roles", states), labels)
    return loss + _PAIR_WEIGHT * (boundary_loss + 0.5 * role_loss)


def _encode_argument_tags(
    arguments: list[tuple[int, int, int, int]], sentence_starts: Array, sizes: Array
) -> tuple[Array, Array]:
    """Returns each pair's boundary tag and role, from (frame, start, end, role) `arguments`."""
    offsets = compute_offsets(sizes)
    boundaries, labels = np.full(offsets[-1], OUTSIDE), np.full(offsets[-1], -1)
    limits, shifts = offsets.tolist(), (offsets[:-1] - sentence_starts).tolist()
    for frame, start, end, label in arguments:
        start, end = start + shifts[frame], end + shifts[frame]
        if limits[frame] <= start < end <= limits[frame + 1]:
            boundaries[start:end], labels[start:end] = INSIDE, label
            boundaries[start] = BEGIN
    return boundaries, labels
