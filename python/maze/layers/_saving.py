"""Saving a grid in any of the formats."""

import operator
import os
from collections.abc import Callable

import numpy as np

from mazemark_common.files import write_file

from .._errors import MazeError
from .._types import FilePath, Format, format_of
from ._choice import check_choice
from ._errors import refusal
from ._formats import art, characters, digits, layers, movingai, picture
from ._grid import Grid
from ._places import Coord
from ._solve import shortest_path
from ._squares import GOAL, SOLUTION, low_byte

_WRITERS: dict[Format, Callable[[Grid], bytes]] = {
    "layers": lambda grid: layers.write(_without_start(grid)._squares),
    "digits": lambda grid: digits.write(grid._squares),
    "art": lambda grid: art.write(grid._squares, grid._marked_start),
    "movingai": lambda grid: movingai.write(grid._squares),
    "png": lambda grid: picture.write(grid._squares),
    "characters": lambda grid: characters.write(grid._squares, grid._marked_start),
    "matrix": lambda grid: characters.write_matrix(grid._squares),
}
_PICTURES = {
    ".bmp": "BMP",
    ".gif": "GIF",
    ".jpg": "JPEG",
    ".jpeg": "JPEG",
    ".tif": "TIFF",
    ".tiff": "TIFF",
    ".webp": "WEBP",
}
_DRAWINGS = {".svg", ".pdf", ".tex"}
_NOT_WRITTEN = {
    *(".avif", ".eps", ".heic", ".ico", ".pbm", ".pgm", ".ppm", ".ps", ".tga"),
    *(".tsv", ".xls", ".xlsx"),
}


def save(grid: Grid, path: FilePath, format: Format | None = None, *, scale: int = 1) -> None:
    """Write a grid to a file. If writing fails, an existing file is left unchanged.

    Only the "layers" format keeps every flag. Only "characters" and "art" keep the start.

    Args:
        grid: The grid to write.
        path: The file to write. The extensions `.png` and `.map` override `format`.
        format: One of the formats that `load` accepts. By default, a picture's extension gives that
            kind of picture, `.csv` gives "matrix", and other extensions give "layers".
        scale: The width and height of each square in pixels. It applies only to pictures.

    Raises:
        MazeError: The format cannot hold this grid. "digits" and "art" need thin walls,
            and "layers" refuses an unsolved maze whose path would change without its start.
        ValueError: The format, the extension or the scale cannot be used.
        OSError: The file cannot be written.
    """
    write_file(path, encode_for(path, grid, format, scale))


def encode_for(path: FilePath, grid: Grid, format: Format | None, scale: int) -> bytes:
    name = os.fsdecode(path)
    extension = os.path.splitext(name)[1].lower()
    if format := format_of(path) or format:
        return encode(grid, format, scale)
    if extension in _PICTURES:
        return picture.write(grid._squares, _PICTURES[extension], _checked(scale))
    if extension in _DRAWINGS:
        raise ValueError(f"{name}: a grid cannot be saved as {extension}; maze draw writes that")
    if extension in _NOT_WRITTEN:
        known = ", ".join([".txt", ".csv", ".map", ".png", *_PICTURES])
        raise ValueError(f"{name}: a grid cannot be saved as {extension}, only as {known}")
    return encode(grid, "matrix" if extension == ".csv" else "layers", scale)


def encode(grid: Grid, format: Format, scale: int = 1) -> bytes:
    check_choice("format", format, _WRITERS)
    if _checked(scale) == 1:
        return _WRITERS[format](grid)
    if format != "png":
        raise ValueError(f"only a picture has a scale, and the format is {format}")
    return picture.write(grid._squares, scale=scale)


def _without_start(grid: Grid) -> Grid:
    """Return the grid with no marked start, after checking that its path keeps the same ends."""
    plain, start = Grid._around(grid._squares), grid._marked_start
    # A solved grid carries its path with it, and two goals can be joined in only one way.
    if not start or low_byte(grid._squares, SOLUTION).any():
        return plain
    if np.count_nonzero(low_byte(grid._squares, GOAL)) <= 2 or not (path := _path(plain)):
        return plain
    if start not in (path[0], path[-1]) or len(path) != len(_path(grid)):
        raise refusal(
            f"the layers format cannot record that square {start} is the start, and without it the"
            " maze has a different path; save it as characters or art, or solve it first",
            sentence="The start would be lost.",
        )
    return plain


def _path(grid: Grid) -> list[Coord]:
    try:
        return shortest_path(grid)
    except MazeError:
        return []


def _checked(scale: int) -> int:
    if operator.index(scale) < 1:
        raise ValueError(f"the scale is {scale}, but must be at least 1")
    return scale
