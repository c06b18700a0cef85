"""Adding files of adjustments to those that a grading has.

Files add up, and a file is known by its path, so one that is given again replaces itself. People
also save two files under one name, and one file under two. Where that may have happened, the run
stops, as a guess would lose rows or count a change twice.
"""

import logging
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path, PurePath

from .._assignment.scheme import Scheme
from .._intake.adjustments import adjustments_table, read_adjustments
from .._intake.roll import Roll
from .._marks.edits import WrittenMarks, is_copy, may_hold_old_marks
from .._store.record import Adjustment, Field
from .._util.errors import GraderError, Warn
from .._util.filenames import absolute, shown
from .._util.mistakes import Mistakes
from .._util.phrases import listed
from .._util.tables import normal, read_csv_text
from .options import Options

_log = logging.getLogger(__name__)

Cells = list[Adjustment]


class AdjustmentFiles:
    def __init__(
        self,
        stored: Cells,
        scheme: Scheme,
        roll: Roll,
        written: Callable[[], WrittenMarks],
        mistakes: Mistakes,
    ) -> None:
        """Each of the `stored` cells has its student."""
        self._scheme, self._roll, self._mistakes = scheme, roll, mistakes
        self._written = cache(written)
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
            cells = with_students(self._read(path, file, options.encoding, warn))
            if len(self._mistakes) > mistakes_before:  # which stop the run, and may hide rows
                self._files[file] = cells
            else:
                self._add(file, cells, list(given), warn)
        if files := [shown(file) for file, cells in self._files.items() if cells]:
            _log.info("Adjustments: %s", ", ".join(files))

    def _read(self, path: Path, file: str, encoding: str | None, warn: Warn) -> Cells:
        table = adjustments_table(read_csv_text(path, encoding), file)
        if is_copy(table, self._scheme):
            table = self._written().without_repeats(
                table, shown(file), self._given_beside(file), self._own_notes(file), self._mistakes
            )
        elif may_hold_old_marks(table):
            self._mistakes += self._written().doubtful_marks(table, shown(file))
        return read_adjustments(table, file, self._scheme.manual, warn, self._mistakes)

    def _given_beside(self, file: str) -> Callable[[str, str], bool]:
        others = {(cell.submission, normal(cell.field)) for cell in self.cells if cell.file != file}

        def is_given(who: str, title: str) -> bool:
            with suppress(GraderError):
                return (self._roll.find(who), title) in others
            return False

        return is_given

    def _own_notes(self, file: str) -> set[str]:
        return {cell.text for cell in self._files.get(file, ()) if cell.field == Field.NOTE}

    def _add(self, file: str, cells: Cells, given: list[str], warn: Warn) -> None:
        before = self._files.get(file, [])
        others = {name: found for name, found in self._files.items() if name != file}
        twin = next((name for name in others if _content(others[name]) == _content(cells)), None)
        if cells and twin and not before:
            warn(f"{shown(file)} says the same as {shown(twin)}, and counts once")
            if twin in given[: given.index(file)]:
                return
            self._files = {file if name == twin else name: c for name, c in self._files.items()}
            del others[twin]
        if _is_another_file(before, cells):
            lost = _places(before, cells)
            self._mistakes.append(
                f"{shown(file)} was given before with other rows, which would be lost: {lost}. To"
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


def _is_another_file(before: Cells, now: Cells) -> bool:
    """Return whether too much has changed for an edit: most cells go, and others come or none."""
    old, new = _keys(before), _keys(now)
    is_one_row = len({student for student, _ in old | new}) == 1
    if new and (new <= old or is_one_row):
        return False
    return len(old - new) > len(old & new)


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
    """Compare two files' names, as those of `ann.csv` and `ann (1).csv`, or `ann-v2.csv`."""
    if not PurePath(other).is_absolute():  # an earlier release did not keep its path
        return True
    shorter, longer = sorted((normal(PurePath(name).stem) for name in (one, other)), key=len)
    return bool(re.search(rf"(?<![^\W_]){re.escape(shorter)}(?![^\W\d_])", longer))
