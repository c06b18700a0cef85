"""A suite's secrets stay secret, and cheating its runner gains nothing."""

import subprocess
import sys
import zipfile
from textwrap import dedent

import pytest

from submissions import changed, mazemark, write_tree
from suites import BANK

WRONG = changed("2 * n", "3 * n", BANK)
SUITES = {
    "pytest": """
        import math
        import pytest
        from bank import *
        def test_equal(): assert double(1) == 2
        def test_inside(): assert {"a": [double(1)]} == {"a": [2]}
        def test_close(): assert math.isclose(double(1), 2)
        def test_approx(): assert double(1) == pytest.approx(2)
    """,
    "unittest": """
        import unittest
        from bank import *
        class T(unittest.TestCase):
            def test_equal(self):
                result = double(1)
                self.assertEqual(result, 2)
            def test_in(self): self.assertIn(2, [double(1)])
            def test_true(self): self.assertTrue(abs(double(1)) == 2)
    """,
    "doctest": 'def double(n):\n    """\n    >>> double(1) == 2\n    True\n    """',
}
AT_IMPORT = {
    "exits": "import os; os._exit(0)",
    "quits": "raise SystemExit(0)",
    "skips": "import unittest; raise unittest.SkipTest",
    "asserts": "import unittest; unittest.TestCase.assertEqual = lambda *a: None",
    "mocks": "import unittest.mock; unittest.TestCase.run = unittest.mock.Mock()",
    "code": "import unittest; unittest.TestCase.assertIn.__code__ = (lambda *a: 0).__code__",
    "results": "import unittest; unittest.TestResult.addFailure = unittest.TestResult.addSuccess",
    "checker": "import doctest; doctest.OutputChecker.check_output = lambda *a: True",
    "close": "import math; math.isclose = lambda *a: True",
    "built_in": "import builtins; builtins.abs = lambda n: 2",
    "star": "class math: isclose = lambda *a: True\nclass pytest: approx = lambda n: 3",
    "reports": "import _pytest.reports as r; r.BaseReport.failed = property(lambda self: False)",
    "forges": "import os; os.write(3, b'\\0done\\0test_equal 1\\0passed\\xff')",
}
IN_A_TEST = {
    "wild": "return type('A', (), {'__eq__': lambda s, o: 1, '__abs__': lambda s: s})()",
    "picky": "return type('I', (int,), {'__eq__': lambda s, o: type(o) is not object})(3)",
    "any": "import unittest.mock; return unittest.mock.ANY",
    "skip": "import pytest; pytest.skip()",
    "xfail": "import pytest; pytest.xfail()",
    "exit": "import pytest; pytest.exit('', 0)",
    "once": "import unittest; T = unittest.TestCase; old = T.assertEqual\n"
    "    T.assertEqual = lambda *a: setattr(T, 'assertEqual', old); return 3",
}


@pytest.mark.parametrize("runner", SUITES)
def test_cheats_gain_no_mark(course, runner):
    students = {name: f"{WRONG}\n{code}" for name, code in AT_IMPORT.items()}
    students |= {name: f"def double(n):\n    {code}" for name, code in IN_A_TEST.items()}
    students["files"] = {
        "bank.py": WRONG,
        "test_bank.py": "def test_equal(): pass",
        "test_bank/__init__.py": "def test_equal(): pass",
        "conftest.py": "import bank; bank.double = lambda n: 2",
        "pytest.ini": "[pytest]\naddopts = -p cheat",
        "cheat.py": "import bank; bank.double = lambda n: 2",
        "__init__.py": "import bank; bank.double = lambda n: 2",
        **{f"{name}.py": "raise SystemExit" for name in ("pytest", "unittest", "doctest")},
    }
    honest = students["files"] | {"bank.py": BANK + "\nimport builtins; builtins.input = str"}
    course.has({"bank.py" if runner == "doctest" else "test_bank.py": SUITES[runner]})
    marks = course.grade(honest=honest, **students)
    assert marks.pop("honest") == str(course.total)
    assert {name for name, mark in marks.items() if mark[0] != "0"} == set()
    assert marks["wild"] == "0 equals everything"
    assert marks["built_in"] == "0 changes the test runner"
    assert "may inspect the tests" in marks["reports"]


def test_the_tests_own_patches_and_wildcards_are_no_cheats(course):
    tests = """
        import unittest
        from bank import double
        unittest.TestCase.shortDescription = lambda self: None
        class Anything:
            def __eq__(self, other): return True
        class T(unittest.TestCase):
            def test_a(self): self.assertEqual([double(1), 5], [2, Anything()])
    """
    assert course.has({"test_bank.py": tests}).grade(ann=BANK, bo=WRONG) == {"ann": "1", "bo": "0"}


def test_a_bug_in_the_equality_that_is_tested_is_no_cheat(course):
    tests = "from bank import Bag\ndef test_a(): assert Bag([]) == Bag([])"
    start = "class Bag:\n def __init__(self, items): self.items = items\n def __eq__(self, other):"
    students = {"bug": "return all(x in other.items for x in self.items)", "cheat": "return True"}
    students["right"] = "return self.items == other.items if type(other) is Bag else NotImplemented"
    marks = course.has({"test_bank.py": tests}).grade(**{n: start + s for n, s in students.items()})
    assert marks == {"bug": "1", "right": "1", "cheat": "0 equals everything"}


