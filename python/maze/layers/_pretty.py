"""The symbols, and the built-in print styles."""

from collections.abc import Callable, Mapping
from types import MappingProxyType

import numpy as np
from numpy.typing import NDArray

from .._drawing.terminal import BOX_LINES
from .._types import Style
from ._places import DIRECTIONS
from ._squares import EMPTY, GOAL, SOLUTION, VISITED, WALL, Squares, low_byte
from ._text import spelled, text_of

Symbols = Mapping[int, tuple[str, ...]]
"""A table with a symbol for each type of square and each value of `Grid.neighbors`."""

UNKNOWN = "?"


def _symbols(wall: str, goal: str, solution: str, visited: str) -> Symbols:
    by_type = {EMPTY: " ", WALL: wall, GOAL: goal, SOLUTION: solution, VISITED: visited}
    return MappingProxyType({kind: tuple(s.ljust(16, s[0])) for kind, s in by_type.items()})


SYMBOLS_UTF8 = _symbols("·" + BOX_LINES[1:], "◆", "●╸╹┛╺━┗┻╻┓┃┫┏┳┣╋", "░")
"""The read-only symbols of the "utf8" style, indexed as `[cell_type][neighbors]`."""
SYMBOLS_ASCII = _symbols("+-|+--++|+|+++++", "@", "*", ".")
"""The read-only symbols of the "ascii" style, indexed as `[cell_type][neighbors]`."""

_UNKNOWN_TYPE = 15  # not a single bit, so it is free to represent all the higher flags


def _types(squares: Squares) -> NDArray[np.uint8]:
    types = low_byte(squares, WALL | GOAL | SOLUTION | VISITED)
    types &= -types
    types[(types == EMPTY) & (squares != EMPTY)] = _UNKNOWN_TYPE
    return types


def _characters(squares: Squares, symbols: Symbols) -> NDArray[np.uint16]:
    """Return `symbols[cell_type][neighbors]` for every square at once."""
    rows, cols = squares.shape
    types, padded = _types(squares), np.pad(squares.astype(np.uint8), 1)
    keys = types << 4
    for bit, (down, right) in enumerate(DIRECTIONS):
        beside = padded[1 + down : 1 + down + rows, 1 + right : 1 + right + cols]
        keys |= (beside & types != 0).view(np.uint8) << bit
    table = [ord(symbol) for kind in range(16) for symbol in symbols.get(kind, UNKNOWN * 16)]
    return np.asarray(np.array(table, np.uint16)[keys])


def _wide_ascii(squares: Squares) -> str:
    """Return the ASCII picture with odd columns three wide. Only walls fill all three."""
    characters = _characters(squares, SYMBOLS_ASCII).astype(np.uint8)
    wide = characters.repeat(1 + 2 * (np.arange(squares.shape[1]) % 2), axis=1)
    is_open = low_byte(squares[:, 1::2], WALL) == 0
    for margin in (wide[:, 1::4], wide[:, 3::4]):
        margin[is_open] = ord(" ")
    return text_of(wide)


def _wide_hash(squares: Squares) -> str:
    symbols = {**SYMBOLS_ASCII, WALL: ("#",)}
    alphabet = "".join(symbols.get(kind, UNKNOWN)[0] for kind in range(16))
    return text_of(spelled(_types(squares), alphabet).repeat(2, axis=1))


STYLES: dict[Style, Callable[[Squares], str]] = {
    "utf8": lambda squares: text_of(_characters(squares, SYMBOLS_UTF8)),
    "ascii": lambda squares: text_of(_characters(squares, SYMBOLS_ASCII).astype(np.uint8)),
    "wide-ascii": _wide_ascii,
    "wide-hash": _wide_hash,
}
