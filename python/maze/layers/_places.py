"""Places in a grid, and steps between them."""

from __future__ import annotations

from typing import NamedTuple


class Coord(NamedTuple):
    """The position of a square, counted from (0, 0) at the top left.

    Adding a `Vec` to a `Coord` gives another `Coord`. Wherever a position is expected, a plain
    `(row, col)` pair works too.
    """

    row: int
    """The row, counted from 0 at the top."""
    col: int
    """The column, counted from 0 at the left."""

    def __add__(self, step: tuple[int, int]) -> Coord:  # type: ignore[override]
        down, right = step
        return Coord(self.row + down, self.col + right)


class Vec(NamedTuple):
    """A step from one square to another, which can be added to a `Coord`."""

    row: int
    """The number of rows to move down. A negative number moves up."""
    col: int
    """The number of columns to move right. A negative number moves left."""


DIRECTIONS = (Vec(0, -1), Vec(-1, 0), Vec(0, 1), Vec(1, 0))
"""The steps to a square's four neighbours, in the order left, up, right, down."""
