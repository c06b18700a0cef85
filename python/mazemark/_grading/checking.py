"""One submission at a time: a student's own check, and the answer to an appeal."""

from fractions import Fraction
from typing import NamedTuple

from .._errors import GraderError
from .._marks import Row, Worth
from .._model import Finding, Test, Verdict
from .._running.jobs import environment, observe
from .._running.model import Files, Observation, Setup
from .._setting.assignment import Assignment
from .graded import Graded
from .rules import named_tests


class Outcome(NamedTuple):
    test: Test
    observation: Observation
    verdict: Verdict


def run_tests(
    assignment: Assignment, setup: Setup, files: Files, tests: list[Test], *, is_appeal: bool
) -> list[Outcome]:
    trials = [test.trial for test in tests]
    observations = observe(
        setup,
        environment(setup.confined),
        assignment.as_run(files),
        trials,
        fresh=is_appeal,
        in_full=is_appeal,
    )
    pairs = zip(tests, observations, strict=True)
    return [Outcome(test, seen, assignment.judge(test, seen)) for test, seen in pairs]


def mark_one(
    assignment: Assignment, setup: Setup, files: Files, seed: int
) -> tuple[dict[str, Fraction], list[Finding]]:
    """The marks by group on built-in cases, and the first failure of each kind."""
    cases = assignment.built_in_cases(seed)
    tests = assignment.marking_tests(cases, lambda warning: None)
    outcomes = run_tests(assignment, setup, files, tests, is_appeal=False)
    first = {
        fault.what: Finding(fault, cases[test.case], test, observation)
        for test, observation, verdict in reversed(outcomes)
        for fault in verdict.faults
    }
    passed = [outcome.verdict.passed for outcome in outcomes]
    worth = Worth(assignment.scheme, [test.group for test in tests], assignment.parts)
    return worth.group_marks(passed), list(first.values())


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
