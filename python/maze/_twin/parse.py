"""Parsing of a file's bytes into rows of digits, or into the first problem with them."""

from __future__ import annotations

from io import BytesIO, TextIOWrapper

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .._types import Fault, Limits

# Unicode's White_Space. `str.isspace` would add four control characters.
_WHITESPACE = [*b"\t\n\v\f\r \x85\xa0", 0x1680, *range(0x2000, 0x200B)]
_WHITESPACE += [0x2028, 0x2029, 0x202F, 0x205F, 0x3000]
_DROP_WHITESPACE = dict.fromkeys(_WHITESPACE)


def parse(text: bytes, limits: Limits) -> list[str] | Fault:
    most_digits, most_rows, most_bytes = limits
    if len(text) > most_bytes:
        return "too large", [most_bytes]

    rows: list[str] = []
    lines: list[int] = []
    file = TextIOWrapper(BytesIO(text.removeprefix(b"\xef\xbb\xbf")), "utf-8", "surrogateescape")
    for line, characters in enumerate(file, 1):
        if not (row := characters.translate(_DROP_WHITESPACE)):
            continue
        rows.append(row)
        lines.append(line)
        if rest := row.lstrip("0123"):
            if "\udc80" <= rest[0] <= "\udcff":
                return "not UTF-8", [line, ord(rest[0]) - 0xDC00]
            return "character", [line, ord(rest[0])]
        if len(row) != len(rows[0]):
            return "unequal rows", [line, len(row), lines[0], len(rows[0])]
        if len(row) < 2:
            return "too narrow", [line]
        if len(row) > most_digits:
            return "too wide", [line, len(row), most_digits]
        if len(rows) > most_rows:
            return "too tall", [line, most_rows]
    if len(rows) < 2:
        return "too short", [len(rows)]

    for line, row in zip(lines, rows, strict=True):
        if row[-1] in "13":
            return "link off the right", [line]
    for position, digit in enumerate(rows[-1], 1):
        if digit in "23":
            return "link off the bottom", [lines[-1], position]
    return rows
