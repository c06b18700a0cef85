"""A whole grading: submissions + cases → observations → marks."""

import logging
import os
import secrets
import warnings
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack
from datetime import datetime
from fractions import Fraction
from itertools import count
from pathlib import Path

from mazemark_common import cores
from mazemark_common.files import write_file

from .._errors import GraderError
from .._formats.tables import read_csv_text
from .._formats.times import parse_time
from .._gradebook.model import Grading
from .._gradebook.store import Store, open_store
from .._intake.adjustments import Adjustment, Roll, parse_adjustments
from .._intake.cohort import Cohort, likeliest_module
from .._intake.layouts import Layout, listed
from .._intake.listing import Entry, listing
from .._intake.submissions import Submission
from .._running import runners
from .._running.jobs import environment
from .._running.scheduling import Job, run_jobs
from .._setting.assignment import Assignment
from .._setting.cases import disagreements, prose, read_cases, tests_of
from .._setting.scheme import BUILT_IN, parse_scheme, scheme_text
from ..assignment import assignment_for
from .questions import Questions
from .rows import RowMaker, marks_csv

FilePath = str | os.PathLike[str]
_OTHER_EXECUTORS_JOBS = 32
_log = logging.getLogger(__name__)


def grade(
    submissions: FilePath,
    out: FilePath,
    *,
    scheme: FilePath | None = None,
    layout: str | None = None,
    cases: FilePath | None = None,
    seed: int | None = None,
    timeout: float | None = None,
    deadline: datetime | str | None = None,
    adjustments: FilePath | None = None,
    encoding: str | None = None,
    rerun: bool | Collection[str] = False,
    hunt: bool = False,
    fresh: bool = False,
    sandbox: bool = True,
    jobs: int | None = None,
    executor: Executor | None = None,
    progress: Callable[[int, int], object] = lambda done, total: None,
    warn: Callable[[str], object] = warnings.warn,
) -> dict[str, Fraction | None]:
    """Marks a folder or a zip of submissions into the folder `out`, as `mazemark grade` does.

    Returns each submission's mark, which is `None` if a fault not its own prevented marking.
    """
    source, folder = Path(submissions), Path(out)
    rules = scheme_text(scheme or "maze")
    assignment = assignment_for(parse_scheme(rules, timeout))
    due = _deadline(deadline)
    if jobs is not None and jobs < 1:
        raise GraderError(f"jobs must be at least 1, not {jobs}")
    hidden = [os.path.abspath(path) for path in (submissions, out, cases, adjustments) if path]
    setup = assignment.setup(confined=sandbox, hidden=hidden)

    with ExitStack() as stack:
        entries = stack.enter_context(listing(source, skip=hidden))
        if scheme is None:
            _expect_mazes(entries)
        cohort = _cohort(source, entries, setup.module, layout)
        roll = Roll(cohort.students)
        to_rerun = _to_rerun(rerun, cohort, roll)
        window = 2 * (jobs or (_OTHER_EXECUTORS_JOBS if executor else cores()))
        executor = executor or stack.enter_context(ThreadPoolExecutor(jobs or cores()))
        stack.callback(runners.stop, setup)  # before the pool waits for its threads
        workers = executor.submit(environment, sandbox).result()

        store = stack.enter_context(open_store(folder, create=True))
        inputs = (
            read_cases(assignment, Path(cases)) if cases else _built_in(assignment, seed, store)
        )
        tests = tests_of(assignment, inputs)
        for line in disagreements(assignment, Path(cases), tests) if cases else ():
            warn(f"{line}; marking follows the reference")
        for name in prose(assignment, Path(cases), inputs) if cases else ():
            warn(f"{name} reads like a note, but is marked as a case; move it out if it is none")
        grading = Grading(assignment.scheme, rules, inputs, tests, sandbox, setup.hidden, due)
        for change in _changes_of_rule(store.setting("grading", Grading), grading):
            warn(f"unlike the last grading in {folder}, this one has {change}")
        changes = _adjustments(adjustments, encoding, store, roll, grading, warn)
        questions = Questions(grading, setup, workers, fresh)

        taken: list[tuple[Submission, int | None]] = []
        total, done = len(cohort.students) * (1 + hunt), count(1)

        def all_jobs() -> Iterator[Job | None]:
            for submission in cohort:
                files, forced = submission.files, submission.student.id in to_rerun
                blob = store.put(files) if files else None
                taken.append((submission._replace(files=None), blob))
                wanted = (
                    questions.jobs(store, blob, files, forced) if blob and files else (None, None)
                )
                yield from wanted[: 1 + hunt]

        failures = run_jobs(
            all_jobs(), executor, window, store, lambda: progress(next(done), total)
        )
        maker = RowMaker(grading, questions, store)
        rows = [
            maker.row(
                each, blob, failures.get(blob or 0, ""), changes.get(each.student.id, Adjustment())
            )
            for each, blob in taken
        ]
        store.remember(grading=grading, rows=rows)
    write_file(folder / "marks.csv", marks_csv(grading, rows).encode())
    return {row.submission: row.mark for row in rows}


