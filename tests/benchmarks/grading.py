"""The grader's overhead, and classes of a peer's copies against a fresh process a test (Linux)."""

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
from mazemark._assignment.folder import read_cases, read_definition, with_cases
from mazemark._assignment.loading import assignment_for
from measuring import best_times, memory_status

CORES = len(os.sched_getaffinity(0))
IDLE = "class Maze:\n    def __init__(self, name): pass\n    def display(self): pass\n"
FRESH_SAMPLE = 10
# Each of these adds 20 s of CPU time or more to a submission's built-in tests.
SPIN = """\
import os, time
while time.process_time() < ({}):
    pass
"""
SLOW_ALWAYS = SPIN.format("0.45")
SLOW_ON_LARGE = SPIN.format("6 if os.path.getsize('case_0.txt') > 1_000 else 0")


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


def class_with_a_tail(source, cases):
    """When the quick marks are written, and when all are. The two slow ones come first."""
    sources = {"a_slow": SLOW_ALWAYS + source, "b_slow": SLOW_ON_LARGE + source}
    sources |= {f"z{number}": f"{source}\n# {number}\n" for number in range(12)}
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(1) as pool:
        Path(folder, "in").mkdir()
        for name, text in sources.items():
            Path(folder, "in", f"{name}.py").write_text(text)
        start = time.perf_counter()
        marking = pool.submit(grade, f"{folder}/in", f"{folder}/out", cases=cases, seed=1, warn=len)
        while not Path(folder, "out", "marks.csv").exists() and not marking.done():
            time.sleep(0.02)
        early = time.perf_counter() - start
        marks = marking.result()
        return sources, early, time.perf_counter() - start, set(marks.values())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", type=Path, help="a maze.py, which is also run unconfined")
    parser.add_argument("--cases", type=Path, help="in place of the built-in ones")
    arguments = parser.parse_args()
    peer, cases = arguments.peer.read_text(), arguments.cases
    maze = read_definition("maze")
    if cases:
        maze = maze._replace(files=with_cases(maze.files, read_cases(cases)))
    assignment = assignment_for(maze.scheme)
    drawn = {} if cases else assignment.built_in_cases(1)
    tests, setup = assignment.marking_tests(drawn, print), assignment.setup(confined=False)

    [bare] = best_times({"": partial(fresh_processes, IDLE, setup, tests)}, 3).values()
    print(f"a fresh process, for a submission that does nothing: {bare / len(tests) * 1e3:.1f} ms")
    for jobs in 1, CORES:
        idle = min(in_new_process(IDLE, 60, cases, jobs)[0] for _ in range(2)) / 60 / len(tests)
        print(f"the whole grading of such, with --jobs {jobs}: {idle * 1e3:.2f} ms a test")

    sources, early, whole, marks = class_with_a_tail(peer, cases)
    start = time.perf_counter()
    with ThreadPoolExecutor(CORES) as pool:
        list(pool.map(partial(fresh_processes, setup=setup, tests=tests), sources.values()))
    fresh = time.perf_counter() - start
    print(
        f"12 copies and 2 slow ones, marks {[float(mark) for mark in marks]}: the quick marks after"
        f" {early:.1f} s, which is {early / whole:.2f} of the whole {whole:.1f} s; against"
        f" {fresh:.1f} s, that is {fresh / early:.1f}× and {fresh / whole:.1f}× sooner"
    )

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
