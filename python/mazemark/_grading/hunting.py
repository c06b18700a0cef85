"""Finding, for each fault of a submission, a small input that shows it."""

import math
import time
from collections.abc import Sequence
from typing import NamedTuple

from .._assignment.assignment import Assignment
from .._assignment.deriving.examples import Example
from .._assignment.loading import assignment_for
from .._assignment.rules import AllHabits
from .._assignment.scheme import Scheme
from .._core.faults import import_fault
from .._core.runs import Files, Run, Setup
from .._core.verdicts import IMPORT_TEST, Finding
from .._hints.suspects import with_suspects
from .._hunt.probing import Prober
from .._hunt.search import search
from .._hunt.shrinking import shrink
from .._sandbox.jobs import expect_environment
from .._sandbox.runners import hosted
from .._util.essence import Essence

SECONDS = 8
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
    spare_runs: Sequence[Run] = (),
    files: Files | None = None,
    may_use_secrets: bool = True,
) -> Hunt:
    """Try inputs until `count`, `seconds` or `failures` is reached, then shrink what failed.

    With `spare_runs` of the same files, the search uses more cores. Given those `files`, it also
    looks for the lines to suspect. Unless it `may_use_secrets`, it tries no secret case's input.
    """
    # Loading a large library must not pass for a hang, so this gets the scheme's whole limit.
    at_import = run(IMPORT_TEST.trial, assignment.scheme.limits.seconds)
    findings = []
    if fault := import_fault(at_import):
        findings.append(Finding(fault, "", IMPORT_TEST, at_import))
        if at_import.raised or at_import.ending != "exit":
            return Hunt(findings, 0)

    prober = Prober(
        assignment, [run, *spare_runs], at_import.stdout, may_use_secrets=may_use_secrets
    )
    with assignment.at_work():
        deadline = time.monotonic() + (seconds or math.inf)
        found, tried = search(prober, seed, count, deadline, failures or math.inf)
        for finding in found:
            share = seconds / 4 / len(found) if seconds else math.inf
            shrunk = shrink(prober, finding, time.monotonic() + max(share, 0.5))
            if confirmed := prober.again(shrunk) or prober.again(finding):
                findings.append(confirmed)
        if files:
            deadline = time.monotonic() + (seconds or math.inf) / 2
            findings = with_suspects(prober, files, findings, deadline)
    return Hunt(findings, tried)


def hunt_job(
    scheme: Scheme,
    habits: AllHabits,
    secret_inputs: frozenset[Essence],
    examples: list[Example],
    setup: Setup,
    digest: str,
    files: Files,
) -> list[Finding]:
    """Hunt one submission in marking, on a worker."""
    expect_environment(setup, digest)
    assignment = assignment_for(scheme, confined=setup.confined)
    assignment.withhold(setup.withheld)
    assignment.habits, assignment.secret_inputs = habits, secret_inputs
    assignment.examples = examples
    with hosted(setup, files) as run:
        return hunt_in_marking(assignment, run, None, files)


def hunt_in_marking(
    assignment: Assignment, run: Run, seconds: float | None, files: Files
) -> list[Finding]:
    count, failures = assignment.hunt_size, assignment.enough_failures
    found = hunt(
        assignment,
        run,
        seed=_MARKING_SEED,
        count=count,
        seconds=seconds,
        failures=failures,
        files=files,
        may_use_secrets=False,
    )
    return found.findings
