"""`pull` and `push`, against a stand-in for Moodle."""

import os
import random
import shutil
import subprocess
import sys
import time
from copy import deepcopy
from itertools import count
from pathlib import Path

import pytest
from click.testing import CliRunner

from mazemark._cli import main
from moodle_site import DUE, TOKEN, Attempt, Grade, seconds, serving
from submissions import marks_table, mazemark, write_tree

QUIZ = {
    "assignment.toml": (
        'version = 2\nmodule = "quiz"\nmodel = "model.py"\n[groups.g]\nmarks = 10\nfeed = "call"'
    ),
    "model.py": "def f(n): return n",
    "cases/secret.txt": "f(1)\nf(2)",
}
RIGHT, HALF = {"quiz.py": "def f(n): return n"}, {"quiz.py": "def f(n): return 1"}
DAY, FAR_OFF = 86_400, seconds("2099-01-01 12:00")


@pytest.fixture
def moodle(monkeypatch, tmp_path):
    monkeypatch.setenv("MOODLE_TOKEN", TOKEN)
    monkeypatch.chdir(write_tree(tmp_path, {f"quiz/{name}": QUIZ[name] for name in QUIZ}))
    with serving() as moodle:
        yield moodle


def marked(moodle, *options, adjustments=None, status=0):
    """Pull and grade. Returns each row's mark and flags."""
    mazemark("pull", moodle.page, "--out", "work")
    if adjustments:
        options += "--adjustments", write_tree(".", {"a.csv": adjustments}) / "a.csv"
    mazemark("grade", "work", "--out", "marks", "--scheme", "quiz", *options, status=status)
    return {id: f"{row['mark']} {row['flags']}".strip() for id, row in marks_table("marks").items()}


def push(*options, status=0):
    return mazemark("push", "marks", "--yes", *options, status=status)


def gradebook(moodle):
    return [student.in_gradebook for student in moodle.students.values()]


def test_a_pulled_folder_needs_no_roster_and_no_deadline(moodle):
    moodle.add("Ann A", Attempt({"src/quiz.py": RIGHT["quiz.py"], "a b?.txt": ""}))
    moodle.add("Late L", Attempt(RIGHT, DUE + DAY + 3_600))
    moodle.add("Seconds S", Attempt(RIGHT, DUE + 40))
    moodle.add("Extended E", Attempt(RIGHT, DUE + 2 * DAY), extension=DUE + 3 * DAY)
    moodle.add("Override O", Attempt(RIGHT, DUE + 6 * DAY), override=DUE + 7 * DAY)
    moodle.add("Earlier E", Attempt(RIGHT, DUE - 60), override=DUE - DAY)
    moodle.add("Undated U", Attempt(RIGHT, DUE + 99 * DAY), override=0)
    moodle.add("Draft D", Attempt(HALF, status="draft"))
    moodle.add("Reopened R", Attempt(RIGHT), Attempt(time=DUE + 99 * DAY, status="reopened"))
    moodle.add("Retrying R", Attempt(RIGHT), Attempt(HALF, DUE + 99 * DAY, "draft"))
    moodle.add("Viewed V", Attempt(status="new"))
    moodle.add("Typed T", Attempt(text="def f(n): return n"))
    moodle.add("Suspended S", Attempt(RIGHT), is_suspended=True)
    assert marked(moodle, status=1) == {
        "ann": "10.00",
        "late": "9.00 late",
        "seconds": "10.00",
        "extended": "10.00 extension",
        "override": "10.00 extension",
        "earlier": "9.50 extension; late",
        "undated": "10.00 extension",
        "draft": "5.00 draft",
        "reopened": "10.00",
        "retrying": "10.00",
        "viewed": "0.00 missing",
        "typed": "not marked",
    }


def test_a_second_pull_fetches_only_what_is_new(moodle, tmp_path):
    moodle.add("Ann A", Attempt(RIGHT))
    bo = moodle.add("Bo B", Attempt(HALF))
    marked(moodle)
    shutil.copytree("work", "old")
    bo.attempts[0], bo.extension = Attempt(RIGHT, DUE + 2 * DAY), DUE + DAY
    moodle.calls.clear()
    assert marked(moodle) == {"ann": "10.00", "bo": "9.50 extension; late"}
    assert moodle.calls.count("file") == 1
    assert len(list(tmp_path.glob("work/*/bo*/*/quiz.py"))) == 2
    mazemark("grade", "old", "--out", "marks")
    assert marks_table("marks")["bo"]["mark"] == "9.50"
    bo.attempts[0] = Attempt(HALF, DUE + 3 * DAY)
    assert marked(moodle)["bo"] == "5.00 extension; late"


