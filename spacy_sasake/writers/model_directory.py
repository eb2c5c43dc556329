"""The output directory of fine-tuning, which holds a complete pipeline after any interruption."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from .backups import create_backup
from .diagnostics import print_diagnostic

if TYPE_CHECKING:
    from spacy.language import Language


class ModelDirectory:
    """`path` must be new, empty, or left by an interrupted run."""

    def __init__(self, path: Path) -> None:
        self._path = path.resolve()
        # Pipelines are first written here, and its presence marks the run as unfinished.
        self._staging = self._path / ".unfinished"
        if path.exists() and not self._staging.is_dir() and (path.is_file() or any(path.iterdir())):
            raise ValueError(f"{path} exists. Give --output a new directory.")
        self._is_saved = False

    def contains_path(self, path: str) -> bool:
        return Path(path).resolve().is_relative_to(self._path)

    @contextmanager
    def track_training(self, nlp: "Language") -> Iterator[Callable[[], None]]:
        """Yields a callback that saves `nlp`. On success, saves it and marks the run finished."""
        self._path.mkdir(parents=True, exist_ok=True)
        try:
            yield lambda: self.save_pipeline(nlp)
        except KeyboardInterrupt:
            if self._is_saved:
                print_diagnostic(f"interrupted; the best epoch so far is in {self._path}")
            raise
        self.save_pipeline(nlp)
        shutil.rmtree(self._staging)

    def save_pipeline(self, nlp: "Language") -> None:
        config = self._path / "config.cfg"
        if config.exists() and not self._is_saved:
            backup = create_backup(self._path)
            print_diagnostic(f"the interrupted run's pipeline is kept as {backup}")
        staged = self._staging / "pipeline"
        shutil.rmtree(staged, ignore_errors=True)
        staged.mkdir(parents=True)
        nlp.to_disk(staged)
        # The config comes last, since it marks the directory as a pipeline.
        for source in sorted(staged.rglob("*"), key=lambda path: (path.name == config.name, path)):
            target = self._path / source.relative_to(staged)
            if source.is_dir():
                target.mkdir(exist_ok=True)
            else:
                source.replace(target)
        self._is_saved = True
