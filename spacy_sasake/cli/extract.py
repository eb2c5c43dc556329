"""The `sasake extract` command."""

import argparse
import sys
from contextlib import ExitStack
from pathlib import Path

from . import options as shared
from .options import Subparsers, add_parser, parse_count

_FORMATS = ("table", "jsonl", "json", "csv", "tsv", "html", "bib", "ris")
_DEFAULT_COLUMN = "Extracted keyphrases"
# These may change between a stopped run and its resumption.
_UNTRACKED_OPTIONS: tuple[str, ...] = ("handler", "paths", "output", "jobs", "resume")
# These apply after the last record is saved.
_UNTRACKED_OPTIONS += ("min_papers", "tag_prefix", "thesaurus")
# A keyword list would be split at these.
_TAG_SEPARATORS = ",;|"


def add_command(commands: Subparsers) -> None:
    parser = add_parser(commands, "extract", run_command, "extract keyphrases from papers")
    add = parser.add_argument
    add("--format", choices=_FORMATS, help="default: by --output, a table on a terminal, or jsonl")
    add("--with-text", action="store_true", help="add the text that the offsets refer to")
    description = f"write the input table with phrases in this column; default: {_DEFAULT_COLUMN}"
    add("--add-column", nargs="?", const=_DEFAULT_COLUMN, metavar="NAME", help=description)
    add("--resume", action="store_true", help="continue a stopped run, if nothing has changed")
    add("--abstract-only", action="store_true", help="exclude the body of each paper")
    add("--related", type=parse_count, metavar="N", help="also suggest N keywords not in the text")
    shared.add_extraction_options(parser)
    add = parser.add_argument_group("writing keywords back").add_argument
    add("--min-papers", type=parse_count, metavar="N", help="add only topics that N papers have")
    add("--tag-prefix", type=_parse_prefix, default="", metavar="TEXT", help="mark the new tags")
    add("--thesaurus", type=Path, metavar="FILE", help="merge or drop topics; VOSviewer's format")


def _parse_prefix(text: str) -> str:
    if not text.isprintable() or text != text.lstrip() or set(text) & set(_TAG_SEPARATORS):
        raise argparse.ArgumentTypeError(
            f"must be printable, without leading spaces or any of {_TAG_SEPARATORS!r}, not {text!r}"
        )
    return text


def run_command(options: argparse.Namespace) -> int:
    # argparse parses the file in `--add-column papers.csv` as the column name.
    if not options.paths and options.add_column and Path(options.add_column).is_file():
        options.paths, options.add_column = [options.add_column], _DEFAULT_COLUMN
    if options.add_column is not None and not options.add_column.strip():
        raise ValueError("--add-column needs a name that is not empty.")
    if not options.paths and sys.stdin.isatty():
        raise ValueError("Give a file or directory, or pipe text in. See sasake extract --help.")
    from ..jobs.extraction_job import ExtractionJob
    from ..jobs.input_files import InputFiles
    from .output_formats import select_output_format

    destination = shared.build_destination(options)
    destination.check_not_input(filter(None, [options.thesaurus]))
    if options.resume and not destination.file_path:
        raise ValueError("--resume needs an output file: give --output.")
    inputs, reader = InputFiles(options.paths, destination), shared.build_input_reader(options)
    config = shared.build_component_config(options)
    # The journal compares phrase files by content.
    values = vars(options) | {name: config.get(name) for name in ("stop_phrases", "vocabulary")}
    settings = {
        f"--{k.replace('_', '-')}": values[k] for k in values if k not in _UNTRACKED_OPTIONS
    }
    with ExitStack() as stack:
        output_format = select_output_format(options, inputs.paths, stack)
        job = ExtractionJob(
            inputs, reader, destination, output_format, options.component, config, options.jobs
        )
        job.write_results(settings, resume=options.resume)
    return int(job.has_failed)
