"""Asking a submission about one input of a hunt."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from .._assignment.assignment import Assignment
from .._core.runs import Observation, Run
from .._core.verdicts import Finding, Test, Verdict

_CASE_SECONDS = 1.0
_MOST_KEPT_ALIKE = 600

Findings = dict[str, Finding]
"""By their faults' keys."""


class Bounds(NamedTuple):
    """The only inputs that may be tried, and the only groups."""

    texts: frozenset[str]
    groups: frozenset[str]


class Tried(NamedTuple):
    size: int
    text: str
    """This is the case that gave the test."""


class Prober:
    def __init__(
        self,
        assignment: Assignment,
        runs: Sequence[Run],
        printed_at_import: str,
        *,
        may_use_secrets: bool = False,
        bounds: Bounds | None = None,
    ) -> None:
        self.assignment, self.runs, self._may_use_secrets = assignment, runs, may_use_secrets
        self.bounds = bounds
        self.setup = assignment.setup(confined=assignment.confined)
        self.seconds = min(_CASE_SECONDS, assignment.scheme.limits.seconds)
        self._printed_at_import = printed_at_import
        self.met: dict[tuple[str, frozenset[str]], dict[Test, Tried]] = defaultdict(dict)
        """By their group and their faults' keys, the first tests that were judged."""

    def tests(self, text: str) -> list[Test]:
        """Return an input's tests. The search, the shrinking and the hints all get theirs here."""
        assignment, bounds = self.assignment, self.bounds
        if bounds and text not in bounds.texts:
            return []
        tests = assignment.tests("", text) if self._may_use_secrets else assignment.open_tests(text)
        return [test for test in tests if not bounds or test.group in bounds.groups]

    def probe(self, text: str, test: Test, *, fresh: bool = False) -> Findings:
        """Run the test in a process of its own."""
        return self.judge(text, test, self.runs[0](test.trial, self.seconds, fresh=fresh))

    def again(self, finding: Finding) -> Finding | None:
        """Return the same fault as a fresh process shows it, if it does."""
        return self.probe(finding.text, finding.test, fresh=True).get(finding.fault.key)

    def judge(self, text: str, test: Test, observation: Observation) -> Findings:
        faults = self.verdict(test, observation).faults
        found = {f.key: Finding(f, text, test, observation) for f in faults}
        if len(alike := self.met[test.group, frozenset(found)]) < _MOST_KEPT_ALIKE:
            alike[test] = Tried(self.assignment.size(text), text)
        return found

    def verdict(self, test: Test, observation: Observation) -> Verdict:
        # Printing at import is a fault that is known already, and would hide the others.
        stdout = observation.stdout.removeprefix(self._printed_at_import)
        observation = replace(observation, stdout=stdout)
        return self.assignment.judge(test, observation)