def test_the_deadline_follows_moodle_until_the_marker_gives_one(moodle):
    moodle.add("Ann A", Attempt(RIGHT, DUE + DAY))
    assert marked(moodle) == {"ann": "9.50 late"}
    moodle.settings["duedate"] += DAY
    assert marked(moodle) == {"ann": "10.00"}
    marked(moodle, "--deadline", "2026-04-27 11:59 Australia/Sydney")
    assert marked(moodle) == {"ann": "9.00 late"}


def test_a_large_class_comes_in_pages_and_goes_in_batches(moodle):
    moodle.feedback.clear()
    for number in range(205):
        moodle.add(f"z{number} Z", Attempt(RIGHT))
    assert len(marked(moodle)) == 205
    push()
    assert gradebook(moodle) == [10] * 205
    assert moodle.calls.count("mod_assign_save_grades") == 11


def test_a_tutor_gets_only_their_own_group(moodle):
    moodle.own_group = 5
    moodle.add("Ann A", Attempt(RIGHT), group=5)
    moodle.add("Bo B", Attempt(RIGHT), group=6)
    assert list(marked(moodle)) == ["ann"]


def test_a_file_that_is_not_fetched_gives_no_zero(moodle):
    moodle.add("Ann A", Attempt(RIGHT))
    moodle.add("Bo B", Attempt({"../../../../out.py": "", "notes.txt": ""}))
    moodle.refused_files.add("quiz.py")
    error = mazemark("pull", moodle.page, "--out", "work", status=1).stderr
    assert ("ann: quiz.py: Moodle refused" in error, "outside its folder" in error) == (True, True)
    mazemark("grade", "work", "--out", "marks", "--scheme", "quiz", status=1)
    assert [row["mark"] for row in marks_table("marks").values()] == ["", ""]
    moodle.refused_files.clear()
    moodle.students[101].attempts.clear()
    assert marked(moodle, "--clear", "bo") == {"ann": "10.00", "bo": "0.00 missing"}
    assert not os.path.exists("out.py")


def test_half_a_pull_is_not_taken_for_the_class(moodle):
    moodle.add("Ann A", Attempt(RIGHT))
    command = [sys.executable, "-m", "mazemark", "pull", moodle.page, "--out", "work"]
    with subprocess.Popen(command) as pulling:
        moodle.before_reply = lambda what: what == "file" and pulling.kill()
    assert "has not finished" in mazemark("grade", "work", "--out", "marks", status=1).stderr
    assert marked(moodle) == {"ann": "10.00"}


@pytest.mark.parametrize(
    ("url", "message"),
    [
        ("http://moodle.invalid/mod/assign/view.php?id=41", "must begin with https"),
        ("http://127.0.0.1.moodle.invalid/mod/assign/view.php?id=41", "must begin with https"),
        ("https://ann:pw@moodle.invalid/mod/assign/view.php?id=41", "must not hold a name"),
        ("{root}/course/view.php?id=41", "the address of the assignment's page"),
        ("{root}/mod/assign/view.php?id=7", "invalidrecordunknown"),
        ("{root}/../moved/mod/assign/view.php?id=41", "your token is not sent"),
    ],
)
def test_a_wrong_address_is_refused(moodle, url, message):
    error = mazemark("pull", url.format(root=moodle.root), "--out", "work", status=1).stderr
    assert (message in error, TOKEN in error, os.path.exists("work")) == (True, False, False)
    assert len(moodle.calls) <= 1


def test_no_right_to_grade_is_not_taken_for_an_empty_class(moodle):
    moodle.add("Ann A", Attempt(RIGHT))
    moodle.may_grade = False
    assert "No access" in mazemark("pull", moodle.page, "--out", "work", status=1).stderr


