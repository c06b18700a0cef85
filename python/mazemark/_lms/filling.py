"""Filling the marks into the CSV that Moodle or Canvas exported. With them go the comments."""

import html
from collections.abc import Iterator
from fractions import Fraction

from mazemark_common.text import for_terminal

from .._assignment.scheme import Scheme
from .._core.verdicts import Flag
from .._intake.upload import Student
from .._marks.rules import Row
from .._util.errors import GraderError, Warn
from .._util.tables import decimal, normal, number, table_text
from .worksheets import Person, Vendor, Worksheet, match_students, read_worksheet

_CANVAS_KEEPS = {"ex": "is excused", "n/a": "cannot be given a grade"}


def fill(
    target: str,
    text: str,
    scheme: Scheme,
    rows: list[Row],
    *,
    column: str | None,
    scale: bool,
    warn: Warn,
) -> str:
    sheet = _read(Vendor[target.upper()], text, column)
    grade_column = _grade_column(sheet, column)
    maximum = _maximum(sheet, grade_column)
    factor = _factor(scheme, maximum, scale=scale)
    point = "," if any("," in cell for cell in sheet.maxima(grade_column)) else "."
    lines, header, separator = sheet.table
    for cells in filter(any, lines[header + 1 :]):
        cells += [""] * (len(lines[header]) - len(cells))

    for row, person in _matches(sheet, rows, warn):
        old = sheet.table.cell(person.row, grade_column)
        if sheet.vendor is Vendor.CANVAS and (state := _CANVAS_KEEPS.get(normal(old))):
            warn(f"{row.submission} {state} in Canvas, so {old} is kept")
            continue
        if (
            number(old)
            and not row.mark
            and Flag.MISSING in row.flags
            and Flag.OVERRIDDEN not in row.flags
        ):
            warn(
                f"{row.submission} has no work here, but has {old} in the worksheet, which is kept"
            )
            continue
        mark = (row.mark or 0) * factor
        if sheet.vendor is Vendor.MOODLE and maximum and mark > maximum:
            warn(
                f"{row.submission}: {decimal(mark)} is cut to the maximum, or Moodle would skip it"
            )
            mark = maximum
        lines[person.row][grade_column] = decimal(mark).replace(".", point)
        if row.comment and sheet.comments_column is not None:
            comment = _as_html(row.comment)
            if sheet.table.cell(person.row, sheet.comments_column) not in ("", comment):
                warn(f"{row.submission}: the comment in the worksheet is replaced")
            lines[person.row][sheet.comments_column] = comment
    if sheet.comments_column is None and any(row.comment for row in rows):
        warn(f"the worksheet has no column for comments; --to {target}-feedback has them")

    # Canvas takes only commas and semicolons, but a spreadsheet saves UTF-16 with tabs.
    if sheet.vendor is Vendor.CANVAS and separator == "\t":
        separator = ","
    byte_order_mark = "\ufeff" if text.startswith("\ufeff") else ""
    return byte_order_mark + table_text(lines, separator)


def _as_html(comment: str) -> str:
    """Moodle shows a comment as HTML. That also lets its first sign be no formula's."""
    lines = (html.escape(for_terminal(line), quote=False) for line in comment.splitlines())
    text = "<br>".join(lines)
    return f"&#{ord(text[0])};{text[1:]}" if text[0] in "=+-@" else text


def _read(vendor: Vendor, text: str, column: str | None) -> Worksheet:
    sheet = read_worksheet(text, column if vendor is Vendor.MOODLE else None)
    if not sheet:
        problem = f"the worksheet has no header as {vendor.value} writes it"
        if vendor is Vendor.MOODLE:
            problem += "; if it is one, name its grade column with --column"
        raise GraderError(problem)
    if sheet.vendor is not vendor:
        raise GraderError(f"the worksheet is {sheet.vendor.value}'s, not {vendor.value}'s")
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


def _maximum(sheet: Worksheet, grade_column: int) -> Fraction | None:
    cells = sheet.maxima(grade_column)
    maxima = {number(cell): cell for cell in cells}
    if None in maxima or (not maxima and sheet.vendor is Vendor.MOODLE and sheet.people):
        raise GraderError(f"the worksheet must hold its maximum, but has {maxima.get(None, '')!r}")
    if len(maxima) > 1:
        raise GraderError(f"the worksheet has several maxima: {' and '.join(maxima.values())}")
    maximum = next(iter(maxima), None)
    # Canvas gives 0 points possible to work for extra credit, and takes any mark for it.
    return None if maximum == 0 and sheet.vendor is Vendor.CANVAS else maximum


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


def _matches(sheet: Worksheet, rows: list[Row], warn: Warn) -> Iterator[tuple[Row, Person]]:
    students = [Student(row.submission, row.name, row.key) for row in rows]
    untouched = len(sheet.people)
    for row, match in zip(rows, match_students(sheet, students), strict=True):
        if not match.people:
            warn(
                f"{row.submission} has no one row in the worksheet, and is left out: {match.remark}"
            )
        elif match.remark:
            warn(f"{row.submission} {match.remark}")
        untouched -= len(match.people)
        yield from ((row, person) for person in match.people)
    if untouched:
        warn(
            f"{untouched} of the worksheet's students have no mark here, and are left as they were"
        )
