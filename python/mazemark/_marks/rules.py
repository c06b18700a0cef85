"""From a gradebook to marks and flags. Every rule is here, in exact arithmetic and with no I/O.

A mark is made in this order.

1. A group's marks are spread over its tests, and a test's over its parts, by their weights.
   A void test counts as passed by all who were run, so that voiding lowers no mark.
2. A manual group has the mark that a tutor gave, and 0 while it awaits one.
3. Code that uses what is forbidden loses all its marks, or those of the group that forbids it. Late
   work is capped, and loses its bonus. Its time is the adjustments', or else the export's, or else
   the roster's. A group whose members are late by different numbers of days has no mark.
4. Tutors' changes are added, within 0 and the highest mark.
5. With an accepted mend, all that is done for the mended files too. If that gives more, it counts,
   less the deduction, but never less than the original files' mark.
6. An override takes the place of all that.

Work that is missing scores 0. Work that the grader could not read, or has not run, has no mark,
unless it is overridden. A row's groups and additions always add up to its mark.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from fractions import Fraction
from functools import cache
from typing import NamedTuple

from msgspec import Struct, json
from msgspec.structs import replace

from .._assignment.scheme import Scheme
from .._core.verdicts import Flag, NamingFlag, Passed, Test
from .._store.evidence import Hunted, Judged, Verdicts
from .._store.record import (
    ANNOTATION,
    Adjustment,
    Annotation,
    Enrolment,
    Field,
    Mend,
    Record,
    Status,
    Submission,
)

_ZERO = Fraction()


class Results(NamedTuple):
    """The results of one set of files. There are no verdicts until every test has been run."""

    verdicts: Verdicts = Verdicts()
    hunt: Hunted | None = None
    is_pending: bool = False


class Addition(NamedTuple):
    name: str
    amount: Fraction


class Row(Struct, frozen=True):
    submission: str
    name: str
    key: str
    number: str
    tutorial: str
    upload: str
    mark: Fraction | None
    """The final mark, or `None` if the work could not be marked."""
    groups: dict[str, Fraction]
    from_tests: Fraction
    manual: dict[str, Fraction]
    """The marks that tutors have given in manual groups."""
    additions: list[Addition]
    """The additions and deductions that lead from the sum of the groups to the final mark."""
    penalty: Fraction
    days_late: int
    time: datetime | None
    """The time when the work was handed in, if it is known."""
    due: datetime | None
    """The student's own deadline, or else the class's."""
    change: Fraction
    flags: list[str]
    note: str
    """A note on what happened to the files. The student sees it."""
    comment: str
    """The tutors' comment for the student."""
    private_note: str
    """The markers' private notes and the grader's own errors."""
    passed: list[tuple[Passed, ...]]
    """The result of each part of each test. The list is empty if nothing was run."""
    files: int | None
    findings: int | None
    """The id of the hunt's findings in the evidence. `files` is such an id too."""
    lost_groups: frozenset[str] = frozenset()
    """The groups whose marks are deducted because the code uses something forbidden."""
    mend: Mend | None = None
    """The mend that counts, if any.

    With one, `files` and the results are those of the fixed code.
    """
    annotations: tuple[Annotation, ...] = ()

    @property
    def all_comments(self) -> str:
        """Return the tutors' comment and their annotations, as the exports carry them."""
        return "\n".join(filter(None, [self.comment, *map(str, self.annotations)]))

    @property
    def notes(self) -> str:
        return "; ".join(filter(None, [self.note, self.private_note]))

    def shown_groups(self, scheme: Scheme) -> dict[str, Fraction | None]:
        """Return each group's mark, or `None` for a group with no mark yet, which counts as 0."""
        tested = self.groups if self.passed else {}
        return {
            name: (self.manual if group.manual else tested).get(name)
            for name, group in scheme.groups.items()
        }


