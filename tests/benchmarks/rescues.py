"""Slips planted in right solutions: how many get their marks back, and in what time."""

import argparse
import json
import sys
import tempfile
import time
from pathlib import Path
from random import Random
from statistics import median

sys.path.insert(0, str(Path(__file__).parents[1] / "support"))

import measuring  # noqa: F401 - it refuses to time the pure-Python twin
from mazemark import grade
from planting import PLANTERS, three_slips
from slips import SLIPS
from submissions import CORRECT, cohort, mazemark


def grading_and_rescue(source):
    """The mark, the offer if there is one, and the seconds that each of the two took."""
    with tempfile.TemporaryDirectory() as folder:
        batch, out = cohort(Path(folder, "in"), a=source), Path(folder, "out")
        start = time.perf_counter()
        mark = float(grade(batch, out, seed=1, jobs=1, warn=len)["a"])
        graded = time.perf_counter()
        offers = json.loads(mazemark("rescue", out, "--json", "--jobs", 1).stdout)
        return mark, offers[0] if offers else None, graded - start, time.perf_counter() - graded


def planted_slips(name, source, seeds):
    unharmed, _, _, _ = grading_and_rescue(source)
    _, _, one_grading, _ = grading_and_rescue(source)  # with all that it needs now loaded
    restored, ratios, own_ratios = 0, [], []
    for kind, plant in (PLANTERS | {"three together": three_slips}).items():
        for seed in seeds:
            mark, offer, grading, rescue = grading_and_rescue(plant(source, Random(seed)))
            if round(mark, 2) >= round(unharmed, 2):
                continue
            ratios.append(rescue / max(grading, one_grading))
            own_ratios.append(rescue / grading)
            if offer and offer["mended_mark"] >= round(unharmed, 2):
                restored += 1
            else:
                print(f"  {kind}, seed {seed}: {mark:.2f} → {offer and offer['mended_mark']}")
    print(
        f"{name}, unharmed {unharmed:.2f}: {restored} of {len(ratios)} restored, in a median"
        f" {median(ratios):.1f} gradings' time and at most {max(ratios):.1f};"
        f" against the slipped file's own grading, at most {max(own_ratios):.1f}"
    )


def faults_of_logic():
    results = {name: grading_and_rescue(source) for name, (_, source) in SLIPS.items()}
    offered = [name for name, (_, offer, _, _) in results.items() if offer]
    slowest = max(rescue / grading for _, _, grading, rescue in results.values())
    print(f"{len(results)} other faults, in at most {slowest:.1f} gradings. Offers: {offered}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peers", type=Path, nargs="*", help="more solutions, each a maze.py")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2, 3])
    arguments = parser.parse_args()
    sources = {"ours": CORRECT} | {str(peer): peer.read_text() for peer in arguments.peers}
    for name, source in sources.items():
        planted_slips(name, source, arguments.seeds)
    faults_of_logic()


if __name__ == "__main__":
    main()
