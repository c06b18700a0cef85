"""Loading and saving a grid in any of the formats."""

import io
from collections.abc import Callable
from typing import BinaryIO, TextIO

from mazemark_common.files import write_file

from .._errors import MazeError
from .._types import FilePath, Format, format_of
from ._choice import check_choice
from ._formats import art, digits, layers, movingai, png
from ._grid import Grid
from ._squares import Squares


def _as_text(read: Callable[[TextIO], Squares]) -> Callable[[BinaryIO], Squares]:
    def read_bytes(file: BinaryIO) -> Squares:
        # With this handler a byte that is not UTF-8 is found later, when its line is known.
        text = io.TextIOWrapper(file, "utf-8", "surrogateescape")
        try:
            return read(text)
        finally:
            text.detach()

    return read_bytes


_FORMATS: dict[Format, tuple[Callable[[BinaryIO], Squares], Callable[[Squares], bytes]]] = {
    "layers": (_as_text(layers.read), layers.write),
    "digits": (digits.read, digits.write),
    "art": (_as_text(art.read), art.write),
    "movingai": (_as_text(movingai.read), movingai.write),
    "png": (png.read, png.write),
}


def load(path: FilePath, format: Format | None = None) -> Grid:
    """The grid in a file. `.png` and `.map` decide the format; for others it defaults to layers."""
    with open(path, "rb") as file:
        try:
            return decode(file, format_of(path) or format or "layers")
        except MazeError as error:
            if not (format_of(path) or format):
                error.add_note(f"If it has no layers, give its format: {', '.join(_FORMATS)}.")
            raise


def save(grid: Grid, path: FilePath, format: Format | None = None) -> None:
    """Writes the file whole or not at all, in the format that `load` would take it to have."""
    write_file(path, encode(grid, format_of(path) or format or "layers"))


def decode(file: BinaryIO, format: Format) -> Grid:
    check_choice("format", format, _FORMATS)
    return Grid._around(_FORMATS[format][0](file))


def encode(grid: Grid, format: Format) -> bytes:
    check_choice("format", format, _FORMATS)
    return _FORMATS[format][1](grid._squares)
