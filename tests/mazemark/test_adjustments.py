"""The marker's CSV of times, extensions and marks."""

import csv
from datetime import timedelta
from fractions import Fraction

import pytest

from mazemark import GraderError, grade
from mazemark._intake.adjustments import adjustments_table, read_adjustments, time_of
from mazemark._util.mistakes import Mistakes
from mazemark._util.times import parse_time
from submissions import CORRECT, cohort, mazemark, write_tree

DEADLINE = "--deadline", "2026-04-28 11:59 +10:00"
DUE = parse_time(DEADLINE[1])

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
    assert f"Adjustments: {tmp_path / 'a.csv'}" in graded.run.stdout
    mazemark("report", tmp_path / "out")
    assert "see the appeal" in (tmp_path / "out/report/index.html").read_text()
    assert "see the appeal" not in (tmp_path / "out/report/students/appealed.html").read_text()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "submission,mark\nalcie,5",
            "row 2: there is no submission 'alcie'; did you mean 'alice'?",
        ),
        ("submission,mark\nalice,5\nalice,6", "row 3: alice has two rows"),
        ("submission,mark\nalice,11", "not a number from 0 to 10.00"),
        ("submission,mark\nalice,7,5", "a cell has no column"),
        ("submission,marks\nalice,5", "column 'marks' is unknown; call it 'mark'"),
        ("submission,mark,Mark\nalice,5,6", "column 'mark' is doubled"),
        ("submission,mark\nalice,1E+99", "not a number from 0 to 10.00"),
        ("submission,submitted\nalice,26-04-28 11:59", "ambiguous"),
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


def alices(text, warn=pytest.fail):
    mistakes = Mistakes()
    cells = read_adjustments(adjustments_table(text, "a.csv"), "a.csv", [], warn, mistakes)
    mistakes.raise_any()
    return {cell.field: cell for cell in cells}


@pytest.mark.parametrize("column", ["remarks", "remark", "marker", "name", "tutor", "date", "é"])
def test_an_unknown_column_is_a_warning(column):
    warnings = []
    text = f"submission,{column},mark,{column}\nalice,3,5,4\n,all checked,,"
    [cell] = alices(text, warnings.append).values()
    assert (cell.who, cell.field, cell.amount) == ("alice", "mark", 5)
    [warning] = warnings
    assert f"column {column!r}" in warning


@pytest.mark.parametrize(
    ("column", "meant"),
    [
        *((title, "mark") for title in ("marks", "mrak", "new mark", "mark (/10)", "final_mark")),
        *((title, "extension") for title in ("extention", "extensions", "extension (days)")),
        *((title, "submitted") for title in ("submited", "submitted at", "date submitted")),
        ("submission time", "submission"),
        ("notes", "note"),
    ],
)
def test_a_near_miss_of_a_column_stops_the_run(column, meant):
    with pytest.raises(GraderError, match=f"call it '{meant}'"):
        alices(f"submission,{column}\nalice,2")


@pytest.mark.parametrize("text", ["1.5E+00", "1,50E+00", "15e-1", "0.15E1"])
def test_a_number_with_an_exponent(text):
    found = alices(f"submission;mark;extension\nalice;{text};{text}")
    assert found["mark"].amount == Fraction(3, 2)
    assert time_of(found["extension"], DUE, None) == DUE + timedelta(hours=36)


@pytest.mark.parametrize("last_row", ["", '"open'])
def test_a_long_cell_is_read_and_the_limit_of_csv_is_put_back(last_row):
    limit = csv.field_size_limit()
    text = f"submission,note\nalice,{'x' * (limit + 1)}\n{last_row}"
    if last_row:
        with pytest.raises(GraderError, match="row 3 of the CSV has a stray quote"):
            alices(text)
    else:
        assert len(alices(text)["note"].text) == limit + 1
    assert csv.field_size_limit() == limit


@pytest.mark.parametrize(
    ("encoding", "name", "cause"),
    [
        ("cp1252", "zoë", "line 2: not UTF-8"),
        ("utf-16", "zoë", "line 1: not UTF-8"),
        ("utf-16-le", "zoe", "NUL characters, as UTF-16 has"),
        ("utf-16-be", "zoe", "NUL characters, as UTF-16 has"),
    ],
)
def test_another_encoding_must_be_named(tmp_path, graded, refusal, encoding, name, cause):
    write_tree(tmp_path, {"a.csv": f"submission,mark,tutor\n{name},5,x".encode(encoding)})
    arguments = cohort(tmp_path / "in", **{name: ""}), "--adjustments", tmp_path / "a.csv"
    message = refusal(*arguments)
    assert cause in message
    assert "--encoding" in message
    assert graded(*arguments, "--encoding", encoding)[name]["mark"] == "5.00"
    assert "column 'tutor'" in graded.run.stderr
    assert graded(arguments[0])[name]["mark"] == "5.00"


@pytest.mark.parametrize(
    "text", ["\ufeffsubmission,mark\nzoe,5", "submission,comment\nzoe,déjà vu"]
)
def test_an_encoding_is_refused_for_a_utf8_file_that_it_would_garble(tmp_path, refusal, text):
    write_tree(tmp_path, {"a.csv": text.encode()})
    options = "--adjustments", tmp_path / "a.csv", "--encoding", "cp1252"
    assert "a.csv: it looks like UTF-8" in refusal(cohort(tmp_path / "in", zoe=""), *options)


def test_the_keyword_encoding(tmp_path, cases):
    write_tree(tmp_path, {"a.csv": "submission,mark\nzoë,5".encode("cp1252")})
    folders = cohort(tmp_path / "in", zoë=""), tmp_path / "out"
    options = {"cases": cases, "adjustments": tmp_path / "a.csv"}
    assert grade(*folders, encoding="cp1252", **options) == {"zoë": 5}
    for unknown in "excel", "hex":
        with pytest.raises(GraderError, match=f"'{unknown}': unknown encoding"):
            grade(*folders, encoding=unknown, **options)
