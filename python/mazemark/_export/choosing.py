"""Choosing the marks that are final, and so may be exported."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from fractions import Fraction

from .._core.verdicts import Flag, NamingFlag
from .._grading.enrolment import roll_of
from .._grading.graded import Graded
from .._intake.upload import Student
from .._lms.moodle.pulled import Pull, Pulled
from .._lms.sending import Grade
from .._marks.rules import Row
from .._store.record import Status
from .._util.errors import Warn

EVERYONE, DRAFTS = "all", "drafts"


class Choice:
    """The rows that may be exported.

    `include` and `replace` hold names of submissions, or `EVERYONE`. `include` may also hold
    `DRAFTS`.
    """

    def __init__(
        self, graded: Graded, include: Sequence[str], replace: Sequence[str], warn: Warn
    ) -> None:
        self._record, self._warn = graded.record, warn
        self._takes_drafts = DRAFTS in include
        self._included = self._named([name for name in include if name != DRAFTS])
        self._replacing = self._named(replace)
        self._handed_in = {work.id: work for work in graded.record.submissions}
        self._outdated = {p.submission for p in graded.record.roster if p.status is Status.NEWER}
        self.rows = list(filter(self._is_final, graded.rows))

    def _named(self, names: Sequence[str]) -> set[str]:
        roll = roll_of(self._record)
        return roll.ids if EVERYONE in names else set(map(roll.find, names))

    def _is_final(self, row: Row) -> bool:
        who = row.submission
        if row.mark is None:
            self._warn(f"{who} is not marked, and is left out")
            return False
        if Flag.OVERRIDDEN in row.flags:
            return True
        if who not in self._included and (why := self._doubt(row)):
            self._warn(f"{who} is left out: {why}; to send it as it is, add --include {who!r}")
            return False
        for flag in row.flags:
            if flag == Flag.LATE_TIME_UNKNOWN or NamingFlag.AWAITING.name_in(flag):
                self._warn(f"{who} is {flag}")
        return True

    def _doubt(self, row: Row) -> str:
        if Flag.PROVISIONAL in row.flags:
            return "its mark is provisional until `grade --rerun` has run it in full"
        if row.submission in self._outdated:
            return (
                "it has been submitted since it was marked, so give `grade` a new download, with"
                " --clear SUBMISSION if its files are the same"
            )
        if Flag.DRAFT in row.flags and not self._takes_drafts:
            return "it is a draft, which the student has not submitted"
        if row.submission not in self._handed_in and row.due and row.due > datetime.now(UTC):
            return "nothing has been handed in, but it is not yet due"
        return ""

    def grades(self) -> Iterator[Grade]:
        settings, people = self._record.settings, defaultdict(list)
        pull = Pull.read(settings.roster)
        for person in self._record.roster:
            people[person.submission].append(person)
        for row in self.rows:
            who, is_override = row.submission, Flag.OVERRIDDEN in row.flags
            dues = [
                row.due,
                *(person.extension or (pull.due if pull else None) for person in people[who]),
            ]
            work = self._handed_in.get(who)
            yield Grade(
                Student(who, row.name, row.key),
                row.mark or Fraction(),
                row.all_comments,
                time=_latest(row.time, *(person.time for person in people[who])),
                due=_latest(*dues) if settings.deadline else None,
                work=work.key if work and work.layout == Pulled.name else "",
                is_absent=not work and not is_override,
                is_override=is_override,
                has_penalty=bool(row.penalty),
                is_due_settled=bool(settings.roster_zone),
                is_included=who in self._included,
                may_be_a_draft=self._takes_drafts,
                may_replace=who in self._replacing,
            )


def _latest(*times: datetime | None) -> datetime | None:
    return max(filter(None, times), default=None)
