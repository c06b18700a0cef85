"""A hunt with no generator tries only inputs that are like the cases."""

import ast
import datetime
import json
import pickle
import re
import zipfile
from itertools import islice

import pytest

from mazemark._assignment.deriving.secrets import Secrets
from mazemark._grading.opening import open_graded
from mazemark.assignment import load
from submissions import mazemark, write_tree

SCHEME = """\
version = 2
module = "solution"
model = "model.py"
{}
[groups.calls]
feed = "{}"
marks = 4
"""
ANY = "def f(*arguments):\n    return 1"
SEARCH = "def f(x, xs):\n    return sum(each < x for each in xs)"
SEARCHES = ["f(4, [1, 4, 9])", "f(0, [2, 3])", "f(12, [1, 5, 6, 8])", "f(3, [])"]
WRONG_AT_THE_END = (
    "def f(x, xs):\n    return min(sum(each < x for each in xs), max(len(xs) - 1, 0))"
)


def calls(model, cases, keys=""):
    scheme = SCHEME.format(keys, "call")
    return {"assignment.toml": scheme, "model.py": model, "cases/secret.txt": "\n".join(cases)}


def script(model, cases):
    files = {f"cases/{number}.txt": text for number, text in enumerate(cases)}
    return files | {"assignment.toml": SCHEME.format("", "stdin"), "model.py": model}


@pytest.fixture
def derive(tmp_path):
    """Return a folder's first inputs, with some steps of shrinking the last."""

    def derive(files, fewest=20):
        derive.assignment = assignment = load(write_tree(tmp_path / "task", files))
        assignment.marking_tests({}, len)
        with assignment.at_work():
            texts = list(islice(assignment.hunting_ground(0), 120))
            texts += [other for text in texts[-2:] for other in assignment.smaller(text)]
        assert len(set(texts)) >= fewest
        return texts

    return derive


def arguments(text):
    return [ast.literal_eval(argument) for argument in ast.parse(text).body[0].value.args]


def is_a_date(*parts):
    try:
        return datetime.date(*parts)
    except ValueError:
        return False


@pytest.mark.parametrize(
    ("cases", "is_allowed"),
    [
        (SEARCHES, lambda x, xs: xs == sorted(set(xs)) and 0 <= x <= 12 and 0 not in xs),
        (["f(3, [7, 1, 7])", "f(1, [9, 4, 2, 2, 8])"], lambda k, xs: 1 <= k <= len(xs) > 1),
        (["f(0, 'abc')", "f(4, 'cabbage')"], lambda i, s: i < len(s) and {*s} <= {*"abcge"}),
        (["f([1, 2], [5, 3])", "f([4, 0, 9], [1, 1, 8])"], lambda a, b: len(a) == len(b)),
        (["f(7, [2, 7, 1])", "f(3, [9, 8, 3, 5])"], lambda x, xs: x in xs),
        (["f(2, 90)", "f(40, 41)", "f(7, 7)"], lambda low, high: low <= high),
        (["f(5)", "f(25)", "f(1000)", "f(90)"], lambda n: n % 5 == 0),
        (["f([2, 0, 1])", "f([1, 3, 0, 4, 2])"], lambda xs: sorted(xs) == [*range(len(xs))]),
        (["f([1, 4, 1])", "f([9, 2, 5, 2, 9])", "f([3, 3])"], lambda xs: xs == xs[::-1]),
        (["f('$50.00')", "f('$12.50')", "f('$99.25')"], re.compile(r"\$\d\d\.\d\d").fullmatch),
        (["f(2020, 1, 31)", "f(2021, 12, 25)", "f(1999, 2, 1)"], is_a_date),
        (["f([[1, 2], [3, 1], [0, 2]])", "f([[4, 5, 6]])"], lambda m: len({*map(len, m)}) == 1),
        (["f(['#..', '..#'])", "f(['#.#.', '....', '##.#'])"], lambda g: len({*map(len, g)}) == 1),
        (["f('7:05')", "f('23:59')", "f('0:30')"], re.compile(r"(1?\d|2[0-3]):[0-5]\d").fullmatch),
        (
            ["f([('Ann', 30), ('Bo', 19), ('Ann', 25)])", "f([('Cy', 21), ('Bo', 40)])"],
            lambda rows: (
                len({age for _, age in rows}) == len(rows)
                and all(name in ("Ann", "Bo", "Cy") for name, _ in rows)
            ),
        ),
        (
            ["f({'a': ['b'], 'b': []})", "f({'c': ['a', 'b'], 'a': ['c'], 'b': ['a']})"],
            lambda graph: all(node in graph for nodes in graph.values() for node in nodes),
        ),
    ],
)
def test_calls_keep_what_all_the_cases_share(derive, cases, is_allowed):
    texts = derive(calls(ANY, cases))
    assert [text for text in texts if not is_allowed(*arguments(text))] == []


