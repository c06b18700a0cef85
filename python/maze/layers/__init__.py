"""Create, solve, print and convert mazes in which a wall fills a whole square of a grid.

Each square of a `Grid` holds 32 flags, and a layer is one flag of every square. The first four
flags are `WALL`, `GOAL`, `SOLUTION` and `VISITED`, and the rest are free for your own use.
"""

from ._create import create
from ._errors import (
    DimensionsError,
    InvalidSizeError,
    InWallError,
    LongLineError,
    NoPathError,
    TooFewGoalsError,
)
from ._grid import Grid
from ._loading import load
from ._places import DIRECTIONS, Coord, Vec
from ._pretty import SYMBOLS_ASCII, SYMBOLS_UTF8
from ._saving import save
from ._solve import shortest_path, solve
from ._squares import (
    EMPTY,
    GOAL,
    GOAL_BIT,
    SOLUTION,
    SOLUTION_BIT,
    VISITED,
    VISITED_BIT,
    WALL,
    WALL_BIT,
)

__all__ = [
    "DIRECTIONS",
    "EMPTY",
    "GOAL",
    "GOAL_BIT",
    "SOLUTION",
    "SOLUTION_BIT",
    "SYMBOLS_ASCII",
    "SYMBOLS_UTF8",
    "VISITED",
    "VISITED_BIT",
    "WALL",
    "WALL_BIT",
    "Coord",
    "DimensionsError",
    "Grid",
    "InWallError",
    "InvalidSizeError",
    "LongLineError",
    "NoPathError",
    "TooFewGoalsError",
    "Vec",
    "create",
    "load",
    "save",
    "shortest_path",
    "solve",
]
