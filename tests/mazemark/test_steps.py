"""The table of steps: a student's own code, running on the input of a finding."""

import json
import subprocess
import sys
from dataclasses import replace
from textwrap import dedent
from types import SimpleNamespace

import pytest

from browsing import assert_fits_a_phone
from mazemark._core import notebooks, program
from mazemark._core.differences import step_table
from mazemark._core.program import source
from mazemark._core.runs import Recording
from mazemark._core.steps import with_steps
from mazemark._core.verdicts import Finding
from mazemark._feedback.texts import of_mend
from mazemark._sandbox import runners
from mazemark.assignment import load
from submissions import mazemark, write_tree

SCHEME = 'version = 2\nmodule = "answer"\nmodel = "model.py"\nderive_inputs = false\n'
CALLS = {
    "assignment.toml": SCHEME + 'provided = ["given.py"]\n[groups.g]\nfeed = "call"\nmarks = 1\n',
    "model.py": "def f(x): return 'right'\nclass Box:\n    def put(self, x): return 'right'\n",
    "given.py": "def twice(x):\n    hidden = 2\n    return hidden * x\n",
    "cases/public/a.txt": "f(1)\nBox().put(1)",
}
SCRIPT = {
    "assignment.toml": SCHEME + '[groups.g]\nfeed = "stdin"\nmarks = 1\n',
    "model.py": "for i in range(int(input())):\n    print(i)\n",
    "cases/public/a.txt": "2\n",
}
TOTAL = """
    def f(x):
        "Add them up."
        total = 0
        for i in range(x):
            total += i
        return total
"""


def tables(folder, files):
    """Yield a function that gives the table of a source on an input, without its padding."""
    assignment = load(write_tree(folder, files))

    def table(source, text="f(1)", *, confined=True, others=None):
        own = {"answer.py": source if isinstance(source, bytes) else dedent(source[1:]).encode()}
        own |= others or {}
        setup, files = assignment.setup(confined=confined), assignment.as_run(own)
        [test] = assignment.tests("", text)
        with runners.hosted(setup, files) as run:
            seen = run(test.trial, 0.3)
            finding = Finding(assignment.judge(test, seen).faults[0], text, test, seen)
            steps = with_steps(setup, files, run, finding).steps
        return [" ".join(line.split()) for line in step_table(steps, own)]

    with assignment.at_work():
        yield table
    runners.stop()


@pytest.fixture(scope="module")
def call(tmp_path_factory):
    yield from tables(tmp_path_factory.mktemp("calls"), CALLS)


@pytest.fixture(scope="module")
def script(tmp_path_factory):
    yield from tables(tmp_path_factory.mktemp("script"), SCRIPT)


def test_a_long_loop_is_folded(call, way):
    assert call(TOTAL, "f(17)", confined=way.get("confined", True)) == [
        "1 def f(x): → called with x = 17",
        "3 total = 0 → total = 0",
        "4 for i in range(x): → i = 0",
        "5 total += i → total = 0",
        "4 for i in range(x): → i = 1",
        "5 total += i → total = 1",
        "… 14 more turns, which leave i = 15, total = 120",
        "4 for i in range(x): → i = 16",
        "5 total += i → total = 136",
        "4 for i in range(x): → no items are left",
        "6 return total → returns 136",
    ]


def test_changes_in_place_conditions_and_prints_are_shown(call):
    source = """
        counts = {}
        def f(x):
            if len(x) > 5:
                return x
            x.extend([n + 1
                      for n in x])
            counts["a"] = 1
            print(x)
    """
    assert call(source, "f([1])")[1:] == [
        "3 if len(x) > 5: → false",
        "5 x.extend([n + 1 → x = [1, 2]",
        """7 counts["a"] = 1 → counts = {'a': 1}""",
        "8 print(x) → prints '[1, 2]'; f ends, and returns None",
    ]


