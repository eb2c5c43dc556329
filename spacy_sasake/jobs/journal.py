"""Checkpoints the finished batches of a run beside its output, so that it can be resumed.

The hidden directory holds two files for each set of settings: the output text, and a log. The
log's first line describes the run. Each further line describes a batch, with checksums of its
input and text that detect a torn write or a changed input.
"""

import hashlib
import json
import os
import shutil
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from filelock import FileLock, Timeout

T = TypeVar("T")

# Allows the workers of a killed run, which inherited its lock, to exit.
_LOCK_TIMEOUT_SECONDS = 3


class RecordCounts(NamedTuple):
    """The totals of a batch. `result_count` includes skipped texts.

    `fallback_counts` has the count of texts that went to a ranker, by language.
    """

    result_count: int
    skipped_count: int
    errors: list[str]
    fallback_counts: dict[str, int]


class _Entry(NamedTuple):
    """The log entry of a finished batch."""

    input_checksum: int
    counts: RecordCounts
    byte_count: int
    text_checksum: int


class Journal:
    """`settings` and `inputs` map a user-facing name to a value, or to a file's digest.

    Saved batches are reused up to the first that differs. With `strict`, any change raises.
    """

    def __init__(
        self, output: Path, settings: dict[str, Any], inputs: dict[str, str | None], *, strict: bool
    ) -> None:
        self._output = output
        self._strict = strict
        self._header = json.loads(json.dumps({"settings": settings, "inputs": inputs}, default=str))
        name = hashlib.sha256(json.dumps(self._header["settings"]).encode()).hexdigest()[:16]
        self.directory = output.with_name(f".{output.name}.part")
        self.text_path = self.directory / f"{name}.text"
        self._log_path = self.directory / f"{name}.log"
        self._lock = FileLock(self.directory / "lock", timeout=_LOCK_TIMEOUT_SECONDS)
        self._files = ExitStack()
        self._checksums: list[int] = []
        self._is_finished = False

    def __enter__(self) -> "Journal":
        # On Windows, mode 0o700 sets an owner-only ACL, which the output keeps when it is moved.
        self.directory.mkdir(mode=0o777 if os.name == "nt" else 0o700, exist_ok=True)
        try:
            self._lock.acquire()
        except Timeout:
            raise ValueError(f"Another run is writing {self._output}.") from None
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(OSError):  # on a full disk, closing fails as writing did
            self._files.close()
        is_obsolete = self._is_finished or not self.has_saved_batches()
        if is_obsolete:
            shutil.rmtree(self.directory, ignore_errors=True)
        self._lock.release()
        if is_obsolete:  # Windows cannot delete a lock that is held
            shutil.rmtree(self.directory, ignore_errors=True)

    def has_saved_batches(self) -> bool:
        return any(path.stat().st_size for path in self.directory.glob("*.text"))

    def check_resumable(self) -> None:
        """With `strict`, raises if the settings or inputs differ from those of the stopped run."""
        logs = sorted(
            self.directory.glob("*.log"), key=lambda p: (p == self._log_path, p.stat().st_mtime)
        )
        headers = [header for log in logs for header in islice(_read_log(log), 1)]
        if not (self._strict and headers and self.has_saved_batches()):
            return
        changed = [
            name
            for part, current in self._header.items()
            for name in {**current, **headers[-1][part]}
            if current.get(name) != headers[-1][part].get(name)
        ]
        if changed:
            raise self._build_resume_error(
                ", ".join(changed[:5]) + " and more" * (len(changed) > 5)
            )

    def start_run(self, batches: Iterable[T]) -> tuple[list[RecordCounts], Iterator[T]]:
        """Returns the counts of the batches that are already saved, and the remaining batches."""
        remaining = iter(batches)
        entries: list[_Entry] = []
        for entry in self._read_valid_entries():
            batch = next(remaining, None)
            if _compute_checksum(batch) != entry.input_checksum:
                # Files were compared by digest. A pipe can be compared only as it is read.
                if self._strict and None in self._header["inputs"].values():
                    raise self._build_resume_error("the input")
                remaining = chain([] if batch is None else [batch], remaining)
                break
            entries.append(entry)
        new_log = self._log_path.with_suffix(".new")
        new_log.write_text("".join(json.dumps(line) + "\n" for line in [self._header, *entries]))
        new_log.replace(self._log_path)
        self._log = self._files.enter_context(self._log_path.open("a"))
        self._text = self._files.enter_context(self.text_path.open("ab"))
        self._text.truncate(sum(entry.byte_count for entry in entries))
        return [entry.counts for entry in entries], map(self._register_batch, remaining)

    def append_batch(self, text: str, counts: RecordCounts) -> None:
        """Saves `text` and `counts` for the oldest batch that is not yet saved."""
        data = text.encode(errors="replace")
        self._text.write(data)
        self._text.flush()
        entry = _Entry(self._checksums.pop(0), counts, len(data), zlib.crc32(data))
        self._log.write(json.dumps(entry) + "\n")
        self._log.flush()

    def close_text(self, footer: str) -> None:
        self._text.write(footer.encode())
        self._files.close()

    def mark_finished(self) -> None:
        """Marks the output as committed, so that the directory is deleted on exit."""
        self._is_finished = True

    def _register_batch(self, batch: T) -> T:
        self._checksums.append(_compute_checksum(batch))
        return batch

    def _read_valid_entries(self) -> Iterator[_Entry]:
        if not (self._log_path.exists() and self.text_path.exists()):
            return
        with self.text_path.open("rb") as text:
            for line in list(_read_log(self._log_path))[1:]:
                entry = _Entry(line[0], RecordCounts(*line[1]), *line[2:])
                data = text.read(entry.byte_count)
                if (len(data), zlib.crc32(data)) != (entry.byte_count, entry.text_checksum):
                    return
                yield entry

    def _build_resume_error(self, changed: str) -> ValueError:
        return ValueError(
            f"Cannot resume {self._output}: {changed} changed since the run that stopped. "
            "Undo that, or omit --resume."
        )


def _compute_checksum(batch: object) -> int:
    """Returns the CRC-32 of the JSON-serializable content of `batch`."""
    return zlib.crc32(json.dumps(batch, default=lambda _: None).encode())


def _read_log(log: Path) -> Iterator[Any]:
    """Yields the JSON lines of `log`, up to the first incomplete one."""
    with log.open("rb") as file, suppress(ValueError):
        yield from map(json.loads, file)
