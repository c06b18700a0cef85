"""What a release stored opens in every later one. The files in `stored` never change."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from mazemark import GraderError, grade
from mazemark._grading.opening import open_graded
from mazemark._grading.trust import Needs
from mazemark._marks.marks_csv import marks_csv
from processes import python
from submissions import (
    CORRECT,
    EXAMPLES,
    Counting,
    cohort,
    marks_table,
    mazemark,
    snapshot,
    write_tree,
)

STORED = Path(__file__).parent / "stored"


@pytest.fixture
def out(tmp_path):
    return shutil.copytree(STORED / "results-1", tmp_path / "out")


def version(out):
    with closing(sqlite3.connect(out / "results.sqlite")) as database:
        return database.execute("PRAGMA user_version").fetchone()[0]


ALL = [path.name for path in sorted(STORED.glob("results-*"))]


def stored_marks(name):
    text = (STORED / name / "marks.csv").read_text()
    # Version 1 gave this flag without full marks too.
    return text.replace("known bug; ", "") if name == "results-1" else text


@pytest.mark.parametrize("name", ALL)
def test_until_the_next_run_a_gradebook_shows_its_stored_marks(tmp_path, name):
    out = shutil.copytree(STORED / name, tmp_path / "out")
    with open_graded(out, Needs(is_granted=True)) as graded:
        shown = marks_csv(graded.scheme, graded.rows)
    assert shown.splitlines() == stored_marks(name).splitlines()
    mazemark("report", out, "--show-cases")
    mazemark("export", out, "--to", "gradescope", "--out", tmp_path / "sent")
    assert (out / "results.sqlite").read_bytes() == (STORED / name / "results.sqlite").read_bytes()


@pytest.mark.parametrize("name", [name for name in ALL if name != "results-2-folder"])
def test_the_next_run_keeps_those_marks(tmp_path, name):
    out = shutil.copytree(STORED / name, tmp_path / "out")
    # The folder's submissions and its mend are tested and hunted again, as calls now show more.
    for runs in 8 if name == "results-2" else 0, 0:
        with Counting(1) as executor:
            grade(out=out, executor=executor, trust=True)
        assert (executor.runs, version(out)) == (runs, 3)
        assert (out / "marks.csv").read_text() == stored_marks(name)


def test_a_folders_stored_marks_keep_their_feedback(tmp_path):
    out = shutil.copytree(STORED / "results-2-folder", tmp_path / "out")
    mazemark("report", out)
    pages = {path.stem: path.read_text() for path in (out / "report/students").iterdir()}
    assert "Wrong value of mean" in pages["fmean"]
    assert "Wrong value of root" in pages["wrong"]
    assert "Where to look" in pages["wrong"]
    assert "passed (UNLIKE when marked)" in mazemark("explain", out, "fmean", "--trust").stdout
    assert "first run `mazemark grade" in mazemark("rescue", out, status=1).stderr


def test_the_next_run_judges_a_folder_anew_and_lists_each_mark_that_moves(tmp_path):
    out = shutil.copytree(STORED / "results-2-folder", tmp_path / "out")
    listed = mazemark("grade", "--out", out, "--trust").stdout.partition("4 marks have changed:\n")[
        2
    ]
    moved = ["empty    7.00 → 6.00", "fmean    6.00 → 7.00"]
    moved += ["message  6.00 → 7.00", "prompt   5.00 → 7.00"]
    why = "this release's rules of comparing (see CHANGELOG.md)"
    assert listed.splitlines()[:4] == [f"  {line}  {why}" for line in moved]
    assert mazemark("history", out).stdout.count(why) == 4
    table = marks_table(out)
    # `double` gives a value and prints, and so is still compared by its value.
    assert [table[name]["mark"] for name in ("quiet", "colon", "wrong")] == ["7.00", "6.00", "6.50"]
    assert "changed" not in mazemark("grade", "--out", out, "--rerun").stdout.partition("marked")[2]


def test_stored_hooks_with_their_own_commands_still_run(tmp_path):
    out = shutil.copytree(STORED / "results-2-own-commands", tmp_path / "out")
    assert grade(out=out, rerun=True, trust=True) == {"ada": 2, "bo": 0}


def test_a_damaged_table_of_version_2_is_read_from_its_copy(tmp_path):
    out = shutil.copytree(STORED / "results-2-transcript", tmp_path / "out")
    with closing(sqlite3.connect(out / "results.sqlite")) as database, database:
        database.execute("DELETE FROM submissions")
        database.execute("UPDATE verdicts SET verdicts = replace(verdicts, '0', '1')")
    assert grade(out=out) == {"ada": 2, "bo": 1}


@pytest.mark.parametrize("is_migrated", [False, True])
def test_version_1_opens_whole(out, is_migrated):
    if is_migrated:
        grade(out=out)
    mazemark("report", out, "--show-cases")
    page = (out / "report/students/z5002.html").read_text()
    assert "The maze has 3 gates." in page  # found by the hunt
    assert "The maze has 5 gates." in page  # expected in a marking case
    assert "agreed" in (out / "report/index.html").read_text()
    assert "(as when marked)" in mazemark("explain", out, "z5002").stdout
    assert "- → 9.50  kept from version 1" in mazemark("history", out, "z5001").stdout
    assert version(out) == (3 if is_migrated else 1)


def test_the_command_that_made_version_1_runs_nothing_again(out):
    options = {"cases": STORED / "cases-1", "deadline": "2026-04-28 11:59 Australia/Sydney"}
    with Counting(1) as executor:
        marks = grade(EXAMPLES / "cohort", out, executor=executor, hunt=True, **options)
    assert (executor.runs, list(marks.values())) == (0, [9.5, 1, 0, 1.5])


def test_version_1_kept_no_zone_so_none_is_guessed(out, tmp_path):
    write_tree(tmp_path, {"a.csv": "submission,submitted\nz5001,2026-04-29 12:30"})
    with pytest.raises(GraderError, match="give --deadline again"):
        grade(out=out, adjustments=tmp_path / "a.csv")
    assert snapshot(out) == snapshot(STORED / "results-1")
    deadline = "2026-04-28 11:59 Australia/Sydney"
    options = {"adjustments": tmp_path / "a.csv", "clear": "adjustments", "deadline": deadline}
    assert grade(out=out, **options)["z5001"] == 9


def test_version_1_kept_no_times_of_gradescopes(tmp_path):
    out = shutil.copytree(STORED / "results-1-gradescope", tmp_path / "out")
    write_tree(tmp_path, {"r.csv": "id,submitted\n1,2026-04-27 10:00Z\n2,\n3,"})
    grade(out=out, roster=tmp_path / "r.csv")
    assert marks_table(out)["1"]["days_late"] == "2"
    with pytest.raises(GraderError, match="did not keep when 1 handed in"):
        grade(out=out, deadline="2026-04-30 11:59 Australia/Sydney")


KILLED_AFTER_A_CALL = """
import os, sys
from mazemark import grade
module, function, calls = sys.argv[1], sys.argv[2], int(sys.argv[3])
def count(frame, event, called):
    global calls
    if event == "c_return" and called.__name__ == function and module in frame.f_code.co_filename:
        if (calls := calls - 1) == 0:
            os.kill(os.getpid(), 9)
