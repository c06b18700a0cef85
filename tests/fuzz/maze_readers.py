"""Fuzzes one of the maze readers with atheris.

They are digits, layers, art, movingai, characters and picture. The last two start from the telling
of formats by content.

    python tests/fuzz/maze_readers.py digits -max_total_time=600

atheris keeps each array that a comparison makes, so `picture` also needs `-rss_limit_mb=8192`.

Only MazeError may come out, the two back ends must agree, and whatever is accepted must survive a
round trip.
"""

import sys
from functools import partial
from io import BytesIO
from pathlib import Path

import atheris
import numpy as np
import PIL.PngImagePlugin  # noqa: F401 (loaded first, so that it is not instrumented)
from _fuzzing import fuzz

sys.path.insert(0, str(Path(__file__).parents[1] / "support"))

from pictures import as_lines, saved, with_margin

with atheris.instrument_imports(include=["maze"]):
    from maze import Maze, MazeError, _core, _maze, _twin, families, layers
    from maze.layers import _solve, _squares
    from maze.layers._formats import lattice, pixels
    from maze.layers._loading import decode, readings
    from maze.layers._saving import encode

SPACES = ["\r\n", "\r", "\n\n", "\t", "\x0b", "\x1c", "\x85", "\xa0", "\u2028", "\u3000", "\ufeff"]
WORDS = ["0 0\n", "1 1\n", "3 0\n", "o---", "+--", "| S ", " G |", "height 1\n", "width 1\n", "█"]


def outcome(job):
    """What `job` gives, or its error's words."""
    try:
        return job()
    except MazeError as error:
        words = str(error), error.reason
    assert words[1].isprintable()
    assert words[1]
    return words


def on_both_back_ends(module, job):
    outcomes = []
    for module.core in (_twin, _core):
        outcomes.append(outcome(job))
    assert outcomes[0] == outcomes[1]


def fuzz_digits(content):
    def observe(any_size):
        maze = Maze.from_text(content, any_size=any_size)
        assert Maze.from_text(maze.to_text(), any_size=any_size) == maze
        return maze.counts, maze.to_tex(), maze.paths, maze.inaccessible_cells

    on_both_back_ends(_maze, lambda: observe(any_size=len(content) % 2 == 1))


def fuzz_grid(form, content):
    grid = outcome(lambda: decode(BytesIO(content), form))
    if not isinstance(grid, layers.Grid):
        return
    if not isinstance(saved := outcome(lambda: encode(grid, form)), bytes):
        return  # a format refuses a grid that it would not read back
    again = decode(BytesIO(saved), form)
    if form == "art":  # which reads a mark in a wall's place, but writes only those in cells
        assert again.extract(layers.WALL_BIT) == grid.extract(layers.WALL_BIT)
        assert np.array_equal(np.asarray(again)[1::2, 1::2], np.asarray(grid)[1::2, 1::2])
    else:
        assert again == grid
    if np.asarray(grid).size <= 400:
        assert grid.pretty() == grid.pretty(grid.string_at_utf8)
        on_both_back_ends(_solve, lambda: layers.solve(grid))
        on_both_back_ends(_maze, lambda: grid.to_maze().counts)


def fuzz_any_format(content):
    wall = ("black" if content[:1] > b"~" else "#") if len(content) % 7 == 0 else None
    grids = outcome(lambda: [each.grid for each in readings(BytesIO(content), None, wall=wall)])
    for grid in grids if isinstance(grids, list) else []:
        outcome(partial(layers.solve, grid))
        outcome(grid.to_maze)


def fuzz_picture(content):
    """A damaged file seldom gets as far as its grid, so the content also serves as pixels."""
    fuzz_any_format(content)
    if len(content) > 8 and content[0] % 2:
        width = content[1] % 12 + 1
        bits = np.unpackbits(np.frombuffer(content[2 : 2 + 3 * width], np.uint8))
        walls = bits[: len(bits) // width * width].reshape(-1, width) == 1
        for axis in 0, 1:
            walls = walls.repeat(
                np.resize(np.frombuffer(content[-7:], np.uint8) % 9, walls.shape[axis]), axis
            )
        if found := lattice.reduced(walls):
            assert found.walls.size


def pictures():
    walls = np.asarray(layers.create(3, 4, seed=1)) == layers.WALL
    image = with_margin(as_lines(walls, 2, 5), 2)
    kinds = "png", "gif", "bmp", "jpeg", "tiff", "webp", "ppm", "tga", "pcx"
    return [saved(image, kind) for kind in kinds] + [saved(image.convert("1"), "xbm")]


def samples(form):
    if form == "picture":
        return pictures()
    if form == "characters":
        grid = layers.create(3, 4, seed=1)
        texts = [encode(grid, each) for each in ("characters", "matrix", "digits", "art", "layers")]
        return [*texts, b"3\n[[1, 0.0, 1],\n [1, S, 1],\n [1, E, 1]]", b"3 5\n#####\n#S.E#\n#####"]
    if form == "digits":
        all_families = families.FAMILIES.values()
        return [
            family(side + 1, side, side).encode() for family in all_families for side in (2, 4, 9)
        ]
    grids = [layers.solve(layers.create(side, 2, braid=0.5, seed=side)) for side in (1, 2, 4)]
    for grid in grids[1:]:
        grid[1, 1] = grid[3, 3] = layers.GOAL
    extra = [b"+--+--+\n|S    |\n+  +  +\n\n+--+  +\n", b"0 0\n1 1\n#\n" + b"1 1\n\n" * 30]
    return [encode(grid, form) for grid in grids] + extra


def main():
    form = sys.argv[1]
    # A short header can ask for a gigabyte. With a lower limit both sides of it are quick to reach.
    _squares.LARGEST_SIDE = 99
    pixels.MOST_PIXELS = 5_000
    targets = {"digits": fuzz_digits, "characters": fuzz_any_format, "picture": fuzz_picture}
    fuzz(targets.get(form) or partial(fuzz_grid, form), samples(form), SPACES + WORDS)


if __name__ == "__main__":
    main()
