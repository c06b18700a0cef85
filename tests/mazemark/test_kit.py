"""`mazemark kit`, and the kit as students run it."""

import ast
import json
import pickle
import re
import shutil
import subprocess
import sys
import zipfile

import pytest

from mazemark._kit import making
from mazemark.assignment import load
from submissions import CORRECT, changed, mazemark, verdicts, write_tree

MODEL = "def double(n):\n    return n * 2  # only the model says this\n"
CALLS = {
    "assignment.toml": """\
version = 2
module = "solution"
model = "model.py"
generator = "generate.py"
forbid = ["eval"]
libraries = []
[groups.calls]
feed = "call"
marks = 4
[limits]
seconds = 0.5
""",
    "model.py": MODEL,
    "generate.py": "def generate(random, size):\n    return f'double({random.randint(4, 12)})'",
    "cases/public/a.txt": "double(100)",
    "cases/secret.txt": "double(7001)",
}
WITHOUT_STREAKS = """
import runpy, sys
sys.path.insert(0, sys.argv.pop(1))
from mazemark._core import streaks
streaks.ARE_POSSIBLE = False
runpy.run_path(sys.path[0])
"""


def build(folder, files, *options, status=0):
    scheme, out = write_tree(folder / "assignment", files), folder / "check.pyz"
    build.run = mazemark("kit", "--scheme", scheme, "--out", out, *options, status=status)
    return out


def check(kit, source, *options, status, python=(sys.executable, "-I", "-S")):
    files = source if isinstance(source, dict) else {"mine.py": source}
    folder = write_tree(kit.parent / "student", files)
    arguments = *python, kit, folder / "mine.py", *options
    run = subprocess.run(arguments, capture_output=True, text=True)
    assert run.returncode == status, run.stdout + run.stderr
    return run.stdout + run.stderr


def members(kit):
    with zipfile.ZipFile(kit) as archive:
        return {name: archive.read(name).decode(errors="replace") for name in archive.namelist()}


def contents(kit):
    with zipfile.ZipFile(kit) as archive:
        return pickle.loads(archive.read("kit.pickle"))


@pytest.fixture(scope="module")
def calls(tmp_path_factory):
    return build(tmp_path_factory.mktemp("calls"), CALLS)


@pytest.fixture(scope="module")
def mazes(tmp_path_factory):
    out = tmp_path_factory.mktemp("mazes") / "check.pyz"
    with pytest.MonkeyPatch.context() as patch:
        texts = ["00\n00\n", "00\n04\n", "01\n00\n", "11110\n32310\n11000\n"]
        patch.setattr(type(load("maze")), "hunting_ground", lambda self, seed: iter(texts))
        mazemark("kit", "--out", out)
    return out


def test_right_code_passes(calls):
    assert check(calls, "double = lambda n: n + n", status=0) == "No fault found in 10 tests.\n"


def test_it_holds_no_solution_and_no_secret(calls):
    text = "".join(members(calls).values())
    assert "double(12)" in text
    for secret in "only the model", "randint", "7001", str(making.KIT_SEED):
        assert secret not in text


def test_its_code_is_python_3_9s(calls):
    for name, text in members(calls).items():
        if name.endswith(".py"):
            ast.parse(text, feature_version=(3, 9))


def test_it_runs_on_python_3_9(calls, python_3_9):
    python = python_3_9
    output = check(calls, "def double(n):\n    return eval('n')", status=1, python=[python, "-I"])
    assert "forbidden: eval" in output
    assert "wrong value of double" in output


@pytest.mark.parametrize("streaks", [True, False])
def test_it_shows_the_smallest_failure_of_each_kind(calls, streaks):
    source = "def double(n):\n    return 1 // (n - 12) * 0 + 2 * min(n, 8)"
    python = [sys.executable] if streaks else [sys.executable, "-c", WITHOUT_STREAKS]
    output = check(calls, source, status=1, python=python)
    assert "✗ wrong value of double\nInput:\ndouble(9)\nExpected:\n> 18\n" in output
    assert "✗ crash: ZeroDivisionError in solution.py, line 2\nInput:\ndouble(12)\n" in output
    assert output.endswith("2 faults found in 10 tests.\n")


def test_student_text_stays_text(calls):
    output = check(calls, "def double(n):\n    raise ValueError('\\x1b[2J')", status=1)
    assert "\x1b" not in output
    assert r"ValueError: \x1b[2J" in output


