"""What confinement, a limit or a missing library denies a submission is named."""

import pytest

from mazemark._core import refusals
from submissions import CORRECT, changed, cohort, mazemark

ANALYSE = "    def analyse(self):\n"
PROCESS, ATTRIBUTES = "starting a process", "setting a file's mode, owner or times"


def before_the_report(code):
    return changed(ANALYSE, f"{ANALYSE}        {code}\n")


@pytest.mark.parametrize(
    ("code", "name"),
    [
        ("import subprocess; subprocess.run(['true'])", PROCESS),
        ("os.system('true')", PROCESS),
        ("os.fork()", PROCESS),
        ("import subprocess\ntry: subprocess.run(['true'])\nexcept OSError: pass", PROCESS),
        ("try: os.fork()\nexcept OSError: pass", PROCESS),
        ("os.mknod('f')", "a link, FIFO or device"),
        ("try: os.mkfifo('f')\nexcept OSError: raise KeyError from None", "a link, FIFO or device"),
        ("import socket\ntry: socket.socket()\nexcept OSError: pass", "the network"),
        ("import shutil; shutil.copy2('case_0.txt', 'f')", ATTRIBUTES),
        ("import shutil, tempfile; shutil.copy('case_0.txt', tempfile.mkstemp()[1])", ATTRIBUTES),
        ("import multiprocessing.pool as p; p.ThreadPool(2)", "multiprocessing"),
        ("import mmap; mmap.mmap(-1, 1)", "shared memory"),
        ("open('../f', 'w')", "a file outside its folder"),
        ("os.getpriority(os.PRIO_PROCESS, 0)", "a system call"),
        (
            "import resource as r; r.setrlimit(r.RLIMIT_AS, (-1, -1))",
            "changing a limit or a priority",
        ),
        (
            "import threading as t; t.stack_size(1 << 40); t.Thread().start()",
            "a thread, or its stack",
        ),
        ("bytearray(2 << 30)", "more memory than the limit"),
        ("[open('maze.py') for _ in range(200)]", "more open files than the limit"),
    ],
)
def test_what_is_refused_is_named(observe, code, name):
    for fresh in False, True:
        assert observe(f"import os\n{code}", group="import", fresh=fresh).refused == (name,)


@pytest.mark.parametrize(
    "code",
    [
        "import shutil; assert open(shutil.copy('case_0.txt', 'f')).read()",
        "import sqlite3; sqlite3.connect('a.db').execute('create table t(a)')",
        "import asyncio, socket; asyncio.run(asyncio.sleep(0))",
        "with open(os.devnull, 'w') as null: null.write('x' * (40 << 20)); time.sleep(0.1)",
        "import threading as t; t.stack_size(1 << 30); t.Thread().start()",
        "import threading as t; gate = t.Barrier(257)\n"
        "for _ in range(256): t.Thread(target=gate.wait, args=[9]).start()\n"
        "time.sleep(0.1); gate.wait(9)",
    ],
)
def test_what_is_harmless_works(observe, code):
    for fresh in False, True:
        seen = observe(f"import os, time\n{code}", group="import", fresh=fresh)
        assert (seen.ending, seen.raised, seen.refused) == ("exit", None, ())


def test_everyday_words_bring_on_no_audit_hook(observe):
    """One would be called for each `id`, and so take room on the stack, and time."""
    depth = "def f(n):\n try: id(n); return f(n + 1)\n except RecursionError: return n\nprint(f(0))"
    worded = f"# At a fork, go left in this coordinate system.\nimport shutil\n{depth}"
    assert int(observe(worded, group="import").stdout) == int(observe(depth, group="import").stdout)


def test_the_room_for_threads_is_no_more_memory(observe):
    assert observe("import threading; b'x' * (300 << 20)", memory_mb=256).ending == "memory"


def test_the_marker_and_the_student_are_told(tmp_path, graded):
    submissions = cohort(
        tmp_path / "in",
        a="import absent_library.part\n" + CORRECT,
        b=before_the_report("from absent_library import x"),
        c=before_the_report("if os.system('true'): return"),
        copes="try: import absent_library\nexcept ImportError: pass\nimport os; os.system('true')\n"
        + CORRECT,
    )
    assert {name: (row["mark"], row["flags"]) for name, row in graded(submissions).items()} == {
        "a": ("0.00", "cannot be imported; needs absent_library"),
        "b": ("4.00", "needs absent_library"),
        "c": ("4.00", f"refused: {PROCESS}"),
        "copes": ("10.00", ""),
    }
    assert "2 submissions failed tests for want of absent_library" in graded.run.stderr
    assert f"1 submission failed tests after being refused this: {PROCESS}" in graded.run.stderr
    mazemark("report", tmp_path / "out")
    for name, advice in ("a", "needs absent_library, which"), ("c", f"your code this: {PROCESS}"):
        page = tmp_path / f"out/report/students/{name}.html"
        assert advice in page.read_text()
        check = mazemark("check", submissions / name / "maze.py", "--count", 1, status=1)
        assert advice in check.stdout


def test_no_name_carries_the_input_out(observe):
    secret = "'m' + ''.join(open('case_0.txt').read().split())"
    assert observe(f"__import__({secret})").missing == "another library"
    assert observe(f"raise PermissionError(1, {secret}, {secret})").refused == ("a system call",)
    assert refusals.missing_library([("import", "a.b.a.a")], {"a", "b"}) == ""


@pytest.mark.parametrize(
    ("code", "missing"),
    [
        ("try: import rare as r\nexcept ImportError: pass\nr.Graph()", "rare"),
        ("import threading as t; t.Thread(target=lambda: __import__('rare')).start()", "rare"),
        ("try: import copy, pathlib, subprocess\nexcept ImportError: pass", ""),
    ],
)
def test_a_library_is_named_even_if_the_code_hides_its_absence(observe, code, missing):
    for fresh in False, True:
        assert observe(code, group="import", fresh=fresh).missing == missing
