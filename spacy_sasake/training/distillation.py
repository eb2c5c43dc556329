"""Labels the tagger's batches with a teacher, and blends those labels with the gold ones."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import srsly

from ..losses.tagger import TrainingBatch
from .batch_loader import BatchLoader
from .driver import train_rounds
from .teacher import Teacher


class TeacherLabels:
    """Model-labelled phrase probabilities, stored in one file beside each cached round of batches.

    `weight` is their share of the blended label. `settings` are those of `Teacher`.
    """

    def __init__(self, *, weight: float, **settings: Any) -> None:
        self._weight, self._settings = weight, settings
        text = srsly.json_dumps(settings, sort_keys=True)
        self._suffix = f".teacher-{hashlib.sha256(text.encode()).hexdigest()[:8]}"

    def write_labels(
        self, tagger: Any, epoch: BatchLoader, worker_count: int, log: Callable[[str], None]
    ) -> None:
        """Trains a teacher on `epoch` and labels it, unless every round already has its labels."""
        paths = [self._get_path(epoch, index) for index in range(len(epoch))]
        if all(path.exists() for path in paths):
            return
        teacher = Teacher(tagger.model.head.cfg["features"], **self._settings)

        def train_batch(batch: TrainingBatch, learn_rate_factor: float) -> float:
            return teacher.train_batch(batch, tagger.get_passage_weights(batch), learn_rate_factor)

        rounds = epoch.iter_rounds(worker_count)
        # Only the warm-up depends on `step_count`, so an estimate is enough.
        results = train_rounds(
            train_batch, rounds, round_count=len(epoch), step_count=8 * len(epoch)
        )
        for index, losses in enumerate(results, 1):
            log(f"Teacher, round {index} of {len(epoch)}: loss {np.mean(losses):.3f}")
        for path, batches in zip(paths, epoch.iter_rounds(worker_count), strict=True):
            labels = [teacher.predict_probabilities(batch).astype(np.float16) for batch in batches]
            srsly.write_msgpack(temporary_path := path.with_suffix(".part"), labels)
            temporary_path.replace(path)

    def blend_labels(
        self, loader: BatchLoader, index: int, batches: list[TrainingBatch]
    ) -> list[TrainingBatch]:
        """Returns `batches`, which are round `index` of `loader`, with soft `is_keyword` labels."""
        labels = srsly.read_msgpack(self._get_path(loader, index))
        return [
            batch._replace(is_keyword=self._weight * soft + (1 - self._weight) * batch.is_keyword)
            for batch, soft in zip(batches, labels, strict=True)
        ]

    def _get_path(self, loader: BatchLoader, index: int) -> Path:
        if (path := loader.get_cache_path(index)) is None:
            raise ValueError(
                "run.teacher needs paths.cache, and a tagger with the built-in encoder."
            )
        return path.with_suffix(self._suffix)
