"""Finding a maze in a picture that also has a title, a caption, a frame or other lines.

A rule, here, is a ruled line or a solid bar beside the maze.
"""

from typing import NamedTuple

import numpy as np

from ..._signs import is_walled_by
from .lattice import Pixels, bounds

Box = tuple[slice, slice]

_MOST_CUTS = 12  # a line above or below takes one, and so does a letter to the side
_LEAST_SHARE = 0.6  # of all the dark pixels outside frames and rules, for the maze
_WALLED = 0.5  # the share of a side that is wall
_SOLID = 0.8  # the share of a rule that is dark; a window's bar has its title in it


class Framed(NamedTuple):
    maze: Box
    frame: Box
    """The box that contains the maze and the nearest line."""

    def gaps(self) -> list[int]:
        """Return how far the frame reaches beyond the maze, in the order of `sides`."""
        return [
            gap
            for maze, frame in zip(self.maze, self.frame, strict=True)
            for gap in (maze.start - frame.start, frame.stop - maze.stop)
        ]


def walled_box(pixels: Pixels) -> Box | None:
    """Return the box that remains without the captions, if each of its sides is mostly wall."""
    boxes = _peeled(pixels, with_lines=False)
    return boxes[0] if boxes else None


def within_lines(pixels: Pixels) -> Framed | None:
    """Find a walled maze that has a gate, beside a frame or a rule that does not touch it."""
    boxes = maze_and_lines(pixels)
    return Framed(*boxes[:2]) if len(boxes) > 1 and not is_closed(pixels[boxes[0]]) else None


def maze_and_lines(pixels: Pixels) -> list[Box]:
    """Return the box of a walled maze, if there is one, and then that of each line beside it."""
    boxes = _peeled(pixels, with_lines=True)
    if len(boxes) > 1 and _is_its_own_wall(pixels, Framed(*boxes[:2])):
        del boxes[0]
    return boxes


def _is_its_own_wall(pixels: Pixels, framed: Framed) -> bool:
    """Return whether a single line faces all the gates, and so is the maze's own outer wall."""
    has_line = [gap > 0 for gap in framed.gaps()]
    has_gate = [not side.all() for side in sides(pixels[framed.maze])]
    return sum(has_line) == 1 and has_gate == has_line


def _peeled(pixels: Pixels, *, with_lines: bool) -> list[Box]:
    """Return the maze's box, if any, then the box of each line round it, nearest first."""
    rest, total = pixels.copy(), np.count_nonzero(pixels)
    frames: list[Box] = []
    found: list[Box] = []
    for _ in range(_MOST_CUTS + 1):
        left = np.count_nonzero(rest)
        if not left or left < _LEAST_SHARE * total:
            break
        box = bounds(rest)
        # Each view has another side on top.
        views = rest[box], rest[box][::-1], rest[box].T, rest[box].T[::-1]
        unwalled = [view for view in views if view[0].mean() < _WALLED]
        if not unwalled:
            found = [box, *frames]
        if with_lines and (_cut_off_frame(rest[box]) or any(map(_cut_off_rule, views))):
            frames.insert(0, box)
            total -= left - np.count_nonzero(rest)
        elif not any(map(_cut_off_caption, unwalled)):
            break
    return found


def _cut_off_frame(pixels: Pixels) -> bool:
    """Clear the sides that are dark from end to end, if nothing touches them. Return true if so."""
    if pixels.all():
        return False
    within = bounds(~pixels)  # a frame ends where the open pixels begin
    is_dark = [side.all() for side in sides(pixels)]
    is_touched = [side.any() for side in sides(pixels[within])]
    if not any(is_dark) or np.logical_and(is_dark, is_touched).any():
        return False
    inside = pixels[within].copy()
    pixels[:] = False
    pixels[within] = inside
    return True


def _cut_off_rule(pixels: Pixels) -> bool:
    """Clear the top band if it is an unbroken line that looks like a wall. Return true if so."""
    band = _top_band(pixels)
    if not band.size or band[0].mean() < _WALLED:
        return False
    line = band[bounds(band)]
    is_a_rule = bool(line.any(0).all() and line.mean() > _SOLID)
    if is_a_rule:
        band[:] = False
    return is_a_rule


def _cut_off_caption(pixels: Pixels) -> bool:
    """Clear the top band, and return whether there was one."""
    band = _top_band(pixels)
    band[:] = False
    return band.size > 0


def _top_band(pixels: Pixels) -> Pixels:
    """Return the rows above the first blank one, or no rows if none is blank."""
    return pixels[: np.argmin(pixels.any(1))]


def sides(pixels: Pixels) -> tuple[Pixels, ...]:
    return pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]


def has_outer_wall(walls: Pixels) -> bool:
    return min(walls.shape) >= 3 and all(side.mean() > _WALLED for side in sides(walls))


def has_few_gates(walls: Pixels) -> bool:
    """Return whether the border is all wall, except for a few squares at most."""
    return is_walled_by("1", "".join(map(str, np.concatenate(sides(walls)).astype(int))))


def is_closed(pixels: Pixels) -> bool:
    return all(side.all() for side in sides(pixels))
