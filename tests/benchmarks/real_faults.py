"""How often a hunt marks a faulty line of a real wrong program. Linux only.

Give it the folder `data` from data.zip in github.com/githubhuyang/refactory. The lines in
`faulty_lines.toml` are model-labelled. A program's first line is the one marked for its first
failure that has any. A random pick is among the statements of the function that this failure calls.

`--mazes` takes a folder with clones of the repositories in `faulty_mazes.toml`. Only a maze's first
failure is labelled, so only that one is scored. A random pick is among the statements of its file.
"""

import argparse
import ast
import hashlib
import tomllib
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from endless_loops import write_assignment
from mazemark._grading.hunting import hunt, hunt_in_marking
from mazemark._sandbox.runners import hosted
from mazemark.assignment import load
from measuring import memory_backed_folder
from suspect_lines import cpu_seconds

HALVES = tomllib.loads(Path(__file__).with_name("faulty_lines.toml").read_text())
MAZES = tomllib.loads(Path(__file__).with_name("faulty_mazes.toml").read_text())
MAZE_INPUTS = 150  # as when they were labelled


class Hunted(NamedTuple):
    name: str
    source: bytes
    faulty: list[int]
    findings: list
    cpu_seconds: float

    @property
    def marked(self):
        return [finding.lines[0].line for finding in self.findings if finding.lines]

    @property
    def chance(self):
        """Return how often a random statement of the failing function is a faulty one."""
        first = next(finding for finding in self.findings if finding.lines)
        called = first.text.partition("(")[0]
        [*_, function] = (f for f in ast.parse(self.source).body if getattr(f, "name", 0) == called)
        return self.share_of(function.body)

    def share_of(self, statements):
        parts = (node for statement in statements for node in ast.walk(statement))
        lines = {node.lineno for node in parts if isinstance(node, ast.stmt)}
        return len(lines.intersection(self.faulty)) / len(lines)


class HuntedMaze(Hunted):
    @property
    def chance(self):
        return self.share_of(ast.parse(self.source).body)


def hunts(data, labels):
    for number in "123":
        question = data / f"question_{number}"
        with memory_backed_folder() as folder:
            assignment = load(write_assignment(question, folder / "question"))
            assignment.marking_tests({}, len)  # from which it derives the inputs
            for name in (name for name in labels if name.split("_")[1] == number):
                source = (question / f"code/wrong/{name}.py").read_bytes()
                files, used = assignment.as_run({"answer.py": source}), cpu_seconds()
                with hosted(assignment.setup(confined=True), files) as run:
                    findings = hunt_in_marking(assignment, run, None, files)
                yield Hunted(name, source, labels[name], findings, cpu_seconds() - used)


def maze_hunts(folder, labels):
    sources = (path.read_bytes() for path in folder.rglob("*.py"))
    by_digest = {hashlib.sha256(source).hexdigest()[:16]: source for source in sources}
    assignment = load("maze")
    for label in labels:
        name = f"{label['repository']}/{label['path']}"
        if not (source := by_digest.get(label["sha256"])):
            raise SystemExit(f"{folder} lacks the labelled version of {name}")
        files, used = {"maze.py": source}, cpu_seconds()
        with hosted(assignment.setup(confined=True), files) as run:
            found = hunt(assignment, run, seed=0, count=MAZE_INPUTS, seconds=None, files=files)
        first = found.findings[0]
        if (first.fault.what, first.test.trial.input) != (label["failure"], label["input"]):
            raise SystemExit(f"the first failure of {name} is no longer the labelled one")
        yield HuntedMaze(name, source, label["lines"], [first], cpu_seconds() - used)


def report(half, hunted):
    hinted = [each for each in hunted if each.marked]
    right = sum(each.marked[0] in each.faulty for each in hinted)
    marks = [line in each.faulty for each in hinted for line in each.marked]
    print(
        f"{half}: {len(hinted)} of {len(hunted)} programs have a line marked\n"
        f"  the first is right in {right} ({right / len(hinted):.0%});"
        f" a random pick, in {mean(each.chance for each in hinted):.0%}\n"
        f"  with no line marked: {len(hunted) - len(hinted)},"
        f" of which {sum(not (each.marked or each.faulty) for each in hunted)} have no faulty line"
        f" and {sum(not each.findings for each in hunted)} no failure\n"
        f"  of {sum(len(each.findings) for each in hunted)} failures, {len(marks)} have a line"
        f" marked, and {sum(marks)} a right one\n"
        f"  a hunt takes {mean(each.cpu_seconds for each in hunted):.2f} s of CPU"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--mazes", type=Path)
    parser.add_argument("--half", choices=HALVES, help="the default is both")
    parser.add_argument("--list", action="store_true", help="show each failure of the tuning half")
    options = parser.parse_args()
    for half in [options.half] if options.half else HALVES:
        hunted = list(hunts(options.data, HALVES[half]))
        mazes = list(maze_hunts(options.mazes, MAZES[half])) if options.mazes else []
        for each in hunted + mazes if options.list and half == "tuning" else ():
            print(each.name, each.faulty)
            for finding in each.findings:
                print(
                    f"  {[line for _, line in finding.lines]} {finding.fault.what}: {finding.text}"
                )
        report(half, hunted)
        if mazes:
            report(f"{half}, mazes", mazes)
            report(f"{half}, pooled", hunted + mazes)


if __name__ == "__main__":
    main()
