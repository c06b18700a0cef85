"""The folder remembers, shows every change, and notices damage."""

import shutil
import sqlite3
import threading
from contextlib import closing

import pytest

from mazemark import GraderError, grade
from slips import SLIPS
from submissions import (
    CORRECT,
    FEW_CASES,
    Counting,
    changed,
    cohort,
    marks_table,
    mazemark,
    scheme_text,
    snapshot,
    write_tree,
)

UNMERGED = SLIPS["runs left unmerged"][1]
DEADLINE = "2026-04-28 11:59 Australia/Sydney"
pytestmark = pytest.mark.filterwarnings("ignore:the adjustments given last time")


def changes(run):
    lines = run.stdout.partition("changed:\n")[2].splitlines()[:-1]
    return [" ".join(line.split()) for line in lines]


def test_an_option_left_out_is_as_last_time(tmp_path, graded, again):
    source = CORRECT.replace("Maze", "Labyrinth").replace("maze", "labyrinth")
    files = {"in/a/labyrinth.py": source.replace("analyse", "display_features")}
    write_tree(tmp_path, files | {"a.csv": "submission,submitted\na,2026-04-28 12:00"})
    options = "--scheme", "labyrinth", "--timeout", 5, "--deadline", DEADLINE, "--fresh"
    first = graded(tmp_path / "in", *options, "--adjustments", tmp_path / "a.csv")
    assert first["a"]["mark"] == "12.35"
    shutil.rmtree(tmp_path / "cases")
    assert again(tmp_path / "in", "-v") == first
    assert "0 of 1 distinct" in again.run.stderr
    shutil.rmtree(tmp_path / "in")
    assert again("--rerun", "a") == first
    # The deadline's zone is kept too: by October its clocks have changed.
    write_tree(tmp_path, {"a.csv": "submission,submitted,extension\na,2026-10-20 12:00,175"})
    assert again("--adjustments", tmp_path / "a.csv")["a"]["flags"] == "extension"


@pytest.mark.parametrize(
    ("option", "mark"),
    [("deadline", "9.00"), ("adjustments", "10.00"), ("void", "6.00"), ("scheme", "8.50")],
)
def test_an_option_can_be_cleared(tmp_path, graded, again, option, mark):
    scheme = changed("percent_a_day = 5 ", "percent_a_day = 10 ", scheme_text("maze"))
    adjustments = "submission,submitted,change\na,2026-04-28 12:00,-1"
    write_tree(tmp_path, {"s.toml": scheme, "a.csv": adjustments})
    options = "--scheme", tmp_path / "s.toml", "--deadline", DEADLINE, "--void", "maze_1"
    table = graded(
        cohort(tmp_path / "in", a=UNMERGED), *options, "--adjustments", tmp_path / "a.csv"
    )
    assert table["a"]["mark"] == "8.00"
    assert again("--clear", option)["a"]["mark"] == mark


def test_a_later_batch_adds_to_the_class(tmp_path, graded, again):
    graded(cohort(tmp_path / "in", a=CORRECT, b=UNMERGED, c=CORRECT))
    late = write_tree(cohort(tmp_path / "late", b=CORRECT, d=UNMERGED), {"c/sorry.txt": ""})
    table = again(late)
    assert [row["mark"] for row in table.values()] == ["10.00", "10.00", "10.00", "7.00"]
    assert changes(again.run) == ["b 7.00 → 10.00 new files", "d - → 7.00 first marked"]
    assert "c has no code in the later batch" in again.run.stderr
    assert again(tmp_path / "in") == table
    assert "earlier work by these students, so their later work is kept: b" in again.run.stderr
    assert again(anew := cohort(tmp_path / "anew", b=UNMERGED)) == table
    assert again(anew, "--clear", "b")["b"]["mark"] == "7.00"
    assert list(again(late, "--clear", "submissions")) == ["b", "c", "d"]
    assert "a 10.00 → - left the class" in changes(again.run)
    assert "left the class" in mazemark("history", tmp_path / "out", "a").stdout