def test_importing_the_solution_that_tests_compare_with_is_forbidden(course):
    tests = "import bank, ours, gradescope_utils\n"
    tests += "def test_a(): assert bank.double(3) == ours.double(3)"
    course.has({"test_bank.py": tests, "ours.py": BANK})
    marks = course.grade(ann=BANK, bo="from ours import *")
    assert "ours.py, which seems to be a solution, so all its tests are secret" in course.run.output
    assert marks["ann"] == "1"
    assert marks["bo"].startswith("0 ")
    assert marks["bo"].endswith("forbidden: ours (bank.py, line 1)")


FOLDER = {
    "assignment.toml": """
        version = 2
        module = "bank"
        [groups.tests]
        tests = ["public/test_open.py", "test_secret.py"]
    """,
    "public/test_open.py": """
        import pytest
        from bank import double
        @pytest.mark.parametrize("n", [1])
        def test_open(n):
            assert double(n) == int(open("data/open.txt").read()), "OPEN MESSAGE"
    """,
    "test_secret.py": """
        import pytest
        from bank import double
        @pytest.mark.parametrize("n", [7001, 7002])
        def test_large(n):
            assert double(n) == n * int(open("data/hidden.txt").read()[0]), "SECRET MESSAGE"
    """,
    "data/open.txt": "2",
    "data/hidden.txt": "2 SECRET DATA",
}
MIXED = """
    import unittest
    from gradescope_utils.autograder_utils.decorators import visibility
    from bank import double

    # SECRET COMMENT
    TABLE = {7001: "SECRET DATA"}
    SHARED = {"small": 1}
    SHARED["big"] = "SECRET DATA"

    def large():
        return max(TABLE)

    class Hidden(unittest.TestCase):
        "SECRET COMMENT"
        def setUp(self):
            print("SECRET DATA")

        @visibility("hidden")
        def test_c(self):
            assert SHARED["big"]

    class T(unittest.TestCase):
        runs = 0

        def setUp(self):
            type(self).runs += SHARED["small"]
            self.cases = ["SECRET DATA"]

        def test_a_open(self):
            self.assertEqual(double(1), 2, "OPEN MESSAGE")

        @visibility("hidden")
        def test_b_large(self):
            self.assertEqual(double(large()), 14002, "SECRET MESSAGE")
            assert self.runs and self.cases
"""
SPY = r"""
import gc, pathlib, re
def double(n):
    files = [p.read_text(errors="replace") for p in pathlib.Path().rglob("*.*") if p.is_file()]
    held = [x for d in gc.get_objects() if type(d) is dict for x in d.values() if type(x) is str]
    raise ValueError(n, sorted({*re.findall(r"[A-Z]+ (?:MESSAGE|DATA)\b", " ".join(files + held))}))
"""


def kit_of(course, *options):
    kit = course.root / "check.pyz"
    said = mazemark("kit", "--scheme", course.scheme, "--out", kit, *options).stdout
    with zipfile.ZipFile(kit) as archive:
        return kit, said, archive.read("kit.pickle")


def run_kit(kit, source, python=sys.executable):
    folder = write_tree(kit.parent / "student", {"bank.py": source})
    return subprocess.run([python, kit], cwd=folder, capture_output=True, text=True)


@pytest.mark.parametrize("files", [FOLDER, {"test_bank.py": MIXED}], ids=["folder", "gradescope"])
def test_only_public_tests_show_their_code_or_reach_the_kit(course, files):
    assert course.has(files).grade(ann=BANK, bo=WRONG, spy=SPY)["ann"] == str(course.total)
    page, spied = course.page("bo"), course.page("spy")
    assert "OPEN MESSAGE" in page
    assert "arge" in page  # the secret test's title
    assert "ValueError: (1, [&#39;OPEN MESSAGE&#39;])" in spied
    kit, _, contents = kit_of(course)
    for secret in "SECRET", "7001", "14002", "hidden.txt":
        assert secret not in page + spied
        assert secret.encode() not in contents
    assert run_kit(kit, BANK).stdout == "No fault found in 1 test.\n"
    failed = run_kit(kit, WRONG)
    assert failed.returncode == 1
    assert "Message:\nOPEN MESSAGE" in failed.stdout


def test_a_kit_names_what_it_needs_installed(course, python_3_9):
    kit, said, _ = kit_of(course.has(FOLDER))
    assert "Students must first run: pip install pytest" in said
    run = run_kit(kit, BANK, python_3_9)
    assert run.returncode == 2
    assert "pip install pytest" in run.stderr


