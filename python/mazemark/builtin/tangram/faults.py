"""Names for the mistakes in a tangram submission.

The students' self-check kit includes this file, so it must not contain any part of a solution.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from ...assignment import Fault, FaultNames, Observation, Test, no_file_fault

DRAWING = "drawing_0.tex"


class TangramFaults(FaultNames):
    def name_faults(
        self, test: Test, observation: Observation, faults: Sequence[Fault]
    ) -> Iterable[Fault]:
        if (right := test.answer.files.get(DRAWING)) is None:
            return (fault if fault.flag else replace(fault, what=test.group) for fault in faults)
        if (written := observation.files.get(DRAWING)) is None:
            return [no_file_fault(DRAWING, right)]
        return [Fault(f"drawing: {test.group}", *spaced_alike(right, written))]


def spaced_alike(expected: str, written: str) -> tuple[str, str]:
    """Return both drawings, reformatted so that whitespace alone makes no line differ.

    Whitespace costs no marks. Indents and blank lines are removed, and each correct line in
    `written` gets the spacing and line breaks that it has in `expected`.
    """
    right_lines = {_packed(line): line for line in _bare_lines(expected)}
    longest_first = sorted(right_lines, key=len, reverse=True)
    any_right_line = "|".join(r"\s*".join(map(re.escape, line)) for line in longest_first)
    respaced = re.sub(
        any_right_line, lambda found: f"\n{right_lines[_packed(found[0])]}\n", written
    )
    return "\n".join(_bare_lines(expected)), "\n".join(_bare_lines(respaced))


def _bare_lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


def _packed(text: str) -> str:
    return "".join(text.split())
