"""What each assignment asks, what the right answers are, and how an answer is judged."""

from ._setting.assignment import Assignment
from ._setting.scheme import Scheme


def assignment_for(scheme: Scheme) -> Assignment:
    from .assignments.mazes import Mazes
    from .assignments.tangrams import Tangrams

    return Mazes(scheme) if scheme.assignment == "maze" else Tangrams(scheme)
