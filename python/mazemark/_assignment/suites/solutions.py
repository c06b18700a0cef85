"""Recognising a lecturer's solution among the code that a suite needs."""

import ast
import re
from collections.abc import Iterable, Iterator, Mapping

from ..._core.source import parse

_SOLUTION = re.compile(
    r"(?i)(?<![a-z])(sol|soln|sols|solved|ref|reference|staff)(?![a-z])|solution"
)


def solutions_among(
    helpers: Mapping[str, str], tests: Iterable[str], modules: list[str]
) -> list[str]:
    """Return the files that are named like solutions, or define what students must write."""
    asked = {name for code in tests if (tree := parse(code)) for name in _taken(tree, modules)}
    return [
        name
        for name, code in helpers.items()
        if _SOLUTION.search(name.rpartition("/")[2]) or 2 * len(asked & _defined(code)) > len(asked)
    ]


def solutions_inside(code: str) -> list[str]:
    """Return the functions and classes in a file of tests that are named like solutions."""
    named = (name for name in _defined(code) if _SOLUTION.search(name))
    return sorted(name for name in named if not re.match(r"(?i)test|load|import|run", name))


def _defined(code: str) -> set[str]:
    body = tree.body if (tree := parse(code)) else []
    return {node.name for node in body if isinstance(node, ast.FunctionDef | ast.ClassDef)}


def _taken(tree: ast.Module, modules: list[str]) -> Iterator[str]:
    """Yield the names that tests take from the students' modules."""
    imports = (node for node in ast.walk(tree) if isinstance(node, ast.Import))
    aliases = {a.asname or a.name for node in imports for a in node.names if a.name in modules}
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.module in modules:
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.Attribute) and ast.unparse(node.value) in aliases:
            yield node.attr
