"""The jobs that run a class's tests.

A submission's first job runs them all, unless it proves slow. It is then put off, and each test
that is left becomes a job of its own. Its observations are stored together, once all are final, so
a run that is interrupted counts time-outs in a row as any other does.
"""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from typing import NamedTuple

from .._core.runs import Files, Observation
from .._sandbox.jobs import observe_one, observe_while_quick
from .._sandbox.scheduling import Job
from .._sandbox.time_limits import Agenda, Turn
from .graded import Graded


class _Unfinished(NamedTuple):
    trials: list[int]
    agenda: Agenda[int]
    """Its results are the ids of observations, so that a slow class takes little memory."""


class Testing:
    def __init__(
        self,
        graded: Graded,
        environment: str,
        advance: Callable[[int], object],
        fail: Callable[[int, str], object],
    ) -> None:
        """`advance` is told of each set of files that is done with, even if `fail` was too."""
        self._graded, self._advance, self._fail = graded, advance, fail
        self._environment, self._fresh = environment, graded.record.settings.fresh
        self._unfinished: dict[int, _Unfinished] = {}
        self._files = lru_cache(4)(self._read_files)

    def first_job(self, key: int, trials: list[int], *, in_full: bool) -> Job:
        agenda = Agenda[int](len(trials), self._graded.setup.limits, in_full=in_full)
        self._unfinished[key] = _Unfinished(trials, agenda)

        def observed(observations: list[Observation]) -> None:
            for observation in observations:
                turn = agenda.take()
                assert turn  # since the worker kept the same agenda
                self._record(key, turn, observation)

        work = partial(
            observe_while_quick,
            setup=self._graded.setup,
            digest=self._environment,
            files=self._files(key),
            trials=[self._graded.trials[trial] for trial in trials],
            fresh=self._fresh,
            in_full=in_full,
        )
        return Job(work, observed, partial(self._abandon, key))

    def pending(self) -> set[int]:
        return set(self._unfinished)

    def slow_jobs(self, *, may_speculate: bool) -> Iterator[Job | None]:
        """A test that may have to be run again goes only to a worker with nothing else to do."""
        while self._unfinished:
            job = self._next_job(may_speculate=False)
            yield job or (self._next_job(may_speculate=True) if may_speculate else None)

    def _next_job(self, *, may_speculate: bool) -> Job | None:
        for key, (trials, agenda) in self._unfinished.items():
            if turn := agenda.take(may_speculate=may_speculate):
                work = partial(
                    observe_one,
                    setup=self._graded.setup,
                    digest=self._environment,
                    files=self._files(key),
                    trial=self._graded.trials[trials[turn.number]],
                    fresh=self._fresh,
                    is_short=turn.is_short,
                )
                return Job(work, partial(self._record, key, turn), partial(self._abandon, key))
        return None

    def _record(self, key: int, turn: Turn, observation: Observation) -> None:
        if key not in self._unfinished:
            return
        evidence, (trials, agenda) = self._graded.evidence, self._unfinished[key]
        agenda.record(turn, evidence.put_observation(observation), timed_out=observation.timed_out)
        if agenda.is_done:
            del self._unfinished[key]
            evidence.link_observations(key, dict(zip(trials, agenda.results, strict=True)))
            self._advance(key)

    def _abandon(self, key: int, why: str) -> None:
        if self._unfinished.pop(key, None):
            self._fail(key, why)
            self._advance(key)

    def _read_files(self, key: int) -> Files:
        return self._graded.assignment.as_run(self._graded.evidence.files(key))
