"""What a rescue mends, and what it leaves alone."""

import json
from itertools import islice
from random import Random

import pytest

from mazemark._rescue.slips import syntax, variables
from mazemark._rescue.slips.typos import retypings
from mazemark._rescue.source import Source, syntax_error
from planting import PLANTERS, parses, three_slips
from slips import LOGIC, SLIPS
from submissions import CORRECT, changed, cohort, mazemark, write_tree

WORDINGS = {"the plural of intersection", "no walls in the plural"}
CASES = {
    "bad_1.txt": "00\n04\n",
    "bad_2.txt": "01\n00\n",
    "maze_1.txt": "11110\n32310\n11000\n",
    "maze_2.txt": "10221230\n32212022\n30113100\n20300120\n32201232\n10011000\n",
    "maze_3.txt": "00\n00\n",
}


@pytest.fixture
def offers(tmp_path):
    def offers(batch, *options):
        options = options or ("--cases", write_tree(tmp_path / "cases", CASES))
        mazemark("grade", batch, "--out", tmp_path / "out", *options)
        found = json.loads(mazemark("rescue", tmp_path / "out", "--json").stdout)
        return {offer["submission"]: offer for offer in found}

    return offers


@pytest.fixture
def quiz(tmp_path, offers):
    """The offer for one source, under an assignment with one group."""

    def quiz(feed, model, source, files, settings=""):
        head = 'version = 2\nmodule = "quiz"\nmodel = "model.py"\n'
        files |= {"assignment.toml": f'{head}[groups.all]\nfeed = "{feed}"\nmarks = 4\n{settings}'}
        folder = write_tree(tmp_path / "quiz", files | {"model.py": model})
        return offers(write_tree(tmp_path / "in", {"a.py": source}), "--scheme", folder).get("a")

    return quiz


def added_lines(offer):
    return [line[1:].strip() for line in offer["diff"].splitlines()[2:] if line.startswith("+")]


def test_each_kind_of_slip_gets_its_marks_back(tmp_path, offers):
    planters = [*PLANTERS.values(), three_slips]
    sources = {f"s{n}": plant(CORRECT, Random(n)) for n, plant in enumerate(planters)}
    found = offers(cohort(tmp_path / "in", **sources))
    assert {id: offer["mended_mark"] for id, offer in found.items()} == dict.fromkeys(sources, 10)


@pytest.mark.parametrize("kind", ["a missing colon", "a missing bracket", "a missing comma"])
def test_the_line_as_it_was_is_among_the_likeliest_retypings(kind):
    right = CORRECT.splitlines(keepends=True)
    for seed in range(10):
        lines = PLANTERS[kind](CORRECT, Random(seed)).splitlines(keepends=True)
        [at] = [index for index, line in enumerate(lines) if line != right[index]]
        texts = ("".join([*lines[:at], new, *lines[at + 1 :]]) for _, new in retypings(lines, [at]))
        assert CORRECT in islice(filter(parses, texts), 5), lines[at]


def test_no_fault_of_logic_gets_an_offer(tmp_path, offers):
    sources = {f"s{n}": SLIPS[name][1] for n, name in enumerate(LOGIC) if name not in WORDINGS}
    assert offers(cohort(tmp_path / "in", **sources)) == {}


def test_a_slip_is_mended_and_the_logic_beside_it_is_not(tmp_path, offers):
    wrong = changed("len(gated)", "len(gated) + 1")
    found = offers(cohort(tmp_path / "in", a=changed("The maze has", "the maze has", wrong)))
    assert found["a"]["mark"] < found["a"]["mended_mark"] < 10
    assert [line[:14] for line in added_lines(found["a"])] == ['"The maze has"']


def test_a_bracket_that_would_make_an_endless_loop_is_passed_over(tmp_path, offers):
    found = offers(
        cohort(tmp_path / "in", a=changed("(line, end) in known", "(line, end in known"))
    )
    assert added_lines(found["a"]) == ["while (line, end) in known:"]


def test_a_slow_case_does_not_stop_a_mend(quiz):
    source = "import time\n" + changed(">= 0:", ">= 0", SUM) + "time.sleep(n // 10)\n"
    cases = {"cases/a.txt": "1\n", "cases/b.txt": "10\n"}
    assert quiz("stdin", SUM, source, cases)["mended_mark"] == 4


def test_a_name_is_mended_though_that_lays_a_crash_bare(tmp_path, offers):
    crash = "        1 / (len(self.links) < 15)\n"
    source = changed("def analyse(self):\n", f"def analyze(self):\n{crash}")
    source = changed("self.filename = filename", "self.filename = filename; print()", source)
    assert offers(cohort(tmp_path / "in", a=source))["a"]["mended_mark"] == 8


