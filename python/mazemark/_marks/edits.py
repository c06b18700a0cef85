"""Telling what a person has typed into `marks.csv`, or into a copy of it, from what we wrote.

A spreadsheet may sort the rows and respell the numbers, so cells are compared by their values.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction

from .._assignment.scheme import Scheme
from .._core.verdicts import Flag
from .._store.record import Field
from .._util.mistakes import Mistakes
from .._util.tables import Table, normal, number, read_table

_WHO, _FLAGS = "submission", "flags"
_LABELS = "name", "number", "tutorial"
_MANY = 3  # more overrides than this that change nothing are no coincidence

Cells = dict[str, str]
"""One row, by the titles of its columns."""
IsGiven = Callable[[str, str], bool]
"""Tells whether another file of adjustments has this student's cell in this column."""


class WrittenMarks:
    """Each row that `marks.csv` has had."""

    def __init__(self, texts: Iterable[str], scheme: Scheme) -> None:
        self._manual = [normal(name) for name in scheme.manual]
        self._results = _result_titles(scheme)
        self._rows: dict[str, list[Cells]] = defaultdict(list)
        for table in filter(None, map(marks_table, texts)):
            for _, cells in _rows(table):
                if cells not in self._rows[cells[_WHO]]:
                    self._rows[cells[_WHO]].append(cells)
        self._ids = defaultdict(list)
        for who in self._rows:
            self._ids[_value(_WHO, who)].append(who)

    def _rows_of(self, table: Table) -> Iterator[tuple[int, Cells]]:
        """Yield the rows, each with its student's name as we wrote it, such as `007` for `7`."""
        for row, cells in _rows(table):
            ids = self._ids[_value(_WHO, cells[_WHO])]
            yield row, cells | {_WHO: ids[0]} if len(ids) == 1 else cells

    def edits(self, table: Table) -> Iterator[str]:
        """Describe each cell that no row of its student has had."""
        for _, cells in self._rows_of(table):
            who, written = cells[_WHO], self._rows[cells[_WHO]]
            if not written:
                yield f"a row for {who!r}"
                continue
            for title, text in cells.items():
                if not _having(written, title, text):
                    yield f"{who}'s {title or 'row'} {text!r}"

    def without_repeats(
        self, table: Table, file: str, is_given: IsGiven, own_notes: set[str], mistakes: Mistakes
    ) -> Table:
        """Return a copy of `marks.csv` with only what a tutor has entered in it.

        `own_notes` are those that this file has given before.
        """
        ours = {*self._results, _FLAGS, *_LABELS}
        rows, titles = [list(row) for row in table.rows], table.titles
        for row, cells in self._rows_of(table):
            try:
                repeats = ours.union(self._repeats(cells, is_given, own_notes))
            except ValueError as error:
                mistakes.append(f"{file}, row {row + 1}: {error}")
                repeats = {*titles}
            for column, title in enumerate(titles[: len(rows[row])]):
                if title in repeats or title == _WHO:
                    rows[row][column] = "" if title in repeats else cells[_WHO]
        rows[table.header] = ["" if title in ours else title for title in titles]
        return table._replace(rows=rows)

    def _repeats(self, cells: Cells, is_given: IsGiven, own_notes: set[str]) -> Iterator[str]:
        """Yield the titles of the cells that only repeat what is known already."""
        who, sources = cells[_WHO], self._sources(cells)
        for title, text in cells.items():
            same = _having(sources, title, text)
            if title == Field.MARK:
                if any(self._is_worked_out(cells, source) for source in sources) or (
                    same and is_given(who, title)
                ):
                    yield title
            elif title == Field.NOTE:
                if same and text not in own_notes:
                    yield title
            elif title != _WHO and text and is_given(who, title):
                if same:
                    yield title
                elif title in (Field.CHANGE, Field.COMMENT) and all(s.get(title) for s in sources):
                    raise ValueError(
                        f"{who}'s {title} came from another file, and this one would be added to"
                        " it; correct it in that file"
                    )

    def _sources(self, cells: Cells) -> list[Cells]:
        """Return the written rows that this one may be a copy of."""
        rows = self._rows[cells[_WHO]]
        for title in self._results:
            if cells.get(title) and not (rows := _having(rows, title, cells[title])):
                raise ValueError(
                    f"marks.csv never had the {title} {cells[title]!r} for {cells[_WHO]!r}; to move"
                    f" a mark, use the column `{Field.CHANGE}` or `{Field.MARK}`"
                )
        return (_having(rows, _FLAGS, cells[_FLAGS]) if _FLAGS in cells else []) or rows

    def _is_worked_out(self, cells: Cells, source: Cells) -> bool:
        """Return whether the mark is the grader's, or that plus the manual marks just entered."""
        mark, ours = (number(row.get(Field.MARK, "")) for row in (cells, source))
        entered = (number(cells.get(title, "")) for title in self._manual if not source.get(title))
        is_override = Flag.OVERRIDDEN in source[_FLAGS].split("; ")
        return (
            ours is not None
            and not is_override
            and mark in (ours, sum(filter(None, entered), ours))
        )

    def doubtful_marks(self, table: Table, file: str) -> Iterator[str]:
        """Find signs that a `mark` column was left in a part of `marks.csv`, and is no override."""
        rows = [cells for _, cells in self._rows_of(table) if cells[Field.MARK]]
        repeats = [
            cells
            for cells in rows
            if any(
                self._is_worked_out({Field.MARK: cells[Field.MARK]}, source)
                for source in self._rows[cells[_WHO]]
            )
        ]
        hides_a_mark = any(cells.get(title) for cells in repeats for title in self._manual)
        if hides_a_mark or len(repeats) > max(_MANY, len(rows) / 2):
            yield (
                f"{file}: the column `mark` repeats marks.csv, as for {repeats[0][_WHO]}, and would"
                " override all else. Delete it, or put the overrides in a file of their own"
            )


