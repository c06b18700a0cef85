"""Writing the statements of a case as one short line."""

import ast
from collections import Counter
from collections.abc import Iterable
from itertools import count

from ...._core.source import STANDARD_MODULES, parse
from .messages import effects_in, is_wording
from .symbols import (
    CLOSURES,
    COPIES,
    RUNNERS,
    Budget,
    Imported,
    Node,
    Own,
    Unknown,
    Variable,
    called,
    calls_own,
    is_object,
    is_own,
    rebuilt,
    walk_through,
)

MOST_STATEMENTS = 50
# If the model has `from datetime import datetime`, the name would mean something else.
_NAMED_AS_A_MEMBER = {"array", "copy", "datetime"}


def case_text(earlier: list[ast.stmt], last: list[ast.stmt], budget: Budget) -> str:
    """Return the text of the case, or "" if none can be written.

    Any of the `last` statements could satisfy the test, so only one may run students' code.
    """
    last = _joined(_without_unused(last), earlier)
    if any(map(is_own, last[:-1])):
        return ""
    statements = _joined(_without_unused(earlier + last), [])
    whole = ast.Module(statements, [])
    nodes = list(walk_through(whole, only_constants=True))
    budget.spend(len(nodes))
    assigned = {variable for each in statements for variable in _assigned(each)}
    shared = [n for n in nodes if isinstance(n, Variable) and not (n.is_constant or n in assigned)]
    if shared or any(map(is_unknown, nodes)) or not calls_own(whole):
        return ""
    text = "; ".join(lines := _Writer(nodes).lines(statements))
    return text if len(lines) <= MOST_STATEMENTS and "\n" not in text and parse(text) else ""


def is_unknown(node: ast.AST) -> bool:
    if isinstance(node, Imported):
        return node.package in RUNNERS or not node.statement
    return isinstance(node, Unknown)


class _Writer:
    """A writer that turns symbols back into names, and inlines each constant used only once."""

    def __init__(self, nodes: list[ast.AST]) -> None:
        self._uses = Counter(node for node in nodes if isinstance(node, Variable))
        self._enclosed = {each for node in nodes for each in _enclosed_in(node)}
        self._taken = {node.id for node in nodes if isinstance(node, ast.Name | Own | Imported)}
        self._taken |= {node.arg for node in nodes if isinstance(node, ast.arg)}
        imported = (node for node in nodes if isinstance(node, Imported))
        self._imports = sorted({each.statement for each in imported if _needs_importing(each)})
        self._names: dict[Variable, str] = {}
        self._constants: list[str] = []

    def lines(self, statements: list[ast.stmt]) -> list[str]:
        lines = [ast.unparse(ast.fix_missing_locations(self._plain(s))) for s in statements]
        return [*self._imports, *self._constants, *lines]

    def _plain(self, node: ast.AST) -> ast.AST:
        if isinstance(node, Own | Imported):
            return ast.Name(node.id)
        if not isinstance(node, Variable):
            return rebuilt(node, self._plain)
        if node.is_constant and self._uses[node] == 1 and node not in self._enclosed:
            return self._plain(node.value)
        if node not in self._names:
            names = (f"{node.id}{number if number > 1 else ''}" for number in count(1))
            name = self._names[node] = next(name for name in names if name not in self._taken)
            self._taken.add(name)
            if node.is_constant:
                value = ast.unparse(self._plain(node.value))
                self._constants.append(f"{name} = {value}")
        return ast.Name(self._names[node])


def _needs_importing(name: Imported) -> bool:
    is_plain = name.statement == f"import {name.id}" and name.id not in _NAMED_AS_A_MEMBER
    return not (is_plain and name.id in STANDARD_MODULES)


def _enclosed_in(node: ast.AST) -> Iterable[ast.AST]:
    """Return the nodes that `node` may run later, many times or never, or only assigns to."""
    if isinstance(node, ast.AugAssign):
        return [node.target]
    return ast.walk(node) if isinstance(node, (*CLOSURES, ast.JoinedStr, ast.IfExp)) else ()


def _assigned(statement: ast.stmt) -> list[Variable]:
    match statement:
        case ast.Assign([ast.Tuple(targets)]) | ast.Assign(targets):
            return [target for target in targets if isinstance(target, Variable)]
    return []


def _without_unused(statements: list[ast.stmt]) -> list[ast.stmt]:
    """Drop the statements that only compute an expected value or a message."""
    kept, used = list[ast.stmt](), set[ast.AST]()
    for statement in reversed(statements):
        targets, parts = _assigned(statement), [statement]
        if isinstance(statement, ast.Assign) and targets and used.isdisjoint(targets):
            parts = [part for part in _without_target(statement) if _acts(part)]
        kept += reversed(parts)
        used.update(node for part in parts for node in ast.walk(part))
    return kept[::-1]


def _without_target(statement: ast.Assign) -> list[ast.stmt]:
    """Return what must still run of an assignment whose variables are never read."""
    value = statement.value
    is_copy = called(value) in COPIES and not calls_own(value)
    if isinstance(statement.targets[0], ast.Tuple) and not is_copy:
        return [statement]  # unpacking uses up an iterator
    if is_copy or is_wording(value) or isinstance(value, ast.Attribute | ast.Subscript):
        return list(map(ast.Expr, effects_in(value)))
    return [ast.Expr(value)]


def _acts(statement: ast.stmt) -> bool:
    return is_own(statement) or any(map(_may_change_a_value, ast.walk(statement)))


def _may_change_a_value(node: ast.AST) -> bool:
    match node:
        case ast.Call(ast.Attribute(attr="format" | "join" | "copy" | "deepcopy")):
            return False
        case ast.Call(ast.Name(name)):
            return name == "next"
    return isinstance(node, ast.Call)


def _joined(statements: list[ast.stmt], others: list[ast.stmt]) -> list[ast.stmt]:
    """Turn `x = f(1); g(x)` into `g(f(1))`, wherever that runs the same calls in the same order."""
    uses = Counter(node for statement in statements + others for node in ast.walk(statement))
    joined: list[ast.stmt] = []
    for statement in statements:
        while joined and isinstance(last := joined[-1], ast.Assign):
            [target] = last.targets
            if not (
                isinstance(target, Variable) and uses[target] == 2 and _fits(target, statement)
            ):
                break
            statement = _replaced(statement, target, last.value)
            joined.pop()
        joined.append(statement)
    return joined


def _fits(variable: Variable, statement: ast.stmt) -> bool:
    """Return whether a variable's value can be inlined into the next statement."""
    reached: list[ast.AST] = []

    def has_no_call(node: ast.AST) -> bool:
        reached.append(node)
        is_open = not _enclosed_in(node) and all(map(has_no_call, ast.iter_child_nodes(node)))
        return is_open and not isinstance(node, ast.Call)

    match statement:
        case ast.Expr(ast.Compare(comparators=[right])) if right is variable and is_object(right):
            return True  # an expected object
        case ast.Expr(value) | ast.Assign(value=value):
            has_no_call(value)
    return variable in reached


def _replaced(node: Node, old: ast.AST, new: ast.AST) -> Node:
    return rebuilt(node, lambda child: new if child is old else _replaced(child, old, new))
