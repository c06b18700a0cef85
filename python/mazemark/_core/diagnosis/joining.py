"""Causes that only all of a submission's symptoms together can show."""

from __future__ import annotations

from ..judging import FaultNames
from ..runs import Files
from ..verdicts import FaultKind
from .causes import Cause, Symptom

_UNFINISHED = Cause(
    "does not finish, even on a small input",
    "does not finish",
    "Your code was stopped, though this input is small. Most likely a loop never ends: look for a"
    " `while` whose condition stays true, or a list that grows as you loop over it. If not, the"
    " same work is done over and over.",
)


def with_shared_faults(symptoms: list[Symptom], names: FaultNames, code: Files) -> list[Symptom]:
    """Give one cause to the faults that the assignment takes for one mistake."""
    failures = [(each.failure.outcome.observation, each.fault) for each in symptoms]
    shared = names.shared_faults(failures, code)
    return [
        each._replace(cause=Cause(fault.what, fault.what, fault.advice))
        if (fault := shared.get(each.fault.key)) and each.cause.title == each.fault.what
        else each
        for each in symptoms
    ]


def with_unfinished_joined(symptoms: list[Symptom], names: FaultNames) -> list[Symptom]:
    """Call code more than slow if a small input outlasts the limit, though no loop is proved.

    A loop that keeps all that it makes can meet the memory's limit first, so that joins it.
    """
    if not any(_is_slow_on_a_small_input(each, names) for each in symptoms):
        return symptoms
    return [each._replace(cause=_UNFINISHED) if _was_stopped(each) else each for each in symptoms]


def _was_stopped(symptom: Symptom) -> bool:
    observation = symptom.failure.outcome.observation
    is_its_own_cause = symptom.cause.title == symptom.fault.what
    is_stopped = observation.timed_out or observation.ending == "memory"
    return is_stopped and is_its_own_cause and symptom.fault.kind is not FaultKind.IMPORT


def _is_slow_on_a_small_input(symptom: Symptom, names: FaultNames) -> bool:
    """A secret case's size is not told, and a suite's test may have more input than its text."""
    test, observation, _ = symptom.failure.outcome
    is_slow = observation.timed_out and _was_stopped(symptom)
    is_known = symptom.failure.is_shown and not test.rules.suite
    return is_slow and is_known and names.is_small(test.trial.input)
