"""Tests, and what is said of a run of one. The manual's glossary has these words."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum
from fractions import Fraction
from typing import NamedTuple, Union

from .answers import Answer, Rules
from .runs import Observation, Step, Trial


class _Text(str, Enum):
    """Stands in for `StrEnum`, which Python 3.9 lacks."""

    __str__ = str.__str__


class Flag(_Text):
    """What a marker may want to know of a submission. These texts are stored."""

    MISSING = "missing"
    MISNAMED = "misnamed"
    DOUBLED = "doubled"
    OVERSIZED = "oversized"
    IMPORT_CODE = "import code"
    CANNOT_BE_IMPORTED = "cannot be imported"
    CELL_RAISES = "a cell raises"
    DEBUGGING_OUTPUT = "debugging output"
    WHITESPACE = "whitespace"
    EXTRA_LINES = "extra lines"
    CHANGES_ARGUMENTS = "changes its arguments"
    CHECKER_RAISED = "checker raised"
    CHANGES_THE_RUNNER = "changes the test runner"
    EQUALS_EVERYTHING = "equals everything"
    INSPECTS_TESTS = "may inspect the tests"
    ODD_SCORE = "score out of range"
    TIME_OUT = "time-out"
    PROVISIONAL = "provisional"
    KNOWN_BUG = "known bug"
    DRAFT = "draft"
    LATE = "late"
    EXTENSION = "extension"
    TIME_UNKNOWN = "time unknown"
    LATE_TIME_UNKNOWN = "late, time unknown"
    OVERRIDDEN = "overridden"
    MENDED = "mended"
    CHANGED = "changed"
    PENDING = "pending"
    NOT_MARKED = "not marked"
    RUN_FAILED = "run failed"


class NamingFlag(_Text):
    """A flag that goes on to name something: a library, a refusal, a group or a breach."""

    NEEDS = "needs "
    REFUSED = "refused: "
    AWAITING = "awaiting "
    FORBIDDEN = "forbidden: "
    MAYBE_FORBIDDEN = "maybe forbidden: "

    def of(self, name: str) -> str:
        return self + name

    def name_in(self, flag: str) -> str | None:
        return flag.removeprefix(self) if flag.startswith(self) else None


class FaultKind(_Text):
    """These texts are stored."""

    ANSWER = "answer"
    CRASH = "crash"
    """Its `what` has words of the submission's choosing."""
    SLOW = "slow"
    LIMIT = "limit"
    IMPORT = "import"
    DENIAL = "denial"


@dataclass(frozen=True)
class Test:
    """One case, as one group of the scheme tries it."""

    case: str
    trial: Trial
    expected: str
    """The right answer, as students are shown it."""
    answer: Answer = field(default=Answer(), hash=False)
    rules: Rules = field(default=Rules(), hash=False)

    @property
    def group(self) -> str:
        return self.trial.command

    @property
    def heading(self) -> str:
        """What its input is called where it is shown."""
        return "Test" if self.rules.suite else "Input"

    @property
    def subject(self) -> str:
        return self.rules.subject or self.group


IMPORT_TEST = Test("", Trial("import", ""), "")
"""Earns no marks. It shows what a submission does before it is asked anything."""


@dataclass(frozen=True)
class Fault:
    what: str
    """Its title. Students see it for secret cases too."""
    expected: str
    observed: str
    advice: str = ""
    flag: str = ""
    """Set if a marker may want to look at it."""
    kind: FaultKind = FaultKind.ANSWER
    key: str = ""
    """The same for all failures that probably have one cause. By default it is the title."""
    details: tuple[tuple[str, str], ...] = ()
    """Headings and texts that go with the example, which then may have no `expected`."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "key", self.key or self.what)


class Share(Fraction):
    """A part of a test's marks, between none and all. It is false, as the test has not passed."""

    def __bool__(self) -> bool:
        return False


Passed = Union[bool, Share]


@dataclass(frozen=True)
class Verdict:
    passed: tuple[Passed, ...]
    """For each part of the test."""
    faults: tuple[Fault, ...] = ()
    flags: tuple[str, ...] = ()
    """What costs nothing, but a marker may want to know."""


class Outcome(NamedTuple):
    test: Test
    observation: Observation
    verdict: Verdict


class Suspect(NamedTuple):
    file: str
    """Relative to the submission's folder."""
    line: int


class Blame(NamedTuple):
    """A mistake has a share in these parts of a failed marking test, which may be none."""

    test: int
    """This is a digest of the test's group and input."""
    parts: tuple[int, ...]
    unexplained: tuple[int, ...]
    """These parts of the test are also spoilt by something that the hunt has not found."""


@dataclass(frozen=True)
class Mistake:
    """Findings come from one mistake if one small change to the code cures them."""

    name: str
    """This is the place of that change, or the symptom's key if there is no such change."""
    blames: tuple[Blame, ...] = ()
    has_a_cure: bool = False
    is_hidden: bool = False
    """Then what the finding shows is another mistake's doing, and only its input and line count."""


@dataclass(frozen=True)
class Finding:
    """A fault, and a case that shows it."""

    fault: Fault
    text: str
    """The case that gave the test."""
    test: Test
    observation: Observation
    lines: tuple[Suspect, ...] = ()
    """Where a hunt suspects the fault: at most five lines of the student's, the likeliest first."""
    steps: tuple[Step, ...] = ()
    """The student's code running on this input, if that makes a short table."""
    mistake: Mistake | None = None
    """A hunt tells mistakes apart only where it finds a cure for at least one."""
