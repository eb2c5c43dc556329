"""A child process that runs one function call at a time, and exits when its parent does.

Each worker has its own connection, so an exit identifies the item that caused it. It cannot leave
a shared queue locked or partly written, which is how the standard library's pools hang.
"""

import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from ctypes import c_bool
from typing import IO, Any, NamedTuple

# Descendants can keep a pipe open after its owner exits, so process status is polled as well.
POLL_SECONDS = 0.5
_START_FAILURE = (
    "A worker process failed while it imported the main script. With jobs > 1, run a script from "
    'a file and put its calls under `if __name__ == "__main__":`, or else use jobs=1.'
)
# The parent's `sys.path` locates this package, however the parent located it.
_BOOTSTRAP = f"import sys; sys.path[:] = sys.argv[2:]; import {__name__} as m; m._serve_stdio()"


class Reply(NamedTuple):
    """The return value of a call, its exception, or the exit code of the worker that ran it."""

    value: Any = None
    error: Exception | None = None
    exit_code: int | None = None


class Worker:
    """Starts through `multiprocessing`, so that a forked worker inherits loaded models.

    With `is_isolated`, it is a new interpreter that does not import the main script or torch.
    """

    def __init__(self, *, is_isolated: bool = False) -> None:
        self.connection: Any
        self._process: Any
        self._has_started: Any = c_bool(is_isolated)
        if is_isolated:
            self._process = subprocess.Popen(
                [sys.executable, "-c", _BOOTSTRAP, str(os.getpid()), *map(str, sys.path)],
                bufsize=0,  # a forked child would inherit a buffer and its lock
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                start_new_session=True,  # the parent handles Ctrl-C
            )
            self.connection = _StreamConnection(self._process.stdout, self._process.stdin)
            return
        self.connection, child_connection = multiprocessing.Pipe()
        self._has_started = multiprocessing.RawValue(c_bool, False)
        arguments = (child_connection, os.getpid(), self._has_started)
        self._process = multiprocessing.Process(target=_serve_pipe, args=arguments)
        self._process.start()
        child_connection.close()

    @property
    def exit_code(self) -> int | None:
        """None while the process runs; negative if a signal terminated it."""
        process = self._process
        return process.poll() if isinstance(process, subprocess.Popen) else process.exitcode

    def send_request(self, function: Callable[[Any], Any], item: Any) -> None:
        with suppress(OSError):  # `receive_reply` reports the exit
            self.connection.send((function, item))

    def receive_reply(self) -> Reply:
        """Blocks until the call finishes or the worker exits."""
        with suppress(EOFError, OSError, pickle.UnpicklingError):
            if self.exit_code is None or self.connection.poll():
                return self.connection.recv()
        self.stop_process()
        # No item caused this exit, and a new worker would fail in the same way.
        if (self.exit_code or 0) > 0 and not self._has_started.value:
            return Reply(error=ChildProcessError(_START_FAILURE))
        return Reply(exit_code=self.exit_code)

    def stop_process(self) -> None:
        self._process.kill()
        while self.exit_code is None:
            time.sleep(0.002)
        self.connection.close()


def acquire_worker(idle_workers: list[Worker], *, is_isolated: bool = False) -> Worker:
    """Removes a running worker from `idle_workers`, or starts a new one. Thread-safe."""
    with suppress(IndexError):
        while (worker := idle_workers.pop()).exit_code is not None:
            worker.stop_process()
        return worker
    return Worker(is_isolated=is_isolated)


class _StreamConnection(NamedTuple):
    """The interface of a `multiprocessing` connection, over two unbuffered pipes."""

    reader: IO[bytes]
    writer: IO[bytes]

    def send(self, message: object) -> None:
        with open(self.writer.fileno(), "wb", closefd=False) as stream:
            pickle.dump(message, stream)

    def recv(self) -> Any:
        with open(self.reader.fileno(), "rb", closefd=False) as stream:
            return pickle.load(stream)

    def poll(self) -> bool:
        return True  # `recv` cannot block after an exit: an isolated worker has no children

    def close(self) -> None:
        self.reader.close()
        self.writer.close()


def _serve_stdio() -> None:
    connection = _StreamConnection(sys.stdin.buffer, os.fdopen(os.dup(1), "wb", 0))
    os.dup2(2, 1)  # output of libraries must not corrupt the replies
    _serve_requests(connection, int(sys.argv[1]))


def _serve_pipe(connection: Any, parent_pid: int, has_started: Any) -> None:
    has_started.value = True
    # Ctrl-C reaches the whole process group, and the parent handles it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    with suppress(ImportError):  # only training needs torch
        import torch

        torch.set_num_threads(1)
    _serve_requests(connection, parent_pid)


def _serve_requests(connection: Any, parent_pid: int) -> None:
    import psutil

    def exit_with_parent() -> None:
        with suppress(psutil.NoSuchProcess):
            parent = psutil.Process(parent_pid)
            while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
                time.sleep(POLL_SECONDS)
        os._exit(1)

    threading.Thread(target=exit_with_parent, daemon=True).start()
    with suppress(EOFError, ConnectionError):
        while True:
            connection.send(_call_function(*connection.recv()))


def _call_function(function: Callable[[Any], Any], item: Any) -> Reply:
    try:
        return Reply(function(item))
    except Exception as error:
        error.add_note(f"In a worker process:\n{traceback.format_exc()}")
        return Reply(error=error)
