"""The CPU time and memory of `mazemark similar` on 200 and 2,000 files, against compare50 (Linux).

Each file is one of the solutions in disguise, with a part of another. So everyone has many
relatives, which is the dearest kind of class.
"""

import argparse
import os
import sys
import tempfile
import warnings
from pathlib import Path
from random import Random
from statistics import mean

sys.path.insert(0, str(Path(__file__).parents[1] / "support"))

from disguises import part_in, renamed, reordered, with_junk_that_is_read
from submissions import write_tree

DISTINCT = 200  # making them is slow, so later ones differ from these by a function


def cost(*arguments):
    """CPU seconds and peak bytes of a new Python."""
    quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    command = [sys.executable, *map(str, arguments)]
    _, status, usage = os.wait4(
        os.posix_spawn(sys.executable, command, os.environ, file_actions=quiet), 0
    )
    if status:
        sys.exit(f"{command} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024


def a_file(solutions, seed):
    random = Random(seed)
    source, other = random.sample(solutions, 2)
    source = part_in(source, other, random, 0.1)
    for disguise in reordered, with_junk_that_is_read, renamed:
        source = disguise(source, random)
    return source


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("solutions", type=Path, nargs="+")
    solutions = [path.read_text() for path in parser.parse_args().solutions]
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
            ours[count], memory = cost(
                "-m", "mazemark", "similar", folder, "--out", f"{folder}.out"
            )
            print(f"{count:5} files: {ours[count]:.1f} s, {memory / 1e6:.0f} MB")
        print(f"2,000 take {ours[2_000] / ours[200]:.1f}× as long as 200")
        code = "import pathlib, sys; sys.path.insert(0, sys.argv[1]); import copy_finders;"
        code += "copy_finders.compare50(pathlib.Path(sys.argv[2]))"
        theirs, memory = cost("-c", code, Path(__file__).parent, Path(name, "200"))
        print(f"compare50, 200 files: {theirs:.1f} s, {memory / 1e6:.0f} MB")
        print(f"Ours takes 1/{theirs / ours[200]:.1f} of that")


if __name__ == "__main__":
    main()