class Worth:
    """The marks available for each part of each test."""

    def __init__(self, scheme: Scheme, tests: Sequence[Test], parts: Mapping[str, int]) -> None:
        """Share out the marks. `parts` gives the number of parts in a test of each group."""
        self._scheme = scheme
        self._kinds = [(test.group, test.rules.weight) for test in tests]
        totals, by_kind = defaultdict[str, Fraction](Fraction), {}
        for (name, weight), count in Counter(self._kinds).items():
            totals[name] += count * Fraction(weight)
        for name, weight in set(self._kinds):
            group = scheme.groups[name]
            weights = [Fraction(each) for each in group.weights or [1] * parts[name]]
            marks = Fraction(group.marks) * Fraction(weight) / totals[name]
            by_kind[name, weight] = [marks * each / sum(weights) for each in weights]
        self.of_parts = [by_kind[kind] for kind in self._kinds]
        # Whole numbers are added up far faster than fractions.
        self._units = math.lcm(*(m.denominator for marks in by_kind.values() for m in marks))

        @cache
        def in_units(kind: tuple[str, str], passed: tuple[Passed, ...]) -> int | Fraction:
            units = earned(by_kind[kind], passed) * self._units
            return units.numerator if units.denominator == 1 else units

        self._in_units = in_units

    def group_marks(self, passed: Sequence[tuple[Passed, ...]]) -> dict[str, Fraction]:
        units: dict[str, int | Fraction] = dict.fromkeys(self._scheme.tested, 0)
        for kind, parts in zip(self._kinds, passed, strict=False):
            units[kind[0]] += self._in_units(kind, parts)
        return {name: Fraction(count, self._units) for name, count in units.items()}


def earned(parts: Iterable[Fraction], passed: Iterable[Passed]) -> Fraction:
    return sum((part * share for part, share in zip(parts, passed, strict=False)), _ZERO)


def days_late(time: datetime, deadline: datetime) -> int:
    """Return the number of 24-hour periods after the deadline, rounded up."""
    days, rest = divmod(time.astimezone(UTC) - deadline.astimezone(UTC), timedelta(days=1))
    return max(0, days + 1 if rest else days)


def after_lateness(scheme: Scheme, groups: dict[str, Fraction], days: int) -> Fraction:
    if not days:
        return sum(groups.values(), _ZERO)
    if days > scheme.late.most_days:
        return _ZERO
    cap = scheme.total * max(_ZERO, 1 - days * Fraction(scheme.late.percent_a_day) / 100)
    regular = (mark for name, mark in groups.items() if not scheme.groups[name].bonus)
    return min(cap, sum(regular, _ZERO))


def rows(
    record: Record, scheme: Scheme, worth: Worth, results: Callable[[int], Results]
) -> list[Row]:
    """Return a row for each submission, and for each person on the roster who has none."""
    people = defaultdict(list)
    adjustments: dict[str, _Adjustments] = defaultdict(_Adjustments)
    for person in record.roster:
        people[person.submission].append(person)
    for adjustment in record.adjustments:
        adjustments[adjustment.submission].add(adjustment)
    submissions = {submission.id: submission for submission in record.submissions}
    submissions |= {id: _absence(people[id][0]) for id in people.keys() - submissions.keys()}
    marker, mends = _RowBuilder(record, scheme, worth), record.accepted_mends()

    def row(submission: Submission) -> Row:
        found = results(submission.files) if submission.files else Results()
        return marker.row(submission, found, people[submission.id], adjustments[submission.id])

    return [
        _with_mend(row(submission), row(replace(submission, files=mends[id].mended)), mends[id])
        if id in mends
        else row(submission)
        for id, submission in sorted(submissions.items())
    ]


def _with_mend(original: Row, mended: Row, mend: Mend) -> Row:
    if original.mark is None or mended.mark is None:  # so the choice between them must wait
        return original if original.mark is None else mended
    if mended.mark <= original.mark:
        return original
    deduction = min(mend.deduction, mended.mark - original.mark)
    deducted = [Addition("Deducted for the mend", -deduction)] if deduction else []
    return replace(
        mended,
        mark=mended.mark - deduction,
        additions=mended.additions + deducted,
        flags=sorted([*mended.flags, Flag.MENDED.value]),
        mend=mend,
    )


def _absence(person: Enrolment) -> Submission:
    return Submission(
        person.submission,
        name=person.name,
        key=person.key,
        flags="" if person.doubt else Flag.MISSING,
        note=person.doubt or "nothing was handed in",
        is_unreadable=bool(person.doubt),
    )


