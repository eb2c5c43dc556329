"""The `sasake evaluate` command."""

import argparse
import json
from os.path import isfile
from typing import Any

from ..readers.papers import Paper
from .options import Subparsers, add_field_options, add_parser, parse_count, read_gold_papers


def add_command(commands: Subparsers) -> None:
    parser = add_parser(commands, "evaluate", run_command, "score a system against gold keywords")
    add = parser.add_argument
    add("gold", nargs="+", metavar="GOLD", help="files of papers with keywords, scored as one set")
    add("--system", help="a component, a saved pipeline or a peer; default: ours for the language")
    add("--lang", metavar="CODE", help="the papers' language, such as fr; default: detected")
    add("--config", type=parse_json_object, default={}, help="the component's settings, as JSON")
    add("--top-n", type=parse_count, metavar="N", help="default: as many as the system returns")
    add("--against", metavar="SYSTEM", help="a second system, for a paired test")
    add("--whole", action="store_true", help="include the body of each paper")
    add("--format", choices=("table", "json"), default="table")
    add_field_options(parser)


def parse_json_object(text: str) -> dict[str, Any]:
    if not isinstance(value := json.loads(text), dict):
        raise ValueError(text)
    return value


def _read_papers(options: argparse.Namespace, language: str) -> list[Paper]:
    """For "en", a bilingual record is read by its English part."""
    return read_gold_papers(
        options.gold, argparse.Namespace(**vars(options), model=f"blank:{language}")
    )


def run_command(options: argparse.Namespace) -> None:
    from ..evaluation.accuracy import identify_gold_language, score_system, summarise_scores
    from ..evaluation.systems import load_system

    papers = _read_papers(options, options.lang or "en")
    language = options.lang or identify_gold_language(papers)
    if language != (options.lang or "en") and all(map(isfile, options.gold)):
        papers = _read_papers(options, language)
    name = options.system or ("sasake_tagger" if language == "en" else "semantic_rank")
    system = load_system(name, options.top_n, language, **options.config)
    baseline_scores = None
    if options.against:
        baseline = load_system(options.against, options.top_n, language)
        baseline_scores = score_system(baseline, papers, with_body=options.whole)
    scores = score_system(system, papers, with_body=options.whole)
    metrics = summarise_scores(scores, baseline_scores)
    if options.format == "json":
        print(json.dumps(metrics, indent=1))
    else:
        print("\n".join(f"{name:20}{value:8}" for name, value in sorted(metrics.items())))
