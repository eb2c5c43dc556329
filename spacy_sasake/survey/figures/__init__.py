"""Figures of a survey. Only the functions that draw one import matplotlib."""

from itertools import islice, takewhile
from typing import IO, TYPE_CHECKING

from ...runtime.optional_dependencies import import_optional_module

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from ..collection import Survey

# The default and the maximum number of topics.
_TOPIC_COUNTS = {
    "frequency": (20, 100),
    "trends": (12, 60),
    "map": (50, 200),
    "themes": (200, 1000),
}
FIGURE_NAMES = tuple(_TOPIC_COUNTS)
# Without a date, the same survey gives the same bytes.
_METADATA: dict[str, dict[str, None]] = {
    "svg": {"Date": None},
    "pdf": {"CreationDate": None},
    "png": {},
}
FIGURE_FORMATS = tuple(_METADATA)


def check_matplotlib() -> None:
    import_optional_module("matplotlib", "plot")


def check_figure_size(name: str, max_topics: int | None) -> None:
    if (max_topics or 0) > (limit := _TOPIC_COUNTS[name][1]):
        raise ValueError(f"The figure {name} may have up to {limit:,} topics, not {max_topics:,}.")


def build_figure(
    survey: "Survey", name: str, *, max_topics: int | None = None, min_papers: int | None = None
) -> "Figure":
    """Draws figure `name` of at most `max_topics` topics, each of at least `min_papers` papers."""
    check_matplotlib()
    check_figure_size(name, max_topics)
    from . import charts, networks, style

    topic_count = max_topics or _TOPIC_COUNTS[name][0]
    topics = takewhile(lambda topic: topic.papers >= (min_papers or 1), survey)
    selected = (
        charts.select_trend_topics(topics, topic_count)
        if name == "trends"
        else list(islice(topics, topic_count))
    )
    if not selected:
        raise ValueError(f"No topic has {min_papers or 1:,} or more papers, so there is no figure.")
    draw_figure = {
        "frequency": charts.draw_frequencies,
        "trends": charts.draw_trends,
        "map": networks.draw_map,
        "themes": networks.draw_themes,
    }[name]
    with style.apply_style():
        return draw_figure(survey, selected)


def write_figure(
    survey: "Survey",
    name: str,
    output: IO[bytes],
    file_format: str,
    max_topics: int | None = None,
    min_papers: int | None = None,
) -> None:
    """Writes the figure of `build_figure` to `output`, in one of `FIGURE_FORMATS`."""
    figure = build_figure(survey, name, max_topics=max_topics, min_papers=min_papers)
    from . import style

    with style.apply_style():
        figure.savefig(output, format=file_format, metadata=_METADATA[file_format])
    style.report_missing_glyphs(figure)
