"""All six counts of a 4,000×4,000 maze, against OpenCV labelling its raster once. Linux only."""

import multiprocessing
import sys
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from maze import Maze
from maze._threads import threads_at_most
from maze.families import perfect, scattered, spiral
from measuring import best_times, memory_backed_folder, memory_status

SMALL, LARGE = 400, 4_000


def counts(text, threads=None):
    with threads_at_most(threads):
        return Maze.from_text(text, any_size=True).counts


def label(raster):
    return cv2.connectedComponents(raster, connectivity=4)[1]


def open_squares(text, side):
    digits = np.frombuffer(text.encode(), np.uint8).reshape(side, side + 1)[:, :side]
    raster = np.zeros((2 * side - 1, 2 * side - 1), np.uint8)
    raster[1::2, 1::2] = True
    raster[::2, 1::2] = digits[:, :-1] & 1 == 0
    raster[1::2, ::2] = digits[:-1] & 2 == 0
    return raster


def check(found, raster):
    labels = label(raster)
    border = np.concatenate([labels[0], labels[-1], labels[:, 0], labels[:, -1]])
    areas = np.unique(border[border > 0])
    inaccessible = np.isin(labels[1::2, 1::2], areas, invert=True).sum()
    expected = np.count_nonzero(border), len(areas), inaccessible
    if (found.gates, found.areas, found.inaccessible) != expected:
        sys.exit("OpenCV disagrees")


def extra_memory(path):
    Path("/proc/self/clear_refs").write_text("5")  # forgets the peak so far
    before = memory_status("VmRSS")
    Maze(path, quiet=True, any_size=True)
    return memory_status("VmHWM") - before


def main():
    cv2.setNumThreads(2)
    for family, make in {
        "random": partial(scattered, density=0.5),
        "perfect": perfect,
        "spiral": spiral,
    }.items():
        small, large = make(SMALL, SMALL, 1), make(LARGE, LARGE, 1)
        raster = open_squares(large, LARGE)
        check(counts(large), raster)
        rivals = {
            "small": lambda small=small: [counts(small, 1) for _ in range(20)],
            "one core": partial(counts, large, 1),
            "two cores": partial(counts, large, 2),
            "opencv": partial(label, raster),
        }
        best = best_times(rivals, 15)
        with memory_backed_folder() as folder, multiprocessing.get_context("spawn").Pool(1) as new:
            (folder / "maze.txt").write_text(large)
            memory = new.apply(extra_memory, (folder / "maze.txt",))
        one, two, opencv = best["one core"], best["two cores"], best["opencv"]
        growth = one / LARGE**2 / (best["small"] / 20 / SMALL**2)
        print(
            f"{family:8} {two * 1e3:.0f} ms on two cores, {opencv / two:.2f}× as fast as OpenCV"
            f" ({opencv * 1e3:.0f} ms) and {one / two:.2f}× as one core ({one * 1e3:.0f} ms),"
            f" where a cell takes {growth:.2f}× its time at {SMALL}×{SMALL};"
            f" {memory / LARGE**2:.1f} bytes a cell"
        )


if __name__ == "__main__":
    main()
