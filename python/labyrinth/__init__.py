"""The 2024 edition of the maze assignment, which has the same input and counts as `maze`."""

from __future__ import annotations

import os

from maze import Maze, MazeError

__all__ = ["Labyrinth", "LabyrinthError"]


class LabyrinthError(Exception):
    """The error that is raised when a file does not hold a valid labyrinth.

    `str(error)` is one of the two sentences that the assignment requires: "Incorrect input." or
    "Input does not represent a labyrinth."
    """

    reason = ""
    """An explanation of what is wrong with the input, and on which line."""


class Labyrinth:
    """A labyrinth that is read from a file of the digits 0 to 3.

    The file has the same format as for `maze.Maze`. The constructor prints nothing.

    Args:
        filename: The file to read.

    Raises:
        LabyrinthError: The file does not hold a valid labyrinth.
        OSError: The file cannot be read.
    """

    def __init__(self, filename: str | os.PathLike[str]) -> None:
        try:
            self._maze = Maze(filename, quiet=True)
        except MazeError as fault:
            error = LabyrinthError(_reworded(str(fault)))
            error.reason = _reworded(fault.reason)
            raise error from None

    def display_features(self) -> None:
        """Print the six-line report on the labyrinth's gates, walls, areas and paths."""
        print(_reworded(self._maze.report), end="")


def _reworded(text: str) -> str:
    return text.replace("maze", "labyrinth")