def test_attributes_are_shown_and_no_method_is_called_to_show_them(call):
    source = """
        class Box:
            def __init__(self):
                self.items = []
            def __repr__(self):
                self.items.append("shown")
                return "Box"
            def put(self, x):
                self.items.append(x)
                self.label = object.__repr__(self)
                return self
    """
    assert call(source, "Box().put(4)") == [
        "2 def __init__(self): → called",
        "3 self.items = [] → self.items = []",
        "7 def put(self, x): → called with x = 4",
        "8 self.items.append(x) → self.items = [4]",
        "9 self.label = object.__repr__(self) → self.label = '<answer.Box object at 0x…>'",
        "10 return self → returns <Box object>",
    ]


def test_a_recursion_shows_its_calls_and_returns(call):
    assert call("\ndef f(x):\n    if x:\n        return x * f(x - 1)\n    return 0") == [
        "1 def f(x): → called with x = 1",
        "2 if x: → true",
        "3 return x * f(x - 1) → calls f",
        "1 def f(x): → called with x = 0",
        "2 if x: → false",
        "4 return 0 → returns 0",
        "3 return x * f(x - 1) → returns 0",
    ]


def test_a_folded_call_keeps_its_own_value(call):
    source = "\ndef f(x):\n    if x < 2:\n        return x\n    return f(x - 1) + f(x - 2)"
    assert call(source, "f(5)")[6:12] == [
        "1 def f(x): → called with x = 3",
        "… more steps",
        "4 return f(x - 1) + f(x - 2) → returns 2",
        "1 def f(x): → called with x = 2",
        "… more steps",
        "4 return f(x - 1) + f(x - 2) → returns 1",
    ]


def test_it_ends_at_the_crash_and_not_at_one_that_is_caught(call):
    source = """
        def g(x):
            return x[1]
        def f(x):
            try:
                g(x)
            except TypeError:
                x = [x]
            return g(x)
    """
    assert call(source)[3:] == [
        "2 return x[1] → raises TypeError",
        "6 except TypeError:",
        "7 x = [x] → x = [1]",
        "8 return g(x) → calls g",
        "1 def g(x): → called with x = [1]",
        "2 return x[1] → raises IndexError",
    ]


def test_a_generator_yields(call):
    source = """
        def g():
            yield 5
        def f(x):
            for item in g():
                x = item
            return x
    """
    assert call(source)[3:] == [
        "2 yield 5 → yields 5",
        "4 for item in g(): → item = 5",
        "5 x = item → x = 5",
        "4 for item in g(): → no items are left",
        "6 return x → returns 5",
    ]


@pytest.mark.parametrize(
    ("body", "ending"),
    [
        ("while x:\n        x = min(x + 1, 3)", ["3 x = min(x + 1, 3) → x = 3", "for ever"]),
        ("while x:\n        x += 1", ["3 x += 1 → x = 4", "for many more turns"]),
        ("return f(x + 1)", ["2 return f(x + 1) → calls f", "until Python stops it"]),
    ],
)
def test_a_run_without_end_is_cut_after_a_few_turns(call, body, ending):
    table = call(f"\ndef f(x):\n    {body}")
    assert table[-2:] == [ending[0], f"… and so on, {ending[1]}"]
    assert len(table) <= 8


def test_only_the_students_own_files_are_traced(call):
    source = "\nimport given, mine\ndef f(x):\n    return mine.g(given.twice(x))"
    assert call(source, others={"mine.py": b"def g(y):\n    return y\n"}) == [
        "answer.py, 2 def f(x): → called with x = 1",
        "answer.py, 3 return mine.g(given.twice(x)) → calls g",
        "mine.py, 1 def g(y): → called with y = 2",
        "mine.py, 2 return y → returns 2",
        "answer.py, 3 return mine.g(given.twice(x)) → returns 2",
    ]


def test_a_notebooks_steps_name_their_cells(call):
    cells = [{"cell_type": "code", "source": text} for text in ("y = 2", "def f(x):\n  return y")]
    assert call(notebooks.as_script(json.dumps({"cells": cells}).encode(), "answer.ipynb")) == [
        "cell 2, line 1 def f(x): → called with x = 1",
        "cell 2, line 2 return y → returns 2",
    ]


