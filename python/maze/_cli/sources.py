"""From the names on a command line to mazes and grids."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from io import BufferedReader, RawIOBase
from typing import TYPE_CHECKING, BinaryIO, cast

from .._errors import MazeError
from .._input import ANY_SIZE_LIMITS, COURSE_LIMITS
from .._maze import Maze
from .._types import Format, format_of

if TYPE_CHECKING:
    from ..layers import Grid

STANDARD_STREAM = "-"

# How each format starts. Only the advice in an error rests on this.
_STARTS: dict[Format, bytes] = {
    "png": rb"\x89PNG",
    "movingai": rb"type\s+octile",
    "art": rb"[o+](-+| +)[o+]",
    "layers": rb"\d+[ \t]+\d+[ \t]*[\r\n]\s*[^\w\s]",
    "digits": rb"[0-3][0-3 \t]+[\r\n][0-3\s]+\Z",
}


def load_maze(name: str, *, any_size: bool, form: Format = "digits") -> Maze:
    """The course's limit on size holds for the course's format only."""
    if (format_of(name) or form) != "digits":
        return load_grid(name, form).to_maze()
    limits = ANY_SIZE_LIMITS if any_size else COURSE_LIMITS
    if name == STANDARD_STREAM:
        with _reading(name, form) as file:
            return Maze.from_text(file.read(limits[2] + 1), any_size=any_size)
    try:
        return Maze(name, quiet=True, any_size=any_size)
    except MazeError as error:
        add_advice(name, error)
        raise


def load_grid(name: str, form: Format) -> Grid:
    from ..layers._files import decode  # here, since NumPy is slow to load

    with _reading(name, form) as file:
        return decode(file, format_of(name) or form)


@contextmanager
def _reading(name: str, form: Format) -> Iterator[BinaryIO]:
    file: BufferedReader
    with ExitStack() as stack:
        if name == STANDARD_STREAM:
            file = BufferedReader(cast(RawIOBase, sys.stdin.buffer))  # not every stand-in can peek
            stack.callback(file.detach)
        else:
            file = stack.enter_context(open(name, "rb"))
        start = file.peek()
        try:
            yield file
        except MazeError as error:
            error.reason += _advice(name, form, start)
            raise


def _advice(name: str, form: Format, start: bytes) -> str:
    """What to add to the reason for refusing a file, if it seems to have another format."""
    start = start.removeprefix(b"\xef\xbb\xbf").lstrip()
    for other, pattern in _STARTS.items():
        if other != (format_of(name) or form) and re.match(pattern, start):
            rename = "change its extension and " if format_of(name) else ""
            return f"; it looks like {other}, so {rename}try --from {other}"
    return ""


def add_advice(name: str, error: Exception | None) -> None:
    """Adds advice to the error for a file of digits, unless that is a pipe and so is used up."""
    if isinstance(error, MazeError) and os.path.isfile(name):
        with suppress(OSError), open(name, "rb") as file:
            error.reason += _advice(name, "digits", file.peek())
