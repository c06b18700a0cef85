"""A figure as SVG. It has no id and no style sheet, so that a page can hold several."""

from collections.abc import Sequence
from html import escape

from .figure import Figure, Line, Spot
from .painting import PAPER, Page, font_size_of, paint

_SMALLEST_FONT_PIXELS = 7  # a narrow screen scrolls, since smaller numbers cannot be read


def svg(figure: Figure, *, captioned: bool) -> str:
    page, canvas = Page(figure, captioned=captioned), _Canvas()
    paint(figure, page, canvas)
    left, top, width, height = map(_short, (page.left, page.top, page.width, page.height))
    narrowest = page.width * _SMALLEST_FONT_PIXELS / font_size_of(len(figure.things))
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{left} {top} {width} {height}"'
        f' width="{page.width * page.pixels_a_cell:.0f}"'
        f' height="{page.height * page.pixels_a_cell:.0f}"'
        f' style="min-width:{narrowest:.0f}px"'
        ' stroke-linecap="square" font-family="Helvetica,Arial,sans-serif" text-anchor="middle"'
        ' text-rendering="geometricPrecision">\n'
        f'<rect x="{left}" y="{top}" width="{width}" height="{height}" fill="{PAPER}"/>\n'
        f"{''.join(canvas.elements)}</svg>\n"
    )


class _Canvas:
    def __init__(self) -> None:
        self.elements: list[str] = []

    def lines(self, lines: Sequence[Line], colour: str, width: float) -> None:
        if steps := "".join(f"M{_pair(start)} {_pair(end)}" for start, end in lines):
            self.elements.append(f'<path d="{steps}" stroke="{colour}" stroke-width="{width}"/>\n')

    def discs(self, centres: Sequence[Spot], colour: str, radius: float) -> None:
        self.elements += (
            f'<circle cx="{x}" cy="{y}" r="{_short(radius)}" fill="{colour}"/>\n'
            for x, y in centres
        )

    def polygons(self, polygons: Sequence[Sequence[Spot]], colour: str) -> None:
        if steps := "".join(f"M{' '.join(map(_pair, corners))}z" for corners in polygons):
            self.elements.append(f'<path d="{steps}" fill="{colour}"/>\n')

    def text(self, text: str, centre: Spot, colour: str, size: float, *, bold: bool) -> None:
        # The text is set large and scaled down, since renderers round font sizes below 1 badly.
        weight = ' font-weight="bold"' if bold else ""
        self.elements.append(
            f'<text transform="translate({_pair(centre)})scale({size / 20:.3g})" y="7"'
            f' font-size="20"{weight} fill="{colour}">{escape(text)}</text>\n'
        )


def _pair(spot: Spot) -> str:
    return " ".join(map(_short, spot))


def _short(length: float) -> str:
    return f"{round(length, 2):g}"
