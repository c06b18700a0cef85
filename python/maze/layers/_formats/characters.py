"""The `characters` and `matrix` formats, which have one character, or sign, for each square.

#####     1,0,1
#S E#     1,0,1
#####     1,0,1
"""

import re
from io import StringIO
from itertools import pairwise, product
from textwrap import dedent
from typing import TextIO

import numpy as np
from numpy.typing import NDArray

from ..._errors import MazeError
from ..._rows import MiddleRow, Row, is_stray, rows_among
from ..._signs import MARKS, OPEN_SIGNS, START_SIGNS, WALL_SIGNS, border_of, is_walled_by
from .._errors import InvalidSizeError, refusal
from .._squares import EMPTY, GOAL, WALL, Squares, low_byte
from .._text import AS_SPACES, Lines, code_points, quoted, spelled, text_of
from .cells import has_thin_walls
from .doubts import check_blank_lines, check_one_maze
from .marks import Marked, with_ends, with_marks_moved_in
from .surroundings import has_outer_wall

LARGEST_SIDE = 4_096
MOST_CHARACTERS = 64 << 20

_MOST_LINES = 1 << 18  # a list may have a line for each square
# These spell an open square, a wall and a goal. Spaces at the edge are read as a margin, and a line
# of marks as a title. Gates need no marks if they are the only goals.
_ALPHABETS = " #G", ".#G", ".#."
_SEPARATOR = re.compile(r"[,;]|(?<=\S)\t")
_MAY_BE_PATH = "it has no outer wall; if {} is not what its walls are made of, give --wall"
_MAY_BE_SQUARES = (
    "every second column or line is blank, and was read as spacing; if those are squares too,"
    " write '.' for each open square"
)


def read(file: TextIO, wall: str | None = None) -> Marked:
    """Read a grid in which each character of `wall` is a wall. By default, detect the wall."""
    rows = _rows(file)
    are_fields = any(_SEPARATOR.search(row.text) for row in rows)
    rows, are_spaced = _a_sign_a_square(rows, are_fields=are_fields)
    _check_size(rows)
    check_one_maze(rows, wall)
    lines = _rectangle(rows)
    signs = code_points("".join(lines)).reshape(len(lines), -1)
    is_wall_named = bool(wall)
    wall = wall or _wall_sign(lines, signs)
    if not _is_among(signs, wall).any():
        raise refusal(f"no square is {quoted(wall)}, the character given for a wall")
    signs = _without_outer_marks(signs, wall, is_wall_named=is_wall_named)
    is_wall = _is_among(signs, wall)
    check_blank_lines(rows, wall, are_open_rows=len(lines) > len(rows))
    are_spaced |= rows[-1].place - rows[0].place >= len(lines)
    squares = np.where(_is_among(signs, MARKS), np.uint32(GOAL), np.uint32(EMPTY))
    squares[is_wall] = WALL
    is_start = _is_among(signs, START_SIGNS) & ~is_wall
    if not are_fields and _is_doubled(is_wall):
        squares = squares[:, ::2] | squares[:, 1::2]
        is_start = is_start[:, ::2] | is_start[:, 1::2]
    marked = with_ends(squares, [(row, col) for row, col in np.argwhere(is_start)[:2].tolist()])
    if has_outer_wall(is_wall):
        return marked
    if are_spaced and _is_among(signs, " ").any():
        return marked._replace(caveat=_MAY_BE_SQUARES)
    return marked if is_wall_named else marked._replace(caveat=_MAY_BE_PATH.format(quoted(wall)))


def _without_outer_marks(
    signs: NDArray[np.uint32], wall: str, *, is_wall_named: bool
) -> NDArray[np.uint32]:
    """Move marks into their gates. With no outer wall, their line may be a corridor instead."""
    moved = with_marks_moved_in(signs)
    if moved.shape == signs.shape or has_outer_wall(_is_among(moved, wall)):
        return moved
    if not is_wall_named:
        raise refusal(
            "it has no outer wall, so a line with only marks may be a corridor, or lie outside the"
            f" maze. If it is a corridor, use --wall {quoted(wall)}; if not, move the marks in"
        )
    return signs


def _rows(file: TextIO) -> list[Row]:
    lines, filled, room = Lines(file), list[Row](), MOST_CHARACTERS
    for line in iter(lines.next_filled, None):
        if (room := room - len(line)) < 0:
            raise refusal(f"the input has more than {MOST_CHARACTERS:,} characters")
        if len(filled) == _MOST_LINES:
            raise refusal(f"the input has more than {_MOST_LINES:,} lines", InvalidSizeError)
        filled.append(Row(lines.number, line.translate(AS_SPACES), lines.number))
    if not (rows := rows_among(filled)):
        raise refusal("the input is empty")
    middle = MiddleRow(rows)
    for row in rows[0], rows[-1]:
        if is_stray(row, rows):
            raise refusal(f"line {row.number}: {quoted(row.text)} is not a row of the grid")
        if middle.finds_words_in(row):
            raise refusal(f"line {row.number}: it has both a row and words; delete the words")
    return rows


def _a_sign_a_square(rows: list[Row], *, are_fields: bool) -> tuple[list[Row], bool]:
    """Return the rows without separators or indentation, and whether blank columns were dropped."""
    texts, are_spaced = [row.text for row in rows], False
    if are_fields:
        is_tabbed = not any("," in text or ";" in text for text in texts)
        texts = _dedented([_fields(row, "\t" if is_tabbed else "[,;]") for row in rows])
    elif {"0", "1"} <= set().union(*texts):
        texts = ["".join(text.split()) for text in texts]
    else:
        texts = _dedented(texts)
        if are_spaced := not any(text[1::2].strip() for text in texts):
            texts = [text[::2] for text in texts]
    filled = [row._replace(text=text) for row, text in zip(rows, texts, strict=True) if text]
    return filled, are_spaced