def test_a_fourth_slip_is_one_too_many(tmp_path, offers):
    three = "import lost\nimport gone\nimport absent\n"
    batch = cohort(tmp_path / "in", a=three + CORRECT, b=f"import left\n{three}{CORRECT}")
    assert list(offers(batch)) == ["a"]


def test_an_import_that_is_used_stays(tmp_path, offers):
    source = "import lost\n" + changed("def display(self):", "def display(self):\n        lost.f()")
    assert offers(cohort(tmp_path / "in", a=source)) == {}


@pytest.mark.parametrize(
    ("encoding", "start"), [("utf-8-sig", ""), ("cp1252", "# coding: cp1252"), ("cp1252", "")]
)
def test_a_file_as_windows_saves_it(tmp_path, offers, encoding, start):
    source = changed("def analyse(self):", "def analyse(self)")
    text = f"{start}\n\n# Zoé\n{source}".replace("\n", "\r\n")
    found = offers(cohort(tmp_path / "in", a=text.encode(encoding)))
    assert (found["a"]["mended_mark"], added_lines(found["a"])) == (10, ["def analyse(self):"])


def test_wordings_that_other_strings_have_right(tmp_path, offers):
    sources = {
        "indent": changed('"    \\\\draw (', '"  \\\\draw ('),
        "stop": changed('end=".\\n"', 'end="\\n"'),
        "last": changed('{document}\\n"', '{document}"'),
    }
    found = offers(cohort(tmp_path / "in", **sources))
    results = {id: (offer["mended_mark"], len(added_lines(offer))) for id, offer in found.items()}
    assert results == dict.fromkeys(sources, (10, 1))


def test_a_slip_in_a_second_file(tmp_path, offers):
    files = {"a/work.py": changed("(steps):", "(steps)"), "b/work.py": CORRECT + "Maze('m.txt')"}
    files |= dict.fromkeys(["a/maze.py", "b/maze.py"], "from work import Maze, MazeError")
    files |= {"c/maze.py": changed("def analyse", "def analyze"), "c/old.py": CORRECT}
    found = offers(write_tree(tmp_path / "in", files))
    assert [(offer["mended_mark"], offer["diff"][:13]) for offer in found.values()] == [
        (10, "--- a/work.py"),
        (10, "--- a/work.py"),
        (10, "--- a/maze.py"),
    ]


SIGNS = "n = int(input())\nprint('It is', 'positive' if n > 0 else 'negative')\n"


@pytest.mark.parametrize(("folder", "is_mended"), [("cases/public", True), ("cases", False)])
def test_no_wording_is_learnt_from_a_secret_case(quiz, folder, is_mended):
    cases = {"cases/public/a.txt": "1\n", f"{folder}/b.txt": "-1\n"}
    offer = quiz("stdin", SIGNS, SIGNS.replace("negative", "below zero"), cases)
    assert (offer and added_lines(offer)) == (SIGNS.splitlines()[1:] if is_mended else None)


@pytest.mark.parametrize(
    "wrong",
    [
        "print('It is', 'negative' if n > 0 else 'positive')",
        "print('It is', 'positive' if n > 0 else 'positive')",
        "print('It is', 'positive' if n > 0 else 'less than 0')",
        "print('It is', 'positive' if n > 0 else 'not above or at zero')",
    ],
)
def test_what_is_more_than_a_wording(quiz, wrong):
    cases = {"cases/public/a.txt": "1\n", "cases/public/b.txt": "-1\n"}
    assert quiz("stdin", SIGNS, f"n = int(input())\n{wrong}\n", cases) is None


def test_a_wording_inside_an_f_strings_braces(quiz):
    source = "n = int(input())\nprint(f\"It is { {1: 'positive'}.get(n, 'Negative')}\")\n"
    cases = {"cases/public/a.txt": "1\n", "cases/public/b.txt": "-1\n"}
    assert quiz("stdin", SIGNS, source, cases)["mended_mark"] == 4


def test_a_print_is_mended_though_the_code_crashes_on_some_cases(quiz):
    source = "print('Start')\n" + changed("n > 0", "n / n * n > 0", SIGNS)
    offer = quiz("stdin", SIGNS, source, {"cases/a.txt": "1\n", "cases/b.txt": "0\n"})
    assert (offer["mended_mark"], added_lines(offer)) == (2, ["# print('Start')"])


def test_a_returned_string_is_logic(quiz):
    cases = {"cases/public/a.txt": "f()\n"}
    assert quiz("call", "def f(): return 'yes'", "def f(): return 'Yes'", cases) is None


