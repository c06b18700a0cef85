"""The report and `to_tex()` on 31×41 mazes, against an earlier build in the same process."""

import argparse
import importlib
import sys
from functools import partial

from maze import Maze
from maze.families import perfect, scattered
from measuring import best_times

MAZES = 200  # too many for the CPU to learn their branches


def maze_class_in(folder):
    for name in list(sys.modules):
        if name.partition(".")[0] in ("maze", "mazemark_common"):
            del sys.modules[name]
    sys.path.insert(0, folder)
    maze = importlib.import_module("maze")
    if not maze.__file__.startswith(folder):
        sys.exit(f"{folder} holds no maze package")
    return maze.Maze


def report(maze_class, texts):
    return [maze_class.from_text(text).report for text in texts]


def draw(mazes):
    for maze in mazes:
        maze.to_tex()


def compare(family, texts, earlier):
    def answers(mazes):
        return [(maze.report, maze.to_tex()) for maze in mazes]

    ours, theirs = (list(map(build.from_text, texts)) for build in (Maze, earlier))
    if answers(ours) != answers(theirs):
        sys.exit(f"the builds disagree on a {family} maze")
    for work, rivals in {
        "report": {"now": partial(report, Maze, texts), "then": partial(report, earlier, texts)},
        "to_tex": {"now": partial(draw, ours), "then": partial(draw, theirs)},
    }.items():
        now, then = (seconds / MAZES * 1e6 for seconds in best_times(rivals, 200).values())
        print(f"{family:8} {work} {now:5.1f} µs against {then:5.1f} µs, {then / now:.2f}× as fast")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", help="the absolute path of the earlier build's site-packages")
    earlier = maze_class_in(parser.parse_args().folder)
    for family, make in ("random", partial(scattered, density=0.5)), ("perfect", perfect):
        compare(family, [make(31, 41, seed) for seed in range(MAZES)], earlier)


if __name__ == "__main__":
    main()
