"""Finding what a Python file binds, reads and imports, by the scope rules, without running it.

The file is also divided into blocks, the pieces that run or do not run as a whole. A block is a
function, or one statement at the top level or in a class there. Code that never runs, such as
that under `if __name__ == "__main__":` in an imported file, has the block `None`.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, Union

from .source import absolute_module

COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_JUMPS = (ast.Return, ast.Raise, ast.Break, ast.Continue)
_CATCH_IMPORT_ERROR = {"ImportError", "ModuleNotFoundError", "Exception", "BaseException"}


@dataclass(eq=False)
class Scope:
    node: ast.AST
    parent: Scope | None
    # For each binding of a name, the dotted name that it imports, or None if it is not an import.
    bindings: dict[str, list[str | None]] = field(default_factory=dict)
    globals: set[str] = field(default_factory=set)
    latest: dict[str, Binding] = field(default_factory=dict)

    def outside_comprehensions(self) -> Scope:
        scope = self
        while isinstance(scope.node, COMPREHENSIONS) and scope.parent:
            scope = scope.parent
        return scope


Block = Union[Scope, ast.AST, None]


@dataclass(eq=False)
class Binding:
    """One place where a name gets a value."""

    block: Block
    origins: set[str | None]  # as in `Scope.bindings`, with those of `previous`
    defines: Scope | None = None  # a function or a class; for `self`, its class
    previous: Binding | None = None  # what the name still holds if this one is skipped
    hides_builtin: bool = False


class Place(NamedTuple):
    scope: Scope
    block: Block
    in_loop: bool = False
    is_conditional: bool = False
    is_optional: bool = False  # the code carries on if an import here fails
    is_fallback: bool = False  # it runs only after an exception
    defines: Scope | None = None


class Import(NamedTuple):
    """An import. `origin` is the dotted name of the module, or of what is imported from it."""

    module: str
    origin: str
    line: int
    place: Place


class Read(NamedTuple):
    """A use of a name. It `is_early` if it runs once, outside functions, before any binding."""

    node: ast.Name
    scope: Scope
    is_early: bool
    last_binding: Binding | None


_Children = Iterator[tuple[ast.AST, Place]]


class Names:
    """The names in one file. `package` is where its relative imports start."""

    def __init__(self, tree: ast.Module, package: str = "", is_script: bool = True) -> None:
        self.tree = tree
        self.top = Scope(tree, None)
        self.places: dict[ast.AST, Place] = {}  # each node comes before its children
        self.imports: list[Import] = []
        self.reads: list[Read] = []
        self.all_bindings: list[Binding] = []
        self.bound_by_functions: dict[str, list[Block]] = {}  # through `global`
        self._package = package
        # No recursion: a long sum is a tree deeper than Python's stack.
        stack: list[tuple[ast.AST, Place]] = [(tree, Place(self.top, tree))]
        while stack:
            node, place = stack.pop()
            self._note(node, place)
            stack += reversed(list(_children(node, place, is_script)))
        for name in self.bound_by_functions:
            binding = self.top.latest.setdefault(name, Binding(None, set()))
            binding.origins.update(self.top.bindings[name])
        self.starred = sorted({each.module for each in self.imports if each.origin.endswith("*")})

    def bindings(self, read: Read) -> list[str | None]:
        """Return all the name's bindings: none if it is built in, or comes from `import *`."""
        return self._owner(read).bindings.get(read.node.id, [])

    def binding(self, read: Read) -> Binding | None:
        """Return the binding whose value is read."""
        return read.last_binding or self._owner(read).latest.get(read.node.id)

    def _owner(self, read: Read) -> Scope:
        name, scope = read.node.id, read.scope
        if read.is_early and name not in self.bound_by_functions:
            return Scope(self.tree, None)  # nothing is bound yet
        while scope.parent and name not in scope.globals:
            is_visible = scope is read.scope or not isinstance(scope.node, ast.ClassDef)
            if is_visible and name in scope.bindings:
                return scope
            scope = scope.parent
        return self.top

    def _note(self, node: ast.AST, place: Place) -> None:
        self.places[node] = place
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            scope = place.scope
            while scope.parent and not (node.id in scope.latest or is_function(scope)):
                scope = scope.parent
            last = scope.latest.get(node.id)
            is_early = scope is self.top and not place.in_loop and not last
            self.reads.append(Read(node, place.scope, is_early, last))
        elif isinstance(node, ast.Name):
            binding = self._bind(place, node.id)
            binding.hides_builtin &= not isinstance(node.ctx, ast.Del)
        elif isinstance(node, ast.arg):
            self._bind(place, node.arg)
        elif isinstance(node, ast.Global):
            place.scope.globals.update(node.names)
        elif isinstance(node, ast.Import):
            for alias in node.names:
                self.imports.append(Import(alias.name, alias.name, node.lineno, place))
                bound = alias.name if alias.asname else alias.name.partition(".")[0]
                self._bind(place, alias.asname or bound, bound)
        elif isinstance(node, ast.ImportFrom):
            module = absolute_module(node, self._package)
            for alias in node.names:
                origin = f"{module}.{alias.name}".lstrip(".")
                self.imports.append(Import(module, origin, node.lineno, place))
                self._bind(place, alias.asname or alias.name, origin)
        # Type parameters, `except … as` and the captures of `match`.
        elif not isinstance(node, (*_FUNCTIONS, ast.ClassDef)) and isinstance(
            own := getattr(node, "name", getattr(node, "rest", None)), str
        ):
            self._bind(place, own)

    def _bind(self, place: Place, name: str, imported: str | None = None) -> Binding:
        scope = self.top if name in place.scope.globals else place.scope
        previous = scope.latest.get(name) if place.is_conditional else None
        origins = {imported, *(previous.origins if previous else ())}
        hides = previous.hides_builtin if previous else not place.is_conditional
        binding = Binding(
            place.block, origins, place.defines, previous, hides or bool(scope.parent)
        )
        self.all_bindings.append(binding)
        if scope is place.scope:
            scope.latest[name] = binding
        else:
            self.bound_by_functions.setdefault(name, []).append(place.block)
        if imported not in scope.bindings.setdefault(name, []):
            scope.bindings[name].append(imported)
        return binding


