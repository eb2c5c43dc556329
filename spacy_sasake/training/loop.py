"""Trains the last component of a config.

Unlike `spacy train`, this builds batches in worker processes, decays the learning rate to zero, and
resumes from a checkpoint.
"""

import math
import time
from collections.abc import Callable, Iterator
from itertools import chain, count, islice
from pathlib import Path
from statistics import fmean
from typing import Any

import spacy
import torch
from spacy.language import Language
from spacy.schemas import ConfigSchemaTraining
from spacy.training.initialize import init_nlp
from spacy.util import registry, resolve_dot_names
from thinc.api import Config

from ..jobs.worker_pool import count_available_cores
from .batch_loader import BatchLoader
from .checkpoint import Checkpoint
from .corpus_readers import ShuffledCorpus
from .distillation import TeacherLabels
from .driver import train_rounds
from .optimizer import Optimizer

# A small corpus gets smaller batches and, if needed, more epochs, to reach these step counts.
_TARGET_STEPS, _MIN_STEPS, _MIN_BATCH_SIZE = 4000, 100, 16
_REPORT_COUNT, _REPORT_DOCS = 8, 1000
_MAX_WORKERS = 12


def train_component(
    config: Config, output: Path, *, gpu_id: int, log_progress: Callable[[str], None]
) -> None:
    """Writes `output/model-last`; keeps `output/checkpoint` until then. `gpu_id` -1 is the CPU."""
    if gpu_id >= 0:
        spacy.require_gpu(gpu_id)
    nlp = init_nlp(config, use_gpu=gpu_id)
    config, component = nlp.config.interpolate(), nlp.pipeline[-1][1]
    run, training = config["run"], config["training"]
    corpus, dev = resolve_dot_names(config, [training["train_corpus"], training["dev_corpus"]])
    rounds, batch_size, step_count = _plan_training(corpus, nlp, run, training["seed"])
    checkpoint = Checkpoint(output / "checkpoint", config)
    if stored := checkpoint.read_state():
        component.model.from_parts(stored["model"])  # type: ignore[attr-defined]
    learn_rate = training["optimizer"]["learn_rate"] * (batch_size / run["batch_size"]) ** 0.5
    settings = {**training["optimizer"], "learn_rate": learn_rate, "muon": run["muon"]}
    optimizer = Optimizer(component, **settings)
    if stored:
        optimizer.from_bytes(stored["optimizer"])
    first_round, round_count = stored.get("rounds", 0), len(rounds)
    log_progress(
        f"About {step_count:,} steps of {batch_size}, from round {first_round + 1} of {round_count}"
    )

    if (worker_count := run["workers"]) is None:
        worker_count = min(count_available_cores() - 1, _MAX_WORKERS)
    cache = config["paths"]["cache"]
    loader = BatchLoader(component, corpus, rounds[first_round:], batch_size, cache)
    teacher = TeacherLabels(**run["teacher"]) if "teacher" in run else None
    if teacher:
        epoch = BatchLoader(component, corpus, corpus.plan_rounds(0), batch_size, cache)
        teacher.write_labels(component, epoch, worker_count, log_progress)

    def iter_seeded_rounds() -> Iterator[list[Any]]:
        for index, batches in enumerate(loader.iter_rounds(worker_count)):
            torch.manual_seed(training["seed"] * round_count + first_round + index)
            yield teacher.blend_labels(loader, index, batches) if teacher else batches

    start_time = checkpoint_time = time.monotonic()
    losses: list[float] = []
    schedule = {"round_count": round_count, "step_count": step_count, "first_round": first_round}
    results = train_rounds(optimizer.train_batch, iter_seeded_rounds(), **schedule)
    for finished, round_losses in enumerate(results, first_round + 1):
        losses += round_losses
        if time.monotonic() - checkpoint_time >= run["checkpoint_seconds"]:
            model = component.model.to_parts()  # type: ignore[attr-defined]
            checkpoint.write_state(rounds=finished, model=model, optimizer=optimizer.to_bytes())
            checkpoint_time = time.monotonic()
        if finished * _REPORT_COUNT % round_count < _REPORT_COUNT:
            seconds, loss, losses = time.monotonic() - start_time, fmean(losses), []
            scores = _format_dev_scores(nlp, dev)
            log_progress(f"Round {finished}, {seconds:.0f} s: loss {loss:.3f}, {scores}")
    if before_to_disk := registry.resolve(training, schema=ConfigSchemaTraining)["before_to_disk"]:
        nlp = before_to_disk(nlp)
    output.mkdir(parents=True, exist_ok=True)
    nlp.to_disk(output / "model-last")
    checkpoint.delete_file()


def _plan_training(
    corpus: Any, nlp: Language, run: dict[str, Any], seed: int
) -> tuple[list[Any], int, int]:
    """Returns the rounds, the batch size and the approximate step count."""
    if not isinstance(corpus, ShuffledCorpus):
        raise ValueError("Read the corpus with spacy_sasake.ShuffledCorpus.v1, or use spacy train.")
    first_epoch = corpus.plan_rounds(0)
    docs_per_round = len(corpus.read_examples(*first_epoch[0], nlp.vocab))
    round_count = math.ceil(run["epochs"] * len(first_epoch))
    batch_size = 2 ** int(
        math.log2(max(round_count * docs_per_round / _TARGET_STEPS, _MIN_BATCH_SIZE))
    )
    batch_size = min(batch_size, run["batch_size"])
    steps_per_round = max(round(docs_per_round / batch_size), 1)
    round_count = max(round_count, -(-_MIN_STEPS // steps_per_round))
    rounds = chain.from_iterable(map(corpus.plan_rounds, count(1000 * seed)))
    return list(islice(rounds, round_count)), batch_size, round_count * steps_per_round


def _format_dev_scores(nlp: Language, dev: Any) -> str:
    examples = list(islice(dev(nlp), 5 * _REPORT_DOCS))
    # A strided sample, since each section of the analyser's dev set has one annotation layer.
    scores = nlp.evaluate(examples[:: -(-len(examples) // _REPORT_DOCS)])
    names = (name for name, weight in nlp.config["training"]["score_weights"].items() if weight)
    return ", ".join(f"{name} {100 * (scores.get(name) or 0):.2f}" for name in names)
