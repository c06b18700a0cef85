"""What an assignment's hooks are written against, and loading an assignment.

The built-in assignments use nothing else of the grader.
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
FolderAssignment, BuiltInScheme = Assignment, Scheme


def load(
    scheme: str | os.PathLike[str], *, module: str | None = None, sandbox: bool = True
) -> Assignment:
    """Return the assignment of anything that `--scheme` takes."""
    return assignment_for(read_definition(scheme, module).scheme, confined=sandbox)
