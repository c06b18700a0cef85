"""Separating the statements that only build a test's failure message from those that it needs."""

import ast
from collections.abc import Iterator

from .symbols import COPIES, called, effects_of, form_of

_ONLY_TELLING = {"subTest", "fail", "print"}
_READING = {"format", "join", "list", "set", "sorted", "tuple", *COPIES}
_MESSAGE_KEYWORDS = {"msg", "err_msg"}
_MESSAGE_PLACES = dict.fromkeys(["true", "false", "isnone", "isnotnone"], 1)
_MESSAGE_PLACES |= dict.fromkeys(["almostequal", "notalmostequal"], 3)
_USUAL_PLACE = 2


def is_wording(node: ast.expr) -> bool:
    """Return whether an expression only formats values into a text."""
    match node:
        case ast.JoinedStr() | ast.Constant(str()):
            return True
        case ast.BinOp(text, ast.Add() | ast.Mod()) | ast.Call(ast.Attribute(text, "format")):
            return is_wording(text)
    return False


def effects_in(value: ast.expr) -> Iterator[ast.expr]:
    """Yield the parts of an unused value that may change something, and so must still run."""
    return effects_of(value, also_harmless=_READING)


def only_for_messages(function: ast.FunctionDef) -> set[ast.stmt]:
    """Return a function's assignments of texts and copies that only failure messages use."""
    spare = {n for n in ast.walk(function) if isinstance(n, ast.Assign) and _may_be_spare(n)}
    giving: dict[str, list[ast.Assign]] = {}
    for statement in spare:
        for name in names_set_by(statement):
            giving.setdefault(name, []).append(statement)
    waiting: list[ast.AST] = [function]
    while waiting:
        match node := waiting.pop():
            case ast.Name(name, ast.Load()) | ast.AugAssign(ast.Name(name)):
                needed = giving.pop(name, [])
                spare.difference_update(needed)
                waiting += (statement.value for statement in needed)
                waiting += ast.iter_child_nodes(node)
            case ast.Assign(value=value) if node in spare:
                waiting += effects_in(value)
            case _:
                messages = set(_messages_in(node))
                waiting += (child for child in ast.iter_child_nodes(node) if child not in messages)
                waiting += (effect for each in messages for effect in effects_of(each))
    return set(spare)


def names_set_by(statement: ast.Assign) -> list[str]:
    nodes = (node for target in statement.targets for node in ast.walk(target))
    return [node.id for node in nodes if isinstance(node, ast.Name)]


def _may_be_spare(statement: ast.Assign) -> bool:
    nodes = (node for target in statement.targets for node in ast.walk(target))
    sets_names = all(isinstance(node, ast.Name | ast.Tuple | ast.Store) for node in nodes)
    return sets_names and (is_wording(statement.value) or called(statement.value) in COPIES)


def _messages_in(node: ast.AST) -> list[ast.AST]:
    match node:
        case ast.Assert(msg=ast.expr() as message):
            return [message]
        case ast.Call(_, arguments, keywords) if called(node) in _ONLY_TELLING:
            return [*arguments, *keywords]
        case ast.Call(_, arguments, keywords) if called(node).startswith("assert"):
            if not (form := form_of(node)).startswith("raises"):
                named = (keyword for keyword in keywords if keyword.arg in _MESSAGE_KEYWORDS)
                return [*arguments[_MESSAGE_PLACES.get(form, _USUAL_PLACE) :], *named]
    return []
