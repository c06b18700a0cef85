"""Making a test report the values it compares, without changing its line numbers or verdict.

`assert f(1) == 2` becomes `assert _compared(f(1), …) == _compared(2, …); _held()`. So a failure can
show its values under any runner, and an object that equals everything is seen wherever it is
compared. `inside/suites/recorder.py` has those two functions.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from ..scopes import last_name
from ..source import parse

GUARDED = "pytest", "unittest", "math", "cmath", "numpy", "pandas"
"""The libraries that tests use to compare values."""
_COMPARES = re.compile(r"(?i)equal|close|^assert_|assertIn$|check|verify|expect|compare|same")
_EQUALITY = re.compile(r"assert(List|Tuple|Dict|Set|Sequence|MultiLine|_)?[Ee]quals?")
_EXPECTED = re.compile(r"(?i)expect|want|correct|approx")
_NOT_WRAPPED = ast.Starred, ast.GeneratorExp, ast.Lambda
_LONGEST_TEXT = 80

_Insertion = tuple[int, int, str]  # a line, a column in bytes, and the text to put there
Statement = tuple[int, str, list[str]]  # its first line, its text, and the names in it


class Instrumented(NamedTuple):
    code: str
    statements: dict[int, Statement]
    """The statement that each line number belongs to."""


def instrumented(source: str, helpers: Collection[str] = ()) -> Instrumented:
    """Instrument a test's source. `helpers` names the lecturer's functions that may compare."""
    if not (tree := parse(source)):
        return Instrumented(source, {})
    lines = [line.encode() for line in source.split("\n")]
    insertions = [*_around(tree, _passed_to(helpers, tree)), *_at_the_top(tree)]
    # Insert from the end, so that positions stay valid and insertions at one position keep their
    # order.
    for line, column, text in sorted(insertions, key=lambda each: each[:2])[::-1]:
        lines[line - 1] = lines[line - 1][:column] + text.encode() + lines[line - 1][column:]
    return Instrumented(b"\n".join(lines).decode(), dict(_statements(tree, source.split("\n"))))


def _passed_to(helpers: Collection[str], tree: ast.Module) -> dict[ast.AST, str]:
    """Return the arguments of each call that may compare them, each with no role."""
    return {
        argument: ""
        for call in ast.walk(tree)
        if isinstance(call, ast.Call)
        if (name := last_name(call.func)) in helpers or _COMPARES.search(name)
        for argument in (*call.args, *(keyword.value for keyword in call.keywords))
        if not isinstance(argument, ast.Constant)
    }


def _around(node: ast.AST, roles: dict[ast.AST, str]) -> Iterator[_Insertion]:
    """Yield the insertions that wrap the compared values in a node, in source order."""
    is_assertion = _note_roles(node, roles)
    role = None if isinstance(node, _NOT_WRAPPED) else roles.get(node)
    if role is not None and isinstance(node, ast.expr):
        yield node.lineno, node.col_offset, "(_compared(("
    if not isinstance(node, ast.JoinedStr):  # older Pythons give wrong columns in f-strings
        for child in ast.iter_child_nodes(node):
            yield from _around(child, roles)
    if isinstance(node, (ast.expr, ast.stmt)) and (role is not None or is_assertion):
        end = node.end_lineno or 0, node.end_col_offset or 0
        yield (*end, "; _held()" if is_assertion else f"){role}))")


def _note_roles(node: ast.AST, roles: dict[ast.AST, str]) -> bool:
    """Record `_compared`'s extra arguments for a node's parts. Return true for an assertion."""
    if isinstance(node, ast.Compare) and not isinstance(node.ops[0], (ast.Is, ast.IsNot)):
        for side in node.left, *node.comparators:
            if not isinstance(side, ast.Constant):
                roles.setdefault(side, "")
    elif isinstance(node, ast.stmt) and (parts := list(_asserted(node))):
        for part, role in parts:
            text = ast.unparse(part)
            text = text if len(text) <= _LONGEST_TEXT else text[:_LONGEST_TEXT] + "…"
            roles[part] = f", {role!a}, {text!a}, {node.lineno}"
        return True
    return False


def _asserted(statement: ast.stmt) -> Iterator[tuple[ast.expr, str]]:
    """Yield the parts of an assertion whose values a failure shows, each with its role."""
    if isinstance(statement, ast.Assert):
        test = statement.test
        if not isinstance(test, ast.Compare):
            operands = test.args if _is_a_comparing_call(test) else [test]  # type: ignore[attr-defined]
            yield from _values([getattr(each, "operand", each) for each in operands])
        elif len(test.ops) == 1 and isinstance(test.ops[0], ast.Eq):
            yield from _sides(test.left, test.comparators[0])
            yield from [(statement.msg, "message")] if statement.msg else ()
        else:
            yield from _values([test.left, *test.comparators])
    elif isinstance(statement, ast.Expr) and isinstance(call := statement.value, ast.Call):
        if len(call.args) < 2 or not _EQUALITY.fullmatch(last_name(call.func)):
            return
        yield from _sides(*call.args[:2])
        messages = [*call.args[2:3], *(k.value for k in call.keywords if "msg" in str(k.arg))]
        yield from ((message, "message") for message in messages)


def _is_a_comparing_call(node: ast.expr) -> bool:
    return isinstance(node, ast.Call) and last_name(node.func) in ("isclose", "allclose")


def _values(parts: list[ast.expr]) -> Iterator[tuple[ast.expr, str]]:
    return ((part, "value") for part in parts if not _is_literal(part))


def _sides(left: ast.expr, right: ast.expr) -> Iterator[tuple[ast.expr, str]]:
    """Label each side of an equality as expected or observed, if its form shows which it is."""

    def is_expected(side: ast.expr) -> bool:
        name = last_name(side.func if isinstance(side, ast.Call) else side)
        is_a_students = isinstance(side, ast.Call) and name != "approx"
        return _is_literal(side) or bool(_EXPECTED.search(name) and not is_a_students)

    if is_expected(left) == is_expected(right):
        return _values([left, right])
    return ((side, "expected" if is_expected(side) else "observed") for side in (left, right))


def _is_literal(node: ast.expr) -> bool:
    return not any(isinstance(part, ast.Name) for part in ast.walk(node))


def _at_the_top(tree: ast.Module) -> Iterator[_Insertion]:
    """Turn off a bare `unittest.main()`, and keep `import *` from replacing a runner's names."""
    imports: list[str] = []
    for node in tree.body:
        if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
            if ast.unparse(node.value.func) in ("unittest.main", "pytest.main"):
                yield node.lineno, node.col_offset, "0 and "
        elif isinstance(node, (ast.Import, ast.ImportFrom)):
            origins = [node.module or ""] if isinstance(node, ast.ImportFrom) else []
            origins = origins or [alias.name for alias in node.names]
            if node.names[0].name == "*":
                yield node.end_lineno or 0, node.end_col_offset or 0, "".join(imports)
            elif any(origin.partition(".")[0] in GUARDED for origin in origins):
                imports.append(f"; {ast.unparse(node)}")


def _statements(tree: ast.Module, lines: list[str]) -> Iterator[tuple[int, Statement]]:
    """Yield each line with its statement, outer ones first. A compound one has only its header."""
    for node in ast.walk(tree):
        if isinstance(node, ast.stmt):
            body = getattr(node, "body", None)
            last = max(body[0].lineno - 1, node.lineno) if body else node.end_lineno or 0
            own = lines[node.lineno - 1 : last]
            indent = own[0][: len(own[0]) - len(own[0].lstrip())]
            text = "\n".join(line.removeprefix(indent) for line in own)
            names = list(dict.fromkeys(re.findall(r"(?<![\w.])[^\W\d]\w*", text)))
            statement = node.lineno, text, names
            yield from ((line, statement) for line in range(node.lineno, last + 1))
