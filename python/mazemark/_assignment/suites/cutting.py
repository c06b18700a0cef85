"""Removing the secret tests from a file, along with everything that only they use."""

import ast
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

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


def only_for_secret_tests(
    helpers: Mapping[str, ast.Module], public: Iterable[ast.Module], whole: Iterable[ast.Module]
) -> Iterator[tuple[str, str]]:
    """Yield the file and name of each definition that has data and that only secret tests use.

    `public` is the code of the public tests, and `whole` is that of all the tests.
    """
    statements = [(path, node) for path, tree in helpers.items() for node in tree.body]

    def reached_from(trees: Iterable[ast.Module]) -> set[ast.stmt]:
        found: list[ast.stmt] = [node for tree in trees for node in tree.body]
        found += (node for _, node in statements if not _names_defined(node))
        used, new = set[str](), list(found)
        while new:
            used.update(name for node in new for name in _names_used(node))
            aliases = (a for node in found for a in ast.walk(node) if isinstance(a, ast.alias))
            used.update([alias.name for alias in aliases if alias.asname in used])
            new = [n for _, n in statements if used & _names_defined(n) and n not in found]
            found += new
        return set(found)

    secret = reached_from(whole) - reached_from(public)
    for path, node in statements:
        if node in secret and _has_data(node):
            yield path, min(_names_defined(node))


def _names_defined(node: ast.stmt) -> set[str]:
    """Return the names by which tests reach a statement, or none if it takes effect anyway."""
    if isinstance(node, ast.ClassDef | _Function):
        decorators = " ".join(map(ast.unparse, node.decorator_list))
        if "autouse" in decorators or re.match(r"pytest_|__", node.name):
            return set()
        return {node.name, *re.findall(r"\bname='(\w+)'", decorators)}
    if isinstance(node, ast.Assign | ast.AnnAssign) and not _names_filled(node):
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        return {last_name(each) for target in targets for each in getattr(target, "elts", [target])}
    return set(_names_filled(node)[:1])


def _has_data(node: ast.stmt) -> bool:
    """Return whether code has a number or a string, other than a docstring or a fixture's scope."""
    nodes = list(ast.walk(node))
    ignored = {each.value for each in nodes if isinstance(each, ast.Expr)}
    ignored.update(k.value for k in nodes if isinstance(k, ast.keyword) and k.arg == "scope")
    constants = (each for each in nodes if isinstance(each, ast.Constant) and each not in ignored)
    return any(not isinstance(each.value, bool | None) for each in constants)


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
