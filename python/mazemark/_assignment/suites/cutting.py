"""Removing the secret tests from a file, along with everything that only they use."""

import ast
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from ..._core.scopes import last_name

_Function = ast.FunctionDef | ast.AsyncFunctionDef
_FOR_A_RUNNER = re.compile(r"(?i)test|set_?up|tear_?down|pytest_|__")


def without_tests(tree: ast.Module, lines: Sequence[str], secret_lines: Sequence[int]) -> str:
    """Blank the tests that begin at these lines. Every other line keeps its number."""
    nodes = list(_removable(tree.body))
    gone = [node for node in nodes if first_line(node) in secret_lines]
    bases = {last_name(b) for node in nodes if isinstance(node, ast.ClassDef) for b in node.bases}
    for node in nodes:
        if isinstance(node, ast.ClassDef) and node.name not in bases and _is_all_secret(node, gone):
            gone = [*(each for each in gone if each not in node.body), node]
    uses, inside, known = Counter(_names_used(tree)), set[ast.AST](), set[ast.AST](nodes)
    # Adding to a container does not count as using it.
    uses.subtract(name for node in nodes for name in _names_filled(node))
    for node in gone:  # the list grows during the loop
        inside.update(ast.walk(node))
        uses.subtract(names := _names_used(node))
        uses.update(
            name for each in ast.walk(node) for name in _names_filled(each) if each in known
        )
        unused = {name for name in names if uses[name] <= 0}
        gone += (n for n in nodes if n not in inside and n not in gone and _is_only_for(n, unused))

    kept = list(lines)
    for node in sorted(gone, key=first_line, reverse=True):  # so that an outer statement comes last
        start = first_line(node) - 1
        indent = lines[start][: len(lines[start]) - len(lines[start].lstrip())]
        while start and lines[start - 1].strip()[:1] in ("#", ""):
            start -= 1
        kept[start : node.end_lineno] = [""] * ((node.end_lineno or 0) - start)
        kept[first_line(node) - 1] = f"{indent}pass"
    return "\n".join(kept)


def first_line(node: ast.stmt) -> int:
    return min(each.lineno for each in (node, *getattr(node, "decorator_list", ())))


def _removable(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """Yield the statements of a module, of its classes, and of their set-up methods."""
    for node in body:
        yield node
        is_a_set_up = isinstance(node, _Function) and re.match(r"(?i)set_?up", node.name)
        if isinstance(node, ast.ClassDef | _Function) and (
            is_a_set_up or isinstance(node, ast.ClassDef)
        ):
            yield from (each for each in _removable(node.body) if each.lineno > node.lineno)


def _is_all_secret(node: ast.ClassDef, gone: list[ast.stmt]) -> bool:
    tests = [n for n in node.body if isinstance(n, _Function) and n.name.startswith("test")]
    inherits_none = all(last_name(base).endswith("TestCase") for base in node.bases)
    return bool(tests) and inherits_none and all(test in gone for test in tests)


def _names_used(tree: ast.AST) -> list[str]:
    """Return the names that code may use.

    A parameter or a string may name a fixture, and `x += 1` uses `x`.
    """
    names = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Name | ast.Attribute) and not isinstance(node.ctx, ast.Store):
            names.append(last_name(node))
        elif isinstance(node, ast.AugAssign):
            names.append(last_name(node.target))
        elif isinstance(node, ast.arg):
            names.append(node.arg)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str):
            names.append(node.value)
    return names


def _names_filled(node: ast.AST) -> list[str]:
    """Return the container that a statement adds to, and the key if that is a string."""
    match node:
        case ast.Assign([ast.Subscript(container, ast.Constant(str(key)))]):
            return [last_name(container), key]
        case ast.Assign([ast.Subscript(container)]):
            return [last_name(container)]
        case ast.Expr(ast.Call(ast.Attribute(container, "append" | "extend" | "update" | "add"))):
            return [last_name(container)]
    return []


def _is_only_for(node: ast.stmt, unused: set[str]) -> bool:
    """Return whether a statement defines only `unused` names, and no test runner calls it."""
    if isinstance(node, ast.ClassDef | _Function):
        methods = (each.name for each in node.body if isinstance(each, _Function))
        has_tests = isinstance(node, ast.ClassDef) and any(m.startswith("test") for m in methods)
        is_automatic = "autouse" in " ".join(map(ast.unparse, node.decorator_list))
        return node.name in unused and not (
            _FOR_A_RUNNER.match(node.name) or has_tests or is_automatic
        )
    if filled := _names_filled(node):
        return not unused.isdisjoint(filled)
    if isinstance(node, ast.Assign | ast.AnnAssign):
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        stored = [each for target in targets for each in getattr(target, "elts", [target])]
        return all(last_name(name) in unused for name in stored)
    return False
