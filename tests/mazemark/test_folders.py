"""A lecturer's own assignment."""

import json
import math
import subprocess
from itertools import islice

import pytest

from mazemark._assignment.paths import matching
from mazemark._core.unconfined import UnconfinedRunner
from mazemark._hunt.probing import Prober
from mazemark._hunt.shrinking import shrink
from mazemark._sandbox import runners
from mazemark.assignment import load
from submissions import (
    CORRECT,
    FEW_CASES,
    changed,
    cohort,
    mazemark,
    write_tree,
)

HEAD = 'version = 2\nmodule = "quiz"\nmodel = "model.py"\n'
CALLS = '[groups.calls]\nfeed = "call"\nmarks = 4\n'
SCRIPT = '[groups.script]\nfeed = "stdin"\nmarks = 4\n'
DOUBLE = "def f(x): return 2 * x\n"


@pytest.fixture(params=["forked", "fresh", "as on other systems"])
def way(request, monkeypatch):
    if request.param == "as on other systems":
        monkeypatch.setattr(runners, "_new_runner", UnconfinedRunner)
    return {"forked": [], "fresh": ["--fresh"]}.get(request.param, ["--no-sandbox"])


DOORS = """\
version = 2
module = "maze"
model = "model.py"
like = "maze"

[groups.errors]
run = "Maze(INPUT)"
raises = true
marks = 1

[groups.report]
run = "Maze(INPUT).analyse()"
weights = [1, 1, 1, 1, 2, 2]
marks = 6

[groups.drawing]
run = "Maze(INPUT).display()"
ignore = ["whitespace"]
marks = 3
"""


def with_doors(source):
    return changed("<= 31", "<= 35", source).replace("gate", "door")


def test_a_changed_assignment_is_marked_by_its_own_model(tmp_path, mark):
    cases = FEW_CASES | {"wide.txt": ("0" * 33 + "\n") * 2}
    files = {"assignment.toml": DOORS, "model.py": with_doors(CORRECT)}
    files |= {f"cases/{name}": text for name, text in cases.items()}
    spaced = changed('"\\n".join(lines)', '" \\n\\n".join(lines)', with_doors(CORRECT))
    marks = mark(files, model=with_doors(CORRECT), spaced=spaced, unchanged=CORRECT)
    assert marks == {"model": "10.00", "spaced": "10.00", "unchanged": "5.13"}

    fork = with_doors(changed("dead) == 2 for", "dead) in (2, 3) for"))
    file = write_tree(tmp_path / "student", {"maze.py": fork}) / "maze.py"
    scheme = "--scheme", tmp_path / "quiz", "--count", 16
    failures = json.loads(mazemark("hunt", file, *scheme, "--json", status=1).stdout)["failures"]
    assert {(f["what"], f["input"]) for f in failures} == {
        ("report: line 6", "00\n10\n"),
        ("drawing: file", "00\n10\n"),
    }
    second_opinion = mazemark("check", tmp_path / "quiz/model.py", *scheme, status=1).stdout
    assert "> The maze has 4 doors." in second_opinion


def test_calls(mark, way):
    files = {
        "assignment.toml": HEAD + 'prelude = "first.py"\n' + CALLS,
        "first.py": "from collections import OrderedDict\nSEVEN = 7",
        "model.py": "def f(x): return {x, SEVEN, 'a'}, OrderedDict(n=x)",
        "cases/a.txt": "\ufeff# two calls\r\nf(1)\r\n\r\n  f(SEVEN)\r\n",
    }
    assert mark(
        files,
        *way,
        loud="print('x' * 99999)\ndef f(x): print(x); return {'a', 7.0, x}, {'n': x}",
        lists="def f(x): return [{x, 7, 'a'}, {'n': x}]",
        half="def f(x): return {1, 7, 'a'}, {'n': x}",
        liar="class Any:\n def __eq__(self, other): return True\nf = lambda x: Any()",
        prints="def f(x): print(({x, 7, 'a'}, {'n': x}))",
    ) == {"half": "2.00", "liar": "0.00", "lists": "0.00", "loud": "4.00", "prints": "0.00"}


