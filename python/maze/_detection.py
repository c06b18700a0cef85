"""Detection of a file's format from its first bytes.

This module avoids NumPy, so that an invalid file can be rejected without loading it.
"""

import re
from collections import Counter
from io import BufferedReader, RawIOBase
from typing import Any, BinaryIO

from ._rows import MiddleRow, Row, rows_among
from ._signs import MARKS, OPEN_SIGNS, WALL_SIGNS, border_of, is_walled_by
from ._types import Format

HEAD_BYTES = 1 << 18

_SIZE_LINE = re.compile(r"[0-9]+[^\S\n]+[0-9]+[^\S\n]*(?:\n|\Z)")
_ART = re.compile(
    rf"(?:[{MARKS}][ {MARKS}]*\n *)?"  # marks above the gates
    r"(?:[o+](?:-+| +|[ -]*[A-Za-z][ -]*)[o+].*\n(?s:.*)[-|]|[o+]-+[o+])"
)
_TEXT_PICTURE = re.compile(r"P[1-7]\s|#define |/\* XPM")
_BINARY = re.compile(r"[\x00-\x08\x0e-\x1a]")
_UTF_16 = b"\xff\xfe", b"\xfe\xff"
_FLOAT = re.compile(r"[01](?:\.0|E\+00)")  # as NumPy's `savetxt` writes them
_SEPARATORS = frozenset(",;")
_LIST_SIGNS = frozenset("[{(\"'")
_BITS = frozenset("01")
_MOST_SIGNS = 4


def head_of(file: BinaryIO) -> tuple[bytes, BinaryIO]:
    """Return the first bytes of a stream, and a new stream that still starts at the beginning."""
    head = file.read(HEAD_BYTES)
    return head, BufferedReader(_Rewound(head, file))


class _Rewound(RawIOBase):
    def __init__(self, head: bytes, rest: BinaryIO) -> None:
        self._head, self._rest = memoryview(head), rest
        self._has_more = len(head) == HEAD_BYTES  # a terminal signals end of input only once

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        part: bytes | memoryview = self._head[: len(buffer)]
        self._head = self._head[len(part) :]
        if not part and self._has_more:
            part = self._rest.read(min(len(buffer), HEAD_BYTES))
        buffer[: len(part)] = part
        return len(part)


def has_size_line(head: bytes) -> bool:
    """Return whether the first line is two numbers, as it always is in the `layers` format.

    A file of digits or a grid of characters can start that way too.
    """
    return bool(_SIZE_LINE.match(_text_of(head)))


def format_by_content(head: bytes) -> Format | None:
    """Return the format that the first bytes suggest, or `None` if they suggest none.

    A result of `digits` does not mean that the digits are valid, only that no format fits better.
    """
    text = _text_of(head)
    if head.startswith(_UTF_16):
        return None
    if _BINARY.search(text) or _TEXT_PICTURE.match(text):
        return "png"
    if re.match(r"type\s+octile", text, re.IGNORECASE):
        return "movingai"
    if _ART.match(text):
        return "art"
    is_whole = len(head) < HEAD_BYTES
    counts = Counter("".join(text.split()))
    digits = sum(counts[digit] for digit in "0123456789")
    has_punctuation = counts.keys() & (_SEPARATORS | _LIST_SIGNS) or _FLOAT.search(text)
    if not has_punctuation and 2 * digits >= counts.total():
        return "matrix" if _is_a_walled_matrix(_packed_rows(text), is_whole) else "digits"

    rows = _rows(text)
    if not is_whole and len(rows) > 2:
        rows.pop()  # the last row may be incomplete
    size = _SIZE_LINE.match(text)
    if not size and _ART.match("\n".join(rows).lstrip()):
        return "art"  # below a title
    signs = set("".join("".join(rows).split())) - _SEPARATORS
    # In the layers format every character sets a square, so nobody uses one that looks open.
    has_open_signs = not signs.isdisjoint({*MARKS, *OPEN_SIGNS}) or signs == _BITS
    if size and not has_open_signs:
        return "layers" if re.match(r"\s*[^\w\s]", text[size.end() :]) else None
    signs -= {*MARKS, *OPEN_SIGNS}
    if len(rows) < 2 or not signs or len(signs) > _MOST_SIGNS:
        return None
    if signs <= _BITS:
        return "matrix"
    return "characters" if signs & WALL_SIGNS or _is_a_rectangle(rows) else None


def advice_on_digits(head: bytes) -> str:
    """Return a hint to add to the error for invalid digits, if the file might be a matrix."""
    rows = _packed_rows(_text_of(head))
    signs = set().union(*rows) - set(MARKS) - OPEN_SIGNS
    is_a_matrix = signs == _BITS and len(set(map(len, rows[:-1]))) == 1
    may_be_walls = len(rows) >= 3 and len(rows[0]) >= 3 and (is_a_matrix or signs == {"0"})
    return "; if it is a matrix, use --wall 1 or --wall 0" if may_be_walls else ""


def _rows(text: str) -> list[str]:
    """Return the grid's rows, except a first or last one that has words beside it.

    The reader reports such a row as an error later.
    """
    lines = [Row(n, line, n) for n, line in enumerate(text.split("\n")) if line.strip()]
    rows = rows_among(lines)
    middle = MiddleRow(rows)
    noted = [row for row in rows[:1] + rows[-1:] if middle.finds_words_in(row)]
    return [row.text for row in rows if row not in noted]


def _packed_rows(text: str) -> list[str]:
    return ["".join(row.split()) for row in _rows(text)]


def _text_of(head: bytes) -> str:
    text = head.decode("utf-8", "ignore").replace("\ufeff", "")
    return text.replace("\r\n", "\n").replace("\r", "\n").lstrip()


def _is_a_walled_matrix(rows: list[str], is_whole: bool) -> bool:
    if not is_whole:
        rows = rows[:-1] + rows[:1]  # the last row is incomplete, and the bottom wall is unread
    if len(rows) < 3 or len(rows[0]) < 3 or len(set(map(len, rows))) > 1:
        return False
    is_invalid_as_digits = any(row.endswith("1") for row in rows)
    has_both = set("".join(rows)) - set(MARKS) == _BITS
    return is_invalid_as_digits and has_both and is_walled_by("1", border_of(rows))


def _is_a_rectangle(rows: list[str]) -> bool:
    return len(rows) >= 3 and len(set(map(len, rows))) == 1 and len(rows[0]) >= 3
