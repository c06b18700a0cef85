"""Moodle's grading worksheet, and the names in its zip.

A folder is `Name_123`, with the participant's number, and the word "Participant" for the name under
blind marking. A group's is `Group_45`, with the group's own number, which the worksheet lacks and
some participant may share; the default group's has none. Older versions give each member a copy,
as `Group-Name_123`.
"""

import html
import re
import unicodedata
from collections.abc import Iterator, Sequence
from datetime import timedelta
from fractions import Fraction
from typing import Self

from ..._intake.names import spellings
from ..._intake.upload import Student
from ..._store.record import Status
from ..._util.errors import GraderError
from ..._util.tables import Table, normal, number, read_table
from ..canvas.gradebook import is_from_canvas
from ..roster import Match, Person, name_words
from ..worksheet import Worksheet
from . import languages as words
from .comments import as_html, gist
from .pulled import GROUP_KEY

LOCKED = "the grade is locked, or overridden in Moodle's gradebook"


class MoodleWorksheet(Worksheet):
    system_title = "Moodle"
    is_translated = True
    takes_extra_credit = False

    @classmethod
    def read(cls, text: str, grade_title: str | None) -> Self | None:
        table = read_table(text, lambda titles: _grade_column(titles, grade_title) is not None)
        grade = _grade_column(table.titles, grade_title) if table else None
        return cls(table, grade) if table and grade is not None else None

    def __init__(self, table: Table, grade: int) -> None:
        self.table, self.people, self.grade_columns = table, _people(table, grade), [grade]
        self.comments_column = _column(table.titles, words.COMMENTS)
        self._changeable_column = _column(table.titles, words.CHANGEABLE)
        maximum = _column(table.titles, words.MAXIMUM)
        self._maximum_column = grade + 1 if maximum is None else maximum
        self.members = self._index(lambda person: [person.group] if person.group else [])
        self._by_group_in_zip = self._index(lambda p: _group_in_zip(p.group) if p.group else [])

    def maxima(self, grade_column: int) -> list[str]:
        cells = (self.table.cell(person.row, self._maximum_column) for person in self.people)
        return list(filter(None, cells))

    def maximum(self, grade_column: int) -> Fraction | None:
        if self.people and not any(map(number, self.maxima(grade_column))):
            raise GraderError(
                "the worksheet must hold its maximum, but has none. If the assignment is graded on"
                " a scale, change its type of grade to points"
            )
        return super().maximum(grade_column)

    def why_fixed(self, person: Person, grade: str) -> str:
        is_locked = normal(self.table.cell(person.row, self._changeable_column)) in words.NO
        return LOCKED if is_locked else ""

    def comment_cell(self, comment: str) -> str:
        return as_html(comment)

    def comment_gist(self, comment: str) -> str:
        return gist(comment)

    def columns_to_send(self, grade_column: int) -> list[int]:
        """Leave out online text, and other plugins' feedback, which would come back flattened."""
        table, titles = self.table, self.table.titles

        def holds_times(column: int) -> bool:
            cells = (table.cell(person.row, column) for person in self.people)
            return all(cell == "-" or re.search(r"\d{4}.*\d[:.]\d\d", cell) for cell in cells)

        # The feedback comes after the time of the grade, whatever the language.
        is_in_moodles_order = not _column(titles, words.IDENTIFIER)
        times = [
            c for c in range(grade_column, len(titles)) if is_in_moodles_order and holds_times(c)
        ]
        return [
            column
            for column, title in enumerate(titles)
            if title not in words.ONLINE_TEXT
            if column == self.comments_column or not times or column <= times[-1]
        ]

    def safe_cell(self, cell: str) -> str:
        return cell.replace("\\", "&#92;")  # PHP's CSV reader takes a backslash as an escape

    def upload_advice(
        self, changed: int, changed_since_last: int, *, has_comments: bool
    ) -> list[str]:
        unless = f", or {changed_since_last} if you uploaded the last export after that download"
        unless *= changed != changed_since_last
        reopening = (
            "If attempts reopen “Automatically until pass”, then download, export and upload once"
            " more: Moodle drops a failing grade from its gradebook when a comment comes with it."
        )
        return [
            "In Moodle choose Upload grading worksheet, and tick “Allow updating records that have"
            " been modified more recently in Moodle than in the spreadsheet”, or it may skip rows."
            " If anyone has marked there since this worksheet was downloaded, first download it"
            " and export again.",
            f"Moodle must report “Updated {changed} grades”{unless}.",
            *[reopening] * has_comments,
        ]

    def time(self, person: Person) -> str:
        is_empty = self.status(person) is Status.NOTHING
        return "" if is_empty else words.in_english(super().time(person))

    def extension(self, person: Person) -> str:
        return words.in_english(words.extension_in(person.status))

    def due(self, person: Person) -> str:
        return words.in_english(person.due)

    def status(self, person: Person) -> Status:
        return words.status_in(person.status)

    def lateness(self, person: Person) -> tuple[timedelta, timedelta] | None:
        is_submitted = self.status(person) is Status.SUBMITTED
        return words.lateness_in(person.status) if is_submitted else None

    def stand_in(self, person: Person) -> Student:
        name = (person.name or person.identifier.removesuffix(person.key)).replace("_", " ").strip()
        return Student(f"{name}_{person.key}", name, person.key)

    def _matches(self, students: Sequence[Student]) -> Iterator[Match]:
        for student in students:
            # A pull's keys differ from the worksheet's, so match it by group name or student id.
            is_folder = student.key.isdecimal() or student.key.startswith(GROUP_KEY)
            is_folder = is_folder or _is_default_group(student)
            yield self._match_folder(student) if is_folder else self._match_by_identity(student)

    def _match_folder(self, student: Student) -> Match:
        names = {_in_zip(name) for name in spellings(student.name)}
        groups = sorted({p.group for name in names for p in self._by_group_in_zip[name]})
        numbered = self._by_key[student.key]
        own = [person for person in numbered if self._is_own(student, person)]

        readings = {tuple(self.members[group]): f"the group {group!r}" for group in groups}
        readings |= {(person,): f"the student in row {person.row + 1}" for person in own}
        if len(readings) == 1:
            return Match(next(iter(readings)))
        renamed = [p for p in numbered if any(_is_same_name(n, _in_zip(p.name)) for n in names)]
        if not readings and len(renamed) == 1:
            return Match(tuple(renamed))
        if readings:
            return Match.nobody(f"it could be {' or '.join(readings.values())}")
        if self.members:
            return Match.nobody(f"no group is called {student.name!r}")
        if numbered:
            return Match.nobody(f"participant {student.key} is not called {student.name!r}")
        return Match.nobody(f"there is no participant {student.key}")

    def _is_own(self, student: Student, person: Person) -> bool:
        """Return whether a folder that has this person's number is theirs alone."""
        names = {_in_zip(name) for name in spellings(student.name)}
        own_names = {_in_zip(person.name), _in_zip(person.identifier.removesuffix(person.key))}
        if self.members:
            prefixes = ["", *(f"{group}-" for group in _group_in_zip(person.group))]
            folders = {_without_spaces(prefix + own) for prefix in prefixes for own in own_names}
            return any(_without_spaces(name) in folders for name in names)
        if names & own_names:
            return True
        return not person.name and not is_from_canvas(student.name)


