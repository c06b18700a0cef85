"""What a kit holds. It is read only by the code that was packed with it."""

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
    """The libraries that its tests import, each with the name that pip installs it by."""
    is_derived: bool
    """Whether its generated inputs are derived from the cases."""
    fault_names: FaultNames
    asked_names: list[str]
    """Those that its own tests use."""
    fixed_text: dict[str, FixedText]
    """By group, which words of its own answers are fixed text, and not worked out."""
    tests: list[Test]
    """The public ones, and then those with no case's name, from the smallest."""
