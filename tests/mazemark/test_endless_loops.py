"""A loop is cut short only if it is proved never to end."""

import subprocess
import sys
from dataclasses import replace
from random import Random

import pytest

from mazemark._core.endless import Pace, with_proofs
from mazemark._core.runs import Command, Limits, Observation, Setup, Trial
from mazemark._sandbox.runners import hosted
from notebooks import notebook
from submissions import mazemark, write_tree

TRACED = Command("main()", traced_after=0.004)
SETUP = Setup("work", "input.txt", {"test": TRACED}, Limits(), confined=True)


def proved_line(source, stdin=""):
    with hosted(SETUP, {"work.py": source.encode()}) as run:
        seen = run(Trial("", stdin, replace(TRACED, feed="stdin")), 5)
    return seen.loop and seen.loop[1]


def program(start, condition, body="pass", place="function"):
    """`start` runs at the top. The loop runs in a function, under a `for`, or at the top too."""
    head = {"function": "def main():", "for": "def main():\n for _ in 1, 2:", "top": "if True:"}
    loop = f"while {condition}:\n    " + body.replace("\n", "\n    ")
    return f"{start}\n{head[place]}\n  {loop}\n"


CLASS = "class C:\n def __init__(self): self.n = 0\n"
TICK = " c[0] += 1; return c[0] < N\n"
# In each, the loop's own variables stay as they are, and it ends after `N` turns or some seconds.
ENDING = {
    "a global": ("n = 0\ndef go():\n global n; n += 1; return n < N", "go()"),
    "a list's iterator": ("it = iter([1] * N)", "next(it, 0)"),
    "a bound method": ("go = iter([1] * N + [0]).__next__", "go()"),
    "a generator": ("it = (1 for _ in range(N))", "next(it, 0)"),
    "an iterator in a for": ("it = iter([1] * N)", "True", "for _ in it: break\nelse: break"),
    "an iterator in a test": ("it = iter([1] * N)", "1 in it"),
    "an attribute": (CLASS + "o = C()", "o.n < N", "o.n += 1"),
    "a slot": (CLASS + " __slots__ = 'n',\no = C()", "o.n < N", "o.n += 1"),
    "a class's attribute": ("class C: n = 0\no = C()", "o.n < N", "type(o).n += 1"),
    "a property": ("c = [0]\nclass C:\n @property\n def go(self):" + TICK + "o = C()", "o.go"),
    "a special method": ("class C:\n def __bool__(self, c=[0]):" + TICK + "o = C()", "o"),
    "a special method in C": ("class C: __len__ = iter([1] * N + [0]).__next__\no = C()", "o"),
    "a list's subclass": ("class C(list): pass\no = C([0])", "o[0] < N", "o[0] += 1"),
    "an object's dictionary": (CLASS + "o = C()", "o.__dict__['n'] < N", "o.__dict__['n'] += 1"),
    "getattr": (CLASS + "o = C()", "getattr(o, 'n') < N", "setattr(o, 'n', getattr(o, 'n') + 1)"),
    "a module's hook": (
        "import math\ndef go(_, c=[0]):" + TICK + "math.__getattr__ = go",
        "math.a",
    ),
    "a format": (
        "class C:\n @property\n def a(_, c=[0]):" + TICK + "o = C()",
        "'{0.a}'.format(o) == 'True'",
    ),
    "a codec's handler": (
        "import codecs\ndef go(_, c=[0]): c[0] += 1; return 'a' * (c[0] < N), 1\n"
        "codecs.register_error('go', go)",
        "chr(999).encode('ascii', 'go')",
    ),
    "a closure": ("def make(c):\n def go():" + TICK + " return go\ngo = make([0])", "go()"),
    "a default": ("def go(*, c=[0]):" + TICK, "go()"),
    "a function's attribute": ("def f(): pass\nf.n = 0", "f.n < N", "f.n += 1"),
    "a module's attribute": ("import math\nmath.n = 0", "math.n < N", "math.n += 1"),
    "a built-in name": ("import builtins as b\nb.n = 0", "n < N", "b.n += 1"),
    "nested containers": ("d = {0: ([0],)}", "d[0][0][0] < N", "d[0][0][0] += 1"),
    "a deque": (
        "import collections\nq = collections.deque([0] * 99 + [1])\nc = [0]",
        "c[0] < N / 99",
        "q.rotate(); c[0] += q[0]",
    ),
    "a bytearray": ("b = bytearray(N)", "b", "b.pop()"),
    "an array": ("import array\na = array.array('i', [0])", "a[0] < N", "a[0] += 1"),
    "a float": ("x = [1.0]", "x[0] < 1 + N * 1e-15", "x[0] += 1e-15"),
    "a set's order": (
        "s = set(range(50))\nc = [0] + [1] * (N // 50)",
        "(n := s.pop()) < 49 or c.pop()",
        "s.add(n)",
    ),
    "globals()": ("n = 0", "globals()['n'] < N", "globals()['n'] += 1"),
    "exec": ("n = [0]\nstep = compile('n[0] += 1', '', 'exec')", "n[0] < N", "exec(step)"),
    "an import": (
        "import math\nmath.n = 0",
        "True",
        "import math as m\nm.n += 1\nif m.n > N: break\ndel m",
    ),
    "the clock": ("import time\nend = time.time() + 0.1", "time.time() < end"),
    "the date": (
        "from datetime import *\nend = datetime.now() + timedelta(0, 0.1)",
        "datetime.now() < end",
    ),
    "the clock through map": (
        "import time\nend = time.time() + 0.1\nit = iter(time.time, 0)",
        "min(map(next, [it])) < end",
    ),
    "randomness": ("import random\nrandom.seed(1)", "random.random() > 1 / N"),
    "the system's randomness": ("from os import urandom", "urandom(2) != b'aa'"),
    "input": ("", "input()"),
    "a file": ("import sys\nf = sys.stdin", "f.readline().strip()"),
    "a printed count": (
        "import sys\nc = [0]\nclass W:\n def write(self, _): c[0] += 1; assert c[0] < N\n"
        "sys.stdout = W()",
        "True",
        "print()",
    ),
    "a buffer of prints": (
        "import io, sys\nclass W(io.RawIOBase):\n writable = lambda _: True\n write = None\n"
        "sys.stdout = io.TextIOWrapper(io.BufferedWriter(W(), N))",
        "True",
        "print()",
    ),
    "a compiled write": (
        CLASS + "o = C()\no.write = ([''] * (N // 9)).remove",
        "True",
        "print(end='', file=o)",
    ),
    "a compiled keys": (CLASS + "o = C()\no.keys = ([()] * N).pop", "not dict(o)"),
    "a thread": ("import threading\nc = [1]\nthreading.Timer(0.1, c.clear).start()", "c"),
    "an alarm": (
        "import signal\nc = [1]\nsignal.signal(14, lambda *_: c.clear())\nsignal.setitimer(0, 0.1)",
        "c",
    ),
    "an alarm by CPU time": (
        "import signal\nc = [1]\nsignal.signal(26, lambda *_: c.clear())\nsignal.setitimer(1, 0.1)",
        "c",
    ),
    "a finaliser": ("c = [0]\nclass C:\n def __del__(self): c[0] += 1", "c[0] < N", "C()"),
    "a cache": ("import functools\nc = [0]\n@functools.lru_cache(0)\ndef go():" + TICK, "go()"),
    "NumPy": ("import numpy\na = numpy.zeros(1)", "a[0] < N", "a[0] += 1"),
}


