import cProfile
import dis
import types

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mazemark._core.forbidden import Ban, Breach, breaches, why_it_never_matches

FORBID = ("sorted", "sort", "numpy", "math.gcd", "max", "count", "set", "os.path")
GUARD = "if __name__ == '__main__':"
BREACH, FLAG, NOTHING = [True], [False], []


def found(code, others=None, provided=(), **ban):
    files = {name: text.encode() for name, text in {"quiz.py": code, **(others or {})}.items()}
    usual = {"forbid": FORBID, "imported": ("quiz",), "names": ("f", "g", "A", "sorted", "sort")}
    return breaches(files, Ban(**usual | ban), provided)


def verdict(code, *arguments, **ban):
    found_here = found(code, *arguments, **{"names": ("f",)} | ban)
    return [breach.is_certain for breach in found_here]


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
        ("def f(sorted):\n def g():\n  global sorted\n  sorted([])\n g()", "sorted", 4),
        ("def sorted(x, real=sorted): return real(x)", "sorted", 1),
        ("x = [max(row) for row in []]\nmax = 0", "max", 1),
        ("def unused(): sorted([])\ndef f(): sorted([])", "sorted", 2),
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
    assert found(code) == [Breach(name, "quiz.py", line, True)]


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
        "class A:\n def f(self): return getattr(self, 'size'), self.sort()\n def sort(self): pass",
        "from math import gcd\ndef gcd(a, b): pass\ndef f(): gcd(1, 2)",
        "if __name__ == '__main__':\n max = 3\n print(max)",
        "sorted([",
        "sorted([])\0",
    ],
)
def test_what_only_looks_like_a_use_is_no_breach(code):
    assert found(code) == []


def test_only_the_students_files_that_are_imported_count():
    uses = "\nsorted([])"
    others = {
        "mine.py": "import quiz" + uses,
        "given.py": uses,
        "draft.py": uses,
        "box/inner.py": "from . import deeper",
        "box/deeper.py": uses,
    }
    assert found("import mine, given\nfrom box import inner", others, ["given.py"]) == [
        Breach("sorted", "box/deeper.py", 2, True),
        Breach("sorted", "mine.py", 2, True),
    ]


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
    assert found(code, {"tools.py": tools, "numpy.py": "def max(): pass"}, provided) == []


def test_a_name_is_followed_through_the_students_files():
    tools = "from quiz import *\nfrom math import gcd as g"
    for code in ["from tools import *\ng(1, 2)", "import tools\ntools.g(1, 2)"]:
        assert found(code, {"tools.py": tools}) == [Breach("math.gcd", "quiz.py", 2, True)]
    assert found("from tools import a\na()", {"tools.py": "from quiz import a"}) == []


H = "\ndef h(x=0): return sorted(x)\n"


@pytest.mark.parametrize("group", ["", "f"])
@pytest.mark.parametrize(
    "code",
    [
        H + "def f(): return h()",
        H + "def f(x): return map(h, x)",
        H + "f = h",
        H + "f = lambda: h()",
        H + "TABLE = {1: h}\ndef f(): return TABLE[1]()",
        "def f():\n def inner(): sorted([])\n return inner",
        "def f(): sorted([])\nf = cache(f)",
        "def wrap(g): return lambda: sorted(g())\n@wrap\ndef f(): pass",
        "class B:\n def __lt__(self, x): sorted(x)\nclass C(B): pass\ndef f(): return C()",
        "class B:\n def m(self): sorted([])\ndef f():\n b = B()\n b.m()",
        "class f:\n def __init__(self): self.pop()\n def pop(self): sorted([])",
        "T = sorted([])\nU = T + [1]\ndef f(): return U",
        "T = []\nT.extend(sorted([]))\ndef f(): return T",
        H + "T = {}\nfor i in range(3): T[i] = h(i)\ndef f(): return T",
        "def build():\n global T\n T = sorted([])\nbuild()\ndef f(): return T",
        f"def f(x): return sorted(x)\n{GUARD}\n sorted = None",
        f"{GUARD} pass\nelse:\n def f(): sorted([])",
        "def f():\n print(1)\n sorted([])",
        "import numpy as np\ndef f(): return np.zeros(1)",
    ],
)
def test_code_that_a_test_reaches_is_a_breach(code, group):
    assert verdict(code, group=group) == BREACH


