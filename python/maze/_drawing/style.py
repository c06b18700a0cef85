"""The look of the TikZ drawing, for the formats that copy it. Lengths are in cells."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .._core import Analysis

WALL, PILLAR, DEAD_CELL, PATH = "#0000ff", "#00ff00", "#ff0000", "#fff200"
LINE_WIDTH = 0.11
PILLAR_RADIUS = 0.2
CROSS_ARM = 0.28
DASH = 0.21
MARGIN = 1


def check_size(analysis: Analysis, limit: int, drawing: str) -> None:
    width, height = analysis.width, analysis.height
    if max(width, height) > limit:
        raise ValueError(
            f"{drawing} can show at most {limit:,}×{limit:,} points,"
            f" but the maze has {width:,}×{height:,}; draw it as .svg"
        )
