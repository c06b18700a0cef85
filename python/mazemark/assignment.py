"""What an assignment is, and loading one by name or by path.

The built-in assignments use nothing else of the grader.
"""

import os

from ._errors import GraderError
from ._model import Fault, Test, Verdict
from ._running.model import Command, Observation, Trial
from ._setting.answers import Answer, KitAnswer
from ._setting.assignment import Assignment
from ._setting.explanation import Explanation
from ._setting.faults import debugging_fault, no_file_fault, whitespace_fault
from ._setting.folder import read_definition
from ._setting.folder_assignment import FolderAssignment
from ._setting.loading import assignment_for
from ._setting.scheme import BuiltInScheme, parse_scheme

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