@pytest.mark.parametrize(
    "code",
    [
        H,
        H + f"{GUARD} h()",
        H + "def f(h): return h()",
        H + "def f(x): return x.h()",
        "h = lambda x: sorted(x)",
        "def f(): sorted([])\ndef f(): pass",
        "class B:\n def m(self): sorted([])\ndef f(): return B()",
        "class B:\n def m(self): sorted([])\ndef f(x): return x.m()",
        "def h():\n import numpy",
    ],
)
def test_code_that_no_test_reaches_is_flagged_but_not_for_a_group(code):
    assert verdict(code) == FLAG
    assert verdict(code, group="f") == NOTHING


@pytest.mark.parametrize(
    "guard", [GUARD, "if '__main__' == __name__:", "if __name__ in ['__main__'] and 1:"]
)
def test_the_guard_counts_only_in_a_script(guard):
    code = f"{guard}\n sorted([])"
    assert verdict(code) == verdict(code, group="f") == FLAG
    assert verdict(code, imported=(), scripts=("quiz",), group="f") == BREACH
    assert verdict(code, scripts=("quiz",)) == BREACH
    driver = {"driver.py": "import quiz"}
    assert verdict(code, driver, ["driver.py"], imported=(), scripts=("driver",)) == FLAG


def test_a_file_that_only_the_guard_imports_is_flagged():
    assert verdict(f"{GUARD} import trials", {"trials.py": "sorted([])"}) == FLAG


@pytest.mark.parametrize(
    "trial",
    [
        "print(h(3))",
        "answer = h(f(3))",
        "for n in range(3): print(h(n))",
        "n = h(1)",
        "import numpy, math",
        "for i in h():\n random.seed(i)\n f(i)",
    ],
)
def test_a_trial_at_the_top_level_counts_for_the_assignment_but_not_for_a_group(trial):
    code = "import random\nn = 3\nT = [0] * n\ndef f(n): return T, random, math" + H + trial
    assert True in verdict(code)
    assert verdict(code, group="f") == NOTHING


@pytest.mark.parametrize(
    "code",
    [
        H + "def f(): return calls\nfor i in h():\n calls = 0\n print(f())",
        "T = []\ndef fill(x): x += sorted([])\nfill(T)\ndef f(): return T",
        "T = {}\ndef g(n): T[n] = sorted(n)\ng(3)\ndef f(): return T",
        "class f:\n def __init__(self, x): x.append(1)\n def append(self): sorted([])",
        "class f:\n def __init__(self): self.x.m = 1; self.x.m\n def m(self): sorted([])",
        "class f:\n def __init__(self): getattr(self, 'm')()\n def m(self): sorted([])",
        "def f():\n return 1\n sorted([])",
        "def f():\n if False: sorted([])",
    ],
)
def test_code_that_a_group_may_or_may_not_reach_is_flagged(code):
    assert verdict(code, group="f") == FLAG


def test_provided_code_reaches_the_students():
    driver = {"driver.py": "import quiz\ndef f(): pass\ndef g(): return quiz.h(sorted([]))"}
    ban = {"imported": ("driver",), "provided": ["driver.py"]}
    assert found(H, driver, names=(), **ban) == [Breach("sorted", "quiz.py", 2, True)]
    assert verdict(H, driver, group="g", names=("g",), **ban) == BREACH
    assert verdict(H, driver, group="f", names=("f",), **ban) == NOTHING


