"""Helpers for marking the maze assignment, and for showing a student what is wrong."""

import re

from ._backend import core
from ._drawing.counts import svg as count_svg
from ._drawing.counts import terminal as count_terminal
from ._drawing.counts.figure import RULES, figure_of
from ._drawing.svg import SECTIONS, frame
from ._drawing.terminal import terminal
from ._input import COURSE_LIMITS
from ._maze import Maze
from ._types import ShapeKind

__all__ = ["broken_rule", "explain", "side_by_side", "terminal_picture"]

_PLACE = r"\((-?[0-9]{1,4}(?:\.[0-9]{1,4})?),(-?[0-9]{1,4}(?:\.[0-9]{1,4})?)\)"
_COMMANDS: dict[ShapeKind, str] = {
    "wall runs": rf"\\draw{_PLACE}--{_PLACE}",
    "pillars": rf"\\fill\[green\]{_PLACE}",
    "dead cells": rf"\\nodeat{_PLACE}",
    "path runs": rf"\\draw\[dashed,yellow\]{_PLACE}--{_PLACE}",
}
_MOST_SHAPES = 3_000
_HIGHLIGHT = 'stroke="#ff7ae0" stroke-opacity=".55" stroke-width=".7" stroke-linecap="round"'

_Shapes = dict[ShapeKind, list[tuple[str, ...]]]


def broken_rule(text: str) -> str | None:
    """Return the name of the first input rule that `text` breaks, or `None` if it is valid.

    The names are "too large", "not UTF-8", "character", "unequal rows", "too narrow", "too wide",
    "too tall", "too short", "link off the right" and "link off the bottom". The course's limit of
    31×41 points applies.
    """
    analysis = core.analyse(text.encode("utf-8", "surrogatepass"), COURSE_LIMITS)
    return analysis[0] if isinstance(analysis, tuple) else None


def terminal_picture(maze: Maze) -> str:
    """Return the picture that `maze draw` prints, in box-drawing characters and ANSI colours.

    Raises:
        ValueError: The maze has more than 1,000 points on a side.
    """
    return terminal(maze._analysis)


def explain(maze: Maze, count: str) -> tuple[str, str, str]:
    """Return two pictures and a rule that explain one of a maze's six counts.

    Args:
        maze: The maze to explain.
        count: The name of a field of `maze.counts`, such as "cul_de_sacs".

    Returns:
        The picture as SVG, the picture for a terminal, and the rule as a sentence.

    Raises:
        ValueError: `count` is not such a name, or the maze has more than 150 points on a side.
    """
    figure = figure_of(maze, count)
    return (
        count_svg.svg(figure, captioned=False),
        count_terminal.terminal(figure, captioned=False),
        RULES[count],
    )


def side_by_side(maze: Maze, written: str) -> tuple[str, str]:
    """Return the correct drawing and a student's drawing as SVG, with differences highlighted.

    Args:
        maze: The maze that the student had to draw.
        written: The TikZ source that the student's program wrote. It need not be trusted: it is
            never run, and only coordinates are copied from it.
    """
    expected, observed = _shapes(maze.to_tex()), _shapes(written)
    return _picture(maze, expected, observed), _picture(maze, observed, expected)


def _shapes(drawing: str) -> _Shapes:
    packed = "".join(drawing.split())
    return {kind: re.findall(command, packed)[:_MOST_SHAPES] for kind, command in _COMMANDS.items()}


def _picture(maze: Maze, shapes: _Shapes, other: _Shapes) -> str:
    highlights, groups = [], []
    for kind, (attributes, pattern) in SECTIONS.items():
        groups.append(f"<g {attributes}>{''.join(pattern % shape for shape in shapes[kind])}</g>")
        for shape in sorted({*shapes[kind]} - {*other[kind]}):
            highlights.append('<path d="M{} {}L{} {}"/>'.format(*shape[:2], *shape[-2:]))
    content = f'<g class="differs" {_HIGHLIGHT}>{"".join(highlights)}</g>{"".join(groups)}'
    return frame(maze.width, maze.height, content)
