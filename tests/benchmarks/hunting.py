"""A hunt of right code, in streaks and with a fork for each test. Linux only."""

import argparse
import re
import time
from itertools import islice
from pathlib import Path
from unittest.mock import patch

from click.testing import CliRunner

import measuring  # noqa: F401 - it refuses to time the pure-Python twin
from mazemark._cli import main as mazemark
from mazemark._hunt.search import inputs
from mazemark.assignment import load

OURS = Path(__file__).parents[2] / "docs/examples/cohort/z5001/maze.py"


def hunt(file, *options):
    """How many inputs it tried, and in how many seconds."""
    start = time.perf_counter()
    output = CliRunner().invoke(mazemark, ["hunt", str(file), *options]).stdout
    tried = re.search(r"found in ([\d,]+) inputs", output)[1]
    return int(tried.replace(",", "")), time.perf_counter() - start


def coverage(tried):
    shapes = [(len(set(map(len, rows))), len(rows[0]), len(rows), tuple(rows)) for rows in tried]
    small = {rows for kinds, w, h, rows in shapes if kinds == 1 and is_small_maze(w, h, rows)}
    largest = sum((width, height) == (31, 41) for _, width, height, _ in shapes)
    return f"{len(small):,} of the 4,368 mazes up to 3×3, and {largest} of 31×41"


def is_small_maze(width, height, rows):
    is_closed = all(row[-1] in "02" for row in rows) and set(rows[-1]) <= set("01")
    return {width, height} <= {2, 3} and set("".join(rows)) <= set("0123") and is_closed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="*", default=[OURS])
    for file in parser.parse_args().files:
        tried, _ = hunt(file)
        texts = islice(inputs(load("maze"), 0, None), tried)
        print(f"{file}: {tried:,} inputs in 8 s: {coverage(t.split() for t in texts if t.split())}")
        _, in_streaks = hunt(file, "--count", "600")
        with patch("mazemark._core.streaks.ARE_POSSIBLE", False):
            _, in_forks = hunt(file, "--count", "600")
        print(f"  600 inputs: {in_streaks:.1f} s, {in_forks / in_streaks:.1f}× sooner than forks")


if __name__ == "__main__":
    main()
