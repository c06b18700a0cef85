"""Parsing of a TangramTikz file into its seven pieces."""

from ._errors import TangramError
from ._geometry import overlap
from ._pieces import SHAPES, Piece
from ._scanner import Scanner
from ._surd import ONE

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
        scanner.at = at + len(_COMMAND)
        piece, key = _piece(scanner)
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


def _piece(scanner: Scanner) -> tuple[Piece, str]:
    scanner.skip_style()
    rotate, xflip = _options(scanner) if scanner.take("<") else (0, False)
    anchor = scanner.point()
    scanner.expect("{")
    key = scanner.one_of(list(_SHAPES_BY_KEY))
    scanner.expect("}")
    scanner.take(";")
    return Piece(_SHAPES_BY_KEY[key], rotate, xflip, anchor), key


def _options(scanner: Scanner) -> tuple[int, bool]:
    """Combine the options into a rotation that may be followed by an x-flip.

    Each option acts before those on its left. A flip that passes a rotation reverses it, and a
    y-flip is an x-flip after half a turn.
    """
    rotate, xflip = 0, False
    while not scanner.take(">"):
        at = scanner.next_token()
        key = scanner.one_of(["rotate", "xscale", "yscale"])
        scanner.expect("=")
        value = scanner.number()
        if key == "rotate":
            if value.b or value.d != 1 or value.a % 45:
                raise scanner.error("the angle is not a multiple of 45", at)
            rotate += value.a
        elif value == -ONE:
            rotate, xflip = (180 if key == "yscale" else 0) - rotate, not xflip
        elif value != ONE:
            raise scanner.error(f"{key} must be 1 or -1", at)
        if not scanner.take(","):
            scanner.expect(">")
            break
    return rotate % 360, xflip
