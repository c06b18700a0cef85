"""Working out what each form of assertion demands of the students' code, and what it allows."""

import ast
from collections.abc import Callable
from enum import IntEnum

from .leeway import Aspect, Check
from .margins import half_a_unit, margin_of
from .symbols import (
    LIBRARIES,
    RUNNERS,
    Imported,
    Unknown,
    call_of,
    called,
    form_of,
    is_object,
    is_own,
    is_their_member,
    name_of,
    number_in,
    package_of,
    value_of,
    walk_through,
)

_EQUAL = "equal", "equals", "listequal", "tupleequal", "setequal", "dictequal", "multilineequal"
_OPERATORS: dict[str, ast.cmpop] = dict.fromkeys(_EQUAL, ast.Eq())
_OPERATORS |= {"is": ast.Is(), "isnot": ast.IsNot(), "notequal": ast.NotEq(), "in": ast.In()}
_OPERATORS |= {"notin": ast.NotIn(), "less": ast.Lt(), "lessequal": ast.LtE()}
_OPPOSITES: dict[type, ast.cmpop] = {ast.Eq: ast.NotEq(), ast.NotEq: ast.Eq(), ast.Gt: ast.LtE()}
_OPPOSITES |= {ast.Is: ast.IsNot(), ast.IsNot: ast.Is(), ast.In: ast.NotIn(), ast.NotIn: ast.In()}
_CLOSE = {"isclose", "allclose", "almostequal", "almostequals", "arrayalmostequal"}
_OF_TYPES = {"isinstance", "issubclass", "type", "callable", "hasattr"}
_NONE, _NUMPY = ast.Constant(None), Imported("numpy", "numpy", "import numpy")


class Side(IntEnum):
    """The part that the students' code plays in one side of a comparison."""

    GIVEN = 0
    PASSED = 1  # passed to their code, which may have changed it
    OWN = 2


def is_assertion(node: ast.AST) -> bool:
    name = called(node)
    return isinstance(node, ast.Assert) or name.startswith("assert") or name == "raises"


def expected_error(call: ast.expr) -> str | None:
    """Return the class in a call such as `pytest.raises(E)`, or "" if that is not one class."""
    if isinstance(call, ast.Call) and is_assertion(call) and form_of(call).startswith("raises"):
        return class_name(call.args[0]) if call.args else ""
    return None


def class_name(node: ast.expr) -> str:
    return "" if isinstance(node := value_of(node), Unknown) else name_of(node)


def raising(error: str, subject: ast.expr) -> Check:
    return Check(subject, subject if error else None, raises=error)


def loosely(*parts: ast.expr) -> Check:
    """Return the check of an assertion that many values would pass."""
    return Check(ast.Tuple(list(parts)), waives=Aspect.CHOICE)