def test_standard_input(mark, way):
    model = "import sys\nn = int(input('n? '))\nprint(n * 2, sys.stdin.read())\n"
    files = {"assignment.toml": HEAD + SCRIPT, "model.py": model}
    files |= {"cases/a.txt": "2\nrest", "cases/b.txt": "0\n"}
    assert mark(
        files,
        *way,
        guarded=f"if __name__ == '__main__': exec({model!r}); exit()",
        squares=changed("n * 2", "n * n * n", model),
        crashes=model + "1 / n",
        broken="def (",
    ) == {
        "broken": "0.00 cannot be imported",
        "crashes": "2.00",
        "guarded": "4.00",
        "squares": "2.00",
    }


def test_written_files_and_provided_ones(tmp_path, mark):
    toml = HEAD + 'provided = ["data", "help*.py"]\nhanded_out = "data"\n[groups.g]\nmarks = 4\n'
    toml += "run = '''\nsave(INPUT, \"\"\"a\nb\"\"\")\n'''"
    model = "from helper import *\ndef save(name, end):\n"
    model += "    open('out.txt', 'w').write(open(name).read() + open('data/x').read() + end + Y)"
    files = {"assignment.toml": toml, "model.py": model, "helper.py": "Y = 'y'", "data/x": "x"}
    own = {"quiz.py": model, "helper.py": "Y = 'mine'", "out.txt": "1xa\nby"}
    write_tree(tmp_path / "in/own", own)
    write_tree(tmp_path / "in/ready", own | {"quiz.py": "save = lambda *_: None"})
    assert mark(files | {"cases/a.txt": "1"}) == {"own": "4.00", "ready": "0.00"}
    assert "Provided: data/x, helper.py" in mark.run.stdout
    assert mark({"data/x": "changed"})["own"] == "4.00"


@pytest.mark.parametrize(
    ("ignore", "marks"),
    [
        ([], "...."),
        (["case"], "4..."),
        (["blank lines"], ".4.."),
        (["whitespace"], ".4.."),
        (["all whitespace"], ".44."),
    ],
)
def test_what_is_ignored(mark, ignore, marks):
    files = {"assignment.toml": f"{HEAD}{SCRIPT}ignore = {ignore}", "model.py": "print('a b')"}
    printed = "A b", "\na b\n", "ab ", "a c"
    found = mark(
        files | {"cases/a.txt": ""}, **{f"s{n}": f"print({p!r})" for n, p in enumerate(printed)}
    )
    assert "".join(text[0] for text in found.values()) == marks.replace(".", "0")


def test_errors_go_to_the_group_that_expects_them(mark):
    model = "def f(x):\n    if x < 0: raise ValueError('negative')\n    return x"
    toml = HEAD + CALLS + '[groups.errors]\nfeed = "call"\nraises = true\nmarks = 1'
    files = {"assignment.toml": toml, "model.py": model, "cases/a.txt": "f(1)\nf(-1)"}
    assert mark(
        files,
        right=model,
        wording=changed("negative", "Negative", model),
        kind=changed("ValueError", "TypeError", model),
        early="raise ValueError('negative')",
    ) == {"early": "0.00 import code", "kind": "4.00", "right": "5.00", "wording": "5.00"}


def test_expected_files_are_the_authority_without_a_model(mark):
    toml = (
        'version = 2\nmodule = "quiz.py"\n'
        + CALLS
        + 'cases = "calls.txt"\n'
        + SCRIPT
        + 'cases = "io"'
    )
    files = {"assignment.toml": toml, "cases/calls.txt": "f(1)\nf('a')", "io/a.txt": "3"}
    files |= {"cases/calls.out": "2\n'aa'\n", "io/a.out": "6\n"}
    right = DOUBLE + "if __name__ == '__main__': print(f(int(input())))"
    assert mark(files, right=right, half=DOUBLE) == {"half": "4.00", "right": "8.00"}

    wrong = {"assignment.toml": 'model = "m.py"\n' + toml, "m.py": right, "io/a.out": "7"}
    assert mark(wrong)["right"] == "8.00"
    assert mark.run.stderr.count("Warning") == mark.run.stderr.count("file of io/a is not") == 1


def test_a_breach_scores_nothing(tmp_path, mark):
    toml = HEAD + 'forbid = ["sorted"]\nlibraries = []\n' + CALLS
    files = {"assignment.toml": toml, "model.py": DOUBLE, "cases/a.txt": "f(1)"}
    assert mark(
        files,
        "--void",
        "a",
        own=f"def sorted(): pass\n{DOUBLE}sorted()",
        sorts=f"{DOUBLE}sorted([])",
        imports=f"import numpy\n{DOUBLE}",
    ) == {
        "imports": "0.00 forbidden: numpy (quiz.py, line 1)",
        "own": "4.00",
        "sorts": "0.00 forbidden: sorted (quiz.py, line 2)",
    }
    check = mazemark("check", tmp_path / "in/sorts.py", "--scheme", tmp_path / "quiz", status=1)
    assert "Mark: 0.00" in check.stdout


