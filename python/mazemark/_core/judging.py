"""A test's verdict, with its limits and its crashes told apart from wrong answers."""

from __future__ import annotations

from collections.abc import Callable

from .comparing import answer_of
from .faults import breakdown, denial_faults
from .runs import Observation
from .suites.judging import judge_suite_test
from .verdicts import Fault, Test, Verdict


def unexpected_breakdown(test: Test, observation: Observation) -> Fault | None:
    """Return the fault of a run that broke down, unless its exception is a part of its answer."""
    raised = observation.raised
    has_raised = raised and not raised.at_import and observation.ending == "exit"
    if has_raised and (test.answer.error or not answer_of(observation, test.rules).error):
        return None
    return breakdown(observation, test.expected)


def judge(
    test: Test,
    observation: Observation,
    parts: int,
    compare: Callable[[Test, Observation], Verdict],
    explain_breakdown: Callable[[Test, Observation], Fault | None] = unexpected_breakdown,
) -> Verdict:
    """Judge a run of a test that has so many parts. One that passed a limit fails them all."""
    if test.rules.suite:
        return judge_suite_test(test, test.rules.suite, observation)
    if observation.ending not in ("exit", "signal"):
        verdict = Verdict((False,) * parts)
    elif all((verdict := compare(test, observation)).passed):
        return verdict
    fault = explain_breakdown(test, observation)
    is_at_import = observation.raised and observation.raised.at_import  # whose fault names them
    denials = () if is_at_import else denial_faults(observation, test.expected)
    faults = (fault,) if fault else verdict.faults
    return Verdict(verdict.passed, (*denials, *faults), verdict.flags)
