"""Extracting the calls that a suite's tests make, as call cases, without running the tests.

The hunt changes the literals in such a case, and compares a student's value with the model's. So a
case must demand no more than its assertion does, and an unclear assertion gives no case.
"""

from functools import lru_cache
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
    """One line of statements. The value of the case is that of the last statement."""
    raises: str = ""
    """The name of the exception class that the test expects of the last statement."""
    tolerance: float | None = None
    """The relative or absolute difference that the test allows between numbers, if any."""
    is_unordered: bool = False
    prints: bool = False
    """True if printed output is compared too, as in a doctest."""


def calls_in(file: SuiteFile, module: str, beside: tuple[SuiteFile, ...] = ()) -> list[SuiteCall]:
    """Return the calls that a file's tests make to `module`, up to `MOST_CASES` of them.

    They demand nothing that this file, or one `beside` it, leaves open. So if any of those files is
    too long to analyse, the result is empty.
    """
    if not (leeway := _leeway(beside if file in beside else (file, *beside), module)):
        return []
    calls = []
    for test, findings in _runs(file, module):
        for found in findings:
            if found.text and leeway.is_kept_by(found):
                check, tolerance = found.check, leeway.tolerance(found)
                ways = check.raises, tolerance, check.is_unordered, file.kind == "doctest"
                calls.append(SuiteCall(test, found.text, *ways))
    return list(dict.fromkeys(calls))[:MOST_CASES]


@lru_cache(16)  # a worker reloads the assignment for each submission
def _leeway(files: tuple[SuiteFile, ...], module: str) -> Leeway | None:
    leeway = Leeway()
    try:
        for _, findings in (run for file in files for run in _runs(file, module)):
            leeway.note(findings)
    except TooMuchWorkError:
        return None
    return leeway


@lru_cache(64)
def _runs(file: SuiteFile, module: str) -> list[tuple[str, list[Finding]]]:
    budget = Budget(_MOST_NODES)
    if file.kind == "python":
        return list(Walker(file.tree, module, budget).runs())
    return list((doctest_runs if file.kind == "doctest" else cell_runs)(file, module, budget))
