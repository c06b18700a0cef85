"""No ordinary slip destroys a marker's work."""

import csv
import io
import shutil
import sqlite3
from pathlib import Path

import pytest

from mazemark._store import book
from submissions import marks_table, mazemark, snapshot, write_tree, zipped

QUIZ = {
    "quiz/assignment.toml": (
        'version = 2\nmodule = "quiz"\nmodel = "model.py"\n[groups.g]\nmarks = 8\nfeed = "call"\n'
        "[groups.style]\nmarks = 2\nmanual = true\n"
    ),
    "quiz/model.py": "def f(n): return n",
    "quiz/cases/secret.txt": "f(1)",
    "quiz/cases/public/easy.txt": "f(2)",
}
RIGHT, HALF = "def f(n): return n", "def f(n): return 1"
WORKSHEET = "Identifier,Full name,Grade,Maximum grade\n" + "".join(
    f"Participant {n},{name},,10\n" for n, name in enumerate(["ann", "bo", "cy"], 1)
)


def download(**sources):
    keys = {"ann": 1, "bo": 2, "cy": 3}
    return zipped({f"{n}_{keys[n]}_assignsubmission_file/quiz.py": sources[n] for n in sources})


def grade(*arguments, status=0, **files):
    """Write each file of adjustments and give it. Returns the marks, or else the message."""
    for name, text in files.items():
        arguments += "--adjustments", write_tree(".", {f"{name}.csv": text}) / f"{name}.csv"
    before = snapshot("marks") if status else None
    grade.run = mazemark("grade", *arguments, "--out", "marks", status=status)
    if status:
        assert snapshot("marks") == before
        return grade.run.stderr
    return [float(row["mark"]) for row in marks_table("marks").values()]


@pytest.fixture(autouse=True)
def _marked(tmp_path, monkeypatch):
    files = {"all.zip": download(ann=RIGHT, bo=HALF, cy=RIGHT), "w.csv": WORKSHEET}
    monkeypatch.chdir(write_tree(tmp_path, QUIZ | files))
    assert grade("all.zip", "--scheme", "quiz") == [8, 4, 8]


def edited(name="marks/marks.csv", columns=None, separator=",", **cells):
    """A marks.csv as a spreadsheet saves it, with cells such as `ann_style` typed in."""
    rows = list(csv.DictReader(io.StringIO(Path(name).read_text("utf-8-sig"))))
    for cell, text in cells.items():
        who, _, column = cell.partition("_")
        next(row for row in rows if row["name"] == who)[column] = text
    columns = columns or list(dict.fromkeys(column for row in rows for column in row))
    text = io.StringIO()
    writer = csv.DictWriter(text, columns, extrasaction="ignore", delimiter=separator)
    writer.writeheader()
    writer.writerows(reversed(rows))
    return "\ufeff" + text.getvalue().replace(".00", "")


OUTPUTS = {
    "moodle": ("export", "marks", "--to", "moodle", "--worksheet", "w.csv"),
    "moodle-feedback": ("export", "marks", "--to", "moodle-feedback"),
    "autograder": ("export", "marks", "--to", "autograder"),
    "kit": ("kit", "--scheme", "quiz"),
}


@pytest.mark.parametrize("kind", OUTPUTS)
def test_only_an_earlier_output_of_its_kind_is_replaced(kind):
    grade(tutor="submission,style\nann,2")
    write_tree(".", {"theirs.csv": WORKSHEET.replace(",,10", ",7,10")})
    write_tree(".", {"theirs.zip": zipped({"run_autograder": "", "setup.sh": ""})})
    for other in OUTPUTS.keys() - {kind}:
        mazemark(*OUTPUTS[other], "--out", other)
    precious = "marks/results.sqlite", "marks/marks.csv", "all.zip", "tutor.csv", "quiz/model.py"
    for name in *precious, "w.csv", "theirs.csv", "theirs.zip", *OUTPUTS.keys() - {kind}:
        before = Path(name).read_bytes()
        assert "is not replaced" in mazemark(*OUTPUTS[kind], "--out", name, status=1).stderr
        assert Path(name).read_bytes() == before
    for _ in range(2):
        mazemark(*OUTPUTS[kind], "--out", kind)


