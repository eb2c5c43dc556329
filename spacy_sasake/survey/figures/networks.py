"""The co-occurrence map, and the thematic map of its clusters."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

import networkx as nx
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.text import Text

from ..collection import Survey, Topic
from ..palette import COLOURS, GREY
from ..tables import format_count
from ..trends import Floats
from .placement import compute_ranks, position_boxes
from .style import (
    NOTE_STYLE,
    PAGE_WIDTH,
    POINTS_PER_INCH,
    create_figure,
    format_count_caption,
    measure_text,
    wrap_label,
)

_CLUSTER_STYLES = list(product("osD", COLOURS))
_LINKS_PER_TOPIC = 3
_TOPICS_PER_THEME = 3
# The fraction of a figure that markers and labels may cover.
_MAX_COVERAGE = 0.45
_MIN_HEIGHT, _MAX_ASPECT_RATIO = 380, 1.2
_PADDING = 4
_LABEL_BACKGROUND = {"boxstyle": "round,pad=0.1", "color": "white", "alpha": 0.75, "linewidth": 0}
_QUADRANTS = {
    "Niche themes": (0, 1),
    "Motor themes": (1, 1),
    "Emerging or declining themes": (0, 0),
    "Basic themes": (1, 0),
}


class Theme(NamedTuple):
    """A cluster with its topics' names, largest first, and the sum of their paper counts."""

    cluster: int
    names: list[str]
    occurrence_count: int
    centrality: float
    density: float


def compute_themes(graph: "nx.Graph[str]") -> list[Theme]:
    """Returns Callon's measures of each cluster of `graph` that has two or more topics.

    A link's equivalence is weight² / (papers · papers). Centrality is 10 times its sum over the
    links that leave the cluster, and density 100 times its sum over internal links, per topic.
    """
    members = defaultdict(list)
    for node in graph.nodes.values():
        members[node["cluster"]].append(node)
    internal, external = dict.fromkeys(members, 0.0), dict.fromkeys(members, 0.0)
    for source, target in graph.edges:
        clusters = {graph.nodes[source]["cluster"], graph.nodes[target]["cluster"]}
        for cluster in clusters:
            sums = internal if len(clusters) == 1 else external
            sums[cluster] += _compute_equivalence(graph, source, target)
    return [
        Theme(
            cluster,
            [node["label"] for node in nodes],
            sum(node["papers"] for node in nodes),
            10 * external[cluster],
            100 * internal[cluster] / len(nodes),
        )
        for cluster, nodes in sorted(members.items())
        if len(nodes) > 1
    ]


def draw_map(survey: Survey, topics: Sequence[Topic]) -> Figure:
    """Draws each topic as a marker above its label, near its position in the network's layout."""
    graph = _build_network(survey, topics)
    nodes = list(graph.nodes.values())
    figure, axes = _create_canvas()
    labels = [_add_label(axes, wrap_label(node["label"], 18)) for node in nodes]
    label_sizes = np.array([measure_text(label) for label in labels])
    diameters = _compute_diameters([node["papers"] for node in nodes], 26)
    # A diamond is wider than the circle of its area.
    extents = 1.26 * diameters
    sizes = np.column_stack([np.maximum(label_sizes[:, 0], extents), label_sizes[:, 1] + extents])
    sizes += _PADDING
    # The mean of a coordinate and its rank distributes the topics more uniformly.
    layout = np.array([[node["x"], node["y"]] for node in nodes])
    layout = (compute_ranks(layout) + (layout - layout.min(0)) / np.ptp(layout, 0).clip(1e-9)) / 2
    for bounds in _iter_canvas_sizes(figure, axes, sizes.prod(1).sum(), (4, 24)):
        if (centres := position_boxes(layout * bounds, sizes, bounds)) is not None:
            break
    assert centres is not None
    positions = centres + np.outer(label_sizes[:, 1] / 2, [0, 1])
    for index, node in enumerate(nodes):
        labels[index].set_position(centres[index] - [0, extents[index] / 2])
        _draw_marker(axes, positions[index], diameters[index], node["cluster"])
    _draw_links(axes, graph, dict(zip(graph, positions, strict=True)))
    axes.set_axis_off()
    _add_caption(
        axes,
        f"{format_count_caption(survey)}: marker area, from {topics[-1].papers:,} to "
        f"{topics[0].papers:,}.\nColours and shapes are clusters. Lines are each topic’s "
        f"{_LINKS_PER_TOPIC} strongest co-occurrences.",
        offset=3,
    )
    return figure


