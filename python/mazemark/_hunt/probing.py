"""Asking a submission about one input of a hunt."""

from collections.abc import Sequence

from msgspec.structs import replace

from .._model import Finding, Test
from .._running.model import Observation, Run
from .._setting.assignment import Assignment

_CASE_SECONDS = 1.0

Findings = dict[str, Finding]
"""By their faults' `what`."""


class Prober:
    def __init__(self, assignment: Assignment, runs: Sequence[Run], printed_at_import: str) -> None:
        self.assignment, self.runs = assignment, runs
        self.setup = assignment.setup(confined=assignment.confined)
        self.seconds = min(_CASE_SECONDS, assignment.scheme.limits.seconds)
        self._printed_at_import = printed_at_import

    def probe(self, text: str, test: Test, *, fresh: bool = False) -> Findings:
        """Runs the test in a process of its own."""
        return self.judge(text, test, self.runs[0](test.trial, self.seconds, fresh))

    def again(self, finding: Finding) -> Finding | None:
        """The same fault as a fresh process shows it."""
        return self.probe(finding.text, finding.test, fresh=True).get(finding.fault.what)

    def judge(self, text: str, test: Test, observation: Observation) -> Findings:
        # That fault is known already, and would hide the others.
        stdout = observation.stdout.removeprefix(self._printed_at_import)
        observation = replace(observation, stdout=stdout)
        faults = self.assignment.judge(test, observation).faults
        return {fault.what: Finding(fault, text, test, observation) for fault in faults}
