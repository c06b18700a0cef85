"""Support for learning management systems (LMS): their downloads, worksheets and uploads.

To add one, subclass `System` in a module of its own, and list it in `SYSTEMS`.
"""

from collections import Counter

from .._util.errors import GraderError
from .._util.mistakes import Mistakes
from .canvas import Canvas
from .ed import Ed
from .gradescope import Gradescope
from .moodle import Moodle
from .moodle.pulled import Pull, Pulled, PulledRoster
from .plain import Plain
from .plain.roster import PlainRoster
from .roster import Roster
from .system import System
from .worksheet import Worksheet

PLAIN = Plain()
SYSTEMS = {
    system.name: system for system in (PLAIN, Moodle(), Pulled(), Canvas(), Gradescope(), Ed())
}
DOWNLOADS: list[System] = [system for system in SYSTEMS.values() if system.has_download]


def read_worksheet(text: str, grade_title: str | None = None) -> Worksheet | None:
    """Read any system's worksheet. `grade_title` finds a header in an unknown language."""
    kinds = [system.worksheet for system in SYSTEMS.values() if system.worksheet]
    kinds.sort(key=lambda kind: kind.is_translated)  # a translated header is weaker evidence
    return next(filter(None, (kind.read(text, grade_title) for kind in kinds)), None)


def read_roster(text: str) -> Roster:
    """Read a pull's record, a system's worksheet or a plain CSV as the list of a class."""
    if pull := Pull.read(text):
        return PulledRoster(pull)
    roster: Roster | None = read_worksheet(text)
    mistakes = Mistakes()
    # A plain CSV may have Canvas's titles `Student`, `ID` and `Section`, but not its numbers.
    if not roster or not all(person.key.isdecimal() for person in roster.people):
        roster = PlainRoster(text, mistakes)
    counts = Counter(roster.stand_in(person).id for person in roster.people)
    mistakes += (f"the roster has {id} {count} times" for id, count in counts.items() if count > 1)
    mistakes.raise_any()
    if not roster.people:
        raise GraderError("the roster lists no students")
    return roster
