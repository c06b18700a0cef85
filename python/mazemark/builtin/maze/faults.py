"""Names for the mistakes in a maze submission.

The students' self-check kit includes this file, so it must not contain any part of a solution.
"""

from __future__ import annotations

import builtins
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from ...assignment import (
    Fault,
    FaultNames,
    Observation,
    Test,
    debugging_fault,
    no_file_fault,
    whitespace_fault,
)

DRAWING = "case_0.tex"
_LINES = ("gates", "walls", "inaccessible points", "areas", "cul-de-sacs", "paths")
_SECTIONS = ("opening lines", "walls", "pillars", "cul-de-sacs", "paths", "closing lines")
RULES = {
    "character": "a character that is no digit from 0 to 3",
    "unequal rows": "rows of unequal length",
    "too narrow": "too few digits in a row",
    "too wide": "too many digits in a row",
    "too short": "too few rows",
    "too tall": "too many rows",
    "link off the right": "a row that ends in 1 or 3",
    "link off the bottom": "a 2 or a 3 in the last row",
}
_MOST_POINTS_IF_SMALL = 6 * 6
_RAISED_NAME = re.compile(rb"\braise[ \t(]+(\w+)")


class MazeFaults(FaultNames):
    def __init__(self, error: str, noun: str) -> None:
        self._error, self._noun = error, noun

    def name_faults(
        self, test: Test, observation: Observation, faults: Sequence[Fault]
    ) -> Iterable[Fault]:
        if test.group == "errors":
            return [self._error_fault(test, observation)]
        if test.group == "report":
            return list(self._report_faults(test.answer.output, observation.stdout)) or faults
        return _drawing_faults(test.answer.files[DRAWING], observation.files.get(DRAWING)) or faults

    def breakdown(self, test: Test, observation: Observation) -> Fault | None:
        raised = observation.raised
        if (
            raised
            and not raised.at_import
            and not test.answer.error
            and self._error in raised.classes
        ):
            return Fault(f"a valid {self._noun} is refused", test.expected, str(raised))
        return super().breakdown(test, observation)

    def shared_faults(
        self, failures: Sequence[tuple[Observation, Fault]], code: Mapping[str, bytes]
    ) -> dict[str, Fault]:
        """Report a complete lack of input checking as one mistake, not one for each rule.

        The input counts as unchecked if every rule is missed, or if no code raises the error.
        """
        keys = {_missed(rule) for rule in RULES.values()}
        runs = [(seen.raised, fault.key) for seen, fault in failures if fault.key in keys]
        if any(raised and self._error in raised.classes for raised, _ in runs):
            return {}
        names = (name.decode() for text in code.values() for name in _RAISED_NAME.findall(text))
        may_raise_it = not all(hasattr(builtins, name) for name in names)
        if may_raise_it and {key for _, key in runs} != keys:
            return {}
        advice = f"Check the input as you read it, and raise {self._error} if it breaks any rule."
        return dict.fromkeys(keys, Fault("bad input is not refused", "", "", advice))

    def is_small(self, text: str) -> bool:
        return len("".join(text.split())) <= _MOST_POINTS_IF_SMALL

    def _error_fault(self, test: Test, observation: Observation) -> Fault:
        raised = observation.raised
        observed = str(raised) if raised else "(no error)"
        is_own = raised and self._error in raised.classes
        if not is_own and test.answer.message in observation.stdout + observed:
            advice = f"The message is right, but it must be raised as your {self._error}."
            if observed == test.expected:
                observed += "\n(of another class)"
            return Fault("error not raised", test.expected, observation.stdout + observed, advice)
        fault = whitespace_fault("an error's message", test.expected, observed)
        return fault or Fault(_missed(test.subject), test.expected, observed)

    def _report_faults(self, expected: str, printed: str) -> Iterator[Fault]:
        wanted, lines = expected.splitlines(), printed.removesuffix("\n").split("\n")
        if fault := whitespace_fault("the report", expected, printed):
            yield fault
            return
        # Skip stray lines, which would otherwise make every later line seem wrong.
        sentences = [line for line in lines if line.startswith(f"The {self._noun} has")]
        if len(sentences) < len(wanted):  # their first words may be wrong
            sentences = [line for line in lines if " has " in line]
        if len(sentences) >= len(wanted) and sentences[: len(wanted)] != lines[: len(wanted)]:
            yield debugging_fault(expected, printed)
            lines = sentences
        lines = lines[: len(wanted)]
        if len(lines) < len(wanted):
            yield Fault("lines missing from the report", expected, printed or "(nothing)")
        elif lines != wanted and sorted(lines) == sorted(wanted):
            yield Fault("order of the report's lines", expected, printed)
        else:
            for name, want, line in zip(_LINES, wanted, lines):
                if want != line:
                    fault = whitespace_fault("the report", want, line)
                    yield fault or Fault(f"report: {name}", want, line)


def _missed(rule: str) -> str:
    return f"error for {rule}"


def _drawing_faults(expected: str, written: str | None) -> tuple[Fault, ...]:
    if written is None:
        return (no_file_fault(DRAWING, expected),)
    if fault := whitespace_fault("the drawing", expected, written):
        return (fault,)
    wanted, found = _sections(expected), _sections(written)
    if len(wanted) != len(found):
        advice = "The drawing has four comment lines, even over a section that is empty."
        return (Fault("drawing: its sections", expected, written, advice),)
    return tuple(
        whitespace_fault("the drawing", want, section) or Fault(f"drawing: {name}", want, section)
        for name, want, section in zip(_SECTIONS, wanted, found)
        if want != section
    )


def _sections(drawing: str) -> list[str]:
    return re.split(r"(?m)^(?=%|\\end\{tikzpicture\})", drawing)