def test_a_layout_is_kept_for_batches_of_its_kind(tmp_path, graded, again):
    files = dict.fromkeys(["z1/old/maze.py", "z1/new/maze.py"], CORRECT)
    graded(source := write_tree(tmp_path / "in", files), "--layout", "plain")
    assert list(again(source)) == ["z1"]
    moodle = write_tree(tmp_path / "late", {"A_2_assignsubmission_file/maze.py": ""})
    assert list(again(moodle)) == ["A_2", "z1"]


def test_a_layout_that_is_corrected_leaves_no_rows_behind(tmp_path, graded, again):
    files = dict.fromkeys(["T1/a/maze.py", "T1/b/maze.py", "T2/c/maze.py"], "")
    source = write_tree(tmp_path / "in", files)
    assert list(graded(source, "--layout", "plain")) == ["T1", "T2"]
    assert list(again(source, "--layout", "tutorials/plain")) == ["a", "b", "c"]
    shutil.rmtree(source / "T2")
    assert list(again(source)) == ["a", "b", "c"]
    assert "are kept until you name them with --clear: c" in again.run.stderr
    assert list(again("--clear", "c")) == ["a", "b"]


def test_namesakes_in_two_tutorials_stay_two(tmp_path, graded, again):
    graded(write_tree(tmp_path / "in", dict.fromkeys(["T1/ann/maze.py", "T2/bo/maze.py"], "")))
    again(write_tree(tmp_path / "1", {"T2/ann/maze.py": CORRECT}), status=1)
    assert "has ann in T1" in again.run.stderr
    both = write_tree(tmp_path / "2", dict.fromkeys(["T1/ann/maze.py", "T2/ann/maze.py"], "#"))
    assert list(again(both, "--layout", "tutorials/plain")) == ["T1 ann", "T2 ann", "bo"]
    table = again(write_tree(tmp_path / "3", {"T2/ann/maze.py": CORRECT}))
    assert [row["mark"] for row in table.values()] == ["0.00", "10.00", "0.00"]
    again(cohort(tmp_path / "4", ann=""), status=1)


def test_a_student_who_changes_their_name_stays_one_student(tmp_path, graded, again):
    write_tree(tmp_path, {"a.csv": "submission,change\nAnn A,-1"})
    first = write_tree(tmp_path / "in", {"Ann A_1_assignsubmission_file/maze.py": UNMERGED})
    graded(first, "--adjustments", tmp_path / "a.csv")
    mazemark("export", tmp_path / "out", "--to", "course", "--out", tmp_path / "sent")
    again(write_tree(tmp_path / "late", {"Ann B_1_assignsubmission_file/maze.py": CORRECT}))
    assert changes(again.run) == ["Ann B_1 6.00 → 9.00 new files"]
    mazemark("export", tmp_path / "out", "--to", "course", "--out", tmp_path / "sent")
    assert [path.name[:5] for path in (tmp_path / "sent").iterdir()] == ["Ann_B"]


def test_stored_files_are_not_marked_as_another_module(tmp_path, graded, again):
    graded(cohort(tmp_path / "in", a=CORRECT))
    again("--scheme", "labyrinth", status=1)
    assert "taken in as maze.py, not labyrinth.py" in again.run.stderr


