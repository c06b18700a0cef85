"""Finding the regular grid in a picture of a maze, and reducing the picture to it.

Along each axis, an **edge** is a place where a wall begins or ends in some row of pixels. There
are two kinds of grid, and each is found as the longest period on which all the edges lie.

- **Lines:** walls of one width between corridors of another. Corridors then begin at a whole number
  of periods from the first, and end at a whole number from the last. The outer walls may be of any
  thickness, or be missing.
- **Blocks:** squares of one size, any of which may be a wall. All edges lie on the one period.

An edge may be off by a sixth of the period, for the sake of scaling, smoothing and line caps. No
edge is passed over, so a picture with a stray wall has no grid rather than a wrong one.
"""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.bool]
"""True for a wall."""

_SLACK = 1 / 6
_LEAST_AGREEMENT = 0.6


class Reduced(NamedTuple):
    walls: Pixels
    wall_share: float
    """Of a period; a half for blocks."""


def bounds(pixels: Pixels) -> tuple[slice, slice]:
    """Of all but the margin. There must be a wall."""
    rows, cols = (np.flatnonzero(pixels.any(axis)) for axis in (1, 0))
    return slice(rows[0], rows[-1] + 1), slice(cols[0], cols[-1] + 1)


def reduced(pixels: Pixels) -> Reduced | None:
    """A square for each post, link and cell, or for each block."""
    if not pixels.any():
        return None
    pixels = pixels[bounds(pixels)]
    is_odd = pixels.shape[0] % 2 == pixels.shape[1] % 2 == 1
    if is_odd and pixels[::2, ::2].all() and not pixels[1::2, 1::2].any():
        return Reduced(pixels, 0.5)
    down, across = _Axis(pixels), _Axis(pixels.T)
    lines = _as_lines(pixels, down, across)
    if lines and not _is_tiled(lines):
        return _with_posts(lines)
    return _as_blocks(pixels, down, across) or (lines and _with_posts(lines))


class _Axis:
    """For each place between two rows of pixels, how many walls end there and how many begin."""

    def __init__(self, pixels: Pixels) -> None:
        self.pixels, self.length = pixels, len(pixels)
        self.ends = np.pad((pixels[:-1] > pixels[1:]).sum(1), 1)
        self.begins = np.pad((pixels[:-1] < pixels[1:]).sum(1), 1)


