"""What it takes to mark the assignment, and to show a student what is wrong."""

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
    """A name for the first rule of the input that `text` breaks, such as `"unequal rows"`."""
    analysis = core.analyse(text.encode("utf-8", "surrogatepass"), COURSE_LIMITS)
    return analysis[0] if isinstance(analysis, tuple) else None


def terminal_picture(maze: Maze) -> str:
    """In box characters and ANSI colours."""
    return terminal(maze._analysis)


def explain(maze: Maze, count: str) -> tuple[str, str, str]:
    """For a field of `maze.counts`: its picture as SVG and for a terminal, and its rule."""
    figure = figure_of(maze, count)
    return (
        count_svg.svg(figure, captioned=False),
        count_terminal.terminal(figure, captioned=False),
        RULES[count],
    )


def side_by_side(maze: Maze, written: str) -> tuple[str, str]:
    """As SVG, the right drawing and an untrusted one in TikZ, with the differences picked out."""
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
