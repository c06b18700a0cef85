"""The five shapes, and the seven pieces placed in the plane."""

from ._errors import TangramError
from ._geometry import (
    ORIGIN,
    Point,
    Polygon,
    from_top,
    minus,
    plus,
    reading_order,
    region_of,
    signed_area,
    slope,
    turned,
    walk_round,
)
from ._surd import Surd

AREA = Surd(8)  # of the seven pieces together
VERTICES = 23  # of the seven pieces together


class Shape:
    """A kind of piece: its TangramTikz key, its name, and how many a tangram has."""

    def __init__(self, key: str, name: str, count: int, *clockwise: tuple[int, int]) -> None:
        self.key, self.name, self.count = key, name, count
        self.vertices = tuple((Surd(x), Surd(y)) for x, y in clockwise)


# The largest shape is first, which is the best order for the solver to try them in.
SHAPES = {
    shape.key: shape
    for shape in (
        Shape("TangGrandTri", "Large triangle", 2, (0, 0), (2, 2), (2, 0)),
        Shape("TangMoyTri", "Medium triangle", 1, (0, 0), (1, 1), (2, 0)),
        Shape("TangCar", "Square", 1, (0, 0), (0, 1), (1, 1), (1, 0)),
        Shape("TangPara", "Parallelogram", 1, (0, 0), (1, 1), (2, 1), (1, 0)),
        Shape("TangPetTri", "Small triangle", 2, (0, 0), (1, 1), (1, 0)),
    )
}


class Piece:
    """A shape turned by `rotate` degrees, then perhaps flipped, then moved to `anchor`.

    Its vertices go clockwise from the topmost, leftmost one.
    """

    def __init__(self, shape: Shape, rotate: int, xflip: bool, anchor: Point = ORIGIN) -> None:
        self.shape, self.rotate, self.xflip, self.anchor = shape, rotate, xflip, anchor
        points = [turned(point, rotate) for point in shape.vertices]
        if xflip:
            points = [(-x, y) for x, y in reversed(points)]
        self.vertices = from_top(tuple(plus(anchor, point) for point in points))

    def moved(self, step: Point) -> "Piece":
        return Piece(self.shape, self.rotate, self.xflip, plus(self.anchor, step))

    def left_slope(self) -> int:
        """Return the slope of the left-hand edge at the first vertex."""
        return slope(self.vertices[0], self.vertices[-1])


def in_reading_order(pieces: list[Piece]) -> list[Piece]:
    return sorted(pieces, key=lambda piece: (reading_order(piece.vertices[0]), piece.left_slope()))


def outline_of(pieces: list[Piece]) -> Polygon:
    polygons = [piece.vertices for piece in pieces]
    outline, whole = walk_round(region_of(polygons))
    if whole:
        return outline
    fault = "has a hole" if signed_area(outline) > AREA else "falls apart"
    raise TangramError(f"the figure {fault}, so it has no outline")


def form(polygon: Polygon) -> Polygon:
    """Return a polygon that starts from its topmost, leftmost vertex, moved to the origin."""
    polygon = from_top(polygon)
    return tuple(minus(point, polygon[0]) for point in polygon)


_poses: dict[Polygon, Piece] = {}


def poses() -> dict[Polygon, Piece]:
    """Return every form that a piece can take, each with the simplest piece that has that form."""
    global _poses
    if not _poses:  # made on first use, to keep the import quick
        found: dict[Polygon, Piece] = {}
        for shape in SHAPES.values():
            for xflip in False, True:
                for rotate in range(0, 360, 45):
                    piece = Piece(shape, rotate, xflip)
                    if (vertices := form(piece.vertices)) not in found:
                        found[vertices] = piece.moved(minus(ORIGIN, piece.vertices[0]))
        _poses = found
    return _poses


def shape_of(polygon: Polygon) -> Shape | None:
    """Return the shape of a polygon, in either direction, or None if it is not a piece."""
    piece = poses().get(form(polygon)) or poses().get(form(polygon[::-1]))
    return piece.shape if piece else None
