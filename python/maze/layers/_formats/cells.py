"""Checks for thin walls: posts in even rows and columns, and cells in odd rows and columns."""

import numpy as np
from numpy.typing import NDArray

from .._errors import refusal
from .._squares import WALL, Squares, low_byte

_NOT_THIN = "Not a maze of posts and thin walls."


def thin_walls(squares: Squares) -> NDArray[np.uint8]:
    """Return 1 for each wall, after checking that every post is a wall and every cell is open."""
    rows, cols = squares.shape
    if min(rows, cols) < 3 or rows % 2 == 0 or cols % 2 == 0:
        reason = f"{rows}×{cols} squares, but both sizes must be odd and at least 3"
        raise refusal(reason, sentence=_NOT_THIN)
    walls = low_byte(squares, WALL)
    for first, fault in enumerate(["open, but must be a post", "a wall, but must be a cell"]):
        is_wrong = walls[first::2, first::2] == first
        if is_wrong.any():
            row, col = divmod(int(is_wrong.argmax()), is_wrong.shape[1])
            reason = f"square ({2 * row + first}, {2 * col + first}) is {fault}"
            raise refusal(reason, sentence=_NOT_THIN)
    return walls


def has_thin_walls(walls: NDArray[np.bool]) -> bool:
    rows, cols = walls.shape
    is_odd = rows % 2 == cols % 2 == 1 and min(rows, cols) >= 3
    return bool(is_odd and walls[::2, ::2].all() and not walls[1::2, 1::2].any())
