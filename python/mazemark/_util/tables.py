"""CSV files as spreadsheets save them."""

import csv
import io
import re
import threading
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from .errors import GraderError
from .text import plain, read_text

LARGEST_TABLE = 64 << 20
_MOST_TITLE_ROWS = 20
_NUMBER = re.compile(r"([0-9]{1,6}([.,][0-9]{0,20})?|[.,][0-9]{1,20})([eE][+-]?[0-9]{1,2})?")
_FENCE = re.compile(r"\s*(```+|~~~+) ?\w*\s*")
_CELL_LIMIT_LOCK = threading.Lock()


class Table(NamedTuple):
    rows: list[list[str]]
    """All the rows, including the header and any rows above it."""
    header: int
    separator: str

    @property
    def titles(self) -> list[str]:
        return [normal(cell) for cell in self.rows[self.header]]

    @property
    def body(self) -> range:
        return range(self.header + 1, len(self.rows))

    def cell(self, row: int, column: int | None) -> str:
        """Return a cell, or "" if there is no such column or the row stops short of it."""
        cells = self.rows[row]
        return cells[column].strip() if column is not None and column < len(cells) else ""


def read_csv_text(path: Path, encoding: str | None = None) -> str:
    advice = "save it as UTF-8, or name its encoding, like --encoding cp1252 or --encoding utf-16"
    text = read_text(path, LARGEST_TABLE, encoding or "UTF-8", advice)
    if "\0" in text:
        raise GraderError(f"{path}: it has NUL characters, as UTF-16 has; {advice}")
    if encoding and _is_garbled_utf8(text, encoding):
        raise GraderError(
            f"{path}: it looks like UTF-8, which --encoding {encoding} would garble. "
            "Save each CSV file as UTF-8, and leave that option out"
        )
    return text


def _is_garbled_utf8(text: str, encoding: str) -> bool:
    """Return whether `text` is really UTF-8 that was decoded with the wrong `encoding`.

    One --encoding applies to all the files of a run, but they may come from several people.
    """
    try:
        as_utf8 = text.encode(encoding).decode()
    except UnicodeError:
        return False
    return not as_utf8.isascii() and plain(as_utf8) != plain(text)


def read_table(text: str, is_header: Callable[[list[str]], bool]) -> Table | None:
    """Parse a CSV with whichever separator gives a header, or return `None` if none does."""
    lines = io.StringIO(plain(text))
    with _cells_of_any_length():
        for separator in ",;\t":
            lines.seek(0)
            # Strict, or a quote left open would swallow all the rows after it.
            reader = csv.reader(lines, delimiter=separator, strict=True)
            if rows := _up_to_header(reader, is_header):
                header = len(rows) - 1
                try:
                    for row in reader:
                        rows.append(row)
                except csv.Error as error:
                    raise GraderError(
                        f"row {len(rows) + 1} of the CSV has a stray quote ({error})"
                    ) from None
                return Table(_inside_the_fence(rows, header), header, separator)
    return None


def _inside_the_fence(rows: list[list[str]], header: int) -> list[list[str]]:
    """Drop the Markdown fence that ends a pasted table, and any prose after it."""
    fences = [at for at, row in enumerate(rows) if _FENCE.fullmatch("".join(row))]
    end = next((at for at in fences if at > header), None)
    if end and fences[0] < header and len(fences) == 2:
        return rows[:end]
    return [[] if at in fences else row for at, row in enumerate(rows)] if fences else rows


def _up_to_header(
    reader: Iterator[list[str]], is_header: Callable[[list[str]], bool]
) -> list[list[str]] | None:
    rows = []
    with suppress(csv.Error):  # the wrong separator can cause this error
        for row in islice(reader, _MOST_TITLE_ROWS):
            rows.append(row)
            if len(row) > 1 and is_header([normal(cell) for cell in row]):
                return rows
    return None


@contextmanager
def _cells_of_any_length() -> Iterator[None]:
    """Raise the `csv` module's limit on a cell's size. The limit is global, so restore it after."""
    with _CELL_LIMIT_LOCK:
        limit = csv.field_size_limit()
        csv.field_size_limit(max(limit, LARGEST_TABLE))
        try:
            yield
        finally:
            csv.field_size_limit(limit)


def table_text(rows: Iterable[Iterable[str]], separator: str = ",") -> str:
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows(rows)
    return text.getvalue()


def normal(text: str) -> str:
    """Normalise case, Unicode accents and spacing, for comparing what people typed."""
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())


def number(text: str) -> Fraction | None:
    """Parse a mark or a number of days, with a decimal point or comma and perhaps an exponent."""
    match = _NUMBER.fullmatch(text.strip())
    return Fraction(match[0].replace(",", ".")) if match else None


def decimal(amount: Fraction) -> str:
    """Format a number to two places, with a half rounded away from zero."""
    top, bottom = amount.as_integer_ratio()
    whole, hundredths = divmod((abs(top) * 200 + bottom) // (2 * bottom), 100)
    return f"{'-' if top < 0 and (whole or hundredths) else ''}{whole}.{hundredths:02}"


def signed(amount: Fraction) -> str:
    return decimal(amount) if amount < 0 else f"+{decimal(amount)}"
