"""Adding adjustments files to those that a grading already has.

The adjustments of all files apply together. A file is identified by its path, so giving it again
replaces its earlier content. People also save two files under one name, or one file under two.
Where that may have happened, grading stops with an error, since a guess would lose rows or count a
change twice.
"""

import logging
import os
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import PurePath

from msgspec.structs import replace

from .._assignment.scheme import Scheme
from .._intake import names
from .._intake.adjustments import adjustments_table, read_adjustments
from .._intake.roll import Roll
from .._intake.tutor_files import is_a_tutors_file
from .._marks.edits import Copy, Given, GivenFor, Sheet, is_copy, may_hold_old_marks, old_marks
from .._store.book import Gradebook
from .._store.record import Adjustment, Field
from .._util.errors import GraderError, Warn
from .._util.filenames import absolute, shown
from .._util.mistakes import Mistakes
from .._util.phrases import listed
from .._util.tables import Table, normal, read_csv_text
from .marks_file import written_sheets
from .options import Options
from .origins import path_if_unchanged

_log = logging.getLogger(__name__)

Cells = list[Adjustment]


class AdjustmentFiles:
    def __init__(
        self,
        stored: Cells,
        book: Gradebook,
        scheme: Scheme,
        roll: Roll,
        mistakes: Mistakes,
    ) -> None:
        """Start from `stored`: the book's cells that still apply, each matched to its student."""
        self._book, self._scheme, self._roll, self._mistakes = book, scheme, roll, mistakes
        self._files = _by_file(stored)
        self._last_time = _by_file(book.record.adjustments)

    @property
    def cells(self) -> Cells:
        return [cell for cells in self._files.values() for cell in cells]

    def add(self, options: Options, with_students: Callable[[Cells], Cells], warn: Warn) -> None:
        given = {absolute(path): path for path in options.adjustments if not is_a_tutors_file(path)}
        for file, path in given.items():
            mistakes_before = len(self._mistakes)
            table = adjustments_table(read_csv_text(path, options.encoding), file)
            cells = with_students(self._read(table, file, given, warn))
            if len(self._mistakes) > mistakes_before:  # the run will fail, and rows may be missing
                self._files[file] = cells
            else:
                self._add(file, table, cells, list(given), warn)
        if files := [shown(file) for file, cells in self._files.items() if cells]:
            _log.info("Adjustments: %s", ", ".join(files))

    def _read(self, table: Table, file: str, given: Collection[str], warn: Warn) -> Cells:
        if is_copy(table, self._scheme):
            # Reuse an unchanged file's cells: a later marks.csv could make it read differently.
            if path := path_if_unchanged(self._book.record.settings, file):
                return [replace(cell, file=file) for cell in self._last_time.get(path, ())]
            table = self._copy(table, file, given).entered(shown(file), self._mistakes)
        elif may_hold_old_marks(table):
            self._mistakes += old_marks(table, shown(file), self._scheme, self._sheets)
        return read_adjustments(table, file, self._scheme.manual, warn, self._mistakes)

    def _copy(self, table: Table, file: str, given: Collection[str]) -> Copy:
        """Read a copy of `marks.csv`, with the cells that it or a cleared version of it gave."""
        own = [*self._last_time.get(file, ()), *self._files.get(file, ())]
        copy = Copy(table, self._scheme, self._sheets, self._given_so_far(file, own))
        typed = {(self._student(who), title) for who, title in copy.typed_cells()}
        inherited = [
            cell
            for name, cells in self._last_time.items()
            if name not in self._files and name not in given
            if _are_alike(file, name) or not typed.isdisjoint(map(_place, cells))
            for cell in cells
        ]
        if not inherited:
            return copy
        return Copy(table, self._scheme, self._sheets, self._given_so_far(file, inherited + own))

    def _given_so_far(self, file: str, own: Cells) -> GivenFor:
        texts = {_place(cell): cell.text for cell in own}
        others = {_place(cell) for cell in self.cells if cell.file != file}

        def given_for(who: str, title: str) -> Given:
            place = self._student(who), title
            return Given(texts.get(place, ""), place in others)

        return given_for

    def _student(self, who: str) -> str:
        with suppress(GraderError):
            return self._roll.find(who)
        return who

    @cached_property
    def _sheets(self) -> list[Sheet]:
        return written_sheets(self._book)

    def _add(self, file: str, table: Table, cells: Cells, given: list[str], warn: Warn) -> None:
        before = self._files.get(file, [])
        others = {name: found for name, found in self._files.items() if name != file}
        # Skip the files that this run has yet to read, since they may have changed.
        settled = (name for name in others if name not in given[given.index(file) :])
        twin = next((name for name in settled if _content(others[name]) == _content(cells)), None)
        if cells and twin and not before:
            same, is_moved = (
                f"{shown(file)} says the same as {shown(twin)}",
                not os.path.exists(twin),
            )
            if _could_be_a_coincidence(cells) and not (is_moved or twin in given):
                self._mistakes.append(
                    f"{same}. If it is a copy, leave it out; if both changes count, add a `note` to"
                    " one, and give both in one command"
                )
                return
            warn(f"{same}, and counts once")
            if not is_moved:
                return
            self._files = {file if name == twin else name: c for name, c in self._files.items()}
            before = others.pop(twin)
        # A fresh copy of marks.csv lacks any column that a tutor added to the last one.
        lacks_a_column = not {normal(cell.field) for cell in before} <= {*table.titles}
        if _is_another_file(before, cells) or (lacks_a_column and is_copy(table, self._scheme)):
            self._mistakes.append(
                f"{shown(file)} was given before with other cells, which would be lost:"
                f" {_lost(before, cells)}. To keep both, give the new file under another name; to"
                f" replace the old one, add --clear {shown(file)}"
            )
        elif _keys(before) - _keys(cells):
            warn(
                f"{shown(file)} no longer has these cells, so they are removed:"
                f" {_lost(before, cells)}"
            )
        for name in others.keys() - {*given}:
            self._mistakes += _doubled(before, cells, others[name])
        self._files[file] = cells


