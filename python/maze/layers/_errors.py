"""The errors of `maze.layers`. Each is a `MazeError`, whose `reason` explains the problem."""

from .._errors import MazeError


class DimensionsError(MazeError):
    """The error for two grids, or two layers of a file, whose sizes do not fit together."""

    __module__ = "maze.layers"


class InvalidSizeError(MazeError):
    """The error for a missing or malformed header, or for a size that is out of range."""

    __module__ = "maze.layers"


class LongLineError(MazeError):
    """The error for a line that is longer than its header, or the length limit, allows."""

    __module__ = "maze.layers"


class NoPathError(MazeError):
    """The error for a maze in which walls separate the start from the goal."""

    __module__ = "maze.layers"


class InWallError(MazeError):
    """The error for a start or a goal that is inside a wall."""

    __module__ = "maze.layers"


class TooFewGoalsError(MazeError):
    """The error for a start or a goal that was not given and is not marked in the grid."""

    __module__ = "maze.layers"


_SENTENCES = {
    MazeError: "Incorrect input.",
    DimensionsError: "Dimensions do not match.",
    InvalidSizeError: "Invalid size.",
    LongLineError: "Line too long.",
    NoPathError: "No path.",
    InWallError: "An end is inside a wall.",
    TooFewGoalsError: "Too few goals.",
}


def refusal(reason: str, kind: type[MazeError] = MazeError, sentence: str = "") -> MazeError:
    error = kind(sentence or _SENTENCES[kind])
    error.reason = reason
    error.add_note(reason)  # for the traceback
    return error
