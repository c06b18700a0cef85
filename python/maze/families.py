"""Generators of mazes in the course's format, for tests, benchmarks and the grader.

Each generator takes a width and a height in points, both at least 2, and a seed. It returns text
for `Maze.from_text`, and the same arguments give the same maze on every platform. The generators
work on a whole row or corridor at a time, so very large mazes are quick too.
"""

from collections.abc import Callable, Iterator
from hashlib import shake_128
from itertools import product

from ._backend import core

_DIGITS = bytes.maketrans(b"\0\1\2\3", b"0123")
_IS_WALL = bytes(square & 1 for square in range(256))


def _text(width: int, rights: bytes | bytearray, downs: bytes | bytearray) -> str:
    """Return the maze whose links are given as 0 or 1 for each point. Drop links off the grid."""
    rights, downs = bytearray(rights), bytearray(downs)
    rights[width - 1 :: width] = bytes(len(rights) // width)
    downs[-width:] = bytes(width)
    links = int.from_bytes(rights) | int.from_bytes(downs) << 1
    digits = links.to_bytes(len(rights)).translate(_DIGITS).decode()
    return "".join(digits[at : at + width] + "\n" for at in range(0, len(digits), width))


def empty(width: int, height: int, seed: int) -> str:
    """Return a maze of `width` by `height` points that has no walls. `seed` is ignored."""
    return ("0" * width + "\n") * height


def full(width: int, height: int, seed: int) -> str:
    """Return a maze of `width` by `height` points that has every wall. `seed` is ignored."""
    return ("3" * (width - 1) + "2\n") * (height - 1) + "1" * (width - 1) + "0\n"


def scattered(width: int, height: int, seed: int, density: float | None = None) -> str:
    """Return a maze in which each wall is present or absent at random.

    Args:
        width: The number of points in a row.
        height: The number of rows of points.
        seed: The seed for the random choices.
        density: The probability of each wall, which is rounded to a multiple of 1/256. By default
            the seed chooses a value from 0.25 to 0.8.
    """
    points = width * height
    noise = shake_128(b"%d" % seed).digest(1 + 2 * points)
    chance = 0.25 + 0.55 * noise[0] / 255 if density is None else density
    stands = noise.translate((b"\1" * round(256 * chance)).ljust(256, b"\0"))
    return _text(width, stands[1 : 1 + points], stands[1 + points :])


def perfect(width: int, height: int, seed: int, *, algorithm: str = "backtracker") -> str:
    """Return a maze with exactly one route between any two cells.

    The maze has one gate at the top and one at the bottom.

    Args:
        width: The number of points in a row.
        height: The number of rows of points.
        seed: The seed for the random choices.
        algorithm: One of the algorithms that `maze.layers.create` accepts.

    Raises:
        ValueError: The algorithm is unknown, or the maze would have no cells or too many.
    """
    return _generated(width, height, seed, algorithm, 0)


def braided(width: int, height: int, seed: int, *, algorithm: str = "backtracker") -> str:
    """Return the maze that `perfect` gives, with about half of its dead ends opened into loops.

    The arguments and errors are the same as for `perfect`.
    """
    return _generated(width, height, seed, algorithm, 0.5)


def _generated(width: int, height: int, seed: int, algorithm: str, braid: float) -> str:
    squares = core.generate(algorithm, height - 1, width - 1, braid, seed % (1 << 64))
    across = 2 * width - 1
    rows = range(0, len(squares), 2 * across)
    rights = b"".join(squares[at + 1 : at + across : 2] + b"\0" for at in rows)
    downs = b"".join(squares[at + across : at + 2 * across : 2] for at in rows) + bytes(width)
    return _text(width, rights.translate(_IS_WALL), downs.translate(_IS_WALL))


def spiral(width: int, height: int, seed: int) -> str:
    """Return a maze of `width` by `height` points that is one corridor from a gate to the centre.

    The corridor is the longest cul-de-sac that fits. `seed` is ignored.
    """
    rights, downs = (bytearray(b"\1") * (width * height) for _ in range(2))
    # The corridor turns clockwise. Each leg is a cell shorter than the last one on its axis.
    cell, lengths, forwards = -1, [width - 1, height - 2], 1
    while True:
        for axis, (crossed, step) in enumerate([(downs, 1), (rights, width)]):
            if not lengths[axis]:
                return _text(width, rights, downs)
            end = cell + forwards * step * lengths[axis]
            crossed[min(cell, end) + step : max(cell, end) + 1 : step] = bytes(lengths[axis])
            cell = end
            lengths[axis] -= 1
        forwards = -forwards


FAMILIES: dict[str, Callable[[int, int, int], str]] = {
    "random": scattered,
    "perfect": perfect,
    "braided": braided,
    "spiral": spiral,
    "empty": empty,
    "full": full,
}
"""The generators by name. The name of `scattered` is "random"."""


def every_maze(width: int, height: int) -> Iterator[str]:
    """Yield the text of every valid maze of `width` by `height` points.

    Each possible wall doubles their number: there are 16 mazes of 2×2 points and 4,096 of 3×3.
    """
    fewer_links = {"0": "0", "1": "01", "2": "02", "3": "0123", "\n": "\n"}
    return map("".join, product(*(fewer_links[digit] for digit in full(width, height, 0))))
