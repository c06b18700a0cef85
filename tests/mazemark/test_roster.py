"""`--roster`."""

import shutil

import pytest

from submissions import CORRECT, cohort, mazemark, write_tree

DEADLINE = "--deadline", "2026-04-28 11:59 Australia/Sydney"
MOODLE = """\
Identifier,Full name,ID number,Email address,Status,Grade,Maximum grade,Last modified (submission)
Participant 1,Ann A,z1,ann@a.edu,Submitted for grading,,10,"Tuesday, 28 April 2026, 11:59 AM"
Participant 2,Bo B,z2,bo@a.edu,Submitted for grading,,10,"Tuesday, 28 April 2026, 12:01 PM"
Participant 3,Cy C,z3,cy@a.edu,No submission,,10,-
"""
CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Maze (5)
    Points Possible,,,,,10
"A, Ann",1,z1,ann,T1,
"B, Bo",2,z2,bo,T2,
"C, Cy",3,z3,cy,T2,
"""
PLAIN = """\
Class list;;;;
Student_Number;Surname;First name;Tutorial;Submitted
z1;A;Ann;T1;28/04/2026 11:59
z2;B;Bo;T2;28/04/2026 12:01
;;;;
z3;C;Cy;T2;
"""
NAMES = {
    "plain": ["z1/maze.py", "Z2/maze.py"],
    "moodle": ["Ann A_1_assignsubmission_file/maze.py", "Bo B_2_assignsubmission_file/maze.py"],
    "canvas": ["aann_1_11_maze.py", "bbo_2_12_maze.py"],
}


@pytest.fixture
def enrolled(tmp_path, graded):
    def enrolled(roster, names, *options, status=0):
        write_tree(tmp_path, {"roster.csv": roster})
        source = write_tree(tmp_path / "in", dict.fromkeys(names, CORRECT))
        return graded(source, "--roster", tmp_path / "roster.csv", *options, status=status)

    return enrolled


def by_number(table, *columns):
    return {row["number"]: tuple(row[name] for name in columns) for row in table.values()}


@pytest.mark.parametrize(
    ("roster", "layout"),
    [
        *((MOODLE, layout) for layout in ("plain", "moodle")),
        *((CANVAS, layout) for layout in ("plain", "canvas")),
        *((PLAIN, layout) for layout in NAMES),
    ],
    ids=lambda value: value[:6],
)
def test_numbers_tutorials_times_and_absentees(tmp_path, enrolled, again, roster, layout):
    table = enrolled(roster, NAMES[layout], *DEADLINE)
    has_times, has_tutorials = roster is not CANVAS, roster is not MOODLE
    assert by_number(table, "mark", "flags") == {
        "z1": ("10.00", "" if has_times else "time unknown"),
        "z2": ("9.50", "late") if has_times else ("10.00", "time unknown"),
        "z3": ("0.00", "missing"),
    }
    if has_tutorials:
        assert by_number(table, "tutorial") == {"z1": ("T1",), "z2": ("T2",), "z3": ("T2",)}
    write_tree(tmp_path, {"a.csv": "submission,mark\nz3,2"})
    table = again("--adjustments", tmp_path / "a.csv", "--rerun", "z1")
    assert by_number(table, "mark")["z3"] == ("2.00",)
    assert "Every test passed" in mazemark("explain", tmp_path / "out", "z2").stdout
    assert "0.00 → 2.00" in mazemark("history", tmp_path / "out", "z3").stdout


@pytest.mark.parametrize(("roster", "target"), [(MOODLE, "moodle"), (CANVAS, "canvas")])
def test_an_absentee_gets_a_zero_in_their_own_row(tmp_path, enrolled, roster, target):
    enrolled(roster, NAMES[target])
    options = "--to", target, "--worksheet", tmp_path / "roster.csv", "--out", tmp_path / "w.csv"
    assert mazemark("export", tmp_path / "out", *options).stderr == ""
    assert ",0.00" in (tmp_path / "w.csv").read_text().splitlines()[-1]


def test_work_that_comes_by_email_takes_its_students_row(tmp_path, enrolled, again):
    write_tree(tmp_path, {"a.csv": "submission,change\nCy C,-1\nz2,-2"})
    enrolled(MOODLE, NAMES["moodle"], *DEADLINE, "--adjustments", tmp_path / "a.csv")
    table = again(cohort(tmp_path / "late", z2=CORRECT + "#", z3=CORRECT))
    assert {name: row["mark"] for name, row in table.items()} == {
        "Ann A_1": "10.00",
        "z2": "7.50",
        "z3": "9.00",
    }
    assert "z3  0.00 → 9.00  new files" in again.run.stdout
    assert "their times are still as given before: z2" in again.run.stderr
    download = shutil.copytree(tmp_path / "in", tmp_path / "downloaded again")
    assert again(download) == table


def test_work_that_comes_by_email_goes_back_to_moodle(tmp_path, enrolled, again):
    enrolled(PLAIN, NAMES["moodle"])
    again(cohort(tmp_path / "late", z2=""))
    sheet = "Identifier,Full name,Grade,Maximum grade\nParticipant 2,Bo B,{},10\n"
    file = write_tree(tmp_path, {"w.csv": sheet.format("")}) / "w.csv"
    mazemark(
        "export", tmp_path / "out", "--to", "moodle", "--worksheet", file, "-o", tmp_path / "f"
    )
    assert (tmp_path / "f").read_text() == sheet.format("0.00")


def test_a_namesake_with_another_number_takes_nobodys_place(tmp_path, enrolled, again):
    enrolled(PLAIN, NAMES["moodle"])
    table = again(write_tree(tmp_path / "late", {"Bo B_77_assignsubmission_file/maze.py": ""}))
    assert (table["Bo B_2"]["mark"], table["Bo B_77"]["number"]) == ("10.00", "")


def test_an_extension_that_moodle_granted(enrolled):
    status = '"Submitted for grading - Extension granted until: Friday, 1 May 2026, 11:59 AM"'
    roster = MOODLE.replace("bo@a.edu,Submitted for grading", f"bo@a.edu,{status}")
    assert by_number(enrolled(roster, NAMES["moodle"], *DEADLINE), "mark", "flags")["z2"] == (
        "10.00",
        "extension",
    )


def test_canvases_word_for_late_outranks_a_time_on_the_roster(enrolled):
    table = enrolled(PLAIN, ["aann_LATE_1_11_maze.py", "bbo_2_12_maze.py"], *DEADLINE)
    assert table["aann_1"]["flags"] == "late, time unknown"


def test_a_class_list_with_other_numbers_and_times(enrolled):
    roster = "Number,Student No.,Name,Time\n1,z1,A,Mon 10:00\n2,z3,C,Mon 10:00\n,Total: 2\n"
    assert by_number(enrolled(roster, ["z1.py", "2.py"], *DEADLINE), "submission", "mark") == {
        "": ("2", "10.00"),
        "z1": ("z1", "10.00"),
        "z3": ("z3", "0.00"),
    }


def test_an_absentees_grade_in_the_worksheet_is_kept(tmp_path, enrolled):
    roster = CANVAS.replace("cy,T2,", "cy,T2,7") + '"Student, Test",9,,t,T1,\n'
    assert len(enrolled(roster, NAMES["canvas"])) == 3
    options = "--to", "canvas", "--worksheet", tmp_path / "roster.csv", "--out", tmp_path / "w.csv"
    assert "7.00 was entered in Canvas" in mazemark("export", tmp_path / "out", *options).stderr
    assert "cy,T2" not in (tmp_path / "w.csv").read_text()


@pytest.mark.parametrize(
    ("roster", "names", "why"),
    [
        (MOODLE, NAMES["moodle"][:1], "says that work was handed in"),
        (CANVAS, ["red_1_11_maze.py"], "which group"),
        (CANVAS, ["z1.py", "z2_final.py"], "z2_final, which is not on the roster"),
    ],
    ids=["not downloaded", "in a group", "misnamed"],
)
def test_a_zero_that_may_be_wrong_is_not_given(enrolled, graded, roster, names, why):
    status = int(why != "which group")  # Canvas itself passes a group's grade on
    mark, note = by_number(enrolled(roster, names, status=status), "mark", "note")["z2"]
    assert (mark, why in note) == ("", True)
    assert "may have handed some in" in graded.run.stderr


def test_one_who_is_not_on_the_roster_is_marked_and_named(enrolled, graded):
    table = enrolled("zID\nz1\nz3\n", NAMES["plain"])
    assert [row["mark"] for row in table.values()] == ["10.00", "10.00", "0.00"]
    assert "Z2 is not on the roster" in graded.run.stderr


def test_a_moodle_groups_members_share_its_row(tmp_path, enrolled, again):
    roster = "Identifier,Full name,ID number,Group,Grade,Maximum grade\n" + "".join(
        f"Participant {n},P {n},z{n},{group},,10\n"
        for n, group in enumerate(["Red", "Red", "Blue"])
    )
    table = enrolled(roster, ["Red_2_assignsubmission_file/maze.py"])
    assert by_number(table, "mark") == {"z0, z1": ("10.00",), "z2": ("0.00",)}
    again(
        "--adjustments",
        write_tree(tmp_path, {"a.csv": "submission,change\nz1,-5"}) / "a.csv",
        status=1,
    )
    assert "'z1' is in the group Red_2" in again.run.stderr


def test_moodles_times_in_an_unknown_language_stay_unknown(enrolled, graded):
    table = enrolled(MOODLE.replace("April", "aprile"), NAMES["moodle"], *DEADLINE)
    assert table["Bo B_2"]["flags"] == "time unknown"
    assert "2 times cannot be read" in graded.run.stderr


def test_tutorial_folders_give_tutorials(tmp_path, graded, again):
    files = dict.fromkeys(["T1/a/maze.py", "T1/b/maze.py", "T2/c/maze.py"], "")
    graded(write_tree(tmp_path / "in", files))
    table = again(cohort(tmp_path / "late", a="#"))
    assert [row["tutorial"] for row in table.values()] == ["T1", "T1", "T2"]


def test_a_roster_can_be_cleared(enrolled, again):
    enrolled(PLAIN, NAMES["plain"], *DEADLINE)
    assert [row["mark"] for row in again("--clear", "roster").values()] == ["10.00", "10.00"]


@pytest.mark.parametrize(
    ("roster", "message"),
    [
        ("who,when\nz1,now", "needs a header"),
        ("", "needs a header"),
        ("id,name\n", "lists no students"),
        ("id,name\nz1,A\nz1,B", "has z1 2 times"),
        ("id,name\nz1,A\n,B", "row 3 of the roster has no number for B"),
        ("id,name\nz8,A", "no submission is on the roster"),
        ("id,submitted\nz1,03/04/2026 10:00", "row 2: '03/04/2026 10:00' could have the day"),
        ("id,name\nz1,Zoë".encode("cp1252"), "--encoding"),
    ],
)
def test_a_faulty_roster_is_refused(tmp_path, refusal, roster, message):
    write_tree(tmp_path, {"r.csv": roster})
    options = "--roster", tmp_path / "r.csv", *DEADLINE
    assert message in refusal(cohort(tmp_path / "in", z1=""), *options)
