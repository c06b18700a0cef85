"""Where to look: the lines that a hunt suspects, and how they are shown."""

import ast
import builtins
import io
import re
from contextlib import redirect_stdout
from dataclasses import replace
from itertools import islice
from random import Random

import pytest
from jinja2 import Environment, PackageLoader

from mazemark._core import streaks
from mazemark._core.notebooks import as_script
from mazemark._core.runs import Observation
from mazemark._core.verdicts import IMPORT_TEST, Fault, Finding, Suspect
from mazemark._feedback.feedback import Feedback
from mazemark._feedback.hints import CAUTION, hint_text, hints
from mazemark._grading.hunting import hunt
from mazemark._grading.opening import open_graded
from mazemark._hints.beginners import beginners_mutants
from mazemark._hints.breakdowns import endless_loop
from mazemark._mutation import mutants as mutating
from mazemark._mutation.instrumenting import Instrumenter
from mazemark._mutation.tracing import MUTANT, STEP, Trace
from mazemark._sandbox import runners
from mazemark.assignment import load
from mutants import mutants
from notebooks import notebook
from submissions import CORRECT, changed, mazemark, write_tree

MODEL = """\
def total(numbers):
    result = 0
    for number in numbers:
        if number > 5:
            number = 5
        result += number
    return result
"""
FOLDER = {
    "assignment.toml": """
        version = 2
        module = "sums"
        model = "model.py"
        generator = "generate.py"
        provided = ["given.py"]
        [groups.total]
        feed = "call"
        marks = 1
    """,
    "model.py": MODEL,
    "given.py": "def capped(number, most):\n    return most if number > most else number\n",
    "generate.py": """
def generate(random, size):
    return f"total({[random.randrange(9) for _ in range(size)]})"
""",
    "cases/secret.txt": "total([1, 7, 424242])\n",
}
WRONG_BRANCH = changed("number = 5", "number = 4", MODEL)
NO_BRANCH = changed("result += number", "result -= number", MODEL)


@pytest.fixture(scope="module")
def sums(tmp_path_factory):
    yield load(write_tree(tmp_path_factory.mktemp("sums"), FOLDER))
    runners.stop()


def hunted(assignment, sources, count=30, *, hinting=True, sent=None):
    files = assignment.as_run({name: text.encode() for name, text in sources.items()})
    with runners.hosted(assignment.setup(confined=assignment.confined), files) as run:

        def noting(trial, seconds, *, fresh=False):
            (sent if sent is not None else []).append(trial)
            return run(trial, seconds, fresh=fresh)

        options = {"count": count, "seconds": None, "files": files if hinting else None}
        return hunt(assignment, noting, seed=0, **options).findings


def line_of(text, source):
    return source[: source.index(text)].count("\n") + 1


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("number = 5", "number = 4"),
        ("result = 0", "result = 1"),  # so every input fails
        ("result += number", "result -= number"),
        ("in numbers", "in numbers[1:]"),
        ("return result", "return result + 0 * numbers[0]"),
    ],
)
def test_the_faulty_line_is_the_likeliest(sums, old, new):
    [finding] = hunted(sums, {"sums.py": changed(old, new, MODEL)})
    assert finding.lines[0] == ("sums.py", line_of(old, MODEL))
    assert len(set(finding.lines)) == len(finding.lines) <= 5


def test_each_symptom_has_its_own_lines():
    slips = {"report: gates": '"a single gate"', "drawing: pillars": "circle(0.2)"}
    source = changed("a single gate", "one gate", changed("circle(0.2)", "circle(2)"))
    findings = hunted(load("maze"), {"maze.py": source}, 16)
    assert {finding.fault.what: finding.lines[0].line for finding in findings} == {
        what: line_of(text, CORRECT) for what, text in slips.items()
    }


def test_a_line_may_be_in_another_file_but_not_in_a_provided_one(sums):
    files = {
        "sums.py": "from parts.adding import total",
        "parts/adding.py": "from given import capped\n"
        "def total(numbers):\n    return sum(capped(number, 6) for number in numbers)\n",
    }
    [finding] = hunted(sums, files)
    assert finding.lines[0] == ("parts/adding.py", 3)
    assert "given.py" not in dict(finding.lines)


def test_a_script_has_hints_too(tmp_path):
    script = "words = input().split()\ncount = len(words)\nprint(count, 'words')\n"
    folder = FOLDER | {
        "assignment.toml": changed('"call"', '"stdin"', FOLDER["assignment.toml"]),
        "model.py": script,
        "generate.py": "def generate(random, size): return 'a ' * size + '\\n'",
    }
    assignment = load(write_tree(tmp_path, folder))
    [finding] = hunted(assignment, {"sums.py": changed("(words)", "(words) + 1", script)}, 8)
    assert finding.lines[0] == ("sums.py", 2)


