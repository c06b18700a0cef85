"""Marking in a container, on an older Linux, on Windows and on a Mac.

Each test runs on any system that can show its subject. `tests/systems/run` runs them under Wine.
"""

import errno
import os
import sys
from contextlib import closing
from dataclasses import replace

import pytest

from mazemark._core import file_systems, scratch
from mazemark._core.runs import Trial
from mazemark._core.unconfined import UnconfinedRunner
from mazemark._sandbox import jobs, runners
from mazemark._util.errors import NoSandboxError
from mazemark._util.packages import PACKAGES
from mazemark.assignment import load
from processes import python
from submissions import (
    EXAMPLES,
    changed,
    cohort,
    marks_table,
    mazemark,
    write_tree,
    zipped,
)

pytestmark = pytest.mark.no_sandbox

AS_IF_INSTALLED = f"import sys; sys.path.append({str(PACKAGES[0].parent)!r})\n"
DOUBLE = "def f(n):\n    return 2 * n\n"
QUIZ = {
    "assignment.toml": 'version = 2\nmodule = "quiz"\nmodel = "model.py"\n'
    '[groups.calls]\nfeed = "call"\nmarks = 10\n',
    "model.py": DOUBLE,
    "cases/public/calls.txt": "f(1)\nf(2)\n",
}


@pytest.fixture
def lose_the_sandbox(monkeypatch):
    """Return a function that makes Landlock's calls fail with an errno."""

    def lose(code=errno.ENOSYS):
        def refuse():
            raise OSError(code, os.strerror(code))

        if sys.platform == "linux":
            monkeypatch.setattr("landlockpy._syscall.abi_version", refuse)
        jobs.environment.cache_clear()
        runners.stop()

    yield lose
    jobs.environment.cache_clear()


@pytest.fixture
def quiz(tmp_path):
    return write_tree(tmp_path / "quiz", QUIZ)


@pytest.fixture
def marked(tmp_path, quiz):
    """Return a function that marks a zip of one student's files, without the sandbox."""

    def marked(files, status=0):
        batch = {"in.zip": zipped({f"ann/{name}": text for name, text in files.items()})}
        options = "--scheme", quiz, "--out", tmp_path / "out", "--no-sandbox", "--layout", "plain"
        mazemark("grade", write_tree(tmp_path, batch) / "in.zip", *options, status=status)
        return marks_table(tmp_path / "out")["ann"]

    return marked


@pytest.fixture
def as_on_windows(monkeypatch):
    monkeypatch.setattr(file_systems, "_SYSTEM", "win32")


@pytest.mark.parametrize("code", [errno.ENOSYS, errno.EPERM, errno.EOPNOTSUPP])
def test_check_goes_ahead_however_landlock_is_missing(tmp_path, quiz, lose_the_sandbox, code):
    lose_the_sandbox(code)
    folder = write_tree(tmp_path / "in", {"ann.py": DOUBLE})
    assert "all your rights" in mazemark("check", folder / "ann.py", "--scheme", quiz).stderr
    error = mazemark("grade", folder, "--scheme", quiz, "--out", tmp_path / "out", status=1).stderr
    assert "cannot confine" in error
    assert "--no-sandbox" in error


@pytest.mark.linux
@pytest.mark.parametrize(
    "move", ["os.rename('a', 'sub/a')", "Path('a').replace('sub/a')", "shutil.move('a', 'sub')"]
)
def test_a_move_that_linux_5_13_refuses_is_flagged(mark, monkeypatch, move):
    start = "import os, shutil\nfrom pathlib import Path\nos.mkdir('sub'); Path('a').touch()\n"
    # The kernel refuses every such move to a ruleset of Landlock's first version.
    monkeypatch.setattr("landlockpy._syscall.abi_version", lambda: 1)
    marks = mark(QUIZ, ann=f"{start}{move}\n{DOUBLE}")
    runners.stop()
    assert "refused: moving a file to another folder" in marks["ann"]


