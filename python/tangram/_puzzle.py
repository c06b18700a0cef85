"""The public classes and functions, which join the files to the rest."""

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
    """The seven pieces, placed as a TangramTikz file says.

    `print()` lists their vertices. Two puzzles are equal if their pieces cover the same places.
    Raises TangramError, with the line and the cause, if the file is no valid puzzle.
    """

    # The file that it was read from, or solved from. Only its own kind of file may replace it.
    _puzzle_file: str | None = None
    _outline_file: str | None = None

    def __init__(self, file: File) -> None:
        self._pieces = read_pieces(read_file(file))
        self._puzzle_file = location(file)

    @property
    def transformations(self) -> dict[str, dict[str, int | bool]]:
        """For each piece, in file order: its anticlockwise turn, and whether an x-flip follows."""
        result: dict[str, dict[str, int | bool]] = {}
        for piece in self._pieces:
            name = piece.shape.name
            if piece.shape.count > 1:
                name += " 2" if f"{name} 1" in result else " 1"
            result[name] = {"rotate": piece.rotate, "xflip": piece.xflip}
        return result

    def draw_pieces(self, file: File) -> None:
        """Writes a TikZ drawing of the pieces on a grid."""
        write_file(file, pieces_tex(self._pieces), source=self._puzzle_file or self._outline_file)

    def draw_outline(self, file: File) -> None:
        """Writes a TikZ drawing of the outline on a grid.

        Raises TangramError, and writes nothing, if the figure has a hole or falls apart.
        """
        write_file(file, outline_tex(self._pieces), source=self._puzzle_file)

    def save(self, file: File) -> None:
        """Writes a TangramTikz file that reads back equal, with the same transformations."""
        write_file(file, puzzle_tex(self._pieces), source=self._outline_file)

    def to_svg(self) -> str:
        """A picture of the pieces on a grid."""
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
    """Yields every distinct solution of an outline drawing, in a fixed order.

    Raises TangramError at once if the file is no valid outline.
    """
    region, outline_file = read_outline(read_file(file)), location(file)
    return (puzzle_of(pieces, outline_file) for pieces in tilings(region))


def solve_tangram_puzzle(file: File) -> TangramPuzzle:
    """The first solution of an outline drawing. Raises TangramError if there is none."""
    for puzzle in solutions(file):
        return puzzle
    raise TangramError(NO_SOLUTION)


def puzzle_of(pieces: list[Piece], outline_file: str | None = None) -> TangramPuzzle:
    puzzle = object.__new__(TangramPuzzle)
    puzzle._pieces, puzzle._outline_file = pieces, outline_file
    return puzzle
