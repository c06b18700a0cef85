"""`MazeError`, and the message for each way in which an input can be invalid."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

    from ._types import Fault


class MazeError(Exception):
    """The error that is raised when an input does not hold a valid maze.

    For `Maze`, `str(error)` is one of the two sentences that the assignment requires: "Incorrect
    input." or "Input does not represent a maze." The errors of `maze.layers` are `MazeError`s too,
    and some of them have other sentences.
    """

    __module__ = "maze"
    reason = ""
    """An explanation of what is wrong with the input, and where."""


REFUSALS = MazeError, OSError, ValueError, MemoryError
"""The exceptions that reading one bad file can raise."""

_INCORRECT = {
    "too large": "the input has more than {:,} bytes",
    "not UTF-8": "line {}: byte {:#04x} is not UTF-8; save the file as UTF-8 text",
    "character": "line {}: {} is not one of the digits 0 to 3",
    "unequal rows": "line {}: {}, but line {} has {}",
    "too narrow": "line {}: 1 digit, but a row needs at least 2",
    "too wide": "line {}: {:,} digits, but a row may have at most {:,}",
    "too tall": "line {}: more than {:,} rows of digits",
    "too short": "{} of digits, but a maze needs at least 2",
}
_NOT_A_MAZE = {
    "link off the right": "line {}: the last digit joins its point to the right, off the grid",
    "link off the bottom": "line {}: digit {} joins its point downwards, off the grid",
}


def refuse(fault: Fault) -> NoReturn:
    """Raise the exception for a problem that the core found in an input."""
    if fault[0] == "no memory":
        raise MemoryError(f"the analysis needs {fault[1][0]:,} bytes of memory")
    # The course's checker matches the `raise` line in the traceback, single quotes and all.
    # fmt: off
    try:
        if fault[0] in _INCORRECT:
            raise MazeError('Incorrect input.')
        raise MazeError('Input does not represent a maze.')
    except MazeError as error:
        error.reason = _reason(fault)
        raise
    # fmt: on


def _reason(fault: Fault) -> str:
    kind, numbers = fault
    words: list[object] = [*numbers]
    if kind == "character":
        words[1] = _character(chr(numbers[1]))
    elif kind == "unequal rows":
        words[1] = _plural(numbers[1], "digit")
    elif kind == "too short":
        words[0] = _plural(numbers[0], "row")
    return (_INCORRECT | _NOT_A_MAZE)[kind].format(*words)


def _plural(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _character(character: str) -> str:
    if character.isascii():
        return repr(character)
    import unicodedata

    return f"U+{ord(character):04X} {unicodedata.name(character, '')}".rstrip()
