"""Finding what a person has typed into `marks.csv`, or into a copy of it.

A copy is compared with the `marks.csv` that it was made from, taken to be the most similar one. A
spreadsheet may sort the rows and reformat the numbers, so cells are compared by their values.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import NamedTuple

from .._assignment.scheme import Scheme
from .._core.verdicts import Flag
from .._intake.adjustments import WORDS
from .._store.record import Field
from .._util.mistakes import Mistakes
from .._util.tables import Table, normal, number, read_table

_WHO, _FLAGS = "submission", "flags"
_LABELS = "name", "number", "tutorial"
_JOINED = Field.CHANGE, *WORDS  # marks.csv joins the values from all files in one cell
_AS_PLAIN = f"For all of a file's cells to count, keep only `{_WHO}` and the columns to fill in"
_MANY = 3  # more overrides than this that change nothing are unlikely to be deliberate

Cells = dict[str, str]
"""One row's cells, by column title. Cells with no title are joined under the empty string."""


class Given(NamedTuple):
    """The adjustments that are already stored for one student and column."""

    own: str = ""
    """The text that this same file gave last time."""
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
        """Return the same student's row, or an empty one. A spreadsheet may turn `007` into `7`."""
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
        scored = [(self._distance_from(sheet), sheet) for sheet in sheets or [Sheet("")]]
        best, self._source = min(scored, key=lambda each: each[0][:2])
        self._rivals = [sheet for score, sheet in scored if score[:2] == best[:2]]
        if _FLAGS not in table.titles:  # then a typed mark can make it look like an earlier sheet
            self._rivals += (sheet for score, sheet in scored if score[::2] == best[::2])

    def _distance_from(self, sheet: Sheet) -> tuple[int, int, int]:
        """Count the result cells that differ, the typed cells, and those outside `mark`."""
        differing = [
            (cells, title) for _, cells in self._rows for title in sheet.differences(cells)
        ]
        new = [title for cells, title in differing if not self._was_given(cells, title)]
        results = sum(title in self._results for _, title in differing)
        return results, len(new), len(new) - new.count(Field.MARK)

    def _was_given(self, cells: Cells, title: str) -> bool:
        own = self._given(cells[_WHO], title).own
        return bool(own) and _value(title, own) == _value(title, cells[title])

    def typed_cells(self) -> Iterator[tuple[str, str]]:
        """Yield the student and the title of each cell that has been typed."""
        for _, cells in self._rows:
            yield from ((cells[_WHO], title) for title in self._source.differences(cells))

    def entered(self, file: str, mistakes: Mistakes) -> Table:
        """Return the table with only what a tutor has entered, now or when it was last given."""
        ours = {*self._results, *_LABELS, ""}
        titles = [*(title for title in self._table.titles if title not in ours), ""]
        rows: list[list[str]] = [[] for _ in self._table.rows]
        rows[self._table.header] = titles
        for row, cells in self._rows:
            try:
                self._check_results(cells)
                rows[row] = [self._entry(cells, title) for title in titles]
            except ValueError as error:
                mistakes.append(f"{file}, row {row + 1}: {error}")
        return self._table._replace(rows=rows)

    def _check_results(self, cells: Cells) -> None:
        for title in self._source.differences(cells):
            # A blank result does not count as an edit, but blank flags do distinguish versions.
            is_blank = not (cells[title] or (title == _FLAGS and cells.get(Field.MARK)))
            if title in self._results and not is_blank:
                raise ValueError(
                    f"no marks.csv that this grading has kept has the {title} {cells[title]!r} for"
                    f" {cells[_WHO]!r} beside the other rows. To move a mark, use the column"
                    f" `{Field.CHANGE}` or `{Field.MARK}`. {_AS_PLAIN}"
                )

    def _entry(self, cells: Cells, title: str) -> str:
        """Return the adjustment in one cell, which is empty if it only repeats `marks.csv`."""
        ours, text = self._source.row_for(cells), cells[title]
        who = ours.get(_WHO, cells[_WHO])
        if title == _WHO:
            return who
        if title == Field.MARK and not self._is_an_override(cells):
            return ""
        given = self._given(who, title)
        if title not in self._source.differences(cells):
            return _repeated(who, title, text, given) if text else ""
        if given.is_elsewhere and ours.get(title) and title not in (Field.MARK, Field.NOTE):
            raise ValueError(
                f"{who}'s {title} came, at least in part, from another file; correct it there"
            )
        return text

    def _is_an_override(self, cells: Cells) -> bool:
        """Return whether the row's mark is an override.

        It is not if it equals the computed mark, with or without the manual marks just entered.
        """
        mark, who = number(cells[Field.MARK]), cells[_WHO]

        def is_worked_out(sheet: Sheet) -> bool:
            ours = sheet.row_for(cells)
            computed, titles = _computed_mark(ours), cells.keys() & self._manual
            added = sum((number(cells[t]) or 0) - (number(ours.get(t, "")) or 0) for t in titles)
            return computed is not None and mark in (computed, computed + added)

        readings = set(map(is_worked_out, self._rivals))
        typed = self._source.differences(cells)
        has_both = (
            Field.MARK in typed and not {*self._manual}.isdisjoint(typed) and mark is not None
        )
        is_known = mark is None or self._was_given(cells, Field.MARK)
        if (len(readings) > 1 or (has_both and readings == {False})) and not is_known:
            raise ValueError(
                f"{who}'s mark {cells[Field.MARK]} may be an override, or only an earlier total."
                " Blank it, and put any override in a file of its own"
            )
        return False in readings


def _repeated(who: str, title: str, text: str, given: Given) -> str:
    """Return what an untouched cell gives: the part that this file gave before, if any."""
    if given.is_elsewhere and title in _JOINED:
        return given.own
    if given.own and title in WORDS:  # marks.csv has them on one line, and may have had more
        return given.own if normal(given.own) in normal(text) else text
    if given.own and (title != Field.CHANGE or _value(title, given.own) == _value(title, text)):
        return text
    if given.is_elsewhere or title == Field.NOTE:  # the grader writes notes too
        return ""
    raise ValueError(
        f"{who}'s {title} {text!r} is from an earlier marks.csv, and no file gives it now. Blank it"
        f" if it was withdrawn. {_AS_PLAIN}"
    )


def is_copy(table: Table, scheme: Scheme) -> bool:
    return not {*_result_titles(scheme)}.isdisjoint(table.titles)


def may_hold_old_marks(table: Table) -> bool:
    """Return whether the table has a `mark` column beside other columns that it would override."""
    return Field.MARK in table.titles and bool({*table.titles} - {_WHO, Field.MARK, Field.NOTE, ""})


def old_marks(table: Table, file: str, scheme: Scheme, sheets: list[Sheet]) -> Iterator[str]:
    """Yield an error if the `mark` column seems to be left over from `marks.csv` by mistake."""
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
    if title == _FLAGS:  # ignore the known-bug flag, which a later hunt may add
        return frozenset(text.split("; ")) - {Flag.KNOWN_BUG, ""}
    if re.fullmatch(r"[-+]?[0-9]{1,20}([.,][0-9]{1,20})?([eE][+-]?[0-9]{1,2})?", text):
        return Fraction(text.replace(",", "."))
    return " ".join(unicodedata.normalize("NFC", text).removeprefix("'").split())
