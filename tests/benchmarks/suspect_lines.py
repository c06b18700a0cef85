"""How often a hunt's hint has the line of a planted fault, and what the hint costs. Linux only.

The faults are shared among our solution and the given ones. Each gets the hunt of a marking, on one
core. A fault counts if that hunt finds a failure; the others are dropped, and more are drawn. A
solution may have faults of its own, so its hunts leave out the tests that it fails unharmed, or
needs over a tenth of a second for.
"""

import argparse
import sys
import time
from collections import Counter
from functools import cache
from pathlib import Path
from random import Random
from statistics import mean
from typing import NamedTuple
from unittest.mock import patch

import psutil

import measuring  # noqa: F401 - it refuses to time the pure-Python twin
from mazemark._grading import hunting
from mazemark._sandbox.runners import hosted
from mazemark.assignment import load
from mazemark.builtin.maze.hooks import Hooks

sys.path.append(str(Path(__file__).parents[1] / "support"))
from mutants import Mutant, mutants

OURS = Path(__file__).parents[2] / "docs/examples/cohort/z5001/maze.py"
SETUP = load("maze").setup(confined=True)


class WhereRight(Hooks):
    def __init__(self, unharmed):
        super().__init__(load("maze").scheme)
        self.passes = cache(lambda t: all(self.judge(t, unharmed(t.trial, 0.1)).passed))

    def tests(self, case, text):
        return list(filter(self.passes, super().tests(case, text)))


class Hunted(NamedTuple):
    mutant: Mutant
    findings: list
    seconds: float
    """Of finding the lines, which follows the search and the shrinking."""
    cpu_seconds: float
    whole_seconds: float

    def rank_in(self, finding):
        lines = [line for _, line in finding.lines]
        return lines.index(self.mutant.line) + 1 if self.mutant.line in lines else None


def cpu_seconds():
    """Of the grader and of all that it runs."""
    own = psutil.Process()
    return sum(sum(each.cpu_times()[:4]) for each in [own, *own.children(recursive=True)])


def hunt(assignment, mutant):
    files, costs, with_mistakes = {"maze.py": mutant.source.encode()}, [0, 0], hunting.with_mistakes

    def timed(*arguments):
        used, start = cpu_seconds(), time.perf_counter()
        findings = with_mistakes(*arguments)
        costs[:] = time.perf_counter() - start, cpu_seconds() - used
        return findings

    start = time.perf_counter()
    with patch.object(hunting, "with_mistakes", timed), hosted(SETUP, files) as run:
        findings = hunting.hunt_in_marking(assignment, run, None, files)
    return Hunted(mutant, findings, *costs, time.perf_counter() - start)


def planted(file, seed, count):
    """The hunts of so many faults that show, and how many were dropped."""
    source, shown, dropped = file.read_text(), [], 0
    with hosted(SETUP, {"maze.py": source.encode()}) as unharmed:
        assignment, faults = WhereRight(unharmed), mutants(source, Random(seed))
        hunt(assignment, Mutant("", 0, source))  # so that no later hunt pays for learning its tests
        while len(shown) < count:
            if (hunted := hunt(assignment, next(faults))).findings:
                shown.append(hunted)
            else:
                dropped += 1
    return shown, dropped


def hits(hunts):
    ranks = [each.rank_in(each.findings[0]) for each in hunts]
    in_any = sum(any(map(each.rank_in, each.findings)) for each in hunts)
    return (
        f"of {len(hunts)}, {sum(map(bool, ranks))} among the first failure's five"
        f" ({ranks.count(1)} on top), {in_any} among any failure's;"
        f" {sum(not each.findings[0].lines for each in hunts)} have no line"
    )


def report(hunts):
    print(f"All: {hits(hunts)}")
    for kind, _ in Counter(each.mutant.kind for each in hunts).most_common():
        print(f"  {kind}: {hits([each for each in hunts if each.mutant.kind == kind])}")
    distinct = mean(len({line for f in each.findings for line in f.lines}) for each in hunts)
    failures = mean(len(each.findings) for each in hunts)
    print(f"A submission has {failures:.1f} failures, which name {distinct:.1f} lines in all")
    for title, seconds in {
        "Finding the lines": [each.seconds for each in hunts],
        "  in CPU time": [each.cpu_seconds for each in hunts],
        "The whole hunt": [each.whole_seconds for each in hunts],
    }.items():
        over = sum(each > 2 for each in seconds)
        print(f"{title}: mean {mean(seconds):.2f} s, most {max(seconds):.2f} s, {over} over 2 s")
    ratio = sum(each.seconds for each in hunts) / sum(h.whole_seconds - h.seconds for h in hunts)
    print(f"The lines add {ratio:.0%} to the search and the shrinking")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peers", type=Path, nargs="*")
    parser.add_argument("--seed", type=int, default=1, help="the method was tuned on 0")
    parser.add_argument("--faults", type=int, default=100)
    arguments = parser.parse_args()
    files, hunts = [OURS, *arguments.peers], []
    for at, file in enumerate(files):
        shown, dropped = planted(file, arguments.seed, len(range(at, arguments.faults, len(files))))
        print(f"{file}: {hits(shown)}; {dropped} more did not show", flush=True)
        hunts += shown
    report(hunts)


if __name__ == "__main__":
    main()
