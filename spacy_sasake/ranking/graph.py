"""The word co-occurrence graph (section 4.1 of the SemanticRank paper)."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..annotations.array_types import Array
from ..phrases.analysed_text import AnalysedText
from ..phrases.candidates import Phrases
from ..phrases.normal_forms import normalize_phrase
from ..text.array_ops import expand_ranges
from .pagerank import compute_pagerank

if TYPE_CHECKING:
    import networkx

WINDOW = 10


class WordGraph(NamedTuple):
    """`nodes` are distinct words with their mentions; `edges` has shape (2, co-occurrences)."""

    nodes: Phrases
    edges: Array
    restart_weights: Array
    scores: Array

    @classmethod
    def from_nodes(cls, nodes: Phrases, restart: Array) -> "WordGraph":
        ids = nodes.phrase_ids
        # An offset of one window for each Doc prevents edges between Docs.
        positions = nodes.starts + WINDOW * nodes.group_ids[ids]
        window_ends = positions.searchsorted(positions + WINDOW)
        pairs = expand_ranges(np.arange(1, len(ids) + 1), window_ends)
        edges = ids[np.array(pairs)]
        edges = edges.compress(edges[0] != edges[1], axis=1)
        return cls(nodes, edges, restart, compute_pagerank(edges, restart, nodes.group_ids))

    def to_networkx(self, text: AnalysedText, language: str) -> "networkx.Graph[str]":
        import networkx

        texts = map(text.get_span_text, self.nodes.first_starts, self.nodes.first_ends)
        names = [normalize_phrase(node_text, language) for node_text in texts]
        graph: networkx.Graph[str] = networkx.Graph()
        for name, restart, score in zip(names, self.restart_weights, self.scores, strict=True):
            graph.add_node(name, restart=float(restart), score=float(score))
        pairs, counts = np.unique(np.sort(self.edges, axis=0), axis=1, return_counts=True)
        graph.add_weighted_edges_from(
            (names[a], names[b], int(count)) for a, b, count in zip(*pairs, counts, strict=True)
        )
        return graph
