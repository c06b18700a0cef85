"""Helpers for setting and marking the tangram assignment. They work on text, never on files."""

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
    """The exact number a + b√2."""

    a: Fraction
    """The rational part."""
    b: Fraction
    """The coefficient of √2."""


class Placement(NamedTuple):
    """The position of one piece, which is rotated, then perhaps flipped, and then moved."""

    shape: str
    """The piece's French name in TangramTikz, such as "TangCar"."""
    rotate: int
    """The anticlockwise rotation in degrees."""
    xflip: bool
    """True if the piece is flipped from left to right after the rotation."""
    x: Coordinate
    """The x coordinate of the piece's anchor."""
    y: Coordinate
    """The y coordinate of the piece's anchor."""


def parse_puzzle(text: str) -> TangramPuzzle:
    """Return the puzzle that the text of a TangramTikz file describes.

    Raises:
        TangramError: The text is not a valid puzzle.
    """
    return puzzle_of(read_pieces(text))


def random_puzzle(seed: int) -> TangramPuzzle:
    """Return the puzzle that `tangram random --seed` gives. It is connected and has no hole."""
    return puzzle_of(random_pieces(seed))


def puzzle_text(puzzle: TangramPuzzle) -> str:
    """Return the text that `puzzle.save` writes."""
    return puzzle_tex(puzzle._pieces)


def pieces_drawing(puzzle: TangramPuzzle) -> str:
    """Return the text that `puzzle.draw_pieces` writes."""
    return pieces_tex(puzzle._pieces)


def outline_drawing(puzzle: TangramPuzzle) -> str:
    """Return the text that `puzzle.draw_outline` writes.

    Raises:
        TangramError: The figure has a hole or is not connected.
    """
    return outline_tex(puzzle._pieces)


def placements(puzzle: TangramPuzzle) -> list[Placement]:
    """Return the position of each piece, in the order of the puzzle's file."""
    result = []
    for piece in puzzle._pieces:
        x, y = (Coordinate(Fraction(n.a, n.d), Fraction(n.b, n.d)) for n in piece.anchor)
        result.append(Placement(piece.shape.key, piece.rotate, piece.xflip, x, y))
    return result


def is_fair(puzzle: TangramPuzzle) -> bool:
    """Return whether the assignment's rules determine every output for this puzzle.

    A fair puzzle has an outline, which does not start where two parts touch at a single point. Its
    grid is the same whether or not the origin counts as a vertex, and its anchors can be written
    with finite decimals.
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
    """Return the total number of characters in the puzzle's file and its outline drawing.

    Rotations, flips, square roots and corners all add to the number, so it measures how hard the
    puzzle is to read.

    Raises:
        TangramError: The figure has a hole or is not connected.
    """
    return len(puzzle_text(puzzle)) + len(outline_drawing(puzzle))


def tiling_fault(drawing: str, outline: str) -> str | None:
    """Return why a drawing of pieces does not fill an outline exactly, or `None` if it does.

    Whitespace, the grid, and the order of the pieces and their vertices do not matter. Invalid text
    gives a reason too, and never raises an exception.

    Args:
        drawing: Text like that which `draw_pieces` writes. It need not be trusted.
        outline: The text of the outline drawing.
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
        return f"path {shapes.index(None) + 1} of the drawing is not a tangram piece"
    if Counter(shapes) != {shape: shape.count for shape in SHAPES.values()}:
        return "the drawing does not have each of the seven pieces once"
    # Pieces that overlap leave a region of less than the outline's area.
    if region_of(polygons) != region:
        return "the pieces do not fill the outline exactly"
    return None


def drawing_svg(drawing: str) -> str | None:
    """Return a TikZ drawing as SVG, on its own grid, or `None` if it cannot be read.

    The drawing need not be trusted: it is never run, and only coordinates are copied from it.
    """
    try:
        read = _read_untrusted(drawing)
    except TangramError:
        return None
    return svg(read.polygons, read.grid)


def _read_untrusted(drawing: str) -> Drawing:
    """Read a drawing with all whitespace removed, even from inside a number or a word."""
    if len(drawing) <= MAX_CHARACTERS:  # a longer drawing is left for the scanner to reject
        drawing = "".join("".join(uncommented_lines(drawing)).split())
    return Drawing(drawing)
