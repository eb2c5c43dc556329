"""The bar chart of topic frequencies, and the small multiples of topic trends."""

import math
from collections.abc import Iterable, Sequence
from itertools import takewhile
from statistics import median_low

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter, StrMethodFormatter

from ..collection import Survey, Topic
from ..palette import BLUE, GREY, VERMILION
from ..trends import MIN_PAPERS
from .style import (
    NOTE_STYLE,
    PAGE_WIDTH,
    create_figure,
    format_count_caption,
    measure_text,
    wrap_label,
)

_TREND_COLOURS = {"rising": BLUE, "falling": VERMILION, "": GREY}
_TREND_COLUMNS = 3
# One paper would be over 5% of a smaller year, and set the scale of its panel.
_MIN_YEAR_PAPERS = 20
_MIN_SMOOTHED_YEARS = 6


def draw_frequencies(survey: Survey, topics: Sequence[Topic]) -> Figure:
    figure = create_figure(PAGE_WIDTH, 40 + 14 * len(topics), "constrained")
    axes = figure.subplots()
    bars = axes.barh(range(len(topics)), [topic.papers for topic in topics], 0.7, color=BLUE)
    axes.bar_label(bars, fmt="{:,.0f}", padding=3)
    axes.set_yticks(range(len(topics)), [wrap_label(topic.keyphrase, 48, 1) for topic in topics])
    axes.tick_params("y", length=0)
    axes.set(xlim=(0, 1.1 * topics[0].papers), ylim=(len(topics) - 0.4, -0.6))
    axes.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    figure.supxlabel(format_count_caption(survey))
    return figure


def select_trend_topics(topics: Iterable[Topic], topic_count: int) -> list[Topic]:
    """Returns the largest of `topics` that have a trend, and then the largest others."""
    indexed = takewhile(
        lambda p: p[0] < topic_count or p[1].papers >= MIN_PAPERS, enumerate(topics)
    )
    selected = sorted((topic for _, topic in indexed), key=lambda t: not t.trend)[:topic_count]
    return sorted(selected, key=lambda topic: list(_TREND_COLOURS).index(topic.trend))


def draw_trends(survey: Survey, topics: Sequence[Topic]) -> Figure:
    """Draws a panel for each topic, with its share of each year's papers."""
    if len(survey.by_year) < 2:
        raise ValueError(
            f"The figure trends needs papers of two or more years, not {len(survey.by_year)}."
        )
    min_count = min(_MIN_YEAR_PAPERS, median_low(survey.by_year.values()) // 3)
    years = [year for year, count in survey.by_year.items() if count >= min_count]
    totals = np.array([survey.by_year[year] for year in years], float)
    window = abs(np.subtract.outer(years, years)) <= 1
    column_count = min(_TREND_COLUMNS, len(topics))
    row_count = math.ceil(len(topics) / column_count)
    figure = create_figure(PAGE_WIDTH, 30 + 105 * row_count, "constrained")
    for index, topic in enumerate(topics):
        axes = figure.add_subplot(row_count, column_count, index + 1)
        counts = np.array([topic.by_year.get(year, 0) for year in years])
        colour = _TREND_COLOURS[topic.trend]
        axes.bar(years, counts / totals, color=colour, alpha=0.35)
        if len(years) >= _MIN_SMOOTHED_YEARS:
            axes.plot(years, (window @ counts) / (window @ totals), color=colour, linewidth=1.2)
        axes.set(xlim=(years[0] - 0.6, years[-1] + 0.6), ylim=(0, None if counts.any() else 1))
        axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], integer=True))
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:.0f}"))
        axes.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
        axes.yaxis.set_major_formatter(PercentFormatter(1, _count_decimals(axes.get_yticks()[1])))
        axes.tick_params(labelsize=7, length=2)
        title = axes.set_title("", loc="left", pad=13, fontweight="bold")
        for line_length in range(40, 0, -2):
            title.set_text(wrap_label(topic.keyphrase, line_length))
            if measure_text(title)[0] < PAGE_WIDTH / column_count - 35:
                break
        axes.annotate(
            _format_trend(topic), (0, 1), (0, 4), "axes fraction", "offset points", **NOTE_STYLE
        )
    note = "Bars: percentage of each year’s papers."
    if len(years) >= _MIN_SMOOTHED_YEARS:
        note += " Line: three years pooled."
    if len(years) < len(survey.by_year):
        note += f" Years of fewer than {min_count} papers are omitted."
    figure.supxlabel(f"{format_count_caption(survey)}\n{note}")
    return figure


def _count_decimals(tick_interval: float) -> int:
    """Returns the decimal places that a percentage needs to show the fraction `tick_interval`."""
    return max(0, math.ceil(-math.log10(100 * tick_interval) - 1e-9))


def _format_trend(topic: Topic) -> str:
    if topic.q_value is None:
        return f"n = {topic.papers:,}, not tested"
    q_value = "q < 0.001" if topic.q_value < 0.001 else f"q = {topic.q_value:.2g}"
    return f"n = {topic.papers:,}, {topic.trend or 'no trend'}, {q_value}"
