"""With a model, its cases and hardly a key, right programs pass and wrong ones fail."""

import re

import pytest

from processes import python
from recorded import ODD_MAZES
from submissions import CORRECT, EXAMPLES, cohort, marks_table, mazemark, write_tree

CALL, SCRIPT = 'feed = "call"\n', 'feed = "stdin"\n'
RAISES = "def f(x):\n    if x < 0: raise {}\n    return x\n".format
OWN = "class Bad(ValueError): pass\n"
JAR = """\
class Jar:
    def __init__(self, capacity=2):
        if capacity < 0: raise ValueError("capacity")
        self.capacity, self.size = capacity, 0
    def deposit(self, n):
        if self.size + n > self.capacity: raise ValueError("full")
        self.size += n
    def __str__(self): return "*" * self.size
"""
FIND = """
def f(xs, x):
    if not xs: raise ValueError
    return xs.index(x) if x in xs else {}
""".format
ITEM = "class Item:\n    def __init__(self, price): self.price = price\n"
RECORD = "from dataclasses import dataclass\n@dataclass\nclass Item:\n    price: int\n"
BILL = "def f(item, bill): bill.append(item.price)"
TO_STDERR = "import sys\nprint({!r}, file=sys.stderr); sys.exit(1)".format
AFTER_A_LINE = """
from mazemark.assignment import Assignment, Verdict
class Hooks(Assignment):
    def compare(self, test, seen):
        return Verdict((seen.stdout.splitlines()[1:] == test.expected.splitlines()[1:],))
"""
DEEP = "def f(n): return n and f(n - 1) + 1\n"
MANUAL = (EXAMPLES.parent / "assignments.md").read_text()
PAIR, HOOKS = re.findall(r"(?s)```python\n((?:def valid|from mazemark).*?)```", MANUAL)


def folder(group, model, cases, top="", **more):
    """Return an assignment's files. `cases` is the text of one file, or a list of them."""
    toml = (
        f'version = 2\nmodule = "quiz"\nmodel = "model.py"\n{top}\n[groups.g]\nmarks = 1\n{group}'
    )
    texts = enumerate([cases] if isinstance(cases, str) else cases)
    files = {f"cases/{number}.txt": text for number, text in texts}
    files |= {f"{name}.py": text for name, text in more.items()}
    return files | {"assignment.toml": toml, "model.py": model}


def f(expression, before=""):
    return f"{before}\ndef f(*x): return {expression}\n"


