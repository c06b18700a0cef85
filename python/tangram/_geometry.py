"""Exact geometry of polygons whose edges all run at multiples of 45 degrees.

A *heading* is one of eight directions: 0 is east, 1 north-east, and so on anticlockwise.
A *slope* is one of four, in the order in which they fan out below a point from left to right:
0 is south-west, 1 south, 2 south-east and 3 east.

A *region* is the set of its *edge ends*, each a point and a slope. Where two polygons lie side by
side, the ends of the edges that they share come in pairs. So the symmetric difference of two
regions joins them if they do not overlap, and takes one from the other if it lies inside it.
"""

from math import floor

from ._surd import HALF, ONE, TWO, ZERO, Surd

Point = tuple[Surd, Surd]
Polygon = tuple[Point, ...]
Edge = tuple[Point, Point]
Region = frozenset[tuple[Point, int]]
Box = tuple[Point, Point]  # bottom left and top right

ORIGIN = (ZERO, ZERO)

# For each heading, the signs of a step's x and y.
STEPS = ((1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1))
_DOWNWARDS = (5, 6, 7, 0)  # for each slope, its heading
_COS_45 = Surd(0, 1, 2)
_COSINES = (ONE, _COS_45, ZERO, -_COS_45, -ONE, -_COS_45, ZERO, _COS_45)


def plus(p: Point, q: Point) -> Point:
    return p[0] + q[0], p[1] + q[1]


def minus(p: Point, q: Point) -> Point:
    return p[0] - q[0], p[1] - q[1]


def along(p: Point, q: Point, part: Surd) -> Point:
    """Return the point that lies the fraction `part` of the way from p to q."""
    x, y = minus(q, p)
    return plus(p, (x * part, y * part))


def turned(point: Point, degrees: int) -> Point:
    """Return a point rotated anticlockwise about the origin by a multiple of 45 degrees."""
    cos, sin = _COSINES[degrees // 45 % 8], _COSINES[(degrees // 45 - 2) % 8]
    x, y = point
    return x * cos - y * sin, x * sin + y * cos


def reading_order(point: Point) -> tuple[Surd, Surd]:
    """Return a sort key that puts higher points first, and then those further left."""
    return -point[1], point[0]


def edges(polygon: Polygon) -> list[Edge]:
    return list(zip(polygon, polygon[1:] + polygon[:1], strict=True))


def is_slanted(p: Point, q: Point) -> bool:
    """Return whether an edge runs at an angle that is not a multiple of 45 degrees."""
    x, y = minus(q, p)
    return ZERO not in (x, y) and abs(x) != abs(y)


def heading(p: Point, q: Point) -> int:
    return STEPS.index((q[0].compare(p[0]), q[1].compare(p[1])))


def slope(p: Point, q: Point) -> int:
    return (heading(p, q) - 1) % 4


def signed_area(polygon: Polygon) -> Surd:
    """Return a polygon's area, which is positive if its vertices go clockwise."""
    return sum(((q[0] - p[0]) * (q[1] + p[1]) for p, q in edges(polygon)), ZERO) * HALF


def from_top(polygon: Polygon) -> Polygon:
    """Return the same polygon, starting from its topmost, leftmost vertex."""
    top = polygon.index(min(polygon, key=reading_order))
    return polygon[top:] + polygon[:top]


def levels(point: Point) -> tuple[Surd, ...]:
    """Return the point's level for each slope: a number that is constant along such a line."""
    x, y = point
    return x - y, x, x + y, y


def spans(polygon: Polygon) -> list[tuple[Surd, Surd]]:
    """Return the lowest and the highest level that a polygon reaches, for each slope."""
    return [(min(level), max(level)) for level in zip(*map(levels, polygon), strict=True)]


def overlap(one: Polygon, other: Polygon) -> bool:
    """Return whether two convex polygons overlap: no line of the four slopes separates them."""
    pairs = zip(spans(one), spans(other), strict=True)
    return all(
        low < other_high and other_low < high for (low, high), (other_low, other_high) in pairs
    )


def grid_around(polygons: list[Polygon]) -> Box:
    """Return the smallest box on multiples of 0.5 that lies at least 0.5 beyond every vertex."""

    def below(value: Surd) -> Surd:
        return Surd(floor(value * TWO) - 1, 0, 2)

    xs, ys = zip(*(point for polygon in polygons for point in polygon), strict=True)
    return (below(min(xs)), below(min(ys))), (-below(-max(xs)), -below(-max(ys)))


def region_of(polygons: list[Polygon]) -> Region:
    """Return the region that is covered by an odd number of the polygons."""
    ends: set[tuple[Point, int]] = set()
    for polygon in polygons:
        for p, q in edges(polygon):
            ends ^= {(point, slope(p, q)) for point in (p, q)}
    return frozenset(ends)


def border(region: Region) -> list[Edge]:
    """Return a region's edges, each as long as it can be."""
    lines: dict[tuple[int, Surd], list[Point]] = {}
    for point, k in region:
        lines.setdefault((k, levels(point)[k]), []).append(point)
    ends = [point for line in lines.values() for point in sorted(line)]
    return list(zip(ends[::2], ends[1::2], strict=True))


def walk_round(region: Region) -> tuple[Polygon, bool]:
    """Return the outline of a region's topmost part, and whether that is its whole border.

    The walk starts at the topmost, leftmost vertex and goes clockwise. Where parts touch at a
    point it takes the sharpest left turn, which keeps the outside on its left hand.
    """
    exits = _exits(border(region))
    here = min(exits, key=reading_order)
    # The first two edges that fan out below the start are the sides of its leftmost lobe.
    going = [way for way in _DOWNWARDS if way in exits[here]][1]
    start = here, going
    outline, steps = [here], 0
    while True:
        here, came = exits[here][going], going
        going = next(way % 8 for way in range(came + 3, came - 4, -1) if way % 8 in exits[here])
        steps += 1
        if (here, going) == start:
            return tuple(outline), 2 * steps == sum(map(len, exits.values()))
        if going != came:
            outline.append(here)


def _exits(lines: list[Edge]) -> dict[Point, dict[int, Point]]:
    """Return, for each point where edges meet or cross, the next such point in each heading."""
    measured = [(slope(p, q), levels(p), levels(q)) for p, q in lines]
    exits: dict[Point, dict[int, Point]] = {}
    for (p, q), (k, at_p, at_q) in zip(lines, measured, strict=True):
        stops = sorted(
            {
                along(p, q, (at_r[j] - at_p[j]) / (at_q[j] - at_p[j]))
                for j, at_r, at_s in measured
                if j != k
                and _between(at_p[j], at_r[j], at_q[j])
                and _between(at_r[k], at_p[k], at_s[k])
            }
        )
        for i in range(1, len(stops)):
            for here, there in (stops[i - 1], stops[i]), (stops[i], stops[i - 1]):
                exits.setdefault(here, {})[heading(here, there)] = there
    return exits


def _between(one_end: Surd, value: Surd, other_end: Surd) -> bool:
    return value.compare(one_end) * value.compare(other_end) <= 0
