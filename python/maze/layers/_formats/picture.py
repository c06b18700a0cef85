"""Pictures of mazes, read with a square for each pixel or for each part of the maze's grid."""

from io import BytesIO

import numpy as np
from PIL import Image

from ..._errors import MazeError
from .._errors import InvalidSizeError, NoPathError, TooFewGoalsError, refusal
from .._grid import Grid
from .._solve import shortest_path
from .._squares import SOLUTION, VISITED, WALL, Squares, check_size, low_byte, mark_gates
from .cells import has_thin_walls
from .lattice import Pixels, Reduced, bounds, reduced
from .pixels import Picture, check_pixels, is_dark, is_dark_or_grey, is_near, when_lighter
from .surroundings import (
    Framed,
    has_few_gates,
    has_outer_wall,
    is_closed,
    maze_and_lines,
    sides,
    walled_box,
    within_lines,
)

# The colours are in order of priority. All but the wall's have a bright channel, so they load as
# open squares.
_COLOURS = {WALL: (0, 0, 0), SOLUTION: (230, 30, 30), VISITED: (205, 225, 250)}
_WIDE = 0.6  # the fraction of a period above which a wall counts as wide
_OUTER_WALL = 0.8  # the least share of wall round a maze, to tell it from a part of one
_LEAST_SIDE = 5  # squares, for two cells
_SMALL = 4.5  # pixels per square, up to which a speck of noise can be mistaken for a wall
_WHITE = (255, 255, 255)
_EXACTLY: dict[str, dict[str, int]] = {
    "JPEG": {"quality": 95, "subsampling": 0},
    "WEBP": {"lossless": True},
}


def by_pixels(picture: Picture, wall: str | None) -> Squares:
    test = is_near(wall) if wall else is_dark
    pixels = picture.walls(test)
    may_be_spoilt = picture.is_lossy and (_has_hairlines(pixels) or _has_hairlines(~pixels))
    if may_be_spoilt and not np.array_equal(pixels, picture.walls(when_lighter(test))):
        raise _too_noisy(advice="")
    return _with_gates(pixels)


def by_cells(picture: Picture, wall: str | None) -> Squares | None:
    """Return the picture reduced to its cells, or `None` if it shows no regular grid."""
    # Noise, or a grey background, can spoil the first test.
    for test in [is_near(wall)] if wall else [is_dark_or_grey, is_dark]:
        pixels = picture.walls(test)
        check_pixels(*pixels.shape)
        if found := _maze_in(pixels, is_wall_named=bool(wall)):
            may_be_spoilt = picture.is_lossy and _has_small_squares(pixels, found)
            if may_be_spoilt and not _shows(picture.walls(when_lighter(test)), found):
                raise _too_noisy(advice=", or try --wall black" if test is is_dark_or_grey else "")
            if not wall and _may_be_light_on_dark(pixels, found):
                raise refusal(
                    "its light parts may be the walls, and its dark ones the corridors. Which are"
                    " the walls? Use --wall white or --wall black"
                )
            if not wall and has_a_way_round(found.walls):
                raise refusal(
                    "a line runs beside it, and a path could follow that from one edge to another."
                    " If it is a bar or a ruled line, crop it off; if it is a wall,"
                    " use --wall black"
                )
            return _with_gates(found.walls)
    return None


def _has_hairlines(pixels: Pixels) -> bool:
    """Return whether most lines are one pixel thick, so that one wrong pixel changes the maze."""
    is_solid = pixels[1:, 1:] & pixels[1:, :-1] & pixels[:-1, 1:] & pixels[:-1, :-1]
    return bool(4 * np.count_nonzero(is_solid) < np.count_nonzero(pixels))


def _has_small_squares(pixels: Pixels, grid: Reduced) -> bool:
    return pixels[bounds(pixels)].size <= _SMALL**2 * grid.walls.size


