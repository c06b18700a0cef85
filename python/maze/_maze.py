"""`Maze`: the course's interface, and a little more."""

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
    """A maze, read from a file of the digits 0 to 3.

    The constructor prints the report, unless `quiet` is true; `MAZE_QUIET=1` makes that the
    default. `any_size` lifts the course's limit of 31×41 points.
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
        # Absolute, so that the drawing lands beside its input even after a change of folder.
        self._source = path if os.path.isabs(path) else os.path.join(os.getcwd(), path)
        if quiet is None:
            quiet = os.environ.get("MAZE_QUIET") == "1"
        if not quiet:
            print(self.report, end="")
            self._printed = True

    @classmethod
    def from_text(cls, text: str | bytes, *, any_size: bool = False) -> Self:
        """The maze in `text`. Prints nothing."""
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
        """Prints the report, unless the constructor has just done so."""
        if not self._printed:
            print(self.report, end="")
        self._printed = False

    def display(self, path: FilePath | None = None) -> None:
        """Writes the TikZ drawing to `path`, or else beside the input with the extension `.tex`."""
        if path is None:
            if self._source is None:
                raise ValueError("a maze made from text has no file name: call display(path)")
            path = tex_path(self._source)
        save_tex(self._analysis, os.fsdecode(path), self._source)

    @property
    def counts(self) -> Counts:
        return tuple.__new__(Counts, self._analysis.counts)

    @property
    def report(self) -> str:
        """The six lines, each with its newline."""
        return self._analysis.report(SENTENCES)

    def to_text(self) -> str:
        """The rows of digits, without spaces."""
        digits, width = self._analysis.digits.translate(_DIGITS).decode(), self.width
        return "".join(digits[at : at + width] + "\n" for at in range(0, len(digits), width))

    def to_tex(self) -> str:
        return tex(self._analysis)

    def to_svg(self) -> str:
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
        """The end points of each longest wall: horizontal ones by row, then vertical by column."""
        ends = self._places("wall runs")
        return tuple(zip(ends[::2], ends[1::2], strict=True))

    @property
    def pillars(self) -> tuple[Place, ...]:
        """The points joined to nothing, in reading order."""
        return self._places("pillars")

    @property
    def dead_cells(self) -> tuple[Place, ...]:
        """The cells in accessible cul-de-sacs, in reading order."""
        return self._places("dead cells")

    @property
    def inaccessible_cells(self) -> tuple[Place, ...]:
        """The cells that no gate leads to, in reading order."""
        return self._places("inaccessible cells")

    @property
    def gates(self) -> tuple[Segment, ...]:
        """The two points of each gate: top, bottom, left, then right."""
        digits, width, height = self._analysis.digits, self.width, self.height
        across = [(x, y) for y in (0, height - 1) for x in range(width - 1)]
        down = [(x, y) for x in (0, width - 1) for y in range(height - 1)]
        return (
            *(((x, y), (x + 1, y)) for x, y in across if not digits[y * width + x] & 1),
            *(((x, y), (x, y + 1)) for x, y in down if not digits[y * width + x] & 2),
        )

    @property
    def paths(self) -> tuple[tuple[Place, ...], ...]:
        """The cells of each path from gate to gate, from the end that is first in reading order."""
        return tuple(map(tuple, self._analysis.paths()))

    @property
    def wall_sets(self) -> tuple[tuple[Place, ...], ...]:
        """The points of each set of connected walls, all in reading order."""
        return tuple(map(tuple, self._analysis.sets("wall sets")))

    @property
    def areas(self) -> tuple[tuple[Place, ...], ...]:
        """The cells of each accessible area, all in reading order."""
        return tuple(map(tuple, self._analysis.sets("areas")))

    @property
    def cul_de_sacs(self) -> tuple[tuple[Place, ...], ...]:
        """The cells of each set of connected accessible cul-de-sacs, all in reading order."""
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
        # As text, so that either back end can load it.
        attributes = {name: value for name, value in vars(self).items() if name != "_analysis"}
        return self.to_text(), attributes

    def __setstate__(self, state: tuple[str, dict[str, object]]) -> None:
        text, attributes = state
        vars(self).update(attributes)
        self._analyse(text.encode(), ANY_SIZE_LIMITS)