def _people(table: Table, grade: int) -> list[Person]:
    titles = table.titles
    identifier = _column(titles, words.IDENTIFIER) or 0
    name, submitted = _column(titles, words.NAME), _column(titles, words.SUBMITTED)
    status, group = _column(titles, words.STATUS), _column(titles, words.GROUP)
    due = _column(titles, words.DUE)
    numbers = {row: re.search(r"(?<!\d)\d+$", table.cell(row, identifier)) for row in table.body}
    keys = {row: found[0] for row, found in numbers.items() if found}
    personal = sorted({identifier, *_personal_columns(table, list(keys), grade)})

    # In an unknown language, rely on Moodle's order of columns. The name is second, unless blind
    # marking leaves it out, so this column may confirm a number but cannot identify a student.
    if name is None and titles[grade] not in words.GRADE and grade > 2 and 1 not in (status, group):
        name = 1
    return [
        Person(
            row,
            key,
            identifier=table.cell(row, identifier),
            name=table.cell(row, name),
            identities=tuple(filter(None, (table.cell(row, column) for column in personal))),
            group=table.cell(row, group),
            status=table.cell(row, status),
            submitted=table.cell(row, submitted),
            due=table.cell(row, due),
        )
        for row, key in keys.items()
    ]


def _column(titles: list[str], names: tuple[str, ...]) -> int | None:
    return next((titles.index(name) for name in names if name in titles), None)


def _grade_column(titles: list[str], grade_title: str | None) -> int | None:
    if grade_title:
        return _column(titles, (normal(grade_title),))
    # Use the identifier's language, since a marker's own column may be called "Note".
    pairs = zip(words.IDENTIFIER, words.GRADE, strict=True)
    return _column(titles, tuple(grade for identifier, grade in pairs if identifier in titles))


def _personal_columns(table: Table, rows: list[int], grade: int) -> Iterator[int]:
    """Yield the columns that say who a student is. A site may add any field before the status.

    Such a field counts if no two students share it. In another language the status cannot be found,
    so only email addresses count.
    """
    titles = [title.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'") for title in table.titles]
    impersonal = [
        i for i, title in enumerate(titles) if title in (*words.STATUS, *words.GROUP, *words.MARKER)
    ]
    is_known_language = titles[grade] in words.GRADE or _column(titles, words.STATUS) is not None
    for column, title in enumerate(titles):
        if title in (*words.NAME, *words.PERSONAL):
            yield column
        elif column < min([*impersonal, grade]):
            cells = [cell for row in rows if (cell := table.cell(row, column))]
            are_distinct = is_known_language and len(set(cells)) == len(cells)
            if are_distinct or all(re.fullmatch(r"[^@\s]+@[^@\s]+", cell) for cell in cells):
                yield column


def _is_default_group(student: Student) -> bool:
    names = {normal(name) for name in spellings(student.name)}
    return student.id == student.name and not names.isdisjoint(words.DEFAULT_GROUP)


def _is_same_name(one: str, other: str) -> bool:
    """Compare names loosely, as a site may show some staff another order, or more parts."""
    fewer, more = sorted((set(name_words(name)) for name in (one, other)), key=len)
    has_one_name = len(more) == 1 and one in other.split()  # the other name is a dot
    return (len(fewer) > 1 and fewer <= more) or has_one_name


def _in_zip(name: str) -> str:
    """Clean a name as Moodle does for a file's. Older versions also drop runs of dots."""
    name = re.sub(r"""[\x00-\x1f\x7f&<>"`|':\\/]""", "", name.replace("_", " "))
    return " ".join(unicodedata.normalize("NFC", re.sub(r"\.\.+", "", name)).split())


def _group_in_zip(group: str) -> set[str]:
    """Return a group's names in a zip. Newer versions escape HTML first, so `R&D` is `Ramp;D`."""
    return {_in_zip(group), _in_zip(html.escape(group, quote=False))}


def _without_spaces(name: str) -> str:
    return name.replace(" ", "")