def draw_themes(survey: Survey, topics: Sequence[Topic]) -> Figure:
    """Draws each cluster at its ranks of centrality and density, labelled by its largest topics."""
    themes = compute_themes(_build_network(survey, topics))[: len(_CLUSTER_STYLES)]
    figure, axes = _create_canvas()
    names = [theme.names[:_TOPICS_PER_THEME] for theme in themes]
    labels = [_add_label(axes, "\n".join(wrap_label(n, 30, 1) for n in row)) for row in names]
    sizes = np.array([measure_text(label) for label in labels]) + _PADDING
    diameters = _compute_diameters([theme.occurrence_count for theme in themes], 34)
    ranks = compute_ranks(np.array([[theme.centrality, theme.density] for theme in themes]))
    corners = np.array(list(_QUADRANTS.values()))
    titles = [_add_label(axes, name, style="italic", **NOTE_STYLE) for name in _QUADRANTS]
    title_sizes = np.array([measure_text(title) for title in titles]) + 2 * _PADDING
    for bounds in _iter_canvas_sizes(figure, axes, 2 * sizes.prod(1).sum(), (20, 34)):
        positions = (0.06 + 0.88 * ranks) * bounds
        title_centres = corners * (bounds - title_sizes) + title_sizes / 2
        markers = np.column_stack([positions, *[1.26 * diameters] * 2])
        obstacles = np.vstack([markers, np.hstack([title_centres, title_sizes])])
        if (centres := position_boxes(positions, sizes, bounds, obstacles)) is not None:
            break
    assert centres is not None
    for label, centre in zip(labels + titles, [*centres, *title_centres], strict=True):
        label.set_position(centre)
    for index, theme in enumerate(themes):
        _draw_marker(axes, positions[index], diameters[index], theme.cluster)
    # Leader lines end at the edge of a label's box.
    ends = positions.clip(centres - sizes / 2 + 1, centres + sizes / 2 - 1)
    leaders = list(np.stack([positions, ends], 1))
    axes.add_collection(LineCollection(leaders, color=GREY, linewidth=0.6, zorder=1), False)
    for draw_line, length in zip((axes.axvline, axes.axhline), bounds, strict=True):
        draw_line(length / 2, color="#bbbbbb", linewidth=0.6, linestyle="--", zorder=0)
    axes.spines[:].set_visible(True)
    axes.set(xticks=[], yticks=[], xlabel="Callon’s centrality (rank) →")
    axes.set_ylabel("Callon’s density (rank) →")
    _add_caption(
        axes,
        f"Clusters of {len(topics):,} topics in {format_count(survey.n_papers, 'paper')}. "
        "Marker area is the sum of their paper counts. Dashed lines are medians.",
        offset=20,
    )
    return figure


def _build_network(survey: Survey, topics: Sequence[Topic]) -> "nx.Graph[str]":
    graph = survey.network(len(topics))
    if not graph.number_of_edges():
        raise ValueError(
            f"No paper has two of the first {len(topics):,} topics, so there is no map."
        )
    return graph


def _compute_equivalence(graph: "nx.Graph[str]", source: str, target: str) -> float:
    weight = graph[source][target]["weight"]
    return weight**2 / (graph.nodes[source]["papers"] * graph.nodes[target]["papers"])


def _compute_diameters(counts: Sequence[int], max_diameter: float) -> Floats:
    return max_diameter * np.sqrt(np.array(counts) / max(counts))


def _create_canvas() -> tuple[Figure, Axes]:
    figure = create_figure(PAGE_WIDTH, _MIN_HEIGHT)
    return figure, figure.add_subplot()


def _iter_canvas_sizes(
    figure: Figure, axes: Axes, box_area: float, margins: tuple[float, float]
) -> Iterator[Floats]:
    """Enlarges `figure` at each step, and yields the size of `axes`, whose data unit is a point.

    `box_area` sets the first size. `margins` are those at the left and at the bottom.
    """
    origin = np.array(margins)
    area = max(box_area / _MAX_COVERAGE, PAGE_WIDTH * _MIN_HEIGHT)
    while True:
        width = max(PAGE_WIDTH, np.sqrt(area / _MAX_ASPECT_RATIO))
        size = np.array([width, area / width])
        bounds = size - origin - _PADDING
        figure.set_size_inches(*size / POINTS_PER_INCH)
        axes.set_position((*origin / size, *bounds / size))
        axes.set(xlim=(0, bounds[0]), ylim=(0, bounds[1]))
        yield bounds
        area *= 1.2


def _add_label(axes: Axes, text: str, **style: Any) -> Text:
    style = {"fontsize": 7, "bbox": _LABEL_BACKGROUND, **style}
    return axes.text(0, 0, text, ha="center", va="center", **style)


def _add_caption(axes: Axes, text: str, offset: float) -> None:
    """Centres `text` at `offset` points below `axes`."""
    coordinates: dict[str, Any] = {"xycoords": "axes fraction", "textcoords": "offset points"}
    axes.annotate(text, (0.5, 0), (0, -offset), ha="center", va="top", **coordinates | NOTE_STYLE)


def _draw_marker(axes: Axes, position: Floats, diameter: float, cluster: int) -> None:
    has_style = cluster <= len(_CLUSTER_STYLES)
    marker, colour = _CLUSTER_STYLES[cluster - 1] if has_style else ("o", GREY)
    # matplotlib's size is that of a square's side, or of a circle's diameter.
    size = diameter**2 * (1 if marker == "o" else np.pi / 4)
    x, y = position
    axes.scatter(x, y, size, colour, marker=marker, edgecolors="#444444", linewidths=0.3, zorder=2)


def _draw_links(axes: Axes, graph: "nx.Graph[str]", positions: dict[str, Floats]) -> None:
    strengths = {}
    for source in graph:
        links = sorted((_compute_equivalence(graph, source, t), t) for t in graph[source])
        for strength, target in links[-_LINKS_PER_TOPIC:]:
            strengths[min(source, target), max(source, target)] = strength
    widths = 0.2 + 2 * np.sqrt(np.array([*strengths.values()]) / max(strengths.values()))
    segments = [(positions[source], positions[target]) for source, target in strengths]
    axes.add_collection(
        LineCollection(segments, linewidths=widths, color="#cccccc", zorder=1), False
    )
