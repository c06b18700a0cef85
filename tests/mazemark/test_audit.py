"""`mazemark audit --scheme`: what it reports, and the cases that it adds."""

import json
import re
import shutil

import pytest

from mazemark._assignment.deriving import derived, ground
from mazemark._audit import adding, survivors
from mazemark._audit.formats import NewCase, calls_in_comments, doubts_in, file_of_doubts
from mazemark._core import verdicts as nouns
from mazemark._core.runs import Trial
from mazemark.assignment import Assignment, load
from submissions import mazemark, verdicts, write_tree

CALLS = (
    'version = 2\nmodule = "work"\nmodel = "model.py"\n[groups.calls]\nfeed = "call"\nmarks = 6\n'
)
SEARCH = """\
def search(x, items):
    for at in range(len(items)):
        if x <= items[at]:
            return at
    return len(items)


def main():
    print(search(1, [2]))


if __name__ == "__main__":
    main()
"""
SIGN = "def sign(n):\n    if n > 2:\n        return 1.5\n    return 0.5\n"


@pytest.fixture(autouse=True, scope="module")
def few_inputs():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Assignment, "hunt_size", 20)
        patch.setattr(ground, "_BATCH", 20)
        patch.setattr(derived, "_STARTS_OF_A_KIND", 2)
        patch.setattr(derived, "_DEPARTURES_OF_A_TRAIT", 3)
        yield


def audit(folder, *options, status=1):
    return json.loads(
        mazemark("audit", "--scheme", folder, "--json", *options, status=status).stdout
    )


