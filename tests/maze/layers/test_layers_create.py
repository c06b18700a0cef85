"""The generators, and the families that build on them."""

import random
from collections import Counter
from hashlib import sha256
from itertools import product
from typing import get_args

import numpy as np
import pytest

from maze import Maze, _core, _twin, families, layers
from maze._types import Algorithm
from maze.layers import EMPTY, GOAL, WALL, InvalidSizeError

every_algorithm = pytest.mark.parametrize("algorithm", get_args(Algorithm))
SIZES = [*product(range(1, 8), repeat=2), (1, 40), (40, 1), (23, 31)]


def fingerprint(content):
    return sha256(content).hexdigest()[:12]


def dead_ends(grid):
    cells = product(range(1, grid.rows, 2), range(1, grid.cols, 2))
    return sum(grid.neighbors(cell, WALL).bit_count() == 3 for cell in cells)


@every_algorithm
def test_every_maze_is_a_spanning_tree_with_two_gates(algorithm):
    for (rows, cols), seed in product(SIZES, range(4)):
        grid = layers.create(rows, cols, algorithm, seed=seed)
        squares, counts = np.asarray(grid), grid.to_maze().counts
        assert squares.shape == (2 * rows + 1, 2 * cols + 1)
        assert np.argwhere(squares == GOAL)[:, 0].tolist() == [0, 2 * rows]
        # Connected, and with one passage fewer than it has cells.
        assert (counts.gates, counts.areas, counts.paths, counts.inaccessible) == (2, 1, 1, 0)
        assert np.count_nonzero(squares == EMPTY) == 2 * rows * cols - 1


@every_algorithm
def test_the_back_ends_make_the_same_mazes(algorithm):
    for (rows, cols), (braid, seed) in product(SIZES, [(0, 0), (0.3, 5), (1, 2**64 - 1)]):
        arguments = algorithm, rows, cols, braid, seed
        assert _core.generate(*arguments) == _twin.generate(*arguments), arguments


@pytest.mark.parametrize(
    ("algorithm", "expected"),
    [
        ("backtracker", "e68e20b24149"),
        ("kruskal", "0b0095bd5c9a"),
        ("prim", "93d64eeba224"),
        ("wilson", "37e3e697477e"),
        ("eller", "37a3bf545b20"),
        ("division", "e67174f109e8"),
    ],
)
def test_a_seed_keeps_its_maze_for_ever(backend, algorithm, expected):
    grid = layers.create(9, 13, algorithm, braid=0.25, seed=2019)
    assert fingerprint(grid.pretty().encode()) == expected


@pytest.mark.parametrize(
    ("family", "expected"),
    [
        ("random", "79526edd9e3e"),
        ("perfect", "d924d45e26a7"),
        ("braided", "8758867738dc"),
        ("spiral", "ada9970268e6"),
    ],
)
def test_a_seed_keeps_its_member_of_a_family(backend, family, expected):
    assert fingerprint(families.FAMILIES[family](13, 9, 2019).encode()) == expected


def test_seeds_differ_and_leave_global_state_alone():
    before = random.getstate(), np.random.get_state()[1].tolist(), np.random.get_state()[2]
    pictures = {layers.create(9, 9, seed=seed).pretty() for seed in (None, None, 0, 1, -1)}
    assert len(pictures) == 5
    assert layers.create(9, 9, seed=-1) == layers.create(9, 9, seed=2**64 - 1)
    assert before == (
        random.getstate(),
        np.random.get_state()[1].tolist(),
        np.random.get_state()[2],
    )


@pytest.mark.parametrize(("algorithm", "is_uniform"), [("wilson", True), ("kruskal", False)])
def test_only_wilson_is_uniform_over_the_192_trees_of_3_by_3(algorithm, is_uniform):
    each = 200
    mazes = (layers.create(3, 3, algorithm, seed=seed) for seed in range(192 * each))
    trees = Counter(np.asarray(maze)[1:-1].tobytes() for maze in mazes)
    chi_squared = sum((count - each) ** 2 / each for count in trees.values())
    assert len(trees) == 192
    assert (chi_squared < 257.1) == is_uniform  # the 99.9th percentile at 191 degrees of freedom


@every_algorithm
def test_braiding_only_opens_dead_ends(algorithm):
    perfect, half, whole = (layers.create(20, 20, algorithm, braid=p, seed=3) for p in (0, 0.5, 1))
    assert dead_ends(perfect) > dead_ends(half) > dead_ends(whole) == 0
    assert np.all(np.asarray(whole) <= np.asarray(perfect))
    assert whole.to_maze().counts.gates == 2


@pytest.mark.parametrize("size", [(0, 1), (1, -1), (1, 8192), (10**30, 1)])
def test_an_invalid_size(size):
    with pytest.raises(InvalidSizeError, match="from 1 to 8,191"):
        layers.create(*size)


@pytest.mark.parametrize("options", [{"algorithm": "x"}, {"braid": 1.5}, {"braid": float("nan")}])
def test_an_invalid_option(options):
    with pytest.raises(ValueError, match="but must be"):
        layers.create(2, 2, **options)


@every_algorithm
def test_the_families_are_the_generators(algorithm):
    for family, braid in (families.perfect, 0), (families.braided, 0.5):
        grid = layers.create(4, 6, algorithm, braid=braid, seed=8)
        assert family(7, 5, 8, algorithm=algorithm) == grid.to_maze().to_text()


def test_a_spiral_is_one_corridor():
    for width, height in product(range(2, 9), repeat=2):
        maze = Maze.from_text(families.spiral(width, height, 0))
        assert (maze.counts.gates, len(maze.dead_cells)) == (1, (width - 1) * (height - 1))
        assert dead_ends(layers.Grid.from_maze(maze)) == 1


def test_density_is_the_share_of_links():
    assert families.scattered(5, 4, 1, density=0) == families.empty(5, 4, 1)
    assert families.scattered(5, 4, 1, density=1) == families.full(5, 4, 1)
    digits = "".join(families.scattered(101, 101, 1, density=0.3).split())
    assert sum(int(digit).bit_count() for digit in digits) == pytest.approx(0.3 * 20_200, rel=0.03)