def test_a_breach_is_named(calls):
    source = "def double(n):\n    return eval('2 * n')\nimport os, numpy"
    output = check(calls, source, status=1)
    assert [line for line in output.splitlines() if "✗" in line] == [
        "✗ forbidden: eval (solution.py, line 2)",
        "✗ forbidden: numpy (solution.py, line 3)",
    ]


@pytest.mark.parametrize(
    ("source", "what", "where"),
    [
        (
            "def double(n):\n  while n: pass",
            "endless loop in solution.py, line 2",
            "at test 1 of 10",
        ),
        ("def double(n):\n  while n: n += 1", "slow", "at test 1 of 10"),
        ("while True: pass", "code run at import", "before the first test"),
        ("def double(:", "cannot be imported", "before the first test"),
    ],
)
def test_it_stops_at_what_would_spoil_every_test(calls, source, what, where):
    output = check(calls, source, status=1)
    assert f"✗ {what}\n" in output
    assert f"stopped {where}" in output


def test_ed(calls):
    failure, summary = json.loads(check(calls, "double = abs", "--ed", status=1))["testcases"]
    assert (failure["ok"], failure["passed"], failure["score"]) == (True, False, 0)
    assert "feedback, and no mark" in summary["feedback"]


def test_a_missing_file_is_no_failure_of_a_test(tmp_path, calls):
    shutil.copy(calls, tmp_path)
    assert "Cannot check" in check(tmp_path / calls.name, {}, status=2)


DISPLAY = "    def display(self):\n"
MAZES = {
    "right": CORRECT,
    "a subclass of the error": CORRECT.replace("raise MazeError", "raise Other")
    + "\nclass Other(MazeError): pass",
    "another class of that name": CORRECT.replace("raise MazeError", "raise Other")
    + "\nOther = type('MazeError', (Exception,), {})",
    "printing while drawing": changed(DISPLAY, DISPLAY + "        print('drawing')\n"),
    "no drawing": changed(DISPLAY, DISPLAY + "        return\n"),
    "printing at import": "print('hello')\n" + CORRECT,
    "a line after the report": CORRECT
    + "\nMaze.analyse = lambda self, report=Maze.analyse: (report(self), print(1), 1 / 0)",
}


@pytest.mark.parametrize("name", MAZES)
def test_it_agrees_with_the_grader(mazes, name):
    assignment = load("maze")
    tests = assignment.tests("", "00\n04\n") + assignment.tests("", "11110\n32310\n11000\n")
    found = verdicts(assignment, tests, {"maze.py": MAZES[name]})
    check(mazes, MAZES[name], status=int(not all(all(verdict.passed) for verdict in found)))


def test_the_tangrams_solver_is_left_out_and_said_to_be(tmp_path):
    out = tmp_path / "check.pyz"
    run = mazemark("kit", "--scheme", "tangram", "--count", 8, "--out", out)
    assert "`solver`" in run.stderr
    assert "2 generated inputs" in run.stdout  # the first six are that seed's marking cases
    assert "`solver` is marked, but not checked" in check(out, "", status=1)
    carried = [name.rpartition("/")[2] for name in members(out) if "tangram" in name]
    assert carried == ["__init__.py", "faults.py"]


FILES = {
    "assignment.toml": """\
version = 2
module = "solution"
model = "model.py"
provided = ["tools.py", "*.dat"]
[groups.copy]
feed = "stdin"
marks = 1
""",
    "model.py": "import tools\nopen('out', 'w').write(tools.read(input()))",
    "tools.py": "def read(name):\n    return open(name + '.dat' * ('.' not in name)).read()",
    **{f"{name}.dat": f"{name} content" for name in ("open", "closed", "unnamed")},
    "cases/public/a.txt": "open.dat",
    "cases/b.txt": "unnamed",
    "cases/secret.txt": "closed.dat",
}


def test_only_provided_files_that_are_in_the_open_go_out(tmp_path):
    kit = build(tmp_path, FILES)
    assert list(contents(kit).provided) == ["open.dat", "tools.py"]
    assert "closed content" not in "".join(members(kit).values())
    assert "Provided in the kit: open.dat, tools.py" in build.run.stdout
    assert not re.search("closed|unnamed", repr(contents(kit)))
    # It leaves the file open, and needs one of its own.
    source = "import own, tools\nfile = open(own.NAME, 'w')\nfile.write(tools.read(input()))"
    check(kit, {"mine.py": source, "own.py": "NAME = 'out'", "tools.py": ""}, status=0)
    assert "copy: no file" in check(kit, {"own.py": "NAME = 'other'"}, status=1)


