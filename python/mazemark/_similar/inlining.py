"""Inline named conditions and single-expression functions, so that they cannot disguise a copy."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from .statements import Statement

_MOST_NODES = 12


class Formula(NamedTuple):
    """A function that only returns a small expression, with no call in it."""

    parameters: list[str]
    value: ast.expr


def formulas(statements: list[Statement]) -> dict[str, Formula]:
    """Return the formulas by name. Unrelated statements may come before the `return`."""
    found = {}
    for node, *_ in statements:
        match node:
            case ast.FunctionDef(name, arguments, [*before, ast.Return(ast.expr() as value)]):
                parameters = [each.arg for each in arguments.args if each.arg != "self"]
                if _is_a_formula(value, parameters, before):
                    found[name] = Formula(parameters, value)
    return found


def _is_a_formula(value: ast.expr, parameters: list[str], before: list[ast.stmt]) -> bool:
    nodes = [node for node in ast.walk(value) if isinstance(node, ast.expr)]
    names = {node.id for node in nodes if isinstance(node, ast.Name)}
    if len(nodes) > _MOST_NODES or any(isinstance(node, ast.Call) for node in nodes):
        return False
    if isinstance(value, ast.Name | ast.Constant) or not names <= {*parameters, "self"}:
        return False
    earlier = (node for statement in before for node in ast.walk(statement))
    return not any(
        isinstance(node, ast.Return) or (isinstance(node, ast.Name) and node.id in names)
        for node in earlier
    )


def with_conditions_inlined(statements: list[Statement]) -> Iterator[Statement]:
    """Substitute the value of a variable that an `if` tests, if its block has just set it."""
    values: dict[tuple[int | None, str], ast.expr] = {}
    for statement in statements:
        match statement.node:
            case ast.Assign([ast.Name(name)], value):
                if isinstance(value, ast.Constant):
                    values.pop((statement.parent, name), None)
                else:
                    values[statement.parent, name] = _resolved(value, statement.parent, values)
            case ast.If(test):
                test = _resolved(test, statement.parent, values)
                statement = statement._replace(node=ast.If(test, [], []))
        yield statement


def _resolved(
    test: ast.expr, block: int | None, values: dict[tuple[int | None, str], ast.expr]
) -> ast.expr:
    inner = test
    while isinstance(inner, ast.UnaryOp) and isinstance(inner.op, ast.Not):
        inner = inner.operand  # a condition has the shape of its opposite
    return values.get((block, inner.id), test) if isinstance(inner, ast.Name) else test
