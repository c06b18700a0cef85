"""From a course's files to an assignment: its module, its provided files, and its mistakes."""

import ast
import sysconfig
import tomllib
from pathlib import Path

import pytest

from mazemark._core.suites.instrumenting import instrumented
from submissions import changed, marks_table, mazemark, write_tree, zipped
from suites import BANK

TEST = "from bank import double\ndef test_double(): assert double(1) == 2\n"
WRONG = changed("2 * n", "3 * n", BANK)


@pytest.mark.parametrize(
    ("tests", "cause"),
    [
        ("import bank", "test_bank.py has no test"),
        ("def test_a(:", "test_bank.py is not Python code"),
        (TEST + "1 / 0", "cannot be collected: ZeroDivisionError: division by zero"),
        (TEST + "import absent_library", "No module named 'absent_library'. If that is a library"),
        (TEST + "def test_b(): import absent_library", "No module named 'absent_library'"),
        (TEST + "import pytest; pytest.importorskip('absent')", "could not import 'absent'"),
        (TEST + "def test_b(absent): pass", "needs the fixture `absent`"),
        (TEST + "async def test_b(): pass", "needs a plugin for `async def`"),
        (TEST + "from subprocess import run as r\ndef test_b(): r('true')", "starts a process"),
        (TEST + "import os\ndef test_b(): os.link(__file__, 'b')", "is refused this"),
        (TEST + "def test_b(): open('/autograder/submission/a')", "reads Gradescope's folders"),
        (TEST + "import bank\nfor case in bank.CASES: pass", "give it a `model`"),
        (
            TEST + "import random\nfrom gradescope_utils.autograder_utils.decorators import *\n"
            "@partial_credit(1)\ndef test_b(set_score=None): set_score(random.random())",
            "test_b scores at random",
        ),
    ],
)
def test_a_suite_that_cannot_mark_stops_the_run_with_the_cause(course, tests, cause):
    assert cause in course.has({"test_bank.py": tests}).refusal()
    assert not (course.out / "marks.csv").exists()


def test_a_refusal_that_only_right_code_reaches_is_not_charged(course):
    tests = TEST + "import os\ndef test_b():\n    if double(1) == 2: os.mkfifo('a')"
    refusal = course.has({"test_bank.py": tests}).refusal(ann=BANK)
    assert "the code of test_bank.py itself is refused this" in refusal
    assert marks_table(course.out)["ann"]["mark"] == ""


def test_a_suite_may_start_processes_without_the_sandbox(course):
    tests = """
        import subprocess, sys
        def test_script():
            assert subprocess.check_output([sys.executable, "bank.py"], input=b"2") == b"4\\n"
    """
    students = {"ann": "print(2 * int(input()))", "bo": "print(1)"}
    marks = course.has({"test_it.py": tests}).grade("--no-sandbox", **students)
    assert marks == {"ann": "1", "bo": "0"}


def test_init_writes_a_folder_and_its_model_proves_the_tests(course):
    course.has({"test_bank.py": TEST + "open('n.txt')", "n.txt": "", "good.py": BANK})
    tests, folder = course.scheme, course.root / "made"
    mazemark("init", folder, "--from", tests, "--model", course.folder / "good.py")
    names = {path.name for path in folder.iterdir()}
    assert names == {"assignment.toml", "model.py", "n.txt", "public", "test_bank.py"}
    course.scheme = folder
    assert course.grade(ann=BANK, bo=WRONG) == {"ann": "1", "bo": "0"}
    (folder / "model.py").write_text(WRONG)
    assert "test_double fails on the model: " in course.refusal()


def test_init_writes_a_time_limit_from_the_models_time(course):
    slow = "import time\ntime.sleep(0.5)\n" + BANK
    course.has({"test_bank.py": TEST, "slow.py": slow, "wrong.py": WRONG})
    runs = {
        name: mazemark("init", course.root / name, "--from", course.scheme, "--model", model)
        for name in ("slow", "wrong")
        if (model := course.folder / f"{name}.py")
    }
    scheme = tomllib.loads((course.root / "slow/assignment.toml").read_text())
    assert scheme["limits"]["seconds"] >= 10
    assert "test_double fails on the model" in runs["wrong"].output
    assert "[limits]" not in (course.root / "wrong/assignment.toml").read_text()


def test_init_takes_a_file_with_doctests_as_a_template_only_if_it_has_a_stub(tmp_path):
    start = 'def double(n):\n    """\n    >>> double(1)\n    2\n    """\n'
    for name, body, key in ("a", "pass", "tests ="), ("b", "return 2 * n", "feed ="):
        source = write_tree(tmp_path, {f"{name}.py": f"{start}    {body}"}) / f"{name}.py"
        mazemark("init", tmp_path / name, "--from", source)
        assert key in (tmp_path / name / "assignment.toml").read_text()