def is_counted(text):
    (n, k), numbers = (list(map(int, line.split())) for line in text.splitlines())
    return k <= n == len(numbers)


@pytest.mark.parametrize(
    ("cases", "is_allowed"),
    [
        (["3 2\n10 20 5\n", "5 5\n7 1 2 8 3\n", "4 1\n1 2 3 9\n"], is_counted),
        (
            ["3\n10\n20\n5\n", "1\n7\n", "4\n1\n-2\n3\n9\n"],
            lambda text: int(text.split()[0]) == text.count("\n") - 1,
        ),
        (
            ["add 3\nshow\ndone\n", "add 5\nadd 12\nshow\nadd 1\nshow\ndone\n"],
            re.compile(r"(add \d+\n|show\n)+done\n").fullmatch,
        ),
    ],
)
def test_standard_input_keeps_its_form(derive, cases, is_allowed):
    model = "import sys\nprint(len(sys.stdin.read()), 'add', 'show', 'done')"
    assert [text for text in derive(script(model, cases)) if not is_allowed(text)] == []


def test_statements_are_thinned_and_recombined(derive):
    model = "class Jar:\n    size = 0\n    def put(self, n):\n        self.size += n"
    cases = ["j = Jar(); j.put(1); j.size", "j = Jar(); j.put(9); j.put(4); j.size"]
    texts = derive(calls(model, cases))
    assert all(re.fullmatch(r"j = Jar\(\); (j\.put\(\d\); )+j\.size", text) for text in texts)
    assert {1, 2, 3} <= {text.count("put") for text in texts}


def test_a_preludes_literal_is_thinned(derive):
    files = calls(ANY, ["f(DAYS)"], 'prelude = "days.py"') | {"days.py": "DAYS = (3, 1, 4, 9, 5)"}
    files["cases/public/a.txt"] = "f((2, 8, 7))"
    assert {len(arguments(text)[0]) for text in derive(files) if "DAYS" not in text} == {2, 3, 4, 5}


@pytest.mark.parametrize(
    ("body", "cases", "is_allowed"),
    [
        (
            "return max(xs, key=xs.count)",
            ["f([1, 2, 1])", "f([3, 4, 4, 5])"],
            lambda xs: sum(xs.count(x) == max(map(xs.count, xs)) for x in set(xs)) == 1,
        ),
        (
            "top = xs[0]\n    for x in xs:\n        if x % 5 > top % 5: top = x\n    return top",
            ["f([1, 9, 2])", "f([8, 6, 6, 5])"],
            lambda xs: len({x for x in xs if x % 5 == max(x % 5 for x in xs)}) == 1,
        ),
        (
            "for x in xs:\n        if x > 5: return x",  # which gives None if there is no such x
            ["f([1, 9, 2])", "f([6, 3])"],
            lambda xs: sum(x > 5 for x in xs) >= 1 and len({x for x in xs if x > 5}) == 1,
        ),
        ("return round(sum(xs) / 2)", ["f([1, 9, 2])", "f([7, 3])"], lambda xs: sum(xs) % 2 == 0),
        ("return f'{sum(xs) / 4:.1f}'", ["f([1, 9, 2])", "f([7, 3])"], lambda xs: sum(xs) % 2 == 0),
        ("return (xs[0] - 4) ** 0.5", ["f([5, 1, 2])", "f([9, 3])"], lambda xs: xs[0] >= 4),
        (
            "return sorted((x % 5, x) for x in xs)[-1][1]",
            ["f([1, 9, 2])", "f([8, 6, 6, 5])"],
            lambda xs: len({x for x in xs if x % 5 == max(x % 5 for x in xs)}) == 1,
        ),
        ("return 60 // (xs[0] - 4)", ["f([1, 9, 2])", "f([7, 3])"], lambda xs: xs[0] != 4),
        (
            "while xs[0] == 4: pass\n    return 1",
            ["f([1, 9, 2])", "f([7, 3])"],
            lambda xs: xs[0] != 4,
        ),
    ],
)
def test_no_input_has_an_answer_that_the_cases_leave_open(derive, body, cases, is_allowed):
    texts = derive(calls(f"def f(xs):\n    {body}", cases))
    assert [text for text in texts if not is_allowed(*arguments(text))] == []


