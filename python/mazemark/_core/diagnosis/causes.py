"""Failed tests, their causes, and the symptoms that tie the two together."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from ..verdicts import Fault, Outcome
from .wording_judge import Wording

WORDING_ADVICE = "Put it right and check again, since it can hide other faults."


class Failure(NamedTuple):
    """A failed test of the marking, or of a hunt."""

    outcome: Outcome
    text: str
    """The case that gave the test."""
    is_shown: bool = True
    place: int | None = None
    """Its index among the marking tests."""
    worth: Sequence[Fraction] = ()
    """Of each part."""


class Cause(NamedTuple):
    title: str
    """Only a wording's can hold anything of a secret case."""
    family: str
    """What it is called across a class, where lines of code differ."""
    advice: str = ""
    """If its faults' own would mislead."""
    wording: Wording | None = None
    is_spelling: bool = False
    mistake: str = ""
    """It tells apart mistakes that show as the same fault."""


class Symptom(NamedTuple):
    cause: Cause
    failure: Failure
    fault: Fault
    parts: frozenset[int]
    """Those of the test that it spoils."""


def import_cause(fault: Fault) -> Cause:
    return Cause(fault.what, fault.what, fault.advice)


def wording_cause(wording: Wording) -> Cause:
    # A column's padding can differ with the word, and makes no second wording.
    wrong, right = wording.wrong.strip(), wording.right.strip()
    if not wrong:
        title = f"wrong wording: “{right}” is missing"
    elif not right:
        title = f"wrong wording: an extra “{wrong}”"
    else:
        title = f"wrong wording: “{wrong}” for “{right}”"
    return Cause(title, title, WORDING_ADVICE, Wording(wrong, right), is_spelling=True)