def test_clones_are_marked_with_the_lecturers_tests_and_helpers(course):
    tests = "from src.bank import double\nfrom .helpers import two\ndef test_a(): two(double(1))"
    own = {
        "tests/test_all.py": tests,
        "tests/__init__.py": "",
        "tests/helpers.py": "def two(n): assert n == 2",
        "src/bank.py": BANK,
        "README.md": "",
    }
    cheat = {"tests/test_all.py": "def test_a(): pass", "tests/helpers.py": "two = id"}
    wild = "def double(n): return type('A', (), {'__eq__': lambda s, o: True})()"
    clones = {
        "hw-ann": own,
        "hw-bo": own | cheat | {"src/bank.py": WRONG, ".git/HEAD": ""},
        "hw-cy": own | {"src/bank.py": wild},
    }
    marks = course.has(own).grade(**clones)
    assert marks == {"hw-ann": "1", "hw-bo": "0", "hw-cy": "0 equals everything"}


def test_the_module_is_the_one_that_the_submissions_hold(course):
    tests = "import shapes, money\ndef test_a(): assert money.double(shapes.SIDES) == 8"
    course.has({"test_week_1.py": tests, "shapes.py": "SIDES = 4", "money.py": BANK})
    download = zipped({"ann_1_2_money.py": BANK + "#", "bo_3_4_money.py": WRONG})
    archive = write_tree(course.root, {"all.zip": download}) / "all.zip"
    run = mazemark("grade", archive, "--scheme", course.scheme, "--out", course.out)
    assert "Provided: shapes.py\n" in run.output
    assert [row["mark"] for row in marks_table(course.out).values()] == ["1.00", "0.00"]
    mazemark("grade", "--out", course.out)


def test_several_modules_and_a_doubt_about_one(course):
    tests = "import shapes, bank\ndef test_a(): assert bank.double(shapes.SIDES) == 8"
    course.has({"test_bank.py": tests, "shapes.py": "SIDES = 4"})
    students = {f"z{n}": {"bank.py": BANK, "shapes.py": f"SIDES = {n}"} for n in (3, 4)}
    assert "imports bank, shapes. Name what students hand in" in course.refusal(**students)
    assert course.grade("--module", "bank,shapes", **students) == {"z3": "0", "z4": "1"}


def test_a_package_whose_other_module_students_also_write(course):
    own = {
        "tests/test_ops.py": "import lib\nfrom lib.ops import one\nclass Mine(lib.Base): pass\n"
        "def test_a(): assert one() == Mine.size",
        "lib/__init__.py": "from .base import *",
        "lib/base.py": "class Base: size = 1",
        "lib/ops.py": "def one(): return 1",
    }
    students = {f"z{n}": own | {"lib/base.py": f"class Base: size = {n}  #"} for n in (1, 2)}
    assert "have changed lib/base.py," in course.has(own).refusal(**students)
    assert course.grade("--module", "lib.ops,lib.base", **students) == {"z1": "1", "z2": "0"}


def test_a_file_that_students_fill_in_is_not_silently_replaced(course):
    course.has({"test_bank.py": TEST + "NAME = 'answers.json'", "answers.json": "{}"})
    idle = {"bank.py": BANK, "answers.json": "{}"}
    refusal = course.refusal(ann=idle | {"answers.json": "[1]"}, bo=idle, cy=idle)
    assert "have changed answers.json," in refusal


@pytest.mark.parametrize("name", ["utils", "helpers", "checkers", "grades", "contest"])
def test_a_module_that_students_rewrite_is_not_replaced_whatever_its_name(course, name):
    course.has({"test_bank.py": f"import {name}\n{TEST}", f"{name}.py": "def double(n): pass"})
    ann = {"bank.py": f"from {name} import double", f"{name}.py": BANK}
    assert f"students have changed {name}.py," in course.refusal(ann=ann)
    assert course.grade("--module", f"bank,{name}", ann=ann) == {"ann": "1"}


@pytest.mark.parametrize(
    ("key", "mark"), [('other_modules = ["utils"]', "1"), ('provided = ["utils.py"]', "0")]
)
def test_a_folder_must_say_whose_a_rewritten_file_is(course, key, mark):
    scheme = 'version = 2\nmodule = "bank"\n[groups.a]\ntests = "test_bank.py"'
    files = {"test_bank.py": f"import utils\n{TEST}", "utils.py": "TWO = 0"}
    ann = {"bank.py": "from utils import TWO\ndouble = lambda n: TWO * n", "utils.py": "TWO = 2"}
    refusal = course.has({"assignment.toml": scheme} | files).refusal(ann=ann)
    assert "students have changed utils.py," in refusal
    assert key.split()[0] in refusal
    assert course.has({"assignment.toml": f"{key}\n{scheme}"}).grade(ann=ann) == {"ann": mark}


