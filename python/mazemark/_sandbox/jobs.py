"""The jobs that run tests on a worker. A worker need not share a disk with the grader."""

import hashlib
import platform
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache

from .._core.program import source
from .._core.runs import Files, Limits, Observation, Run, Setup, Trial
from .._core.suites.running import SuiteMemory
from .._util.errors import GraderError
from . import confinement
from .runners import hosted
from .time_limits import Schedule

# A submission is slow once its tests have taken this much longer than quick ones would.
_PATIENCE_SECONDS = 1.5
_QUICK_TEST_SECONDS = 0.1


@cache
def environment(*, confined: bool) -> str:
    """Return a digest of the interpreter and its packages, or raise if they cannot run tests."""
    from importlib.metadata import distributions  # which is slow to load

    if confined:
        confinement.require()
    packages = sorted({f"{package.name} {package.version}" for package in distributions()})
    sources = *map(source, ["feeding", "harness", "stack", "values"]), source("zygote", __package__)
    parts = sys.version, platform.machine(), *packages, *sources
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()


def expect_environment(setup: Setup, digest: str) -> None:
    if environment(confined=setup.confined) != digest:
        raise GraderError("the workers differ in their Python or in its packages")


def observe(
    setup: Setup, digest: str, files: Files, trials: list[Trial], *, fresh: bool, in_full: bool
) -> list[Observation]:
    expect_environment(setup, digest)
    with hosted(setup, files) as run:
        return list(observations(run, setup.limits, trials, fresh=fresh, in_full=in_full))


def observe_while_quick(
    setup: Setup, digest: str, files: Files, trials: list[Trial], *, fresh: bool, in_full: bool
) -> list[Observation]:
    """Run the trials as `observe` does, but stop early if the submission proves slow."""
    expect_environment(setup, digest)
    seen: list[Observation] = []
    is_hurried = setup.limits.seconds > _PATIENCE_SECONDS
    memory = SuiteMemory(at_time_out=_give_up) if is_hurried else None
    with hosted(setup, files, memory) as run, suppress(_SlowError):
        quick = observations(_impatient(run), setup.limits, trials, fresh=fresh, in_full=in_full)
        for observation in quick:
            seen.append(observation)
    return seen


def observe_one(
    setup: Setup, digest: str, files: Files, trial: Trial, *, fresh: bool, is_short: bool
) -> Observation:
    expect_environment(setup, digest)
    with hosted(setup, files) as run:
        return _observation(run, setup.limits, trial, fresh=fresh, is_short=is_short)


def observations(
    run: Run, limits: Limits, trials: list[Trial], *, fresh: bool, in_full: bool = False
) -> Iterator[Observation]:
    """Run each trial. Unless `in_full`, a submission that keeps timing out gets a short limit."""
    schedule = Schedule[None](len(trials), limits, in_full=in_full)
    while test := schedule.take():
        seen = _observation(run, limits, trials[test.number], fresh=fresh, is_short=test.is_short)
        schedule.record(test, None, ending=seen.ending)
        yield seen


def _observation(
    run: Run, limits: Limits, trial: Trial, *, fresh: bool, is_short: bool
) -> Observation:
    if not is_short:
        return run(trial, limits.seconds, fresh=fresh)
    observation = run(trial, limits.short_seconds, fresh=fresh)
    return replace(observation, ending="cut short") if observation.timed_out else observation


class _SlowError(Exception):
    pass


def _give_up() -> None:
    raise _SlowError


def _impatient(run: Run) -> Run:
    """Wrap `run` to raise `_SlowError` in place of a long wait. Its results are unchanged."""
    waited = 0.0

    def run_if_quick(trial: Trial, seconds: float, *, fresh: bool = False) -> Observation:
        nonlocal waited
        if waited > _PATIENCE_SECONDS:
            raise _SlowError
        start = time.monotonic()
        observation = run(trial, min(seconds, _PATIENCE_SECONDS), fresh=fresh)
        if observation.timed_out and seconds > _PATIENCE_SECONDS:
            raise _SlowError
        if not trial.step:  # a suite's step takes its whole file's time, which a retry repeats
            waited += max(time.monotonic() - start - _QUICK_TEST_SECONDS, 0)
        return observation

    return run_if_quick