class _Adjustments:
    """One student's adjustments. Values that cannot be added or joined were checked to agree."""

    def __init__(self) -> None:
        self._cells: dict[str, list[Adjustment]] = {}

    def add(self, cell: Adjustment) -> None:
        self._cells.setdefault(cell.field, []).append(cell)

    def has(self, field: str) -> bool:
        return field in self._cells

    def amounts(self, field: str) -> list[Fraction]:
        return [cell.amount for cell in self._cells.get(field, ()) if cell.amount is not None]

    def time(self, field: str) -> datetime | None:
        return self._cells[field][0].time if self.has(field) else None

    def texts(self, field: str) -> list[str]:
        return list(dict.fromkeys(cell.text for cell in self._cells.get(field, ())))


class _Tested(NamedTuple):
    passed: list[tuple[Passed, ...]]
    flags: frozenset[str]
    groups: dict[str, Fraction]
    total: Fraction


class _Total(NamedTuple):
    mark: Fraction | None
    additions: list[Addition]
    penalty: Fraction = _ZERO


class _RowBuilder:
    def __init__(self, record: Record, scheme: Scheme, worth: Worth) -> None:
        self._scheme, self._worth, self._deadline = scheme, worth, record.settings.deadline
        self._void = [index for index, test in enumerate(record.tests) if test.is_void]
        self._manual_groups = scheme.manual
        self._tested = cache(self._tested_anew)  # many submissions pass exactly the same tests

    def row(
        self,
        submission: Submission,
        results: Results,
        people: list[Enrolment],
        adjustments: _Adjustments,
    ) -> Row:
        tested = self._tested(*results.verdicts.tests)
        manual = {name: mark for name in self._manual_groups for mark in adjustments.amounts(name)}
        groups = dict.fromkeys(self._scheme.groups, _ZERO) | tested.groups | manual
        time, due = self._times(submission, people, adjustments)
        days, lateness = self._lateness(submission, time, due, people, adjustments)
        doubt = "" if adjustments.has(Field.EXTENSION) else self._group_doubt(time, people)
        override = next(iter(adjustments.amounts(Field.MARK)), None)
        change = sum(adjustments.amounts(Field.CHANGE), _ZERO)
        is_run = bool(tested.passed or not submission.files)
        is_marked = is_run and not submission.is_unreadable and not doubt

        subtotal = tested.total + sum(manual.values(), _ZERO)
        if override is not None:
            total = _Total(override, [Addition("Set by your marker", override - subtotal)])
        elif is_marked:
            total = self._total(groups, subtotal, days, change, results.verdicts.lost_groups)
        else:
            total = _Total(None, [])

        flags = {*tested.flags, *results.verdicts.flags, *submission.flags.splitlines(), *lateness}
        if results.hunt and results.hunt.has_bug and self._has_full_marks(tested):
            flags.add(Flag.KNOWN_BUG)
        if submission.files and any(person.status is Status.DRAFT for person in people):
            flags.add(Flag.DRAFT)
        if results.is_pending:
            flags.add(Flag.PENDING)
        elif not is_marked:
            flags.add(Flag.NOT_MARKED)
        elif submission.failure:
            flags.add(Flag.RUN_FAILED)
        if override is not None:
            flags.add(Flag.OVERRIDDEN)
        elif change:
            flags.add(Flag.CHANGED)
        if tested.passed and override is None:
            flags.update(NamingFlag.AWAITING.of(n) for n in self._manual_groups if n not in manual)

        return Row(
            submission=submission.id,
            name=submission.name or _joined([person.name for person in people]),
            key=submission.key,
            number=_joined([person.number for person in people]),
            tutorial=_joined([person.tutorial for person in people]) or submission.tutorial,
            upload=submission.upload,
            mark=total.mark,
            groups=groups,
            from_tests=tested.total,
            manual=manual,
            additions=total.additions,
            penalty=total.penalty,
            days_late=days,
            time=time,
            due=due,
            change=change,
            flags=sorted(map(str, flags)),
            note=submission.note,
            comment="\n".join(adjustments.texts(Field.COMMENT)),
            private_note=_joined([submission.failure, doubt, *adjustments.texts(Field.NOTE)], "; "),
            passed=tested.passed,
            files=submission.files,
            findings=results.hunt.findings if results.hunt else None,
            lost_groups=results.verdicts.lost_groups,
            annotations=tuple(map(_annotation, adjustments.texts(ANNOTATION))),
        )

    def _has_full_marks(self, tested: _Tested) -> bool:
        """Return whether the tests gave full marks, ignoring bonus groups."""
        groups = self._scheme.tested.items()
        return all(g.bonus or tested.groups[name] == Fraction(g.marks) for name, g in groups)

    def _tested_anew(self, *verdicts: Judged) -> _Tested:
        counted = list(verdicts)
        for index in self._void if verdicts else ():
            counted[index] = Judged((True,) * len(verdicts[index].passed), frozenset())
        passed = [verdict.passed for verdict in counted]
        flags = frozenset(flag for verdict in set(counted) for flag in verdict.flags)
        groups = self._worth.group_marks(passed)
        return _Tested(passed, flags, groups, sum(groups.values(), _ZERO))

    def _total(
        self,
        groups: dict[str, Fraction],
        subtotal: Fraction,
        days: int,
        change: Fraction,
        lost_groups: frozenset[str],
    ) -> _Total:
        mark, additions, penalty = subtotal, [], _ZERO
        if lost_groups:
            groups = {name: marks for name, marks in groups.items() if name not in lost_groups}
            mark = sum(groups.values(), _ZERO)
            additions.append(Addition("Use of what is forbidden", mark - subtotal))
        if days and groups:
            penalty = mark - after_lateness(self._scheme, groups, days)
            mark -= penalty
            additions.append(Addition("1 day late" if days == 1 else f"{days} days late", -penalty))
        if change:
            before, mark = mark, min(max(mark + change, _ZERO), self._scheme.total_with_bonus)
            additions.append(Addition("Changed by your marker", mark - before))
        return _Total(mark, additions, penalty)

    def _times(
        self, submission: Submission, people: list[Enrolment], adjustments: _Adjustments
    ) -> tuple[datetime | None, datetime | None]:
        """Return when the work came in, and when it was due."""
        on_roster = max((person.time for person in people if person.time), default=None)
        granted = max((person.extension for person in people if person.extension), default=None)
        return (
            adjustments.time(Field.SUBMITTED) or submission.time or on_roster,
            adjustments.time(Field.EXTENSION) or granted or self._deadline,
        )

    def _group_doubt(self, time: datetime | None, people: list[Enrolment]) -> str:
        if len(people) < 2 or not (time and self._deadline):
            return ""
        days = {days_late(time, person.extension or self._deadline) for person in people}
        return people[0].doubt if len(days) > 1 else ""

    def _lateness(
        self,
        submission: Submission,
        time: datetime | None,
        due: datetime | None,
        people: list[Enrolment],
        adjustments: _Adjustments,
    ) -> tuple[int, set[str]]:
        if not submission.files:
            return 0, set()
        flags: set[str] = set()
        deadline = due if self._deadline else None
        if deadline and (adjustments.has(Field.EXTENSION) or any(p.extension for p in people)):
            flags.add(Flag.EXTENSION)

        days = submission.carried_days
        if days is None and deadline and time:
            days = days_late(time, deadline)
        # Canvas's late label outranks a roster, whose time may be that of an earlier attempt.
        is_settled = days or flags or adjustments.has(Field.SUBMITTED)
        if submission.is_late and (days is None or not is_settled):
            flags.add(Flag.LATE_TIME_UNKNOWN)
        elif days is None and deadline:
            flags.add(Flag.TIME_UNKNOWN)
        elif days:
            flags.add(Flag.LATE)
        return days or 0, flags


def _annotation(text: str) -> Annotation:
    return json.decode(text, type=Annotation, dec_hook=lambda _, amount: Fraction(amount))


def _joined(texts: list[str], separator: str = ", ") -> str:
    return separator.join(filter(None, dict.fromkeys(texts)))
