"""Maps a function over a stream of items in worker processes, and reports worker exits."""

import os
from collections.abc import Callable, Iterable, Iterator
from multiprocessing.connection import wait
from typing import Any, NoReturn, TypeVar

from ..runtime.worker_process import POLL_SECONDS, Reply, Worker, acquire_worker

T = TypeVar("T")


def count_available_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _raise_worker_exit(item: object, cause: str) -> NoReturn:
    raise ChildProcessError(f"A worker process {cause}. It may have run out of memory.")


class WorkerPool:
    """Up to `size` single-threaded processes; by default, one for each available core."""

    def __init__(self, size: int | None = None) -> None:
        self._size = size or count_available_cores()
        self._idle_workers: list[Worker] = []
        self._workers: set[Worker] = set()

    def __enter__(self) -> "WorkerPool":
        return self

    def __exit__(self, *_: object) -> None:
        while self._workers:
            self._workers.pop().stop_process()

    def map_items(
        self,
        function: Callable[[Any], T],
        items: Iterable[Any],
        *,
        on_worker_exit: Callable[[Any, str], T] = _raise_worker_exit,
    ) -> Iterator[T]:
        """Yields `function(item)` in input order, with bounded read-ahead.

        If a worker exits, `on_worker_exit(item, cause)` replaces the result of its item.
        """
        indexed_items = enumerate(items)
        pending = next(indexed_items, None)
        busy: dict[Worker, tuple[int, Any]] = {}
        finished: dict[int, tuple[Any, Reply]] = {}
        next_index = 0
        try:
            while pending or busy or finished:
                if pending and len(busy) < self._size and len(finished) < 4 * self._size:
                    self._workers.add(worker := acquire_worker(self._idle_workers))
                    busy[worker] = pending
                    worker.send_request(function, pending[1])
                    pending = next(indexed_items, None)
                elif next_index in finished:
                    item, (value, error, exit_code) = finished.pop(next_index)
                    next_index += 1
                    if error:
                        raise error
                    if exit_code is not None:
                        value = on_worker_exit(item, _format_exit_code(exit_code))
                    yield value
                else:
                    readable = wait([worker.connection for worker in busy], POLL_SECONDS)
                    for worker, (index, item) in list(busy.items()):
                        if worker.connection in readable or worker.exit_code is not None:
                            finished[index] = item, worker.receive_reply()
                            del busy[worker]
                            self._release_worker(worker)
        finally:
            for worker in busy:
                worker.stop_process()
                self._release_worker(worker)

    def _release_worker(self, worker: Worker) -> None:
        if worker.exit_code is None:
            self._idle_workers.append(worker)
        else:
            worker.stop_process()
            self._workers.discard(worker)


def _format_exit_code(code: int) -> str:
    return f"was ended by signal {-code}" if code < 0 else f"exited with status {code}"
