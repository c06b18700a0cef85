"""The public class and functions, which read and write the files."""

from __future__ import annotations

from ._errors import TangramError
from ._files import location, read_file, write_file
from ._geometry import Polygon
from ._pieces import Piece
from ._read_drawing import read_outline
from ._read_puzzle import read_pieces
from ._solver import tilings
from ._svg import pieces_svg
from ._text import listing, outline_tex, pieces_tex, puzzle_tex

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ._files import File

NO_SOLUTION = "the seven pieces cannot fill this outline"


class TangramPuzzle:
    """The seven tangram pieces, placed as a file for the LaTeX package TangramTikz describes.

    `print(puzzle)` lists the vertices of each piece, and Jupyter shows a puzzle as a picture. Two
    puzzles are equal, and have the same hash, if their pieces cover the same places. If a method
    fails to write a file, an existing file is left unchanged.

    Args:
        file: The puzzle file to read. It is parsed, and never run.

    Raises:
        TangramError: The file is not a valid puzzle. The message gives the line and the cause.
        OSError: The file cannot be read.
    """

    # The file that the puzzle was read or solved from may be replaced only by one of the same kind.
    _puzzle_file: str | None = None
    _outline_file: str | None = None

    def __init__(self, file: File) -> None:
        self._pieces = read_pieces(read_file(file))
        self._puzzle_file = location(file)

    @property
    def transformations(self) -> dict[str, dict[str, int | bool]]:
        """The rotation and flip of each piece, by the piece's name, in the order of the file.

        Each value is like `{'rotate': 225, 'xflip': True}`: an anticlockwise rotation in degrees,
        and whether a left-to-right flip follows it. Pieces that come in pairs are numbered, as in
        `'Large triangle 1'`.
        """
        result: dict[str, dict[str, int | bool]] = {}
        for piece in self._pieces:
            name = piece.shape.name
            if piece.shape.count > 1:
                name += " 2" if f"{name} 1" in result else " 1"
            result[name] = {"rotate": piece.rotate, "xflip": piece.xflip}
        return result

    def draw_pieces(self, file: File) -> None:
        """Write a LaTeX file that draws the pieces on a grid with TikZ.

        Raises:
            ValueError: `file` is the file that this puzzle was read or solved from.
            OSError: The file cannot be written.
        """
        write_file(file, pieces_tex(self._pieces), source=self._puzzle_file or self._outline_file)

    def draw_outline(self, file: File) -> None:
        """Write a LaTeX file that draws the figure's outline on a grid with TikZ.

        Raises:
            TangramError: The figure has a hole or is not connected. Nothing is written.
            ValueError: `file` is the puzzle file that this puzzle was read from.
            OSError: The file cannot be written.
        """
        write_file(file, outline_tex(self._pieces), source=self._puzzle_file)

    def save(self, file: File) -> None:
        """Write a puzzle file, which reads back as an equal puzzle with the same transformations.

        Raises:
            ValueError: `file` is the outline file that this puzzle was solved from.
            OSError: The file cannot be written.
        """
        write_file(file, puzzle_tex(self._pieces), source=self._outline_file)

    def to_svg(self) -> str:
        """Return a picture of the pieces on a grid, as an SVG document."""
        return pieces_svg(self._pieces)

    def _repr_svg_(self) -> str:
        return self.to_svg()

    def __str__(self) -> str:
        return listing(self._pieces)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, TangramPuzzle):
            return NotImplemented
        return self._places() == other._places()

    def __hash__(self) -> int:
        return hash(self._places())

    def _places(self) -> frozenset[Polygon]:
        return frozenset(piece.vertices for piece in self._pieces)


def solutions(file: File) -> Iterator[TangramPuzzle]:
    """Return an iterator over all the ways to fill an outline with the seven pieces.

    The order depends only on the outline's shape. Mirror images count as different solutions, but
    swapping two identical pieces does not give a new one. If the outline is valid but cannot be
    filled, the iterator is empty.

    Args:
        file: A TikZ drawing with one closed path, such as `draw_outline` writes.

    Raises:
        TangramError: The file is not a valid outline. The call itself raises this error, before any
            iteration.
        OSError: The file cannot be read.
    """
    region, outline_file = read_outline(read_file(file)), location(file)
    return (puzzle_of(pieces, outline_file) for pieces in tilings(region))


def solve_tangram_puzzle(file: File) -> TangramPuzzle:
    """Fill an outline with the seven pieces, and return the first solution.

    Args:
        file: A TikZ drawing with one closed path, such as `draw_outline` writes.

    Raises:
        TangramError: The file is not a valid outline, or the pieces cannot fill it.
        OSError: The file cannot be read.
    """
    for puzzle in solutions(file):
        return puzzle
    raise TangramError(NO_SOLUTION)


def puzzle_of(pieces: list[Piece], outline_file: str | None = None) -> TangramPuzzle:
    puzzle = object.__new__(TangramPuzzle)
    puzzle._pieces, puzzle._outline_file = pieces, outline_file
    return puzzle
