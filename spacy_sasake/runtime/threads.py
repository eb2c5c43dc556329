"""Temporarily limits torch's thread count."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def use_one_thread() -> Iterator[None]:
    """On small matrices, more threads gain little and stall when a core is busy."""
    # thinc imports torch wherever it is installed.
    if (torch := sys.modules.get("torch")) is None:
        yield
        return
    thread_count = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(thread_count)
