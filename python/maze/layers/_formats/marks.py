"""The ends of a path, as letters mark them in text."""

from typing import NamedTuple

import numpy as np

from .._squares import GOAL, Squares, mark_gates


class Marked(NamedTuple):
    squares: Squares
    start: tuple[int, int] | None = None
    """The goal from which a path sets out."""


def with_ends(squares: Squares, starts: list[tuple[int, int]]) -> Marked:
    """With fewer than two goals, the gates become goals too. Of several starts none is chosen."""
    if np.count_nonzero(squares == GOAL) < 2:
        mark_gates(squares)
    return Marked(squares, starts[0] if len(starts) == 1 else None)
