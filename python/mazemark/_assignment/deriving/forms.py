"""Splitting a case into its fixed code and the values that may change, and rejoining them."""

import ast
import builtins
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from ..._core.source import parse
from ..namespace import Namespace

_HOLE = re.compile(r"_hole_(\d+)_(\d+)_")
_NOT_A_LITERAL = ValueError, TypeError, RecursionError

Values = tuple[Any, ...]


class Slot(NamedTuple):
    """A function, with those of its arguments that a call gives as literals."""

    function: str
    names: tuple[str, ...]


class Argument(NamedTuple):
    function: str
    name: str


class Form(NamedTuple):
    """A case as a template of statements, and the values that fill it."""

    statements: tuple[str, ...]
    """The statements, with placeholders ("holes") for the values."""
    slots: tuple[Slot, ...]
    values: tuple[Values, ...]
    """The values of each slot."""
    is_code: bool = True

    @property
    def steps(self) -> list[str]:
        """The statements without their values, so that similar cases have the same steps."""
        return [_HOLE.sub("_", statement) for statement in self.statements]

    def filled(self) -> list[str]:
        def fill(hole: re.Match[str]) -> str:
            value = self.values[int(hole[1])][int(hole[2])]
            return _spelt(value) if self.is_code else str(value)

        return [_HOLE.sub(fill, statement) for statement in self.statements]

    @property
    def text(self) -> str:
        return "; ".join(self.filled())

    @property
    def constants(self) -> list[Any]:
        """All the numbers and strings in the case, including those that cannot change."""
        if not (tree := self.is_code and parse(self.text)):
            return [self.text]
        nodes = (node for node in ast.walk(tree) if isinstance(node, ast.Constant))
        return [node.value for node in sorted(nodes, key=lambda node: node.col_offset)]

    def with_values(self, at: int, values: Values) -> "Form":
        return self._replace(values=(*self.values[:at], values, *self.values[at + 1 :]))

    def reorderings(self) -> Iterator[tuple[Argument, str]]:
        """Yield the case with each of its lists reversed, and with its first item put last."""
        for at, (slot, values) in enumerate(zip(self.slots, self.values, strict=True)):
            for place, (name, items) in enumerate(zip(slot.names, values, strict=True)):
                is_a_list = isinstance(items, list | tuple)
                for other in (items[::-1], items[1:] + items[:1]) if is_a_list else ():
                    if other != items:
                        changed = *values[:place], other, *values[place + 1 :]
                        yield Argument(slot.function, name), self.with_values(at, changed).text


def form_of_text(text: str) -> Form:
    """Return the form of standard input, or of a file."""
    return Form(("_hole_0_0_",), (Slot("", ("the input",)),), ((text,),), is_code=False)


@lru_cache(1 << 14)
def form_of_call(text: str, namespace: Namespace, prelude: str) -> Form | None:
    """Return the form of a call case, or `None` unless it consists of simple statements."""
    tree = parse(text)
    if not (tree and tree.body) or any(hasattr(statement, "body") for statement in tree.body):
        return None
    holes = _Holes(tree, namespace, prelude_constants(prelude))
    statements = tuple(ast.unparse(holes.visit(statement)) for statement in tree.body)
    return Form(statements, tuple(holes.slots), tuple(holes.values))


class _Holes(ast.NodeTransformer):
    """A transformer that replaces literal arguments of the student's code with placeholders."""

    def __init__(self, tree: ast.Module, namespace: Namespace, constants: dict[str, Any]) -> None:
        self.slots, self.values = list[Slot](), list[Values]()
        self._holes: dict[ast.AST, str] = {}
        names = (node for node in ast.walk(tree) if isinstance(node, ast.Name))
        stored = [name.id for name in names if isinstance(name.ctx, ast.Store)]
        self._constants = {name: constants[name] for name in constants if name not in stored}
        self._variables = {
            name: value for name, value in _assignments(tree) if stored.count(name) == 1
        }
        borrowed, claimed = namespace.borrowing(tree).names, set[ast.Call]()
        for call in (node for node in ast.walk(tree) if isinstance(node, ast.Call)):
            is_new = isinstance(call.func, ast.Name) and not hasattr(builtins, call.func.id)
            if is_new or call in claimed or namespace.called_name(call, borrowed):
                arguments = {f"argument {at}": node for at, node in enumerate(call.args, 1)}
                arguments |= {f"the argument {k.arg}": k.value for k in call.keywords if k.arg}
                self._add(ast.unparse(call.func).rpartition(".")[2], arguments)
                inner = (node for argument in arguments.values() for node in ast.walk(argument))
                claimed.update(node for node in inner if isinstance(node, ast.Call))
        for name, value in self._variables.items():
            self._add("", {name: value})

    def _add(self, function: str, arguments: dict[str, ast.expr]) -> None:
        found: dict[str, Any] = {}
        for name, node in arguments.items():
            node = self._variables.get(node.id, node) if isinstance(node, ast.Name) else node
            for value in () if node in self._holes else self._literal(node):
                self._holes[node] = f"_hole_{len(self.slots)}_{len(found)}_"
                found[name] = value
        if found:
            self.slots.append(Slot(function, tuple(found)))
            self.values.append(tuple(found.values()))

    def _literal(self, node: ast.expr) -> list[Any]:
        """Return a node's value in a list, which is empty if it is not a literal."""
        if isinstance(node, ast.Name) and node.id in self._constants:
            return [self._constants[node.id]]
        return _literal(node)

    def visit(self, node: ast.AST) -> Any:
        return ast.Name(self._holes[node]) if node in self._holes else self.generic_visit(node)


def _literal(node: ast.expr) -> list[Any]:
    try:
        return [ast.literal_eval(node)]
    except _NOT_A_LITERAL:
        return []


def _assignments(tree: ast.Module) -> Iterator[tuple[str, ast.expr]]:
    for statement in tree.body:
        match statement:
            case ast.Assign([ast.Name(name)], value) if _literal(value):
                yield name, value


@lru_cache(8)
def prelude_constants(prelude: str) -> dict[str, Any]:
    """Return the prelude's literals, by name."""
    tree = parse(prelude)
    return {name: ast.literal_eval(value) for name, value in _assignments(tree)} if tree else {}


def _spelt(value: Any) -> str:
    """Return a value's literal. Unlike `repr`, this gives a set in the same order in every run."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_spelt(key)}: {_spelt(value[key])}" for key in value) + "}"
    if isinstance(value, set) and value:
        return "{" + ", ".join(sorted(map(_spelt, value))) + "}"
    if isinstance(value, list):
        return f"[{_listed(value)}]"
    if isinstance(value, tuple):
        return f"({_listed(value)}{',' * (len(value) == 1)})"
    return repr(value)


def _listed(items: Sequence[Any]) -> str:
    return ", ".join(map(_spelt, items))
