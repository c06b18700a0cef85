"""Search for the mutants that affect one symptom."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest
from statistics import median

from .._core.verdicts import Suspect, Test
from .._mutation.mutants import Mutant
from .._mutation.tracing import Experiment, Instrumented
from .contrast import overlap
from .experiments import STEPS_FOR_A_RUN, Result
from .spectrum import Examples, Spectrum, ochiai, spread

_STEPS_AT_ONCE = 450_000
_FAILING, _PASSING = 6, 10  # the number of tests on the panel that scores a mutant
_QUICK_STEPS = 3_000
# How many of the best mutants go on to each round, and how many tests they have had by its end.
_ROUNDS = (20, 3), (8, 7), (3, _FAILING + _PASSING)
_MOST_OF_A_LINE = 3  # in a round
_NO_CURE = 0.5  # the most that a mutant can score on a test that still has the symptom
_LEAD = 0.6  # a mutant that scores more is tried on the other symptoms too
# A mutant's priority halves after this many mutants of its line have been tried. It is also scaled
# by the factors below.
_HALVING = 5
_IF_LESS_LIKELY, _IF_TRIED = 0.7, 0.25


class MutantSearch:
    def __init__(self, spectrum: Spectrum, mutants: Sequence[Mutant]) -> None:
        self.spectrum, self._variant = spectrum, spectrum.variant
        self._examples = spectrum.failing | spectrum.passing
        self._first = next(iter(spectrum.failing))
        passing_steps = [result.trace.steps for result in spectrum.passing.values()]
        self._usual_steps = int(median(passing_steps or [_QUICK_STEPS]))
        failing = spread(self._quick(spectrum.failing), _FAILING)
        passing = spread(self._quick(spectrum.passing), _PASSING)
        # Tests of medium size catch more mutants than the smallest do.
        passing = passing[len(passing) // 2 :] + passing[: len(passing) // 2]
        self._panel = [test for pair in zip_longest(failing, passing) for test in pair if test]
        self._all_failing = len(failing)
        counts = spectrum.first_failure.trace.counts
        reached = (mutant for mutant in mutants if counts[mutant.site.place])
        self._untried = sorted(reached, key=lambda mutant: not mutant.is_likely)
        self.scores: dict[Mutant, float] = {}
        self._curing = set[Mutant]()
        self._tried_on = Counter[Suspect]()

    @property
    def is_over(self) -> bool:
        """True if no mutant is left, or one fixes every failing test and breaks no other."""
        return not self._untried or 1 in self.scores.values()

    def leads(self) -> list[Mutant]:
        """Return the mutants to try on other symptoms too, since one bug often has several."""
        return [mutant for mutant, score in self.scores.items() if score > _LEAD]

    def best(self, most: int) -> list[Mutant]:
        """Return the mutants with the best scores, and only a few of any line."""
        return self._best(list(self.scores))[:most]

    def cures_a_test(self, mutant: Mutant) -> bool:
        return mutant in self._curing

    def line_scores(self) -> dict[Suspect, float]:
        best: dict[Suspect, float] = defaultdict(float)
        for mutant, score in self.scores.items():
            best[mutant.site.line] = max(best[mutant.site.line], score)
        return best

    def try_batch(self, leads: set[Mutant], tried: set[Mutant]) -> None:
        """Score the next batch, and add it to `tried`, which the searches of all symptoms share."""
        batch = self._next_batch(leads, tried)
        chosen = set(batch)
        self._untried = [mutant for mutant in self._untried if mutant not in chosen]
        tried.update(batch)
        self._tried_on.update(mutant.site.line for mutant in batch)
        code = self._variant.instrument(batch)
        self._score(code, batch, [self._first])
        for most_mutants, tests in _ROUNDS:
            batch = self._best(batch)[:most_mutants]
            self._score(code, batch, self._panel[:tests])

    def _next_batch(self, leads: set[Mutant], tried: set[Mutant]) -> list[Mutant]:
        """Choose a few mutants of every line at first, then more of the lines that mattered."""
        count = max(_STEPS_AT_ONCE // (STEPS_FOR_A_RUN + self._steps(self._first)), 1)
        if new_leads := [mutant for mutant in self._untried if mutant in leads]:
            return new_leads[:count]
        scores, earlier, promise = self.line_scores(), self._tried_on.copy(), {}
        for mutant in self._untried:
            line = mutant.site.line
            earlier[line] += 1
            suspicion = self.spectrum.suspicions[mutant.site.place] + scores[line]
            promise[mutant] = suspicion**2 / (_HALVING + earlier[line])
            if not mutant.is_likely:
                promise[mutant] *= _IF_LESS_LIKELY
            if mutant in tried:
                promise[mutant] *= _IF_TRIED
        return sorted(promise, key=lambda mutant: -promise[mutant])[:count]

    def _best(self, batch: list[Mutant]) -> list[Mutant]:
        best, of_line = [], Counter[Suspect]()
        for mutant in sorted(batch, key=lambda mutant: -self.scores[mutant]):
            of_line[mutant.site.line] += 1
            if self.scores[mutant] and of_line[mutant.site.line] <= _MOST_OF_A_LINE:
                best.append(mutant)
        return best

    def _score(self, code: Instrumented, batch: list[Mutant], tests: list[Test]) -> None:
        wanted = {mutant: list(self._experiments(mutant, tests)) for mutant in batch}
        results = self._variant.runner.results(code, chain.from_iterable(wanted.values()))
        for mutant, experiments in wanted.items():
            # Until a mutant has run on the whole panel, assume that it breaks one test.
            helped = 0.0
            harmed = 1 if len(tests) < len(self._panel) else 0
            for experiment in experiments:
                before, after = self._examples[experiment.test], results.get(experiment)
                if experiment.test in self.spectrum.failing:
                    helped += _help(self.spectrum, before, after) if after else 0
                    if after and after.faults.keys() < before.faults.keys():
                        self._curing.add(mutant)
                elif not after or not after.faults.keys() <= before.faults.keys():
                    harmed += 1
            self.scores[mutant] = ochiai(helped, harmed, self._all_failing)

    def _experiments(self, mutant: Mutant, tests: list[Test]) -> Iterator[Experiment]:
        """Yield an experiment for each test that reaches the mutant."""
        for test in tests:
            if self._examples[test].trace.counts[mutant.site.place]:
                # A test that crashed may have much still to do.
                most_steps = 3 * max(self._steps(test), self._usual_steps) + 500
                yield self._variant.experiment(test, mutant, most_steps)

    def _steps(self, test: Test) -> int:
        trace = self._examples[test].trace
        return self._usual_steps if trace.observation.never_ends else trace.steps

    def _quick(self, examples: Examples) -> list[Test]:
        most = max(_QUICK_STEPS, 2 * self._steps(self._first))
        return [test for test in examples if self._steps(test) <= most]


def _help(spectrum: Spectrum, before: Result, after: Result) -> float:
    """Return how far a mutant has helped a failing test, up to 1 if the test now passes."""
    has_new_fault = not after.faults.keys() <= before.faults.keys()
    if not spectrum.shows_fault(after) and not has_new_fault:
        return 1 - _NO_CURE * len(after.faults) / len(before.faults)
    # Whatever makes the code stop early also takes the symptom away.
    if not after.has_answered or (after.trace.observation.raised and has_new_fault):
        return 0
    share = 1.0
    if fault := after.faults.get(spectrum.key):
        share = math.sqrt(overlap(before.faults[spectrum.key], fault.observed))
    return share * (_NO_CURE / 4 if has_new_fault else _NO_CURE)
