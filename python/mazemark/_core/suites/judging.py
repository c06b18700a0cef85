"""Deciding the verdict of a test in a suite, and describing its failure."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction

from ..answers import SuiteTest
from ..faults import breakdown, denial_faults
from ..runs import Observation
from ..verdicts import Fault, Flag, Passed, Share, Test, Verdict
from .plans import Report, read_report

_FINEST_SCORE = 10**6
_FAILURES = {
    "patched": (
        "changes the test runner",
        "Your code replaces a part of the test runner, or a built-in that tests rely on.",
        Flag.CHANGES_THE_RUNNER,
    ),
    "wildcard": (
        "an answer that equals everything",
        "Your code gives an object whose `__eq__` is true for unlike values, so it proves nothing.",
        Flag.EQUALS_EVERYTHING,
    ),
    "unfinished": ("ends before its test does", "Your code ends the program during a test.", ""),
}


def judge_suite_test(test: Test, about: SuiteTest, observation: Observation) -> Verdict:
    report = read_report(observation.written)
    passed, flags = _earned(about, report)
    if passed:
        return Verdict((passed,), (), flags)
    # An import's fault already reports any denials.
    is_at_import = observation.raised and observation.raised.at_import
    denials = () if is_at_import else denial_faults(observation, test.expected)
    return Verdict((passed,), (*denials, _fault(test, about, observation, report)), flags)


def _earned(about: SuiteTest, report: Report) -> tuple[Passed, tuple[str, ...]]:
    """Return a test's credit and flags. As in Gradescope, a score counts even if the test fails."""
    if not (report.score and report.status in ("passed", "failed") and Fraction(about.weight)):
        return report.status == "passed", ()
    try:
        share = Fraction(report.score).limit_denominator(_FINEST_SCORE) / Fraction(about.weight)
    except ValueError:
        return False, (Flag.ODD_SCORE,)
    flags = () if 0 <= share <= 1 else (Flag.ODD_SCORE,)
    return Share(share) if 0 < share < 1 else share >= 1, flags


def _fault(test: Test, about: SuiteTest, observation: Observation, report: Report) -> Fault:
    line = ("Failing line", report.line)
    if crash := breakdown(observation, test.expected):
        if not observation.raised:
            return crash
        # With frames, the traceback shows the error.
        error = "" if observation.raised.frames else str(observation.raised)
        return replace(crash, expected="", observed="", details=_filled(line, ("Error", error)))
    if report.status in _FAILURES:
        title, advice, flag = _FAILURES[report.status]
        return Fault(title, "", "", advice, flag)
    advice = about.hidden_message
    if report.status == "skipped":
        advice = "This test was skipped for your code, so it earns no mark."
    score = f"{report.score} out of {about.weight}" if report.score else ""
    details = line, ("Message", report.message), ("Values", report.values), ("Score", score)
    return Fault(
        about.title,
        report.expected,
        report.observed,
        advice,
        key=test.case,
        details=_filled(*details),
    )


def _filled(*details: tuple[str, str]) -> tuple[tuple[str, str], ...]:
    return tuple((heading, text) for heading, text in details if text)
