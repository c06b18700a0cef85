"""Writing a right answer's value as Python code."""

import ast
from collections.abc import Callable
from typing import Any

from .._core.values import plain_value


def literal_of(description: str, of_float: Callable[[float], str] = repr) -> str:
    """Return the code for a described value, or "" if no literal equals it."""
    value = plain_value(description)
    try:
        is_a_literal = bool(ast.literal_eval(repr(value)) == value)
    except (ValueError, SyntaxError, TypeError, RecursionError):
        return ""
    return _written(value, of_float) if is_a_literal else ""


def _written(value: Any, of_float: Callable[[float], str]) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key!r}: {_written(value[key], of_float)}" for key in value) + "}"
    if isinstance(value, list | tuple):
        items = ", ".join(_written(item, of_float) for item in value)
        return f"[{items}]" if isinstance(value, list) else f"({items}{',' * (len(value) == 1)})"
    if isinstance(value, set) and value:  # a set's order would differ from run to run
        return "{" + ", ".join(sorted(map(repr, value))) + "}"
    return of_float(value) if isinstance(value, float) else repr(value)
