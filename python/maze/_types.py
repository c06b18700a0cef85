"""Type aliases. `Maze` imports them only under `TYPE_CHECKING`, since `typing` loads slowly."""

from os import PathLike
from os.path import splitext
from typing import Literal

FilePath = str | PathLike[str]
Place = tuple[int, int]
"""The x and y of a point or a cell."""
Segment = tuple[Place, Place]
ShapeKind = Literal["wall runs", "pillars", "dead cells", "inaccessible cells", "path runs"]
Section = tuple[str, ShapeKind, str]
"""Part of a drawing: a heading, a kind of shape, and the pattern of one such shape."""
Sentences = tuple[tuple[str, ...], ...]
"""The three forms of each line of the report: for none, for one and for several."""
SetKind = Literal["wall sets", "areas", "cul-de-sacs"]
SixCounts = tuple[int, int, int, int, int, int]
Limits = tuple[int, int, int]
"""The largest number of digits in a row, of rows, and of bytes."""
Fault = tuple[str, list[int]]
"""A problem with an input: a key in `_errors.py`, and the numbers for its message."""

# These types belong to `maze.layers`. They are here so that the commands need not load NumPy.
Algorithm = Literal["backtracker", "kruskal", "prim", "wilson", "eller", "division"]
Style = Literal["utf8", "ascii", "wide-ascii", "wide-hash"]
Format = Literal["layers", "digits", "art", "movingai", "png", "characters", "matrix"]
_EXTENSIONS: dict[str, Format] = {".png": "png", ".map": "movingai"}


def format_of(path: FilePath) -> Format | None:
    """Return the format that a file's extension dictates, or `None` if it dictates none."""
    return _EXTENSIONS.get(splitext(path)[1].lower())
