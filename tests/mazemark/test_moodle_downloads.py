"""A real Moodle's zips and worksheets, through `grade` and `export`."""

import csv
import io

import pytest

from mazemark._lms.moodle import languages
from submissions import CORRECT, marks_table, mazemark, write_tree

SYDNEY = "--deadline", "2026-04-28 11:59 Australia/Sydney"


@pytest.fixture
def course(tmp_path, shared_data, graded, again):
    class Course:
        def file(self, name, *edit):
            """One of the downloads, perhaps with the first of some text replaced."""
            path = shared_data / "moodle" / name
            if not edit:
                return path
            text = path.read_text("utf-8")
            for old, new in zip(edit[::2], edit[1::2], strict=True):
                assert old in text
                text = text.replace(old, new, 1)
            return write_tree(tmp_path, {name: text}) / name

        def grade(self, name, *options, roster=None, status=0):
            roster = "--roster", roster or self.file(f"{name}.csv")
            graded(self.file(f"{name}.zip"), *roster, *SYDNEY, *options, status=status)
            self.run = graded.run
            return self.rows("mark", "flags") if (tmp_path / "out").exists() else None

        def rows(self, *columns):
            """By the student's number, less `z50`."""
            rows = marks_table(tmp_path / "out").values()
            return {
                r.get("number", "").replace("z50", ""): " ".join(map(r.get, columns)).strip()
                for r in rows
            }

        def adjust(self, text, status=0):
            again("--adjustments", write_tree(tmp_path, {"a.csv": text}) / "a.csv", status=status)

        def export(self, worksheet, *options, status=0):
            """What is sent, by the participant's number."""
            worksheet = self.file(worksheet) if isinstance(worksheet, str) else worksheet
            files = "--worksheet", worksheet, "--out", tmp_path / "sent.csv"
            arguments = tmp_path / "out", "--to", "moodle", "--scale", *files, *options
            self.run = mazemark("export", *arguments, status=status)
            self.text = "" if status else (tmp_path / "sent.csv").read_text("utf-8-sig")
            rows = csv.DictReader(io.StringIO(self.text))
            return {int("".join(filter(str.isdigit, next(iter(r.values()))))): r for r in rows}

    return Course()


@pytest.fixture
def graded(tmp_path, grading):
    """As the common one, but a refused run leaves no table to read."""

    def graded(submissions, *options, status=0):
        graded.run = mazemark("grade", submissions, *grading, *options, status=status)

    return graded


def test_each_row_is_marked_by_its_own_dates(course):
    rows = course.grade("maze", status=1)
    assert {
        number: rows[number] for number in ("01", "06", "07", "08", "11", "12", "13", "14")
    } == {
        "01": "10.00",
        "06": "9.00 late",
        "07": "10.00 extension",
        "08": "10.00 draft",
        "11": "10.00 extension",
        "12": "10.00 extension",
        "13": "not marked",
        "14": "10.00",
    }
    assert "has been reopened" in course.run.stderr


def test_a_reopened_attempt_keeps_the_time_of_the_work_that_was_marked(course, again):
    on_time = '"Submitted for grading",,"Tuesday, 28 April 2026, 11:59 AM",,,12.00,Yes,"Monday, 27'
    late = on_time.replace('ing"', 'ing - 1 day 9 hours late"').replace(
        "Monday, 27", "Wednesday, 29"
    )
    roster = course.file("maze.csv", f"z5002,{on_time}", f"z5002,{late}")
    assert course.grade("maze", roster=roster, status=1)["02"] == "9.00 late"
    for options in ("--roster", course.file("maze-after-reopening.csv")), SYDNEY:
        again(*options, status=1)
        assert course.rows("mark", "flags")["02"] == "9.00 late"
    assert course.export("maze-after-reopening.csv")[17]["Grade"] == "10.80"


def test_the_time_of_a_reopening_is_never_taken_for_the_works(course):
    rows = course.grade("maze", roster=course.file("maze-after-reopening.csv"), status=1)
    assert rows["02"] == "10.00 time unknown"


def test_a_worksheet_from_another_zone_stops_the_run(course):
    london = course.file("maze-graded-london.csv")
    assert course.grade("maze", roster=london, status=1) is None
    assert "--roster-zone" in course.run.stderr
    rows = course.grade("maze", "--roster-zone", "Europe/London", roster=london, status=1)
    assert [rows[n] for n in ("06", "11", "14")] == ["9.00 late", "10.00 extension", "10.00"]


@pytest.mark.parametrize("deadline", ["2026-04-28 20:59 +10:00", "2026-04-26 11:59 +10:00"])
def test_a_status_that_contradicts_the_time_stops_the_run(course, deadline):
    assert course.grade("german", "--deadline", deadline, status=1) is None
    assert "says 'Zur Bewertung abgegeben" in course.run.stderr


