"""Marking one submission alone, for `check`, `hunt` and the autograder.

The submission gets its own gradebook, so it is marked by the same steps as a class.
"""

import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace

from .._core.runs import Files, Observation, Run, Trial
from .._core.verdicts import IMPORT_TEST, Finding
from .._intake.hand_in import HandIn
from .._marks.rules import Row
from .._rescue.runner import Task
from .._rescue.search import Found, find_mend, open_tests
from .._sandbox import runners
from .._sandbox.jobs import observations
from .._store.evidence import Evidence
from .._store.record import Record, Submission
from .._util.errors import GraderError
from .graded import Graded


class OutOfTimeError(Exception):
    """The deadline has passed."""


class SingleRun:
    def __init__(
        self,
        record: Record,
        evidence: Evidence,
        hand_in: HandIn,
        deadline: float = math.inf,
        memory_mb: int | None = None,
    ) -> None:
        """Prepare to run the tests in `record`. `memory_mb` may lower their memory limit."""
        self._key = evidence.add_files(hand_in.files) if hand_in.files else 0
        flags, note, is_unreadable = "\n".join(hand_in.flags), hand_in.note, hand_in.is_unreadable
        only = Submission(
            "", files=self._key or None, flags=flags, note=note, is_unreadable=is_unreadable
        )
        record = Record(record.settings, record.cases, record.tests, [only])
        self.graded = graded = Graded(record, evidence, may_add=False)
        self.hand_in, self.files, self._deadline = hand_in, hand_in.files or {}, deadline
        limits = graded.setup.limits
        limits = replace(limits, memory_mb=min(limits.memory_mb, memory_mb or limits.memory_mb))
        self.setup = replace(graded.setup, limits=limits)
        self.waiting = dict(graded.trials) if self._key else {}
        """The trials that are still to be run, by key."""

    @property
    def row(self) -> Row:
        """The submission's mark so far."""
        [row] = self.graded.rows_so_far(set())
        return row

    def test(self, after_each: Callable[[Observation], object] = lambda observation: None) -> None:
        """Run the tests. A test counts as failed until it has been run."""
        if not self.waiting:
            return
        evidence, waiting = self.graded.evidence, dict(self.waiting)
        unrun = {
            key: Observation("exit" if trial == IMPORT_TEST.trial else "cut short")
            for key, trial in waiting.items()
        }
        evidence.add_observations(self._key, unrun)
        with self.hosted() as run:
            fresh = self.graded.record.settings.fresh
            seen = observations(run, self.setup.limits, list(waiting.values()), fresh=fresh)
            for key, observation in zip(waiting, seen, strict=True):
                evidence.add_observations(self._key, {key: observation})
                del self.waiting[key]
                after_each(observation)

    def add_findings(self, findings: list[Finding]) -> None:
        self.graded.evidence.add_hunt(self._key, self.graded.hunt_key, findings)

    def mend(self) -> "tuple[Found, SingleRun] | None":
        """Return the mend that a rescue would offer and its tested run, or `None` if none helps."""
        graded, row = self.graded, self.row
        if all(map(all, row.passed)):
            return None
        task = Task(graded.tests, open_tests(graded.assignment, graded.tests))
        seen = graded.observations(self._key)
        if not (found := find_mend(graded.assignment, self.setup, task, self.files, seen)):
            return None
        mended = SingleRun(graded.record, graded.evidence, self.hand_in._replace(files=found.files))
        mended.test()
        return (found, mended) if (mended.row.mark or 0) > (row.mark or 0) else None

    @property
    def files_as_run(self) -> Files:
        return self.graded.assignment.as_run(self.files)

    @contextmanager
    def hosted(self) -> Iterator[Run]:
        """Yield a function that runs the files, and raises `OutOfTimeError` at the deadline."""
        seconds = min(self._deadline - time.monotonic(), threading.TIMEOUT_MAX)
        timer = threading.Timer(seconds, runners.stop, [self.setup])

        def run_in_time(trial: Trial, seconds: float, *, fresh: bool = False) -> Observation:
            try:
                if time.monotonic() < self._deadline:
                    return run(trial, seconds, fresh=fresh)
            except GraderError:
                if time.monotonic() < self._deadline:
                    raise
            raise OutOfTimeError

        with runners.hosted(self.setup, self.files_as_run) as run:
            timer.start()
            try:
                yield run_in_time
            finally:
                timer.cancel()
