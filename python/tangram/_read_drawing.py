"""Parsing of a TikZ drawing into its paths, or into the region that an outline encloses."""

from ._errors import TangramError
from ._geometry import (
    Box,
    Edge,
    Point,
    Polygon,
    Region,
    border,
    edges,
    is_slanted,
    minus,
    region_of,
    signed_area,
    walk_round,
)
from ._numerals import for_print
from ._pieces import AREA, VERTICES
from ._scanner import Scanner
from ._surd import ZERO, Surd
from ._transforms import transform_around, transformed

MAX_POINTS = 200  # in a drawing

_COMMAND = r"\draw"


class Drawing:
    """The `\\draw` commands of a file: closed paths of straight lines, and perhaps a grid."""

    def __init__(self, text: str) -> None:
        self.scanner = scanner = Scanner(text)
        self.grid: Box | None = None
        self.polygons: list[Polygon] = []
        self.starts: list[list[int]] = []  # for each vertex of each polygon, its offset
        self._points = 0
        while (at := scanner.find(_COMMAND)) is not None:
            scanner.at = at + len(_COMMAND)
            scanner.skip_style()
            self._path()
        if not self.polygons:
            raise TangramError(
                f"the file has no {_COMMAND} with a closed path, so it is not an outline"
            )

    def _path(self) -> None:
        scanner = self.scanner
        points: list[Point] = []
        starts = []
        while True:
            at = scanner.next_token()
            self._points += 1
            if self._points > MAX_POINTS:
                raise scanner.error(f"the drawing has more than {MAX_POINTS} points", at)
            point = scanner.point()
            if not points and scanner.take("grid"):
                scanner.skip_style()
                self.grid = point, scanner.point()
                return
            if not points or point != points[-1]:
                points.append(point)
                starts.append(at)
            if scanner.take(";"):
                if point != points[0]:
                    raise scanner.error("the path is not closed; end it with '-- cycle'", at)
                break
            scanner.expect("--")
            if scanner.take("cycle"):
                scanner.expect(";")
                break
        if len(points) > 1 and points[-1] == points[0]:
            del points[-1], starts[-1]
        if len(points) < 3:
            raise scanner.error("a closed path needs at least three vertices", at)
        self.polygons.append(tuple(points))
        self.starts.append(starts)


def read_outline(text: str) -> Region:
    """Return the region inside a path, which may start anywhere and go either way round.

    The region must be connected, have no hole, and have the same area as the seven pieces.
    """
    drawing = Drawing(text)
    error = drawing.scanner.error
    if len(drawing.polygons) > 1:
        raise error("a second path starts here, but an outline has only one", drawing.starts[1][0])
    [path], [starts] = drawing.polygons, drawing.starts
    around = transform_around(drawing.scanner, starts[0])
    path = tuple(transformed(point, around) for point in path)
    for (p, q), at in zip(edges(path), starts, strict=True):
        if is_slanted(p, q):
            cause = "the edge from this vertex is not at a multiple of 45 degrees"
            raise error(f"{cause}; numbers must be exact, such as sqrt(2) for 1.414", at)
    region = region_of([path])
    if len(region) > 2 * VERTICES:
        raise error(f"the outline has more corners than the pieces' {VERTICES}", starts[0])
    if _length(border(region)) != _length(edges(path)):
        raise error("the outline runs twice along the same line", starts[0])
    outline, whole = walk_round(region)
    if not whole:
        raise error("the outline loops inside itself, which leaves a hole", starts[0])
    if (area := signed_area(outline)) != AREA:
        raise error(f"the outline's area is {for_print(area)}, but the pieces cover 8", starts[0])
    return region


def _length(lines: list[Edge]) -> Surd:
    """Return the total length in chess king's moves, which is enough to compare the same lines."""
    return sum((max(map(abs, minus(p, q))) for p, q in lines), ZERO)