def is_function(block: object) -> bool:
    return isinstance(block, Scope) and isinstance(block.node, _FUNCTIONS)


def last_name(node: ast.AST) -> str:
    """Return `b` for both `b` and `a.b`, and an empty string for any other expression."""
    return getattr(node, "id", getattr(node, "attr", ""))


def _children(node: ast.AST, place: Place, is_script: bool) -> _Children:
    """Yield a node's children in the order they run. Annotations do not count, and are skipped."""
    maybe = place._replace(is_conditional=True)
    if isinstance(node, ast.Module):
        yield from ((each, place._replace(block=each)) for each in node.body)
    elif isinstance(node, ast.Lambda):
        yield from _function(node, place, None)
    elif isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
        yield from _function(node, place, ast.Name(node.name, ast.Store()))
    elif isinstance(node, ast.ClassDef):
        inside = place._replace(scope=Scope(node, place.scope), is_conditional=False)
        is_at_top = isinstance(place.block, ast.AST)
        yield from _at(place, *node.decorator_list, *node.bases, *node.keywords)
        yield from ((s, inside._replace(block=s) if is_at_top else inside) for s in node.body)
        yield ast.Name(node.name, ast.Store()), place._replace(defines=inside.scope)
    elif isinstance(node, COMPREHENSIONS):
        first, *others = node.generators
        results = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
        inside = place._replace(scope=Scope(node, place.scope))
        yield first.iter, place
        yield from _at(inside, first.target, *first.ifs, *others, *results)
    elif isinstance(node, ast.NamedExpr):
        yield node.value, place
        yield node.target, maybe._replace(scope=place.scope.outside_comprehensions())
    elif isinstance(node, (ast.Assign, ast.AnnAssign)):
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        if isinstance(node.value, ast.Lambda) and list(map(type, targets)) == [ast.Name]:
            yield from _function(node.value, place, targets[0])
        else:
            yield from _at(place, node.value, *targets)
    elif isinstance(node, ast.AugAssign):
        yield from _at(maybe, node.value, node.target)
    elif isinstance(node, ast.If) and last_name(node.test) == "TYPE_CHECKING":
        yield from _at(place, *node.orelse)
    elif isinstance(node, ast.If) and (truth := _truth(node.test, is_script)) is not None:
        # The skipped branch gets its own scope, so that no other code sees what it binds.
        skipped = place._replace(scope=Scope(node, place.scope), block=None)
        yield from _at(place, node.test, *(node.body if truth else node.orelse))
        yield from _at(skipped, *(node.orelse if truth else node.body))
    elif isinstance(node, (ast.stmt, ast.ExceptHandler)):
        yield from _parts_of_statement(node, place)
    elif not isinstance(node, ast.arg):
        yield from _at(place, *ast.iter_child_nodes(node))


