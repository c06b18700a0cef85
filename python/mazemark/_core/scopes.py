"""What a Python file binds, reads and imports, by Python's rules of scope. It is never run.

The kit carries this file, so it needs only the standard library of Python 3.9.
"""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from .source import absolute_module

_CATCH_IMPORT_ERROR = {"ImportError", "ModuleNotFoundError", "Exception", "BaseException"}
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


@dataclass
class Scope:
    node: ast.AST
    parent: Scope | None
    # For each binding of a name, the dotted name that it imports, or None if it is no import.
    bindings: dict[str, list[str | None]] = field(default_factory=dict)
    globals: set[str] = field(default_factory=set)


class Import(NamedTuple):
    """`names` follow `from MODULE import`. The code can do without an optional import."""

    module: str
    names: tuple[str, ...]
    line: int
    is_optional: bool


class Read(NamedTuple):
    """`is_early` if it runs once, at the top level, before the file binds that name."""

    node: ast.Name
    scope: Scope
    is_early: bool


class _Place(NamedTuple):
    scope: Scope
    in_loop: bool = False
    imports_are_optional: bool = False


class Names:
    """The names in one file. `package` is where its relative imports start."""

    def __init__(self, tree: ast.Module, package: str = "") -> None:
        self.tree = tree
        self.top = Scope(tree, None)
        self.imports: list[Import] = []
        self.reads: list[Read] = []
        self.attributes: set[str] = set()  # those that its classes and assignments define
        self._bound_by_functions: set[str] = set()
        self._package = package
        # No recursion: a long sum is a tree deeper than Python's stack.
        stack: list[tuple[ast.AST, _Place]] = [(tree, _Place(self.top))]
        while stack:
            node, place = stack.pop()
            self._note(node, place)
            stack += reversed(list(_children(node, place)))
        self.starred = sorted({each.module for each in self.imports if each.names == ("*",)})

    def bindings(self, read: Read) -> list[str | None]:
        """Empty for a name that is built in, comes from `import *`, or does not exist."""
        name = read.node.id
        if read.is_early and name not in self._bound_by_functions:
            return []
        scope = read.scope
        while scope.parent and name not in scope.globals:
            is_visible = scope is read.scope or not isinstance(scope.node, ast.ClassDef)
            if is_visible and name in scope.bindings:
                return scope.bindings[name]
            scope = scope.parent
        return self.top.bindings.get(name, [])

    def _note(self, node: ast.AST, place: _Place) -> None:
        scope = place.scope
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load):
            is_early = scope is self.top and not place.in_loop and node.id not in scope.bindings
            self.reads.append(Read(node, scope, is_early))
        elif isinstance(node, ast.Name):
            self._bind(scope, node.id)
        elif isinstance(node, ast.arg):
            self._bind(scope, node.arg)
        elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
            self.attributes.add(node.attr)
        elif isinstance(node, ast.Global):
            scope.globals.update(node.names)
        elif isinstance(node, ast.Import):
            for alias in node.names:
                self.imports.append(Import(alias.name, (), node.lineno, place.imports_are_optional))
                bound = alias.name if alias.asname else alias.name.partition(".")[0]
                self._bind(scope, alias.asname or bound, bound)
        elif isinstance(node, ast.ImportFrom):
            module = absolute_module(node, self._package)
            imported = tuple(alias.name for alias in node.names)
            is_optional = place.imports_are_optional or node.level > 0
            self.imports.append(Import(module, imported, node.lineno, is_optional))
            for alias in node.names:
                self._bind(scope, alias.asname or alias.name, f"{module}.{alias.name}")
        # Functions, classes, type parameters, `except … as` and the captures of `match`.
        elif isinstance(own := getattr(node, "name", getattr(node, "rest", None)), str):
            self._bind(scope, own)

    def _bind(self, scope: Scope, name: str, imported: str | None = None) -> None:
        if name in scope.globals:
            self._bound_by_functions.add(name)
            scope = self.top
        if isinstance(scope.node, ast.ClassDef):
            self.attributes.add(name)
        bindings = scope.bindings.setdefault(name, [])
        if imported not in bindings:
            bindings.append(imported)


def _children(node: ast.AST, place: _Place) -> Iterator[tuple[ast.AST, _Place]]:
    """In the order of running, each with its place. An annotation uses nothing, and is left out."""

    def at(where: _Place, *nodes: ast.AST | None) -> Iterator[tuple[ast.AST, _Place]]:
        return ((child, where) for child in nodes if child)

    if isinstance(node, _FUNCTIONS):
        given = node.args
        parameters = [*given.posonlyargs, *given.args, given.vararg, *given.kwonlyargs, given.kwarg]
        body: Sequence[ast.AST] = [node.body] if isinstance(node, ast.Lambda) else node.body
        yield from at(place, *getattr(node, "decorator_list", []), *given.defaults)
        yield from at(place, *given.kw_defaults)
        yield from at(_inside(node, place), *getattr(node, "type_params", []), *parameters, *body)
    elif isinstance(node, ast.ClassDef):
        yield from at(place, *node.decorator_list, *node.bases, *node.keywords)
        yield from at(_inside(node, place), *node.body)
    elif isinstance(node, _COMPREHENSIONS):
        first, *others = node.generators
        results = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
        yield from at(place, first.iter)
        yield from at(_inside(node, place), first.target, *first.ifs, *others, *results)
    elif isinstance(node, ast.NamedExpr):
        scope = place.scope
        while isinstance(scope.node, _COMPREHENSIONS) and scope.parent:
            scope = scope.parent
        yield from at(place, node.value)
        yield from at(place._replace(scope=scope), node.target)
    elif isinstance(node, ast.Assign):
        yield from at(place, node.value, *node.targets)
    elif isinstance(node, ast.AnnAssign):
        yield from at(place, node.value, node.target)
    elif isinstance(node, (ast.For, ast.AsyncFor, ast.While)):
        yield from at(place._replace(in_loop=True), *ast.iter_child_nodes(node))
    elif _makes_imports_optional(node):
        yield from at(place._replace(imports_are_optional=True), *ast.iter_child_nodes(node))
    elif not isinstance(node, (ast.arg, ast.Import, ast.ImportFrom)):
        yield from at(place, *ast.iter_child_nodes(node))


def _inside(node: ast.AST, place: _Place) -> _Place:
    return place._replace(scope=Scope(node, place.scope))


def _makes_imports_optional(node: ast.AST) -> bool:
    if handlers := getattr(node, "handlers", None):  # of `except` or `except*`
        return any(not h.type or _mentions(h.type, _CATCH_IMPORT_ERROR) for h in handlers)
    if isinstance(node, ast.With):  # `contextlib.suppress`
        return any(_mentions(item, _CATCH_IMPORT_ERROR) for item in node.items)
    if isinstance(node, ast.If):
        return getattr(node.test, "id", getattr(node.test, "attr", None)) == "TYPE_CHECKING"
    return False


def _mentions(node: ast.AST, names: set[str]) -> bool:
    return any(isinstance(part, ast.Name) and part.id in names for part in ast.walk(node))
