"""What is behind a mend, and faults that are one mistake."""

import json
from dataclasses import replace

import pytest

from mazemark._core.diagnosis.causes import Failure
from mazemark._core.runs import Observation, Raised
from mazemark._core.verdicts import Outcome
from mazemark._feedback.behind import HEADING
from mazemark._feedback.causes import Diagnosis
from mazemark._sandbox.runners import hosted
from mazemark.assignment import load
from submissions import CORRECT, changed, mazemark, write_tree

ASSIGNMENT = {
    "assignment.toml": """\
version = 2
module = "bank"
model = "model.py"
derive_inputs = false
groups.calls = {feed = "call", marks = 4}
""",
    "model.py": "def double(n):\n    return 2 * n\ndef half(n):\n    return n // 2\n",
    "cases/public/a.txt": "double(3)",
    "cases/b.txt": "half(7008)",
}
ONLY_A_SLIP = changed("double(n):", "double(n)", ASSIGNMENT["model.py"])
TWO_FAULTS = changed("n // 2", "n // 0", ONLY_A_SLIP)
CRASH = "rash: ZeroDivisionError in bank.py, line 4"


def test_check_shows_what_is_behind_a_mend(course):
    before, _, after = course.has(ASSIGNMENT).check(TWO_FAULTS).partition(HEADING)
    assert "✗ cannot be imported (−4.00 in 2 tests)" in before
    assert "the mark would be 2.00" in before
    assert f"✗ c{CRASH} (then −2.00 in 1 test)" in after


def test_an_offer_shows_what_it_hides_but_no_marks_and_no_secret(course):
    course.has(ASSIGNMENT).grade(ann=TWO_FAULTS, bo=ONLY_A_SLIP)
    assert CRASH not in course.page("ann")
    mazemark("rescue", course.out)
    before, _, after = course.page("ann").partition(HEADING)
    assert "−4.00 in 2 tests" in before
    assert CRASH in after
    assert not [text for text in ("7008", "2.00") if text in after]
    assert HEADING not in course.page("bo")

    mazemark("export", course.out, "--to", "gradescope", "--out", course.root / "sent")
    [results] = (course.root / "sent").glob("ann*/**/*.json")
    assert CRASH in json.loads(results.read_text())["output"].partition(HEADING)[2]

    mazemark("rescue", course.out, "--accept", "ann")
    page = course.page("ann")
    assert CRASH in page
    assert "−2.00 in 1 test" in page
    assert HEADING not in page


MAZE = load("maze")
TESTS = [test for text in MAZE.built_in_cases(0).values() for test in MAZE.tests("public/a", text)]
BAD = [test for test in TESTS if test.answer.error]


def titles(tests, observation, source=CORRECT, *, is_shown=True):
    outcomes = (Outcome(test, observation, MAZE.judge(test, observation)) for test in tests)
    failures = [Failure(outcome, "", is_shown) for outcome in outcomes]
    symptoms = Diagnosis(MAZE, TESTS).symptoms({"maze.py": source.encode()}, None, failures)
    return {symptom.cause.title for symptom in symptoms}


def test_a_maze_that_checks_nothing_has_one_mistake():
    silent, some = Observation("exit"), [test for test in BAD if "too many" in test.subject]
    assert titles(BAD, silent) == {"bad input is not refused"}
    assert titles(some, silent, "raise ValueError") == {"bad input is not refused"}
    assert titles(some, silent) == {"error for too many rows", "error for too many digits in a row"}
    own = Raised("MazeError", "No", classes=("maze.MazeError", "MazeError"))
    assert len(titles(BAD, replace(silent, raised=own))) == 8


@pytest.mark.parametrize(
    ("text", "is_shown", "title"),
    [
        ("100\n000\n", True, "does not finish, even on a small input"),
        ("100\n000\n", False, "slow"),
        (f"{'0' * 30}\n" * 30, True, "slow"),
    ],
)
def test_a_time_out_is_more_than_slow_on_a_small_input_that_may_be_shown(text, is_shown, title):
    assert titles(MAZE.tests("", text), Observation("time"), is_shown=is_shown) == {title}


def test_a_loop_that_fills_the_memory_first_does_not_finish_either():
    full = Observation("exit", raised=Raised("MemoryError", "", frames=(("maze.py", 1, "f"),)))
    assert titles(MAZE.tests("", "10\n00\n"), full) == {"does not finish, even on a small input"}


def test_a_large_number_is_no_small_input(tmp_path):
    names = load(write_tree(tmp_path, ASSIGNMENT)).fault_names
    texts = "half(12)", "half(5000)", "half(10**9)", "half(1e9)", f"half({[1] * 50})"
    assert list(filter(names.is_small, texts)) == ["half(12)"]


def test_memory_that_is_filled_with_small_objects_still_shows_as_such(tmp_path):
    scheme = f"{ASSIGNMENT['assignment.toml']}\n[limits]\nmemory_mb = 100\n"
    folder = write_tree(tmp_path / "bank", ASSIGNMENT | {"assignment.toml": scheme})
    assignment = load(folder)
    source = b"def half(n):\n    while True:\n        n = [n, 1.5 * len([n])]\n"
    with hosted(assignment.setup(confined=True), {"bank.py": source}) as run:
        seen = run(assignment.tests("", "half(2)")[0].trial, 20)
    assert seen.raised.name == "MemoryError"
