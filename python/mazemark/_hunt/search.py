"""Go through an assignment's inputs, and keep the smallest that shows each fault.

Most tests run only in a streak: many to one process, which gives a forecast of each result. A
forked process then runs each test whose forecast shows a new fault or a smaller input for one, and
a sample of the others. If a fork ever contradicts a forecast, the search starts again with a fork
for every test.
"""

import math
import time
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

from .._assignment.assignment import Assignment
from .._core.forecasts import Forecaster
from .._core.runs import Observation
from .._core.verdicts import Finding, Test
from .probing import Findings, Prober

_SLOW_CASES = 3  # after this many slow inputs, any that are as large are skipped
_FIRST_AHEAD, _MOST_AHEAD = 50, 1_000  # tests; wrong code often fails enough of the first few
_MOST_SECONDS_AHEAD = 0.2  # a model can be slow to give the answers


class _Step(NamedTuple):
    number: int
    """The number of the test's input, counted from 1."""
    text: str
    size: int
    test: Test


class _WrongForecastError(Exception):
    """A forecast has proved wrong."""


def search(
    prober: Prober, seed: int, count: int | None, deadline: float, most_failures: float
) -> tuple[list[Finding], int]:
    """Return the smallest finding of each fault, and how many inputs were tried."""
    state = _Search(prober, deadline, most_failures)
    state.run(seed, count)
    return [finding for _, finding in state.smallest.values()], state.tried


def survey(prober: Prober) -> dict[tuple[str, str], Findings]:
    """Try every input within the prober's bounds. Return those not passed, by group and text.

    An input that was skipped, because smaller ones were slow, has no findings.
    """
    state = _Survey(prober, math.inf, math.inf)
    state.run(0, None)
    return state.not_passed


def inputs(assignment: Assignment, seed: int, count: int | None) -> Iterator[str]:
    """Return the hunt's inputs. With no `count`, the sweep follows the first of the others.

    It comes late because larger inputs show more faults.
    """
    ground = assignment.hunting_ground(seed)
    if count is not None:
        return islice(ground, count)
    return chain(islice(ground, 2 * assignment.hunt_size), assignment.sweep(seed), ground)


class _Search:
    def __init__(self, prober: Prober, deadline: float, most_failures: float) -> None:
        self._prober, self._deadline, self._most_failures = prober, deadline, most_failures
        self._forecaster = Forecaster(prober.setup, prober.runs, prober.seconds)
        self.smallest: dict[str, tuple[int, Finding]] = {}
        self.tried = 0

    def run(self, seed: int, count: int | None) -> None:
        try:
            self._go_through(self._inputs(seed, count))
        except _WrongForecastError:
            self._forecaster.give_up()
            self._go_through(self._inputs(seed, count))

    def _inputs(self, seed: int, count: int | None) -> Iterator[str]:
        assignment, bounds = self._prober.assignment, self._prober.bounds
        if not bounds:
            return inputs(assignment, seed, count)
        return islice(sorted(bounds.texts, key=lambda text: (assignment.size(text), text)), count)

    def _go_through(self, texts: Iterator[str]) -> None:
        self._slow_sizes: dict[str, list[int]] = defaultdict(list)
        failures = 0
        for steps, last_number in self._in_chunks(texts):
            tests, sizes = [step.test for step in steps], [step.size for step in steps]
            forecasts = self._forecaster.forecasts(tests, sizes, self._deadline)
            for step, forecast in zip(steps, forecasts, strict=True):
                is_late = forecast is None and time.monotonic() > self._deadline
                if is_late or failures >= self._most_failures:
                    return
                self.tried = max(self.tried, step.number)
                failures += len(self._take(step, forecast))
            self.tried = max(self.tried, last_number)
            if time.monotonic() > self._deadline or failures >= self._most_failures:
                return

    def _in_chunks(self, texts: Iterator[str]) -> Iterator[tuple[list[_Step], int]]:
        """Yield chunks of steps with their last input's number, since an input may give no test."""
        assignment, number, ahead = self._prober.assignment, 0, _FIRST_AHEAD
        steps: list[_Step] = []
        end = time.monotonic() + _MOST_SECONDS_AHEAD
        for number, text in enumerate(texts, 1):
            size = assignment.size(text)
            steps += (_Step(number, text, size, test) for test in self._prober.tests(text))
            if len(steps) >= ahead or time.monotonic() > end:
                yield steps, number
                steps, end = [], time.monotonic() + _MOST_SECONDS_AHEAD
                ahead = min(2 * ahead, _MOST_AHEAD)
        yield steps, number

    def _is_skipped(self, step: _Step) -> bool:
        slow = self._slow_sizes[step.test.group]
        return len(slow) >= _SLOW_CASES and step.size >= min(slow)

    def _take(self, step: _Step, forecast: Observation | None) -> Findings:
        if self._is_skipped(step):
            return {}
        if forecast is None:
            return self._fork(step)
        expected = self._prober.judge(step.text, step.test, forecast)
        is_smallest = any(self._is_smallest(key, step.size) for key in expected)
        if not self._forecaster.is_to_be_checked(step.test) and not is_smallest:
            return expected
        found = self._fork(step)
        # A fork can show more faults, since it also reports what the sandbox blocked.
        if bool(found) != bool(expected) or not found.keys() >= expected.keys():
            raise _WrongForecastError
        return found

    def _fork(self, step: _Step) -> Findings:
        found = self._prober.probe(step.text, step.test)
        for key, finding in found.items():
            if self._is_smallest(key, step.size):
                self.smallest[key] = step.size, finding
            if finding.observation.never_ends:
                self._slow_sizes[step.test.group].append(step.size)
        return found

    def _is_smallest(self, key: str, size: int) -> bool:
        return key not in self.smallest or size < self.smallest[key][0]


class _Survey(_Search):
    def _go_through(self, texts: Iterator[str]) -> None:
        self.not_passed: dict[tuple[str, str], Findings] = {}
        super()._go_through(texts)

    def _take(self, step: _Step, forecast: Observation | None) -> Findings:
        is_skipped = self._is_skipped(step)
        if (found := super()._take(step, forecast)) or is_skipped:
            self.not_passed[step.test.group, step.text] = found
        return found