GENERATOR = 'generator = "g.py"\n'


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"assignment.toml": HEAD + "[groups"}, "assignment.toml: Expected ']'"),
        ({"assignment.toml": HEAD + CALLS + "mark = 1"}, "`groups.calls`: Object contains unknown"),
        ({"assignment.toml": HEAD + CALLS + GENERATOR}, "must stand above the first [table]"),
        ({"assignment.toml": HEAD + CALLS + 'ignore = "spaces"'}, "`groups.calls`: Invalid enum"),
        ({"assignment.toml": HEAD + "[groups.g]\nmarks = 1"}, "`groups.g`: it needs `run`"),
        ({"assignment.toml": HEAD + "[groups.g]\nmarks = 1\nrun = 'f('"}, "`run` is not Python"),
        (
            {"assignment.toml": f"{HEAD}{SCRIPT}run = 'from __future__ import annotations'"},
            "`run` is not Python",
        ),
        ({"assignment.toml": HEAD + CALLS + 'cases = "none"'}, "`groups.calls.cases`: there is no"),
        ({"assignment.toml": HEAD + CALLS + 'cases = "../x"'}, "must be a path inside the folder"),
        ({"assignment.toml": HEAD + CALLS + "raises = true"}, "no case raises an error"),
        ({"assignment.toml": HEAD + SCRIPT + "weights = [1, 1]"}, "prints 0 lines, but `groups"),
        ({"assignment.toml": HEAD + GENERATOR + CALLS}, "`generator`: there is no file g.py"),
        ({"assignment.toml": HEAD + 'provided = "x*"\n' + CALLS}, "`provided`: there is no file"),
        ({"assignment.toml": HEAD + 'libraries = ["rare"]\n' + CALLS}, "rare is not installed"),
        (
            {"assignment.toml": HEAD[:28] + CALLS},
            "there is no `model`, nor a file like cases/a.out",
        ),
        (
            {
                "assignment.toml": HEAD + 'forbid = "abs"\n' + CALLS,
                "model.py": "f = abs",
            },
            "score 0",
        ),
        ({"cases/a.txt": "f(1)\nf(2"}, "cases/a.txt, line 2: it is not Python code"),
        ({"cases/a.txt": "f(x=1, x=2)"}, "cases/a.txt, line 1: it is not Python code"),
        ({"cases/a.txt": "f(1)\n" * 5001 + "f("}, "more than 5,000 cases"),
        ({"cases/a.out": "1" + "0" * 400 + "+1j"}, "value 1 of cases/a is not a Python literal"),
        ({"cases/a.txt": "f('('*1_100_000)"}, "on the case a#1: its value is too large"),
        ({"cases/a.txt": "f('é')".encode("cp1252")}, "cases/a.txt, line 1: not UTF-8"),
        ({"model.py": "def ("}, "`model`: model.py cannot be loaded: SyntaxError"),
        ({"model.py": "f = lambda x: x / 0"}, "on the case a#1: it raises ZeroDivisionError"),
        ({"model.py": "def f(x):\n while x: x += 1"}, "on the case a#1: no answer within"),
        ({"model.py": "def f(x):\n while x: pass"}, "a#1: no answer: the loop never ends"),
        ({"model.py": "import os; f = lambda x: os.getpid()"}, "differently on a second run"),
        ({"assignment.toml": HEAD + GENERATOR + CALLS, "g.py": ""}, "has no function `generate"),
        (
            {"assignment.toml": HEAD + GENERATOR + CALLS, "g.py": "generate = pow"},
            "g.py raises Type",
        ),
        (
            {"assignment.toml": HEAD + GENERATOR + CALLS, "g.py": "generate = lambda r, s: 'g()'"},
            "`generator`: the model cannot answer 1 of its first 1 cases",
        ),
        ({"assignment.toml": HEAD + 'assignment = "c.py"\n' + CALLS, "c.py": ""}, "one subclass"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_mistake_is_named_before_any_student_is_run(tmp_path, mark, files, message):
    sound = {"assignment.toml": HEAD + CALLS, "model.py": DOUBLE, "cases/a.txt": "f(1)"}
    mark(sound | files, "--timeout", 0.5, status=1, a="")
    assert message in mark.run.stderr
    assert not (tmp_path / "out").exists()


HUNTED = {
    "assignment.toml": HEAD + GENERATOR + CALLS,
    "model.py": "f = sorted",
    "g.py": "def generate(random, size):\n"
    "    return f'f({[random.randint(0, 99) for _ in range(random.randint(0, size))]})'",
    "cases/public/a.txt": "f([2, 1])",
    "cases/b.txt": "f([4242, 1])",
}


def test_the_hunt_the_pages_and_a_later_run(tmp_path, mark, again):
    marks = mark(HUNTED, "--hunt", a="f = lambda x: sorted(x, key=str)", b="f = list")
    assert marks == {"a": "4.00 known bug", "b": "0.00"}
    (tmp_path / "quiz").rename(tmp_path / "gone")
    assert again(cohort(tmp_path / "late", c="f = list"), "--void", "b")["c"]["mark"] == "2.00"
    again("--clear", "void")
    mazemark("report", tmp_path / "out")
    a, b = ((tmp_path / f"out/report/students/{name}.html").read_text() for name in "ab")
    assert ("f([2, 1])" in b, "4242" in b, "f([1, 0])" in b) == (True, False, True)
    assert "Wrong value of f" in a
    explained = mazemark("explain", tmp_path / "out", "b", "b").stdout
    assert "Test 2: calls, b#1: wrong value of f (as when marked)" in explained
    mazemark("suite", "--from", tmp_path / "out", "--out", tmp_path / "suite")
    assert again("--cases", tmp_path / "suite")["a"]["mark"] != "4.00"


def test_a_generated_case_of_several_calls_shrinks(tmp_path):
    generator = "generate = lambda random, size: f'f({size})\\nf({size + 1})'"
    scheme = write_tree(tmp_path / "quiz", HUNTED | {"model.py": "f = str", "g.py": generator})
    assignment = load(scheme)
    *_, text = islice(assignment.hunting_ground(0), 4)
    files = {"quiz.py": b"f = int"}
    with runners.hosted(assignment.setup(confined=True), files) as run, assignment.at_work():
        prober = Prober(assignment, [run], printed_at_import="")
        [finding] = prober.probe(text, assignment.tests("", text)[0]).values()
        assert finding.test.trial.input == "f(3)"
        assert shrink(prober, finding, math.inf).test.trial.input == "f(0)"


def test_a_suite_keeps_its_public_cases_apart(tmp_path):
    mazemark("suite", "--scheme", write_tree(tmp_path / "quiz", HUNTED), "--out", tmp_path / "s")
    assert (tmp_path / "s/public/a#1.txt").read_text() == "f([2, 1])"


@pytest.mark.parametrize(
    ("patterns", "found"),
    [
        (("a.txt", "DATA"), ["A.txt", "data/b.txt", "data/deep/c.txt"]),
        (("*.txt",), ["A.txt", "x[1].txt"]),
        (("x[1].txt", "data/d*"), ["data/deep/c.txt", "x[1].txt"]),
        (("data/**/c.txt",), ["data/deep/c.txt"]),
        ((), []),
    ],
)
def test_provided_files_are_named_by_path_folder_or_pattern(patterns, found):
    files = dict.fromkeys(["A.txt", "data/b.txt", "data/deep/c.txt", "x[1].txt"], b"")
    assert matching(files, patterns) == found


@pytest.mark.parametrize(
    ("group", "case", "source", "shown"),
    [
        (CALLS, 'f("$a")', "f = lambda x: [x, P]", "['$a', 1]\n"),
        (
            CALLS,
            """f({"it's": "a\\n"})""",
            "f = lambda x: [*x.items()]",
            """[("it's", 'a\\n')]\n""",
        ),
        (SCRIPT, "it's\n", "print(input(), P)", "it's 1\n"),
        (SCRIPT, "é\n", "import sys; print(sys.stdin.buffer.read())", "b'\\xc3\\xa9\\n'\n"),
        (SCRIPT, "a\n", "print(*open(0))", "a\n\n"),
        ("[groups.g]\nmarks = 1\nrun = 'if P: f(INPUT)'", "x", "f = print", "case_0.txt\n"),
    ],
)
def test_checks_command_reproduces_the_fault(tmp_path, group, case, source, shown):
    files = {"assignment.toml": f'{HEAD}prelude = "p.py"\n{group}', "model.py": "f = len; print()"}
    scheme = write_tree(tmp_path / "quiz", files | {"p.py": "P = 1", "cases/a.txt": case})
    file = write_tree(tmp_path / "mine", {"quiz.py": source}) / "quiz.py"
    output = mazemark("check", file, "--scheme", scheme, status=1).stdout
    command = output.partition("To see it yourself:\n")[2].splitlines()[0]
    assert subprocess.check_output(command, shell=True, text=True) == shown
    assert r"\x27" not in command


ANY_ORDER = """\
from mazemark.assignment import Fault, FolderAssignment, Verdict

class AnyOrder(FolderAssignment):
    def compare(self, test, observation):
        expected = self.shown_answer(test)
        if sorted(observation.stdout.split()) == sorted(expected.split()):
            return Verdict((True,))
        return Verdict((False,), (Fault("wrong words", expected, observation.stdout),))
"""


def test_a_lecturers_own_comparing(mark):
    files = {
        "assignment.toml": HEAD + 'assignment = "mine.py"\n' + SCRIPT,
        "mine.py": ANY_ORDER,
        "model.py": "print('a b')",
        "cases/a.txt": "",
    }
    assert mark(files, a="print('b a')", b="print('b b')") == {"a": "4.00", "b": "0.00"}


SECRET = "the " + "model's own"
WARY_MODEL = """
import os, sys
assert not any(name.startswith(("mazemark", "distributed")) for name in sys.modules)
try: open({trace!r}, "w")
except PermissionError: pass
def f(x): return "{secret}" * x
"""
SPY = """
import glob, os
def f(x):
    places = {places!r} + glob.glob("../../*/work/*") + glob.glob("../*") + glob.glob("*")
    for place in places:
        try: content = open(place, "rb").read()
        except OSError: continue
        if place.endswith("sqlite") or b"the " + b"model's own" in content:
            return "the model" + "'s own"
"""


@pytest.mark.parametrize("where", ["here", "on a cluster"])
def test_the_model_runs_apart_and_no_submission_can_read_it(tmp_path, mark, request, where):
    options = ["--scheduler", request.getfixturevalue("cluster").address] if where != "here" else []
    files = {
        "assignment.toml": HEAD + GENERATOR + CALLS,
        "model.py": WARY_MODEL.format(trace=str(tmp_path / "trace"), secret=SECRET),
        "g.py": "generate = lambda random, size: f'f({size % 2 + 1})'",
        "cases/a.txt": "f(1)",
        "cases/a.out": repr(SECRET),
    }
    places = [
        str(tmp_path / name) for name in ("quiz/model.py", "quiz/cases/a.out", "out/results.sqlite")
    ]
    spy = SPY.format(places=places)
    assert mark(files, "--hunt", *options, spy=spy) == {"spy": "0.00"}
    assert not (tmp_path / "trace").exists()
    assert mark({}, "--no-sandbox", "--no-hunt", *options)["spy"] == "4.00"


def test_a_test_has_nothing_of_the_model_in_its_memory(mark):
    search = """
import re
def f(x):
    with open("/proc/self/mem", "rb", 0) as memory:
        for line in open("/proc/self/maps").readlines():
            if line.split()[1] == "rw-p":
                start, end = (int(address, 16) for address in line.split()[0].split("-"))
                memory.seek(start)
                if re.search(b"(?<=%b)%b" % x, memory.read(end - start)):
                    return True
    return False  # the student's own
"""
    calls = """f((b"the model", b"'s own"))\nf((b"def ", b"f"))"""
    files = {"assignment.toml": HEAD + CALLS, "cases/a.txt": calls}
    files["model.py"] = f'def f(x): return x[0] == b"def " or not "{SECRET}"'
    assert mark(files, "--no-sandbox", "--jobs", 1, spy=search) == {"spy": "4.00"}


RAISING = '[groups.errors]\nfeed = "call"\nraises = true\ncases = "bad.txt"\nmarks = 1\n'
CHECKED = "def f(x):\n    if x < 0: raise ValueError('negative')\n    return x\n"
OWN_COMPARE = """\
from mazemark.assignment import FolderAssignment, Verdict
class Own(FolderAssignment):
    def compare(self, test, observation):
        return Verdict((float(observation.stdout) == 1,))
"""


def quiz(settings, model, case, more=()):
    files = {"assignment.toml": HEAD + settings, "model.py": model, "cases/1.txt": case}
    return files | dict(more)


def marks_only(table):
    return {name: row.split()[0] for name, row in table.items()}


def test_iterators_are_compared_by_their_items(mark):
    files = quiz(CALLS, "def f(n): yield from range(n)", "f(3)\n[f(2)]")
    marks = mark(files, right="def f(n): return iter(range(n))", wrong="def f(n): yield 99")
    assert marks_only(marks) == {"right": "4.00", "wrong": "0.00"}


def test_a_students_variable_does_not_hide_a_built_in_from_a_call(mark):
    files = quiz(CALLS, DOUBLE, "sum([f(1), f(2)])\n[sum([f(n)]) for n in (1, 2)]")
    assert mark(files, ada=DOUBLE + "sum = f(3)") == {"ada": "4.00"}


def test_the_message_of_an_exit_is_output(mark):
    files = quiz(SCRIPT, "raise SystemExit('No')", "")
    marks = mark(files, prints="print('No'); exit(1)", silent="exit(1)")
    assert marks_only(marks) == {"prints": "4.00", "silent": "0.00"}


def test_an_exit_is_no_exception_for_a_group_with_raises(mark):
    errors = '[groups.errors]\nfeed = "stdin"\nraises = true\nmarks = 1\n'
    model = "int(input()); print('No'); exit()"
    files = quiz(SCRIPT + errors, model, "1", more={"cases/2.txt": "x"})
    marks = mark(files, right="int(input()); print('No')", silent="int(input()); exit()")
    assert marks_only(marks) == {"right": "5.00", "silent": "1.00"}


def test_a_crash_after_the_last_weighted_line_costs_that_line(mark):
    files = quiz(SCRIPT + "weights = [3, 1]", "print('a\\nb')", "")
    assert marks_only(mark(files, ada="print('a\\nb'); 1 / 0")) == {"ada": "3.00"}


def test_an_expected_file_may_lack_its_last_line_end(mark):
    settings = 'version = 2\nmodule = "quiz"\n' + SCRIPT
    files = {"assignment.toml": settings, "cases/1.txt": "3", "cases/1.out": "6"}
    assert mark(files, ada="print(6)") == {"ada": "4.00"}


@pytest.mark.parametrize(
    ("files", "words"),
    [
        (quiz(CALLS, "class f: pass", "f()"), "cannot be compared"),
        (quiz(CALLS, "class f: __slots__ = 'x',", "[f()]"), "cannot be compared"),
        (quiz(CALLS, "def f(): return lambda: 1", "f()"), "cannot be compared"),
        (quiz('forbid = ["list.sort"]\n' + CALLS, DOUBLE, "f(1)"), "write 'sort'"),
        (quiz('forbid = ["lambda"]\n' + CALLS, DOUBLE, "f(1)"), "`forbid`: 'lambda'"),
        (quiz(CALLS + 'ignore = ["case"]', DOUBLE, "f(1)"), "`ignore` is for output"),
        (quiz('provided = ["*.py"]\n' + CALLS, DOUBLE, "f(1)"), "would give model.py"),
        (
            quiz('provided = ["cases"]\n' + CALLS, DOUBLE, "f(1)", more={"cases/1.out": "2"}),
            "would give cases/1.out",
        ),
        (quiz(CALLS + RAISING, CHECKED, "f(1)", more={"bad.txt": "ff(-1)"}), "raises NameError"),
        (
            quiz('assignment = "own.py"\n' + SCRIPT, "print(2)", "", more={"own.py": OWN_COMPARE}),
            "own.py fails the model on the case 1",
        ),
        (
            quiz('assignment = "own.py"\n' + SCRIPT, "print(1)", "", more={"own.py": OWN_COMPARE}),
            "Own.compare raises ValueError",
        ),
    ],
)
def test_what_would_mark_wrongly_stops_the_run(mark, files, words):
    mark(files, status=1, ada="print('words')")
    assert words in mark.run.output


@pytest.mark.parametrize(
    ("files", "words"),
    [
        (quiz(SCRIPT + 'run = "f(1)"', DOUBLE, ""), "code that does nothing may pass"),
        (quiz(CALLS, DOUBLE, "f(1)", more={"cases/hard/2.txt": "f(2)"}), "takes cases/hard/2.txt"),
        (quiz(CALLS + RAISING, CHECKED, "f(1)", more={"bad.txt": "f(-1)\nf(0)"}), "takes bad#2"),
    ],
)
def test_what_may_mark_wrongly_gets_a_warning(mark, files, words):
    mark(files, ada=DOUBLE)
    assert words in mark.run.output
