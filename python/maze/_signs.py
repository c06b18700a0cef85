"""The meaning of each character, or sign, in a grid of characters.

This module avoids NumPy, because `_detection` imports it.
"""

from collections.abc import Sequence

WALL_SIGNS = frozenset("#Xx*█▓▉▇■⬛")
OPEN_SIGNS = frozenset(" ._·░□⬜")
START_SIGNS, END_SIGNS = "SsA", "EeGgFB"
MARKS = START_SIGNS + END_SIGNS

_FEWEST_GATES, _MOST_GATES, _GATE_SHARE = 2, 8, 0.2


def border_of(rows: Sequence[str]) -> str:
    """Return the characters on the border of a grid whose rows are equally long."""
    return rows[0] + rows[-1] + "".join(row[0] + row[-1] for row in rows[1:-1])


def is_walled_by(sign: str, border: str) -> bool:
    """Return whether the border consists of `sign`, except for a few gates."""
    allowed = min(max(_GATE_SHARE * len(border), _FEWEST_GATES), _MOST_GATES)
    return len(border) - border.count(sign) <= allowed
