"""Hash a statement into its shape: what is left when all that is easy to change is gone.

- Every variable, and every function or attribute of the student's own, looks the same. So does
  every string. Numbers stay, even behind a name, and so do built-in functions and methods.
- A condition has the shape of its opposite and of its mirror image: `not` is dropped, `<` is `>=`,
  `==` is `!=`, `and` is `or`, and operands have no order.
- `x += y` is `x = x + y`, `x in (a, b)` is `x == a or x == b`, and all `for` statements are alike.
- `x + -1` is `x - 1`, `extend([x])` is `append(x)`, `list()` is `[]` and `range(0, n)`
  is `range(n)`.
- A call of a function that only returns a small expression is that expression.

Only integers are hashed by Python, since its hashes of strings differ from run to run.
"""

import ast
import builtins
import collections
from collections.abc import Mapping
from functools import cache
from typing import Any
from zlib import crc32

from .inlining import Formula

Shape = tuple[int, int]
"""A shape: a hash, and roughly the number of syntax nodes that it covers."""

_LEAST_PART = 5  # nodes
_FUNCTIONS = {*dir(builtins)}
_TYPES = list, dict, set, str, collections.deque
_METHODS = {name for kind in _TYPES for name in dir(kind)} | {"read", "readlines", "write"}
_UNORDERED = {ast.Add, ast.Mult, ast.BitAnd, ast.BitOr, ast.BitXor}
_RELATIONS: dict[type, str] = {
    **dict.fromkeys([ast.Lt, ast.LtE, ast.Gt, ast.GtE], "order"),
    **dict.fromkeys([ast.Eq, ast.NotEq, ast.Is, ast.IsNot], "equality"),
    **dict.fromkeys([ast.In, ast.NotIn], "membership"),
}


@cache
def _word(text: str) -> int:
    return crc32(text.encode())


_VARIABLE, _STRING = (_word("variable"), 1), (_word("string"), 1)


def _joined(kind: str, shapes: list[Shape]) -> Shape:
    size = 1
    for _, nodes in shapes:
        size += nodes
    return hash((_word(kind), *shapes)), size


