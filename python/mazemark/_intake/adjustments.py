"""The markers' CSV files of times, extensions, marks and comments."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta, tzinfo
from difflib import get_close_matches
from fractions import Fraction

from msgspec.structs import replace

from .._assignment.scheme import Scheme
from .._store.record import Adjustment, Field
from .._util.errors import GraderError, Warn
from .._util.filenames import shown
from .._util.mistakes import Mistakes
from .._util.tables import Table, decimal, normal, number, read_table
from .._util.times import parse_time

_WHO = "submission"
_LONGEST_EXTENSION = 366
WORDS = Field.NOTE, Field.COMMENT
TIMES = Field.SUBMITTED, Field.EXTENSION


def adjustments_table(text: str, file: str) -> Table:
    if not (table := read_table(text, lambda cells: _WHO in cells)):
        raise GraderError(f"{shown(file)} needs a header like {','.join([_WHO, *Field])}")
    return table


def read_adjustments(
    table: Table, file: str, manual_groups: Sequence[str], warn: Warn, mistakes: Mistakes
) -> list[Adjustment]:
    """Return each cell that is filled in, with its student and its time still as typed."""
    known, titles = (
        {normal(name): str(name) for name in [_WHO, *Field, *manual_groups]},
        table.titles,
    )
    mistakes += _wrong_titles(titles, known, shown(file), warn)
    columns = {known[title]: at for at, title in enumerate(titles) if title in known}
    who, titled = columns.pop(_WHO), {at for at, title in enumerate(titles) if title}
    adjustments = []
    for row in table.body:
        blank = Adjustment("", "", "", who=table.cell(row, who), file=file, line=row + 1)
        if any(cell.strip() for at, cell in enumerate(table.rows[row]) if at not in titled):
            why = "a cell has no column; quote a cell that holds the separator"
            mistakes.append(f"{blank.place}: {why}")
            continue
        for field, column in columns.items():
            try:
                if text := table.cell(row, column):
                    amount = (
                        None
                        if field in (*TIMES, *WORDS)
                        else amount_of(field, text, is_signed=field == Field.CHANGE)
                    )
                    adjustments.append(replace(blank, field=field, text=text, amount=amount))
            except ValueError as error:
                mistakes.append(f"{blank.place}: {error}")
    return adjustments


def _wrong_titles(titles: list[str], known: dict[str, str], file: str, warn: Warn) -> Iterator[str]:
    for title in filter(None, dict.fromkeys(titles)):
        if title in known:
            if titles.count(title) > 1:
                yield f"{file}: column {title!r} is doubled"
        elif meant := _near_miss(title, list(known)):
            yield (
                f"{file}: column {title!r} is unknown; call it {meant!r} if it is that,"
                " or else something less like it"
            )
        else:
            warn(f"{file}: column {title!r} is none of {', '.join(known)}, and is ignored")


def _near_miss(title: str, known: list[str]) -> str | None:
    """Return the known column that a word of the title names, or nearly names."""
    for word in [title, *re.split(r"[\W\d_]+", title)]:
        # A word with two more letters is a different word, such as "marker" or "remark".
        as_long = [name for name in known if abs(len(name) - len(word)) < 2]
        if close := get_close_matches(word, as_long, 1, cutoff=0.75):
            return close[0]
    return None


def amount_of(field: str, text: str, *, is_signed: bool = False) -> Fraction:
    # People type a quote in front to keep a spreadsheet from dropping the sign.
    sign = re.match(r"'?([-+\N{MINUS SIGN}\N{EN DASH}])", text) if is_signed else None
    if (amount := number(text[sign.end() :] if sign else text)) is None:
        hint = (
            f"; to add or subtract, use the column `{Field.CHANGE}`"
            if text.startswith(("+", "-"))
            else ""
        )
        wanted = "like 1 or -0.5" if is_signed else f"from 0 up{hint}"
        raise ValueError(f"the {field} {text!r} is not a number {wanted}")
    return -amount if sign and sign[1] != "+" else amount


def wrong_amounts(adjustments: list[Adjustment], scheme: Scheme) -> Iterator[str]:
    highest = {name: Fraction(scheme.groups[name].marks) for name in scheme.manual}
    highest |= dict.fromkeys([Field.MARK, Field.CHANGE], scheme.total_with_bonus)
    for cell in adjustments:
        if cell.amount is None:
            continue
        if cell.field not in highest:
            yield f"{shown(cell.file)}: the scheme has no manual group {cell.field!r}"
        elif abs(cell.amount) > (most := highest[cell.field]):
            least = f"-{decimal(most)}" if cell.field == Field.CHANGE else 0
            yield (
                f"{cell.place}: the {cell.field} {cell.text!r} is not a number from {least} to"
                f" {decimal(most)}"
            )


def time_of(adjustment: Adjustment, deadline: datetime, zone: tzinfo | None) -> datetime:
    """Return when the work came in or, for an extension, when it was due."""
    text = adjustment.text
    try:
        days = number(re.sub(r"(?i) ?d(ays?)?$", "", text))
        if adjustment.field == Field.SUBMITTED or days is None:
            return parse_time(text, zone, near=deadline)
        if days > _LONGEST_EXTENSION:
            raise ValueError(f"an extension of {text!r} is more than a year of days")
    except ValueError as error:
        hint = "" if zone else "; or give --deadline again, as its zone is not known"
        raise GraderError(f"{adjustment.place}: {error}{hint}") from None
    return deadline.astimezone(UTC) + timedelta(days=float(days))


def disagreements(adjustments: list[Adjustment]) -> Iterator[str]:
    """Yield a message for each conflict in a student's adjustments, such as two different marks.

    Changes, notes and comments from several files add up, so they do not conflict with each other.
    """
    by_student = defaultdict(list)
    for adjustment in adjustments:
        by_student[adjustment.submission].append(adjustment)
    for student, cells in by_student.items():
        lines: dict[str, int] = {}
        first: dict[str, Adjustment] = {}
        for cell in cells:
            if lines.setdefault(cell.file, cell.line) != cell.line:
                yield f"{cell.place}: {student} has two rows"
                continue
            other = first.setdefault(cell.field, cell)
            is_single = cell.field not in (Field.CHANGE, *WORDS)
            if is_single and (other.amount, other.time) != (cell.amount, cell.time):
                yield _conflict(student, other, cell)
        if Field.MARK in first and Field.CHANGE in first and first[Field.CHANGE].amount:
            yield _conflict(student, first[Field.MARK], first[Field.CHANGE])


def _conflict(student: str, one: Adjustment, other: Adjustment) -> str:
    both = (f"the {cell.field} {cell.text!r} ({cell.place})" for cell in (one, other))
    advice = "; correct one file and give it again, or drop one with --clear FILE"
    return (
        f"the adjustments conflict: {student} has {' and '.join(both)}"
        f"{advice * (one.file != other.file)}"
    )
