"""Filling Moodle's worksheet and Canvas's gradebook."""

import re
from datetime import UTC
from fractions import Fraction
from pathlib import Path

import pytest

from mazemark import GraderError
from mazemark._assignment.parsing import parse_scheme
from mazemark._intake.upload import Student
from mazemark._lms import read_worksheet
from mazemark._lms.filling import Filling
from mazemark._lms.roster import Person
from mazemark._lms.sending import Grade
from mazemark._store.sent import Sent
from slips import SLIPS
from submissions import CORRECT, mazemark, scheme_text, write_tree

UNMERGED = SLIPS["runs left unmerged"][1]
MOODLE = {
    "A B_1_assignsubmission_file/maze.py": CORRECT,
    "A B_22_assignsubmission_file/maze.py": UNMERGED,
}


def test_moodle(export):
    sheet = (
        '\ufeffIdentifier,"Full name",Status,Grade,"Maximum grade","Last modified (grade)"\r\n'
        "Participant 22,A B,Submitted,{},10.00,-\r\n"
        "Participant 1,A B,Submitted,{},10.00,-\r\n"
        'Participant 3,"D, C",No submission,4.00,10.00,-\r\n'
    )
    filled = export(MOODLE, "moodle", worksheet=sheet.format("", "")).read_bytes().decode()
    expected = sheet.format("7.00", "10.00").replace("\r", "").replace('"', "", 6)
    expected = expected.partition("Participant 3")[0]
    assert filled == expected
    assert "1 of the worksheet's students" in export.stderr


def test_moodle_in_german_and_to_another_maximum(export):
    sheet = "ID;Vollständiger Name;Bewertung;Bestwertung\nTeilnehmer/in22;A B;{};25,00\n"
    export(MOODLE, "moodle", worksheet=sheet.format(""), status=1)
    assert "--scale" in export.stderr
    filled = export(MOODLE, "moodle", "--scale", worksheet=sheet.format(""))
    assert filled.read_text() == sheet.format("17,50")
    assert "A B_1 matches no single row" in export.stderr


def test_a_moodle_worksheet_with_no_maximum_is_refused(export):
    sheet = "Identifier,Full name,Grade,Scale\nParticipant 1,A B,,Pass or fail\n"
    export(MOODLE, "moodle", worksheet=sheet, status=1)
    assert "must hold its maximum" in export.stderr


def test_a_moodle_groups_number_is_not_taken_for_a_participants(export):
    sheet = "Identifier,Full name,Group,Grade,Maximum grade\n" + (
        "Participant 1,A,Blue,,10\nParticipant 2,B,Red,{0},10\nParticipant 3,C,Red,{0},10\n"
    )
    files = {"Red_1_assignsubmission_file/maze.py": CORRECT}
    filled = export(files, "moodle", worksheet=sheet.format("")).read_text()
    assert grades(sheet, filled) == ["", "10.00", "10.00"]


def test_canvas(export):
    sheet = (
        "Student,ID,SIS Login ID,Section,Quiz (5),Maze (6),Current Score\n"
        ",,,,,Manual Posting,\n"
        '    Points Possible,,,,"3,00","10,00",(read only)\n'
        '"B, A",1,z1,T1,EX,{},\n"D, C",2,z2@example.org,T1,,{},\n'
    )
    files = {"ba_1_50_maze.py": UNMERGED, "z2.py": CORRECT}
    export(files, "canvas", worksheet=sheet.format("", ""), status=1)
    assert "--column, from: quiz (5), maze (6)" in export.stderr
    filled = export(files, "canvas", "--column", "Maze", worksheet=sheet.format("", ""))
    assert filled.read_text() == (
        "Student,ID,SIS Login ID,Section,Maze (6)\n,,,,Manual Posting\n"
        '    Points Possible,,,,"10,00"\n'
        '"B, A",1,z1,T1,"7,00"\n"D, C",2,z2@example.org,T1,"10,00"\n'
    )


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_a_worksheet_in_another_encoding_goes_back_as_the_vendor_takes_it(export, encoding):
    sheet = "Student,ID,Section,Maze (6)\nPoints Possible,,,10\nZoë,1,T1,{}\n"
    files = {"zoë_1_50_maze.py": CORRECT}
    saved = sheet.format("").replace(",", "\t").encode(encoding)
    export(files, "canvas", worksheet=saved, status=1)
    assert "not UTF-8" in export.stderr
    assert "--encoding" in export.stderr
    filled = export(files, "canvas", "--encoding", encoding, worksheet=saved)
    assert filled.read_bytes() == sheet.format("10.00").encode()


