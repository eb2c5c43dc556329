"""The `sasake convert` command."""

import argparse
from pathlib import Path

from .options import Subparsers, add_parser


def add_command(commands: Subparsers) -> None:
    parser = add_parser(commands, "convert", run_command, "save a pipeline in the current format")
    parser.add_argument("pipeline", help="a saved or installed pipeline")
    parser.add_argument("-o", "--output", type=Path, required=True, help="a new directory")


def run_command(options: argparse.Namespace) -> None:
    if options.output.exists():
        raise ValueError(f"{options.output} exists. Give --output a new directory.")
    import spacy

    nlp = spacy.load(options.pipeline)
    options.output.parent.mkdir(parents=True, exist_ok=True)
    nlp.to_disk(options.output)
    print(f"Saved to {options.output}")
