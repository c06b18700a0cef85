"""How many wrong programs lose their full marks when `audit --add` mends two lazy cases.

Give it the folder `data` from data.zip in github.com/githubhuyang/refactory.
"""

import argparse
import ast
import re
import shutil
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path
from random import Random
from statistics import mean

from endless_loops import write_assignment
from mazemark import grade
from measuring import memory_backed_folder

MONTHS = "January February March April May June July August September October November December"


def are_integers(items):
    return all(type(item) is int for item in items)


def allows_search(function, x, items):
    """The position of an integer in a sorted list or tuple of integers."""
    is_a_sequence = type(items) in (list, tuple)
    return is_a_sequence and are_integers([x, *items]) and list(items) == sorted(items)


def allows_birthdays(function, wanted, dates):
    """A day or a month, and a tuple of different dates, each a tuple of a month and a day."""
    months, days = MONTHS.split(), [str(day) for day in range(1, 32)]
    if type(dates) is not tuple or any(type(d) is not tuple or len(d) != 2 for d in dates):
        return False
    are_dates = all(month in months and day in days for month, day in dates)
    is_asked = wanted in (days if function == "unique_day" else months)
    return are_dates and is_asked and len(set(dates)) == len(dates)


def allows_extras(function, items):
    """A list of integers."""
    return type(items) is list and are_integers(items)


ALLOWS = {1: allows_search, 2: allows_birthdays, 3: allows_extras}


def lazy_cases(calls, seed):
    """Draw two different, non-empty calls of each function."""
    by_function, random = defaultdict(list), Random(seed)
    for call in dict.fromkeys(calls):
        if not re.search(r"\[\]|\(\)", call):
            by_function[call.partition("(")[0]].append(call)
    return [call for some in by_function.values() for call in random.sample(some, 2)]


def is_allowed(case, allows):
    call = ast.parse(case, mode="eval").body
    return allows(call.func.id, *map(ast.literal_eval, call.args))


def turn_on_allowed(file, allows):
    """Uncomment the cases that the task allows. Return the file's sure cases, and those."""
    text = file.read_text() if file.exists() else ""
    sure, commented = (re.findall(rf"(?m)^{start}(\w+\(.*)", text) for start in ("", "# "))
    allowed = [case for case in commented if is_allowed(case, allows)]
    file.write_text("\n".join(sure + allowed))
    return sure, allowed


def with_full_marks(programs, scheme, folder):
    """Mark the programs, each distinct one once."""
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "class").mkdir(parents=True)
    first = {}
    for program in programs:
        if first.setdefault(essence(program), program) == program:
            shutil.copy(program, folder / "class")
    if not first:
        return []
    marks = grade(folder / "class", folder / "out", scheme=scheme, layout="plain", timeout=0.5)
    full = {name for name, mark in marks.items() if mark == 10}
    return [program for program in programs if first[essence(program)].stem in full]


def essence(program):
    try:
        return ast.dump(ast.parse(program.read_bytes()))
    except SyntaxError:
        return program.read_bytes()


def audit(scheme, *options):
    """Return whether it found a gap, and the seconds that it took."""
    start = time.perf_counter()
    command = [sys.executable, "-m", "mazemark", "audit", "--scheme", scheme, *options]
    run = subprocess.run(command, capture_output=True, text=True)
    assert not run.stderr, run.stderr
    return bool(run.returncode), time.perf_counter() - start


def measure(question, allows, seeds, folder):
    """Print a line for each seed, and return the shares of full marks that are gone."""
    scheme = write_assignment(question, folder / "quiz")
    cases, added = scheme / "cases/all.txt", scheme / "cases/audit.txt"
    calls, wrong = cases.read_text().split("\n"), sorted(question.glob("code/wrong/*.py"))
    shares, all_sure = [], []
    for seed in seeds:
        cases.write_text("\n".join(lazy_cases(calls, seed)))
        before = with_full_marks(wrong, scheme, folder / "marks")
        _, seconds = audit(scheme, "--add")
        has_gaps, _ = audit(scheme)
        sure, allowed = turn_on_allowed(added, allows)
        after = with_full_marks(before, scheme, folder / "marks")
        added.unlink()
        shares += [1 - len(after) / len(before)] if before else []
        all_sure += sure
        print(
            f"  seed {seed}: {len(before)} -> {len(after)}, by {len(sure)} sure and {len(allowed)}"
            f" allowed cases, in {seconds:.1f} s{'; a second audit finds gaps' * has_gaps}",
            flush=True,
        )
    forbidden = [case for case in all_sure if not is_allowed(case, allows)]
    print(f"  the task forbids {len(forbidden)} of {len(all_sure)} sure cases", *forbidden)
    cases.write_text("\n".join(dict.fromkeys(all_sure)))
    correct = sorted(question.glob("code/correct/*.py"))
    losing = sorted({*correct} - {*with_full_marks(correct, scheme, folder / "marks")})
    print(f'  of {len(correct)} "correct" programs, {len(losing)} fail a sure case of some seed:')
    print("   ", *(program.stem for program in losing))
    return shares


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, nargs="+", default=range(6))
    parser.add_argument("--questions", type=int, nargs="+", choices=ALLOWS, default=ALLOWS)
    options, shares = parser.parse_args(), []
    for number in options.questions:
        print(f"question {number}")
        with memory_backed_folder() as folder:
            question = options.data / f"question_{number}"
            own = measure(question, ALLOWS[number], options.seeds, folder)
        print(f"  on average, {mean(own):.0%} are gone")
        shares += own
    print(f"on average, {mean(shares):.0%} of the wrong programs with full marks are gone")


if __name__ == "__main__":
    main()
