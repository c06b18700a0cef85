"""Spectrum-based fault localisation: score code by the failing and passing tests that run it."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import TypeVar

from .._core.verdicts import FaultKind, Finding, Test
from .._hunt.probing import Prober, Tried
from .experiments import MOST_STEPS, Result, Variant

Item = TypeVar("Item")
Examples = dict[Test, Result]

_FAILING, _PASSING, _OF_ANOTHER_GROUP, _NEAR_MISSES = 12, 20, 5, 6
MOST_STEPS_OF_A_FINDING = 200_000
_MAY_BE_ENDLESS = FaultKind.SLOW, FaultKind.LIMIT


class Spectrum:
    """The traces of tests with and without one symptom, and each place's score from them."""

    def __init__(
        self, variant: Variant, finding: Finding, failing: list[Test], passing: list[Test]
    ) -> None:
        """Trace the finding's test, and others that probably do or do not show its symptom."""
        self.variant, self.finding, self.key = variant, finding, finding.fault.key
        self.is_endless = finding.fault.kind in _MAY_BE_ENDLESS
        failing = [finding.test, *failing]
        most = MOST_STEPS if self.is_endless else MOST_STEPS_OF_A_FINDING
        steps = dict.fromkeys(failing + passing, MOST_STEPS) | {finding.test: most}
        wanted = (variant.experiment(test, None, steps[test]) for test in steps)
        traced = variant.runner.results(variant.code, wanted)
        results = {experiment.test: result for experiment, result in traced.items()}
        # A test counts only if its trace agrees with the hunt.
        shown = {test for test, result in results.items() if self.shows_fault(result)}
        answered = {test for test, result in results.items() if result.has_answered} - shown
        self.failing = {test: results[test] for test in failing if test in shown}
        """The results of the failing tests: the finding's own first, then the smallest."""
        self.passing = {test: results[test] for test in passing if test in answered}
        if self.is_endless and self.passing:
            # A large input runs out of steps long before it comes to what makes it slow.
            largest = max(len(test.trial.input) for test in self.passing)
            if len(finding.test.trial.input) > 2 * largest:
                self.failing = {}
        self._has_contrast = any(test.group == finding.test.group for test in self.passing)
        self.suspicions = list(map(self._ochiai, range(variant.code.places)))

    def shows_fault(self, result: Result) -> bool:
        return self.key in result.faults or (
            self.is_endless and result.trace.observation.never_ends
        )

    @property
    def first_failure(self) -> Result:
        return next(iter(self.failing.values()))

    def stands_out(self, suspicion: float) -> bool:
        """Return whether a suspicion is higher than that of a place that every test runs.

        It never is if the whole group fails, since all that group's code would then stand out.
        """
        usual = ochiai(len(self.failing), len(self.passing), len(self.failing))
        return self._has_contrast and suspicion > usual

    def reaches(self, places: Iterable[int]) -> bool:
        """Return whether any failing test runs any of the places."""
        return any(self.suspicions[place] for place in places)

    def _ochiai(self, place: int) -> float:
        failing, passing = (
            sum(result.trace.counts[place] > 0 for result in examples.values())
            for examples in (self.failing, self.passing)
        )
        return ochiai(failing, passing, len(self.failing))


def ochiai(failing: float, passing: float, all_failing: int) -> float:
    """Return Ochiai's score, which is 1 for something in all failing tests and no passing one."""
    return failing / math.sqrt(all_failing * (failing + passing)) if failing else 0


def spread(items: Sequence[Item], most: int) -> list[Item]:
    """Pick at most `most` evenly spaced items, starting with the first."""
    count = min(most, len(items))
    return [items[at * len(items) // count] for at in range(count)]


def candidates(finding: Finding, prober: Prober) -> tuple[list[Test], list[Test]]:
    """Return some of the hunt's tests that show the finding's symptom, and some that do not."""
    failing: dict[Test, Tried] = {}
    by_group: dict[str, dict[Test, Tried]] = {}
    for (group, keys), tried in prober.met.items():
        if finding.fault.key in keys:
            failing |= tried
        else:
            by_group.setdefault(group, {}).update(tried)
    passing = list(_near_misses(finding, prober))
    for group, tried in by_group.items():
        passing += sample(tried, _PASSING if group == finding.test.group else _OF_ANOTHER_GROUP)
    return sample(failing, _FAILING), passing


def sample(tried: dict[Test, Tried], most: int) -> list[Test]:
    """Pick tests of varied sizes. The costly largest third is left out if there are enough."""
    tests = sorted(tried, key=lambda test: tried[test].size)
    return spread(tests[: max(most, 2 * len(tests) // 3)], most)


def _near_misses(finding: Finding, prober: Prober) -> Iterator[Test]:
    """Yield tests one step smaller than the shrunk finding, which differ only in what matters."""
    assignment = prober.assignment
    for text in spread(list(islice(assignment.smaller(finding.text), 100)), _NEAR_MISSES):
        yield from (test for test in prober.tests(text) if test.group == finding.test.group)
