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
    """Moodle's or Canvas's worksheet knows the student by this number."""


class Upload(NamedTuple):
    """What one student handed in at one time."""

    student: Student
    sources: list[Item]
    """The upload was read from these files and folders of the batch."""
    entries: list[Entry]
    """Its files have the names that the student gave them."""
    time: datetime | None = None
    is_late: bool = False

    def source_of(self, file: Entry) -> Item:
        """Return the source that is this file; failing that, a zip, which may hold it; else any."""
        same = (source for source in self.sources if source.entries[0].read is file.read)
        zips = (source for source in self.sources if is_zip(source.name))
        return next(chain(same, zips, self.sources))
