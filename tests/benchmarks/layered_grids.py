"""Times the generators against mazelib, and the solver against SciPy.

    python tests/benchmarks/layered_grids.py
    python tests/benchmarks/layered_grids.py --movingai

Each time is the best of a few runs, and each answer is checked. With --movingai it checks all the
published path lengths in ../shared/data instead. The exit status is 1 if a target is missed.
"""

import argparse
import sys
from functools import partial
from pathlib import Path
from time import perf_counter
from typing import get_args

import numpy as np
from mazelib.generate.BacktrackingGenerator import BacktrackingGenerator
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order

import measuring  # noqa: F401 - it refuses to time the pure-Python twin
from maze import layers
from maze._types import Algorithm, Style

MOVINGAI = Path(__file__).parents[3] / "shared" / "data" / "movingai" / "maze512-1-0.map"


def best(job, runs):
    """The least time, and the answer."""
    times = []
    for _ in range(runs):
        start = perf_counter()
        answer = job()
        times.append(perf_counter() - start)
    return min(times), answer


def show(work, seconds, remark=""):
    print(f"{work:48} {seconds * 1000:10.3f} ms  {remark}")


def scipy_path(walls, start, goal):
    """Builds the graph of open squares, searches it, and returns the numbers of the path's."""
    is_open = ~walls
    numbers = (np.cumsum(is_open, dtype=np.int32) - 1).reshape(walls.shape)
    across, down = is_open[:, :-1] & is_open[:, 1:], is_open[:-1] & is_open[1:]
    tails = np.concatenate([numbers[:, :-1][across], numbers[:-1][down]])
    heads = np.concatenate([numbers[:, 1:][across], numbers[1:][down]])
    graph = csr_array((np.ones(len(tails)), (tails, heads)), shape=(numbers[-1, -1] + 1,) * 2)
    _, came_from = breadth_first_order(graph, numbers[start], directed=False)
    path = [numbers[goal]]
    while (earlier := came_from.item(path[-1])) >= 0:
        path.append(earlier)
    return path[::-1]


def creating():
    theirs, walls = best(BacktrackingGenerator(100, 100).generate, 5)
    assert np.count_nonzero(walls == 0) == 2 * 100 * 100 - 1
    show("mazelib's backtracker, 100×100 cells", theirs)
    for algorithm in get_args(Algorithm):
        times = {}
        for side, runs in ((100, 100), (2000, 7)):
            # New seeds, or the processor would learn a small maze's branches by heart.
            seeds = iter(range(runs))
            create = partial(layers.create, side, side, algorithm)
            times[side], grid = best(lambda c=create, s=seeds: c(seed=next(s)), runs)
            assert np.count_nonzero(np.asarray(grid) == layers.EMPTY) == 2 * side * side - 1
        ratio, growth = theirs / times[100], times[2000] / times[100] / 400
        is_backtracker = algorithm == "backtracker"
        show(f"{algorithm}, 100×100", times[100], f"{ratio:.0f}× mazelib" * is_backtracker)
        show(f"{algorithm}, 2,000×2,000", times[2000], f"{growth:.2f}× the time for each cell")
        if is_backtracker:
            yield ratio >= 200
        yield growth <= 3


def solving():
    for algorithm, braid in (("backtracker", 0), ("backtracker", 0.5), ("kruskal", 0)):
        grid = layers.create(1000, 1000, algorithm, braid=braid, seed=1)
        squares = np.asarray(grid)
        start, goal = map(tuple, np.argwhere(squares == layers.GOAL))
        theirs, expected = best(partial(scipy_path, squares == layers.WALL, start, goal), 5)
        marking, solved = best(partial(layers.solve, grid), 7)
        listing, path = best(partial(layers.shortest_path, grid, start, goal), 7)
        assert np.count_nonzero(np.asarray(solved) & layers.SOLUTION) == len(path) == len(expected)
        show(f"SciPy, 1,000×1,000, {algorithm}, braid {braid}", theirs, f"{len(path):,} squares")
        show("  solve", marking, f"{theirs / marking:.1f}× SciPy")
        show("  shortest_path", listing, f"{theirs / listing:.1f}× SciPy")
        yield theirs / marking >= 3
    for style in get_args(Style):
        show(f"pretty, 1,000×1,000, {style}", best(partial(solved.pretty, style=style), 3)[0])


def published_lengths():
    grid = layers.load(MOVINGAI)
    scenarios = MOVINGAI.with_suffix(".map.scen").read_text().splitlines()[1:]
    right, began = 0, perf_counter()
    for scenario in scenarios:
        x, y, goal_x, goal_y, length = map(int, scenario.split()[4:])
        right += len(layers.shortest_path(grid, (y, x), (goal_y, goal_x))) - 1 == length
    print(f"{right:,} of {len(scenarios):,} lengths are right, in {perf_counter() - began:.1f} s")
    return right == len(scenarios)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--movingai", action="store_true")
    met = [published_lengths()] if parser.parse_args().movingai else [*creating(), *solving()]
    return not all(met)


if __name__ == "__main__":
    sys.exit(main())
