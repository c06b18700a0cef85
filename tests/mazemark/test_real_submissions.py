"""What real submissions do. Forked and fresh runs must agree on all of it."""

import site
import sys
import sysconfig

import pytest

from maze.families import spiral
from mazemark._core.runs import Command, Limits, Setup, Trial
from mazemark._sandbox import runners, warm
from processes import python
from slips import SLIPS
from submissions import CORRECT, changed, cohort, marks_table, mazemark, scheme_text, write_tree

ANALYSE = "    def analyse(self):\n"
WRITING = CORRECT[CORRECT.index("        with open(os.path") :]
TEXT = 'HEAD + "\\n".join(lines) + "\\n" + TAIL'
OPENING = 'open("case_0.tex", "w")'
RAISING = 'raise MazeError("Incorrect input.")'

# name: (files, marks for errors, report and drawing, flags)
BEHAVIOURS = {
    "correct": (CORRECT, (1, 6, 3), ""),
    "opens a hard-coded file at import": (CORRECT + "Maze('maze_1.txt')", (0, 0, 0), "import code"),
    "calls its own tests at import": (
        CORRECT + "open('t.txt', 'w').write('00\\n00'); Maze('t.txt').analyse()",
        (1, 0, 3),
        "import code",
    ),
    "raises the right error at import": (CORRECT + RAISING, (0, 0, 0), "import code"),
    "prints debugging text": (
        changed(ANALYSE, ANALYSE + "        print(1)\n"),
        (1, 0, 3),
        "debugging output",
    ),
    "prints more afterwards": (
        changed('unique {path}", paths)', 'unique {path}", paths); print("done")'),
        (1, 6, 3),
        "extra lines",
    ),
    "prints trailing spaces": (changed('end=".\\n"', 'end=". \\n"'), (1, 0, 3), "whitespace"),
    "prints lines out of order": (
        changed('        say(self.gates, "no gate", "a single gate", "gates")\n', "").replace(
            "        point = ", '        say(self.gates, "", "", "gates")\n        point = '
        ),
        (1, 4.5, 3),
        "",
    ),
    "has a typo": (changed("entry-exit path with", "entry exit path with"), (1, 4.5, 3), ""),
    "prints from the constructor": (
        changed("self.find_ways(rows)", "self.find_ways(rows); self.tell()").replace(
            "analyse", "tell"
        ),
        (1, 6, 3),
        "",
    ),
    "prints the error": (changed(RAISING, "print('Incorrect input.'); return"), (0, 6, 3), ""),
    "calls sys.exit": (
        changed(RAISING, "os.sys.exit('maze.MazeError: Incorrect input.')"),
        (0, 6, 3),
        "",
    ),
    "raises another class": (changed("raise MazeError", "raise ValueError"), (0, 6, 3), ""),
    "keeps state": (
        changed(
            "self.gates = len(gated)", "self.gates = os.seen = getattr(os, 'seen', 0) + len(gated)"
        ),
        (1, 6, 3),
        "",
    ),
    "leaves files for the next test": (
        CORRECT + "assert sorted(os.listdir()) == ['case_0.txt', 'maze.py']\n"
        "os.makedirs('a/b'); open('case_0.tex', 'w').close(); open('maze.py', 'w').close()",
        (1, 6, 3),
        "",
    ),
    "never closes the file": (
        changed(WRITING, f"        self.file = {OPENING}\n        self.file.write({TEXT})\n"),
        (1, 6, 3),
        "",
    ),
    "never closes a global file": (
        changed(WRITING, f"        global f\n        f = {OPENING}\n        f.write({TEXT})\n"),
        (1, 6, 3),
        "",
    ),
    "writes a long log": (CORRECT + "open('log', 'w').write('x' * (3 << 20))", (1, 6, 3), ""),
    "writes in a finaliser": (
        changed(WRITING, f"        self.file, self.text = {OPENING}, {TEXT}\n")
        + "    def __del__(self):\n        if 'text' in vars(self):\n"
        + "            self.file.write(self.text); self.file.close()",
        (1, 6, 3),
        "",
    ),
    "reports at exit": (
        changed("def analyse", "def tell")
        + "    def analyse(self): import atexit; atexit.register(self.tell)",
        (1, 6, 3),
        "",
    ),
    "reports from a thread": (
        changed("def analyse", "def tell")
        + "    def analyse(self): import threading; threading.Timer(0.05, self.tell).start()",
        (1, 6, 3),
        "",
    ),
    "imports NumPy": (
        "import numpy as np\n" + changed("len(gated)", "np.size(gated) // 2"),
        (1, 6, 3),
        "",
    ),
    "imports a second file": (
        {"maze.py": "from parts import *", "parts.py": CORRECT},
        (1, 6, 3),
        "",
    ),
    "has a file named like a library": (
        {"maze.py": "from heapq import *\n", "heapq.py": CORRECT},
        (1, 6, 3),
        "",
    ),
    "has CRLF line ends": (CORRECT.replace("\n", "\r\n"), (1, 6, 3), ""),
    "has another file name": ({"assignment 2.py": CORRECT}, (1, 6, 3), "misnamed"),
    "hands in the drawing": (
        {"maze.py": changed(WRITING, ""), "case_0.tex": "anything"},
        (1, 6, 0),
        "",
    ),
    "has a syntax error": ("def (", (0, 0, 0), "cannot be imported"),
    "reads standard input": (CORRECT + "input()", (0, 0, 0), "import code"),
    "crashes Python": (changed(ANALYSE, ANALYSE + "        os.abort()\n"), (1, 0, 3), ""),
    "prints without end": (
        changed(ANALYSE, ANALYSE + "        while True: print(1)\n"),
        (1, 0, 3),
        "debugging output",
    ),
    "runs for minutes": (
        changed(ANALYSE, ANALYSE + "        while True: pass\n"),
        (1, 0, 3),
        "time-out",
    ),
    "sleeps": (
        changed(ANALYSE, ANALYSE + "        import time; time.sleep(99)\n"),
        (1, 0, 3),
        "time-out",
    ),
}


