"""Fuzzes one of the maze readers with atheris: digits, layers, art or movingai.

    python tests/fuzz/maze_readers.py digits -max_total_time=600

Only MazeError may come out, the two back ends must agree, and whatever is accepted must survive a
round trip.
"""

import sys
import tempfile
from functools import partial
from io import BytesIO
from pathlib import Path

import atheris
import numpy as np
import PIL.PngImagePlugin  # noqa: F401 (loaded first, so that it is not instrumented)

with atheris.instrument_imports(include=["maze"]):
    from maze import Maze, MazeError, _core, _maze, _twin, families, layers
    from maze.layers import _solve, _squares
    from maze.layers._loading import decode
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
    assert decode(BytesIO(encode(grid, form)), form) == grid
    if np.asarray(grid).size <= 400:
        assert grid.pretty() == grid.pretty(grid.string_at_utf8)
        on_both_back_ends(_solve, lambda: layers.solve(grid))
        on_both_back_ends(_maze, lambda: grid.to_maze().counts)


def samples(form):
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
    corpus = Path(tempfile.mkdtemp(prefix="maze-corpus-"))
    for number, sample in enumerate(samples(form)):
        (corpus / str(number)).write_bytes(sample)
    words = corpus.with_suffix(".dict")
    escaped = ("".join(f"\\x{byte:02x}" for byte in word.encode()) for word in SPACES + WORDS)
    words.write_text("".join(f'"{word}"\n' for word in escaped))
    options = [f"-dict={words}", "-timeout=20", f"-artifact_prefix={corpus}-", *sys.argv[2:]]
    target = fuzz_digits if form == "digits" else partial(fuzz_grid, form)
    atheris.Setup([sys.argv[0], *options, str(corpus)], lambda content: target(content))
    atheris.Fuzz()


if __name__ == "__main__":
    main()
