"""Running many mutants on many tests, on all cores, with the cost counted in steps.

A streak, which runs many tests in one process, only predicts what a mutant does. Everything that an
audit reports is confirmed by a real run.
"""

import ast
import math
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from itertools import chain
from typing import Literal, NamedTuple, TypeVar

from .._core.verdicts import Test
from .._hints.experiments import STEPS_FOR_A_RUN, ExperimentRunner, Result
from .._hunt.probing import Prober
from .._mutation.mutants import Mutant, Site
from .._mutation.tracing import Experiment, Instrumented, Trace
from .._sandbox.runners import hosted
from .subject import Judged, Subject

Item = TypeVar("Item")
Progress = Callable[[int, int], object]
Outcome = Literal["right", "wrong", "broken", "endless"]

# The cost of each operation, in steps. A step takes about a tenth of a microsecond.
STEPS_FOR_A_FORK = 25_000
_STEPS_FOR_A_HOST, _STEPS_FOR_A_SUITE, _STEPS_FOR_A_TIME_OUT = 100_000, 400_000, 5_000_000
_STEPS_FOR_A_FILE, _STEPS_FOR_A_BYTE = 1_500, 8  # to import a file, and to compile a byte
_MOST_TRACED_STEPS = 400_000  # a streak has no time for a longer run
_STEPS_IN_A_CHUNK = 1_000_000
_MUTANTS_AT_ONCE, _MARKED_AT_ONCE = 200, 8
_MOST_SECONDS = 300  # a backstop for work whose steps are not counted


class Tripwire(Mutant):
    """A mutant that ends the process at a statement, and so fails only the tests that run it."""


def tripwire(number: int, site: Site) -> Tripwire:
    return Tripwire(number, site, ast.parse("__import__('os').abort()").body[0], is_likely=True)


class Failures(NamedTuple):
    first: dict[Mutant, Test]
    """The first failed test of each mutant that failed one."""
    passed: list[Mutant]
    """The mutants that failed none of the tests that they were run on."""
    is_whole: bool
    """False if the budget ran out."""


class _UnbudgetedRunner(ExperimentRunner):
    """An experiment runner with no budget of its own, since the audit keeps one."""

    @property
    def can_run(self) -> bool:
        return True


