"""Counts and geometry, on mazes worked out from the definitions."""

from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from maze import Maze
from maze.families import FAMILIES, spiral


@pytest.mark.parametrize(
    ("text", "counts"),
    [
        pytest.param("00\n00", (4, 0, 0, 1, 0, 0), id="no wall"),
        pytest.param("32\n10", (0, 1, 1, 0, 0, 0), id="closed"),
        pytest.param("00\n10", (3, 1, 0, 1, 0, 0), id="three gates are no path"),
        pytest.param("10\n10", (2, 2, 0, 1, 0, 1), id="straight through"),
        pytest.param("02\n10", (2, 1, 0, 1, 0, 1), id="a corner with two gates"),
        pytest.param("22\n10", (1, 1, 0, 1, 1, 0), id="one cell behind one gate"),
        pytest.param("212\n222\n110", (1, 1, 0, 1, 1, 0), id="a tree dies whole"),
        pytest.param("212\n202\n110", (1, 1, 0, 1, 0, 0), id="a loop lives"),
        pytest.param("312\n202\n110", (0, 1, 4, 0, 0, 0), id="a closed loop"),
        pytest.param("222\n110", (2, 1, 0, 2, 2, 0), id="two areas"),
        pytest.param("3112\n2322\n2102\n1110", (0, 2, 9, 0, 0, 0), id="a box in a box"),
    ],
)
def test_counts(backend, text, counts):
    assert Maze.from_text(text).counts == counts


def test_geometry(backend):
    # ╶───────────────╴
    # ╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌╌
    # ┌───┐   ┌───────╴
    # │   │ × │
    # └───┴───┘   ●   ●
    maze = Maze.from_text("11110\n32310\n11000\n")
    assert (maze.width, maze.height) == (5, 3)
    assert maze.counts._asdict() == {
        "gates": 5,
        "walls": 2,
        "inaccessible": 1,
        "areas": 2,
        "cul_de_sacs": 1,
        "paths": 1,
    }
    assert maze.wall_runs == (
        *(((0, 0), (4, 0)), ((0, 1), (1, 1)), ((2, 1), (4, 1)), ((0, 2), (2, 2))),
        *(((0, 1), (0, 2)), ((1, 1), (1, 2)), ((2, 1), (2, 2))),
    )
    assert maze.pillars == ((3, 2), (4, 2))
    assert maze.dead_cells == ((1, 1),)
    assert maze.inaccessible_cells == ((0, 1),)
    assert maze.gates == (
        *(((2, 2), (3, 2)), ((3, 2), (4, 2))),
        *(((0, 0), (0, 1)), ((4, 0), (4, 1)), ((4, 1), (4, 2))),
    )
    assert maze.paths == (((0, 0), (1, 0), (2, 0), (3, 0)),)
    assert maze.wall_sets == (
        ((0, 0), (1, 0), (2, 0), (3, 0), (4, 0)),
        ((0, 1), (1, 1), (2, 1), (3, 1), (4, 1), (0, 2), (1, 2), (2, 2)),
    )
    assert maze.areas == (((0, 0), (1, 0), (2, 0), (3, 0), (1, 1)), ((2, 1), (3, 1)))
    assert maze.cul_de_sacs == (((1, 1),),)


def test_a_path_is_listed_from_gate_to_gate(backend):
    assert Maze.from_text("222\n202\n110").paths == (((0, 0), (0, 1), (1, 1), (1, 0)),)


def test_a_long_corridor_needs_no_recursion(backend):
    maze = Maze.from_text(spiral(200, 150, 0), any_size=True)
    assert maze.counts == (1, 1, 0, 1, 1, 0)
    assert len(maze.dead_cells) == 199 * 149


def transposed(rows):
    return ["".join(column).translate({49: 50, 50: 49}) for column in zip(*rows, strict=True)]


def mirrored(rows):
    def flip(row):
        digits = [*map(int, reversed(row)), 0]
        return "".join(str(own & 2 | after & 1) for own, after in pairwise(digits))

    return [flip(row) for row in rows]


@given(st.sampled_from(list(FAMILIES)), st.integers(2, 41), st.integers(2, 41), st.integers(0, 999))
def test_transposing_or_mirroring_keeps_the_counts(family, width, height, seed):
    rows = FAMILIES[family](width, height, seed).split()
    images = rows, transposed(rows), mirrored(rows), mirrored(transposed(rows))
    assert len({Maze.from_text("\n".join(image), any_size=True).counts for image in images}) == 1
