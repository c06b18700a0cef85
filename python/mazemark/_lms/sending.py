"""Deciding whether a mark may be sent to a system, given its current data on the student."""

from datetime import UTC, datetime
from fractions import Fraction
from typing import NamedTuple

from .._assignment.scheme import Scheme
from .._intake.upload import Student
from .._store.record import Status
from .._store.sent import Sent
from .._util.errors import GraderError, Warn
from .._util.tables import decimal
from .timing import MINUTE, Timing

GRADE, COMMENT, GIST, PAGE = "grade", "comment", "gist", "page"
"""The kinds of value that are sent. A gist is a comment as a worksheet gives it back."""


class Grade(NamedTuple):
    """A mark that is ready to be sent, with the facts that it depends on."""

    student: Student
    mark: Fraction
    comment: str = ""
    time: datetime | None = None
    due: datetime | None = None
    """The latest deadline that the grading knows. `time` is the latest time of handing in."""
    work: str = ""
    """The key of the work that was marked, if it was pulled from Moodle."""
    is_absent: bool = False
    """True if the mark is 0 because the grading has no work by the student."""
    is_override: bool = False
    has_penalty: bool = False
    is_due_settled: bool = False
    """True if the marker has confirmed their deadline, whatever the system calls late."""
    is_included: bool = False
    """True if the marker has asked to send the mark in spite of any doubt."""
    may_be_a_draft: bool = False
    may_replace: bool = False
    """True if the marker has asked to replace what a person entered in the system."""


def why_outdated(grade: Grade, now: Timing) -> str:
    """Return why the system's data show the mark to be wrong or premature, or an empty string."""
    if grade.is_included or now.status is Status.REOPENED:
        return ""
    due, again = (
        now.own_deadline or grade.due,
        "give `grade` the work and its times as they now are",
    )
    if grade.is_absent and now.time:
        return f"work has been handed in, but none was marked; {again}"
    if grade.is_absent and due and due > datetime.now(UTC):
        return "nothing has been handed in, but it is not yet due"
    if now.time and grade.time and now.time - grade.time >= MINUTE:
        return f"work has been handed in later than what was marked; {again}"
    if grade.is_override:
        return ""
    if now.status is Status.DRAFT and not grade.may_be_a_draft:
        return "it is a draft; --include drafts sends those"
    is_late = now.is_late or (now.time and due and now.time - due >= MINUTE)
    if grade.due and not grade.time and is_late:
        return f"it is late, but was marked with no time; {again}"
    if now.due_at_least and now.time == grade.time and not grade.is_due_settled:
        due = max(due or now.due_at_least, now.due_at_least)
    if grade.has_penalty and due and grade.due and due > grade.due:
        return f"its deadline is later than the one that it was marked by; {again}"
    return ""


def was_entered_by_hand(value: str, ours: str, sent: Sent, recipient: str, kind: str) -> bool:
    """Return whether sending `ours` would replace a value that we did not send."""
    sent.confirm(recipient, kind, value)
    return value not in ("", ours, *sent.values(recipient, kind))


def entered_there(what: str, system: str, who: str) -> str:
    return f"{what} was entered in {system}; to replace it, add --replace {who!r}"


def scale_factor(scheme: Scheme, maximum: Fraction | None, what: str, *, scale: bool) -> Fraction:
    """Return the factor that scales the marks for `what`, which is out of `maximum`."""
    if scale and not (maximum and scheme.total):
        raise GraderError(f"{what} gives no maximum to scale to")
    if scale and maximum:
        return maximum / scheme.total
    if maximum not in (None, scheme.total, scheme.total_with_bonus):
        raise GraderError(
            f"{what} is out of {decimal(maximum or Fraction())}, but the scheme is out of"
            f" {decimal(scheme.total)}; --scale converts the marks"
        )
    return Fraction(1)


def capped(mark: Fraction, maximum: Fraction, who: str, system: str, warn: Warn) -> Fraction:
    if mark > maximum:
        warn(f"{who}: {decimal(mark)} is cut to the maximum, or {system} would skip it")
    return min(mark, maximum)


def penalty_advice(grades: list[Grade], system: str) -> list[str]:
    if not (count := sum(grade.has_penalty for grade in grades)):
        return []
    return [
        f"Our late penalty is already in {count} of the marks. If {system} applies one of its own"
        " to this assignment, turn that off."
    ]
