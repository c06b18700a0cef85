"""Adding files of adjustments to those that a grading has.

Files add up, and a file is known by its path, so one that is given again replaces itself. People
also save two files under one name, and one file under two. Where that may have happened, the run
stops, as a guess would lose rows or count a change twice.
"""

import logging
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import cache
from pathlib import PurePath

from .._assignment.scheme import Scheme
from .._intake import names
from .._intake.adjustments import WORDS, adjustments_table, read_adjustments
from .._intake.roll import Roll
from .._marks.edits import Copy, Given, GivenFor, Sheet, is_copy, may_hold_old_marks, old_marks
from .._store.record import Adjustment, Field
from .._util.errors import GraderError, Warn
from .._util.filenames import absolute, shown
from .._util.mistakes import Mistakes
from .._util.phrases import listed
from .._util.tables import Table, normal, read_csv_text
from .options import Options

_log = logging.getLogger(__name__)

Cells = list[Adjustment]


class AdjustmentFiles:
    def __init__(
        self,
        stored: Cells,
        cleared: Cells,
        scheme: Scheme,
        roll: Roll,
        sheets: Callable[[], list[Sheet]],
        mistakes: Mistakes,
    ) -> None:
        """Each of the `stored` cells has its student. The `cleared` ones have just been dropped."""
        self._scheme, self._roll, self._mistakes = scheme, roll, mistakes
        self._cleared, self._sheets = cleared, cache(sheets)
        self._files: dict[str, Cells] = defaultdict(list)
        for cell in stored:
            self._files[cell.file].append(cell)

    @property
    def cells(self) -> Cells:
        return [cell for cells in self._files.values() for cell in cells]

    def add(self, options: Options, with_students: Callable[[Cells], Cells], warn: Warn) -> None:
        given = {absolute(path): path for path in options.adjustments}
        for file, path in given.items():
            mistakes_before = len(self._mistakes)
            whole = adjustments_table(read_csv_text(path, options.encoding), file)
            table = self._entered(whole, file, given)
            cells = read_adjustments(table, file, self._scheme.manual, warn, self._mistakes)
            cells = with_students(cells)
            if len(self._mistakes) > mistakes_before:  # which stop the run, and may hide rows
                self._files[file] = cells
            else:
                self._add(file, cells, list(given), warn, is_a_copy=table is not whole)
        if files := [shown(file) for file, cells in self._files.items() if cells]:
            _log.info("Adjustments: %s", ", ".join(files))

    def _entered(self, table: Table, file: str, given: Collection[str]) -> Table:
        """Return the table without what it only repeats of `marks.csv`."""
        if is_copy(table, self._scheme):
            copy = Copy(table, self._scheme, self._sheets(), self._given_so_far(file, given))
            return copy.entered(shown(file), self._mistakes)
        if may_hold_old_marks(table):
            self._mistakes += old_marks(table, shown(file), self._scheme, self._sheets())
        return table

    def _given_so_far(self, file: str, given: Collection[str]) -> GivenFor:
        # A copy may be the new version of a file that is cleared. Words that it shows are then its
        # own, since they cannot be told from those that marks.csv showed.
        inherited = (c for c in self._cleared if c.file not in given and c.field in WORDS)
        mine = (cell for cell in [*self._cleared, *self.cells] if cell.file == file)
        own = {(cell.submission, normal(cell.field)): cell.text for cell in [*inherited, *mine]}
        others = {(cell.submission, normal(cell.field)) for cell in self.cells if cell.file != file}

        @cache
        def student(who: str) -> str:
            with suppress(GraderError):
                return self._roll.find(who)
            return who

        def given_for(who: str, title: str) -> Given:
            key = student(who), title
            return Given(own.get(key, ""), key in others)

        return given_for

    def _add(
        self, file: str, cells: Cells, given: list[str], warn: Warn, *, is_a_copy: bool
    ) -> None:
        before = self._files.get(file, [])
        others = {name: found for name, found in self._files.items() if name != file}
        twin = next((name for name in others if _content(others[name]) == _content(cells)), None)
        if cells and twin and not before:
            warn(f"{shown(file)} says the same as {shown(twin)}, and counts once")
            if twin in given[: given.index(file)]:
                return
            self._files = {file if name == twin else name: c for name, c in self._files.items()}
            before = others.pop(twin)
        if _is_another_file(before, cells, is_a_copy=is_a_copy):
            lost = _places(before, cells)
            self._mistakes.append(
                f"{shown(file)} was given before with other cells, which would be lost: {lost}. To"
                " keep both, give the new file under another name; to replace the old one, add"
                f" --clear {shown(file)}"
            )
        elif _keys(before) - _keys(cells):
            warn(f"{shown(file)} no longer has these, so they go: {_places(before, cells)}")
        for name in others.keys() - {*given}:
            self._mistakes += _doubled(before, cells, others[name])
        self._files[file] = cells


def _keys(cells: Cells) -> set[tuple[str, str]]:
    return {(cell.submission, cell.field) for cell in cells}


def _said(cell: Adjustment) -> tuple[str, str, object]:
    return cell.submission, cell.field, cell.text if cell.amount is None else cell.amount


def _content(cells: Cells) -> set[tuple[str, str, object]]:
    return set(map(_said, cells))


def _places(before: Cells, now: Cells) -> str:
    """List the cells that a file had, and has no longer."""
    kept = _keys(now)
    gone = (cell for cell in before if (cell.submission, cell.field) not in kept)
    return listed([f"{cell.who}'s {cell.field} {cell.text!r}" for cell in gone])


def _is_another_file(before: Cells, now: Cells, *, is_a_copy: bool) -> bool:
    """Return whether cells would go, other than by a plain edit of the file."""
    old, new = _keys(before), _keys(now)
    if old <= new or (new and new < old):  # cells have only been added, or only deleted
        return False
    # A fresh copy of marks.csv has the same rows too, but lacks any column that a tutor added.
    has_the_same_rows = {who for who, _ in old} == {who for who, _ in new} and not is_a_copy
    return not (has_the_same_rows and (old & new or len(old) == 1))


def _doubled(before: Cells, now: Cells, other: Cells) -> Iterator[str]:
    """Find a sign that a file is a new version of the `other`, and would be added to it."""
    known, theirs = _content(before), {(c.submission, c.field): c for c in other}
    pairs = [
        (cell, theirs[key])
        for cell in now
        if (key := (cell.submission, cell.field)) in theirs and _said(cell) not in known
    ]
    added_up = [
        (new, old)
        for new, old in pairs
        if (new.field == Field.CHANGE and old.amount)
        or (new.field == Field.COMMENT and new.text != old.text)
    ]
    if not added_up:
        return
    new, old = added_up[0]
    if any(_said(a) == _said(b) for a, b in pairs) or (
        not before and _are_alike(new.file, old.file)
    ):
        yield (
            f"{shown(new.file)} may be a new version of {shown(old.file)}, and {new.who} would get"
            f" the {new.field} of both. If it is, add --clear {shown(old.file)}; if both count,"
            " give both in one command"
        )


def _are_alike(one: str, other: str) -> bool:
    """Compare two names, but for numbers and words such as `final`, `draft` and `v`."""
    if not PurePath(other).is_absolute():  # an earlier release did not keep its path
        return True
    fewer, more = sorted(
        (names.words(PurePath(name).stem) - names.WHOLES - names.EARLIER for name in (one, other)),
        key=len,
    )
    return fewer <= more and bool(fewer) == bool(more)
