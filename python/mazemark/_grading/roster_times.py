"""Taking times and deadlines from a roster, where they can be trusted."""

import logging
from collections import defaultdict
from datetime import UTC, tzinfo
from zoneinfo import ZoneInfo

from msgspec.structs import replace

from .._lms.roster import Roster
from .._lms.timing import Timing, Timings
from .._store.record import Enrolment, Settings, Status
from .._util.errors import GraderError, Warn
from .._util.phrases import listed

_log = logging.getLogger(__name__)


def roster_zone(settings: Settings) -> tzinfo:
    """Return the zone in which a worksheet's times are read."""
    if settings.roster_zone:
        return ZoneInfo(settings.roster_zone)
    deadline = settings.zoned_deadline
    return deadline.tzinfo if deadline and deadline.tzinfo else UTC


def read_timings(
    roster: Roster, settings: Settings, zone: tzinfo | None, warn: Warn
) -> dict[int, Timing]:
    if not settings.deadline:
        # The times then change no mark, but they let an export detect work that came in later.
        return Timings(roster, None, roster_zone(settings)).by_row if roster.system_title else {}
    zone = ZoneInfo(settings.roster_zone) if settings.roster_zone else zone
    timings = Timings(roster, settings.deadline, zone)
    if faults := timings.unreadable:
        if not zone:
            raise GraderError(f"{faults[0]}; or give --deadline again, as its zone is not known")
        if not roster.is_translated:
            faults.raise_any()
        # The LMS wrote these times, so the marker cannot fix them. An export skips any late one.
        warn(f"{len(faults)} times cannot be read, and stay unknown; {faults[0]}")
    if contradiction := next(timings.contradictions(), None):
        if not settings.roster_zone:
            raise GraderError(
                f"the roster and --deadline disagree, if its times are read in {zone}:"
                f" {contradiction}. Correct the deadline; or else name the zone of the profile that"
                " downloaded the roster, as in --roster-zone Europe/London"
            )
        _log.info("Your deadline counts, though the roster differs: %s", contradiction)
    return timings.by_row


def with_times_of_the_marked_work(
    people: list[Enrolment], before: list[Enrolment], is_same_zone: bool, warn: Warn
) -> list[Enrolment]:
    """Keep the earlier worksheet's time where the new time is not that of the stored files."""
    earlier = {person.key: person for person in before if person.time and person.files}
    kept, newer = [], []
    for person in people:
        was = earlier.get(person.key)
        if was and was.time and was.files == person.files:
            if is_later := is_same_zone and person.time and person.time > was.time:
                newer.append(person.submission)
            if is_later or person.status is Status.REOPENED:
                status = Status.NEWER if person.status is Status.SUBMITTED else was.status
                person = replace(person, time=was.time, status=status)
        kept.append(person)
    if newer:
        warn(
            "the roster shows later work by these students than was given, so their earlier time"
            f" stands: {listed(list(dict.fromkeys(newer)))}. Give a new download; if it has the"
            " same files for them, add --clear SUBMISSION"
        )
    return kept


def with_doubts_of_groups(people: list[Enrolment]) -> list[Enrolment]:
    """Add a doubt to each group whose members have different deadlines, as it has only one mark."""
    deadlines = defaultdict(set)
    for person in people:
        deadlines[person.submission].add(person.extension)
    doubt = (
        "the group's members have different deadlines, but it has one mark: give it an `extension`"
        " in the adjustments, or 0 there for none"
    )
    return [replace(p, doubt=doubt) if len(deadlines[p.submission]) > 1 else p for p in people]
