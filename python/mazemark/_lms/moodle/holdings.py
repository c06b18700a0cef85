"""Reading what Moodle now holds for a student: the grade, the comment and the feedback files."""

import hashlib
from collections.abc import Iterable
from typing import NamedTuple

from ..._util.tables import decimal, number
from ..system import FEEDBACK_PAGE
from . import replies
from .pulled import USER_KEY
from .replies import File, GradeRecord, Plugin, plugin_of
from .site import RefusalError
from .survey import Survey

RELEASED = "released"
_LARGEST_PAGE = 16 << 20


class Holding(NamedTuple):
    grade: str = ""
    comment: str = ""
    page: str = ""
    """The digest of the feedback page if that is the only file, or else the files' names."""
    state: str = ""
    """The grade's state in the marking workflow."""
    is_hidden: bool = False
    """True if Moodle may be hiding a comment or files, as it does until a grade is released."""
    record: GradeRecord | None = None
    is_earlier: bool = False
    """True if the grade and feedback were given before the marked work was reopened."""


def holdings(survey: Survey, users: Iterable[int]) -> Iterable[Holding]:
    records = {record.userid: record for record in survey.listing("grades").grades}
    states = {each.userid: each.workflowstate for each in survey.listing("user_flags").userflags}
    return survey.site.each(
        lambda user: _holding(survey, user, records.get(user), states.get(user) or ""), users
    )


def _holding(survey: Survey, user: int, record: GradeRecord | None, state: str) -> Holding:
    status = survey.status_of(user)
    if status.feedback and status.feedback.grade:
        holding = _shown(survey, status.feedback.grade, status.feedback.plugins, state)
    else:
        # Moodle lists no grade for a member of a team that has never opened the assignment.
        is_unlisted = survey.assignment.teamsubmission and f"{USER_KEY}{user}" not in survey.latest
        may_hide = bool(survey.assignment.markingworkflow) and state != RELEASED
        is_hidden = may_hide and bool(record or is_unlisted)
        holding = Holding(_grade(record), state=state, is_hidden=is_hidden, record=record)
    if holding.grade or holding.comment or holding.page or holding.is_hidden:
        return holding
    earlier = [
        (attempt.grade, attempt.feedbackplugins)
        for attempt in status.previousattempts
        if attempt.grade and attempt.grade.attemptnumber >= survey.marked_attempt(user)
    ]
    if not earlier:
        return holding
    last, plugins = max(earlier, key=lambda attempt: attempt[0].attemptnumber)
    return _shown(survey, last, plugins, state)._replace(is_earlier=True)


def _shown(survey: Survey, record: GradeRecord, plugins: list[Plugin], state: str) -> Holding:
    comment, files = plugin_of(plugins, "comments").text, plugin_of(plugins, "file").files
    return Holding(_grade(record), comment, _page(survey, files), state, record=record)


def _grade(record: GradeRecord | None) -> str:
    # Moodle gives -1 or nothing for no grade.
    amount = number(record.grade or "") if record else None
    return "" if amount is None else decimal(amount)


def _page(survey: Survey, files: list[File]) -> str:
    names = [file.filename for file in files]
    if names != [FEEDBACK_PAGE] or files[0].filesize > _LARGEST_PAGE:
        return ", ".join(names)
    return page_digest(survey.site.download(files[0].fileurl, files[0].filesize))


def page_digest(page: bytes) -> str:
    return hashlib.sha256(page).hexdigest()


def is_locked(survey: Survey, user: int) -> bool:
    """Return whether the gradebook would refuse a grade.

    If Moodle does not say, assume not: reading the grade back then reveals a lock.
    """
    site, function = survey.site, "gradereport_user_get_grade_items"
    try:
        report = site.call(
            function, replies.GradeReport, courseid=survey.module.course, userid=user
        )
    except RefusalError:
        return False
    return any(
        item.locked or item.gradeislocked or item.gradeisoverridden
        for grades in report.usergrades
        for item in grades.gradeitems
        if item.cmid == site.address.page_id
    )
