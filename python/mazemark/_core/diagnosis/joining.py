"""Finding causes that show only when all of a submission's symptoms are taken together."""

from __future__ import annotations

from ..judging import FaultNames
from ..runs import Files
from .causes import Cause, Symptom

_UNFINISHED = Cause(
    "does not finish, even on a small input",
    "does not finish",
    "Your code ran out of time or memory, though this input is small. Most likely a loop never"
    " ends: look for a `while` whose condition stays true, or a list that grows as you loop over"
    " it. If not, it does far more work than it needs to.",
)


def with_shared_faults(symptoms: list[Symptom], names: FaultNames, code: Files) -> list[Symptom]:
    """Give one cause to the faults that the assignment treats as a single mistake."""
    failures = [(each.failure.outcome.observation, each.fault) for each in symptoms]
    shared = names.shared_faults(failures, code)
    return [
        each._replace(cause=Cause(fault.what, fault.what, fault.advice))
        if (fault := shared.get(each.fault.key)) and each.cause.title == each.fault.what
        else each
        for each in symptoms
    ]


def with_unfinished_joined(
    symptoms: list[Symptom], names: FaultNames, at_import: Cause | None
) -> list[Symptom]:
    """Give one cause to the runs that a limit stopped, if any of them had a small input."""
    if not any(
        _was_stopped(each, at_import) and _has_a_small_input(each, names) for each in symptoms
    ):
        return symptoms
    # The same loop may be proved endless on one input, and keep counting on another.
    loops = {each.cause for each in symptoms if each.failure.outcome.observation.loop}
    cause = loops.pop() if len(loops) == 1 else _UNFINISHED
    return [
        each._replace(cause=cause) if _was_stopped(each, at_import) else each for each in symptoms
    ]


def _was_stopped(symptom: Symptom, at_import: Cause | None) -> bool:
    """Return whether a run ran out of time, or of memory, which an endless loop may fill first."""
    _, seen, _ = symptom.failure.outcome
    is_full = seen.ending == "memory" or bool(seen.raised and seen.raised.name == "MemoryError")
    return (seen.timed_out or is_full) and symptom.cause != at_import


def _has_a_small_input(symptom: Symptom, names: FaultNames) -> bool:
    """Return whether a failed test's input is known to be small.

    A secret case's size must not be revealed, and a suite's test may have more input than its text.
    """
    test = symptom.failure.outcome.test
    return symptom.failure.is_shown and not test.rules.suite and names.is_small(test.trial.input)
