"""What an assignment is, and loading one by name or by path.

The built-in assignments use nothing else of the grader.
"""

import os

from ._assignment.assignment import Assignment
from ._assignment.explanation import Explanation
from ._assignment.folder import read_definition
from ._assignment.folder_assignment import FolderAssignment
from ._assignment.loading import assignment_for
from ._assignment.scheme import BuiltInScheme, parse_scheme
from ._core.comparing import Answer, KitAnswer
from ._core.faults import debugging_fault, no_file_fault, whitespace_fault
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
    "FolderAssignment",
    "GraderError",
    "KitAnswer",
    "Observation",
    "Test",
    "Trial",
    "Verdict",
    "debugging_fault",
    "load",
    "no_file_fault",
    "whitespace_fault",
]


def load(
    scheme: str | os.PathLike[str], *, module: str | None = None, sandbox: bool = True
) -> Assignment:
    """The assignment of anything that `--scheme` takes."""
    text, files, _ = read_definition(scheme, module)
    return assignment_for(parse_scheme(text, files=files), confined=sandbox)