def test_every_change_is_listed_and_kept(tmp_path, graded, again):
    graded(cohort(tmp_path / "in", a=CORRECT, b=UNMERGED, c=UNMERGED + "#"), "--deadline", DEADLINE)
    assert "changed" not in graded.run.stdout
    rows = "a,2026-04-29 17:00,,", "b,,8,appeal"
    write_tree(tmp_path, {"a.csv": "\n".join(["submission,submitted,mark,note", *rows])})
    again("--adjustments", tmp_path / "a.csv")
    assert changes(again.run) == [
        "a 10.00 → 9.00 days late: 0 → 2",
        "b 7.00 → 8.00 overridden (appeal)",
    ]
    again("--void", "3", "--clear", "adjustments")
    assert changes(again.run)[1:] == [
        "b 8.00 → 10.00 no longer overridden; voided maze_1",
        "c 7.00 → 10.00 voided maze_1",
    ]
    again()
    assert "changed" not in again.run.stdout
    lines = mazemark("history", tmp_path / "out", "B").stdout.splitlines()
    assert [line.split()[3:6:2] for line in lines] == [
        ["-", "7.00"],
        ["7.00", "8.00"],
        ["8.00", "10.00"],
    ]


def test_a_void_lowers_no_mark_and_renames_no_test(tmp_path, cases, graded, again):
    write_tree(cases, {"maze_2.txt": "00\n00\n"})
    source = write_tree(cohort(tmp_path / "in", a=CORRECT, b=UNMERGED, c=""), {"d/x.txt": ""})
    assert [row["mark"] for row in graded(source).values()] == ["10.00", "8.50", "0.00", "0.00"]
    table = again("--void", "maze_2.txt")
    assert [row["mark"] for row in table.values()] == ["10.00", "8.50", "4.50", "0.00"]
    assert again("--void", "maze_1:drawing")["c"]["mark"] == "6.00"
    assert "Test 4: drawing, maze_1: " in mazemark("explain", tmp_path / "out", "b", 4).stdout
    write_tree(cases, {"maze_2.txt": "10\n00\n"})
    assert graded(source)["c"]["mark"] == "1.50"
    assert "maze_2 has changed or gone" in graded.run.stderr


REFUSED = [
    ["--adjustments", "bad.csv"],
    ["--roster", "bad.csv"],
    ["--void", "nothing"],
    ["--rerun", "nobody"],
    ["--cases", "late"],
    ["--deadline", "soon"],
    ["--scheme", "bad.csv"],
]


@pytest.mark.parametrize("options", REFUSED, ids=lambda options: options[0])
def test_a_refused_command_changes_nothing(tmp_path, monkeypatch, options):
    monkeypatch.chdir(write_tree(tmp_path, {"bad.csv": "submission,mark\nnobody,1"}))
    arguments = "grade", cohort(tmp_path / "late", b=CORRECT), "--out", "out", "--seed", 1, *options
    mazemark(*arguments, status=1)
    assert not (tmp_path / "out").exists()
    mazemark("grade", write_tree(tmp_path / "in", {"a/x.txt": ""}), "--out", "out")
    before = snapshot(tmp_path / "out", with_log=True)
    mazemark(*arguments, status=1)
    assert snapshot(tmp_path / "out", with_log=True) == before


@pytest.mark.parametrize("spoil", [lambda path: path.write_bytes(b""), lambda path: path.unlink()])
def test_a_lost_database_does_not_start_anew(tmp_path, graded, refusal, spoil):
    table = graded(submissions := cohort(tmp_path / "in", a=""))
    spoil(tmp_path / "out/results.sqlite")
    assert "empty or gone" in refusal(submissions)
    assert marks_table(tmp_path / "out") == table


def test_a_damaged_page_is_named_and_the_backup_takes_its_place(tmp_path):
    write_tree(tmp_path, {"a.csv": "submission,mark\na,3"})
    cases = write_tree(tmp_path / "cases", FEW_CASES)
    submissions, out = cohort(tmp_path / "in", a=CORRECT, b=UNMERGED), tmp_path / "out"
    marks = grade(submissions, out, cases=cases, adjustments=tmp_path / "a.csv")
    file, backup = out / "results.sqlite", out / "results.backup.sqlite"
    sound = file.read_bytes()
    for at in range(0, len(sound), 4096):
        file.write_bytes(sound[:at] + bytes(4096) + sound[at + 4096 :])
        with pytest.raises(
            GraderError, match=r"is damaged .*: copy .*results.backup.sqlite over it"
        ):
            grade(out=out, rerun=True)
    file.write_bytes(backup.read_bytes())
    with Counting(1) as executor:
        assert (grade(out=out, executor=executor), executor.runs) == (marks, 0)


