"""Trying changes to the code, to find those that bear on one symptom."""

import math
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from statistics import median

from .._model import FaultKind, Test
from .._running.tracing import Rewritten
from .contrast import overlap
from .experiments import STEPS_FOR_A_RUN, Experiment, Laboratory, Result
from .rewriting import Change, Program
from .symptoms import Examples, Symptom, ochiai, spread

_STEPS_AT_ONCE = 400_000
_FAILING, _PASSING = 6, 12
# How many of the best changes go on to each round, and how many tests they have had by its end.
_ROUNDS = (40, 3), (16, 7), (6, _FAILING + _PASSING)
_LESS_LIKELY = 0.6
_NO_CURE = 0.5
_QUICK_STEPS = 3_000


class Inquiry:
    def __init__(self, symptom: Symptom, program: Program, lab: Laboratory) -> None:
        self.symptom, self._program, self._lab = symptom, program, lab
        first, result = next(iter(symptom.failing.items()))
        self._first = first
        self._examples = symptom.failing | symptom.passing
        ended = [each.trace.steps for each in symptom.passing.values()]
        self._usual_steps = int(median(ended or [_QUICK_STEPS]))
        failing, passing = self._quick(symptom.failing), self._quick(symptom.passing)
        pairs = zip_longest(spread(failing, _FAILING), _middle_first(spread(passing, _PASSING)))
        self._panel = [test for pair in pairs for test in pair if test]
        self._failing = sum(test in symptom.failing for test in self._panel)

        suspicion = {at: symptom.ochiai(at) for at, count in enumerate(result.trace.counts) if count}
        self._untried = sorted(
            (change for change in program.changes if change.place in suspicion),
            key=lambda c: -suspicion[c.place] * (1 if c.is_likely else _LESS_LIKELY),
        )
        self.scores: dict[Change, float] = {}
        self.is_settled = False

    @property
    def is_over(self) -> bool:
        return self.is_settled or not self._untried

    def go_on(self, leads: Sequence[Change]) -> None:
        """Tries the `leads` if there are new ones, and otherwise the next changes."""
        untried = set(self._untried)
        count = _STEPS_AT_ONCE // (STEPS_FOR_A_RUN + self._steps(self._first))
        batch = [change for change in leads if change in untried] or self._untried[: max(count, 8)]
        chosen = set(batch)
        self._untried = [change for change in self._untried if change not in chosen]
        code = self._program.rewritten(batch)
        for most_changes, tests in (len(batch), 1), *_ROUNDS:
            batch = batch[:most_changes]
            self._score(code, batch, self._panel[:tests])
            batch = sorted((c for c in batch if self.scores[c]), key=lambda c: -self.scores[c])
        self.is_settled = bool(batch) and self.scores[batch[0]] > 0.999

    def _score(self, code: Rewritten, batch: list[Change], tests: list[Test]) -> None:
        wanted = {change: list(self._experiments(change, tests)) for change in batch}
        results = self._lab.results(code, (each for some in wanted.values() for each in some))
        for change, experiments in wanted.items():
            helped = harmed = 0.0
            for experiment in experiments:
                before, after = self._examples[experiment.test], results.get(experiment)
                if experiment.test in self.symptom.failing:
                    helped += _effect(self.symptom, before, after) if after else 0
                elif not after or not after.faults.keys() <= before.faults.keys():
                    harmed += 1
            self.scores[change] = helped / self._failing * (1 - 0.7 * harmed / _PASSING) if P.get('lin') else ochiai(helped, harmed*P['harm'], self._failing)

    def _experiments(self, change: Change, tests: list[Test]) -> Iterator[Experiment]:
        """A change does nothing to a test that never comes to it."""
        for test in tests:
            if self._examples[test].trace.counts[change.place]:
                yield Experiment(test, change.number, 4 * self._steps(test) + 1_000)

    def _steps(self, test: Test) -> int:
        trace = self._examples[test].trace
        return self._usual_steps if trace.observation.timed_out else trace.steps

    def _quick(self, examples: Examples) -> list[Test]:
        most = max(_QUICK_STEPS, 2 * self._steps(self._first))
        return [test for test in examples if self._steps(test) <= most]

P={'harm':1}

def _middle_first(tests: list[Test]) -> list[Test]:
    return tests[len(tests) // 2 :] + tests[: len(tests) // 2]


def _effect(symptom: Symptom, before: Result, after: Result) -> float:
    """How far a change has helped a failing test: 1 if it now passes."""
    new = after.faults.keys() - before.faults.keys()
    if not symptom.shows(after):
        if not new:
            return 1 - _NO_CURE * len(after.faults) / len(before.faults)
        gets_through = after.has_answered and not after.trace.observation.raised
        return _NO_CURE / 2 if gets_through and not before.has_answered else 0
    if new or not before.has_answered:
        return 0
    share = overlap(before.faults[symptom.what], after.faults[symptom.what].observed)
    return _NO_CURE * math.sqrt(share)
