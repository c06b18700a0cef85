"""What a kit holds. It is read only by the code that was packed with it."""

from __future__ import annotations

from typing import NamedTuple

from .._core.forbidden import Ban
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
    tests: list[Test]
    """The public ones, and then those with no case's name, from the smallest."""
