"""The output of a run. A file is replaced atomically, and only on an explicit commit."""

import io
import os
import re
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from .backups import create_backup
from .diagnostics import print_diagnostic


class Destination:
    """`file_path` is the file to replace: None for standard output, a device or a pipe."""

    def __init__(self, path: Path | None) -> None:
        if path is not None and (path.is_dir() or not path.resolve().parent.is_dir()):
            raise ValueError(f"Cannot write {path}: it must be a file in an existing directory.")
        self._file_id = _get_file_id(path or sys.stdout)
        # As with /dev/stdout, where the shell has already chosen whether to append.
        is_stdout = self._file_id is not None and self._file_id == _get_file_id(sys.stdout)
        self._path = None if is_stdout else path
        is_replaced = self._path is not None and (self._path.is_file() or not self._path.exists())
        self.file_path = self._path.resolve() if self._path and is_replaced else None
        self._staged: IO[str] | None = None

    def is_same_file(self, path: Path) -> bool:
        """Whether `path` is the output file, or a link to it. "-" is standard input."""
        if self._file_id is None:
            return self.file_path is not None and self.file_path == path.resolve()
        return self._file_id == _get_file_id(sys.stdin if str(path) == "-" else path)

    def check_not_input(self, input_files: Iterable[Path]) -> None:
        for file in filter(self.is_same_file, input_files):
            name = "Standard input" if str(file) == "-" else file
            raise ValueError(f"{name} is the output and an input too. Write to another file.")

    @contextmanager
    def open_stream(self, encoding: str) -> Iterator[IO[str]]:
        """Opens the output. Text for a regular file is staged until `commit_output`."""
        if self._path is None:
            if isinstance(sys.stdout, io.TextIOWrapper):
                stdout_encoding = None if sys.stdout.isatty() else "utf-8"
                sys.stdout.reconfigure(encoding=stdout_encoding, errors="replace", newline="")
            yield sys.stdout
            sys.stdout.flush()
            return
        options: dict[str, Any] = {"encoding": encoding, "errors": "replace", "newline": ""}
        if not self.file_path:
            with self._path.open("w", **options) as device:
                yield device
            return
        # The operating system deletes an anonymous file even after SIGKILL.
        with tempfile.TemporaryFile("w+", dir=self.file_path.parent, **options) as self._staged:
            yield self._staged

    def commit_output(self, *, keep_backup: bool) -> None:
        """Replaces the output file with the text written to `open_stream`."""
        if self._staged is None or self.file_path is None:
            return
        self._staged.flush()
        staged = self.file_path.with_name(f".{self.file_path.name}.{os.getpid()}.part")
        try:
            with (
                open(self._staged.fileno(), "rb", closefd=False) as content,
                staged.open("wb") as copy,
            ):
                self._copy_mode(staged)
                content.seek(0)
                shutil.copyfileobj(content, copy)
            self.replace_file(staged, keep_backup=keep_backup)
        finally:
            staged.unlink(missing_ok=True)

    def replace_file(self, new_file: Path, *, keep_backup: bool) -> None:
        """Renames `new_file` to the output file, after a backup of that if `keep_backup`."""
        assert self.file_path
        with new_file.open("ab") as file:
            os.fsync(file.fileno())
        backup = create_backup(self.file_path) if keep_backup and self.file_path.exists() else None
        self._copy_mode(new_file)
        new_file.replace(self.file_path)
        _remove_stale_copies(self.file_path)
        if backup:
            print_diagnostic(f"the previous {self._path} is kept as {backup}")

    def _copy_mode(self, path: Path) -> None:
        if self.file_path and self.file_path.exists():
            shutil.copymode(self.file_path, path)


def _remove_stale_copies(output: Path) -> None:
    """Deletes staged copies of `output` left by runs that were killed in `commit_output`."""
    pattern = re.compile(rf"\.{re.escape(output.name)}\.\d+\.part")
    with suppress(OSError):
        for path in output.parent.iterdir():
            if pattern.fullmatch(path.name) and path.is_file():
                path.unlink()


def _get_file_id(file: Path | IO[str]) -> tuple[int, int] | None:
    """Returns the device and inode of a regular file, and None for anything else."""
    try:
        status = file.stat() if isinstance(file, Path) else os.fstat(file.fileno())
    except (OSError, ValueError):
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None
