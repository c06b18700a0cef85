"""Whether a reworded copy stands above every innocent pair of its class, by `similar --run`.

CLASS has a folder for each student. Each rewording is a file named after the student whose program
it rewords, and joins the class alone. A pair that is reported without it does not count as
innocent, and is listed, to be read.
"""

import argparse
import csv
import shutil
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "support"))

from mazemark._assignment.folder import read_definition
from measuring import memory_backed_folder
from submissions import mazemark


def compared(folder, scheme):
    """Return each pair's behaviour, and the lines of the pairs that are reported."""
    out = folder.with_name("out")
    run = mazemark(
        "similar", folder, "--out", out, "--run", "--scheme", scheme, "--layout", "plain"
    )
    with open(out / "pairs.csv", newline="") as file:
        scores = {(row["a"], row["b"]): float(row["behaviour"]) for row in csv.DictReader(file)}
    return scores, [line for line in run.stdout.splitlines() if ", " in line]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("students", metavar="CLASS", type=Path)
    parser.add_argument("scheme")
    parser.add_argument("rewordings", type=Path, nargs="*")
    options = parser.parse_args()
    module = read_definition(options.scheme).scheme.module
    with memory_backed_folder() as temporary:
        folder = shutil.copytree(options.students, temporary / "class")
        scores, related = compared(folder, options.scheme)
        print(f"Of {len(scores)} pairs, these are reported:", *related, sep="\n  ")
        innocent = [pair for pair in scores if not any(", ".join(pair) in line for line in related)]
        (folder / "zz copy").mkdir()
        for path in options.rewordings:
            shutil.copy(path, folder / "zz copy" / f"{module}.py")
            scores, reported = compared(folder, options.scheme)
            own = scores.pop(pair := (path.stem, "zz copy"))
            highest = max(s for p, s in scores.items() if p in innocent or "zz copy" in p)
            words = (
                "reported" if any(", ".join(pair) in line for line in reported) else "not reported"
            )
            print(f"{path.stem}: {own:.3f}, against an innocent {highest:.3f}; {words}")


if __name__ == "__main__":
    main()
