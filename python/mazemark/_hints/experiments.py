"""Run a submission's instrumented code on a hunt's tests, cache the results and count the cost."""

import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from .._core.verdicts import Fault, FaultKind, Passed, Test, Verdict
from .._hunt.probing import Prober
from .._mutation.instrumenting import Instrumenter
from .._mutation.mutants import Mutant
from .._mutation.tracing import Experiment, Instrumented, Trace, trace_streak
from .._util.errors import GraderError

MOST_STEPS = 20_000  # the step limit for an ordinary test
STEPS_FOR_A_RUN = 1_500  # the cost of starting a run and judging it
_STEPS_FOR_BEING_STUCK = 1_200_000
# These limit the time spent where steps are not counted: in libraries, or asleep.
_MOST_STUCK = 4
_MOST_UNFINISHED = 40


class Result(NamedTuple):
    faults: dict[str, Fault]
    """The faults of the run, by key."""
    trace: Trace
    passed: tuple[Passed, ...]

    @property
    def has_answered(self) -> bool:
        """True if the run gave an answer, whether right or wrong."""
        return all(fault.kind is FaultKind.ANSWER for fault in self.faults.values())

    @property
    def never_ends(self) -> bool:
        return self.trace.observation.never_ends


class ExperimentRunner:
    def __init__(self, prober: Prober, deadline: float) -> None:
        self._prober, self._deadline = prober, deadline
        self._results: dict[Experiment, Result | None] = {}
        self._verdicts = defaultdict[Test, dict[str, Verdict]](dict)
        self._stuck = self._unfinished = 0
        self.steps = 0
        """The cost so far in steps, which is the same on any machine."""

    @property
    def can_run(self) -> bool:
        is_too_slow = self._stuck >= _MOST_STUCK or self._unfinished >= _MOST_UNFINISHED
        return not is_too_slow and time.monotonic() < self._deadline

    def results(self, code: Instrumented, wanted: Iterable[Experiment]) -> dict[Experiment, Result]:
        """Return the results of the experiments that can be traced. None is run twice."""
        wanted = list(dict.fromkeys(wanted))
        while self.can_run and (waiting := [key for key in wanted if key not in self._results]):
            self._run(code, waiting)
        return {key: result for key in wanted if (result := self._results.get(key))}

    def _run(self, code: Instrumented, waiting: list[Experiment]) -> None:
        traces, stuck_at = trace_streak(self._prober.setup, self._prober.runs[0], code, waiting)
        for experiment, trace in zip(waiting, traces, strict=False):
            self._results[experiment] = self._judged(experiment.test, trace)
            self.steps += STEPS_FOR_A_RUN + trace.steps
        if len(traces) < len(waiting):
            self._unfinished += 1
        if stuck_at is not None:
            self._results[waiting[stuck_at]] = None
            self._stuck += 1
            self.steps += _STEPS_FOR_BEING_STUCK

    def _judged(self, test: Test, trace: Trace) -> Result | None:
        known, answer = self._verdicts[test], repr(trace.observation)  # most mutants answer alike
        try:
            verdict = known.get(answer) or self._prober.verdict(test, trace.observation)
        except GraderError:  # a lecturer's own `compare` may not cope with a mutant's output
            return None
        known[answer] = verdict
        return Result({fault.key: fault for fault in verdict.faults}, trace, verdict.passed)


class Variant(NamedTuple):
    """The student's code with zero or more cures switched on."""

    instrumenter: Instrumenter
    runner: ExperimentRunner
    code: Instrumented
    cures: tuple[Mutant, ...] = ()

    def with_each(self, cures: Sequence[Mutant]) -> list["Variant"]:
        """Return a variant for each further cure. They are compiled together."""
        code = self.instrument(cures) if cures else self.code
        return [self._replace(code=code, cures=(*self.cures, cure)) for cure in cures]

    def instrument(self, mutants: Sequence[Mutant]) -> Instrumented:
        return self.instrumenter.instrument([*self.cures, *mutants])

    def experiment(self, test: Test, mutant: Mutant | None, most_steps: int) -> Experiment:
        cures = tuple(cure.number for cure in self.cures)
        return Experiment(test, mutant.number if mutant else 0, most_steps, cures)

    def results(self, tests: Iterable[Test], most_steps: int = MOST_STEPS) -> dict[Test, Result]:
        """Return the result of each test that can be traced."""
        wanted = (self.experiment(test, None, most_steps) for test in tests)
        return {key.test: each for key, each in self.runner.results(self.code, wanted).items()}
