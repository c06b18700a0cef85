"""One run of the grader: options → a revised record → observations → marks."""

import dataclasses
import logging
from collections.abc import Callable, Set
from concurrent.futures import Executor
from contextlib import ExitStack
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from mazemark_common.errors import error_line

from .._assignment.folder import read_definition
from .._assignment.scheme import Scheme
from .._core.suites.plans import read_report
from .._core.verdicts import Flag
from .._marks import history
from .._marks.rules import Row
from .._sandbox import runners
from .._store.book import MARKS_FILE, Gradebook
from .._store.record import Event, Record, Status
from .._util.errors import GraderError, Warn
from .._util.phrases import listed
from .adjusting import with_adjustments
from .batches import surroundings, with_batch
from .enrolment import roll_of, with_roster
from .graded import Graded
from .log import FolderLog, folder_log
from .marks_file import check_unedited, write_marks
from .merging import Renamed
from .observing import Observer
from .opening import open_to_grade
from .options import Options
from .origins import with_csv_origins, with_paths_followed
from .rules import with_rules
from .stamp import has_stale_report
from .trust import Needs, trust_scheme
from .workers import workers_for

_log = logging.getLogger(__name__)


class Run(NamedTuple):
    scheme: Scheme
    rows: list[Row]
    events: list[Event]
    """The changes of marks since the last run. The list is empty on a first run."""
    failed: list[Row]
    """The rows that have no mark, or whose work the grader could not run in full."""
    in_question: int
    """The number of the hunt's inputs on which many of the class differ from the model."""
    has_stale_report: bool


def run(
    folder: Path,
    options: Options,
    *,
    jobs: int | None,
    executor: Executor | None,
    progress: Callable[[int, int], object],
    warn: Warn,
) -> Run:
    def logged_warn(text: str) -> None:
        _log.warning("%s", text)
        warn(text)

    with ExitStack() as stack:
        log = stack.enter_context(folder_log(folder))
        workers = stack.enter_context(workers_for(executor, jobs))
        given = None
        if options.scheme is not None:
            around = surroundings(folder, options)
            given = read_definition(options.scheme, options.module, logged_warn, around)
            options = dataclasses.replace(options, module=given.module)
            trust_scheme(given.scheme)
        is_told = options.confined is not None or "no-sandbox" in options.clear
        needs = Needs(options.trust, generator=True, stored_confinement=not is_told)
        may_create = options.submissions is not None
        book = stack.enter_context(open_to_grade(folder, needs, may_create=may_create))
        check_unedited(book)
        book.record = with_paths_followed(book.record, folder)
        record, is_answered = with_rules(book, options, given, workers.ask, logged_warn)
        record = _with_class(record, book, options, logged_warn)
        graded = Graded(record, book.evidence, may_add=True)
        stack.callback(runners.stop, graded.setup)  # before the pool waits for its threads
        to_rerun = _to_rerun(record, options)
        observer = Observer(graded, workers, to_rerun, is_answered=is_answered)
        _warn_of_conditions(record, options, observer.python, logged_warn)

        # Nothing is refused past this point.
        return complete(book, record, observer, log, progress, logged_warn, reruns=to_rerun)


def complete(
    book: Gradebook,
    record: Record,
    observer: Observer,
    log: FolderLog,
    progress: Callable[[int, int], object],
    warn: Warn,
    *,
    reruns: tuple[str, ...] = (),
) -> Run:
    """Save the revised `record`, run the tests and hunts that it lacks, and write its marks."""
    python = observer.python or record.settings.python
    settings = replace(
        record.settings, is_finished=False, python=python, reruns=reruns, poll=observer.poll
    )
    book.save(replace(record, settings=settings))
    log.start()
    observer.run(book.commit, progress, partial(_publish_early, book, observer, warn))
    return _finish(book, observer, warn)


def _with_class(record: Record, book: Gradebook, options: Options, warn: Warn) -> Record:
    """Add the batch, the roster and the adjustments to the record."""
    old = book.record
    record, by_batch = with_batch(record, old, options, book.evidence, warn)
    deadline = options.deadline or record.settings.zoned_deadline
    zone = deadline.tzinfo if deadline and record.settings.zone is not None else None
    record, by_roster = with_roster(record, book, options, zone, warn)
    roll = roll_of(record)
    renamed = {was: by_roster.get(now, now) for was, now in by_batch.items()} | by_roster
    renamed = {was: now for was, now in renamed.items() if was not in roll.ids and now in roll.ids}
    record = _with_mends_kept(_with_past_renamed(record, renamed), renamed, warn)
    record = with_adjustments(
        record, book, options, roll=roll, renamed=renamed, zone=zone, warn=warn
    )
    return with_csv_origins(record, options, warn)


def _with_past_renamed(record: Record, renamed: Renamed) -> Record:
    """Move renamed students' marks and history to their new ids.

    If two rows turn out to be one student, the history of one of them simply ends.
    """
    taken, moves = {mark.submission for mark in record.marks}, {}
    for mark in record.marks:
        if (now := renamed.get(mark.submission)) and now not in taken:
            moves[mark.submission] = now
            taken.add(now)
    if not moves:
        return record
    return replace(
        record,
        settings=replace(record.settings, former_ids=(*record.settings.former_ids, *moves)),
        marks=[replace(m, submission=moves.get(m.submission, m.submission)) for m in record.marks],
        history=[
            replace(e, submission=moves.get(e.submission, e.submission)) for e in record.history
        ],
    )