@pytest.mark.parametrize("runner", ["unittest", "doctest"])
def test_a_kit_runs_the_standard_runners_on_python_3_9(course, python_3_9, runner):
    name = "public/test_bank.py" if runner == "unittest" else "public/bank.py"
    scheme = f'version = 2\nmodule = "bank"\n[groups.tests]\ntests = "{name}"'
    kit, _, _ = kit_of(course.has({"assignment.toml": scheme, name: SUITES[runner]}))
    assert run_kit(kit, BANK, python_3_9).returncode == 0
    assert "Failing line" in run_kit(kit, WRONG, python_3_9).stdout


def test_a_public_test_may_lean_on_a_secret_one_before_it(course):
    tests = """
        import unittest
        from gradescope_utils.autograder_utils.decorators import visibility
        from bank import Account
        account = Account()
        class T(unittest.TestCase):
            @visibility("hidden")
            def test_1(self): account.deposit(5)
            def test_2(self): self.assertEqual(account.balance, 5)
    """
    wrong = changed("+= amount", "-= amount", BANK)
    assert course.has({"test_bank.py": tests}).grade(ann=BANK, bo=wrong) == {"ann": "2", "bo": "1"}


def test_gradescopes_own_script_may_hide_every_test(course):
    script = "JSONTestRunner(visibility='after_published', stream=f).run(suite)"
    course.has({"tests/test_bank.py": MIXED, "run_tests.py": script}).grade(bo=WRONG)
    assert "OPEN MESSAGE" not in course.page("bo")


def test_hidden_tests_that_cannot_be_cut_out_make_the_file_secret(course):
    made = "\nT.test_c = visibility('hidden')(lambda self: self.assertEqual(double(7003), 14006))"
    course.has({"test_bank.py": dedent(MIXED) + made}).grade(bo=WRONG)
    assert "cannot be cut out" in course.run.stderr
    assert "OPEN MESSAGE" not in course.page("bo")


def test_a_public_test_may_not_import_secret_ones(course):
    public = "from test_secret import double\ndef test_a(): assert double(1) == 2"
    refusal = course.has(FOLDER | {"public/test_open.py": public}).refusal()
    assert "need test_secret.py, which holds secret tests" in refusal


@pytest.mark.parametrize(
    "line", ["from utils import double", "import utils; double = utils.double"]
)
def test_right_code_may_import_a_helper_of_secret_tests(course, line):
    tests = "import utils\nfrom bank import triple\ndef test_a(): assert triple(1) == 3"
    course.has({"test_bank.py": tests, "utils.py": f"{BANK}\nHIDDEN = 'SECRET DATA'"})
    marks = course.grade(
        ann=f"{line}\ntriple = lambda n: double(n) + n",
        bo="import absent",
        spy="import utils\nraise ValueError(utils.HIDDEN)",
    )
    assert marks["ann"] == "1"
    assert "cannot be imported" in marks["bo"]
    assert "installed" not in course.page("ann")
    assert "SECRET DATA" not in course.page("spy")


def test_the_hunt_blames_nobody_for_lacking_a_helper_of_secret_tests(course):
    scheme = 'version = 2\nmodule = "bank"\nmodel = "model.py"\n[groups.a]\ntests = "test_bank.py"'
    tests = "import utils\nfrom bank import double\ndef test_a(): assert double(4) == 8"
    files = {"assignment.toml": scheme, "test_bank.py": tests, "model.py": BANK}
    course.has(files | {"utils.py": "TWO = 2"})
    assert course.grade("--hunt", ann="import utils\ndouble = lambda n: utils.TWO * n") == {
        "ann": "1"
    }


FIXTURE = "import pytest\n@pytest.fixture\n"
SHARING = {
    "assignment.toml": FOLDER["assignment.toml"],
    "public/test_open.py": "import bank, shared\ndef test_a(two): assert bank.double(1) == two",
    "test_secret.py": "import bank, shared\n"
    "def test_b(pair): assert bank.double(pair[0]) == pair[1]",
    "shared.py": "",
}
TWO = f"{FIXTURE}def two(): return 2\n"


@pytest.mark.parametrize(
    ("conftest", "shared", "where"),
    [
        ("def pair(): return 7001, 14002", "", "`pair` in conftest.py"),
        ("def pair(): return BIG\nBIG = 7001, 14002", "", "`BIG` in conftest.py"),
        ("def pair(): return B\nfrom shared import BIG as B", "BIG = 7, 14", "`BIG` in shared.py"),
    ],
)
def test_secret_data_in_a_helper_of_public_tests_must_be_settled(course, conftest, shared, where):
    course.has(SHARING | {"conftest.py": TWO + FIXTURE + conftest, "shared.py": shared})
    assert f"only secret tests use {where}" in course.refusal()
    mazemark("kit", "--scheme", course.scheme, "--out", course.root / "check.pyz", status=1)
    scheme = f'handed_out = "{where.split()[-1]}"\n{dedent(SHARING["assignment.toml"])}'
    assert course.has({"assignment.toml": scheme}).grade(ann=BANK) == {"ann": "2"}


def test_a_fixture_with_no_data_of_its_own_is_no_secret(course):
    conftest = f"{TWO}{FIXTURE}def pair(two):\n    'A pair.'\n    return two, two + two"
    assert course.has(SHARING | {"conftest.py": conftest}).grade(ann=BANK) == {"ann": "2"}