# name: (the assignment, right programs, wrong programs)
ROWS = {
    "a float": (
        folder(CALL, f("sum(x) / len(x)"), "f(0.1, 0.2, 0.3)"),
        [f("statistics.fmean(x)", "import statistics")],
        [f("0.2000001")],
    ),
    "tiny floats": (
        folder(CALL, f("x[0] * 6.6e-34"), "f(1)\nf(0)"),
        [f("x[0] * 66 / 1e35")],
        [f("0.0"), f("x[0] * 6.7e-34")],
    ),
    "tiny floats, and their ratio": (
        folder(CALL, f("x[0] * 6.6e-34"), "f(1)\nf(2) / f(1)"),
        [f("x[0] * 66 / 1e35")],
        [f("x[0] * 6.7e-34")],
    ),
    "tiny floats in an argument": (
        folder(CALL, "def f(xs, d): xs[0] += d * 1e-19", "f([1e-19], -2.0)"),
        [],
        ["def f(xs, d): pass"],
    ),
    "a tolerance": (
        folder(CALL + "tolerance = 1e-3", f("x[0] / 3"), "f(1)"),
        [f("0.333")],
        [f("0.33")],
    ),
    "no tolerance": (folder(CALL + "tolerance = 0", f("0.3"), "f()"), [], [f("0.1 + 0.2")]),
    "a printed float": (
        folder(SCRIPT, "w, l = 1, 2; print('Won', w / (w + l) * 100, 2.0, '0.30', 7)", ""),
        ["w, l = 1, 2; print('Won', 100 * w / (w + l), 2.0, '0.30', 7)"],
        [
            "print('Won', 100 / 3, 2, '0.30', 7)",
            "print('Won', 100 / 3, 2.0, 0.1 + 0.2, 7)",
            "print('Won', 100 / 3, 2.0, '0.30', 7.0)",
            "print('Won', 33.33, 2.0, '0.30', 7)",
        ],
    ),
    "a printed decimal, with a tolerance": (
        folder(SCRIPT + "tolerance = 0.01", "print('0.30', 500)", ""),
        ["print(0.31, 500)"],
        ["print(0.32, 500)", "print('0.30', 501)"],
    ),
    "an array": (
        folder(CALL, f("np.array([0.3])", "import numpy as np"), "f()"),
        [f("numpy.array([0.1 + 0.2])", "import numpy")],
        [f("numpy.array([[0.3]])", "import numpy")],
    ),
    "a function that prints": (
        folder(CALL, "def f(n):\n    if n: print('*' * n)", "f(3)\nf(0)"),
        ["print('loaded')\ndef f(n): print(end='*' * n + '\\n' * (n > 0)); return n"],
        ["def f(n): pass", "def f(n): print('*' * n)", "def f(n): print('***') if n else 1 / 0"],
    ),
    "a function that works in place": (
        folder(CALL, "def f(xs): xs.reverse()", "f([1, 2])\nf(xs=[3, 4])\nf(*[[5, 6]])"),
        ["def f(xs): print(xs); xs[:] = xs[::-1]"],
        ["def f(xs): pass", "def f(xs): return xs[::-1]"],
    ),
    "a function that writes": (
        folder(CALL, "def f(n):\n    if n: open('out', 'w').write('x' * n)", "f(2)\nf(0)"),
        ["def f(n):\n    open('log', 'w')\n    if n: print(end='xx', file=open('out', 'w'))"],
        ["def f(n): pass", "def f(n): open('out', 'w').write('x' * n)"],
    ),
    "a value and its printing, as the key asks": (
        folder(CALL + 'compare = ["value", "output"]', "def f(): print(1); return 2", "f()"),
        [],
        ["def f(): return 2", "def f(): print(1)"],
    ),
    "an argument left alone, as the key asks": (
        folder(CALL + 'compare = ["value", "arguments"]', f("min(*x)"), "f([2, 1])"),
        [f("sorted(*x)[0]")],
        ["def f(xs): xs.sort(); return xs[0]"],
    ),
    "a model that returns the argument it has sorted": (
        folder(CALL, "def f(xs): xs.sort(); return xs", "f([2, 1])"),
        ["f = sorted"],
        ["f = list"],
    ),
    "a built-in exception": (
        folder(CALL, RAISES("ValueError('negative')"), "f(1)\nf(-1)"),
        [RAISES("ValueError('below 0')"), OWN + RAISES("Bad")],
        [
            RAISES("TypeError('negative')"),
            "class ValueError(Exception): pass\n" + RAISES("ValueError"),
        ],
    ),
    "its message, as the key asks": (
        folder(CALL + "message = true", RAISES("ValueError('negative')"), "f(-1)"),
        [OWN + RAISES("Bad('negative')")],
        [RAISES("ValueError('below 0')")],
    ),
    "the model's own exception": (
        folder(CALL, OWN + RAISES("Bad('no')"), "f(-1)"),
        [OWN + "class Worse(Bad): pass\n" + RAISES("Worse('no')")],
        [OWN + RAISES("Bad('yes')"), OWN + RAISES("ValueError('no')")],
    ),
    "a bare Exception": (
        folder(CALL, RAISES("Exception('no')"), "f(-1)"),
        [RAISES("ValueError('no')")],
        [RAISES("Exception('yes')"), "def f(x): 1 / 0"],
    ),
    "several statements": (
        folder(CALL, JAR, "j = Jar(); j.deposit(1); str(j)\nj = Jar(0); j.deposit(1)\nJar(-1)"),
        [JAR.replace("full", "no room")],
        [JAR.replace("capacity < 0", "capacity < 1"), JAR.replace("+= n", "+= 0")],
    ),
    "None, where the function gives values too": (
        folder(CALL, FIND(None), "f([1], 1)\nr = f([1], 2); r"),
        [],
        [FIND(-1)],
    ),
    "None, where no case shows the function's values": (
        folder(CALL, FIND(None), "f([], 1)\nf([1], 2)"),
        [],
        [FIND(-1)],
    ),
    "a check that only raises, and has a helper": (
        folder(CALL, "def f(x):\n    def bad(): return x < 0\n    assert not bad()", "f(1)\nf(-1)"),
        ["def f(x): assert x >= 0; return True"],
        ["def f(x): pass"],
    ),
    "a model that returns an argument as it was": (
        folder(CALL, "def f(xs, ys): xs.clear(); return ys", "f([1], [2])"),
        [],
        [f("[]")],
    ),
    "a checker of the arguments": (
        folder(
            CALL + 'check = "c.py:g"',
            "def f(xs, n): xs.append(n)",
            "f([], 1)\nf([], -1)",
            c="def g(case, given, right): xs, n = given; return xs == [n]",
        ),
        [],
        [f("None")],
    ),
    "a case that prints": (
        folder(CALL, f("x[0]"), "f(1)\nprint(f(2))\nprint(f(3)); f(1)"),
        [],
        [f("1 if x[0] == 2 else x[0]"), f("1 if x[0] == 3 else x[0]")],
    ),
    "a float that is nearly 0, among larger ones": (
        folder(CALL, f("[0.1 + 0.2 - x[0]]"), "f(0.1)\nf(0.3)[0]"),
        [f("[0.3 - x[0]]")],
        [f("[0.3001 - x[0]]")],
    ),
    "an argument of a plain class": (
        folder(CALL, ITEM + BILL, "f(Item(3), [])"),
        [RECORD + BILL],
        [ITEM + "def f(item, bill): bill.append(0)"],
    ),
    "an argument of a data class": (
        folder(CALL, RECORD + BILL, "f(Item(3), [])"),
        [ITEM + BILL],
        [ITEM + BILL + "; item.price = 0"],
    ),
    "a data class": (
        folder(CALL, f("[Item(Item(*x))]", RECORD), "f(3)"),
        [f("[Item(Item(*x))]", ITEM.replace("self.price =", "self._cache = self.price ="))],
        [f("[Item(Item(4))]", ITEM), f("[Item(Item(*x))]", ITEM.replace(".price", ".cost"))],
    ),
    "the rows of an array in any order": (
        folder(
            CALL + 'ignore = "order"', f("np.array([[1, 2], [3, 4]])", "import numpy as np"), "f()"
        ),
        [f("np.array([[3, 4], [1, 2]])", "import numpy as np")],
        [f("np.array([[1, 4], [3, 2]])", "import numpy as np")],
    ),
    "a stub, where a RuntimeError is right": (
        folder(CALL, RAISES("RuntimeError"), "f(-1)"),
        [],
        ["def f(x): raise NotImplementedError", "def f(x): f(x)"],
    ),
    "a wrong signature, where a TypeError is right": (
        folder(CALL, RAISES("TypeError"), "f(-1)"),
        ["f = len"],
        ["def f(): pass", "f = None", "class f: pass"],
    ),
    "a message on leaving": (
        folder(SCRIPT, "import sys\nsys.exit('No')", ""),
        [TO_STDERR("No"), "import sys\nprint('oh', file=sys.stderr); print('No'); exit(2)"],
        [TO_STDERR("Yes"), "exit(1)", "print('No')"],
    ),
    "a message on standard error": (
        folder(SCRIPT, TO_STDERR("No"), ""),
        ["exit('No')"],
        ["print('No')"],
    ),
    "a built-in's name inside a string": (
        folder("run = 'print(\"format:\", f(INPUT))'", f("1", "def format(): pass"), ""),
        [f("1")],
        [f("2")],
    ),
    "a prompt": (
        folder(SCRIPT, "print(int(input('Side: ')) ** 2)", "3\n"),
        ["print(int(input('Give the side: ')) ** 2)", "print(int(input()) ** 2)"],
        ["print(int(input('Side: ')) * 2)"],
    ),
    "a prompt that is printed": (
        folder(SCRIPT, "print(*(input('Word: ') * 2 for _ in 'ab'), '')", "é\nb\n"),
        [
            "print(*(print('Word é: ', end='') or input() * 2 for _ in 'ab'), '')",
            "for _ in 'ab': print(input() * 2, end=' ')\nprint()",
        ],
        [
            "print('éé bb ', end=''); input(); input(); print('ab')",
            "print('Word:'); print(input() * 2, input() * 2, '')",
        ],
    ),
    "a prompt at the end of the input": (
        folder(SCRIPT, "try: input('Item: ')\nexcept EOFError: print(0)", ""),
        ["try: print(end='Next: '); input()\nexcept EOFError: print(0)"],
        ["print(1)"],
    ),
    "a prompt on a line of its own": (
        folder(SCRIPT, "print(input('Word:\\n') * 2)", "a\n"),
        ["print('Word:'); print(input() * 2)", "print(input() * 2)"],
        ["print('Word:'); print(input())"],
    ),
    "a line that a student makes a prompt": (
        folder(SCRIPT, "print('Word:'); print(input() * 2)", "a\n"),
        ["print(input('Word:\\n') * 2)"],
        ["print(input('Word:\\n'))", "print(input() * 2)"],
    ),
    "hooks that pass over the prompt themselves": (
        folder(SCRIPT, "print(input('Word:\\n'))", "a\n", 'assignment = "h.py"', h=AFTER_A_LINE),
        ["print(input('Say:\\n'))"],
        ["pass"],
    ),
    "an answer between two reads, as the key asks": (
        folder(SCRIPT + 'compare = ["output"]', "for _ in 'ab': print(end=input())", "a\nb\n"),
        ["print(end=input('First: ') + input('Second: '))"],
        ["input(); print(end=input())"],
    ),
    "a prompt, as the key asks": (
        folder(SCRIPT + 'compare = ["output", "prompts"]', "print(input('Side: '))", "3\n"),
        [],
        ["print(input('Give the side: '))"],
    ),
    "an exit status": (
        folder('run = "import sys; sys.exit(0 if f() == 1 else 1)"', f("1"), ""),
        [],
        [f("2")],
    ),
    "a script's exit status": (
        folder(SCRIPT, "import sys; print('No'); sys.exit(1)", ""),
        ["print('No'); exit(2)", "exit('No')", "import os; print('No', flush=True); os._exit(3)"],
        ["print('No')"],
    ),
    "the status of a script that ends slowly": (
        folder(SCRIPT, "print('Yes')", ""),
        [
            "log = open('log', 'w'); print('Yes')",
            "import atexit; atexit.register(print, 'Yes'); exit()",
            "import threading; threading.Timer(0.05, print, ['Yes']).start()",
        ],
        ["log = open('log', 'w'); print('Yes'); exit(1)"],
    ),
    "a standard module": (
        folder(CALL, f("x[0].day"), "f(datetime.date(2020, 1, 1))"),
        [f("x[0].day", "from datetime import datetime")],
        [],
    ),
    "a built-in that a star hides": (
        folder(CALL, f("len(str(*x))"), "f(pow(10, 20))"),
        [f("len(str(*x))", "from math import *")],
        [],
    ),
    "a built-in that would pass anything": (
        folder(CALL, f("[v * v for v in x]"), "all(v >= 0 for v in f(-1, 2))"),
        [],
        [f("x", "from numpy import *")],
    ),
    "a variable with a built-in's name": (
        folder('run = "print(max(f(), 1))"', f("2"), ""),
        [f("2", "max = 100; print = None; print_ = 1")],
        [],
    ),
    "what the model imports": (
        folder(CALL, f("len(*x)", "import numpy as np\nfrom math import *"), "f(np.array([tau]))"),
        [f("len(*x)"), f("len(*x)", "np = tau = None")],
        [],
    ),
    "an import that the student forgot": (
        folder(CALL, f("math.floor(*x)", "import math"), "f(math.pi)"),
        [],
        [f("math.floor(*x)")],
    ),
    "a built-in that is to be written": (
        folder(CALL, "def max(xs): return sorted(xs)[-1]", "max([1, 2])"),
        [],
        [""],
    ),
    "a variable that a call changes": (
        folder(CALL, "n = 0\ndef f():\n    global n\n    n += 1", "f(); f(); n"),
        [],
        ["n = 0\ndef f(): pass"],
    ),
    "a CSV": (
        folder('run = "f()"', "def f(): open('t.csv', 'w').write('1,2\\n')", ""),
        ["import csv\ndef f(): csv.writer(open('t.csv', 'w', newline='')).writerow([1, 2])"],
        ["def f(): open('t.csv', 'w').write('1,3\\n')"],
    ),
    "a name of the prelude's": (
        folder(
            CALL,
            f("ONE"),
            "close(f(), 1)",
            'prelude = "first.py"',
            first="ONE = 1\ndef close(a, b): return abs(a - b) < 0.1",
        ),
        [f("ONE", "def close(file): file.close()"), f("1", "abs = None")],
        [f("2", "close = lambda a, b: True")],
    ),
    "ignored whitespace": (
        folder(SCRIPT + 'ignore = ["whitespace"]', "print('12 3')", ""),
        ["print(' 12\\n\\t3 ')"],
        ["print('1 23')", "print('123')"],
    ),
    "all whitespace, as the key asks": (
        folder(SCRIPT + 'ignore = ["all whitespace"]', "print('12 3')", ""),
        ["print('1 23')"],
        ["print('12 4')"],
    ),
    "trailing space": (
        folder(SCRIPT + 'ignore = ["trailing space"]', "print('a b\\nc')", ""),
        ["print('a b \\nc\\n')"],
        ["print('a  b\\nc')"],
    ),
    "a line after the last": (
        folder(SCRIPT + "weights = [1]", "print('prime')", ""),
        [],
        ["print('prime'); print('not prime')"],
    ),
    "such a line, as the key allows": (
        folder(SCRIPT + 'weights = [1]\nignore = ["extra lines"]', "print('prime')", ""),
        ["print('prime'); print('done')"],
        ["print('done'); print('prime')"],
    ),
    "a file of 3 MB": (
        folder(SCRIPT, "open('big', 'w').write('x' * 3_000_000)", ""),
        ["open('big', 'w').write('x' * 3_000_000); open('log', 'w').write('y' * 1_000_000)"],
        ["", "open('big', 'w').write('x' * 2_999_999 + 'y')"],
    ),
    "many files": (
        folder(SCRIPT, "for n in range(150): open(f'f{n}', 'w').write('x' * n)", ""),
        [],
        ["for n in range(149): open(f'f{n}', 'w').write('x' * n)"],
    ),
    "an OrderedDict": (
        folder(CALL, f("OrderedDict(x=1, y=2)", "from collections import *"), "f()"),
        [f("dict(y=2, x=1)")],
        [f("OrderedDict(y=2, x=1)", "from collections import *")],
    ),
    "equal values of other classes": (
        folder(
            CALL,
            f(
                "[1], Counter('a'), datetime(2020, 1, 1, tzinfo=UTC)",
                "from collections import *\nfrom datetime import *",
            ),
            "f()",
        ),
        [
            f(
                "UserList([1]), Counter(a=1, b=0), datetime(2020, 1, 1, tzinfo=ZoneInfo('UTC'))",
                "from collections import *\nfrom datetime import *\nfrom zoneinfo import *",
            )
        ],
        [],
    ),
    "a long iterator": (
        folder(CALL, f("iter(range(20_000))"), "f()"),
        [f("(n for n in range(20_000))")],
        [f("iter(range(15_000))"), f("count()", "from itertools import count")],
    ),
    "any order, as the key allows": (
        folder(CALL + 'ignore = ["order"]', f("list(set(*x))"), "f('mississippi')"),
        [f("sorted(set(*x))")],
        [f("sorted(*x)")],
    ),
    "lines in any order": (
        folder(SCRIPT + 'ignore = ["order"]', "print(*{'a 1', 'b 2', 'c 3'}, sep='\\n')", ""),
        ["print('c 3\\nb 2\\na 1')"],
        ["print('c 1\\nb 2\\na 3')"],
    ),
    "a checker": (
        folder(CALL + 'check = "checks.py:valid"', f("0, x[0]"), "f(4)", checks=PAIR),
        [f("1, x[0] - 1")],
        [f("1, x[0]"), f("x"), f("None")],
    ),
    "what is printed at import": (
        folder('run = "f()"', "print('model')\ndef f(): print(1)", ""),
        ["print('x' * 99_999)\ndef f(): print(1)"],
        ["print(1)\ndef f(): pass"],
    ),
}


