"""Load mazes and grids from the files named on a command line."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING, BinaryIO, NamedTuple, TypeVar

import click

from .._detection import advice_on_digits, format_by_content, head_of
from .._errors import MazeError
from .._input import ANY_SIZE_LIMITS, COURSE_LIMITS
from .._maze import Maze
from .._types import Format, format_of

if TYPE_CHECKING:
    from ..layers import Grid

STANDARD_STREAM = "-"

Outcome = TypeVar("Outcome")


class Hints(NamedTuple):
    """The command-line options that say how to read an input."""

    format: Format | None = None
    wall: str | None = None
    cells: bool | None = None


def load_maze(name: str, hints: Hints, *, any_size: bool) -> Maze:
    """Load a maze in any format. The limit of 31×41 points applies only to the digits format."""
    with _opened(name, hints) as (head, file):
        format = format_of(name) or hints.format
        is_unsaid = format is None and hints.wall is None
        if format != "digits" and not (is_unsaid and format_by_content(head) in (None, "digits")):
            return _first_that_works(lambda grid: grid.to_maze(), file, format, hints)
        limits = ANY_SIZE_LIMITS if any_size else COURSE_LIMITS
        try:
            return Maze.from_text(file.read(limits[2] + 1), any_size=any_size)
        except MazeError as error:
            error.reason += advice_on_digits(head) if is_unsaid else ""
            raise


def on_grid(
    job: Callable[[Grid], Outcome], name: str, hints: Hints, *, may_retry: bool = True
) -> Outcome:
    """Call `job` on the grid in a file, and return its result.

    If `job` raises `MazeError` and `may_retry` is true, it is called again with the next way of
    reading the file, such as a PNG's cells instead of its pixels.
    """
    with _opened(name, hints) as (_, file):
        return _first_that_works(job, file, format_of(name) or hints.format, hints, may_retry)


def _first_that_works(
    job: Callable[[Grid], Outcome],
    file: BinaryIO,
    format: Format | None,
    hints: Hints,
    may_retry: bool = True,
) -> Outcome:
    from ..layers import InvalidSizeError  # here, since NumPy is slow to load
    from ..layers._loading import readings

    for grid, caveat, doubt in readings(file, format, wall=hints.wall, cells=hints.cells):
        try:
            outcome = job(grid)
        except MazeError as error:
            error.reason += f"; {caveat}" if caveat else ""
            if not may_retry or isinstance(error, InvalidSizeError):
                raise
            refusal = error.with_traceback(None)
        else:
            if doubt:
                click.echo(f"Warning: {doubt}", err=True)
            return outcome
        del grid  # free a large picture's grid before the next one is made
    raise refusal


@contextmanager
def _opened(name: str, hints: Hints) -> Iterator[tuple[bytes, BinaryIO]]:
    """Open the input, and yield its first bytes and a stream of the whole of it."""
    with nullcontext(sys.stdin.buffer) if name == STANDARD_STREAM else open(name, "rb") as file:
        head, whole = head_of(file)
        try:
            yield head, whole
        except MazeError as error:
            error.reason += _advice(name, hints, head, error)
            raise


def _advice(name: str, hints: Hints, head: bytes, error: MazeError) -> str:
    """Return advice to add to the error, if the file seems to be in another format."""
    said, found = format_of(name) or hints.format, format_by_content(head)
    if not said and found == "layers":
        from ..layers import LongLineError, TooFewGoalsError  # here, since NumPy is slow to load

        if isinstance(error, LongLineError | TooFewGoalsError):
            return "; if it is a grid of characters below its size, try --from characters"
    is_a_grid = {said, found} <= {"characters", "matrix", "digits"} and said != "digits"
    if not said or not found or said == found or is_a_grid or not head.strip():
        return ""
    rename = "change its extension and " if format_of(name) else ""
    return f"; it looks like {found}, so {rename}try --from {found}"
