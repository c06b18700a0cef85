"""Filling marks and comments into a system's worksheet.

A system stores everything in an uploaded worksheet, so the output has only the rows that get a
mark, and only the columns that are safe to upload.
"""

import re
from collections import Counter
from collections.abc import Iterator
from datetime import datetime, timedelta, tzinfo
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from .._assignment.scheme import Scheme
from .._store.record import Status
from .._store.sent import Sent
from .._util.errors import GraderError, Warn
from .._util.phrases import listed
from .._util.tables import decimal, normal, number, table_text
from . import SYSTEMS, read_worksheet, sending
from .moodle.pulled import USER_KEY
from .roster import Person
from .sending import COMMENT, GIST, GRADE, Grade
from .timing import Timing, Timings
from .worksheet import Worksheet

Pair = tuple[Grade, Person]
_HALF_A_TENTH = Fraction(1, 20)


class Filled(NamedTuple):
    text: str
    advice: list[str]


class Filling:
    """A worksheet of the system named `target`, to fill in. The values are recorded in `sent`."""

    def __init__(self, target: str, text: str, column: str | None, sent: Sent, warn: Warn) -> None:
        self._sheet = _read(target, text, column)
        self._column = _grade_column(self._sheet, column)
        self._target, self._sent, self._warn = target, sent, warn
        self._byte_order_mark = "\ufeff" if text.startswith("\ufeff") else ""

    def fill(
        self,
        grades: list[Grade],
        scheme: Scheme,
        deadline: datetime | None,
        zone: tzinfo,
        *,
        scale: bool,
    ) -> Filled:
        sheet = self._sheet
        maximum = sheet.maximum(self._column)
        factor = sending.scale_factor(scheme, maximum, "the worksheet", scale=scale)
        pairs = list(_matches(sheet, grades, self._warn))
        # A push records these students under their pulled keys, and what it sent is ours too.
        self._pulled_keys = {
            p.row: g.student.key for g, p in pairs if g.student.key.startswith(USER_KEY)
        }
        timings = _in_our_zone(Timings(sheet, deadline, zone).by_row, pairs)
        pairs = [(self._scaled(grade, factor, maximum), person) for grade, person in pairs]
        pairs = [pair for pair in pairs if self._is_sent(pair, self._why_not(pair, timings))]
        has_comments = any(map(self._changes_the_comment, pairs))
        if has_comments:
            pairs = [pair for pair in pairs if self._is_sent(pair, self._why_no_comment(pair))]
        elif sheet.comments_column is None and any(grade.comment for grade in grades):
            self._warn(
                f"the worksheet has no column for comments; --to {self._target}-feedback has them"
            )
        if not pairs:
            raise GraderError("no row of the worksheet can be filled in")
        if reopened := [g.student.id for g, p in pairs if timings[p.row].status is Status.REOPENED]:
            self._warn(
                "a worksheet does not show what an earlier attempt was given, so check that nobody"
                f" has graded these by hand: {listed(reopened)}"
            )

        changed = [pair for pair in pairs if self._grade_there(pair[1]) != decimal(pair[0].mark)]
        unsent = [
            grade
            for grade, person in changed
            if self._sent.values(self._recipient(person), GRADE)[-1:] != [decimal(grade.mark)]
        ]
        advice = sheet.upload_advice(len(changed), len(unsent), has_comments=has_comments)
        advice += sending.penalty_advice([grade for grade, _ in pairs], sheet.system_title)
        return Filled(self._text(pairs, has_comments=has_comments), advice)

    def _scaled(self, grade: Grade, factor: Fraction, maximum: Fraction | None) -> Grade:
        mark, title = grade.mark * factor, self._sheet.system_title
        if maximum and not self._sheet.takes_extra_credit:
            mark = sending.capped(mark, maximum, grade.student.id, title, self._warn)
        return grade._replace(mark=mark)

    def _is_sent(self, pair: Pair, why_not: str) -> bool:
        if why_not:
            grade, person = pair
            member = f" ({person.name})" if person.group and person.name else ""
            self._warn(f"{grade.student.id}{member} is left out: {why_not}")
        return not why_not

    def _why_not(self, pair: Pair, timings: dict[int, Timing]) -> str:
        (grade, person), sheet = pair, self._sheet
        there = self._grade_there(person)
        if why := sheet.why_fixed(person, there) or sending.why_outdated(
            grade, timings[person.row]
        ):
            return why
        if self._would_replace(pair, GRADE, there, decimal(grade.mark)):
            return sending.entered_there(f"the grade {there}", sheet.system_title, grade.student.id)
        return ""

    def _why_no_comment(self, pair: Pair) -> str:
        """Return why an upload would harm a person's comment, or an empty string.

        A comment that is sent back loses its formatting, and a blank cell erases it.
        """
        (grade, person), sheet = pair, self._sheet
        there, ours = map(sheet.comment_gist, (self._comment_there(person), grade.comment))
        if self._would_replace(pair, GIST, there, ours):
            return sending.entered_there("a comment", sheet.system_title, grade.student.id)
        return ""

    def _would_replace(self, pair: Pair, kind: str, there: str, ours: str) -> bool:
        recipient = self._recipient(pair[1])
        is_theirs = sending.was_entered_by_hand(there, ours, self._sent, recipient, kind)
        return is_theirs and not pair[0].may_replace

    def _changes_the_comment(self, pair: Pair) -> bool:
        """Return whether we have a comment to send, or an earlier one of ours to take back."""
        grade, person = pair
        has_a_column = self._sheet.comments_column is not None
        return has_a_column and bool(grade.comment or self._has_our_comment(person))

    def _has_our_comment(self, person: Person) -> bool:
        there = self._sheet.comment_gist(self._comment_there(person))
        return bool(there) and there in self._sent.values(self._recipient(person), GIST)

    def _text(self, pairs: list[Pair], *, has_comments: bool) -> str:
        sheet, (lines, header, separator) = self._sheet, self._sheet.table
        columns = sheet.columns_to_send(self._column)
        if not has_comments and sheet.comments_column in columns:
            columns.remove(sheet.comments_column)
        filled = {person.row: self._row(grade, person, has_comments) for grade, person in pairs}
        people = {person.row for person in sheet.people}
        rows = [
            [
                filled.get(row, {}).get(
                    column, sheet.safe_cell("".join(cells[column : column + 1]))
                )
                for column in columns
            ]
            for row, cells in enumerate(lines)
            if row >= header and any(cells) and (row in filled or row not in people)
        ]
        separator = separator if separator in sheet.separators else sheet.separators[0]
        return self._byte_order_mark + table_text(rows, separator)

    def _row(self, grade: Grade, person: Person, has_comments: bool) -> dict[int, str]:
        """Return the cells that are filled in, by their columns, and note them as sent."""
        sheet, recipient, mark = self._sheet, self._recipient(person), decimal(grade.mark)
        cells = {self._column: mark.replace(".", self._decimal_mark)}
        if mark != self._grade_there(person):
            self._sent.add(recipient, GRADE, mark)
        if has_comments and sheet.comments_column is not None:
            theirs = "" if self._has_our_comment(person) else self._comment_there(person)
            cells[sheet.comments_column] = sheet.comment_cell(grade.comment or theirs)
            if grade.comment:
                self._sent.add(recipient, COMMENT, cells[sheet.comments_column])
                self._sent.add(recipient, GIST, sheet.comment_gist(grade.comment))
        return cells

    @cached_property
    def _decimal_mark(self) -> str:
        return "," if any("," in cell for cell in self._sheet.maxima(self._column)) else "."

    def _recipient(self, person: Person) -> str:
        return f"{self._target} {self._pulled_keys.get(person.row, person.key)}"

    def _grade_there(self, person: Person) -> str:
        cell = self._sheet.table.cell(person.row, self._column)
        if (amount := number(cell)) is None:
            return cell
        if self._shows_tenths:
            for sent in reversed(self._sent.values(self._recipient(person), GRADE)):
                if -_HALF_A_TENTH <= Fraction(sent) - amount < _HALF_A_TENTH:
                    return sent
        return decimal(amount)

    @cached_property
    def _shows_tenths(self) -> bool:
        """Return whether the worksheet rounds grades to one decimal place.

        Whole numbers are not taken as rounded, since a spreadsheet also writes 8.00 as 8.
        """
        maxima = self._sheet.maxima(self._column)
        return any(re.fullmatch(r"\d+[.,]0", cell) for cell in maxima[:1])

    def _comment_there(self, person: Person) -> str:
        return self._sheet.table.cell(person.row, self._sheet.comments_column)


