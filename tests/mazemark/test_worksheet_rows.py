"""Any class, named as its vendor names it, gets each mark back in its own row."""

import random

import pytest

from mazemark._intake.listing import Entry, Kind
from mazemark._lms import layouts, read_worksheet
from vendors import canvas_class, moodle_class


def letters(name):
    return [character for character in name if character.isalnum()]


def students_of(works):
    """For each work, the student that intake reads from its name."""
    entries = [Entry(tuple(work.file.split("/")), Kind.FILE) for work in works]
    vendor = "moodle" if any("/" in work.file for work in works) else "canvas"
    reading = layouts.read(entries, ("maze",), layouts.Layout(vendor, 0))
    owners = {upload.sources[0].name: student for student, [upload] in reading.uploads.items()}
    return [owners[entry.parts[0]] for entry in entries]


def places(worksheet, works):
    """For each work, the places among the worksheet's students that its mark goes to."""
    sheet = read_worksheet(worksheet)
    matches = sheet.match(students_of(works))
    assert all(match.people or match.remark for match in matches)
    return [set(map(sheet.people.index, match.people)) for match in matches]


@pytest.mark.parametrize("random_class", [moodle_class, canvas_class])
def test_each_mark_goes_to_its_own_row(random_class):
    rng = random.Random(1)
    clear = unclear = 0
    for _ in range(3000):
        worksheet, works = random_class(rng)
        for work, rows in zip(works, places(worksheet, works), strict=True):
            assert rows == work.rows or not (rows or work.is_clear), (work, worksheet)
            clear += work.is_clear
            unclear += not work.is_clear
    assert clear > 20 * unclear


def test_a_moodle_number_is_never_silently_taken_for_a_canvas_id():
    rng = random.Random(1)
    for _ in range(1000):
        students = students_of(moodle_class(rng).works)
        for match in read_worksheet(canvas_class(rng).worksheet).match(students):
            assert match.remark


def test_a_canvas_id_is_never_taken_for_a_moodle_number():
    rng = random.Random(1)
    for _ in range(1000):
        students = students_of(canvas_class(rng).works)
        matches = read_worksheet(moodle_class(rng).worksheet).match(students)
        for student, match in zip(students, matches, strict=True):
            # A group's name is its identity, wherever the files came from.
            assert all(letters(person.group) == letters(student.name) for person in match.people)
