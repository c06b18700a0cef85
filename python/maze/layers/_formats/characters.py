"""A sign for each square: walls of `#` or blocks, or a matrix of 0 and 1.

#####     1,0,1
#S E#     1,0,1
#####     1,0,1
"""

import re
from textwrap import dedent
from typing import TextIO

import numpy as np
from numpy.typing import NDArray

from ..._signs import MARKS, OPEN_SIGNS, START_SIGNS, WALL_SIGNS, border_of, is_walled_by
from .._errors import InvalidSizeError, refusal
from .._squares import GOAL, WALL, Squares, low_byte
from .._text import AS_SPACES, Lines, code_points, quoted, spelled, text_of
from .marks import Marked, with_ends

LARGEST_SIDE = 4_096
MOST_CHARACTERS = 64 << 20

Row = tuple[int, str]
"""The number of a line, and its text."""

# Brackets and quotes are those of a list in a program. U+FE0F follows an emoji, and is not seen.
_DROPPED = str.maketrans("", "", "[]{}()\"'\ufe0f")
_SEPARATOR = re.compile(r"[,;]|(?<=\S)\t")
_FRACTION = re.compile(r"(?<=[01])\.0+(?:e\+00)?(?![^\s,;])")
_SIZE = re.compile(r"\s*([0-9]{1,9})(?:[\s,x]+([0-9]{1,9}))?")


def read(file: TextIO, wall: str | None = None) -> Marked:
    """Each character of `wall` is a wall. Without it, the signs must leave no doubt."""
    rows = _rectangle(_a_sign_a_square(_rows(file)))
    signs = code_points("".join(rows)).reshape(len(rows), -1)
    wall = wall or _wall_sign(rows)
    is_wall = _is_among(signs, wall)
    if not is_wall.any():
        raise refusal(f"no square is {quoted(wall)}, the sign given for a wall")
    squares = _is_among(signs, MARKS) * np.uint32(GOAL)
    squares[is_wall] = WALL
    is_start = _is_among(signs, START_SIGNS) & ~is_wall
    if _is_doubled(is_wall):
        squares = squares[:, ::2] | squares[:, 1::2]
        is_start = is_start[:, ::2] | is_start[:, 1::2]
    return with_ends(squares, [(row, col) for row, col in np.argwhere(is_start)[:2].tolist()])


def _rows(file: TextIO) -> list[Row]:
    """From the first line that is not blank to the last."""
    lines, rows, room = Lines(file), list[Row](), MOST_CHARACTERS
    for count, line in enumerate(iter(lines.next_filled, None)):
        _check_side(count - 2, "rows")  # the size, or two brackets, may have lines of their own
        if (room := room - len(line)) < 0:
            raise refusal(f"the input has more than {MOST_CHARACTERS:,} characters")
        if text := _FRACTION.sub("", line).translate(_DROPPED).translate(AS_SPACES).rstrip():
            rows.append((lines.number, text))
    if not rows:
        raise refusal("the input is empty")
    return rows[1:] if _is_the_size(rows) else rows


def _is_the_size(rows: list[Row]) -> bool:
    """Whether the first line gives how many follow, and cannot be one of them."""
    if not (size := _SIZE.fullmatch(rows[0][1])) or len(rows) < 2:
        return False
    is_shorter = len(re.sub(r"[\s,x]", "", size[0])) < len(re.sub(r"[\s,;]", "", rows[1][1]))
    return is_shorter and str(len(rows) - 1) in size.groups()


def _a_sign_a_square(rows: list[Row]) -> list[Row]:
    """Without the separators, or the indentation."""
    texts = [text for _, text in rows]
    if any(map(_SEPARATOR.search, texts)):
        is_tabbed = not any("," in text or ";" in text for text in texts)
        texts = [_fields(row, "\t" if is_tabbed else "[,;]") for row in rows]
    elif {"0", "1"} <= set().union(*texts):
        texts = ["".join(text.split()) for text in texts]
    else:
        texts = dedent("\n".join(texts)).split("\n")
        if not any(text[1::2].strip() for text in texts):
            texts = [text[::2] for text in texts]
    return [(number, text) for (number, _), text in zip(rows, texts, strict=True)]


def _fields(row: Row, separator: str) -> str:
    number, text = row
    fields = [field.strip() or " " for field in re.split(separator, text)]
    if len(signs := "".join(fields)) > len(fields):
        long = next(field for field in fields if len(field) > 1)
        raise refusal(f"line {number}: {quoted(long)} where one sign is due")
    return signs.rstrip()


def _rectangle(rows: list[Row]) -> list[str]:
    """Short and blank lines are open squares, but only in a grid whose open squares are spaces."""
    rows = [(number, text) for number, text in rows if text]
    if not rows:
        raise refusal("the input has only separators")
    (first, top), width = rows[0], max(len(text) for _, text in rows)
    _check_side(width, "columns")
    has_spaces = any(" " in text for _, text in rows)
    for number, text in rows:
        if "\t" in text:
            raise refusal(f"line {number}: it has a tab, whose width is unknown")
        if len(text) != len(top) and not has_spaces:
            raise refusal(f"line {number}: {len(text):,} signs, but line {first} has {len(top):,}")
    is_double_spaced = all((number - first) % 2 == 0 for number, _ in rows) and len(rows) > 2
    numbers = [number for number, _ in rows]
    wanted = range(first, numbers[-1] + 1) if has_spaces and not is_double_spaced else numbers
    _check_side(len(wanted), "rows")
    texts = dict(rows)
    return [texts.get(number, "").ljust(width) for number in wanted]


def _check_side(count: int, noun: str) -> None:
    if count > LARGEST_SIDE:
        reason = f"a grid of characters may have at most {LARGEST_SIDE:,} {noun}"
        raise refusal(reason, InvalidSizeError)


def _wall_sign(rows: list[str]) -> str:
    signs = set().union(*rows) - set(MARKS)
    candidates = signs - OPEN_SIGNS
    if len(candidates) == 1 and candidates <= WALL_SIGNS:
        return candidates.pop()
    if len(signs) <= 2:
        # A border of 0 may as well be open ground round some obstacles.
        for sign in sorted(candidates - {"0"}):
            if is_walled_by(sign, border_of(rows)) and min(len(rows), len(rows[0])) >= 3:
                return sign
    if not candidates:
        raise refusal("no sign in it is known as a wall; name it with --wall")
    listed = ", ".join(map(quoted, sorted(candidates)[:8]))
    raise refusal(f"which of the signs {listed} is a wall? Name it with --wall")


def _is_among(signs: NDArray[np.uint32], wanted: str) -> NDArray[np.bool]:
    found = np.zeros(signs.shape, bool)
    for sign in set(wanted):
        found |= signs == ord(sign)
    return found


def _is_doubled(is_wall: NDArray[np.bool]) -> bool:
    """Whether each square is two characters wide, as it must be to look square in a terminal."""
    return is_wall.shape[1] >= 6 and np.array_equal(is_wall[:, ::2], is_wall[:, 1::2])


def write(squares: Squares) -> bytes:
    return text_of(spelled(low_byte(_some(squares), WALL | GOAL), " #G#")).encode()


def write_matrix(squares: Squares) -> bytes:
    rows, cols = _some(squares).shape
    signs = np.full((rows, 2 * cols - 1), ord(","), np.uint8)
    signs[:, ::2] = spelled(low_byte(squares, WALL), "01")
    return text_of(signs).encode()


def _some(squares: Squares) -> Squares:
    if not squares.size:
        raise refusal("a grid of characters needs at least one square", InvalidSizeError)
    return squares
