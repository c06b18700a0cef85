"""What an autograder takes from a grading. It is read only by the code that was packed with it."""

from msgspec import Struct

from .._core.runs import Files
from .._store.record import Case, StoredTest

RULES_FILE = "rules.json"


class Rules(Struct, frozen=True):
    scheme: str
    files: Files
    """Those that the scheme names."""
    withheld: tuple[str, ...]
    timeout: float | None
    fresh: bool
    confined: bool
    show_cases: bool
    cases: list[Case]
    tests: list[StoredTest]
    """With their answers and voids."""
    cleared: tuple[str, ...] | None
    """The only inputs that a hunt may try, if the class has put others in question."""
