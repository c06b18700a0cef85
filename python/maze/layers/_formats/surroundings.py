"""Finding a maze in a picture that also has a title, a caption or a frame."""

import numpy as np

from .lattice import Pixels, bounds

Box = tuple[slice, slice]

_MOST_CAPTIONS = 12  # a line above or below is one, and so is a letter to the side
_LEAST_SHARE = 0.6  # of all the dark pixels, for the maze


def walled_box(pixels: Pixels) -> Box | None:
    """Of what is left once the captions are cut off, if each of its sides is mostly wall."""
    rest = pixels.copy()
    least = _LEAST_SHARE * np.count_nonzero(pixels)
    for _ in range(_MOST_CAPTIONS + 1):
        if not rest.any() or np.count_nonzero(rest) < least:
            return None
        box = bounds(rest)
        # Each view has another side on top.
        views = rest[box], rest[box][::-1], rest[box].T, rest[box].T[::-1]
        unwalled = [view for view in views if view[0].mean() < 0.5]
        if not unwalled:
            return box
        if not any(_cut_off_top(view) for view in unwalled):
            return None
    return None


def _cut_off_top(pixels: Pixels) -> bool:
    """Clears the rows above the first blank one. False if there is none."""
    blank = np.flatnonzero(~pixels.any(1))
    if len(blank):
        pixels[: blank[0]] = False
    return len(blank) > 0


def box_in_a_frame(pixels: Pixels) -> Box | None:
    """Of a walled maze with a gate, which a closed frame surrounds and does not touch."""
    if not pixels.any():
        return None
    frame = bounds(pixels)
    framed = pixels[frame]
    if not is_closed(framed) or framed.all():
        return None
    within = bounds(~framed)  # the frame ends where the open pixels begin
    if any(side.any() for side in sides(framed[within])):
        return None
    unframed = np.zeros_like(pixels)
    unframed[frame][within] = framed[within]
    box = walled_box(unframed)
    return box if box and not is_closed(pixels[box]) else None


def sides(pixels: Pixels) -> tuple[Pixels, ...]:
    return pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]


def is_closed(pixels: Pixels) -> bool:
    return all(side.all() for side in sides(pixels))