def _in_our_zone(timings: dict[int, Timing], pairs: list[Pair]) -> dict[int, Timing]:
    """Undo a time shift that most rows share, as when the download used another time zone."""
    shifts = [
        time - grade.time
        for grade, person in pairs
        if grade.time and (time := timings[person.row].time)
    ]
    shift, count = next(iter(Counter(shifts).most_common()), (timedelta(), 0))
    is_a_zones = abs(shift) < timedelta(days=1) and not shift % timedelta(minutes=15)
    if not is_a_zones or count <= max(1, len(shifts) / 2):
        return timings
    return {
        row: each._replace(
            time=each.time and each.time - shift,
            own_deadline=each.own_deadline and each.own_deadline - shift,
            due_at_least=each.due_at_least and each.due_at_least - shift,
        )
        for row, each in timings.items()
    }


def _read(target: str, text: str, column: str | None) -> Worksheet:
    kind = SYSTEMS[target].worksheet
    assert kind
    if not (sheet := read_worksheet(text, column if kind.is_translated else None)):
        hint = "; if it is one, name its grade column with --column" if kind.is_translated else ""
        raise GraderError(f"the worksheet has no header as {kind.system_title} writes it{hint}")
    if not isinstance(sheet, kind):
        raise GraderError(f"the worksheet is {sheet.system_title}'s, not {kind.system_title}'s")
    return sheet


def _grade_column(sheet: Worksheet, wanted: str | None) -> int:
    all_titles = sheet.table.titles
    titles = {column: all_titles[column] for column in sheet.grade_columns}
    if not titles:
        raise GraderError("the worksheet has no assignment, with a title like 'Maze (123)'")
    chosen = [
        column
        for column, title in titles.items()
        if not wanted or normal(wanted) in (title, title.rpartition(" (")[0])
    ]
    if len(chosen) != 1:
        raise GraderError(
            f"choose the assignment with --column, from: {', '.join(titles.values())}"
        )
    return chosen[0]


def _matches(sheet: Worksheet, grades: list[Grade], warn: Warn) -> Iterator[Pair]:
    """Yield each grade with each row that it goes into, and warn of unmatched grades and rows."""
    left = len(sheet.people)
    for grade, match in zip(grades, sheet.match([g.student for g in grades]), strict=True):
        who = grade.student.id
        if not match.people:
            warn(f"{who} matches no single row of the worksheet, and is left out: {match.remark}")
        elif match.remark:
            warn(f"{who} {match.remark}")
        left -= len(match.people)
        yield from ((grade, person) for person in match.people)
    if left:
        warn(f"{left} of the worksheet's students have no mark here, and are left out")
