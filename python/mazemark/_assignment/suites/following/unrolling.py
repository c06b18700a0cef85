"""Stepping through a test's statements, loops and helpers without running them."""

import ast
from collections.abc import Iterator
from typing import cast

from .assertions import Assertions, class_name, expected_error, is_assertion, loosely, raising
from .leeway import Check, Finding
from .messages import effects_in, names_set_by
from .names import FileNames
from .resolving import Resolver
from .slicing import Trace
from .symbols import (
    LIBRARIES,
    Budget,
    Helper,
    Imported,
    Instance,
    Own,
    Scope,
    Unknown,
    Variable,
    called,
    is_own,
    name_of,
    value_of,
)
from .tables import items_of

UNREADABLE = RecursionError, ValueError, OverflowError
"""The errors raised by analysing a test that is too deeply nested, or has a huge number."""
_DEEPEST_HELPER = 8
_CATCHING_A_FAILURE = {"AssertionError", "Exception", "BaseException"}
_JUMPS = ast.Return, ast.Yield, ast.YieldFrom, ast.Break, ast.Continue, ast.Global, ast.Nonlocal


class Unroller:
    """A reader that records the statements and assertions of one test in a `Trace`."""

    def __init__(self, names: FileNames, budget: Budget, trace: Trace | None = None) -> None:
        self.trace = trace or Trace(budget)
        self.resolver = Resolver(names, self.trace, budget, self._enter)
        self.assertions = Assertions(self.trace.side_of)
        self._names, self._budget, self._depth = names, budget, 0

    def findings(self) -> list[Finding]:
        return [] if self.trace.is_spoilt else self.trace.findings

    def run(self, body: list[ast.stmt], scope: Scope) -> None:
        for statement in body:
            self._budget.spend()
            if not self._follow(statement, scope):
                self._record_unknown(statement, scope)

    def run_function(self, function: ast.FunctionDef, scope: Scope) -> ast.expr:
        """Step through a body up to its `return` or `yield`, and return the value given there."""
        for statement in function.body:
            match statement:
                case ast.Return(value) | ast.Expr(ast.Yield(value)):
                    return self.resolver.resolved(value or ast.Constant(None), scope)
            if any(isinstance(node, ast.Return) for node in _in_one_function(statement)):
                rest = function.body[function.body.index(statement) :]
                self._record_unknown(ast.If(ast.Constant(True), rest, []), scope)
                return Unknown()
            self.run([statement], scope)
        return ast.Constant(None)

    def variable(self, name: str, value: ast.expr, *, is_row: bool = False) -> ast.expr:
        """Return the symbol that a name stands for after it is assigned this value."""
        if isinstance(value, Variable | Own | Imported | Unknown):
            return value
        variable = Variable(name, value, is_row)
        if not variable.is_constant:
            self.trace.run(ast.Assign([variable], value))
        return variable

    def act(self, action: ast.expr) -> None:
        """Record an expression that is evaluated for its side effect."""
        if not isinstance(action, ast.Call) or called(action) == "print":
            self.check([Check(action)])
        elif is_assertion(action):
            self.check(self.assertions.of_call(action))
        elif _may_assert(action.func) and is_own(action):
            self.check([loosely(action)])
        else:
            self.trace.run(ast.Expr(action), is_action=True)

    def check(self, checks: list[Check]) -> None:
        for check in checks:
            self.trace.check(check)

    def expect(self, error: str, body: list[ast.stmt], scope: Scope) -> None:
        """Record statements of which one must raise. An assertion among them is never reached."""
        since, body = len(self.trace.statements), [s for s in body if not _asserts(s)] or body
        self.run(body[:-1], scope)
        match body[-1]:
            case ast.Expr(value) | ast.Assign([ast.Name() | ast.Tuple()], value):
                self.trace.check(raising(error, self.resolver.resolved(value, scope)), since)
            case ast.Assign() | ast.AugAssign() | ast.Delete():
                pass  # it raises, and so changes nothing
            case other:
                self._record_unknown(other, scope)

    def _follow(self, statement: ast.stmt, scope: Scope) -> bool:
        """Record a statement. Return false if its form cannot be analysed."""
        resolved = self.resolver.resolved
        match statement:
            case ast.Pass() | ast.Expr(ast.Constant()) | ast.AnnAssign(value=None):
                pass
            case ast.Import() | ast.ImportFrom():
                scope.update(self._names.imported_by(statement))
            case ast.FunctionDef(name):
                scope[name] = Helper(name, statement, scope)
            case ast.Expr(value):
                self.act(resolved(value, scope))
            case ast.Assert(test):
                self.check(self.assertions.of_test(resolved(test, scope)))
            case ast.If(test, [failure], []) if _fails(failure):
                self.check(self.assertions.of_test(resolved(test, scope), holds=False))
            case ast.Assign(value=value) if statement in self._names.for_messages:
                for effect in effects_in(value):
                    self.variable("unused", resolved(effect, scope))
                scope.update({name: Unknown(name) for name in names_set_by(statement)})
            case ast.Assign([target], value) | ast.AnnAssign(target, _, ast.expr() as value):
                return self._assign(target, resolved(value, scope), scope)
            case ast.AugAssign(target, operator, value):
                old, value = resolved(target, scope), resolved(value, scope)
                if isinstance(old, Variable) and old.is_immutable:
                    return self._assign(target, ast.BinOp(old, operator, value), scope)
                self._store(old, ast.AugAssign(cast(ast.Name, old), operator, value))
            case ast.For(orelse=[]):
                return self._loop(statement, scope)
            case ast.With([ast.withitem(context, alias)], body):
                context = value_of(resolved(context, scope))
                scope.update({name_of(alias): Unknown()} if alias else {})
                if (error := expected_error(context)) is not None:
                    self.expect(error, body, scope)
                elif called(context) == "subTest":
                    self.run(body, scope)
                else:
                    return False
            case ast.Try(
                body, [ast.ExceptHandler(ast.expr() as kind, _, quiet), *others], after, []
            ):
                *tried, last = body + after
                error = class_name(resolved(kind, scope))
                hides_the_failure = not after and error in _CATCHING_A_FAILURE
                if not (tried and _fails(last)) or hides_the_failure or any(map(_fails, quiet)):
                    return False
                is_one_class = all(_fails(handler.body[-1]) for handler in others)
                self.expect(error if is_one_class else "", tried, scope)
            case _:
                return False
        return True

    def _record_unknown(self, statement: ast.stmt, scope: Scope) -> None:
        """Record that a statement may do anything with all the names that it uses."""
        nodes = list(ast.walk(statement))
        parts = [self.resolver.resolved(e, scope, enters=False) for e in _expressions(statement)]
        for node in nodes:
            match node:
                case ast.Name(name, ast.Store() | ast.Del()) | ast.ClassDef(name):
                    scope[name] = Unknown(name)
                case ast.Attribute(ast.Name(name), key, ast.Store()):
                    if isinstance(of := scope.get(name), Instance):
                        of.attributes[key] = Unknown(key)
        unknown = ast.Call(Unknown(), parts, [])
        if any(map(is_assertion, nodes)):
            self.check([loosely(unknown)])
        else:
            self.trace.run(ast.Expr(unknown), is_action=is_own(unknown))

    def _assign(
        self, target: ast.expr, value: ast.expr, scope: Scope, *, is_row: bool = False
    ) -> bool:
        match target:
            case ast.Name(name):
                scope[name] = self.variable(name, value, is_row=is_row)
            case ast.Tuple(targets) | ast.List(targets):
                if len(items := items_of(value, self.trace) or ()) == len(targets):
                    pairs = zip(targets, items, strict=True)
                    return all(self._assign(*pair, scope, is_row=is_row) for pair in pairs)
                if not all(isinstance(each, ast.Name) for each in targets):
                    return False
                parts = [
                    Variable(name_of(each), ast.Subscript(value, ast.Constant(at)))
                    for at, each in enumerate(targets)
                ]
                for part in parts:
                    scope[part.id], part.is_constant, part.is_immutable = part, False, False
                self.trace.run(ast.Assign([ast.Tuple(list(parts))], value))
            case ast.Attribute(ast.Name(name), key) if isinstance(of := scope.get(name), Instance):
                of.attributes[key] = self.variable(key, value)
            case _:
                place = self.resolver.resolved(target, scope)
                self._store(place, ast.Assign([place], value))
        return True

    def _store(self, place: ast.expr, statement: ast.stmt) -> None:
        if isinstance(place, Own):  # the test replaces something in the students' module
            self.trace.is_spoilt = True
        self.trace.run(statement, is_action=True)

    def _loop(self, loop: ast.For, scope: Scope) -> bool:
        if any(isinstance(node, _JUMPS) for node in ast.walk(loop)):
            return False
        calls = [each.value for each in loop.body if isinstance(each, ast.Expr)]
        if len(calls) == len(loop.body) and not any(map(is_assertion, calls)):
            # A comprehension keeps the list that feeds an object as one literal.
            step = calls[0] if len(calls) == 1 else ast.Tuple(calls)
            whole = ast.ListComp(step, [ast.comprehension(loop.target, loop.iter, [], 0)])
            feeding = self.resolver.resolved(whole, scope)
            if not any(isinstance(n, Unknown) or called(n) == "print" for n in ast.walk(feeding)):
                self.trace.run(ast.Expr(feeding), is_action=True)
                scope.update({name_of(n): Unknown() for n in _names_in(loop.target)})
                return True
        if (items := items_of(self.resolver.resolved(loop.iter, scope), self.trace)) is None:
            return False
        for item in items:
            if not self._assign(loop.target, item, scope, is_row=True):
                return False
            self.run(loop.body, scope)
        return True

    def _enter(self, helper: Helper, call: ast.Call) -> ast.expr:
        """Step through a helper's body in place of a call to it."""
        unknown = ast.Call(Unknown(), [*call.args, *(k.value for k in call.keywords)], [])
        if not (function := helper.node) or self._depth >= _DEEPEST_HELPER:
            return unknown
        decorators = set(map(name_of, function.decorator_list))
        yields = any(isinstance(node, ast.Yield) for node in ast.walk(function))
        receiver = [helper.receiver] if helper.receiver and "staticmethod" not in decorators else []
        given = self.resolver.arguments(function.args, [*receiver, *call.args], call.keywords)
        if given is None or yields or decorators - {"staticmethod", "classmethod"}:
            return unknown
        variables = {name: self.variable(name, value, is_row=True) for name, value in given.items()}
        self._depth += 1
        value = self.run_function(function, (helper.scope or Scope()).new_child(variables))
        self._depth -= 1
        return ast.Call(value, unknown.args, []) if isinstance(value, Unknown) else value


