"""Applying the adjustments to the class as it now is."""

from collections import Counter, defaultdict
from datetime import datetime, tzinfo
from pathlib import Path

from msgspec.structs import replace

from .._assignment.parsing import parse_scheme
from .._assignment.scheme import Scheme
from .._intake.adjustments import TIMES, check_agreement, check_amounts, read_adjustments, time_of
from .._intake.roll import Roll
from .._store.record import Adjustment, Field, Record
from .._util.errors import GraderError, Warn
from .._util.phrases import listed
from .._util.tables import normal, read_csv_text
from .merging import Renamed
from .options import Options


def with_adjustments(
    record: Record,
    old: Record,
    options: Options,
    *,
    roll: Roll,
    renamed: Renamed,
    zone: tzinfo | None,
    warn: Warn,
) -> Record:
    """Apply the adjustments to `record`. `old` is the record as the last run left it."""
    scheme = parse_scheme(record.settings.scheme)
    if options.adjustments:
        adjustments = _read(options, scheme, warn)
        if not record.settings.deadline and (timed := [a for a in adjustments if a.field in TIMES]):
            raise GraderError(f"{timed[0].place}: a time or an extension needs --deadline")
    else:
        adjustments = [] if "adjustments" in options.clear else old.adjustments
        if adjustments:
            files = listed(list(dict.fromkeys(adjustment.file for adjustment in adjustments)))
            warn(f"the adjustments given last time still apply: {files}")
    check_amounts(adjustments, scheme)
    record = replace(
        record, adjustments=[_with_student(cell, roll, renamed) for cell in adjustments]
    )
    record = _with_times(_with_days_carried(record, old), old, zone)
    check_agreement(record.adjustments)
    _check_groups(record)
    _warn_of_stale_times(record, old, warn)
    return record


def _read(options: Options, scheme: Scheme, warn: Warn) -> list[Adjustment]:
    adjustments = []
    files: dict[frozenset[object], Path] = {}
    for path in options.adjustments:
        name = str(path).encode(errors="backslashreplace").decode()
        cells = read_adjustments(read_csv_text(path, options.encoding), name, scheme.manual, warn)
        content = frozenset((normal(c.who), c.field, c.amount or c.text) for c in cells)
        if content and content in files:  # or its changes would count twice
            warn(f"{path} says the same as {files[content]}, and counts once")
        else:
            files[content] = path
            adjustments += cells
    return adjustments


def _check_groups(record: Record) -> None:
    """Refuse an adjustment for one member of a group, since it would reach them all."""
    members = Counter(person.submission for person in record.roster)
    groups = {work.id: work for work in record.submissions if members[work.id] > 1}
    for cell in record.adjustments:
        group = groups.get(cell.submission)
        if group and normal(cell.who) not in map(normal, [group.id, group.name]):
            raise GraderError(
                f"{cell.place}: {cell.who!r} is in the group {group.id}, which has one mark;"
                " name the group, if this is for all its members"
            )


def _with_student(adjustment: Adjustment, roll: Roll, renamed: Renamed) -> Adjustment:
    """Find the adjustment's student. Once found, they stay, even if a namesake joins the class."""
    if adjustment.submission in roll.ids:
        return adjustment
    try:
        successor = renamed.get(adjustment.submission)
        return replace(adjustment, submission=successor or roll.find(adjustment.who))
    except GraderError as error:
        advice = "; give the adjustments again, or --clear adjustments"
        raise GraderError(
            f"{adjustment.place}: {error}{advice if adjustment.submission else ''}"
        ) from None


def _with_times(record: Record, old: Record, zone: tzinfo | None) -> Record:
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
        if cell not in known:
            known[cell] = time_of(adjustment, deadline, zone)
        return replace(adjustment, time=known[cell])

    return replace(record, adjustments=list(map(timed, record.adjustments)))


def _deadline_as_given(record: Record) -> tuple[str, str | None]:
    return str(record.settings.deadline), record.settings.zone


def _with_days_carried(record: Record, old: Record) -> Record:
    """Keep the days late that version 1 worked out, until something they came from changes."""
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
    """Warn of new files under the time of the old ones, which would escape their penalty."""
    before = {mark.submission: mark.files for mark in record.marks if mark.files}
    if not (changed := [s.id for s in record.submissions if before.get(s.id, s.files) != s.files]):
        return
    now, earlier = _given_times(record), set(_given_times(old).values())
    if stale := [id for id in changed if id in now and now[id] in earlier]:
        warn(f"these have new files, but their times are still as given before: {listed(stale)}")


def _given_times(record: Record) -> dict[str, tuple[str, datetime]]:
    """Return each submission's time with whom it was given for, since an id may have changed."""
    times = {p.submission: (p.aliases, p.time) for p in record.roster if p.time}
    cells = (cell for cell in record.adjustments if cell.field == Field.SUBMITTED)
    return times | {cell.submission: (cell.who, cell.time) for cell in cells if cell.time}