def test_a_pull_keeps_out_of_other_folders(moodle):
    moodle.add("Ann A", Attempt(RIGHT))
    assert "neither empty" in mazemark("pull", moodle.page, "--out", "quiz", status=1).stderr
    marked(moodle)
    other = moodle.page.replace("id=41", "id=42")
    assert "holds the work of" in mazemark("pull", other, "--out", "work", status=1).stderr


def test_the_token_is_never_stored_shown_or_sent_elsewhere(moodle, tmp_path, monkeypatch):
    moodle.add("Ann A", Attempt(RIGHT))
    with serving() as other:
        monkeypatch.setenv("http_proxy", other.root.removesuffix("/learn"))
        moodle.file_root = other.root
        assert "another site" in mazemark("pull", moodle.page, "-o", "work", status=1).stderr
        moodle.file_root = None
        marked(moodle)
        said = push("--verbose").output
        assert other.calls == []
    monkeypatch.setenv("MOODLE_TOKEN", wrong := TOKEN[::-1])
    said += push("--verbose", status=1).output
    assert ("invalidtoken" in said, wrong in said, TOKEN in said) == (True, False, False)
    files = (path for path in tmp_path.rglob("*") if path.is_file())
    assert not any(TOKEN.encode() in path.read_bytes() for path in files)


def test_the_token_is_typed_unseen(moodle, monkeypatch):
    moodle.add("Ann A", Attempt(RIGHT))
    monkeypatch.delenv("MOODLE_TOKEN")
    assert "set MOODLE_TOKEN" in mazemark("pull", moodle.page, "-o", "work", status=1).stderr
    import termios

    terminal, device = os.openpty()
    command = [sys.executable, "-m", "mazemark", "pull", moodle.page, "--out", "work"]
    streams = {"stdin": device, "stdout": device, "stderr": device}
    with subprocess.Popen(command, start_new_session=True, **streams) as pulling:
        shown = b""
        while termios.tcgetattr(device)[3] & termios.ECHO and pulling.poll() is None:
            time.sleep(0.01)
        os.write(terminal, f"{TOKEN}\n".encode())
        while b"New files" not in shown:
            shown += os.read(terminal, 1 << 16)
    assert (pulling.returncode, TOKEN.encode() in shown) == (0, False)


def test_someone_elses_gradebook_cannot_ask_for_the_token(moodle, monkeypatch, tmp_path):
    moodle.add("Ann A", Attempt(RIGHT))
    marked(moodle)
    moodle.calls.clear()
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "another user"))
    assert "never pulled from" in push(status=1).stderr
    assert moodle.calls == []
    push("--trust")
    assert gradebook(moodle) == [10]


def test_a_push_asks_first(moodle):
    moodle.add("Ann A", Attempt(HALF))
    marked(moodle)
    assert "ann  - → 5.00, feedback page" in mazemark("push", "marks", "--dry-run").stdout
    assert CliRunner().invoke(main, ["push", "marks"], input="n\n").exit_code == 1
    assert {"upload", "mod_assign_save_grades"}.isdisjoint(moodle.calls)
    assert CliRunner().invoke(main, ["push", "marks"], input="y\n").exit_code == 0
    assert gradebook(moodle) == [5]


def test_a_push_replaces_only_what_it_sent_itself(moodle):
    theirs = {
        "graded": Grade(7, "<p>Mine</p>"),
        "commented": Grade(comment="<p>Come <i>now</i></p>"),
        "filed": Grade(files={"notes.pdf": b"notes"}),
        "paged": Grade(files={"feedback.html": b"by hand"}),
    }
    ann = moodle.add("Ann A", Attempt(HALF))
    people = [
        moodle.add(name, Attempt(RIGHT), grades={0: deepcopy(theirs[name])}) for name in theirs
    ]
    comments = "submission,comment\nann,a < b \\\n" + "".join(f"{name},Ours\n" for name in theirs)
    marked(moodle, adjustments=comments)
    said = push().stderr
    assert all(f"--replace '{name}'" in said for name in theirs)
    assert gradebook(moodle) == [5, None, 10, 10, 10]
    assert (ann.grades[0].comment, [*ann.grades[0].files]) == ("a &lt; b &#92;", ["feedback.html"])
    assert [p.grades[0].comment for p in people] == [
        "<p>Mine</p>",
        "<p>Come <i>now</i></p>",
        "Ours",
        "Ours",
    ]
    assert [p.grades[0].files for p in people[2:]] == [theirs["filed"].files, theirs["paged"].files]
    assert "0 to change" in push().stdout

    marked(moodle, adjustments=comments.replace("comment\nann,a < b \\", "comment,change\nann,,2"))
    assert "ann  5.00 → 7.00, comment, feedback page" in push().stdout
    assert (ann.grades[0].comment, b"7.00" in ann.grades[0].files["feedback.html"]) == ("", True)
    ann.grades[0].grade = 5  # which was once ours
    assert "ann is left out: the grade 5.00 was entered" in push().stderr
    push("--replace", "graded", "--replace", "filed")
    assert (people[0].grades[0].grade, people[0].grades[0].comment) == (10, "Ours")
    assert ([*people[2].grades[0].files], ann.grades[0].grade) == (["feedback.html"], 5)


