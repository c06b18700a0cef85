"""Analysing the statements in a student's file, for the step-by-step table."""

from __future__ import annotations

import ast
import sys
from collections.abc import Iterator
from typing import Any

from .source import parse

LOOPS = ast.For, ast.While
DEFINITIONS = ast.FunctionDef, ast.AsyncFunctionDef
_UNSHOWN = *DEFINITIONS, ast.ClassDef, ast.Import, ast.ImportFrom, ast.Try, ast.Global, ast.Nonlocal
SKIPS_LINES = sys.version_info < (3, 10)  # tracing in Python 3.9 leaves out some jumps
_MAY_BE_SKIPPED = (ast.Pass, ast.Break, ast.Continue) if SKIPS_LINES else ()


def statements_by_line(content: bytes) -> dict[int, Any]:
    """Map each line to the first statement that begins on it, or else the innermost around it."""
    found, taken = {}, set[int]()
    for node in ast.walk(parse(content) or ast.Pass(lineno=0, end_lineno=0)):
        if isinstance(node, (ast.stmt, ast.ExceptHandler)) and node.lineno not in taken:
            first = min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))
            found.update(dict.fromkeys(range(first, (node.end_lineno or 0) + 1), node))
            taken |= {node.lineno, _end_of_header(node)}
    return found


def is_inside(statement: Any, block: Any) -> bool:
    """Tell whether a statement is in the body of a block, and not in its `else`."""
    body = getattr(block, "body", None)
    return bool(statement and body and block.lineno < statement.lineno <= body[-1].end_lineno)


def outcome_of(statement: Any, *, goes_in: bool) -> str:
    """Describe the result of the test in an `if` or a loop, or return "" if it is not known."""
    if not isinstance(statement, (ast.If, *LOOPS)):
        return ""
    first = statement.body[0]
    if first.lineno <= _end_of_header(statement):
        return ""  # line numbers cannot show whether the body ran
    if goes_in:
        return "" if isinstance(statement, ast.For) else "true"
    if isinstance(first, _MAY_BE_SKIPPED):
        return ""
    if isinstance(statement, ast.For):
        return "no items are left"
    return "false" if isinstance(statement, ast.If) else "false, so the loop ends"


def assigned_by(statement: Any) -> Iterator[str]:
    """Yield the variables and the attributes that a statement assigns, or assigns an item of."""
    for target in getattr(statement, "targets", None) or [getattr(statement, "target", None)]:
        for node in ast.walk(target) if target else ():
            if isinstance(getattr(node, "ctx", None), ast.Store):
                yield ast.unparse(node).partition("[")[0]


def is_a_step(statement: Any) -> bool:
    """Return whether a statement does more than define, declare or document something."""
    is_prose = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    return not (statement is None or is_prose or isinstance(statement, _UNSHOWN))


def _end_of_header(statement: Any) -> int:
    header = getattr(statement, "iter", None) or getattr(statement, "test", None)
    return int(header.end_lineno if header else statement.lineno)
