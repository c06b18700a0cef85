"""The CPU time and memory of `mazemark similar` on 200 and 2,000 files, against compare50 (Linux).

Each file is one of the solutions in disguise, with parts of others. So everyone has many
relatives, which is the dearest kind of class.
"""

import argparse
import ast
import os
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path
from random import Random
from statistics import mean

sys.path.insert(0, str(Path(__file__).parents[1] / "support"))

from disguises import part_in, reformatted, renamed, reordered
from submissions import write_tree

DISTINCT = 200  # making them is slow, so later ones differ from these by a function
COMPARE50 = """
import pathlib, sys
sys.path.insert(0, sys.argv[1])
from copy_finders import compare50_with_pages
print(compare50_with_pages(pathlib.Path(sys.argv[2], "200"), pathlib.Path(sys.argv[2], "theirs")))
"""


def cost(*arguments):
    """CPU seconds, peak bytes and the output of a new Python."""
    with subprocess.Popen([sys.executable, *arguments], stdout=subprocess.PIPE) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{arguments} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024, output


def a_file(solutions, seed):
    """Of about 800 lines."""
    random = Random(seed)
    source, *others = random.sample(solutions, len(solutions))
    for other in others:
        if len(ast.unparse(ast.parse(source)).splitlines()) < 600:
            source = part_in(source, other, random)
    for disguise in reordered, renamed, reformatted:
        source = disguise(source, random)
    return source


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("solutions", type=Path, nargs="+")
    parser.add_argument("--run", action="store_true", help="give `similar` that option")
    options = parser.parse_args()
    solutions = [path.read_text() for path in options.solutions]
    warnings.simplefilter("ignore")  # of escapes in the students' strings
    files = [a_file(solutions, seed) for seed in range(DISTINCT)]
    print(f"{mean(file.count(chr(10)) for file in files):.0f} lines a file")
    with tempfile.TemporaryDirectory() as name:
        ours = {}
        for count in 200, 2_000:
            folder = Path(name, str(count))
            for n in range(count):
                own = f"def own(x):\n    return x * {n} + len(str(x)) % {n + 2}\n"
                write_tree(folder, {f"z{10_000 + n}/maze.py": files[n % DISTINCT] + own})
            command = "-m", "mazemark", "similar", folder, "--out", f"{folder}.out"
            command += ("--run", "--scheme", "maze") * options.run
            ours[count], memory, _ = cost(*command)
            print(f"{count:5} files: {ours[count]:.1f} s, {memory / 1e6:.0f} MB")
        print(f"2,000 take {ours[2_000] / ours[200]:.1f}× as long as 200")
        theirs, memory, ranking = cost("-c", COMPARE50, Path(__file__).parent, name)
        print(f"compare50, 200 files: {theirs:.1f} s, {memory / 1e6:.0f} MB")
        print(f"That is {theirs / ours[200]:.1f}× ours")
        print(f"Its ranking alone: {float(ranking):.1f} s, {float(ranking) / ours[200]:.1f}× ours")


if __name__ == "__main__":
    main()
