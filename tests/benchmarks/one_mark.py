"""Changing one mark among 5,000, against the start of the command alone. Linux only.

The class is copies of the 35 planted slips, with the 45 built-in tests. Each slip is really run
once, and its observations are replayed for its copies. A quarter of the copies differ in every
observation, as code that logs would, so that the gradebook is as large as a real one.
"""

import dataclasses
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import Executor, Future
from itertools import cycle
from multiprocessing import get_context
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "support"))

import measuring  # noqa: F401 - it refuses to time the pure-Python twin
from mazemark import grade
from slips import SLIPS

SIZE, ROUNDS = 5_000, 5


class Replaying(Executor):
    def __init__(self):
        self._observed = {}

    def submit(self, work, *arguments):
        future = Future()
        future.set_result(work(*arguments) if arguments else self._observations(work))
        return future

    def _observations(self, work):
        source, _, number = work.keywords["files"]["maze.py"].rpartition(b"# ")
        if source not in self._observed:
            self._observed[source] = work()
        log = f"student {int(number)}" if int(number) % 4 == 0 else ""
        return [
            dataclasses.replace(observation, stderr=log) for observation in self._observed[source]
        ]


def mark_the_class(folder):
    (folder / "in").mkdir()
    for number, (_, source) in zip(range(SIZE), cycle(SLIPS.values()), strict=False):
        (folder / "in" / f"z{number}.py").write_text(f"{source}\n# {number}")
    rows = (f"z{n},Student {n},T{n % 200},2026-04-28 {n % 24}:{n % 60:02}\n" for n in range(SIZE))
    (folder / "roster.csv").write_text("number,name,tutorial,submitted\n" + "".join(rows))
    options = {"roster": folder / "roster.csv", "deadline": "2026-04-28 22:00 Australia/Sydney"}
    grade(folder / "in", folder / "out", seed=1, executor=Replaying(), **options)


def command(*arguments):
    """Seconds, peak bytes, and all that it printed."""
    start = time.perf_counter()
    words = [sys.executable, "-m", "mazemark", *map(str, arguments)]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
        output = process.stdout.read().decode()
        usage = os.wait4(process.pid, 0)[2]
    return time.perf_counter() - start, usage.ru_maxrss * 1024, output


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # Apart, since a command's peak memory would start from this process's.
        with get_context("spawn").Pool(1) as pool:
            pool.apply(mark_the_class, [folder])
        print(f"results.sqlite has {(folder / 'out/results.sqlite').stat().st_size / 1e6:.0f} MB")
        for mark in range(ROUNDS):
            (folder / "a.csv").write_text(f"submission,mark\nz77,{mark}.01\n")
            start_up, _, _ = command("--help")
            arguments = "--out", folder / "out", "--adjustments", folder / "a.csv", "--verbose"
            seconds, memory, output = command("grade", *arguments)
            assert "1 mark has changed" in output, output
            assert f"0 of {SIZE} distinct" in output, output
            ratio = f"{seconds / start_up:.1f}× the {start_up:.2f} s of --help"
            print(f"{seconds:.2f} s, {ratio}; {memory / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
