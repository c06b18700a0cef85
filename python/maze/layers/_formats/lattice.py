"""Finding the regular grid in a picture of a maze, and reducing the picture to it.

Along each axis, an **edge** is a place where a wall begins or ends in some row of pixels. There
are two kinds of grid, and each is found as the longest period on which all the edges lie.

- **Lines:** walls of one width between corridors of another. Corridors then begin at a whole number
  of periods from the first, and end at a whole number from the last. The outer walls may be of any
  thickness, or be missing.
- **Blocks:** squares of one size, any of which may be a wall. All edges lie on the one period.

Where no period is exact, an edge may be off by a sixth of one, for the sake of scaling, smoothing
and line caps. Only edges no longer than a wall is thick are ever ignored, so a picture with a
stray wall has no grid rather than a wrong one.
"""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .cells import has_thin_walls

Pixels = NDArray[np.bool]
"""A two-dimensional array that is true for each wall."""

_SLACK = 1 / 6
_LEAST_INEXACT = 5  # pixels; a shorter period must be met exactly
_LEAST_AGREEMENT = 0.6
_THICK = 0.6  # the share of wall in each of the outermost two rows and columns
_FEWEST_LINES = 8  # to tell that a grid is too fine
# The shortest edge that counts, in pixels. A single pixel may be noise at the side of a wall.
_EXACT, _NO_FRINGE = 1, 2


class Reduced(NamedTuple):
    walls: Pixels
    wall_share: float
    """The thickness of a wall as a fraction of the period. It is a half for blocks."""
    is_rough: bool = False
    """True if the grid is made of lines and some edges did not lie exactly on them."""


def bounds(pixels: Pixels) -> tuple[slice, slice]:
    """Return the rows and columns that are not margin. There must be at least one wall."""
    rows, cols = (np.flatnonzero(pixels.any(axis)) for axis in (1, 0))
    return slice(rows[0], rows[-1] + 1), slice(cols[0], cols[-1] + 1)


def reduced(pixels: Pixels) -> Reduced | None:
    """Return a square for each post, link and cell, or each block. `None` means no grid."""
    if not pixels.any():
        return None
    pixels = pixels[bounds(pixels)]
    if has_thin_walls(pixels):
        return Reduced(pixels, 0.5)
    lines = _as_lines(pixels, shortest_edge=_EXACT)
    if not lines or _has_filled_cells(lines):  # a short period can be exact by chance
        lines = _as_lines(pixels, shortest_edge=_NO_FRINGE) or lines
    if lines and not _is_tiled(lines):
        return (_as_strokes(pixels) if _has_filled_cells(lines) else None) or _with_posts(lines)
    if not (blocks := _as_blocks(pixels)):
        return _as_strokes(pixels) or (lines and _with_posts(lines))
    # Strokes can fit small blocks too, but their outer wall is then several blocks thick.
    is_thick = min(blocks.walls[:2].mean(1).min(), blocks.walls[:, :2].mean(0).min()) > _THICK
    return (_as_strokes(pixels) if is_thick else None) or blocks


