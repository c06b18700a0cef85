"""What is said beside an example: the name of a wrong value, and the scene of a crash."""

import ast
import random
import subprocess
import sys
from collections import Counter

import pytest

from mazemark._core import naming, program, verdicts
from mazemark._core.differences import input_lines
from mazemark._core.inside.values import describe
from mazemark._core.runs import Command, Limits, Setup, Trial
from mazemark._core.values import Tolerance
from submissions import mazemark, write_tree

USUAL = Tolerance(1e-9, 1e-12)
SCHEME = """\
version = 2
module = "answer"
model = "model.py"
derive_inputs = false
[groups.calls]
feed = "call"
marks = 10
"""
QUIZ = {
    "assignment.toml": SCHEME,
    "model.py": "def evens(xs):\n    return [x for x in xs if x % 2 == 0]\n",
    "cases/public/shown.txt": "evens([1, 2, 4])",
    "cases/secret.txt": "evens([7771, 7772, 7774, 7776])",
}


def named(right, given, *, is_ordered=True):
    return " ".join(naming.of_value(describe(right), describe(given), USUAL, is_ordered))


@pytest.mark.parametrize(
    ("right", "given", "name"),
    [
        ([1, 2], (1, 2), "The value is a tuple, but should be a list. Its items are right."),
        ([1, 2], (1, 3), "The value is a tuple, but should be a list."),
        (3, "3", "The value is a string, but should be a number."),
        (3, object(), "The value is an object, but should be a number."),
        (3, named, "The value is a function that has not been called, but should be a number."),
        (
            3,
            [3],
            "The value is a list, but should be a number. The right value is the only item in it.",
        ),
        (
            [1, 2, 3],
            [3, 2, 1],
            "The value is reversed: it has the right items, from last to first.",
        ),
        ([1, 2, 0.3], [2, 1, 0.1 + 0.2], "The value has the right items, but in another order."),
        ([1, (2,), 3], [1], "The value lacks 2 items: (2,), 3."),
        ([1, 2], [1, 2, 1], "The value has 1 extra item: 1."),
        ({1, 2}, {2, "a"}, "The value lacks 1 item: 1. The value has 1 extra item: 'a'."),
        ([*range(9)], [0], "The value lacks 8 items: 1, 2, 3, 4, …."),
        ([*range(50)], [*range(60, 90)], "The value has 30 items, but should have 50."),
        ([1], [], "The value is empty, but should not be."),
        ({"a": 1, "b": 2}, {"a": 1}, "The value lacks 1 key: 'b'."),
        ({"a": [1, 5]}, {"a": [1, 9]}, "The item at ['a'][1] is 9, but should be 5."),
        (
            {"a": 1, "b": 2},
            Counter(a=1, b=3),
            "The item at ['b'] is off by one: it is 1 too large.",
        ),
        (Counter(a=1, z=0), Counter(a=3), "The item at ['a'] is 3, but should be 1."),
        (3, 2, "The value is off by one: it is 1 too small."),
        (2.5, 2, "The value is the right one rounded down to a whole number."),
        (4, -4, "The value has the wrong sign."),
        ("Ab", "ab", "The value differs only in its capital letters."),
        ("a, b", "a, b, ", "The value has an extra ', ' at its end."),
        (3, 7, ""),
        (True, False, ""),
        (float("inf"), 1, ""),
        (1e300, 10**400, ""),
    ],
)
def test_a_wrong_value_is_named(right, given, name):
    assert named(right, given) == name


def test_order_is_not_blamed_where_it_does_not_count():
    said = named([1, 2, 3], [1, 2, 9], is_ordered=False)
    assert said == "The value lacks 1 item: 3. The value has 1 extra item: 9."


def test_what_is_said_of_two_lists_is_true():
    draw = random.Random(0)
    for _ in range(500):
        right, given = (draw.choices(range(4), k=draw.randint(1, 4)) for _ in range(2))
        if right == given or " at [" in (said := named(right, given)):
            continue
        assert ("reversed" in said) == (right[::-1] == given)
        assert ("right items" in said) == (sorted(right) == sorted(given))
        for word, one, other in ("lacks", right, given), ("extra", given, right):
            listed = said.partition(word)[2].partition(":")[2].partition(".")[0]
            assert Counter(ast.literal_eval(f"[{listed}]")) == Counter(one) - Counter(other)


@pytest.fixture
def check(tmp_path):
    def check(source, quiz=QUIZ, **beside):
        files = {"answer.py": source, **{f"{name}.py": text for name, text in beside.items()}}
        file, scheme = write_tree(tmp_path / "own", files), write_tree(tmp_path / "quiz", quiz)
        options = "--scheme", scheme, "--count", 1
        return mazemark("check", file / "answer.py", *options, status=1).stdout

    return check


LOUD = "class Loud:\n    def __repr__(self):\n        while True: pass\n    __dir__ = __repr__\n"
CLASS = {
    "prints": "def evens(xs):\n    print([x for x in xs if x % 2 == 0])",
    "debugs": "def evens(xs):\n    print(xs)",
    "early": "print([2, 4])\ndef evens(xs):\n    pass",
    "closes": "import os\ndef evens(xs):\n    os.close(1)",
    "varies": "def evens(xs):\n    return [4, 2] if xs[0] == 1 else xs[1:2]",
    "pops": "def evens(xs):\n    xs.pop()\n    return xs",
    "misspelt": "def evens(xs):\n    new_list = xs[1:]\n    return new_lst + xs",
    "loud": LOUD + "def evens(xs):\n    a = Loud(); a.items = [a, *xs * 9]\n    a.itms + a.items",
    "reads": "def evens(xs):\n    return input()",
    "hidden": "def evens(xs):\n    return xs[1:] if xs[0] == 1 else xs[9]",
}