def test_a_deadline_that_is_meant_to_differ_from_moodles(course):
    options = "--deadline", "2026-04-30 11:59 +10:00", "--roster-zone", "Australia/Sydney"
    rows = course.grade("maze", *options, status=1)
    assert [rows[n] for n in ("06", "11")] == ["10.00", "10.00 extension"]


def test_a_worksheet_in_german(course):
    rows = course.grade("german")
    assert [rows[n] for n in ("01", "06", "07")] == ["10.00", "9.00 late", "10.00 extension"]
    assert course.export("german.csv")[144]["Bewertung"] == "9,00"
    assert "Allow updating records" in course.run.stdout


@pytest.mark.parametrize(
    ("time", "status", "hours"),
    [
        ("mardi 4 août 2026, 09:05", "Remis pour évaluation - En retard de 1 jour 5 heures", 29),
        (
            "martes, 4 de agosto de 2026, 09:05",
            "Enviado para calificar - 2 días 1 hora después",
            49,
        ),
        ("Tuesday, 4 August 2026, 09:05", "Submitted for grading - 1 year 1 day late", 366 * 24),
    ],
)
def test_dates_and_lateness_in_other_languages(time, status, hours):
    assert languages.in_english(time) == "4 August 2026 09:05"
    assert languages.status_in(status) == "submitted"
    assert languages.lateness_in(status)[0].total_seconds() == hours * 3_600


def test_what_cannot_be_exported_safely_is_left_out_and_named(course):
    course.grade("maze", status=1)
    sent = course.export("maze.csv")
    assert sent.keys() == {*range(1, 19)} - {4, 10, 12, 13, 14}
    for words in "Draft_4 is left out: it is a draft", "_13 is left out: the grade is locked":
        assert words in course.run.stderr
    assert "_14 is left out: the grade 7.00 was entered in Moodle" in course.run.stderr
    assert "“Updated 13 grades”." in course.run.stdout
    assert "Feedback comments" not in course.text  # which would flatten the tutors' own
    sent = course.export("maze.csv", "--include", "drafts", "--replace", "z5018")
    assert (sent[4]["Grade"], sent[14]["Grade"], 13 in sent) == ("12.00", "12.00", False)


def test_an_appeal_replaces_our_own_export_but_not_a_persons_grade(course):
    course.grade("maze", status=1)
    course.adjust("submission,comment\nz5001,Très bien\nz5005,Good", status=1)
    course.export("maze.csv")
    row = '"Submitted for grading",,"Tuesday, 28 April 2026, 11:59 AM",,{},12.00,Yes,{}'
    time = '"Monday, 27 April 2026, 9:30 PM",-,'
    edits = [
        text
        for who, grade, comment in [
            ("z5001", "12.00", "Très bien"),
            ("z5002", "11.00", ""),
            ("z5005", "12.00", "Good. See me"),
        ]
        for text in (f"{who},{row.format('', time)}", f"{who},{row.format(grade, time + comment)}")
    ]
    course.adjust("submission,comment,change\nz5001,,-1\nz5005,Good,", status=1)
    sent = course.export(course.file("maze.csv", *edits))
    assert (sent[6]["Grade"], sent[6]["Feedback comments"]) == ("10.80", "")
    assert {17, 9}.isdisjoint(sent)
    assert "_9 is left out: a comment was entered in Moodle" in course.run.stderr
    assert "“Updated 11 grades”, or 1 if you uploaded" in course.run.stdout


def test_no_backslash_reaches_moodles_reader(course):
    course.grade("text")
    course.adjust('submission,comment\nz5001,ends in \\\nz5002,"\\"", and\tmore"')
    sent = course.export("text.csv")
    assert ("\\" in course.text, "Online text" in course.text) == (False, False)
    assert sent[80]["Feedback comments"] == "ends in &#92;"


@pytest.mark.parametrize("roster", ["text.csv", "text-open-extension.csv"])
def test_no_zero_is_sent_while_an_extension_runs(course, roster):
    edit = "Wednesday, 20 January 2027", "Tuesday, 20 January 2099"
    running = course.file("text-open-extension.csv", *edit)
    course.grade("text", roster=course.file(roster) if roster == "text.csv" else running)
    sent = course.export(running)
    assert (76 in sent, sent[79]["Grade"]) == (False, "0.00")
    assert "_76 is left out: nothing has been handed in, but it is not yet due" in course.run.stderr