def test_a_tie_that_a_case_settles_is_hunted(derive):
    model = "def f(xs):\n    return max(xs, key=xs.count)"
    texts = derive(calls(model, ["f([1, 2, 1])", "f([3, 4, 5, 2])"]))
    assert any(len({*arguments(text)[0]}) == 2 == len(arguments(text)[0]) for text in texts)


def test_an_input_raises_only_as_some_cases_do(derive):
    model = "def f(n):\n    if n < 0 or n == 5:\n        raise ValueError\n    return n"
    texts = derive(calls(model, ["f(1)", "f(12)", "f(-2)", "f(-9)"]), fewest=19)
    assert {arguments(text)[0] for text in texts} == {*range(-9, -1), *range(1, 13)} - {5}


def test_an_input_goes_only_to_the_groups_whose_cases_it_is_like(derive):
    groups = "".join(f'[groups.{n}]\nfeed = "stdin"\ncases = "{n}"\nmarks = 1\n' for n in "ab")
    files = {"assignment.toml": SCHEME.partition("{}")[0] + groups, "model.py": "print(input())"}
    texts = {"a/1": "1\n", "a/2": "20\n", "b/1": "50\n", "b/2": "90\n"}
    derive(files | {f"cases/{name}.txt": text for name, text in texts.items()})
    taken = [[test.group for test in derive.assignment.tests("", f"{n}\n")] for n in (7, 30, 60)]
    assert taken == [["a"], [], ["b"]]


def test_what_the_cases_share_is_named_with_an_input_that_breaks_it(derive):
    derive(calls(SEARCH, SEARCHES))
    found = {each.shared: each.texts[0] for each in derive.assignment.derived.departures()}
    _, unsorted = arguments(found["In every call of f, argument 2 is sorted."])
    _, doubled = arguments(found["In every call of f, argument 2 has no item twice."])
    assert unsorted[0] > unsorted[1]
    assert doubled[0] == doubled[1]


def hunted(tmp_path, files, source, *options, status=1):
    scheme, file = write_tree(tmp_path / "task", files), tmp_path / "solution.py"
    file.write_text(source)
    run = mazemark("hunt", file, "--scheme", scheme, "--count", 80, *options, status=status)
    return json.loads(run.stdout)["failures"] if options else run.stderr


def test_a_failure_is_shrunk_and_gets_its_hint(tmp_path):
    [failure] = hunted(tmp_path, calls(SEARCH, SEARCHES), WRONG_AT_THE_END, "--json")
    assert (failure["input"], failure["lines"][0]["line"]) == ("f(2, [1])", 2)


def test_a_generator_comes_first(tmp_path):
    files = calls(SEARCH, SEARCHES, 'generator = "g.py"')
    files["g.py"] = "def generate(random, size):\n    return 'f(77, [66])'"
    assert hunted(tmp_path, files, WRONG_AT_THE_END, "--json")[0]["input"] == "f(77, [66])"


def test_it_can_be_turned_off(tmp_path):
    files = calls(SEARCH, SEARCHES, "derive_inputs = false")
    assert "no inputs to try" in hunted(tmp_path, files, WRONG_AT_THE_END)


def findings(tmp_path):
    with open_graded(tmp_path / "out") as graded:
        return [each.text for each in graded.findings(graded.rows[0].findings)]


def test_a_void_case_allows_no_input(tmp_path, mark):
    files = calls(SEARCH, [*SEARCHES[:3], "f(3, [5, 5])"])
    wrong = SEARCH.replace("in xs", "in set(xs)")
    mark(files, "--hunt", a=wrong)
    assert findings(tmp_path) == ["f(2, [1, 1])"]
    mazemark("grade", "--out", tmp_path / "out", "--void", "secret#4")
    assert findings(tmp_path) == []


