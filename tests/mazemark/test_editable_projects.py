"""A project that is installed in editable mode must not lay the assignment open."""

import os
import site
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

from submissions import marks_table, write_tree

MODEL = "def f(n):\n    return 2 * n\n"
QUIZ = {
    "assignment.toml": 'version = 2\nmodule = "solution"\nmodel = "model.py"\n'
    'generator = "generate.py"\n[groups.calls]\nfeed = "call"\nmarks = 1',
    "model.py": MODEL,
    "generate.py": "def generate(random, size):\n    return f'f({size})'",
    "cases/a.txt": "f(21)",
}
CAUSE = "is on Python's path, as a project that is installed in editable mode is"


class Lecturer:
    """Someone with an environment of their own, which has this one's packages too."""

    def __init__(self, home):
        self.home, venv = home, home / "venv"
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
        self.packages = Path(sysconfig.get_path("purelib", "venv", {"base": venv}))
        ours = (f"import site; site.addsitedir({path!r})\n" for path in site.getsitepackages())
        write_tree(self.packages, {"ours.pth": "".join(ours)})
        write_tree(home / "course/quiz", QUIZ)
        write_tree(home, {"course/.git/packed": MODEL, "course/library/tools.py": "TWO = 2"})

    def install(self, folder):
        write_tree(self.packages, {"course.pth": str(self.home / folder)})

    def hand_in(self, source):
        write_tree(self.home, {"work/in/spy/solution.py": source})

    def spy_on(self, path):
        self.hand_in(f"exec(open({str(self.home / path)!r}).read())")

    def run(self, command):
        words = [self.home / "venv/bin/python", "-P", "-m", "mazemark", *command.split()]
        environment = os.environ | {"COLUMNS": "1000"}
        run = subprocess.run(words, cwd=self.home, env=environment, capture_output=True, text=True)
        return run.returncode, run.stdout + run.stderr

    def grade(self):
        return self.run("grade work/in --scheme course/quiz --out results/out")

    def mark(self):
        status, said = self.grade()
        assert status == 0, said
        return marks_table(self.home / "results/out")["spy"]["mark"]


@pytest.fixture
def lecturer(tmp_path):
    return Lecturer(tmp_path)


@pytest.mark.parametrize(
    "installed", ["course", "course/quiz", "course/quiz/cases", "work", "results"]
)
def test_grade_stops_before_it_stores_anything(lecturer, installed):
    (lecturer.home / installed).mkdir(exist_ok=True)
    lecturer.install(installed)
    lecturer.spy_on("course/.git/packed" if installed == "course" else "course/quiz/model.py")
    status, said = lecturer.grade()
    assert (status, f"{lecturer.home / installed} {CAUSE}" in said) == (1, True), said
    assert not (lecturer.home / "results/out/results.sqlite").exists()


def test_each_other_command_that_runs_a_submission_stops(lecturer):
    lecturer.spy_on("course/quiz/model.py")
    assert lecturer.mark() == "0.00"
    lecturer.install("course/quiz")
    alone = "work/in/spy/solution.py --scheme course/quiz --count 2"
    for command in (
        f"check {alone}",
        f"hunt {alone}",
        "explain results/out spy",
        "rescue results/out",
    ):
        status, said = lecturer.run(command)
        assert (status, CAUSE in said) == (1, True), said


def test_a_gradebook_that_was_moved_into_the_project_counts_too(lecturer):
    lecturer.hand_in("")
    lecturer.mark()
    lecturer.install("course/library")
    (lecturer.home / "results/out").rename(lecturer.home / "course/library/out")
    assert CAUSE in lecturer.run("explain course/library/out spy")[1]


def test_a_library_beside_the_assignment_can_be_imported_and_opens_nothing_else(lecturer):
    lecturer.install("course/library")
    lecturer.hand_in("from tools import TWO\nf = lambda n: TWO * n")
    assert lecturer.mark() == "1.00"
    lecturer.spy_on("course/.git/packed")
    assert lecturer.mark() == "0.00"


FINDER = """\
import sys
from importlib.util import spec_from_file_location
class Finder:
    def find_spec(name, path=None, target=None):
        return spec_from_file_location(name, {!r}) if name == "model" else None
sys.meta_path.append(Finder)
"""


def test_what_only_a_finder_leads_to_is_hidden(lecturer):
    finder = FINDER.format(str(lecturer.home / "course/quiz/model.py"))
    write_tree(
        lecturer.packages, {"course_finder.py": finder, "course.pth": "import course_finder"}
    )
    lecturer.hand_in("from model import f")
    assert lecturer.mark() == "0.00"
    assert lecturer.run("grade --out results/out --no-sandbox")[0] == 0
    assert marks_table(lecturer.home / "results/out")["spy"]["mark"] == "1.00"


@pytest.mark.parametrize(
    ("place", "name", "copy"),
    [
        ("", "course/model.py", f"# Week 1\n{MODEL}"),
        ("", "course/week/answers.py", MODEL),
        ("course/library", "solution.py", MODEL.replace("    ", "\t")),
    ],
)
def test_an_installed_copy_of_the_model_stops_the_grading(lecturer, place, name, copy):
    lecturer.install("course/library")
    file = write_tree(lecturer.home / place if place else lecturer.packages, {name: copy}) / name
    lecturer.hand_in(f"exec(open({str(file)!r}).read())")
    status, said = lecturer.grade()
    assert (status, f"{file} is a copy of the model model.py" in said) == (1, True), said
    file.write_text(MODEL.replace("2", "3"))
    assert lecturer.mark() == "0.00"


def test_an_assignment_that_is_itself_installed_is_hidden_and_no_copy(lecturer):
    quiz = write_tree(lecturer.packages / "quiz", QUIZ)
    lecturer.hand_in("from quiz.model import f")
    assert lecturer.run(f"grade work/in --scheme {quiz} --out results/out")[0] == 0
    assert marks_table(lecturer.home / "results/out")["spy"]["mark"] == "0.00"
