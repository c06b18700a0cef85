"""The drawing as PNG."""

from __future__ import annotations

import math
from collections.abc import Iterator
from io import BytesIO
from typing import TYPE_CHECKING

from . import style

if TYPE_CHECKING:
    from .._core import Analysis
    from .._types import ShapeKind

_LARGEST_SIDE = 1_000
CANVAS = 8_192
OVERSAMPLING = 2  # Pillow does not smooth edges, so draw large and shrink


def png(analysis: Analysis) -> bytes:
    from PIL import Image, ImageDraw  # imported late, since Pillow is slow to load

    style.check_size(analysis, _LARGEST_SIDE, "a PNG")
    across, down = (side - 1 + 2 * style.MARGIN for side in (analysis.width, analysis.height))
    scale = min(64, CANVAS // max(across, down))
    image = Image.new("RGB", (across * scale, down * scale), "white")
    draw = ImageDraw.Draw(image)
    width = max(OVERSAMPLING, round(style.LINE_WIDTH * scale))

    def shapes(kind: ShapeKind, arity: int, offset: float) -> Iterator[tuple[float, ...]]:
        pixels = ((c + offset + style.MARGIN) * scale for c in analysis.coordinates(kind))
        return zip(*[pixels] * arity, strict=True)

    for run in shapes("wall runs", 4, 0):
        draw.line(run, style.WALL, width)
    for centre in shapes("pillars", 2, 0):
        draw.circle(centre, style.PILLAR_RADIUS * scale, style.PILLAR)
    arm = style.CROSS_ARM * scale
    for x, y in shapes("dead cells", 2, 0.5):
        draw.line((x - arm, y - arm, x + arm, y + arm), style.DEAD_CELL, width)
        draw.line((x - arm, y + arm, x + arm, y - arm), style.DEAD_CELL, width)
    for run in shapes("path runs", 4, 0.5):
        for dash in _dashes(run, style.DASH * scale):
            draw.line(dash, style.PATH, width)

    content = BytesIO()
    image.reduce(OVERSAMPLING).save(content, "png")
    return content.getvalue()


def _dashes(run: tuple[float, ...], dash: float) -> Iterator[tuple[float, ...]]:
    left, top, right, bottom = run
    for number in range(0, math.ceil((right - left + bottom - top) / dash), 2):
        start, end = number * dash, (number + 1) * dash
        yield (
            min(left + start, right),
            min(top + start, bottom),
            min(left + end, right),
            min(top + end, bottom),
        )
