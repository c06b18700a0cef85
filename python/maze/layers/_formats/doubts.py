"""Checks that reject a grid of characters unless it is clearly a single maze.

These checks only raise errors. They never choose another way to read the file.
"""

from collections import Counter
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ..._rows import Row
from ..._signs import END_SIGNS, MARKS, OPEN_SIGNS, START_SIGNS, WALL_SIGNS
from .._errors import refusal
from .._text import code_points
from .cells import has_thin_walls
from .lattice import bounds
from .surroundings import has_few_gates, has_outer_wall


def check_one_maze(rows: list[Row], wall: str | None) -> None:
    """Reject a second maze, and a title that could be mistaken for a row. No row may be blank."""
    wall = wall or _likeliest_wall(rows)
    # A title may have hidden the fact that spaces separate the squares.
    if any(all(set(wall).isdisjoint(row.text[col::2]) for row in rows) for col in (0, 1)):
        rows = [row._replace(text=_halved(row.text)) for row in rows]
    _check_parts(rows, wall)
    _check_titles(rows, wall)


def check_blank_lines(rows: list[Row], wall: str, *, are_open_rows: bool) -> None:
    """Reject a blank line among the rows, unless the walls confirm how it was read."""
    steps = [below.place - above.place for above, below in pairwise(rows)]
    if len(set(steps)) < 2:
        return
    walls, number = _walls(rows, wall), rows[steps.index(max(steps)) + 1].number
    if are_open_rows and has_thin_walls(walls) and has_few_gates(walls):
        raise refusal(
            f"line {number}: the blank line above would cut the maze in two. Delete it, or write"
            " '.' for each open square"
        )
    if not are_open_rows and not has_outer_wall(walls):
        raise refusal(
            f"line {number}: a second maze may start here, after a blank line. Give each maze its"
            " own file, or delete the blank line"
        )


def _halved(text: str) -> str:
    """Return one character for each pair, which is a space only if both are spaces."""
    return "".join(map(max, text[::2], text[1::2] + " "))


def _likeliest_wall(rows: list[Row]) -> str:
    """Return the likeliest wall character, for checks that run before the reader has chosen it."""
    ends = Counter(sign for row in rows for sign in row.text.lstrip()[:1] + row.text[-1])
    known = WALL_SIGNS & ends.keys()
    others = ends.keys() - OPEN_SIGNS - {"0", *MARKS}
    return max(sorted(known or others), key=ends.__getitem__, default="")


def _check_parts(rows: list[Row], wall: str) -> None:
    usual_step = min((below.number - above.number for above, below in pairwise(rows)), default=0)
    grid_signs = {*wall, *MARKS, *OPEN_SIGNS, "0"}
    parts: list[list[Row]] = [[]]
    for row in rows:
        signs = set(row.text)
        is_a_caption = signs.isdisjoint(wall) and not signs <= grid_signs
        if is_a_caption or (parts[-1] and row.number - parts[-1][-1].number > max(usual_step, 1)):
            parts.append([])
        if not is_a_caption:
            parts[-1].append(row)
    if len(parts) == 1 or _is_one_thin_maze(rows, wall):
        return
    mazes = [part for part in parts if _has_both_ends(part) or _is_walled(part, wall)]
    if len(mazes) > 1:
        raise refusal(
            f"line {mazes[1][0].number}: a second maze starts here. Give each maze its own file;"
            " if they are one, delete the lines between them, or write '.' for each open square"
        )


def _is_one_thin_maze(rows: list[Row], wall: str) -> bool:
    """Return whether the posts line up across the gaps, which they cannot do in two mazes."""
    return has_thin_walls(_walls(rows, wall)) and all(set(row.text) & set(wall) for row in rows)


def _check_titles(rows: list[Row], wall: str) -> None:
    # An outer wall fills over half of its line, and a title such as `# A` does not.
    width = len(rows[len(rows) // 2].text.strip())
    full = np.flatnonzero(2 * _walls(rows, wall).sum(1) > width)
    first, end = (full[0], full[-1] + 1) if full.size else (0, 0)
    maze = rows[first:end]
    if not _is_walled(maze, wall):
        _check_spare_marks(rows)
        return
    outside = [(row, maze[0]) for row in rows[:first]] + [(row, maze[-1]) for row in rows[end:]]
    if not has_few_gates(_walls(maze, wall)) and _walls([row for row, _ in outside], wall).any():
        return  # what looked like a maze is the middle of one that has no outer wall
    ground = OPEN_SIGNS.union(wall, *(row.text for row in maze)) - set(MARKS)
    for row, outer_wall in outside:
        if _is_a_title(row.text, outer_wall.text, wall, ground):
            raise refusal(
                f"line {row.number}: its text is outside the maze, and not at a gate. If it is a"
                " title, delete it; if it is a mark, move it to a gate; if it is a row, write '.'"
                " for each open square"
            )


def _check_spare_marks(rows: list[Row]) -> None:
    for row, rest in (rows[0], rows[1:]), (rows[-1], rows[:-1]):
        if set(row.text.strip()) <= set(MARKS) and _has_both_ends(rest):
            raise refusal(
                f"line {row.number}: it may be a title, since the maze has both its ends without"
                " it. If so, delete it; if it is a row, write '.' for each open square"
            )


def _is_a_title(text: str, outer_wall: str, wall: str, ground: frozenset[str]) -> bool:
    """Return whether a line is not a row, and has a mark or unknown character away from a gate."""
    signs = set(text) - {*MARKS}
    if len(text) >= len(outer_wall) and signs <= ground - {" "}:
        return False
    if 2 * len(text) > len(outer_wall) and signs <= ground and signs & {*wall}:
        return False  # a row whose last squares are spaces
    start = min(outer_wall.index(sign) for sign in wall if sign in outer_wall)
    gates = {col for col, sign in enumerate(outer_wall) if col > start and sign not in wall}
    return any(sign not in ground and col not in gates for col, sign in enumerate(text))


def _has_both_ends(rows: list[Row]) -> bool:
    return all(
        any(mark in row.text for row in rows for mark in marks)
        for marks in (START_SIGNS, END_SIGNS)
    )


def _is_walled(rows: list[Row], wall: str) -> bool:
    """Return whether the rows have an outer wall with open squares inside, whatever is outside."""
    walls = _walls(rows, wall)
    if not walls.any():
        return False
    walls = walls[bounds(walls)]
    return has_outer_wall(walls) and not walls[1:-1, 1:-1].all()


def _walls(rows: list[Row], wall: str) -> NDArray[np.bool]:
    width = max((len(row.text) for row in rows), default=0)
    signs = code_points("".join(row.text.ljust(width) for row in rows))
    return np.isin(signs, code_points(wall)).reshape(len(rows), width)