@pytest.mark.parametrize("group", ["", "f"])
def test_a_file_on_the_path_is_read_and_is_no_library(group):
    code = "import sys\nsys.path.append('lib')\nimport h\ndef f(): return h.h()"
    assert found(code, {"lib/h.py": H}, libraries=(), group=group) == [
        Breach("sorted", "lib/h.py", 2, True)
    ]
    assert verdict(code, {"lib/h.py": "def h(): pass", "old/h.py": H}, group=group) == FLAG


@pytest.mark.parametrize(
    ("code", "name"),
    [
        ("def f(x): getattr(x, 'sort')()", "sort"),
        ("import math\ndef f(): getattr(math, 'gcd')", "math.gcd"),
        ("def f(x): getattr(x, 'so' + 'rt')()", "getattr"),
        ("def f(x): eval(x)", "eval"),
        ("def f(x): exec(x)", "exec"),
        ("def f(x): __import__(x)", "__import__"),
        ("from importlib import import_module as i\ndef f(x): i(x)", "importlib.import_module"),
        ("def f(x): __builtins__['sorted'](x)", "__builtins__"),
        ("class B:\n def sort(self): pass\ndef f(x): x.sort()", "sort"),
        ("if input(): sorted = None\ndef f(x): sorted(x)", "sorted"),
        ("def h():\n global sorted\n sorted = None\ndef f(x): sorted(x)", "sorted"),
        ("sorted = None\ndel sorted\ndef f(x): sorted(x)", "sorted"),
        ("try: from math import gcd\nexcept ImportError: gcd = 1\ndef f(): gcd()", "math.gcd"),
    ],
)
def test_a_use_that_cannot_be_ruled_out_is_flagged(code, name):
    assert [(breach.name, breach.is_certain) for breach in found(code)] == [(name, False)]


def test_eval_is_not_flagged_where_no_test_reaches_it():
    assert verdict(f"def h(x): eval(x)\n{GUARD} eval(input())") == NOTHING


def test_libraries_are_those_listed():
    code = """import os.path, mine, given, numpy.linalg
try: import tomllib
except (OSError, ImportError): import tomli
try: import pandas
except OSError: pass
from scipy import stats
"""
    rest = {"forbid": (), "provided": ["given.py"], "others": {"mine.py": ""}}
    assert found(code, libraries=None, **rest) == []
    assert found(code, libraries=("numpy",), **rest) == [
        Breach("tomli", "quiz.py", 3, False),
        Breach("pandas", "quiz.py", 4, True),
        Breach("scipy", "quiz.py", 6, True),
    ]


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("try: import numpy as np\nexcept ImportError: np = None\ndef f(): np.zeros(1)", BREACH),
        ("with suppress(ImportError): from numpy import zeros\ndef f(): zeros(1)", BREACH),
        ("try: import numpy\nexcept ImportError: pass", FLAG),
        ("try: import numpy\nexcept ImportError: pass\ndef h(): numpy.zeros(1)", FLAG),
        ("try: import not_installed\nexcept ImportError: pass\nnot_installed.go()", FLAG),
        ("try: import math as m\nexcept ImportError: import numpy as m\nm.sqrt(1)", FLAG),
        (f"{GUARD} import numpy", FLAG),
        ("import typing\nif typing.TYPE_CHECKING: import numpy", NOTHING),
    ],
)
def test_an_optional_import_is_a_breach_if_it_works_and_is_used(code, expected):
    assert verdict(code, forbid=(), libraries=()) == expected


