"""`marks.csv`."""

from collections.abc import Callable

from mazemark_common.text import for_spreadsheet

from .._assignment.scheme import Scheme
from .._util.tables import decimal, table_text
from .rules import Row

# Each of these columns is written only if some row has a value for it.
_OPTIONAL: dict[str, Callable[[Row], str]] = {
    "number": lambda row: for_spreadsheet(row.number),
    "tutorial": lambda row: for_spreadsheet(row.tutorial),
    "change": lambda row: decimal(row.change) if row.change else "",
    "comment": lambda row: for_spreadsheet(" ".join(row.comment.splitlines())),
}


def marks_csv(scheme: Scheme, rows: list[Row]) -> str:
    optional = {title: cell for title, cell in _OPTIONAL.items() if any(map(cell, rows))}
    header = ["submission", "mark", *scheme.groups, "penalty", "days_late", "name", "flags", "note"]
    lines = ([*_cells(scheme, row), *(cell(row) for cell in optional.values())] for row in rows)
    return table_text([[*header, *optional], *lines])


def _cells(scheme: Scheme, row: Row) -> list[str]:
    amounts = [row.mark, *row.shown_groups(scheme).values(), row.penalty]
    return [
        for_spreadsheet(row.submission),
        *("" if amount is None else decimal(amount) for amount in amounts),
        str(row.days_late),
        *map(for_spreadsheet, [row.name, "; ".join(row.flags), row.notes]),
    ]
