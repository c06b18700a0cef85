"""How many of real programs' wrong values get a name that is more exact than "wrong value".

Give it the folder `data` from data.zip in github.com/githubhuyang/refactory. It counts each failed
test whose answer is a collection, or in which the program gives `None` or a value of another type.
"""

import argparse
import re
from collections import Counter
from pathlib import Path

from endless_loops import marked, write_assignment
from mazemark._core.naming import HEADING
from mazemark._core.values import plain_value
from mazemark._grading.opening import open_graded
from measuring import memory_backed_folder

# What is quoted from the example, and so tells no two kinds of name apart.
PARTICULARS = re.compile(r"(?<=item): .*|s: .*|(?<=at )\S+|^\w+(?= returns| prints)|\d+")


def wrong_values(out):
    """Yield for each wrong value whether it is counted, and the first sentence on it or ""."""
    with open_graded(out) as graded:
        for row in graded.rows:
            for test, seen in zip(graded.tests, graded.observations(row.files)[1:], strict=True):
                for fault in graded.assignment.judge(test, seen).faults:
                    if fault.key.endswith("/value"):
                        right = plain_value(test.answer.value)
                        is_collection = isinstance(right, list | tuple | set | dict)
                        said = dict(fault.details).get(HEADING, "").split("\n")[0]
                        name = "" if "changes its argument" in said else said
                        yield is_collection or type(seen.value) is not type(right), name


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--every", type=int, default=1, help="take one program in so many")
    options, counted = parser.parse_args(), []
    for number in 1, 2, 3:
        question = options.data / f"question_{number}"
        programs = sorted(question.glob("code/wrong/*.py"))[:: options.every]
        with memory_backed_folder() as folder:
            marked(programs, write_assignment(question, folder / "q"), folder / "a", timeout=1)
            values = list(wrong_values(folder / "a/out"))
        counted += (names := [name for is_counted, name in values if is_counted])
        print(
            f"question {number}, {len(programs)} programs: {sum(map(bool, names))} of {len(names)}"
            f" are named; of all wrong values, {sum(bool(n) for _, n in values)} of {len(values)}",
            flush=True,
        )
    for name, count in Counter(PARTICULARS.sub("…", name) for name in counted).most_common():
        print(f"{count:6}  {name or '(no name)'}")
    named = sum(map(bool, counted))
    print(f"{named} of {len(counted)} are named: {named / len(counted):.1%}")


if __name__ == "__main__":
    main()
