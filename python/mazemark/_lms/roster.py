"""A table of the people in a class, and the matching of students' work to its rows."""

import re
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime, timedelta
from functools import cached_property
from typing import NamedTuple

from .._intake.names import spellings
from .._intake.upload import Student
from .._store.record import Status
from .._util.tables import Table, normal

# The likeliest titles come first, since a bare "number" may only count the rows.
NUMBER_TITLES = (
    *("student number", "student no", "student id", "id number", "zid", "sid", "sis user id"),
    *("id", "sis login id", "username", "login", "id-nummer", "anmeldename", "submission"),
    *("number", "student"),
)
_TUTORIAL_TITLES = "tutorial", "tut", "lab", "class", "section", "group"


class Person(NamedTuple):
    """A student's row in a roster. A field is empty if the table does not give it."""

    row: int
    key: str
    """The system's own number for the person: Moodle's participant number, or Canvas's ID."""
    name: str
    identities: tuple[str, ...]
    """The cells that identify the person: name, email address, student number and login."""
    identifier: str = ""
    """Moodle's identifier, such as "Participant 123".

    Under blind marking, the zip uses that word.
    """
    group: str = ""
    section: str = ""
    status: str = ""
    submitted: str = ""
    due: str = ""
    """The due date. Like `submitted`, it is in the language and time zone of the table's maker."""


class Match(NamedTuple):
    """The rows that some work belongs to: one student's, a group's members', or none."""

    people: tuple[Person, ...]
    remark: str = ""
    """The reason why no row matches, or else a remark for the marker."""

    @classmethod
    def nobody(cls, why: str) -> "Match":
        return cls((), why)

    @classmethod
    def only(cls, people: Sequence[Person], what: str) -> "Match":
        """Match the one person whose row has `what`, or nobody if there is not exactly one."""
        if len(people) == 1:
            return cls(tuple(people))
        return cls.nobody(f"{len(people)} rows have {what}" if people else f"no row has {what}")


class Roster(ABC):
    system_title = ""
    is_translated = False
    """True if the table is in the marker's language, which the grader may not know."""
    number_titles: Sequence[str] = NUMBER_TITLES
    usual_due: datetime | None = None
    """The due date of the whole class, if the roster has one."""
    table: Table
    people: list[Person]

    def match(self, students: Sequence[Student]) -> list[Match]:
        """Match each student to one person, one group or nobody. No person is matched twice."""
        matches = list(zip(students, self._matches(students), strict=True))
        claims = defaultdict(list)
        for student, match in matches:
            for person in match.people:
                claims[person.row].append(student.id)

        def unshared(student: Student, match: Match) -> Match:
            rivals = (rival for person in match.people for rival in claims[person.row])
            rival = next((rival for rival in rivals if rival != student.id), None)
            return match if rival is None else Match.nobody(f"{rival} has the same row")

        return [unshared(student, match) for student, match in matches]

    @abstractmethod
    def _matches(self, students: Sequence[Student]) -> Iterable[Match]:
        """Match each student in turn, whether or not another has the same row."""

    @abstractmethod
    def stand_in(self, person: Person) -> Student:
        """Return the student that the person's work would have been filed under."""

    def number(self, person: Person) -> str:
        return self._cell(person.row, self.number_titles)

    def aliases(self, person: Person) -> list[str]:
        logins = (identity.partition("@")[0] for identity in person.identities)
        aliases = dict.fromkeys([*person.identities, *logins, person.name, person.key])
        return list(filter(None, aliases))

    def tutorial(self, person: Person) -> str:
        return self._cell(person.row, _TUTORIAL_TITLES) or person.section or person.group

    def time(self, person: Person) -> str:
        """Return when the person handed in, as it is written, or "" if there is no such time."""
        return person.submitted if any(map(str.isdigit, person.submitted)) else ""

    def extension(self, person: Person) -> str:
        """Return the end of the person's extension, as it is written, or "" if there is none."""
        return ""

    def due(self, person: Person) -> str:
        """Return the due date that the system has for the person, extensions aside, or ""."""
        return person.due

    def status(self, person: Person) -> Status:
        return Status.UNKNOWN

    def lateness(self, person: Person) -> tuple[timedelta, timedelta] | None:
        """Return the least and the most that the work is late by, if the system says so."""
        return None

    def is_test_student(self, person: Person) -> bool:
        """Return whether this is the test student that teachers use to preview a course."""
        return False

    def _match_by_alias(self, student: Student) -> Match:
        if found := self._by_alias[normal(student.id)]:
            return Match.only(found, repr(student.id))
        # The numbers in another system's download mean nothing here, unless the name agrees.
        names = {"".join(name_words(name)) for name in spellings(student.name)}
        found = [person for name in names for person in self._by_run_together_name[name]]
        numbered = [person for person in found if student.key in person.identities]
        return Match.only(numbered or found, repr(student.name or student.id))

    @cached_property
    def _by_alias(self) -> dict[str, list[Person]]:
        return self._index(lambda person: map(normal, self.aliases(person)))

    @cached_property
    def _by_run_together_name(self) -> dict[str, list[Person]]:
        return self._index(lambda person: _run_together(person.name))

    def _index(self, keys_of: Callable[[Person], Iterable[str]]) -> dict[str, list[Person]]:
        index = defaultdict(list)
        for person in self.people:
            for key in set(keys_of(person)):
                index[key].append(person)
        return index

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {bare_title(title): at for at, title in reversed([*enumerate(self.table.titles)])}

    def _cell(self, row: int, titles: Sequence[str]) -> str:
        return next(iter(self._cells(row, titles)), "")

    def _cells(self, row: int, titles: Sequence[str]) -> list[str]:
        return [
            cell for title in titles if (cell := self.table.cell(row, self._columns.get(title)))
        ]


def bare_title(title: str) -> str:
    return title.replace("_", " ").rstrip(".: ")


def name_words(name: str) -> list[str]:
    return re.findall(r"\w+", normal(name))


def _run_together(name: str) -> set[str]:
    """Join a name's words, with the family name first or last, however many words it has."""
    words = name_words(name)
    return {"".join(words[at:] + words[:at]) for at in range(len(words))}
