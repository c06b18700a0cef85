"""The solver."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from maze import _core, _twin, layers
from maze.layers import (
    DIRECTIONS,
    GOAL,
    SOLUTION,
    VISITED,
    WALL,
    Grid,
    InWallError,
    NoPathError,
    TooFewGoalsError,
    shortest_path,
)

FIELDS = arrays(
    np.uint8,
    array_shapes(min_dims=2, max_dims=2, max_side=9),
    elements=st.sampled_from([0, 0, 0, 0, 0, WALL, WALL, GOAL, GOAL, WALL | GOAL]),
    fill=st.nothing(),
)


def drawn(*rows):
    flags = {" ": 0, "#": WALL, "G": GOAL, "X": WALL | GOAL}
    return Grid.from_array([[flags[symbol] for symbol in row] for row in rows])


def ends(grid, **given):
    path = shortest_path(grid, **given)
    return path[0], path[-1]


def distances(is_open, start):
    """By relaxing every square until nothing changes."""
    far = np.full(np.add(is_open.shape, 2), np.inf)
    inner = far[1:-1, 1:-1]
    inner[start] = 0
    for _ in range(is_open.size):
        nearest = np.min([far[:-2, 1:-1], far[2:, 1:-1], far[1:-1, :-2], far[1:-1, 2:]], axis=0)
        np.minimum(inner, nearest + 1, out=inner, where=is_open)
    return inner


@given(FIELDS, st.data())
def test_the_path_is_a_shortest_one(field, data):
    squares = st.tuples(*(st.integers(0, side - 1) for side in field.shape))
    start, goal = data.draw(squares), data.draw(squares)
    field[start] = field[goal] = 0
    grid, distance = Grid.from_array(field), distances(field & WALL == 0, start)[goal]
    if distance == np.inf:
        with pytest.raises(NoPathError):
            shortest_path(grid, start, goal)
        return
    path = shortest_path(grid, start, goal)
    assert (path[0], path[-1], len(path) - 1) == (start, goal, distance)
    assert all(any(a + step == b for step in DIRECTIONS) for a, b in pairwise(path))
    assert not any(grid.is_set(square, WALL) for square in path)


@given(FIELDS)
def test_the_back_ends_agree(field):
    ringed = np.pad(field, 1, constant_values=WALL)
    for first in np.flatnonzero(ringed == GOAL)[:4]:
        arguments = ringed.tobytes(), ringed.shape[1], int(first)
        joined = _core.join_goals(*arguments)
        assert joined == _twin.join_goals(*arguments)
        assert _core.search(joined, ringed.shape[1]) == _twin.search(joined, ringed.shape[1])


def test_solving_marks_a_copy_afresh(backend):
    grid = drawn("#G###", "    #", "#G# #", "### #")
    grid[3, 3] = SOLUTION | VISITED | 1 << 20
    before = Grid.from_array(grid)
    solved = layers.solve(grid)
    assert grid == before
    assert solved.pretty(style="ascii") == "+@--+\n.*..|\n|@| |\n+-+?|\n"
    assert (solved[0, 1], solved[3, 3]) == (GOAL | SOLUTION | VISITED, 1 << 20)


def test_goals_that_touch_are_one(backend):
    assert ends(drawn("GGG", "G  ", "   ", "  G")) == ((0, 2), (3, 2))


def test_goals_in_neighbouring_cells_are_one_unless_a_wall_parts_them(backend):
    assert ends(drawn("#########", "#G G   G#", "#########")) == ((1, 3), (1, 7))
    parted = drawn("#####", "#G#G#", "# # #", "#   #", "#####")
    assert len(shortest_path(parted)) == 7


def test_the_gates_of_one_cell_are_two_goals(backend):
    assert shortest_path(layers.create(1, 1)) == [(0, 1), (1, 1), (2, 1)]
    assert shortest_path(drawn("#G#", "G #", "###")) == [(0, 1), (1, 1), (1, 0)]


def test_from_the_first_goal_to_the_nearest_other(backend):
    assert ends(drawn("G     G", "       ", "  G    ")) == ((0, 0), (2, 2))


def test_one_end_given(backend):
    grid = drawn("GG     G")
    assert ends(grid, start=(0, 5)) == ((0, 5), (0, 7))
    assert ends(grid, start=(0, 0)) == ((0, 0), (0, 7))
    assert ends(grid, goal=(0, 5)) == ((0, 1), (0, 5))
    assert ends(grid, goal=(0, 0)) == ((0, 7), (0, 0))
    assert shortest_path(grid, (0, 3), (0, 3)) == [(0, 3)]


@pytest.mark.parametrize(
    ("row", "given", "error", "reason"),
    [
        ("G#G", {}, NoPathError, "walls separate square (0, 0) from any other goal"),
        ("G# ", {"goal": (0, 2)}, NoPathError, "walls separate square (0, 0) from square (0, 2)"),
        ("G#G", {"start": (0, 1)}, InWallError, "the start is square (0, 1)"),
        ("G#G", {"goal": (0, 1)}, InWallError, "the goal is square (0, 1)"),
        ("G X", {}, InWallError, "the goal is square (0, 2)"),
        ("   ", {}, TooFewGoalsError, "the grid has no goal"),
        ("", {}, TooFewGoalsError, "the grid has no goal"),
        ("GG ", {}, TooFewGoalsError, "the grid has one goal"),
        ("G  ", {"start": (0, 0)}, TooFewGoalsError, "the grid has one goal"),
    ],
)
def test_each_failure_has_its_error(backend, row, given, error, reason):
    with pytest.raises(error) as caught:
        layers.solve(drawn(row), **given)
    assert caught.value.reason.startswith(reason)


def test_an_end_outside_the_grid():
    with pytest.raises(IndexError):
        shortest_path(Grid(2, 2), (0, 0), (-1, 0))