def test_a_flipped_bit_in_a_verdict_changes_no_mark(tmp_path, graded):
    graded(cohort(tmp_path / "in", a=CORRECT))
    with closing(sqlite3.connect(tmp_path / "out/results.sqlite")) as database, database:
        query = "SELECT id, content FROM contents, verdicts WHERE id = verdicts"
        [(key, content)] = database.execute(query)
        flipped = content[:9] + bytes([content[9] ^ 1]) + content[10:]
        database.execute("UPDATE contents SET content = ? WHERE id = ?", (flipped, key))
    assert "is damaged" in mazemark("report", tmp_path / "out", status=1).stderr


def test_a_second_grader_says_why_not(tmp_path, cases, again):
    has_begun, may_end = threading.Event(), threading.Event()

    def progress(done, total):
        has_begun.set()
        may_end.wait(60)

    folders = cohort(tmp_path / "in", a=CORRECT), tmp_path / "out"
    first = threading.Thread(target=lambda: grade(*folders, cases=cases, progress=progress))
    first.start()
    has_begun.wait(60)
    error = mazemark("grade", folders[0], "--out", folders[1], status=1).stderr
    unfinished = mazemark("report", folders[1], status=1).stderr
    may_end.set()
    first.join()
    assert ("another grader is at work" in error, "has not finished" in unfinished) == (True, True)
    assert again()["a"]["mark"] == "10.00"


def test_a_fault_of_our_own_leaves_its_traceback(tmp_path, graded, again, monkeypatch):
    monkeypatch.setattr(
        "mazemark._grading.testing.observe_while_quick", lambda **_: {}["end\x1bing"]
    )
    row = graded(cohort(tmp_path / "in", a=CORRECT), status=1)["a"]
    assert (row["flags"], "KeyError" in row["note"]) == ("not marked", True)
    assert "Traceback" not in graded.run.stderr
    log = (tmp_path / "out/mazemark.log").read_text()
    assert ("Traceback" in log, "Layout plain" in log, "\x1b" in log) == (True, True, False)
    again("--verbose", status=1)
    assert "Traceback" in again.run.stderr


@pytest.mark.parametrize("target", ["course", "ed", "gradescope"])
def test_the_export_of_one_who_is_no_longer_marked_is_removed(tmp_path, graded, again, target):
    graded(cohort(tmp_path / "in", a="", b=""))
    export = "export", tmp_path / "out", "--to", target, "--out", tmp_path / "sent"
    mazemark(*export)
    again(write_tree(tmp_path / "late", {"a/maze.ipynb": ""}), status=1)
    write_tree(tmp_path / "sent", {"mine.txt": ""})
    mazemark(*export)
    assert sorted(path.stem for path in (tmp_path / "sent").iterdir()) == ["b", "mine"]


def test_the_keywords(tmp_path, cases):
    out = tmp_path / "out"
    write_tree(tmp_path, {"a.csv": "submission,change\n7,1", "r.csv": "id,number\na,7"})
    grade(cohort(tmp_path / "in", a=UNMERGED), out, cases=cases, roster=tmp_path / "r.csv")
    with Counting(1) as executor:
        assert grade(out=out, adjustments=[tmp_path / "a.csv"], executor=executor) == {"a": 8}
        assert grade(None, out, void=[3], clear="adjustments", executor=executor) == {"a": 10}
    assert executor.runs == 0
    with pytest.raises(GraderError, match="'jobs' cannot be cleared"):
        grade(out=out, clear=["jobs"])
    with pytest.raises(GraderError, match="holds no results"):
        grade(out=tmp_path / "elsewhere")
