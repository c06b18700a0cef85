"""A roster that a lecturer made: any CSV with a column of student numbers or email addresses."""

import re
from collections.abc import Iterator, Sequence

from ..._intake.upload import Student
from ..._util.errors import GraderError
from ..._util.mistakes import Mistakes
from ..._util.tables import read_table
from ..roster import NUMBER_TITLES, Match, Person, Roster, bare_title

_NAME = "name", "full name", "student name", "student"
_GIVEN_NAME = "first name", "firstname", "given name", "given names"
_FAMILY_NAME = "last name", "lastname", "family name", "surname"
_IDENTITY = *NUMBER_TITLES, "email", "e-mail", "email address"
_TIME = "submitted", "submitted at", "submission time"


class PlainRoster(Roster):
    def __init__(self, text: str, mistakes: Mistakes) -> None:
        # A list of numbers alone has no separator, so its header is given one.
        with_two_columns = re.sub(r"(?=[\r\n])", ",", text, count=1)
        if not (table := read_table(text, _is_header) or read_table(with_two_columns, _is_header)):
            raise GraderError(
                "the roster is neither Moodle's worksheet nor Canvas's gradebook, so it needs a"
                " header like number,name,tutorial,submitted"
            )
        self.table = table
        self.people = list(self._read_people(mistakes))

    def _read_people(self, mistakes: Mistakes) -> Iterator[Person]:
        numbers = ["submission", *_IDENTITY]
        counts = [cell for row in self.table.body if (cell := self._cell(row, ["number"]))]
        only_counts = counts == [str(n) for n in range(1, len(counts) + 1)]
        if only_counts and len(self._columns.keys() & numbers) > 1:
            numbers.remove("number")
        for row in self.table.body:
            parts = self._cell(row, _GIVEN_NAME), self._cell(row, _FAMILY_NAME)
            name = self._cell(row, _NAME) or " ".join(filter(None, parts))
            identities = self._cells(row, numbers)
            if identities and re.match(r"(?i)(total|count)\b", identities[0]):
                continue  # a spreadsheet's last line
            if identities:
                yield Person(row, "", name, tuple(identities), submitted=self._cell(row, _TIME))
            elif name:
                mistakes.append(f"row {row + 1} of the roster has no number for {name}")

    def _matches(self, students: Sequence[Student]) -> Iterator[Match]:
        return map(self._match_by_alias, students)

    def stand_in(self, person: Person) -> Student:
        return Student(person.identities[0], person.name)


def _is_header(titles: list[str]) -> bool:
    return any(bare_title(title) in _IDENTITY for title in titles)