# Each submission's mark is its place among the names, from 1. These are each row's.
FAULTY_CLASSES = {
    "moodle_group": ["1.00", "2.00", "", ""],
    "moodle_marker": ["1.00", ""],
    "moodle_dot": ["1.00", "2.00"],
    "moodle_text": ["1.00", "2.00"],
    "canvas_manon": ["1.00", "2.00", "3.00", "4.00", ""],
    "canvas_ex": ["", "2.00", "3.00", "4.00"],
    "canvas_group": ["1.00", "2.00", ""],
    "canvas_de": ["1,00"],
}


@pytest.mark.parametrize("name", FAULTY_CLASSES)
def test_classes_that_once_got_wrong_marks(tmp_path, shared_data, graded, name):
    folder, target = shared_data / "faults" / "worksheets", name.partition("_")[0]
    assert {file.stem for file in folder.iterdir()} == FAULTY_CLASSES.keys()
    files = (folder / f"{name}.names").read_text("utf-8").splitlines()
    # A student is the name up to Moodle's plugin, or up to Canvas's attachment.
    ids = dict.fromkeys(
        re.sub(r"_assignsubmission.*|_LATE|_\d+_maze.*|_\w{4}\.html", "", file) for file in files
    )
    marks = "".join(f"{student},{mark}\n" for mark, student in enumerate(ids, 1))
    write_tree(tmp_path, {"a.csv": f"submission,mark\n{marks}"})
    submissions = write_tree(tmp_path / "in", dict.fromkeys(files, ""))
    graded(submissions, "--adjustments", tmp_path / "a.csv")
    options = "--to", target, "--worksheet", folder / f"{name}.csv", "--out", tmp_path / "w.csv"
    mazemark("export", tmp_path / "out", *options)
    texts = (path.read_text("utf-8") for path in (folder / f"{name}.csv", tmp_path / "w.csv"))
    assert grades(*texts) == FAULTY_CLASSES[name]


def grades(original, sent, column=None):
    """The grade that is sent for each row of the original, which is "" if the row is left out."""
    before, after = (read_worksheet(text, column) for text in (original, sent))
    cells = {p.key: after.table.cell(p.row, after.grade_columns[0]) for p in after.people}
    return [cells.get(person.key, "") for person in before.people]


def filled(target, text, *students, column=None):
    """Each row's grade, and the warnings. A student is `id` or `(name, key)`, with marks from 1."""
    marks, warnings = [], []
    for mark, student in enumerate(students, 1):
        name, key = ("", "") if isinstance(student, str) else student
        submission = f"{name}_{key}".rstrip("_") or student
        marks.append(Grade(Student(submission, name, key), Fraction(mark)))
    filling = Filling(target, text, column, Sent(Path("nowhere")), warnings.append)
    try:
        sent = filling.fill(marks, parse_scheme(scheme_text("maze")), None, UTC, scale=False).text
    except GraderError as error:
        if "no row of the worksheet can be filled in" not in str(error):
            raise
        return [], "\n".join(warnings)
    return [grade.removesuffix(".00") for grade in grades(text, sent, column)], "\n".join(warnings)


WORKSHEET = """\
Identifier,Full name,zID,Email address,Department,Status,Marker,Grade,Maximum grade
Participant 1,Wei Wang,z1,ww@a.edu,Law,Submitted,Tina Tutor,,10
Participant 2,Zoë O'Neil,z2,zoe@a.edu,Arts,Late,Wei Wang,,10
Participant 3,. Rahul,z3,zoe@b.edu,Arts,Submitted,,,10
"""
GROUPS = """\
Identifier,Full name,Status,Group,Grade,Maximum grade
Participant 1,Ann A,Submitted,R&D_1,,10
Participant 2,Bo B,Submitted,R&D_1,,10
Participant 3,Cy C,Submitted,Default group,,10
Participant 4,Di D,Submitted,Ada's,,10
Participant 5,Ed E,Submitted,Adas,,10
"""
GRADEBOOK = """\
Student,ID,SIS Login ID,Root Account,Section,Tutor,Maze (55),Labs Final Score (2026)
    Points Possible,,,,,,10.00,(read only)
"Smith, Jo",101,z1,a.edu,T1,Tina,,
"张, 伟",102,z2,b.edu,T2,,,
"Müller, Zoë",2,z3,b.edu,T2,,,
"""


