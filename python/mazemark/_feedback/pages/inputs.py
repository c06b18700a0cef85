"""Show a test's input so that its white space can be seen."""

from typing import NamedTuple

from ..._assignment.assignment import Assignment
from ..._core.verdicts import IMPORT_TEST, Test


class InputLine(NamedTuple):
    before: str
    """This and `after` are the spaces round the text."""
    text: str
    after: str


def is_fed(assignment: Assignment, test: Test) -> bool:
    """Return whether the test gives the code an input, though that may be empty."""
    is_a_case = test.group != IMPORT_TEST.group and not test.rules.suite
    return is_a_case and assignment.command_of(test).feed in ("file", "stdin")


def input_lines(text: str, *, is_code: bool) -> list[InputLine]:
    """Split the input into lines. In code, the spaces round a line need no pointing out."""
    lines = text.expandtabs().removesuffix("\n").split("\n")
    return [InputLine("", line, "") if is_code else _split(line) for line in lines]


def _split(line: str) -> InputLine:
    start, end = len(line) - len(line.lstrip(" ")), len(line.rstrip(" "))
    return InputLine(line[:start], line[start:end], line[max(start, end) :])
