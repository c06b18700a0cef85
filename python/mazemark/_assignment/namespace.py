"""Deciding which names in a test's code come from the student, and what the others mean.

A test takes from the student only the names that the model defines. So nothing else that a student
imports or defines can change what the lecturer's code does. With no model, a name is the student's
unless the prelude defines it, it is a built-in, or it is a module before a dot.
"""

import ast
import builtins
from collections import defaultdict
from collections.abc import Iterator, Sequence

from .._core.runs import Borrowing
from .._core.scopes import Names
from .._core.source import STANDARD_MODULES, absolute_module, parse, words_in

_DEFINITIONS = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


class Namespace:
    """The names that the model and the prelude define, for resolving those in a test's code."""

    def __init__(
        self, module: str, model: bytes | None, prelude: str, others: Sequence[str]
    ) -> None:
        """Read the model's names. `others` are modules that a test may use without an import."""
        self._has_model = model is not None
        self._modules = {*STANDARD_MODULES, *(name.partition(".")[0] for name in others)}
        self._prelude = parse(prelude) or ast.Module([], [])
        self._of_prelude = set(Names(self._prelude).top.bindings)

        tree = parse(model or b"") or ast.Module([], [])
        self._imports: dict[str, list[str]] = defaultdict(list)
        for name, statement in _imports_in(tree, module.rpartition(".")[0]):
            self._imports[name].append(statement)
        self._functions = {node.name for node in ast.walk(tree) if isinstance(node, _DEFINITIONS)}
        self.giving_values = {
            node.name
            for node in ast.walk(tree)
            if isinstance(node, ast.FunctionDef) and any(map(_returns_a_value, node.body))
        }
        imported = ast.Module([node for node in tree.body if not _is_main_guard(node)], [])
        self._defined = {
            name
            for name, origins in Names(imported).top.bindings.items()
            if None in origins and (name in self._functions or not any(origins))
        }

    def borrowing(self, code: ast.Module) -> Borrowing:
        """Return the names that a test takes from the student, and code to import the others."""
        nodes = [*ast.walk(code), *ast.walk(self._prelude)]
        names = [node for node in nodes if isinstance(node, ast.Name)]
        own = {node.id for node in names if not isinstance(node.ctx, ast.Load)}
        own |= {node.arg for node in nodes if isinstance(node, ast.arg)}
        free = {node.id for node in names} - own - self._of_prelude - self._defined
        dotted = {
            (node.value.id, node.attr)
            for node in nodes
            if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name)
        }
        modules = {name for name, _ in dotted} & free & self._modules - self._imports.keys()
        unknown = free - modules - self._imports.keys() - vars(builtins).keys()

        imports = [f"import {name}" for name in sorted(modules)]
        imports += (f"import {name}.{part}" for name, part in sorted(dotted) if name in modules)
        imports += (line for name in sorted(free) for line in self._imports.get(name, ()))
        starred = self._imports.get("*", ())
        imports += (line.replace("*", name) for name in sorted(unknown) for line in starred)
        lines = [f"try: {line}\nexcept ImportError: pass" for line in imports]
        if not self._has_model:
            return Borrowing(tuple(sorted(unknown)), "\n".join(lines))

        texts = (node.value for node in nodes if isinstance(node, ast.Constant))
        quoted = {word for text in texts if isinstance(text, str) for word in words_in(text)}
        # A test would fail if the student lacked one, even if it never used it.
        quoted -= vars(builtins).keys()
        borrowed = sorted(({node.id for node in names} | quoted) & self._defined)
        lines += (f"globals().pop({name!r}, None)" for name in borrowed if name in self._of_prelude)
        return Borrowing(tuple(borrowed), "\n".join(lines))

    def called_name(self, call: ast.Call, borrowed: Sequence[str]) -> str | None:
        """Return the name of the student's function or method that `call` calls, if any."""
        match call.func:
            case ast.Name(name) if name in borrowed:
                return name
            case ast.Attribute(attr=name) if name in self._functions:
                return name
        return None


def _imports_in(tree: ast.Module, package: str) -> Iterator[tuple[str, str]]:
    """Yield each name that the code imports, with a statement that imports only that."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            for alias in node.names:
                yield alias.asname or alias.name.partition(".")[0], f"import {ast.unparse(alias)}"
        elif isinstance(node, ast.ImportFrom) and node.module != "__future__":
            module = absolute_module(node, package)
            for alias in node.names if module else ():
                yield alias.asname or alias.name, f"from {module} import {ast.unparse(alias)}"


def _returns_a_value(node: ast.AST) -> bool:
    if isinstance(node, ast.Return):
        return ast.unparse(node) not in ("return", "return None")
    may_hold_one = not isinstance(node, _DEFINITIONS | ast.expr)
    return may_hold_one and any(map(_returns_a_value, ast.iter_child_nodes(node)))


def _is_main_guard(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.If) and "__main__" in ast.unparse(statement.test)
