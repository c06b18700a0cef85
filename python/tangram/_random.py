"""Random figures that are connected and have no hole."""

from random import Random

from ._geometry import (
    ORIGIN,
    Point,
    along,
    edges,
    heading,
    minus,
    overlap,
    region_of,
    walk_round,
)
from ._pieces import SHAPES, Piece, Shape
from ._surd import Surd

_PARTS = [Surd(n, 0, d) for d in (2, 4, 5, 10) for n in range(1, d)]  # all are finite decimals


def random_pieces(seed: int) -> list[Piece]:
    """Grow a random figure one piece at a time. One piece has a vertex at the origin."""
    random = Random(seed)
    # Each figure has its own odds, so that some are plain and some full of awkward joints.
    touch_odds, slide_odds = random.choice([0, 0.1, 0.3]), random.choice([0, 0.2, 0.5])
    shapes = [shape for shape in SHAPES.values() for _ in range(shape.count)]
    random.shuffle(shapes)
    pieces = [_any_pose(random, shapes.pop())]
    while shapes:
        piece = _any_pose(random, shapes[-1])
        join = _touch if random.random() < touch_odds else _lean
        piece = join(random, piece, host=random.choice(pieces), slide=random.random() < slide_odds)
        if _fits(piece, pieces):
            pieces.append(piece)
            shapes.pop()
    step = minus(ORIGIN, random.choice(random.choice(pieces).vertices))
    random.shuffle(pieces)
    return [piece.moved(step) for piece in pieces]


def _any_pose(random: Random, shape: Shape) -> Piece:
    return Piece(shape, rotate=random.randrange(0, 360, 45), xflip=random.random() < 0.4)


def _touch(random: Random, piece: Piece, host: Piece, slide: bool) -> Piece:
    """Return the piece, moved so that one of its vertices is on an edge of the host."""
    spot = _spot(random, *random.choice(edges(host.vertices)), slide)
    return piece.moved(minus(spot, random.choice(piece.vertices)))


def _lean(random: Random, piece: Piece, host: Piece, slide: bool) -> Piece:
    """Return the piece, rotated and moved so that one of its edges lies along one of the host's."""
    p, q = random.choice(edges(host.vertices))
    turn = 45 * (heading(q, p) - heading(*random.choice(edges(piece.vertices))))
    rotate = piece.rotate + (-turn if piece.xflip else turn)
    piece = Piece(piece.shape, rotate % 360, piece.xflip)
    r, s = next(edge for edge in edges(piece.vertices) if heading(*edge) == heading(q, p))
    if random.random() < 0.5:
        return piece.moved(minus(_spot(random, q, p, slide), r))
    return piece.moved(minus(_spot(random, p, q, slide), s))


def _spot(random: Random, p: Point, q: Point, slide: bool) -> Point:
    return along(p, q, random.choice(_PARTS)) if slide else p


def _fits(piece: Piece, pieces: list[Piece]) -> bool:
    if any(overlap(piece.vertices, other.vertices) for other in pieces):
        return False
    _, whole = walk_round(region_of([other.vertices for other in [*pieces, piece]]))
    return whole
