"""Writes topics as a terminal table, and summarizes a survey."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import IO

from ..writers.escaping import sanitize_line
from .collection import Survey, Topic
from .options import COUNT_DESCRIPTIONS

DEFAULT_TOPIC_COUNT = 30
_MAX_TREND_ROWS = 10
_COUNT_HEADINGS = ("papers", "extracted", "mentioned")
_BARS = "▁▂▃▄▅▆▇█"
_SPARKLINE_YEARS = 20


def write_text_table(survey: Survey, topics: Iterator[Topic], limit: int, output: IO[str]) -> None:
    """Writes the first `limit` of `topics`, then the largest others that are rising or falling."""
    summary = ", ".join(filter(None, build_summary(survey).values()))
    output.write(f"{summary}\n\n{_format_rows(survey, [*islice(topics, limit)])}")
    trending = [topic for topic in topics if topic.trend]
    for trend in ("rising", "falling"):
        if others := [topic for topic in trending if topic.trend == trend]:
            heading = f"{trend.capitalize()}: {len(others):,} more"
            output.write(f"\n{heading}\n{_format_rows(survey, others[:_MAX_TREND_ROWS])}")
    output.write("\n")
    for name, description in zip(_COUNT_HEADINGS, describe_counts(survey).values(), strict=True):
        output.write(f"{name}: {description}\n")


def describe_counts(survey: Survey) -> dict[str, str]:
    """Returns the meaning of each count, by its column name."""
    unavailable = "not counted, since the results were saved without --with-text"
    return {
        "papers": COUNT_DESCRIPTIONS[survey.evidence],
        "keyphrase_papers": COUNT_DESCRIPTIONS["keyphrases"],
        "mention_papers": COUNT_DESCRIPTIONS["mentions"] if survey.has_mentions else unavailable,
    }


def build_summary(survey: Survey) -> dict[str, str]:
    """Returns the parts of the heading of a table or report. A part that does not apply is ""."""
    years = list(survey.by_year)
    duplicates = f"{format_count(survey.n_duplicates, 'duplicate')} not counted"
    excluded_count = survey.record_counts["records screened"] - survey.n_papers
    return {
        "papers": format_count(survey.n_papers, "paper"),
        "topics": format_count(len(survey), "topic"),
        "years": "–".join(map(str, dict.fromkeys(years[:1] + years[-1:]))),
        "duplicates": duplicates if survey.n_duplicates else "",
        "excluded": f"{format_count(excluded_count, 'record')} excluded" if excluded_count else "",
    }


def format_count(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _format_rows(survey: Survey, topics: Sequence[Topic]) -> str:
    years = list(survey.by_year)[-_SPARKLINE_YEARS:]
    rows = [["papers", " share", "  ".join(_COUNT_HEADINGS[1:]), "trend  ", "", "keyphrase"]]
    for topic in topics:
        shares = [topic.by_year.get(year, 0) / survey.by_year[year] for year in years]
        counts = f"{topic.keyphrase_papers:9}  {topic.mention_papers or '-':>9}"
        statistics = f"{topic.papers:6}", f"{topic.share:6.1%}", counts, f"{topic.trend:7}"
        rows.append([*statistics, _format_sparkline(shares), sanitize_line(topic.keyphrase)])
    if len(years) < 2:
        return "".join(f"  {'  '.join(row)}  {name}\n" for *row, _, _, name in rows)
    rows[0][4] = f"{years[0]}–{years[-1]}"
    width = max(len(years), len(rows[0][4]))
    return "".join(f"  {'  '.join(row)}  {bars:{width}}  {name}\n" for *row, bars, name in rows)


def _format_sparkline(shares: list[float]) -> str:
    peak = max(shares, default=0)
    return "".join(_BARS[round(7 * share / peak)] if share else " " for share in shares)
