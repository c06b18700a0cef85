"""Find the fewest edits that gain marks for a submission.

Each step looks at how the code fails now, and asks each kind of slip for edits. One slip can have
alternative ("rival") edits, such as the places where a missing bracket might go, and the tests
choose among them. A step need not gain marks, as one slip can hide another, but it must bring the
code closer to correct. At the end, any edit that is not needed for the marks is dropped.
"""

from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from .._assignment.assignment import Assignment
from .._assignment.loading import assignment_for
from .._assignment.scheme import Scheme
from .._core.diagnosis.rewordings import shape
from .._core.runs import Files, Observation, Setup
from .._core.verdicts import Test
from .._sandbox.jobs import expect_environment
from .runner import OutOfRunsError, Task, Version, VersionRunner
from .slips import rival_edits
from .source import Edit, edited

MOST_EDITS = 3
_MOST_OPEN_TESTS, _LONGEST_OPEN_ANSWER = 40, 20_000
_OPEN_SEED = 0  # the seed of a hunt in grading, and so never that of the secret cases


class Found(NamedTuple):
    files: Files
    what: list[str]


def open_tests(assignment: Assignment, tests: Sequence[Test]) -> list[Test]:
    """Choose a few public and generated tests whose answers cover every form of line."""
    candidates = [test for test in tests if assignment.is_public(test.case)]
    if assignment.can_hunt:
        with assignment.at_work():
            texts = islice(assignment.hunting_ground(_OPEN_SEED), assignment.hunt_size)
            candidates += (test for text in texts for test in assignment.open_tests(text))
    chosen, seen = [], set[tuple[str, str]]()
    for test in candidates:
        if len(test.expected) <= _LONGEST_OPEN_ANSWER:
            lines = shape(assignment.shown_answer(test)).split("\n")
            if not seen.issuperset(shapes := {(test.group, line) for line in lines}):
                seen |= shapes
                chosen.append(test)
    return chosen[:_MOST_OPEN_TESTS]


def rescue_job(
    scheme: Scheme, setup: Setup, digest: str, task: Task, files: Files, seen: list[Observation]
) -> Found | None:
    """Run `find_mend` on a worker, which may be on another machine."""
    expect_environment(setup, digest)
    return find_mend(assignment_for(scheme, confined=setup.confined), setup, task, files, seen)


def find_mend(
    assignment: Assignment, setup: Setup, task: Task, files: Files, seen: list[Observation]
) -> Found | None:
    """Search for a fix. `seen` holds what the files did at import, and then in each test."""
    runner = VersionRunner(assignment, setup, task)
    outcomes = list(map(runner.outcome, task.tests, seen[1:]))
    original = version = Version(files, assignment.scheme.modules, seen[0], outcomes)
    edits: list[Edit] = []
    with suppress(OutOfRunsError, RecursionError):  # code can be nested too deeply to walk
        while len(edits) < MOST_EDITS and not runner.is_perfect(version):
            if not (step := _step(runner, version)):
                break
            edit, version = step
            edits.append(edit)
    if runner.marks(version) <= runner.marks(original):
        return None
    with suppress(OutOfRunsError):
        for edit in reversed(edits[:]) if len(edits) > 1 else ():
            others = [other for other in edits if other is not edit]
            if not any(other.changes.keys() & edit.changes.keys() for other in others):
                fewer = runner.tested(runner.imported(edited(files, others)), original)
                if runner.marks(fewer) >= runner.marks(version):
                    edits, version = others, fewer
    return Found(version.files, [edit.what for edit in edits])


def _step(runner: VersionRunner, base: Version) -> tuple[Edit, Version] | None:
    """Return the best edit of the first slip that has one, and the version that it gives."""
    for rivals in rival_edits(runner, base):
        found, best = None, base
        with suppress(OutOfRunsError):  # the next run will raise it again
            for edit in rivals:
                if better := runner.if_better(edited(base.files, [edit]), base, best):
                    found, best = (edit, better), better
                if runner.is_perfect(best):
                    break
        if found:
            return found
    return None
