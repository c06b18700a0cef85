"""One submission at a time: a student's own check, and the answer to an appeal."""

from fractions import Fraction

from .._assignment.assignment import Assignment
from .._core.runs import Files, Setup
from .._core.verdicts import IMPORT_TEST, Outcome, Test
from .._marks.rules import Row, Worth
from .._rescue.runner import Task
from .._rescue.search import Found, find_mend, open_tests
from .._sandbox.jobs import environment, observe
from .._sandbox.runners import hosted
from .._util.errors import GraderError
from .graded import Graded
from .rules import named_tests


def run_tests(
    assignment: Assignment, setup: Setup, files: Files, tests: list[Test], *, is_appeal: bool
) -> list[Outcome]:
    trials = [test.trial for test in tests]
    observations = observe(
        setup,
        environment(confined=setup.confined),
        assignment.as_run(files),
        trials,
        fresh=is_appeal,
        in_full=is_appeal,
    )
    pairs = zip(tests, observations, strict=True)
    return [Outcome(test, seen, assignment.judge(test, seen)) for test, seen in pairs]


class Checked:
    """One submission, marked on the built-in cases."""

    def __init__(self, assignment: Assignment, setup: Setup, files: Files, seed: int) -> None:
        self._assignment, self._setup, self._files = assignment, setup, files
        self.cases = assignment.built_in_cases(seed)
        self._tests = assignment.marking_tests(self.cases, lambda warning: None)
        self.worth = Worth(assignment.scheme, [t.group for t in self._tests], assignment.parts)
        self.outcomes = self._run(files)

    @property
    def marks(self) -> dict[str, Fraction]:
        return self._marks(self._files, self.outcomes)

    def mend(self) -> tuple[Found, Fraction] | None:
        """What a rescue would offer, and its mark."""
        assignment, setup = self._assignment, self._setup
        if all(all(outcome.verdict.passed) for outcome in self.outcomes):
            return None
        with hosted(setup, assignment.as_run(self._files)) as run:
            at_import = run(IMPORT_TEST.trial, setup.limits.seconds)
        seen = [at_import, *(outcome.observation for outcome in self.outcomes)]
        task = Task(self._tests, open_tests(assignment, self._tests))
        if not (found := find_mend(assignment, setup, task, self._files, seen)):
            return None
        mark = sum(self._marks(found.files, self._run(found.files)).values(), Fraction())
        return (found, mark) if mark > sum(self.marks.values()) else None

    def _run(self, files: Files) -> list[Outcome]:
        return run_tests(self._assignment, self._setup, files, self._tests, is_appeal=False)

    def _marks(self, files: Files, outcomes: list[Outcome]) -> dict[str, Fraction]:
        passed = [] if self._assignment.breach(files) else [o.verdict.passed for o in outcomes]
        return self.worth.group_marks(passed)


def rerun(graded: Graded, row: Row, case: str | None) -> dict[int, Outcome]:
    """By index, the tests of `case` (a name or a test's number), or else those that failed."""
    if not row.passed:
        raise GraderError(f"nothing of {row.submission} was run: {row.notes}")
    if case:
        chosen = [test.number - 1 for test in named_tests(case, graded.record.tests, or_both=True)]
    else:
        chosen = [index for index, parts in enumerate(row.passed) if not all(parts)]
    tests = [graded.tests[index] for index in chosen]
    outcomes = run_tests(graded.assignment, graded.setup, graded.files(row), tests, is_appeal=True)
    return dict(zip(chosen, outcomes, strict=True))
