"""Parses PDFs in isolated workers, which exit when a file exceeds the memory or time limit."""

import atexit
import faulthandler
import os
import sys
import threading
import time
from contextlib import suppress
from functools import partial

import psutil

from ...runtime.worker_process import Worker, acquire_worker
from ..papers import Paper
from .limits import (
    CPU_TIMEOUT_SECONDS,
    EXIT_OUT_OF_MEMORY,
    EXIT_TIMEOUT,
    MAX_MEMORY_MEGABYTES,
    WALL_TIMEOUT_SECONDS,
)

_MEMORY_LIMIT = f"the limit of {MAX_MEMORY_MEGABYTES} MB of memory"
_TIME_LIMIT = f"the limit of {CPU_TIMEOUT_SECONDS} s of processor time"
_EXIT_MESSAGES = {
    EXIT_OUT_OF_MEMORY: f"reading the PDF went over {_MEMORY_LIMIT}",
    EXIT_TIMEOUT: f"reading the PDF went over {_TIME_LIMIT}",
}
_CRASH_MESSAGE = f"the PDF stopped its reader: it is damaged, or over {_MEMORY_LIMIT}"

# A thread removes a worker from this list while it uses it.
_idle_workers: list[Worker] = []
if hasattr(os, "register_at_fork"):
    # A forked child must not use its parent's workers.
    os.register_at_fork(after_in_child=_idle_workers.clear)


def parse_in_subprocess(data: bytes) -> Paper:
    """Parses the PDF `data`. Raises ValueError if it is unreadable or exceeds a limit."""
    worker = acquire_worker(_idle_workers, is_isolated=True)
    try:
        worker.send_request(partial(_parse_with_limits, CPU_TIMEOUT_SECONDS), data)
        reply = worker.receive_reply()
    except BaseException:
        worker.stop_process()
        raise
    if reply.exit_code is not None:
        raise ValueError(_EXIT_MESSAGES.get(reply.exit_code, _CRASH_MESSAGE))
    _idle_workers.append(worker)
    if reply.error:
        raise reply.error
    return reply.value


@atexit.register
def _stop_idle_workers() -> None:
    while _idle_workers:
        _idle_workers.pop().stop_process()


def _parse_with_limits(cpu_timeout: int, data: bytes) -> Paper:
    """Runs in the worker. The monitor thread runs during PDFium calls, which release the GIL."""
    process, is_done = psutil.Process(), threading.Event()
    max_bytes = process.memory_info().rss + MAX_MEMORY_MEGABYTES * 10**6
    deadline = time.process_time() + cpu_timeout

    def monitor_usage() -> None:
        while not is_done.wait(0.03):
            if process.memory_info().rss > max_bytes:
                os._exit(EXIT_OUT_OF_MEMORY)
            if time.process_time() > deadline:
                os._exit(EXIT_TIMEOUT)

    _set_resource_limits()
    threading.Thread(target=monitor_usage, daemon=True).start()
    faulthandler.dump_traceback_later(WALL_TIMEOUT_SECONDS, exit=True)
    try:
        from .paper import parse_pdf

        return parse_pdf(data)
    except MemoryError:
        os._exit(EXIT_OUT_OF_MEMORY)
    except ValueError as error:
        raise ValueError(str(error)) from None  # a subclass may not unpickle
    except Exception as error:
        raise ValueError(f"the PDF could not be read ({type(error).__name__}: {error})") from None
    finally:
        is_done.set()
        faulthandler.cancel_dump_traceback_later()


def _set_resource_limits() -> None:
    """Bounds memory between two polls of the monitor thread, on systems that enforce rlimits."""
    if sys.platform == "win32":
        return
    import resource

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    max_bytes = 3 * MAX_MEMORY_MEGABYTES * 10**6
    soft_limit, hard_limit = resource.getrlimit(resource.RLIMIT_DATA)
    if soft_limit == resource.RLIM_INFINITY or soft_limit > max_bytes:
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_DATA, (max_bytes, hard_limit))
