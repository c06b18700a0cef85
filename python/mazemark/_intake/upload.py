"""Who handed in what."""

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
    """The number that Moodle's or Canvas's worksheet knows the student by."""


class Upload(NamedTuple):
    """What one student handed in at one time."""

    student: Student
    sources: list[Item]
    """The files and folders that it was read from."""
    entries: list[Entry]
    """Named as the student named them."""
    time: datetime | None = None
    is_late: bool = False

    def source_of(self, file: Entry) -> Item:
        """The one that is this file. Failing that, a zip, which may hold it, or else any."""
        same = (source for source in self.sources if source.entries[0].read is file.read)
        zips = (source for source in self.sources if is_zip(source.name))
        return next(chain(same, zips, self.sources))
