"""What all assignments have in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import ClassVar

from msgspec import Struct

from .._errors import GraderError
from .._running.model import Command, Observation, Setup, Trial
from .scheme import Scheme

IMPORT_ONLY = Trial("import", "")
"""Earns no marks. It shows what a submission does before it is asked anything."""

NEEDS, REFUSED = "needs ", "refused: "
"""How the flags begin that name a missing library, and what confinement refused."""


class Test(Struct, frozen=True):
    case: str
    trial: Trial
    expected: str

    @property
    def group(self) -> str:
        return self.trial.command


IMPORT_TEST = Test("", IMPORT_ONLY, "")


class Fault(Struct, frozen=True):
    what: str
    """The same for all failures that probably have one cause."""
    expected: str
    observed: str
    advice: str = ""
    flag: str = ""
    """Set if a marker may want to look at it."""


class Verdict(Struct, frozen=True):
    passed: tuple[bool, ...]
    """For each part of the test."""
    faults: tuple[Fault, ...] = ()
    has_extra_lines: bool = False


class Assignment(ABC):
    input_name: ClassVar[str]
    """Neutral, so that it gives no answer away, and ending in a digit, as the course's do."""
    parts: ClassVar[dict[str, int]]
    """Each group that a scheme may have, and how many parts one of its tests has."""
    expected_suffixes: ClassVar[dict[str, str]]
    """For each group with one right answer, the file beside a case that holds what is expected."""

    def __init__(self, scheme: Scheme) -> None:
        self.scheme, self.names = scheme, scheme.names
        for name, group in scheme.groups.items():
            if name not in self.parts:
                raise GraderError(f"the scheme's group {name!r} is none of {', '.join(self.parts)}")
            if group.weights and len(group.weights) != self.parts[name]:
                raise GraderError(f"the scheme's group {name!r} takes {self.parts[name]} weights")

    def setup(self, *, confined: bool, hidden: Iterable[str] = ()) -> Setup:
        names, limits = self.names, self.scheme.limits
        commands = {IMPORT_ONLY.command: Command("pass")} | self.commands()
        return Setup(
            names.module, names.error, self.input_name, commands, limits, confined, (*hidden,)
        )

    def tests(self, case: str, text: str) -> list[Test]:
        """The tests of this scheme that one input gives."""
        return [test for test in self.all_tests(case, text) if test.group in self.scheme.groups]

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


_LIMITS = {
    "time": ("slow", "no answer within the time limit", "time-out"),
    "cut short": ("slow", "no answer within the short time limit", "time-out"),
    "output": ("too much output", "more output than the limit", "debugging output"),
    "disk": ("too much written", "more files or bytes written than the limit", ""),
    "threads": ("too many threads", "more threads than the limit", ""),
    "memory": ("too much memory", "more memory than the limit", ""),
    "signal": ("crash of the interpreter", "Python itself crashed", ""),
}
_IMPORT_ADVICE = (
    "Your file runs code when it is imported, before any test calls it. Remove your own trials, or"
    " put them under `if __name__ == '__main__':`."
)


def breakdown(observation: Observation, expected: str) -> Fault | None:
    """The fault of a run that did not get to its end."""
    if observation.ending != "exit":
        what, observed, flag = _LIMITS[observation.ending]
        return Fault(what, expected, observed, flag=flag)
    if not (raised := observation.raised):
        return None
    observed = str(raised)
    if raised.at_import:
        return import_fault(observation)
    if raised.name == "RecursionError":  # which line it reaches last is chance
        advice = "Python allows about 1,000 nested calls. Use a loop with a list of work to do."
        return Fault("crash: RecursionError", expected, raised.name, advice)
    site = " in {}, line {}".format(*raised.frames[-1]) if raised.frames else ""
    return Fault(f"crash: {raised.name}{site}", expected, observed)


def denial_faults(observation: Observation, expected: str) -> list[Fault]:
    """What a failed run was denied here, though the student's own computer may have allowed it."""
    observed, faults = str(observation.raised or "(no error)"), []
    if library := observation.missing:
        advice = (
            f"Your code needs {library}, which is neither installed where it was run nor among"
            " your files. Do without it, hand it in, or ask your marker to install it."
        )
        faults.append(Fault(NEEDS + library, expected, observed, advice, NEEDS + library))
    for what in observation.refused:
        advice = f"Tests run under restrictions, which refused your code this: {what}."
        faults.append(Fault(REFUSED + what, expected, observed, advice, REFUSED + what))
    return faults


def import_fault(observation: Observation) -> Fault | None:
    """The fault, if any, that a run of `IMPORT_ONLY` shows."""
    expected, advice = "(nothing happens)", _IMPORT_ADVICE
    if raised := observation.raised:
        observed = str(raised)
        denials = denial_faults(observation, expected)
        if raised.name in ("SyntaxError", "IndentationError", "TabError", "ModuleNotFoundError"):
            advice = denials[0].advice if observation.missing else ""
            return Fault("cannot be imported", expected, observed, advice, "cannot be imported")
        advice = " ".join([*(denial.advice for denial in denials), advice])
    elif observation.ending != "exit":
        observed = _LIMITS[observation.ending][1]
    elif not (observed := observation.stdout):
        return None
    return Fault("code run at import", expected, observed, advice, "import code")


def whitespace_fault(what: str, expected: str, observed: str) -> Fault | None:
    if "".join(expected.split()) != "".join(observed.split()):
        return None
    advice = "Only whitespace differs: look at spaces, line ends and blank lines."
    return Fault(f"whitespace in {what}", expected, observed, advice, "whitespace")


def debugging_fault(expected: str, observed: str) -> Fault:
    advice = "Your code prints lines that are no part of the answer. Remove the debugging output."
    return Fault("debugging output", expected, observed, advice, "debugging output")


def no_file_fault(name: str | None, expected: str) -> Fault:
    return Fault("no drawing", expected, f"(no file named {name})")
