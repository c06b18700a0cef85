"""The grader's errors and warnings."""

from collections.abc import Callable

Warn = Callable[[str], object]


class GraderError(Exception):
    """A fault of the grader, its machine or what it was given. Never a fault of a submission."""

    __module__ = "mazemark"


class ChoiceError(GraderError):
    """The marker must choose. Its text has a line for each choice, and is safe to print."""
