"""What a hunt with no generator finds in real programs, and what it costs.

Give it the folder `data` from data.zip in github.com/githubhuyang/refactory.
"""

import argparse
import resource
import shutil
import subprocess
import sys
from pathlib import Path
from statistics import median

from endless_loops import write_assignment
from mazemark._feedback.feedback import Feedback
from mazemark._grading.opening import open_graded
from measuring import memory_backed_folder


def cpu_seconds_of_grading(*arguments):
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    command = sys.executable, "-m", "mazemark", "grade", *map(str, arguments)
    subprocess.run(command, check=True, capture_output=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def hunted(programs, scheme, folder):
    """Return the hunts' CPU time, and for each program its mark and what it would be shown."""
    (folder / "class").mkdir(parents=True)
    for program in programs:
        shutil.copy(program, folder / "class")
    out = "--out", folder / "out"
    cpu_seconds_of_grading(folder / "class", *out, "--scheme", scheme, "--timeout", 1)
    seconds = cpu_seconds_of_grading(*out, "--hunt")
    with open_graded(folder / "out") as graded:
        feedback = Feedback(graded, show_cases=False)
        rows = {row.submission: (row, feedback.findings(row)) for row in graded.rows}
        return seconds / len({row.files for row in graded.rows}), rows


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--every", type=int, default=1, help="take one program in so many")
    parser.add_argument("--list", action="store_true", help="name the misses and the accused")
    options = parser.parse_args()
    for number in 1, 2, 3:
        question = options.data / f"question_{number}"
        wrong, correct = (
            sorted(question.glob(f"code/{kind}/*.py"))[:: options.every]
            for kind in ("wrong", "correct")
        )
        with memory_backed_folder() as folder:
            scheme = write_assignment(question, folder / "question")
            seconds, of_wrong = hunted(wrong, scheme, folder / "wrong")
            _, of_correct = hunted(correct, scheme, folder / "correct")
        failing = {name: found for name, (row, found) in of_wrong.items() if row.mark < 10}
        sizes = [min(len(f.text) for f in found) for found in failing.values() if found]
        accused = {name: found for name, (row, found) in of_correct.items() if found}
        print(
            f"question {number}: a failing input for {len(sizes)} of {len(failing)} wrong programs,"
            f" of {median(sizes):.0f} characters at the median and {max(sizes)} at most;"
            f" {seconds:.2f} s of CPU for each distinct one;"
            f" {len(accused)} of {len(correct)} correct ones accused",
            flush=True,
        )
        if options.list:
            print("  missed:", *(name for name, found in failing.items() if not found))
            for name, (first, *_) in accused.items():
                print(f"  {name}: {first.text} gives {first.fault.observed!r}")


if __name__ == "__main__":
    main()
