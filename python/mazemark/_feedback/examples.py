"""An input with two answers, as the audit of a class shows it to markers."""

from collections.abc import Sequence
from typing import NamedTuple

from .._core.comparing import answer_of
from .._core.differences import Line, compared
from .._core.runs import Observation
from .._core.verdicts import Fault, FaultKind, Test


class Example(NamedTuple):
    input: str
    """For a suite's test, its code."""
    expected: str
    observed: str

    def sides(self) -> tuple[list[Line], ...]:
        """Return the two answers' lines around their first difference, safe to print."""
        return compared(Fault("", self.expected, self.observed))


def example_of(test: Test, faults: Sequence[Fault], observation: Observation) -> Example:
    """Return a failed test with all that is wrong in its answer."""
    faults = [fault for fault in faults if fault.kind is not FaultKind.DENIAL]
    expected = "\n".join(fault.expected for fault in faults if fault.expected)
    observed = "\n".join(fault.observed for fault in faults if fault.observed)
    if not (expected or observed):  # as with a bare assertion, or a lecturer's own comparing
        details = [text for fault in faults for _, text in fault.details]
        expected = "(the test passes)" if test.rules.suite else test.expected
        if test.rules.suite:
            observed = str(observation.raised or "\n".join(details) or "(the test fails)")
        else:
            observed = answer_of(observation, test.rules).shown()
    return Example(test.trial.input, expected, observed)
