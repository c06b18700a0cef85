"""The `.map` files of the MovingAI path-finding benchmarks."""

import re
from typing import TextIO

import numpy as np

from ..._errors import MazeError
from .._errors import InvalidSizeError, LongLineError, refusal
from .._squares import EMPTY, WALL, Squares, empty_squares, low_byte
from .._text import WHITESPACE, Lines, code_points, quoted, spelled, text_of

_HEADER = {
    "type octile": r"type\s+\S+",
    "height N": r"height\s+0*([1-9][0-9]{0,29})",
    "width N": r"width\s+0*([1-9][0-9]{0,29})",
    "map": "map",
}
_FLAGS = np.array([EMPTY if chr(code) in ".GS" else WALL for code in range(128)], np.uint32)


def read(file: TextIO) -> Squares:
    lines = Lines(file)
    rows, cols = _size(lines)
    squares = empty_squares(rows, cols)
    for number, row in enumerate(squares):
        if (line := _next(lines)) is None:
            raise refusal(f"the input ends after {number:,} of the {rows:,} rows in its header")
        if len(line) != cols:
            reason = f"{lines.where}its width is {len(line):,}, but the header gives {cols:,}"
            raise refusal(reason, LongLineError if len(line) > cols else MazeError)
        row[:] = _FLAGS.take(code_points(line), mode="clip")
    if _next(lines) is not None:
        raise refusal(f"{lines.where}too many rows; the header gives {rows:,}")
    return squares


def _next(lines: Lines) -> str | None:
    line = lines.next_filled()
    return line and line.lstrip(WHITESPACE)


def _size(lines: Lines) -> list[int]:
    size: list[int] = []
    for example, pattern in _HEADER.items():
        if (line := _next(lines)) is None:
            raise refusal(
                f"the input ends where the line '{example}' is expected", InvalidSizeError
            )
        if not (found := re.fullmatch(pattern, line, re.IGNORECASE)):
            raise refusal(
                f"{lines.where}expected '{example}', found {quoted(line)}", InvalidSizeError
            )
        size += map(int, found.groups())
    return size


def write(squares: Squares) -> bytes:
    if not squares.size:
        raise refusal("a map needs at least one square", InvalidSizeError)
    header = "type octile\nheight {}\nwidth {}\nmap\n".format(*squares.shape)
    return (header + text_of(spelled(low_byte(squares, WALL), ".@"))).encode()
