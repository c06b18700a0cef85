"""Canvas's gradebook, and the names in its zip.

A file's name begins with `lastfirst_123`, where the number is the user's ID. A group's file begins
with the group's name and the ID of one member. The gradebook does not say who the other members
are.
"""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Self

from ..._intake.names import spellings
from ..._intake.upload import Student
from ..._util.tables import Table, number, read_table
from ..roster import Match, Person, name_words
from ..worksheet import Worksheet

# Canvas translates none of its titles.
_PERSONAL = "id", "sis user id", "sis login id", "integration id"
_ASSIGNMENT = re.compile(r".*\(\d+\)")
# A total's title ends with its grading period, which may be a number too.
_TOTAL = re.compile(r"(current|final|override) (score|points|grade) \(\d+\)$")
_FIXED_GRADES = {"ex": "is excused", "n/a": "cannot be given a grade"}


class CanvasWorksheet(Worksheet):
    system_title = "Canvas"
    separators = ",;"  # though a spreadsheet saves UTF-16 with tabs

    @classmethod
    def read(cls, text: str, grade_title: str | None) -> Self | None:
        return cls(table) if (table := read_table(text, _is_header)) else None

    def __init__(self, table: Table) -> None:
        self.table, titles = table, table.titles
        key, section = titles.index("id"), titles.index("section")
        name_parts = [titles.index(t) for t in ("student", "lastname", "firstname") if t in titles]
        personal = [titles.index(title) for title in _PERSONAL if title in titles]
        self.grade_columns = [
            column
            for column, title in enumerate(titles)
            if _ASSIGNMENT.fullmatch(title) and not _TOTAL.search(title)
        ]

        def person(row: int) -> Person:
            name = ", ".join(filter(None, (table.cell(row, column) for column in name_parts)))
            identities = [name, _first_name_first(name), *(table.cell(row, c) for c in personal)]
            return Person(
                row,
                key=re.sub(r"[.,]0+$", "", table.cell(row, key)),  # as a spreadsheet may show it
                name=name,
                identities=tuple(filter(None, dict.fromkeys(identities))),
                section=table.cell(row, section),
            )

        def holds_maxima(row: int) -> bool:
            """Return whether this is the row of maxima.

            The posting policy's row has no ID either.
            """
            return "points possible" in table.cell(row, name_parts[0]).lower() or any(
                number(table.cell(row, column)) is not None for column in self.grade_columns
            )

        self.people = [person(row) for row in table.body if table.cell(row, key)]
        maxima = (row for row in table.body if not table.cell(row, key) and holds_maxima(row))
        self._maximum_row = next(maxima, None)
        self._by_name = self._index(_own_names)

    def maxima(self, grade_column: int) -> list[str]:
        cell = self.table.cell(self._maximum_row, grade_column) if self._maximum_row else ""
        return [cell] if cell else []

    def maximum(self, grade_column: int) -> Fraction | None:
        # Canvas gives 0 points possible to work for extra credit, and takes any mark for it.
        return super().maximum(grade_column) or None

    def columns_to_send(self, grade_column: int) -> list[int]:
        """Send no other assignment: Canvas would put back its grades as they were downloaded."""
        return [*range(self.table.titles.index("section") + 1), grade_column]

    def why_fixed(self, person: Person, grade: str) -> str:
        state = _FIXED_GRADES.get(grade.lower())
        return f"the student {state} in Canvas, so {grade} is kept" if state else ""

    def upload_advice(
        self, changed: int, changed_since_last: int, *, has_comments: bool
    ) -> list[str]:
        return [
            f"In Canvas's gradebook choose Import. It must show {changed} changed grades, or fewer"
            " if it has some of them already. If anyone has marked this assignment there since"
            " the gradebook was downloaded, first download it and export again."
        ]

    def stand_in(self, person: Person) -> Student:
        name = "".join(name_words(person.name))
        return Student(f"{name}_{person.key}", name, person.key)

    def is_test_student(self, person: Person) -> bool:
        return person.name == "Student, Test"

    def _matches(self, students: Sequence[Student]) -> Iterator[Match]:
        # Moodle's folders have a name and a number too, and a few could pass for Canvas's.
        is_download = all(is_from_canvas(student.name) for student in students if student.key)
        for student in students:
            if student.key:
                yield self._match_file(student, may_be_a_group=is_download)
            else:
                yield self._match_by_identity(student)

    def _match_file(self, student: Student, *, may_be_a_group: bool) -> Match:
        if not is_from_canvas(student.name):
            return Match.nobody(
                "its name is not in the form that Canvas uses, so its number is not a Canvas ID"
            )
        for name, key in _readings(student):
            named = [p for p in self._by_key[key] if _own_names(p) & _as_compared(name)]
            if named:
                return Match.only(named, f"the ID {key}")

        match = Match.only(self._by_key[student.key], f"the ID {student.key}")
        if not match.people:
            return match
        [person] = match.people
        if not may_be_a_group or self._by_name.keys() & _as_compared(student.name):
            return Match.nobody(f"the ID {student.key} is that of {person.name!r}")
        return Match(
            match.people,
            f"is taken for a group, and its mark goes to its member {person.name!r};"
            " the gradebook names no others, but Canvas passes a grade on to the whole group",
        )


def _is_header(titles: list[str]) -> bool:
    return "id" in titles and "section" in titles and ("student" in titles or "lastname" in titles)


def is_from_canvas(name: str) -> bool:
    """Return whether Canvas could have written this name into a file's name."""
    return any(map(_is_sanitized, spellings(name)))


def _is_sanitized(name: str) -> bool:
    """Return whether the name is one lower-case word. Older versions also use hyphens."""
    name = name.replace("_LATE", "")
    signs = (c for c in name if not c.isalnum() and c not in "_-")
    return name == name.lower() and all(unicodedata.category(c).startswith("M") for c in signs)


def _readings(student: Student) -> Iterator[tuple[str, str]]:
    """Yield each name and ID that the file could have, the shortest name first.

    If the student's own name for the file begins with a number, the ID seems part of the name.
    """
    for match in re.finditer(r"(?:_LATE)?_(\d+)(?=_|$)", student.name):
        yield student.name[: match.start()], match[1]
    yield student.name, student.key


def _own_names(person: Person) -> set[str]:
    """Return the name in both orders: in group work, a lone student's first name comes first."""
    names = person.name, _first_name_first(person.name)
    return {_word(re.sub(r"_(\d+)_", r"\1", name)) for name in names}


def _as_compared(name: str) -> set[str]:
    return {_word(spelling) for spelling in spellings(name)}


def _word(name: str) -> str:
    return re.sub(r"\W", "", unicodedata.normalize("NFC", name).casefold())


def _first_name_first(name: str) -> str:
    last, _, first = name.partition(", ")
    return f"{first} {last}".strip()
