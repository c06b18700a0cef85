"""The course's format. Point (x, y) is square (2y, 2x), and a link lies between two points."""

from __future__ import annotations

from typing import TYPE_CHECKING, BinaryIO

import numpy as np

from ..._backend import core
from ..._errors import refuse
from ..._input import ANY_SIZE_LIMITS
from .._squares import LARGEST_SIDE, WALL, Squares, empty_squares, mark_gates
from .._text import spelled, text_of
from .cells import thin_walls

if TYPE_CHECKING:
    from ..._core import Analysis

_MOST_POINTS = (LARGEST_SIDE + 1) // 2
_MOST_BYTES = ANY_SIZE_LIMITS[2]


def read(file: BinaryIO) -> Squares:
    analysis = core.analyse(file.read(_MOST_BYTES + 1), (_MOST_POINTS, _MOST_POINTS, _MOST_BYTES))
    if isinstance(analysis, tuple):
        refuse(analysis)
    return squares_of(analysis)


def squares_of(analysis: Analysis) -> Squares:
    squares = empty_squares(2 * analysis.height - 1, 2 * analysis.width - 1)
    digits = np.frombuffer(analysis.digits, np.uint8).reshape(analysis.height, analysis.width)
    squares[::2, ::2] = WALL
    squares[::2, 1::2] = digits[:, :-1] & 1
    squares[1::2, ::2] = digits[:-1] >> 1
    mark_gates(squares)
    return squares


def write(squares: Squares) -> bytes:
    walls = np.pad(thin_walls(squares), (0, 1))
    return text_of(spelled(walls[::2, 1::2] + 2 * walls[1::2, ::2], "0123")).encode()
