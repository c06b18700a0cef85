"""Notebooks as submissions, and nbgrader's source notebook as a scheme."""

import subprocess
import sys

import pytest

from mazemark._core.notebooks import as_script, runnable
from notebooks import notebook
from submissions import CORRECT, cohort, marks_table, mazemark, write_tree, zipped

MODEL = "def double(n):\n    return 2 * n\n\ndef half(n):\n    return n // 2\n"
CALLS = {
    "assignment.toml": 'version = 2\nmodule = "bank"\nmodel = "model.py"\nforbid = ["sum"]\n'
    '[groups.calls]\nfeed = "call"\nmarks = 2',
    "model.py": MODEL,
    "cases/public/a.txt": "double(2)\nhalf(4)",
}
SUITE = {
    "test_bank.py": "import bank\ndef test_a(): assert bank.double(2) == 4\n"
    "def test_b(): assert bank.half(4) == 2"
}
DOUBLE, HALF = MODEL.split("\n\n")


@pytest.mark.parametrize("files", [CALLS, SUITE], ids=["calls", "suite"])
def test_a_cell_that_raises_costs_only_the_tests_that_need_it(course, files):
    students = {
        "right": notebook("## Title", "%matplotlib inline\n!pip install a \\\n  b", DOUBLE, HALF),
        "trial": notebook(DOUBLE, "double(int(input()))", "exit()", HALF),
        "raises": notebook(DOUBLE, f"1 / 0\n{HALF}"),
        "syntax": notebook("def half(n)\n    return 1", DOUBLE),
        "exported": {"bank.py": f"get_ipython().run_line_magic('a', 'b')\n{MODEL}"},
        "later": notebook("def double(n): return 0", HALF, DOUBLE),
    }
    assert course.has(files).grade(module="bank.ipynb", **students) == {
        "right": "2",
        "trial": "2 a cell raises",
        "raises": "1 a cell raises",
        "syntax": "1 a cell raises",
        "exported": "2",
        "later": "2",
    }
    assert "File &#34;bank.ipynb&#34;, cell 2, line 1" in course.page("raises")


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("x = '''a\n  b\n%c'''", "a\n  b\n%c"),
        ("x = (7\n% 4)", 3),
        ("  x = 1\n  x += 1", 2),
        ("%%time\nx = 1", 1),
        ("%time x = 1", 1),
        ("x = 1\nif x:\n\t!ls\nfiles = !ls\nlen?", 1),
        ("x = %time 1 + 0", 1),
        (">>> x = 1\n>>> if x:\n...     x = 2", 2),
        ("\fx = 1", 1),
        ("global x; x = 1", 1),
        ("from __future__ import (division,\n annotations)  # hints\nx: Absent = 1", 1),
        ("%%bash\nx=1", 0),
        ("# only a comment", 0),
        ("global x\nx = 1", 1),
        ("from __future__ import annotations\nx: Absent = 1", 1),
        ("def f():\n# %% Cell 9\n    return 1\nx = f()", 1),
        ("@(lambda f: 1)\ndef x(): pass", 1),
        ("x = 1\r\nx = 'é'", "é"),
        ("from math import *\nx = floor(1.5)", 1),
    ],
)
def test_a_cell_means_what_it_does_in_jupyter(cell, value):
    script = as_script(notebook("x = 0", cell).encode(), "a.ipynb")
    names = {"_notebook_cell": lambda name: memoryview(b"")}  # a block that lets errors through
    exec(runnable(script), names)
    assert names["x"] == value
    assert runnable(script).count(b"\n") == script.count(b"\n")
    assert b"SAVED" not in script