def test_a_misspelt_function_and_its_own_calls(quiz):
    model = "def factorial(n): return n * factorial(n - 1) if n else 1\n"
    offer = quiz("call", model, model.replace("rial", "ral"), {"cases/a.txt": "factorial(3)\n"})
    assert (offer["mended_mark"], added_lines(offer)) == (4, [model.strip()])


SUM = "n = int(input())\nif n >= 0:\n    print('The sum is', n + n)\n"
SUM_CASES = {"cases/public/a.txt": "1\n", "cases/public/b.txt": "0\n"}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("is',", "is ',"),
        ("'The sum is', n + n", "f'The sum is {n + n}.'"),
        ("'The sum is', n + n", "f'The sum is {n + n}\\n'"),
        ("'The sum is', n + n", "'The sum is ' str(n + n)"),
        ("'The sum is'", "\u201cThe sum is\u201d"),
        (">=", "=>"),
        ("n + n", "sum([0n, n])"),
        ("if n >= 0:\n    print", "if n >= 0\n    if True\n        print"),
        ("if n", "print(n, end=' ')\nif n"),
    ],
)
def test_a_beginners_slips(quiz, old, new):
    assert quiz("stdin", SUM, changed(old, new, SUM), dict(SUM_CASES))["mended_mark"] == 4


@pytest.mark.parametrize(
    ("model", "source"),
    [
        ("print('prime')", "print('TODO')"),
        ("print('It is', 'big' if input() > '0' else 'small')", "print('It is unknown')"),
        ("print('It is', 'low')", "print('It is', 'low' if input() < '0' else 'unknown')"),
        ("print('It is low')", "print('It is low' if input() < '0' else 'It is unknown')"),
        ("print('Owes: -' + str(7))", "print('Owes: ' + str(7))"),
        ("print('not one', input() == 'one')", "BAD = 'two'\nprint('not', BAD, input() == BAD)"),
        ("print(int(input()) < 1)", "print(int(input()) <> 1)"),
    ],
)
def test_a_mend_writes_no_answer(quiz, model, source):
    assert quiz("stdin", model, source, dict(SUM_CASES)) is None


def test_the_right_word_in_another_sentence_is_no_wrong_branch(quiz):
    model = SUM + "print('That is all')\n"
    offer = quiz("stdin", model, changed("sum is", "sum was", model), dict(SUM_CASES))
    assert offer["mended_mark"] == 4


def test_a_word_of_the_input_is_no_wording_as_in_the_feedback(quiz):
    cases = {"cases/public/a.txt": "Ann\n"}
    assert quiz("stdin", "print('Hello', input())", "print('Hello', 'Someone')", cases) is None


def test_another_function_is_no_misspelling(quiz):
    sources = (f"def {name}_value(x): return {name}(x)" for name in ("max", "min"))
    assert quiz("call", *sources, {"cases/a.txt": "max_value([1])\n"}) is None


def test_what_only_trial_code_imports(quiz):
    model = "def f(): return 1\n"
    source = f"import lost\n{model}lost.plot(f())\nif __name__ == '__main__':\n    lost.show()\n"
    assert quiz("call", model, source, {"cases/a.txt": "f()\n"})["mended_mark"] == 4


def test_a_search_is_repeated_once_there_is_more_to_learn_from(tmp_path, quiz):
    source = changed("sum", "Sum", SUM)
    assert quiz("stdin", SUM, source, {"cases/a.txt": "1\n"}) is None
    (tmp_path / "quiz/cases/a.txt").unlink()
    assert quiz("stdin", SUM, source, {"cases/public/a.txt": "1\n"})["mended_mark"] == 4


def test_check_outlasts_code_too_deep_to_search(tmp_path):
    deep = "def unused(x):\n    return " + " + ".join("x" * 1500) + "\n"
    file = cohort(tmp_path, a=deep + changed("The maze", "the maze")) / "a/maze.py"
    assert "wording" in mazemark("check", file, "--count", 1, status=1).stdout


def test_a_misspelt_variable_under_a_suite(tmp_path, offers):
    suite = "from quiz import f\ndef test_f():\n    assert f(2) == 2\n"
    scheme = write_tree(tmp_path, {"test_quiz.py": suite}) / "test_quiz.py"
    batch = write_tree(tmp_path / "in", {"a/quiz.py": "def f(number): return numbr\n"})
    assert added_lines(offers(batch, "--scheme", scheme)["a"]) == ["def f(number): return number"]


def texts_of(source, edits):
    return [source.with_changes(edit.changes).decode() for edit in edits]


