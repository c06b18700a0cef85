"""The `layers` format of the Go package: for each bit, a line `rows cols` and then the rows."""

import re
from collections.abc import Iterator
from itertools import count
from typing import TextIO

import numpy as np
from numpy.typing import NDArray

from .._errors import DimensionsError, InvalidSizeError, LongLineError, refusal
from .._squares import BITS, Squares, check_size, empty_squares
from .._text import WHITESPACE, Lines, code_points, quoted, spelled, text_of

_HEADER = re.compile(r"\s*([0-9]{1,30})\s+([0-9]{1,30})")
# The table has an entry for each code point up to the last whitespace, and one for all the rest.
_SETS_A_SQUARE = np.ones(ord(max(WHITESPACE)) + 2, np.uint32)
_SETS_A_SQUARE[code_points(WHITESPACE)] = 0


def read_one(file: TextIO) -> Squares:
    return _first_layer(Lines(file))


def read(file: TextIO) -> Squares:
    lines = Lines(file)
    squares = _first_layer(lines)
    for bit in count(1):
        if not (size := _header(lines)):
            break
        if bit == BITS:
            raise refusal(f"{lines.where}layer {BITS + 1}, but a square has {BITS} bits")
        if not squares.size:
            squares = empty_squares(*size)
        if size != squares.shape:
            sizes = "{}×{} squares, but the layers before have {}×{}".format(*size, *squares.shape)
            raise refusal(lines.where + sizes, DimensionsError)
        _add_layer(squares, bit, lines)
    return squares


def _first_layer(lines: Lines) -> Squares:
    if not (size := _header(lines)):
        raise refusal("the input ends where the line 'rows cols' is expected", InvalidSizeError)
    squares = empty_squares(*size)
    _add_layer(squares, 0, lines)
    return squares


def _header(lines: Lines) -> tuple[int, int] | None:
    if (line := lines.next_filled()) is None:
        return None
    if not (header := _HEADER.fullmatch(line)):
        raise refusal(f"{lines.where}expected 'rows cols', found {quoted(line)}", InvalidSizeError)
    rows, cols = map(int, header.groups())
    check_size(rows, cols, lines.where)
    return rows, cols


def _add_layer(squares: Squares, bit: int, lines: Lines) -> None:
    for row in squares:
        if (line := lines.next()) is None:
            return
        if len(line) > len(row):
            reason = (
                f"{lines.where}it reaches column {len(line):,}, but the header gives {len(row):,}"
            )
            raise refusal(reason, LongLineError)
        row[: len(line)] |= _SETS_A_SQUARE.take(code_points(line), mode="clip") << bit


def layer(is_set: NDArray[np.bool]) -> str:
    return "{} {}\n".format(*is_set.shape) + text_of(spelled(is_set, " #"))


def each_layer(squares: Squares) -> Iterator[str]:
    for bit in range(int(squares.max(initial=1)).bit_length()):
        yield layer(squares & (1 << bit) != 0)


def write(squares: Squares) -> bytes:
    return b"".join(text.encode() for text in each_layer(squares))
