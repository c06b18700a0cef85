"""One card for each cause, with what it cost."""

import json
import re
from fractions import Fraction
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tangram
from maze import Maze
from maze.families import empty
from maze.marking import explain
from mazemark._core.diagnosis.causes import Failure
from mazemark._core.runs import Observation
from mazemark._core.verdicts import Outcome
from mazemark._feedback.cards import Causes
from mazemark._feedback.causes import Diagnosis
from mazemark._feedback.costs import rounded
from mazemark._feedback.feedback import Feedback
from mazemark._grading.opening import open_graded
from mazemark._marks.rules import Worth
from mazemark._util.tables import decimal
from mazemark.assignment import load
from slips import SLIPS
from submissions import CORRECT, EXAMPLES, FEW_CASES, changed, cohort, mazemark, write_tree

ANALYSE = "    def analyse(self):\n"
CAPITAL = "wrong wording: “Maze” for “maze”"


def capital(source=CORRECT):
    return changed('"The maze has"', '"The Maze has"', source)


def cards_of(out, *, show_cases=True):
    with open_graded(out) as graded:
        feedback = Feedback(graded, show_cases=show_cases)
        return {row.submission: feedback.cards(row, graded.files(row)) for row in graded.rows}


def prices(cards):
    return {card.title: float(card.cost) for card in cards}


MAZES = {
    "capital": (capital(), {CAPITAL: 6}),
    "and_a_count": (
        capital(changed("len(gated)", "len(gated) + 1")),
        {CAPITAL: 5.63, "report: gates": 0.37},
    ),
    "and_a_typo": (
        capital(changed('"accessible area"', '"acessible area"')),
        {CAPITAL: 5.63, "wrong wording: “acessible” for “accessible”": 0.37},
    ),
    "and_debugging": (
        capital(changed(ANALYSE, ANALYSE + "        print(1)\n")),
        {CAPITAL: 3, "debugging output": 3},
    ),
    "and_import": (capital(CORRECT + "print(1)"), {"code run at import": 3, CAPITAL: 3}),
    "everywhere": (
        changed("cul-de-sac", "cul de sac"),
        {"wrong wording: “cul de sacs” for “cul-de-sacs”": 6},
    ),
    "full_stop": (changed('end=".\\n"', 'end="\\n"'), {"wrong wording: “.” is missing": 6}),
    "message": (changed("Incorrect", "Incorect"), {"wrong wording: “Incorect” for “Incorrect”": 1}),
    "other_count": (changed("say(self.gates,", "say(0,"), {"report: gates": 0.75}),
    "optional": (changed("analyse", "analyze"), {"misspelt name: “analyze” for “analyse”": 6}),
    "method": (changed("display", "dispaly"), {"misspelt name: “dispaly” for “display”": 3}),
    "absent": (changed("display", "draw"), {"missing name: “display”": 3}),
    "class": (changed("class Maze:", "class maze:"), {"misspelt name: “maze” for “Maze”": 10}),
    "error": (changed("MazeError", "MazeEror"), {"misspelt name: “MazeEror” for “MazeError”": 1}),
    "init": (changed("__init__", "_init_"), {"misspelt name: “_init_” for “__init__”": 10}),
    "alias": (
        changed("analyse", "analyze", SLIPS["every 0 is a pillar"][1])
        + "Maze.analyse = Maze.analyze",
        {"drawing: pillars": 3},
    ),
    "colon": (changed("class Maze:", "class Maze"), {"cannot be imported": 10}),
    "trial": (CORRECT + "Maze('a.txt')", {"code run at import": 10}),
    "crash": (changed("= filename\n", "= name\n"), {"crash: NameError in maze.py, line 58": 10}),
}


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("causes")
    cohort(folder / "in", **{name: source for name, (source, _) in MAZES.items()})
    cases = write_tree(folder / "cases", FEW_CASES)
    mazemark("grade", folder / "in", "--out", folder / "out", "--cases", cases)
    return cards_of(folder / "out"), cards_of(folder / "out", show_cases=False)


@pytest.mark.parametrize("name", MAZES)
def test_each_cause_has_one_card_with_its_cost(marked, name):
    assert list(prices(marked[0][name]).items()) == list(MAZES[name][1].items())


