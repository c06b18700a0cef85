"""A figure as lines, discs, polygons and text. Lengths are in cells."""

import textwrap
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from .figure import Figure, Line, Spot, Thing

# Okabe and Ito's colours, which colour-blind readers can tell apart, and a tint of each.
_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00")
_TINTS = ("#80b0d9", "#f5d077", "#7fd1b4", "#e8b5d2", "#b5e0f7", "#eda06b")
_INK, _GREY, _ALARM, PAPER = "#1b2028", "#7d8694", "#c4161c", "#ffffff"

_MARGIN = 1.1
_WALL, _COUNTED_WALL, _RIBBON, _THIN = 0.1, 0.18, 0.68, 0.05
_PILLAR, _RING, _CROSS, _DIAMOND = 0.09, 0.38, 0.15, 0.27
_LARGEST_FONT, _WIDEST_NUMBER = 0.48, 0.64
_LETTER = 0.6  # the width of a digit, and more than that of most letters, in a font of size 1
_CAPTION_PIXELS, _NARROWEST_CAPTION_PIXELS = 14, 400


class Canvas(Protocol):
    def lines(self, lines: Sequence[Line], colour: str, width: float) -> None:
        """Draw lines with square ends, which extend half the width beyond each end point."""

    def discs(self, centres: Sequence[Spot], colour: str, radius: float) -> None: ...
    def polygons(self, polygons: Sequence[Sequence[Spot]], colour: str) -> None: ...
    def text(self, text: str, centre: Spot, colour: str, size: float, *, bold: bool) -> None: ...


class CaptionLine(NamedTuple):
    text: str
    centre: Spot
    is_bold: bool


class Page:
    """The size and position of a figure, and of the caption below it if there is one."""

    def __init__(self, figure: Figure, *, captioned: bool) -> None:
        maze = figure.maze
        self.pixels_a_cell = max(28, min(48, 640 // max(maze.width, maze.height)))
        self.width, self.height = (side - 1 + 2 * _MARGIN for side in (maze.width, maze.height))
        self.left = self.top = -_MARGIN
        self.caption: list[CaptionLine] = []
        self.font_size = max(_CAPTION_PIXELS / self.pixels_a_cell, self.width / 60)
        if captioned:
            self.width = max(self.width, _NARROWEST_CAPTION_PIXELS / self.pixels_a_cell)
            self.left = (maze.width - 1 - self.width) / 2
            answer, rule = figure.caption
            self.height += self.font_size / 2
            self._add(answer, is_bold=True)
            self._add(rule, is_bold=False)
            self.height += self.font_size

    def _add(self, sentence: str, *, is_bold: bool) -> None:
        letters = int(self.width / (self.font_size * _LETTER)) - 2
        for text in textwrap.wrap(sentence, letters, break_on_hyphens=False):
            centre = self.left + self.width / 2, self.top + self.height + 0.7 * self.font_size
            self.caption.append(CaptionLine(text, centre, is_bold))
            self.height += 1.4 * self.font_size


def paint(figure: Figure, page: Page, canvas: Canvas) -> None:
    if figure.count != "walls":
        canvas.lines(figure.maze.wall_runs, _INK, _WALL)
    canvas.discs(figure.maze.pillars, _INK, _PILLAR)
    canvas.lines([arm for cell in figure.dead_cells for arm in _cross(cell)], _GREY, _THIN)
    canvas.lines(figure.spoilt_routes, _ALARM, _THIN)
    canvas.polygons(list(map(_diamond, figure.junctions)), _ALARM)

    for number, thing in enumerate(figure.things, 1):
        spot = thing.spots[0]
        if figure.count == "gates":
            canvas.polygons(list(map(_arrow, thing.lines)), _COLOURS[thing.colour])
            _ring(thing, canvas)
        elif figure.count == "walls":
            canvas.lines(thing.lines, _COLOURS[thing.colour], _COUNTED_WALL)
            _ring(thing, canvas)
        else:
            # The ribbon is narrower than a cell, so white separates neighbours even without colour.
            canvas.lines(thing.lines or [(spot, spot)], _TINTS[thing.colour], _RIBBON)
        canvas.text(str(number), spot, _INK, font_size_of(number), bold=True)

    for line in page.caption:
        canvas.text(line.text, line.centre, _INK, page.font_size, bold=line.is_bold)


def font_size_of(number: int) -> float:
    return min(_LARGEST_FONT, _WIDEST_NUMBER / (_LETTER * len(str(number))))


def _ring(thing: Thing, canvas: Canvas) -> None:
    canvas.discs(thing.spots[:1], _COLOURS[thing.colour], _RING + _THIN)
    canvas.discs(thing.spots[:1], PAPER, _RING)


def _cross(centre: Spot) -> list[Line]:
    x, y = centre
    return [((x - _CROSS, y - rise), (x + _CROSS, y + rise)) for rise in (_CROSS, -_CROSS)]


def _diamond(centre: Spot) -> list[Spot]:
    x, y = centre
    return [(x - _DIAMOND, y), (x, y - _DIAMOND), (x + _DIAMOND, y), (x, y + _DIAMOND)]


def _arrow(way_in: Line) -> list[Spot]:
    """Return a triangle that points from a gate's number through the gate."""
    (x, y), (inner_x, inner_y) = way_in
    dx, dy = inner_x - x, inner_y - y
    corners = (0.3, 0.3), (0.78, 0), (0.3, -0.3)
    return [(x + on * dx + aside * dy, y + on * dy + aside * dx) for on, aside in corners]