@pytest.mark.parametrize(
    ("construct", "code"),
    [
        ("for", "for x in []: pass"),
        ("while", "while 0: pass"),
        ("comprehension", "[x for x in []]"),
        ("comprehension", "sum(x for x in [])"),
    ],
)
def test_a_construct_costs_only_the_group_that_reaches_it(construct, code):
    code = f"def f(): pass\ndef g():\n {code}"
    ban = {"forbid": ("for", "while", "comprehension", "recursion")}
    assert found(code, group="g", names=("g",), **ban) == [Breach(construct, "quiz.py", 3, True)]
    assert found(code, group="f", names=("f",), **ban) == []


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("def f(n): return f(n - 1)", BREACH),
        ("def f(n): return g(n)\ndef g(n): return [f(m) for m in n]", BREACH),
        ("def f(n):\n def go(n): go(n)\n go(n)", BREACH),
        ("f = lambda n: f(n - 1)", BREACH),
        ("@cache\ndef f(n): f(n)\nf.calls = 0", BREACH),
        ("class A:\n def f(self): self.g()\n def g(self): self.f()", BREACH),
        ("class A:\n @staticmethod\n def f(n): A.f(n)", BREACH),
        ("class A:\n def __init__(self, n): self.next = A(n - 1)", FLAG),
        ("def h(n): h(n)", FLAG),
        ("class A:\n def f(self): self.left.f()", FLAG),
        ("class A:\n def __init__(self): self.left = None\n def pop(self): self.left.pop()", FLAG),
        ("def f(x): return map(f, x)", FLAG),
        ("def f(x): return lambda: f(x)", FLAG),
        ("def f(n): f(n)\nf = cache(f)", FLAG),
        ("def f(n): return (lambda g: g(g, n))(lambda g, n: g(g, n))", FLAG),
        ("class A:\n def __init__(self): self.x = []\n def pop(self): self.x.pop()", NOTHING),
        ("class A(B):\n def f(self): super().f()", NOTHING),
        ("class B:\n def f(self): pass\nclass A(B):\n def f(self): B.f(self)", NOTHING),
        ("class A:\n def __add__(self, x): return A()", NOTHING),
        ("class A:\n def f(self): f()\ndef f(): pass", NOTHING),
        ("import math\nclass A:\n def sqrt(self): math.sqrt(1)", NOTHING),
        ("def f(f): f()", NOTHING),
        ("def f(x):\n f.calls += 1\n x.f()", NOTHING),
        ("def f(): g(); h()\ndef g(): h()\ndef h(): pass", NOTHING),
        ("def f(): return n\nwhile input():\n n = n + f()", NOTHING),
    ],
)
def test_recursion(code, expected):
    assert verdict(code, forbid=("recursion",), names=("f", "A", "pop")) == expected


@pytest.mark.parametrize(
    ("entry", "advice"),
    [
        ("lambda", "is a keyword"),
        ("import", "is a keyword"),
        ("sorted()", "is not a name"),
        ("for loop", "'for', 'while'"),
        ("", "is not a name"),
        ("recursive", "write 'recursion'"),
        ("loop", "write 'for' and 'while'"),
        ("loops", "write 'for' and 'while'"),
        ("comprehensions", "write 'comprehension'"),
        ("list.sort", "write 'sort', as an object's type is not known"),
        ("collections.Counter.most_common", "write 'most_common'"),
        ("math.gdc", "math has no 'gdc'"),
    ],
)
def test_an_entry_that_never_matches_is_explained(entry, advice):
    assert advice in why_it_never_matches(entry)


@pytest.mark.parametrize(
    "entry",
    [*FORBID, "for", "recursion", "unheard_of", "numpy.sort", "dict.fromkeys", "datetime.now"],
)
def test_an_entry_that_may_match_is_accepted(entry):
    assert why_it_never_matches(entry) is None


@pytest.mark.parametrize("group", ["", "f"])
def test_work_grows_in_step_with_the_code(group):
    def calls(size):
        code = "T = []\ndef f(): f0(T)\n" + "".join(
            f"def f{n}(x):\n import numpy\n x.m(numpy, T); f{(n + 1) % size}(x)\n"
            f"class C{n}:\n def m(self): self.x.m()\nif T: T = [C{n}]\nT.append(C{n})\n"
            for n in range(size)
        )
        with cProfile.Profile() as profile:
            assert verdict(code, forbid=("recursion", "numpy"), group=group) == BREACH * 2
        return sum(entry.callcount for entry in profile.getstats())

    assert calls(1_200) < 15 * calls(120)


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
