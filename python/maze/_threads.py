"""A lazy, ordered `map` that runs on threads. The core's own threads count towards `jobs` too."""

import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from itertools import chain, islice
from queue import SimpleQueue
from threading import Thread
from typing import TypeVar

from mazemark_common import cores

from ._backend import core

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


@contextmanager
def threads_at_most(jobs: int | None) -> Iterator[None]:
    """Limit the number of threads in each analysis that the calling thread starts."""
    before = core.limit_threads(jobs and min(jobs, cores()))
    try:
        yield
    finally:
        core.limit_threads(before)


def in_order(
    work: Callable[[Item], Outcome], items: Iterable[Item], jobs: int | None
) -> Iterator[Outcome]:
    """Return `map(work, items)`, run on `jobs` threads, reading only a few items ahead."""
    if jobs is not None and jobs < 1:
        raise ValueError(f"jobs must be at least 1, not {jobs}")
    return _in_order(work, items, min(int(jobs or cores()), sys.maxsize))


def _in_order(
    work: Callable[[Item], Outcome], items: Iterable[Item], jobs: int
) -> Iterator[Outcome]:
    # Not a ThreadPoolExecutor: Python waits for its threads at exit, so Ctrl-C could not end a
    # program while one of them reads a pipe or analyses a huge maze.
    tasks: SimpleQueue[tuple[Future[Outcome], Item] | None] = SimpleQueue()

    # If there are fewer items than jobs, the spare threads help to analyse each item.
    items = iter(items)
    first_items = list(islice(items, jobs))

    def serve() -> None:
        core.limit_threads(max(1, min(jobs, cores()) // len(first_items)))
        for future, item in iter(tasks.get, None):
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(work(item))
                except BaseException as error:
                    future.set_exception(error)

    pending: deque[Future[Outcome]] = deque()
    threads = 0
    owner = os.getpid()

    def oldest() -> Outcome:
        if os.getpid() != owner:
            raise RuntimeError("this iterator was started before a fork; make a new one here")
        return _result(pending.popleft())

    try:
        for item in chain(first_items, items):
            if threads < jobs:
                Thread(target=serve, daemon=True).start()
                threads += 1
            pending.append(Future())
            tasks.put((pending[-1], item))
            if len(pending) > 3 * jobs:
                yield oldest()
        while pending:
            yield oldest()
    finally:
        if os.getpid() == owner:  # after a fork, a lost thread may hold a future's lock for ever
            for future in pending:
                future.cancel()
            for _ in range(threads):
                tasks.put(None)


def _result(future: Future[Outcome]) -> Outcome:
    # Ctrl-C does not always interrupt a wait: it may reach another thread, or arrive too early.
    while not future.done():
        wait([future], timeout=0.05)
    return future.result()
