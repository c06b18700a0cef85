"""The file that a tutor's page saves. docs/tutors.md describes it, and `tutor.js` writes it."""

from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from .._store.documents import digest, identify
from .._util.errors import GraderError
from .._util.tables import LARGEST_TABLE
from .._util.text import read_text

FORMAT, VERSION = "mazemark tutor", 1
FULL_MARKS = "full"
_SUFFIX = ".json"


class Item(Struct, frozen=True, forbid_unknown_fields=True):
    """A rubric item that a tutor has added."""

    words: str
    group: str
    marks: str
    """The item's marks, as the tutor typed them."""
    saved_in: str
    """The id of the save in which the item last changed."""


class LineComment(Struct, frozen=True, forbid_unknown_fields=True):
    made_on: str
    """The `file_key` of the file that the comment was made on."""
    line: Annotated[int, Meta(ge=1)]
    place: str
    text: str


class CauseComment(Struct, frozen=True, forbid_unknown_fields=True):
    made_on: str
    cause: str
    title: str
    text: str


class Marking(Struct, frozen=True, forbid_unknown_fields=True):
    """The marks and comments that a tutor has given one student."""

    made_on: str
    """The digest of all the student's files when they were marked."""
    marks: dict[str, str]
    """The mark for each group, as the tutor typed it, or `FULL_MARKS`."""
    items: list[str]
    comment: str
    lines: list[LineComment]
    causes: list[CauseComment]
    is_seen: bool
    saved_in: str
    """The id of the save in which this marking, or one of its rubric items, last changed."""


class Saved(Struct, frozen=True, forbid_unknown_fields=True):
    format: str
    version: int
    grading: str
    saves: Annotated[list[str], Meta(min_length=1)]
    """The ids of the earlier saves that this one builds on, followed by its own id."""
    items: dict[str, Item]
    students: dict[str, Marking]


class _Header(Struct):
    format: str = ""
    version: int = 0


def grading_key(identity: str) -> str:
    return f"{digest(identity):016x}"


def student_key(identity: str, submission: str) -> str:
    """Return a key for a student that does not reveal who they are on an anonymous page."""
    return f"{digest(identity, submission):016x}"[::-1]


def anonymous_name(key: str) -> str:
    return f"Student {key[:6]}"


def file_key(name: str, content: bytes) -> str:
    return f"{digest(name, identify(content)):x}"


def is_a_tutors_file(path: Path) -> bool:
    return path.suffix.lower() == _SUFFIX


def read_saved(path: Path, identity: str) -> Saved:
    """Read a file that was saved from a page of the grading that has this `identity`."""
    text = read_text(path, LARGEST_TABLE, "utf-8-sig", "save it again from the tutor's page")
    try:
        header = msgspec.json.decode(text, type=_Header)
        if header.format != FORMAT:
            raise GraderError(f"{path} was not saved from a page of `mazemark tutor`")
        if header.version > VERSION:
            raise GraderError(f"{path} was saved by a newer mazemark (format {header.version})")
        saved = msgspec.json.decode(text, type=Saved)
    except (msgspec.DecodeError, RecursionError) as error:
        raise GraderError(
            f"{path} is damaged ({error}); the tutor's page still has the work, so save it again"
        ) from None
    if not identity or saved.grading != grading_key(identity):
        raise GraderError(f"{path} was saved from a page of another grading than this folder's")
    return saved