def _longest_period(places: NDArray[np.intp], span: int) -> float | None:
    """A whole part of `span`, of two pixels or more, near whose multiples all the places lie."""
    for parts in range(1, span // 2 + 1):
        period = span / parts
        off = np.abs(places - np.rint(places / period) * period).max(initial=0)
        # A picture that is smaller than this cannot be scaled by a fraction and stay legible.
        if off <= (_SLACK * period if period >= 5 else 0):
            return period
    return None


def _sampled(pixels: Pixels, row_cuts: Iterable[int], col_cuts: Iterable[int]) -> Pixels:
    """What most pixels between the cuts are."""
    for cuts in row_cuts, col_cuts:
        bands = (pixels[top:bottom] for top, bottom in pairwise(cuts))
        pixels = np.array([2 * band.sum(0) > len(band) for band in bands]).T
    return pixels


class _Lines(NamedTuple):
    first: int
    """Where the first corridor begins."""
    last: int
    """Where the last one ends."""
    period: float
    wall: float


def _as_lines(pixels: Pixels, down: _Axis, across: _Axis) -> Reduced | None:
    if not (rows := _lines_along(down)) or not (cols := _lines_along(across)):
        return None
    rows, cols = _squared(rows, cols), _squared(cols, rows)
    walls = _sampled(pixels, _cuts(down, rows), _cuts(across, cols))
    return Reduced(walls, (rows.wall / rows.period + cols.wall / cols.period) / 2)


def _lines_along(axis: _Axis) -> _Lines | None:
    if not axis.ends.any() or not axis.begins.any():
        return None
    first, last = _outer_wall(axis.ends), axis.length - _outer_wall(axis.begins[::-1])
    if last <= first:
        return None
    from_first = np.flatnonzero(axis.ends[first:last])
    from_last = np.flatnonzero(axis.begins[last:first:-1])
    places = np.union1d(from_first, from_last)
    inside = last - first
    if places[-1] <= _SLACK * min(inside, 6 * first):  # one corridor, and no wall within
        return _Lines(first, last, inside + first, first)
    if not (period := _longest_period(places, int(places[-1]))):
        return None
    wall = -inside % period
    return _Lines(first, last, period, wall) if 0.25 < wall < period - 0.25 else None


def _outer_wall(edges: NDArray[np.intp]) -> int:
    """Its thickness. A round cap has edges before the wall's own, which is the strongest."""
    earliest = int(np.argmax(edges > 0))
    return earliest + int(np.argmax(edges[earliest : 2 * earliest + 1]))


def _squared(lines: _Lines, other: _Lines) -> _Lines:
    """In a small maze a line may have no wall to show it. Then cells are taken to be square."""
    times = round(lines.period / other.period)
    is_a_multiple = abs(lines.period - times * other.period) <= _SLACK * other.period
    has_the_same_walls = abs(lines.wall - other.wall) < max(0.3 * other.wall, min(other.wall, 1.1))
    if times > 1 and is_a_multiple and has_the_same_walls:
        return lines._replace(period=lines.period / times)
    return lines


def _cuts(axis: _Axis, lines: _Lines) -> list[int]:
    """Where each wall begins and ends. A missing outer wall does both at the picture's edge."""
    first, last, period, wall = lines
    before = _corridors_outside(axis.pixels[: max(round(first - wall), 0)], lines)
    after = _corridors_outside(axis.pixels[round(last + wall) :], lines)
    inside = round((last - first + wall) / period)
    cuts = []
    for line in range(-before, inside + after + 1):
        begin = _snapped(axis.begins, last - (inside - line) * period, period)
        end = _snapped(axis.ends, first + line * period, period)
        cuts += [begin, max(end, begin + 1)]
    return np.clip(cuts, 0, axis.length).tolist()  # type: ignore[no-any-return]


def _corridors_outside(beyond: Pixels, lines: _Lines) -> int:
    """What lies beyond the outermost line is more of that wall, unless it is mostly open."""
    is_open = 2 * np.count_nonzero(beyond) < beyond.size
    return round((len(beyond) + lines.wall) / lines.period) if is_open else 0


def _snapped(edges: NDArray[np.intp], place: float, period: float) -> int:
    """The strongest edge near a place."""
    reach = int(_SLACK * period)
    start = max(round(place) - reach, 0)
    near = edges[start : max(round(place) + reach + 1, 0)]
    return start + int(near.argmax()) if near.any() else round(place)


def _is_tiled(lines: Reduced) -> bool:
    """Whether the lines are only the seams between blocks: all drawn, or none."""
    walls = lines.walls if lines.wall_share < 0.5 else np.pad(~lines.walls, 1)
    is_open = ~walls[1::2, 1::2]
    seams = np.concatenate(
        [
            walls[2:-1:2, 1::2][is_open[:-1] & is_open[1:]],
            walls[1::2, 2:-1:2][is_open[:, :-1] & is_open[:, 1:]],
        ]
    )
    return not is_open.all() and (bool(seams.all()) or not seams.any())


def _with_posts(lines: Reduced) -> Reduced:
    """Where walls are lines, a post that no wall meets is not drawn."""
    if lines.wall_share < 0.45:
        lines.walls[::2, ::2] = True
    return lines


def _as_blocks(pixels: Pixels, down: _Axis, across: _Axis) -> Reduced | None:
    cuts = []
    for axis in down, across:
        if not (side := _longest_period(np.flatnonzero(axis.ends + axis.begins), axis.length)):
            return None
        cuts.append(np.rint(np.arange(round(axis.length / side) + 1) * side).astype(int))
    walls = _sampled(pixels, *cuts)
    # Thin lines lie near the edges of blocks too, but the blocks then leave them out.
    drawn = walls.repeat(np.diff(cuts[0]), 0).repeat(np.diff(cuts[1]), 1)
    wall_pixels, agreeing = np.count_nonzero(pixels), np.count_nonzero(drawn & pixels)
    is_like = agreeing >= _LEAST_AGREEMENT * wall_pixels and not walls.all()
    return Reduced(walls, 0.5) if is_like else None