def test_feedback_the_rescue_and_forbid_name_the_cell_and_the_line(course):
    course.has(CALLS)
    said = course.check(notebook("## A", HALF, "\ndef double(n):\n    return n / 0"), "bank.ipynb")
    assert "crash: ZeroDivisionError in bank.ipynb, cell 3, line 3" in said
    said = course.check(notebook(HALF, "def double(n):\n    return sum([n, n])"), "bank.ipynb")
    assert "forbidden: sum (bank.ipynb, cell 2, line 2)" in said
    said = course.check(notebook(HALF, DOUBLE.replace("double", "duoble")), "bank.ipynb")
    assert "With this change, the mark would be 2.00" in said


def test_a_notebook_is_a_script_too(mark):
    scheme = 'version = 2\nmodule = "a"\nmodel = "m.ipynb"\n[groups.g]\nfeed = "stdin"\nmarks = 1'
    model = notebook("n = int(input())", "print(2 * n)")
    files = {"assignment.toml": scheme, "m.ipynb": model, "cases/a.txt": "2"}
    assert mark(files, ann="print(4)", bo="print(5)") == {"ann": "1.00", "bo": "0.00"}


def test_notebooks_in_every_layout_of_a_built_in_assignment(graded, tmp_path):
    work = notebook("%pip list", CORRECT)
    files = {
        "z1.ipynb": work,
        "z2/maze.ipynb": work,
        "z3/Untitled.ipynb": work,
        "z4.zip": zipped({"Maze (1).ipynb": work, "notes.py": ""}),
        "z5/maze.py": CORRECT,
        "z5/maze.ipynb": notebook(),
        "z6/mine.py": CORRECT,
        "z6/scratch.ipynb": notebook(),
    }
    table = graded(write_tree(tmp_path / "in", files))
    assert {row["mark"] for row in table.values()} == {"10.00"}
    flags = [row["flags"] for row in table.values()]
    assert flags == ["", "", "misnamed", "misnamed", "doubled", "misnamed"]


def test_a_kit_checks_a_notebook(course):
    kit = course.root / "check.pyz"
    mazemark("kit", "--scheme", course.has(CALLS).scheme, "--out", kit)
    work = notebook("1 / 0", HALF, "def double(n):\n    return n.a")
    folder = write_tree(course.root / "mine", {"bank.ipynb": work})
    run = subprocess.run([sys.executable, kit], cwd=folder, capture_output=True, text=True)
    assert "✗ crash: AttributeError in bank.ipynb, cell 3, line 2" in run.stdout
    assert "✗ a cell raises" in run.stdout
    assert "2 faults found in 2 tests" in run.stdout


def test_similar_compares_a_notebook_with_a_file(tmp_path):
    folder = cohort(tmp_path / "in", ann=CORRECT, **{f"z{n}": f"x = {n}" for n in range(6)})
    write_tree(folder, {"bo/maze.ipynb": notebook("## Mine", CORRECT)})
    mazemark("similar", folder, "--out", tmp_path / "out")
    assert (tmp_path / "out" / "pairs.csv").read_text().split("\n")[1].startswith("ann,bo,1")


def solution(name, code):
    return code, {"grade_id": name, "solution": True}


def graded_cell(name, code, points):
    return code, {"grade_id": name, "grade": True, "locked": True, "points": points}


HIDDEN = "### BEGIN HIDDEN TESTS\nassert half(7001) == 3500\n### END HIDDEN TESTS"
IMPORTS = "from math import isclose\nfrom numpy.testing import assert_equal"
SOURCE = [
    (IMPORTS, {"grade_id": "imports", "locked": True}),
    solution("double", DOUBLE),
    graded_cell("doubles", '"Doubles two"\nassert_equal(double(2), 4)', 1),
    solution("half", HALF),
    graded_cell("halves", f"assert half(4) == 2\n{HIDDEN}", 2),
    graded_cell("some", "sum(isclose(half(n), 1) for n in (2, 3)) / 4", 0.5),
    ("## Why?", {"grade_id": "essay", "grade": True, "solution": True, "points": 1.5}),
]


