"""Removes the user's directory names from the ids in a report, which may be shared."""

import re
from collections import defaultdict
from collections.abc import Iterable
from os.path import commonprefix

# A POSIX, UNC or drive path, a file URL, or a path that leaves the working directory.
_PATH_ROOT = re.compile(r"(?:file:)?(?:[/\\]*[A-Za-z]:|\.\.|~)?[/\\]+")
_SEPARATOR = re.compile(r"[/\\]")


def shorten_paths(ids: Iterable[str]) -> dict[str, str]:
    """Maps each id that is such a path to the path relative to their common directory.

    The ids may be from another platform, through saved results, so no `pathlib` class fits.
    """
    by_root: dict[str, dict[str, list[str]]] = defaultdict(dict)
    for paper_id in ids:
        if root := _PATH_ROOT.match(paper_id):
            by_root[root[0]][paper_id] = _SEPARATOR.split(paper_id[root.end() :])
    relative_paths: dict[str, str] = {}
    for paths in by_root.values():
        # On lists, commonprefix compares whole components.
        depth = len(commonprefix([parts[:-1] for parts in paths.values()]))  # noqa: RUF071
        relative_paths |= {path: "/".join(parts[depth:]) for path, parts in paths.items()}
    return relative_paths
