"""Settings and text handling that all figures share. Lengths are in points."""

import textwrap
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib.style
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.text import Text

from ...writers.diagnostics import print_diagnostic
from ...writers.escaping import sanitize_line
from ..collection import Survey
from ..tables import build_summary

POINTS_PER_INCH = 72
# The width of a journal page's text: 178 mm.
PAGE_WIDTH = 504
NOTE_STYLE: dict[str, Any] = {"color": "#555555", "fontsize": 7}
_SETTINGS = {
    # A keyphrase such as "$x_$" is text.
    "text.parse_math": False,
    "text.hinting": "none",
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "figure.dpi": 300,
    "figure.labelsize": 8,
    "legend.frameon": False,
    # Publishers reject Type 3 fonts.
    "pdf.fonttype": 42,
    "svg.fonttype": "none",
    "svg.hashsalt": "sasake",
}
_COUNT_CAPTIONS = {
    "keyphrases": "with the topic as a keyphrase",
    "mentions": "that mention the topic",
    "author-keywords": "with the topic as an author keyword",
    "all": "with the topic as a keyphrase, mention or author keyword",
}


@contextmanager
def apply_style() -> Iterator[None]:
    """Applies `_SETTINGS` to matplotlib's defaults, keeping only the user's choice of fonts."""
    fonts: Any = matplotlib.rcParams.find_all(r"^font\.(family|serif|sans-serif)$")
    with matplotlib.style.context(["default", dict(fonts), _SETTINGS]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", r"Glyph \d+ .*missing")  # see report_missing_glyphs
        yield


def report_missing_glyphs(figure: Figure) -> None:
    """Prints one diagnostic if no configured font has some character of the labels."""
    families = FontProperties().get_family()
    fonts = [get_font(findfont(FontProperties(family=[family]))) for family in families]
    characters = {c for text in figure.findobj(Text) for c in text.get_text()} - {"\n"}
    if missing := sorted(c for c in characters if not any(f.get_char_index(ord(c)) for f in fonts)):
        print_diagnostic(
            f"the figure's font lacks {''.join(missing[:10])}: "
            "add a font that has them to font.family in matplotlibrc"
        )


def create_figure(width: float, height: float, layout: Any = None) -> Figure:
    figure = Figure((width / POINTS_PER_INCH, height / POINTS_PER_INCH), layout=layout)
    FigureCanvasAgg(figure)
    return figure


def measure_text(text: Text) -> tuple[float, float]:
    """Returns the width and height of `text`, which must belong to a figure."""
    assert text.figure
    box, scale = text.get_window_extent(), POINTS_PER_INCH / text.figure.dpi
    return box.width * scale, box.height * scale


def wrap_label(text: str, width: int, max_lines: int = 2) -> str:
    """Wraps `text` to `max_lines` lines of `width` characters, truncating it with an ellipsis."""
    lines = textwrap.wrap(sanitize_line(text), width)
    return "\n".join(lines[:max_lines]) + "…" * (len(lines) > max_lines)


def format_count_caption(survey: Survey) -> str:
    """Returns a caption such as "Papers that mention the topic (of 1,500 papers, 2020)"."""
    summary = build_summary(survey)
    scope = ", ".join(filter(None, [summary["papers"], summary["years"]]))
    return f"Papers {_COUNT_CAPTIONS[survey.evidence]} (of {scope})"
