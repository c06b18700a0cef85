"""Marks: the letters that show the ends of a path in a text format."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._signs import MARKS
from .._squares import GOAL, Squares, mark_gates

_SPACE = ord(" ")


class Marked(NamedTuple):
    squares: Squares
    start: tuple[int, int] | None = None
    """The goal at which a path starts."""
    caveat: str = ""
    """A hint to add to the error, if a command fails on this grid."""


def with_ends(squares: Squares, starts: list[tuple[int, int]]) -> Marked:
    """Make the gates goals if there are fewer than two. Keep the start if it is unique."""
    if np.count_nonzero(squares == GOAL) < 2:
        mark_gates(squares)
    return Marked(squares, starts[0] if len(starts) == 1 else None)


def with_marks_moved_in(signs: NDArray[np.uint32]) -> NDArray[np.uint32]:
    """Move each mark that is just outside a gate into it, so no path goes round the outside."""
    for _ in range(4):
        if len(signs) > 2:
            is_filled, is_open_below = signs[0] != _SPACE, signs[1] == _SPACE
            has_only_marks = set(map(chr, signs[0, is_filled])) <= set(MARKS)
            has_a_wall_below = 2 * np.count_nonzero(is_open_below) < len(is_open_below)
            if has_only_marks and has_a_wall_below and is_open_below[is_filled].all():
                signs = np.vstack([np.where(is_filled, signs[0], signs[1]), signs[2:]])
        signs = np.rot90(signs)
    return signs
