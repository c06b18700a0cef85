"""Who is in the class: a Moodle worksheet, a Canvas gradebook or a plain CSV."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from .._intake.names import spellings
from .._intake.upload import Student
from .._util.errors import GraderError
from .._util.tables import Table, normal, read_table
from .worksheets import (
    Match,
    Person,
    Vendor,
    Worksheet,
    match_students,
    read_worksheet,
    without_shared_rows,
)

# The likeliest first: a bare "number" may only count the rows.
_NUMBER = (
    *("student number", "student no", "student id", "id number", "zid", "sid", "sis user id"),
    *("id", "sis login id", "username", "login", "id-nummer", "anmeldename", "submission"),
    *("number", "student"),
)
_NAME = "name", "full name", "student name", "student"
_GIVEN_NAME = "first name", "firstname", "given name", "given names"
_FAMILY_NAME = "last name", "lastname", "family name", "surname"
_EMAIL = "email", "e-mail", "email address"
_TUTORIAL = "tutorial", "tut", "lab", "class", "section", "group"
_TIME = "submitted", "submitted at", "submission time"


class Roster:
    def __init__(self, text: str) -> None:
        self._sheet = _vendors(text)
        self.vendor = self._sheet.vendor if self._sheet else None
        self._table = self._sheet.table if self._sheet else _plain_table(text)
        self._titles = _titles(self._table)
        self.people = self._sheet.people if self._sheet else self._plain_people()
        if not self.people:
            raise GraderError("the roster has nobody in it")
        [(id, count)] = Counter(self.stand_in(p).id for p in self.people).most_common(1)
        if count > 1:
            raise GraderError(f"the roster has {id} {count} times")

    def match(self, students: Sequence[Student]) -> list[Match]:
        """For each student in turn, one person, one group or nobody."""
        if self._sheet:
            return match_students(self._sheet, students)
        by_alias, by_name = defaultdict(list), defaultdict(list)
        for person in self.people:
            for alias in {normal(alias) for alias in self.aliases(person)}:
                by_alias[alias].append(person)
            for name in _run_together(person.name):
                by_name[name].append(person)

        def match(student: Student) -> Match:
            if found := by_alias.get(normal(student.id)):
                return Match.only(found, repr(student.id))
            # Moodle's and Canvas's own numbers mean nothing here, unless the name agrees.
            names = {"".join(_words(name)) for name in spellings(student.name)}
            found = [person for name in names for person in by_name.get(name, [])]
            numbered = [person for person in found if student.key in person.identities]
            return Match.only(numbered or found, repr(student.name or student.id))

        return without_shared_rows(students, list(map(match, students)))

    def stand_in(self, person: Person) -> Student:
        """What their work would have been called."""
        if not self.vendor:
            return Student(person.identities[0], person.name)
        if self.vendor is Vendor.CANVAS:
            name = "".join(_words(person.name))
        else:
            name = (person.name or person.identifier.removesuffix(person.key)).replace("_", " ")
        return Student(f"{name.strip()}_{person.key}", name.strip(), person.key)

    def number(self, person: Person) -> str:
        titles = [title for title in _NUMBER if not self.vendor or title not in ("id", "student")]
        return self._cell(person.row, titles)

    def aliases(self, person: Person) -> list[str]:
        logins = (identity.partition("@")[0] for identity in person.identities)
        return [
            a for a in dict.fromkeys([*person.identities, *logins, person.name, person.key]) if a
        ]

    def tutorial(self, person: Person) -> str:
        return self._cell(person.row, _TUTORIAL) or person.section or person.group

    def time(self, person: Person) -> str:
        """As it is written. Empty if they handed nothing in, or if the roster has no times."""
        has_time = any(map(str.isdigit, person.submitted))  # Moodle writes "-" for none
        is_withdrawn = normal(person.status).startswith("no submission")
        return person.submitted if has_time and not is_withdrawn else ""

    def extension(self, person: Person) -> str:
        """The new deadline, which Moodle writes into the status."""
        found = re.search(r"Extension granted until: (.+?)(?: - |$)", person.status)
        return found[1] if found else ""

    def is_test_student(self, person: Person) -> bool:
        """Canvas lists the student that teachers try a course as."""
        return self.vendor is Vendor.CANVAS and person.name == "Student, Test"

    def _cell(self, row: int, titles: Sequence[str]) -> str:
        return next(iter(self._cells(row, titles)), "")

    def _cells(self, row: int, titles: Sequence[str]) -> list[str]:
        columns = (self._titles[title] for title in titles if title in self._titles)
        return [cell for column in columns if (cell := self._table.cell(row, column))]

    def _plain_people(self) -> list[Person]:
        people, numbers = [], ["submission", *_NUMBER, *_EMAIL]
        counts = [cell for row in self._table.body if (cell := self._cell(row, ["number"]))]
        only_counts = counts == [str(n) for n in range(1, len(counts) + 1)]
        if only_counts and len(self._titles.keys() & numbers) > 1:
            numbers.remove("number")
        for row in self._table.body:
            parts = self._cell(row, _GIVEN_NAME), self._cell(row, _FAMILY_NAME)
            name = self._cell(row, _NAME) or " ".join(filter(None, parts))
            identities = self._cells(row, numbers)
            if identities and re.match(r"(?i)(total|count)\b", identities[0]):
                continue  # a spreadsheet's last line
            if identities:
                people.append(
                    Person(row, "", name, (*identities,), submitted=self._cell(row, _TIME))
                )
            elif name:
                raise GraderError(f"row {row + 1} of the roster has no number for {name}")
        return people


def _vendors(text: str) -> Worksheet | None:
    """A plain CSV may have Canvas's titles `Student`, `ID` and `Section`, but not its numbers."""
    sheet = read_worksheet(text)
    return sheet if sheet and all(person.key.isdecimal() for person in sheet.people) else None


def _plain_table(text: str) -> Table:
    def is_header(titles: list[str]) -> bool:
        return any(_plain(title) in (*_NUMBER, *_EMAIL) for title in titles)

    # A list of numbers alone has no separator, so its header is given one.
    with_two_columns = re.sub(r"(?=[\r\n])", ",", text, count=1)
    if not (table := read_table(text, is_header) or read_table(with_two_columns, is_header)):
        raise GraderError(
            "the roster is neither Moodle's worksheet nor Canvas's gradebook, so it needs a header"
            " like number,name,tutorial,submitted"
        )
    return table


def _titles(table: Table) -> dict[str, int]:
    """The first column of each title."""
    return {_plain(title): at for at, title in reversed([*enumerate(table.titles)])}


def _plain(title: str) -> str:
    return title.replace("_", " ").rstrip(".: ")


def _words(name: str) -> list[str]:
    return re.findall(r"\w+", normal(name))


def _run_together(name: str) -> set[str]:
    """With the family name first or last, however many words it has."""
    words = _words(name)
    return {"".join(words[at:] + words[:at]) for at in range(len(words))}