def test_with_no_model_it_does_not_guess_whether_a_file_is_needed(tmp_path):
    scheme = (
        FILES["assignment.toml"].replace('model = "model.py"\n', "").replace('"tools.py", ', "")
    )
    expected = {f"cases/{name}.out": "" for name in ("public/a", "b", "secret")}
    build(tmp_path, FILES | expected | {"assignment.toml": scheme}, status=1)
    assert "no case names the provided file unnamed.dat" in build.run.stderr


def test_a_public_command_is_run_as_in_marking(tmp_path):
    scheme = 'version = 2\nmodule = "quiz"\necho = true\n[groups.all]\nfeed = "command"\nmarks = 1'
    case = {"cases/public/1.txt": "echo 3 | python3 quiz.py a; cat made"}
    kit = build(tmp_path, case | {"cases/public/1.out": "? 3\naaa", "assignment.toml": scheme})
    source = "import sys\nwith open('made', 'w') as f: f.write(sys.argv[1] * int(input('? ')))"
    check(kit, source + "\nsys.exit()", status=0)
    check(kit, source + "\nsys.exit('Bye')", status=1)


def test_an_own_compare_is_not_carried(tmp_path):
    own = """\
from mazemark.assignment import FolderAssignment, Verdict
class Own(FolderAssignment):
    def compare(self, test, observation):
        return Verdict((True,))
"""
    scheme = 'assignment = "own.py"\n' + CALLS["assignment.toml"]
    build(tmp_path, CALLS | {"own.py": own, "assignment.toml": scheme}, status=1)
    assert "own `compare`" in build.run.stderr


def test_a_transcript_is_refused_with_what_to_do(tmp_path):
    text = "TEST 1 BEGIN\n$ python3 quiz.py\nhello\nTEST 1 END\n"
    transcript = write_tree(tmp_path, {"commands.txt": text}) / "commands.txt"
    run = mazemark("kit", "--scheme", transcript, "--out", tmp_path / "check.pyz", status=1)
    assert "cases/public/" in run.stderr
    assert not (tmp_path / "check.pyz").exists()


def test_the_largest_inputs_are_dropped_to_fit(monkeypatch):
    whole = making.make_kit(load("maze"), 400, print)
    monkeypatch.setattr(making, "LARGEST_KIT", len(whole.content) - 10_000)
    cut = making.make_kit(load("maze"), 400, print)
    assert len(cut.content) < making.LARGEST_KIT
    assert whole.inputs - 30 < cut.inputs < whole.inputs


def test_a_secret_call_stays_out_whatever_its_quotes(tmp_path):
    generator = "def generate(random, size):\n    return f'double({random.choice(\"stuvwxyz\")!r})'"
    files = CALLS | {"generate.py": generator, "cases/secret.txt": 'double("x")'}
    text = "".join(members(build(tmp_path, files)).values())
    assert "double('x')" not in text
    assert any(f"double({letter!r})" in text for letter in "stuvwyz")


def test_files_that_only_secret_cases_reach_stay_out(tmp_path):
    settings = 'provided = ["data", "checks.py", "numbers_.py", "stray.py"]\n'
    files = CALLS | {
        "assignment.toml": settings + CALLS["assignment.toml"],
        "data/open/in.csv": "1",
        "data/shut/in.csv": "2",
        "checks.py": "from numbers_ import N",
        "numbers_.py": "N = 3",
        "stray.py": "",
        "cases/public/a.txt": "double(open('data/open/in.csv').read())",
        "cases/secret.txt": "double(open('data/shut/in.csv').read())",
        "cases/secret_too.txt": "double(__import__('checks').N)",
    }
    held = contents(build(tmp_path, files)).provided
    names = "open/in.csv", "shut/in.csv", "checks.py", "numbers_.py", "stray.py"
    assert [name for name in names if any(m.endswith(name) for m in held)] == [
        "open/in.csv",
        "stray.py",
    ]
    assert "holds stray.py, which no public case names" in build.run.output


def test_a_folder_that_only_a_helper_imports_is_taken(calls):
    files = {
        "mine.py": "from helper import double",
        "helper.py": "from lib.twice import double",
        "lib/twice.py": "double = lambda n: n + n",
    }
    assert "No fault found" in check(calls, files, status=0)
