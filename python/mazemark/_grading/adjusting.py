"""Applying the adjustments to the current class."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime, tzinfo
from itertools import groupby
from operator import attrgetter

from msgspec.structs import replace

from .._assignment.parsing import parse_scheme
from .._intake.adjustments import TIMES, disagreements, time_of, wrong_amounts
from .._intake.roll import Roll
from .._intake.tutor_files import is_a_tutors_file
from .._store.book import Gradebook
from .._store.record import Adjustment, Field, Record
from .._util.errors import GraderError, Warn
from .._util.filenames import absolute, shown
from .._util.mistakes import Mistakes
from .._util.phrases import listed
from .._util.tables import normal
from .adjustment_files import AdjustmentFiles
from .answering import with_totals
from .clearing import clearing
from .merging import Renamed
from .options import Options
from .tutors import TutorsFiles


def with_adjustments(
    record: Record,
    book: Gradebook,
    options: Options,
    *,
    roll: Roll,
    renamed: Renamed,
    zone: tzinfo | None,
    warn: Warn,
) -> Record:
    """Apply the adjustments to `record`. `book` must still hold the last run's record."""
    old, mistakes = book.record, Mistakes()
    scheme = with_totals(parse_scheme(record.settings.scheme), record.tests)
    given = set(map(absolute, options.adjustments))

    def with_students(cells: list[Adjustment]) -> list[Adjustment]:
        return list(_with_students(cells, roll, renamed, mistakes))

    cleared = clearing(options, old).files
    # A file that is given again may be the very one that corrects a student's name.
    stored = [
        found
        for file, cells in groupby(old.adjustments, attrgetter("file"))
        if file not in cleared
        for found in _with_students(cells, roll, renamed, Mistakes() if file in given else mistakes)
    ]
    tutors = TutorsFiles(stored, record, roll, mistakes, warn)
    for path in filter(is_a_tutors_file, options.adjustments):
        tutors.add(path)
    stored = tutors.other_cells + tutors.cells(scheme, book.evidence)
    files = AdjustmentFiles(stored, book, scheme, roll, mistakes)
    files.add(options, with_students, warn)
    record = replace(record, adjustments=files.cells)
    timed = [cell for cell in record.adjustments if cell.field in TIMES and cell.file in given]
    if timed and not record.settings.deadline:
        mistakes.append(f"{timed[0].place}: a time or an extension needs --deadline")
    mistakes += wrong_amounts(record.adjustments, scheme)
    record = _with_times(_with_days_carried(record, old), old, zone, mistakes)
    mistakes += disagreements(record.adjustments)
    mistakes += _for_one_of_a_group(record)
    mistakes.raise_any()
    _warn_of_stale_times(record, old, warn)
    return record


def _for_one_of_a_group(record: Record) -> Iterator[str]:
    """Yield an error for each adjustment to one member of a group, since it would affect all."""
    members = Counter(person.submission for person in record.roster)
    groups = {work.id: work for work in record.submissions if members[work.id] > 1}
    for cell in record.adjustments:
        group = groups.get(cell.submission)
        if group and normal(cell.who) not in map(normal, [group.id, group.name]):
            yield (
                f"{cell.place}: {cell.who!r} is in the group {group.id}, which has one mark;"
                " name the group, if this is for all its members"
            )


def _with_students(
    cells: Iterable[Adjustment], roll: Roll, renamed: Renamed, mistakes: Mistakes
) -> Iterator[Adjustment]:
    """Match each cell to its student. A match is kept even if a namesake joins the class later."""
    for cell in cells:
        if cell.submission in roll.ids:
            yield cell
            continue
        try:
            yield replace(cell, submission=renamed.get(cell.submission) or roll.find(cell.who))
        except GraderError as error:
            advice = f"; give that file again, or --clear {shown(cell.file)}"
            mistakes.append(f"{cell.place}: {error}{advice if cell.submission else ''}")


def _with_times(record: Record, old: Record, zone: tzinfo | None, mistakes: Mistakes) -> Record:
    """Parse the adjustments' times. That is slow, so reuse those read under the same deadline."""
    deadline = record.settings.deadline
    known: dict[tuple[str, str], datetime] = {}
    if _deadline_as_given(record) == _deadline_as_given(old):
        known = {(cell.field, cell.text): cell.time for cell in old.adjustments if cell.time}
    carried = {work.id for work in record.submissions if work.carried_days is not None}

    def timed(adjustment: Adjustment) -> Adjustment:
        if adjustment.field not in TIMES:
            return adjustment
        if not deadline or adjustment.submission in carried:
            return replace(adjustment, time=None)
        cell = adjustment.field, adjustment.text
        try:
            if cell not in known:
                known[cell] = time_of(adjustment, deadline, zone)
        except GraderError as error:
            mistakes.append(str(error))
        return replace(adjustment, time=known.get(cell))

    return replace(record, adjustments=list(map(timed, record.adjustments)))


def _deadline_as_given(record: Record) -> tuple[str, str | None]:
    return str(record.settings.deadline), record.settings.zone


def _with_days_carried(record: Record, old: Record) -> Record:
    """Keep the days late that version 1 worked out, until the times or the deadline change."""
    if all(submission.carried_days is None for submission in record.submissions):
        return record
    now, before = _typed_times(record), _typed_times(old)
    submissions = []
    for work in record.submissions:
        is_same = (
            now[work.id] == before[work.id] and record.settings.deadline == old.settings.deadline
        )
        if work.carried_days is not None and not is_same:
            has_time = Field.SUBMITTED in now[work.id] | before[work.id]
            if record.settings.deadline and not has_time:
                raise GraderError(
                    f"version 1 did not keep when {work.id} handed in: give the submissions again"
                )
            work = replace(work, carried_days=None)
        submissions.append(work)
    return replace(record, submissions=submissions)


def _typed_times(record: Record) -> dict[str, dict[str, str]]:
    times: dict[str, dict[str, str]] = defaultdict(dict)
    for adjustment in record.adjustments:
        if adjustment.field in TIMES:
            times[adjustment.submission][adjustment.field] = adjustment.text
    return times


def _warn_of_stale_times(record: Record, old: Record, warn: Warn) -> None:
    """Warn of new files that still have the old files' time, and so could escape a late penalty."""
    before = {mark.submission: mark.files for mark in record.marks if mark.files}
    if not (changed := [s.id for s in record.submissions if before.get(s.id, s.files) != s.files]):
        return
    now, earlier = _given_times(record), set(_given_times(old).values())
    if stale := [id for id in changed if id in now and now[id] in earlier]:
        warn(
            "these students have new files, but their times are still as given before:"
            f" {listed(stale)}. Give the new times, or a late penalty may be missed"
        )


def _given_times(record: Record) -> dict[str, tuple[str, datetime]]:
    """Return each submission's time and the name it was given under, since ids can change."""
    times = {p.submission: (p.aliases, p.time) for p in record.roster if p.time}
    cells = (cell for cell in record.adjustments if cell.field == Field.SUBMITTED)
    return times | {cell.submission: (cell.who, cell.time) for cell in cells if cell.time}