def _may_assert(function: ast.expr) -> bool:
    """Return whether a function may be an unreadable checker, such as one from another file."""
    while isinstance(function, ast.Attribute):
        function = function.value
    is_foreign = isinstance(function, Imported) and function.package not in LIBRARIES
    return is_foreign or isinstance(function, Unknown)


def _asserts(statement: ast.stmt) -> bool:
    return is_assertion(statement.value if isinstance(statement, ast.Expr) else statement)


def _fails(statement: ast.stmt) -> bool:
    match statement:
        case ast.Raise() | ast.Assert(ast.Constant(False | 0)):
            return True
    return isinstance(statement, ast.Expr) and called(statement.value) == "fail"


def _names_in(node: ast.AST) -> list[ast.Name]:
    return [each for each in ast.walk(node) if isinstance(each, ast.Name)]


def _expressions(node: ast.AST) -> Iterator[ast.expr]:
    """Yield the outermost expressions of a statement."""
    for child in ast.iter_child_nodes(node):
        yield from [child] if isinstance(child, ast.expr) else _expressions(child)


def _in_one_function(node: ast.AST) -> Iterator[ast.AST]:
    """Yield a statement's nodes, but not those of the functions that it defines."""
    if not isinstance(node, ast.FunctionDef):
        yield node
        for child in ast.iter_child_nodes(node):
            yield from _in_one_function(child)
