"""Telling what a person has typed into `marks.csv`, or into a copy of it, from what we wrote.

A copy is compared with the one `marks.csv` that it was made from, which is the one most like it. A
spreadsheet may sort the rows and respell the numbers, so cells are compared by their values.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import NamedTuple

from .._assignment.scheme import Scheme
from .._core.verdicts import Flag
from .._store.record import Field
from .._util.mistakes import Mistakes
from .._util.tables import Table, normal, number, read_table

_WHO, _FLAGS = "submission", "flags"
_LABELS = "name", "number", "tutorial"
_JOINED = Field.CHANGE, Field.COMMENT, Field.NOTE  # marks.csv shows all the files' in one cell
_MANY = 3  # more overrides than this that change nothing are no coincidence

Cells = dict[str, str]
"""One row, by the titles of its columns. All its cells that have no title are under ""."""


class Given(NamedTuple):
    """What the adjustments have so far, for one student and column."""

    own: str = ""
    """This is the text that the copy itself gave last time."""
    is_elsewhere: bool = False


GivenFor = Callable[[str, str], Given]


class Sheet:
    """One `marks.csv`, as it was written."""

    def __init__(self, text: str) -> None:
        table = marks_table(text)
        self._rows = {cells[_WHO]: cells for _, cells in _rows(table)} if table else {}
        self._respelt = defaultdict(list)
        for who, cells in self._rows.items():
            self._respelt[_value(_WHO, who)].append(cells)

    def row_for(self, cells: Cells) -> Cells:
        """Return that student's row, or an empty one. A spreadsheet makes `007` into `7`."""
        found = self._respelt.get(_value(_WHO, cells[_WHO]), [])
        return self._rows.get(cells[_WHO]) or (found[0] if len(found) == 1 else {})

    def differences(self, cells: Cells) -> list[str]:
        """Return the titles of the cells that are not as they were written."""
        ours = self.row_for(cells)
        return [
            title
            for title, text in cells.items()
            if text != (was := ours.get(title, "")) and _value(title, text) != _value(title, was)
        ]

    def edits(self, table: Table) -> list[str]:
        return [
            f"{cells[_WHO]}'s {title or 'row'} {cells[title]!r}"
            for _, cells in _rows(table)
            for title in self.differences(cells)
        ]


class Copy:
    """A file of adjustments that has columns of `marks.csv`."""

    def __init__(self, table: Table, scheme: Scheme, sheets: list[Sheet], given: GivenFor) -> None:
        self._table, self._given, self._rows = table, given, list(_rows(table))
        self._manual = [normal(name) for name in scheme.manual]
        self._results = _result_titles(scheme)
        self._source = min(reversed(sheets), key=self._unlikeness, default=Sheet(""))

    def _unlikeness(self, sheet: Sheet) -> tuple[int, int]:
        """Count the grader's own cells that differ, and then the others that are newly typed."""
        differing = [(c[_WHO], title) for _, c in self._rows for title in sheet.differences(c)]
        return (
            sum(title in self._results for _, title in differing),
            sum(not self._given(who, title).own for who, title in differing),
        )

    def entered(self, file: str, mistakes: Mistakes) -> Table:
        """Return the table with only what a tutor has entered, now or when it was last given."""
        ours = {*self._results, *_LABELS, ""}
        titles = [*(title for title in self._table.titles if title not in ours), ""]
        rows: list[list[str]] = [[] for _ in self._table.rows]
        rows[self._table.header] = titles
        for row, cells in self._rows:
            try:
                entered = dict(self._entered_in(cells))
                rows[row] = [entered.get(title, "") for title in titles]
            except ValueError as error:
                mistakes.append(f"{file}, row {row + 1}: {error}")
        return self._table._replace(rows=rows)

    def _entered_in(self, cells: Cells) -> Iterator[tuple[str, str]]:
        ours, typed = self._source.row_for(cells), self._source.differences(cells)
        who = ours.get(_WHO, cells[_WHO])
        # A blank is no edit of a result, but it does tell a row with no flags from one with some.
        if wrong := [
            t
            for t in typed
            if t in self._results and (cells[t] or (t == _FLAGS and cells.get(Field.MARK)))
        ]:
            raise ValueError(
                f"no marks.csv that this grading has kept has the {wrong[0]} {cells[wrong[0]]!r}"
                f" for {who!r} beside the other rows. Keep only the column `{_WHO}` and what you"
                f" have typed; to move a mark, use the column `{Field.CHANGE}` or `{Field.MARK}`"
            )
        yield _WHO, who
        for title, text in cells.items():
            given, shown = self._given(who, title), ours.get(title, "")
            if title == _WHO or (title == Field.MARK and self._is_worked_out(cells, ours)):
                continue
            if title not in typed:
                if given.own and text:  # marks.csv is showing what this file gave
                    yield title, given.own if _is_part_of(text, title, given) else text
            elif given.is_elsewhere and shown and title not in (Field.MARK, Field.NOTE):
                raise ValueError(f"{who}'s {title} came from another file; correct it in that one")
            else:
                yield title, text

    def _is_worked_out(self, cells: Cells, ours: Cells) -> bool:
        """Return whether the mark is the grader's, or that plus the manual marks just entered."""
        mark, entered = _computed_mark(ours), (t for t in self._manual if not ours.get(t))
        added = sum(filter(None, (number(cells.get(title, "")) for title in entered)))
        return mark is not None and number(cells[Field.MARK]) in (mark, mark + added)


