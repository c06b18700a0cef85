"""The six counts, each computed from its definition on graphs of points and of cells."""

from __future__ import annotations

from itertools import pairwise

from .._report import report

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterable

    from .._types import Place, Section, Segment, Sentences, SetKind, ShapeKind

    Graph = dict[Place, list[Place]]


class Analysis:
    def __init__(self, rows: list[str]) -> None:
        self.width, self.height = len(rows[0]), len(rows)
        self.digits = bytes(map(int, "".join(rows)))
        self._links = links = _links(rows)
        self._openings = openings = _openings(rows)

        gates = [cell for cell in openings for beyond in openings[cell] if beyond not in openings]
        areas = _connected_sets(gates, openings, within=openings)
        self._accessible = accessible = set().union(*areas)
        self._dead = dead = _dead_cells(accessible, openings)
        living = accessible - dead
        self._paths = [
            _through_gates(cells, openings)
            for cells in _connected_sets(gates, openings, within=living)
            if all(sum(beyond not in dead for beyond in openings[cell]) == 2 for cell in cells)
        ]
        self._sets: dict[SetKind, list[list[Place]]] = {
            "wall sets": _connected_sets(filter(links.get, links), links, within=links),
            "areas": areas,
            "cul-de-sacs": _connected_sets(dead, openings, within=dead),
        }
        self.counts = (
            len(gates),
            len(self._sets["wall sets"]),
            len(openings) - len(accessible),
            len(areas),
            len(self._sets["cul-de-sacs"]),
            len(self._paths),
        )

    def coordinates(self, kind: ShapeKind) -> list[int]:
        return [coordinate for place in self._places(kind) for coordinate in place]

    def draw(self, sections: tuple[Section, ...], tail: str) -> str:
        parts = (heading + self._lines(kind, pattern) for heading, kind, pattern in sections)
        return "".join(parts) + tail

    def try_to_save(
        self, sections: tuple[Section, ...], tail: str, path: str, source: str | None
    ) -> bool:
        return False  # the twin takes no short cut

    def report(self, sentences: Sentences) -> str:
        return report(self.counts, sentences)

    def sets(self, kind: SetKind) -> list[list[Place]]:
        sets = (sorted(members, key=_reading_order) for members in self._sets[kind])
        return sorted(sets, key=lambda members: _reading_order(members[0]))

    def paths(self) -> list[list[Place]]:
        return [path[1:-1] for path in self._paths]

    def _lines(self, kind: ShapeKind, pattern: str) -> str:
        offset = 0 if kind in ("wall runs", "pillars") else 0.5
        numbers = tuple(coordinate + offset for coordinate in self.coordinates(kind))
        return pattern * (len(numbers) // pattern.count("%s")) % numbers

    def _places(self, kind: ShapeKind) -> list[Place]:
        match kind:
            case "wall runs":
                return _run_ends((a, b) for a in self._links for b in self._links[a] if a < b)
            case "pillars":
                return [point for point, joined in self._links.items() if not joined]
            case "dead cells":
                return [cell for cell in self._openings if cell in self._dead]
            case "inaccessible cells":
                return [cell for cell in self._openings if cell not in self._accessible]
            case "path runs":
                steps = (step for path in self._paths for step in pairwise(path))
                return _run_ends((min(step), max(step)) for step in steps)


def _reading_order(place: Place) -> tuple[int, int]:
    x, y = place
    return y, x


def _links(rows: list[str]) -> Graph:
    """Return the points that are joined to each point, with the keys in reading order."""
    links: Graph = {(x, y): [] for y, row in enumerate(rows) for x in range(len(row))}
    for (x, y), joined in links.items():
        if rows[y][x] in "13":
            joined.append((x + 1, y))
            links[x + 1, y].append((x, y))
        if rows[y][x] in "23":
            joined.append((x, y + 1))
            links[x, y + 1].append((x, y))
    return links


def _openings(rows: list[str]) -> Graph:
    """Return where each cell's openings lead, in reading order. A gate leads out of the graph."""
    openings: Graph = {}
    for y, (top, bottom) in enumerate(pairwise(rows)):
        for x in range(len(top) - 1):
            openings[x, y] = beyond = []
            if top[x] in "02":
                beyond.append((x, y - 1))
            if top[x] in "01":
                beyond.append((x - 1, y))
            if top[x + 1] in "01":
                beyond.append((x + 1, y))
            if bottom[x] in "02":
                beyond.append((x, y + 1))
    return openings


def _connected_sets(
    starts: Iterable[Place], graph: Graph, within: Collection[Place]
) -> list[list[Place]]:
    """Return the connected sets in `within` that have a start, each from its first start."""
    unseen, sets = set(within), []
    for start in starts:
        if start in unseen:
            unseen.remove(start)
            members = [start]
            for member in members:
                for neighbour in graph[member]:
                    if neighbour in unseen:
                        unseen.remove(neighbour)
                        members.append(neighbour)
            sets.append(members)
    return sets


def _dead_cells(accessible: set[Place], openings: Graph) -> set[Place]:
    """Return the dead cells: those with at most one opening that does not lead to a dead cell."""
    living_openings = {cell: len(openings[cell]) for cell in accessible}
    dead = [cell for cell in accessible if living_openings[cell] == 1]
    for cell in dead:
        for neighbour in openings[cell]:
            if neighbour in accessible:
                living_openings[neighbour] -= 1
                if living_openings[neighbour] == 1:
                    dead.append(neighbour)
    return set(dead)


def _through_gates(cells: list[Place], openings: Graph) -> list[Place]:
    """Return a path's cells, which are in order, plus the outside cell beyond each gate."""
    gates = [beyond for cell in cells for beyond in openings[cell] if beyond not in openings]
    return [gates[0], *cells, gates[1]]


def _run_ends(steps: Iterable[Segment]) -> list[Place]:
    """Return the ends of each straight run of steps: horizontal by row, then vertical by column."""
    across, down = [], []
    for (x, y), (_, next_y) in steps:
        if y == next_y:
            across.append((y, x))
        else:
            down.append((x, y))
    return [(x, y) for y, x in _merged(across)] + _merged(down)


def _merged(starts: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """Return the (line, position) of both ends of each run, given that of each step's start."""
    ends: list[tuple[int, int]] = []
    for line, position in sorted(starts):
        if ends and ends[-1] == (line, position):
            ends[-1] = line, position + 1
        else:
            ends += (line, position), (line, position + 1)
    return ends
