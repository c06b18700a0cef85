"""What all assignments have in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext

from .._core.comparing import KitAnswer
from .._core.faults import breakdown, denial_faults
from .._core.runs import Command, Files, Observation, Setup, Trial
from .._core.verdicts import IMPORT_TEST, Fault, Test, Verdict
from .._util.errors import GraderError, Warn
from .explanation import Explanation
from .interface import asked_names
from .scheme import Scheme


class Assignment(ABC):
    """Its roles are answers and comparing; and, if it likes, inputs for the hunt and pictures."""

    input_name = "case_0.txt"
    """Neutral, so that it gives no answer away, and ending in a digit, as the course's do."""
    parts: Mapping[str, int]
    """Each group that a scheme may have, and how many parts one of its tests has."""
    expected_suffixes: Mapping[str, str] = {}
    """For each group with one right answer, the file beside a case that holds what is expected."""
    hunt_size = 200
    """How many inputs a hunt tries in marking."""
    enough_failures: int | None = None
    """A hunt in marking stops its search after so many."""
    can_hunt = True
    error_class = ""
    """The name of the exception class that students define, if there is one."""
    confined = True
    """Whether a model solution is."""

    def __init__(self, scheme: Scheme) -> None:
        self.scheme = scheme
        for name, group in scheme.tested.items():
            if name not in self.parts:
                raise GraderError(f"the scheme's group {name!r} is none of {', '.join(self.parts)}")
            if group.weights and len(group.weights) != self.parts[name]:
                raise GraderError(f"the scheme's group {name!r} takes {self.parts[name]} weights")

    def setup(self, *, confined: bool, hidden: Iterable[str] = ()) -> Setup:
        commands = {IMPORT_TEST.group: Command("pass")} | self.commands()
        return Setup(
            module=self.scheme.module_name,
            error_class=self.error_class,
            input_name=self.input_name,
            commands=commands,
            limits=self.scheme.limits,
            confined=confined,
            hidden=tuple(hidden),
        )

    def trial(self, group: str, text: str) -> Trial:
        return Trial(group, text)

    def as_run(self, files: Files) -> Files:
        """A submission's files, with any that are provided."""
        return files

    def breach(self, files: Files) -> str | None:
        """A flag, if the files use what is forbidden."""
        return None

    def at_work(self) -> AbstractContextManager[None]:
        """Around many calls of `tests`, to keep whatever makes them quick."""
        return nullcontext()

    def marking_tests(self, cases: dict[str, str], warn: Warn) -> list[Test]:
        """Group by group, as the course numbers them."""
        tests = [test for name, text in cases.items() for test in self.tests(name, text)]
        groups = list(self.scheme.tested)
        for group in groups:
            if not any(test.group == group for test in tests):
                raise GraderError(f"no case gives a test in the scheme's group {group!r}")
        return sorted(tests, key=lambda test: groups.index(test.group))

    def asked_names(self, tests: Iterable[Test]) -> set[str]:
        """The interface: the functions, classes and attributes that these tests use."""
        return asked_names(self.setup(confined=self.confined), (test.trial for test in tests))

    def optional_names(self, test: Test) -> set[str]:
        """Those that a test uses only if they exist, so that a misspelt one raises nothing."""
        return set()

    def is_a_call(self, test: Test) -> bool:
        """Whether its answer is a value, and not text."""
        return False

    def all_sentences(self, group: str) -> str:
        """Every line that a right answer can have, with any numbers; empty if that is not known."""
        return ""

    def model_code(self) -> list[bytes]:
        """The sources whose strings right answers are made of."""
        return []

    def is_public(self, case: str) -> bool:
        return False

    def shown_answer(self, test: Test) -> str:
        return test.expected

    def tests(self, case: str, text: str) -> list[Test]:
        """The tests of this scheme that one input gives."""
        return [test for test in self.all_tests(case, text) if test.group in self.scheme.tested]

    def judge(self, test: Test, observation: Observation) -> Verdict:
        if observation.ending in ("exit", "signal"):
            try:
                verdict = self.compare(test, observation)
            except Exception as error:  # it may be a lecturer's own
                case = test.case or repr(test.trial.input[:200])
                raise GraderError(
                    f"{type(self).__name__}.compare raises {type(error).__name__}: {error},"
                    f" on the case {case} in `groups.{test.group}`"
                ) from error
            if all(verdict.passed):
                return verdict
        else:
            verdict = Verdict((False,) * self.parts[test.group])
        fault = self.breakdown(test, observation)
        faults = (fault,) if fault else verdict.faults
        is_at_import = observation.raised and observation.raised.at_import  # which has named them
        denials = () if is_at_import else denial_faults(observation, self.shown_answer(test))
        return Verdict(verdict.passed, (*denials, *faults))

    def breakdown(self, test: Test, observation: Observation) -> Fault | None:
        return breakdown(observation, self.shown_answer(test))

    def expected_file(self, test: Test) -> str:
        return test.expected

    def kit_answer(self, test: Test) -> KitAnswer | None:
        """How a kit can do what `compare` does. With `None`, the test stays out of the kit."""
        return None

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

    def hunting_ground(self, seed: int) -> Iterator[str]:
        """Inputs for the hunt, simple ones first."""
        return iter(())

    def sweep(self, seed: int) -> Iterator[str]:
        """Every input of some small size, for a hunt by time."""
        return iter(())

    def size(self, text: str) -> int:
        """The lower, the simpler to a student."""
        return len(text)

    def smaller(self, text: str) -> Iterator[str]:
        """Simpler inputs like this one, the boldest first."""
        return iter(())

    def terminal_picture(self, text: str) -> str | None:
        return None

    def picture(self, text: str) -> str | None:
        """An input as SVG."""
        return None

    def explanation(self, text: str, fault: Fault) -> Explanation | None:
        """In place of an input's picture, one that shows why the expected answer is right."""
        return None

    def drawings(self, test: Test, observation: Observation) -> tuple[str, str] | None:
        """The expected and the observed drawing as SVG, if the test is of one.

        These go into pages unescaped, so nothing of a submission's may reach them but numbers.
        """
        return None
