"""Saving a grid in any of the formats."""

import operator
import os
from collections.abc import Callable

from mazemark_common.files import write_file

from .._types import FilePath, Format, format_of
from ._choice import check_choice
from ._formats import art, characters, digits, layers, movingai, picture
from ._grid import Grid
from ._squares import Squares

_WRITERS: dict[Format, Callable[[Squares], bytes]] = {
    "layers": layers.write,
    "digits": digits.write,
    "art": art.write,
    "movingai": movingai.write,
    "png": picture.write,
    "characters": characters.write,
    "matrix": characters.write_matrix,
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

    Only the "layers" format keeps every flag.

    Args:
        grid: The grid to write.
        path: The file to write. The extensions `.png` and `.map` override `format`.
        format: One of the formats that `load` accepts. By default, a picture's extension gives that
            kind of picture, `.csv` gives "matrix", and other extensions give "layers".
        scale: The width and height of each square in pixels. It applies only to pictures.

    Raises:
        MazeError: The format cannot hold this grid. "digits" and "art" need thin walls.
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
        return _WRITERS[format](grid._squares)
    if format != "png":
        raise ValueError(f"only a picture has a scale, and the format is {format}")
    return picture.write(grid._squares, scale=scale)


def _checked(scale: int) -> int:
    if operator.index(scale) < 1:
        raise ValueError(f"the scale is {scale}, but must be at least 1")
    return scale