def test_canvases_feedback_is_told_from_its_download():
    write_tree(".", {"canvas.zip": zipped({"dd_4_44_quiz.py": RIGHT, "ee_5_55_quiz.py": HALF})})
    grade("canvas.zip")
    for name, status in ("canvas.zip", 1), ("back.zip", 0), ("back.zip", 0):
        mazemark("export", "marks", "--to", "canvas-feedback", "--out", name, status=status)


@pytest.mark.parametrize(
    ("target", "name"),
    [("course", "bo_2.txt"), ("ed", "bo_2.json"), ("gradescope", "bo_2/results.json")],
)
def test_a_folder_of_results_spares_a_persons_file(target, name):
    write_tree("sent", {name: "My notes"})
    mazemark("export", "marks", "--to", target, "--out", "sent", status=1)
    assert len(list(Path("sent").iterdir())) == 1
    grade("--clear", "bo")
    for _ in range(2):
        mazemark("export", "marks", "--to", target, "--out", "sent")
    assert Path("sent", name).read_text() == "My notes"


def test_a_report_removes_only_its_own_pages():
    mazemark("report", "marks")
    write_tree("marks/report", {"students/notes.html": "", "code/notes.html": ""})
    grade("--clear", "bo")
    mazemark("report", "marks")
    for folder in "students", "code":
        pages = sorted(path.stem for path in Path("marks/report", folder).iterdir())
        assert pages == ["ann_1", "cy_3", "notes"]


def test_files_add_up_and_one_given_again_replaces_itself():
    assert grade(a="submission,style,change\nann,1,\nbo,1,1") == [9, 6, 8]
    assert grade(b="submission,style,change\ncy,2,\nbo,,0.5") == [9, 6.5, 10]
    assert grade(a="submission,style,change\nann,2,\nbo,1,2") == [10, 7.5, 10]
    assert grade(a="submission,style\nann,2") == [10, 4.5, 10]
    assert "no longer has these cells, so they are removed: bo's style '1'" in grade.run.stderr
    assert grade("--clear", "b.csv") == [10, 4, 8]
    assert "a.csv" in grade("--clear", "c.csv", status=1)


def test_files_of_one_name_in_two_folders_are_two():
    write_tree(".", {"x/m.csv": "submission,style\nann,1", "y/m.csv": "submission,style\nbo,2"})
    grade("--adjustments", "x/m.csv")
    assert grade("--adjustments", "y/m.csv") == [9, 6, 8]
    assert "could be x/m.csv or y/m.csv" in grade("--clear", "m.csv", status=1)


@pytest.mark.parametrize(
    "other",
    [
        "submission,style\ncy,2",
        "submission,style\n",
        "submission,comment\nann,Hi\nbo,Ho",
        "submission,style\nann,0\ncy,2",
    ],
)
def test_another_file_under_the_same_name_stops_the_run(other):
    grade(a="submission,style\nann,1\nbo,1")
    assert "to replace the old one, add --clear a.csv" in grade(a=other, status=1)
    assert grade() == [9, 5, 8]
    assert "a.csv has changed since it was given" in grade.run.stderr
    assert grade("--clear", "a.csv", a=other)[:2] == [8, 4]


@pytest.mark.parametrize(
    ("name", "text", "apart", "together"),
    [
        ("b", "submission,change\nbo,1\ncy,-1", [8, 5, 7], [8, 6, 7]),
        ("a final 2", "submission,change\nbo,2", [8, 6, 8], [8, 7, 8]),
        ("a (1)", "submission,change\nbo,2", [8, 6, 8], [8, 7, 8]),
        ("a_v2", "submission,comment\nbo,Very good", [8, 4, 8], [8, 5, 8]),
    ],
)
def test_a_new_version_under_another_name_stops_the_run(name, text, apart, together):
    grade(a="submission,change,comment\nbo,1,Good")
    assert "may be a new version of a.csv" in grade(status=1, **{name: text})
    shutil.copytree("marks", "kept")
    assert grade("--clear", "a.csv", **{name: text}) == apart
    shutil.copytree("kept", "marks", dirs_exist_ok=True)
    assert grade("--adjustments", "a.csv", **{name: text}) == together
    assert grade(**{name: text}) == together


