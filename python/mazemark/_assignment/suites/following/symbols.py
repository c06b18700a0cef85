"""Symbols, which replace the names in a test's syntax tree once their meaning is known.

Any plain `ast.Name` that remains is a built-in, or belongs to a lambda or a comprehension.
"""

import ast
from collections import ChainMap
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from ...._core.scopes import COMPREHENSIONS

CLOSURES = (ast.Lambda, *COMPREHENSIONS)
"""The expressions whose parts may run later, or many times."""
# The modules whose functions always give the same result for the same arguments.
LIBRARIES = {
    *("array", "bisect", "cmath", "collections", "copy", "datetime", "decimal", "fractions"),
    *("functools", "heapq", "itertools", "json", "math", "numbers", "operator", "re"),
    *("statistics", "string", "textwrap", "types", "typing", "numpy", "pandas"),
}
RUNNERS = {"unittest", "pytest", "nose"}
COPIES = {"copy", "deepcopy"}
_HARMLESS = {"abs", "bool", "isinstance", "len", "print", "repr", "round", "str", "type"}
_IMMUTABLE = ast.Constant, ast.Tuple, ast.UnaryOp, ast.BinOp, ast.unaryop, ast.operator, ast.Load
_OF_BUILT_IN_VALUES = {*dir(str), *dir(set), *dir(list), *dir(dict), "all", "any"}
Node = TypeVar("Node", bound=ast.AST)
Scope = ChainMap[str, ast.expr]


@dataclass(eq=False)
class Own(ast.expr):
    """A name in the students' module."""

    id: str


@dataclass(eq=False)
class Unknown(ast.expr):
    """Something that a case cannot refer to."""

    id: str = ""


@dataclass(eq=False)
class Helper(Unknown):
    """A function or a class that the file of tests defines."""

    node: ast.FunctionDef | None = None
    scope: Scope | None = None
    receiver: ast.expr | None = None


@dataclass(eq=False)
class Instance(Unknown):
    """The `self` of a test, with its class and then that class's bases."""

    classes: Sequence[ast.ClassDef] = ()
    attributes: dict[str, ast.expr] = field(default_factory=dict)


@dataclass(eq=False)
class Imported(ast.expr):
    id: str
    origin: str
    """The dotted name of the imported object."""
    statement: str
    """A statement that imports only this name, or "" if a case cannot import it."""

    @property
    def package(self) -> str:
        return self.origin.partition(".")[0]


@dataclass(eq=False)
class Variable(ast.expr):
    """One assignment to a name. The next assignment to that name makes another variable."""

    id: str
    value: ast.expr
    is_row: bool = False
    """True if the value is from a table, whose rows may hold answers as well as inputs."""
    is_own: bool = field(init=False)
    is_constant: bool = field(init=False)
    """True if the variable would get the same value at any earlier point of the test."""
    is_immutable: bool = field(init=False)

    def __post_init__(self) -> None:
        nodes = list(ast.walk(self.value))
        settled = [n for n in nodes if not (isinstance(n, Variable) and n.is_immutable)]
        self.is_own = is_own(self.value)
        self.is_constant = not calls_own(self.value) and not any(
            isinstance(node, Variable | Unknown) for node in settled
        )
        self.is_immutable = all(isinstance(node, _IMMUTABLE) for node in settled)


class TooMuchWorkError(Exception):
    pass


class Budget:
    """A limit on the number of nodes visited, so that no file takes long to analyse."""

    def __init__(self, nodes: int) -> None:
        self._left = nodes

    def spend(self, nodes: int = 1) -> None:
        self._left -= nodes
        if self._left < 0:
            raise TooMuchWorkError


def is_own(node: ast.AST) -> bool:
    """Return whether an expression's value comes from the students' module."""
    return any(isinstance(n, Own) or (isinstance(n, Variable) and n.is_own) for n in ast.walk(node))


def calls_own(node: ast.AST) -> bool:
    return any(isinstance(n, ast.Call) and is_own(n.func) for n in ast.walk(node))


def is_object(node: ast.expr) -> bool:
    """Return whether a value is an instance of a students' class, judging by its capital letter."""
    match value_of(node):
        case ast.Call(Own(name)):
            return name[0].isupper()
    return False


def is_their_member(owner: ast.expr, name: str) -> bool:
    """Return whether an attribute belongs to a students' class, rather than a built-in type."""
    return is_object(owner) or name not in _OF_BUILT_IN_VALUES


def value_of(node: ast.expr) -> ast.expr:
    """Return the value assigned to a variable, or any other expression unchanged."""
    while isinstance(node, Variable):
        node = node.value
    return node


def name_of(node: ast.expr) -> str:
    """Return the last part of a dotted name, as it was before any `import ... as`."""
    if isinstance(node, Imported):
        return node.origin.rpartition(".")[2]
    return getattr(node, "id", getattr(node, "attr", ""))


def called(node: ast.AST) -> str:
    """Return the name of the function that `node` calls, or "" if it is not a call."""
    return name_of(node.func) if isinstance(node, ast.Call) else ""


def form_of(call: ast.Call) -> str:
    """Return an assertion's kind, such as "equal" for `assertEqual` and `assert_equal`."""
    return called(call).removeprefix("assert").replace("_", "").lower()


def package_of(node: ast.expr) -> str:
    """Return the package that a dotted name is imported from, if any."""
    while isinstance(node, ast.Attribute):
        node = node.value
    return node.package if isinstance(node, Imported) else ""


def call_of(function: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Name(function), list(arguments), [])


def number_in(node: ast.expr) -> int | float | None:
    match value_of(node):
        case ast.Constant(int() | float() as number):
            return number
        case ast.UnaryOp(ast.USub(), operand) if (positive := number_in(operand)) is not None:
            return -positive
        case ast.BinOp(ast.Constant(10), ast.Pow(), power) if (number_in(power) or 0) < 0:
            return float(10 ** (number_in(power) or 0))
    return None


def walk_through(node: ast.AST, *, only_constants: bool = False) -> Iterator[ast.AST]:
    """Yield the nodes of a tree, and those of its variables' values."""
    trees, seen = [node], set()
    for tree in trees:  # the list grows during the loop
        for each in ast.walk(tree):
            yield each
            if isinstance(each, Variable) and each not in seen:
                seen.add(each)
                trees += [each.value] * (each.is_constant or not only_constants)


def effects_of(node: ast.AST, also_harmless: Collection[str] = ()) -> Iterator[ast.expr]:
    """Yield the parts of an expression that may change something."""
    is_harmless = called(node) in _HARMLESS or called(node) in also_harmless
    if isinstance(node, (ast.Call, *CLOSURES)) and not is_harmless:
        yield node
    else:
        for child in ast.iter_child_nodes(node):
            yield from effects_of(child, also_harmless)


def rebuilt(node: Node, change: Callable[[Any], ast.AST]) -> Node:
    """Return a copy of a node, with `change` applied to each of its children."""

    def changed(child: object) -> object:
        if isinstance(child, list):
            return list(map(changed, child))
        return change(child) if isinstance(child, ast.AST) else child

    if not node._fields:
        return node
    copy = type(node)(**{name: changed(child) for name, child in ast.iter_fields(node)})
    return ast.copy_location(copy, node)
