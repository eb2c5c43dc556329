"""The `sasake finetune` command."""

import argparse
import random
from functools import partial
from pathlib import Path
from typing import Any

from ..runtime.optional_dependencies import EXPORT_MODULES, require_train_extra
from ..writers.model_directory import ModelDirectory
from .options import Subparsers, add_field_options, add_parser, parse_count, read_gold_papers

# The default of --dev.
_DEV_FRACTION, _MAX_DEV_PAPERS = 0.15, 1000


def add_command(commands: Subparsers) -> None:
    parser = add_parser(commands, "finetune", run_command, "fine-tune the tagger on your papers")
    parser.add_argument("papers", nargs="+", help="files of papers with keywords, or .spacy files")
    parser.add_argument("--dev", help="validation papers; default: a held-out sample")
    parser.add_argument("-o", "--output", type=Path, required=True, help="a new directory")
    description = "the initial pipeline, such as fr_core_news_md; default: the bundled tagger"
    parser.add_argument("--model", help=description)
    parser.add_argument("--spans-key", default="keyphrases_gold", help="gold spans of .spacy files")
    parser.add_argument("--epochs", type=parse_count, help="default: 6, or 3 for a new tagger")
    add_field_options(parser)


def run_command(options: argparse.Namespace) -> None:
    require_train_extra("Fine-tuning", EXPORT_MODULES)
    directory = ModelDirectory(options.output)
    if options.model and directory.contains_path(options.model):
        raise ValueError(f"{options.model} is an input too. Write to another directory.")
    from ..training.datasets import is_doc_file, read_gold_docs
    from ..training.finetuning import finetune_tagger, load_tagger_pipeline

    def read_items(paths: list[str]) -> list[Any]:
        paper_paths = [path for path in paths if not is_doc_file(path)]
        items: list[Any] = read_gold_papers(paper_paths, options) if paper_paths else []
        for path in filter(is_doc_file, paths):
            items += read_gold_docs(Path(path), nlp.vocab, options.spans_key, "--spans-key")
        return items

    nlp = load_tagger_pipeline(options.model)
    train = [item for item in read_items(options.papers) if getattr(item, "keywords", True)]
    if options.dev:
        dev = read_items([options.dev])
    elif len(train) < 2:
        raise ValueError("Fine-tuning needs at least two papers with keywords.")
    else:
        random.Random(0).shuffle(train)
        dev_count = min(int(len(train) * _DEV_FRACTION) + 1, _MAX_DEV_PAPERS)
        dev, train = train[:dev_count], train[dev_count:]
    log = partial(print, flush=True)
    with directory.track_training(nlp) as save:
        finetune_tagger(
            nlp,
            train,
            dev,
            epochs=options.epochs,
            spans_key=options.spans_key,
            log_progress=log,
            on_best=save,
        )
    print(f"Saved to {options.output}")
