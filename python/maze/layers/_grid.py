"""The `Grid` class."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any, Self, TextIO

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from .._maze import Maze
from .._types import Style
from ._choice import check_choice
from ._errors import DimensionsError, refusal
from ._formats import digits, layers
from ._places import DIRECTIONS, Coord
from ._pretty import STYLES, SYMBOLS_UTF8, UNKNOWN
from ._squares import BITS, EMPTY, GOAL, Squares, check_size, empty_squares


class Grid:
    """A rectangle of squares, each of which holds 32 flags in one integer.

    `grid[row, col]` reads or sets the flags of one square, counting from (0, 0) at the top left. A
    square outside the grid raises `IndexError`, and so does a negative index. `numpy.asarray(grid)`
    is a `uint32` array that shares the grid's memory. Two grids are equal if their sizes and flags
    are equal. In a new grid every square is `EMPTY`.

    Args:
        rows: The number of rows of squares.
        cols: The number of columns of squares.

    Raises:
        InvalidSizeError: A size is negative or more than 16,384.
    """

    __module__ = "maze.layers"
    _start: tuple[int, int] | None = None
    """The goal that the file marked as the start."""

    def __init__(self, rows: int = 0, cols: int = 0) -> None:
        self._squares = empty_squares(rows, cols)

    @classmethod
    def _around(cls, squares: Squares, start: tuple[int, int] | None = None) -> Self:
        grid = cls.__new__(cls)
        grid._squares, grid._start = squares, start
        return grid

    @classmethod
    def from_array(cls, array: ArrayLike) -> Self:
        """Return a grid that is a copy of a two-dimensional array of flags, or of another grid.

        In an array of Booleans, `True` is a wall.

        Raises:
            ValueError: The array does not have two dimensions, or holds a value that is not an
                integer from 0 to 2³² − 1.
            InvalidSizeError: A side is longer than 16,384.
        """
        array = np.asarray(array)
        if array.ndim != 2 or (array.size and array.dtype.kind not in "biu"):
            raise ValueError("a grid needs a two-dimensional array of integers")
        check_size(*array.shape)
        _check_flags(int(array.min(initial=0)), int(array.max(initial=0)))
        return cls._around(array.astype(np.uint32, order="C"))

    @classmethod
    def from_maze(cls, maze: Maze) -> Self:
        """Return the grid for a `Maze`, with a goal in each gate.

        The maze's point (x, y) becomes the square in row 2y and column 2x.

        Raises:
            InvalidSizeError: The maze has more than 8,192 points on a side.
        """
        return cls._around(digits.squares_of(maze._analysis))

    def to_maze(self) -> Maze:
        """Return the grid's walls as a `Maze`, which can be analysed and drawn.

        Raises:
            MazeError: The grid does not have thin walls. Both of its sizes must be odd and at least
                3, every square in an even row and an even column must be a wall, and no square in
                an odd row and an odd column may be one.
        """
        return Maze.from_text(digits.write(self._squares), any_size=True)

    @classmethod
    def read(cls, file: TextIO) -> Self:
        """Read a grid from a text stream in the `layers` format, filling bits 0, 1, 2 and so on.

        Raises:
            InvalidSizeError: A header is missing or malformed, or gives too large a size.
            LongLineError: A line is longer than its header allows.
            DimensionsError: The layers have different sizes.
            MazeError: There are more than 32 layers.
        """
        return cls._around(layers.read(file))

    @classmethod
    def read_one(cls, file: TextIO) -> Self:
        """Read the next layer of a text stream into bit 0 of a new grid. Leave the rest unread.

        Raises:
            InvalidSizeError: The header is missing or malformed, or gives too large a size.
            LongLineError: A line is longer than the header allows.
        """
        return cls._around(layers.read_one(file))

    def write(self, file: TextIO) -> None:
        """Write the grid to a text stream in the `layers` format.

        There is a layer for each bit up to the highest one in use, and always at least one layer.
        """
        file.writelines(layers.each_layer(self._squares))

    def write_one(self, file: TextIO) -> None:
        """Write a single layer to a text stream, with `#` for each square that has any flag."""
        file.write(layers.layer(self._squares != EMPTY))

    @property
    def rows(self) -> int:
        """The number of rows of squares."""
        return int(self._squares.shape[0])

    @property
    def cols(self) -> int:
        """The number of columns of squares."""
        return int(self._squares.shape[1])

    def __getitem__(self, at: tuple[int, int]) -> int:
        return int(self._squares[self._inside(at)])

    def __setitem__(self, at: tuple[int, int], flags: int) -> None:
        _check_flags(flags := operator.index(flags))
        self._squares[self._inside(at)] = flags

    def _inside(self, at: tuple[int, int]) -> tuple[int, int]:
        row, col = map(operator.index, at)
        rows, cols = self._squares.shape
        if not (0 <= row < rows and 0 <= col < cols):
            raise IndexError(f"square ({row}, {col}) is outside the grid of {rows}×{cols}")
        return row, col

    def safe_at(self, at: tuple[int, int]) -> int:
        """Return the flags of the square `at`, or `EMPTY` if it is outside the grid."""
        try:
            return self[at]
        except IndexError:
            return EMPTY

    def is_set(self, at: tuple[int, int], flags: int) -> bool:
        """Return whether the square `at` has any of `flags`.

        Raises:
            IndexError: The square is outside the grid.
        """
        return bool(self[at] & flags)

    def cell_type(self, at: tuple[int, int]) -> int:
        """Return the lowest flag of the square `at`, or `EMPTY` if it has none.

        `WALL` therefore takes priority, followed by `GOAL`, `SOLUTION` and `VISITED`.

        Raises:
            IndexError: The square is outside the grid.
        """
        return _lowest(self[at])

    def neighbors(self, at: tuple[int, int], cell_type: int) -> int:
        """Return a number from 0 to 15 that shows which neighbours of a square have a flag.

        The number is the sum of 1 for left, 2 for up, 4 for right and 8 for down.

        Args:
            at: The row and column of the square.
            cell_type: The flag to look for. If several are set, only the lowest is used.
        """
        square, flag = Coord(*at), _lowest(cell_type)
        return sum(
            1 << n for n, step in enumerate(DIRECTIONS) if self.safe_at(square + step) & flag
        )

    def extract(self, bit: int) -> Self:
        """Return a new grid whose bit 0 is a copy of this grid's layer `bit`.

        Raises:
            ValueError: `bit` is not from 0 to 31.
        """
        squares = self._squares >> _checked_bit(bit)
        squares &= 1
        return self._around(squares)

    def overlay(self, other: Grid, shift: int = 0) -> None:
        """Add the flags of another grid of the same size to this one, in place.

        If this grid has no squares, it first takes the size of the other.

        Args:
            other: The grid whose flags are added.
            shift: The number of bits to shift those flags left. Bits past 31 are dropped.

        Raises:
            DimensionsError: The sizes differ.
            ValueError: `shift` is not from 0 to 31.
        """
        if not self._squares.size:
            self._squares = other._squares << _checked_bit(shift)
        elif self._squares.shape == other._squares.shape:
            self.overlay_at(other, (0, 0), shift)
        else:
            raise refusal(f"{other._size} squares onto {self._size}", DimensionsError)

    def overlay_at(self, other: Grid, top_left: tuple[int, int], shift: int = 0) -> None:
        """Add the flags of another grid to a part of this one, in place.

        Args:
            other: The grid whose flags are added.
            top_left: The square of this grid on which the other's top left square is placed.
            shift: The number of bits to shift those flags left. Bits past 31 are dropped.

        Raises:
            DimensionsError: The other grid does not fit inside this one at that position.
            ValueError: `shift` is not from 0 to 31.
        """
        top, left = map(operator.index, top_left)
        if not (
            0 <= top <= self.rows - max(other.rows, 1)
            and 0 <= left <= self.cols - max(other.cols, 1)
        ):
            reason = f"{other._size} squares at ({top}, {left}) do not fit into {self._size}"
            raise refusal(reason, DimensionsError)
        shifted = other._squares << _checked_bit(shift)
        self._squares[top : top + other.rows, left : left + other.cols] |= shifted

    def pretty(
        self, string_at: Callable[[Coord], str] | None = None, *, style: Style = "utf8"
    ) -> str:
        """Return a picture of the grid as text, with one line for each row.

        Args:
            string_at: A function that returns the text for the square at a `Coord`. If it is given,
                it is used instead of `style`.
            style: One of "utf8", "ascii", "wide-ascii" and "wide-hash".

        Raises:
            ValueError: The style is unknown.
        """
        check_choice("style", style, STYLES)
        if string_at is None:
            return STYLES[style](self._squares)
        return "".join(
            "".join(string_at(Coord(row, col)) for col in range(self.cols)) + "\n"
            for row in range(self.rows)
        )

    def string_at_utf8(self, at: tuple[int, int]) -> str:
        """Return the symbol for the square `at` in the "utf8" style, or `?` if its type has none.

        Raises:
            IndexError: The square is outside the grid.
        """
        cell_type = self.cell_type(at)
        if cell_type not in SYMBOLS_UTF8:
            return UNKNOWN
        return SYMBOLS_UTF8[cell_type][self.neighbors(at, cell_type)]

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        # A view is returned, so that reshaping the array does not reshape the grid.
        return np.array(self._squares.view(), dtype, copy=copy)

    def __copy__(self) -> Self:
        return self._around(self._squares.copy(), self._start)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Grid):
            return NotImplemented
        return np.array_equal(self._squares, other._squares)

    def __repr__(self) -> str:
        return f"<Grid {self._size}>"

    @property
    def _marked_start(self) -> tuple[int, int] | None:
        """The start that the file marked, unless that square is no longer an open goal."""
        return self._start if self._start and self.cell_type(self._start) == GOAL else None

    @property
    def _size(self) -> str:
        return f"{self.rows}×{self.cols}"


def _lowest(flags: int) -> int:
    flags = operator.index(flags)
    return flags & -flags


def _check_flags(*values: int) -> None:
    for value in values:
        if not 0 <= value < 1 << BITS:
            raise ValueError(f"a square holds {BITS} flags, and so cannot be {value}")


def _checked_bit(bit: int) -> np.uint32:
    if not 0 <= operator.index(bit) < BITS:
        raise ValueError(f"a square has the bits 0 to {BITS - 1}, not {bit}")
    return np.uint32(bit)
