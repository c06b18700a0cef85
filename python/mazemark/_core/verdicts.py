"""Tests, verdicts, faults and flags. The manual's glossary explains these terms."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum
from fractions import Fraction
from typing import NamedTuple, Union

from .answers import Answer, Rules
from .runs import Observation, Step, Trial


class _Text(str, Enum):
    """A replacement for `StrEnum`, which Python 3.9 lacks."""

    __str__ = str.__str__


class Flag(_Text):
    """A fact about a submission that a marker may want to know. The values are stored as text."""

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
    """The prefix of a flag that ends in the name of a library, refusal, group or forbidden use."""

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
    """The kind of a fault. The values are stored as text."""

    ANSWER = "answer"
    CRASH = "crash"
    """A crash. The fault's title includes words that the submission can choose."""
    SLOW = "slow"
    LIMIT = "limit"
    IMPORT = "import"
    DENIAL = "denial"


@dataclass(frozen=True)
class Test:
    """One test case, as run by one group of the marking scheme, with its right answer."""

    case: str
    trial: Trial
    expected: str
    """The right answer, in the form that students see."""
    answer: Answer = field(default=Answer(), hash=False)
    rules: Rules = field(default=Rules(), hash=False)

    @property
    def group(self) -> str:
        return self.trial.command

    @property
    def heading(self) -> str:
        """The heading under which the test's input is shown."""
        return "Test" if self.rules.suite else "Input"

    @property
    def subject(self) -> str:
        return self.rules.subject or self.group


IMPORT_TEST = Test("", Trial("import", ""), "")
"""A test that earns no marks, and shows what a submission does when it is only imported."""


@dataclass(frozen=True)
class Fault:
    """One thing that is wrong in a failed test, as the student is told of it."""

    what: str
    """The fault's title. Students see it even for secret test cases."""
    expected: str
    observed: str
    advice: str = ""
    flag: str = ""
    """A flag to put on the submission, if a marker may want to look at this fault."""
    kind: FaultKind = FaultKind.ANSWER
    key: str = ""
    """An identifier shared by failures that probably have one cause. It defaults to the title."""
    details: tuple[tuple[str, str], ...] = ()
    """Headings and texts to show with the failing example. If given, `expected` may be empty."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "key", self.key or self.what)


class Share(Fraction):
    """Partial credit for a test, between 0 and 1. It is false, as the test has not passed."""

    def __bool__(self) -> bool:
        return False


Passed = Union[bool, Share]


@dataclass(frozen=True)
class Verdict:
    passed: tuple[Passed, ...]
    """The result of each part of the test: true, false, or a fraction for partial credit."""
    faults: tuple[Fault, ...] = ()
    flags: tuple[str, ...] = ()
    """Flags that cost no marks, but that a marker may want to see."""


class Outcome(NamedTuple):
    test: Test
    observation: Observation
    verdict: Verdict


class Suspect(NamedTuple):
    file: str
    """The file's path, relative to the submission's folder."""
    line: int


class Blame(NamedTuple):
    """The parts of a failed marking test that one mistake helps to fail. There may be none."""

    test: int
    """A digest of the test's group and input."""
    parts: tuple[int, ...]
    unexplained: tuple[int, ...]
    """The parts of the test that also fail for a reason that the hunt has not found."""


@dataclass(frozen=True)
class Mistake:
    """A bug in a submission. Findings share one if a single small change to the code fixes them."""

    name: str
    """The location of the fix, or the symptom's key if no fix was found."""
    blames: tuple[Blame, ...] = ()
    has_a_cure: bool = False
    is_hidden: bool = False
    """True if the finding shows another mistake's effect, so only its input and line apply."""


@dataclass(frozen=True)
class Finding:
    """A fault, and a test case that shows it."""

    fault: Fault
    text: str
    """The text of the test case that the test was made from."""
    test: Test
    observation: Observation
    lines: tuple[Suspect, ...] = ()
    """The student's lines that a hunt suspects: at most five, the most likely first."""
    steps: tuple[Step, ...] = ()
    """The steps that the student's code takes on this input, if they fit in a short table."""
    mistake: Mistake | None = None
    """The bug behind the fault. A hunt identifies bugs only if it finds a fix for at least one."""
