"""Matching the roster to the submissions."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from msgspec.structs import replace

from .._intake.roll import Roll
from .._intake.upload import Student
from .._lms import read_roster
from .._lms.moodle.pulled import USER_KEY
from .._lms.roster import Match, Person, Roster
from .._lms.timing import Timing
from .._store.book import Gradebook
from .._store.record import Enrolment, Record, Settings, Status, Submission
from .._util.errors import GraderError, Warn
from .._util.phrases import listed
from .._util.tables import normal, read_csv_text
from .merging import Renamed, replaces, with_identity_of
from .options import Options
from .roster_times import (
    read_timings,
    roster_zone,
    with_doubts_of_groups,
    with_times_of_the_marked_work,
)


def roll_of(record: Record) -> Roll:
    submissions = ([work.id, work.name, work.key] for work in record.submissions)
    people = ([person.submission, *person.aliases.splitlines()] for person in record.roster)
    return Roll([*submissions, *people])


def with_roster(
    record: Record, book: Gradebook, options: Options, zone: tzinfo | None, warn: Warn
) -> tuple[Record, Renamed]:
    """Match the roster to the submissions. `zone` is the deadline's time zone, if it is known."""
    settings = _with_roster_given(record.settings, options)
    if not settings.roster and not options.roster:
        return replace(record, roster=[]), {}
    asked = options.roster, options.roster_zone, options.submissions, options.deadline
    if not (any(asked) or options.clear or book.is_migrated):
        return record, {}

    roster = read_roster(settings.roster)
    pairing = _Pairing(roster, record.submissions, warn)
    if options.roster and not pairing.work_of:
        example = f"{pairing.strangers[0][0].id}: {pairing.strangers[0][1]}"
        raise GraderError(f"no submission is on the roster {options.roster} ({example})")
    for submission, why in pairing.strangers:
        warn(f"{submission.id} is not on the roster: {why}")
    timings = read_timings(roster, settings, zone, warn)
    people = [
        pairing.enrolment(person, timings.get(person.row, Timing()))
        for person in roster.people
        if person in pairing.work_of or not roster.is_test_student(person)
    ]
    if roster.is_translated:
        is_same_zone = str(roster_zone(book.record.settings)) == str(roster_zone(settings))
        people = with_times_of_the_marked_work(people, record.roster, is_same_zone, warn)
    if doubtful := [person.submission for person in people if person.doubt]:
        warn(
            "no work was found for these students, but they may have handed some in:"
            f" {listed(doubtful)}"
        )
    theirs = {work.id: work for work in pairing.work_of.values()}
    submissions = [
        theirs.get(s.id, s) for s in record.submissions if s.id not in pairing.superseded
    ]
    stand_ins = {roster.stand_in(person).id: work.id for person, work in pairing.work_of.items()}
    return (
        replace(
            record, settings=settings, submissions=submissions, roster=with_doubts_of_groups(people)
        ),
        _renamed_in_moodle(book.record.roster, people) | stand_ins | pairing.superseded,
    )


def _renamed_in_moodle(before: list[Enrolment], now: list[Enrolment]) -> Renamed:
    """Map old ids to new ones by Moodle's user number, as is needed when blind marking ends."""
    ids = {person.key: person.submission for person in now if person.key.startswith(USER_KEY)}
    return {person.submission: ids[person.key] for person in before if person.key in ids}


def _with_roster_given(settings: Settings, options: Options) -> Settings:
    if options.roster:
        text = read_csv_text(options.roster, options.encoding)
        # Another download may be in another zone.
        zone = settings.roster_zone if text == settings.roster else ""
        settings = replace(settings, roster=text, roster_zone=zone)
    if not options.roster_zone:
        return settings
    if not settings.roster:
        raise GraderError("--roster-zone goes with --roster")
    try:
        return replace(settings, roster_zone=ZoneInfo(options.roster_zone).key)
    except (ValueError, ZoneInfoNotFoundError, OSError):
        raise GraderError(
            f"--roster-zone: {options.roster_zone!r} is not the name of a time zone, such as"
            " Europe/London"
        ) from None


class _Pairing:
    """A matching of people to their work. Work from a later batch replaces earlier work."""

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

    def enrolment(self, person: Person, timing: Timing) -> Enrolment:
        roster, work = self._roster, self.work_of.get(person)
        stand_in, status = roster.stand_in(person), roster.status(person)
        if not work and self._has_unlisted_groups:
            status = Status.MAYBE_IN_A_GROUP
        return Enrolment(
            submission=work.id if work else stand_in.id,
            name=person.name if work else stand_in.name,
            key=stand_in.key,
            number=roster.number(person),
            aliases="\n".join(roster.aliases(person)),
            tutorial=roster.tutorial(person),
            time=timing.time,
            extension=timing.own_deadline,
            doubt="" if work else self._doubt(person),
            status=status,
            files=work.files if work else None,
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
        """Return why a person with no work might not deserve a zero, or an empty string."""
        if self._roster.status(person) is Status.REOPENED:
            return (
                "the submission has been reopened, so the download lacks any earlier attempt;"
                " `mazemark pull` fetches it"
            )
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
    """Return whether these are from namesakes, who have different numbers in one system."""
    return bool(one.key and other.key) and one.layout == other.layout and one.key != other.key


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", normal(text)))
