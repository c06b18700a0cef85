"""Tutors work in copies of marks.csv, old and fresh. Each is read as it was meant, or refused."""

import csv
import io
import random
from collections import Counter
from fractions import Fraction

import pytest

from executors import Remembering
from mazemark import GraderError, grade
from submissions import marks_table, write_tree

QUIZ = {
    "assignment.toml": (
        'version = 2\nmodule = "quiz"\nmodel = "model.py"\n[groups.g]\nmarks = 8\nfeed = "call"\n'
        "[groups.style]\nmarks = 2\nmanual = true\n"
    ),
    "model.py": "def f(n): return n",
    "cases/a.txt": "f(1)\nf(2)",
}
STUDENTS = {"ann": ["z1", "z2"], "bob": ["z3"]}
VALUES = {"style": ["0.5", "1", "2"], "change": ["-1", "-0.5"], "comment": ["Good", "Poor"]}


class Tutor:
    """`meant` has the cells that this tutor has entered, by student and column."""

    def __init__(self, name, out, columns):
        self.name, self.out, self.columns, self.meant = name, out, columns, {}
        self.take_a_copy()

    def take_a_copy(self):
        self.rows, self.own_at_the_copy = marks_table(self.out), dict(self.meant)
        self.copied = {who: dict(row) for who, row in self.rows.items()}

    def edit(self, rng):
        """Type into a cell that is empty or only the tutor's own, or blank it."""
        column = rng.choice(list(VALUES))
        who = rng.choice(STUDENTS[self.name] if column == "style" else list(self.rows))
        shown, own = self.copied[who].get(column, ""), self.own_at_the_copy.get((who, column), "")
        if value(shown) == value(own):
            text = rng.choice([*VALUES[column], ""])
            if text and column == "comment":
                text += self.name
            self.rows[who][column] = self.meant[who, column] = text

    def text(self):
        writer = csv.DictWriter(text := io.StringIO(), self.columns, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(self.rows.values())
        return text.getvalue()


def value(text):
    return text if not text or text[-1].isalpha() else Fraction(text)


def term(folder, seed):
    """Return how many copies were taken, and how many refused."""
    rng, out, outcomes = random.Random(seed), folder / "out", Counter()
    common = {"out": out, "executor": Remembering(), "warn": len, "jobs": 1}
    work = write_tree(folder / "in", {f"z{n}.py": "def f(n): return 1" for n in (1, 2, 3)})
    grade(work, scheme=write_tree(folder / "quiz", QUIZ), **common)
    columns = ["submission", "mark", "g", *["flags"] * (seed % 2), *VALUES]
    tutors = [Tutor(name, out, columns) for name in STUDENTS]
    for _ in range(12):
        tutor = rng.choice(tutors)
        given = dict(tutor.meant)
        if rng.random() < 0.4:
            tutor.take_a_copy()
        if rng.random() < 0.15:
            grade(**common, **rng.choice([{"void": "a#2"}, {"clear": "void"}]))
        for _ in range(rng.randrange(3)):
            tutor.edit(rng)
        file = write_tree(folder, {f"{tutor.name}.csv": tutor.text()}) / f"{tutor.name}.csv"
        try:
            grade(adjustments=file, **common)
            outcomes["taken"] += 1
        except GraderError:
            outcomes["refused"] += 1
            tutor.meant = given
            tutor.take_a_copy()
        for who, row in marks_table(out).items():
            meant = {c: [text for t in tutors if (text := t.meant.get((who, c)))] for c in VALUES}
            assert "overridden" not in row["flags"]
            assert {*row.get("comment", "").split()} == {*meant["comment"]}
            for column in "style", "change":
                assert Fraction(row.get(column) or 0) == sum(map(Fraction, meant[column]))
    return outcomes


@pytest.mark.parametrize("seeds", [range(10), range(10, 20)])
def test_each_copy_is_read_as_it_was_meant_or_refused(tmp_path, seeds):
    outcomes = sum((term(tmp_path / str(seed), seed) for seed in seeds), Counter())
    assert outcomes["taken"] > 3 * outcomes["refused"]


def test_a_typed_mark_that_equals_an_earlier_total_is_not_dropped(tmp_path):
    files = {"c.csv": "submission,change\nz1,-2\n", "copy.csv": "submission,mark,g\nz1,8,8\n"}
    write_tree(tmp_path, files | {"in/z1.py": QUIZ["model.py"]})
    out = tmp_path / "out"
    grade(tmp_path / "in", out, scheme=write_tree(tmp_path / "quiz", QUIZ), layout="plain")
    grade(out=out, adjustments=[tmp_path / "c.csv"])
    with pytest.raises(GraderError, match="may be an override, or only an earlier total"):
        grade(out=out, adjustments=[tmp_path / "copy.csv"])
