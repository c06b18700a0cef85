"""What went wrong in a test, ready to show in a terminal, a page or an export."""

import builtins
import re
from difflib import SequenceMatcher
from typing import NamedTuple

from msgspec.structs import replace

from mazemark_common.text import for_terminal

from .._gradebook.model import Finding, Grading, Row
from .._gradebook.store import Store
from .._marks import worth
from .._running.model import Files, Observation
from .._setting.assignment import IMPORT_TEST, Fault, breakdown, import_fault
from ..assignment import assignment_for

_MOST_COMPARED, _MOST_SHOWN, _LONGEST_LINE = 3_000, 24, 240


class Line(NamedTuple):
    text: str
    differs: bool


def compared(fault: Fault) -> tuple[list[Line], list[Line]]:
    """The expected and the observed lines around their first differences, safe to print."""
    expected, observed = _lines(fault.expected), _lines(fault.observed)
    whole = [("equal", 0, len(expected), 0, len(observed))]
    change = next(iter(SequenceMatcher(None, expected, observed).get_grouped_opcodes(5)), whole)
    return (
        _excerpt(expected, [(kind, range(start, end)) for kind, start, end, _, _ in change]),
        _excerpt(observed, [(kind, range(start, end)) for kind, _, _, start, end in change]),
    )


def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n")[:_MOST_COMPARED]


def _excerpt(lines: list[str], spans: list[tuple[str, range]]) -> list[Line]:
    chosen = [(at, kind != "equal") for kind, span in spans for at in span][:_MOST_SHOWN]
    gap, start = [Line("…", False)], spans[0][1].start
    shown = [Line(_visible(lines[at]), differs) for at, differs in chosen]
    return gap * (start > 0) + shown + gap * (start + len(shown) < len(lines))


def _visible(line: str) -> str:
    body = line[:_LONGEST_LINE].rstrip(" ")
    trailing = "·" * len(line[len(body) : _LONGEST_LINE])
    return for_terminal(body) + trailing + "…" * (len(line) > _LONGEST_LINE)


def traceback(observation: Observation, files: Files) -> list[str]:
    """Cut to the submission's own code."""
    if not (raised := observation.raised) or not raised.frames:
        return []
    lines = []
    for file, number, function in dict.fromkeys(raised.frames):
        lines.append(f'File "{file}", line {number}' + (f", in {function}" if function else ""))
        if source := _source_line(files, file, number):
            lines.append(f"    {source}")
    lines.append(str(raised))
    return [for_terminal(line[:_LONGEST_LINE]) for line in lines]


def as_text(finding: Finding, files: Files) -> str:
    """For an export, which has no colour."""
    fault, parts = finding.fault, []
    if finding.test.trial.input:
        parts.append(f"Input:\n{finding.test.trial.input.rstrip()}")
    for title, lines in zip(("Expected", "Observed"), compared(fault), strict=True):
        marked = (f"{'>' if line.differs else ' '} {line.text}" for line in lines)
        parts.append("\n".join([f"{title}:", *marked]))
    parts += "\n".join(traceback(finding.observation, files)), fault.advice
    return "\n\n".join(filter(None, [for_terminal(fault.what), *parts]))


class Feedback:
    """Reads a finished grading. Unless `show_cases`, it gives nothing away about the cases."""

    def __init__(self, store: Store, grading: Grading, show_cases: bool) -> None:
        self.grading, self.show_cases, self._store = grading, show_cases, store
        self.assignment = assignment_for(grading.scheme)
        self.worth = worth(self.assignment, grading.tests)

    def files(self, row: Row) -> Files:
        return self._store.get(row.files, Files) if row.files else {}

    def findings(self, row: Row) -> list[Finding]:
        """A hunt's, or else at least the fault at import."""
        if row.findings:
            return self._store.get(row.findings, list[Finding])
        if not row.at_import:
            return []
        observation = self._store.get(row.at_import, Observation)
        fault = import_fault(observation)
        return [Finding(fault, "", IMPORT_TEST, observation)] if fault else []

    def failure(self, row: Row, index: int, files: Files) -> list[Finding]:
        """The faults that a failed test shows."""
        test = self.grading.tests[index]
        observation = self._store.get(row.observations[index], Observation)
        faults = self.assignment.judge(test, observation).faults
        if not self.show_cases:
            observation = _without_messages(observation, files)
            # Only a crash is named after words of the submission's choosing.
            crash = breakdown(observation, "")
            faults = tuple(crash if crash and f.what.startswith("crash") else f for f in faults)
        return [
            Finding(fault, self.grading.cases[test.case], test, observation) for fault in faults
        ]

    def title(self, index: int) -> str:
        test = self.grading.tests[index]
        return f"Test {index + 1}: {test.group}" + (f", {test.case}" if self.show_cases else "")

    def text(self, row: Row, index: int, files: Files) -> str:
        findings = [] if all(row.passed[index]) else self.failure(row, index, files)
        if self.show_cases:
            return "\n\n".join(as_text(finding, files) for finding in findings)
        return "\n".join(f"{f.fault.what}. {f.fault.advice}".strip() for f in findings)


def _without_messages(observation: Observation, files: Files) -> Observation:
    """Keeps of an exception only what cannot carry the input out: a submission chooses its text."""
    if not (raised := observation.raised):
        return observation
    # It chooses its frames too, so only one is kept, and only a line that holds its own code.
    own = [(file, line, "") for file, line, _ in raised.frames if _source_line(files, file, line)]
    word = re.compile(rb"\b%b\b" % re.escape(raised.name.encode()))
    is_known = hasattr(builtins, raised.name) or (
        raised.name.isidentifier() and any(map(word.search, files.values()))
    )
    name = raised.name if is_known else "an exception"
    raised = replace(raised, name=name, message="", frames=tuple(own[-1:]))
    return replace(observation, raised=raised)


def _source_line(files: Files, file: str, number: int) -> str:
    """Empty if there is no such line, or if it is blank or a comment."""
    lines = files.get(file, b"").splitlines()
    line = lines[number - 1].decode(errors="replace").strip() if 0 < number <= len(lines) else ""
    return "" if line.startswith("#") else line
