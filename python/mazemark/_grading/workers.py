"""The pool of workers that runs the tests."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from typing import NamedTuple, TypeVar

from mazemark_common import cores

from .._util.errors import GraderError

Answer = TypeVar("Answer")

_OTHER_EXECUTORS_JOBS = 32


class Workers(NamedTuple):
    executor: Executor
    threads: int | None
    """The number of jobs that the executor runs at once, if it is known."""

    def ask(self, question: Callable[..., Answer], *arguments: object) -> Answer:
        """Call a function on a worker, and wait for its result."""
        return self.executor.submit(question, *arguments).result()

    @property
    def window(self) -> int:
        """The number of jobs to keep submitted, so that no worker waits for its next job."""
        return 2 * (self.threads or _OTHER_EXECUTORS_JOBS)


@contextmanager
def workers_for(executor: Executor | None, jobs: int | None) -> Iterator[Workers]:
    if jobs is not None and jobs < 1:
        raise GraderError(f"jobs must be at least 1, not {jobs}")
    if executor:
        yield Workers(executor, jobs)
        return
    with ThreadPoolExecutor(jobs or cores()) as pool:
        yield Workers(pool, jobs or cores())
