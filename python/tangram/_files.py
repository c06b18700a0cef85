"""Reading and writing files."""

from __future__ import annotations

import os

from mazemark_common import files

from ._scanner import MAX_CHARACTERS

TYPE_CHECKING = False
if TYPE_CHECKING:
    File = str | os.PathLike[str]


def read_file(file: File | int) -> str:
    # Only ASCII characters matter, so a comment in another encoding does no harm.
    with open(file, encoding="utf-8-sig", errors="replace") as stream:
        return stream.read(MAX_CHARACTERS + 1)


def write_file(file: File, text: str, source: File | None) -> None:
    files.write_file(file, text.encode(), source)


def location(file: File | int) -> str | None:
    """Return a path that still leads to the file after the current folder changes."""
    return None if isinstance(file, int) else os.path.realpath(file)
