"""Recognising a copy of a Python file, whatever its name, line ends, comments and spacing."""

import ast
from textwrap import dedent

from .._core.source import parse, source_text


class Original:
    """A Python file whose copies are to be recognised."""

    def __init__(self, content: bytes) -> None:
        tree = _bare_tree(content)
        self._dump = ast.dump(tree) if tree and tree.body else ""
        nodes = ast.walk(tree) if tree else ()
        names = {getattr(node, "id", None) or getattr(node, "name", None) for node in nodes}
        self._names = [name.encode() for name in names if isinstance(name, str) and name.isascii()]

    def is_copied_in(self, content: bytes) -> bool:
        """Return whether a file has the same code.

        If the original has no code, nothing is a copy.
        """
        if not self._dump or not all(name in content for name in self._names):
            return False  # this avoids parsing a large data file
        tree = _bare_tree(content)
        return tree is not None and ast.dump(tree) == self._dump


def _bare_tree(content: bytes) -> ast.Module | None:
    """Parse code, and remove its docstrings and any other strings that serve as comments."""
    tree = parse(dedent(source_text(content)))
    for node in ast.walk(tree) if tree else ():
        if isinstance(body := getattr(node, "body", None), list):
            body[:] = (line for line in body if not _is_a_bare_constant(line))
    return tree


def _is_a_bare_constant(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
