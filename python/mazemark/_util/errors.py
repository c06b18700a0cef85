"""The grader's errors and warnings."""

from collections.abc import Callable

Warn = Callable[[str], object]


class GraderError(Exception):
    """A fault of the grader, its machine or what it was given. Never a fault of a submission."""

    __module__ = "mazemark"


class NoSandboxError(GraderError):
    """The error that code must be confined, on a machine that has no sandbox."""


class ListError(GraderError):
    """An error with a line for each choice or mistake. Its text is safe to print."""
