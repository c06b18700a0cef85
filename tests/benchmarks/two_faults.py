"""Whether mending what a card points to wins back what the card says. Linux only.

Give it the folder `data` from data.zip in github.com/githubhuyang/refactory. Two faults are planted
in each of some right programs, on different lines. A pair counts if each fault alone gets a card.

A card points to the planted fault on its marked line. If there is none, it points to the fault
without which its example goes right, or else goes wrong in another way. A card that points to
neither is counted as untrue. It is true if undoing that fault wins back what it says, to within a
tenth of the total marks. Only the cards that cost marks are counted.
"""

import argparse
import sys
from collections import Counter
from itertools import islice
from pathlib import Path
from random import Random

from endless_loops import write_assignment
from mazemark import grade
from mazemark._feedback.feedback import Feedback
from mazemark._grading.opening import open_graded
from mazemark._sandbox.runners import hosted
from measuring import memory_backed_folder

sys.path.append(str(Path(__file__).parents[1] / "support"))
from mutants import mutants

OUR_MAZE = Path(__file__).parents[2] / "docs/examples/cohort/z5001/maze.py"


def plant(source, random):
    """Return two faults on different lines, and the code with both, or `None`."""
    first, *others = islice(mutants(source, random), 6)
    if not (second := next((each for each in others if each.line != first.line), None)):
        return None
    lines = first.source.split("\n")
    lines[second.line - 1] = second.source.split("\n")[second.line - 1]
    return first, second, "\n".join(lines)


def marked(sources, scheme, module, folder, *, hunt):
    for name, source in sources.items():
        (folder / "class" / name).mkdir(parents=True)
        (folder / "class" / name / f"{module}.py").write_text(source)
    options = {"scheme": scheme, "layout": "plain", "timeout": 2, "seed": 1, "warn": len}
    grade(folder / "class", folder / "out", hunt=hunt, **options)
    return open_graded(folder / "out")


def pointed_at(card, faults, graded, module):
    """Return the planted fault that a card points to, or `None`."""
    if not (example := card.example):
        return None
    for fault in faults:
        if example.lines and example.lines[0].line == fault.line:
            return fault
    left = {}
    for fault, other in zip(faults, reversed(faults), strict=True):
        files = graded.assignment.as_run({f"{module}.py": other.source.encode()})
        with hosted(graded.setup, files) as run:
            verdict = graded.assignment.judge(example.test, run(example.test.trial, 2))
        is_still_there = any(each.key == example.fault.key for each in verdict.faults)
        left[fault] = is_still_there, bool(verdict.faults)
    best, worst = sorted(faults, key=left.__getitem__)
    return best if left[best] < left[worst] else None


def tally(sources, scheme, module, folder, random, is_listed):
    planted = dict(enumerate(filter(None, (plant(source, random) for source in sources))))
    programs = {}
    for n, (first, second, both) in planted.items():
        programs |= {f"p{n}a": first.source, f"p{n}b": second.source, f"p{n}both": both}
    counts = Counter()
    with marked(programs, scheme, module, folder, hunt=True) as graded:
        feedback, total = Feedback(graded, show_cases=False), graded.scheme.total
        rows = {row.submission: row for row in graded.rows}
        cards = {name: feedback.cards(row, graded.files(row)) for name, row in rows.items()}
        for n, (*faults, source) in planted.items():
            a, b, both = f"p{n}a", f"p{n}b", f"p{n}both"
            if not (cards[a] and cards[b]):
                continue
            counts["pairs"] += 1
            counts["one card"] += (len(cards[a]) == 1) + (len(cards[b]) == 1)
            counts["two cards"] += len(cards[both]) == 2
            mark_without = dict(zip(faults, (rows[b].mark, rows[a].mark), strict=True))
            for card in (card for card in cards[both] if card.cost):
                fault = pointed_at(card, faults, graded, module)
                won = max(mark_without[fault] - rows[both].mark, 0) if fault else None
                said = card.regained
                is_true = won is not None and abs(won - said) <= total / 10
                is_a_promise = card.is_sure or said < card.cost
                counts["cards"] += 1
                counts["true"] += is_true
                counts["promises"] += is_a_promise
                counts["kept"] += is_a_promise and is_true
                if is_listed and not is_true:
                    lines = [each.line for each in faults]
                    print(
                        f"# {both} {lines}: {card.title} says {float(said):.1f},",
                        won and float(won),
                    )
                    print(source if len(source) < 1500 else "", [c.title for c in cards[both]])
    return counts


def right_programs(question, scheme, folder, random, count):
    """Draw programs in which even a hunt finds no fault."""
    drawn = random.sample(sorted(question.glob("code/correct/*.py")), count)
    sources = {path.stem: path.read_text() for path in drawn}
    with marked(sources, scheme, "answer", folder, hunt=True) as graded:
        feedback = Feedback(graded, show_cases=False)
        right = (row for row in graded.rows if not feedback.cards(row, graded.files(row)))
        return [sources[row.submission] for row in right]


def report(title, counts):
    print(
        f"{title}: {counts['true']} of {counts['cards']} cards are true, and"
        f" {counts['kept']} of the {counts['promises']} that do not warn of other reasons."
        f" Of {counts['pairs']} programs with two faults, {counts['two cards']} have two cards;"
        f" of {2 * counts['pairs']} with one, {counts['one card']} have one",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seed", type=int, default=2, help="the method was tuned on 0 and 1")
    parser.add_argument("--programs", type=int, default=40, help="of each question")
    parser.add_argument("--mazes", type=int, default=20)
    parser.add_argument("--list", action="store_true", help="show the untrue cards")
    options = parser.parse_args()
    everything = Counter()
    for number in "123" if options.programs else ():
        question, random = options.data / f"question_{number}", Random(options.seed)
        with memory_backed_folder() as folder:
            scheme = write_assignment(question, folder / "question")
            sources = right_programs(question, scheme, folder / "right", random, options.programs)
            counts = tally(sources, scheme, "answer", folder, random, options.list)
        report(f"Question {number}", counts)
        everything += counts
    if options.mazes:
        with memory_backed_folder() as folder:
            sources = [OUR_MAZE.read_text()] * options.mazes
            counts = tally(sources, "maze", "maze", folder, Random(options.seed), options.list)
        report("The maze", counts)
        everything += counts
    report("All", everything)


if __name__ == "__main__":
    main()