@pytest.mark.parametrize(
    ("sheet", "student", "rows"),
    [
        (WORKSHEET, ("Wei Wang", "1"), [0]),
        (WORKSHEET, ("Wang, Wei", "1"), [0]),
        (WORKSHEET, ("Zo├½ ONeil", "2"), [1]),
        (WORKSHEET, ("Zoe\u0308 ONeil", "2"), [1]),
        (WORKSHEET, (". Rahul", "3"), [2]),
        (WORKSHEET, ("Participant", "3"), [2]),
        (WORKSHEET, "wei wang", [0]),
        (WORKSHEET, "Z2", [1]),
        (WORKSHEET, "ww", [0]),
        (GROUPS, ("RD 1", "3"), [0, 1]),
        (GROUPS, ("Ramp;D 1", "3"), [0, 1]),
        (GROUPS, ("RD 1-Bo B", "2"), [1]),
        (GROUPS, ("RD 1-Participant", "2"), [1]),
        (GROUPS, ("B Bo", "2"), [1]),
        (WORKSHEET, ("Rahul", "3"), [2]),
        (GROUPS, ("Default group", ""), [2]),
        (GRADEBOOK, ("smithjo", "101"), [0]),
        (GRADEBOOK, ("smith--jo", "101"), [0]),
        (GRADEBOOK, ("josmith", "101"), [0]),
        (GRADEBOOK, ("smithjo_101", "102"), [0]),
        (GRADEBOOK, ("m├╝llerzo├½", "2"), [2]),
        (GRADEBOOK, "z2", [1]),
        (GRADEBOOK, "Jo Smith", [0]),
    ],
    ids=lambda value: str(value)[:20],
)
def test_whose_row_it_is(sheet, student, rows):
    marks, warnings = filled("canvas" if sheet is GRADEBOOK else "moodle", sheet, student)
    assert [row for row, mark in enumerate(marks) if mark] == rows
    assert "\n" not in warnings  # only the count of the others


