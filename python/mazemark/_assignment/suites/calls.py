"""The calls that a suite's tests make, as cases for the call feed. The tests are never run.

The hunt changes the literals of such a case, and compares a student's value with the model's. So a
case asks no more than its assertion does, and an assertion that leaves a doubt gives no case.
"""

from collections.abc import Iterator
from typing import NamedTuple

from .files import SuiteFile
from .following.examples import cell_runs, doctest_runs
from .following.leeway import Finding, Leeway
from .following.symbols import Budget, TooMuchWorkError
from .following.walking import Walker

MOST_CASES = 2_000
_MOST_NODES = 600_000


class SuiteCall(NamedTuple):
    test: str
    """The test's name, such as `TestBank::test_open`, or the key of a docstring or a cell."""
    text: str
    """One line of statements, whose value is the last one's."""
    raises: str = ""
    """The name of the exception class that the test expects of the last statement."""
    tolerance: float | None = None
    """How far two right numbers may differ, relatively or absolutely, if the test allows that."""
    is_unordered: bool = False
    prints: bool = False
    """Whether printed output counts too, as in a doctest."""


def calls_in(file: SuiteFile, module: str) -> list[SuiteCall]:
    """Return the first cases in a file's tests of this module.

    A file that is too long to follow has none, since any of its tests may allow other answers.
    """
    try:
        runs = list(_runs(file, module, Budget(_MOST_NODES)))
    except TooMuchWorkError:
        return []
    leeway, calls = Leeway(), []
    for _, findings in runs:
        leeway.note(findings)
    for test, findings in runs:
        for found in findings:
            if found.text and leeway.is_kept_by(found):
                check, tolerance = found.check, leeway.tolerance(found)
                ways = check.raises, tolerance, check.is_unordered, file.kind == "doctest"
                calls.append(SuiteCall(test, found.text, *ways))
    return list(dict.fromkeys(calls))[:MOST_CASES]


def _runs(file: SuiteFile, module: str, budget: Budget) -> Iterator[tuple[str, list[Finding]]]:
    if file.kind == "python":
        return Walker(file.tree, module, budget).runs()
    return (doctest_runs if file.kind == "doctest" else cell_runs)(file, module, budget)
