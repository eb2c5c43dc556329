"""Keeps torch usable in a forked process that runs our components."""

import os
import sys
from functools import cache

from spacy_sasake_plugin import INITIAL_PROCESS_ID


def limit_threads_after_fork() -> None:
    """Sets one torch thread in a forked child, which would deadlock on its parent's OpenMP pool."""
    if (process_id := os.getpid()) != INITIAL_PROCESS_ID:
        _limit_threads_once(process_id)


@cache
def _limit_threads_once(process_id: int) -> None:
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(1)
