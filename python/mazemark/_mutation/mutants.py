"""Make mutants: small changes to the code of a submission or of the model."""

import ast
from collections import defaultdict
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cache
from itertools import chain, islice
from typing import Any, NamedTuple, TypeVar

from .._core.verdicts import Suspect

Node = TypeVar("Node", bound=ast.AST)
Code = ast.expr | ast.stmt
Correction = list[tuple[str, str]]
"""Pairs of a wrong text and the right one, each with less context than the pair before."""

_MOST_SITES = 10_000  # 500 lines have about 3,000
_MOST_ALTERNATIVES = 4
_OUTWARDS = [step for distance in range(1, 25) for step in (-distance, distance)]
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
    ast.Sub: [ast.Add, ast.Mult],
    ast.Mult: [ast.Add, ast.Sub, ast.FloorDiv, ast.Pow],
    ast.Div: [ast.FloorDiv, ast.Mult],
    ast.FloorDiv: [ast.Div, ast.Mod, ast.Mult, ast.Add, ast.Sub],
    ast.Mod: [ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd],
    ast.And: [ast.Or],
    ast.Or: [ast.And],
}
_WITH_NUMBERS = ast.Compare, ast.Slice, ast.Tuple, ast.Return, ast.FormattedValue, ast.BinOp
_CONVERSIONS = {"set", "sorted", "reversed", "abs", "round", "int"}
_COUNTINGS = {"len", "sum"}
_OPPOSITES = {"min": "max", "max": "min", "any": "all", "all": "any"}


class Site(NamedTuple):
    """A statement or an expression that a mutant could replace."""

    node: Code
    parent: ast.AST
    field: str
    """The name of the parent's field that holds the node."""
    function: ast.AST
    """The nearest function, class or module that encloses the node."""
    line: Suspect
    place: int


@dataclass(frozen=True, eq=False)
class Mutant:
    number: int
    """The mutant's number, counted from 1."""
    site: Site
    new: Code
    is_likely: bool


def mutants(sites: Sequence[Site], corrections: Sequence[Correction] = ()) -> list[Mutant]:
    sites, found = sites[:_MOST_SITES], list[Mutant]()
    alternatives = _alternatives(sites)
    for site in sites:
        likely = [*_likely(site), *(new for c in corrections for new in _reworded(site.node, c))]
        constants = {new.value for new in likely if isinstance(new, ast.Constant)}
        others = [
            new
            for new in chain(alternatives.get(site.node, ()), _off_by_one(site))
            if not (isinstance(new, ast.Constant) and new.value in constants)
        ]
        for new in likely + others:
            found.append(Mutant(len(found) + 1, site, new, is_likely=new in likely))
    return found


def replaced(node: Node, **fields: Any) -> Node:
    new = copy(node)
    vars(new).update(fields)
    return new


def _likely(site: Site) -> Iterator[Code]:
    """Yield the code with another operator, constant or order, or with something left out."""
    node = site.node
    is_condition = site.field in ("test", "ifs") or isinstance(site.parent, ast.BoolOp)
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
            if value:
                yield ast.Constant(-value)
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
            if _is_call_of(node, _CONVERSIONS) and items and not isinstance(items[0], ast.Starred):
                yield items[0]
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


def _reworded(node: Code, correction: Correction) -> Iterator[Code]:
    """Yield the string with the correction made, if it holds the wrong text."""
    match node:
        case ast.Constant(value=str(value)):
            texts = (value.replace(wrong, right) for wrong, right in correction if wrong in value)
            yield from map(ast.Constant, islice(texts, 1))
        case ast.JoinedStr(values=parts):
            for at, part in enumerate(parts):
                for new in _reworded(part, correction):
                    ast.copy_location(new, part)
                    yield replaced(node, values=[*parts[:at], new, *parts[at + 1 :]])


def _off_by_one(site: Site) -> Iterator[Code]:
    match site.parent:
        case ast.Call(func=ast.Name(id="range")):
            may_be_a_number = site.field == "args"
        case ast.Compare(ops=[ast.In() | ast.NotIn()]):
            may_be_a_number = False
        case parent:
            may_be_a_number = site.field == "slice" or isinstance(parent, _WITH_NUMBERS)
    is_a_value = isinstance(site.node, ast.Name | ast.Attribute | ast.Subscript | ast.Call)
    if (may_be_a_number and is_a_value) or _is_call_of(site.node, _COUNTINGS):
        assert isinstance(site.node, ast.expr)
        yield ast.BinOp(site.node, ast.Add(), ast.Constant(1))
        yield ast.BinOp(site.node, ast.Sub(), ast.Constant(1))


def _is_call_of(node: ast.AST, names: set[str]) -> bool:
    return isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id in names


def _alternatives(sites: Sequence[Site]) -> dict[Code, list[Code]]:
    """Map each variable, attribute, integer and short string to the nearest others of its kind."""
    mentions: dict[tuple[ast.AST, str, type], list[Code]] = defaultdict(list)
    variables_of = cache(_variables)
    attributes = {
        node.attr
        for site in sites
        for node in ast.iter_child_nodes(site.node)
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)
    }
    for site in sites:
        match site.node:
            case ast.Name(id=name) if name in variables_of(site.function):
                mentions[site.function, "id", str].append(site.node)
            case ast.Attribute(attr=name) if name in attributes:
                mentions[site.function, "attr", str].append(site.node)
            case ast.Constant(value=str(text)) if len(text) <= _LONGEST_SYMBOL:
                mentions[site.function, "value", str].append(site.node)
            case ast.Constant(value=int()):
                mentions[site.function, "value", int].append(site.node)
    found = {}
    for (function, field, _), nodes in mentions.items():
        words = [getattr(node, field) for node in nodes]
        # The right variable may be one that the bug has left unused.
        unused = [name for name in variables_of(function) if field == "id" and name not in words]
        for at, node in enumerate(nodes):
            near = (words[at + step] for step in _OUTWARDS if 0 <= at + step < len(words))
            others = dict.fromkeys(word for word in chain(unused[:2], near) if word != words[at])
            found[node] = [replaced(node, **{field: w}) for w in islice(others, _MOST_ALTERNATIVES)]
    return found


def _variables(function: ast.AST) -> dict[str, None]:
    """Return the function's local variables, in order."""
    names, shared = [], {"self"}
    for node in ast.walk(function):
        match node:
            case ast.arg(arg=name) | ast.Name(id=name, ctx=ast.Store()):
                names.append(name)
            case ast.Global(names=declared) | ast.Nonlocal(names=declared):
                shared.update(declared)  # a use before the declaration would not compile
    return dict.fromkeys(name for name in names if name not in shared)


def _others(operator: ast.AST) -> list[ast.AST]:
    return [other() for other in _OPERATORS.get(type(operator), [])]


def _swapped(items: list[ast.expr]) -> Iterator[list[ast.expr]]:
    """Yield the list with each pair of neighbours swapped in turn."""
    if len(items) <= _MOST_OPERANDS:
        for at in range(len(items) - 1):
            yield [*items[:at], items[at + 1], items[at], *items[at + 2 :]]
