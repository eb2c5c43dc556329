"""Creates numbered backups of files and directories that a run replaces."""

import shutil
from itertools import count
from pathlib import Path


def create_backup(path: Path) -> Path:
    """Copies `path` to the first unused name of NAME.~1~, NAME.~2~, ..., and returns that."""
    names = (path.with_name(f"{path.name}.~{index}~") for index in count(1))
    backup = next(name for name in names if not name.exists())
    (shutil.copytree if path.is_dir() else shutil.copy2)(path, backup)
    return backup
