"""The shortest path through a layered grid, which the caller surrounds with a ring of walls."""

from __future__ import annotations

from array import array
from collections import deque

from .squares import GOAL, VISITED, WALL


def join_goals(squares: bytes, width: int, first: int) -> bytes:
    joined = bytearray(squares)
    joined[first] = VISITED
    pending = [first]
    while pending:
        goal = pending.pop()
        row, col = divmod(goal - width - 1, width)
        for step in (-1, -width, 1, width):
            others = [goal + step]
            if row % 2 == col % 2 == 1 and not squares[goal + step] & WALL:
                others.append(goal + 2 * step)  # the neighbouring cell
            for other in others:
                if joined[other] == GOAL:
                    joined[other] = VISITED
                    pending.append(other)
    return bytes(joined)


def search(squares: bytes, width: int) -> tuple[bytes, bytes]:
    queue = deque(square for square, flags in enumerate(squares) if flags & VISITED)
    came_from: dict[int, int | None] = dict.fromkeys(queue)
    while queue and not squares[queue[0]] & GOAL:
        square = queue.popleft()
        for other in (square - 1, square - width, square + 1, square + width):
            if not squares[other] & WALL and other not in came_from:
                came_from[other] = square
                queue.append(other)

    path = array("I")
    last = queue[0] if queue else None
    while last is not None:
        path.append(last)
        last = came_from[last]
    visited = bytearray(len(squares))
    for square in came_from:
        visited[square] = VISITED
    return bytes(visited), path[::-1].tobytes()
