"""A saved maze keeps its size and its start, or is not saved."""

from io import BytesIO

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

from maze import Maze, MazeError, families, layers
from maze._cli import main
from maze.layers import GOAL, WALL, Grid
from maze.layers._loading import decode
from maze.layers._saving import encode

SQUARES = arrays(np.uint32, array_shapes(min_dims=2, max_dims=2), elements=st.integers(0, 2))
MAZES = st.builds(families.scattered, st.integers(2, 5), st.integers(2, 5), st.integers(0, 999))


def read(content, form=None):
    return decode(BytesIO(content.encode() if isinstance(content, str) else content), form)


def corridor(row):
    wall = "#" * len(row)
    return f"{wall}\n{row}\n{wall}\n"


def ends(grid):
    path = layers.shortest_path(grid)
    return path[0], path[-1]


def test_open_edges_are_saved_as_dots():
    grid = read("type octile\nheight 3\nwidth 4\nmap\n....\n.@@.\n....\n")
    assert encode(grid, "characters") == b"....\n.##.\n....\n"
    assert read(encode(grid, "characters")).extract(layers.WALL_BIT) == grid


def test_an_open_border_of_gates_needs_no_marks():
    text = b"S...\n.##.\n....\n"
    assert encode(read(text), "characters") == text


@given(SQUARES, st.data())
def test_a_grid_with_a_wall_reads_back_from_characters(squares, data):
    squares[data.draw(st.sampled_from(list(np.ndindex(squares.shape))))] = WALL
    start = data.draw(st.sampled_from([None, *map(tuple, np.argwhere(squares == GOAL).tolist())]))
    try:
        text = encode(Grid._around(squares, start), "characters")
    except MazeError:
        assert np.count_nonzero(squares == GOAL) > 2  # spare marks can look like a title
        return
    again = decode(BytesIO(text), "characters", wall="#")
    assert np.array_equal(np.asarray(again) & WALL, squares & WALL)
    assert np.asarray(again)[squares == GOAL].all()
    assert again._start == start


@pytest.mark.parametrize(
    ("grid", "cause"),
    [
        (Grid(2, 3), "no square is '#'"),
        (
            Grid.from_array(np.repeat(layers.create(3, 3, seed=1), 2, axis=1)),
            "as 7×7 squares, not 7×14",
        ),
        (
            Grid._around(np.array([[2, 2, 2], [1, 2, 0], [2, 2, 0]], np.uint32), (2, 0)),
            "lose goals",
        ),
    ],
)
def test_a_grid_that_would_not_read_back_is_not_saved(grid, cause):
    with pytest.raises(MazeError) as caught:
        encode(grid, "characters")
    assert cause in caught.value.reason


@pytest.mark.parametrize("form", ["characters", "art"])
def test_the_start_is_saved(form):
    grid = read(corridor("#E   E   S#"))
    assert ends(read(encode(grid, form))) == ends(grid) == ((1, 9), (1, 5))
    grid[1, 9] = layers.EMPTY
    assert b"S" not in encode(grid, form)


@given(MAZES, st.data())
def test_art_keeps_a_start_and_goals_in_cells_and_gates(text, data):
    squares = np.asarray(Grid.from_maze(Maze.from_text(text)))
    places = st.sampled_from(list(map(tuple, np.argwhere(squares != WALL).tolist())))
    start = data.draw(places)
    squares[start] = squares[1, 1] = GOAL
    again = read(encode(Grid._around(squares, start), "art"), "art")
    assert np.array_equal(again, squares)
    assert again._start == start


@pytest.mark.parametrize("row", ["#E   E   S#", "#E     S E#", "#E   E#S  #"])
def test_layers_refuses_to_lose_a_start_that_decides_the_path(row):
    run = CliRunner().invoke(main, ["convert", "-", "-"], input=corridor(row))
    assert (run.exit_code, run.stdout) == (1, "")
    assert f"cannot record that square (1, {row.index('S')}) is the start" in run.stderr


@pytest.mark.parametrize("row", ["#E   S#", "#S   E     E#", "#E   S     E#", "#EE   S#"])
def test_layers_takes_a_maze_whose_path_keeps_its_ends(row):
    grid = read(corridor(row))
    assert set(ends(read(encode(grid, "layers")))) == set(ends(grid))


def test_layers_takes_a_solved_maze():
    solved = layers.solve(read(corridor("#E   E   S#")))
    assert read(encode(solved, "layers")) == solved


def test_s_is_the_start_in_art_whose_other_marks_are_g():
    art = """\
o---o---o---o---o
| G       G     |
o   o   o   o   o
| S             |
o---o---o---o---o
"""
    assert ends(read(art)) == ((3, 1), (1, 1))
    assert encode(read(art), "art").decode() == art