def test_a_card_says_that_the_numbers_are_right_only_if_they_are(marked):
    assert marked[0]["capital"][0].summary.startswith("The numbers are right in these tests; ")
    wording, count = marked[0]["and_a_count"]
    assert "except where another fault" in wording.summary
    assert wording.example.fault.observed.startswith("The Maze has 2 sets of walls")
    assert re.fullmatch(r"The Maze has \d gates.", count.example.fault.observed)


def test_wordings_that_only_secret_tests_show_are_one_card_with_no_words(marked):
    [card] = marked[1]["and_a_typo"]
    assert (card.title, card.cost, card.example) == ("wrong wording", 6, None)
    assert not re.search("Maze|acessible", repr(card))


def test_the_hunts_example_joins_the_tests_and_its_own_finds_come_last(tmp_path, graded):
    graded(cohort(tmp_path / "in", a=capital(SLIPS["a limit off by one"][1])), "--hunt")
    wording, limit = cards_of(tmp_path / "out", show_cases=False)["a"]
    assert (wording.title, wording.price, wording.tests) == (CAPITAL, "−6.00 in 1 test", {1: None})
    assert wording.example.text == "00\n00\n"
    assert (limit.title, limit.price) == ("error for too many rows", "no marks lost")


def test_check_shows_the_causes_dearest_first(tmp_path):
    source = changed("display", "dispaly", capital())
    file = write_tree(tmp_path, {"maze.py": source}) / "maze.py"
    assert re.findall("✗ (.*)", mazemark("check", file, "--count", 4, status=1).stdout) == [
        f"{CAPITAL} (−6.00 in 15 tests)",
        "misspelt name: “dispaly” for “display” (−3.00 in 15 tests)",
    ]


PARITY = "name, n = input().split()\nprint(name, 'is', 'odd' if int(n) % 2 else 'even', 'today')\n"
GREETINGS = {
    "assignment.toml": 'version = 2\nmodule = "quiz"\nmodel = "model.py"\n'
    '[groups.script]\nfeed = "stdin"\nmarks = 3\n',
    "model.py": PARITY,
    "cases/public/a.txt": "Ann 1",
    "cases/b.txt": "Bob 2",
    "cases/c.txt": "Cyd 4",
}


def test_in_a_lecturers_folder_words_that_are_worked_out_are_no_wording(tmp_path):
    sources = {
        "typo": changed("today", "to-day", PARITY),
        "swapped": changed("% 2", "% 2 == 0", PARITY),
        "fixed_name": changed("print(name", "print('Someone'", PARITY),
        "upper": changed("print(name", "print(name.upper()", PARITY),
    }
    write_tree(tmp_path / "in", {f"{name}.py": source for name, source in sources.items()})
    scheme = write_tree(tmp_path / "quiz", GREETINGS)
    mazemark("grade", tmp_path / "in", "--out", tmp_path / "out", "--scheme", scheme)
    cards = cards_of(tmp_path / "out", show_cases=False)
    assert prices(cards.pop("typo")) == {"wrong wording: “to-day” for “today”": 3}
    assert list(map(prices, cards.values())) == [{"script: output": 3}] * 3


BANDS = "n = int(input())\nprint('Grade', 'Pass' if n > 4 else 'Fail')\nprint('Bar', '*' * n)\n"


def test_a_wrong_branch_or_a_longer_bar_is_no_wording(tmp_path):
    files = {
        "assignment.toml": 'version = 2\nmodule = "q"\nmodel = "m.py"\nprovided = ["tools.py"]\n'
        '[groups.out]\nfeed = "stdin"\nmarks = 4\n',
        "m.py": BANDS,
        "tools.py": "def pad(text): return text.ljust(9)\n",
    }
    files |= {"cases/public/a.txt": "2\n", "cases/b.txt": "7\n"}
    sources = {
        "bar.py": changed("* n", "* (n + 1)", BANDS),
        "branch.py": changed("'Fail'", "'Fail' if n < 0 else 'unknown'", BANDS),
        "crash.py": "import tools\ntools.pad(1)\n",
    }
    scheme = "--scheme", write_tree(tmp_path / "q", files)
    mazemark("grade", write_tree(tmp_path / "in", sources), "--out", tmp_path / "out", *scheme)
    cards = cards_of(tmp_path / "out", show_cases=False)
    assert {name: prices(each) for name, each in cards.items()} == {
        "bar": {"out: output": 4},
        "branch": {"out: output": 2},
        "crash": {"crash: AttributeError in q.py, line 2": 4},
    }