@pytest.mark.parametrize(
    ("code", "name", "change"),
    [
        ("new_list = []\nnew_list.sort()\nprint(new_lst, f'{new_lst}')", "new_lst", "new_list"),
        ("def f(items): return [itme for item in items]", "itme", "item"),
        ("def f():\n total = 0\n totl += 1\n return total", "totl", "total"),
        ("def f(): return true\ndef g(): return true", "true", "True"),
        ("pritn(1)", "pritn", "print"),
        ("def f(days): return Day", "Day", "days"),
        ("def f(cost, cast): return cst", "cst", None),
        ("def f(total): return total\ndef g(): return totl", "totl", None),
        ("class A:\n total = 1\n def f(self): return totl", "totl", None),
        ("def f(row1): return row1 + row2", "row2", None),
        ("def f(rows): return rows[0] + row", "row", None),
        ("def f(date, bdays): return bdays[0] == days", "days", None),
        ("def f(x): return x + y", "y", None),
        ("def f(x): return x + sums", "sums", None),
        ("def f(results):\n if results: result = 1\n return result", "result", None),
    ],
)
def test_a_variable_is_respelt_where_one_name_alone_fits(code, name, change):
    source = Source("a.py", code.encode())
    right = [code.replace(name, change)] if change else []
    assert texts_of(source, variables._respellings(source, name)) == right


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("return total", "return totl", "return total"),
        ("total = 0", "totl = 0", "total = 0"),
    ],
)
def test_a_misspelt_variable_gets_its_marks_back(quiz, old, new, line):
    model = (
        "def f(xs):\n    total = 0\n    for x in xs:\n        total = total + x\n    return total\n"
    )
    offer = quiz("call", model, changed(old, new, model), {"cases/a.txt": "f([1, 2])\n"})
    assert (offer["mended_mark"], added_lines(offer)) == (4, [line])


@pytest.mark.parametrize(
    ("code", "mended"),
    [
        ("if len(x) == 0\nprint(x)\n", None),
        ("if len(x) == 0\nprint(x)\ndef f(:\n", None),
        ("while n -1\nprint(n)\n", None),
        ("if x:\nprint(1)\nprint(2)\n", None),
        ("print 'a'\n", None),
        ("if a > 0 && b: pass\n", None),
        ("if count 1: pass\n", None),
        ("if x=0: pass\n", "if x==0: pass\n"),
        ("if x = (): pass\n", "if x == (): pass\n"),
        ("for i in range(n:\n  pass\n", "for i in range(n):\n  pass\n"),
        ("def f():\nreturn 1\n", "def f():\n    return 1\n"),
        ("a()\n b()\n", "a()\nb()\n"),
        (
            "if x:\r\n\xa0\xa0a\u2009= '\xa0#'\u200b # it's\xa0\r\n\xa0\xa0b()\r\n",
            "if x:\r\n  a = '\xa0#' # it's\xa0\r\n  b()\r\n",
        ),
    ],
)
def test_no_retyping_is_one_that_a_person_would_not_write(code, mended):
    source = Source("a.py", code.encode())
    rivals = texts_of(source, syntax._rivals(source, syntax_error(code)))
    assert rivals == ([mended] if mended else [])


def test_a_long_mend_of_no_break_spaces_is_shown_whole(tmp_path, quiz):
    model = "def f(n):\n" + "    n += 1\n" * 250 + "    return n\n"
    offer = quiz("call", model, model.replace("    ", "\xa0" * 4), {"cases/a.txt": "f(1)\n"})
    assert offer["mended_mark"] == 4
    assert "+    return n" in mazemark("rescue", tmp_path / "out", "--accept", "a").stdout
    mazemark("report", tmp_path / "out")
    assert "+    return n" in (tmp_path / "out/report/code/a.html").read_text()
    assert "out of date" in mazemark("rescue", tmp_path / "out", "--undo", "a").stderr


AREA = "a = int(input('Width: '))\nb = int(input('Height: '))\nprint('Area:', a * b)\n"


@pytest.mark.parametrize(
    "source",
    [
        AREA.replace("'Width: '", "").replace("'Height: '", ""),
        AREA.replace("Height: ", "And now please type the other one").replace("Area", "area"),
        AREA.replace("'Height: '", "").replace("'Area:', ", "'Area', "),
    ],
)
def test_a_prompt_is_mended_in_its_input(quiz, source):
    cases = {"cases/public/a.txt": "2\n3\n"}
    offer = quiz("stdin", AREA, source, cases, 'compare = ["output", "prompts"]')
    assert offer["mended_mark"] == 4
    assert set(added_lines(offer)) == set(AREA.splitlines()) - set(source.splitlines())
