"""Who handed in what."""

from datetime import datetime
from typing import NamedTuple

from .listing import Entry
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
