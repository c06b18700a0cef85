"""Marking by a course's own tests, and reading the verdicts."""

import shutil
from textwrap import dedent

from mazemark._grading.opening import open_graded
from submissions import mazemark, write_tree

BANK = """\
class Account:
    def __init__(self, balance=0):
        self.balance = balance

    def deposit(self, amount):
        self.balance += amount


def double(n):
    return 2 * n
"""


class Course:
    """The lecturer's files lie in `course`, and each student's in a folder of `class`."""

    def __init__(self, folder):
        self.root, self.folder, self.out = folder, folder / "course", folder / "out"

    def has(self, files):
        """The first file is the scheme."""
        self.scheme = self.folder / next(iter(files)).removesuffix("assignment.toml")
        write_tree(self.folder, {name: dedent(text) for name, text in files.items()})
        return self

    def grade(self, *options, status=0, module="bank.py", **students):
        """Return each student's mark and flags. A student is a module's source, or their files."""
        shutil.rmtree(self.root / "class", ignore_errors=True)
        for name, work in students.items():
            files = work if isinstance(work, dict) else {module: work}
            write_tree(self.root / "class" / name, files)
        arguments = self.root / "class", "--scheme", self.scheme, "--out", self.out, *options
        self.run = mazemark("grade", *arguments, "--layout", "plain", status=status)
        if status:
            return " ".join(self.run.stderr.split())
        with open_graded(self.out) as graded:
            self.total = graded.scheme.total
            self.titles = [test.rules.suite.title for test in graded.tests if test.rules.suite]
            self.passed = {
                row.submission: "".join("." if all(parts) else "F" for parts in row.passed)
                for row in graded.rows
            }
            return {r.submission: " ".join([f"{float(r.mark):g}", *r.flags]) for r in graded.rows}

    def refusal(self, *options, **students):
        return self.grade(*options, status=1, **(students or {"ann": BANK}))

    def page(self, student):
        mazemark("report", self.out)
        return (self.out / "report" / "students" / f"{student}.html").read_text()

    def check(self, source, name="bank.py", status=1):
        file = write_tree(self.root / "mine", {name: source}) / name
        return mazemark("check", file, "--scheme", self.scheme, status=status).stdout
