"""The rules that an autograder takes from a grading. Only the code packed with them reads them."""

from msgspec import Struct

from .._core.runs import Files
from .._store.record import Case, StoredTest

RULES_FILE = "rules.json"


class Rules(Struct, frozen=True):
    scheme: str
    files: Files
    """The files that the scheme names."""
    withheld: tuple[str, ...]
    timeout: float | None
    fresh: bool
    confined: bool
    show_cases: bool
    cases: list[Case]
    tests: list[StoredTest]
    """The tests, with their expected answers and whether each is void."""
    cleared: tuple[str, ...] | None
    """The only inputs that a hunt may try, or `None` if the class's poll ruled none out."""