class Shaper:
    """A hasher of one statement, which also notes the names that the statement reads and binds."""

    def __init__(self, constants: Mapping[str, object], formulas: Mapping[str, Formula]) -> None:
        self._constants, self._formulas = constants, formulas
        self._arguments: dict[str, Shape] = {}
        """The shapes of the arguments of the formula that is being inlined."""
        self.parts: list[Shape] = []
        """The shapes of the statement's larger expressions."""
        self.read: set[str] = set()
        self.bound: set[str] = set()

    def statement(self, node: ast.stmt) -> Shape | None:
        """Return the statement's shape, or `None` if it does nothing of its own."""
        of = self._expression
        match node:
            case ast.Assign(targets, value):
                return _joined("=", [of(value), *map(of, targets)])
            case ast.If(test) | ast.While(test):
                return _joined("test", [of(test)])
            case ast.Expr(value) if not isinstance(value, ast.Constant):
                return _joined("do", [of(value)])
            case ast.AugAssign(target, operator, value):
                return self.statement(ast.Assign([target], ast.BinOp(target, operator, value)))
            case ast.AnnAssign(target, _, ast.expr() as value):
                return self.statement(ast.Assign([target], value))
            case ast.For(iter=items) | ast.AsyncFor(iter=items):
                return self._for(items)
            case ast.With(items) | ast.AsyncWith(items):
                return _joined("with", [of(item.context_expr) for item in items])
            case ast.Match(subject):
                return _joined("match", [of(subject)])
            case ast.Return() | ast.Raise() | ast.Assert() | ast.Delete():
                return self._any(node)
            case ast.Break() | ast.Continue():
                return _joined(type(node).__name__, [])
        return None

    def _for(self, items: ast.expr) -> Shape:
        """Shape a `for` by only its larger expressions, which a rewrite as `while` would keep."""
        match items:
            case ast.Call(ast.Name("range" | "enumerate"), arguments):
                for argument in arguments:
                    self._expression(argument)
            case _:
                self._expression(items)
        return _joined("for", [])

    def _expression(self, node: Any) -> Shape:
        # The commonest kinds come first, and `match` would take twice as long.
        kind, of = type(node), self._expression
        if kind is ast.Name:
            if node.id in self._arguments:
                return self._arguments[node.id]
            (self.read if type(node.ctx) is ast.Load else self.bound).add(node.id)
            return self._named(node.id)
        if kind is ast.Constant:
            return _constant(node.value)
        if kind is ast.Attribute:
            # Treat `self.x`, `helpers.x` and `x` alike, since moving code turns one into another.
            if (owner := of(node.value)) is _VARIABLE:
                return self._named(node.attr)
            shape = _joined(".", [owner])
        elif kind is ast.Subscript:
            shape = _joined("[]", [of(node.value), of(node.slice)])
        elif kind is ast.BinOp:
            right, operator = node.right, type(node.op)
            if operator is ast.Add and type(right) is ast.UnaryOp and type(right.op) is ast.USub:
                right, operator = right.operand, ast.Sub
            operands = [of(node.left), of(right)]
            if operator in _UNORDERED:
                operands.sort()
            shape = _joined(operator.__name__, operands)
        elif kind is ast.Call:
            shape = self._call(node)
        elif kind is ast.Compare:
            shape = self._comparison(node)
        elif kind is ast.Tuple or kind is ast.List:
            shape = _joined("sequence", list(map(of, node.elts)))
        else:
            shape = self._rarer(node)
        if shape[1] >= _LEAST_PART:
            self.parts.append(shape)
        return shape

    def _named(self, name: str) -> Shape:
        return _constant(self._constants[name]) if name in self._constants else _VARIABLE

    def _comparison(self, node: ast.Compare) -> Shape:
        of, relation, right = self._expression, _RELATIONS[type(node.ops[0])], node.comparators[0]
        if relation == "membership" and isinstance(right, ast.Tuple | ast.List | ast.Set):
            left = of(node.left)
            tests = [_joined("equality", sorted([left, of(item)])) for item in right.elts]
            self.parts += [shape for shape in tests if shape[1] >= _LEAST_PART]
            return tests[0] if len(tests) == 1 else _joined("and", sorted(tests))
        return _joined(relation, sorted([of(node.left), *map(of, node.comparators)]))

    def _rarer(self, node: ast.AST) -> Shape:
        of = self._expression
        match node:
            case ast.BoolOp(values=values):
                return _joined("and", sorted(map(of, values)))
            case ast.UnaryOp(ast.Not(), operand):
                return of(operand)
            case ast.IfExp(test, body, other):
                return _joined("if", [of(test), *sorted([of(body), of(other)])])
            case ast.JoinedStr(pieces):
                shapes = [of(part.value) for part in pieces if isinstance(part, ast.FormattedValue)]
                return _joined("f-string", shapes) if shapes else _STRING
        return self._any(node)

    def _call(self, node: ast.Call) -> Shape:
        of, function, given = self._expression, node.func, node.args
        name = getattr(function, "id", None) or getattr(function, "attr", "")
        match name, given:
            case "list" | "tuple", []:
                return _joined("sequence", [])
            case "extend", [ast.List([item]) | ast.Tuple([item])]:
                name, given = "append", [item]
            case "range", [ast.Constant(0), stop] | [ast.Constant(0), stop, ast.Constant(1)]:
                given = [stop]
        arguments = list(map(of, given))
        if (formula := self._formulas.get(name)) and len(formula.parameters) == len(arguments):
            self._arguments = dict(zip(formula.parameters, arguments, strict=True))
            shape, self._arguments = of(formula.value), {}
            return shape
        if node.keywords:
            arguments += sorted(of(keyword.value) for keyword in node.keywords)
        if isinstance(function, ast.Name) and function.id in _FUNCTIONS:
            return _joined(function.id, arguments)
        if isinstance(function, ast.Attribute) and name in _METHODS:
            return _joined(name, [of(function.value), *arguments])
        return _joined("call", [of(function), *arguments])

    def _any(self, node: ast.AST) -> Shape:
        children = ast.iter_child_nodes(node)
        inner = (child for child in children if isinstance(child, ast.expr | ast.comprehension))
        return _joined(type(node).__name__, list(map(self._expression, inner)))


def _constant(value: object) -> Shape:
    if isinstance(value, str | bytes):
        return _STRING
    return hash(value) if isinstance(value, int | float) else _word("None"), 1
