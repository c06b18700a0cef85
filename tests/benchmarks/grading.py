"""The grader's overhead, and 1,000 copies of a peer against a fresh process a test. Linux only."""

import argparse
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from mazemark import grade
from mazemark._setting.cases import read_cases
from mazemark._setting.loading import assignment_for
from mazemark._setting.scheme import parse_scheme, scheme_text
from measuring import best_times, memory_status

CORES = len(os.sched_getaffinity(0))
IDLE = "class Maze:\n    def __init__(self, name): pass\n    def display(self): pass\n"
FRESH_SAMPLE = 10


def timed_grading(source, copies, cases, jobs):
    """Seconds, the grader's peak memory, and the distinct marks."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "in").mkdir()
        for number in range(copies):
            Path(folder, "in", f"z{number}.py").write_text(f"{source}\n# {number}\n")
        start = time.perf_counter()
        marks = grade(f"{folder}/in", f"{folder}/out", cases=cases, seed=1, jobs=jobs, warn=len)
        return time.perf_counter() - start, memory_status("VmHWM"), set(marks.values())


def in_new_process(*arguments):
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(timed_grading, arguments)


def fresh_processes(source, setup, tests):
    """What a marking script does at its best: no confinement, no comparing and no storing."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "maze.py").write_text(source)
        for test in tests:
            Path(folder, setup.input_name).write_text(test.trial.input)
            code = f"from maze import *; {setup.commands[test.group].code}"
            subprocess.run([sys.executable, "-B", "-c", code], cwd=folder, capture_output=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", type=Path, help="a maze.py, which is also run unconfined")
    parser.add_argument("--cases", type=Path, help="in place of the built-in ones")
    arguments = parser.parse_args()
    peer, cases = arguments.peer.read_text(), arguments.cases
    assignment = assignment_for(parse_scheme(scheme_text("maze")))
    inputs = read_cases(assignment, cases) if cases else assignment.built_in_cases(1)
    tests, setup = assignment.marking_tests(inputs, print), assignment.setup(confined=False)

    [bare] = best_times({"": partial(fresh_processes, IDLE, setup, tests)}, 3).values()
    print(f"a fresh process, for a submission that does nothing: {bare / len(tests) * 1e3:.1f} ms")
    for jobs in 1, CORES:
        idle = min(in_new_process(IDLE, 60, cases, jobs)[0] for _ in range(2)) / 60 / len(tests)
        print(f"the whole grading of such, with --jobs {jobs}: {idle * 1e3:.2f} ms a test")

    def sample():
        with ThreadPoolExecutor(CORES) as pool:
            list(
                pool.map(fresh_processes, *zip(*[(peer, setup, tests)] * FRESH_SAMPLE, strict=True))
            )

    for copies in 100, 1000:
        fresh = best_times({"": sample}, 1)[""] / FRESH_SAMPLE
        seconds, memory, marks = in_new_process(peer, copies, cases, CORES)
        print(
            f"{copies:5} copies, {len(tests)} tests each, marks {[float(mark) for mark in marks]}:"
            f" {seconds:.0f} s, {seconds / copies * 1e3:.0f} ms each against {fresh * 1e3:.0f} ms,"
            f" {fresh * copies / seconds:.1f}× sooner; {memory / 1e6:.0f} MB"
        )


if __name__ == "__main__":
    main()
