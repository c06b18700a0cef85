"""Sending marks, comments and feedback pages to Moodle.

A push compares what Moodle holds with what it should hold, and sends the difference, so it can be
repeated after any interruption. Each value is recorded as ours before it is sent. Moodle's reply
does not say whether it has stored a grade, so each grade is read back.
"""

from collections.abc import Callable, Collection, Iterator
from fractions import Fraction
from itertools import compress
from typing import NamedTuple

from ..._assignment.scheme import Scheme
from ..._store.record import Status
from ..._store.sent import Sent
from ..._util.errors import GraderError, Warn
from ..._util.phrases import listed
from ..._util.tables import decimal
from .. import sending
from ..sending import COMMENT, GIST, GRADE, PAGE, Grade
from ..system import FEEDBACK_PAGE
from ..timing import Timing
from . import replies
from .comments import as_html, gist
from .hidden import Receipts
from .holdings import RELEASED, Holding, holdings, is_locked, page_digest
from .pulled import USER_KEY
from .site import RefusalError, Site
from .survey import Survey
from .worksheet import LOCKED

_BATCH_SIZE = 20
_LATEST_ATTEMPT, _HTML = -1, 1


class Change(NamedTuple):
    """The update for one student. A part that is `None` is left as it is."""

    user: int
    who: str
    grade: Grade
    before: Holding
    comment: str | None
    page: str | None
    """The digest of the feedback page."""
    state: str

    @property
    def mark(self) -> str:
        return decimal(self.grade.mark)

    @property
    def is_released(self) -> bool:
        return self.state == RELEASED

    def parts(self) -> list[str]:
        """Describe each thing that differs from what Moodle holds."""
        before = self.before
        differences = {
            f"{before.grade or '-'} → {self.mark}": before.grade != self.mark,
            "comment": self.comment not in (None, before.comment),
            "feedback page": self.page not in (None, before.page),
            "released": self.state != before.state,
        }
        return [part for part, differs in differences.items() if differs]


