"""Finding the calls through which a submission's function calls itself, directly or not."""

from __future__ import annotations

import ast
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from .origins import BUILT_IN_METHODS, Codebase, members
from .scopes import COMPREHENSIONS, Binding, is_function, last_name

_LITERALS = (ast.List, ast.Dict, ast.Set, ast.Tuple, ast.Constant, ast.JoinedStr, *COMPREHENSIONS)
_CONTAINERS = {"list", "dict", "set", "tuple", "str", "deque", "defaultdict", "Counter"}


class _Call(NamedTuple):
    """An edge of the call graph. Each end is a block, or a binding or name that leads to one."""

    caller: object
    callee: object
    is_certain: bool = False
    node: ast.AST | None = None


def recursive_calls(code: Codebase) -> dict[ast.AST, bool]:
    """Return each mention of a function that may be in a cycle, and whether that is certain."""
    calls = list(_calls(code))
    certain = _in_cycles([call for call in calls if call.is_certain])
    return {call.node: call in certain for call in _in_cycles(calls) if call.node}


def _calls(code: Codebase) -> Iterator[_Call]:
    for scope in code.classes:
        yield from (_Call(name, member) for name, member in scope.latest.items())
    for binding in code.bindings:
        yield _Call(binding, binding.previous)
        if is_function(binding.defines):
            yield _Call(binding, binding.defines, not binding.previous)
        elif isinstance(binding.block, ast.AST) and not binding.defines:  # such as `f = cache(f)`
            yield _Call(binding, binding.block)
    containers = set(_containers(code.places))
    for node, meaning in code.meanings.items():
        place, call = code.places[node], code.calls.get(node)
        if call and isinstance(node, ast.Name) and node.id in map(last_name, call.args):
            yield _Call(node, node, False, node)  # `f(f, n)` can recurse without naming itself
        callees = {each: sure for each, sure in meaning.items() if isinstance(each, Binding)}
        if not is_function(place.block):  # code outside a function can only pass one on
            yield from (_Call(place.block, callee) for callee in callees if not call)
            continue
        # A function that is passed on, or is called in a nameless lambda, may run later or never.
        is_direct = bool(call) and place.scope.outside_comprehensions() is place.block
        for callee, is_certain in callees.items():
            if node not in code.owners:
                yield _Call(place.block, callee, is_certain and is_direct, node)
            # A tree's `__init__` often makes two empty trees, which few would call recursion.
            if call and (initialiser := members(callee.defines).get("__init__")):
                yield _Call(place.block, initialiser, False, node)
        if call and isinstance(node, ast.Attribute) and not meaning:
            is_container = _is_container(node.value) or last_name(node.value) in containers
            is_super = isinstance(node.value, ast.Call) and last_name(node.value.func) == "super"
            if not is_super and not (is_container and node.attr in BUILT_IN_METHODS):
                yield _Call(place.block, node.attr, False, node)


def _containers(nodes: Iterable[ast.AST]) -> Iterator[str]:
    """Yield the names of the variables and attributes that are given a built-in container."""
    for node in nodes:
        if isinstance(node, (ast.Assign, ast.AnnAssign)) and _is_container(node.value):
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            yield from filter(None, map(last_name, targets))


def _is_container(node: ast.AST | None) -> bool:
    if isinstance(node, ast.Call):
        return last_name(node.func) in _CONTAINERS
    if isinstance(node, ast.Constant):
        return isinstance(node.value, str)
    return isinstance(node.left if isinstance(node, ast.BinOp) else node, _LITERALS)


def _in_cycles(calls: list[_Call]) -> set[_Call]:
    """Return the calls whose ends are strongly connected, by Kosaraju's algorithm."""
    calls = [call for call in calls if call.caller and call.callee]
    callees, callers = defaultdict(list), defaultdict(list)
    for call in calls:
        callees[call.caller].append(call.callee)
        callers[call.callee].append(call.caller)
    finished = []
    stack = [(node, False) for node in callees]
    seen = set()
    while stack:
        node, is_finished = stack.pop()
        if is_finished:
            finished.append(node)
        elif node not in seen:
            seen.add(node)
            stack += [(node, True), *((callee, False) for callee in callees[node])]
    component: dict[object, object] = {}
    waiting = [(node, node) for node in finished]
    while waiting:
        node, root = waiting.pop()
        if node not in component:
            component[node] = root
            waiting += [(caller, root) for caller in callers[node]]
    return {call for call in calls if component[call.caller] is component[call.callee]}
