"""Answers that may be an accident of how the model is written, such as the order of a tie.

There are two signs. A tie breaker, which settles a tie in another way, changes the answer. Or the
answer changes with the order of a list, though that function's answers hardly ever do.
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

_MOST_SAMPLES, _FEWEST_SAMPLES = 20, 6  # of inputs with unlike answers
_HARDLY_EVER = 0.25
_FEWEST_MEANT = 3  # so many tests would not all have a mild tie by chance


class Leaning(NamedTuple):
    on: str
    is_mild: bool
    """Whether it is a matter that most tasks settle, such as `<` or `<=`."""


class Accidents:
    def __init__(
        self,
        subject: Subject,
        runner: MutantRunner,
        tie_breakers: dict[Mutant, str],
        sample: Sequence[Test],
    ) -> None:
        """`sample` shows which functions ignore the order of a list."""
        self._subject, self._runner, self._tie_breakers = subject, runner, tie_breakers
        self._changes: dict[tuple[Test, str], bool | None] = {}
        self._unordered = self._ignored_orders(sample) if subject.scheme.has_model else set()
        untraced = [test for test in subject.tests if test not in runner.traces]
        forecasts = runner.failures(dict.fromkeys(tie_breakers, subject.tests))
        self._failures = {
            mutant: self._real_failures(mutant, forecasts[mutant] + untraced)
            for mutant in tie_breakers
        }
        # A mild tie that a marking test settles is taken to be settled by the task.
        self._open = [m for m in tie_breakers if not (_is_mild(m) and self._failures[m])]

    def of_new_tests(self, tests: Sequence[Test]) -> dict[Test, str]:
        """Return what each answer leans on, beyond the mild ties that the marking tests settle."""
        tied = self._tied(self._open, tests)
        found = {t: self._tie_breakers[tied[t]] if t in tied else self._order(t) for t in tests}
        return {test: on for test, on in found.items() if on}

    def of_marking_tests(self) -> dict[Test, Leaning]:
        found = dict[Test, Leaning]()
        for mutant in sorted(self._tie_breakers, key=_is_mild):
            leaning = Leaning(self._tie_breakers[mutant], _is_mild(mutant))
            runs = self._failures[mutant]
            is_meant = leaning.is_mild and len(runs) >= _FEWEST_MEANT
            if not (is_meant or any(map(_is_a_crash, runs))):  # no right program would crash
                found = {run.test: leaning for run in runs} | found
        cases = ((test, test) for test in self._subject.tests if not test.rules.suite)
        for test, call in (*cases, *self._subject.calls):
            if (test not in found or found[test].is_mild) and (on := self._order(call)):
                found[test] = Leaning(on, is_mild=False)
        return {test: found[test] for test in self._subject.tests if test in found}

    def _real_failures(self, mutant: Mutant, tests: list[Test]) -> list[Judged]:
        subject = self._subject
        runs = subject.judged(subject.files_with(mutant), tests, _is_a_crash) if tests else []
        return [run for run in runs if run.has_failed]

    def _tied(self, tie_breakers: list[Mutant], tests: Sequence[Test]) -> dict[Test, Mutant]:
        """Return each test to which one of them gives another answer, with the first that does."""
        pairs = self._runner.with_outcome("wrong", tie_breakers, tests)
        return {test: mutant for mutant, test in reversed(pairs)}

    def _ignored_orders(self, tests: Sequence[Test]) -> set[Argument]:
        """Count one input for each answer, or a function that mostly gives False would qualify."""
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
        """Tell whether the model's answer to another input would fail this test, if it has one."""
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
    """Tell whether it moves a boundary, or turns a search round."""
    is_backwards = tie_breaker.site.field == "iter" and isinstance(tie_breaker.new, ast.Subscript)
    return is_backwards or isinstance(tie_breaker.site.node, ast.Compare)