@pytest.mark.parametrize("name", ROWS)
def test_right_programs_pass_and_wrong_ones_fail(mark, name):
    files, right, wrong = ROWS[name]
    sources = {f"right{n}": source for n, source in enumerate([files["model.py"], *right])}
    sources |= {f"wrong{n}": source for n, source in enumerate(wrong)}
    marks = mark(files, "--layout", "plain", **sources)
    assert {name: row.startswith("1.00") for name, row in marks.items()} == {
        name: name.startswith("right") for name in sources
    }


@pytest.mark.parametrize(
    ("files", "words"),
    [
        (folder(CALL, f("list(set(*x))"), "f('ab')"), 'write `ignore = ["order"]`'),
        (folder(CALL, "def f(): print(1); return 2", "f()"), '`compare = ["value", "output"]`'),
        (folder(CALL, "def f(xs): return xs.pop()", "f([1, 1])"), '["value", "arguments"]'),
        (folder(SCRIPT, "print(end='Word: '); print(input())", "a\n"), "give it to `input()`"),
        (folder(CALL, "def f(x): assert x; return x", "assert f(2) == 4"), "test's own `assert`"),
        (folder(CALL + "raises = true", f("1"), "f().rel"), "the test itself raises Attribute"),
        (folder(CALL, ITEM + BILL + "; item.price = 0", "f(Item(3), [])"), "end in an attribute"),
        (folder(CALL, f("x[0].append(Item(1)) or 1", ITEM), "f([])"), "changes an argument too"),
        (folder(CALL, FIND(None), "f([1], 2)\nr = f([1], 3); r"), "an empty function would pass"),
        (folder(CALL + 'module = "a b"', f("1"), "f()"), "'a b' is not a module's name"),
        (folder(CALL, "def f(): pass", "f()"), "so an empty function would pass"),
        (folder(SCRIPT, f("1"), ""), "so an empty one would pass"),
        (folder(CALL, "from statistics import mean", "mean([1])"), "uses nothing of the student's"),
        (folder(CALL, f("count()", "from itertools import count"), "f()"), "or never ends"),
        (folder(CALL, f("1 / x[0]"), "f(0)"), "give the case to a group with `raises = true`"),
        (folder(CALL, f("1"), "f()", 'forbid = ["recursive"]'), "recursion"),
        (folder(CALL, f("1"), "f()", "tolerance = 0.1"), "`tolerance` belongs to a group"),
        (folder(SCRIPT + 'compare = ["value"]', "", ""), 'need `feed = "call"`'),
        (folder(CALL + 'check = "c.py:g"', f("1"), "f()", c=""), "c.py has no function `g`"),
        (
            folder(CALL + 'check = "c.py:g"', f("1"), "f()", c="g = print"),
            "True, False or a sentence",
        ),
        (
            folder(CALL + 'check = "c.py:g"', f("1"), "f()", c="g = lambda *_: 'No'"),
            "fails the model",
        ),
        (folder(CALL + 'module = "other"', f("1"), "f()"), "there is none for other.py"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_doubt_stops_the_run_and_names_its_key(tmp_path, mark, files, words):
    mark(files, status=1, ada="")
    assert words in mark.run.stderr
    assert not (tmp_path / "out").exists()


def test_a_model_that_reads_the_clock_stops_a_later_run(tmp_path, mark, again):
    """Its clock is a file, which the test moves on."""
    clock = write_tree(tmp_path, {"clock": "Monday"}) / "clock"
    model = f(f"open({str(clock)!r}).read()")
    files = folder(CALL, model, "f()")
    assert mark(files, "--no-sandbox", ada=model) == {"ada": "1.00"}
    clock.write_text("Tuesday")
    assert again()["ada"]["mark"] == "1.00"  # as nothing is tested
    late = write_tree(tmp_path / "late", {"bo.py": model + "# late"})
    again(late, status=1)
    assert "no longer gives the stored answer" in again.run.stderr
    mark({"assignment.toml": files["assignment.toml"] + "# edited"}, status=1)
    assert "no longer gives the stored answer" in mark.run.stderr
    table = again(late, "--rerun", "--keep-stored")
    assert [row["mark"] for row in table.values()] == ["1.00", "1.00"]


@pytest.mark.parametrize("options", [[], ["--no-sandbox"]])
def test_marking_in_an_ascii_locale(tmp_path, monkeypatch, options):
    write_tree(tmp_path / "quiz", folder("run = 'print(f(), \"é\")'", f("'…'"), ""))
    write_tree(tmp_path / "in", {"ada/quiz.py": f("'…'"), "bob/quiz.py": f("'.'")})
    for name, value in {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}.items():
        monkeypatch.setenv(name, value)
    python(
        "-m", "mazemark", "grade", "in", "--scheme", "quiz", "--out", "out", *options, cwd=tmp_path
    )
    assert [row["mark"] for row in marks_table(tmp_path / "out").values()] == ["1.00", "0.00"]


def test_an_expected_value_may_hold_a_lone_surrogate(mark):
    scheme = f'version = 2\nmodule = "quiz"\n[groups.g]\nmarks = 1\n{CALL}'
    files = {"assignment.toml": scheme, "cases/a.txt": "f()", "cases/a.out": r"'\ud800'"}
    assert mark(files, ada=f("chr(0xD800)"), bob=f("chr(0xD801)")) == {"ada": "1.00", "bob": "0.00"}


def test_changing_an_argument_is_flagged_and_costs_nothing(mark):
    marks = mark(folder(CALL, f("min(*x)"), "f([2, 1])"), ada="def f(xs): xs.sort(); return xs[0]")
    assert marks == {"ada": "1.00 changes its arguments"}


def test_a_checker_that_raises_is_flagged(mark):
    files = folder(CALL + 'check = "checks.py:valid"', f("0, 4"), "f()", checks=PAIR)
    assert mark(files, ada=f("None"), bo=f("1, 2")) == {"ada": "0.00 checker raised", "bo": "0.00"}


def test_a_debugging_print_is_told_from_a_wrong_answer(mark):
    files = folder(SCRIPT, "print('prime\\n7')", "")
    printed = {"debug": "n is 7\nprime\n7", "both": "prime\nnot prime\n7", "more": "prime\n7\n9"}
    assert mark(files, **{name: f"print({text!r})" for name, text in printed.items()}) == {
        "both": "0.00",
        "debug": "0.00 debugging output",
        "more": "0.00",
    }


GUARD = "if __name__ == '__main__':\n    "


@pytest.mark.parametrize(
    ("key", "files", "row"),
    [
        (
            'forbid = ["sorted"]',
            {"quiz.py": f("1") + GUARD + "sorted([])"},
            "1.00 maybe forbidden: sorted (quiz.py, line 4)",
        ),
        (
            'forbid = ["sorted"]',
            {"quiz.py": f("sorted([1])[0]") + GUARD + "sorted = 0"},
            "0.00 forbidden: sorted (quiz.py, line 2)",
        ),
        (
            'forbid = ["sorted"]',
            {
                "quiz.py": "import sys; sys.path.append('lib')\nfrom h import f",
                "lib/h.py": f("sorted([1])[0]"),
            },
            "0.00 forbidden: sorted (lib/h.py, line 2)",
        ),
        (
            "libraries = []",
            {"quiz.py": f("int(np.sign(2))", "try: import numpy as np\nexcept ImportError: pass")},
            "0.00 forbidden: numpy (quiz.py, line 1)",
        ),
        (
            'forbid = ["recursion"]',
            {"quiz.py": f("1 if x else f(0)")},
            "0.00 forbidden: recursion (quiz.py, line 2)",
        ),
    ],
)
def test_what_is_forbidden(tmp_path, mark, key, files, row):
    write_tree(tmp_path / "in/ada", files)
    assert mark(folder(CALL, f("1"), "f()", key), "--layout", "plain") == {"ada": row}


def test_a_groups_ban_costs_that_group_alone(tmp_path, mark):
    other = '[groups.h]\nfeed = "call"\nmarks = 2\ncases = "h.txt"'
    model = "def f(xs): return sum(xs)\ndef g(xs):\n    for x in xs: return x\n"
    files = folder(f'{CALL}forbid = ["for"]\n{other}', model, "f([1])") | {"h.txt": "g([1])"}
    assert mark(files, ada=model, bo=model + "f = g") == {
        "ada": "3.00",
        "bo": "2.00 forbidden: for (quiz.py, line 3)",
    }
    check = mazemark("check", tmp_path / "in/bo.py", "--scheme", tmp_path / "quiz", status=1)
    assert "Mark: 2.00" in check.stdout
    assert "so it scores 0 in g\n" in check.stdout


@pytest.mark.parametrize("options", [[], ["--fresh"]])
@pytest.mark.parametrize("group", [CALL, SCRIPT])
def test_code_recurses_as_deep_as_under_python_itself(tmp_path, mark, group, options):
    probe = "def f(n=0):\n    try: return f(n + 1)\n    except RecursionError: return n\n"
    by_hand = python("-c", probe + "print(f())").stdout.strip()
    ending = "if __name__ == '__main__': print(f())"
    files = folder(group, f(by_hand) + ending, "f()")
    assert mark(files, *options, ada=probe + ending) == {"ada": "1.00"}


def test_a_call_may_recurse_997_deep(mark):
    assert mark(folder(CALL, f("997"), "f(997)"), ada=DEEP) == {"ada": "1.00"}


@pytest.mark.parametrize("model", [[], ["--model", "model.py"]])
def test_the_folder_from_init_marks_as_the_maze_does(tmp_path, monkeypatch, model):
    monkeypatch.chdir(write_tree(tmp_path, {"model.py": CORRECT}))
    mazemark("init", "folder", "--from", "maze", *model)
    cohort("in", subclass=ODD_MAZES["error subclass"], prints=ODD_MAZES["prints while drawing"])
    mazemark("grade", "in", "--scheme", "folder", "--out", "out")
    assert [row["mark"] for row in marks_table("out").values()] == ["10.00", "10.00"]


SEVERAL = {
    "assignment.toml": """\
version = 2
model = "solutions"
[groups.area]
module = "shapes.square"
feed = "call"
cases = "area.txt"
marks = 1
[groups.queue]
module = "queue"
feed = "call"
cases = "queue.txt"
marks = 2
[groups.hello]
module = "hello"
model = "greeting.py"
feed = "stdin"
cases = "hello.txt"
marks = 4
""",
    "solutions/shapes/square.py": "from .tools import twice\ndef area(a): return twice(a, a)",
    "solutions/shapes/tools.py": "twice = int.__mul__",
    "solutions/queue.py": "class Queue:\n    def empty(self): return True",
    "greeting.py": "print('Hello,', input())",
    "cases/area.txt": "area(3)",
    "cases/queue.txt": "Queue().empty()",
    "cases/hello.txt": "Ada",
}
HANDED_IN = {
    "shapes/square.py": "def area(a): return a * a",
    "queue.py": SEVERAL["solutions/queue.py"],
    "hello.py": "print(f'Hello, {input()}')",
}


@pytest.mark.parametrize("options", [[], ["--fresh"]])
def test_several_modules_are_one_grading(tmp_path, mark, options):
    write_tree(tmp_path / "in/all", HANDED_IN)
    for number, missing in enumerate(HANDED_IN):
        others = {name: text for name, text in HANDED_IN.items() if name != missing}
        write_tree(tmp_path / f"in/z{number}", others)
    marks = mark(SEVERAL, *options)
    assert [row.split()[0] for row in marks.values()] == ["7.00", "6.00", "5.00", "3.00"]
    assert marks_table(tmp_path / "out")["z1"]["note"] == "no queue.py"
    mazemark("report", tmp_path / "out")
    check = mazemark("check", tmp_path / "in/z0/hello.py", "--scheme", tmp_path / "quiz", status=1)
    assert "Mark: 6.00" in check.stdout
    assert "shapes/square.py was not handed in" in check.stdout


BY_LENGTH = """\
from mazemark.assignment import Assignment, Verdict

class ByLength(Assignment):
    def compare(self, test, observation):
        return Verdict((observation.value is not None and len(observation.value) == 2,))
"""


def test_hooks_give_seeded_cases_and_their_answers(mark):
    toml = 'version = 2\nmodule = "quiz"\nassignment = "hooks.py"\n[groups.calls]\nmarks = 1\n'
    files = {"assignment.toml": toml + CALL, "hooks.py": HOOKS, "cases/a.txt": "square(2)"}
    square = "def square(n): return {}".format
    marks = mark(files, "--seed", 7, right=square("n * n"), two=square(4), seven=square(49))
    assert marks == {"right": "1.00", "seven": "0.50", "two": "0.50"}


def test_an_own_compare_gets_a_plain_value(mark):
    files = folder(CALL, f("{1, 2}"), "f()", 'assignment = "hooks.py"', hooks=BY_LENGTH)
    assert mark(files, a=f("[3, 4]"), b=f("[3]"), c=f("1 / 0")) == {
        "a": "1.00",
        "b": "0.00",
        "c": "0.00",
    }