def _is_part_of(shown: str, title: str, given: Given) -> bool:
    """Return whether a cell may show more than a file's own, or show it on one line."""
    has_the_words = title != Field.CHANGE and normal(given.own) in normal(shown)
    return title in _JOINED and (given.is_elsewhere or has_the_words)


def is_copy(table: Table, scheme: Scheme) -> bool:
    return not {*_result_titles(scheme)}.isdisjoint(table.titles)


def may_hold_old_marks(table: Table) -> bool:
    """Return whether a column `mark` stands beside others that it would override."""
    return Field.MARK in table.titles and bool({*table.titles} - {_WHO, Field.MARK, Field.NOTE, ""})


def old_marks(table: Table, file: str, scheme: Scheme, sheets: list[Sheet]) -> Iterator[str]:
    """Find signs that a column `mark` was left in a part of `marks.csv`, and is no override."""
    rows = [cells for _, cells in _rows(table) if number(cells[Field.MARK]) is not None]
    repeats = [
        cells
        for cells in rows
        if number(cells[Field.MARK]) in (_computed_mark(sheet.row_for(cells)) for sheet in sheets)
    ]
    hides_a_mark = any(cells.get(normal(name)) for cells in repeats for name in scheme.manual)
    if hides_a_mark or len(repeats) > max(_MANY, len(rows) / 2):
        yield (
            f"{file}: the column `mark` repeats marks.csv, as for {repeats[0][_WHO]}, and would"
            " override all else. Delete it, or put the overrides in a file of their own"
        )


def marks_table(text: str) -> Table | None:
    return read_table(text, lambda titles: _WHO in titles)


def _computed_mark(written: Cells) -> Fraction | None:
    is_override = Flag.OVERRIDDEN in written.get(_FLAGS, "").split("; ")
    return None if is_override else number(written.get(Field.MARK, ""))


def _result_titles(scheme: Scheme) -> list[str]:
    """Return the columns that only the grader fills in."""
    tested = {*map(normal, scheme.tested)} - {_WHO, *Field}
    return [*sorted(tested), "penalty", "days_late", _FLAGS]


def _rows(table: Table) -> Iterator[tuple[int, Cells]]:
    """Yield each row that is not blank."""
    titles = table.titles
    for row in table.body:
        cells = {title: table.cell(row, column) for column, title in enumerate(titles)}
        strays = (c for at, c in enumerate(table.rows[row]) if at >= len(titles) or not titles[at])
        cells[""] = "".join(strays).strip()
        if any(cells.values()):
            yield row, cells


def _value(title: str, text: str) -> object:
    if title == _FLAGS:  # a hunt adds this one later
        return frozenset(text.split("; ")) - {Flag.KNOWN_BUG, ""}
    if re.fullmatch(r"-?[0-9]{1,20}([.,][0-9]{1,20})?([eE][+-]?[0-9]{1,2})?", text):
        return Fraction(text.replace(",", "."))
    return " ".join(unicodedata.normalize("NFC", text).removeprefix("'").split())
