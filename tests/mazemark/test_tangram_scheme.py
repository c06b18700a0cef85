"""The tangram scheme, on copies of our own package handed in as submissions."""

import json
import re
from itertools import islice
from pathlib import Path
from random import Random

import pytest

import tangram
from mazemark._core.differences import compared
from mazemark.assignment import Observation, load
from mazemark.builtin.tangram.cases import _file, figures
from submissions import marks_table, mazemark, write_tree
from tangram.marking import is_fair, parse_puzzle, placements, random_puzzle
from tangram_figures import WHALE

# Section 2 of the assignment.
NUMBER = r"(?:0|[1-9]\d*|\d+\.\d*|\.\d+)"
COORDINATE = rf"(?:[+-]?{NUMBER}(?:[+-](?:{NUMBER}\*)?sqrt\(2\))?|[+-]?(?:{NUMBER}\*)?sqrt\(2\))"
OPTION = r"(?:[xy]scale=-1|rotate=-?\d+)"
PIECE = (
    rf"\\PieceTangram\[TangSol\](?:<{OPTION}(?:,{OPTION}){{0,2}}>)?"
    rf"\(\{{{COORDINATE}\}},\{{{COORDINATE}\}}\)\{{Tang\w+\}}"
)
PACKAGE = {
    f"own/{path.name}": path.read_text() for path in Path(tangram.__file__).parent.glob("*.py")
}
SUBMISSIONS = {
    "correct": "",
    "last_solution": "solve_tangram_puzzle = lambda file: list(own.solutions(file))[-1]",
    "no_solver": "del solve_tangram_puzzle",
    "one_answer": "solve_tangram_puzzle = lambda file: own.marking.random_puzzle(1)",
    "reads_comments": """
def TangramPuzzle(file):
    return own.marking.parse_puzzle(open(file).read().replace("% \\\\Piece", "\\\\Piece"))""",
    "ignores_order": """
import re
def TangramPuzzle(file):
    in_order = lambda m: "<" + ",".join(sorted(m[1].split(","), key=str.strip, reverse=True)) + ">"
    return own.marking.parse_puzzle(re.sub("<(.*?)>", in_order, open(file).read()))""",
}


def files_of(name):
    return PACKAGE | {"tangram.py": f"import own.marking\nfrom own import *\n{SUBMISSIONS[name]}"}


def test_cases_stay_inside_the_grammar_and_exercise_it():
    texts = list(islice(figures(1), 30))
    for text in texts:
        body = re.sub(r"%.*|[ \t]", "", text).split("{EnvTangramTikz}")[1].removesuffix("\\end")
        assert [bool(re.fullmatch(PIECE, line)) for line in body.split()] == [True] * 7, text
        assert is_fair(parse_puzzle(text))
        assert re.fullmatch("[ -~\t\n]*", text)
    everything = re.sub("[ \t]", "", "".join(texts))
    for form in (
        r"rotate=\d+,xscale",
        r"xscale=-1,rotate",
        "yscale",
        r"\{\+",
        r"[{+-]\.\d",
        "00",
        "%",
    ):
        assert re.search(form, everything), form


def test_each_spelling_means_the_figure_that_it_was_made_from():
    for seed in range(20):
        puzzle = random_puzzle(seed)
        spelled = parse_puzzle(_file(placements(puzzle), Random(seed)))
        assert (spelled, spelled.transformations) == (puzzle, puzzle.transformations)


def test_marks_and_pages(tmp_path):
    for name in SUBMISSIONS:
        write_tree(tmp_path / "in" / name, files_of(name))
    mazemark(
        "grade", tmp_path / "in", "--out", tmp_path / "out", "--scheme", "tangram", "--seed", 1
    )
    table = marks_table(tmp_path / "out")
    marks = {name: float(row["mark"]) for name, row in table.items()}
    assert [marks[name] for name in list(SUBMISSIONS)[:4]] == [18, 18, 13, 13]
    assert max(marks["reads_comments"], marks["ignores_order"]) < 18
    mazemark("report", tmp_path / "out", "--show-cases")
    assert "<polygon" in (tmp_path / "out/report/students/one_answer.html").read_text()


def test_the_courses_files_serve_as_cases(tmp_path, shared_data):
    write_tree(tmp_path / "in/a", files_of("correct"))
    options = "--scheme", "tangram", "--cases", shared_data / "tangram-course"
    run = mazemark("grade", tmp_path / "in", "--out", tmp_path / "out", *options)
    assert marks_table(tmp_path / "out")["a"]["mark"] == "18.00"
    assert run.stderr.count("Warning") == run.stderr.count("(whitespace only)")


def test_check_and_hunt_take_the_scheme_from_the_files_name(tmp_path):
    file = write_tree(tmp_path, files_of("ignores_order")) / "tangram.py"
    failures = json.loads(mazemark("hunt", file, "--count", 4, "--json", status=1).stdout)[
        "failures"
    ]
    assert failures
    assert all("PieceTangram" in failure["input"] for failure in failures)
    file = write_tree(tmp_path, files_of("correct")) / "tangram.py"
    assert "Mark: 18.00 out of 13.00" in mazemark("check", file, "--count", 1).stdout


@pytest.mark.parametrize("group", ["pieces", "outline", "solver"])
@pytest.mark.parametrize(
    ("old", "new"), [("    ", ""), ("    ", "\t"), ("\n", " \n\n"), (", ", ","), ("\n", " ")]
)
def test_feedback_on_a_drawing_marks_no_line_for_its_whitespace(group, old, new):
    [test] = [each for each in load("tangram").tests("", WHALE.read_text()) if each.group == group]
    written = (
        test.answer.files["drawing_0.tex"].replace("{5+sqrt(2)}", "{6+sqrt(2)}").replace(old, new)
    )
    observation = Observation("exit", files={"drawing_0.tex": written})
    [fault] = load("tangram").name_faults(test, observation, ())
    expected, observed = (
        [line.text for line in side if line.differs and "of the drawing" not in line.text]
        for side in compared(fault)
    )
    assert ["{5+sqrt(2)}" in line for line in expected] == [True]
    assert ["{6+sqrt(2)}" in line for line in observed] == [True]
