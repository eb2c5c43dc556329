"""Builds each round's training batches in worker processes, and caches them on disk."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import srsly
from torch.utils.data import DataLoader, Dataset

from ..losses.tagger import TrainingBatch
from ..pipeline.trainable import has_words
from ..runtime.inputs import map_arrays
from .corpus_readers import ShuffledCorpus
from .shards import PHRASE_PACKAGES, compute_code_digest


class BatchLoader(Dataset[Any]):
    """One list of batches for each of `rounds`. `cache_directory` takes about 100 KB per paper."""

    def __init__(
        self,
        component: Any,
        corpus: ShuffledCorpus,
        rounds: Sequence[tuple[list[Path], str]],
        batch_size: int,
        cache_directory: str | None,
    ) -> None:
        self._component, self._corpus, self._rounds = component, corpus, rounds
        self._batch_size = batch_size
        # Other batches contain Docs, which are slower to pickle than to build.
        self._has_array_batches = (
            component.factory_name == "sasake_tagger" and component.model.has_builtin_encoder
        )
        self._cache = Path(cache_directory) if cache_directory and self._has_array_batches else None
        if self._cache:
            self._cache.mkdir(parents=True, exist_ok=True)
            head, statistics = component.model.head, component.corpus_statistics
            code = compute_code_digest(*PHRASE_PACKAGES, "tagger", "runtime", "losses/tagger.py")
            settings = [head.cfg, head.settings["document"], head.settings["scheme"], batch_size]
            inputs = [
                code,
                settings,
                component.labels,
                component.cfg["passages"],
                statistics.to_parts(),
            ]
            self._cache_key = hashlib.sha256(srsly.msgpack_dumps(inputs)).hexdigest()

    def iter_rounds(self, worker_count: int) -> Iterator[list[Any]]:
        worker_count = worker_count if self._has_array_batches and len(self) > 1 else 0
        for result in DataLoader(self, None, num_workers=worker_count, collate_fn=_skip_collation):
            yield _read_batches(result) if isinstance(result, Path) else result

    def __len__(self) -> int:
        return len(self._rounds)

    def get_cache_path(self, index: int) -> Path | None:
        """Returns the file of round `index`, or None if batches are not cached."""
        if self._cache is None:
            return None
        shards, seed = self._rounds[index]
        names = " ".join([self._cache_key, seed, *(shard.name for shard in shards)])
        return self._cache / hashlib.sha256(names.encode()).hexdigest()[:16]

    def __getitem__(self, index: int) -> list[Any] | Path:
        shards, seed = self._rounds[index]
        if (path := self.get_cache_path(index)) is None:
            return self._build_batches(shards, seed)
        if not path.exists():
            temporary_path = path.with_suffix(f".{os.getpid()}.part")
            with temporary_path.open("wb") as file:
                for batch in self._build_batches(shards, seed):
                    data = srsly.msgpack_dumps(batch)
                    file.write(len(data).to_bytes(8) + data)
            temporary_path.replace(path)
        return path

    def _build_batches(self, shards: list[Path], seed: str) -> list[Any]:
        examples = self._corpus.read_examples(shards, seed, self._component.vocab)
        batch_count = max(round(len(examples) / self._batch_size), 1)
        batches = filter(has_words, (examples[first::batch_count] for first in range(batch_count)))
        built = list(map(self._component.build_training_batch, batches))
        return (
            [map_arrays(_convert_to_float16, b) for b in built]
            if self._has_array_batches
            else built
        )


def _skip_collation(result: Any) -> Any:
    return result


def _convert_to_float16(value: Any) -> Any:
    return value.astype(np.float16) if getattr(value, "dtype", None) == np.float32 else value


def _read_batches(path: Path) -> list[TrainingBatch]:
    training_batches = []
    with path.open("rb") as file:
        while size := int.from_bytes(file.read(8)):
            training_batches.append(
                _restore_named_tuples(TrainingBatch, srsly.msgpack_loads(file.read(size)))
            )
    return training_batches


def _restore_named_tuples(value_type: Any, stored: Any) -> Any:
    """Converts msgpack's nested lists back to the named tuple `value_type`."""
    if hasattr(value_type, "_fields"):
        return value_type(*map(_restore_named_tuples, value_type.__annotations__.values(), stored))
    return np.require(stored, requirements="W") if isinstance(stored, np.ndarray) else stored
