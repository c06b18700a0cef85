"""What the grader asks of a learning management system. A system overrides what it offers."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from typing import Any, NamedTuple

from .._intake.modules import Modules
from .._intake.tree import Item
from .._intake.upload import Upload
from .._store.record import Submission
from .worksheet import Worksheet

FEEDBACK_PAGE = "feedback.html"


class Recipient(NamedTuple):
    """A student who is to get feedback, with their submission and their key on the roster."""

    name: str
    submission: Submission
    roster_key: str


class Score(NamedTuple):
    """A line of a student's results. The lines' scores add up to the mark."""

    name: str
    passed: bool
    score: Fraction = Fraction()
    most: Fraction = Fraction()
    text: str = ""
    number: str = ""
    """This is what a suite's `@number` says."""


class Results(NamedTuple):
    mark: Fraction
    remarks: str
    scores: list[Score]
    was_run: bool


class System:
    name: str
    """`--layout` and `--to` take this name, and the gradebook stores it."""
    has_download = False
    """A system with a download names the students' files in a way of its own."""
    worksheet: type[Worksheet] | None = None
    feedback_source = ""
    """If the system takes a zip of feedback, this says where the work must have come from."""
    results_key = ""
    """A file of JSON results is known by this key."""
    results_path = ""
    """If the system takes JSON results, this is their path, with `{}` for the student."""

    def claims(self, item: Item) -> bool:
        """Return whether the item's name is evidence of this system's download."""
        return False

    def downloaded(self, items: list[Item]) -> list[Item]:
        """Return those of one folder's items that belong to this system's download."""
        return list(filter(self.claims, items))

    def is_download(self, items: list[Item]) -> bool:
        """Return whether one folder's items are surely a download, and not one student's files."""
        return any(map(self.claims, items))

    def is_doubtful(self, items: list[Item], modules: Modules) -> bool:
        """Return whether the names that it claims may have that form only by chance."""
        return False

    def uploads(self, items: list[Item], modules: Modules) -> Iterable[Upload]:
        """Say whose work each item is, leaving out those that are nobody's."""
        raise NotImplementedError

    def roster(self, items: list[Item]) -> str:
        """Return the roster that comes with this system's download, or "" if none does."""
        return ""

    def feedback_path(self, recipient: Recipient, roster: Worksheet | None) -> str | None:
        """Return the path in a zip by which the system would know the recipient, if any."""
        raise NotImplementedError

    def feedback_file(self, path: str, page: Callable[[], bytes], lines: Iterable[str]) -> bytes:
        """Return what to put at that path, given the feedback as an HTML page and as text."""
        return page()

    def is_feedback(self, path: str, start: bytes) -> bool:
        """Return whether a member of a zip, which begins so, is feedback that was written here."""
        raise NotImplementedError

    def results(self, results: Results) -> dict[str, Any]:
        """Return one student's results in the system's JSON format."""
        raise NotImplementedError
