"""Finding, for each fault of a submission, a small input that shows it."""

import math
import time
from collections.abc import Collection, Sequence
from itertools import islice
from typing import NamedTuple

from .._assignment.assignment import Assignment
from .._assignment.deriving.examples import Example
from .._assignment.loading import assignment_for
from .._assignment.rules import AllHabits
from .._assignment.scheme import Scheme
from .._core.faults import import_fault
from .._core.runs import Files, Run, Setup
from .._core.steps import with_steps
from .._core.verdicts import IMPORT_TEST, FaultKind, Finding, Test
from .._hints.mistakes import with_mistakes
from .._hunt.probing import Bounds, Findings, Prober
from .._hunt.search import inputs, search, survey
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
    only: Collection[str] | None = None,
    failed: Sequence[Test] = (),
) -> Hunt:
    """Try inputs until `count`, `seconds` or `failures` is reached, then shrink what failed.

    With `spare_runs` of the same files, the search uses more cores. Given those `files`, it also
    looks for suspect lines. Secret cases' inputs are tried only if `may_use_secrets` is true. With
    `only`, the search, the shrinking and the hints use only those inputs. The `failed` marking
    tests are attributed to the mistakes that are found, and affect nothing else.
    """
    # Allow the full time limit, so that loading a large library is not mistaken for a hang.
    at_import = run(IMPORT_TEST.trial, assignment.scheme.limits.seconds)
    findings = []
    if fault := import_fault(at_import):
        findings.append(Finding(fault, "", IMPORT_TEST, at_import))
    if at_import.raised or at_import.ending != "exit" or at_import.lacks_a_withheld_file:
        return Hunt(findings, 0)

    bounds = None if only is None else Bounds(frozenset(only), frozenset(assignment.feeds))
    prober = Prober(
        assignment,
        [run, *spare_runs],
        at_import.stdout,
        may_use_secrets=may_use_secrets,
        bounds=bounds,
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
            untried = islice(inputs(assignment, seed, count), tried, None) if count else ()
            findings = with_mistakes(prober, files, findings, untried, failed, deadline)
            findings = [with_steps(prober.setup, files, run, finding) for finding in findings]
    return Hunt(findings, tried)


class Dissent(NamedTuple):
    """The difference between a program's answer to an input and the model solution's."""

    subject: str
    kind: FaultKind
    expected: str
    observed: str


Ballot = dict[tuple[str, str], Dissent | None]
"""The inputs that a program does not pass, by group and text. `None` means it was not tried."""


class Hunter(NamedTuple):
    """The data that a worker needs for a grading's hunts. Its methods are run as jobs."""

    scheme: Scheme
    habits: AllHabits
    secret_inputs: frozenset[Essence]
    examples: list[Example]
    setup: Setup
    environment: str

    def hunt(
        self, files: Files, failed: Sequence[Test], only: Collection[str] | None = None
    ) -> list[Finding]:
        assignment = self._assignment()
        with hosted(self.setup, files) as run:
            return hunt_in_marking(assignment, run, None, files, only, failed)

    def inputs(self) -> list[str]:
        """Return the inputs that each hunt searches."""
        assignment = self._assignment()
        with assignment.at_work():
            return list(inputs(assignment, _MARKING_SEED, assignment.hunt_size))

    def vote(self, files: Files, bounds: Bounds) -> Ballot:
        assignment = self._assignment()
        with hosted(self.setup, files) as run, assignment.at_work():
            at_import = run(IMPORT_TEST.trial, assignment.scheme.limits.seconds)
            found = survey(Prober(assignment, [run], at_import.stdout, bounds=bounds))
        return {asked: _dissent(findings) for asked, findings in found.items()}

    def _assignment(self) -> Assignment:
        expect_environment(self.setup, self.environment)
        assignment = assignment_for(self.scheme, confined=self.setup.confined)
        assignment.withhold(self.setup.withheld)
        assignment.habits, assignment.secret_inputs = self.habits, self.secret_inputs
        assignment.examples = self.examples
        return assignment


def _dissent(findings: Findings) -> Dissent | None:
    if not findings:
        return None
    *_, last = findings.values()  # any denied access comes first, and is not the answer
    return Dissent(last.test.subject, last.fault.kind, last.fault.expected, last.fault.observed)


def hunt_in_marking(
    assignment: Assignment,
    run: Run,
    seconds: float | None,
    files: Files,
    only: Collection[str] | None = None,
    failed: Sequence[Test] = (),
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
        only=only,
        failed=failed,
    )
    return found.findings