def test_an_endless_loop_is_pointed_at_even_if_it_catches_everything(sums, monkeypatch):
    monkeypatch.setattr("mazemark._hunt.probing._CASE_SECONDS", 0.05)
    loop = "while number > 5:\n            try: number + 1\n            except: pass"
    source = changed("if number > 5:\n            number = 5", loop, MODEL)
    [finding] = hunted(sums, {"sums.py": source}, 12)
    assert finding.fault.what == "endless loop in sums.py, line 4"
    assert [line for _, line in finding.lines[:2]] == [4, 5]


@pytest.mark.parametrize(
    ("old", "new", "marked"),
    [
        # A change to the condition above would hide each of the first two.
        ("number = 5", "number = most", "number = most"),
        ("number = 5", "return total(numbers)", "return total"),
        (
            "for number in numbers:",
            "for n in range(len(numbers) + 1):\n        number = numbers[n]",
            "for",
        ),
    ],
)
def test_a_crash_is_marked_where_it_is_raised_or_at_its_plain_cause(sums, old, new, marked):
    source = changed(old, new, MODEL)
    [finding] = hunted(sums, {"sums.py": source}, 12)
    assert finding.lines[0].line == line_of(marked, source)
    assert finding.observation.raised.frames[-1][:2] in finding.lines[:2]


def test_a_raise_that_should_not_run_is_marked_at_its_condition(sums, monkeypatch):
    monkeypatch.setattr(sums, "confined", False)  # so that no change can be a cure
    [finding] = hunted(sums, {"sums.py": changed("number = 5", "raise ValueError", MODEL)}, 12)
    assert finding.lines[0].line == 4


def test_an_undefined_name_is_marked_even_if_a_change_elsewhere_is_a_cure(sums):
    check = "    if numbers is not None:\n        for n in reslt: pass\n    return"
    [finding] = hunted(sums, {"sums.py": changed("    return", check, MODEL)}, 12)
    assert finding.lines[0].line == 8


def test_of_nested_loops_the_endless_one_is_marked_though_it_is_never_proved_so():
    source = "for a in range(3):\n  while a < 9:\n    for b in range(4):\n      a -= 1\n"
    sites = Instrumenter({"a.py": source.encode()}).sites
    counts = 1, 1, 900, 3_600
    assert endless_loop(Trace(Observation("time"), 0, counts), sites).line == ("a.py", 2)
    assert not endless_loop(Trace(Observation("exit"), 0, counts), sites)
    assert not endless_loop(Trace(Observation("time"), 0, (1, 3, 90, 360)), sites)


HAS_A_LARGE_ONE = """\
def total(numbers):
    for number in numbers:
        if number > 5:
            return True
    return False
"""


@pytest.fixture(scope="module")
def searching(tmp_path_factory):
    yield load(
        write_tree(tmp_path_factory.mktemp("searching"), FOLDER | {"model.py": HAS_A_LARGE_ONE})
    )
    runners.stop()


@pytest.mark.parametrize(
    ("body", "line"),
    [
        ("for n in numbers:\n  if n > 5:\n   return True\n  else:\n   return False", 6),
        ("for n in numbers:\n  if n > 5:\n   return True\n 'A docstring.'", 2),
        ("a = []\n for n in numbers:\n  a += [n]\n  if n <= 5:\n   a.pop\n return a != []", 6),
    ],
    ids=["returns inside the loop", "returns nothing after it", "does not call"],
)
def test_a_beginners_fault_is_marked(searching, body, line):
    source = f"def total(numbers):\n {body}\n"
    assert hunted(searching, {"sums.py": source}, 16)[0].lines[0].line == line


@pytest.mark.parametrize("body", ["return", "'To do.'\n    pass"])
def test_a_function_that_is_not_written_yet_has_no_hint(searching, body):
    findings = hunted(searching, {"sums.py": f"def total(numbers):\n    {body}\n"}, 12)
    assert {finding.lines for finding in findings} == {()}


def test_lines_that_are_all_as_suspect_as_each_other_are_no_hint(sums):
    source = "def total(numbers):\n    a = len(numbers) * 77\n    b = a + 1000\n    return b * 3\n"
    [finding] = hunted(sums, {"sums.py": source}, 12)
    assert finding.lines == ()


def test_with_no_evidence_there_is_no_hint(sums):
    [finding] = hunted(sums, {"sums.py": changed("return result", "", MODEL)})
    assert finding.lines == ()


def test_nor_is_there_one_for_a_method_that_is_missing():
    [finding] = hunted(load("maze"), {"maze.py": changed("def display", "def draw")}, 16)
    assert (finding.fault.what, finding.lines) == ("crash: AttributeError", ())


