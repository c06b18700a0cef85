"""The findings of an audit. `--json` prints these structures as they are."""

from msgspec import Struct


class Missed(Struct):
    """A change to the model that passes every test, and an input that exposes it."""

    file: str
    line: int
    before: str
    after: str
    input: str
    expected: str
    observed: str
    doubt: str
    """The reason why the input may be unfair, or ""."""


class Unrun(Struct):
    """A statement that no test runs. It also stands for those inside it or later in its block."""

    file: str
    line: int
    code: str
    input: str | None
    """An input that runs the statement, if one was found."""
    doubt: str


class Score(Struct):
    program: str
    mark: float
    is_full: bool


class Shared(Struct):
    trait: str
    input: str
    """An input that lacks the trait."""
    expected: str


class Accident(Struct):
    case: str
    depends_on: str
    is_mild: bool


class Duplicate(Struct):
    case: str
    same_as: str


class AddedCase(Struct):
    file: str
    input: str
    doubt: str
    """The reason to doubt the case. If there is one, the case is not enabled."""


class LeftOut(Struct):
    input: str
    why: str


class Added(Struct):
    cases: list[AddedCase]
    steps: list[str]
    """The steps that the lecturer must take before the new files are used."""
    left_out: list[LeftOut]


class Report(Struct, kw_only=True):
    total: float
    mutants: int
    caught: int
    declined: int
    """The number of mutants that only a commented-out case exposes."""
    inputs: int
    missed: list[Missed]
    unrun: list[Unrun]
    scores: list[Score]
    shared: list[Shared]
    accidents: list[Accident]
    duplicates: list[Duplicate]
    spare: list[str]
    """The cases that could all be removed without catching fewer mutants or running fewer lines."""
    limits: list[str]
    added: Added | None = None

    @property
    def is_blind(self) -> bool:
        """True if some mutants pass the tests, and there was no input to try them on."""
        return not self.inputs and self.caught < self.mutants

    @property
    def has_gaps(self) -> bool:
        is_cheap = any(score.is_full for score in self.scores)
        return bool(self.missed or self.unrun or self.shared or is_cheap or self.is_blind)