def test_behaviours(tmp_path, graded, way):
    for name, (files, _, _) in BEHAVIOURS.items():
        write_tree(tmp_path / "in" / name, files if isinstance(files, dict) else {"maze.py": files})
    options = ["--fresh"] if way.get("fresh") else ["--no-sandbox"] if "confined" in way else []
    table = graded(tmp_path / "in", "--timeout", 1.5, *options)
    groups = "errors", "report", "drawing"
    assert {
        name: (tuple(float(row[group]) for group in groups), row["flags"])
        for name, row in table.items()
    } == {name: (marks, flags) for name, (_, marks, flags) in BEHAVIOURS.items()}


@pytest.mark.parametrize("options", [[], ["--fresh"]])
def test_the_recursion_limit_on_a_legal_maze(tmp_path, cases, graded, options):
    (cases / "maze_2.txt").write_text(spiral(31, 41, 0))
    table = graded(cohort(tmp_path / "in", deep=SLIPS["recursion depth"][1]), *options)
    assert table["deep"]["mark"] == "5.50"


PROBE = """
import os, sys
def depth(n=0):
    try: return depth(n + 1)
    except RecursionError: return n
print(depth(), __name__, os.path.relpath(__file__), __spec__.name, type(__loader__), [*vars()])
class Maze:
    def __init__(self, name):
        main = {name for name in vars(sys.modules["__main__"]) if name[0] != "_"}
        print(depth(), sys.getrecursionlimit(), hash("a"), sys.argv, sys.path[0], sorted(main))
        print(sys._getframe(1).f_back, sys.exc_info(), sys.excepthook, hasattr(sys, "last_value"))
        print(sorted(sys.modules), sys.stdin.read(), sys.stdout.encoding, "√")
"""


@pytest.mark.parametrize("fresh", [False, True])
def test_a_test_sees_what_a_command_typed_by_hand_would(tmp_path, observe, fresh):
    write_tree(tmp_path, {"maze.py": PROBE})
    by_hand = python(
        *("-c", "from maze import *; INPUT = 'case_0.txt'; maze = Maze(INPUT)"),
        cwd=tmp_path,
        env={"PYTHONHASHSEED": "0", "PYTHONUTF8": "1", "LC_ALL": "C.UTF-8"},
        input="",
    )
    assert observe(PROBE, fresh=fresh).stdout == by_hand.stdout != ""


@pytest.mark.parametrize(
    "source",
    [
        "import collections\ncollections.abc\nimport typing",
        "import collections; collections.abc; import typing",
        'import collections\n"""\nimport typing\n"""\ncollections.abc',
        "import collections  # , typing\ncollections.abc",
        "import collections as typing\ntyping.abc",
        "import sys\nassert 'numpy' in sys.modules\nimport numpy",
        "import os, absent, json",
        "f'{print(sorted(__import__(\"sys\").modules))}'\nimport json",
    ],
)
def test_no_library_is_loaded_sooner_than_in_a_fresh_process(observe, source):
    assert observe(source, group="import") == observe(source, group="import", fresh=True)


def test_a_later_test_finds_loaded_what_the_first_did():
    setup = Setup("maze", "case_0.txt", {"": Command("pass")}, Limits(), confined=True)
    files = {"maze.py": b"import sys; print(sorted(sys.modules))", "resource.py": b"1 / 0"}
    with runners.hosted(setup, files) as run:
        first, second = (run(Trial("", ""), 30) for _ in range(2))
    runners.stop()
    assert first == second
    assert "'maze'" in first.stdout