def test_a_file_that_has_moved_is_still_itself():
    grade(a="submission,change\nbo,1")
    assert grade("--adjustments", Path("a.csv").rename("moved.csv")) == [8, 5, 8]
    assert grade(moved="submission,change\nbo,3") == [8, 7, 8]


@pytest.mark.parametrize(
    ("cells", "marks"),
    [
        ({"bo_mark": "7"}, [8, 7, 8]),
        ({"bo_style": "2"}, [8, 6, 8]),
        ({"bo_comment": "Hi"}, [8, 4, 8]),
    ],
)
def test_an_edit_of_marks_csv_is_kept_until_it_is_entered(cells, marks):
    Path("marks/marks.csv").write_text(text := edited(**cells))
    [typed] = cells.values()
    for command in ("export", "marks", "--to", "course", "--out", "sent"), ("rescue", "marks"):
        assert "--adjustments" in mazemark(*command, status=1).stderr
    assert f"'{typed}'" in grade(status=1)
    assert Path("marks/marks.csv").read_bytes().decode() == text
    Path("marks/marks.csv").rename("edits.csv")
    for _ in range(2):
        assert grade("--adjustments", "edits.csv") == marks
    assert typed in Path("marks/marks.csv").read_text()


def test_saving_marks_csv_in_a_spreadsheet_is_no_edit():
    grade(a="submission,change,comment\nbo,-0.5,=A1")
    Path("marks/marks.csv").write_text(edited(separator=";").replace(".5", ",5"))
    assert grade() == [8, 3.5, 8]


@pytest.mark.parametrize("name", ["results-1", "results-2-folder"])
def test_an_edit_beside_an_earlier_releases_gradebook_is_kept_too(name):
    out = shutil.copytree(Path(__file__).parent / "stored" / name, Path("old"))
    text = (out / "marks.csv").read_text()
    (out / "marks.csv").write_text(text.replace(".00,", ".25,", 1))
    assert "has been edited" in mazemark("grade", "--out", out, "--trust", status=1).stderr


@pytest.mark.parametrize("columns", [None, ["submission", "mark", "g", "style", "comment"]])
def test_a_copy_of_marks_csv_gives_only_what_was_typed_into_it(columns):
    grade(a="submission,change,comment\ncy,-1,Neat")
    copy = edited(columns=columns, ann_style="2", bo_style="1", bo_mark="5")  # which is the sum
    grade("--void", "public/easy")  # so that the copy is out of date
    for _ in range(2):
        assert grade(copy=copy) == [10, 9, 7]
        assert [row["comment"] for row in marks_table("marks").values()] == ["", "", "Neat"]
    assert grade(second=edited(columns=columns, cy_style="2")) == [10, 9, 9]


def test_a_copy_never_takes_over_another_tutors_cells():
    grade(ann="submission,change,comment\nbo,-2,Copied\ncy,1,")
    grade(bob=edited(ann_style="2"))
    both = "--adjustments", "bob.csv", "--adjustments", "ann.csv"
    assert grade("--clear", "adjustments", *both) == [10, 2, 9]
    grade(ann="submission,change\ncy,1")
    assert grade("--adjustments", "bob.csv") == [10, 4, 9]
    assert "Copied" not in Path("marks/marks.csv").read_text()
    assert "no file gives it now" in grade(bob=edited("bob.csv", cy_style="1"), status=1)
    assert grade(bob=edited("bob.csv", bo_change="", bo_comment="")) == [10, 4, 10]


def test_a_fresh_copy_keeps_what_its_file_gave_before():
    grade(ann="submission,change\nbo,0.5", bob='submission,change,comment\nbo,1,"Two\nlines"')
    assert grade(bob=edited(ann_style="1")) == [9, 5.5, 8]
    assert grade(bob=edited(ann_style="2")) == [10, 5.5, 8]
    assert "may be an override" in grade(bob=edited(ann_style="1"), status=1)
    assert grade(bob=edited(ann_style="1", ann_mark="")) == [9, 5.5, 8]
    assert "Two lines" in Path("marks/marks.csv").read_text()


