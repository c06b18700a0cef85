"""Disguised copies of independent solutions: which tools rank them above every innocent pair."""

import argparse
import csv
import sys
import tempfile
import warnings
from itertools import combinations
from pathlib import Path
from random import Random

sys.path.insert(0, str(Path(__file__).parents[1] / "support"))

import copy_finders
from disguises import (
    DISGUISES,
    REWRITINGS,
    broken,
    in_every_way,
    part_in,
    rewritten,
    split,
)
from submissions import mazemark, write_tree


def ours(folder, *options):
    """A pair has the higher of its scores, by which the pages rank it."""
    out = folder.with_name("out")
    mazemark("similar", folder, "--out", out, *options)
    with open(out / "pairs.csv", newline="") as file:
        rows = list(csv.reader(file))[1:]
    return {frozenset([a, b]): max(map(float, scores)) for a, b, *scores in rows}


def ours_running(folder):
    return ours(folder, "--run", "--scheme", "maze")


TOOLS = {
    "ours": ours,
    "with --run": ours_running,
    "compare50": copy_finders.compare50,
    "copydetect": copy_finders.copydetect,
}


def outcome(programs, copies, authors):
    """For each tool: the copies above every innocent pair, the lowest, and the highest innocent."""
    with tempfile.TemporaryDirectory() as folder:
        for name, code in programs.items():
            write_tree(
                Path(folder, "in", name), code if isinstance(code, dict) else {"maze.py": code}
            )
        found = {tool: run(Path(folder, "in")) for tool, run in TOOLS.items()}
    innocent = [
        pair for pair in combinations(programs, 2) if not authors[pair[0]] & authors[pair[1]]
    ]
    results = {}
    for tool, scores in found.items():
        highest = max(scores.get(frozenset(pair), 0) for pair in innocent)
        of_copies = [scores.get(frozenset(pair), 0) for pair in copies]
        results[tool] = sum(score > highest for score in of_copies), min(of_copies), highest
    return results


def in_disguise(originals, disguises, seed):
    """One class, with a copy of each original in each of the disguises."""
    programs, copies = dict(originals), []
    authors = {name: {name} for name in originals}
    for number, disguise in enumerate(disguises):
        for name, source in originals.items():
            copy = f"z9{number:02}{name[1:]}"
            programs[copy], authors[copy] = disguise(source, Random(f"{seed}{copy}")), {name}
            copies.append((name, copy))
    return len(copies), outcome(programs, copies, authors)


def in_part(originals, share, seed):
    """A class for each original, in which the next student has taken some of it."""
    names, results = list(originals), []
    for name, host in zip(names, [*names[1:], names[0]], strict=True):
        mixed = part_in(originals[host], originals[name], Random(f"{seed}{name}"), share)
        authors = {each: {each} for each in names} | {host: {host, name}}
        results.append(outcome(originals | {host: mixed}, [(name, host)], authors))
    columns = {tool: list(zip(*(each[tool] for each in results), strict=True)) for tool in TOOLS}
    return len(names), {tool: (sum(a), min(b), max(c)) for tool, (a, b, c) in columns.items()}


def show(title, copies, results):
    counts = "".join(f"{f'{results[tool][0]} of {copies}':>12}" for tool in TOOLS)
    margins = "; ".join(f"{low:.3f}, {high:.3f}" for _, low, high in list(results.values())[:2])
    print(f"{title:32}{counts}   {margins}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("solutions", type=Path, nargs="+", help="by different authors")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")  # of escapes in the students' strings
    originals = {f"z{1000 + n}": path.read_text() for n, path in enumerate(arguments.solutions)}
    titles = "".join(f"{tool:>12}" for tool in TOOLS)
    print(f"{'':32}{titles}   our lowest copy, and highest innocent pair")
    ways = DISGUISES | {"split": split, "all of those at once": in_every_way, "broken": broken}
    for title, disguise in ways.items():
        show(title, *in_disguise(originals, [disguise], arguments.seed))
    show("all those copies in one class", *in_disguise(originals, ways.values(), arguments.seed))
    for share in 0.2, 0.1:
        show(f"{share:.0%} in an honest file", *in_part(originals, share, arguments.seed))
    print("With expressions rewritten:")
    rewritings = REWRITINGS | {"those four at once": rewritten}
    rewritings["those and all the others"] = lambda source, random: in_every_way(
        rewritten(source, random), random
    )
    for title, disguise in rewritings.items():
        show(title, *in_disguise(originals, [disguise], arguments.seed))


if __name__ == "__main__":
    main()
