"""The options of one grading run."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from os import PathLike
from pathlib import Path

from .._assignment.folder import MODULE_IS_UNUSED
from .._util.errors import GraderError

CLEARABLE = (
    *("adjustments", "cases", "deadline", "fresh", "hunt", "layout", "no-sandbox", "roster"),
    *("scheme", "seed", "submissions", "timeout", "void"),
)


@dataclass(frozen=True, kw_only=True)
class Options:
    """The options of a run. `None` or empty means "as last time", and `clear` is applied first."""

    submissions: Path | None = None
    layout: str | None = None
    scheme: str | PathLike[str] | None = None
    module: str | None = None
    cases: Path | None = None
    seed: int | None = None
    timeout: float | None = None
    void: Sequence[str] = ()
    deadline: datetime | None = None
    roster: Path | None = None
    roster_zone: str | None = None
    adjustments: Sequence[Path] = ()
    hunt: bool | None = None
    fresh: bool | None = None
    confined: bool | None = None
    clear: Collection[str] = ()

    # The options below apply to this run only, and are not remembered.
    encoding: str | None = None
    rerun: bool | Collection[str] = False
    keep_stored: bool = False
    trust: bool = False

    def __post_init__(self) -> None:
        if self.deadline and self.deadline.utcoffset() is None:
            raise GraderError("the deadline has no time zone")
        if self.module and self.scheme is None:
            raise GraderError(MODULE_IS_UNUSED)
        if self.layout and not self.submissions:
            raise GraderError("--layout says how to read the submissions, so give those too")
