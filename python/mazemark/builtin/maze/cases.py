"""Inputs for the maze assignment: the built-in test cases, and the inputs that a hunt tries."""

from collections.abc import Callable, Iterator
from itertools import count, cycle
from random import Random

from maze import Maze, MazeError
from maze.families import FAMILIES, braided, empty, every_maze, full, perfect, scattered, spiral

_WIDEST, _TALLEST = 31, 41
Family = Callable[[int, int, int], str]


def as_maze(text: str) -> Maze | None:
    try:
        return Maze.from_text(text)
    except MazeError:
        return None


def _draw(rng: Random, family: Family, least: int, most: int) -> str:
    return family(rng.randint(least, most), rng.randint(least, most), rng.getrandbits(32))


def _spaced(rng: Random, text: str) -> str:
    """Return the same maze with random spaces, and with lines that are empty or only spaces."""

    def gap() -> str:
        return " " * rng.randrange(3)

    rows = (" " + "".join(digit + gap() for digit in row) for row in text.split())
    return "\n" + "".join(f"{row}\n{gap()}\n" for row in rows) + "  \n"


def _put(text: str, x: int, y: int, digit: str) -> str:
    rows = [list(row) for row in text.split()]
    rows[y][x] = digit
    return "".join("".join(row) + "\n" for row in rows)


def invalid(rng: Random) -> dict[str, str]:
    """Return named inputs that, between them, break each rule in each possible way."""
    width, height, seed = rng.randint(4, 6), rng.randint(4, 6), rng.getrandbits(32)
    good = scattered(width, height, seed)
    x, y = rng.randrange(1, width - 1), rng.randrange(1, height - 1)
    return {
        "blank": "\n  \n",
        "one_row": good.split()[-1] + "\n",
        "one_column": "".join(row[-1] + "\n" for row in good.split()),
        "digit_4": _put(good, x, y, "4"),
        "letter": _put(good, x, y, rng.choice("aOx-.,")),
        "short_row": _put(good, x, y, ""),
        "long_last_row": _put(good, x, -1, "00"),
        "too_wide": scattered(_WIDEST + 1, 3, seed),
        "too_tall": scattered(3, _TALLEST + 1, seed),
        "both_kinds": _put(_put(good, -1, 0, "1"), x, -1, "7"),
        "row_ends_in_1": _put(good, -1, y, "1"),
        "row_ends_in_3": _put(good, -1, 0, "3"),
        "last_row_ends_in_1": _put(good, -1, -1, "1"),
        "last_row_has_2": _put(good, x, -1, "2"),
        "last_row_has_3": _put(good, 0, -1, "3"),
    }


def _living_cells(maze: Maze) -> int:
    return (maze.width - 1) * (maze.height - 1) - maze.counts.inaccessible - len(maze.dead_cells)


def _is_tree(maze: Maze) -> bool:
    """Return whether the maze is a single area with no loop.

    Each gate then separates two sets of walls, and there are no other sets.
    """
    gates, walls, inaccessible, areas, _, _ = maze.counts
    return (areas, inaccessible, walls, maze.pillars) == (1, 0, gates, ())


def _dense(width: int, height: int, seed: int) -> str:
    return scattered(width, height, seed, density=0.7)


def _crosses_gates_on_all_sides(maze: Maze) -> bool:
    drawing = maze.to_tex()
    beyond = "(-0.5,", ",-0.5)", f"({maze.width - 0.5},", f",{maze.height - 0.5})"
    return all(place in drawing for place in beyond)


# These cases cover every form of every sentence, and the shapes that students get wrong.
_SMALL: dict[str, tuple[Family, int, int, Callable[[Maze], bool]]] = {
    "three_gates": (scattered, 2, 2, lambda m: m.counts.gates == 3),
    "straight": (scattered, 2, 2, lambda m: m.counts.walls == 2),
    "no_wall": (empty, 3, 5, lambda m: True),
    "no_gate": (_dense, 3, 4, lambda m: m.counts.gates == 0 and m.counts.walls == 1),
    "dead_tree": (_dense, 3, 4, lambda m: m.counts == (1, 1, 1, 1, 1, 0) and len(m.dead_cells) > 2),
    "loop": (_dense, 4, 4, lambda m: m.counts.gates == 1 and _living_cells(m) > 4),
    "fork": (scattered, 3, 4, lambda m: m.counts.gates == 3 and _is_tree(m) and m.width == 4),
    "braided": (braided, 6, 9, lambda m: m.counts.paths == 0),
    "one_path": (perfect, 5, 8, lambda m: m.counts.cul_de_sacs > 1),
    "corner": (scattered, 4, 6, lambda m: any(len(path) == 1 for path in m.paths)),
    "plenty": (
        _dense,
        11,
        13,
        lambda m: min(m.counts) > 1 and len(m.pillars) > 1 and _crosses_gates_on_all_sides(m),
    ),
}


def built_in(seed: int) -> dict[str, str]:
    """Return the test cases by name.

    Small mazes come first, so that a slow submission runs them before its time limit is reduced.
    """
    rng = Random(seed)
    cases = invalid(rng)
    for name, (family, least, most, fits) in _SMALL.items():
        drawn = (_draw(rng, family, least, most) for _ in count())
        cases[name] = next(text for text in drawn if fits(Maze.from_text(text)))
    for name in "one_path", "plenty":
        cases[name] = _spaced(rng, cases[name])
    return cases | {
        "flat": scattered(_WIDEST, 2, rng.getrandbits(32), density=0.5),
        "thin": scattered(2, _TALLEST, rng.getrandbits(32), density=0.5),
        "largest_random": scattered(_WIDEST, _TALLEST, rng.getrandbits(32), density=0.5),
        "largest_spiral": spiral(_WIDEST, _TALLEST, 0),
    }


def hunting_ground(seed: int) -> Iterator[str]:
    for size in (2, 2), (3, 2), (2, 3):
        yield from every_maze(*size)
    rng = Random(seed)
    faulty = (text for _ in count() for text in invalid(rng).values())
    largest = cycle(FAMILIES.values())
    for most in cycle([4, 5, 5, 8, 12]):
        # Most logic errors show up on a small random maze, so those are tried most often.
        for family in *[scattered, _dense] * 4, perfect, braided, spiral, rng.choice([empty, full]):
            yield _draw(rng, family, 3, most)
        yield _spaced(rng, _draw(rng, scattered, 2, most))
        yield next(largest)(_WIDEST, _TALLEST, rng.getrandbits(32))
        yield from (next(faulty) for _ in range(3))


def sweep(seed: int) -> Iterator[str]:
    """Return every 3×3 maze, shuffled so that code too slow to run them all gets a fair sample."""
    mazes = list(every_maze(3, 3))
    Random(seed).shuffle(mazes)
    return iter(mazes)