def files_in(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


def failed_cases(folder, source):
    """Mark a program by the folder, which must load with no warning."""
    assignment = load(folder)
    tests = assignment.marking_tests({}, pytest.fail)
    judged = zip(tests, verdicts(assignment, tests, {"work.py": source}), strict=True)
    return [test.case for test, verdict in judged if not all(verdict.passed)]


def changes(report):
    return {(each["line"], each["before"], each["after"]): each for each in report["missed"]}


@pytest.fixture(scope="module")
def lazy(tmp_path_factory):
    """A folder with lazy cases after `--add`, with its files before, and the report."""
    files = {
        "assignment.toml": CALLS,
        "model.py": SEARCH,
        "cases/public/shown.txt": "search(2, [1, 3, 5])\n",
        "cases/audit.txt": "search(3, [1, 4])\nsearch( 3,[1,4] )\n",
    }
    folder = write_tree(tmp_path_factory.mktemp("lazy"), files)
    return folder, files, audit(folder, "--add")


def test_a_missed_mutant_comes_with_an_input_on_which_it_is_really_wrong(lazy):
    *_, report = lazy
    assert 0 < report["caught"] < report["mutants"]
    assert len(changes(report)) > 1
    for (line, before, after), each in changes(report).items():
        lines, right, wrong = SEARCH.split("\n"), {"__name__": ""}, {"__name__": ""}
        lines[line - 1] = lines[line - 1].replace(before, after)
        exec(SEARCH, right)
        exec("\n".join(lines), wrong)
        assert wrong["search"](2, [1, 3, 5]) == wrong["search"](3, [1, 4]) == 1
        assert each["expected"] == repr(eval(each["input"], right)) != each["observed"]


def test_a_line_that_no_test_runs_is_named_unless_only_a_script_runs_it(lazy):
    [unrun] = lazy[2]["unrun"]
    assert (unrun["file"], unrun["line"], unrun["code"]) == ("model.py", 5, "return len(items)")
    assert eval(unrun["input"], {"search": lambda x, items: all(x > item for item in items)})


def test_a_doubtful_case_says_what_its_answer_would_be(lazy):
    added = (lazy[0] / "cases/audit_2.txt").read_text()
    assert re.search(r"The answer would be: 0\n# search\(\d, \[\]\)", added)


def test_an_audit_with_no_input_to_try_is_no_clean_pass(tmp_path):
    model = "def f(xs):\n    return sum(x * 2 for x in xs if x > -5)"
    cases = "f([2] * 3)\nf([4] * 2)"
    files = {"assignment.toml": f"derive_inputs = false\n{CALLS}", "model.py": model}
    folder = write_tree(tmp_path, files | {"cases/all.txt": cases})
    assert "cannot tell" in mazemark("audit", "--scheme", folder, status=1).stdout


def test_cheap_programs_are_marked(lazy):
    scores = [(each["mark"], each["is_full"]) for each in lazy[2]["scores"]]
    assert scores == [(0, False), (6, True), (6, True)]


def test_what_the_cases_share_comes_with_a_case_that_lacks_it(lazy):
    shared = {each["trait"]: each["input"] for each in lazy[2]["shared"]}
    unsorted = shared["In every call of search, argument 2 is sorted."]
    assert eval(unsorted, {"search": lambda x, items: items != sorted(items)})


def test_a_repeated_case_is_named(lazy):
    assert lazy[2]["duplicates"] == [{"case": "audit#2", "same_as": "audit#1"}]


def test_add_writes_one_new_file_in_which_doubtful_cases_are_commented_out(lazy):
    folder, before, report = lazy
    after = files_in(folder)
    lines = after.pop("cases/audit_2.txt").split("\n")
    assert after == before
    for case in report["added"]["cases"]:
        at = lines.index(f"# {case['input']}" if case["doubt"] else case["input"])
        assert not case["doubt"] or lines[at - 1].startswith(f"# {case['doubt']} The answer")
    by_bisection = "import bisect\ndef search(x, items): return bisect.bisect_right(items, x)"
    assert failed_cases(folder, by_bisection) == []  # no case has settled that tie
    assert failed_cases(folder, "def search(x, items): return 1")


def test_a_second_audit_leaves_declined_cases_alone(lazy):
    folder, *_ = lazy
    before = files_in(folder)
    report = audit(folder, "--add", status=0)
    assert report["declined"]
    assert files_in(folder) == before


def test_the_commented_cases_can_be_turned_on(lazy, tmp_path):
    folder = shutil.copytree(lazy[0], tmp_path / "quiz")
    file = folder / "cases/audit_2.txt"
    file.write_text(re.sub(r"(?m)^# (?=search\()", "", file.read_text()))
    assert failed_cases(folder, SEARCH) == []
    assert failed_cases(folder, SEARCH.replace("<=", "<"))
    assert failed_cases(folder, SEARCH.replace("return len(items)", "return at + 1"))


@pytest.mark.parametrize(
    "body",
    [
        "return sorted(people, key=lambda person: person[1])",
        "done = []\n    for person in people:\n"
        "        done.insert(sum(other[1] <= person[1] for other in done), person)\n"
        "    return done",
    ],
)
def test_a_tie_is_named_and_no_new_case_has_one(tmp_path, body):
    files = {
        "assignment.toml": CALLS.replace("[", 'generator = "make.py"\n['),
        "model.py": f"def by_age(people):\n    {body}\n",
        "make.py": "def generate(random, size):\n"
        "    return f'by_age({[(name, random.randint(1, 6)) for name in \"abc\"[: size]]})'",
        "cases/all.txt": "by_age([('a', 2), ('b', 2)])\nby_age([('a', 1)])\n",
    }
    report = audit(write_tree(tmp_path, files), "--add")
    assert [(each["case"], each["is_mild"]) for each in report["accidents"]] == [("all#1", False)]
    other_way = "def by_age(people): return sorted(people[::-1], key=lambda person: person[1])"
    assert failed_cases(tmp_path, other_way) == ["all#1"]
    assert "by_age([])\n" in (tmp_path / "cases/audit.txt").read_text().replace("# by_age", "")


def test_a_search_gets_a_case_with_several_items_that_fit(tmp_path):
    model = "def has(items):\n for n in items:\n  if n:\n   return True\n return False"
    cases = "has([0, 1, 0, 0])\nhas([0, 0])\nhas([1, 0])"
    audit(
        write_tree(tmp_path, {"assignment.toml": CALLS, "model.py": model, "cases/a.txt": cases}),
        "--add",
    )
    assert failed_cases(tmp_path, "def has(items): return sum(items) == 1") == ["audit#2"]
    assert {"# has([])", "# has(())"} < {*(tmp_path / "cases/audit.txt").read_text().split("\n")}


def test_spare_cases_can_all_go_at_once(tmp_path):
    calls = [f"sign({n})" for n in (-1, 0, 1, 2, 3, 4, 5, 6)]
    files = {"assignment.toml": CALLS, "model.py": SIGN, "cases/all.txt": "\n".join(calls)}
    whole = audit(write_tree(tmp_path, files), status=0)
    kept = [call for at, call in enumerate(calls, 1) if f"all#{at}" not in whole["spare"]]
    assert len(kept) < len(calls) - 1
    assert (
        audit(write_tree(tmp_path, {"cases/all.txt": "\n".join(kept)}), status=0)["caught"]
        == whole["caught"]
    )


def test_each_group_gets_a_secret_file_that_it_takes(tmp_path):
    groups = {"a": "a_*.txt", "b": "b.txt", "c": "c"}
    scheme = 'version = 2\nmodule = "work"\nmodel = "model.py"\n' + "".join(
        f'[groups.{name}]\nfeed = "call"\nmarks = 1\ncases = "{cases}"\n'
        for name, cases in groups.items()
    )
    files = {
        "assignment.toml": scheme,
        "model.py": "".join(f"def {name}(n):\n    return n % 4\n" for name in groups),
        "cases/a_1.txt": "a(0)\na(-4)\na(8)",
        "cases/b.txt": "b(0)\nb(-4)\nb(8)",
        "c/public/1.txt": "c(0)\nc(-4)\nc(8)",
    }
    added = audit(write_tree(tmp_path, files), "--add")["added"]
    places = {(case["input"][0], case["file"]) for case in added["cases"]}
    assert places == {("a", "cases/a_audit.txt"), ("b", "cases/b_audit.txt"), ("c", "c/audit.txt")}
    [step] = added["steps"]
    write_tree(
        tmp_path, {"assignment.toml": scheme.replace('cases = "b.txt"', step.split("write: ")[1])}
    )
    failed = failed_cases(tmp_path, "a = b = c = lambda n: 0")
    assert {case.partition("#")[0] for case in failed} == {"a_audit", "b_audit", "c/audit"}


SCRIPT = {
    "assignment.toml": CALLS.replace('"call"', '"stdin"'),
    "model.py": "n = int(input())\nif n > 4:\n    print('big')\nelse:\n    print('small')\n",
    "cases/one.txt": "1\n",
    "cases/two.txt": "2\n",
    "cases/nine.txt": "9\n",
}


def test_a_script_gets_a_file_for_each_case(tmp_path):
    report = audit(write_tree(tmp_path, SCRIPT), "--add")
    assert [each["mark"] for each in report["scores"]] == [0, 4]
    new = {name: text for name, text in files_in(tmp_path).items() if name not in SCRIPT}
    assert "| 0\n" in new.pop("audit-doubtful.md")
    assert new == {"cases/audit.txt": "4\n", "cases/audit_2.txt": "5\n"}
    assert failed_cases(tmp_path, SCRIPT["model.py"].replace(">", ">=")) == ["audit"]
    assert "No gap found." in mazemark("audit", "--scheme", tmp_path).stdout


def test_nothing_is_left_if_writing_fails(tmp_path, monkeypatch):
    def write_one(path, content, write=adding.write_file):
        if path.name != "audit.txt":
            raise OSError(28, "No space left on device")
        write(path, content)

    monkeypatch.setattr(adding, "write_file", write_one)
    run = mazemark("audit", "--scheme", write_tree(tmp_path, SCRIPT), "--add", status=1)
    assert "No space" in run.stderr
    assert files_in(tmp_path) == SCRIPT


def test_doubtful_inputs_are_read_back_as_they_were():
    texts = ["", "\n", "a\n\n b\n", "Group x: y\n| z\n"]
    cases = [NewCase(text, nouns.Test("", Trial("all", text), ""), "two\nlines") for text in texts]
    assert list(doubts_in(file_of_doubts(cases))) == [("all", text) for text in texts]


SUITE = """\
import unittest
from gradescope_utils.autograder_utils.decorators import weight
from work import sign


class TestSign(unittest.TestCase):
    @weight(2)
    def test_small(self):
        self.assertAlmostEqual(sign(1), 0.5, places=2)

    @weight(3)
    def test_large(self):
        self.assertTrue(sign(6))
"""


def test_a_suite_is_judged_by_its_own_assertions_and_gets_a_secret_file(tmp_path):
    scheme = (
        'version = 2\nmodule = "work"\nmodel = "model.py"\n[groups.all]\ntests = ["test_sign.py"]\n'
    )
    files = {"assignment.toml": scheme, "model.py": SIGN, "test_sign.py": SUITE}
    report = audit(write_tree(tmp_path, files), "--add")
    assert (3, "return 1.5", "return 2.5") in changes(report)  # though a test runs it
    assert all(line != 4 for line, *_ in changes(report))
    assert (report["unrun"], report["total"], report["scores"][1]["mark"]) == ([], 5, 5)
    [step] = report["added"]["steps"]
    write_tree(
        tmp_path, {"assignment.toml": re.sub("tests = .*", step.split("write: ")[1], scheme)}
    )
    assert failed_cases(tmp_path, SIGN.replace("1.5", "1.501")) == []
    assert failed_cases(tmp_path, SIGN.replace("1.5", "2.5"))
    file = tmp_path / "test_audit.py"
    doubtful = [case["input"] for case in report["added"]["cases"] if case["doubt"]]
    assert list(calls_in_comments(file.read_text())) == doubtful != []
    file.write_text(file.read_text().replace("# def ", "def "))
    new = [
        t.rules.suite for t in load(tmp_path).marking_tests({}, pytest.fail) if "audit" in t.case
    ]
    assert [(each.weight, each.is_public) for each in new] == [("2", False)] * len(
        report["added"]["cases"]
    )


@pytest.mark.parametrize("name", ["maze", "tangram"])
def test_a_built_in_has_a_right_solution_to_mutate(name):
    assignment = load(name)
    files, mutated = assignment.solution_to_mutate()
    tests = assignment.marking_tests(assignment.built_in_cases(1), pytest.fail)
    one_of_each = list({test.group: test for test in reversed(tests)}.values())
    sources = {name: code.decode() for name, code in files.items()}
    assert all(all(each.passed) for each in verdicts(assignment, one_of_each, sources))
    assert {*mutated} < files.keys()


def test_a_budget_cuts_a_built_in_short_and_says_so(monkeypatch):
    monkeypatch.setattr("mazemark.builtin.maze.hooks.Hooks.hunt_size", 5)
    monkeypatch.setattr(survivors, "_STEPS_FOR_TESTS", 1_000_000)
    monkeypatch.setattr(survivors, "_MUTANTS_IN_A_WAVE", 400)
    report = audit("labyrinth", status=0)
    assert report["caught"]
    assert re.match(r"Only \d+ of [\d,]+ changes", report["limits"][0])
    assert (report["spare"], report["unrun"]) == ([], [])


def test_what_cannot_be_audited_is_told_what_to_do(tmp_path):
    no_model = CALLS.replace('model = "model.py"\n', "")
    write_tree(tmp_path, {"test_work.py": SUITE, "quiz/assignment.toml": no_model})
    for arguments, advice in (
        (["--scheme", tmp_path / "test_work.py"], "test_work.py --model FILE"),
        (["--scheme", tmp_path / "quiz"], "name one under `model`"),
        (["--scheme", "maze", "--add"], "mazemark init DIR --from maze"),
    ):
        assert advice in mazemark("audit", *arguments, status=1).stderr
    assert "either --scheme" in mazemark("audit", status=2).stderr
    assert "--add goes with" in mazemark("audit", tmp_path, "--add", status=2).stderr
