"""Parsing of a TangramTikz file into its seven pieces."""

from ._errors import TangramError
from ._geometry import overlap
from ._pieces import SHAPES, Piece
from ._scanner import Scanner
from ._transforms import Transform, transform_around, transformed, with_option

_COMMAND = r"\PieceTangram"
# The assignment uses TangramTikz's French keys. The package has English ones for the same shapes.
_SHAPES_BY_KEY = SHAPES | {
    "TangBigTri": SHAPES["TangGrandTri"],
    "TangMedTri": SHAPES["TangMoyTri"],
    "TangSqua": SHAPES["TangCar"],
    "TangSmalTri": SHAPES["TangPetTri"],
}


def read_pieces(text: str) -> list[Piece]:
    """Return the pieces in file order, after checking that all are there and none overlap."""
    scanner = Scanner(text)
    starts: dict[Piece, int] = {}
    keys: dict[Piece, str] = {}  # as the file has them, for the messages
    while (at := scanner.find(_COMMAND)) is not None:
        # Anything between two pieces, such as a scope, could move one and not the other.
        if 0 < len(starts) < 7 and scanner.next_token() != at:
            raise scanner.expected(_COMMAND)
        if not starts:
            around = transform_around(scanner, at)
        scanner.at = at + len(_COMMAND)
        piece, key = _piece(scanner, around)
        shape = piece.shape
        if sum(other.shape is shape for other in starts) == shape.count:
            raise scanner.error(f"one {key} too many: a tangram has {shape.count}", at)
        for other, other_at in starts.items():
            if overlap(piece.vertices, other.vertices):
                where = f"the {keys[other]} of line {scanner.line(other_at)}"
                raise scanner.error(f"this {key} overlaps {where}", at)
        starts[piece], keys[piece] = at, key
    if not starts:
        raise TangramError(f"the file has no {_COMMAND}, so it is not a puzzle")
    missing = [
        shape.key
        for shape in SHAPES.values()
        for _ in range(shape.count - sum(piece.shape is shape for piece in starts))
    ]
    if missing:
        cause = f"the pieces end here, but the puzzle still needs one {', one '.join(missing)}"
        raise scanner.error(cause, max(starts.values()))
    return list(starts)


def _piece(scanner: Scanner, around: Transform) -> tuple[Piece, str]:
    scanner.skip_style()
    rotate, xflip = _with_options(scanner, around) if scanner.take("<") else around
    anchor = transformed(scanner.point(), around)
    scanner.expect("{")
    key = scanner.one_of(list(_SHAPES_BY_KEY))
    scanner.expect("}")
    scanner.take(";")
    return Piece(_SHAPES_BY_KEY[key], rotate, xflip, anchor), key


def _with_options(scanner: Scanner, transform: Transform) -> Transform:
    while not scanner.take(">"):
        transform = with_option(scanner, transform)
        if not scanner.take(","):
            scanner.expect(">")
            break
    return transform
