"""No hunt or kit shows the input of a secret case."""

import pickle
import re
import zipfile

import pytest

from mazemark import grade
from mazemark._grading.opening import open_graded
from submissions import Counting, mazemark, write_tree

SCHEME = """\
version = 2
module = "solution"
model = "model.py"
generator = "generate.py"
[groups.calls]
feed = "call"
marks = 4
"""
PICTURES = """\
from mazemark.assignment import Assignment
class Pictured(Assignment):
    def picture(self, text):
        return f"<svg><text>{text}</text></svg>"
"""
WRONG_FROM_10 = "def f(n):\n    return n * n + (n >= 10)"


def folder(secret, case="f'f({random.randint(0, 20)})'"):
    return {
        "assignment.toml": SCHEME,
        "model.py": "def f(n):\n    return n * n",
        "generate.py": f"def generate(random, size):\n    return {case}",
        "cases/public/a.txt": "f(-1)",
        "cases/secret.txt": secret,
    }


def numbers_shown(tmp_path, *options):
    """Return the arguments of `f` on the student's page and in each export."""
    out = tmp_path / "out"
    mazemark("report", out, *options)
    for target in "ed", "gradescope":
        mazemark("export", out, "--to", target, "--out", out / "report/students", *options)
    text = "".join(path.read_text() for path in (out / "report/students").rglob("*.*"))
    return set(map(int, re.findall(r"\bf\((\d+)\)", text)))


@pytest.mark.parametrize(
    ("secret", "shown"),
    [("f( 10 )", 11), ("f(10)\nf(11)\nf(12)", 13), ("f(11)\nf(12)\nf(13)", 10)],
)
def test_the_next_smallest_failing_input_is_shown(tmp_path, mark, secret, shown):
    mark(folder(secret), "--hunt", a=WRONG_FROM_10)
    assert numbers_shown(tmp_path) == {shown}


def test_a_secret_input_that_is_also_public_may_be_shown(tmp_path, mark):
    mark(folder("f(10)") | {"cases/public/a.txt": "f(10)"}, "--hunt", a=WRONG_FROM_10)
    with open_graded(tmp_path / "out") as graded:
        [finding] = graded.findings(graded.rows[0].findings)
    assert finding.test.trial.input == "f(10)"


@pytest.mark.parametrize("form", ["f({})\\nf({})", "f({}); f({})", "[f({}), f({})]"])
def test_no_secret_call_is_shown_among_several(tmp_path, mark, form):
    case = f"'{form}'.format(random.randint(0, 3), random.randint(9, 12))"
    files = folder("f(0)\nf(10)", case) | {"hooks.py": PICTURES}
    files["assignment.toml"] = 'assignment = "hooks.py"\n' + SCHEME
    mark(files, "--hunt", a=WRONG_FROM_10)
    assert numbers_shown(tmp_path) - {1} == {11}


def test_a_stored_hunt_hides_what_has_become_secret_and_is_then_redone(tmp_path, mark):
    mark(folder("f(19)"), "--hunt", a=WRONG_FROM_10, b=WRONG_FROM_10.replace(">= 10", "== 5"))
    assert numbers_shown(tmp_path) == {5, 10}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("mazemark._grading.observing.Observer._has_a_hunt", lambda *_: True)
        mark(folder("f(10)"))
    assert numbers_shown(tmp_path) == {5}
    assert numbers_shown(tmp_path, "--show-cases") == {5, 10}
    with Counting(1) as executor:
        grade(out=tmp_path / "out", executor=executor)
    assert (executor.runs, numbers_shown(tmp_path)) == (1, {5, 11})


def test_the_owner_of_the_assignment_is_shown_any_input(tmp_path):
    write_tree(tmp_path, {"mine/solution.py": WRONG_FROM_10})
    scheme = "--scheme", write_tree(tmp_path / "quiz", folder("f(10)"))
    run = mazemark("hunt", tmp_path / "mine/solution.py", *scheme, "--count", 30, status=1)
    assert "f(10)" in run.stdout


def numbers_in_a_kit(place, files, *options):
    scheme, out = write_tree(place / "quiz", files), place / "check.pyz"
    mazemark("kit", "--scheme", scheme, "--out", out, *options)
    with zipfile.ZipFile(out) as archive:
        tests = pickle.loads(archive.read("kit.pickle")).tests
    return {int(test.trial.input[2:-1]) for test in tests if not test.case}


UP_TO_99 = "f'f({random.randint(0, 99)})'"
SECRET = "f(3)\nf(7)\nf(13)"


def test_secret_cases_are_few_among_a_kits_gaps(tmp_path):
    gaps = set(range(100)) - numbers_in_a_kit(tmp_path, folder(SECRET, UP_TO_99))
    assert {3, 7, 13} < gaps
    assert 35 < len(gaps) < 70


def test_a_kit_has_no_gaps_if_no_secret_case_is_generated(tmp_path):
    assert numbers_in_a_kit(tmp_path, folder("f(500)")) == set(range(21))


def test_a_kit_with_gaps_is_filled_and_a_second_one_closes_none(tmp_path):
    files = folder("\n".join(f"f({n})" for n in range(0, 100, 5)), UP_TO_99)
    few = numbers_in_a_kit(tmp_path, files, "--count", 20)
    assert len(few) == 20
    assert few < numbers_in_a_kit(tmp_path, files)


def test_a_guess_at_the_secret_cases_cannot_be_checked_by_making_a_kit(tmp_path):
    files = folder(SECRET, UP_TO_99)
    guessed = files | {"model.py": "def f(n):\n    return n ** 2"}
    assert len(numbers_in_a_kit(tmp_path, files) ^ numbers_in_a_kit(tmp_path, guessed)) > 30
