"""The interface to a learning management system. Each system overrides what it supports."""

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
    """The test's number, from a suite's `@number` decorator."""


class Results(NamedTuple):
    mark: Fraction
    remarks: str
    scores: list[Score]
    was_run: bool


class System:
    name: str
    """The name that `--layout` and `--to` take, and that the gradebook stores."""
    has_download = False
    """True if the system has a download, in which it names the students' files in its own way."""
    worksheet: type[Worksheet] | None = None
    feedback_source = ""
    """The place that work must have come from, if the system takes a zip of feedback."""
    results_key = ""
    """The key by which a file of this system's JSON results is recognised."""
    results_path = ""
    """The path of a student's JSON results, if the system takes any, with `{}` for the student."""

    def claims(self, item: Item) -> bool:
        """Return whether the item's name is evidence of this system's download."""
        return False

    def downloaded(self, items: list[Item]) -> list[Item]:
        """Return those of one folder's items that belong to this system's download."""
        return list(filter(self.claims, items))

    def is_download(self, items: list[Item]) -> bool:
        """Return whether one folder's items are certainly a download, not one student's files."""
        return any(map(self.claims, items))

    def is_doubtful(self, items: list[Item], modules: Modules) -> bool:
        """Return whether the names that this system claims may have its form only by chance."""
        return False

    def uploads(self, items: list[Item], modules: Modules) -> Iterable[Upload]:
        """Match each item to its student, leaving out the items that belong to nobody."""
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
        """Return whether a zip member with this path and first bytes is feedback that we wrote."""
        raise NotImplementedError

    def results(self, results: Results) -> dict[str, Any]:
        """Return one student's results in the system's JSON format."""
        raise NotImplementedError
