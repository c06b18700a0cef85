"""Make the jobs that run a class's tests.

A submission's first job runs all its tests, unless it proves slow. It is then postponed, and each
remaining test becomes a separate job. Its observations are stored together, once all are final, so
an interrupted run counts consecutive time-outs just as any other run does. A suite's tests share
one process, so with suites a slow submission gets one further job, which runs them all.
"""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from typing import Any, NamedTuple

from .._core.runs import Files, Observation
from .._sandbox.jobs import observe, observe_one, observe_while_quick
from .._sandbox.scheduling import Job
from .._sandbox.time_limits import Schedule, ScheduledTest
from .graded import Graded


class _Unfinished(NamedTuple):
    trials: list[int]
    schedule: Schedule[int]
    """The tests' schedule. Its results are ids of observations, to save memory."""
    in_full: bool


class Testing:
    def __init__(
        self,
        graded: Graded,
        environment: str,
        advance: Callable[[int], object],
        fail: Callable[[int, str], object],
    ) -> None:
        """Set up the jobs. `advance` is called as each set of files ends, even after `fail`."""
        self._graded, self._advance, self._fail = graded, advance, fail
        self._digest, self._fresh = environment, graded.record.settings.fresh
        self._has_suites = any(trial.step for trial in graded.trials.values())
        self._unfinished: dict[int, _Unfinished] = {}
        self._files = lru_cache(4)(self._read_files)

    def first_job(self, key: int, trials: list[int], *, in_full: bool) -> Job:
        schedule = Schedule[int](len(trials), self._graded.setup.limits, in_full=in_full)
        self._unfinished[key] = _Unfinished(trials, schedule, in_full)
        return self._job_for_all(key, observe_while_quick)

    def pending(self) -> set[int]:
        return set(self._unfinished)

    def slow_jobs(self, *, may_speculate: bool) -> Iterator[Job | None]:
        """Yield a job for each remaining test.

        One that may need a rerun waits for an idle worker.
        """
        if self._has_suites:
            yield from (self._job_for_all(key, observe) for key in list(self._unfinished))
            return
        while self._unfinished:
            job = self._next_job(may_speculate=False)
            yield job or (self._next_job(may_speculate=True) if may_speculate else None)

    def _job_for_all(self, key: int, work: Callable[..., list[Observation]]) -> Job:
        trials, schedule, in_full = self._unfinished[key]

        def observed(observations: list[Observation]) -> None:
            if self._has_suites and len(observations) < len(trials):
                return
            for observation in observations:
                test = schedule.take()
                assert test  # since the worker kept the same schedule
                self._record(key, test, observation)

        to_run = [self._graded.trials[trial] for trial in trials]
        return self._job(key, partial(work, trials=to_run, in_full=in_full), observed)

    def _next_job(self, *, may_speculate: bool) -> Job | None:
        for key, (trials, schedule, _) in self._unfinished.items():
            if test := schedule.take(may_speculate=may_speculate):
                trial = self._graded.trials[trials[test.number]]
                work = partial(observe_one, trial=trial, is_short=test.is_short)
                return self._job(key, work, partial(self._record, key, test))
        return None

    def _job(self, key: int, run: Callable[..., object], done: Callable[[Any], object]) -> Job:
        setup, files = self._graded.setup, self._files(key)
        work = partial(run, setup=setup, digest=self._digest, files=files, fresh=self._fresh)
        return Job(work, done, partial(self._abandon, key))

    def _record(self, key: int, test: ScheduledTest, observation: Observation) -> None:
        if key not in self._unfinished:
            return
        evidence, (trials, schedule, _) = self._graded.evidence, self._unfinished[key]
        schedule.record(test, evidence.put_observation(observation), ending=observation.ending)
        if schedule.is_done:
            del self._unfinished[key]
            evidence.link_observations(key, dict(zip(trials, schedule.results, strict=True)))
            self._advance(key)

    def _abandon(self, key: int, why: str) -> None:
        if self._unfinished.pop(key, None):
            self._fail(key, why)
            self._advance(key)

    def _read_files(self, key: int) -> Files:
        return self._graded.assignment.as_run(self._graded.evidence.files(key))
