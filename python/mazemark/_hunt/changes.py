"""The small changes that are tried on a submission's code, to see which lines bear on a fault."""

import ast
from collections.abc import Iterator, Sequence
from copy import copy
from itertools import islice
from typing import Any, NamedTuple, TypeVar

from .contrast import Correction

Node = TypeVar("Node", bound=ast.AST)
Code = ast.expr | ast.stmt

_MOST_NAMES = 4
_LONGEST_SYMBOL = 3  # a string as short as this is more likely data than wording
_MOST_OPERANDS = 8
_OPERATORS: dict[type[ast.AST], list[type[ast.AST]]] = {
    ast.Lt: [ast.LtE, ast.Gt, ast.GtE],
    ast.LtE: [ast.Lt, ast.GtE, ast.Eq],
    ast.Gt: [ast.GtE, ast.Lt, ast.LtE],
    ast.GtE: [ast.Gt, ast.LtE, ast.Eq],
    ast.Eq: [ast.NotEq, ast.LtE, ast.GtE],
    ast.NotEq: [ast.Eq, ast.Lt, ast.Gt],
    ast.In: [ast.NotIn],
    ast.NotIn: [ast.In],
    ast.Is: [ast.IsNot],
    ast.IsNot: [ast.Is],
    ast.Add: [ast.Sub, ast.Mult],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Add, ast.FloorDiv, ast.Pow],
    ast.Div: [ast.FloorDiv, ast.Mult],
    ast.FloorDiv: [ast.Div, ast.Mod, ast.Mult],
    ast.Mod: [ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
}
_OPPOSITES = {"min": "max", "max": "min", "any": "all", "all": "any"}


class Nearby(NamedTuple):
    """What else the code has, the nearest first."""

    variables: Sequence[str]
    attributes: Sequence[str]
    symbols: Sequence[str]


def is_symbol(node: ast.AST) -> bool:
    value = node.value if isinstance(node, ast.Constant) else None
    return isinstance(value, str) and len(value) <= _LONGEST_SYMBOL


def replaced(node: Node, **fields: Any) -> Node:
    new = copy(node)
    vars(new).update(fields)
    return new


def likely(node: Code, *, is_condition: bool) -> Iterator[Code]:
    """Another operator, constant or order; or something left out."""
    if is_condition and isinstance(node, ast.expr) and not isinstance(node, ast.Compare):
        yield ast.UnaryOp(ast.Not(), node)
    match node:
        case ast.Compare(ops=operators):
            for at, operator in enumerate(operators):
                for other in _others(operator):
                    yield replaced(node, ops=[*operators[:at], other, *operators[at + 1 :]])
        case ast.BinOp(left=left, op=operator, right=right):
            yield from (replaced(node, op=other) for other in _others(operator))
            yield left
            if not isinstance(right, ast.Constant):
                yield replaced(node, left=right, right=left)
        case ast.BoolOp(op=operator, values=values) if len(values) <= _MOST_OPERANDS:
            yield from (replaced(node, op=other) for other in _others(operator))
            for at in range(len(values)):
                rest = values[:at] + values[at + 1 :]
                yield replaced(node, values=rest) if len(rest) > 1 else rest[0]
        case ast.UnaryOp(operand=operand):
            yield operand
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int(value) | float(value)):
            yield from (ast.Constant(value + 1), ast.Constant(value - 1))
        case ast.Constant(value=str(value)):
            yield ast.Constant("" if value else " ")
        case ast.JoinedStr(values=parts):
            for at, part in enumerate(parts):
                if isinstance(part, ast.Constant):
                    yield replaced(node, values=parts[:at] + parts[at + 1 :])
        case ast.Name(id=name) if name in _OPPOSITES:
            yield replaced(node, id=_OPPOSITES[name])
        case ast.Tuple(elts=items) | ast.List(elts=items):
            yield from (replaced(node, elts=other) for other in _swapped(items))
        case ast.Call(args=items):
            yield from (replaced(node, args=other) for other in _swapped(items))
        case ast.AugAssign(target=target, op=operator, value=value):
            yield from (replaced(node, op=other) for other in _others(operator))
            yield from (ast.Assign([target], value), ast.Pass())
        case ast.Break():
            yield from (ast.Continue(), ast.Pass())
        case ast.Continue():
            yield from (ast.Break(), ast.Pass())
        case ast.Expr() | ast.Raise() | ast.Return() | ast.Delete():
            yield ast.Pass()
        case ast.Assign(targets=[ast.Subscript() | ast.Name()]):
            yield ast.Pass()


def reworded(node: Code, correction: Correction) -> Iterator[Code]:
    """A string that has what is wrong in the output, with that put right."""
    match node:
        case ast.Constant(value=str(value)):
            texts = (value.replace(wrong, right) for wrong, right in correction if wrong in value)
            yield from map(ast.Constant, islice(texts, 1))
        case ast.JoinedStr(values=parts):
            for at, part in enumerate(parts):
                for new in reworded(part, correction):
                    ast.copy_location(new, part)
                    yield replaced(node, values=[*parts[:at], new, *parts[at + 1 :]])


def less_likely(node: Code, nearby: Nearby, *, may_be_a_number: bool) -> Iterator[Code]:
    """Another name or symbol, or one more or less. These are many, and most only crash."""
    match node:
        case ast.Name(id=name) if name in nearby.variables:
            yield from (replaced(node, id=other) for other in _but(name, nearby.variables))
        case ast.Attribute(value=ast.Name(id="self"), attr=name) if name in nearby.attributes:
            yield from (replaced(node, attr=other) for other in _but(name, nearby.attributes))
        case ast.Constant(value=str(value)) if is_symbol(node):
            yield from map(ast.Constant, _but(value, nearby.symbols))
    if may_be_a_number and isinstance(node, ast.Name | ast.Attribute | ast.Subscript | ast.Call):
        yield ast.BinOp(node, ast.Add(), ast.Constant(1))
        yield ast.BinOp(node, ast.Sub(), ast.Constant(1))


def _others(operator: ast.AST) -> list[ast.AST]:
    return [other() for other in _OPERATORS.get(type(operator), [])]


def _but(name: str, names: Sequence[str]) -> list[str]:
    return [other for other in names if other != name][:_MOST_NAMES]


def _swapped(items: list[ast.expr]) -> Iterator[list[ast.expr]]:
    """With each item and the next changing places."""
    if len(items) <= _MOST_OPERANDS:
        for at in range(len(items) - 1):
            yield [*items[:at], items[at + 1], items[at], *items[at + 2 :]]