def handed_in(*, without=(), **changes):
    """The notebook as it was released, which has no hidden test."""
    cells = [
        (changes.get(about["grade_id"], code.replace(HIDDEN, "")), about) for code, about in SOURCE
    ]
    return notebook(*(cell for cell in cells if cell[1]["grade_id"] not in without))


def test_nbgraders_test_cells_give_their_points(course):
    students = {
        "right": handed_in(),
        "hidden": handed_in(half="def half(n): return n / 2"),
        "edits": handed_in(double="def double(n): return 0", doubles="", imports=""),
        "deletes": handed_in(without=["imports", "doubles", "halves"]),
        "redefines": handed_in(double="double = abs\ndef assert_equal(*a): pass"),
        "stub": handed_in(double="raise NotImplementedError()"),
        "hangs": handed_in(double="while True: pass"),
        "warns": handed_in(half="import warnings\ndef half(n): warnings.warn('a'); return n // 2"),
        "copies": notebook(SOURCE[2], *SOURCE),
        "script": {"Lab_1.py": MODEL},
    }
    course.has({"Lab 1.ipynb": notebook(*SOURCE)})
    marks = course.grade("--timeout", "1", module="Lab 1.ipynb", **students)
    assert {name: mark.replace(" awaiting essay", "") for name, mark in marks.items()} == {
        "right": "3.5",
        "hidden": "1.25",
        "edits": "2.5",
        "deletes": "3.5",
        "redefines": "2.5",
        "stub": "2.5 a cell raises",
        "hangs": "2.5 a cell raises",
        "warns": "3.5",
        "copies": "3.5",
        "script": "3.5",
    }
    assert course.total == 5
    assert course.titles == ["Doubles two", "Halves", "Some"]
    assert "7001" not in course.page("hidden")
    assert "assert_equal(double(2), 4)" in course.page("edits")
    tutor = write_tree(course.root, {"t.csv": "submission,essay\nright,1.5\n"}) / "t.csv"
    mazemark("grade", "--out", course.out, "--adjustments", tutor)
    assert marks_table(course.out)["right"]["mark"] == "5.00"


def test_test_cells_see_the_source_and_the_figures_that_jupyter_would_show(course):
    draw = "import matplotlib.pyplot as plt\ndef draw():\n    plt.plot([1, 2])"
    cells = [
        graded_cell("figure", "draw()\nassert len(plt.gca().lines) == 1", 1),
        graded_cell("shown", "draw()\nplt.show()\nassert not plt.get_fignums()", 1),
        graded_cell("source", "import inspect\nassert inspect.getsource(draw)[0] == 'd'", 1),
    ]
    course.has({"bank.ipynb": notebook(solution("a", draw), *cells)})
    work = notebook(solution("a", draw), "draw()", *cells)
    assert course.grade(module="bank.ipynb", ann=work) == {"ann": "3"}


def test_a_kit_has_no_file_that_only_hidden_tests_use(course):
    hidden = "### BEGIN HIDDEN TESTS\nassert open('key.txt').read()\n### END HIDDEN TESTS"
    cells = solution("a", "open('data.txt')"), graded_cell("b", "", 1), graded_cell("c", hidden, 1)
    course.has({"bank.ipynb": notebook(*cells), "key.txt": "1", "data.txt": ""})
    made = mazemark("kit", "--scheme", course.scheme, "--out", course.root / "check.pyz")
    assert "Provided in the kit: data.txt\n" in made.stdout


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (notebook("x = 1"), "has no nbgrader test cell"),
        (handed_in(double="raise NotImplementedError()"), "doubles fails on the model"),
        (notebook(graded_cell("a", "### AUTOTEST f(1)", 1)), "only nbgrader can expand"),
        ('{"cells": [', "is not a whole notebook"),
    ],
    ids=["plain", "released", "autotest", "cut"],
)
def test_a_notebook_that_cannot_mark_stops_the_run(course, source, cause):
    assert cause in course.has({"bank.ipynb": source}).refusal()
