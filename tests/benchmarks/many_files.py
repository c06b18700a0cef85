"""`analyse_files` on 100,000 files of 31×41, against a plain loop. Linux only."""

import multiprocessing
import os
import sys
from functools import partial

from maze import Maze, analyse_files
from maze.families import perfect, scattered
from measuring import best_times, memory_backed_folder, memory_status

FILES, DISTINCT = 100_000, 1_000
CORES = sorted(os.sched_getaffinity(0))


def paths(folder, files=FILES):
    return (f"{folder}/{number}.txt" for number in range(files))


def plain_loop(folder):
    os.sched_setaffinity(0, CORES[:1])
    total = 0
    for path in paths(folder):
        file = os.open(path, os.O_RDONLY)
        text = os.read(file, 4096)
        os.close(file)
        total += Maze.from_text(text).counts.cul_de_sacs
    return total


def bulk(folder, cores, files=FILES):
    os.sched_setaffinity(0, CORES[:cores])  # new threads inherit it
    return sum(result.counts.cul_de_sacs for result in analyse_files(paths(folder, files)))


def peak_memory(folder, files):
    bulk(folder, 2, files)
    return memory_status("VmHWM")


def main():
    texts = [(perfect if seed % 2 else scattered)(31, 41, seed) for seed in range(DISTINCT)]
    with memory_backed_folder() as folder:
        for number in range(FILES):
            (folder / f"{number}.txt").write_text(texts[number % DISTINCT])
        if plain_loop(folder) != bulk(folder, 2):
            sys.exit("the answers differ")
        rivals = {cores: partial(bulk, folder, cores) for cores in (1, 2)}
        loop, one, two = best_times({0: partial(plain_loop, folder)} | rivals, 5).values()
        print(f"plain loop {loop:.2f} s")
        print(f"one core   {one:.2f} s, {one / loop:.2f}× the loop's time")
        print(f"two cores  {two:.2f} s, {one / two:.2f}× the speed of one")
        for files in FILES // 10, FILES:
            with multiprocessing.get_context("spawn").Pool(1) as fresh:
                peak = fresh.apply(peak_memory, (folder, files))
            print(f"{files:7,} files: peak memory {peak / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