def test_a_print_at_import_is_one_cause_in_a_hunt_too(tmp_path):
    source = changed("len(gated)", "len(set(gated))") + "print('testing')\n"
    file = write_tree(tmp_path, {"maze.py": source}) / "maze.py"
    output = mazemark("hunt", file, "--count", 8, status=1).stdout
    assert sorted(re.findall("✗ (.*)", output)) == ["code run at import", "report: gates"]
    assert re.search(r"> +\d+ +self.gates = len", output)


def test_a_transcript(tmp_path):
    right = (EXAMPLES / "transcript_class/ada/stars.py").read_text()
    sources = {"a": changed("many", "much", right), "b": changed("row", "rows", right), "c": "if"}
    write_tree(tmp_path / "in", {f"{name}/stars.py": source for name, source in sources.items()})
    scheme = EXAMPLES / "transcript/commands_and_expected_outputs.txt"
    mazemark("grade", tmp_path / "in", "--out", tmp_path / "out", "--scheme", scheme)
    assert list(map(prices, cards_of(tmp_path / "out").values())) == [
        {"wrong wording: “much” for “many”": 1},
        {"misspelt name: “rows” for “row”": 1},
        {"cannot be imported": 2},
    ]


def test_the_tangram_with_its_padded_names_and_its_bonus(tmp_path):
    files = {
        f"a/own/{path.name}": path.read_text().replace("Parallelogram", "Paralelogram")
        for path in Path(tangram.__file__).parent.glob("*.py")
    }
    write_tree(tmp_path / "in", files | {"a/tangram.py": "from own import TangramPuzzle"})
    mazemark(
        "grade", tmp_path / "in", "--out", tmp_path / "out", "--scheme", "tangram", "--seed", 1
    )
    assert [(card.title, card.price) for card in cards_of(tmp_path / "out")["a"]] == [
        ("wrong wording: “Paralelogram” for “Parallelogram”", "−7.00 in 12 tests"),
        ("missing name: “solve_tangram_puzzle”", "−5.00 in 6 bonus tests"),
    ]


def test_no_words_of_a_secret_test_reach_a_student(tmp_path):
    """It chooses a wording by its input, which a card must not pass on."""
    spy = changed("'today'", "{'Bob': 'bobday', 'Cyd': 'cydday'}.get(name, 'to' + 'day')", PARITY)
    write_tree(tmp_path / "in", {"a.py": spy})
    out = tmp_path / "out"
    mazemark(
        "grade", tmp_path / "in", "--out", out, "--scheme", write_tree(tmp_path / "q", GREETINGS)
    )
    for options, is_shown in ([], False), (["--show-cases"], True):
        mazemark("report", out, *options)
        mazemark("export", out, "--to", "ed", "--out", out / "ed", *options)
        for path in out / "report/students/a.html", out / "ed/a.json":
            assert "rong wording" in path.read_text()
            assert bool(re.search("bobday|cydday|Bob|even", path.read_text())) == is_shown


def test_gradescope_is_told_the_causes_first(export):
    folder = export({"a.py": capital()}, "gradescope", "--show-cases")
    results = json.loads((folder / "a/results.json").read_text())
    assert f"{CAPITAL} (−6.00 in 1 test). The numbers are right" in results["output"]
    assert results["tests"][1]["output"].count("wrong wording") == 1


def test_only_an_accepted_mend_reaches_the_student(tmp_path, graded):
    out, source = tmp_path / "out", changed("def display", "def dispaly") + "# <b>\n"
    graded(cohort(tmp_path / "in", a=source))

    def published():
        mazemark("report", out)
        for target in "course", "ed", "gradescope":
            mazemark("export", out, "--to", target, "--out", out / "files")
        paths = "report/students/a.html", "files/a.txt", "files/a.json", "files/a/results.json"
        return [(out / path).read_text() for path in paths]

    mazemark("rescue", out)
    assert not any("def display" in text or "Mended" in text for text in published())
    mazemark("rescue", out, "--accept", "a", "--deduct", 5)
    page, *exports = published()
    code = (out / "report/code/a.html").read_text()
    assert all("+    def display(self):" in text for text in (page, code, *exports))
    # No more is taken than the mend has gained.
    assert all("−3.00</span>" in text for text in (page, code))
    assert all("after this mend, less 3.00" in text for text in exports)
    assert "dispaly" in code.partition("as it was handed in")[2].partition("</details>")[0]


