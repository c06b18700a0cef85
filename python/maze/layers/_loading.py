"""Loading a grid from any of the formats."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO, NamedTuple, TextIO, get_args

from .._detection import (
    HEAD_BYTES,
    advice_on_digits,
    format_by_content,
    has_size_line,
    head_of,
)
from .._errors import MazeError
from .._types import FilePath, Format, format_of
from ._choice import check_choice
from ._errors import InvalidSizeError, refusal
from ._formats import art, characters, digits, layers, movingai, picture
from ._formats.cells import has_thin_walls
from ._formats.pixels import Picture
from ._grid import Grid
from ._squares import WALL, low_byte

_NO_GRID = "the picture shows no regular grid; if its walls are not dark, give --wall COLOUR"
_NO_GATES = (
    "the openings at the picture's edge are not gates, since a bar or a title beside the maze"
    " leaves a way round it; crop that off, or give --cells"
)
_AS_LAYERS = (
    "it was read as layers, in which every character is a wall; if it is a grid of characters"
    " below a line with its size, give --from characters"
)


class Reading(NamedTuple):
    """One way to interpret a file."""

    grid: Grid
    caveat: str = ""
    """A hint to add to the error, if a command fails on this grid."""
    doubt: str = ""
    """A warning to print, if a command succeeds on this grid."""


def load(
    path: FilePath,
    format: Format | None = None,
    *,
    wall: str | None = None,
    cells: bool | None = None,
) -> Grid:
    """Read a maze from a file in any supported format, and return its grid.

    Args:
        path: The file to read. The extensions `.png` and `.map` override `format`.
        format: One of "layers", "digits", "art", "movingai", "png", "characters" and "matrix",
            where "png" means any picture. By default the format is detected from the content.
        wall: The characters that are walls in a grid of characters or a matrix, or the colour of
            the walls in a picture, such as "white" or "#0000ff". By default this is detected.
        cells: If true, reduce a picture to the regular grid of cells that it shows. If false, make
            a square of each pixel. By default every picture except a PNG is reduced.

    Raises:
        MazeError: The file is invalid or too large, or could be read in two ways.
        ValueError: The format is unknown.
        OSError: The file cannot be read.
    """
    with open(path, "rb") as file:
        return decode(file, format_of(path) or format, wall=wall, cells=cells)


def decode(
    file: BinaryIO, format: Format | None, *, wall: str | None = None, cells: bool | None = None
) -> Grid:
    return next(readings(file, format, wall=wall, cells=cells)).grid


def readings(
    file: BinaryIO, format: Format | None, *, wall: str | None = None, cells: bool | None = None
) -> Iterator[Reading]:
    """Yield the grid in a stream, then other ways to read it, in case the first is unusable."""
    if format is None:
        yield from _by_content(*head_of(file), wall, cells)
    elif format == "png":
        yield from _of_a_picture(Picture(file), wall, cells)
    else:
        check_choice("format", format, get_args(Format))
        yield _of_text(file, format, wall)


def _by_content(
    head: bytes, file: BinaryIO, wall: str | None, cells: bool | None
) -> Iterator[Reading]:
    found = format_by_content(head)
    if wall and found not in ("png", "movingai"):
        yield _of_text(file, "characters", wall)
    elif has_size_line(head):
        is_also_a_grid = found in ("characters", "matrix") and len(head) < HEAD_BYTES
        try:
            grid = _of_text(file, "layers", None).grid
            yield Reading(grid, _AS_LAYERS, _AS_LAYERS) if is_also_a_grid else Reading(grid)
        except MazeError:
            if not is_also_a_grid:
                raise
        if is_also_a_grid:
            yield _of_text(io.BytesIO(head), "characters", None)
    elif found not in (None, "digits"):
        yield from readings(file, found, wall=wall, cells=cells)
    elif found == "digits" and head.strip():
        yield Reading(_of_digits(head, file), advice_on_digits(head).removeprefix("; "))
    else:
        try:
            yield _of_text(file, "layers", None)
        except MazeError as error:
            error.add_note(f"If it is not layers, give its format: {', '.join(get_args(Format))}.")
            raise


def _of_digits(head: bytes, file: BinaryIO) -> Grid:
    try:
        return _of_text(file, "digits", None).grid
    except MazeError as error:
        reason = f"it has no line 'rows cols', and is not the course's digits: {error.reason}"
        raise refusal(reason + advice_on_digits(head), InvalidSizeError) from None


def _of_a_picture(source: Picture, wall: str | None, cells: bool | None) -> Iterator[Reading]:
    if cells is False or (cells is None and source.is_png):
        yield _of_pixels(source, wall)
    if cells is False:
        return
    if (squares := picture.by_cells(source, wall)) is not None:
        yield Reading(Grid._around(squares))
    else:
        yield Reading(Grid._around(picture.fenced(picture.by_pixels(source, wall))), _NO_GRID)


def _of_pixels(source: Picture, wall: str | None) -> Reading:
    squares = picture.by_pixels(source, wall)
    walls = low_byte(squares, WALL).view(bool)
    if not (wall and has_thin_walls(walls)) and picture.has_a_way_round(walls):
        squares &= WALL
        return Reading(Grid._around(squares), _NO_GATES)
    return Reading(Grid._around(squares))


def _of_text(file: BinaryIO, format: Format, wall: str | None) -> Reading:
    if format == "digits":
        return Reading(Grid._around(digits.read(file)))
    with _as_text(file) as text:
        match format:
            case "layers":
                return Reading(Grid._around(layers.read(text)))
            case "movingai":
                return Reading(Grid._around(movingai.read(text)))
            case "art":
                squares, start, caveat = art.read(text)
            case _:
                squares, start, caveat = characters.read(text, wall)
    return Reading(Grid._around(squares, start), caveat)


@contextmanager
def _as_text(file: BinaryIO) -> Iterator[TextIO]:
    # With this handler a byte that is not UTF-8 is found later, when its line is known.
    text = io.TextIOWrapper(file, "utf-8", "surrogateescape")
    try:
        yield text
    finally:
        text.detach()