@pytest.mark.parametrize(
    ("secret", "shown", "is_given_away"),
    [
        ("racecar", "raceca", True),
        ("racecar", "racear", True),
        ("racecar", "cera", False),
        ([17, 4, 99, 23, 8], [17, 4, 99, 23], True),
        ([17, 4, 99, 23, 8], [4, 17, 8], False),
        (987654321, 987654320, True),
        ("the quick brown fox jumps over the lazy dog", "quick brown fox", True),
        ("the quick brown fox jumps over the lazy dog", "lazy fox", False),
        ("open to all", "open to all", False),
    ],
)
def test_most_of_a_secret_case_gives_it_away(secret, shown, is_given_away):
    secrets = Secrets([[secret]], public=[["open to all"]])
    assert secrets.are_given_away_by([shown]) == is_given_away


def test_neither_marking_nor_a_kit_shows_most_of_a_secret_case(tmp_path, mark):
    files = calls("def f(s):\n    return len(s)", ["f('zebrafish')", "f('')"])
    files["cases/public/a.txt"] = "f('cat')"
    mark(files, "--hunt", a="def f(s):\n    return len(s) + ('brafis' in s)")
    assert findings(tmp_path) == []
    scheme = write_tree(tmp_path / "task", files)
    mazemark("kit", "--scheme", scheme, "--count", 300, "--out", tmp_path / "kit.pyz")
    kit = pickle.loads(zipfile.ZipFile(tmp_path / "kit.pyz").read("kit.pickle"))
    texts = [test.trial.input for test in kit.tests]
    assert len(texts) > 100
    assert [text for text in texts if re.search("zebraf|ebrafi|brafis|rafish|''", text)] == []


def test_what_cannot_change_in_a_secret_case_is_secret_too(derive):
    secret = "'the hidden words of this exam ' * 3"
    texts = derive(calls(ANY, [f"f({secret}, 7)", f"f({secret}, 90)"]))
    assert [text for text in texts if derive.assignment.open_tests(text)] == []


def test_no_input_names_a_secret_file(derive):
    model = "import os\ndef f(name, n):\n    return os.path.exists(name) + n"
    files = calls(model, ["f('hidden.csv', 3)"], 'provided = ["hidden.csv", "open.csv"]')
    files |= {"cases/public/a.txt": "f('open.csv', 1)\nf('open.csv', 40)"}
    texts = derive(files | {"hidden.csv": "", "open.csv": ""})
    assert {arguments(text)[0] for text in texts} == {"open.csv"}


SUITE = """\
import unittest
from bank import divisors, half

class Tests(unittest.TestCase):
    def test_twelve(self):
        self.assertCountEqual(divisors(12), [1, 2, 3, 4, 6, 12])

    def test_two(self):
        self.assertCountEqual(divisors(2), [1, 2])

    def test_half(self):
        for n in 1, 30:
            self.assertAlmostEqual(half(n), n / 2, places=2)
"""
DIVISORS = """\
def divisors(n):
    return [d for d in range(1, n + 1) if n % d == 0]
def half(n):
    return n / 2
"""


@pytest.fixture
def suite(course):
    scheme = 'version = 2\nmodule = "bank"\nmodel = "m.py"\n[groups.g]\ntests = ["test_bank.py"]'
    return course.has({"assignment.toml": scheme, "test_bank.py": SUITE, "m.py": DIVISORS})


def test_a_suites_calls_are_compared_as_loosely_as_it_does(suite):
    right = DIVISORS.replace("[d for", "{-(-d) for").replace("== 0]", "== 0}")
    assert "No fault found in" in suite.check(right.replace("n / 2", "n / 2 + 0.001"), status=0)


def test_a_suites_hunt_finds_what_its_tests_miss(suite):
    shown = suite.check(DIVISORS.replace("== 0]", "== 0 and d != 5]"))
    assert "wrong value of divisors (no marks lost)" in shown
    assert "list(divisors(5))" in shown
    assert "If the task rules it out" in shown


def test_a_hunted_call_is_the_example_of_a_secret_test_and_not_a_second_fault(suite):
    suite.grade("--hunt", ann=DIVISORS.replace("== 0]", "== 0 and d != 3]"))
    page = suite.page("ann")
    assert "list(divisors(3))" in page
    assert "no marks lost" not in page
    assert "divisors(12)" not in page
