"""The `sasake topics` command."""

import argparse
import sys
from pathlib import Path

from ..survey.figures import FIGURE_FORMATS, FIGURE_NAMES, check_figure_size, check_matplotlib
from ..writers.destination import Destination
from . import options as shared
from .options import Subparsers, add_parser, parse_count

_FORMATS_BY_EXTENSION = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".xlsx": "xlsx",
    ".txt": "table",
    ".json": "vosviewer",
    ".graphml": "graphml",
    ".html": "html",
    ".htm": "html",
    **{f".{name}": name for name in FIGURE_FORMATS},
}
_COUNTS = ("keyphrases", "mentions", "author-keywords", "all")


def add_command(commands: Subparsers) -> None:
    parser = add_parser(commands, "topics", run_command, "list a collection's topics and trends")
    add, formats = (
        parser.add_argument,
        [*dict.fromkeys(_FORMATS_BY_EXTENSION.values()), "thesaurus"],
    )
    add("--format", choices=formats, help="default: by --output, a table on a terminal, or csv")
    add("--min-papers", type=parse_count, metavar="N", help="exclude topics of fewer papers")
    description = "default: 30 in a table, 200 in a network"
    add("--max-topics", type=parse_count, metavar="N", help=description)
    description = "the evidence that a paper has a topic; default: keyphrases"
    add("--count", choices=_COUNTS, default="keyphrases", help=description)
    add("--thesaurus", type=Path, metavar="FILE", help="merge or drop topics, as in VOSviewer")
    add("--figure", choices=FIGURE_NAMES, help="draw a figure to an .svg, .pdf or .png file")
    add("--duplicates", type=Path, metavar="FILE", help="write the removed duplicates to FILE")
    add("--abstract-only", action="store_true", help="ignore the bodies of whole papers")
    add = parser.add_argument_group("paper filters").add_argument
    add("--years", metavar="RANGE", help="such as 2015-2024, 2020- or 2023")
    add("--query", help='words and "phrases" with AND, OR, NOT, parentheses and *')
    description = "such as article, review or conference-paper; repeat it for several"
    add("--document-type", action="append", metavar="TYPE", help=description)
    shared.add_extraction_options(parser)


def run_command(options: argparse.Namespace) -> int:
    if not options.paths and sys.stdin.isatty():
        raise ValueError("Give papers or results, or pipe them in. See sasake topics --help.")
    from ..survey.screening import PaperFilter
    from ..survey.sources import build_options
    from ..survey.thesaurus import read_thesaurus
    from ..survey.topics_job import TopicsJob

    format_name = options.format or _detect_format(options)
    _check_format(format_name, options)
    destination, config = shared.build_destination(options), shared.build_component_config(options)
    destination.check_not_input(filter(None, [options.thesaurus]))
    if options.duplicates:
        others = [options.output, options.thesaurus, options.stop_phrases, options.vocabulary]
        if any(map(Destination(options.duplicates).is_same_file, filter(None, others))):
            raise ValueError(f"--duplicates needs its own file, not {options.duplicates}.")
    thesaurus = options.thesaurus and read_thesaurus(options.thesaurus, options.encoding)
    paper_filter = PaperFilter(options.years, options.query, options.document_type)
    job = TopicsJob(
        destination,
        format_name,
        options.component,
        config,
        options.min_papers,
        options.max_topics,
        build_options(config, options.count, thesaurus, paper_filter),
        options.figure,
        options.duplicates,
    )
    job.write_topics(options.paths or ["-"], shared.build_input_reader(options), jobs=options.jobs)
    return int(job.failed_count > 0)


def _check_format(format_name: str, options: argparse.Namespace) -> None:
    from ..survey.network import check_topic_count
    from ..survey.topics_job import NETWORK_WRITERS

    if format_name in NETWORK_WRITERS:
        check_topic_count(options.max_topics or 0)
    if format_name == "html" and (options.max_topics or options.min_papers):
        raise ValueError("A report has every topic. Omit --max-topics and --min-papers.")
    if format_name in FIGURE_FORMATS and not options.figure:
        raise ValueError(f"Name the figure to draw with --figure: {', '.join(FIGURE_NAMES)}.")
    if options.figure:
        if format_name not in FIGURE_FORMATS:
            raise ValueError("--figure needs an --output that ends with .svg, .pdf or .png.")
        check_matplotlib()
        check_figure_size(options.figure, options.max_topics)
    if format_name in ("xlsx", *FIGURE_FORMATS) and not options.output and sys.stdout.isatty():
        raise ValueError(f"--format {format_name} needs an output file: give --output.")


def _detect_format(options: argparse.Namespace) -> str:
    extension = options.output.suffix.lower() if options.output else ""
    if not extension:
        return "table" if not options.output and sys.stdout.isatty() else "csv"
    if extension not in _FORMATS_BY_EXTENSION:
        raise ValueError(
            f"Cannot write topics to a {extension} file. End its name with .csv, .tsv, .xlsx, "
            ".txt, .json, .graphml, .html, .svg, .pdf or .png, or give --format."
        )
    return _FORMATS_BY_EXTENSION[extension]
