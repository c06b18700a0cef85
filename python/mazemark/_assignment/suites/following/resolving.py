"""Working out what the names in a test's expressions mean."""

import ast
import builtins
from collections.abc import Callable, Iterator

from ...._core.source import STANDARD_MODULES
from .names import FileNames, assignments_in
from .slicing import Trace
from .symbols import (
    CLOSURES,
    LIBRARIES,
    RUNNERS,
    Budget,
    Helper,
    Imported,
    Instance,
    Own,
    Scope,
    Unknown,
    Variable,
    is_own,
    rebuilt,
    value_of,
)
from .tables import cell_of, items_of

_OUTSIDE_WORLD = {"open", "input", "eval", "exec", "globals", "locals", "vars", "__import__"}
_UNSTEADY_MEMBERS = {
    *("mock", "random", "now", "today", "utcnow", "read_csv", "load", "loadtxt"),
    *("skip", "skipTest", "SkipTest", "xfail", "importorskip", "MonkeyPatch"),
}
# The first three may differ between correct programs. The others change meaning in a case.
_NOT_FOR_CASES = {"hash", "id", "dir", "super", "_"}
_MOST_ITEMS = 5_000  # a longer literal is there to test speed
_DISPLAYS = ast.List, ast.Tuple
_USUAL_ALIASES = {"np": "numpy", "pd": "pandas"}


