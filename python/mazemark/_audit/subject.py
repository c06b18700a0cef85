"""The assignment under audit: its tests, its solution, and real runs of other code."""

import ast
import time
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from .._assignment.assignment import Assignment, Solution
from .._core.notebooks import place_of, runnable
from .._core.runs import Files, Observation
from .._core.source import imported_files
from .._core.verdicts import Passed, Suspect, Test, Verdict
from .._marks.rules import Worth
from .._mutation.instrumenting import Instrumenter
from .._mutation.mutants import Mutant
from .._sandbox.runners import hosted
from .._util.errors import GraderError, Warn

# The time limit for changed code in one test is a multiple of the solution's time for all the
# tests, plus a margin.
_SLOWER, _SPARE_SECONDS = 2, 0.5
_SHORTEST_CHANGE, _LONGEST_CHANGE = 10, 60  # characters of code around a change


class Input(NamedTuple):
    """An input that could become a new case."""

    text: str
    tests: tuple[Test, ...]
    size: int
    origin: str
    """The hunt's input that this one comes from, which may have several calls."""
    doubt: str = ""
    """The reason why the task may forbid this input, or why it may have other right answers."""
    is_a_suites_call: bool = False


class Judged(NamedTuple):
    test: Test
    observation: Observation
    verdict: Verdict

    @property
    def has_failed(self) -> bool:
        return self.observation.ending != "exit" or not all(self.verdict.passed)


class Subject:
    """The assignment under audit, with its tests and the solution to mutate."""

    def __init__(self, assignment: Assignment, seed: int, warn: Warn) -> None:
        """Run the solution. Raise `GraderError` if there is none, or the assignment is faulty."""
        self.assignment, self.seed = assignment, seed
        self.solution = solution = _solution_of(assignment)
        self.drawn = assignment.built_in_cases(seed)
        self.tests = assignment.marking_tests(self.drawn, warn)
        self.scheme = assignment.scheme.counted((test.group, test.rules) for test in self.tests)
        self.setup = assignment.setup(confined=True)
        self._worth = Worth(self.scheme, self.tests, assignment.parts)
        # All the code is instrumented, so that all its steps count.
        imported = imported_files(self.scheme.modules, solution.files, solution.files.__getitem__)
        self.code = {
            name: runnable(solution.files[name]) for name in (*solution.mutated, *imported)
        }
        self.instrumenter = Instrumenter(self.code)
        self.sites = [s for s in self.instrumenter.sites if s.line.file in solution.mutated]
        self._seconds, start = self.setup.limits.seconds, time.monotonic()
        runs = self.judged(solution.files, self.tests)
        for test in (run.test for run in runs if not all(run.verdict.passed)):
            raise GraderError(
                f"the solution to mutate fails the case {test.case}, in `groups.{test.group}`;"
                " give the assignment a `model` that passes it"
            )
        self._seconds = min(self._seconds, _SPARE_SECONDS + _SLOWER * (time.monotonic() - start))
        self.observed = {run.test: run.observation for run in runs}
        """The solution's observation in each marking test."""

    @cached_property
    def calls(self) -> list[tuple[Test, Test]]:
        """Each pair of a suite's test and a call that it makes. The test itself may be looser."""
        by_case = {test.case: test for test in self.tests if test.rules.suite}
        cases = self.assignment.derived.cases() if by_case and self.scheme.has_model else []
        return [(by_case[case], call) for case, call in cases if case in by_case]

    def judged(
        self, files: Files, tests: Sequence[Test], is_last: Callable[[Judged], bool] | None = None
    ) -> list[Judged]:
        """Run the files on each test in the sandbox, as marking does, until a run `is_last`."""
        runs = []
        with hosted(self.setup, self.assignment.as_run(files)) as run:
            for test in tests:
                observation = run(test.trial, self._seconds)
                runs.append(Judged(test, observation, self.verdict(test, observation)))
                if is_last and is_last(runs[-1]):
                    break
        return runs

    def first_failure(self, files: Files, tests: Sequence[Test]) -> Judged | None:
        runs = self.judged(files, tests, lambda run: run.has_failed)
        return runs[-1] if runs and runs[-1].has_failed else None

    def verdict(self, test: Test, observation: Observation) -> Verdict:
        try:
            return self.assignment.judge(test, observation)
        except GraderError:  # a lecturer's own `compare` may not cope with a mutant's output
            return Verdict((False,) * self.assignment.parts[test.group])

    def mark(self, passed: Sequence[tuple[Passed, ...]]) -> Fraction:
        """Return the mark for these verdicts on the marking tests, without bonus groups."""
        marks, groups = self._worth.group_marks(passed), self.scheme.groups
        return sum((marks[name] for name in marks if not groups[name].bonus), Fraction())

    @cached_property
    def full_marks(self) -> Fraction:
        return self.mark([(True,) * self.assignment.parts[test.group] for test in self.tests])

    def files_with(self, mutant: Mutant) -> Files:
        *_, (_, tree) = self.instrumenter.mutated(mutant)
        return self.solution.files | {mutant.site.line.file: ast.unparse(tree).encode()}

    def change(self, mutant: Mutant) -> tuple[str, str]:
        """Return a short piece of code around a mutant, before and after."""
        for old, new in self.instrumenter.mutated(mutant):
            before, after = (ast.unparse(node).partition("\n")[0] for node in (old, new))
            if old is not mutant.site.node and len(before) > _LONGEST_CHANGE:
                break
            texts = before, after
            is_telling = len(before) >= _SHORTEST_CHANGE and not isinstance(
                old, ast.Name | ast.Constant
            )
            if is_telling or isinstance(old, ast.stmt):
                break
        return texts

    def place(self, line: Suspect) -> tuple[str, int]:
        """Return a line of the solution as the lecturer knows it: its file or cell, and number."""
        path = self.scheme.model_paths.get(line.file, line.file)
        _, number, cell = place_of(self.solution.files, *line)
        return f"{path}, cell {cell}" if cell else path, number


def _solution_of(assignment: Assignment) -> Solution:
    if assignment.scheme.has_model:
        files, provided = assignment.scheme.model_files, assignment.provided
        own = [n for n in files if n.endswith(".py") and provided.get(n) != files[n]]
        return Solution(files, [name for name in own if name not in assignment.always_provided])
    if solution := assignment.solution_to_mutate():
        return solution
    raise GraderError(
        "an audit mutates the model solution, and this assignment has none. In a folder, name one"
        " under `model`. For tests, make a folder: `mazemark init DIR --from TESTS --model FILE`"
    )
