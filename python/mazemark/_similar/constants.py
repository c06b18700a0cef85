"""Find the names of constant numbers and strings, so that naming one cannot disguise a copy."""

import ast
from collections import Counter
from collections.abc import Iterator

from .statements import Statement


def named_constants(statements: list[Statement]) -> dict[str, object]:
    """Return the constants that are set at the top level, and nowhere else in the program."""
    values = {
        target.id: value.value
        for statement in statements
        if statement.parent is None
        for target, value in _assignments(statement.node)
        if isinstance(target, ast.Name) and isinstance(value, ast.Constant)
    }
    if not values:
        return {}
    settings = Counter(name for statement in statements for name in _names_set(statement.node))
    return {name: value for name, value in values.items() if settings[name] == 1}


def _assignments(node: ast.stmt) -> list[tuple[ast.expr, ast.expr]]:
    match node:
        case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)):
            return list(zip(targets, values, strict=False))
        case ast.Assign([target], value):
            return [(target, value)]
    return []


def _names_set(node: ast.AST) -> Iterator[str]:
    match node:
        case ast.Name(name) | ast.Attribute(attr=name):
            yield name
        case ast.Assign(inner) | ast.Tuple(inner) | ast.List(inner):
            for child in inner:
                yield from _names_set(child)
        case ast.AugAssign(target) | ast.AnnAssign(target) | ast.For(target):
            yield from _names_set(target)
        case ast.FunctionDef(args=arguments):
            yield from (child.arg for child in arguments.args)
