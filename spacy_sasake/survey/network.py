"""Builds the co-occurrence graph of topics, with clusters and a layout."""

import math
from collections.abc import Sequence
from itertools import combinations

import networkx as nx
import numpy as np

DEFAULT_TOPIC_COUNT = 200
# The layout compares every pair of topics.
MAX_TOPICS = 1000
_LAYOUT_BUDGET = 100_000
_INTRA_CLUSTER_WEIGHT = 5
_SEED = 0


def check_topic_count(topic_count: int) -> None:
    if topic_count > MAX_TOPICS:
        raise ValueError(f"A network may have up to {MAX_TOPICS:,} topics, not {topic_count:,}.")


def build_cooccurrence_graph(sizes: Sequence[int], papers: Sequence[list[int]]) -> "nx.Graph[int]":
    """Returns the graph of the first `len(sizes)` topics, whose paper counts are `sizes`.

    `papers` has each paper's topic indices. A node has `cluster` (1 is the largest) and `x` and `y`
    in [-1, 1]. An edge has `weight`, the number of papers with both topics.
    """
    check_topic_count(topic_count := len(sizes))
    # Intersecting bit sets costs the same however many topics a paper mentions.
    has_topic = np.zeros((topic_count, len(papers)), bool)
    for row, indices in enumerate(papers):
        has_topic[[index for index in indices if index < topic_count], row] = True
    bit_sets = [int.from_bytes(np.packbits(flags).tobytes()) for flags in has_topic]
    graph: nx.Graph[int] = nx.empty_graph(topic_count)
    # Cosine weights prevent the most frequent topics from dominating clusters and layout.
    similarity = graph.copy()
    for a, b in combinations(range(topic_count), 2):
        if count := (bit_sets[a] & bit_sets[b]).bit_count():
            graph.add_edge(a, b, weight=count)
            similarity.add_edge(a, b, weight=count / math.sqrt(sizes[a] * sizes[b]))
    communities = nx.community.louvain_communities(similarity, seed=_SEED)
    communities.sort(key=lambda nodes: (-len(nodes), min(nodes)))
    clusters = {node: index for index, nodes in enumerate(communities, 1) for node in nodes}
    for node, (x, y) in enumerate(_compute_layout(similarity, clusters)):
        graph.nodes[node].update(cluster=clusters[node], x=x, y=y)
    return graph


def _compute_layout(similarity: "nx.Graph[int]", clusters: dict[int, int]) -> list[list[float]]:
    if len(similarity) < 2:
        return [[0.0, 0.0]] * len(similarity)
    for a, b, edge in similarity.edges(data=True):
        edge["weight"] *= _INTRA_CLUSTER_WEIGHT if clusters[a] == clusters[b] else 1
    positions = nx.forceatlas2_layout(
        similarity,
        weight="weight",
        node_mass=dict.fromkeys(similarity, 1),
        scaling_ratio=1.0,
        strong_gravity=True,
        gravity=0.3,
        max_iter=min(300, _LAYOUT_BUDGET // len(similarity)),
        seed=_SEED,
    )
    points = np.array([positions[node] for node in similarity], float)
    return nx.rescale_layout(points).round(3).tolist()