def test_a_copys_new_version_keeps_the_comments():
    grade(old=edited(bo_comment="Good", bo_change="1"))
    assert grade("--clear", "old.csv", new=edited("old.csv", cy_comment="Fine")) == [8, 5, 8]
    assert [row["comment"] for row in marks_table("marks").values()] == ["", "Good", "Fine"]


def test_a_mark_that_may_or_may_not_have_been_typed_stops_the_run():
    for style in "12":
        grade(a=f"submission,style\nann,{style}")
    assert "may be an override" in grade(copy=edited(ann_mark="9"), status=1)
    assert grade(copy=edited(ann_mark="9.5", bo_style="2", bo_mark="6")) == [9.5, 6, 8]
    assert "bo_2's mark 6 may be" in grade(copy=edited("copy.csv", bo_style="1"), status=1)


def test_an_unchanged_copy_gives_what_it_gave_wherever_it_is():
    grade(ann="submission,style,change\nbo,1,2", bob="submission,change\nbo,-1\ncy,1")
    assert grade(ann=(copy := edited(bo_style="2"))) == [8, 7, 9]
    assert grade(bob="submission,change\ncy,1") == [8, 8, 9]
    assert grade(ann=copy) == [8, 8, 9]
    assert grade("--adjustments", Path("ann.csv").rename("done.csv")) == [8, 8, 9]
    assert "bo_2's change '1'" in grade(done=edited("done.csv", cy_style="1"), status=1)


def test_a_fresh_copy_takes_the_place_of_a_file_that_is_cleared():
    grade(ann="submission,style,change\nann,1,\nbo,2,1")
    assert "from another file" in grade(edits=(copy := edited(ann_style="2")), status=1)
    assert grade("--clear", "ann.csv", edits=copy) == [10, 7, 8]


def test_a_comment_in_a_copy_joins_one_that_was_given_since():
    copy = edited(bo_comment="Mine")
    grade(lead="submission,comment\nbo,Theirs")
    grade(ann=copy)
    assert marks_table("marks")["bo_2"]["comment"] == "Theirs Mine"


def test_a_copy_of_a_marks_csv_that_was_not_kept_stops_the_run():
    copy = edited(cy_style="2")
    shutil.rmtree("marks")
    grade("all.zip", "--scheme", "quiz", a="submission,style\nann,2")
    assert "has the flags 'awaiting style' for 'ann_1'" in grade(copy=copy, status=1)


def test_files_are_followed_when_the_whole_course_moves(tmp_path, monkeypatch):
    grade(a="submission,mark\nann,0\nbo,1")
    monkeypatch.chdir(shutil.copytree(tmp_path, tmp_path.with_name(f"{tmp_path.name} moved")))
    assert grade(a="submission,mark\nbo,1") == [8, 1, 8]
    write_tree("quiz", {"model.py": HALF})
    assert "quiz has changed" in grade(status=1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"bo_g": "8"}, "has the g '8' for"),
        ({"cy_change": "2"}, "from another file"),
        ({"cy_change": ""}, "from another file"),
        ({"ann_style": "2", "columns": ["submission", "mark", "style"]}, "repeats marks.csv"),
    ],
)
def test_a_copy_that_is_unclear_stops_the_run(options, message):
    grade(a="submission,change\ncy,-1")
    assert message in grade(copy=edited(**options), status=1)


@pytest.mark.parametrize("name", ["model.py", "cases/new.txt", "assignment.toml"])
def test_a_corrected_assignment_is_not_passed_over(name):
    text = {"model.py": HALF, "cases/new.txt": "f(3)"}.get(name, QUIZ["quiz/assignment.toml"] + "#")
    write_tree("quiz", {name: text})
    write_tree("late", {"di.py": HALF})
    assert f"quiz has changed since it was given ({name})" in grade("late", status=1)
    assert grade("late", "--keep-stored") == grade() == [8, 4, 8, 4]
    write_tree("quiz", {"model.py": HALF + " # again"})
    grade(status=1)
    assert grade("--scheme", "quiz")[1] == 8
    shutil.rmtree("quiz")
    assert grade()[1] == 8