def test_a_grade_that_is_entered_while_the_marker_reads_is_kept(moodle, monkeypatch):
    ann = moodle.add("Ann A", Attempt(RIGHT))
    marked(moodle)
    monkeypatch.setattr("click.confirm", lambda *_, **__: ann.grades.update({0: Grade(3)}))
    assert "has just been changed" in mazemark("push", "marks", status=1).stderr
    assert ann.grades[0] == Grade(3)


def test_what_is_not_final_is_left_out_and_named(moodle):
    moodle.add("Draft D", Attempt(RIGHT, status="draft"))
    moodle.add("Open O", extension=FAR_OFF)
    moodle.add("Locked L", Attempt(RIGHT), is_locked=True)
    again, since = moodle.add("Again A", Attempt(HALF)), moodle.add("Since S")
    excused, granted = moodle.add("Excused E", Attempt(RIGHT, DUE + DAY)), moodle.add("Granted G")
    gone = moodle.add("Gone G", Attempt(RIGHT))
    moodle.add("Missing M")
    marked(moodle)
    again.attempts[0] = Attempt(RIGHT, DUE)
    since.attempts.append(Attempt(RIGHT))
    excused.override, granted.override, gone.is_suspended = DUE + DAY, FAR_OFF, True
    moodle.add("New N")
    said = push().stderr
    assert (said.count(" is left out: "), "pull again: new" in said) == (8, True)
    assert gradebook(moodle) == [*[None] * 8, 0, None]
    assert not moodle.students[102].grades
    push("--include", "drafts", "--include", "again")
    assert gradebook(moodle)[:5] == [10, None, None, 5, None]


def test_a_grade_that_does_not_arrive_is_named(moodle):
    moodle.has_grade_report = False
    moodle.add("Ann A", Attempt(RIGHT), is_locked=True)
    moodle.add("Bo B", Attempt(RIGHT))
    marked(moodle)
    assert "not arrived: ann: Moodle has no grade, not 10.00" in push(status=1).stderr
    assert gradebook(moodle) == [None, 10]


def test_a_failing_grade_reopens_the_work_only_once(moodle):
    moodle.passing_grade, ann = 8, moodle.add("Ann A", Attempt(HALF))
    marked(moodle)
    push()
    assert marked(moodle) == {"ann": "5.00"}
    assert "0 to change" in push().stdout
    assert len(ann.attempts) == 2
    marked(moodle, adjustments="submission,change\nann,3")
    push()
    assert (gradebook(moodle), [*ann.grades[1].files]) == ([8], ["feedback.html"])


def test_a_new_attempt_gets_its_own_grade(moodle):
    ann = moodle.add("Ann A", Attempt(HALF), Attempt(RIGHT), grades={0: Grade(2, "Try again")})
    marked(moodle)
    push()
    assert (ann.grades[0], ann.grades[1].grade) == (Grade(2, "Try again"), 10)


