"""The marker's CSV of submission times, extensions and overridden marks."""

import re
import warnings
from collections.abc import Callable, Sequence
from datetime import UTC, datetime, timedelta
from difflib import get_close_matches
from fractions import Fraction
from itertools import zip_longest
from typing import NamedTuple

from .._errors import GraderError
from .._formats.tables import decimal, normal, number, read_table
from .._formats.times import parse_time
from .upload import Student

_COLUMNS = ("submission", "submitted", "extension", "mark", "note")
_LONGEST_EXTENSION = 366


class Adjustment(NamedTuple):
    submitted: datetime | None = None
    deadline: datetime | None = None
    mark: Fraction | None = None
    note: str = ""


class Roll:
    """Finds a student by id, or else by number or name where that is unique."""

    def __init__(self, students: Sequence[Student]) -> None:
        self._ids = {student.id for student in students}
        self._aliases: dict[str, set[str]] = {}
        for student in students:
            for alias in filter(None, student):
                self._aliases.setdefault(normal(alias), set()).add(student.id)

    def find(self, text: str) -> str:
        # A name copied from marks.csv may have the quote that keeps it from being a formula.
        found = {text} & self._ids or self._aliases.get(normal(text.removeprefix("'")), set())
        if len(found) == 1:
            return next(iter(found))
        if found:
            raise GraderError(f"{text!r} could be {' or '.join(sorted(found))}")
        close = get_close_matches(text, self._ids, 1)
        hint = f"; did you mean {close[0]!r}?" if close else ""
        raise GraderError(f"there is no submission {text!r}{hint}")


def parse_adjustments(
    text: str,
    name: str,
    roll: Roll,
    deadline: datetime | None,
    highest: Fraction,
    warn: Callable[[str], object] = warnings.warn,
) -> dict[str, Adjustment]:
    if not (table := read_table(text, lambda cells: "submission" in cells)):
        raise GraderError(f"{name} needs a header like {','.join(_COLUMNS)}")
    rows, header, columns = table.rows, table.header, table.titles
    for column in filter(None, dict.fromkeys(columns)):
        if column in _COLUMNS:
            if columns.count(column) > 1:
                raise GraderError(f"{name}: column {column!r} is doubled")
        elif meant := _near_miss(column):
            raise GraderError(
                f"{name}: column {column!r} is unknown; call it {meant!r} if it is that,"
                " or else something less like it"
            )
        else:
            warn(f"{name}: column {column!r} is none of {', '.join(_COLUMNS)}, and is ignored")

    adjustments: dict[str, Adjustment] = {}
    for line, row in enumerate(rows[header + 1 :], header + 2):
        cells = dict(zip_longest(columns, map(str.strip, row[: len(columns)]), fillvalue=""))
        try:
            if any(
                cell.strip()
                for column, cell in zip_longest(columns, row, fillvalue="")
                if not column
            ):
                raise ValueError("a cell has no column; quote a cell that holds the separator")
            if any(cells.get(column) for column in _COLUMNS):
                if (student := roll.find(cells["submission"])) in adjustments:
                    raise ValueError(f"{student} has two rows")
                adjustments[student] = _adjustment(cells, deadline, highest)
        except (ValueError, GraderError) as error:
            raise GraderError(f"{name}, row {line}: {error}") from None
    return adjustments


def _near_miss(column: str) -> str | None:
    """The column that was probably meant: a word of this title is its name, or a slip for it."""
    for word in re.split(r"[\W\d_]+", column):
        # Two letters more make another word, such as "marker" or "remark".
        as_long = [known for known in _COLUMNS if abs(len(known) - len(word)) < 2]
        close: list[str] = get_close_matches(word, as_long, 1, cutoff=0.75)
        if close:
            return close[0]
    return None


def _adjustment(cells: dict[str, str], deadline: datetime | None, highest: Fraction) -> Adjustment:
    submitted, extension, mark, note = (cells.get(column, "") for column in _COLUMNS[1:])
    override = number(mark)
    if mark and (override is None or override > highest):
        raise ValueError(f"the mark {mark!r} is no number from 0 to {decimal(highest)}")
    if deadline is None:
        if submitted or extension:
            raise ValueError("a time or an extension needs --deadline")
        return Adjustment(mark=override, note=note)
    extended = None
    if (days := number(re.sub(r"(?i) ?d(ays?)?$", "", extension))) is not None:
        if days > _LONGEST_EXTENSION:
            raise ValueError(f"an extension of {extension!r} is more than a year of days")
        extended = deadline.astimezone(UTC) + timedelta(days=float(days))
    elif extension:
        extended = parse_time(extension, deadline.tzinfo, near=deadline)
    time = parse_time(submitted, deadline.tzinfo, near=deadline) if submitted else None
    return Adjustment(time, extended, override, note)
