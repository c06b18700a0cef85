"""Filling marks and comments into a system's worksheet."""

from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

from .._assignment.scheme import Scheme
from .._intake.upload import Student
from .._util.errors import GraderError, Warn
from .._util.tables import decimal, normal, number, table_text
from . import SYSTEMS, read_worksheet
from .roster import Person
from .worksheet import Worksheet


class Grade(NamedTuple):
    student: Student
    mark: Fraction
    comment: str
    has_no_work: bool
    """This is true if the mark is 0 only because nothing was handed in here."""


def fill_worksheet(
    target: str,
    text: str,
    scheme: Scheme,
    grades: list[Grade],
    *,
    column: str | None,
    scale: bool,
    warn: Warn,
) -> str:
    """Return `text`, a worksheet of the system named `target`, with the grades filled in."""
    sheet = _read(target, text, column)
    grade_column = _grade_column(sheet, column)
    maximum = sheet.maximum(grade_column)
    factor = _factor(scheme, maximum, scale=scale)
    point = "," if any("," in cell for cell in sheet.maxima(grade_column)) else "."
    lines, header, separator = sheet.table
    for cells in filter(any, lines[header + 1 :]):
        cells += [""] * (len(lines[header]) - len(cells))

    title = sheet.system_title
    for grade, person in _matches(sheet, grades, warn):
        who, old = grade.student.id, sheet.table.cell(person.row, grade_column)
        if state := sheet.fixed_grades.get(normal(old)):
            warn(f"{who} {state} in {title}, so {old} is kept")
            continue
        if number(old) and grade.has_no_work:
            warn(f"{who} has no work here, but has {old} in the worksheet, which is kept")
            continue
        mark = grade.mark * factor
        if maximum and mark > maximum and not sheet.takes_extra_credit:
            warn(f"{who}: {decimal(mark)} is cut to the maximum, or {title} would skip it")
            mark = maximum
        lines[person.row][grade_column] = decimal(mark).replace(".", point)
        if grade.comment and sheet.comments_column is not None:
            comment = sheet.comment_cell(grade.comment)
            if sheet.table.cell(person.row, sheet.comments_column) not in ("", comment):
                warn(f"{who}: the comment in the worksheet is replaced")
            lines[person.row][sheet.comments_column] = comment
    if sheet.comments_column is None and any(grade.comment for grade in grades):
        warn(f"the worksheet has no column for comments; --to {target}-feedback has them")

    separator = separator if separator in sheet.separators else sheet.separators[0]
    byte_order_mark = "\ufeff" if text.startswith("\ufeff") else ""
    return byte_order_mark + table_text(lines, separator)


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


def _factor(scheme: Scheme, maximum: Fraction | None, *, scale: bool) -> Fraction:
    if scale and not (maximum and scheme.total):
        raise GraderError("the worksheet gives no maximum to scale to")
    if scale and maximum:
        return maximum / scheme.total
    if maximum not in (None, scheme.total, scheme.total_with_bonus):
        raise GraderError(
            f"the worksheet is out of {decimal(maximum or Fraction())}, but the scheme is out of"
            f" {decimal(scheme.total)}; --scale converts the marks"
        )
    return Fraction(1)


def _matches(sheet: Worksheet, grades: list[Grade], warn: Warn) -> Iterator[tuple[Grade, Person]]:
    """Yield each grade with each row that it goes into, and warn of what is left on either side."""
    left = len(sheet.people)
    for grade, match in zip(grades, sheet.match([g.student for g in grades]), strict=True):
        who = grade.student.id
        if not match.people:
            warn(f"{who} has no one row in the worksheet, and is left out: {match.remark}")
        elif match.remark:
            warn(f"{who} {match.remark}")
        left -= len(match.people)
        yield from ((grade, person) for person in match.people)
    if left:
        warn(f"{left} of the worksheet's students have no mark here, and are left as they were")