@pytest.mark.parametrize(
    "edit",
    [("maze.csv", "9:30 PM", "11:45 PM"), ("maze-graded-london.csv", "12:30 PM", "2:45 PM")],
)
def test_work_that_came_in_after_the_download_is_left_out(course, edit):
    course.grade("maze", status=1)
    sent = course.export(course.file(*edit), "--replace", "all")
    assert (6 in sent, 17 in sent) == (False, True)
    assert "_6 is left out: work has been handed in later" in course.run.stderr


def test_a_fresh_roster_does_not_make_the_old_work_late(course, again):
    course.grade("maze", status=1)
    edits = '"Submitted for grading",', '"Submitted for grading - 1 day 9 hours late",'
    fresh = course.file("maze.csv", *edits, "Monday, 27", "Wednesday, 29")
    again(course.file("maze.zip"), "--roster", fresh, status=1)
    assert course.rows("mark")["01"] == "10.00"
    assert "shows later work by these students than was given" in again.run.stderr
    assert 6 not in course.export(fresh)
    folder = fresh.parent / "fresh"
    again(
        write_tree(folder, {"Zoë Müller-Ñúñez_6_assignsubmission_file/maze.py": CORRECT + "#"}),
        status=1,
    )
    assert course.export(fresh)[6]["Grade"] == "10.80"


def test_a_grading_with_no_roster_still_heeds_the_worksheet(course, graded):
    graded(course.file("maze.zip"), *SYDNEY)
    assert {4, 11, 13, 14}.isdisjoint(sent := course.export("maze.csv"))
    assert {5, 7, 8, 16} <= sent.keys()
    assert "_11 is left out: it is late, but was marked with no time" in course.run.stderr


def test_one_members_extension_does_not_lift_a_groups_penalty(course):
    rows = course.grade("teams", roster=course.file("teams-one-extension.csv"), status=1)
    assert rows["04, 06"] == "extension; not marked"
    assert "give it an `extension`" in course.run.stderr
    course.adjust("submission,extension\nONeil 王  2_3,0")
    assert course.rows("mark")["04, 06"] == "9.00"


@pytest.mark.parametrize(("name", "count"), [("blind", 17), ("workflow", 16), ("teams", 17)])
def test_blind_marking_workflow_and_groups(course, name, count):
    course.grade(name, status=int(name == "workflow"))  # where one student only typed their code
    assert len(course.export(f"{name}.csv")) == count


def test_a_scale_is_refused(course):
    course.grade("scale")
    course.export("scale.csv", status=1)
    assert "on a scale" in course.run.stderr


def test_a_penalty_is_not_sent_once_moodle_calls_the_work_less_late(course):
    course.grade("german")
    assert 144 not in course.export(
        course.file("german.csv", "1 Tag 5 Stunden", "5 Stunden 1 Minute")
    )
    assert "its deadline is later" in course.run.stderr


def test_lateness_across_a_change_of_the_clocks(course):
    edits = (
        "Verlängertes Abgabeende bis: Freitag, 1. Mai 2026, 11:59",
        "18 Stunden zu spät - bis: Samstag, 3. Oktober 2026, 17:00",
    )
    edits += "Donnerstag, 30. April 2026, 17:00", "Sonntag, 4. Oktober 2026, 12:00"
    assert (
        course.grade("german", roster=course.file("german.csv", *edits))["07"]
        == "9.50 extension; late"
    )


def test_our_own_grade_is_known_when_moodle_shows_tenths(course, tmp_path):
    course.grade("german")
    course.adjust("submission,change\nz5001,-0.25")
    course.export("german.csv")
    text = course.file("german.csv").read_text("utf-8").replace('"10,00"', '"10,0"')
    write_tree(tmp_path, {"w.csv": text.replace('abgegeben",,', 'abgegeben","9,8",', 1)})
    course.adjust("submission,change\nz5001,-1")
    assert course.export(tmp_path / "w.csv")[130]["Bewertung"] == "9,00"


def test_a_draft_that_is_submitted_late_is_not_sent_without_its_penalty(course, again):
    course.grade("maze", status=1)
    row = '"{}",,"Tuesday, 28 April 2026, 11:59 AM",,,12.00,Yes,"{} April'
    late = row.format("Submitted for grading - 1 day 9 hours late", "Wednesday, 29")
    fresh = course.file("maze.csv", row.format("Draft (not submitted)", "Monday, 27"), late)
    again(course.file("maze.zip"), "--roster", fresh, status=1)
    assert 4 not in course.export(fresh, "--include", "drafts")
    assert "Draft_4 is left out: it has been submitted since" in course.run.stderr
    again(course.file("maze.zip"), "--clear", "z5008", status=1)
    assert course.export(fresh)[4]["Grade"] == "10.80"
