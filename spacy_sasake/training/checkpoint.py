"""Stores the state from which an interrupted training run resumes with identical results."""

import hashlib
from pathlib import Path
from typing import Any

import srsly
from thinc.api import Config

from .shards import list_shard_paths


class Checkpoint:
    def __init__(self, path: Path, config: Config) -> None:
        self._path = path
        shards = [shard.name for shard in list_shard_paths(config["paths"]["corpus"])]
        run = {name: value for name, value in config["run"].items() if name != "workers"}
        settings = [config[section] for section in ("components", "training", "initialize")]
        text = srsly.json_dumps([settings, run, shards], sort_keys=True)
        self._digest = hashlib.sha256(text.encode()).hexdigest()

    def read_state(self) -> dict[str, Any]:
        stored = srsly.read_msgpack(self._path) if self._path.exists() else {}
        if stored and stored["config"] != self._digest:
            raise ValueError(
                f"The checkpoint {self._path} is from a run with other settings or data. "
                "Delete it to restart the run."
            )
        return stored

    def write_state(self, **state: Any) -> None:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        temporary_path = self._path.with_suffix(".part")
        srsly.write_msgpack(temporary_path, {"config": self._digest, **state})
        temporary_path.replace(self._path)

    def delete_file(self) -> None:
        self._path.unlink(missing_ok=True)
