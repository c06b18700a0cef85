"""Running and judging a kit's tests, and keeping the smallest failure of each kind."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator
from contextlib import closing
from functools import cache, partial
from typing import Any, NamedTuple

from .._core.comparing import compare
from .._core.endless import with_proofs
from .._core.forecasts import Forecaster
from .._core.interference import undisturbed
from .._core.judging import judge
from .._core.runs import Files, Observation, Run, Trial
from .._core.suites.running import with_suites
from .._core.unconfined import UnconfinedRunner
from .._core.verdicts import FaultKind, Finding, Test, Verdict
from .._core.words import words_of
from .contents import Kit

LONGEST_WAIT = 30
_TESTS_AHEAD = 500
# After one of these, going on would only take long, or show the same again.
_FINAL = FaultKind.SLOW, FaultKind.LIMIT, FaultKind.IMPORT


class Checked(NamedTuple):
    findings: list[Finding]
    tests_run: int
    has_stopped: bool


def verdict_of(kit: Kit, test: Test, observation: Observation) -> Verdict:
    checker = None
    if test.rules.check:
        path, _, name = test.rules.check.rpartition(":")
        checker = _names_in(path, kit.checkers[path])[name]
    return judge(test, observation, test.rules.lines or 1, partial(compare, checker=checker))


@cache
def _names_in(path: str, source: bytes) -> dict[str, Any]:
    names: dict[str, Any] = {"__name__": __name__}
    exec(compile(source, path, "exec", dont_inherit=True), names)
    return names


def check(kit: Kit, files: Files, seconds: float) -> Checked:
    """Run the public cases, and then generated inputs for so long."""
    words = words_of(kit.setup, files)
    with closing(UnconfinedRunner(kit.setup, os.environ)) as runner:
        runner.admit(files, words)

        def run(trial: Trial, seconds: float, *, fresh: bool = True) -> Observation:
            return undisturbed(lambda: runner.run(trial, seconds, fresh=True), words)

        proving = with_proofs(kit.setup, files, run)
        return _check(kit, with_suites(kit.setup, words, proving), seconds)


def _check(kit: Kit, run: Run, seconds: float) -> Checked:
    found: dict[tuple[str, bool], Finding] = {}
    limit, tests_run, has_stopped = min(kit.setup.limits.seconds, LONGEST_WAIT), 0, False
    for test, forecast in _forecasts(kit, run, seconds):
        if not test.case and any(finding.test.rules.suite for finding in found.values()):
            has_stopped = True  # calls like a failed test's would show its fault again
            break
        tests_run, is_public = tests_run + 1, bool(test.case)
        faults = verdict_of(kit, test, forecast).faults if forecast else None
        if faults is not None and all((fault.key, is_public) in found for fault in faults):
            continue
        observation = run(test.trial, limit)  # only a process of its own is believed
        for fault in verdict_of(kit, test, observation).faults:
            found.setdefault((fault.key, is_public), Finding(fault, "", test, observation))
            has_stopped |= fault.kind in _FINAL and observation.ending != "signal"
        if has_stopped:
            break
    smallest: dict[str, Finding] = {}
    for finding in sorted(found.values(), key=_size):
        smallest.setdefault(finding.fault.key, finding)
    return Checked(list(smallest.values()), tests_run, has_stopped)


def _size(finding: Finding) -> int:
    """A suite's tests keep their order."""
    return 0 if finding.test.rules.suite else len(finding.test.trial.input)


def _forecasts(kit: Kit, run: Run, seconds: float) -> Iterator[tuple[Test, Observation | None]]:
    """Yield each test that there is time for, with what it gave in a streak if it was in one."""
    yield from ((test, None) for test in kit.tests if test.case)
    generated, deadline = [test for test in kit.tests if not test.case], time.monotonic() + seconds
    forecaster = Forecaster(kit.setup, [run], kit.setup.limits.seconds)
    for start in range(0, len(generated), _TESTS_AHEAD):
        tests = generated[start : start + _TESTS_AHEAD]
        sizes = [len(test.trial.input) for test in tests]
        for test, forecast in zip(tests, forecaster.forecasts(tests, sizes, deadline)):
            if time.monotonic() > deadline:
                return
            yield test, forecast