class Push:
    def __init__(
        self, site: Site, sent: Sent, page_of: Callable[[Grade], bytes], warn: Warn
    ) -> None:
        self.survey = survey = Survey(site)
        self._site, self._sent, self._page_of, self._warn = site, sent, page_of, warn
        if survey.assignment.grade <= 0:
            raise GraderError(
                "the assignment is graded on a scale, or not at all; change it to points"
            )
        if methods := [each.method for each in survey.module.advancedgrading if each.method]:
            raise GraderError(
                f"the assignment is graded by a {methods[0]}, so Moodle would ignore a plain mark;"
                " change it to simple direct grading"
            )
        own_user = site.call("core_webservice_get_site_info", replies.SiteInfo).userid
        self._receipts = Receipts(sent, own_user)
        self.unchanged = 0

    def plan(
        self, of_class: dict[int, Grade | None], scheme: Scheme, *, scale: bool, release: bool
    ) -> list[Change]:
        """Return the changes to make, given each user's grade. Warn of each that is left out."""
        grades = {user: grade for user, grade in of_class.items() if grade}
        survey, assignment = self.survey, self.survey.assignment
        if release and not assignment.markingworkflow:
            raise GraderError("--release goes with marking workflow, which this assignment lacks")
        maximum = Fraction(assignment.grade)
        factor = sending.scale_factor(scheme, maximum, "the assignment", scale=scale)
        if not assignment.takes("file"):
            self._warn("the assignment takes no feedback files, so no page is sent")
        if not assignment.takes("comments") and any(grade.comment for grade in grades.values()):
            self._warn("the assignment takes no feedback comments, so only the pages have them")

        ready = dict(self._up_to_date(grades, of_class))
        changes = []
        for user, holding in zip(ready, holdings(survey, ready), strict=True):
            who, grade = ready[user], grades[user]
            mark = sending.capped(grade.mark * factor, maximum, who, "Moodle", self._warn)
            grade = grade._replace(mark=mark)
            change = self._change(user, who, grade, holding, RELEASED if release else holding.state)
            if change and change.parts():
                changes.append(change)
            elif change:
                self.unchanged += 1
        locks = self._site.each(lambda change: is_locked(survey, change.user), changes)
        locked = list(compress(changes, locks))
        for change in locked:
            self._leave_out(change.who, LOCKED)
        return [change for change in changes if change not in locked]

    def _up_to_date(
        self, grades: dict[int, Grade], known: Collection[int]
    ) -> Iterator[tuple[int, str]]:
        """Yield each user whose mark is for the work that Moodle now has, with a name to show."""
        doubtful = {user for user, grade in grades.items() if grade.is_absent or grade.has_penalty}
        pull = self.survey.pull(doubtful.__contains__)
        people, works = {p.user: p for p in pull.people}, {work.key: work for work in pull.works}
        if strangers := [person.id for person in pull.people if person.user not in known]:
            self._warn(f"these students have joined the class, so pull again: {listed(strangers)}")
        for user, grade in grades.items():
            who = grade.student.id
            if not (person := people.get(user)):
                self._leave_out(who, "Moodle no longer lists the student, or not to you")
                continue
            who += f" ({person.id})" * (person.work != person.key and person.id != who)
            timing = Timing(Status.NOTHING, None, person.own_deadline or pull.due)
            if work := works.get(person.work):
                status = Status.DRAFT if work.is_draft else Status.SUBMITTED
                timing = Timing(status, work.time, timing.own_deadline)
            is_the_work = not grade.work or (work and work.key == grade.work) or grade.is_included
            moved = "Moodle no longer has that work as theirs; pull again, or --clear it"
            if why := sending.why_outdated(grade, timing) if is_the_work else moved:
                self._leave_out(who, why)
            else:
                yield user, who

    def _change(
        self, user: int, who: str, grade: Grade, holding: Holding, state: str
    ) -> Change | None:
        assignment, recipient = self.survey.assignment, _recipient(user)
        comment = as_html(grade.comment) if assignment.takes("comments") else None
        page = page_digest(self._page_of(grade)) if assignment.takes("file") else None
        change = Change(user, who, grade, holding, comment, page, state)

        def is_theirs(kind: str, there: str, ours: str) -> bool:
            return sending.was_entered_by_hand(there, ours, self._sent, recipient, kind)

        def entered(what: str) -> str:
            return sending.entered_there(what, "Moodle", grade.student.id)

        if is_theirs(GRADE, holding.grade, change.mark) and not grade.may_replace:
            self._leave_out(who, entered(f"the grade {holding.grade}"))
            return None
        if holding.is_hidden:
            return self._of_a_hidden_grade(change)
        if comment is not None and is_theirs(COMMENT, holding.comment, comment):
            if comment and not grade.may_replace:
                self._warn(f"{who}'s comment is left out: {entered('another')}")
            if not (comment and grade.may_replace):
                change = change._replace(comment=None)
        if page and is_theirs(PAGE, holding.page, page) and not grade.may_replace:
            self._warn(f"{who}'s page is left out: {entered('a feedback file')}")
            change = change._replace(page=None)
        return change

    def _of_a_hidden_grade(self, change: Change) -> Change | None:
        recipient = _recipient(change.user)
        assumed = change._replace(before=self._receipts.as_last_stored(recipient, change.before))
        if self._receipts.is_untouched(recipient, change.before):
            return assumed
        if change.grade.may_replace:
            return change
        if not assumed.parts():
            return assumed
        self._leave_out(
            change.who,
            "Moodle may hold a person's comment or files, which it hides until the grade is"
            f" released; to replace them unseen, add --replace {change.grade.student.id!r}",
        )
        return None

    def send(self, changes: list[Change], progress: Callable[[int, int], object]) -> list[str]:
        """Send the changes, and return what is wrong for each that has not arrived."""
        failures: list[str] = []
        for start in range(0, len(changes), _BATCH_SIZE):
            failures += self._send_batch(changes[start : start + _BATCH_SIZE])
            progress(min(start + _BATCH_SIZE, len(changes)), len(changes))
        return failures

    def _send_batch(self, planned: list[Change]) -> Iterator[str]:
        # Read the grades again, since the marker may have taken a long time to confirm.
        now = holdings(self.survey, [change.user for change in planned])
        batch, rows = [], []
        for change, holding in zip(planned, now, strict=True):
            if holding.record != change.before.record or holding.state != change.before.state:
                yield f"{change.who}: it has just been changed in Moodle; push again"
                continue
            try:
                rows.append(self._row(change))
            except RefusalError as error:
                yield f"{change.who}: {error}"
            else:
                batch.append(change)
                self._note(change)
        self._sent.save()
        refusal = self._save(rows) if rows else ""
        arrived = holdings(self.survey, [change.user for change in batch])
        for change, holding in zip(batch, arrived, strict=True):
            if refusal and holding.is_hidden:  # nothing shows how much of it was stored
                yield f"{change.who}: {refusal}"
            elif lacking := self._lacking(change, holding):
                yield f"{change.who}: {refusal or lacking}"
        self._sent.save()

    def _row(self, change: Change) -> dict[str, object]:
        plugins: dict[str, object] = {}
        if self.survey.assignment.takes("comments"):  # omitting the comment would erase it
            text = change.before.comment if change.comment is None else change.comment
            plugins["assignfeedbackcomments_editor"] = {"text": text, "format": _HTML}
        if change.page and (change.page != change.before.page or change.before.is_earlier):
            page = self._page_of(change.grade)
            plugins["files_filemanager"] = self._site.upload(FEEDBACK_PAGE, page)
        return {
            "userid": change.user,
            "grade": change.mark,
            "attemptnumber": _LATEST_ATTEMPT,  # only its grade reaches the gradebook
            "addattempt": False,
            "workflowstate": change.state,  # an empty one would withdraw a released grade
            "plugindata": plugins,
        }

    def _note(self, change: Change) -> None:
        recipient = _recipient(change.user)
        if change.mark != change.before.grade:
            self._sent.add(recipient, GRADE, change.mark)
        if change.comment is not None:
            self._sent.add(recipient, COMMENT, change.comment)
            self._sent.add(recipient, GIST, gist(change.grade.comment))
        if change.page:
            self._sent.add(recipient, PAGE, change.page)
        if self.survey.assignment.markingworkflow and self._is_all_ours(change):
            self._receipts.note_sending(recipient)

    def _is_all_ours(self, change: Change) -> bool:
        """Return whether the change keeps no comment or file that a person entered."""
        before = change.before
        return not (
            (change.comment is None and before.comment) or (not change.page and before.page)
        )

    def _save(self, rows: list[dict[str, object]]) -> str:
        """Return why Moodle has refused the batch, if it has. Some rows may have been stored."""
        assignment = self.survey.assignment.id
        try:
            self._site.call(
                "mod_assign_save_grades",
                object,
                assignmentid=assignment,
                applytoall=False,
                grades=rows,
            )
        except RefusalError as error:
            return str(error)
        return ""

    def _lacking(self, change: Change, after: Holding) -> str:
        """Describe what Moodle has not stored, if anything, and record what it has."""
        recipient = _recipient(change.user)
        if after.grade != change.mark:
            return f"Moodle has {after.grade or 'no grade'}, not {change.mark}; is it locked?"
        if after.state != change.state:
            return "it has not been released"
        self._sent.confirm(recipient, GRADE, change.mark)
        if self.survey.assignment.markingworkflow:
            self._receipts.note_arrival(recipient, after, is_all_ours=self._is_all_ours(change))
        parts = [] if after.is_hidden else change._replace(before=after).parts()
        return f"Moodle lacks the {' and the '.join(parts)}" if parts else ""

    def _leave_out(self, who: str, why: str) -> None:
        self._warn(f"{who} is left out: {why}")


def _recipient(user: int) -> str:
    return f"moodle {USER_KEY}{user}"
