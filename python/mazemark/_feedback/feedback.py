"""What a student is told of their tests, and what is kept from them."""

import builtins
import re

from msgspec.structs import replace

from .._grading.graded import Graded
from .._marks import Row
from .._model import IMPORT_TEST, FaultKind, Finding
from .._running.model import Files, Observation
from .._setting.faults import breakdown, import_fault
from .differences import as_text, source_line

_VOID = "This test is void, so everyone has its marks."


class Feedback:
    """Unless `show_cases`, it gives nothing away about the secret cases."""

    def __init__(self, graded: Graded, *, show_cases: bool) -> None:
        self.graded, self.show_cases = graded, show_cases
        self.void = [index for index, test in enumerate(graded.record.tests) if test.is_void]

    def shows(self, index: int) -> bool:
        """Whether students may see this test's case and answer."""
        return self.show_cases or self.graded.assignment.is_public(self.graded.tests[index].case)

    def findings(self, row: Row) -> list[Finding]:
        """A hunt's, or else at least the fault at import."""
        evidence = self.graded.evidence
        if row.findings:
            return evidence.findings(row.findings)
        if not row.passed:
            return []
        observation = evidence.observation(self.graded.observation_id(row, IMPORT_TEST))
        fault = import_fault(observation)
        return [Finding(fault, "", IMPORT_TEST, observation)] if fault else []

    def failure(self, row: Row, index: int, files: Files) -> list[Finding]:
        """The faults that a failed test shows."""
        graded = self.graded
        test = graded.tests[index]
        observation = graded.evidence.observation(graded.observation_id(row, test))
        faults = graded.assignment.judge(test, observation).faults
        if not self.shows(index):
            observation = _without_messages(observation, files)
            crash = breakdown(observation, "")
            faults = tuple(crash if crash and f.kind is FaultKind.CRASH else f for f in faults)
        return [Finding(fault, graded.cases[test.case], test, observation) for fault in faults]

    def title(self, index: int) -> str:
        test = self.graded.tests[index]
        return f"Test {index + 1}: {test.group}" + (f", {test.case}" if self.shows(index) else "")

    def text(self, row: Row, index: int, files: Files) -> str:
        if index in self.void:
            return _VOID
        findings = [] if all(row.passed[index]) else self.failure(row, index, files)
        if self.shows(index):
            return "\n\n".join(as_text(finding, files) for finding in findings)
        return "\n".join(f"{f.fault.what}. {f.fault.advice}".strip() for f in findings)


def _without_messages(observation: Observation, files: Files) -> Observation:
    """Keeps of an exception only what cannot carry the input out: a submission chooses its text."""
    if not (raised := observation.raised):
        return observation
    # It chooses its frames too, so only one is kept, and only a line that holds its own code.
    own = [(file, line, "") for file, line, _ in raised.frames if source_line(files, file, line)]
    word = re.compile(rb"\b%b\b" % re.escape(raised.name.encode()))
    is_known = hasattr(builtins, raised.name) or (
        raised.name.isidentifier() and any(map(word.search, files.values()))
    )
    name = raised.name if is_known else "an exception"
    raised = replace(raised, name=name, message="", frames=tuple(own[-1:]))
    return replace(observation, raised=raised)