class Resolver:
    """A converter from the names in one test's expressions to symbols."""

    def __init__(
        self,
        names: FileNames,
        trace: Trace,
        budget: Budget,
        enter: Callable[[Helper, ast.Call], ast.expr],
    ) -> None:
        """Make a resolver. `enter` steps through a helper's call, and returns its value."""
        self._names, self._trace, self._budget, self._enter = names, trace, budget, enter

    def resolved(self, node: ast.expr, scope: Scope, *, enters: bool = True) -> ast.expr:
        self._budget.spend()
        if isinstance(node, ast.Name):
            return self._steady(scope[node.id] if node.id in scope else self._global(node.id))
        if isinstance(node, ast.NamedExpr | ast.Await | ast.Yield | ast.YieldFrom):
            self._trace.is_spoilt = True
            return Unknown()
        if len(getattr(node, "elts", ())) > _MOST_ITEMS:
            return Unknown()
        if isinstance(node, CLOSURES):
            scope, enters = scope.new_child({n: ast.Name(n) for n in _bound_by(node)}), False

        def change(child: ast.AST) -> ast.AST:
            if isinstance(child, ast.expr):
                return self.resolved(child, scope, enters=enters)
            return rebuilt(child, change)

        match node := rebuilt(node, change):
            case ast.Attribute(owner, name):
                return self._member(owner, name) or node
            case ast.Subscript(Variable(is_row=True) as row, key, ast.Load()):
                return cell_of(row, key, self._trace) or node
            case ast.Call(function, arguments, keywords):
                call = ast.Call(function, list(self._spread(arguments)), keywords)
                if isinstance(function, Helper) and enters:
                    return self._enter(function, call)
                return rebuilt(call, self._as_lambda)
        return node

    def arguments(
        self, parameters: ast.arguments, values: list[ast.expr], keywords: list[ast.keyword]
    ) -> dict[str, ast.expr] | None:
        """Map each parameter of a helper to its argument, or return `None` if that is unclear."""
        names = [each.arg for each in parameters.posonlyargs + parameters.args]
        given = dict(zip(names, values, strict=False)) | {k.arg or "": k.value for k in keywords}
        for name, default in zip(names[::-1], parameters.defaults[::-1], strict=False):
            given.setdefault(name, self.resolved(default, Scope(), enters=False))
        is_starred = any(isinstance(value, ast.Starred) for value in values)
        if given.keys() != set(names) or is_starred or parameters.kwonlyargs or parameters.kwarg:
            return None
        if parameters.vararg:
            return given | {parameters.vararg.arg: ast.Tuple(values[len(names) :], ast.Load())}
        return given if len(values) <= len(names) else None

    def _global(self, name: str) -> ast.expr:
        names = self._names
        if name not in names.symbols and name in names.assignments:
            names.symbols[name] = Unknown(name)  # a placeholder, as the value may refer to itself
            names.symbols[name] = self._shared(name, names.assignments[name])
        if name in names.symbols:
            return names.symbols[name]
        if name in _OUTSIDE_WORLD | _NOT_FOR_CASES:
            self._trace.is_spoilt |= name in _OUTSIDE_WORLD
            return Unknown(name)
        if hasattr(builtins, name):
            return ast.Name(name)
        if names.shares_names and name in _USUAL_ALIASES:
            return Imported(name, _USUAL_ALIASES[name], f"import {_USUAL_ALIASES[name]} as {name}")
        return Own(name) if names.shares_names else Unknown(name)

    def _shared(self, name: str, node: ast.expr) -> ast.expr:
        """Return a variable of the file or of a class. Only a constant can be used in a case."""
        value = self.resolved(node, Scope(), enters=False)
        return value if isinstance(value, Own | Imported) else Variable(name, value, is_row=True)

    def _steady(self, symbol: ast.expr) -> ast.expr:
        if isinstance(symbol, Imported) and not self._names.leads_to_module(symbol.origin):
            is_unsteady = not _UNSTEADY_MEMBERS.isdisjoint(symbol.origin.split("."))
            if is_unsteady or symbol.package in STANDARD_MODULES - LIBRARIES - RUNNERS:
                self._trace.is_spoilt = True
                return Unknown(symbol.id)
        return symbol

    def _member(self, owner: ast.expr, name: str) -> ast.expr | None:
        match owner:
            case Imported(origin=origin) if origin == self._names.module:
                return Own(name)
            case Imported(origin=origin) if self._names.leads_to_module(f"{origin}.{name}"):
                return Imported(name, f"{origin}.{name}", "")
            # A module that the notebook has imported.
            case Own(module) if module in STANDARD_MODULES:
                owner = self._steady(Imported(module, module, f"import {module}"))
                return self._member(owner, name) or ast.Attribute(owner, name, ast.Load())
            case Instance(attributes=attributes):
                if name not in attributes and (found := self._of_class(owner, name)):
                    attributes[name] = found
                if name in attributes:
                    return attributes[name]
        if name in _UNSTEADY_MEMBERS and not is_own(owner):
            self._trace.is_spoilt = True
            return Unknown(name)
        return None

    def _of_class(self, instance: Instance, name: str) -> ast.expr | None:
        for body in (each.body for each in instance.classes):
            for node in reversed(body):
                if isinstance(node, ast.FunctionDef) and node.name == name:
                    return Helper(name, node, receiver=instance)
            if value := assignments_in(body).get(name):
                return self._shared(name, value)
        return None

    def _spread(self, arguments: list[ast.expr]) -> Iterator[ast.expr]:
        """Turn `f(*(1, 2))` into `f(1, 2)`."""
        for each in arguments:
            items = None
            if isinstance(each, ast.Starred) and isinstance(value_of(each.value), _DISPLAYS):
                items = items_of(each.value, self._trace)
            yield from [each] if items is None else items

    def _as_lambda(self, node: ast.AST) -> ast.AST:
        """Write a helper that only returns a value as a lambda, so that a case can pass it."""
        match node:
            case Helper(node=ast.FunctionDef(body=[ast.Return(value)], decorator_list=[]) as found):
                if value and not node.receiver:
                    scope = (node.scope or Scope()).new_child({node.id: Unknown()})
                    return self.resolved(ast.Lambda(_unannotated(found.args), value), scope)
        return node


def _bound_by(closure: ast.expr) -> list[str]:
    if isinstance(closure, ast.Lambda):
        return [node.arg for node in ast.walk(closure.args) if isinstance(node, ast.arg)]
    targets = (loop.target for loop in getattr(closure, "generators", ()))
    return [n.id for target in targets for n in ast.walk(target) if isinstance(n, ast.Name)]


def _unannotated(arguments: ast.arguments) -> ast.arguments:
    return rebuilt(arguments, lambda node: ast.arg(node.arg) if isinstance(node, ast.arg) else node)
