"""Schemes, cases, lateness and adjustments."""

import re
from datetime import UTC, datetime, timedelta
from fractions import Fraction

import pytest

from maze import _core
from maze._input import COURSE_LIMITS
from maze._report import _PHRASES
from mazemark._assignments import assignment_for
from mazemark._assignments.mazes import _RULES
from mazemark._cases import tests_of as all_tests
from mazemark._marking import after_lateness
from mazemark._scheme import parse_scheme, scheme_text
from mazemark._times import days_late, parse_time
from submissions import CORRECT, changed, cohort, marks_table, mazemark, write_tree

DEADLINE = "--deadline", "2026-04-28 11:59 +10:00"


@pytest.mark.parametrize("seed", range(5))
def test_built_in_cases_have_every_sentence_and_the_largest_size(seed):
    assignment = assignment_for(parse_scheme(scheme_text("maze")))
    cases = assignment.built_in_cases(seed)
    assert cases == assignment.built_in_cases(seed) != assignment.built_in_cases(seed + 1)
    expected = "".join(test.expected for test in all_tests(assignment, cases))
    for phrase in (phrase for forms in _PHRASES for phrase in forms):
        assert re.search(f"has {phrase}\\.".replace("%d", r"\d+"), expected), phrase
    faults = [_core.analyse(text.encode(), COURSE_LIMITS) for text in cases.values()]
    assert {fault[0] for fault in faults if isinstance(fault, tuple)} == set(_RULES)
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


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("version = 1", "version = 2", "version = 1"),
        ("memory_mb", "memory", "unknown field `memory`"),
        ("marks = 3", "marks = -3", "not from 0"),
        ("marks = 3", "marks = nan", "not from 0"),
        ("drawing =", "picture =", "none of errors"),
        ("1, 2, 2]", "2]", "takes 6 weights"),
        ('"analyse"', '"x; import os"', "names.report"),
        ("[late]", "[late", "line 2"),
    ],
)
def test_a_faulty_scheme_is_refused(tmp_path, refusal, old, new, message):
    write_tree(tmp_path, {"s.toml": changed(old, new, scheme_text("maze"))})
    assert message in refusal(cohort(tmp_path / "in", a=""), "--scheme", tmp_path / "s.toml")


def test_a_group_with_no_case_is_an_error(tmp_path, cases, refusal):
    (cases / "bad_1.txt").unlink()
    assert "group 'errors'" in refusal(cohort(tmp_path / "in", a=""))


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


def test_a_day_is_24_hours_when_the_clocks_change():
    deadline = parse_time("2026-04-04 12:00 Australia/Sydney")
    assert days_late(parse_time("2026-04-05 11:30", deadline.tzinfo), deadline) == 2


@pytest.mark.parametrize(
    "text",
    [
        "2026-04-28T11:59+10:00",
        "2026-04-28 01:59Z",
        "2026-04-28 11:59 AEST+10",
        "2026/04/28 11:59 UTC+10",
        "28/04/2026 11:59 Australia/Sydney",
        "4/28/26 1:59 AM UTC",
        "28.04.2026 11:59 +1000",
        "Tuesday, 28 April 2026, 11:59\u202fAM Australia/Sydney",
    ],
)
def test_times_as_people_write_them(text):
    assert parse_time(text) == datetime(2026, 4, 28, 1, 59, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("2026-04-28 11:59", "no time zone"),
        ("03/04/2026 11:59 UTC", "day or the month"),
        ("2026-04-28", "lacks"),
        ("28 April 11:59 UTC", "lacks"),
        ("2026-04-28 11:59 EST", "several zones"),
        ("2026-04-28 11:59 Mars/Olympus", "cannot read"),
        ("2026-04-05 02:30 Australia/Sydney", "clocks change"),
        ("soon", "cannot read"),
    ],
)
def test_a_time_is_never_guessed(text, cause):
    with pytest.raises(ValueError, match=cause):
        parse_time(text)


CLEAN = """\
submission,submitted,extension,mark,note
late,2026-04-29 17:59,,,
extended,2026-04-29 17:59,2,,
dated,2026-04-29 17:59,2026-04-29 12:00,,
appealed,,,7.5,=see the appeal
"""
FROM_EXCEL = (
    "\ufeffAdjustments;;;;\r\nSubmission ; Submitted;Extension;Mark;Note;\r\n"
    "LATE;29.04.2026 17:59;;;\r\n;;;;\r\nextended;29/04/2026 17:59;2 days\r\n"
    "dated ;29 Apr 2026 5:59 PM;29/4/26 12:00;;;\r\nappealed;;;7,5;=see the appeal"
)


@pytest.mark.parametrize("text", [CLEAN, FROM_EXCEL])
def test_adjustments_apply_and_outlive_a_regrading(tmp_path, graded, text):
    names = "appealed", "dated", "extended", "late"
    submissions = cohort(tmp_path / "in", **dict.fromkeys(names, CORRECT))
    write_tree(tmp_path, {"a.csv": text})
    table = graded(submissions, *DEADLINE, "--adjustments", tmp_path / "a.csv")
    assert [(row["mark"], row["days_late"], row["flags"]) for row in table.values()] == [
        ("7.50", "0", "overridden; time unknown"),
        ("9.50", "1", "extension; late"),
        ("10.00", "0", "extension"),
        ("9.00", "2", "late"),
    ]
    assert table["appealed"]["note"] == "'=see the appeal"
    assert graded(submissions, *DEADLINE, "--rerun") == table
    assert "still apply" in graded.run.stderr
    mazemark("report", tmp_path / "out")
    assert "see the appeal" in (tmp_path / "out/report/index.html").read_text()
    assert "see the appeal" not in (tmp_path / "out/report/students/appealed.html").read_text()


def test_a_forgotten_option_is_pointed_out(tmp_path, graded):
    graded(submissions := cohort(tmp_path / "in", a=""), *DEADLINE, "--timeout", 5)
    graded(submissions)
    assert [line.partition("this one has ")[2] for line in graded.run.stderr.splitlines()] == [
        "no deadline",
        "another scheme or timeout",
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "submission,mark\nalcie,5",
            "row 2: there is no submission 'alcie'; did you mean 'alice'?",
        ),
        ("submission,mark\nalice,5\nalice,6", "row 3: alice has two rows"),
        ("submission,mark\nalice,11", "no number from 0 to 10.00"),
        ("submission,mark\nalice,7,5", "a cell has no column"),
        ("submission,marks\nalice,5", "column 'marks'"),
        ("submission,submitted\nalice,01/05/2026 10:00", "day or the month"),
        ("submission,extension\nalice,46140", "more than a year"),
        ('submission,note\nalice,"open\nbob,x', "row 2 of the CSV has a stray quote"),
        ("name,mark\nalice,5", "needs a header"),
        ("submission,note\nalice,é".encode("cp1252"), "line 2: not UTF-8"),
    ],
)
def test_faulty_adjustments_are_refused(tmp_path, refusal, text, message):
    write_tree(tmp_path, {"a.csv": text})
    submissions = cohort(tmp_path / "in", alice="")
    assert message in refusal(submissions, *DEADLINE, "--adjustments", tmp_path / "a.csv")