def test_corrected_cases_are_not_passed_over():
    grade("--cases", write_tree("others", {"a.txt": "f(1)"}))
    write_tree("others", {"a.txt": "f(5)"})
    assert "give --cases again" in grade(status=1)
    assert grade("--clear", "cases") == [8, 4, 8]


def test_a_provisional_mark_is_not_exported():
    limits = "[limits]\nseconds = 0.1\nshort_seconds = 0.05"
    write_tree("quiz", {"assignment.toml": QUIZ["quiz/assignment.toml"] + limits})
    write_tree("quiz", {"cases/secret.txt": "f(1)\nf(3)\nf(4)\nf(5)"})
    write_tree(".", {"slow.zip": download(bo="def f(n):\n    while True: n += 1")})
    grade("slow.zip", "--scheme", "quiz")
    for options, count in ((), 2), (("--include", "bo"), 3):
        said = mazemark("export", "marks", "--to", "course", "--out", "sent", *options).stderr
        assert (len(list(Path("sent").iterdir())), "provisional" in said) == (count, not options)


@pytest.mark.parametrize("copy", ["all (1).zip", "unpacked"])
def test_the_first_download_again_does_not_undo_a_resubmission(copy):
    write_tree(".", {"later.zip": download(bo=RIGHT)})
    grade("later.zip")
    shutil.copy("all.zip", "all (1).zip")
    shutil.unpack_archive("all.zip", "unpacked")
    assert grade(copy) == [8, 8, 8]


@pytest.mark.parametrize("text", ["```csv\n{}```\nLet me know, if so.\n", "{}```\n", "~~~\n{}~~~"])
def test_a_markdown_fence_is_no_student(text):
    write_tree(".", {"r.csv": text.format("id,name\nz1,ann\nz2,bo\nz3,cy\n")})
    assert grade("--roster", "r.csv", a=text.format("submission,style\nz1,2\n")) == [10, 4, 8]


def test_all_the_mistakes_in_a_file_are_reported_at_once():
    text = "submission,style,submitted\nan,1,\nbo,one,\ncy,3,Tuesday\n"
    lines = grade("--deadline", "2026-04-28 11:59 UTC", a=text, status=1).splitlines()
    assert lines[0] == "Error: there are 4 mistakes:"
    assert sorted(line.split(":")[0][-1] for line in lines[1:]) == ["2", "3", "4", "4"]
    write_tree(".", {"r.csv": "id,name\nz1,ann\nz1,bo\n,cy\n,di"})
    assert "there are 3 mistakes" in grade("--roster", "r.csv", status=1)


def test_a_file_system_without_locks_is_named(monkeypatch):
    class Refusing(sqlite3.Connection):
        def executescript(self, script):
            error = sqlite3.OperationalError("database is locked")
            error.sqlite_errorcode = sqlite3.SQLITE_BUSY  # as SQLite reports ENOLCK
            raise error

    connect = sqlite3.connect
    monkeypatch.setattr(book.sqlite3, "connect", lambda *a, **k: connect(*a, **k, factory=Refusing))
    assert "refuses to lock files" in grade(status=1)


def test_a_number_whose_zeros_a_spreadsheet_has_dropped():
    grade(write_tree("late", {"007.py": RIGHT}))
    copy = Path("marks/marks.csv").read_text().replace("007,8.00,8.00,", "7,8,8E+00,2")
    assert grade(copy=copy) == [10, 8, 4, 8]


def test_an_edit_within_the_same_rows_replaces_the_file():
    grade(a="submission,change\nbo,1")
    assert grade(a="submission,mark\nbo,6") == [8, 6, 8]


def test_a_second_edit_of_marks_csv_under_the_same_name_loses_nothing():
    grade("--deadline", "2026-04-28 11:59 UTC", edits=edited(bo_extension="2", bo_style="1"))
    for cells in {"bo_comment": "Hi"}, {"bo_style": "2"}:
        assert "bo_2's extension '2'" in grade(edits=edited(**cells), status=1)


def test_one_change_in_two_files_stops_the_run():
    grade(ann="submission,change\nbo,1")
    assert "If it is a copy" in grade(bob="submission,change\nbo,1", status=1)
    assert grade("--adjustments", "ann.csv", bob="submission,change,note\nbo,1,too") == [8, 6, 8]