@pytest.mark.parametrize(
    ("sheet", "students", "why"),
    [
        (WORKSHEET, ["Tina Tutor"], "no row has 'Tina Tutor'"),
        (WORKSHEET, ["late"], "no row has"),
        (WORKSHEET, ["law"], "no row has"),
        (WORKSHEET, ["1"], "no row has"),
        (WORKSHEET, ["zoe"], "2 rows have 'zoe'"),
        (WORKSHEET, ["z1", "ww"], "ww has the same row"),
        (WORKSHEET, [("Wei Wang", "9")], "there is no participant 9"),
        (WORKSHEET, [("Team A", "1")], "participant 1 is not called 'Team A'"),
        (WORKSHEET, [("smithjo", "1")], "participant 1 is not called"),
        (GROUPS, ["Adas"], "no row has"),
        (GROUPS, ["Default group"], "no row has"),
        (GROUPS, [("Blue", "1")], "no group is called 'Blue'"),
        (GROUPS, [("Adas", "9")], """the group "Ada's" or the group 'Adas'"""),
        (GROUPS, [("RD 1", "8"), ("RD 1", "9")], "RD 1_9 has the same row"),
        (GRADEBOOK, ["T1"], "no row has"),
        (GRADEBOOK, ["tina"], "no row has"),
        (GRADEBOOK, ["a.edu"], "no row has"),
        (GRADEBOOK, ["anon_101"], "no row has"),
        (GRADEBOOK, [("Jo Smith", "101")], "its number is not a Canvas ID"),
        (GRADEBOOK, [("张伟", "101")], "the ID 101 is that of 'Smith, Jo'"),
        (GRADEBOOK, [("red", "101"), ("Team B", "102")], "the ID 101 is that of"),
        (GRADEBOOK + "Other,101,,,T1,,,", [("red", "101")], "2 rows have the ID 101"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_mark_with_no_one_row_goes_nowhere(sheet, students, why):
    marks, warnings = filled("canvas" if "SIS" in sheet else "moodle", sheet, *students)
    assert not any(marks)
    assert warnings.count("is left out") == len(students)
    assert why in warnings


def test_a_canvas_groups_mark_goes_to_the_member_in_its_name():
    marks, warnings = filled("canvas", GRADEBOOK, ("team_2", "102"))
    assert marks == ["", "1", ""]
    assert "team_2_102 is taken for a group, and its mark goes to its member '张, 伟'" in warnings


@pytest.mark.parametrize("cell", ["EX", "ex", "N/A"])
def test_canvas_keeps_an_excuse(cell):
    sheet = GRADEBOOK.replace("Tina,", f"Tina,{cell}")
    marks, warnings = filled("canvas", sheet, ("smithjo", "101"), "z2")
    assert marks == ["", "2", ""]
    assert re.search(f"smithjo_101 .* {cell} is kept", warnings)


def test_an_id_saved_with_a_decimal_point():
    sheet = GRADEBOOK.replace(",101,", ",101.0,").replace(",102,", ",1010,")
    assert filled("canvas", sheet, ("smithjo", "101"))[0] == ["1", "", ""]


def test_columns_are_found_by_their_titles():
    sheet = "Note,Maximum grade,Marker,Grade,Full name,Identifier\nx,10,Bo B,,Ann A,Participant 7"
    assert filled("moodle", sheet, ("Ann A", "7"), "Bo B")[0] == ["1"]


def test_columns_in_another_order_all_go_back():
    sheet = "Grade,Last modified (grade),Maximum grade,Identifier\n,-,10,Participant 7"
    assert filled("moodle", sheet, ("Participant", "7"))[0] == ["1"]


def test_in_another_language_the_order_of_the_columns_serves():
    sheet = (
        "Identificativo,Nome,Posta,Stato,Valutatore,Valutazione,Massima\n"
        "Partecipante 1,Ann A,a@x.it,Tardi,Bo B,,10\nPartecipante 2,Cy C,c@x.it,Sì,,,10\n"
        "Partecipante 3,Di D,d@x.it,No,,,10\n"
    )
    students = ("Ann A", "1"), "c", ("Team", "3"), "Bo B", "No"
    assert filled("moodle", sheet, *students, column="Valutazione")[0] == ["1", "2", ""]


def test_online_text_of_any_length():
    essay = "a line, with a comma\n" * 10_000
    sheet = f'Identifier,Grade,Maximum grade,Online text\nParticipant 1,,10,"{essay}"\n'
    assert filled("moodle", sheet, ("Participant", "1")) == (["1"], "")


@pytest.mark.parametrize(
    ("target", "sheet", "message"),
    [
        ("moodle", GRADEBOOK, "is Canvas's, not Moodle's"),
        ("canvas", WORKSHEET, "is Moodle's, not Canvas's"),
        ("moodle", "id,name,note\n1,a,b", "name its grade column with --column"),
        ("moodle", WORKSHEET.replace(",10", ",20", 1), "several maxima: 20 and 10"),
        ("canvas", GRADEBOOK.replace("10.00", "ten"), "must hold its maximum, but has 'ten'"),
        ("canvas", GRADEBOOK.replace(" (55)", ""), "no assignment"),
    ],
    ids=lambda value: value[:20],
)
def test_a_faulty_worksheet_is_refused(target, sheet, message):
    with pytest.raises(GraderError, match=message):
        filled(target, sheet)


def test_what_a_worksheet_says_of_its_people():
    sheet = read_worksheet(
        "Identifiant;Nom complet;Numéro d\u2019identification;Statut;Groupe;Note;Note maximale;"
        "Dernière modification (travail remis);Feedback par commentaires\n"
        "Participant7;Ann A;z1;Remis;Bleu;;10,00;mardi 28 avril 2026, 11:59;"
    )
    assert (sheet.system_title, sheet.grade_columns, sheet.comments_column) == ("Moodle", [5], 8)
    assert sheet.people == [
        Person(
            row=1,
            key="7",
            name="Ann A",
            identities=("Participant7", "Ann A", "z1"),
            identifier="Participant7",
            group="Bleu",
            status="Remis",
            submitted="mardi 28 avril 2026, 11:59",
        )
    ]
    assert read_worksheet(GRADEBOOK).people[0] == Person(
        2, "101", "Smith, Jo", ("Smith, Jo", "Jo Smith", "101", "z1"), section="T1"
    )
