"""Finding, for each fault of a submission, a small input that shows it."""

import math
import time
from itertools import islice
from typing import NamedTuple

from msgspec.structs import replace

from .._model import IMPORT_TEST, FaultKind, Finding, Test
from .._running.jobs import expect_environment
from .._running.model import Files, Run, Setup
from .._running.runners import hosted
from .._setting.assignment import Assignment
from .._setting.faults import import_fault
from .._setting.loading import assignment_for
from .._setting.scheme import Scheme

SECONDS = 8
_CASE_SECONDS = 1.0
_SLOW_CASES = 3  # after this many, inputs as large as those are passed over
# A shrinking budget is counted in runs, not seconds, so that a seed fixes the result.
_SHRINKING_RUNS = 400
_SLOW_RUN = 100
# Students see what a hunt finds, so in marking it must not use the secret seed of the cases.
_MARKING_SEED = 0


class Hunt(NamedTuple):
    findings: list[Finding]
    tried: int


def hunt(
    assignment: Assignment,
    run: Run,
    *,
    seed: int,
    count: int | None,
    seconds: float | None,
    failures: int | None = None,
) -> Hunt:
    """Tries inputs until `count`, `seconds` or `failures` is reached, then shrinks what failed."""
    with assignment.at_work():
        return _hunt(assignment, run, _Hunter(assignment, run, failures), seed, count, seconds)


def _hunt(
    assignment: Assignment,
    run: Run,
    hunter: "_Hunter",
    seed: int,
    count: int | None,
    seconds: float | None,
) -> Hunt:
    # Loading a large library must not pass for a hang, so this gets the scheme's whole limit.
    at_import = run(IMPORT_TEST.trial, assignment.scheme.limits.seconds, False)
    findings = []
    if fault := import_fault(at_import):
        findings.append(Finding(fault, "", IMPORT_TEST, at_import))
        if at_import.raised or at_import.ending != "exit":
            return Hunt(findings, 0)
        hunter.printed_at_import = at_import.stdout

    found, tried = hunter.search(seed, count, time.monotonic() + (seconds or math.inf))
    for finding in found:
        share = seconds / 4 / len(found) if seconds else math.inf
        shrunk = hunter.shrink(finding, time.monotonic() + max(share, 0.5))
        if confirmed := hunter.again(shrunk) or hunter.again(finding):
            findings.append(confirmed)
    return Hunt(findings, tried)


def hunt_job(scheme: Scheme, setup: Setup, digest: str, files: Files) -> list[Finding]:
    """For an executor: the hunt of one submission in marking."""
    expect_environment(setup, digest)
    assignment = assignment_for(scheme, confined=setup.confined)
    with hosted(setup, files) as run:
        return hunt_in_marking(assignment, run, None)


def hunt_in_marking(assignment: Assignment, run: Run, seconds: float | None) -> list[Finding]:
    count, failures = assignment.hunt_size, assignment.enough_failures
    found = hunt(
        assignment, run, seed=_MARKING_SEED, count=count, seconds=seconds, failures=failures
    )
    return found.findings


class _Hunter:
    def __init__(self, assignment: Assignment, run: Run, failures: int | None) -> None:
        self._failures_left = failures or math.inf
        self._assignment, self._run = assignment, run
        self._seconds = min(_CASE_SECONDS, assignment.scheme.limits.seconds)
        self.printed_at_import = ""

    def search(self, seed: int, count: int | None, deadline: float) -> tuple[list[Finding], int]:
        """The smallest input met for each fault, and how many inputs were tried."""
        assignment, tried = self._assignment, 0
        smallest: dict[str, tuple[int, Finding]] = {}
        slow_sizes: dict[str, list[int]] = {group: [] for group in assignment.scheme.tested}
        for text in islice(assignment.hunting_ground(seed), count):
            if time.monotonic() > deadline or self._failures_left <= 0:
                break
            size, tried = assignment.size(text), tried + 1
            for test in assignment.tests("", text):
                slow = slow_sizes[test.group]
                if len(slow) >= _SLOW_CASES and size >= min(slow):
                    continue
                for what, finding in self._try(text, test).items():
                    self._failures_left -= 1
                    if what not in smallest or size < smallest[what][0]:
                        smallest[what] = size, finding
                    if finding.observation.timed_out:
                        slow.append(size)
        return [finding for _, finding in smallest.values()], tried

    def shrink(self, finding: Finding, deadline: float) -> Finding:
        """Takes each simpler input that shows the same fault, in passes, until none does."""
        assignment, budget = self._assignment, _SHRINKING_RUNS
        seen, position, has_shrunk = {finding.text}, 0, False
        candidates = assignment.smaller(finding.text)
        while budget > 0 and time.monotonic() < deadline:
            if (text := next(candidates, None)) is None:
                if not has_shrunk:
                    break
                candidates, position, has_shrunk = assignment.smaller(finding.text), 0, False
                continue
            tests = [] if text in seen else assignment.tests("", text)
            seen.add(text)
            for test in (test for test in tests if test.group == finding.test.group):
                found = self._try(text, test)
                is_slow = any(each.fault.kind is FaultKind.SLOW for each in found.values())
                budget -= _SLOW_RUN if is_slow else 1 + assignment.size(text) // 200
                if finding.fault.what in found:
                    finding, has_shrunk = found[finding.fault.what], True
                    # The candidates before this one have just failed, so do not start over.
                    candidates = islice(assignment.smaller(text), position, None)
                    position -= 1
            position += 1
        return finding

    def again(self, finding: Finding) -> Finding | None:
        """The same fault as a fresh process shows it."""
        return self._try(finding.text, finding.test, fresh=True).get(finding.fault.what)

    def _try(self, text: str, test: Test, *, fresh: bool = False) -> dict[str, Finding]:
        observation = self._run(test.trial, self._seconds, fresh)
        # That fault is known already, and would hide the others.
        observation = replace(
            observation, stdout=observation.stdout.removeprefix(self.printed_at_import)
        )
        faults = self._assignment.judge(test, observation).faults
        return {fault.what: Finding(fault, text, test, observation) for fault in faults}