def _function(
    node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda, place: Place, name: ast.AST | None
) -> _Children:
    scope, given = Scope(node, place.scope), node.args
    inside = Place(scope, scope if name else place.block, is_optional=place.is_optional)
    decorators = getattr(node, "decorator_list", [])
    parameters = [*given.posonlyargs, *given.args]
    yield from _at(place, *decorators, *given.defaults, *given.kw_defaults)
    is_static = "staticmethod" in map(last_name, decorators)
    if name and parameters and isinstance(place.scope.node, ast.ClassDef) and not is_static:
        yield parameters.pop(0), inside._replace(defines=place.scope)
    yield from _at(inside, *parameters, given.vararg, *given.kwonlyargs, given.kwarg)
    yield from _at(inside, *getattr(node, "type_params", []))
    yield from _at(inside, *(node.body if isinstance(node.body, list) else [node.body]))
    yield from _at(place._replace(defines=scope), name)


def _parts_of_statement(node: ast.AST, place: Place) -> _Children:
    if isinstance(node, (ast.Import, ast.ImportFrom)):
        return
    caught = [each.type for each in getattr(node, "handlers", [])] + getattr(node, "items", [])
    place = place._replace(
        in_loop=place.in_loop or isinstance(node, (ast.For, ast.AsyncFor, ast.While)),
        is_conditional=True,
        is_optional=place.is_optional or any(map(_catches_import_error, caught)),
        is_fallback=place.is_fallback or isinstance(node, ast.ExceptHandler),
    )
    for _, value in ast.iter_fields(node):
        parts = value if isinstance(value, list) else [value]
        yield from _at(place, *(part for part in parts if isinstance(part, ast.AST)))


def _at(place: Place, *nodes: ast.AST | None) -> _Children:
    for node in filter(None, nodes):
        yield node, place
        if isinstance(node, _JUMPS):
            place = place._replace(block=None, is_conditional=True)


def _truth(test: ast.expr, is_script: bool) -> bool | None:
    """Return the value of a constant or of a test of `__name__`, and `None` for any other test."""
    if isinstance(test, ast.Constant):
        return bool(test.value)
    if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And):
        return False if any(_truth(each, is_script) is False for each in test.values) else None
    if isinstance(test, ast.Compare) and "__name__" in (
        getattr(side, "id", None) for side in (test.left, *test.comparators)
    ):
        is_main = is_script and any(getattr(n, "value", 0) == "__main__" for n in ast.walk(test))
        return is_main != isinstance(test.ops[0], (ast.NotEq, ast.NotIn, ast.IsNot))
    return None


def _catches_import_error(caught: ast.AST | None) -> bool:
    """Return whether an `except` clause, or an item like `suppress(...)`, catches `ImportError`."""
    return not caught or any(last_name(part) in _CATCH_IMPORT_ERROR for part in ast.walk(caught))
