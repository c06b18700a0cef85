"""The outcome of a grading, as it is stored. A change here is a change of the stored format."""

from datetime import datetime
from fractions import Fraction

from msgspec import Struct

from .._running.model import Observation
from .._setting.assignment import Fault, Test
from .._setting.scheme import Scheme


class Finding(Struct, frozen=True):
    """A fault, and the smallest input found that shows it."""

    fault: Fault
    text: str
    """The case that gave the test."""
    test: Test
    observation: Observation


class Grading(Struct, frozen=True):
    scheme: Scheme
    scheme_text: str
    cases: dict[str, str]
    tests: list[Test]
    confined: bool
    hidden: tuple[str, ...]
    deadline: datetime | None


class Row(Struct, frozen=True):
    submission: str
    name: str
    key: str
    mark: Fraction | None
    """After penalties and overrides. `None` if it could not be marked."""
    groups: dict[str, Fraction]
    penalty: Fraction
    days_late: int
    flags: list[str]
    note: str
    """What became of the files. The student sees it."""
    private_note: str
    """The marker's own, and the grader's faults."""
    passed: list[tuple[bool, ...]]
    """For each test, each part. Empty if nothing was run."""
    files: int | None
    """This and the rest are the ids of stored blobs."""
    at_import: int | None
    observations: list[int]
    findings: int | None

    @property
    def notes(self) -> str:
        return "; ".join(filter(None, [self.note, self.private_note]))
