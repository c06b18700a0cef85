"""The `art` format: posts and walls in ASCII, as micromouse contests store their mazes.

o---o---o
| S   G |
o---o---o
"""

import re
from itertools import pairwise
from typing import TextIO

import numpy as np

from ..._signs import MARKS, START_SIGNS, border_of, is_walled_by
from .._errors import refusal
from .._squares import GOAL, WALL, Squares, check_size, low_byte
from .._text import AS_SPACES, Lines, quoted, spelled, text_of
from .cells import thin_walls
from .marks import Marked, with_ends

_FIRST_CELL = re.compile(f"( *)[o+]([-{MARKS}]+|[ {MARKS}]+)[o+]")
_MARK = re.compile(f"[{MARKS}]".encode())
_ONLY_MARKS = re.compile(f"(?: *[{MARKS}]){{1,2}}")
# A caption is a fence, or a line with no wall at its start and two letters besides posts and marks.
_CAPTION = re.compile(rf"\s*```|(?! *(?:\||[o+][- ]))(?>.*?[^\W\d_o{MARKS}]){{2}}")
_MOST_CAPTIONS = 20
_WALLS = bytes(WALL if chr(code) in "o+-|" else 0 for code in range(256))


class _Layout:
    """The positions of the posts, which the first line of the maze determines."""

    def __init__(self, lines: Lines, top: str) -> None:
        if not (first := _FIRST_CELL.match(top)):
            raise refusal(
                f"{lines.where}expected posts, as in 'o---o' or '+--+', found {quoted(top)}"
            )
        self._lines = lines
        self._indent, self._inside = len(first[1]), len(first[2])
        self._cells = (len(top) - self._indent - 1) // (self._inside + 1)
        self.length = self._indent + self._cells * (self._inside + 1) + 1
        self.cols = 2 * self._cells + 1
        self.starts: set[tuple[int, int]] = set()

    def posts(self, line: str, row: int) -> bytearray:
        """Return the squares of a line of posts."""
        inside = f"(?:-{{n}}|[ {MARKS}]{{n}}|(?=-*[{MARKS}])[-{MARKS}]{{n}})"
        return self._squares(self._checked(line, "[o+]", inside, "posts, and walls of '-'"), row)

    def cells(self, line: str, row: int) -> bytearray:
        """Return the squares of a line of cells."""
        wanted = "'|' below posts, and 'S', 'E' or 'G' in cells"
        return self._squares(self._checked(line, f"[| {MARKS}]", f"[ {MARKS}]{{n}}", wanted), row)

    def _checked(self, line: str, edge: str, inside: str, wanted: str) -> bytes:
        line = line.translate(AS_SPACES).ljust(self.length)
        inside = inside.replace("{n}", f"{{{self._inside}}}")
        good = re.match(f" {{{self._indent}}}{edge}(?:{inside}{edge}){{0,{self._cells}}}+", line)
        end = good.end() if good else 0
        if end < len(line):
            found = f"{quoted(line[end : end + self._inside + 1])} from column {end + 1}"
            due = "the line should end" if end == self.length else f"it should have {wanted}"
            raise refusal(f"{self._lines.where}{found}, where {due}")
        return line[self._indent :].encode()

    def _squares(self, text: bytes, row: int) -> bytearray:
        squares = bytearray(self.cols)
        squares[::2], squares[1::2] = text[:: self._inside + 1], text[1 :: self._inside + 1]
        squares = squares.translate(_WALLS)
        for mark in _MARK.finditer(text):
            cell, offset = divmod(mark.start(), self._inside + 1)
            col, sign = 2 * cell + min(offset, 1), mark[0].decode()
            squares[col] = GOAL
            if sign in START_SIGNS and len(self.starts) < 2:
                self.starts.add((row, col))
        return squares


