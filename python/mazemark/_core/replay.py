"""Turning the events from `inside/tracer.py` into rows, each with a statement and its effects.

Versions of Python report different lines within one statement, so a row is a whole statement. The
events are untrusted. They can only select statements from the grader's own copy of the code.
"""

from __future__ import annotations

import ast
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .runs import Files
from .statements import (
    DEFINITIONS,
    LOOPS,
    SKIPS_LINES,
    assigned_by,
    is_a_step,
    is_inside,
    outcome_of,
    statements_by_line,
)

_LONGEST_TEXT = 100
_MOST_VARIABLES = 6


@dataclass(eq=False)
class Row:
    file: str
    statement: Any
    """The statement's syntax tree, or `None` in a row that summarises omitted rows."""
    depth: int
    is_start: bool = True
    """False if the row continues a statement after a call that it made."""
    streams: list[list[str]] = field(default_factory=list)
    """The statement's input and output, as pairs of "print" or "read" and a text."""
    variables: dict[str, str] = field(default_factory=dict)
    opening: str = ""
    """The words shown before the row's variables."""
    outcomes: list[str] = field(default_factory=list)

    def effects(self) -> list[str]:
        values = [f"{name} = {value}" for name, value in self.variables.items()]
        values[_MOST_VARIABLES:] = ["…"] * (len(values) > _MOST_VARIABLES)
        changes = f"{self.opening} {', '.join(values)}".strip()
        streams = (_of_a_stream(*each) for each in self.streams)
        return [*streams, *filter(None, [changes]), *self.outcomes]


class Printed(NamedTuple):
    text: str
    rows: int
    """The number of rows when the text was printed."""
    is_own: bool
    """True if the student's code printed the text, and false if the test's code did."""


def _of_a_stream(kind: str, text: str) -> str:
    if not text:
        return "finds no more input" if kind == "read" else "prints nothing"
    if not (text := text.removesuffix("\n")):
        return "reads an empty line" if kind == "read" else "prints a line end"
    return f"{kind}s {text[:_LONGEST_TEXT]!r}" + "…" * (len(text) > _LONGEST_TEXT)


@dataclass
class _Call:
    file: str
    values: dict[str, str]
    name: str = ""
    """The function's name, or "" for a script or a resumed generator."""
    statement: Any = None
    line: int = 0
    before: dict[str, str] = field(default_factory=dict)
    row: Row | None = None
    has_raised: bool = False


class Replay:
    """The rows and the output that a list of traced events describes.

    Events that no run of these files could give raise `ValueError` or `LookupError`.
    """

    def __init__(self, events: Sequence[Sequence[str]], files: Files) -> None:
        self.rows: list[Row] = []
        self.printed: list[Printed] = []
        self._files = files
        self._statements: dict[str, dict[int, Any]] = {}
        self._calls: list[_Call] = []
        for kind, text, *pairs in events:
            changes = dict(zip(pairs[::2], pairs[1::2]))
            if kind == "call":
                self._enter(*text.split(" ", 1), values=changes)
            elif kind in ("print", "read"):
                self._pass_through(kind, text)
            else:
                self._calls[-1].values.update(changes)
                self._go_on(self._calls[-1], kind, text)

    def _enter(self, *place: str, values: dict[str, str]) -> None:
        line, file = place
        if file not in self._statements:
            self._statements[file] = statements_by_line(self._files[file])
        statement = self._statements[file].get(int(line))
        call = _Call(file, values, statement=statement, before=dict(values))
        self._calls.append(call)
        if isinstance(statement, DEFINITIONS):
            if len(self._calls) > 1 and (calling := self._open_row(self._calls[-2])):
                calling.outcomes.append(f"calls {statement.name}")
            call.name, row = statement.name, self._row(call)
            names = {each.arg for each in ast.walk(statement.args) if isinstance(each, ast.arg)}
            row.variables = {n: v for n, v in values.items() if n.split(".")[0] in names - {"self"}}
            row.opening = "called with" if row.variables else "called"

    def _pass_through(self, kind: str, text: str) -> None:
        if self._calls and self._calls[-1].statement:
            streams = self._row(self._calls[-1]).streams
            if streams and streams[-1][0] == kind == "print":
                streams[-1][1] += text
            elif text or kind == "read":
                streams.append([kind, text])
        if kind == "print":
            self.printed.append(Printed(text, len(self.rows), bool(self._calls)))

    def _go_on(self, call: _Call, kind: str, text: str) -> None:
        if kind == "line":
            statements, line = self._statements[call.file], int(text)
            if SKIPS_LINES and (loop := _unreported_loop(statements, line, call)):
                self._reach(call, loop)
            self._reach(call, statements.get(line))
            call.line = line
        elif kind in ("raise", "pass on"):
            ends_a_loop = text == "StopIteration" and isinstance(call.statement, ast.For)
            if not ends_a_loop and text != "GeneratorExit":
                call.has_raised = True
                if kind == "raise":
                    outcome = "exits" if text == "SystemExit" else f"raises {text}"
                    self._row(call).outcomes.append(outcome)
        else:
            self._finish(call, None)
            if kind == "yield":
                self._row(call).outcomes.append(f"yields {text}")
            elif kind == "return" and (text != "None" or isinstance(call.statement, ast.Return)):
                self._row(call).outcomes.append(f"returns {text}")
            elif kind == "return" and call.name not in ("", "__init__"):
                self._row(call).outcomes.append(f"{call.name} ends, and returns None")
            self._calls.pop()

    def _reach(self, call: _Call, statement: Any) -> None:
        is_leaving = isinstance(statement, ast.With) and is_inside(call.statement, statement)
        if statement is None or statement is call.statement or is_leaving:
            return
        self._finish(call, statement)
        call.statement, call.row, call.has_raised = statement, None, False
        if is_a_step(statement):
            self._row(call).is_start = True

    def _finish(self, call: _Call, following: Any) -> None:
        """Record what the call's statement did, now that the following statement is known."""
        statement, before, call.before = call.statement, call.before, dict(call.values)
        is_unwinding = call.has_raised and not self._open_row(call)
        if not is_a_step(statement) or is_unwinding:
            return
        goes_in = is_inside(following, statement)
        assigns = not call.has_raised and (goes_in or not isinstance(statement, ast.For))
        assigned = set(assigned_by(statement)) if assigns else ()
        if changed := {
            name: value
            for name, value in call.values.items()
            if value and (value != before.get(name) or name in assigned)
        }:
            self._row(call).variables.update(changed)
        if not call.has_raised and (outcome := outcome_of(statement, goes_in=goes_in)):
            self._row(call).outcomes.append(outcome)

    def _row(self, call: _Call) -> Row:
        if not call.statement:
            raise ValueError("there is no such statement")
        if not self._open_row(call):
            call.row = Row(call.file, call.statement, len(self._calls) - 1, is_start=False)
            self.rows.append(call.row)
        return self.rows[-1]

    def _open_row(self, call: _Call) -> Row | None:
        """Return the row of the call's statement, unless others have followed it."""
        return call.row if call.row and call.row is self.rows[-1] else None


def _unreported_loop(statements: dict[int, Any], line: int, call: _Call) -> ast.While | None:
    """Return the `while True` loop, if any, in which this line begins an iteration."""
    first = statements.get(line)
    goes_on = call.statement is first and call.line != line
    if goes_on or (isinstance(first, LOOPS) and is_inside(call.statement, first)):
        return None
    loops = (each for each in statements.values() if isinstance(each, ast.While))
    return next((w for w in loops if w.body[0] is first and isinstance(w.test, ast.Constant)), None)
