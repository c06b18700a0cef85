"""A figure in box characters and ANSI colours."""

import textwrap
from collections.abc import Sequence

from ..._types import Place
from ..terminal import BOX_LINES, coloured_row, line_directions
from .figure import Figure, Line, Spot

_COLOURS = ("blue", "yellow", "green", "magenta", "cyan", "red")
# These are indexed like `BOX_LINES`. Walls, paths and spoilt routes differ even without colour.
_DOUBLE_LINES = " ═║╝══╚╩║╗║╣╔╦╠╬"
_DOTS = "·" * 16
_ARROWS = {(0, 1): "↓", (-1, 0): "←", (0, -1): "↑", (1, 0): "→"}
_CAPTION_WIDTH = 72


def terminal(figure: Figure, *, captioned: bool) -> str:
    screen = _Screen(figure)
    screen.lines(figure.maze.wall_runs, BOX_LINES, "")
    screen.lines(figure.spoilt_routes, _DOTS, "red")
    for spots, symbol, colour in (
        (figure.maze.pillars, "●", ""),
        (figure.dead_cells, "×", ""),
        (figure.junctions, "◆", "red"),
    ):
        for spot in spots:
            screen.write(spot, symbol, colour)

    for number, thing in enumerate(figure.things, 1):
        colour, numbered = _COLOURS[thing.colour], thing.spots[:1]
        if figure.count == "gates":
            (x, y), (inner_x, inner_y) = thing.lines[0]
            arrow = _ARROWS[round(inner_x - x), round(inner_y - y)]
            screen.write(((x + inner_x) / 2, (y + inner_y) / 2), arrow, colour)
        elif figure.count == "walls":
            screen.lines(thing.lines, BOX_LINES, colour)
        elif figure.count == "paths":
            screen.lines(thing.lines, _DOUBLE_LINES, colour)
        else:
            numbered = thing.spots  # in place of a fill, which would need colour
        for spot in numbered:
            screen.write(spot, str(number), colour)

    parts = [screen.text()]
    if captioned:
        answer, rule = figure.caption
        parts += "", answer, textwrap.fill(rule, _CAPTION_WIDTH, break_on_hyphens=False)
    return "\n".join(parts) + "\n"


class _Screen:
    def __init__(self, figure: Figure) -> None:
        digits = len(str(len(figure.things)))
        # A cell is an even number of characters wide, with room for the longest number and a wall.
        self._across = max(4, digits // 2 * 2 + 2)
        columns, rows = self._across * (figure.maze.width + 1), 2 * figure.maze.height + 1
        self._rows = [[(" ", "")] * columns for _ in range(rows)]

    def _place(self, spot: Spot) -> Place:
        x, y = spot
        return int((x + 1) * self._across) - 1, int(2 * y) + 1

    def write(self, centre: Spot, text: str, colour: str) -> None:
        middle, row = self._place(centre)
        for column, symbol in enumerate(text, middle - len(text) // 2):
            self._rows[row][column] = symbol, colour

    def lines(self, lines: Sequence[Line], symbols: str, colour: str) -> None:
        ends = [self._place(end) for line in lines for end in line]
        for (column, row), directions in line_directions(ends).items():
            self._rows[row][column] = symbols[directions], colour

    def text(self) -> str:
        return "\n".join(map(coloured_row, self._rows)).strip("\n")