@pytest.mark.parametrize("state", ENDING)
def test_a_long_loop_that_ends_is_never_cut_short(state):
    random, (start, condition, *body) = Random(state), ENDING[state]
    turns, place = random.randint(150_000, 300_000), random.choice(["function", "for", "top"])
    body = [*body, random.choice(["flip[0] = not flip[0]", "pass"])]
    source = program(f"N, flip = {turns}, [0]\n{start}", condition, "\n".join(body), place)
    assert proved_line(source, stdin="1\n" * turns + "\n\n") is None


@pytest.mark.parametrize(
    "loops",
    [
        "for _ in [0] * 900_000:\n  i = 2\n  while i: i -= 1",
        "for _ in [0] * 900_000:\n  while True: break",
        "while True:\n  for _ in [0] * 900_000: pass\n  break",
        "[0 for _ in [0] * 3_000_000]",
        "for _ in [0] * 3_000_000: pass",
        "for _ in [0] * 3_000_000:\n  continue",
        "[\n0\nfor _ in [0] * 3_000_000\nif not _]",
    ],
)
def test_a_for_loop_has_state_that_no_variable_shows(loops):
    assert proved_line(f"def main():\n {loops}") is None


@pytest.mark.parametrize("place", ["function", "for", "top"])
@pytest.mark.parametrize(
    ("start", "condition", "body"),
    [
        ("", "True", "pass"),
        ("xs = [3, 1]", "len(xs) > 0", "sorted(xs)[1:]"),
        ("c = [0]", "c[0] != 0.5", "c[0] = (c[0] + 1) % 7"),
        ("xs = [1, 2]", "xs", "for x in xs:\n if x in {3}: xs.remove(x)"),
        ("xs = [1, 2]", "any(x for x in xs)", "i = 0\nwhile i < 2: i += 1"),
        (CLASS + " def go(self): return self.n < 1\no = C()", "o.go()", "o.n = 0"),
        ("import math, time\ndef half(n): return math.ceil(n / 2)", "half(1)", "pass"),
        ("", "True", "try: int('a'); break\nexcept ValueError: continue"),
    ],
)
def test_an_endless_loop_is_proved_at_its_line(start, condition, body, place):
    source = program(start, condition, body, place)
    assert proved_line(source) == source.partition("while")[0].count("\n") + 1


