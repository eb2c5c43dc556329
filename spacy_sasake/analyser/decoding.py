"""Predicts tags, sentences, the parse, the DM graph and the roles from one encoding."""

from collections.abc import Collection
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from spacy import attrs

from ..annotations.array_types import Array
from ..annotations.semantics import GraphColumns, RoleColumns
from ..annotations.syntax import DEP, HEAD, POS, SENT_START, TAG, get_label_ids
from ..encoder.model import WordModel
from ..encoder.network import Network
from ..runtime.sequence_packing import MASKED_SCORE, PackedSequences, split_into_chunks
from ..text.array_ops import compute_run_lengths
from ..text.batch_words import BatchWords
from ..text.sentences import complete_sentence_starts, split_long_sentences
from .roles import decode_roles
from .trees import decode_trees

_SPACE_TAG, _SPACE_POS, _UNSPECIFIED_DEP = get_label_ids(("_SP", "SPACE", "dep"))


class Analysis(NamedTuple):
    """One Doc's analysis. A layer not requested or not trained is None, or zero in `syntax`."""

    syntax: Array
    graph: GraphColumns | None
    roles: RoleColumns | None


def analyse_batch(model: WordModel, words: BatchWords, layers: Collection[str]) -> list[Analysis]:
    """Returns each Doc's syntax, and its "graph" and "roles" if they are in `layers`.

    Sentence boundaries that the Docs already have are kept.
    """
    given = np.concatenate([doc.to_array(attrs.SENT_START) for doc in words.docs]).view(np.int64)
    with_graph = "graph" in layers and bool(model.labels["graph"])
    with_roles = "roles" in layers and bool(model.labels["role"])
    # One syntax row for each word, with heads as word indices.
    syntax = np.zeros((len(words), 5), np.int64)
    edges, is_predicate = [np.zeros((3, 0), np.int64)], np.zeros(len(words), bool)
    vectors, lengths = np.zeros((0, 0)), np.zeros(0, np.int64)
    if len(words):
        vectors = model.encode_words(words)
        scores = model.head.run_inference("score_sentence_starts", vectors)
        starts = complete_sentence_starts(words, given, scores > 0)
        lengths = compute_run_lengths(split_long_sentences(starts))
        for _, rows, chunk_lengths in split_into_chunks(lengths):
            sentences = PackedSequences.from_lengths(chunk_lengths)
            is_predicate[rows] = _parse_sentences(
                model.head, vectors[rows], sentences, syntax[rows]
            )
            syntax[rows, HEAD] += rows.start
            if with_graph:
                edges.append(_predict_graph_edges(model.head, vectors[rows], sentences))
                edges[-1][:2] += rows.start
        _join_split_sentences(syntax, starts)
    graphs = roles = [None] * len(words.docs)
    if with_graph:
        graphs = _split_graphs_by_doc(words, np.concatenate(edges, axis=1), model.labels["graph"])  # type: ignore[assignment]
    if with_roles:
        roles = decode_roles(model.head, words, vectors, np.flatnonzero(is_predicate), lengths)  # type: ignore[assignment]
    return list(map(Analysis, _split_syntax_by_doc(words, syntax, given), graphs, roles))


def _parse_sentences(
    network: Network, vectors: Array, sentences: PackedSequences, syntax: Array
) -> Array:
    """Fills `syntax` in place, except the sentence starts, and returns `is_predicate`."""
    labels = network.cfg["labels"]
    tags, pos, head_scores, predicates = network.run_inference("score_syntax", vectors, sentences)
    syntax[:, HEAD] = heads = decode_trees(head_scores, sentences)
    deps = network.run_inference("score_tree_labels", vectors, heads)
    if "ROOT" in labels["dep"]:
        is_root = heads == np.arange(len(heads))
        deps[:, labels["dep"].index("ROOT")] = np.where(is_root, -MASKED_SCORE, MASKED_SCORE)
    for column, kind, scores in ((TAG, "tag", tags), (POS, "pos", pos), (DEP, "dep", deps)):
        if labels[kind]:
            syntax[:, column] = get_label_ids(labels[kind])[scores.argmax(1)]
    return predicates > 0


def _join_split_sentences(syntax: Array, starts: Array) -> None:
    """Sets the sentence starts, and attaches a split sentence's later roots to its first."""
    syntax[:, SENT_START] = np.where(starts, 1, -1)
    roots = np.flatnonzero(syntax[:, HEAD] == np.arange(len(syntax)))
    sentences = starts.cumsum()[roots]
    first_roots = roots[sentences.searchsorted(sentences)]
    syntax[roots, HEAD] = first_roots
    syntax[roots[roots != first_roots], DEP] = _UNSPECIFIED_DEP


def _split_syntax_by_doc(words: BatchWords, word_syntax: Array, given_starts: Array) -> list[Array]:
    """Returns each Doc's syntax array, with relative heads and rows for white space."""
    word_syntax[:, HEAD] = words.token_rows[word_syntax[:, HEAD]] - words.token_rows
    syntax = word_syntax
    if len(words) < len(given_starts):
        syntax = _build_white_space_syntax(words, given_starts)
        syntax[words.token_rows] = word_syntax
    return [syntax[start:end] for start, end in pairwise(words.doc_token_offsets.tolist())]


def _build_white_space_syntax(words: BatchWords, given_starts: Array) -> Array:
    """Returns a white-space row for each token, attached to the nearest word of its sentence."""
    tokens = np.arange(len(given_starts))
    syntax = np.zeros((len(tokens), 5), np.int64)
    syntax[:, [TAG, POS, DEP, SENT_START]] = _SPACE_TAG, _SPACE_POS, _UNSPECIFIED_DEP, -1
    sentence_firsts = np.maximum.accumulate(np.where(given_starts == 1, tokens, 0))
    word_before = words.token_rows.searchsorted(tokens) - 1
    anchors = np.maximum(word_before, words.token_rows.searchsorted(sentence_firsts))
    is_in_same_doc = anchors < words.doc_word_offsets[1:].repeat(np.diff(words.doc_token_offsets))
    syntax[is_in_same_doc, HEAD] = (
        words.token_rows[anchors[is_in_same_doc]] - tokens[is_in_same_doc]
    )
    return syntax


def _predict_graph_edges(network: Network, vectors: Array, sentences: PackedSequences) -> Array:
    """Returns heads, dependents and labels, (3, edges), sorted by head and then dependent."""
    scores = network.run_inference("graph", vectors, sentences)
    lanes, from_steps, to_steps = np.unravel_index(np.flatnonzero(scores > 0), scores.shape)
    kept = (from_steps != to_steps) & (sentences.sequence_ids[to_steps, lanes] >= 0)
    rows = sentences.row_indices
    pairs = rows[to_steps, lanes] * len(vectors) + rows[from_steps, lanes]
    heads, dependents = np.divmod(np.sort(pairs[kept]), len(vectors))
    labels = network.run_inference("graph.score_labels", vectors, heads, dependents).argmax(1)
    return np.stack([heads, dependents, labels])


def _split_graphs_by_doc(words: BatchWords, edges: Array, labels: list[str]) -> list[GraphColumns]:
    heads, dependents = words.token_indices[edges[:2]].tolist()
    names = np.array(labels, object)[edges[2]].tolist()
    return [GraphColumns(heads[s], dependents[s], names[s]) for s in words.split_by_doc(edges[0])]