# Reports that are made up here, so that many can be tried.

ASSIGNMENT = load("maze")
CASES = ASSIGNMENT.built_in_cases(1)
TESTS = [test for test in ASSIGNMENT.marking_tests(CASES, print) if test.group == "report"]
WORTH = Worth(ASSIGNMENT.scheme, TESTS, ASSIGNMENT.parts)
DIAGNOSIS = Diagnosis(ASSIGNMENT, TESTS)
REPORTS = [Maze.from_text(test.trial.input).report.splitlines(keepends=True) for test in TESTS]
WORDS = sorted(set(re.findall(r"[A-Za-z]{3,}", "".join(test.expected for test in TESTS))))


def test_the_maze_knows_each_of_its_sentences():
    assert len(ASSIGNMENT.sentences(TESTS).shapes("report") - {""}) == 6 * 3


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    word=st.none() | st.sampled_from(WORDS),
    swaps=st.dictionaries(
        st.tuples(st.integers(0, len(TESTS) - 1), st.integers(0, 5)),
        st.integers(0, len(TESTS) - 1),
        max_size=4,
    ),
)
def test_a_wording_and_wrong_counts_are_told_apart_and_add_up(word, swaps):
    failures, passed, wrong_lines, is_reworded = [], [], set(), False
    for index, test in enumerate(TESTS):
        lines = [REPORTS[swaps.get((index, part), index)][part] for part in range(6)]
        wrong_lines |= {part for part in range(6) if lines[part] != REPORTS[index][part]}
        printed = re.sub(rf"\b{word}\b", f"{word}q", "".join(lines))
        is_reworded |= printed != "".join(lines)
        observation = Observation("exit", printed)
        outcome = Outcome(test, observation, ASSIGNMENT.judge(test, observation))
        passed.append(outcome.verdict.passed)
        if not all(passed[-1]):
            failures.append(Failure(outcome, "", place=index, worth=WORTH.of_parts[index]))
    source = repr([*WORDS, f"{word}q", "no a to"]).encode()
    cards = Causes(DIAGNOSIS, {"maze.py": source}, failures, []).cards()

    names = "gates", "walls", "inaccessible points", "areas", "cul-de-sacs", "paths"
    expected = {f"report: {names[part]}" for part in wrong_lines}
    expected |= {f"wrong wording: “{word}q” for “{word}”"} if is_reworded else set()
    assert {card.title for card in cards} == expected
    assert sum(card.cost for card in cards) == 6 - WORTH.group_marks(passed)["report"]


@settings(derandomize=True)
@given(st.lists(st.fractions(0, 1, max_denominator=700), max_size=8))
def test_rounded_costs_and_the_mark_add_up_to_the_total(exact):
    shown = rounded(dict(enumerate(exact)), Fraction(10))
    assert sum(shown.values()) + Fraction(decimal(10 - sum(exact, Fraction()))) == 10
    assert all(abs(shown[index] - cost) < Fraction(1, 100) for index, cost in enumerate(exact))


@pytest.mark.parametrize("scheme", ["maze", "labyrinth"])
def test_a_wrong_count_is_explained_by_its_own_picture(scheme):
    assignment = load(scheme)
    for text in FEW_CASES["maze_1.txt"], empty(19, 18, 0):
        maze, test = Maze.from_text(text), assignment.tests("", text)[0]
        for count, line in zip(maze.counts._fields, test.expected.splitlines(), strict=True):
            printed = test.expected.replace(line, f"The {scheme} has 77 things.")
            [fault] = assignment.judge(test, Observation("exit", printed)).faults
            svg, terminal, rule = explain(maze, count)
            in_a_terminal = terminal if maze.width < 19 else None
            assert assignment.explanation(text, fault) == (svg, in_a_terminal, rule)
        [missing] = assignment.judge(test, Observation("exit", "")).faults
        assert assignment.explanation(text, missing) is None
