"""The `sasake benchmark` and `sasake benchmark-startup` commands."""

import argparse
import random
from pathlib import Path

from .options import Subparsers, add_field_options, add_parser, parse_count, read_gold_papers

_BASELINES = ("textrank", "yake")
_ENVIRONMENTS = ("sasake", "pytextrank", "yake")


def add_command(commands: Subparsers) -> None:
    parser = add_parser(commands, "benchmark", run_command, "measure speed on one core")
    add = parser.add_argument
    add("papers", nargs="+", help="files of titles, abstracts and keywords")
    add("--systems", nargs="+", help="default: both components and all peers")
    add("--abstracts", type=parse_count, default=200, help="abstracts in the timed batch")
    add("--paper-words", type=parse_count, default=10_000, help="timed at 1 and 10 times this")
    add("--peers-only", action="store_true", help="skip the interfaces, parts and training")
    add("--stream", action="store_true", help="only stream all the papers, and report memory")
    add_field_options(parser)

    description = "measure installed size, start-up time and memory"
    add = add_parser(commands, "benchmark-startup", _run_startup, description).add_argument
    add("text", type=Path, help="a plain text file")
    for name in _ENVIRONMENTS:
        description = f"a virtual environment with only {name}"
        add(f"--{name}", type=Path, required=name == "sasake", help=description)
    add("--runs", type=parse_count, default=9, help="processes for each system")


def _run_startup(options: argparse.Namespace) -> None:
    from ..evaluation.startup import measure_startup

    environments = {name: path for name in _ENVIRONMENTS if (path := getattr(options, name))}
    _print_table(measure_startup(options.text, environments, options.runs))


def run_command(options: argparse.Namespace) -> None:
    from ..evaluation import speed
    from ..pipeline.loading import COMPONENTS

    papers = read_gold_papers(options.papers, options)
    # A file may be sorted by research field, and text length differs between fields.
    random.Random(0).shuffle(papers)
    if options.stream:
        for system in options.systems or COMPONENTS:
            _print_metrics(system, speed.measure_stream_memory(system, papers))
        return
    systems = options.systems or speed.SYSTEMS
    timings = dict(speed.benchmark_systems(systems, papers, options.abstracts, options.paper_words))
    for metrics in timings.values():
        for peer in filter(timings.__contains__, _BASELINES):
            for mode in ("batch", "one by one"):
                metrics[f"{mode} x {peer}"] = metrics[f"{mode} /s"] / timings[peer][f"{mode} /s"]
    _print_table(timings)
    if options.peers_only:
        return
    for component in COMPONENTS:
        _print_table(speed.benchmark_interfaces(component, papers, options.abstracts), component)
    for group, metrics in speed.benchmark_stages(papers[: options.abstracts]):
        _print_metrics(group, metrics)


def _print_table(timings: dict[str, dict[str, float]], heading: str = "system") -> None:
    from wasabi import table

    columns = list(dict.fromkeys(column for row in timings.values() for column in row))
    rows = [[name, *map(_format_number, map(row.get, columns))] for name, row in timings.items()]
    print(table(rows, header=[heading, *columns], divider=True), flush=True)


def _print_metrics(group: str, metrics: dict[str, float]) -> None:
    for name, value in metrics.items():
        print(f"{group}: {name}: {_format_number(value)}", flush=True)


def _format_number(value: float | None) -> str:
    return "-" if value is None else f"{value:.0f}" if value >= 100 else f"{value:.3g}"
