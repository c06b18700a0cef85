"""Resolving the names given to `--clear`: options, adjustments files and students."""

from pathlib import PurePath
from typing import NamedTuple

from .._store.record import Record
from .._util.errors import GraderError
from .._util.filenames import absolute, shown
from .enrolment import roll_of
from .options import CLEARABLE, Options


class Clearing(NamedTuple):
    files: set[str]
    submissions: set[str]


def clearing(options: Options, record: Record) -> Clearing:
    files = list(dict.fromkeys(cell.file for cell in record.adjustments))
    cleared = Clearing(set(files if "adjustments" in options.clear else ()), set())
    for name in (name for name in options.clear if name not in CLEARABLE):
        found = [file for file in files if file in (name, absolute(name))]
        found = found or [file for file in files if PurePath(file).name == name]
        if len(found) > 1:
            raise GraderError(f"--clear {name} could be {' or '.join(map(shown, found))}")
        cleared.files.update(found)
        if not found:
            cleared.submissions.add(_submission(name, record, files))
    return cleared


def _submission(name: str, record: Record, files: list[str]) -> str:
    try:
        return roll_of(record).find(name)
    except GraderError as error:
        names = ", ".join([*CLEARABLE, *map(shown, files)])
        raise GraderError(
            f"{name!r} cannot be cleared: it is not one of {names}, and {error}"
        ) from None