def test_each_member_of_a_team_gets_its_mark(moodle):
    moodle.settings["teamsubmission"] = 1
    moodle.teams = {0: [Attempt(HALF)], 1: [Attempt(RIGHT)], 2: [Attempt(RIGHT, DUE + DAY)]}
    for name, group in zip("abcdefg", [0, 0, 1, 1, 2, 2, 3], strict=True):
        moodle.add(name, group=group, extension=(DUE + DAY) * (name in "ce"))
    assert marked(moodle, status=1) == {
        "Default group": "5.00",
        "R&D 1": "10.00 extension",
        "R&D 2": "extension; not marked",
        "g": "0.00 missing",
    }
    mazemark("report", "marks")
    push()
    assert gradebook(moodle) == [5, 5, 10, 10, None, None, 0]
    marked(moodle, adjustments="submission,extension\nR&D 2,0")
    push()
    assert gradebook(moodle)[4:6] == [9.5, 9.5]


def test_blind_marking_shows_no_name_until_moodle_does(moodle, tmp_path):
    moodle.settings["blindmarking"] = 1
    moodle.add("Hidden H", Attempt(RIGHT))
    moodle.add("Unseen U")
    rows = marked(moodle, adjustments="submission,change\nParticipant 10,-1\nParticipant 11,2")
    assert list(rows) == ["Participant 10", "Participant 11"]
    said = push().output + (tmp_path / "work/mazemark-pull.json").read_text()
    assert ("Hidden" in said, gradebook(moodle)) == (False, [9, 2])
    moodle.settings["revealidentities"] = 1
    assert marked(moodle) == {"hidden": "9.00 changed", "unseen": "2.00 changed; missing"}


def test_marking_workflow_is_neither_released_nor_withdrawn_unasked(moodle):
    moodle.settings["markingworkflow"] = 1
    ann, bo = (
        moodle.add("Ann A", Attempt(HALF)),
        moodle.add("Bo B", Attempt(HALF), state="released"),
    )
    cy = moodle.add("Cy C", Attempt(HALF), grades={0: Grade(comment="Unseen")}, state="inmarking")
    marked(moodle)
    assert "cy is left out: Moodle may hold" in push().stderr
    assert (gradebook(moodle), ann.grades[0].grade) == ([None, 5, None], 5)
    assert "0 to change" in push().stdout
    marked(moodle, adjustments="submission,change\nann,1\nbo,1")
    push()
    assert (gradebook(moodle), ann.grades[0].grade, bo.state) == ([None, 6, None], 6, "released")
    push("--release")
    assert (gradebook(moodle), cy.grades[0].comment) == ([6, 6, None], "Unseen")
    assert "0 to change" in push().stdout


def test_a_hidden_comment_that_was_added_to_our_grade_is_kept(moodle):
    moodle.settings["markingworkflow"] = 1
    ann = moodle.add("Ann A", Attempt(HALF))
    marked(moodle)
    push()
    ann.grades[0].comment, ann.grades[0].time = "Added", ann.grades[0].time + 60
    assert "0 to change" in push().stdout
    marked(moodle, adjustments="submission,change\nann,1")
    assert "ann is left out" in push().stderr
    assert ann.grades[0].comment == "Added"
    marked(moodle, "--clear", "a.csv")
    push("--replace", "ann")
    assert ann.grades[0].comment == ""


def test_what_the_marker_adds_after_withdrawing_a_grade_is_kept(moodle):
    moodle.settings["markingworkflow"] = 1
    ann = moodle.add("Ann A", Attempt(HALF))
    marked(moodle)
    push("--release")
    grade, ann.state = ann.grades[0], "inreview"
    grade.comment, grade.files, grade.time = "Added", {"evidence.pdf": b""}, grade.time + 1
    assert "ann is left out" in push().stderr
    assert (grade.comment, [*grade.files]) == ("Added", ["evidence.pdf"])


def test_a_penalty_is_not_sent_once_the_due_date_has_moved(moodle):
    moodle.add("Ann A", Attempt(RIGHT, DUE + 2 * DAY))
    marked(moodle)
    moodle.settings["duedate"] += DAY
    assert "its deadline is later" in push().stderr
    marked(moodle, "--deadline", "2026-04-28 11:59 +10:00")
    push()
    assert gradebook(moodle) == [9]


def test_a_later_deadline_of_the_markers_outlasts_an_extension(moodle):
    moodle.add("Ann A", Attempt(RIGHT, DUE + 2 * DAY), extension=DUE + DAY)
    assert marked(moodle, "--deadline", "2026-05-01 11:59 +10:00") == {"ann": "10.00"}


