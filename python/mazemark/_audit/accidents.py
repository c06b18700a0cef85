"""Finding answers that may be an accident of how the model is written, such as a tie's order.

There are two signs of this. One is that a tie breaker, a mutant that settles a tie in another way,
changes the answer. The other is that the answer changes with the order of a list, although that
function's answers hardly ever do.
"""

import ast
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .._assignment.deriving.forms import Argument
from .._core.verdicts import FaultKind, Test
from .._mutation.mutants import Mutant
from .running import STEPS_FOR_A_FORK, MutantRunner
from .subject import Judged, Subject

_MOST_SAMPLES, _FEWEST_SAMPLES = 20, 6  # these count inputs with different answers
_HARDLY_EVER = 0.25
_FEWEST_MEANT = 3  # this many tests would not all depend on a mild tie by chance


class Dependence(NamedTuple):
    """An arbitrary choice of the model's that an answer depends on."""

    on: str
    is_mild: bool
    """True for a choice that most tasks specify, such as `<` or `<=`."""


class Accidents:
    def __init__(
        self,
        subject: Subject,
        runner: MutantRunner,
        tie_breakers: dict[Mutant, str],
        sample: Sequence[Test],
    ) -> None:
        """Run the tie breakers. `sample` shows which functions ignore the order of a list."""
        self._subject, self._runner, self._tie_breakers = subject, runner, tie_breakers
        self._changes: dict[tuple[Test, str], bool | None] = {}
        self._unordered = self._ignored_orders(sample) if subject.scheme.has_model else set()
        untraced = [test for test in subject.tests if test not in runner.traces]
        forecasts = runner.failures(dict.fromkeys(tie_breakers, subject.tests))
        self._failures = {
            mutant: self._real_failures(mutant, forecasts[mutant] + untraced)
            for mutant in tie_breakers
        }
        # If a marking test depends on a mild tie, we assume that the task specifies that tie.
        self._open = [m for m in tie_breakers if not (_is_mild(m) and self._failures[m])]

    def of_new_tests(self, tests: Sequence[Test]) -> dict[Test, str]:
        """Return the ties that answers depend on, except mild ones that marking tests settle."""
        tied = self._tied(self._open, tests)
        found = {t: self._tie_breakers[tied[t]] if t in tied else self._order(t) for t in tests}
        return {test: on for test, on in found.items() if on}

    def of_marking_tests(self) -> dict[Test, Dependence]:
        found = dict[Test, Dependence]()
        for mutant in sorted(self._tie_breakers, key=_is_mild):
            dependence = Dependence(self._tie_breakers[mutant], _is_mild(mutant))
            runs = self._failures[mutant]
            is_meant = dependence.is_mild and len(runs) >= _FEWEST_MEANT
            if not (is_meant or any(map(_is_a_crash, runs))):  # a correct program would not crash
                found = {run.test: dependence for run in runs} | found
        cases = ((test, test) for test in self._subject.tests if not test.rules.suite)
        for test, call in (*cases, *self._subject.calls):
            if (test not in found or found[test].is_mild) and (on := self._order(call)):
                found[test] = Dependence(on, is_mild=False)
        return {test: found[test] for test in self._subject.tests if test in found}

    def _real_failures(self, mutant: Mutant, tests: list[Test]) -> list[Judged]:
        subject = self._subject
        runs = subject.judged(subject.files_with(mutant), tests, _is_a_crash) if tests else []
        return [run for run in runs if run.has_failed]

    def _tied(self, tie_breakers: list[Mutant], tests: Sequence[Test]) -> dict[Test, Mutant]:
        """Map each test whose answer a tie breaker changes to the first one that does."""
        pairs = self._runner.with_outcome("wrong", tie_breakers, tests)
        return {test: mutant for mutant, test in reversed(pairs)}

    def _ignored_orders(self, tests: Sequence[Test]) -> set[Argument]:
        """Return the arguments whose order hardly ever changes the answer.

        Only one input counts for each answer, or a function that mostly returns False would
        qualify.
        """
        samples: dict[Argument, dict[str, tuple[Test, str]]] = defaultdict(dict)
        tied = self._tied(list(self._tie_breakers), tests)
        for test in (test for test in tests if test not in tied and not test.answer.error):
            for argument, text in self._reorderings(test):
                samples[argument].setdefault(test.expected, (test, text))
        found = set()
        for argument, by_answer in samples.items():
            some = list(by_answer.values())[:_MOST_SAMPLES]
            if len(some) >= _FEWEST_SAMPLES:
                changes = sum(self._changes_answer(*pair) is not False for pair in some)
                found |= {argument} if changes <= _HARDLY_EVER * len(some) else set()
        return found

    def _order(self, test: Test) -> str:
        for argument, text in self._reorderings(test) if self._unordered else ():
            if argument in self._unordered and self._changes_answer(test, text):
                return f"the order of {argument.name}, which seldom matters to it"
        return ""

    def _reorderings(self, test: Test) -> Iterator[tuple[Argument, str]]:
        assignment = self._subject.assignment
        if assignment.scheme.has_model and assignment.is_a_call(test):
            yield from assignment.derived.reorderings(test.group, test.trial.input)

    def _changes_answer(self, test: Test, other_text: str) -> bool | None:
        """Return whether the model's answer to `other_text` fails the test.

        `None` if it has none.
        """
        if (key := (test, other_text)) not in self._changes:
            subject = self._subject
            self._runner.steps += 2 * STEPS_FOR_A_FORK
            others = subject.assignment.derived.tests(test.group, other_text)
            others = [other for other in others if not other.answer.error]
            runs = subject.judged(subject.solution.files, others)
            verdicts = (subject.verdict(test, run.observation) for run in runs)
            self._changes[key] = not all(all(v.passed) for v in verdicts) if others else None
        return self._changes[key]


def _is_a_crash(run: Judged) -> bool:
    return any(fault.kind is not FaultKind.ANSWER for fault in run.verdict.faults)


def _is_mild(tie_breaker: Mutant) -> bool:
    """Return whether a tie breaker only moves a boundary, or reverses a search."""
    is_backwards = tie_breaker.site.field == "iter" and isinstance(tie_breaker.new, ast.Subscript)
    return is_backwards or isinstance(tie_breaker.site.node, ast.Compare)