sys.setprofile(count)
grade(out="out", warn=len)
"""


@pytest.mark.parametrize(
    "call",
    [
        ("tables.py", "executemany", 3),
        ("book.py", "backup", 1),
        ("book.py", "replace", 1),  # the new file has just taken its place
        ("files.py", "replace", 1),  # and so has marks.csv
        ("tables.py", "executemany", 9),  # in the last transaction
    ],
)
def test_the_migration_survives_a_kill(out, call):
    run = python("-c", KILLED_AFTER_A_CALL, *call, cwd=out.parent)
    assert run.returncode == -9
    assert list(grade(out=out).values()) == [9.5, 1, 0, 1.5]
    assert sorted(snapshot(out)) == [
        ".lock",
        "marks.csv",
        "results.backup.sqlite",
        "results.sqlite",
    ]
    assert mazemark("history", out).stdout.count("\n") == 4


def test_a_damaged_result_of_version_1_is_run_again(out):
    with closing(sqlite3.connect(out / "results.sqlite")) as database, database:
        database.execute("UPDATE blobs SET content = zeroblob(9) WHERE id = 6")
    with Counting(1) as executor:
        assert grade(out=out, executor=executor)["z5001"] == 9.5
    assert executor.runs == 1


def test_an_unfinished_grading_of_version_1_keeps_its_adjustments(out):
    with closing(sqlite3.connect(out / "results.sqlite")) as database, database:
        database.execute("DELETE FROM settings WHERE name IN ('grading', 'rows')")
    options = {"cases": STORED / "cases-1", "deadline": "2026-04-28 11:59 Australia/Sydney"}
    assert list(grade(EXAMPLES / "cohort", out, **options).values()) == [9.5, 1, 0, 1.5]


def test_a_scheme_and_cases_of_version_1(tmp_path):
    stored = "--scheme", STORED / "scheme-1.toml", "--cases", STORED / "cases-1"
    run = mazemark("grade", cohort(tmp_path / "in", a=CORRECT), "--out", tmp_path / "out", *stored)
    assert (marks_table(tmp_path / "out")["a"]["mark"], run.stderr) == ("10.00", "")


def test_a_scheme_of_version_2(tmp_path):
    marks = grade(EXAMPLES / "runs-class", tmp_path / "out", scheme=STORED / "scheme-2")
    assert marks == {"ann": 5, "bo": 4, "cy": 0}
