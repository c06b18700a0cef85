"""What a hunt finds in code that passes an Exercism exercise's own tests.

Give it a checkout of github.com/exercism/python. The example solution is the model. It is hunted,
and so are its mutants and the other solutions in the exercise's pages.
"""

import argparse
import random
import re
import shutil
import sys
from pathlib import Path

from course_suites import module_file, tests_of
from mazemark import GraderError
from mazemark._grading.hunting import hunt
from mazemark._sandbox.runners import hosted
from mazemark.assignment import load
from measuring import memory_backed_folder

sys.path.append(str(Path(__file__).parents[1] / "support"))
from mutants import mutants

INPUTS = 1_000


def assignment_of(exercise, folder):
    shutil.copy(tests_of(exercise), folder)
    shutil.copy(exercise / ".meta/example.py", folder / "model.py")
    (folder / "assignment.toml").write_text(
        f'version = 2\nmodule = "{module_file(exercise)[:-3]}"\nmodel = "model.py"\n'
        f'[groups.tests]\ntests = ["{tests_of(exercise).name}"]'
    )
    return load(folder)


def other_solutions(exercise):
    pages = (path.read_text() for path in sorted(exercise.glob(".approaches/*/content.md")))
    return {code for page in pages for code in re.findall(r"(?s)```python\n(.*?)```", page)}


def hunted(assignment, tests, sources):
    """Return the findings of each source that passes all the tests."""
    setup, found = assignment.setup(confined=True), []
    for source in sources:
        files = assignment.as_run({f"{assignment.scheme.module}.py": source.encode()})
        with hosted(setup, files) as run:
            if all(all(assignment.judge(test, run(test.trial, 2)).passed) for test in tests):
                options = {"seed": 0, "count": INPUTS, "seconds": None, "failures": 1}
                found.append(hunt(assignment, run, **options).findings)
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=20)
    parser.add_argument("--mutants", type=int, default=60, help="for each exercise")
    parser.add_argument("--others", action="store_true", help="only those with other solutions")
    options = parser.parse_args()
    exercises = sorted(options.checkout.glob("exercises/practice/*"))
    exercises = list(filter(other_solutions, exercises)) if options.others else exercises
    count = min(options.count, len(exercises))
    totals = {kind: [0, 0] for kind in ("mutants", "example", "others")}
    for exercise in random.Random(options.seed).sample(exercises, count):
        example = (exercise / ".meta/example.py").read_text()
        changed = {next(mutants(example, random.Random(n))).source for n in range(options.mutants)}
        kinds = {"mutants": changed, "example": [example], "others": other_solutions(exercise)}
        with memory_backed_folder() as folder:
            try:
                tests = (assignment := assignment_of(exercise, folder)).marking_tests({}, len)
            except GraderError as error:
                print(f"{exercise.name}: {error}")
                continue
            found = {kind: hunted(assignment, tests, sorted(kinds[kind])) for kind in kinds}
        counts = {kind: (sum(map(bool, some)), len(some)) for kind, some in found.items()}
        print(exercise.name, *(f"{kind} {a}/{b}" for kind, (a, b) in counts.items()), flush=True)
        for first, *_ in filter(None, found["example"] + found["others"]):
            print(f"  {first.text}: {first.fault.observed!r}, and not {first.fault.expected!r}")
        totals = {k: [a + b for a, b in zip(totals[k], counts[k], strict=True)] for k in totals}
    for kind, (accused, passing) in totals.items():
        print(f"{kind}: the hunt exposes {accused} of the {passing} that pass the tests")


if __name__ == "__main__":
    main()
