"""Whatever a marker does in a term, nothing that a tutor gave is lost unless it is cleared by name.

Each thing that a tutor gives has a comment that no other has, and a change. The test keeps no model
of which command is refused: a command either keeps all that it was not told to drop, or is refused
and changes nothing.
"""

import csv
import io
import shutil
import tempfile
from contextlib import suppress
from fractions import Fraction
from itertools import count

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from executors import Remembering
from mazemark import GraderError, grade
from submissions import marks_table, mazemark, snapshot, write_tree

QUIZ = {
    "quiz/assignment.toml": (
        'version = 2\nmodule = "quiz"\nmodel = "model.py"\n[groups.g]\nmarks = 10\nfeed = "call"'
    ),
    "quiz/model.py": "def f(n): return n",
    "quiz/cases/a.txt": "f(1)\nf(2)",
}
STUDENTS = ["z1", "z2", "z3", "z4"]
SOURCES = st.sampled_from(["def f(n): return n", "def f(n): return 1"])
NAMES = st.sampled_from(["ann.csv", "ann (1).csv", "bo.csv", "mail/ann.csv"])
SOME = st.sets(st.sampled_from(STUDENTS), min_size=1)
STOPS = st.none() | st.integers(0, 1)


class Term(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = write_tree(tempfile.mkdtemp(), QUIZ)
        self.out, self.numbers = self.folder / "out", count(1)
        self.copies, self.given = [], {}
        """By file and then student, the comment and the change that must still count."""

    def teardown(self):
        shutil.rmtree(self.folder)

    def run(self, stop=None, submissions=None, **options):
        """Tell whether the command was taken. It may be interrupted, and is then carried on."""
        steps, before = count(), self.out.exists() and snapshot(self.out)

        def progress(done, total):
            if next(steps) == stop:
                raise KeyboardInterrupt

        common = {"out": self.out, "executor": Remembering(), "warn": len, "jobs": 1}
        try:
            with suppress(KeyboardInterrupt):
                grade(submissions, progress=progress, **common, **options)
        except GraderError:
            assert snapshot(self.out) == before
            return False
        grade(**common)
        return True

    def new_rows(self, students):
        numbers = {student: next(self.numbers) for student in sorted(students)}
        return {student: (f"<{n}>", Fraction(-n, 100)) for student, n in numbers.items()}

    def give(self, name, rows, **options):
        lines = (f"{who},{comment},{float(change)}\n" for who, (comment, change) in rows.items())
        write_tree(self.folder, {name: "submission,comment,change\n" + "".join(lines)})
        return self.run(adjustments=self.folder / name, **options)

    def batch(self, sources):
        files = {f"{student}.py": source for student, source in sources.items()}
        return write_tree(tempfile.mkdtemp(dir=self.folder), files)

    @initialize(source=SOURCES)
    def begin(self, source):
        self.first = self.batch(dict.fromkeys(STUDENTS, source))
        assert self.run(None, self.first, scheme=self.folder / "quiz")

    @rule(name=NAMES, students=SOME, stop=STOPS)
    def a_tutor_sends_a_file(self, name, students, stop):
        """Under a name that is taken, it is an edit only if it just adds or just drops students."""
        rows, old = self.new_rows(students), self.given.get(name, {})
        if self.give(name, rows, stop=stop):
            assert students <= old.keys() or students >= old.keys()
            self.given[name] = rows

    @precondition(lambda self: self.given)
    @rule(data=st.data(), students=SOME)
    def a_tutor_adds_to_their_file(self, data, students):
        name = data.draw(st.sampled_from(sorted(self.given)))
        rows = self.new_rows(students) | self.given[name]
        if self.give(name, rows):
            self.given[name] = rows

    @precondition(lambda self: self.given)
    @rule(data=st.data(), students=st.sets(st.sampled_from(STUDENTS)), is_named=st.booleans())
    def a_new_version_comes_under_another_name(self, data, students, is_named):
        name = data.draw(st.sampled_from(sorted(self.given)))
        rows, other = self.new_rows(students) | self.given[name], f"{'x' * next(self.numbers)}.csv"
        is_taken = self.give(other, rows, clear=[self.folder / name] * is_named)
        assert is_taken == is_named or rows == self.given[name]
        if is_named:
            del self.given[name]
            self.given[other] = rows

    @precondition(lambda self: self.given)
    @rule(data=st.data())
    def a_file_is_cleared_by_name(self, data):
        name = data.draw(st.sampled_from(sorted(self.given)))
        assert self.run(clear=self.folder / name)
        del self.given[name]

    @rule(student=st.sampled_from(STUDENTS))
    def a_tutor_types_into_marks_csv(self, student):
        if not (found := self.with_typing(student)):
            return
        (text, typed), name = found, f"edits {next(self.numbers)}.csv"
        (self.out / "marks.csv").write_text(text)
        assert not self.run()
        mazemark("export", self.out, "--to", "ed", "--out", self.folder / "sent", status=1)
        assert self.run(adjustments=(self.out / "marks.csv").rename(self.folder / name))
        self.given[name] = typed

    def is_as_given(self, name):
        """A tutor may have saved a file that was then refused."""
        text = (self.folder / name).read_text()
        return all(comment in text for comment, _ in self.given[name].values()) and (
            "flags" in text or text.count("<") == len(self.given[name])
        )

    def with_typing(self, student):
        """Return marks.csv with a comment and a change typed into an empty row, and those."""
        if (rows := marks_table(self.out))[student].get("comment"):
            return None
        [(comment, change)] = (typed := self.new_rows([student])).values()
        rows[student] |= {"comment": comment, "change": float(change)}
        writer = csv.DictWriter(text := io.StringIO(), list(rows[student]))
        writer.writeheader()
        writer.writerows(rows.values())
        return text.getvalue(), typed

    @rule(student=st.sampled_from(STUDENTS))
    def a_tutor_takes_a_copy_of_marks_csv(self, student):
        if typed := self.with_typing(student):
            self.copies.append(typed)

    @precondition(lambda self: self.copies)
    @rule(is_with_the_rest=st.booleans())
    def a_copy_comes_back_later(self, is_with_the_rest):
        (text, typed), name = self.copies.pop(0), f"copy {next(self.numbers)}.csv"
        write_tree(self.folder, {name: text})
        rest = [self.folder / file for file in self.given if self.is_as_given(file)]
        if self.run(adjustments=[self.folder / name, *rest * is_with_the_rest]):
            self.given[name] = typed

    @rule(sources=st.dictionaries(st.sampled_from(STUDENTS), SOURCES, min_size=1), stop=STOPS)
    def work_comes_in(self, sources, stop):
        assert self.run(stop, self.batch(sources))

    @rule()
    def the_first_batch_is_given_again(self):
        before, copy = marks_table(self.out), self.folder / f"copy {next(self.numbers)}"
        assert self.run(None, shutil.copytree(self.first, copy))
        assert marks_table(self.out) == before

    @rule(
        options=st.sampled_from([{"void": "a#2"}, {"clear": "void"}, {"rerun": True}]), stop=STOPS
    )
    def the_class_is_marked_again(self, options, stop):
        assert self.run(stop, **options)

    @rule(data=st.data(), kind=st.sampled_from(["moodle-feedback", "autograder"]))
    def an_export_is_aimed_at_a_file(self, data, kind):
        name = data.draw(st.sampled_from(["out/results.sqlite", "out/marks.csv", *self.given]))
        content = (path := self.folder / name).read_bytes()
        mazemark("export", self.out, "--to", kind, "--out", path, status=1)
        assert path.read_bytes() == content

    @invariant()
    def all_that_was_given_counts_once(self):
        for student, row in marks_table(self.out).items() if self.out.exists() else ():
            given = [rows[student] for rows in self.given.values() if student in rows]
            assert sorted(row.get("comment", "").split()) == sorted(text for text, _ in given)
            assert Fraction(row.get("change") or 0) == sum(change for _, change in given)
            assert "overridden" not in row["flags"]


Term.TestCase.settings = settings(max_examples=30, stateful_step_count=15)
TestTerm = Term.TestCase
