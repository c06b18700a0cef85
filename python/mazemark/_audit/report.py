"""What an audit has found. `--json` prints it as it stands."""

from msgspec import Struct


class Missed(Struct):
    """A change to the model that passes every test, though this input exposes it."""

    file: str
    line: int
    before: str
    after: str
    input: str
    expected: str
    observed: str
    doubt: str
    """This says why the input may be unfair, if it may."""


class Unrun(Struct):
    """A statement that no test runs, with any inside it or after it in its block."""

    file: str
    line: int
    code: str
    input: str | None
    """This one runs it."""
    doubt: str


class Score(Struct):
    program: str
    mark: float
    is_full: bool


class Shared(Struct):
    trait: str
    input: str
    """This one lacks it."""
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
    """If there is one, the case is not turned on."""


class LeftOut(Struct):
    input: str
    why: str


class Added(Struct):
    cases: list[AddedCase]
    steps: list[str]
    """The lecturer must do these before the new files count."""
    left_out: list[LeftOut]


class Report(Struct, kw_only=True):
    total: float
    mutants: int
    caught: int
    declined: int
    """Only a case that stands commented out exposes so many mutants."""
    inputs: int
    missed: list[Missed]
    unrun: list[Unrun]
    scores: list[Score]
    shared: list[Shared]
    accidents: list[Accident]
    duplicates: list[Duplicate]
    spare: list[str]
    """All these cases at once could go, and no fewer mutants be caught or lines be run."""
    limits: list[str]
    added: Added | None = None

    @property
    def is_blind(self) -> bool:
        """Whether some mutants pass the tests, and there was no input to try them on."""
        return not self.inputs and self.caught < self.mutants

    @property
    def has_gaps(self) -> bool:
        is_cheap = any(score.is_full for score in self.scores)
        return bool(self.missed or self.unrun or self.shared or is_cheap or self.is_blind)
