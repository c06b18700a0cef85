"""The 2024 edition of the maze assignment: the same input and counts, under other names."""

from __future__ import annotations

import os

from maze import Maze, MazeError

__all__ = ["Labyrinth", "LabyrinthError"]


class LabyrinthError(Exception):
    """The input is refused. `str()` gives the course's sentence; `reason` says what and where."""

    reason = ""


class Labyrinth:
    """A labyrinth, read from a file of the digits 0 to 3. The constructor prints nothing."""

    def __init__(self, filename: str | os.PathLike[str]) -> None:
        try:
            self._maze = Maze(filename, quiet=True)
        except MazeError as fault:
            error = LabyrinthError(_reworded(str(fault)))
            error.reason = _reworded(fault.reason)
            raise error from None

    def display_features(self) -> None:
        """Prints the six lines of the report."""
        print(_reworded(self._maze.report), end="")


def _reworded(text: str) -> str:
    return text.replace("maze", "labyrinth")