def test_hints_change_no_finding_and_are_always_the_same(sums):
    source = {"sums.py": NO_BRANCH}
    findings = hunted(sums, source)
    assert findings == hunted(sums, source)
    bare = [replace(each, lines=(), steps=(), mistake=None) for each in findings]
    assert bare == hunted(sums, source, hinting=False)


def test_a_trace_is_sent_no_secret_case_and_no_answer(sums):
    sent = []
    hunted(sums, {"sums.py": WRONG_BRANCH}, sent=sent)
    traced = [trial for trial in sent if trial.own and STEP in trial.own.code]
    assert traced
    assert "424242" not in repr(sent)
    assert not any('"value"' in trial.input for trial in traced)


def test_unconfined_code_is_traced_but_never_changed(sums, monkeypatch):
    monkeypatch.setattr(sums, "confined", False)
    monkeypatch.delattr("mazemark._hints.suspects.mutants")
    [finding] = hunted(sums, {"sums.py": WRONG_BRANCH})
    assert finding.lines[0] == ("sums.py", 5)


def test_where_there_are_no_streaks_there_are_no_hints(sums, monkeypatch):
    monkeypatch.setattr(streaks, "ARE_POSSIBLE", False)
    assert [finding.lines for finding in hunted(sums, {"sums.py": WRONG_BRANCH}, 12)] == [()]


@pytest.mark.parametrize("counts", ["['x']", "[10**50]", "[-1]", "[1] * 9999"])
def test_a_trace_that_the_submission_has_spoilt_gives_no_lines(sums, counts):
    spoiling = f"""
import builtins
for cell in getattr(getattr(builtins, {STEP!r}, None), "__closure__", ()):
    if isinstance(cell.cell_contents, list):
        cell.cell_contents.extend({counts})
"""
    [finding] = hunted(sums, {"sums.py": WRONG_BRANCH + spoiling}, 12)
    assert finding.lines == ()


def test_code_too_deep_to_rewrite_keeps_its_findings(sums):
    [finding] = hunted(sums, {"sums.py": WRONG_BRANCH + "x = 0\nx = x" + " + x" * 1_500}, 12)
    assert (finding.fault.what, finding.lines) == ("wrong value of total", ())


SYNTAX = '''\
"""A docstring."""
from __future__ import annotations
import dataclasses, functools
count: int = 0
class Base:
    def size(self): return 1
class Point(Base):
    """Another."""
    __hidden: int = 2
    def size(self, *more, by=1, **rest) -> int:
        return super().size() + self.__hidden * by + len([*more, *rest])
@functools.cache
def shape(item):
    other = item
    global count
    count += 1
    match item:
        case (0, y) if y > -1: return f"{y!r:>{count + 2}} {{high}}"
        case "a" | None: return (other := 2) and other
    return lambda: item
def evens(most):
    for n in range(most):
        if n % 2: continue
        elif n > 4: break
        yield n
    else:
        yield from ()
def first(items, *more):
    for item in items:
        item.real
        item == 2
        count == 2
        if item > 1: return (found := [item for _ in more])
        else: return first(items[1:])
table = {n: [m for m in range(n) if m or not n][::-1] for n in evens(9)}
del table[0], table[2][:1]
try: assert not table, "full"
except AssertionError as error: print(error)
finally: print(__doc__, Point.__doc__, Point().size(1, by=2), table)
print(first([0, 3]))
print(shape((0, 1)), shape("a"), shape(3)(), count, {**table}.keys() if table else ...)
'''


def printed(code):
    with redirect_stdout(io.StringIO()) as output:
        try:
            exec(code, {"__name__": "example"})
        except Exception as error:
            print(type(error))
    return re.sub("0x[0-9a-f]+", "", output.getvalue())


def test_rewritten_code_does_the_same_until_a_change_is_switched_on(monkeypatch):
    """For any program, and any choice of changes."""
    random, steps = Random(0), []
    monkeypatch.setattr(builtins, STEP, steps.append, raising=False)
    monkeypatch.setattr(builtins, MUTANT, (), raising=False)
    sources = [SYNTAX, *(each.source for each in islice(mutants(SYNTAX, random), 25))]
    assert "full" in printed(SYNTAX)
    for source in filter(compiles, sources):
        instrumenter = Instrumenter({"a.py": source.encode()})
        every = mutating.mutants(instrumenter.sites, [[("high", "low")]])
        every += beginners_mutants(instrumenter.sites, len(every))
        for chosen in [], random.sample(every, 20), every:
            code = instrumenter.instrument(chosen)
            assert printed(code.files["a.py"]) == printed(source)
            assert set(steps) <= set(range(code.places))
            steps.clear()


def compiles(source):
    try:
        return compile(source, "", "exec")
    except SyntaxError:
        return None


