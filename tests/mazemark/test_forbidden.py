import dis
import types

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mazemark._core.forbidden import Breach, breaches

FORBID = ["sorted", "sort", "numpy", "math.gcd", "max", "count", "set", "os.path"]


def found(code, forbid=FORBID, libraries=None, provided=(), **others):
    files = {f"{name.replace('__', '/', 1)}.py": text.encode() for name, text in others.items()}
    return breaches({"quiz.py": code.encode(), **files}, "quiz", forbid, libraries, provided)


@pytest.mark.parametrize(
    ("code", "name", "line"),
    [
        ("x = 1\nsorted([x])\nsorted([])", "sorted", 2),
        ("list(map(sorted, []))", "sorted", 1),
        ("def f(key=sorted): pass", "sorted", 1),
        ("def f(sorted): pass\ndef g(x): return sorted(x)", "sorted", 2),
        ("class A:\n def sorted(self): return sorted(self.x)", "sorted", 2),
        ("[sorted for sorted in sorted([])]", "sorted", 1),
        ("[sorted for sorted in []]\ndef f(): sorted([])", "sorted", 2),
        ("def f(sorted):\n def g():\n  global sorted\n  sorted([])", "sorted", 4),
        ("max = max([1])", "max", 1),
        ("import builtins as b\nb.sorted([])", "sorted", 2),
        ("from builtins import sorted as s\ns([])", "sorted", 2),
        ("def f(x):\n x.sort()", "sort", 2),
        ("def f(x):\n return x.sort", "sort", 2),
        ("def sort(x):\n x.sort()", "sort", 2),
        ("class A:\n def sort(self): list.sort(self)", "sort", 2),
        ("import numpy as np\nnp.zeros(1)", "numpy", 1),
        ("def f():\n from numpy.linalg import det", "numpy", 2),
        ("try: import numpy\nexcept ImportError: pass", "numpy", 1),
        ("import math\nmath.gcd(1, 2)", "math.gcd", 2),
        ("import math as m\nf = m.gcd", "math.gcd", 2),
        ("from math import gcd as g\ng(1, 2)", "math.gcd", 2),
        ("from math import *\ngcd(1, 2)", "math.gcd", 2),
        ("import os\nos.path.join('a')", "os.path", 2),
        ("\ufeffx = 1\r\nsorted([])\r\n", "sorted", 2),
        pytest.param("sorted([])" + " + []" * 900, "sorted", 1, id="deep"),
    ],
)
def test_a_use_is_found_with_its_line(code, name, line):
    assert found(code) == [Breach(name, "quiz.py", line)]


@pytest.mark.parametrize(
    "code",
    [
        "# sorted(x)\nprint('sorted(x)', 'import numpy')",
        "def f(x): return sorted(x)\ndef sorted(x): return x",
        "def f(sorted, *max, **set): return sorted, max, set",
        "f = lambda max: max",
        "def f():\n max = 0\n def g():\n  nonlocal max\n  return max",
        "def f():\n global max\n max = 0\ndef g(): return max",
        "def main(): f()\nmain()\nprint(max)\ndef f():\n global max\n max = 0",
        "for i in range(2):\n if i: print(max)\n max = i",
        "def f(x):\n [max := y for y in x]\n return max",
        "try: pass\nexcept Exception as max: print(max)",
        "with open('a') as set: print(set)",
        "match 1:\n case [max, *sorted]: print(max, sorted)\n case {**set}: print(set)",
        "class A:\n def sort(self): pass\nA().sort()",
        "class A:\n def __init__(self): self.count = 0\nprint(A().count)",
        "class A:\n count: int\nprint(A().count)",
        "import collections as c\nP = c.namedtuple('P', 'max count')\nprint(P(1, 2).count)",
        "def f(limits): return limits.max",
        "def f(x: set) -> set[int]:\n y: set = x",
        "print(1, sorted=True)",
        "import math\ndef gcd(a, b): return math.sqrt(a)\ngcd(1, 2)",
        "from math import *\ndef gcd(a, b): pass\ngcd(1, 2)",
        "from fractions import gcd\ngcd(1, 2)",
        "import math\ndef f(math): return math.gcd(1, 2)",
        "from heapq import nlargest as sorted\nsorted(1, [])",
        "import numpy_like\nnumpy = 1\nprint(numpy)",
        "sorted([",
        "sorted([])\0",
    ],
)
def test_what_only_looks_like_a_use_is_no_breach(code):
    assert found(code) == []


def test_only_the_students_files_that_are_imported_count():
    uses = "\nsorted([])"
    assert found(
        "import mine, given\nfrom box import inner",
        provided=["given.py"],
        mine="import quiz" + uses,
        given=uses,
        draft=uses,
        box__inner="from . import deeper",
        box__deeper=uses,
    ) == [Breach("sorted", "box/deeper.py", 2), Breach("sorted", "mine.py", 2)]


@pytest.mark.parametrize("provided", [[], ["tools.py"]])
@pytest.mark.parametrize(
    "code",
    [
        "from tools import *\nsorted([])",
        "from tools import sorted\nsorted([])",
        "import tools\ntools.sorted([])",
        "from tools import Deck\nDeck().sort()",
        "import numpy\nnumpy.max()",
    ],
)
def test_what_a_file_beside_it_defines_is_no_breach(code, provided):
    tools = "def sorted(x): pass\nclass Deck:\n def sort(self): pass"
    assert found(code, provided=provided, tools=tools, numpy="def max(): pass") == []


def test_a_name_is_followed_through_the_students_files():
    tools = "from quiz import *\nfrom math import gcd as g"
    for code in ["from tools import *\ng(1, 2)", "import tools\ntools.g(1, 2)"]:
        assert found(code, tools=tools) == [Breach("math.gcd", "quiz.py", 2)]
    assert found("from tools import a\na()", tools="from quiz import a") == []


def test_libraries_are_those_listed():
    code = """import os.path, mine, given, numpy.linalg
try: import tomllib
except (OSError, ImportError): import tomli
try: import pandas
except OSError: pass
from scipy import stats
"""
    rest = {"forbid": [], "provided": ["given.py"], "mine": ""}
    assert found(code, libraries=None, **rest) == []
    assert found(code, libraries=["numpy"], **rest) == [
        Breach("pandas", "quiz.py", 4),
        Breach("scipy", "quiz.py", 6),
    ]


STATEMENTS = st.recursive(
    st.sampled_from(["max", "max = 0", "x = [max for max in y]", "[max := 1 for _ in y]", "pass"]),
    lambda inner: st.builds(
        lambda head, body: "\n ".join([head, *"\n".join(body).split("\n")]),
        st.sampled_from(["def f():", "def f(max):", "def f():\n global max", "class C:"]),
        st.lists(inner, min_size=1, max_size=3),
    ),
    max_leaves=6,
)


def instructions(code):
    yield from ((i.opname, i.argval) for i in dis.get_instructions(code))
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from instructions(constant)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(STATEMENTS)
def test_scopes_are_those_of_pythons_compiler(statement):
    code = "def outer():\n " + statement.replace("\n", "\n ")
    try:
        compiled = set(instructions(compile(code, "quiz.py", "exec")))
    except SyntaxError:
        return
    is_built_in = ("STORE_GLOBAL", "max") not in compiled
    if ("LOAD_NAME", "max") not in compiled:  # which a class's body decides only as it runs
        assert bool(found(code)) == (is_built_in and ("LOAD_GLOBAL", "max") in compiled)
