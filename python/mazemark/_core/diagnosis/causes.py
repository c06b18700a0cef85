"""Failed tests, their causes, and the symptoms that tie the two together."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from ..verdicts import Fault, Outcome
from .wording_judge import Wording

WORDING_ADVICE = "Put it right and check again, since it can hide other faults."


class Failure(NamedTuple):
    """A test that failed during marking or during a hunt."""

    outcome: Outcome
    text: str
    """The text of the test case that the test was made from."""
    is_shown: bool = True
    place: int | None = None
    """The test's index among the marking tests."""
    worth: Sequence[Fraction] = ()
    """The marks that each part of the test is worth."""


class Cause(NamedTuple):
    title: str
    """The cause's title. Only the title of a wrong wording can contain text from a secret case."""
    family: str
    """The cause's name across a class of students, whose line numbers differ."""
    advice: str = ""
    """The advice to show if the faults' own advice would mislead."""
    wording: Wording | None = None
    is_spelling: bool = False
    mistake: str = ""
    """A name that distinguishes mistakes which show up as the same fault."""


class Symptom(NamedTuple):
    cause: Cause
    failure: Failure
    fault: Fault
    parts: frozenset[int]
    """The parts of the test that fail because of this cause."""


def import_cause(fault: Fault) -> Cause:
    return Cause(fault.what, fault.what, fault.advice)


def wording_cause(wording: Wording) -> Cause:
    # A column's padding can vary with the word, and must not count as a different wording.
    wrong, right = wording.wrong.strip(), wording.right.strip()
    if not wrong:
        title = f"wrong wording: “{right}” is missing"
    elif not right:
        title = f"wrong wording: an extra “{wrong}”"
    else:
        title = f"wrong wording: “{wrong}” for “{right}”"
    return Cause(title, title, WORDING_ADVICE, Wording(wrong, right), is_spelling=True)
