"""How many of real programs' endless runs are proved, and what two such programs cost a class.

Give it the folder `data` from data.zip in github.com/githubhuyang/refactory.
"""

import argparse
import shutil
from collections import Counter
from functools import partial
from pathlib import Path
from unittest import mock

from mazemark import grade
from mazemark._core import endless
from mazemark._grading.opening import open_graded
from measuring import best_times, memory_backed_folder

SCHEME = """\
version = 2
module = "answer"
model = "model.py"
prelude = "prelude.py"
[groups.calls]
feed = "call"
compare = ["value"]
marks = 10
"""


def write_assignment(question, folder):
    (folder / "cases").mkdir(parents=True)
    (folder / "assignment.toml").write_text(SCHEME)
    shutil.copy(question / "code/reference/reference.py", folder / "model.py")
    prelude = question / "code/global.py"
    (folder / "prelude.py").write_text(prelude.read_text() if prelude.exists() else "")
    calls = (path.read_text().strip() for path in sorted(question.glob("ans/input_*")))
    (folder / "cases/all.txt").write_text("\n".join(calls))
    return folder


def marked(programs, scheme, folder, **options):
    """Return the marks, and how each program's distinct runs ended."""
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "class").mkdir(parents=True)
    for program in programs:
        shutil.copy(program, folder / "class")
    marks = grade(folder / "class", folder / "out", scheme=scheme, layout="plain", **options)
    with open_graded(folder / "out") as graded:
        endings = {
            row.submission: Counter(seen.ending for seen in graded.observations(row.files)[1:])
            for row in graded.rows
        }
    return marks, endings


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data, total, proved = parser.parse_args().data, 0, 0
    for number in 1, 2, 3:
        question = data / f"question_{number}"
        programs = {path.stem: path for path in sorted(question.glob("code/[cw]*/*.py"))}
        with memory_backed_folder() as folder:
            run = partial(
                marked, scheme=write_assignment(question, folder / "q"), folder=folder / "a"
            )
            with mock.patch.object(endless, "ARE_PROVABLE", False):
                before, unproved = run(programs.values(), timeout=1)  # no run here ends later
            after, endings = run(programs.values())
            assert after == before, "a mark has moved"
            never = sum(each["time"] for each in unproved.values())
            loops = sum(each["loop"] for each in endings.values())
            print(f"question {number}: {loops} of {never} endless runs are proved", flush=True)
            total, proved = total + never, proved + loops

            only_loops = (
                n for n, e in endings.items() if e["loop"] and not e["time"] + e["cut short"]
            )
            worst = sorted(only_loops, key=lambda name: -endings[name]["loop"])[:2]
            others = [programs[name] for name in programs if not unproved[name]["time"]][::9][:60]
            if len(worst) == 2:
                with_them = [*others[2:], *map(programs.get, worst)]
                rivals = {"without": partial(run, others), "with": partial(run, with_them)}
                without, within = best_times(rivals, 3).values()
                runs = sum(endings[name]["loop"] for name in worst)
                print(
                    f"  a class of 60 takes {without:.2f} s, and {within:.2f} s if two have {runs}"
                    f" endless runs: {within / without:.1f}×"
                )
    print(f"{proved} of {total} are proved: {proved / total:.0%}")


if __name__ == "__main__":
    main()