def _with_mends_kept(record: Record, renamed: Renamed, warn: Warn) -> Record:
    """Move each mend to its student's new id, and drop those whose files have been replaced."""
    if not record.mends:
        return record
    mends = [replace(m, submission=renamed.get(m.submission, m.submission)) for m in record.mends]
    current = replace(record, mends=mends).current_mends()
    if lapsed := [m.submission for m in mends if m.is_accepted and m.submission not in current]:
        warn(
            "these students no longer have the files that were mended, so the mend is dropped:"
            f" {listed(lapsed)}"
        )
    return replace(record, mends=list(current.values()))


def _to_rerun(record: Record, options: Options) -> tuple[str, ...]:
    """Return the submissions to run again, with those that an interrupted run was asked for."""
    asked: set[str] = set()
    if options.rerun is True:
        asked = {submission.id for submission in record.submissions}
    elif options.rerun:
        asked = set(map(roll_of(record).find, options.rerun))
    return tuple(sorted({*asked, *record.settings.reruns}))


def _warn_of_conditions(record: Record, options: Options, python: str, warn: Warn) -> None:
    """Warn of a change of Python, or of no sandbox. `python` is empty if nothing is to be run."""
    before = record.settings.python
    if python and before and python != before and options.rerun is not True:
        warn(f"earlier tests ran on Python {before}, and these run on {python}; --rerun redoes all")
    if python and not record.settings.confined and options.confined is None:
        warn("submissions run with all your rights, as last time; --sandbox confines them")


def _with_failures(record: Record, failures: dict[int, str]) -> Record:
    if not failures and not any(submission.failure for submission in record.submissions):
        return record
    of_mends = {id: failures.get(m.mended or 0, "") for id, m in record.accepted_mends().items()}
    submissions = [
        replace(each, failure=failures.get(each.files or 0) or of_mends.get(each.id, ""))
        for each in record.submissions
    ]
    return replace(record, submissions=submissions)


def _publish_early(book: Gradebook, observer: Observer, warn: Warn, pending: Set[int]) -> None:
    """Write the marks so far to `marks.csv`. The history is only updated at the end of the run."""
    graded = Graded(_with_failures(book.record, observer.failures), book.evidence, may_add=True)
    rows, path = graded.rows_so_far(pending), book.folder / MARKS_FILE
    try:
        write_marks(book, graded.scheme, rows)
    except (OSError, GraderError) as error:
        warn(f"the marks so far could not be written: {error_line(path, error)}")
        return
    if waiting := sum(Flag.PENDING in row.flags for row in rows):
        _log.info("Wrote %s so far: %d of %d are slow, and pending", path, waiting, len(rows))
    else:
        _log.debug("Wrote %s so far: only the hunts are to come", path)


def _warn_of_missing_files(graded: Graded, warn: Warn) -> None:
    """Warn if nobody passes a suite's test and it raises `FileNotFoundError`.

    A suite may build a file's name in code, and then the file is not provided automatically.
    """
    rows = [row for row in graded.rows if row.passed] if graded.assignment.suites else []
    for index, test in enumerate(graded.tests if rows else ()):
        if test.rules.suite and not any(all(row.passed[index]) for row in rows):
            keys = {graded.observation_id(row, test) for row in rows}
            seen = map(graded.evidence.observation, sorted(keys))
            texts = (str(each.raised or read_report(each.written).message) for each in seen)
            if missing := next((t for t in texts if t.startswith("FileNotFoundError")), None):
                warn(
                    f"nobody passes {test.case}, which raises {missing}. If the tests need a file"
                    " that is not provided, list it under `provided` in a folder from"
                    " `mazemark init`"
                )
                return


def _finish(book: Gradebook, observer: Observer, warn: Warn) -> Run:
    record = _with_failures(book.record, observer.failures)
    graded = Graded(record, book.evidence, may_add=True)
    rows = graded.rows
    write_marks(book, graded.scheme, rows)
    _warn_of_missing_files(graded, warn)
    events = history.events(record, rows, datetime.now().astimezone().replace(microsecond=0))
    settings = replace(
        book.record.settings,
        is_finished=True,
        reruns=(),
        poll=observer.poll,
        rules_of_marks=history.rules_of(record),
        absent_libraries=observer.absent_libraries({flag for row in rows for flag in row.flags}),
    )
    marks = list(map(history.last_mark, rows))
    book.save(replace(record, settings=settings, marks=marks, history=record.history + events))
    book.back_up()
    _log.debug("Finished, with %d rows, of which %d are new or have moved", len(rows), len(events))

    with_failures = {each.id for each in record.submissions if each.failure}
    # Canvas passes a group's grade on to the members whom its download does not name.
    unnamed = {p.submission for p in record.roster if p.status is Status.MAYBE_IN_A_GROUP}
    failed = [
        row
        for row in rows
        if row.submission in with_failures or (row.mark is None and row.submission not in unnamed)
    ]
    ids = {mark.submission for mark in record.marks} & {row.submission for row in rows}
    moved = [
        e for e in events if record.marks and (e.old_mark != e.new_mark or e.submission not in ids)
    ]
    is_stale = has_stale_report(book.folder, graded)
    return Run(graded.scheme, rows, moved, failed, observer.poll.in_question, is_stale)
