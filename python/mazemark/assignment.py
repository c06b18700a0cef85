"""The classes and functions for writing an assignment's hooks, and for loading an assignment.

Hooks are methods of a subclass of `Assignment` that customise its test cases, answers and feedback.
The built-in assignments use no other part of the grader.
"""

import os

from ._assignment.assignment import Assignment, Explanation, KitAnswer, Solution
from ._assignment.folder import read_definition
from ._assignment.loading import assignment_for
from ._assignment.scheme import Scheme
from ._core.answers import Answer
from ._core.faults import debugging_fault, no_file_fault, whitespace_fault
from ._core.judging import FaultNames
from ._core.runs import Command, Observation, Trial
from ._core.verdicts import Fault, Test, Verdict
from ._util.errors import GraderError

__all__ = [
    "Answer",
    "Assignment",
    "BuiltInScheme",
    "Command",
    "Explanation",
    "Fault",
    "FaultNames",
    "FolderAssignment",
    "GraderError",
    "KitAnswer",
    "Observation",
    "Scheme",
    "Solution",
    "Test",
    "Trial",
    "Verdict",
    "debugging_fault",
    "load",
    "no_file_fault",
    "whitespace_fault",
]

# Gradebooks have stored hooks that import these names.
FolderAssignment = Assignment
"""Another name for `Assignment`."""
BuiltInScheme = Scheme
"""Another name for `Scheme`."""


def load(
    scheme: str | os.PathLike[str], *, module: str | None = None, sandbox: bool = True
) -> Assignment:
    """Load an assignment, so that you can inspect its tests or try out its hooks.

    The assignment's hooks are run in this process, with your permissions.

    Args:
        scheme: Anything that `mazemark grade --scheme` accepts: a file of tests, an assignment's
            folder or scheme file, a transcript, or one of "maze", "labyrinth" and "tangram".
        module: The module that students hand in, if `scheme` is a file of tests or a transcript.
        sandbox: If false, run the model solution outside the sandbox.

    Raises:
        GraderError: The assignment cannot be found, or is invalid.
    """
    return assignment_for(read_definition(scheme, module).scheme, confined=sandbox)
