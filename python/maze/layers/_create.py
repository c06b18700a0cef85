"""Creating a maze."""

import operator
import os
from typing import get_args

import numpy as np

from .._backend import core
from .._types import Algorithm
from ._choice import check_choice
from ._errors import InvalidSizeError, refusal
from ._grid import Grid
from ._squares import LARGEST_SIDE

_MOST_CELLS = (LARGEST_SIDE - 1) // 2


def create(
    rows: int,
    cols: int,
    algorithm: Algorithm = "backtracker",
    *,
    braid: float = 0,
    seed: int | None = None,
) -> Grid:
    """Return a new random maze, with a goal in its top wall and another in its bottom wall.

    The grid has `2 * rows + 1` rows and `2 * cols + 1` columns of squares, because walls take up
    squares too.

    Args:
        rows: The number of rows of cells, from 1 to 8,191.
        cols: The number of columns of cells, from 1 to 8,191.
        algorithm: One of "backtracker", "kruskal", "prim", "wilson", "eller" and "division".
        braid: The probability that each dead end is opened into a loop. At 0 there is exactly one
            route between any two cells.
        seed: Any integer, taken modulo 2⁶⁴. The same seed gives the same maze on every platform. By
            default a random seed is used.

    Raises:
        InvalidSizeError: `rows` or `cols` is out of range.
        ValueError: The algorithm is unknown, or `braid` is not between 0 and 1.
    """
    check_choice("algorithm", algorithm, get_args(Algorithm))
    rows, cols = operator.index(rows), operator.index(cols)
    if not (1 <= rows <= _MOST_CELLS and 1 <= cols <= _MOST_CELLS):
        reason = f"{rows:,}×{cols:,} cells, but a side must have from 1 to {_MOST_CELLS:,}"
        raise refusal(reason, InvalidSizeError)
    if not 0 <= braid <= 1:
        raise ValueError(f"braid is {braid}, but must be from 0 to 1")
    seed = int.from_bytes(os.urandom(8)) if seed is None else operator.index(seed) % (1 << 64)
    squares = np.frombuffer(core.generate(algorithm, rows, cols, braid, seed), np.uint8)
    return Grid._around(squares.reshape(2 * rows + 1, 2 * cols + 1).astype(np.uint32))
