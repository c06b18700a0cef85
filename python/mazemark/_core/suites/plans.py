"""What runs a file of tests, and what is reported of each."""

from __future__ import annotations

import json
import re
from functools import lru_cache
from typing import Literal, NamedTuple

Runner = Literal["pytest", "unittest", "doctest", "nbgrader"]
COLLECTING = "(collecting)"
"""The step of a trial that only lists a file's tests."""


class Plan(NamedTuple):
    """One file of tests, whole or without its secret ones. A trial carries it as JSON."""

    runner: Runner
    file: str
    sources: dict[str, str]
    """The file's text under "", or else each docstring or each locked cell under its key."""
    modules: list[str]
    """What students hand in, the tested one first."""
    own_files: list[str]
    """The lecturer's files that it needs."""
    imports: list[str]
    """The modules that those and the tests import, beyond the students'."""
    allowed: list[str] | None
    """What the tests themselves patch in their runner. With `None`, that is being found out."""
    settings: str = ""
    """The file with pytest's settings."""
    plugins: list[str] = []
    helpers: list[str] = []
    """The functions of `own_files` that assert something."""
    doctest_flags: int = 0
    cells: list[str] = []
    """The ids of all a notebook's cells, in their order."""
    graded: list[str] = []
    """Those of them that are tests."""

    def as_text(self) -> str:
        return json.dumps(self)


@lru_cache(64)
def read_plan(text: str) -> Plan:
    return Plan(*json.loads(text))


class Report(NamedTuple):
    """How one test went. It is stored as JSON, in `Observation.written`."""

    status: str
    """One of passed, failed, skipped, wildcard, patched, and unfinished."""
    score: str = ""
    ranking: str = ""
    """Its value for a leaderboard."""
    line: str = ""
    """The statement of the test that failed."""
    message: str = ""
    expected: str = ""
    observed: str = ""
    values: str = ""
    lacking: str = ""
    """What pytest did not find."""
    changed: str = ""
    """In a run that allows nothing yet, the names that were patched, with spaces between."""

    def as_text(self) -> str:
        return json.dumps({name: text for name, text in self._asdict().items() if text})


def read_report(text: str | None) -> Report:
    return Report(**json.loads(text)) if text else Report("unfinished")


class Collected(NamedTuple):
    """A test as its runner lists it, with what the decorators of gradescope-utils say."""

    key: str
    parameters: str
    docstring: str
    weight: str
    number: str
    visibility: str
    hidden_message: str
    leaderboard: str

    @property
    def name(self) -> str:
        return name_in(self.key)


def name_in(key: str) -> str:
    """Return a test's key without its number among the tests of one function."""
    return re.sub(r" \d+$", "", key)
