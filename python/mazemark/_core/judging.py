"""A test's verdict, with its limits and its crashes told apart from wrong answers."""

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
    """Return the fault of a run that broke down, unless its exception is a part of its answer."""
    raised = observation.raised
    has_raised = raised and not raised.at_import and observation.ending == "exit"
    if has_raised and (test.answer.error or not answer_of(observation, test.rules).error):
        return None
    return breakdown(observation, test.expected)


class FaultNames:
    """Names an assignment's faults without working out an answer. Kits carry the built-in ones."""

    def name_faults(
        self, test: Test, observation: Observation, faults: Sequence[Fault]
    ) -> Iterable[Fault]:
        """Return more telling faults for a failed test than `faults`."""
        return faults

    def breakdown(self, test: Test, observation: Observation) -> Fault | None:
        """Return the fault of a failed run that crashed or passed a limit, as its only one."""
        return unexpected_breakdown(test, observation)

    def shared_faults(
        self, failures: Sequence[tuple[Observation, Fault]], code: Files
    ) -> dict[str, Fault]:
        """Map the keys of a submission's faults that are one mistake to a fault that names it."""
        return {}

    def is_small(self, text: str) -> bool:
        """Tell whether an input is short, and has no large number that might ask for much work."""
        return len(text) <= _LONGEST_SMALL_INPUT and not _LARGE_NUMBER.search(text)


def named(
    verdict: Verdict,
    test: Test,
    observation: Observation,
    name_faults: Callable[[Test, Observation, Sequence[Fault]], Iterable[Fault]],
) -> Verdict:
    """Return the verdict, with more telling faults if the test has failed."""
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
