"""What all assignments have in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import ClassVar

from .._errors import GraderError
from .._model import IMPORT_TEST, Fault, Test, Verdict
from .._running.model import Command, Observation, Setup
from .faults import breakdown, denial_faults
from .scheme import Scheme


class Assignment(ABC):
    input_name: ClassVar[str]
    """Neutral, so that it gives no answer away, and ending in a digit, as the course's do."""
    parts: ClassVar[dict[str, int]]
    """Each group that a scheme may have, and how many parts one of its tests has."""
    expected_suffixes: ClassVar[dict[str, str]]
    """For each group with one right answer, the file beside a case that holds what is expected."""
    hunt_size: ClassVar[int]
    """How many inputs a hunt tries in marking."""

    def __init__(self, scheme: Scheme) -> None:
        self.scheme, self.names = scheme, scheme.names
        for name, group in scheme.tested.items():
            if name not in self.parts:
                raise GraderError(f"the scheme's group {name!r} is none of {', '.join(self.parts)}")
            if group.weights and len(group.weights) != self.parts[name]:
                raise GraderError(f"the scheme's group {name!r} takes {self.parts[name]} weights")

    def setup(self, *, confined: bool, hidden: Iterable[str] = ()) -> Setup:
        names, limits = self.names, self.scheme.limits
        commands = {IMPORT_TEST.group: Command("pass")} | self.commands()
        return Setup(
            names.module, names.error, self.input_name, commands, limits, confined, (*hidden,)
        )

    def tests(self, case: str, text: str) -> list[Test]:
        """The tests of this scheme that one input gives."""
        return [test for test in self.all_tests(case, text) if test.group in self.scheme.tested]

    def judge(self, test: Test, observation: Observation) -> Verdict:
        if observation.ending in ("exit", "signal"):
            verdict = self.compare(test, observation)
            if all(verdict.passed):
                return verdict
        else:
            verdict = Verdict((False,) * self.parts[test.group])
        fault = self.breakdown(test, observation)
        faults = (fault,) if fault else verdict.faults
        is_at_import = observation.raised and observation.raised.at_import  # which has named them
        denials = () if is_at_import else denial_faults(observation, test.expected)
        return Verdict(verdict.passed, (*denials, *faults))

    def breakdown(self, test: Test, observation: Observation) -> Fault | None:
        return breakdown(observation, test.expected)

    def expected_file(self, test: Test) -> str:
        return test.expected

    @abstractmethod
    def commands(self) -> dict[str, Command]:
        """By group."""

    @abstractmethod
    def all_tests(self, case: str, text: str) -> list[Test]: ...

    @abstractmethod
    def compare(self, test: Test, observation: Observation) -> Verdict:
        """Judges what a run gave, if it stayed inside the limits."""

    @abstractmethod
    def built_in_cases(self, seed: int) -> dict[str, str]:
        """Inputs by name."""

    @abstractmethod
    def hunting_ground(self, seed: int) -> Iterator[str]:
        """Inputs without end, simple ones first."""

    @abstractmethod
    def size(self, text: str) -> int:
        """The lower, the simpler to a student."""

    @abstractmethod
    def smaller(self, text: str) -> Iterator[str]:
        """Simpler inputs like this one, the boldest first."""

    @abstractmethod
    def terminal_picture(self, text: str) -> str | None: ...

    @abstractmethod
    def picture(self, text: str) -> str | None:
        """An input as SVG."""

    @abstractmethod
    def drawings(self, test: Test, observation: Observation) -> tuple[str, str] | None:
        """The expected and the observed drawing as SVG, if the test is of one.

        These go into pages unescaped, so nothing of a submission's may reach them but numbers.
        """