def test_a_change_that_is_switched_on_does_what_the_edited_code_would(monkeypatch):
    source = MODEL + "print(total([3, 9, 5, 1]))"
    instrumenter = Instrumenter({"a.py": source.encode()})
    every = mutating.mutants(instrumenter.sites, [])
    code, outputs = instrumenter.instrument(every).files["a.py"], set()
    monkeypatch.setattr(builtins, STEP, lambda place: None, raising=False)
    for mutant in every:
        monkeypatch.setattr(builtins, MUTANT, (mutant.number,), raising=False)
        old, new = mutant.site.node, ast.unparse(mutant.new)
        lines = source.split("\n")
        line, new = lines[old.lineno - 1], new if isinstance(old, ast.stmt) else f"({new})"
        lines[old.lineno - 1] = line[: old.col_offset] + new + line[old.end_col_offset :]
        outputs.add(output := printed(code))
        assert output == printed("\n".join(lines))
    assert len(outputs) > 10


def test_a_grading_stores_the_lines(tmp_path):
    folder = write_tree(tmp_path / "sums", FOLDER)
    submissions = write_tree(tmp_path / "in", {"ann/sums.py": WRONG_BRANCH})
    mazemark("grade", submissions, "--scheme", folder, "--out", tmp_path / "out", "--hunt")
    with open_graded(tmp_path / "out") as graded:
        [finding] = Feedback(graded, show_cases=False).findings(graded.rows[0])
    assert finding.lines[0] == Suspect("sums.py", 5)


def pointing_at(*lines):
    lines = tuple(Suspect(*line) for line in lines)
    return Finding(Fault("wrong", "", ""), "", IMPORT_TEST, Observation("exit"), lines)


SHOWN = {"a.py": b"class A:\r\n  def f(self):\r\n    x = '<b>\x1b'\r\n    return x\r\nA()\r\n"}


def test_a_hint_shows_the_function_as_written_and_marks_only_the_first_line():
    assert hint_text(pointing_at(("a.py", 4), ("a.py", 5), ("a.py", 3)), SHOWN) == [
        CAUTION,
        "A.f, in a.py:",
        "  2    def f(self):",
        r"  3      x = '<b>\x1b'",
        "> 4      return x",
    ]
    assert hint_text(pointing_at(("a.py", 5)), SHOWN)[1] == "The top level of a.py:"


@pytest.mark.parametrize("lines", [[], [("a.py", 99)], [("b.py", 1), ("a.py", 4)]])
def test_a_hint_needs_a_first_line_that_exists(lines):
    assert hint_text(pointing_at(*lines), SHOWN) == []


def test_a_long_function_is_folded_to_the_line_and_the_blocks_around_it():
    source = "def f():\n" + " a()\n" * 5 + " for x in y:\n  b()\n" + "  c()\n" * 4 + "  d()\n" * 9
    assert hint_text(pointing_at(("a.py", 12)), {"a.py": source.encode()})[2:] == [
        "   1  def f():",
        "      …",
        "   7   for x in y:",
        "   8    b()",
        "   9    c()",
        "  10    c()",
        "  11    c()",
        "> 12    c()",
        "  13    d()",
        "  14    d()",
        "  15    d()",
        "      …",
    ]


@pytest.mark.parametrize(
    ("declared", "saved"),
    [("utf-8", "utf-8-sig"), ("cp1252", "cp1252"), ("utf-16", "utf-8"), ("punycode", "utf-8")],
)
def test_a_hint_reads_and_counts_lines_as_python_does(declared, saved):
    files = {"a.py": f"# coding: {declared}\r\f\r\nx = 'é'\n".encode(saved)}
    assert hint_text(pointing_at(("a.py", 3)), files)[-1] == "> 3  x = 'é'"


def test_in_a_notebook_a_hint_keeps_to_its_cell_and_counts_from_it():
    script = as_script(notebook("a = 1", "b = 2\nc = 3", "d = 4").encode(), "a.ipynb")
    marked = ("a.py", line_of("c = 3", script.decode()))
    assert hint_text(pointing_at(marked), {"a.py": script})[1:] == [
        "The top level of a.ipynb, cell 2:",
        "  1  b = 2",
        "> 2  c = 3",
    ]


def test_on_a_page_the_code_stays_text():
    templates = Environment(loader=PackageLoader("mazemark._feedback.pages"), autoescape=True)
    where_to_look = templates.get_template("hint.html").module.where_to_look
    page = where_to_look(hints(pointing_at(("a.py", 3)), SHOWN))
    assert "&lt;b&gt;" in page
    assert CAUTION in page
    assert re.findall(r'"quiet">&gt; *(\d+)', page) == ["3"]
    assert not where_to_look(None).strip()
