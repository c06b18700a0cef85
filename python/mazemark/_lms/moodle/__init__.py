"""Moodle's download: a folder `Name_123_assignsubmission_file`, or files that begin so."""

import re
from collections.abc import Iterator

from ..._intake.tree import Item
from ..._intake.upload import Student, Upload

# The default group has no number.
_NAME = re.compile(r"(?P<name>.*?)_+(?P<key>\d*)_?assignsubmission_[a-z]+_?(?P<file>.*)", re.S)


def claims(item: Item) -> bool:
    return "_assignsubmission_" in item.name and bool(_NAME.fullmatch(item.name))


def uploads(items: list[Item]) -> Iterator[Upload]:
    for item in items:
        if match := _NAME.fullmatch(item.name):
            name, key = match["name"], match["key"]
            student = Student(f"{name}_{key}".rstrip("_"), name, key)
            yield Upload(student, [item], item.contents(match["file"]))
