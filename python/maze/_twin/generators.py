"""Six ways to carve a spanning tree of the cells. Each yields the pairs of cells that it joins.

They draw the same random numbers, in the same order, as `rust/generators.rs`.
"""

from __future__ import annotations

from itertools import product

from .random import Random
from .squares import GOAL, WALL

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    Cell = tuple[int, int]
    Passages = Iterator[tuple[Cell, Cell]]


def _around(cell: Cell) -> list[Cell]:
    row, col = cell
    return [(row - 1, col), (row, col - 1), (row + 1, col), (row, col + 1)]


class _Plan(Random):
    """The cells of a maze, and the random numbers that shape it."""

    def __init__(self, rows: int, cols: int, seed: int) -> None:
        super().__init__(seed)
        self.rows, self.cols = rows, cols
        self.cells = dict.fromkeys(product(range(rows), range(cols)))  # an ordered set

    def any_cell(self) -> Cell:
        return divmod(self.below(len(self.cells)), self.cols)

    def any_of(self, cells: list[Cell]) -> Cell:
        return cells[self.below(len(cells))]


class _Sets:
    """Disjoint sets of cells (union-find)."""

    def __init__(self) -> None:
        self._parents: dict[Cell, Cell] = {}

    def root(self, cell: Cell) -> Cell:
        while parent := self._parents.get(cell):
            self._parents[cell] = self._parents.get(parent, parent)
            cell = self._parents[cell]
        return cell

    def join(self, one: Cell, other: Cell) -> bool:
        """Merge the sets of two cells, and return whether they were separate."""
        first, last = sorted((self.root(one), self.root(other)))
        if first != last:
            self._parents[last] = first
        return first != last


def _backtracker(plan: _Plan) -> Passages:
    trail = [plan.any_cell()]
    unseen = plan.cells.keys() - trail
    while trail:
        if ahead := [cell for cell in _around(trail[-1]) if cell in unseen]:
            trail.append(plan.any_of(ahead))
            unseen.remove(trail[-1])
            yield trail[-2], trail[-1]
        else:
            trail.pop()


def _kruskal(plan: _Plan) -> Passages:
    walls = [(a, b) for a in plan.cells for b in _around(a) if a < b and b in plan.cells]
    for last in range(len(walls) - 1, 0, -1):
        other = plan.below(last + 1)
        walls[last], walls[other] = walls[other], walls[last]
    sets = _Sets()
    return (wall for wall in walls if sets.join(*wall))


def _prim(plan: _Plan) -> Passages:
    frontier = [plan.any_cell()]
    unseen = plan.cells.keys() - frontier
    tree = set()
    while frontier:
        chosen = plan.below(len(frontier))
        frontier[chosen], frontier[-1] = frontier[-1], frontier[chosen]
        tree.add(cell := frontier.pop())
        if behind := [other for other in _around(cell) if other in tree]:
            yield cell, plan.any_of(behind)
        ahead = [other for other in _around(cell) if other in unseen]
        frontier += ahead
        unseen.difference_update(ahead)


def _wilson(plan: _Plan) -> Passages:
    tree = {(plan.rows // 2, plan.cols // 2)}
    for start in plan.cells:
        cell, last_way_out = start, {}
        while cell not in tree:
            if (other := plan.any_of(_around(cell))) in plan.cells:
                last_way_out[cell] = other
                cell = other
        cell = start
        while cell not in tree:
            tree.add(cell)
            yield cell, last_way_out[cell]
            cell = last_way_out[cell]


def _eller(plan: _Plan) -> Passages:
    sets = _Sets()
    for row in range(plan.rows):
        is_last = row == plan.rows - 1
        for col in range(1, plan.cols):
            if (is_last or plan.below(2)) and sets.join((row, col - 1), (row, col)):
                yield (row, col - 1), (row, col)
        if is_last:
            return
        tickets = [(plan.next(), col) for col in range(plan.cols)]
        highest_of_set = {sets.root((row, col)): col for _, col in sorted(tickets)}
        for col in {*highest_of_set.values(), *(col for ticket, col in tickets if ticket >> 63)}:
            sets.join((row, col), (row + 1, col))
            yield (row, col), (row + 1, col)


def _division(plan: _Plan) -> Passages:
    rooms = [(0, 0, plan.rows, plan.cols)]
    while rooms:
        top, left, rows, cols = rooms.pop()
        if rows == cols == 1:
            continue
        if rows > cols or (rows == cols and plan.below(2)):
            cut, door = 1 + plan.below(rows - 1), plan.below(cols)
            yield (top + cut - 1, left + door), (top + cut, left + door)
            rooms += (top, left, cut, cols), (top + cut, left, rows - cut, cols)
        else:
            cut, door = 1 + plan.below(cols - 1), plan.below(rows)
            yield (top + door, left + cut - 1), (top + door, left + cut)
            rooms += (top, left, rows, cut), (top, left + cut, rows, cols - cut)


_ALGORITHMS = {
    "backtracker": _backtracker,
    "kruskal": _kruskal,
    "prim": _prim,
    "wilson": _wilson,
    "eller": _eller,
    "division": _division,
}


def generate(algorithm: str, rows: int, cols: int, braid: float, seed: int) -> bytes:
    if algorithm not in _ALGORITHMS or min(rows, cols) < 1 or rows * cols >= 1 << 28:
        raise ValueError(f"cannot make a maze of {rows}×{cols} cells with {algorithm}")
    plan = _Plan(rows, cols, seed)
    width = 2 * cols + 1
    squares = bytearray([WALL]) * ((2 * rows + 1) * width)

    def between(one: Cell, other: Cell) -> int:
        return (one[0] + other[0] + 1) * width + one[1] + other[1] + 1

    for cell in plan.cells:
        squares[between(cell, cell)] = 0
    for passage in _ALGORITHMS[algorithm](plan):
        squares[between(*passage)] = 0
    for row in 0, 2 * rows:
        squares[row * width + 2 * plan.below(cols) + 1] = GOAL
    for cell in plan.cells if braid else ():
        closed = [other for other in _around(cell) if squares[between(cell, other)] == WALL]
        is_dead_end = len(closed) == 3
        inner = [other for other in closed if other in plan.cells]
        if is_dead_end and plan.chance(braid) and inner:
            squares[between(cell, plan.any_of(inner))] = 0
    return bytes(squares)
