"""Deciding a test's verdict, and separating crashes and exceeded limits from wrong answers."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from .comparing import answer_of
from .faults import breakdown, denial_faults
from .runs import Files, Observation
from .suites.judging import judge_suite_test
from .verdicts import Fault, Test, Verdict

_LONGEST_SMALL_INPUT = 100  # characters
_LARGE_NUMBER = re.compile(r"\d{3}|\d[eE]\d|\*\*|<<")


def unexpected_breakdown(test: Test, observation: Observation) -> Fault | None:
    """Return the fault of a run that crashed or hit a limit, unless the test allows its error."""
    raised = observation.raised
    has_raised = raised and not raised.at_import and observation.ending == "exit"
    if has_raised and (test.answer.error or not answer_of(observation, test.rules).error):
        return None
    return breakdown(observation, test.expected)


class FaultNames:
    """The methods that describe an assignment's faults, without computing a right answer.

    A students' kit includes the built-in implementations.
    """

    def name_faults(
        self, test: Test, observation: Observation, faults: Sequence[Fault]
    ) -> Iterable[Fault]:
        """Return the faults to report for a failed test. Override this to improve on `faults`."""
        return faults

    def breakdown(self, test: Test, observation: Observation) -> Fault | None:
        """Return the fault of a failed run that crashed or exceeded a limit, or else `None`.

        The fault is reported instead of any differences from the right answer.
        """
        return unexpected_breakdown(test, observation)

    def shared_faults(
        self, failures: Sequence[tuple[Observation, Fault]], code: Files
    ) -> dict[str, Fault]:
        """Find the faults of one submission that come from a single mistake.

        Return a mapping from the key of each such fault to a fault that describes the mistake.
        """
        return {}

    def is_small(self, text: str) -> bool:
        """Return whether an input is short, and has no large number that could need much work."""
        return len(text) <= _LONGEST_SMALL_INPUT and not _LARGE_NUMBER.search(text)


def named(
    verdict: Verdict,
    test: Test,
    observation: Observation,
    name_faults: Callable[[Test, Observation, Sequence[Fault]], Iterable[Fault]],
) -> Verdict:
    """Return the verdict. If the test failed, replace its faults with those from `name_faults`."""
    if all(verdict.passed):
        return verdict
    return replace(verdict, faults=tuple(name_faults(test, observation, verdict.faults)))


def judge(
    test: Test,
    observation: Observation,
    parts: int,
    compare: Callable[[Test, Observation], Verdict],
    explain_breakdown: Callable[[Test, Observation], Fault | None] = unexpected_breakdown,
) -> Verdict:
    """Judge a run of a test that has `parts` parts. A run that exceeded a limit fails them all."""
    if test.rules.suite:
        return judge_suite_test(test, test.rules.suite, observation)
    if observation.ending not in ("exit", "signal"):
        verdict = Verdict((False,) * parts)
    elif all((verdict := compare(test, observation)).passed):
        return verdict
    fault = explain_breakdown(test, observation)
    # An import's fault already reports any denials.
    is_at_import = observation.raised and observation.raised.at_import
    denials = () if is_at_import else denial_faults(observation, test.expected)
    faults = (fault,) if fault else verdict.faults
    return Verdict(verdict.passed, (*denials, *faults), verdict.flags)
