"""Turn the files that tutors' pages save into adjustments.

A file's entry for a student is stored whole, in one cell. The student's other cells are derived
from it in every run, so they follow changes to the rubric and to the student's files.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from pathlib import Path

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from .._assignment.scheme import Group, Scheme
from .._core.notebooks import place_of
from .._core.runs import Files
from .._intake.adjustments import amount_of
from .._intake.roll import Roll
from .._intake.tutor_files import (
    FULL_MARKS,
    Item,
    Marking,
    anonymous_name,
    file_key,
    read_saved,
    student_key,
)
from .._store.evidence import Evidence
from .._store.record import ANNOTATION, Adjustment, Annotation, Field, Record
from .._util.errors import GraderError, Warn
from .._util.filenames import absolute, shown
from .._util.mistakes import Mistakes
from .._util.phrases import listed
from .._util.tables import decimal, signed

_SAVED = "(saved)"

Cells = list[Adjustment]


class _Entry(Struct, frozen=True):
    """One saved file's entry for one student. The names of these fields are stored."""

    key: str
    saves: list[str]
    marking: Marking
    items: dict[str, Item]
    """The rubric items that the tutor created and applied to this student."""


_Entries = dict[str, _Entry]
"""The entries of one file, by submission."""


class TutorsFiles:
    def __init__(
        self, stored: Cells, record: Record, roll: Roll, mistakes: Mistakes, warn: Warn
    ) -> None:
        """Start from `stored`: the cells that still apply, each matched to its student."""
        self._record, self._roll, self._mistakes, self._warn = record, roll, mistakes, warn
        self._files = defaultdict[str, _Entries](dict)
        for cell in (cell for cell in stored if cell.field == _SAVED):
            self._files[cell.file][cell.submission] = msgspec.json.decode(cell.text, type=_Entry)
        self.other_cells = [cell for cell in stored if cell.file not in self._files]

    def add(self, path: Path) -> None:
        """Add a saved file, replacing the earlier saves that it continues from."""
        saved, file = read_saved(path, self._record.settings.identity), absolute(path)
        stored = {name: _saves(entries) for name, entries in self._files.items() if entries}
        earlier = [name for name, saves in stored.items() if saves[-1] in saved.saves]
        if later := [n for n in stored if n not in earlier and saved.saves[-1] in stored[n]]:
            self._warn(f"{shown(file)} is an earlier save than {shown(later[0])}, and is left out")
            return
        if file in stored and file not in earlier:
            self._mistakes.append(
                f"{shown(file)} was given before with other work, which would be lost. To keep"
                f" both, give it under another name; to replace the old, add --clear {shown(file)}"
            )
            return
        entries, students = {}, self._students()
        for key, marking in saved.students.items():
            items = {id: saved.items[id] for id in marking.items if id in saved.items}
            if submission := students.get(key):
                entries[submission] = _Entry(key, saved.saves, marking, items)
        if absent := [key for key in saved.students if key not in students]:
            ids = {
                student_key(self._record.settings.identity, id): id for id in self._record.all_ids()
            }
            names = listed([ids.get(key) or anonymous_name(key) for key in absent])
            self._warn(
                f"{shown(file)}: these students are not in the class now, and are left out: {names}"
            )
        for name in earlier:
            del self._files[name]
        self._files[file] = entries

    def cells(self, scheme: Scheme, evidence: Evidence) -> Cells:
        work = {each.id: each.files for each in self._record.submissions}
        found, held_back, remarked = Cells(), list[str](), list[str]()
        for file, entries in self._files.items():
            for id, entry in entries.items():
                key, blank = work.get(id), Adjustment(id, "", "", who=id, file=file)
                found.append(replace(blank, field=_SAVED, text=_as_json(entry)))
                if self._is_superseded(file, id):
                    continue
                reading = _Reading(entry, str(key), evidence.files(key) if key else {}, scheme)
                try:
                    for field, text, amount in reading.cells():
                        found.append(replace(blank, field=field, text=text, amount=amount))
                except ValueError as error:
                    self._mistakes.append(
                        f"{shown(file)}, for {id} ({anonymous_name(entry.key)}): {error}"
                    )
                held_back += (f"{id}'s {place}" for place in reading.held_back())
                remarked += [id] * reading.has_stale_marks
        if held_back:
            self._warn(
                "these comments were made on files that have since been replaced, so they are held"
                f" back: {listed(held_back)}. The column `note` of marks.csv names them all"
            )
        if remarked:
            self._warn(
                "these students have new files, but a tutor's marks are for the old files:"
                f" {listed(remarked)}"
            )
        return found

    def _students(self) -> dict[str, str]:
        """Return the submissions' ids by student key, including the keys of their former ids."""
        settings, found = self._record.settings, {}
        for id in self._record.all_ids().difference(self._roll.ids):
            with suppress(GraderError):
                found[student_key(settings.identity, id)] = self._roll.find(id)
        found |= {entry.key: id for each in self._files.values() for id, entry in each.items()}
        return found | {student_key(settings.identity, id): id for id in self._roll.ids}

    def _is_superseded(self, file: str, id: str) -> bool:
        """Return whether another file that continues the same save has later work on a student."""
        ours = self._files[file][id]
        for other, entries in self._files.items():
            if other == file or not (theirs := entries.get(id)):
                continue
            has_ours = ours.marking.saved_in in theirs.saves
            has_theirs = theirs.marking.saved_in in ours.saves
            if has_ours and (not has_theirs or other < file):
                return True
            if not (has_ours or has_theirs or {*ours.saves}.isdisjoint(theirs.saves)):
                if other < file:
                    self._mistakes.append(
                        f"{shown(other)} and {shown(file)} both carry on from one save, and both"
                        f" have changed {id}. Load one into the page that saved the other, and"
                        " give what it then saves; or drop one with --clear FILE"
                    )
                return True
        return False


