"""Mazes as other programs draw them."""

from io import BytesIO

import numpy as np
from PIL import Image, ImageDraw, ImageOps


def as_lines(walls, wall, corridor):
    """Posts and links are `wall` pixels thick."""
    for axis in 0, 1:
        walls = walls.repeat([corridor if n % 2 else wall for n in range(walls.shape[axis])], axis)
    return Image.fromarray(~walls).convert("L")


def as_strokes(walls, wall, corridor):
    """A line with flat ends for each link, as a plotting library draws, and no posts."""
    period = wall + corridor
    image = Image.new("L", [side // 2 * period + 2 * wall for side in walls.shape[::-1]], "white")
    draw = ImageDraw.Draw(image)
    for row, col in np.argwhere(walls):
        if (row + col) % 2:
            ends = col // 2, row // 2, (col + 1) // 2, (row + 1) // 2
            draw.line([wall + period * int(end) for end in ends], "black", wall)
    return image


def as_tiles(walls, side, seam):
    """A tile for each square, with seams of that colour."""
    image = Image.new("L", [count * side for count in walls.shape[::-1]], seam)
    for (row, col), is_wall in np.ndenumerate(walls):
        box = col * side + 1, row * side + 1, (col + 1) * side - 1, (row + 1) * side - 1
        image.paste(40 if is_wall else 240, box)
    return image


def with_margin(image, margin, colour="white"):
    return ImageOps.expand(image, margin, colour)


def scaled(image, factor):
    return image.resize([round(side * factor) for side in image.size], Image.Resampling.LANCZOS)


def saved(image, kind="png", **options):
    image.save(file := BytesIO(), kind, **options)
    return file.getvalue()