def _shows(pixels: Pixels, grid: Reduced) -> bool:
    found = _maze_in(pixels, is_wall_named=True)
    return found is not None and np.array_equal(found.walls, grid.walls)


def _too_noisy(advice: str) -> MazeError:
    return refusal(
        "its squares are so small that compression noise can be mistaken for walls. Save the"
        f" original as a PNG or with larger squares{advice}"
    )


def has_a_way_round(walls: Pixels) -> bool:
    """Return whether a path can join two openings in the border without entering the maze."""
    is_crossed = not (walls.any(0).all() and walls.any(1).all())
    if has_outer_wall(walls) and not is_crossed:  # a corridor may run round inside that wall
        return False
    boxes = maze_and_lines(walls)
    if not boxes or walls[boxes[0]].shape == walls.shape:
        return False
    maze = walls[boxes[0]]
    is_a_mere_wall = maze.all() or min(maze.shape) < _LEAST_SIDE
    if is_a_mere_wall or np.concatenate(sides(maze)).mean() < _OUTER_WALL:
        return False
    outside = _with_gates(walls)
    outside[boxes[0]] = WALL
    try:
        shortest_path(Grid._around(outside))
    except (NoPathError, TooFewGoalsError):
        return False
    return True


def _maze_in(pixels: Pixels, *, is_wall_named: bool) -> Reduced | None:
    """Return the maze in a picture, without any frame, ruled line, title or caption."""
    whole = reduced(pixels)
    if whole and not whole.is_rough and _is_a_gated_maze(whole.walls):
        return whole
    if (framed := within_lines(pixels)) and (inner := reduced(pixels[framed.maze])):
        if not _may_be_a_wall(framed, inner):
            return inner
        if not is_wall_named and is_closed(pixels[framed.frame]):
            raise refusal(
                "a closed line runs round it, one corridor away. If that is a frame, crop it off;"
                " if it is a wall, use --wall black"
            )
    if whole and not whole.is_rough:
        return whole
    box = walled_box(pixels)
    return reduced(pixels[box]) if box and box != bounds(pixels) else whole


def _may_be_a_wall(framed: Framed, grid: Reduced) -> bool:
    """Return whether each side of the frame lies one cell outside the maze, to within a pixel."""
    lengths = np.array([part.stop - part.start for part in framed.maze])
    periods = lengths / (np.array(grid.walls.shape) // 2 + grid.wall_share)
    gaps = np.array(framed.gaps())
    return bool(np.abs(np.rint(gaps - periods.repeat(2)))[gaps > 0].max() <= 1)


def _may_be_light_on_dark(pixels: Pixels, dark: Reduced) -> bool:
    """Return whether the light parts of the picture may be the walls.

    They may be if the dark parts do not form a maze with gates, and either the dark parts are wide
    or the light parts do form such a maze.
    """
    if is_closed(dark.walls) and dark.wall_share > _WIDE:
        return True
    if has_thin_walls(dark.walls) and not is_closed(dark.walls):
        return False
    if is_closed(dark.walls):
        pixels = pixels[bounds(pixels)]  # the page round a dark background is not a wall
    if not (light := reduced(~pixels)) or light.wall_share > _WIDE:
        return False
    return _is_a_gated_maze(light.walls)


def _is_a_gated_maze(walls: Pixels) -> bool:
    """Return whether the walls are thin, and include an outer wall with a few gates."""
    return has_thin_walls(walls) and not is_closed(walls) and has_few_gates(walls)


def fenced(squares: Squares) -> Squares:
    """Return the pixels with a rectangular outer wall's gates as goals, and no way round it."""
    walls = low_byte(squares, WALL).view(bool)
    framed = within_lines(walls)
    if not (box := framed.maze if framed else walled_box(walls)):
        return squares
    rows, cols = box
    inner = walls[box]
    for side in sides(inner):  # a notch in a corner is not a gate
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
    """Return a picture in the Pillow format `kind`, with squares `scale` pixels wide."""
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
