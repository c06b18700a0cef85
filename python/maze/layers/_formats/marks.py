"""The ends of a path, as letters mark them in text."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..._signs import MARKS
from .._squares import GOAL, Squares, mark_gates

_SPACE = ord(" ")


class Marked(NamedTuple):
    squares: Squares
    start: tuple[int, int] | None = None
    """The goal from which a path sets out."""
    caveat: str = ""
    """What may explain an error, should the grid prove unfit."""


def with_ends(squares: Squares, starts: list[tuple[int, int]]) -> Marked:
    """With fewer than two goals, the gates become goals too. Of several starts none is chosen."""
    if np.count_nonzero(squares == GOAL) < 2:
        mark_gates(squares)
    return Marked(squares, starts[0] if len(starts) == 1 else None)


def with_marks_moved_in(signs: NDArray[np.uint32]) -> NDArray[np.uint32]:
    """A mark that stands outside a gate goes into it, or a path could go round the outside."""
    for _ in range(4):
        if len(signs) > 2:
            is_filled, is_open_below = signs[0] != _SPACE, signs[1] == _SPACE
            has_only_marks = set(map(chr, signs[0, is_filled])) <= set(MARKS)
            has_a_wall_below = 2 * np.count_nonzero(is_open_below) < len(is_open_below)
            if has_only_marks and has_a_wall_below and is_open_below[is_filled].all():
                signs = np.vstack([np.where(is_filled, signs[0], signs[1]), signs[2:]])
        signs = np.rot90(signs)
    return signs