def _dedented(texts: list[str]) -> list[str]:
    return dedent("\n".join(texts)).split("\n")


def _fields(row: Row, separator: str) -> str:
    number, text, _ = row
    fields = [field.strip() or " " for field in re.split(separator, text)]
    if len(signs := "".join(fields)) > len(fields):
        long = next(field for field in fields if len(field) > 1)
        raise refusal(f"line {number}: expected one character, found {quoted(long)}")
    return signs.rstrip()


def _check_size(rows: list[Row]) -> None:
    if not rows:
        raise refusal("the input has only separators")
    _check_side(max(len(row.text) for row in rows), "columns")
    _check_side(len(rows), "rows")


def _rectangle(rows: list[Row]) -> list[str]:
    """Return the rows at equal length. Short rows are padded only if open squares are spaces."""
    (first, top, _), width = rows[0], max(len(row.text) for row in rows)
    signs = set().union(*(row.text for row in rows)) - set(MARKS)
    has_spaces = " " in signs or len(signs) == 1
    for number, text, _ in rows:
        if "\t" in text:
            raise refusal(f"line {number}: it has a tab, whose width is unknown")
        if len(text) != len(top) and not has_spaces:
            raise refusal(
                f"line {number}: {len(text):,} squares, but line {first} has {len(top):,}"
            )
    # A blank line is an open row, unless the rows are evenly spaced for another reason.
    steps = [below.place - above.place for above, below in pairwise(rows)]
    has_blank_rows = " " in signs and (1 in steps or len(rows) == 2)
    _check_side(sum(steps) + 1 if has_blank_rows else len(rows), "rows")
    texts = [top]
    for row, step in zip(rows[1:], steps, strict=True):
        texts += [""] * (step - 1) if has_blank_rows else []
        texts.append(row.text)
    return [text.ljust(width) for text in texts]


def _check_side(count: int, noun: str) -> None:
    if count > LARGEST_SIDE:
        reason = f"a grid of characters may have at most {LARGEST_SIDE:,} {noun}"
        raise refusal(reason, InvalidSizeError)


def _wall_sign(rows: list[str], codes: NDArray[np.uint32]) -> str:
    signs = set().union(*rows) - set(MARKS)
    candidates = signs - OPEN_SIGNS
    if len(candidates) == 1 and candidates <= WALL_SIGNS:
        return candidates.pop()
    if len(signs) <= 2 and min(len(rows), len(rows[0])) >= 3:
        # A border of 0s could be open ground around some obstacles. So could a border with a mark
        # in a corner, where no gate can be, or one that surrounds a usual wall character.
        corners = {rows[0][0], rows[0][-1], rows[-1][0], rows[-1][-1]}
        likely = (candidates & WALL_SIGNS or candidates) - {"0"}
        for sign in sorted(likely) if corners.isdisjoint(MARKS) else []:
            if is_walled_by(sign, border_of(rows)) or has_thin_walls(codes == ord(sign)):
                return sign
    if not candidates:
        raise refusal("it has none of the usual wall characters; name one with --wall")
    listed = ", ".join(map(quoted, sorted(candidates)[:8]))
    raise refusal(f"which of the characters {listed} is a wall? Name it with --wall")


def _is_among(signs: NDArray[np.uint32], wanted: str) -> NDArray[np.bool]:
    found = np.zeros(signs.shape, bool)
    for sign in set(wanted):
        found |= signs == ord(sign)
    return found


def _is_doubled(is_wall: NDArray[np.bool]) -> bool:
    """Return whether the grid has thin walls, and two characters for each square, as in `██`."""
    left, right = is_wall[:, ::2], is_wall[:, 1::2]
    return min(left.shape) > 3 and np.array_equal(left, right) and has_thin_walls(left)


def write(squares: Squares, start: tuple[int, int] | None) -> bytes:
    """Return the first spelling of the grid that reads back, if possible without `--wall`."""
    flags = low_byte(_some(squares), WALL | GOAL)
    flags[flags == WALL | GOAL] = WALL
    wanted = with_ends(flags.astype(np.uint32), []).squares
    for wall, alphabet in product([None, "#"], _ALPHABETS):
        signs = spelled(flags, alphabet).copy()
        if start:
            signs[start] = ord("S")
        text = text_of(signs)
        # The reader refuses a larger grid, so it cannot misread one.
        if max(flags.shape) > LARGEST_SIDE or not (problem := _misreading(text, wall, wanted)):
            return text.encode()
    raise refusal(f"as characters, the grid {problem}; save it as layers")


def _misreading(text: str, wall: str | None, wanted: Squares) -> str:
    """Return how reading the text goes wrong, or an empty string if it gives `wanted`."""
    try:
        found = read(StringIO(text), wall).squares
    except MazeError as error:
        return f"could not be read again ({error.reason})"
    if found.shape != wanted.shape:
        return "would read back as {}×{} squares, not {}×{}".format(*found.shape, *wanted.shape)
    return "" if np.array_equal(found, wanted) else "would lose goals that look like a title"


def write_matrix(squares: Squares) -> bytes:
    rows, cols = _some(squares).shape
    signs = np.full((rows, 2 * cols - 1), ord(","), np.uint8)
    signs[:, ::2] = spelled(low_byte(squares, WALL), "01")
    return text_of(signs).encode()


def _some(squares: Squares) -> Squares:
    if not squares.size:
        raise refusal("a grid of characters needs at least one square", InvalidSizeError)
    return squares
