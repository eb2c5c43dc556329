"""Builds the tagger network's inputs from analysed words and corpus features."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..annotations.array_types import Array
from ..annotations.semantics import GraphColumns
from ..annotations.syntax import DEP, HEAD, TAG, get_label_indices
from ..encoder.network import Network
from ..phrases.analysed_text import AnalysedText
from ..phrases.statistics import PhraseStatistics
from ..runtime.inputs import Edges, WordInputs
from ..runtime.sequence_packing import Chunk, PackedSequences
from ..text.array_ops import compute_run_lengths
from .corpus_statistics import CorpusFeatures
from .features import Features, stack_columns


class Candidates(NamedTuple):
    """Mentions in text order, and phrases in passage order."""

    starts: Array  # (mentions,)
    ends: Array
    phrase_ids: Array
    mention_features: Array  # (mentions, features)
    passage_ids: Array  # (phrases,)
    features: Array  # (phrases, features)


class TaggerInputs(NamedTuple):
    """The input arrays of whole passages."""

    words: WordInputs
    candidates: Candidates
    sentence_lengths: Array
    passage_lengths: Array


class BatchInputs:
    """The inputs of a batch, which `slice_chunk` splits into chunks of passages."""

    def __init__(
        self,
        network: Network,
        passages: PhraseStatistics,
        graphs: Sequence[GraphColumns | None],
        corpus: CorpusFeatures,
    ) -> None:
        text, labels = passages.text, network.cfg["labels"]
        self._passages = passages
        self._features = Features.from_passages(passages, corpus, network.cfg["features"])
        self._tags = get_label_indices(text.syntax[:, TAG], labels["tag"]) + 1
        self._is_document_level = network.settings["document"]
        contexts = passages.word_group_ids if self._is_document_level else text.sentence_ids
        tree = _build_tree_edges(text, labels["dep"])
        dm_graph = _build_dm_edges(text, graphs, labels["graph"])
        self._graphs = [_filter_and_sort_edges(edges, contexts) for edges in (tree, dm_graph)]

    def slice_chunk(self, chunk: Chunk) -> TaggerInputs:
        """Returns the inputs of `chunk`, with all indices relative to its start."""
        passages, rows, lengths = chunk
        phrases, features = self._passages.phrases, self._features
        sentence_lengths = compute_run_lengths(self._passages.text.sentence_starts[rows])
        syntactic, semantic = (_slice_edges(rows, edges) for edges in self._graphs)
        contexts = PackedSequences.from_lengths(
            lengths if self._is_document_level else sentence_lengths
        )
        word_features = stack_columns(features.word, rows)
        words = WordInputs(syntactic, semantic, contexts, self._tags[rows], word_features)
        mentions = _find_value_slice(phrases.starts, rows)
        part = _find_value_slice(phrases.group_ids, passages)
        candidates = Candidates(
            phrases.starts[mentions] - rows.start,
            phrases.ends[mentions] - rows.start,
            phrases.phrase_ids[mentions] - part.start,
            stack_columns(features.mention, mentions),
            phrases.group_ids[part] - passages.start,
            stack_columns(features.phrase, part),
        )
        return TaggerInputs(words, candidates, sentence_lengths, lengths)


def _find_value_slice(ascending: Array, values: slice) -> slice:
    return slice(*ascending.searchsorted([values.start, values.stop]).tolist())


def _filter_and_sort_edges(edges: Edges, contexts: Array) -> Edges:
    """Removes the edges between different `contexts`, and sorts the rest by tail."""
    kept = np.flatnonzero(contexts[edges.heads] == contexts[edges.tails])
    order = kept[edges.tails[kept].argsort(kind="stable")]
    return Edges(*(column[order] for column in edges))


def _slice_edges(rows: slice, edges: Edges) -> Edges:
    part = _find_value_slice(edges.tails, rows)
    return Edges(edges.heads[part] - rows.start, edges.types[part], edges.tails[part] - rows.start)


def _build_tree_edges(text: AnalysedText, labels: Sequence[str]) -> Edges:
    words = text.words
    heads = words.get_word_indices(words.doc_ids, words.token_indices + text.syntax[:, HEAD])
    heads = np.minimum(heads, words.doc_word_offsets[words.doc_ids + 1] - 1)
    tails = np.flatnonzero(text.syntax[:, HEAD])
    return Edges(heads[tails], get_label_indices(text.syntax[tails, DEP], labels) + 1, tails)


def _build_dm_edges(
    text: AnalysedText, given: Sequence[GraphColumns | None], labels: Sequence[str]
) -> Edges:
    graphs = [graph or GraphColumns([], [], []) for graph in given]
    label_ids = {label: index for index, label in enumerate(labels, 1)}
    doc_ids = np.arange(len(graphs)).repeat([len(graph.heads) for graph in graphs])
    heads = text.words.get_word_indices(doc_ids, [i for graph in graphs for i in graph.heads])
    tails = text.words.get_word_indices(doc_ids, [i for graph in graphs for i in graph.dependents])
    types = [label_ids.get(label, 0) for graph in graphs for label in graph.labels]
    return Edges(heads, np.array(types, np.int64), tails)