def test_a_script_ends_at_its_first_wrong_line(script):
    source = """
        import math
        n = int(input("How many? "))
        for i in range(n):
            print(i * i)
        print("done")
    """
    table = script(source, "9\n")
    assert table[0] == """2 n = int(input("How many? ")) → reads '9'; n = 9"""
    assert table[-3:] == [
        "4 print(i * i) → prints '1'",
        "3 for i in range(n): → i = 2",
        "4 print(i * i) → prints '4'; this is not the expected output",
    ]


def test_a_script_that_reads_too_much(script):
    assert script("\nn = input()\nm = input()", "1\n") == [
        "1 n = input() → reads '1'; n = '1'",
        "2 m = input() → finds no more input; raises EOFError",
    ]


@pytest.mark.parametrize(
    "body",
    [
        "return sys.gettrace() is None",
        "sys.settrace(None); return 1",
        "\n    ".join(f"x = {n}" for n in range(35)),
        "for i in range(5000):\n        x = i",
        *(
            f"os.write(sys.modules['__main__']._notes, b'step\\0{event}\\xff')"
            for event in (
                "call\\x001 given.py",
                "line\\0x",
                "return",
                "leave\\0\\xffstep\\0leave\\0",
            )
        ),
    ],
)
def test_there_is_no_table_for_another_answer_a_long_run_or_scribbled_notes(call, body):
    assert call(f"\nimport os, sys\ndef f(x):\n    {body}") == []


def test_a_long_mend_is_exported_whole():
    diff = "\n".join(f"+line {number}" for number in range(50))
    feedback = SimpleNamespace(deduction=lambda row: 0, mend_diff=lambda row: diff)
    text = of_mend(feedback, SimpleNamespace(mend=SimpleNamespace(what="a slip")))
    assert dedent(text.split("\n", 2)[2]) == diff


def test_a_recorded_call_fits_in_a_command_of_windows(tmp_path):
    setup = load(write_tree(tmp_path, CALLS)).setup(confined=False)
    command = replace(
        setup.commands["g"], recording=Recording(source("tracer"), (("answer.py",), 100))
    )
    code = program.fresh_program(setup, command, frozenset())
    assert len(subprocess.list2cmdline([sys.executable, "-c", code])) < 32_767 - 1_000


def test_a_secret_case_has_no_steps_and_a_hunted_one_has(tmp_path, mark, visit):
    files = {**CALLS, "generate.py": "def generate(rng, size): return f'f({rng.randrange(3, 9)})'"}
    files["assignment.toml"] = 'generator = "generate.py"\n' + files["assignment.toml"]
    files["cases/secret.txt"] = "f(7771)"
    ann = "def f(x):\n    y = '<img src=x>'\n    for i in range(2):\n        x += i\n    return x\n"
    mark(files, "--hunt", ann=ann)
    mazemark("report", tmp_path / "out")
    path = tmp_path / "out/report/students/ann.html"
    assert "777" not in path.read_text()
    page = visit(path)
    card = page.locator(".steps")
    assert "y = '<img src=x>'" in card.locator("table").inner_text()
    assert (page.locator("img").count(), card.locator(".listing").count()) == (0, 1)

    def lit():
        number = card.locator(".now b").inner_text().strip("> ")
        assert card.locator("[aria-current] td").first.inner_text() == number
        return int(number)

    card.locator(".listing").focus()
    for key in "Tab", "Tab", "Enter":
        page.keyboard.press(key)
    assert (lit(), card.locator("output").inner_text()[:11]) == (2, "Step 2 of 8")
    page.keyboard.press("Tab")
    keys = "ArrowDown", "ArrowRight", "ArrowDown", "ArrowUp", "End", "ArrowDown", "Home"
    assert [page.keyboard.press(key) or lit() for key in keys] == [3, 4, 3, 4, 5, 5, 1]
    assert_fits_a_phone(page)
