"""What it takes to set and mark the assignment. All of it works on text, and none on files."""

from collections import Counter
from fractions import Fraction
from typing import NamedTuple

from ._errors import TangramError
from ._geometry import ORIGIN, grid_around, region_of
from ._numerals import decimal_places
from ._pieces import SHAPES, outline_of, shape_of
from ._puzzle import TangramPuzzle, puzzle_of
from ._random import random_pieces
from ._read_drawing import Drawing, read_outline
from ._read_puzzle import read_pieces
from ._scanner import MAX_CHARACTERS, uncommented_lines
from ._svg import svg
from ._text import outline_tex, pieces_tex, puzzle_tex


class Coordinate(NamedTuple):
    """a + b√2"""

    a: Fraction
    b: Fraction


class Placement(NamedTuple):
    """A piece is turned, then perhaps flipped, then has its anchor moved to (x, y)."""

    shape: str  # as in the file, such as "TangCar"
    rotate: int
    xflip: bool
    x: Coordinate
    y: Coordinate


def parse_puzzle(text: str) -> TangramPuzzle:
    return puzzle_of(read_pieces(text))


def random_puzzle(seed: int) -> TangramPuzzle:
    """The figure of `tangram random --seed`: in one part, with no hole."""
    return puzzle_of(random_pieces(seed))


def puzzle_text(puzzle: TangramPuzzle) -> str:
    """What `save` writes."""
    return puzzle_tex(puzzle._pieces)


def pieces_drawing(puzzle: TangramPuzzle) -> str:
    """What `draw_pieces` writes."""
    return pieces_tex(puzzle._pieces)


def outline_drawing(puzzle: TangramPuzzle) -> str:
    """What `draw_outline` writes."""
    return outline_tex(puzzle._pieces)


def placements(puzzle: TangramPuzzle) -> list[Placement]:
    """In file order."""
    result = []
    for piece in puzzle._pieces:
        x, y = (Coordinate(Fraction(n.a, n.d), Fraction(n.b, n.d)) for n in piece.anchor)
        result.append(Placement(piece.shape.key, piece.rotate, piece.xflip, x, y))
    return result


def is_fair(puzzle: TangramPuzzle) -> bool:
    """Whether the assignment alone decides every output for a figure.

    It has an outline, which does not start at a point contact; its grid is the same whether or
    not the origin counts as a vertex; and its anchors can be written with decimals.
    """
    try:
        outline = outline_of(puzzle._pieces)
    except TangramError:
        return False
    return (
        outline.count(outline[0]) == 1
        and grid_around([outline]) == grid_around([outline, (ORIGIN,)])
        and all(decimal_places(n.d) is not None for piece in puzzle._pieces for n in piece.anchor)
    )


def complexity(puzzle: TangramPuzzle) -> int:
    """How many characters there are to read in a figure's file and in its outline drawing.

    Turns, flips, roots, slides and corners all add to it.
    """
    return len(puzzle_text(puzzle)) + len(outline_drawing(puzzle))


def tiling_fault(drawing: str, outline: str) -> str | None:
    """Why an untrusted pieces drawing is no exact tiling of an outline, or None if it is one.

    Whitespace, the grid, and the order of pieces and of vertices do not matter. Never raises.
    """
    try:
        region = read_outline(outline)
    except TangramError as error:
        return f"the outline is not valid: {error}"
    try:
        polygons = _read_untrusted(drawing).polygons
    except TangramError as error:
        return f"the drawing cannot be read: {str(error).removeprefix('line 1: ')}"
    shapes = [shape_of(polygon) for polygon in polygons]
    if None in shapes:
        return f"path {shapes.index(None) + 1} of the drawing is no tangram piece"
    if Counter(shapes) != {shape: shape.count for shape in SHAPES.values()}:
        return "the drawing does not have each of the seven pieces once"
    # Pieces that overlap leave a region of less than the outline's area.
    if region_of(polygons) != region:
        return "the pieces do not fill the outline exactly"
    return None


def drawing_svg(drawing: str) -> str | None:
    """A picture of an untrusted drawing on its own grid, or None if it cannot be read."""
    try:
        read = _read_untrusted(drawing)
    except TangramError:
        return None
    return svg(read.polygons, read.grid)


def _read_untrusted(drawing: str) -> Drawing:
    """Reads a drawing with its whitespace taken out, even from inside a number or a word."""
    if len(drawing) <= MAX_CHARACTERS:  # or else it is refused as it stands
        drawing = "".join("".join(uncommented_lines(drawing)).split())
    return Drawing(drawing)
