"""Exercism's practice exercises, marked by their own tests, against a pytest process for each.

Give it a checkout of github.com/exercism/python. Its code runs unconfined under pytest (Linux).
"""

import argparse
import multiprocessing
import os
import random
import resource
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path
from xml.etree import ElementTree

from mazemark import GraderError, grade
from mazemark._grading.opening import open_graded
from measuring import best_times, memory_backed_folder, memory_status

sys.path.append(str(Path(__file__).parents[1] / "support"))
from mutants import mutants

CORES = len(os.sched_getaffinity(0))
SECONDS = 10
# The peer is at its quickest with no plugins and with its bytecode cached.
ENVIRONMENT = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTHONHASHSEED": "0"}
ENVIRONMENT.pop("PYTHONDONTWRITEBYTECODE", None)
TIME_LIMIT = f"""\
import signal, pytest

@pytest.fixture(autouse=True)
def time_limit():
    signal.signal(signal.SIGALRM, lambda *_: pytest.fail("slow"))
    signal.alarm({SECONDS})
"""


def tests_of(exercise):
    return next(exercise.glob("*_test.py"))


def module_file(exercise):
    return tests_of(exercise).name.replace("_test", "")


def lay_out(exercise, folder, source):
    """A student's clone."""
    shutil.copytree(exercise, folder, ignore=shutil.ignore_patterns(".*"))
    (folder / module_file(exercise)).write_text(source)


def pytest_in(folder, exercise, *options):
    command = [sys.executable, "-m", "pytest", "-q", "--tb=no", *options, tests_of(exercise).name]
    subprocess.run(command, cwd=folder, env=ENVIRONMENT, capture_output=True, check=False)


def pytests_verdicts(folder, exercise):
    (folder / "conftest.py").write_text(TIME_LIMIT)
    pytest_in(folder, exercise, "--junitxml=results.xml")
    verdicts = {}
    for case in ElementTree.parse(folder / "results.xml").iter("testcase"):
        name = f"{case.get('classname').rpartition('.')[2]}::{case.get('name')}"
        if case.find("skipped") is None:
            has_failed = case.find("failure") is not None or case.find("error") is not None
            verdicts[name] = verdicts.get(name, True) and not has_failed
    return verdicts


def compare_verdicts(exercise):
    """Return the number of verdicts, those that pytest failed, and a line for each difference."""
    example = (exercise / ".meta/example.py").read_text()
    sources = {"example": example, "stub": (exercise / module_file(exercise)).read_text()}
    planted = islice(mutants(example, random.Random(exercise.name)), 3)
    sources |= {f"mutant{number}": each.source for number, each in enumerate(planted)}
    with memory_backed_folder() as folder:
        for number, source in enumerate(sources.values()):
            lay_out(exercise, folder / "class" / f"z{number}", source)
        options = {"scheme": tests_of(exercise), "timeout": SECONDS, "jobs": 1, "warn": len}
        try:
            grade(folder / "class", folder / "out", rerun=True, **options)
        except GraderError as error:
            return 0, 0, [f"{exercise.name} cannot run: {error}"]
        count, failed, differences = 0, 0, []
        with open_graded(folder / "out") as graded:
            names = [test.case.partition("::")[2] for test in graded.tests]
            for row, kind in zip(graded.rows, sources, strict=True):
                theirs = pytests_verdicts(folder / "class" / row.submission, exercise)
                if kind == "example" and theirs.keys() != set(names):
                    differences.append(f"{exercise.name}: the tests differ")
                for name, (ours,) in zip(names, row.passed, strict=True):
                    count, failed = count + 1, failed + (not theirs.get(name))
                    if ours != theirs.get(name, False):
                        differences.append(f"{exercise.name}, {kind}, {name}: we say {ours}")
    return count, failed, differences


def verdicts(exercises):
    resource.setrlimit(resource.RLIMIT_AS, (8 << 30, resource.RLIM_INFINITY))  # for mutants
    count = failed = different = 0
    with multiprocessing.get_context("spawn").Pool(CORES) as pool:
        for some, failures, differences in pool.imap_unordered(compare_verdicts, exercises):
            count, failed, different = count + some, failed + failures, different + len(differences)
            print(*differences, sep="\n", end="\n" * bool(differences), flush=True)
    print(
        f"{len(exercises)} exercises, {count:,} verdicts ({failed:,} failures): {different} differ"
    )


def write_class(exercise, folder, size):
    """Every fourth is wrong, and no two are the same."""
    example = (exercise / ".meta/example.py").read_text()
    stub = (exercise / module_file(exercise)).read_text()
    for number in range(size):
        source = f"{stub if number % 4 == 3 else example}\n# {number}\n"
        lay_out(exercise, folder / f"z{number}", source)


def timed_grading(exercise, folder):
    start = time.perf_counter()
    grade(folder / "class", folder / "out", scheme=tests_of(exercise), warn=len)
    return time.perf_counter() - start, memory_status("VmHWM")


def speed(exercise, size):
    with memory_backed_folder() as folder:
        write_class(exercise, folder / "class", size)

        def ours():
            options = "--scheme", tests_of(exercise), "--out", folder / "out"
            command = [sys.executable, "-m", "mazemark", "grade", folder / "class", *options]
            subprocess.run(command, check=True, capture_output=True)

        def theirs():
            with ThreadPoolExecutor(CORES) as pool:
                list(pool.map(lambda each: pytest_in(each, exercise), folder.glob("class/*")))

        def clean():
            for made in [*folder.glob("out"), *folder.glob("class/*/__pycache__")]:
                shutil.rmtree(made)

        best = best_times({"mazemark": ours, "pytest": theirs}, 3, clean)
    print(f"{size} of {exercise.name}: {best['mazemark']:.1f} s, and pytest {best['pytest']:.1f} s")
    print(f"  {best['pytest'] / best['mazemark']:.1f}× sooner")
    results = []
    for count in size, 10 * size:
        with memory_backed_folder() as folder, multiprocessing.get_context("spawn").Pool(1) as pool:
            write_class(exercise, folder / "class", count)
            results.append(pool.apply(timed_grading, (exercise, folder)))
    (small, _), (large, memory) = results
    print(f"  {10 * size} take {large / small:.1f}× as long, in {memory / 1e6:.0f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["verdicts", "speed"])
    parser.add_argument("checkout", type=Path)
    parser.add_argument("names", nargs="*", help="of exercises; by default all, or bowling")
    parser.add_argument("--size", type=int, default=200)
    given = parser.parse_intermixed_args()
    practice = given.checkout.resolve() / "exercises" / "practice"
    chosen = [practice / name for name in given.names]
    if given.what == "verdicts":
        verdicts(chosen or sorted(practice.iterdir()))
    else:
        for each in chosen or [practice / "bowling"]:
            speed(each, given.size)
