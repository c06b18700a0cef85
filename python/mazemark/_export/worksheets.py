"""The marks and comments that go into a system's worksheet."""

from fractions import Fraction

from .._core.verdicts import Flag
from .._intake.upload import Student
from .._lms.filling import Grade
from .._marks.rules import Row


def grade_of(row: Row) -> Grade:
    student = Student(row.submission, row.name, row.key)
    has_no_work = not row.mark and Flag.MISSING in row.flags and Flag.OVERRIDDEN not in row.flags
    return Grade(student, row.mark or Fraction(), row.comment, has_no_work)
