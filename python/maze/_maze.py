"""The `Maze` class, which has the interface that the assignment requires and some extras."""

from __future__ import annotations

import os

from mazemark_common.files import read_file

from ._backend import core
from ._drawing.tex import save_tex, tex, tex_path
from ._errors import refuse
from ._input import ANY_SIZE_LIMITS, COURSE_LIMITS
from ._report import SENTENCES, Counts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Self

    from ._types import FilePath, Limits, Place, Segment, ShapeKind

_DIGITS = bytes.maketrans(b"\0\1\2\3", b"0123")
_LARGEST_NOTEBOOK_PICTURE = 200 * 200


class Maze:
    """A maze that is read from a file of the digits 0 to 3, and then analysed.

    The digit in column x of row y describes the point (x, y). A 1 joins the point to the one on its
    right with a wall, a 2 joins it to the one below, a 3 does both and a 0 does neither. The
    squares between the points are cells, and the cell (x, y) has the point (x, y) at its top left.
    Reading order means row by row from the top, and from left to right within a row.

    Two mazes are equal if they have the same digits. A maze can be hashed and pickled, and Jupyter
    shows it as a picture.

    Args:
        path: The file to read.
        quiet: If true, do not print the report. By default the constructor prints it, unless the
            environment variable `MAZE_QUIET` is 1.
        any_size: If true, accept a maze larger than the course's limit of 31×41 points.

    Raises:
        MazeError: The file does not hold a valid maze.
        OSError: The file cannot be read.
        MemoryError: There is not enough memory to analyse the maze.
    """

    __module__ = "maze"
    _source: str | None = None
    _printed = False

    def __init__(
        self, path: FilePath, *, quiet: bool | None = None, any_size: bool = False
    ) -> None:
        path = os.fsdecode(path)
        limits = ANY_SIZE_LIMITS if any_size else COURSE_LIMITS
        self._analyse(read_file(path, limits[2]), limits)
        # An absolute path keeps the drawing beside its input if the current folder changes.
        self._source = path if os.path.isabs(path) else os.path.join(os.getcwd(), path)
        if quiet is None:
            quiet = os.environ.get("MAZE_QUIET") == "1"
        if not quiet:
            print(self.report, end="")
            self._printed = True

    @classmethod
    def from_text(cls, text: str | bytes, *, any_size: bool = False) -> Self:
        """Return the maze that a string describes, without printing the report.

        Args:
            text: The rows of digits, as a string or as UTF-8 bytes.
            any_size: If true, accept a maze larger than the course's limit of 31×41 points.

        Raises:
            MazeError: The text does not describe a valid maze.
        """
        if isinstance(text, str) and not text.isascii():  # ASCII is read in place
            text = text.encode("utf-8", "surrogatepass")
        maze = cls.__new__(cls)
        maze._analyse(text, ANY_SIZE_LIMITS if any_size else COURSE_LIMITS)
        return maze

    def _analyse(self, text: str | bytes, limits: Limits) -> None:
        analysis = core.analyse(text, limits)
        if isinstance(analysis, tuple):
            refuse(analysis)
        self._analysis = analysis

    def analyse(self) -> None:
        """Print the six-line report.

        If the constructor printed the report, the first call prints nothing, so that
        `Maze(path).analyse()` prints it only once.
        """
        if not self._printed:
            print(self.report, end="")
        self._printed = False

    def display(self, path: FilePath | None = None) -> None:
        """Write a drawing of the maze as a LaTeX file that uses TikZ.

        If writing fails, an existing file is left unchanged.

        Args:
            path: The file to write. The default is the input file's path with the extension `.tex`.

        Raises:
            ValueError: `path` is the input file, or the maze was made from text and no `path` is
                given.
            OSError: The file cannot be written.
        """
        if path is None:
            if self._source is None:
                raise ValueError("a maze made from text has no file name: call display(path)")
            path = tex_path(self._source)
        save_tex(self._analysis, os.fsdecode(path), self._source)

    @property
    def counts(self) -> Counts:
        """The six numbers in the report, as a named tuple.

        Its fields are `gates`, `walls`, `inaccessible`, `areas`, `cul_de_sacs` and `paths`.
        """
        return tuple.__new__(Counts, self._analysis.counts)

    @property
    def report(self) -> str:
        """The six-line report, as one string in which every line ends with a newline."""
        return self._analysis.report(SENTENCES)

    def to_text(self) -> str:
        """Return the rows of digits, one on each line, without spaces."""
        digits, width = self._analysis.digits.translate(_DIGITS).decode(), self.width
        return "".join(digits[at : at + width] + "\n" for at in range(0, len(digits), width))

    def to_tex(self) -> str:
        """Return the LaTeX source that `display` writes."""
        return tex(self._analysis)

    def to_svg(self) -> str:
        """Return the same drawing as `display` writes, but as an SVG document."""
        from ._drawing.svg import svg

        return svg(self._analysis)

    @property
    def width(self) -> int:
        """The number of points in a row."""
        return self._analysis.width

    @property
    def height(self) -> int:
        """The number of rows of points."""
        return self._analysis.height

    @property
    def wall_runs(self) -> tuple[Segment, ...]:
        """The two end points of each straight stretch of wall, taken as far as it goes.

        Horizontal walls come first, row by row, and then vertical walls, column by column.
        """
        ends = self._places("wall runs")
        return tuple(zip(ends[::2], ends[1::2], strict=True))

    @property
    def pillars(self) -> tuple[Place, ...]:
        """The (x, y) of each point that no wall touches, in reading order."""
        return self._places("pillars")

    @property
    def dead_cells(self) -> tuple[Place, ...]:
        """The (x, y) of each cell that is in an accessible cul-de-sac, in reading order."""
        return self._places("dead cells")

    @property
    def inaccessible_cells(self) -> tuple[Place, ...]:
        """The (x, y) of each cell that cannot be reached from a gate, in reading order."""
        return self._places("inaccessible cells")

    @property
    def gates(self) -> tuple[Segment, ...]:
        """The two points on either side of each gate, which is a gap in the border.

        The gates in the top border come first, then those in the bottom, left and right borders.
        """
        digits, width, height = self._analysis.digits, self.width, self.height
        across = [(x, y) for y in (0, height - 1) for x in range(width - 1)]
        down = [(x, y) for x in (0, width - 1) for y in range(height - 1)]
        return (
            *(((x, y), (x + 1, y)) for x, y in across if not digits[y * width + x] & 1),
            *(((x, y), (x, y + 1)) for x, y in down if not digits[y * width + x] & 2),
        )

    @property
    def paths(self) -> tuple[tuple[Place, ...], ...]:
        """The cells of each entry-exit path that has no intersection except with cul-de-sacs.

        Each path starts from whichever of its two ends comes first in reading order.
        """
        return tuple(map(tuple, self._analysis.paths()))

    @property
    def wall_sets(self) -> tuple[tuple[Place, ...], ...]:
        """The points of each set of connected walls. Sets and points are in reading order."""
        return tuple(map(tuple, self._analysis.sets("wall sets")))

    @property
    def areas(self) -> tuple[tuple[Place, ...], ...]:
        """The cells of each accessible area. Areas and cells are in reading order."""
        return tuple(map(tuple, self._analysis.sets("areas")))

    @property
    def cul_de_sacs(self) -> tuple[tuple[Place, ...], ...]:
        """The cells of each connected set of accessible cul-de-sacs, all in reading order."""
        return tuple(map(tuple, self._analysis.sets("cul-de-sacs")))

    def _places(self, kind: ShapeKind) -> tuple[Place, ...]:
        coordinates = iter(self._analysis.coordinates(kind))
        return tuple(zip(coordinates, coordinates, strict=True))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Maze):
            return NotImplemented
        return self.width == other.width and self._analysis.digits == other._analysis.digits

    def __hash__(self) -> int:
        return hash((self.width, self._analysis.digits))

    def __repr__(self) -> str:
        name = "" if self._source is None else f" {os.path.basename(self._source)!r}"
        counts = ", ".join(f"{field}={count}" for field, count in self.counts._asdict().items())
        return f"<Maze{name} {self.width}×{self.height}: {counts}>"

    def _repr_svg_(self) -> str | None:
        return self.to_svg() if self.width * self.height <= _LARGEST_NOTEBOOK_PICTURE else None

    def __getstate__(self) -> tuple[str, dict[str, object]]:
        # The maze is pickled as text, so that either back end can load it.
        attributes = {name: value for name, value in vars(self).items() if name != "_analysis"}
        return self.to_text(), attributes

    def __setstate__(self, state: tuple[str, dict[str, object]]) -> None:
        text, attributes = state
        vars(self).update(attributes)
        self._analyse(text.encode(), ANY_SIZE_LIMITS)
