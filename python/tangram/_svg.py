"""SVG pictures of polygons on a grid. They contain only numbers, never text from a file."""

from math import floor

from ._geometry import ORIGIN, Box, Point, Polygon, grid_around
from ._pieces import Piece, in_reading_order, outline_of, shape_of
from ._surd import HALF, TWO, Surd

_CELL = 20  # pixels per half centimetre
_MARGIN = 4
_MAX_PIXELS = 800  # a larger picture is scaled down
_MAX_RULES = 400  # more grid lines than this would be a grey blur
_FILLS = {
    "TangGrandTri": "#56b4e9",
    "TangMoyTri": "#e69f00",
    "TangCar": "#f0e442",
    "TangPara": "#cc79a7",
    "TangPetTri": "#2fbf94",
}
_OTHER_FILL = "#9aa5b1"


def pieces_svg(pieces: list[Piece]) -> str:
    return svg([piece.vertices for piece in in_reading_order(pieces)])


def outline_svg(pieces: list[Piece]) -> str:
    return svg([outline_of(pieces)])


def svg(polygons: list[Polygon], grid: Box | None = None) -> str:
    """Return the polygons as SVG, coloured by shape, on `grid` or else on the usual grid."""
    view = grid_around(polygons)
    grid = grid or view
    xs, ys = zip(*view, *grid, strict=True)
    left, right, bottom, top = min(xs), max(xs), min(ys), max(ys)

    def pixels(point: Point) -> tuple[float, float]:
        return _pixels(point[0] - left), _pixels(top - point[1])

    def pair(point: Point) -> str:
        return "{:g},{:g}".format(*pixels(point))

    width, height = (size + 2 * _MARGIN for size in pixels((right, bottom)))
    zoom = min(1, _MAX_PIXELS / max(width, height))
    rules = "".join(f"M{pair(p)}L{pair(q)}" for p, q in _rules(grid))
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width * zoom:g}" '
        f'height="{height * zoom:g}" viewBox="{-_MARGIN} {-_MARGIN} {width:g} {height:g}">',
        f'<rect x="{-_MARGIN}" y="{-_MARGIN}" width="{width:g}" height="{height:g}" fill="#fff"/>',
        f'<path d="{rules}" fill="none" stroke="#d0d5db"/>',
        '<g stroke="#1b1f24" stroke-width="2" stroke-linejoin="round" fill-opacity="0.85">',
    ]
    for polygon in polygons:
        fill = _FILLS[shape.key] if (shape := shape_of(polygon)) else _OTHER_FILL
        parts.append(f'<polygon points="{" ".join(map(pair, polygon))}" fill="{fill}"/>')
    x, y = pixels(ORIGIN)
    parts += ["</g>", f'<circle cx="{x:g}" cy="{y:g}" r="4" fill="#e00"/>', "</svg>"]
    return "\n".join(parts) + "\n"


def _pixels(length: Surd) -> float:
    return floor(length * Surd(200 * _CELL) + HALF) / 100


def _rules(grid: Box) -> list[tuple[Point, Point]]:
    """Return the grid's lines, which are at the multiples of 0.5."""
    (left, right), (bottom, top) = map(sorted, zip(*grid, strict=True))
    if (right - left + top - bottom) * TWO > Surd(_MAX_RULES):
        return []

    def halves(low: Surd, high: Surd) -> list[Surd]:
        return [Surd(n, 0, 2) for n in range(-floor(-low * TWO), floor(high * TWO) + 1)]

    upright = [((x, bottom), (x, top)) for x in halves(left, right)]
    return upright + [((left, y), (right, y)) for y in halves(bottom, top)]
