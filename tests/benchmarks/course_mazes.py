"""The main job on 31×41 mazes: native, fallback and a peer, side by side."""

import argparse
import contextlib
import io
import os
import runpy
import subprocess
import sys
from functools import partial

from maze import Maze, _core, _maze, _twin
from maze.families import perfect, scattered, spiral
from measuring import best_times, memory_backed_folder

MAZES = 200  # too many for the CPU to learn their branches
SLOW_SAMPLE = 10


def report(core, texts):
    _maze.core = core
    return [Maze.from_text(text).report for text in texts]


def whole_job(core, files):
    _maze.core = core
    for file in files:
        Maze(file).display()


def system_calls(files, drawings, is_over):
    """The floor of the whole job: read each file, and write a ready drawing whole."""
    for file, drawing in zip(files, drawings, strict=True):
        source = os.open(file, os.O_RDONLY)
        os.read(source, 1 << 14)
        os.close(source)
        target = file[:-3] + "tex"
        new = os.open(target + ".draft" if is_over else target, os.O_WRONLY | os.O_CREAT)
        os.write(new, drawing)
        os.close(new)
        if is_over:
            os.replace(target + ".draft", target)


def peer_job(peer, files, draw):
    for file in files:
        maze = peer(file)
        maze.analyse()
        if draw:
            maze.display()


def compare(family, texts, peer, folder):
    paths = [folder / f"maze_{number}.txt" for number in range(MAZES)]
    for path, text in zip(paths, texts, strict=True):
        path.write_text(text)
    files = list(map(str, paths))

    def remove_drawings():
        for drawing in folder.glob("*.tex"):
            drawing.unlink()

    def answers(job):
        remove_drawings()
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            job(files)
        return printed.getvalue(), [path.with_suffix(".tex").read_bytes() for path in paths]

    expected = answers(partial(peer_job, peer, draw=True))
    for core in _core, _twin:
        if (
            answers(partial(whole_job, core)) != expected
            or "".join(report(core, texts)) != expected[0]
        ):
            sys.exit(f"{core.__name__} and the peer disagree on a {family} maze")

    def leave_old_drawings():
        for path in paths:
            path.with_suffix(".tex").write_bytes(old_drawing)

    old_drawing = Maze.from_text(spiral(31, 41, 0)).to_tex().encode()
    for work, ours, inputs, prepare in [
        ("report", report, texts, remove_drawings),
        ("new .tex", whole_job, files, remove_drawings),
        ("over .tex", whole_job, files, leave_old_drawings),
    ]:
        rivals = {
            "native": partial(ours, _core, inputs),
            "fallback": partial(ours, _twin, inputs[:SLOW_SAMPLE]),
            "peer": partial(peer_job, peer, files[:SLOW_SAMPLE], draw=ours is whole_job),
        }
        if ours is whole_job:
            is_over = prepare is leave_old_drawings
            rivals["floor"] = partial(system_calls, files, expected[1], is_over)
        with contextlib.redirect_stdout(io.StringIO()):
            best = best_times(rivals, 15, before=prepare)
        native = best["native"] / MAZES * 1e6
        fallback, theirs = (best[name] / SLOW_SAMPLE * 1e6 for name in ("fallback", "peer"))
        floor = f" {best['floor'] / MAZES * 1e6:6.1f} µs" if "floor" in best else ""
        print(
            f"{family:8} {work:10} {native:8.1f} µs {fallback:7.0f} µs {theirs:7.0f} µs"
            f" {theirs / native:8.0f}× {theirs / fallback:8.1f}×{floor}"
        )


def start_up(file):
    codes = "pass", f"from maze import *; Maze({str(file)!r})"
    run = partial(subprocess.run, check=True, stdout=subprocess.DEVNULL)
    rivals = {code: partial(run, [sys.executable, "-c", code]) for code in codes}
    bare, ours = best_times(rivals, 40).values()
    print(f"start-up: {ours * 1e3:.1f} ms against a bare {bare * 1e3:.1f} ms, {ours / bare:.2f}×")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", help="another maze.py, which is run unconfined")
    peer = runpy.run_path(parser.parse_args().peer)["Maze"]
    sys.setrecursionlimit(20_000)  # for the peer
    times = f"{'native':>11} {'fallback':>10} {'peer':>10}"
    print(f"{'':19} {times} {'native':>9} {'fallback':>9} {'floor':>9}")
    with memory_backed_folder() as folder:
        for family, make in ("random", partial(scattered, density=0.5)), ("perfect", perfect):
            compare(family, [make(31, 41, seed) for seed in range(MAZES)], peer, folder)
        start_up(folder / "maze_0.txt")


if __name__ == "__main__":
    main()