def read(file: TextIO) -> Marked:
    lines = Lines(file)
    first = lines.next_filled()
    top = (_past_captions(lines, first) or first or "").translate(AS_SPACES)
    if not top:
        raise refusal("the input is empty")
    if _ONLY_MARKS.fullmatch(top):
        top = _with_marks(lines.where, (lines.next() or "").translate(AS_SPACES), top)
    layout = _Layout(lines, top)
    rows = [layout.posts(top, 0)]
    above, posts = lines.number, top
    line_below_blank: dict[int, int] = {}  # by the blank row
    # A row of cells with no wall is a blank line, so only later lines show it is not the end.
    while (line := lines.next_filled()) is not None:
        if _CAPTION.match(line):
            caption = lines.number
            if _past_captions(lines, line) is not None:
                raise refusal(f"line {caption}: {quoted(line)} is not part of the maze")
            break
        check_size(len(rows) + 2, layout.cols, lines.where)
        if lines.number > above + 2:
            reason = "expected a line of posts, found a blank line; a file holds only one maze"
            raise refusal(f"line {above + 2}: {reason}")
        if lines.number == above + 1:
            if _ONLY_MARKS.fullmatch(line):  # in cells with no walls, or below the maze
                if not (below := lines.next()) and lines.next_filled() is None:
                    rows[-1] = layout.posts(_with_marks(lines.where, posts, line), len(rows) - 1)
                    break
                rows.append(layout.cells(line, len(rows)))
            else:
                rows.append(layout.cells(line, len(rows)))
                below = lines.next()
            if below is None:
                raise refusal(f"{lines.where}the input ends, but a line of posts is expected")
            posts = below
        else:
            if lines.blank_width != layout.length:  # which is how `write` gives an open row
                line_below_blank[len(rows)] = lines.number
            rows.append(bytearray(layout.cols))
            posts = line
        rows.append(layout.posts(posts, len(rows)))
        above = lines.number
    if len(rows) == 1:
        raise refusal(f"line {above}: the input ends, but a line of cells is expected")
    _check_one_maze(rows, line_below_blank, layout.length)

    flat = b"".join(rows)
    squares = np.frombuffer(flat, np.uint8).reshape(len(rows), layout.cols).astype(np.uint32)
    return with_ends(squares, list(layout.starts))


def _check_one_maze(rows: list[bytearray], line_below_blank: dict[int, int], width: int) -> None:
    """Reject blank lines between walled mazes, even though they could be rows of open cells."""
    cuts = [-1, *line_below_blank, len(rows)]
    tops = [top for top, end in pairwise(cuts) if _is_walled(rows[top + 1 : end])]
    if len(tops) > 1:
        raise refusal(
            f"line {line_below_blank[tops[1]]}: a second maze starts here. Give each maze its own"
            f" file; if the blank line above is a row of open cells, fill it with {width} spaces"
        )


def _is_walled(rows: list[bytearray]) -> bool:
    border = border_of([row.decode() for row in rows])
    return len(rows) >= 3 and is_walled_by(chr(WALL), border)


def _past_captions(lines: Lines, line: str | None) -> str | None:
    """Return the first line, from `line` on, that is not a title, a legend or a Markdown fence."""
    for _ in range(_MOST_CAPTIONS):
        if line is None or not _CAPTION.match(line):
            break
        line = lines.next_filled()
    return line


def _with_marks(where: str, posts: str, outside: str) -> str:
    """Return an outer wall, with the marks outside its gates moved into those gates."""
    for mark in re.finditer(r"\S", outside):
        at = mark.start()
        if posts[at : at + 1] != " ":
            reason = f"the {mark[0]} outside the maze is not at a gate"
            raise refusal(f"{where}{reason}; delete it if it is a title")
        posts = posts[:at] + mark[0] + posts[at + 1 :]
    return posts


def write(squares: Squares, start: tuple[int, int] | None) -> bytes:
    walls = thin_walls(squares)
    art = np.full((len(walls), 2 * walls.shape[1] - 1), ord(" "), np.uint8)
    art[::2, ::4] = ord("o")
    for column in (1, 2, 3):
        art[::2, column::4] = spelled(walls[::2, 1::2], " -")
    art[1::2, ::4] = spelled(walls[1::2, ::2], " |")
    art[1::2, 2::4] = spelled(low_byte(squares[1::2, 1::2], GOAL) != 0, " G")
    if start:
        # The reader adds no gates to two or more marks, so every goal needs a mark of its own.
        art[:, ::2][low_byte(squares, WALL | GOAL) == GOAL] = ord("G")
        art[start[0], 2 * start[1]] = ord("S")
    return text_of(art).encode()
