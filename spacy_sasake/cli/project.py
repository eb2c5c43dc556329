"""The `sasake project` command, which runs the steps of project.yml."""

import argparse
from functools import partial
from pathlib import Path

from ..runtime.optional_dependencies import EXPORT_MODULES, require_train_extra
from .options import Subparsers, add_field_options, read_gold_papers

_STEPS_WITHOUT_TORCH = ("config", "score-tags", "calibrate", "install-weights")


def add_command(commands: Subparsers) -> None:
    parser = commands.add_parser("project", help="run a step of project.yml")
    parser.set_defaults(handler=run_command)
    steps = parser.add_subparsers(dest="step", required=True, metavar="STEP")

    def add_step(name: str, positionals: str, description: str) -> argparse.ArgumentParser:
        step = steps.add_parser(name, help=description)
        for positional in positionals.split():
            step.add_argument(positional, type=str if positional in ("encoder", "name") else Path)
        return step

    add_step("embeddings", "encoder output", "build initial vectors from a Hugging Face model")
    step = add_step("analyser-corpus", "data output", "prepare syntax/, dm/ and srl/ of data")
    step.add_argument("--teacher", default="en_core_web_md")
    step.add_argument("--taught", type=int, default=8000, help="abstracts for the teacher to parse")
    step = add_step("corpus", "data output", "prepare *.train.jsonl and *.dev.jsonl of data")
    _add_pipeline_options(step)
    step = add_step("config", "directory name output", "merge config variants, as in paper+narrow")
    step.add_argument("--corpus", type=Path, help="a prepared corpus, which sets nlp.lang")
    step = add_step("words", "embeddings corpus output", "add a corpus's words to initial vectors")
    step.add_argument("--words", type=int, default=16_000)
    step = add_step("train", "config output", "train a config, resuming from any checkpoint")
    step.add_argument("--gpu", type=int, default=-1)
    step.add_argument("--set", nargs="+", default=[], metavar="SECTION.NAME=VALUE")
    step = add_step("assemble", "tagger data output", "combine an analyser and a tagger")
    _add_pipeline_options(step)
    step = add_step("score-tags", "", "score how a tagger's CRF ranks tokens")
    step.add_argument("pipeline")
    step.add_argument("gold", nargs="+")
    add_field_options(step)
    add_step("calibrate", "tagger data output", "refit a tagger file's decoding settings")
    add_step("bundle", "pipeline data corpus output", "write the package's weights")
    step = add_step("install-weights", "", "convert model files into the package")
    step.add_argument("files", nargs="+", type=Path, help="each named after its component")


def _add_pipeline_options(step: argparse.ArgumentParser) -> None:
    step.add_argument("--analyser", type=_parse_optional_path)
    step.add_argument("--base", help="the spaCy pipeline that runs before the tagger")
    step.add_argument("--spans-key", default="keyphrases_gold", help="gold spans of .spacy files")


def _parse_optional_path(text: str) -> Path | None:
    """project.yml passes an empty string for an unset variable."""
    return Path(text) if text else None


def run_command(options: argparse.Namespace) -> None:
    if options.step not in _STEPS_WITHOUT_TORCH:
        require_train_extra("Training", EXPORT_MODULES)
    match options.step:
        case "embeddings":
            from ..training.embeddings import prepare_embeddings

            prepare_embeddings(options.encoder, options.output)
        case "analyser-corpus":
            from ..jobs.worker_pool import WorkerPool
            from ..training.analyser_corpus import prepare_analyser_corpus

            with WorkerPool() as workers:
                prepare_analyser_corpus(
                    workers, options.data, options.output, options.teacher, options.taught
                )
        case "corpus":
            from ..training.keyphrase_corpus import prepare_keyphrase_corpus

            prepare_keyphrase_corpus(
                options.data, options.output, options.analyser, options.base, options.spans_key
            )
        case "config":
            from ..training.config_variants import write_config

            write_config(options.directory, options.name, options.output, options.corpus)
        case "words":
            from ..training.embeddings import add_word_embeddings

            vocabulary = options.corpus / "vocabulary"
            add_word_embeddings(options.embeddings, vocabulary, options.output, options.words)
        case "train":
            from spacy.cli._util import parse_config_overrides
            from spacy.util import load_config

            from ..training.loop import train_component

            overrides = parse_config_overrides([f"--{setting}" for setting in options.set])
            config, log = load_config(options.config, overrides), partial(print, flush=True)
            train_component(config, options.output, gpu_id=options.gpu, log_progress=log)
        case "assemble":
            from ..training.bundling import assemble_pipeline

            pipeline = options.analyser, options.base, options.spans_key
            assemble_pipeline(options.tagger, options.data, options.output, *pipeline)
        case "score-tags":
            from ..evaluation.tag_scores import score_tags

            scores = score_tags(options.pipeline, read_gold_papers(options.gold, options))
            for name, score in scores.items():
                print(f"{name:20}{100 * score:8.1f}")
        case "calibrate":
            from ..training.decoding_settings import calibrate_model_file

            calibrate_model_file(options.tagger, options.data, options.output)
        case "bundle":
            from ..training.bundling import bundle_weights

            bundle_weights(options.pipeline, options.data, options.corpus, options.output)
        case "install-weights":
            from ..pipeline.conversion import install_weights

            for path in options.files:
                install_weights(path)
