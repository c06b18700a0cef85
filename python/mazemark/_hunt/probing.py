"""Running a submission on one input of a hunt."""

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
"""Findings, by the keys of their faults."""


class Bounds(NamedTuple):
    """The inputs and the groups that a hunt is restricted to."""

    texts: frozenset[str]
    groups: frozenset[str]


class Tried(NamedTuple):
    size: int
    text: str
    """The case that the test was made from."""


class Prober:
    """A runner and judge of one submission on a hunt's inputs."""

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
        """The first tests that were judged, by their group and the keys of their faults."""

    def tests(self, text: str) -> list[Test]:
        """Return an input's tests. The search, the shrinking and the hints all use this method."""
        assignment, bounds = self.assignment, self.bounds
        if bounds and text not in bounds.texts:
            return []
        tests = assignment.tests("", text) if self._may_use_secrets else assignment.open_tests(text)
        return [test for test in tests if not bounds or test.group in bounds.groups]

    def probe(self, text: str, test: Test, *, fresh: bool = False) -> Findings:
        """Run the test in a process of its own."""
        return self.judge(text, test, self.runs[0](test.trial, self.seconds, fresh=fresh))

    def again(self, finding: Finding) -> Finding | None:
        """Rerun a finding in a fresh process, and return it if the same fault shows."""
        return self.probe(finding.text, finding.test, fresh=True).get(finding.fault.key)

    def judge(self, text: str, test: Test, observation: Observation) -> Findings:
        faults = self.verdict(test, observation).faults
        found = {f.key: Finding(f, text, test, observation) for f in faults}
        if len(alike := self.met[test.group, frozenset(found)]) < _MOST_KEPT_ALIKE:
            alike[test] = Tried(self.assignment.size(text), text)
        return found

    def verdict(self, test: Test, observation: Observation) -> Verdict:
        # Output at import is already reported as a fault, and would hide the others.
        stdout = observation.stdout.removeprefix(self._printed_at_import)
        observation = replace(observation, stdout=stdout)
        return self.assignment.judge(test, observation)