class Assertions:
    def __init__(self, side_of: Callable[[ast.expr], Side]) -> None:
        self._side_of = side_of

    def of_call(self, call: ast.Call) -> list[Check]:
        """Return the checks of a call like `self.assertEqual(a, b)`, in unittest, nose or NumPy."""
        form = form_of(call)
        if (error := expected_error(call)) is not None:
            match call.args[2 if "regex" in form else 1 :]:
                case [ast.Lambda(ast.arguments(args=[]), body)]:
                    return [raising(error, body)]
                case [function, *arguments]:
                    return [raising(error, ast.Call(function, arguments, call.keywords))]
        match form, call.args:
            case _, [_, _, *_] if _is_a_closeness(call):
                return self.of_test(call)
            case "true" | "false", [test, *_]:
                return self.of_test(test, form == "true")
            case "isnone" | "isnotnone", [value, *_]:
                return self.of_test(ast.Compare(value, [ast.Is()], [_NONE]), form == "isnone")
            case "isinstance" | "notisinstance", _:
                return [Check(ast.Tuple(call.args))]
            case _, [left, right, *_] if form in _OPERATORS:
                return self._comparison(left, _OPERATORS[form], right)
            case "countequal" | "sequenceequal", [left, right, *_]:
                return [self._alike(left, right, _as_list, is_unordered=form == "countequal")]
        return [loosely(*call.args, *(keyword.value for keyword in call.keywords))]

    def of_test(self, test: ast.expr, holds: bool = True) -> list[Check]:
        """Return the checks of an expression that must be true, or false if not `holds`."""
        match value_of(test):
            case ast.UnaryOp(ast.Not(), operand):
                return self.of_test(operand, not holds)
            case ast.BoolOp(operator, parts) if isinstance(operator, ast.And) == holds:
                return [check for part in parts for check in self.of_test(part, holds)]
            case ast.Compare(left, [operator], [right]):
                stated = operator if holds else _OPPOSITES.get(type(operator))
                return self._comparison(left, stated, right)
            case ast.Call() as call if called(call) in _OF_TYPES:
                return [Check(test)]
            case ast.Call(args=[left, right, *_]) as call if holds and _is_a_closeness(call):
                if (margin := margin_of(call) if form_of(call) in _CLOSE else 0) is not None:
                    wrap = _as_array if package_of(call.func) == "numpy" else None
                    return [self._alike(left, right, wrap, margin)]
            case ast.Call() | ast.Attribute() | ast.Subscript() as value if not _is_a_property(
                value
            ):
                return [Check(test, call_of("bool", test), waives=Aspect.BOOLEAN)]
        return [loosely(test)]

    def of_value(self, value: ast.expr, expected: ast.expr) -> list[Check]:
        """Return the checks that `value` equals `expected`, which uses no code of the students'."""
        match value_of(value), value_of(expected):
            case actual, ast.Constant(bool(holds)) if _is_a_property(actual):
                return self.of_test(value, holds)
            case actual, _ if called(actual) in _OF_TYPES:
                return [Check(value)]
            case _, ast.Constant(None):  # this says nothing about results other than `None`
                return [Check(value, ast.Compare(value, [ast.Is()], [_NONE]))]
            case ast.Call(ast.Name("len"), [sized]), _ if not is_object(sized):
                return [loosely(value)]
            case ast.Call(ast.Name("round"), [number, *places], keywords), _:
                # Two correct values may be rounded in opposite directions.
                digits = [*map(number_in, places), *(number_in(k.value) for k in keywords), 0][0]
                return [self._alike(number, expected, margin=half_a_unit(digits or 0))]
            case _, ast.Constant(bool()):
                check = self._alike(value, expected)
                return [check._replace(demands=check.demands | Aspect.BOOLEAN)]
        margins = list(map(margin_of, _approximations(expected)))
        if None in margins:
            return [loosely(value)]
        wrap = None
        match value_of(expected):
            case ast.Call(args=[inner, *_]) if margins:  # `approx([1.5])` equals a tuple too
                wrap = _as_list if isinstance(value_of(inner), ast.List | ast.Tuple) else None
        return [self._alike(value, expected, wrap, max(filter(None, margins), default=0))]

    def _comparison(
        self, left: ast.expr, operator: ast.cmpop | None, right: ast.expr
    ) -> list[Check]:
        if not operator:
            return [loosely(left, right)]
        if isinstance(operator, ast.Eq | ast.Is) and self._side_of(right) > self._side_of(left):
            left, right = right, left
        whole = ast.Compare(left, [operator], [right])
        match value_of(left), operator, value_of(right):
            case _, ast.IsNot() | ast.NotEq(), ast.Constant(None):
                return [Check(left)]
            case kind, _, _ if called(kind) in _OF_TYPES:
                return [Check(left)]
            case _, ast.Eq() | ast.Is(), _ if is_own(right):
                if not _approximations(whole):  # the value is the students' own choice
                    return [Check(whole, whole, Aspect.VALUE)]
            case (_, ast.Eq(), _) | (_, ast.Is(), ast.Constant()):
                return self.of_value(left, right)
            case _, ast.Is() | ast.IsNot(), _:
                return [Check(whole)]
            case _, ast.NotEq(), _ if is_object(left) and is_object(right):
                return [Check(whole, whole)]
            case _, ast.In() | ast.NotIn(), _ if is_object(right) and not is_own(left):
                return [Check(whole, ast.Compare(left, [ast.In()], [right]))]
            case ast.Call(args=[ast.BinOp(a, ast.Sub(), b)]) as gap, ast.Lt() | ast.LtE(), limit:
                if called(gap) in ("abs", "fabs") and (margin := number_in(limit)):
                    return [self._alike(a, b, margin=margin)]
        return [loosely(left, right)]

    def _alike(
        self,
        left: ast.expr,
        right: ast.expr,
        wrap: Callable[[ast.expr], ast.expr] | None = None,
        margin: float = 0,
        *,
        is_unordered: bool = False,
    ) -> Check:
        """Return the check that the students' side has the value of the other side."""
        expected, value = sorted([right, left], key=self._side_of)
        if self._side_of(value) == self._side_of(expected):
            return loosely(left, right)
        waives = Aspect.ORDER if is_unordered else Aspect.NONE
        # The model and a student may each be off by the margin, in opposite directions.
        check = Check(value, None, Aspect.NONE, waives, "", 2 * margin or None, is_unordered)
        if any(map(_may_be_anything, walk_through(expected))):
            return check
        return check._replace(asked=wrap(value) if wrap else value, demands=Aspect.VALUE)


def _is_a_closeness(call: ast.Call) -> bool:
    if package_of(call.func) == "numpy":  # NumPy treats a list and an array as equal
        return form_of(call) in {*_CLOSE, "equal", "arrayequal"}
    return form_of(call) in _CLOSE and (is_assertion(call) or not is_own(call.func))


def _approximations(node: ast.expr) -> list[ast.Call]:
    return [n for n in walk_through(node) if isinstance(n, ast.Call) and called(n) == "approx"]


def _is_a_property(node: ast.expr) -> bool:
    """Return whether the test computes this truth value, rather than the students' code."""
    match node:
        case ast.Call(ast.Attribute(owner, name)):
            return not (is_own(owner) and is_their_member(owner, name))
        case ast.Call(function):
            return not is_own(function) and name_of(function) != "bool"
    return isinstance(node, ast.Compare | ast.BoolOp | ast.UnaryOp)


def _may_be_anything(node: ast.AST) -> bool:
    """Return whether a value is unknown, or comes from another file.

    Such a value may equal everything, or be a constant of the students' own.
    """
    is_foreign = isinstance(node, Imported) and node.package not in LIBRARIES | RUNNERS
    return is_foreign or isinstance(node, Unknown)


def _as_list(node: ast.expr) -> ast.expr:
    return node if called(node) in ("list", "sorted") else call_of("list", node)


def _as_array(node: ast.expr) -> ast.expr:
    return ast.Call(ast.Attribute(_NUMPY, "asarray"), [node], [])
