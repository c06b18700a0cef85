"""An input with two answers, as the audit of a class shows it to markers."""

from collections.abc import Sequence
from typing import NamedTuple

from .._core.comparing import answer_of
from .._core.differences import Line, compared
from .._core.runs import Observation
from .._core.suites.plans import read_report
from .._core.verdicts import Fault, FaultKind, Test


class Example(NamedTuple):
    input: str
    """The input. For a suite's test, it is the line that failed, or else all the test's code."""
    expected: str
    observed: str

    def sides(self) -> tuple[list[Line], ...]:
        """Return the two answers' lines around their first difference, safe to print."""
        return compared(Fault("", self.expected, self.observed))


def example_of(test: Test, faults: Sequence[Fault], observation: Observation) -> Example:
    """Return an example made from a failed test and everything that is wrong in its answer."""
    faults = [fault for fault in faults if fault.kind is not FaultKind.DENIAL]
    expected = "\n".join(fault.expected for fault in faults if fault.expected)
    observed = "\n".join(fault.observed for fault in faults if fault.observed)
    if test.rules.suite:
        report = read_report(observation.written)
        line = report.line or test.trial.input
        if expected or observed:
            return Example(f"{line}\n{report.values}".strip(), expected, observed)
        seen = observation.raised or f"{report.message}\n{report.values}".strip()
        return Example(line, "(the test passes)", str(seen or "(the test fails)"))
    if not (expected or observed):  # a lecturer's own comparison need not describe the fault
        expected, observed = test.expected, answer_of(observation, test.rules).shown()
    return Example(test.trial.input, expected, observed)