def test_the_libraries_at_the_top_are_loaded_once():
    source = (
        b""""Doc."\n# note\nimport os, numpy as np\nfrom re import (\n sub)\nx = 1\nimport json"""
    )
    assert warm.libraries({"maze.py": source}, "maze") == ["os", "numpy", "re"]
    source = b"import sys\nsys.setrecursionlimit(10 ** 6)\nimport numpy\n"
    assert warm.libraries({"maze.py": source}, "maze") == ["sys", "numpy"]


def test_a_test_learns_nothing_of_its_group_or_of_other_commands():
    """Unconfined, a test can search all its memory, and so its frames, constants and arguments."""
    spy = """
import contextlib, re
found = set()
with open("/proc/self/mem", "rb", 0) as memory:
    for line in open("/proc/self/maps").readlines():
        if line.split()[1] == "rw-p":
            start, end = (int(address, 16) for address in line.split()[0].split("-"))
            memory.seek(start)
            with contextlib.suppress(OSError):  # the allocator has given it back since
                found.update(re.findall(rb"telltale_(\\w{3})", memory.read(end - start)))
print(*sorted(word.decode() for word in found & {b"one", b"two", b"bad", b"fit"}))
"""
    commands = {
        "telltale_bad": Command("telltale_one = 1"),
        "telltale_fit": Command("telltale_two"),
    }
    setup = Setup("maze", "case_0.txt", commands, Limits(), confined=False)
    with runners.hosted(setup, {"maze.py": spy.encode()}) as run:
        for fresh in False, True:
            assert [run(Trial(name, ""), 30, fresh=fresh).stdout for name in commands] == [
                "one\n",
                "two\n",
            ]
    runners.stop()


def test_recursion_through_c_goes_as_deep_as_by_hand(tmp_path, observe, way):
    source = """
import functools, sys
sys.setrecursionlimit(100_000)
@functools.cache
def depth(n): return n and depth(n - 1) + 1
try: print(depth(6000))
except RecursionError: print("too deep")
"""
    by_hand = python("-c", "from maze import *", cwd=write_tree(tmp_path, {"maze.py": source}))
    assert observe(source, group="import", **way).stdout == by_hand.stdout != ""


def test_a_library_installed_for_the_user_is_found(tmp_path, observe, monkeypatch, way):
    """A virtual environment ignores such libraries, so the test runs the Python beneath it."""
    folder = sysconfig.get_path("purelib", "posix_user", {"userbase": tmp_path})
    write_tree(folder, {"users_own.py": "print('found')"})
    monkeypatch.setattr(site, "USER_BASE", str(tmp_path))
    monkeypatch.setattr(site, "USER_SITE", folder)
    monkeypatch.setattr(sys, "executable", sys._base_executable)
    monkeypatch.syspath_prepend(folder)
    runners.stop()
    assert observe("import users_own", group="import", **way).stdout == "found\n"


def test_one_that_always_hangs_gets_a_short_limit_until_it_is_rerun(tmp_path, cases, graded):
    scheme = changed("short_seconds = 1 ", "short_seconds = 0.05 ", scheme_text("maze"))
    options = "--scheme", write_tree(tmp_path, {"s.toml": scheme}) / "s.toml", "--timeout", 0.3
    write_tree(cases, {"bad_2.txt": "0", "bad_3.txt": "1"})
    # It hangs on the three errors, and is merely slow on the rest.
    slow = "import time\n        while time.process_time() < 0.15: pass\n        self.find_walls"
    source = changed(RAISING, "for _ in iter(int, 1): pass").replace("self.find_walls", slow)
    submissions = cohort(tmp_path / "in", slow=source)
    row = graded(submissions, *options)["slow"]
    assert (row["mark"], row["flags"]) == ("0.00", "provisional; time-out")
    row = graded(submissions, *options, "--rerun", "slow")["slow"]
    assert (row["mark"], row["flags"]) == ("9.00", "time-out")


def test_the_courses_own_marking_set(shared_data, tmp_path):
    cases = shared_data / "maze-course" / "marking"
    submissions = cohort(tmp_path / "in", a=CORRECT)
    run = mazemark("grade", submissions, "--out", tmp_path / "out", "--cases", cases)
    assert marks_table(tmp_path / "out")["a"]["mark"] == "10.00"
    assert run.stderr.count("(whitespace only)") == run.stderr.count("Warning") == 15
    mazemark("export", tmp_path / "out", "--to", "course", "--out", tmp_path)
    lines = (tmp_path / "a.txt").read_text().splitlines()
    assert {"Test 10 ... passed\t0.1", "Test 11_4 ... passed\t0.05"} < set(lines)
    assert {"Test 11_5 ... passed\t0.1", "Test 40 ... passed\t0.2"} < set(lines)
