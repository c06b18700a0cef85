"""A figure as PNG."""

from collections.abc import Sequence
from functools import cache
from io import BytesIO

from PIL import Image, ImageDraw, ImageFont

from ..png import CANVAS, OVERSAMPLING
from .figure import Figure, Line, Spot
from .painting import PAPER, Page, paint

_DENSITY = 2  # pixels per SVG pixel, as on a high-resolution screen
_font = cache(ImageFont.load_default)


def png(figure: Figure) -> bytes:
    page = Page(figure, captioned=True)
    canvas = _Canvas(page)
    paint(figure, page, canvas)
    content = BytesIO()
    canvas.image.reduce(OVERSAMPLING).save(content, "png")
    return content.getvalue()


class _Canvas:
    def __init__(self, page: Page) -> None:
        wanted = page.pixels_a_cell * _DENSITY * OVERSAMPLING
        self._scale = min(wanted, int(CANVAS / max(page.width, page.height)))
        self._page = page
        size = round(page.width * self._scale), round(page.height * self._scale)
        self.image = Image.new("RGB", size, PAPER)
        self._draw = ImageDraw.Draw(self.image)

    def _pixel(self, spot: Spot) -> Spot:
        x, y = spot
        return (x - self._page.left) * self._scale, (y - self._page.top) * self._scale

    def lines(self, lines: Sequence[Line], colour: str, width: float) -> None:
        half = width * self._scale / 2
        for line in lines:
            (left, top), (right, bottom) = map(self._pixel, line)
            if left == right or top == bottom:  # Pillow's lines have no square ends
                self._draw.rectangle((left - half, top - half, right + half, bottom + half), colour)
            else:
                self._draw.line((left, top, right, bottom), colour, round(2 * half))

    def discs(self, centres: Sequence[Spot], colour: str, radius: float) -> None:
        for centre in centres:
            self._draw.circle(self._pixel(centre), radius * self._scale, colour)

    def polygons(self, polygons: Sequence[Sequence[Spot]], colour: str) -> None:
        for corners in polygons:
            self._draw.polygon(list(map(self._pixel, corners)), colour)

    def text(self, text: str, centre: Spot, colour: str, size: float, *, bold: bool) -> None:
        pixels = round(size * self._scale)
        x, y = self._pixel(centre)
        outline = round(pixels / 45) if bold else 0  # Pillow's own font has one weight
        baseline = x, y + 0.35 * pixels
        self._draw.text(baseline, text, colour, _font(pixels), anchor="ms", stroke_width=outline)
