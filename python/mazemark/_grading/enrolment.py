"""Joining the roster to the submissions."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import datetime, tzinfo
from functools import cache

from msgspec.structs import replace

from .._intake.roll import Roll
from .._intake.upload import Student
from .._lms import read_roster
from .._lms.roster import Match, Person, Roster
from .._store.record import Enrolment, Record, Submission
from .._util.errors import GraderError, Warn
from .._util.phrases import listed
from .._util.tables import normal, read_csv_text
from .._util.times import parse_time
from .merging import Renamed, replaces, with_identity_of
from .options import Options


def roll_of(record: Record) -> Roll:
    submissions = ([work.id, work.name, work.key] for work in record.submissions)
    people = ([person.submission, *person.aliases.splitlines()] for person in record.roster)
    return Roll([*submissions, *people])


def with_roster(
    record: Record, options: Options, zone: tzinfo | None, warn: Warn
) -> tuple[Record, Renamed]:
    settings = record.settings
    if options.roster:
        settings = replace(settings, roster=read_csv_text(options.roster, options.encoding))
    if not settings.roster and not options.roster:
        return replace(record, roster=[]), {}
    if not (options.roster or options.submissions or options.deadline or options.clear):
        return record, {}

    roster = read_roster(settings.roster)
    pairing = _Pairing(roster, record.submissions, warn)
    if options.roster and not pairing.work_of:
        example = f"{pairing.strangers[0][0].id}: {pairing.strangers[0][1]}"
        raise GraderError(f"no submission is on the roster {options.roster} ({example})")
    for submission, why in pairing.strangers:
        warn(f"{submission.id} is not on the roster: {why}")
    times = _times(roster, roster.time, settings.deadline, zone, warn)
    extensions = _times(roster, roster.extension, settings.deadline, zone, warn)
    people = [
        pairing.enrolment(person, times.get(person.row), extensions.get(person.row))
        for person in roster.people
        if person in pairing.work_of or not roster.is_test_student(person)
    ]
    if doubtful := [person.submission for person in people if person.doubt]:
        warn(f"no work is here for these, but they may have handed some in: {listed(doubtful)}")
    theirs = {work.id: work for work in pairing.work_of.values()}
    submissions = [
        theirs.get(s.id, s) for s in record.submissions if s.id not in pairing.superseded
    ]
    stand_ins = {roster.stand_in(person).id: work.id for person, work in pairing.work_of.items()}
    return (
        replace(record, settings=settings, submissions=submissions, roster=people),
        stand_ins | pairing.superseded,
    )


class _Pairing:
    """Pairs each person with their work. A later batch's takes the place of an earlier one's."""

    def __init__(self, roster: Roster, submissions: list[Submission], warn: Warn) -> None:
        self._roster = roster
        self.work_of: dict[Person, Submission] = {}
        self.superseded: Renamed = {}
        self.strangers: list[tuple[Submission, str]] = []
        self._has_unlisted_groups = False
        for submission, match in self._matches(submissions):
            if not match.people:
                self.strangers.append((submission, match.remark))
            elif match.remark:
                self._has_unlisted_groups = True
            self._assign(submission, match.people, warn)
        in_use = {work.id for work in self.work_of.values()}
        self.superseded = {old: new for old, new in self.superseded.items() if old not in in_use}
        self._strange_words = [(s, _words(f"{s.id} {s.name}")) for s, _ in self.strangers]

    def enrolment(
        self, person: Person, time: datetime | None, extension: datetime | None
    ) -> Enrolment:
        roster, work = self._roster, self.work_of.get(person)
        stand_in = roster.stand_in(person)
        return Enrolment(
            submission=work.id if work else stand_in.id,
            name=person.name if work else stand_in.name,
            key=stand_in.key,
            number=roster.number(person),
            aliases="\n".join(roster.aliases(person)),
            tutorial=roster.tutorial(person),
            time=time,
            extension=extension,
            doubt="" if work else self._doubt(person),
        )

    def _matches(self, submissions: list[Submission]) -> Iterator[tuple[Submission, Match]]:
        batches = defaultdict(list)
        for submission in submissions:
            batches[submission.batch].append(submission)
        for _, batch in sorted(batches.items()):
            students = [Student(work.id, work.name, work.key) for work in batch]
            yield from zip(batch, self._roster.match(students), strict=True)

    def _assign(self, work: Submission, people: tuple[Person, ...], warn: Warn) -> None:
        for person in people:
            earlier = self.work_of.get(person)
            if earlier and _are_two_people(earlier, work):
                self.strangers.append((work, f"{earlier.id} has the same row"))
                continue
            if earlier and not replaces(work, earlier, warn):
                self.superseded[work.id] = earlier.id
                continue
            if earlier:
                self.superseded[earlier.id] = work.id
                work = with_identity_of(earlier, work)
            self.work_of[person] = work

    def _doubt(self, person: Person) -> str:
        """Say why someone with no work might not deserve a zero, or return ""."""
        if self._roster.time(person):
            return "the roster says that work was handed in, but none of it is here"
        if self._has_unlisted_groups:
            return f"{self._roster.system_title} does not say which group they are in"
        aliases = [_words(a) for a in self._roster.aliases(person) if a != person.key]
        for stranger, words in self._strange_words:
            has_their_key = person.key and person.key == stranger.key
            if has_their_key or any(alias and alias <= words for alias in aliases):
                return f"{stranger.id}, which is not on the roster, may be their work"
        return ""


def _are_two_people(one: Submission, other: Submission) -> bool:
    """Return whether these are from namesakes, whom one system knows by two numbers."""
    return bool(one.key and other.key) and one.layout == other.layout and one.key != other.key


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", normal(text)))


def _times(
    roster: Roster,
    text_of: Callable[[Person], str],
    deadline: datetime | None,
    zone: tzinfo | None,
    warn: Warn,
) -> dict[int, datetime]:
    """Parse each person's time, and return the times by row."""
    if not deadline:
        return {}
    read = cache(lambda text: parse_time(text, zone, near=deadline))
    times, faults = {}, []
    for person in roster.people:
        try:
            if text := text_of(person):
                times[person.row] = read(text)
        except ValueError as error:
            faults.append(f"the roster, row {person.row + 1}: {error}")
    if faults and not zone:
        raise GraderError(f"{faults[0]}; or give --deadline again, as its zone was not kept")
    if faults and not roster.is_translated:
        raise GraderError(faults[0])
    if faults:  # the system chose their language, so the marker cannot mend them
        warn(f"{len(faults)} times cannot be read, and stay unknown; {faults[0]}")
    return times