def test_an_output_that_an_earlier_run_has_left_stops_the_run(course):
    tests = "import bank\ndef test_a(): bank.save('out.txt'); assert open('out.txt').read() == '3'"
    refusal = course.has({"test_bank.py": tests, "out.txt": "3"}).refusal()
    assert "passes for code that does nothing, given out.txt" in refusal


def test_a_script_that_tests_run_by_its_path(course):
    tests = """
        import pathlib, runpy
        def test_a(capsys):
            runpy.run_path(pathlib.Path(__file__).parents[1] / "src" / "main.py")
            assert capsys.readouterr().out == "1\\n"
    """
    students = {"ann": "print(1)", "bo": "print(2)"}
    refusal = course.has({"tests/test_it.py": tests}).refusal(module="src/main.py", **students)
    assert "looks for src/main.py, but students' work is laid out as main.py" in refusal
    course.has({"tests/test_it.py": tests, "src/main.py": ""})
    course.scheme = course.folder
    assert course.grade(module="src/main.py", **students) == {"ann": "1", "bo": "0"}


def test_files_that_tests_need_and_lack_are_named(course):
    files = {"hw/test_bank.py": TEST + "WORDS = '../words.txt'", "words.txt": ""}
    assert "names ../words.txt, which lies outside" in course.has(files).refusal()
    course.has({"hw/test_bank.py": TEST + "def test_b(): open('/auto' + 'grader/a')"})
    assert "reads outside its own folder" in course.refusal()
    course.has({"hw/test_bank.py": TEST + "def test_b(): open('a' + '.txt')"}).grade(ann=BANK)
    assert "nobody passes test_bank.py::test_b" in " ".join(course.run.stderr.split())


def test_a_relative_import_inside_try(course):
    tests = "try:\n    from .bank import double\nexcept OSError: pass\n" + TEST.partition("\n")[2]
    course.has({"hw/test_bank.py": tests, "hw/__init__.py": ""})
    assert course.grade(ann=BANK) == {"ann": "1"}


def test_a_module_may_have_the_name_of_a_standard_one(course):
    course.has({"test_calendar.py": TEST.replace("bank", "calendar")})
    assert course.grade(module="calendar.py", ann=BANK) == {"ann": "1"}


def test_neither_a_solution_nor_the_submissions_nor_the_results_are_provided(tmp_path):
    tests = TEST + "NAMES = 'bank.py', 'work', 'marks', '*.py', '*/*.txt', 'words.txt'"
    files = {"test_bank.py": tests, "bank.py": "open('list.csv')", "words.txt": "", "list.csv": ""}
    write_tree(tmp_path, files | {"work/ann.py": BANK, "work/bo/notes.txt": "", "marks/a.txt": ""})
    options = "--scheme", tmp_path / "test_bank.py", "--out", tmp_path / "marks"
    run = mazemark("grade", tmp_path / "work", *options)
    assert "Provided: list.csv, words.txt\n" in run.output
    mazemark("grade", "--out", tmp_path / "marks")


def test_the_lecturers_pytest_settings_apply(course):
    settings = "[pytest]\npython_functions = check_*\naddopts = --cov -x"
    course.has({"test_bank.py": TEST.replace("def test", "def check"), "pytest.ini": settings})
    assert course.grade(ann=BANK, bo=WRONG) == {"ann": "1", "bo": "0"}


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ('tests = ["absent.py"]', "there is no file absent.py"),
        ('tests = ["../test_bank.py"]', "must be a path inside the folder"),
        ('tests = ["test_bank.py"]\nfeed = "call"', "cannot be used with `feed`"),
        ('tests = ["test_bank.py"]\ntolerance = 0.1', "`tolerance` has no use beside `tests`"),
    ],
)
def test_mistakes_in_a_group(course, keys, cause):
    scheme = f'version = 2\nmodule = "bank"\n[groups.a]\n{keys}'
    assert cause in course.has({"assignment.toml": scheme, "test_bank.py": TEST}).refusal()


class Uninstrumented(ast.NodeTransformer):
    def visit_Call(self, node):
        is_added = getattr(node.func, "id", "") == "_compared"
        return self.visit(node.args[0]) if is_added else self.generic_visit(node)

    def visit_Expr(self, node):
        return None if ast.unparse(node) == "_held()" else self.generic_visit(node)


@pytest.mark.parametrize("name", ["doctest", "argparse", "unittest/mock", "statistics"])
def test_instrumenting_adds_its_calls_and_changes_nothing_else(name):
    source = Path(sysconfig.get_path("stdlib"), f"{name}.py").read_text()
    source += "\nassert not'é'==é(x for x in y)<(yield), 1; a==b\nif a: check(*a, b=(c, d))"
    code = instrumented(source).code
    assert code.count("_compared") > 20
    assert code.count("\n") == source.count("\n")
    assert ast.dump(Uninstrumented().visit(ast.parse(code))) == ast.dump(ast.parse(source))
