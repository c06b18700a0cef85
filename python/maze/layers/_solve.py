"""Choosing the ends of a path, and finding it."""

from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from .._backend import core
from ._errors import InWallError, NoPathError, TooFewGoalsError, refusal
from ._grid import Grid
from ._places import Coord
from ._squares import EMPTY, GOAL, SOLUTION, VISITED, WALL, low_byte

End = tuple[int, int] | None


def shortest_path(grid: Grid, start: End = None, goal: End = None) -> list[Coord]:
    """Return the squares of a shortest path through the grid, including both ends.

    Each step goes left, up, right or down. Goals that share a side count as one goal, and so do
    goals in neighbouring cells with no wall between them.

    Args:
        grid: The maze to solve.
        start: The row and column at which the path starts. The default is the start that the grid's
            file marked, or else the first goal in reading order.
        goal: The row and column at which the path ends. The default is the nearest other goal.

    Raises:
        NoPathError: Walls separate the start from the goal.
        InWallError: The start or the goal is inside a wall.
        TooFewGoalsError: An end was not given, and the grid has no goal left to use for it.
        IndexError: `start` or `goal` is outside the grid.
    """
    _, rows, cols = _Search(grid).run(start, goal)
    places = zip(rows.tolist(), cols.tolist(), strict=True)
    return list(map(tuple.__new__, repeat(Coord), places))  # twice as fast as calling the class


def solve(grid: Grid, start: End = None, goal: End = None) -> Grid:
    """Return a copy of the grid with a shortest path marked on it.

    The squares of the path get the flag `SOLUTION`, and every square that the breadth-first search
    reached gets `VISITED`. These flags are first cleared from all squares. The arguments and errors
    are the same as for `shortest_path`.
    """
    visited, rows, cols = _Search(grid).run(start, goal)
    squares = grid._squares & ~np.uint32(SOLUTION | VISITED)
    squares |= visited
    squares[rows, cols] |= SOLUTION
    return Grid._around(squares, grid._start)


class _Search:
    """A grid in the form that the core needs: ringed by walls, with `VISITED` on each start."""

    def __init__(self, grid: Grid) -> None:
        self._grid = grid
        self._width = grid.cols + 2
        self._field = np.pad(low_byte(grid._squares, WALL | GOAL), 1, constant_values=WALL).ravel()

    def run(
        self, start: End, goal: End
    ) -> tuple[NDArray[np.uint8], NDArray[np.uint32], NDArray[np.uint32]]:
        """Return the `VISITED` flag of each square, and the rows and the columns of the path."""
        first, last = self._index(start, "start"), self._index(goal, "goal")
        if (marked := self._index(self._grid._marked_start, "start")) and marked != last:
            self._field[marked] = EMPTY  # the start must not count as a goal, or merge with one
            first = first or marked
        given = [end for end in (first, last) if end is not None]
        if len(given) == 1 and self._field[given[0]] == GOAL:
            # This goal is taken, so it cannot be the other end too.
            self._join(given[0])
            self._field &= WALL | GOAL
        if first is None:
            first = self._first_goal()
            self._join(first)
        self._field[first] |= VISITED
        if last is None:
            self._first_goal()  # any will do, but there must be one
        else:
            self._field &= WALL | VISITED
            self._field[last] |= GOAL

        visited, path = core.search(self._field.tobytes(), self._width)
        if not path:
            target = "any other goal" if last is None else self._name(last)
            raise refusal(f"walls separate {self._name(first)} from {target}", NoPathError)
        rows, cols = np.divmod(np.frombuffer(path, np.uint32), np.uint32(self._width))
        inner = np.frombuffer(visited, np.uint8).reshape(-1, self._width)[1:-1, 1:-1]
        return inner, rows - 1, cols - 1

    def _index(self, end: End, role: str) -> int | None:
        if end is None:
            return None
        row, col = self._grid._inside(end)
        if self._grid.is_set((row, col), WALL):
            raise refusal(f"the {role} is square ({row}, {col})", InWallError)
        return (row + 1) * self._width + col + 1

    def _name(self, index: int) -> str:
        return f"square ({index // self._width - 1}, {index % self._width - 1})"

    def _join(self, goal: int) -> None:
        joined = core.join_goals(self._field.tobytes(), self._width, goal)
        self._field[:] = np.frombuffer(joined, np.uint8)

    def _first_goal(self) -> int:
        """Return the index of the first unused goal. Index 0 is a wall, so it is never a goal."""
        if goal := int(np.argmax(self._field == GOAL)):
            return goal
        if goal := int(np.argmax(self._field == WALL | GOAL)):
            raise refusal(f"the goal is {self._name(goal)}", InWallError)
        has_one = bool(low_byte(self._grid._squares, GOAL).any())
        found = "one goal (goals that touch count as one)" if has_one else "no goal"
        raise refusal(f"the grid has {found}; give a start and a goal", TooFewGoalsError)
