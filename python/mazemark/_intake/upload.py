"""The types for a student and for the files that they uploaded."""

from datetime import datetime
from itertools import chain
from typing import NamedTuple

from .listing import Entry
from .names import is_zip
from .tree import Item


class Student(NamedTuple):
    id: str
    name: str = ""
    key: str = ""
    """The number that identifies the student in a Moodle or Canvas worksheet."""


class Upload(NamedTuple):
    """What one student handed in at one time."""

    student: Student
    sources: list[Item]
    """The files and folders of the batch that the upload was read from."""
    entries: list[Entry]
    """The uploaded files, with the names that the student gave them."""
    time: datetime | None = None
    is_late: bool = False

    def source_of(self, file: Entry) -> Item:
        """Return the source that is `file`, or else the first zip, or else the first source."""
        same = (source for source in self.sources if source.entries[0].read is file.read)
        zips = (source for source in self.sources if is_zip(source.name))
        return next(chain(same, zips, self.sources))
