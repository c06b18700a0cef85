"""What a marked class says of its tests: `mazemark audit MARKS`, and the marker's page."""

import json
import shlex
from pathlib import Path

import pytest

from mazemark._cli.audit_marks import audit_marks
from mazemark._grading.opening import open_graded
from mazemark._sandbox import runners
from submissions import marks_table, mazemark, write_tree

SCHEME = 'version = 2\nmodule = "quiz"\nmodel = "model.py"\n'
GROUP = '[groups.{}]\nfeed = "call"\nmarks = 8\n'


def longest(expression):
    return f"def longest(words):\n    return {expression}\n"


FIRST = longest("max(words, key=len, default='')")
LAST = longest("max(reversed(words), key=len, default='')")
SORTED = longest("max(sorted(words), key=len, default='')")
CRASHES_ON_NOTHING = longest("max(words, key=len)")
SHORTEST = longest("min(words, key=len, default='')")
ONLY_FOUR = longest("max(words[:4], key=len, default='')")

FAIR = [["a"], ["a", "bb"], ["bb", "a"], ["a", "ccc", "bb"], ["dddd", "a", "bb"], []]
TIES = [["pear", "kiwi"], ["<b>", "<i>"]]


def calls(inputs):
    return "".join(f"longest({words})\n" for words in inputs)


QUIZ = {
    "assignment.toml": SCHEME + GROUP.format("calls"),
    "model.py": FIRST,
    "cases/fair.txt": calls(FAIR),
    "cases/it's a tie.txt": calls(TIES),
}


def several(name, source, count):
    """Return so many distinct programs that behave alike."""
    return {f"{name}{number}": f"{source}# {number}\n" for number in range(count)}


def graded(folder, files, programs, *options):
    """Mark a class into a folder whose name needs quoting."""
    write_tree(folder / "in", {f"{name}/quiz.py": source for name, source in programs.items()})
    scheme, out = write_tree(folder / "quiz", files), folder / "my marks"
    graded.run = mazemark("grade", folder / "in", "--scheme", scheme, "--out", out, *options)
    return out


@pytest.fixture
def audit(capsys):
    """Return the JSON of an audit. `audit.found` is its verdict, and `audit.text` its words."""

    def audit(out):
        capsys.readouterr()
        audit.found = audit_marks(out, as_json=False, trust=False)
        audit.text = " ".join(capsys.readouterr().out.split())
        assert audit_marks(out, as_json=True, trust=False) == audit.found
        return json.loads(capsys.readouterr().out)

    return audit


def void_by(command):
    """Run a command that an audit gave, and return the numbers of all the void tests."""
    program, *arguments = shlex.split(command)
    assert program == "mazemark"
    mazemark(*arguments)
    with open_graded(Path(arguments[2])) as grading:
        return [test.number for test in grading.record.tests if test.is_void]


def counts(entries):
    return [(e["case"], e["failing"], e["otherwise_right"], e["observed"]) for e in entries]


TIED_CLASS = (
    several("first", FIRST, 2)
    | several("last", LAST, 4)
    | several("sorted", SORTED, 2)
    | several("wrong", SHORTEST, 2)
)


def test_ties_are_named_until_their_commands_have_voided_them(tmp_path, audit, monkeypatch):
    out = graded(tmp_path, QUIZ, TIED_CLASS)
    with monkeypatch.context() as patch:
        patch.setattr(runners, "_new_runner", None)  # so that nothing can be run
        ties = audit(out)["failed_together"]
    assert counts(ties) == [("it's a tie#1", 6, 8, "'kiwi'"), ("it's a tie#2", 4, 8, "'<i>'")]
    assert audit.found
    assert (
        "(6 of 8 otherwise right programs fail it) Input: longest(['pear', 'kiwi'])"
        f" Expected: 'pear' From 6 of them: 'kiwi' To void it: {ties[0]['command']}"
    ) in audit.text
    assert "unfair" not in audit.text

    assert void_by(ties[0]["command"]) == [7]
    assert [entry["number"] for entry in audit(out)["failed_together"]] == [8]
    assert void_by(ties[1]["command"]) == [7, 8]
    assert (audit(out)["failed_together"], audit.found) == ([], False)
    assert marks_table(out)["last0"]["mark"] == "8.00"


def test_a_model_that_is_the_odd_one_on_most_tests(tmp_path, audit):
    files = QUIZ | {"cases/fair.txt": calls([*FAIR[:2], ["a", "b"], ["c", "d"]])}
    out = graded(tmp_path, files, {"first": FIRST} | several("last", LAST, 3))
    assert [entry["number"] for entry in audit(out)["failed_together"]] == [3, 4, 5, 6]


def test_a_crash_or_none_that_many_share_is_only_a_hard_test(tmp_path, audit):
    gives_none = longest("max(words, key=len, default=None)")
    programs = several("a", CRASHES_ON_NOTHING, 2) | several("b", gives_none, 3) | {"c": FIRST}
    found = audit(graded(tmp_path, QUIZ, programs))
    assert (found["failed_together"], audit.found) == ([], False)
    assert counts(found["hard_tests"]) == [("fair#6", 5, 6, "None")]
    assert "catch real bugs" in audit.text