def _by_file(cells: Cells) -> dict[str, Cells]:
    files = defaultdict(list)
    for cell in cells:
        files[cell.file].append(cell)
    return dict(files)


def _place(cell: Adjustment) -> tuple[str, str]:
    return cell.submission, normal(cell.field)


def _keys(cells: Cells) -> set[tuple[str, str]]:
    return set(map(_place, cells))


def _said(cell: Adjustment) -> tuple[str, str, object]:
    return cell.submission, cell.field, cell.text if cell.amount is None else cell.amount


def _content(cells: Cells) -> set[tuple[str, str, object]]:
    return set(map(_said, cells))


def _lost(before: Cells, now: Cells) -> str:
    """List the cells that a file used to have and no longer has."""
    kept = _keys(now)
    gone = (cell for cell in before if _place(cell) not in kept)
    return listed([f"{cell.who}'s {cell.field} {cell.text!r}" for cell in gone])


def _could_be_a_coincidence(cells: Cells) -> bool:
    """Return whether two tutors could each have given exactly these cells, both meant to count."""
    return len(cells) <= 2 and any(cell.field == Field.CHANGE for cell in cells)


def _is_another_file(before: Cells, now: Cells) -> bool:
    """Return whether cells would be lost in a way that an ordinary edit does not explain."""
    old, new = _keys(before), _keys(now)
    if old <= new or (new and new < old):  # cells have only been added, or only deleted
        return False
    has_the_same_rows = {who for who, _ in old} == {who for who, _ in new}
    return not (has_the_same_rows and (old & new or len(old) == 1))


def _doubled(before: Cells, now: Cells, other: Cells) -> Iterator[str]:
    """Yield an error if a file seems to be a new version of `other`, and would be added to it."""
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
    """Return whether two file names match, ignoring numbers and words like `final` and `draft`."""
    if not PurePath(other).is_absolute():  # an earlier release did not keep its path
        return True
    fewer, more = sorted(
        (names.words(PurePath(name).stem) - names.WHOLES - names.EARLIER for name in (one, other)),
        key=len,
    )
    return fewer <= more and bool(fewer) == bool(more)
