"""Whole-process cost of a first result: environment size, wall time and peak memory.

This module must not import spaCy: a child's peak memory starts from that of its parent.
"""

import os
import subprocess
import sys
import time
from collections.abc import Mapping
from pathlib import Path
from statistics import median

_MEGABYTE = 2**20
_READ_TEXT = "import sys; text = open(sys.argv[1], encoding='utf-8').read(); "
_EXTRACT = ["-m", "spacy_sasake", "extract"]
BASELINE = "spacy.blank"
# For each system: the name of its environment, and Python's arguments before the text's path.
_COMMANDS = {
    BASELINE: ("sasake", ["-c", "import spacy; spacy.blank('en')('a')"]),
    "sasake_tagger": ("sasake", _EXTRACT),
    "semantic_rank": ("sasake", [*_EXTRACT, "--component=semantic_rank"]),
    "pytextrank": (
        "pytextrank",
        [
            "-c",
            _READ_TEXT + "import spacy, pytextrank; nlp = spacy.load('en_core_web_sm'); "
            "nlp.add_pipe('textrank'); print(nlp(text)._.phrases[:10])",
        ],
    ),
    "yake": (
        "yake",
        ["-c", _READ_TEXT + "import yake; print(yake.KeywordExtractor().extract_keywords(text))"],
    ),
}


def measure_startup(
    text_path: Path, environments: Mapping[str, Path], run_count: int
) -> dict[str, dict[str, float]]:
    """Each system's medians over `run_count` processes, after one that fills the file cache.

    `environments` maps "sasake", and optionally "pytextrank" and "yake", to virtual environments.
    Runs of the systems are interleaved, so that a change in the machine's load affects all alike.
    """
    commands = {
        system: (environments[name].absolute(), [*arguments, str(text_path.absolute())])
        for system, (name, arguments) in _COMMANDS.items()
        if name in environments
    }
    rounds = [
        {system: _measure_process(*command) for system, command in commands.items()}
        for _ in range(run_count + 1)
    ][1:]
    seconds = {system: median(runs[system][0] for runs in rounds) for system in commands}
    return {
        system: {
            "environment MB": _compute_disk_usage(environment) / _MEGABYTE,
            "first result s": seconds[system],
            f"x {BASELINE}": seconds[system] / seconds[BASELINE],
            "peak MB": median(runs[system][1] for runs in rounds) / _MEGABYTE,
        }
        for system, (environment, _) in commands.items()
    }


def _measure_process(environment: Path, arguments: list[str]) -> tuple[float, int]:
    """Wall seconds and peak resident bytes. -I keeps a checkout off the module search path."""
    command = [str(environment / "bin/python"), "-I", *arguments]
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    if status:
        raise ChildProcessError(f"This command failed: {' '.join(command)}")
    return seconds, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def _compute_disk_usage(directory: Path) -> int:
    """Allocated bytes, as `du` counts them."""
    return 512 * sum(path.lstat().st_blocks for path in directory.rglob("*"))
