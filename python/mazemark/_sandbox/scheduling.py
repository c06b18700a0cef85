"""Keep an executor fed with jobs, and hand on each result as it comes."""

import logging
from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from typing import Any, NamedTuple

from .._util.errors import GraderError

_log = logging.getLogger(__name__)


class Job(NamedTuple):
    work: Callable[[], Any]
    """The function to run on a worker, which may be on another machine."""
    done: Callable[[Any], object]
    failed: Callable[[str], object]
    """Called with the reason if the job cannot be done. A submission's own failure is a result."""


def run_jobs(
    jobs: Iterable[Job | None], executor: Executor, window: int, meanwhile: Callable[[], object]
) -> None:
    """Run the jobs, at most `window` at once, so that memory does not grow with the class.

    The next job is taken from `jobs` only when there is room for it. A `None` in place of a job
    means that there is nothing to start until another result arrives.
    """
    running: dict[Future[Any], Job] = {}

    def collect() -> None:
        meanwhile()
        # With a timeout, since Ctrl-C does not always break a wait.
        for future in wait(running, 0.1, FIRST_COMPLETED).done:
            job = running.pop(future)
            try:
                result = future.result()
            except BrokenExecutor as error:
                raise GraderError(f"marking has stopped: {error}") from error
            except GraderError as error:
                _log.debug("A job could not be done", exc_info=True)
                job.failed(str(error))
            except Exception as error:
                _log.exception("A job met a fault of the grader's own")
                job.failed(f"a fault of the grader's own, {error!r}, whose traceback is in the log")
            else:
                job.done(result)

    try:
        for job in jobs:
            if job:
                running[executor.submit(job.work)] = job
            else:
                collect()
            while len(running) >= window:
                collect()
        while running:
            collect()
    finally:
        for future in running:
            future.cancel()