@pytest.mark.linux
def test_a_grading_from_linux_is_explained_and_rescued_elsewhere(tmp_path, mark, lose_the_sandbox):
    assert mark(QUIZ, ann=DOUBLE.replace(":", ""), bo=DOUBLE)["ann"].startswith("0.00")
    lose_the_sandbox()
    out = tmp_path / "out"
    for command in ("explain", out, "ann"), ("rescue", out, "--accept", "all"):
        assert "--no-sandbox" in mazemark(*command, status=1).stderr
        mazemark(*command, "--no-sandbox")
    assert [row["mark"] for row in marks_table(out).values()] == ["10.00", "10.00"]
    for command in ("report",), ("history",), ("grade", "--out"):
        mazemark(*command, out)
    for target in "course", "autograder":
        mazemark("export", out, "--to", target, "--out", tmp_path / target)
    mazemark("tutor", out, "--out", tmp_path / "tutors")
    assert "cannot confine" in mazemark("grade", "--out", out, "--rerun", status=1).stderr


def test_only_a_command_that_has_the_option_advises_it(tmp_path, quiz, lose_the_sandbox):
    lose_the_sandbox()
    audit = mazemark("audit", "--scheme", quiz, status=1).stderr
    tests, model = (EXAMPLES / "bank" / name for name in ("test_bank.py", "solution.py"))
    init = mazemark("init", tmp_path / "bank", "--from", tests, "--model", model).stderr
    for error in audit, init:
        assert "cannot confine" in " ".join(error.split())
        assert "--no-sandbox" not in error
    kit = "kit", "--scheme", quiz, "--out", tmp_path / "check.pyz"
    assert "--no-sandbox" in mazemark(*kit, status=1).stderr
    mazemark(*kit, "--no-sandbox")


def test_a_test_that_must_be_confined_never_runs_without(observe, lose_the_sandbox, tmp_path):
    lose_the_sandbox()
    with pytest.raises(NoSandboxError, match="cannot confine"):
        observe(f"open({str(tmp_path / 'ran')!r}, 'w')")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    "code",
    [
        "import pathlib; assert pathlib.Path.home() == pathlib.Path.cwd()",
        "assert os.path.samefile(os.path.expanduser('~'), '.')",
        "import tempfile; assert os.path.samefile(tempfile.gettempdir(), '.')",
        "import getpass; getpass.getuser()",
        "assert os.system('exit 0') == 0",
        "open('a', 'x').close(); os.chmod('a', 0o400)",
        "os.mkdir('d'); open('d/a', 'x').close(); os.chmod('d/a', 0o400); os.chmod('d', 0o500)",
        "open('a', 'x').close(); os.chmod('.', 0o500)",
    ],
)
def test_right_code_is_right_on_any_system(assignment, code):
    setup = load(assignment).setup(confined=False)
    with runners.hosted(setup, {"maze.py": f"import os\n{code}\nprint('done')".encode()}) as run:
        for _ in range(2):  # the second run needs the folder to be emptied
            seen = run(Trial("import", ""), 60)
            assert (seen.stdout, seen.raised) == ("done\n", None)


def test_a_read_only_file_is_removed_where_that_is_refused(assignment, monkeypatch):
    """Windows refuses it, but Wine does not when it runs as root."""
    remove = os.remove

    def remove_as_windows_does(path):
        if not os.stat(path).st_mode & 0o200:
            raise PermissionError(errno.EACCES, "Access is denied", path)
        remove(path)

    monkeypatch.setattr(os, "remove", remove_as_windows_does)
    monkeypatch.setattr(scratch, "_PATIENCE_SECONDS", 60)
    files = {"maze.py": b"import os; open('a', 'x').close(); os.chmod('a', 0o400)"}
    with closing(UnconfinedRunner(load(assignment).setup(confined=False))) as runner:
        runner.admit(files, set())
        for _ in range(2):
            assert runner.run(Trial("import", ""), 60, fresh=True).observation.raised is None


def test_a_prelude_may_be_longer_than_a_command_line(assignment):
    setup = replace(load(assignment).setup(confined=False), prelude=f"text = '{'a' * 200_000}'")
    with closing(UnconfinedRunner(setup)) as runner:
        runner.admit({"maze.py": b"print(len(text))"}, set())
        assert runner.run(Trial("import", ""), 60, fresh=True).observation.stdout == "200000\n"


def test_a_name_that_windows_cannot_store_is_left_out_and_named(marked, as_on_windows):
    row = marked({"quiz.py": DOUBLE, "why?.txt": "", "Quiz.py/a": "", "notes.txt": ""})
    assert (row["mark"], row["note"]) == ("10.00", "left out: Quiz.py/a, why?.txt")


