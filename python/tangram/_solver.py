"""Every way to fill a region with the seven pieces.

Take the topmost, leftmost point of what is still uncovered, and the leftmost edge that leaves it.
In any solution some piece covers the sliver just right of that edge. No part of that piece is
higher or further left, so the point is its own first vertex, and the edge holds its own left edge.
The search tries each of the few poses that have such an edge. So it misses no solution, whatever
touches what and wherever; and since only one piece can cover the sliver, it finds none twice.

The search only adds and compares, so it runs on plain integers: see `_Ruler`.
"""

from __future__ import annotations

from math import isqrt, lcm

from ._geometry import Polygon, Region, border, region_of, spans
from ._pieces import SHAPES, VERTICES, Piece, poses
from ._surd import Surd

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

# An edge end as (-y, x, slope), so that the least is the one to cover next.
_End = tuple[int, int, int]
# The lowest and the highest level under each of the four slopes.
_Spans = tuple[int, ...]
# A pose put in a place, where it has these spans and these ends.
_Move = tuple[Piece, _Spans, set[_End]]


class _Ruler:
    """An encoding of each number that a search can meet as an integer, preserving sums and order.

    Over a common denominator a number is a + b√2 with integers a and b. It becomes aU + bR, where
    U is a power of two and R is odd and within 1 of U√2. That is off by less than |b| from
    U(a + b√2). But |a² - 2b²| ≥ 1 unless both are 0, so |a + b√2| > 1 / 3M when M bounds |a| and
    |b|. With U > 3M² the error therefore never changes a sign.
    """

    def __init__(self, numbers: list[Surd]) -> None:
        self.scale = lcm(2, *(n.d for n in numbers))
        largest = max(max(abs(n.a), abs(n.b)) * (self.scale // n.d) for n in numbers)
        # A coordinate is at most seven pieces, each under 3 across, from one of the numbers, and
        # a comparison of two levels involves four coordinates.
        bound = 4 * (largest + 7 * 3 * self.scale)
        self.unit = 1 << (3 * bound * bound).bit_length()
        self.root = isqrt(2 * self.unit * self.unit) | 1
        self.inverse = pow(self.root, -1, self.unit)

    def integer(self, n: Surd) -> int:
        return (n.a * self.unit + n.b * self.root) * (self.scale // n.d)

    def surd(self, integer: int) -> Surd:
        half = self.unit // 2
        b = (integer * self.inverse + half) % self.unit - half
        return Surd((integer - b * self.root) // self.unit, b, self.scale)

    def ends(self, region: Region) -> set[_End]:
        return {(-self.integer(y), self.integer(x), slope) for (x, y), slope in region}

    def spans(self, polygon: Polygon) -> _Spans:
        return tuple(self.integer(level) for span in spans(polygon) for level in span)


def tilings(region: Region) -> Iterator[list[Piece]]:
    """Yield the pieces of each solution in reading order. The region must have the pieces' area."""
    ruler = _Ruler([number for point, _ in region for number in point])
    walls = [ruler.spans(edge) for edge in border(region)]
    at_origin = [
        (pose, pose.left_slope(), ruler.spans(vertices), ruler.ends(region_of([vertices])))
        for vertices, pose in poses().items()
    ]
    moves_from: dict[_End, list[_Move]] = {}
    unused = {shape: shape.count for shape in SHAPES.values()}
    taken: list[_Spans] = []

    def moves(end: _End) -> list[_Move]:
        """Return the pieces that start at an edge end and stay inside the region."""
        depth, x, slope = end
        shifts = [level for level in (x + depth, x, x - depth, -depth) for _ in range(2)]
        found = []
        for pose, left_slope, reach, ends in at_origin:
            if left_slope == slope:
                reach = tuple(level + shift for level, shift in zip(reach, shifts, strict=True))
                if not _cuts_into(reach, walls):
                    found.append((pose, reach, {(i + depth, j + x, k) for i, j, k in ends}))
        return found

    def fill(uncovered: set[_End], ends_to_come: int) -> Iterator[list[Piece]]:
        if not uncovered:
            yield []
            return
        end = min(uncovered)
        if end not in moves_from:
            moves_from[end] = moves(end)
        for pose, reach, ends in moves_from[end]:
            if not unused[pose.shape] or _cuts_into(reach, taken):
                continue
            rest, rest_to_come = uncovered ^ ends, ends_to_come - len(ends)
            if len(rest) > rest_to_come:  # more corners than the unused pieces have
                continue
            unused[pose.shape] -= 1
            taken.append(reach)
            for others in fill(rest, rest_to_come):
                yield [pose.moved((ruler.surd(end[1]), ruler.surd(-end[0]))), *others]
            taken.pop()
            unused[pose.shape] += 1

    return fill(ruler.ends(region), 2 * VERTICES)


def _cuts_into(piece: _Spans, obstacles: list[_Spans]) -> bool:
    """Return whether a piece overlaps an obstacle: no line of the four slopes separates them."""
    u0, u1, x0, x1, v0, v1, y0, y1 = piece
    for a0, a1, b0, b1, c0, c1, d0, d1 in obstacles:
        if y0 < d1 and d0 < y1 and x0 < b1 and b0 < x1:  # noqa: SIM102
            if u0 < a1 and a0 < u1 and v0 < c1 and c0 < v1:
                return True
    return False
