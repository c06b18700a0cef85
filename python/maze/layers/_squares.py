"""The NumPy array inside a grid: its flags, and the limit on its size."""

import numpy as np
from numpy.typing import NDArray

from ._errors import InvalidSizeError, refusal

Squares = NDArray[np.uint32]

WALL_BIT = 0
"""The number of the layer that holds the walls."""
GOAL_BIT = 1
"""The number of the layer that holds the goals."""
SOLUTION_BIT = 2
"""The number of the layer that holds the path that `solve` found."""
VISITED_BIT = 3
"""The number of the layer that holds the squares that `solve` reached."""

# The flags are plain integers, since the complement of an `IntFlag` would clear the 28 unnamed ones
# as well.
EMPTY = 0
"""The value of a square that has no flags."""
WALL = 1
"""The flag of a square that a path cannot enter."""
GOAL = 2
"""The flag of a square at which a path can start or end."""
SOLUTION = 4
"""The flag of a square on the path that `solve` found."""
VISITED = 8
"""The flag of a square that `solve` reached in its search."""

BITS = 32

LARGEST_SIDE = 1 << 14


def check_size(rows: int, cols: int, where: str = "") -> None:
    if not (0 <= rows <= LARGEST_SIDE and 0 <= cols <= LARGEST_SIDE):
        raise refusal(
            f"{where}{rows:,}×{cols:,} squares, but a side must have from 0 to {LARGEST_SIDE:,}",
            InvalidSizeError,
        )


def empty_squares(rows: int, cols: int, where: str = "") -> Squares:
    check_size(rows, cols, where)
    return np.zeros((rows, cols), np.uint32)


def low_byte(squares: Squares, flags: int) -> NDArray[np.uint8]:
    """Return the chosen `flags`, which must be among the first eight, as one byte per square."""
    byte = squares.astype(np.uint8)
    byte &= flags
    return byte


def mark_gates(squares: Squares) -> None:
    """Turn each opening in the border into a goal."""
    for side in (squares[0], squares[-1], squares[:, 0], squares[:, -1]):
        side[side == EMPTY] = GOAL
