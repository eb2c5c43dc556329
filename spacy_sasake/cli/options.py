"""Options that several commands share, and their conversion to the arguments of jobs."""

import argparse
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from ..readers.fields import FieldNames
from ..readers.papers import InputFailure, Paper
from ..writers.destination import Destination
from ..writers.diagnostics import print_diagnostic

if TYPE_CHECKING:
    from ..jobs.input_files import InputReader

Subparsers: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"
Handler: TypeAlias = Callable[[argparse.Namespace], int | None]

_CONTROLS = ("top_n", "min_score", "min_words", "max_words", "diversity", "variant", "related")


def add_parser(
    commands: Subparsers, name: str, handler: Handler, description: str
) -> argparse.ArgumentParser:
    """Adds the command `name`. Its `handler` returns an exit status, or None for 0."""
    parser = commands.add_parser(name, help=description)
    parser.set_defaults(handler=handler)
    return parser


def parse_count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be an integer of at least 1, not {text!r}")
    return int(text)


def _parse_encoding(name: str) -> str:
    try:
        "a".encode(name)
    except LookupError:
        raise argparse.ArgumentTypeError(f"unknown encoding {name!r}; try cp1251 or gbk") from None
    return name


def add_field_options(parser: argparse.ArgumentParser) -> None:
    description = "input encoding; default: UTF-8, UTF-16 or Windows-1252"
    parser.add_argument("--encoding", type=_parse_encoding, help=description)
    group = parser.add_argument_group("field names, if they are not detected")
    for part in FieldNames._fields:
        group.add_argument(f"--{part}-field", metavar="NAME")


def add_extraction_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH", help="files or directories; - or none for stdin")
    add("-o", "--output", type=Path, help="the output file; default: standard output")
    add("--input-format", metavar="EXTENSION", help="the format of the input, such as csv")
    add("--component", choices=("sasake_tagger", "semantic_rank"), help="default: sasake_tagger")
    add("--model", help="a saved or installed pipeline")
    add("--jobs", type=parse_count, default=1, help="the number of processes")
    add = parser.add_argument_group("controls").add_argument
    add("--top-n", type=int, metavar="N", help="return the N best phrases")
    add("--min-score", type=float, metavar="X", help="return the phrases that score at least X")
    add("--min-words", type=int, metavar="N")
    add("--max-words", type=int, metavar="N")
    add("--diversity", type=float, metavar="X", help="from 0 to 1: penalize repeated words")
    add("--stop-phrase", action="append", default=[], metavar="PHRASE", help="exclude this phrase")
    add("--stop-phrases", type=Path, metavar="FILE", help="exclude these phrases, one per line")
    add("--vocabulary", type=Path, metavar="FILE", help="allow only these phrases, one per line")
    add("--focus", action="append", metavar="TERM", help="semantic_rank: favour this topic")
    add("--variant", choices=("default", "paper"), help="semantic_rank: the scoring formulas")
    add_field_options(parser)


def build_component_config(options: argparse.Namespace) -> dict[str, Any]:
    """Returns the component settings that `options` specifies, with phrase files read."""
    from ..readers.reading import read_phrase_list

    config = {name: getattr(options, name, None) for name in _CONTROLS}
    for name in ("stop_phrases", "vocabulary"):
        path = getattr(options, name)
        config[name] = read_phrase_list(path, options.encoding) if path else None
    config["stop_phrases"] = options.stop_phrase + (config["stop_phrases"] or []) or None
    config["focus_terms"] = options.focus
    if (options.focus or options.variant) and options.component != "semantic_rank":
        raise ValueError("--focus and --variant need --component semantic_rank.")
    if config["related"] and options.component == "semantic_rank":
        raise ValueError("--related needs --component sasake_tagger.")
    return {name: value for name, value in config.items() if value is not None}


def build_destination(options: argparse.Namespace) -> Destination:
    """Returns the destination of `--output`, which must not be a phrase file or a model file."""
    from ..jobs.input_files import list_model_files

    destination = Destination(options.output)
    phrase_files = filter(None, (options.vocabulary, options.stop_phrases))
    destination.check_not_input([*phrase_files, *list_model_files(options.model)])
    return destination


def build_input_reader(options: argparse.Namespace) -> "InputReader":
    from ..jobs.input_files import InputReader

    fields = FieldNames(*(getattr(options, f"{part}_field") for part in FieldNames._fields))
    values = {name: value for name, value in vars(options).items() if name in InputReader._fields}
    return InputReader(fields, **values)


def read_gold_papers(paths: Sequence[str], options: argparse.Namespace) -> list[Paper]:
    """Reads papers with keywords. Rejects invalid records, since a partial score would mislead."""
    items = list(build_input_reader(options).read_items(paths))
    papers = [item for item in items if isinstance(item, Paper)]
    for item in items:
        if isinstance(item, InputFailure):
            print_diagnostic(item)
    if len(papers) < len(items):
        raise ValueError("Fix or remove the records above, and run the command again.")
    if not any(paper.keywords for paper in papers):
        raise ValueError(f"No paper in {', '.join(paths)} has keywords. Use --keywords-field.")
    return papers
