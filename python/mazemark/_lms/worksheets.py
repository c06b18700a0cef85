"""Moodle's grading worksheet and Canvas's gradebook: who is in one, and whose work is whose."""

from collections import defaultdict
from collections.abc import Sequence

from .._intake.upload import Student
from .._util.tables import normal
from .canvas import gradebook as canvas
from .moodle import worksheet as moodle
from .worksheet import Match, Person, Vendor, Worksheet

__all__ = [
    "Match",
    "Person",
    "Vendor",
    "Worksheet",
    "match_students",
    "read_worksheet",
    "without_shared_rows",
]


def read_worksheet(text: str, grade_title: str | None = None) -> Worksheet | None:
    """`None` if it is neither vendor's. `grade_title` finds Moodle's header in any language."""
    return canvas.read(text) or moodle.read(text, grade_title)


def match_students(sheet: Worksheet, students: Sequence[Student]) -> list[Match]:
    """For each student in turn, one person, one group or nobody. No person is given twice."""
    named_by_vendor = (
        moodle.Names(sheet) if sheet.vendor is Vendor.MOODLE else canvas.Names(sheet, students)
    )
    by_identity = defaultdict(list)
    for person in sheet.people:
        identities = {normal(identity) for identity in person.identities}
        for identity in identities | {identity.partition("@")[0] for identity in identities}:
            by_identity[identity].append(person)

    matches = []
    for student in students:
        if student.key or (sheet.vendor is Vendor.MOODLE and moodle.is_default_group(student)):
            matches.append(named_by_vendor.match(student))
        else:
            matches.append(Match.only(by_identity.get(normal(student.id), []), repr(student.id)))
    return without_shared_rows(students, matches)


def without_shared_rows(students: Sequence[Student], matches: list[Match]) -> list[Match]:
    claims = defaultdict(list)
    for student, match in zip(students, matches, strict=True):
        for person in match.people:
            claims[person.row].append(student.id)

    def unshared(student: Student, match: Match) -> Match:
        rivals = (rival for person in match.people for rival in claims[person.row])
        rival = next((rival for rival in rivals if rival != student.id), None)
        return match if rival is None else Match.nobody(f"{rival} has the same row")

    return list(map(unshared, students, matches))