LOOPS = "def double(n):\n    while n > 1:\n        n + 1\n    return 2 * n\n"
CALLS = {
    "assignment.toml": 'version = 2\nmodule = "bank"\nmodel = "model.py"\n'
    'generator = "make.py"\n[groups.calls]\nfeed = "call"\nmarks = 6',
    "model.py": "def double(n): return 2 * n",
    "make.py": "def generate(random, size): return f'double({random.randint(0, size)})'",
    "cases/public/a.txt": "double(9)\ndouble(8)\ndouble(7)\ndouble(6)\ndouble(1)",
    "cases/b.txt": "double(7001)",
}
SUITE = {
    "assignment.toml": 'version = 2\nmodule = "bank"\n[groups.a]\ntests = "public/test_bank.py"',
    "public/test_bank.py": "import pytest\nfrom bank import double\n"
    "@pytest.mark.parametrize('n', [9, 8, 7, 6, 1, 5])\ndef test_a(n): assert double(n) == 2 * n",
}


@pytest.mark.parametrize("files", [CALLS, SUITE], ids=["calls", "suite"])
def test_a_proved_loop_fails_keeps_its_line_and_makes_no_mark_provisional(course, files):
    students = {"ann": LOOPS, "bo": {"bank.ipynb": notebook("x = 1", LOOPS)}}
    assert course.has(files).grade(**students) == {"ann": "1 time-out", "bo": "1 time-out"}
    assert "Endless loop in bank.py, line 2" in course.page("ann")
    assert "Endless loop in bank.ipynb, cell 2, line 2" in course.page("bo")
    kit = course.root / "check.pyz"
    mazemark("kit", "--scheme", course.scheme, "--out", kit)
    folder = write_tree(course.root / "mine", {"bank.py": LOOPS})
    run = subprocess.run([sys.executable, kit], cwd=folder, capture_output=True, text=True)
    assert "✗ endless loop in bank.py, line 2" in run.stdout


def test_the_hunt_and_the_rescue_meet_proved_loops(course):
    said = course.has(CALLS).check(LOOPS)
    assert "✗ endless loop in bank.py, line 2" in said
    assert "double(2)" in said
    said = course.check(LOOPS.replace("(n):", "(n)"))
    assert "With this change, the mark would be 1.00" in said


def test_a_loop_in_the_lecturers_test_is_not_blamed_on_the_student(course):
    tests = "from bank import double\ndef test_a():\n    while double(1): pass"
    course.has({"test_bank.py": tests})
    assert course.grade("--timeout", "1", ann=LOOPS) == {"ann": "0 time-out"}
    assert "ndless loop" not in course.page("ann")


@pytest.mark.parametrize(
    ("source", "is_patient", "extra"),
    [(LOOPS, False, 2), (LOOPS, True, 0), ("# wait a while", False, 0)],
)
def test_slow_code_is_stopped_in_vain_at_most_once(source, is_patient, extra):
    limits = []

    def run(trial, seconds, *, fresh):
        limits.append(seconds)
        return Observation("exit" if seconds == 30 else "time")

    proving = with_proofs(SETUP, {"work.py": source.encode()}, run, Pace(is_patient=is_patient))
    assert {proving(Trial("test", ""), 30, fresh=False).ending for _ in range(5)} == {"exit"}
    assert len(limits) == 5 + extra


def test_slow_code_that_ends_gets_its_marks_and_sees_no_tracing(course):
    slow = (
        "import signal, sys, time\ndef double(n):\n"
        "    while n == 8 and time.process_time() < 0.6: pass\n"
        "    return 2 * n + bool(sys.gettrace() or signal.getsignal(26))"
    )
    assert course.has(CALLS).grade(ann=slow) == {"ann": "6"}
