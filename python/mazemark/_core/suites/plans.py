"""The plan for running a file of tests, and the report on each test."""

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
    """The file's text under the key "", or else each docstring or locked cell under its own key."""
    modules: list[str]
    """The modules that students submit, with the tested one first."""
    own_files: list[str]
    """The lecturer's files that the tests need."""
    imports: list[str]
    """The modules that the tests and `own_files` import, other than the students' own."""
    allowed: list[str] | None
    """The names that the tests themselves patch in their runner, or `None` while finding them."""
    settings: str = ""
    """The file with pytest's settings."""
    plugins: list[str] = []
    helpers: list[str] = []
    """The functions of `own_files` that assert something."""
    doctest_flags: int = 0
    cells: list[str] = []
    """The ids of all a notebook's cells, in their order."""
    graded: list[str] = []
    """The ids of the cells that are tests."""

    def as_text(self) -> str:
        return json.dumps(self)


@lru_cache(64)
def read_plan(text: str) -> Plan:
    return Plan(*json.loads(text))


class Report(NamedTuple):
    """The result of one test. It is stored as JSON, in `Observation.written`."""

    status: str
    """One of passed, failed, skipped, wildcard, patched, and unfinished."""
    score: str = ""
    ranking: str = ""
    """The test's value for a leaderboard."""
    line: str = ""
    """The statement of the test that failed."""
    message: str = ""
    expected: str = ""
    observed: str = ""
    values: str = ""
    lacking: str = ""
    """The fixture or plugin that pytest did not find."""
    changed: str = ""
    """The patched names, separated by spaces, from a run in which `Plan.allowed` is `None`."""

    def as_text(self) -> str:
        return json.dumps({name: text for name, text in self._asdict().items() if text})


def read_report(text: str | None) -> Report:
    return Report(**json.loads(text)) if text else Report("unfinished")


class Collected(NamedTuple):
    """A test as its runner lists it, with the values from any gradescope-utils decorators."""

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
