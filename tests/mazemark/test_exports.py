"""`mazemark export`."""

import json
import os

import pytest

from slips import SLIPS
from submissions import CORRECT, write_tree

UNMERGED = SLIPS["runs left unmerged"][1]
# It tries to carry the secret case out in every way that feedback might show.
LEAKY = """class Maze:
    def __init__(self, name):
        text = open(name).read().split()[0]
        print(text)
        exec(f"def f{text}(): raise type('E{text}', (Exception,), {{}})('{text}')\\nf{text}()")
"""


@pytest.fixture
def late(tmp_path):
    write_tree(tmp_path, {"a.csv": "submission,submitted\na,2026-01-01 13:00"})
    return "--deadline", "2026-01-01 12:00Z", "--adjustments", tmp_path / "a.csv"


def test_the_courses_own(export, late):
    assert (export({"a.py": CORRECT}, "course", grading=late) / "a.txt").read_text() == (
        "Test 1 ... passed\t1\n"
        + "".join(f"Test 2_{n} ... passed\t{0.75 if n < 5 else 1.5}\n" for n in range(1, 7))
        + "Test 3 ... passed\t3\n"
        + "\nPenalty       \t0.50\n\nBonus         \t0.00\n\nTotal mark    \t9.50\n"
    )


def test_gradescope(export):
    results = json.loads((export({"a.py": UNMERGED}, "gradescope") / "a/results.json").read_text())
    assert (results["score"], results["output_format"]) == (7, "text")
    assert results["tests"][2] == {
        "name": "Test 3: drawing",
        "score": 0,
        "max_score": 3,
        "status": "failed",
        "output": "drawing: walls.\ndrawing: paths.",
        "visibility": "visible",
    }


def test_eds_scores_add_up_to_the_mark(export, late):
    folder = export({"a.py": CORRECT, "b.py": UNMERGED}, "ed", grading=late)
    a, b = (json.loads((folder / name).read_text())["testcases"] for name in ("a.json", "b.json"))
    assert sum(case["score"] for case in a) == 9.5
    assert [(case["ok"], case["passed"]) for case in b] == [
        (True, True),
        (True, True),
        (True, False),
        (True, True),
    ]
    shared = "Another fault spoils the same tests, so both must be fixed to win the marks back."
    assert b[-1]["feedback"].splitlines() == [
        "What went wrong, most costly first:",
        f"  drawing: walls (−1.50 in 1 test). {shared}",
        f"  drawing: paths (−1.50 in 1 test). {shared}",
    ]


@pytest.mark.parametrize("target", ["gradescope", "ed"])
@pytest.mark.parametrize("shown", [False, True])
def test_cases_stay_hidden_unless_shown(export, target, shown):
    [file] = export({"a.py": LEAKY}, target, *["--show-cases"] * shown).rglob("*.json")
    assert ("11110" in file.read_text()) == ("maze_1" in file.read_text()) == shown


def test_names_that_differ_only_in_case_or_signs_get_files_of_their_own(export):
    folder = export({f"{name}.py": "" for name in ("a b", "a_b", "A_B", "a?b")}, "course")
    assert len({name.casefold() for name in os.listdir(folder)}) == 4
