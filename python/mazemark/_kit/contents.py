"""The data that a kit holds. It is read only by the code that was packed with it."""

from __future__ import annotations

from typing import NamedTuple

from .._core.diagnosis.wording_judge import FixedText
from .._core.forbidden import Ban
from .._core.judging import FaultNames
from .._core.runs import Files, Setup
from .._core.verdicts import Test

CONTENTS = "kit.pickle"


class Kit(NamedTuple):
    setup: Setup
    modules: tuple[str, ...]
    bans: list[Ban]
    provided: Files
    if_imported: Files
    checkers: Files
    omissions: list[str]
    needs: dict[str, str]
    """The libraries that the tests import, each with the name that pip installs it by."""
    is_derived: bool
    """True if the generated inputs are derived from the test cases."""
    fault_names: FaultNames
    asked_names: list[str]
    """The names that the kit's tests use from the student's code."""
    fixed_text: dict[str, FixedText]
    """For each group, the words of the kit's expected answers that are fixed text, not computed."""
    tests: list[Test]
    """The public tests, and then the generated ones, smallest first, which have no case name."""
