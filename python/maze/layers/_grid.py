"""`Grid`."""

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
from ._squares import BITS, EMPTY, Squares, check_size, empty_squares


class Grid:
    """Rows and columns of squares, each with 32 flags. A new grid is empty.

    `grid[row, col]` reads or sets one square, and `numpy.asarray(grid)` shares them all.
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
        """A copy of a grid, or of a two-dimensional array of flags. `True` is a wall."""
        array = np.asarray(array)
        if array.ndim != 2 or (array.size and array.dtype.kind not in "biu"):
            raise ValueError("a grid needs a two-dimensional array of integers")
        check_size(*array.shape)
        _check_flags(int(array.min(initial=0)), int(array.max(initial=0)))
        return cls._around(array.astype(np.uint32, order="C"))

    @classmethod
    def from_maze(cls, maze: Maze) -> Self:
        """The point (x, y) becomes the square (2y, 2x), and the gates become goals."""
        return cls._around(digits.squares_of(maze._analysis))

    def to_maze(self) -> Maze:
        """The walls as a `Maze`, which needs odd sizes, open cells and standing posts."""
        return Maze.from_text(digits.write(self._squares), any_size=True)

    @classmethod
    def read(cls, file: TextIO) -> Self:
        """All the layers in a text stream, in bits 0, 1, 2 and so on."""
        return cls._around(layers.read(file))

    @classmethod
    def read_one(cls, file: TextIO) -> Self:
        """The next layer in a text stream, in bit 0. The rest is left to be read."""
        return cls._around(layers.read_one(file))

    def write(self, file: TextIO) -> None:
        """Writes a layer for each bit up to the highest in use, and at least one."""
        file.writelines(layers.each_layer(self._squares))

    def write_one(self, file: TextIO) -> None:
        """Writes one layer, of the squares that have any flag."""
        file.write(layers.layer(self._squares != EMPTY))

    @property
    def rows(self) -> int:
        return int(self._squares.shape[0])

    @property
    def cols(self) -> int:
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
        """The flags of a square, or `EMPTY` outside the grid."""
        try:
            return self[at]
        except IndexError:
            return EMPTY

    def is_set(self, at: tuple[int, int], flags: int) -> bool:
        """Whether a square has any of these flags."""
        return bool(self[at] & flags)

    def cell_type(self, at: tuple[int, int]) -> int:
        """The lowest flag of a square: wall beats goal beats solution beats visited."""
        return _lowest(self[at])

    def neighbors(self, at: tuple[int, int], cell_type: int) -> int:
        """The sum of 1, 2, 4, 8 for those of `DIRECTIONS` with the lowest flag of `cell_type`."""
        square, flag = Coord(*at), _lowest(cell_type)
        return sum(
            1 << n for n, step in enumerate(DIRECTIONS) if self.safe_at(square + step) & flag
        )

    def extract(self, bit: int) -> Self:
        """A new grid, with this bit of each square as its bit 0."""
        squares = self._squares >> _checked_bit(bit)
        squares &= 1
        return self._around(squares)

    def overlay(self, other: Grid, shift: int = 0) -> None:
        """Adds the flags of a grid of the same size, shifted left. An empty grid takes its size."""
        if not self._squares.size:
            self._squares = other._squares << _checked_bit(shift)
        elif self._squares.shape == other._squares.shape:
            self.overlay_at(other, (0, 0), shift)
        else:
            raise refusal(f"{other._size} squares onto {self._size}", DimensionsError)

    def overlay_at(self, other: Grid, top_left: tuple[int, int], shift: int = 0) -> None:
        """Adds the flags of a grid that fits inside this one from `top_left`, shifted left."""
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
        """A line for each row: what `string_at` gives for each square, or else a built-in style."""
        check_choice("style", style, STYLES)
        if string_at is None:
            return STYLES[style](self._squares)
        return "".join(
            "".join(string_at(Coord(row, col)) for col in range(self.cols)) + "\n"
            for row in range(self.rows)
        )

    def string_at_utf8(self, at: tuple[int, int]) -> str:
        """The symbol of a square in the default style."""
        cell_type = self.cell_type(at)
        if cell_type not in SYMBOLS_UTF8:
            return UNKNOWN
        return SYMBOLS_UTF8[cell_type][self.neighbors(at, cell_type)]

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        # A view, so that reshaping it leaves the grid whole.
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