@pytest.fixture(scope="module")
def told(tmp_path_factory):
    """For each student, all that their page and their export say."""
    folder = tmp_path_factory.mktemp("naming")
    sources = write_tree(folder / "in", {f"{name}.py": text for name, text in CLASS.items()})
    out, scheme = folder / "out", write_tree(folder / "quiz", QUIZ)
    mazemark("grade", sources, "--out", out, "--scheme", scheme)
    mazemark("report", out)
    mazemark("export", out, "--to", "gradescope", "--out", out / "report/students")
    files = sorted((out / "report/students").rglob("*.*"))
    return {n: [f.read_text() for f in files if n in (f.stem, f.parent.name)] for n in CLASS}


@pytest.mark.parametrize(
    ("student", "sentence"),
    [
        ("prints", "evens prints the answer, but does not return it."),
        ("debugs", "evens prints something, but returns nothing (None)"),
        ("early", "evens returns nothing (None) for this input."),
        ("closes", "evens returns nothing (None) for this input."),
        ("varies", "The value is reversed"),
        ("pops", "The call also changes its argument."),
        ("misspelt", "is not defined. Did you mean: "),
        ("misspelt", "xs = [1, 2, 4]"),
        ("loud", "Did you mean: "),
        ("loud", ", 1, 2, 4, 1, 2, 4, 1, 2, 4, 1, 2, "),
        ("reads", "asks for more input than there is"),
        ("hidden", "IndexError"),
    ],
)
def test_the_page_and_the_export_say_it(told, student, sentence):
    assert len(told[student]) == 2
    assert all(sentence in text for text in told[student])


def test_nothing_is_told_of_a_secret_case(told):
    assert not any("777" in text for texts in told.values() for text in texts)
    assert not any("lacks" in text for text in told["varies"])


def test_two_names_make_one_card(check):
    said = check(CLASS["varies"])
    assert said.count("✗") == 1
    assert "What is wrong:" in said


def test_a_call_that_should_change_its_argument(check):
    quiz = QUIZ | {"model.py": "def evens(xs):\n    xs[:] = [x for x in xs if x % 2 == 0]\n"}
    said = check("def evens(xs):\n    xs = xs[1:]", quiz)
    assert "The call leaves its argument as it was, but should change it in place." in said


def test_a_file_that_hides_a_module_is_named(check):
    said = check("import statistics\n" + QUIZ["model.py"], numbers="one = 1")
    assert "Your numbers.py is imported in place of Python's own module numbers." in said
    assert "Remove your own trials" not in said


def test_a_method_has_one_card_however_it_is_called(check):
    model = "class A:\n    def size(self):\n        return 3\n"
    calls = "A().size()\nround(A().size(), 2)\nsorted([A().size()])"
    said = check(
        model.replace("3", "4"),
        {"assignment.toml": SCHEME, "model.py": model, "cases/a.txt": calls},
    )
    assert said.count("✗") == 1
    assert "✗ wrong value of size (−10.00 in 3 tests)" in said


def test_the_kit_says_the_same_on_its_oldest_python(tmp_path, python_3_9, monkeypatch):
    monkeypatch.setenv("PYTHONUNBUFFERED", "1")  # as an editor may
    scheme, kit = write_tree(tmp_path / "quiz", QUIZ), tmp_path / "kit.pyz"
    mazemark("kit", "--scheme", scheme, "--out", kit)
    for student, sentence in ("prints", "prints the answer, but"), ("misspelt", "    xs = ["):
        write_tree(tmp_path, {"own/answer.py": CLASS[student]})
        command = python_3_9, kit, tmp_path / "own/answer.py"
        assert sentence in subprocess.run(command, capture_output=True, text=True).stdout


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("", ["(empty)"]),
        ("1 2\n\n 3\n", ["1 2", "", " 3"]),
        ("  a b \r\nc\t", ["··a b·", "c→"]),
        ("\na\n\n", ["(an empty line)", "a", "(an empty line)"]),
    ],
)
def test_an_empty_input_and_space_round_one_are_seen(text, lines):
    assert input_lines(verdicts.Test("", Trial("group", text), "")) == lines


@pytest.mark.parametrize("name", ["harness", "crashes", "feeding", "values"])
def test_a_shortened_helper_is_the_same_code(name):
    whole = ast.parse(program.source(name))
    for node in ast.walk(whole):
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
            node.value = ast.Constant(0)
    shortened = ast.parse(program._helper(name)).body[0].value.args[0].value
    assert ast.dump(ast.parse(shortened)) == ast.dump(whole)


def test_a_calls_program_fits_on_a_command_line_of_windows():
    setup = Setup("answer", "case.txt", {}, Limits(), confined=False)
    code = program.fresh_program(setup, Command("", ".value", "call"), frozenset())
    assert len(subprocess.list2cmdline([sys.executable, "-c", code])) < 32_767 - 1_000
