"""Reading from a roster when each person's work was handed in, and when it was due."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta, tzinfo
from functools import cache
from typing import NamedTuple

from .._store.record import Status
from .._util.mistakes import Mistakes
from .._util.times import parse_time
from .roster import Roster

MINUTE = timedelta(minutes=1)
_TOLERANCE = 2 * MINUTE  # a worksheet's times have no seconds


class Timing(NamedTuple):
    status: Status = Status.UNKNOWN
    time: datetime | None = None
    own_deadline: datetime | None = None
    """The person's own deadline, from an extension or an override."""
    is_late: bool = False
    """True if the system itself says that the work is late."""
    due_at_least: datetime | None = None
    """The earliest possible deadline, given how late the system says that the work is."""


class Timings:
    """Each person's timing, by their row."""

    def __init__(self, roster: Roster, deadline: datetime | None, zone: tzinfo | None) -> None:
        self._roster, self._deadline = roster, deadline
        self.unreadable = Mistakes()
        parse = cache(lambda text: parse_time(text, zone, near=deadline).astimezone(UTC))

        def read(text: str, row: int) -> datetime | None:
            try:
                return parse(text) if text else None
            except ValueError as error:
                self.unreadable.append(f"the roster, row {row + 1}: {error}")
                return None

        self._dues = {person.row: read(roster.due(person), person.row) for person in roster.people}
        self._has_the_deadline = any(
            map(self._is_the_deadline, [roster.usual_due, *self._dues.values()])
        )
        self.by_row: dict[int, Timing] = {}
        for person in roster.people:
            status, lateness = roster.status(person), roster.lateness(person)
            # The time of a reopened attempt is that of its reopening.
            time = None if status is Status.REOPENED else read(roster.time(person), person.row)
            own = self._own(read(roster.extension(person), person.row) or self._dues[person.row])
            is_late = bool(lateness and lateness[0] >= MINUTE)
            least_due = time - lateness[1] - _TOLERANCE if time and lateness else None
            self.by_row[person.row] = Timing(status, time, own, is_late, least_due)

    def _is_the_deadline(self, due: datetime | None) -> bool:
        return bool(due and self._deadline and abs(due - self._deadline) < MINUTE)

    def _own(self, due: datetime | None) -> datetime | None:
        """Return a person's own deadline. If ours is not the system's, the later one counts."""
        if not (due and self._deadline):
            return due
        is_own = self._has_the_deadline or due > self._deadline
        return due if is_own and not self._is_the_deadline(due) else None

    def contradictions(self) -> Iterator[str]:
        """Yield signs that the times are in another zone, or our deadline is not the system's."""
        if not self._deadline:
            return
        for person in self._roster.people:
            row, (_, time, own, *_) = person.row, self.by_row[person.row]
            if self._dues[row] and not self._has_the_deadline:
                yield f"no row is due at the deadline; row {row + 1} is due on {person.due}"
            if time and (said := self._roster.lateness(person)):
                late = max(time - (own or self._deadline), timedelta())
                if not said[0] - _TOLERANCE <= late <= said[1] + _TOLERANCE:
                    found = f"{late.total_seconds() / 3600:.1f} hours late" if late else "on time"
                    yield f"row {row + 1} says {person.status!r}, but its time makes it {found}"
