"""A worksheet of either vendor, and what matching a student to it gives."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from typing import NamedTuple

from .._util.tables import Table


class Vendor(Enum):
    MOODLE = "Moodle"
    CANVAS = "Canvas"


class Person(NamedTuple):
    """A student's row. What the worksheet does not say is empty."""

    row: int
    """Its index in the table's rows."""
    key: str
    """Moodle's participant number, or Canvas's ID."""
    name: str
    identities: tuple[str, ...]
    """The cells that say who this is: name, email address, student number, login."""
    identifier: str = ""
    """Moodle's "Participant 123". Its word is the name in the zip, under blind marking."""
    group: str = ""
    section: str = ""
    status: str = ""
    submitted: str = ""
    """Moodle's "Last modified (submission)", in the language and zone of whoever downloaded it."""


@dataclass(frozen=True)
class Worksheet:
    vendor: Vendor
    table: Table
    people: list[Person]
    grade_columns: list[int]
    """Moodle has one, and Canvas one for each assignment."""
    maximum_column: int | None = None
    """Moodle's. Canvas has `maximum_row`."""
    maximum_row: int | None = None
    comments_column: int | None = None

    def maxima(self, grade_column: int) -> list[str]:
        """Each cell that gives that column's maximum."""
        if self.maximum_row is not None:
            cells = [self.table.cell(self.maximum_row, grade_column)]
        else:
            cells = [self.table.cell(person.row, self.maximum_column) for person in self.people]
        return [cell for cell in cells if cell]

    def with_key(self, key: str) -> list[Person]:
        return self._by_key.get(key, [])

    @cached_property
    def _by_key(self) -> dict[str, list[Person]]:
        people = defaultdict(list)
        for person in self.people:
            people[person.key].append(person)
        return people


class Match(NamedTuple):
    people: tuple[Person, ...]
    """One student, the members of one group, or nobody."""
    remark: str = ""
    """Why it is nobody, or else what the marker should know."""

    @classmethod
    def nobody(cls, why: str) -> "Match":
        return cls((), why)

    @classmethod
    def only(cls, people: Sequence[Person], what: str) -> "Match":
        """Of the people whose rows have `what`, if there is just one."""
        if len(people) == 1:
            return cls(tuple(people))
        return cls.nobody(f"{len(people)} rows have {what}" if people else f"no row has {what}")
