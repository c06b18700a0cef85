"""A picture, with a square for each pixel or for each part of its grid."""

from io import BytesIO

import numpy as np
from PIL import Image

from .._errors import InvalidSizeError, refusal
from .._squares import SOLUTION, VISITED, WALL, Squares, check_size, low_byte, mark_gates
from .lattice import Pixels, bounds, reduced
from .pixels import Picture, check_pixels, is_dark, is_dark_or_grey, is_near

# In order of precedence. All but a wall have a bright channel, and so reload as open.
_COLOURS = {WALL: (0, 0, 0), SOLUTION: (230, 30, 30), VISITED: (205, 225, 250)}
_WHITE = (255, 255, 255)
_EXACTLY: dict[str, dict[str, int]] = {
    "JPEG": {"quality": 95, "subsampling": 0},
    "WEBP": {"lossless": True},
}


def by_pixels(picture: Picture, wall: str | None) -> Squares:
    return _with_gates(picture.walls(is_near(wall) if wall else is_dark))


def by_cells(picture: Picture, wall: str | None) -> Squares | None:
    """`None` if it shows no regular grid."""
    # Noise, or a grey background, can spoil the first test.
    for test in [is_near(wall)] if wall else [is_dark_or_grey, is_dark]:
        pixels = picture.walls(test)
        check_pixels(*pixels.shape)
        if found := reduced(pixels):
            squares = _with_gates(found.walls)
            if not wall and found.wall_share > 0.6 and squares.max() == WALL:
                raise refusal(
                    "its dark parts are wider than its light ones, and have no gate. Which are"
                    " the walls? Say --wall white or --wall black"
                )
            return squares
    return None


def fenced(squares: Squares) -> Squares:
    """Pixels, with the gates in a rectangular outer wall as goals, and no way round that wall."""
    walls = low_byte(squares, WALL).view(bool)
    if not walls.any():
        return squares
    rows, cols = bounds(walls)
    inner = walls[rows, cols]
    if np.concatenate([inner[0], inner[-1], inner[:, 0], inner[:, -1]]).mean() < 0.5:
        return squares
    squares &= WALL
    squares[max(rows.start - 1, 0) : rows.stop + 1, max(cols.start - 1, 0) : cols.stop + 1] = WALL
    squares[rows, cols] = inner
    mark_gates(squares[rows, cols])
    return squares


def _with_gates(walls: Pixels) -> Squares:
    squares = walls.astype(np.uint32, order="C")
    mark_gates(squares)
    return squares


def write(squares: Squares, kind: str = "PNG", scale: int = 1) -> bytes:
    """`kind` is Pillow's name for the format, and `scale` the side of a square in pixels."""
    if not squares.size:
        raise refusal("a picture needs at least one square", InvalidSizeError)
    rows, cols = squares.shape
    check_size(rows * scale, cols * scale, f"at a scale of {scale:,}: ")
    if kind != "PNG":
        check_pixels(rows * scale, cols * scale)
    flags = low_byte(squares, WALL | SOLUTION | VISITED)
    if flags.max() <= WALL:
        image = Image.fromarray(flags == 0)
    else:
        image = Image.fromarray(flags)
        image.putpalette([c for value in range(16) for c in _COLOURS.get(value & -value, _WHITE)])
    if scale > 1:
        image = image.resize((cols * scale, rows * scale), Image.Resampling.NEAREST)
    content = BytesIO()
    (image.convert("RGB") if kind in _EXACTLY else image).save(
        content, kind, **_EXACTLY.get(kind, {})
    )
    return content.getvalue()
