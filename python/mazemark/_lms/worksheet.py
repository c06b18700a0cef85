"""A roster that a system exports, and takes back with the marks filled in."""

from abc import abstractmethod
from fractions import Fraction
from functools import cached_property
from typing import Self

from .._intake.upload import Student
from .._util.errors import GraderError
from .._util.tables import normal, number
from .roster import NUMBER_TITLES, Match, Person, Roster


class Worksheet(Roster):
    number_titles = [title for title in NUMBER_TITLES if title not in ("id", "student")]
    grade_columns: list[int]
    comments_column: int | None = None
    takes_extra_credit = True
    """True if the system accepts a mark over the maximum. Otherwise it skips such a mark."""
    separators = ",;\t"
    """The CSV separators that the system reads. The first replaces any that it does not."""

    @classmethod
    @abstractmethod
    def read(cls, text: str, grade_title: str | None) -> Self | None:
        """Read the CSV, or return `None` if it lacks this system's header."""

    @abstractmethod
    def maxima(self, grade_column: int) -> list[str]:
        """Return each filled cell that gives the column's maximum."""

    def maximum(self, grade_column: int) -> Fraction | None:
        """Return what the column is out of, or `None` if any mark will do."""
        maxima = {number(cell): cell for cell in self.maxima(grade_column)}
        if None in maxima:
            raise GraderError(f"the worksheet must hold its maximum, but has {maxima[None]!r}")
        if len(maxima) > 1:
            raise GraderError(f"the worksheet has several maxima: {' and '.join(maxima.values())}")
        return next(iter(maxima), None)

    @abstractmethod
    def columns_to_send(self, grade_column: int) -> list[int]:
        """Return the columns that are safe to upload. The system may store any that it is given."""

    @abstractmethod
    def why_fixed(self, person: Person, grade: str) -> str:
        """Return why this person's grade cannot be replaced, or an empty string."""

    @abstractmethod
    def upload_advice(
        self, changed: int, changed_since_last: int, *, has_comments: bool
    ) -> list[str]:
        """Return instructions for uploading the worksheet.

        `changed` counts the changed grades, and `changed_since_last` counts those that remain if
        the last export was uploaded.
        """

    def comment_cell(self, comment: str) -> str:
        """Return a comment as the system must be given it."""
        return comment

    def comment_gist(self, comment: str) -> str:
        """Return what a comment has in common with its copy in a later download."""
        return comment

    def safe_cell(self, cell: str) -> str:
        """Return a cell in a form that the system's CSV reader accepts."""
        return cell

    def _match_by_identity(self, student: Student) -> Match:
        """Match work that the system did not name, such as `z5001.py`."""
        return Match.only(self._by_identity[normal(student.id)], repr(student.id))

    @cached_property
    def _by_identity(self) -> dict[str, list[Person]]:
        return self._index(
            lambda person: (normal(s) for i in person.identities for s in (i, i.partition("@")[0]))
        )

    @cached_property
    def _by_key(self) -> dict[str, list[Person]]:
        return self._index(lambda person: [person.key])