class MutantRunner:
    def __init__(self, subject: Subject, pool: Executor) -> None:
        self._subject, self._pool = subject, pool
        self._files = subject.assignment.as_run(subject.solution.files)
        self._steps_for_imports = _STEPS_FOR_A_FILE * (len(subject.code) - 1)
        self._steps_for_compiling = _STEPS_FOR_A_BYTE * sum(map(len, subject.code.values()))
        self._plain_code = subject.instrumenter.instrument()
        self._deadline = time.monotonic() + _MOST_SECONDS
        self._outcomes: dict[tuple[Mutant, Test], Outcome] = {}
        self._stuck: set[Mutant] = set()
        self.traces: dict[Test, Trace] = {}
        """The solution's trace for each test that it passes in a streak."""
        self.steps = 0

    def budget(self, steps: int) -> Callable[[], float]:
        """Return a function that gives how many of these steps are left."""
        end = self.steps + steps
        return lambda: max(end - self.steps, 0) if time.monotonic() < self._deadline else 0

    def trace(self, tests: Iterable[Test]) -> None:
        wanted = [Experiment(t, 0, _MOST_TRACED_STEPS) for t in tests if t not in self.traces]
        for (test, *_), result in self._results(self._plain_code, wanted).items():
            if not result.faults:
                self.traces[test] = result.trace

    def reaches(self, test: Test, mutant: Mutant) -> bool:
        trace = self.traces.get(test)
        return bool(trace and trace.counts[mutant.site.place])

    def first_failures(
        self,
        mutants: Sequence[Mutant],
        tests_for: Callable[[Mutant], Iterable[Test]],
        steps: int,
        progress: Progress = lambda done, total: None,
    ) -> Failures:
        """Run each mutant until it fails, in rounds of doubling length, so that all get a turn."""
        left, first, length = self.budget(steps), dict[Mutant, Test](), 1
        waiting = {m: [t for t in tests_for(m) if self.reaches(t, m)] for m in mutants}
        while (waiting := {m: tests for m, tests in waiting.items() if tests}) and left():
            progress(len(mutants) - len(waiting), len(mutants))
            usual = sum(self.cost(tests[0]) for tests in waiting.values())
            length = max(min(length, int(left() // usual)), 1)
            for mutant, failed in self.failures({m: waiting[m][:length] for m in waiting}).items():
                first.update((mutant, test) for test in failed[:1])
                is_over = failed or mutant in self._stuck
                waiting[mutant] = [] if is_over else waiting[mutant][length:]
            length *= 2
        return Failures(first, [m for m in mutants if m not in first], not waiting)

    def failures(self, plan: Mapping[Mutant, Sequence[Test]]) -> dict[Mutant, list[Test]]:
        """Return, for each mutant, the tests in its plan that it fails."""
        plan = {m: [test for test in tests if self.reaches(test, m)] for m, tests in plan.items()}
        unknown = {
            mutant: [test for test in tests if (mutant, test) not in self._outcomes]
            for mutant, tests in plan.items()
            if not isinstance(mutant, Tripwire) and mutant not in self._stuck
        }
        for batch in batches([mutant for mutant in unknown if unknown[mutant]], _MUTANTS_AT_ONCE):
            wanted = {self._experiment(m, test): m for m in batch for test in unknown[m]}
            results = self._results(self._subject.instrumenter.instrument(batch), list(wanted))
            for experiment, mutant in wanted.items():
                self._outcomes[mutant, experiment.test] = _outcome(results.get(experiment))
                if experiment not in results:  # the mutant is too slow to be given more tests
                    self._stuck.add(mutant)
        return {
            mutant: [test for test in tests if self._is_known_to_fail(mutant, test)]
            for mutant, tests in plan.items()
        }

    def _is_known_to_fail(self, mutant: Mutant, test: Test) -> bool:
        outcome = self._outcomes.get((mutant, test), "right")
        return outcome != "right" or isinstance(mutant, Tripwire)

    def with_outcome(
        self, outcome: Outcome, mutants: Sequence[Mutant], tests: Sequence[Test]
    ) -> list[tuple[Mutant, Test]]:
        """Return each pair of a mutant and a test that it fails with this outcome."""
        failures = self.failures(dict.fromkeys(mutants, tests))
        pairs = ((mutant, test) for mutant in mutants for test in failures[mutant])
        return [pair for pair in pairs if self._outcomes.get(pair) == outcome]

    def really_run(
        self,
        plan: Mapping[Mutant, Sequence[Test]],
        steps: int,
        progress: Progress = lambda done, total: None,
    ) -> dict[Mutant, Judged | None]:
        """Run each mutant's source as marking does, and return its first failure or `None`.

        Mutants that the budget does not reach are left out.
        """
        subject, left, found = self._subject, self.budget(steps), dict[Mutant, Judged | None]()
        for batch in batches(list(plan), _MARKED_AT_ONCE):
            if not left():
                break
            sources, tests = [subject.files_with(m) for m in batch], [plan[m] for m in batch]
            failures = self._pool.map(subject.first_failure, sources, tests)
            found.update(zip(batch, failures, strict=True))
            self.steps += sum(self._real_cost(plan[mutant], found[mutant]) for mutant in batch)
            progress(len(found), len(plan))
        return found

    def _real_cost(self, tests: Sequence[Test], failure: Judged | None) -> int:
        tests = tests[: tests.index(failure.test) + 1] if failure else tests
        suites = {test.rules.suite.file for test in tests if test.rules.suite}
        cost = _STEPS_FOR_A_HOST + _STEPS_FOR_A_SUITE * len(suites)
        for test in (test for test in tests if not test.rules.suite):
            cost += STEPS_FOR_A_FORK + self.cost(test) + self._steps_for_compiling
        return cost + _STEPS_FOR_A_TIME_OUT * bool(failure and failure.observation.timed_out)

    def cost(self, test: Test) -> int:
        steps = self.traces[test].steps if test in self.traces else _MOST_TRACED_STEPS
        return STEPS_FOR_A_RUN + self._steps_for_imports + steps

    def _experiment(self, mutant: Mutant, test: Test) -> Experiment:
        return Experiment(test, mutant.number, 3 * self.traces[test].steps + 1_000)

    def _results(self, code: Instrumented, wanted: list[Experiment]) -> dict[Experiment, Result]:
        def run_chunk(chunk: list[Experiment]) -> tuple[dict[Experiment, Result], int]:
            with hosted(self._subject.setup, self._files) as run:
                runner = _UnbudgetedRunner(Prober(self._subject.assignment, [run], ""), math.inf)
                return runner.results(code, chunk), runner.steps

        known = (self.cost(e.test) if e.mutant else STEPS_FOR_A_FORK for e in wanted)
        count = math.ceil(sum(known) / _STEPS_IN_A_CHUNK)
        chunks = [wanted[start::count] for start in range(min(count, len(wanted)))]
        answers = list(self._pool.map(run_chunk, chunks))
        self.steps += sum(steps for _, steps in answers) + self._steps_for_imports * len(wanted)
        return dict(chain.from_iterable(results.items() for results, _ in answers))


def _outcome(result: Result | None) -> Outcome:
    if result and result.trace.observation.timed_out:
        return "endless"
    if not (result and result.has_answered):
        return "broken"
    return "wrong" if result.faults else "right"


def batches(items: Sequence[Item], size: int) -> Iterator[Sequence[Item]]:
    return (items[start : start + size] for start in range(0, len(items), size))
