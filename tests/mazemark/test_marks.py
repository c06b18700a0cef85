"""Schemes, cases and the late rule."""

import inspect
import re
from datetime import UTC, datetime, timedelta
from fractions import Fraction
from pathlib import Path

import pytest

import labyrinth
from maze import _core
from maze._input import COURSE_LIMITS
from maze._report import _PHRASES
from mazemark._assignment.parsing import parse_scheme
from mazemark._marks.rules import after_lateness, days_late
from mazemark.assignment import load
from mazemark.builtin.maze.faults import RULES
from mazemark.builtin.packages import sources_of
from submissions import CORRECT, changed, cohort, marks_table, mazemark, scheme_text, write_tree

VERSION_1 = Path(__file__).parent / "stored/scheme-1.toml"

DEADLINE = "--deadline", "2026-04-28 11:59 +10:00"


@pytest.mark.parametrize("seed", range(5))
def test_built_in_cases_have_every_sentence_and_the_largest_size(seed):
    assignment = load("maze")
    cases = assignment.built_in_cases(seed)
    assert cases == assignment.built_in_cases(seed) != assignment.built_in_cases(seed + 1)
    expected = "".join(test.expected for test in assignment.marking_tests(cases, print))
    for phrase in (phrase for forms in _PHRASES for phrase in forms):
        assert re.search(f"has {phrase}\\.".replace("%d", r"\d+"), expected), phrase
    faults = [_core.analyse(text.encode(), COURSE_LIMITS) for text in cases.values()]
    assert {fault[0] for fault in faults if isinstance(fault, tuple)} == set(RULES)
    assert max(map(assignment.size, cases.values())) == 31 * 41
    assert all(re.fullmatch("[ -~\n]*", text) for text in cases.values())


def test_the_labyrinth_scheme(tmp_path, graded):
    source = CORRECT.replace("Maze", "Labyrinth").replace("maze", "labyrinth")
    files = {
        "a/labyrinth.py": source.replace("analyse", "display_features"),
        "b/labyrinth.py": source,
        "c/labyrinth.py": changed("entry-exit", "", source.replace("analyse", "display_features")),
    }
    table = graded(write_tree(tmp_path / "in", files), "--scheme", "labyrinth")
    assert [row["mark"] for row in table.values()] == ["13.00", "3.00", "11.00"]


def test_our_labyrinth_passes_its_scheme_but_never_stands_in_for_a_students(tmp_path, graded):
    # No test may import the installed `maze`, so this submission brings a copy under another name.
    files = {f"ours/{name}": code for name, code in sources_of("maze").items()}
    files["ours/labyrinth.py"] = inspect.getsource(labyrinth).replace("from maze", "from reference")
    files["empty/labyrinth.py"] = "pass"
    table = graded(write_tree(tmp_path / "in", files), "--scheme", "labyrinth", "--no-sandbox")
    assert (table["ours"]["mark"], table["empty"]["mark"]) == ("13.00", "0.00")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("version = 1", "version = 2", "version = 1"),
        ("memory_mb", "memory", "unknown field `memory`"),
        ("marks = 3", "marks = -3", "not from 0"),
        ("marks = 3", "marks = nan", "not from 0"),
        ("drawing =", "picture =", "is not one of errors"),
        ("1, 2, 2]", "2]", "takes 6 weights"),
        ('"analyse"', '"x; import os"', "names.report"),
        ("[late]", "[late", "line 2"),
    ],
)
def test_a_faulty_scheme_of_version_1_is_refused(tmp_path, refusal, old, new, message):
    write_tree(tmp_path, {"s.toml": changed(old, new, VERSION_1.read_text())})
    assert message in refusal(cohort(tmp_path / "in", a=""), "--scheme", tmp_path / "s.toml")


def test_a_group_with_no_case_is_an_error(tmp_path, cases, refusal):
    (cases / "bad_1.txt").unlink()
    assert "`groups.errors` has no test" in refusal(cohort(tmp_path / "in", a=""))


def test_cases_and_schemes_as_windows_saves_them(tmp_path, cases, graded):
    write_tree(cases, {"maze_1.txt": "\ufeff3\t2\r\n1\xa00\r\n"})
    write_tree(tmp_path, {"s.toml": "\ufeff" + scheme_text("maze").replace("\n", "\r\n")})
    table = graded(cohort(tmp_path / "in", a=CORRECT), "--scheme", tmp_path / "s.toml")
    assert (table["a"]["mark"], table["a"]["drawing"]) == ("10.00", "3.00")


def test_expected_files_that_disagree_are_shown_and_not_followed(tmp_path, cases, graded):
    write_tree(cases, {"maze_1.report": "The maze has 9 gates.\n", "maze_1.error": ""})
    write_tree(cases, {"bad_1.error": "maze.MazeError: Incorrect input.\r\n"})
    assert graded(cohort(tmp_path / "in", a=CORRECT))["a"]["mark"] == "10.00"
    [no_error, report] = graded.run.stderr.splitlines()
    assert "maze_1.error: the reference gives no such result" in no_error
    assert "line 1: 'The maze has 9 gates.', but the reference has 'The maze has 5" in report


def test_a_suite_is_ready_for_cases(tmp_path):
    mazemark("suite", "--out", tmp_path / "suite", "--seed", 3)
    arguments = "grade", cohort(tmp_path / "in", a=CORRECT), "--out", tmp_path / "out"
    assert mazemark(*arguments, "--cases", tmp_path / "suite").stderr == ""
    assert marks_table(tmp_path / "out")["a"]["mark"] == "10.00"
    assert len(list((tmp_path / "suite").glob("*.expected.tex"))) == 15
    assert "not empty" in mazemark("suite", "--out", tmp_path / "suite", status=1).stderr
    (tmp_path / "suite/cases.toml").write_text("version = 2")
    assert "version = 1" in mazemark(*arguments, "--cases", tmp_path / "suite", status=1).stderr


@pytest.mark.parametrize(
    ("regular", "hours", "mark"),
    [
        (12, 0, 17),
        (12, 30, "11.7"),
        (11, 30, 11),
        (13, 24, "12.35"),
        (13, 120, "9.75"),
        (13, 121, 0),
    ],
)
def test_the_late_rule(regular, hours, mark):
    deadline = datetime(2026, 4, 28, tzinfo=UTC)
    days = days_late(deadline + timedelta(hours=hours), deadline)
    groups = {"vertices": Fraction(regular), "solver": Fraction(5)}
    assert after_lateness(parse_scheme(scheme_text("tangram")), groups, days) == Fraction(mark)
