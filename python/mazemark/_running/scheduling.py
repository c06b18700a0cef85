"""Keeping an executor fed, and storing each result as it comes."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from typing import NamedTuple

from .._errors import GraderError
from .._gradebook.store import Store


class Job(NamedTuple):
    files: int
    questions: Sequence[bytes]
    work: Callable[[], Sequence[object]]
    """Gives a result for each question."""


def run_jobs(
    jobs: Iterable[Job | None],
    executor: Executor,
    window: int,
    store: Store,
    advance: Callable[[], object],
) -> dict[int, str]:
    """Returns, by files, why a job could not be done. `None` stands for a job done before.

    At most `window` jobs are held at once, so that memory does not grow with the cohort.
    """
    running: dict[Future[Sequence[object]], Job] = {}
    failures: dict[int, str] = {}

    def collect() -> None:
        # With a timeout, since Ctrl-C does not always break a wait.
        for future in wait(running, 0.1, FIRST_COMPLETED).done:
            job = running.pop(future)
            try:
                results = future.result()
            except BrokenExecutor as error:
                raise GraderError(f"marking has stopped: {error}") from error
            except Exception as error:  # not the submission's: all that it does is an observation
                failures[job.files] = str(error) or type(error).__name__
            else:
                store.record(job.files, zip(job.questions, results, strict=True))
            advance()

    try:
        for job in jobs:
            if job is None:
                advance()
                continue
            while len(running) >= window:
                collect()
            running[executor.submit(job.work)] = job
        while running:
            collect()
    finally:
        for future in running:
            future.cancel()
    return failures