def test_two_tutors_pulls_add_up(moodle):
    moodle.add("Ann A", Attempt(RIGHT, DUE + DAY), extension=DUE + DAY, group=5)
    moodle.add("Bo B", Attempt(HALF), group=6)
    moodle.add("Cy C", group=5)
    for moodle.own_group in 5, 6:
        shutil.rmtree("work", ignore_errors=True)
        rows = marked(moodle)
    assert rows == {"ann": "10.00 extension", "bo": "5.00", "cy": "0.00 missing"}
    moodle.own_group = None
    assert push().stderr == ""


def test_work_that_is_no_longer_a_students_stays_but_is_not_sent(moodle):
    ann, bo = moodle.add("Ann A", Attempt(RIGHT)), moodle.add("Bo B", Attempt(RIGHT))
    moodle.add("Cy C", Attempt(RIGHT))
    rows = marked(moodle, adjustments="submission,comment\nann,Good")
    ann.is_suspended, bo.attempts = True, []
    assert marked(moodle) == rows
    assert push().stderr.count("is left out: Moodle no longer") == 2
    assert gradebook(moodle) == [None, None, 10]


def test_a_student_who_has_changed_teams_does_not_get_the_old_ones_mark(moodle):
    moodle.settings["teamsubmission"], moodle.teams = 1, {1: [Attempt(RIGHT)], 2: [Attempt(HALF)]}
    *_, mover = (moodle.add(name, group=group) for name, group in [("a", 1), ("b", 2), ("c", 1)])
    marked(moodle)
    mover.group = 2
    assert "R&D 1 (c) is left out" in push().stderr
    marked(moodle)
    push()
    assert gradebook(moodle) == [10, 5, 5]


def test_a_worksheet_may_replace_what_a_push_sent(moodle):
    moodle.add("Ann A", Attempt(HALF))
    marked(moodle, adjustments="submission,comment\nann,Fair")
    push()
    marked(moodle, adjustments="submission,comment,change\nann,Good,1")
    sheet = (
        "Identifier,ID number,Grade,Maximum grade,Feedback comments\nParticipant 9,ann,{},10,{}\n"
    )
    write_tree(".", {"w.csv": sheet.format("5.00", "Fair")})
    mazemark("export", "marks", "--to", "moodle", "--worksheet", "w.csv", "--out", "f.csv")
    assert Path("f.csv").read_text() == sheet.format("6.00", "Good")


@pytest.mark.parametrize(
    ("grade", "method", "message"),
    [(-2, None, "on a scale"), (10, "rubric", "graded by a rubric"), (25, None, "--scale")],
)
def test_another_way_of_grading_is_refused(moodle, grade, method, message):
    moodle.settings["grade"], moodle.method = grade, method
    moodle.add("Ann A", Attempt(HALF))
    marked(moodle)
    assert message in push(status=1).stderr
    push("--scale", status=int(grade != 25))
    assert gradebook(moodle) == [12.5 if grade == 25 else None]


@pytest.mark.parametrize("workflow", [0, 1])
def test_a_push_that_is_killed_at_random_moments_ends_the_same(moodle, workflow):
    moodle.settings["markingworkflow"], moodle.passing_grade = workflow, 6 * (not workflow)
    for number in range(24):
        moodle.add(f"z{number}", Attempt([RIGHT, HALF][number % 2]))
    marked(moodle, adjustments="submission,comment\nz1,Hello")
    rng, command = (
        random.Random(workflow),
        [sys.executable, "-m", "mazemark", "push", "marks", "-y"],
    )
    # Once while Moodle stores a batch, once just after, and then at any request.
    for moment in "a row", "mod_assign_save_grades", *(rng.randrange(20, 90) for _ in range(2)):
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as pushing:
            steps = count()

            def kill(what, moment=moment, steps=steps, pushing=pushing):
                if moment in (what, next(steps)):
                    pushing.kill()

            moodle.before_reply = kill
        assert pushing.returncode == -9 or isinstance(moment, int)
    moodle.before_reply = lambda what: None
    assert "left out" not in push(*["--release"] * workflow).stderr
    assert gradebook(moodle) == [10, 5] * 12
    for student in moodle.students.values():
        [grade] = student.grades.values()
        assert [*grade.files] == ["feedback.html"]
    assert moodle.students[101].grades[0].comment == "Hello"
