"""The drawing in box characters and ANSI colours."""

from __future__ import annotations

from collections import Counter
from itertools import groupby
from typing import TYPE_CHECKING

import click

from . import style

if TYPE_CHECKING:
    from .._core import Analysis
    from .._types import Place

_LARGEST_SIDE = 1_000
_ACROSS, _DOWN = 4, 2  # characters per cell
_LEFT, _UP, _RIGHT, _BELOW = 1, 2, 4, 8
# The index is the sum of the directions in which a line leaves the character.
BOX_LINES = " ╴╵┘╶─└┴╷┐│┤┌┬├┼"
_PATH = " ╌╎╯╌╌╰ ╎╮╎ ╭"


def terminal(analysis: Analysis) -> str:
    style.check_size(analysis, _LARGEST_SIDE, "a terminal")
    width, height = analysis.width, analysis.height
    canvas = [[(" ", "")] * (_ACROSS * width + 1) for _ in range(_DOWN * height + 1)]

    def put(column: int, row: int, symbol: str, colour: str) -> None:
        canvas[row + _DOWN // 2][column + _ACROSS // 2] = symbol, colour

    walls = _on_screen(analysis.coordinates("wall runs"), 0)
    for place, directions in line_directions(walls).items():
        put(*place, BOX_LINES[directions], "blue")
    for place in _on_screen(analysis.coordinates("pillars"), 0):
        put(*place, "●", "green")
    for place in _on_screen(analysis.coordinates("dead cells"), 0.5):
        put(*place, "×", "red")
    paths = _on_screen(analysis.coordinates("path runs"), 0.5)
    for place, directions in line_directions(paths).items():
        put(*place, _PATH[directions], "yellow")
    return "\n".join(map(coloured_row, canvas)).strip("\n") + "\n"


def _on_screen(coordinates: list[int], offset: float) -> list[Place]:
    places = zip(coordinates[::2], coordinates[1::2], strict=True)
    return [(int((x + offset) * _ACROSS), int((y + offset) * _DOWN)) for x, y in places]


def line_directions(ends: list[Place]) -> Counter[Place]:
    """Return the directions in which the runs with these ends leave each character position."""
    directions: Counter[Place] = Counter()
    for (left, top), (right, bottom) in zip(ends[::2], ends[1::2], strict=True):
        for column in range(left, right):
            directions[column, top] += _RIGHT
            directions[column + 1, top] += _LEFT
        for row in range(top, bottom):
            directions[left, row] += _BELOW
            directions[left, row + 1] += _UP
    return directions


def coloured_row(row: list[tuple[str, str]]) -> str:
    spans = []
    for colour, characters in groupby(row, key=lambda character: character[1]):
        text = "".join(symbol for symbol, _ in characters)
        spans.append(click.style(text, fg=colour) if colour else text)
    return "".join(spans).rstrip()
