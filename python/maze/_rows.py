"""Extraction of a grid's rows from the lines of a file.

People put a title, a legend or the size beside a grid, or paste it from a program as a list. This
module avoids NumPy, because `_detection` imports it.
"""

import re
from bisect import bisect_right
from itertools import accumulate
from typing import NamedTuple

from ._signs import MARKS


class Row(NamedTuple):
    number: int
    """The number of the line on which the row begins."""
    text: str
    place: int
    """The row's position among the lines, or in its list. A blank row leaves a gap."""


# Matches up to a list's opening bracket, as in `maze = np.array([` or `int maze[5][7] = {`.
_LIST_START = re.compile(r"\s*(?:[\w \[\]:.]{1,80}=\s*)?(?:[\w.]{1,40}\()?[\[{]")
_INNER_LIST = re.compile(r"[\[{(]([^\[\]{}()]*)[\]})]")
_BOXED_SIGNS = re.compile(r"^ *(?:\[.\] ?){3}", re.MULTILINE)  # `[#][ ][#]` is one row
_STRING = re.compile(r"[\"']([^\"'\n]*)[\"']")
_UP_TO_THE_LAST_BRACKET = re.compile(r"(?:[^\[\]{}()]++|[\[{(][^\[\]{}()]*+[\]})])*+[\]})]")
_COMMENT = re.compile(
    r"(?:^|(?<=[\]})])|(?<=[\]})\"'],))[ \t]*(?:#|//).*"  # on its own line, or after a row
    r"|(?<=[\[{])[ \t]+(?:#|//) ?[A-Za-z][a-z].*"  # after the list's first bracket
)
# Punctuation from a program or from Markdown is dropped, as is the invisible U+FE0F after an emoji.
_DROPPED = str.maketrans("", "", "[]{}()\"'`\ufe0f")
_FRACTION = re.compile(r"(?<=[01])(?<![^\s,;][01])(?:\.0*(?:[eE]\+00)?|[eE]\+00)(?![^\s,;])")
_WORD = re.compile(r"[^\W\d_]{2,}")
_SIZE = re.compile(r"\s*([0-9]{1,9})(?:[\s,x]+([0-9]{1,9}))?\s*")


def rows_among(lines: list[Row]) -> list[Row]:
    """Return the grid's rows, with `1.0` written as `1`. None of `lines` may be blank."""
    listed = _listed(lines) or _listed(_without_captions(lines))
    rows = [
        Row(number, bare, place)
        for number, text, place in listed or lines
        if (bare := _FRACTION.sub("", text.translate(_DROPPED)).rstrip(" \t,;"))
    ]
    rows = _without_captions(rows)
    return rows[1:] if _starts_with_its_size(rows) else rows


def _listed(lines: list[Row]) -> list[Row]:
    """Return the rows of a program's first list of lists or strings, wherever its lines break."""
    if not (start := _LIST_START.match("\n".join(line.text for line in lines[:2]))):
        return []
    texts = [_COMMENT.sub("", line.text) for line in lines]
    code = "\n".join(texts)
    if _BOXED_SIGNS.search(code):
        return []
    whole = _UP_TO_THE_LAST_BRACKET.match(code, start.end())
    if whole and _holds_rows(whole[0]):
        code = code[: whole.end()]
    found = list(_INNER_LIST.finditer(code, start.end() - 1))
    if len(found) < 2:
        found = list(_STRING.finditer(code, start.end()))
    line_ends = list(accumulate(len(text) + 1 for text in texts))
    return [
        Row(lines[bisect_right(line_ends, row.start())].number, row[1].replace("\n", " "), place)
        for place, row in enumerate(found)
    ]


def _holds_rows(items: str) -> bool:
    """Return whether a list contains rows, as opposed to being the first row itself."""
    strings = _STRING.finditer(items)
    return bool(_INNER_LIST.search(items)) or any(len(string[1]) > 2 for string in strings)


class MiddleRow:
    """The middle row of a grid, which shows what a row looks like because it is never a caption."""

    def __init__(self, rows: list[Row]) -> None:
        text = rows[len(rows) // 2].text if rows else ""
        self._width, self._signs = len(text.strip()), {*text, *MARKS}

    def finds_words_in(self, row: Row) -> bool:
        """Return whether `row` has a word with two letters that are neither marks nor squares."""
        return any(len(set(word) - self._signs) >= 2 for word in _WORD.findall(row.text))

    def finds_a_wall_in(self, row: Row) -> bool:
        stretches = re.findall(f"[{re.escape(''.join(self._signs))}]+", row.text)
        return any(self._is_a_wall(stretch.strip()) for stretch in stretches)

    def _is_a_wall(self, stretch: str) -> bool:
        run = stretch.strip(f" {MARKS}")  # a title's own letters may be marks
        is_an_ornament = len(run) > self._width and len(set(run)) == 1
        if len(stretch) < self._width or is_an_ornament:
            return False
        return 2 * len(re.sub(rf"[\s{MARKS}]", "", stretch)) >= self._width


def _without_captions(rows: list[Row]) -> list[Row]:
    middle = MiddleRow(rows)

    def is_a_caption(row: Row) -> bool:
        return middle.finds_words_in(row) and not middle.finds_a_wall_in(row)

    first, end = 0, len(rows)
    while first < end and is_a_caption(rows[first]):
        first += 1
    while first < end and is_a_caption(rows[end - 1]):
        end -= 1
    return rows[first:end]


def _starts_with_its_size(rows: list[Row]) -> bool:
    """Return whether the first line is one or two numbers, and cannot be a row."""
    if len(rows) < 2 or not (size := _SIZE.fullmatch(rows[0].text)):
        return False
    if not any(re.search("[0-9]", row.text) for row in rows[1:]):
        return True
    return is_stray(rows[0], rows) and str(len(rows) - 1) in size.groups()


def is_stray(row: Row, rows: list[Row]) -> bool:
    """Return whether `row` is one or two numbers, and is shorter than the middle row."""
    numbers = _SIZE.fullmatch(row.text)
    digits = len("".join(numbers.groups(""))) if numbers else 0
    return 0 < digits < len(re.sub(r"[\s,;]", "", rows[len(rows) // 2].text))