def marks_table(text: str) -> Table | None:
    return read_table(text, lambda titles: _WHO in titles)


def is_copy(table: Table, scheme: Scheme) -> bool:
    """Return whether the table has columns that `marks.csv` has, and adjustments do not."""
    return not {*_result_titles(scheme), _FLAGS}.isdisjoint(table.titles)


def may_hold_old_marks(table: Table) -> bool:
    """Return whether a column `mark` stands beside others that it would override."""
    return Field.MARK in table.titles and bool({*table.titles} - {_WHO, Field.MARK, Field.NOTE, ""})


def _result_titles(scheme: Scheme) -> list[str]:
    tested = {*map(normal, scheme.tested)} - {_WHO, *Field}
    return [*sorted(tested), "penalty", "days_late"]


def _rows(table: Table) -> Iterator[tuple[int, Cells]]:
    """Yield each row that is not blank. All its cells that have no title are under ""."""
    titles = table.titles
    for row in table.body:
        cells = {title: table.cell(row, column) for column, title in enumerate(titles)}
        strays = (c for at, c in enumerate(table.rows[row]) if at >= len(titles) or not titles[at])
        cells[""] = "".join(strays).strip()
        if any(cells.values()):
            yield row, cells


def _having(rows: list[Cells], title: str, text: str) -> list[Cells]:
    return [
        row
        for row in rows
        if (ours := row.get(title, "")) == text or _value(title, ours) == _value(title, text)
    ]


def _value(title: str, text: str) -> object:
    if title == _FLAGS:  # a hunt adds this one later
        return set(text.split("; ")) - {Flag.KNOWN_BUG, ""}
    if re.fullmatch(r"-?[0-9]{1,20}([.,][0-9]{1,20})?([eE][+-]?[0-9]{1,2})?", text):
        return Fraction(text.replace(",", "."))
    return " ".join(unicodedata.normalize("NFC", text).removeprefix("'").split())
