"""One-line faults, planted mechanically: a line at random, then a kind of fault, then a spot.

This shares nothing with the changes that the hunt tries. A statement is never removed whole, since
that leaves no line to point at.
"""

import ast
import copy
from collections import defaultdict
from typing import NamedTuple

ORDERS = [ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq]
FAMILIES = [ORDERS, [ast.In, ast.NotIn], [ast.Is, ast.IsNot], [ast.And, ast.Or]]
ARITHMETIC = [ast.Add, ast.Sub, ast.Mult, ast.FloorDiv]


class Mutant(NamedTuple):
    kind: str
    line: int
    source: str


def but(node, **fields):
    new = copy.copy(node)
    vars(new).update(fields)
    return new


def other_operators(operator):
    family = next((each for each in [*FAMILIES, ARITHMETIC] if type(operator) in each), [])
    return [other() for other in family if other is not type(operator)]


def variables_of(function):
    nodes = list(ast.walk(function))
    stored = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    return sorted((stored | {n.arg for n in nodes if isinstance(n, ast.arg)}) - {"self"})


def faults(node, variables):
    """Each as its kind, the node to replace, and the nodes that could replace it."""
    match node:
        case ast.Compare(ops=ops):
            for at, op in enumerate(ops):
                others = ([*ops[:at], other, *ops[at + 1 :]] for other in other_operators(op))
                yield "comparison", node, [but(node, ops=each) for each in others]
        case ast.BinOp() | ast.BoolOp() | ast.AugAssign():
            yield "operator", node, [but(node, op=op) for op in other_operators(node.op)]
        case ast.Constant(value=bool(value)):
            yield "number", node, [ast.Constant(not value)]
        case ast.Constant(value=int(value) | float(value)):
            yield "number", node, [ast.Constant(value + step) for step in (-2, -1, 1, 2)]
        case ast.Constant(value=str(value)) if value:
            spots = range(len(value))
            typed = (value[:at] + c + value[at + 1 :] for at in spots for c in ("", *"ENSW0123a "))
            yield "string", node, [ast.Constant(text) for text in typed if text != value]
        case ast.Name(id=name, ctx=ast.Load()) if name in variables:
            yield "variable", node, [ast.Name(other) for other in variables if other != name]
        case ast.Break() | ast.Continue():
            yield "jump", node, [ast.Continue() if isinstance(node, ast.Break) else ast.Break()]
    match node:
        case ast.BinOp():
            yield "term left out", node, [node.left, node.right]
        case ast.BoolOp():
            yield "term left out", node, node.values
        case ast.UnaryOp():
            yield "term left out", node, [node.operand]
        case ast.Call(args=[first, second, *rest]):
            yield "order", node, [but(node, args=[second, first, *rest])]
        case ast.Tuple(elts=[first, second, *rest], ctx=ast.Load()):
            yield "order", node, [but(node, elts=[second, first, *rest])]
        case ast.If() | ast.While() | ast.IfExp():
            yield "negation", node.test, [ast.UnaryOp(ast.Not(), node.test)]


def spots(node, variables=()):
    if isinstance(node, ast.FunctionDef):
        variables = variables_of(node)
    is_docstring = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    # Before Python 3.12, the parts of an f-string have no sure place in the text.
    if not is_docstring and not isinstance(node, ast.JoinedStr):
        yield from faults(node, variables)
        for child in ast.iter_child_nodes(node):
            yield from spots(child, variables)


def mutants(source, random):
    """Distinct ones that compile, without end."""
    by_line, lines = defaultdict(lambda: defaultdict(list)), source.split("\n")
    for kind, old, others in spots(ast.parse(source)):
        if others and old.lineno == old.end_lineno:
            by_line[old.lineno][kind].append((old, others))
    seen = {source}
    while True:
        number = random.choice(sorted(by_line))
        kind = random.choice(sorted(by_line[number]))
        old, others = random.choice(by_line[number][kind])
        new, line = ast.unparse(random.choice(others)), lines[number - 1].encode()
        new = new if isinstance(old, ast.stmt) else f"({new})"
        line = line[: old.col_offset].decode() + new + line[old.end_col_offset :].decode()
        text = "\n".join([*lines[: number - 1], line, *lines[number:]])
        if text not in seen and compiles(text):
            seen.add(text)
            yield Mutant(kind, number, text)


def compiles(source):
    try:
        ast.parse(source)
    except SyntaxError:
        return False
    return True