class _Axis:
    """The number of walls that end, and that begin, between each two rows of pixels."""

    def __init__(self, pixels: Pixels, shortest_edge: int) -> None:
        self.pixels, self.length = pixels, len(pixels)
        self._shortest_edge = shortest_edge
        self.ends = self._counted(pixels[:-1] > pixels[1:])
        self.begins = self._counted(pixels[:-1] < pixels[1:])

    def _counted(self, changes: Pixels) -> NDArray[np.intp]:
        length = 1
        while length < self._shortest_edge:
            step = min(length, self._shortest_edge - length)
            changes, length = changes[:, :-step] & changes[:, step:], length + step
        return np.pad(np.count_nonzero(changes, axis=1), 1)

    def slack(self, period: float) -> float:
        """Return how far an edge may be from its expected position."""
        is_exact = self._shortest_edge == _EXACT or period < _LEAST_INEXACT
        return 0 if is_exact else _SLACK * period

    def has_period(self, places: NDArray[np.intp], period: float) -> bool:
        off = np.abs(places - np.rint(places / period) * period)
        return bool(off.max(initial=0) <= self.slack(period))

    def longest_period(self, places: NDArray[np.intp], span: int) -> float | None:
        """Return the longest period of at least 2 pixels that divides `span` and fits `places`."""
        periods = (span / parts for parts in range(1, span // 2 + 1))
        return next((period for period in periods if self.has_period(places, period)), None)


def _sampled(pixels: Pixels, row_cuts: Iterable[int], col_cuts: Iterable[int]) -> Pixels:
    """Return the majority value of the pixels between each pair of cuts."""
    for cuts in row_cuts, col_cuts:
        bands = (pixels[top:bottom] for top, bottom in pairwise(cuts))
        pixels = np.array([2 * band.sum(0) > len(band) for band in bands]).T
    return pixels


class _Lines(NamedTuple):
    first: int
    """The position at which the first corridor begins."""
    last: int
    """The position at which the last corridor ends."""
    period: float
    wall: float
    places: NDArray[np.intp]
    """The distance of each edge from the matching edge of the first or the last corridor."""


def _as_lines(pixels: Pixels, *, shortest_edge: int) -> Reduced | None:
    down, across = _Axis(pixels, shortest_edge), _Axis(pixels.T, shortest_edge)
    if not (rows := _lines_along(down)) or not (cols := _lines_along(across)):
        return None
    rows, cols = _squared(down, rows, cols), _squared(across, cols, rows)
    walls = _sampled(pixels, _cuts(down, rows), _cuts(across, cols))
    is_rough = shortest_edge != _EXACT
    if is_rough and (_is_too_fine(walls) or _is_too_fine(walls.T)):
        return None
    wall_share = (rows.wall / rows.period + cols.wall / cols.period) / 2
    return Reduced(walls, wall_share, is_rough)


def _has_filled_cells(lines: Reduced) -> bool:
    return bool(lines.walls[1::2, 1::2].any())


def _is_too_fine(walls: Pixels) -> bool:
    """Return whether a third of the lines have no wall, as when a letter sets the period."""
    is_used = walls[::2, 1::2].sum(1) > 0
    return len(is_used) >= _FEWEST_LINES and bool(3 * np.count_nonzero(~is_used) >= len(is_used))


def _as_strokes(pixels: Pixels) -> Reduced | None:
    """Reduce a picture whose lines have flat ends, ignoring the ends, which stop inside a post."""
    if not (ends := _Axis(pixels, _NO_FRINGE).ends).any():
        return None
    lines = _as_lines(pixels, shortest_edge=_outer_wall(ends) + 1)
    if not lines or _has_filled_cells(lines):
        return None
    lines.walls[::2, ::2] = True
    return lines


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
    if places[-1] <= min(axis.slack(inside), first):  # one corridor, and no wall within
        return _Lines(first, last, inside + first, first, places)
    if not (period := axis.longest_period(places, int(places[-1]))):
        return None
    wall = -inside % period
    return _Lines(first, last, period, wall, places) if 0.25 < wall < period - 0.25 else None


def _outer_wall(edges: NDArray[np.intp]) -> int:
    """Return the thickness of the outer wall, ignoring the weak edges of rounded line ends."""
    earliest = int(np.argmax(edges > 0))
    near = edges[earliest : 2 * earliest + 1]
    return earliest + int(np.argmax(3 * near >= near.max()))


def _squared(axis: _Axis, lines: _Lines, other: _Lines) -> _Lines:
    """Assume square cells if that fits, since a line of a small maze may have no wall on it."""
    length = lines.last - lines.first + other.wall
    cells = max(round(length / other.period), 1)
    is_finer = length / cells < 0.9 * lines.period
    is_a_fit = abs(length - cells * other.period) <= axis.slack(other.period)
    if is_finer and is_a_fit and axis.has_period(lines.places, length / cells):
        return lines._replace(period=length / cells, wall=other.wall)
    return lines


def _cuts(axis: _Axis, lines: _Lines) -> list[int]:
    """Return where each wall begins and ends. A missing outer wall has no thickness."""
    first, last, period, wall, _ = lines
    before = _corridors_outside(axis.pixels[: max(round(first - wall), 0)], lines)
    after = _corridors_outside(axis.pixels[round(last + wall) :], lines)
    inside = round((last - first + wall) / period)
    cuts = []
    for line in range(-before, inside + after + 1):
        begin = _snapped(axis, axis.begins, last - (inside - line) * period, period)
        end = _snapped(axis, axis.ends, first + line * period, period)
        cuts += [begin, max(end, begin + 1)]
    return np.clip(cuts, 0, axis.length).tolist()  # type: ignore[no-any-return]


def _corridors_outside(beyond: Pixels, lines: _Lines) -> int:
    """Return the number of corridors beyond the outermost line, if that area is mostly open."""
    is_open = 2 * np.count_nonzero(beyond) < beyond.size
    half_a_corridor = (lines.period - lines.wall) / 2
    return int((len(beyond) + lines.wall + half_a_corridor) / lines.period) if is_open else 0


def _snapped(axis: _Axis, edges: NDArray[np.intp], place: float, period: float) -> int:
    """Return the position of the strongest edge near `place`."""
    reach = int(axis.slack(period))
    start = max(round(place) - reach, 0)
    near = edges[start : max(round(place) + reach + 1, 0)]
    return start + int(near.argmax()) if near.any() else round(place)


def _is_tiled(lines: Reduced) -> bool:
    """Return whether the lines are only the seams between blocks: all are drawn, or none is."""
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
    """Add every post if the walls are thin lines, since a post that no wall meets is not drawn."""
    if lines.wall_share < 0.45:
        lines.walls[::2, ::2] = True
    return lines


def _as_blocks(pixels: Pixels) -> Reduced | None:
    cuts = []
    for axis in _Axis(pixels, _NO_FRINGE), _Axis(pixels.T, _NO_FRINGE):
        if not (side := axis.longest_period(np.flatnonzero(axis.ends + axis.begins), axis.length)):
            return None
        cuts.append(np.rint(np.arange(round(axis.length / side) + 1) * side).astype(int))
    walls = _sampled(pixels, *cuts)
    # Thin lines lie near the edges of blocks too, but the blocks then leave them out.
    drawn = walls.repeat(np.diff(cuts[0]), 0).repeat(np.diff(cuts[1]), 1)
    wall_pixels, agreeing = np.count_nonzero(pixels), np.count_nonzero(drawn & pixels)
    is_like = agreeing >= _LEAST_AGREEMENT * wall_pixels and not walls.all()
    return Reduced(walls, 0.5) if is_like else None
