"""Shortening a table of steps: long loops are folded first, and then the deepest calls."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import accumulate, groupby

from .replay import Row
from .statements import DEFINITIONS, LOOPS, is_inside

MOST_ROWS = 30
_ENOUGH_ROWS = 20  # a table of at most this many rows is folded no further


def folded(rows: list[Row]) -> list[Row]:
    """Fold the rows as little as needed. Return an empty list if too many remain."""
    if len(table := list(_with_loops_folded(rows, first=2))) > _ENOUGH_ROWS:
        table = list(_with_loops_folded(rows, first=1))
    for deepest in 3, 2, 1:
        if len(table) > MOST_ROWS:
            table = list(_with_calls_folded(table, deepest))
    return table if len(table) <= MOST_ROWS else []


def remark(text: str, depth: int) -> Row:
    """Return a row that summarises omitted rows."""
    return Row("", None, depth, opening=f"… {text}")


def turns_at(rows: list[Row], start: int) -> list[range]:
    """Return the rows of each iteration of the loop at `start`, leaving out its final test."""
    head, starts, end = rows[start], [start], start + 1
    if not (head.is_start and isinstance(head.statement, LOOPS)):
        return []
    has_body = False
    while end < len(rows) and (row := rows[end]).depth >= head.depth:
        if row.depth == head.depth and row.statement is head.statement:
            if row.is_start:
                starts.append(end)
                has_body = False
        elif row.depth == head.depth:
            if row.file != head.file or not is_inside(row.statement, head.statement):
                break
            has_body = True
        end += 1
    return list(map(range, starts, [*starts[1:], *[end] * has_body]))


def _with_loops_folded(rows: list[Row], first: int) -> Iterator[Row]:
    """Yield the rows, keeping only the first `first` iterations of each long loop, and its last."""
    at = 0
    while at < len(rows):
        if not (turns := turns_at(rows, at)):
            yield rows[at]
            at += 1
            continue
        hidden = turns[first:-1] if len(turns) > first + 2 else []
        for turn in turns:
            if not hidden or turn.stop <= hidden[0].start or turn is turns[-1]:
                yield rows[turn.start]
                yield from _with_loops_folded(rows[turn.start + 1 : turn.stop], first)
            elif turn is hidden[0]:
                yield _for_turns(rows[turn.start : hidden[-1].stop], len(hidden))
        at = turns[-1].stop


def _for_turns(rows: list[Row], count: int) -> Row:
    fold = remark(f"{count} more turns", rows[0].depth)
    for row in rows:
        fold.variables.update(row.variables if row.depth == fold.depth else {})
    fold.opening += ", which leave" * bool(fold.variables)
    return fold


def _with_calls_folded(rows: list[Row], deepest: int) -> Iterator[Row]:
    """Keep only the first and last rows of each call at depth `deepest`, unless it ends the run."""
    calls = accumulate(r.depth == deepest and isinstance(r.statement, DEFINITIONS) for r in rows)
    keys = ((row.depth >= deepest, call) for row, call in zip(rows, calls))
    for (is_deep, _), group in groupby(rows, lambda _: next(keys)):
        inside = list(group)
        if is_deep and len(inside) > 3 and inside[-1] is not rows[-1]:
            inside[1:-1] = [remark("more steps", deepest)]
        yield from inside
