"""The contents of the picture of each count, independent of the output format."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..._maze import Maze
from ..._report import Counts
from ..._types import Place
from .colouring import colour_apart

Spot = tuple[float, float]
"""A position in a picture. Point (x, y) is at (x, y), and its cell's centre half a unit further."""
Line = tuple[Spot, Spot]

# No rule says "maze", since one edition of the assignment has another word for it.
RULES = {
    "gates": "A gate is a gap between two neighbouring points of the border, so a wide gap is"
    " several gates and an open corner is two.",
    "walls": "Walls that share a point are in the same set, and a pillar (dot) is in none.",
    "inaccessible": "An inner point is the square between four points, and each one that no gate"
    " leads to is counted by itself.",
    "areas": "An accessible area is all the inner points that one gate leads to, so gates that lead"
    " to each other share an area.",
    "cul_de_sacs": "An accessible inner point is in a cul-de-sac if all its openings but one lead"
    " only to dead ends, and such neighbours with no wall between them are in the same set.",
    "paths": "A path joins two gates and meets no junction (diamond), which is an inner point with"
    " three or more openings that do not lead into a cul-de-sac (crosses).",
}
_LARGEST_SIDE = 150  # past this, a PNG has too few pixels for its numbers


@dataclass(frozen=True)
class Thing:
    """One of the things that are counted."""

    spots: Sequence[Spot]
    """The thing's points, or the centres of its cells. Its number is drawn on the first."""
    lines: Sequence[Line] = ()
    colour: int = 0


@dataclass(frozen=True)
class Figure:
    maze: Maze
    count: str
    things: Sequence[Thing]
    """The things that are counted, in the order of their numbers, which start at 1."""
    # These fields show why the other accessible cells are not on a path.
    dead_cells: Sequence[Spot] = ()
    junctions: Sequence[Spot] = ()
    spoilt_routes: Sequence[Line] = ()

    @property
    def caption(self) -> tuple[str, str]:
        """The count's line of the report, and its rule."""
        return self.maze.report.splitlines()[Counts._fields.index(self.count)], RULES[self.count]


def figure_of(maze: Maze, count: str) -> Figure:
    """Return the figure for `count`, which is the name of a field of `Counts`."""
    if max(maze.width, maze.height) > _LARGEST_SIDE:
        raise ValueError(
            f"the picture of a count can show at most {_LARGEST_SIDE}×{_LARGEST_SIDE} points,"
            f" but the maze has {maze.width:,}×{maze.height:,}"
        )
    match count:
        case "gates":
            return Figure(maze, count, _gates(maze))
        case "walls":
            return Figure(maze, count, _wall_sets(maze))
        case "inaccessible":
            cells = maze.inaccessible_cells
            return Figure(maze, count, [Thing([_centre(cell)], colour=1) for cell in cells])
        case "areas":
            return Figure(maze, count, _cell_sets(maze, maze.areas, through_gates=True))
        case "cul_de_sacs":
            return Figure(maze, count, _cell_sets(maze, maze.cul_de_sacs, through_gates=False))
        case "paths":
            paths = _cell_sets(maze, maze.paths, through_gates=True)
            return _with_spoilt_routes(Figure(maze, count, paths))
    raise ValueError(f"{count!r} is not one of the counts: {', '.join(RULES)}")


def _gates(maze: Maze) -> list[Thing]:
    """Return the gates clockwise from the top left, each as a line from outside to inside."""
    across, down = range(maze.width - 1), range(maze.height - 1)
    ways_in = (
        *(((x, -1), (x, 0)) for x in across),
        *(((len(across), y), (across[-1], y)) for y in down),
        *(((x, len(down)), (x, down[-1])) for x in reversed(across)),
        *(((-1, y), (0, y)) for y in reversed(down)),
    )
    openings = _openings(maze)
    return [
        Thing([_centre(outside)], [(_centre(outside), _centre(inside))])
        for outside, inside in ways_in
        if outside in openings[inside]
    ]


def _wall_sets(maze: Maze) -> list[Thing]:
    sets = maze.wall_sets
    owners = {point: index for index, points in enumerate(sets) for point in points}
    runs: list[list[Line]] = [[] for _ in sets]
    for start, end in maze.wall_runs:
        runs[owners[start]].append((start, end))
    return list(map(Thing, sets, runs, colour_apart(sets)))


def _cell_sets(maze: Maze, sets: Sequence[Sequence[Place]], *, through_gates: bool) -> list[Thing]:
    openings = _openings(maze)
    return [
        Thing(list(map(_centre, cells)), _steps(cells, openings, through_gates), colour)
        for cells, colour in zip(sets, colour_apart(sets), strict=True)
    ]


def _with_spoilt_routes(figure: Figure) -> Figure:
    maze = figure.maze
    openings, dead = _openings(maze), set(maze.dead_cells)
    settled = dead.union(maze.inaccessible_cells, *maze.paths)
    spoilt = [cell for cell in openings if cell not in settled]
    junctions = [cell for cell in spoilt if len(set(openings[cell]) - dead) > 2]
    return replace(
        figure,
        dead_cells=list(map(_centre, maze.dead_cells)),
        junctions=list(map(_centre, junctions)),
        spoilt_routes=_steps(spoilt, openings, through_gates=True),
    )


def _openings(maze: Maze) -> dict[Place, list[Place]]:
    """Return where each cell's openings lead. A gate leads to a cell that is not a key."""
    rows = maze.to_text().split()
    openings = {}
    for y in range(maze.height - 1):
        for x in range(maze.width - 1):
            is_walled_off = {
                (x, y - 1): rows[y][x] in "13",
                (x - 1, y): rows[y][x] in "23",
                (x + 1, y): rows[y][x + 1] in "23",
                (x, y + 1): rows[y + 1][x] in "13",
            }
            openings[x, y] = [beyond for beyond, is_wall in is_walled_off.items() if not is_wall]
    return openings


def _steps(
    cells: Sequence[Place], openings: dict[Place, list[Place]], through_gates: bool
) -> list[Line]:
    """Return a line through each opening between two of the cells, running right or down."""
    members = set(cells)
    return [
        (_centre(min(cell, beyond)), _centre(max(cell, beyond)))
        for cell in cells
        for beyond in openings[cell]
        if (beyond in members and cell < beyond) or (through_gates and beyond not in openings)
    ]


def _centre(cell: Place) -> Spot:
    x, y = cell
    return x + 0.5, y + 0.5
