"""Pictures that explain a line of the report to a student."""

from typing import NamedTuple

from maze.marking import explain

from ._maze_cases import as_maze

COUNTS = ("gates", "walls", "inaccessible", "areas", "cul_de_sacs", "paths")
"""In the order of the report's lines."""
LARGEST_IN_A_TERMINAL = 18 * 18


class Explanation(NamedTuple):
    svg: str
    terminal: str | None
    """None for a maze that is too large for a terminal."""
    rule: str


def explanation(text: str, count: str) -> Explanation | None:
    """Why the maze in `text` has its value for one of `COUNTS`. None if `text` is no maze."""
    if (maze := as_maze(text)) is None:
        return None
    svg, terminal, rule = explain(maze, count)
    fits = maze.width * maze.height <= LARGEST_IN_A_TERMINAL
    return Explanation(svg, terminal if fits else None, rule)
