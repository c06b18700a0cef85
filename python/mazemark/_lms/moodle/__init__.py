"""Moodle, whose download has a folder `Name_123_assignsubmission_file`, or files that begin so."""

import re
from collections.abc import Iterator

from ..._intake.modules import Modules
from ..._intake.tree import Item
from ..._intake.upload import Student, Upload
from ..canvas.gradebook import is_from_canvas
from ..system import FEEDBACK_PAGE, Recipient, System
from ..worksheet import Worksheet
from .worksheet import MoodleWorksheet

# The default group has no number.
_NAME = re.compile(r"(?P<name>.*?)_+(?P<key>\d*)_?assignsubmission_[a-z]+_?(?P<file>.*)", re.S)


class Moodle(System):
    name = "moodle"
    has_download = True
    worksheet = MoodleWorksheet
    feedback_source = "Moodle's download or on a worksheet given as --roster"

    def claims(self, item: Item) -> bool:
        return "_assignsubmission_" in item.name and bool(_NAME.fullmatch(item.name))

    def uploads(self, items: list[Item], modules: Modules) -> Iterator[Upload]:
        for item in items:
            if match := _NAME.fullmatch(item.name):
                name, key = match["name"], match["key"]
                student = Student(f"{name}_{key}".rstrip("_"), name, key)
                yield Upload(student, [item], item.contents(match["file"]))

    def feedback_path(self, recipient: Recipient, roster: Worksheet | None) -> str | None:
        """Return the feedback's path for *Upload multiple feedback files in a zip*."""
        work = recipient.submission
        # Version 1 did not keep the layout.
        is_from_here = work.layout == self.name if work.layout else not is_from_canvas(work.name)
        key = work.key if is_from_here else ""
        # The upload would misread the numbers of any other roster, or of a group's members.
        if isinstance(roster, MoodleWorksheet) and not roster.members:
            key = key or recipient.roster_key
        # Moodle takes the number from after the first underscore.
        name = re.sub(r"[_/\\\x00-\x1f]", " ", recipient.name).strip(". ") or "Participant"
        return f"{name}_{key}_assignsubmission_file/{FEEDBACK_PAGE}" if key else None

    def is_feedback(self, path: str, start: bytes) -> bool:
        return path.endswith(f"_assignsubmission_file/{FEEDBACK_PAGE}")
