"""However a grading came about, its marks are one clean run's, and all that it says adds up."""

import json
import re
import shutil
import tempfile
from contextlib import suppress
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule

from executors import Remembering
from mazemark import grade
from slips import SLIPS
from submissions import (
    CORRECT,
    FEW_CASES,
    changed,
    cohort,
    marks_table,
    mazemark,
    scheme_text,
    write_tree,
)

SOURCES = [CORRECT, SLIPS["runs left unmerged"][1], SLIPS["one gate in the plural"][1], "1 / 0"]
STUDENTS = ["z1", "z2", "z3", "z4"]
FILES = {
    "s.toml": changed(
        "[limits]", "[groups.style]\nmarks = 2\nmanual = true\n[limits]", scheme_text("maze")
    ),
    "roster.csv": "number,tutorial\n" + "".join(f"{student},T1\n" for student in STUDENTS),
    **{f"cases/{name}": text for name, text in FEW_CASES.items()},
    "cases/maze_2.txt": "32\n00\n",
    "cases/maze_3.txt": "00\n00\n",
}
CELLS = st.sampled_from(
    [
        *({"mark": mark} for mark in ("0", "7.25")),
        *({"change": change, "comment": "Seen."} for change in ("-11", "-0.5", "3")),
        *(
            {"style": "1.5", "submitted": f"2026-{day} 12:00"}
            for day in ("04-27", "04-29", "06-01")
        ),
        {"submitted": "2026-04-30 12:00", "extension": "1", "change": "1"},
        {"submitted": "2026-04-30 12:00", "mark": "12"},
    ]
)
BATCHES = st.dictionaries(st.sampled_from(STUDENTS), st.sampled_from(SOURCES), min_size=1)
INTERRUPTIONS = st.none() | st.integers(0, 2)


class Marking(RuleBasedStateMachine):
    """Keeps what one clean run would be given, beside a folder that is told only what is new."""

    def __init__(self):
        super().__init__()
        self.folder = write_tree(tempfile.mkdtemp(), FILES)
        self.out, self.sources, self.tutors, self.void = self.folder / "out", {}, [], set()
        self.rules = {
            "scheme": self.folder / "s.toml",
            "cases": self.folder / "cases",
            "roster": self.folder / "roster.csv",
            "deadline": "2026-04-28 11:59 Australia/Sydney",
        }

    def teardown(self):
        shutil.rmtree(self.folder)

    def new_folder(self):
        return Path(tempfile.mkdtemp(dir=self.folder))

    def run(self, interruption, submissions=None, **options):
        """An interruption is Ctrl-C after so many steps. The next run, any run, carries on."""
        steps = iter(range(99))

        def progress(done, total):
            if next(steps) == interruption:
                raise KeyboardInterrupt

        with suppress(KeyboardInterrupt):
            options |= {"executor": Remembering(), "progress": progress, "warn": len, "jobs": 1}
            self.compare(grade(submissions, self.out, **options))

    def compare(self, marks):
        clean, submissions = self.new_folder(), cohort(self.new_folder(), **self.sources)
        options = {"adjustments": self.tutors, "void": self.void, **self.rules}
        assert marks == grade(submissions, clean, executor=Remembering(), warn=len, **options)
        assert marks_table(self.out) == marks_table(clean)
        self.marks = marks

    @initialize(batch=BATCHES, interruption=INTERRUPTIONS)
    def begin(self, batch, interruption):
        self.sources, self.handed_in = batch, set(batch.items())
        self.run(interruption, cohort(self.new_folder(), **batch), **self.rules)

    @rule(batch=BATCHES, interruption=INTERRUPTIONS)
    def hand_in(self, batch, interruption):
        """To go back to files that were handed in before, the marker must clear the later ones."""
        self.sources |= batch
        returning = [student for student in batch if (student, batch[student]) in self.handed_in]
        self.handed_in |= batch.items()
        self.run(interruption, cohort(self.new_folder(), **batch), clear=returning)

    @rule(rows=st.dictionaries(st.sampled_from(STUDENTS), CELLS), interruption=INTERRUPTIONS)
    def adjust(self, rows, interruption):
        """Each row is a tutor's file."""
        self.tutors = [self.new_folder() / "tutor.csv" for _ in rows]
        for path, (student, cells) in zip(self.tutors, rows.items(), strict=True):
            path.write_text(f"submission,{','.join(cells)}\n{student},{','.join(cells.values())}")
        self.run(interruption, adjustments=self.tutors, clear="adjustments")

    @rule(case=st.sampled_from(["bad_1", "maze_2", "maze_1:drawing", "3"]), stop=INTERRUPTIONS)
    def void_a_test(self, case, stop):
        self.run(None)
        before = self.marks
        self.void.add(case)
        self.run(stop, void=case)
        assert all(self.marks[student] >= mark for student, mark in before.items())

    @rule(interruption=INTERRUPTIONS)
    def clear_the_voids(self, interruption):
        self.void.clear()
        self.run(interruption, clear="void")

    @rule(student=st.sampled_from(STUDENTS), interruption=INTERRUPTIONS)
    def rerun(self, student, interruption):
        self.run(interruption, rerun=[student])

    @rule()
    def publish(self):
        self.run(None)
        mazemark("report", self.out)
        for target in "course", "ed", "gradescope":
            mazemark("export", self.out, "--to", target, "--out", self.folder / "sent")
        for student, mark in self.marks.items():
            for total, parts in self.accounts(student):
                assert total == pytest.approx(mark, abs=0.005001)
                assert sum(parts) == pytest.approx(mark, abs=0.02)
            moves = re.findall(r"(\S+) → (\S+)  ", mazemark("history", self.out, student).stdout)
            assert [old for old, _ in moves] == ["-", *(new for _, new in moves[:-1])]
            assert moves[-1][1] == marks_table(self.out)[student]["mark"]

    def accounts(self, student):
        """What each page and export gives as the mark, and as its parts."""
        page = (self.out / f"report/students/{student}.html").read_text()
        total = re.search(r'class="total">\s*([\d.]+)', page)[1]
        yield Fraction(total), map(Fraction, re.findall(r'class="number">([-+\d.]+)', page))

        sent = self.folder / "sent"
        results = json.loads((sent / student / "results.json").read_text())
        yield results["score"], (test["score"] for test in results["tests"])
        scores = [
            c["score"] for c in json.loads((sent / f"{student}.json").read_text())["testcases"]
        ]
        yield sum(scores), scores

        lines = re.findall(r"(?m)^(.*?) *\t(\S+)$", (sent / f"{student}.txt").read_text())
        amounts = {name: float(amount) for name, amount in lines}
        amounts["Penalty"] *= -1
        yield amounts.pop("Total mark"), amounts.values()


Marking.TestCase.settings = settings(max_examples=20, stateful_step_count=10)
TestMarking = Marking.TestCase
