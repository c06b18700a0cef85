"""A picture, with a square for each pixel or for each part of its grid."""

from io import BytesIO

import numpy as np
from PIL import Image

from ..._signs import is_walled_by
from .._errors import InvalidSizeError, refusal
from .._squares import SOLUTION, VISITED, WALL, Squares, check_size, low_byte, mark_gates
from .cells import has_thin_walls
from .lattice import Pixels, Reduced, bounds, reduced
from .pixels import Picture, check_pixels, is_dark, is_dark_or_grey, is_near
from .surroundings import Framed, is_closed, sides, walled_box, within_lines

# In order of precedence. All but a wall have a bright channel, and so reload as open.
_COLOURS = {WALL: (0, 0, 0), SOLUTION: (230, 30, 30), VISITED: (205, 225, 250)}
_WIDE = 0.6  # of a period, for a wall
_WHITE = (255, 255, 255)
_EXACTLY: dict[str, dict[str, int]] = {
    "JPEG": {"quality": 95, "subsampling": 0},
    "WEBP": {"lossless": True},
}


def by_pixels(picture: Picture, wall: str | None) -> Squares:
    return _with_gates(picture.walls(is_near(wall) if wall else is_dark))


def by_cells(picture: Picture, wall: str | None) -> Squares | None:
    """`None` if it shows no regular grid."""
    # Noise, or a grey background, can spoil the first test.
    for test in [is_near(wall)] if wall else [is_dark_or_grey, is_dark]:
        pixels = picture.walls(test)
        check_pixels(*pixels.shape)
        if found := _maze_in(pixels, is_wall_named=bool(wall)):
            if not wall and _may_be_light_on_dark(pixels, found):
                raise refusal(
                    "its light parts may be the walls, and its dark ones the corridors. Which are"
                    " the walls? Say --wall white or --wall black"
                )
            return _with_gates(found.walls)
    return None


def _maze_in(pixels: Pixels, *, is_wall_named: bool) -> Reduced | None:
    """Without a frame, a rule, a title or a caption."""
    whole = reduced(pixels)
    if whole and not whole.is_rough and _is_a_gated_maze(whole.walls):
        return whole
    if (framed := within_lines(pixels)) and (inner := reduced(pixels[framed.maze])):
        if not _may_be_a_wall(framed, inner):
            return inner
        if not is_wall_named and is_closed(pixels[framed.frame]):
            raise refusal(
                "a closed line runs round it, one corridor away. If that is a frame, crop it off;"
                " if it is a wall, say --wall black"
            )
    if whole and not whole.is_rough:
        return whole
    box = walled_box(pixels)
    return reduced(pixels[box]) if box and box != bounds(pixels) else whole


def _may_be_a_wall(framed: Framed, grid: Reduced) -> bool:
    """Whether the frame, on each side where there is one, lies a cell further out, to a pixel."""
    lengths = np.array([part.stop - part.start for part in framed.maze])
    periods = lengths / (np.array(grid.walls.shape) // 2 + grid.wall_share)
    gaps = np.array(framed.gaps())
    return bool(np.abs(np.rint(gaps - periods.repeat(2)))[gaps > 0].max() <= 1)


def _may_be_light_on_dark(pixels: Pixels, dark: Reduced) -> bool:
    """Whether the dark parts make no maze with gates, and are wide or the light ones make one."""
    if is_closed(dark.walls) and dark.wall_share > _WIDE:
        return True
    if has_thin_walls(dark.walls) and not is_closed(dark.walls):
        return False
    if is_closed(dark.walls):
        pixels = pixels[bounds(pixels)]  # the page round a dark ground is no wall
    if not (light := reduced(~pixels)) or light.wall_share > _WIDE:
        return False
    return _is_a_gated_maze(light.walls)


def _is_a_gated_maze(walls: Pixels) -> bool:
    """Whether they are thin, with an outer wall but for a few gates."""
    border = "".join(map(str, np.concatenate(sides(walls)).astype(int)))
    return has_thin_walls(walls) and "0" in border and is_walled_by("1", border)


def fenced(squares: Squares) -> Squares:
    """Pixels, with the gates in a rectangular outer wall as goals, and no way round that wall."""
    walls = low_byte(squares, WALL).view(bool)
    framed = within_lines(walls)
    if not (box := framed.maze if framed else walled_box(walls)):
        return squares
    rows, cols = box
    inner = walls[box]
    for side in sides(inner):  # a notch in a corner is no gate
        first, last = np.flatnonzero(side)[[0, -1]]
        side[:first] = side[last:] = True
    squares &= WALL
    squares[max(rows.start - 1, 0) : rows.stop + 1, max(cols.start - 1, 0) : cols.stop + 1] = WALL
    squares[box] = inner
    mark_gates(squares[box])
    return squares


def _with_gates(walls: Pixels) -> Squares:
    squares = walls.astype(np.uint32, order="C")
    mark_gates(squares)
    return squares


def write(squares: Squares, kind: str = "PNG", scale: int = 1) -> bytes:
    """`kind` is Pillow's name for the format, and `scale` the side of a square in pixels."""
    if not squares.size:
        raise refusal("a picture needs at least one square", InvalidSizeError)
    rows, cols = squares.shape
    check_size(rows * scale, cols * scale, f"at a scale of {scale:,}: ")
    if kind != "PNG":
        check_pixels(rows * scale, cols * scale)
    flags = low_byte(squares, WALL | SOLUTION | VISITED)
    if flags.max() <= WALL:
        image = Image.fromarray(flags == 0)
    else:
        image = Image.fromarray(flags)
        image.putpalette([c for value in range(16) for c in _COLOURS.get(value & -value, _WHITE)])
    if scale > 1:
        image = image.resize((cols * scale, rows * scale), Image.Resampling.NEAREST)
    content = BytesIO()
    (image.convert("RGB") if kind in _EXACTLY else image).save(
        content, kind, **_EXACTLY.get(kind, {})
    )
    return content.getvalue()
