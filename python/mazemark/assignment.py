"""What an assignment is, and loading one. The built-in ones use nothing else of the grader."""

from importlib import import_module

from ._errors import GraderError
from ._model import Fault, Test, Verdict
from ._running.model import Command, Observation, Trial
from ._setting.assignment import Assignment
from ._setting.faults import debugging_fault, no_file_fault, whitespace_fault
from ._setting.scheme import Scheme

__all__ = [
    "Assignment",
    "Command",
    "Fault",
    "GraderError",
    "Observation",
    "Test",
    "Trial",
    "Verdict",
    "assignment_for",
    "debugging_fault",
    "no_file_fault",
    "whitespace_fault",
]

_BUILT_IN = {"maze": ("mazes", "Mazes"), "tangram": ("tangrams", "Tangrams")}


def assignment_for(scheme: Scheme) -> Assignment:
    module, name = _BUILT_IN[scheme.assignment]
    kind: type[Assignment] = getattr(import_module(f"mazemark.assignments.{module}"), name)
    return kind(scheme)
