"""What an executor is given to do. It needs no disk in common with the grader."""

import hashlib
import platform
import sys
from collections.abc import Iterator
from functools import cache

from msgspec.structs import replace

from .._errors import GraderError
from . import confinement
from .model import Files, Limits, Observation, Run, Setup, Trial
from .program import source
from .runners import hosted

_TIME_OUTS_IN_A_ROW = 3


@cache
def environment(confined: bool) -> str:
    """A digest of the interpreter and its packages. Raises if they cannot run the tests."""
    from importlib.metadata import distributions  # which is slow to load

    if confined:
        confinement.require()
    packages = sorted({f"{package.name} {package.version}" for package in distributions()})
    sources = map(source, ["feeds", "harness", "stack", "values", "zygote"])
    parts = sys.version, platform.machine(), *packages, *sources
    return hashlib.sha256("\0".join(parts).encode()).hexdigest()


def expect_environment(setup: Setup, digest: str) -> None:
    if environment(setup.confined) != digest:
        raise GraderError("the workers differ in their Python or in its packages")


def observe(
    setup: Setup, digest: str, files: Files, trials: list[Trial], fresh: bool, in_full: bool
) -> list[Observation]:
    expect_environment(setup, digest)
    with hosted(setup, files) as run:
        return list(observations(run, setup.limits, trials, fresh, in_full))


def observations(
    run: Run, limits: Limits, trials: list[Trial], fresh: bool, in_full: bool = False
) -> Iterator[Observation]:
    """Runs each trial. Unless `in_full`, a submission that keeps timing out gets a short limit."""
    time_outs = 0
    for trial in trials:
        if time_outs < _TIME_OUTS_IN_A_ROW or in_full or limits.seconds <= limits.short_seconds:
            observation = run(trial, limits.seconds, fresh)
            time_outs = time_outs + 1 if observation.timed_out else 0
        elif (observation := run(trial, limits.short_seconds, fresh)).timed_out:
            observation = replace(observation, ending="cut short")
        yield observation
