"""The drawing as SVG."""

from __future__ import annotations

from . import style

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .._core import Analysis
    from .._types import ShapeKind

_PIXELS_A_CELL = 24
_LINE = '<path d="M%s %sL%s %s"/>\n'
_ARM, _SPAN = (str(arms * style.CROSS_ARM).lstrip("0") for arms in (1, 2))
# The cross starts at the centre, and is terse so that it fits a pattern:
# "m-.28-.28.56.56m0-.56-.56.56".
_CROSS = f"m-{_ARM}-{_ARM}{_SPAN}{_SPAN}m0-{_SPAN}-{_SPAN}{_SPAN}"

SECTIONS: dict[ShapeKind, tuple[str, str]] = {
    "wall runs": (f'stroke="{style.WALL}"', _LINE),
    "pillars": (f'fill="{style.PILLAR}"', f'<circle cx="%s" cy="%s" r="{style.PILLAR_RADIUS}"/>\n'),
    "dead cells": (f'stroke="{style.DEAD_CELL}"', f'<path d="M%s %s{_CROSS}"/>\n'),
    "path runs": (f'stroke="{style.PATH}" stroke-dasharray="{style.DASH}"', _LINE),
}
"""The attributes of the SVG group for each kind of shape, and the pattern of one shape."""


def svg(analysis: Analysis) -> str:
    groups = (
        analysis.draw(((f"<g {attributes}>\n", kind, pattern),), "</g>\n")
        for kind, (attributes, pattern) in SECTIONS.items()
    )
    return frame(analysis.width, analysis.height, "".join(groups))


def frame(width: int, height: int, content: str) -> str:
    """Return an SVG document with `content` on a white page for `width` by `height` points."""
    margin = style.MARGIN
    across, down = width - 1 + 2 * margin, height - 1 + 2 * margin
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="-{margin} -{margin} {across} {down}"'
        f' width="{across * _PIXELS_A_CELL}" height="{down * _PIXELS_A_CELL}"'
        f' fill="none" stroke-width="{style.LINE_WIDTH}">\n'
        f'<rect x="-{margin}" y="-{margin}" width="{across}" height="{down}" fill="#fff"/>\n'
        f"{content}</svg>\n"
    )