def test_copies_make_no_crowd(tmp_path, audit):
    programs = several("first", FIRST, 2) | {f"copy{number}": LAST for number in range(9)}
    assert audit(graded(tmp_path, QUIZ, programs))["failed_together"] == []


def test_a_few_in_a_large_class_make_no_crowd(tmp_path, audit):
    programs = several("first", FIRST, 13) | several("last", LAST, 3)
    assert audit(graded(tmp_path, QUIZ, programs))["failed_together"] == []


def test_a_case_of_two_groups_is_voided_in_one_at_a_time(tmp_path, audit):
    files = QUIZ | {"assignment.toml": SCHEME + GROUP.format("one") + GROUP.format("two")}
    ties = audit(graded(tmp_path, files, several("sorted", SORTED, 3)))["failed_together"]
    assert [(entry["group"], entry["number"]) for entry in ties] == [("one", 7), ("two", 15)]
    assert void_by(ties[1]["command"]) == [15]


def test_a_suites_test_is_named_and_voided_alone(course, audit):
    rows = [(words, max(words, key=len)) for words in [*FAIR[:3], TIES[0]]]
    suite = f"""\
        import pytest
        from quiz import longest

        @pytest.mark.parametrize("words, expected", {rows})
        def test_longest(words, expected):
            assert longest(words) == expected
        """
    course.has({"test_quiz.py": suite}).grade(module="quiz.py", **several("last", LAST, 3))
    [tie] = audit(course.out)["failed_together"]
    assert (tie["expected"], tie["observed"], tie["alike"]) == ("'pear'", "'kiwi'", 3)
    assert "['pear', 'kiwi']" in tie["input"]
    assert void_by(tie["command"]) == [4]


def test_a_fault_that_a_suite_charges_is_not_called_free(course, audit):
    suite = "from quiz import longest\n" + "".join(
        f"def test_{n}():\n    assert longest({words}) == {max(words, key=len)!r}\n"
        for n, words in enumerate([["a", "bb"], ["a", "ccc", "bb"]])
    )
    scheme = SCHEME + '[groups.all]\ntests = "test_quiz.py"\n'
    course.has({"assignment.toml": scheme, "model.py": FIRST, "test_quiz.py": suite})
    course.grade("--hunt", module="quiz.py", ann=longest("words[1]"), bob=SHORTEST)
    faults = audit(course.out)["uncharged_faults"]
    assert [(fault["with_full_marks"], fault["others"]) for fault in faults] == [(["ann"], [])]


GENERATOR = """\
def generate(random, size):
    lengths = random.sample(range(1, 9), random.randint(1, 6))
    return f"longest({['x' * length for length in lengths]})"
"""
GENERATED = QUIZ | {
    "assignment.toml": SCHEME + 'generator = "generate.py"\n' + GROUP.format("calls"),
    "generate.py": GENERATOR,
}


@pytest.fixture(scope="module")
def hunted(tmp_path_factory):
    both = longest("max(words[:4], key=len)")
    programs = several("last", LAST, 3) | {"ann": ONLY_FOUR, "bob": both, "cy": SHORTEST}
    return graded(tmp_path_factory.mktemp("hunted"), GENERATED, programs, "--hunt")


def test_faults_that_cost_nothing_are_gathered(hunted, audit):
    [fault] = audit(hunted)["uncharged_faults"]
    assert (fault["fault"], fault["with_full_marks"], fault["others"]) == (
        "wrong value of longest",
        ["ann"],
        ["bob"],
    )
    words = eval(fault["input"].removeprefix("longest"))
    assert len(words) == 5
    assert (fault["expected"], fault["observed"]) == (repr(words[4]), repr(max(words[:4], key=len)))
    assert "(2 programs have it, 1 with full marks)" in audit.text


def test_it_says_when_there_was_no_hunt(tmp_path, audit):
    out = graded(tmp_path, GENERATED, {"ann": ONLY_FOUR})
    assert (audit(out)["unhunted"], audit.found) == (1, False)
    assert f"1 program has not been hunted: `mazemark grade --out '{out}' --hunt`" in audit.text


def test_only_the_markers_page_has_the_audit(hunted, audit, visit):
    ties = audit(hunted)["failed_together"]
    mazemark("report", hunted)
    page = visit(hunted / "report/index.html")
    assert page.locator(".audit .command").all_text_contents() == [t["command"] for t in ties]
    assert page.locator(".audit .observed pre").all_text_contents()[:2] == ["'kiwi'", "'<i>'"]
    assert page.locator(".audit a").all_text_contents() == ["ann", "bob"]
    pages = [path.read_text() for path in (hunted / "report/students").iterdir()]
    assert len(pages) == 6
    assert not any("kiwi" in text or "--void" in text for text in pages)
