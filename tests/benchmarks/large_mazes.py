"""All six counts of a 4,000×4,000 maze, against SciPy labelling its raster once. Linux only."""

import multiprocessing
import sys
from functools import partial
from pathlib import Path

import numpy as np
from scipy import ndimage

from maze import Maze
from maze.families import perfect, scattered, spiral
from measuring import best_times, memory_backed_folder, memory_status

SMALL, LARGE = 400, 4_000


def counts(text):
    return Maze.from_text(text, any_size=True).counts


def open_squares(text, side):
    digits = np.frombuffer(text.encode(), np.uint8).reshape(side, side + 1)[:, :side]
    raster = np.zeros((2 * side - 1, 2 * side - 1), bool)
    raster[1::2, 1::2] = True
    raster[::2, 1::2] = digits[:, :-1] & 1 == 0
    raster[1::2, ::2] = digits[:-1] & 2 == 0
    return raster


def check(found, raster):
    labels, _ = ndimage.label(raster)
    border = np.concatenate([labels[0], labels[-1], labels[:, 0], labels[:, -1]])
    areas = np.unique(border[border > 0])
    inaccessible = np.isin(labels[1::2, 1::2], areas, invert=True).sum()
    expected = np.count_nonzero(border), len(areas), inaccessible
    if (found.gates, found.areas, found.inaccessible) != expected:
        sys.exit("SciPy disagrees")


def extra_memory(path):
    Path("/proc/self/clear_refs").write_text("5")  # forgets the peak so far
    before = memory_status("VmRSS")
    Maze(path, quiet=True, any_size=True)
    return memory_status("VmHWM") - before


def main():
    for family, make in {
        "random": partial(scattered, density=0.5),
        "perfect": perfect,
        "spiral": spiral,
    }.items():
        small, large = make(SMALL, SMALL, 1), make(LARGE, LARGE, 1)
        raster = open_squares(large, LARGE)
        check(counts(large), raster)
        rivals = {
            "small": lambda small=small: [counts(small) for _ in range(20)],
            "large": partial(counts, large),
            "scipy": partial(ndimage.label, raster),
        }
        best = best_times(rivals, 5)
        with memory_backed_folder() as folder, multiprocessing.get_context("spawn").Pool(1) as new:
            (folder / "maze.txt").write_text(large)
            memory = new.apply(extra_memory, (folder / "maze.txt",))
        cell, small_cell = best["large"] / LARGE**2, best["small"] / 20 / SMALL**2
        print(
            f"{family:8} {best['large']:.2f} s, {best['large'] / best['scipy']:.2f}× SciPy's time;"
            f" {cell * 1e9:.1f} ns a cell, {cell / small_cell:.2f}× that at {SMALL}×{SMALL};"
            f" {memory / LARGE**2:.1f} bytes a cell"
        )


if __name__ == "__main__":
    main()