def test_code_that_uses_such_a_file_gets_no_mark_and_not_zero(marked, as_on_windows):
    row = marked({"quiz.py": f"open('why?.txt')\n{DOUBLE}", "why?.txt": ""}, status=1)
    assert row["mark"] == ""
    assert "why?.txt" in row["note"]


@pytest.mark.linux
def test_linux_keeps_such_a_file(marked):
    assert marked({"quiz.py": f"open('why?.txt')\n{DOUBLE}", "why?.txt": ""})["mark"] == "10.00"


@pytest.mark.parametrize(
    ("system", "names", "unstorable"),
    [
        ("linux", ["a?", "A", "a", "nul"], []),
        ("darwin", ["a?", "A", "a", "nul", "\xe9", "e\u0301"], ["A", "\xe9"]),
        ("darwin", ["MAZE.py", "Maze.py", "maze.py"], ["MAZE.py", "maze.py"]),
        ("darwin", ["data", "Data/a", "lib/a", "Lib/b", "LIB"], ["Data/a", "LIB"]),
        ("win32", ["a.b.c", "console.py", "com.txt", "a b/c"], []),
        ("win32", names := ["a:b", "a|b/c", 'a"', "a\tb", "a.", "a /b", "a\\b", "a" * 200], names),
        ("win32", names := ["NUL", "aux.txt", "a/Con.tar.gz", "com1/a"], names),
    ],
)
def test_the_names_that_each_system_cannot_store(monkeypatch, system, names, unstorable):
    monkeypatch.setattr(file_systems, "_SYSTEM", system)
    assert file_systems.unstorable(names, first=["Maze.py"]) == set(unstorable)


def test_stored_files_are_laid_out_as_far_as_the_system_can(assignment, as_on_windows):
    """A gradebook or a kit may come from Linux, with any names."""
    files = {"Maze.py": b"1 / 0", "maze.py": b"import os; print(*sorted(os.listdir()))", "a?": b""}
    with runners.hosted(load(assignment).setup(confined=False), files | {"CASE_0.txt": b""}) as run:
        assert run(Trial("import", ""), 30).stdout == "case_0.txt maze.py\n"


def test_an_unconfined_test_cannot_import_our_answers(observe, way):
    names = [package.name for package in PACKAGES if package.name != "maze"]
    code = f"for name in {names}:\n try: __import__(name)\n except ImportError as e: print(e.name)"
    seen = observe(AS_IF_INSTALLED + code, group="import", **way | {"confined": False})
    assert seen.stdout.split() == names


def test_our_maze_does_not_answer_for_a_missing_one(course):
    course.has(
        {
            "assignment.toml": 'version = 2\nmodule = "doors"\nother_modules = ["maze"]\n'
            '[groups.tests]\ntests = ["test_doors.py"]\nmarks = 1\n',
            "test_doors.py": "def test_it():\n    import doors, maze\n    assert maze.Maze\n",
        }
    )
    own = {"doors.py": AS_IF_INSTALLED, "maze.py": "class Maze: pass"}
    marks = course.grade(
        "--no-sandbox", ann=own, bo={"doors.py": AS_IF_INSTALLED, "Mazes.py": own["maze.py"]}
    )
    assert (marks["ann"], marks["bo"][0]) == ("1", "0")


def test_a_misnamed_file_is_checked_and_not_our_maze(tmp_path, graded):
    wrong = changed("    def analyse(self):\n", "    def analyse(self):\n        return\n")
    write_tree(tmp_path / "in", {"ann/Maze.py": wrong})
    cohort(tmp_path / "in", bo=wrong)
    marks = {name: row["mark"] for name, row in graded(tmp_path / "in", "--no-sandbox").items()}
    assert marks["ann"] == marks["bo"] == "4.00"


def test_output_through_a_pipe_is_utf_8(tmp_path, quiz):
    drawing = python("-m", "maze", "draw", EXAMPLES / "maze_1.txt")
    assert "─" in drawing.stdout
    assert "ж.txt" in python("-m", "maze", "draw", "ж.txt").stderr
    mazemark("kit", "--scheme", quiz, "--out", tmp_path / "check.pyz", "--no-sandbox")
    write_tree(tmp_path, {"quiz.py": "def f(n): return 'ж'"})
    report = python("check.pyz", cwd=tmp_path).stdout
    assert report.startswith("✗")
    assert "'ж'" in report