def _expect_mazes(entries: list[Entry]) -> None:
    names = {name: parse_scheme(scheme_text(name)).names for name in ("maze", *BUILT_IN)}
    found = likeliest_module(entries, {each.module: each.main_class for each in names.values()})
    if found != "maze":
        raise GraderError(f"these look like {found}.py: give --scheme {found}, or --scheme maze")


def _cohort(source: Path, entries: list[Entry], module: str, layout: str | None) -> Cohort:
    cohort = Cohort(entries, module, Layout.parse(layout) if layout else None)
    if not cohort.students:
        in_layout = f" in the layout {layout}" if layout else ""
        found = f", only {listed(cohort.passed_over)}" if cohort.passed_over else ""
        raise GraderError(f"{source} holds no submission{in_layout}{found}")
    students = "1 student" if len(cohort.students) == 1 else f"{len(cohort.students)} students"
    _log.info("Layout %s: %s", cohort.layout, students)
    for path in cohort.passed_over:
        _log.info("Passed over %s", path)
    return cohort


def _changes_of_rule(last: Grading | None, this: Grading) -> Iterator[str]:
    """An option forgotten on a second run would otherwise change every mark unnoticed."""
    if last and last.deadline and last.deadline != this.deadline:
        yield "another deadline" if this.deadline else "no deadline"
    if last and last.scheme != this.scheme:
        yield "another scheme or timeout"
    if last and last.cases != this.cases:
        yield "other cases"


def _deadline(deadline: datetime | str | None) -> datetime | None:
    try:
        due = parse_time(deadline) if isinstance(deadline, str) else deadline
    except ValueError as error:
        raise GraderError(f"the deadline: {error}") from None
    if due and due.utcoffset() is None:
        raise GraderError("the deadline has no time zone")
    return due


def _to_rerun(rerun: bool | Collection[str], cohort: Cohort, roll: Roll) -> set[str]:
    if isinstance(rerun, bool):
        return {student.id for student in cohort.students if rerun}
    return set(map(roll.find, [rerun] if isinstance(rerun, str) else rerun))


def _built_in(assignment: Assignment, seed: int | None, store: Store) -> dict[str, str]:
    """From a seed that students cannot know, kept so that a regrading has the same cases."""
    if seed is None:
        seed = int(store.setting("seed", str) or secrets.randbits(64))
    store.remember(seed=str(seed))
    return assignment.built_in_cases(seed)


def _adjustments(
    path: FilePath | None,
    encoding: str | None,
    store: Store,
    roll: Roll,
    grading: Grading,
    warn: Callable[[str], object],
) -> dict[str, Adjustment]:
    """From the file given, or else from the last one that was."""
    text = read_csv_text(Path(path), encoding) if path else store.setting("adjustments", str)
    if text is None:
        return {}
    name = os.fspath(path or "the adjustments given last time")
    highest = grading.scheme.total_with_bonus
    found = parse_adjustments(text, name, roll, grading.deadline, highest, warn)
    store.remember(adjustments=text)
    if found and not path:
        warn(f"{name} still apply")
    return found
