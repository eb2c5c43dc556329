"""Lists the files of a directory that may contain papers."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from .formats import READERS, get_extension

_PROJECT_FILE = re.compile(
    r"(?i)(read_?me|licen[cs]e|copying|changelog|contributing|requirements)\.(md|txt)"
)
_MAX_LISTED = 5


def list_directory_files(
    directory: Path, should_skip: Callable[[Path], bool]
) -> tuple[list[Path], list[Path]]:
    """Returns the files to read and those to report, sorted. Omits hidden and skipped files."""
    candidates: list[Path] = []
    skipped: list[Path] = []
    for path in sorted(directory.rglob("*")):
        # Word and Excel keep a file whose name starts with ~$ beside an open document.
        is_hidden = any(part.startswith((".", "~$")) for part in path.relative_to(directory).parts)
        if is_hidden or path.is_dir() or should_skip(path):
            continue
        is_known = get_extension(path) in READERS and not _PROJECT_FILE.fullmatch(path.name)
        # Opening a FIFO would block, whereas a broken symlink must be reported.
        is_candidate = is_known and (path.is_file() or not path.exists())
        (candidates if is_candidate else skipped).append(path)
    return candidates, skipped


def format_skipped_files(directory: Path, files: Sequence[Path]) -> str:
    # Files with a supported extension are listed first.
    ordered = sorted(files, key=lambda path: (get_extension(path) not in READERS, path))
    names = ", ".join(str(path.relative_to(directory)) for path in ordered[:_MAX_LISTED])
    suffix = f" and {len(files) - _MAX_LISTED:,} more" if len(files) > _MAX_LISTED else ""
    count = "1 file" if len(files) == 1 else f"{len(files):,} files"
    return f"skipped {count} in which no papers were recognised: {names}{suffix}"
