"""Finding the blocks of a submission that the tests can reach, from the names in each block.

In the graph, a block leads to the bindings that it reads and to the names of the attributes that
it uses. A binding leads to the block that makes it, and to what it defines. A method is reached
once both its class and its name are. A guess is a doubtful edge, and all beyond it is in doubt.
"""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from .origins import BUILT_IN_METHODS, Codebase, with_packages
from .scopes import Binding, Names, Scope, last_name

_Edge = tuple[object, object, bool]  # from, to, and whether it is certain
_TESTS = object()
_FILLING = {"append", "extend", "insert", "add", "update", "setdefault", "sort"}


def reached(code: Codebase, names: Collection[str], is_group: bool) -> dict[object, bool]:
    """Return each block that tests using `names` may reach, and whether that is certain.

    Code that only runs at import counts as reached for the whole assignment, but not for one group.
    """
    edges = [*_mentions(code), *((_TESTS, name, True) for name in names)]
    for file in code.entries:
        for name in names:
            edges += [(_TESTS, *each) for each in code.exported(file, name).items()]
        if code.is_run or not is_group:
            edges.append((_TESTS, file, True))
    for file in code.files.values():
        edges += [(file, statement, True) for statement in _statements(file)]
    edges = _for_a_group(code, edges) if is_group else [*edges, *_at_import(code)]
    certain = _closure([_TESTS], (edge for edge in edges if edge[2]))
    return {node: node in certain for node in _closure([_TESTS], edges)}


def _statements(file: Names) -> list[ast.AST]:
    return [node for node, place in file.places.items() if place.block is node]


def _mentions(code: Codebase) -> Iterator[_Edge]:
    for binding in code.bindings:
        yield binding, binding.block, True
        yield binding, binding.defines, True
        yield binding, binding.previous, False
    provided = {node for file in code.provided for node in file.places}
    for node, meaning in code.meanings.items():
        block = code.places[node].block
        for target, is_certain in meaning.items():
            if isinstance(target, Binding):
                yield block, target, is_certain
            elif node not in code.owners:  # a module that is passed around is like a class
                yield from ((block, file.top, False) for file in code.modules(target))
        if isinstance(node, ast.Attribute) and not any(isinstance(t, str) for t in meaning):
            # If the attribute is resolved, another class's method is reached only as an override.
            is_ambiguous = bool(meaning) or node.attr in BUILT_IN_METHODS
            is_data = node.attr in code.stored and node not in code.calls
            yield block, node.attr, not is_data and (node in provided or not is_ambiguous)
        elif "builtins.getattr" in meaning and node in code.calls:
            for argument in code.calls[node].args[1:2]:
                yield block, getattr(argument, "value", None), False


def _at_import(code: Codebase) -> Iterator[_Edge]:
    for file in code.provided:
        yield from ((_TESTS, place.block, True) for place in file.places.values())
    for file in code.files.values():
        for statement in file.imports:
            for files in map(code.modules, with_packages(statement.origin)):
                yield from ((statement.place.block, each, len(files) == 1) for each in files)


def _for_a_group(code: Codebase, edges: list[_Edge]) -> list[_Edge]:
    """Add an edge from each variable to the code that fills it at import.

    A statement that prints, or a call with arguments, may be the student trying out their code.
    """
    meanings = code.meanings.items()
    printing = {code.places[node].block for node, means in meanings if "builtins.print" in means}
    statements = {each for file in code.files.values() for each in _statements(file)}
    at_import = statements | _closure(statements - printing, edges)
    taking_arguments = {at.block for node, at in code.places.items() if isinstance(node, ast.arg)}
    trials: set[object] = {*printing, *(taking_arguments - statements)}
    for binding, block, is_certain in _changes(code):
        if block in at_import:
            edges.append((binding, block, is_certain))
    return [
        (source, to, is_certain and not _is_set_by_trial(source, to, trials))
        for source, to, is_certain in edges
    ] + [(_TESTS, file, False) for file in code.provided]


def _is_set_by_trial(source: object, block: object, trials: set[object]) -> bool:
    return isinstance(source, Binding) and block is not source.defines and block in trials


def _changes(code: Codebase) -> Iterator[_Edge]:
    """Yield each variable that a block may change in place, and whether it certainly does."""
    for file in code.files.values():
        for name, blocks in file.bound_by_functions.items():
            yield from ((file.top.latest[name], block, True) for block in blocks)
    for node, place in code.places.items():
        changed: list[tuple[ast.AST, bool]] = []
        if isinstance(node, (ast.Attribute, ast.Subscript)) and isinstance(node.ctx, ast.Store):
            changed = [(node.value, True)]
        elif isinstance(node, ast.Expr) and isinstance(call := node.value, ast.Call):
            if isinstance(call.func, ast.Attribute):
                changed = [(call.func.value, call.func.attr in _FILLING)]
            if last_name(call.func) != "print":
                changed += [(argument, False) for argument in call.args]
        for variable, is_certain in changed:
            while isinstance(variable, (ast.Attribute, ast.Subscript)):
                variable = variable.value
            for binding in code.meanings.get(variable, ()):
                is_own = isinstance(binding, Binding) and binding.origins == {None}
                if is_own and (is_certain or not getattr(binding, "defines", None)):
                    yield binding, place.block, is_certain


def _closure(roots: Iterable[object], edges: Iterable[_Edge]) -> set[object]:
    following = defaultdict(list)
    for source, target, _ in edges:
        following[source].append(target)
    found: set[object] = set()
    waiting = list(roots)
    while waiting:
        if (node := waiting.pop()) is None or node in found:
            continue
        found.add(node)
        waiting += following[node]
        if isinstance(node, Scope) and isinstance(node.node, (ast.ClassDef, ast.Module)):
            for name, member in node.latest.items():
                is_special = name.startswith("__") and name.endswith("__")
                (waiting if is_special or name in found else following[name]).append(member)
    return found