class _Reading:
    """The adjustments that an entry gives, under the current rubric and the current files."""

    def __init__(self, entry: _Entry, version: str, files: Files, scheme: Scheme) -> None:
        self._entry, self._version, self._files, self._scheme = entry, version, files, scheme
        self._names = {file_key(name, content): name for name, content in files.items()}
        marking = entry.marking
        self._is_current = marking.made_on == version
        has_marks = any(map(str.strip, marking.marks.values())) or bool(marking.items)
        self.has_stale_marks = has_marks and not self._is_current

    def cells(self) -> Iterator[tuple[str, str, Fraction | None]]:
        """Yield each cell's field, text and amount. Raise `ValueError` if the entry is invalid."""
        marking, items = self._entry.marking, list(self._items())
        typed = {name: text.strip() for name, text in marking.marks.items() if text.strip()}
        for name in dict.fromkeys([*typed, *(item.group for item in items)]):
            if name not in self._scheme.manual:
                raise ValueError(f"the scheme has no manual group {name!r}")
            if typed.get(name, FULL_MARKS) != FULL_MARKS:
                yield name, typed[name], amount_of(name, typed[name])
            else:
                group = self._scheme.groups[name]
                mark = Fraction(group.marks) if name in typed else _mark_with(items, name, group)
                yield name, decimal(mark), mark
        for annotation in *items, *self._comments():
            yield ANNOTATION, _as_json(annotation), None
        if places := list(self.held_back()):
            yield Field.NOTE, f"held back, as made on earlier files: {', '.join(places)}", None

    def held_back(self) -> Iterator[str]:
        marking = self._entry.marking
        if marking.comment.strip() and not self._is_current:
            yield "general comment"
        for each in marking.causes:
            if each.text.strip() and each.made_on != self._version:
                yield f"comment on “{each.title}”"
        for line in marking.lines:
            if line.text.strip() and line.made_on not in self._names:
                yield f"comment on {line.place}"

    def _items(self) -> Iterator[Annotation]:
        of_scheme = self._scheme.rubric
        for id in dict.fromkeys(self._entry.marking.items):
            if own := self._entry.items.get(id):
                marks = amount_of(f"rubric item “{own.words}”", own.marks.strip(), is_signed=True)
                yield Annotation(own.words.strip(), group=own.group, marks=marks)
            elif id in of_scheme:
                group, item = of_scheme[id]
                yield Annotation(item.words, group=group, marks=Fraction(item.marks))
            else:
                raise ValueError(
                    f"the assignment no longer has the rubric item {id!r}; put it back, with"
                    " `marks = 0` if it is not to count"
                )

    def _comments(self) -> Iterator[Annotation]:
        marking = self._entry.marking
        if marking.comment.strip() and self._is_current:
            yield Annotation(marking.comment.strip(), about="Overall")
        for each in marking.causes:
            if each.text.strip() and each.made_on == self._version:
                yield Annotation(each.text.strip(), about=f"On “{each.title}”")
        present = (each for each in marking.lines if each.made_on in self._names)
        for line in sorted(present, key=lambda each: (self._names[each.made_on], each.line)):
            file = self._names[line.made_on]
            if line.line > len(self._files[file].splitlines()):
                raise ValueError(f"{file} has no line {line.line}, so the saved file is damaged")
            if text := line.text.strip():
                yield Annotation(text, str(place_of(self._files, file, line.line)), file, line.line)


def _mark_with(items: list[Annotation], name: str, group: Group) -> Fraction:
    amounts = {each.text: each.marks or Fraction() for each in items if each.group == name}
    for words, amount in amounts.items():
        if amount * group.direction < 0:
            does = "give marks, from 0" if group.direction > 0 else "take marks off"
            raise ValueError(
                f"the item “{words}” has {signed(amount)}, but the items of {name!r} {does}."
                f" Correct its sign, or set `groups.{name}.start` to the mark that they count from"
            )
    return group.mark_with(each.marks or Fraction() for each in items if each.group == name)


def _saves(entries: _Entries) -> Sequence[str]:
    return next(iter(entries.values())).saves


def _as_json(value: Struct) -> str:
    return msgspec.json.encode(value, enc_hook=str).decode()
