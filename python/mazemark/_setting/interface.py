"""The names that tests ask a submission for, and those that it seems to have misspelt."""

import ast
import builtins
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from typing import NamedTuple

from .._running.model import Files, Setup, Trial
from .scopes import parse

_SPECIAL_METHODS = "__init__", "__str__", "__repr__"
_LEAST_LIKENESS = 0.75
_LARGEST_FILE = 256 << 10


class Misspelling(NamedTuple):
    wrong: str
    right: str


def asked_names(setup: Setup, trials: Iterable[Trial]) -> set[str]:
    """Of functions, classes and attributes. No text or number of a case is among them."""
    codes = set()
    for trial in trials:
        command = setup.command_of(trial)
        codes.add(trial.input if command.feed == "call" else command.code)
    names = {name for code in codes if (tree := parse(code)) for name in _used_in(tree)}
    return (names | {setup.error_class}) - {"", *dir(builtins)}


def misspellings(asked: set[str], files: Files) -> list[Misspelling]:
    """Each name that the files lack, though they define one very like it."""
    sources = (text for name, text in files.items() if name.endswith(".py"))
    trees = [tree for text in sources if len(text) <= _LARGEST_FILE and (tree := parse(text))]
    defined = {name for tree in trees for name in _defined_in(tree)}
    found = [
        Misspelling(wrong, right)
        for right in sorted(asked - defined)
        for wrong in _like(right, defined - asked)
    ]
    for node in (node for tree in trees for node in ast.walk(tree)):
        if isinstance(node, ast.ClassDef):
            methods = {each.name for each in node.body if isinstance(each, ast.FunctionDef)}
            odd = {name for name in methods if name.startswith("_")} - {*_SPECIAL_METHODS}
            lacking = (right for right in _SPECIAL_METHODS if right not in methods)
            found += (Misspelling(wrong, right) for right in lacking for wrong in _like(right, odd))
    return list(dict.fromkeys(found))


def _like(right: str, names: set[str]) -> list[str]:
    """The likest first. Case and underscores count for nothing."""
    by_letters = {_letters(name): name for name in sorted(names)}
    close = get_close_matches(_letters(right), by_letters, 2, _LEAST_LIKENESS)
    return [by_letters[letters] for letters in close]


def _letters(name: str) -> str:
    return name.replace("_", "").casefold()


def _used_in(tree: ast.Module) -> set[str]:
    used, own = set[str](), set[str]()
    for node in ast.walk(tree):
        if isinstance(node, ast.Name):
            (used if isinstance(node.ctx, ast.Load) else own).add(node.id)
        elif isinstance(node, ast.Attribute):
            used.add(node.attr)
        elif isinstance(node, ast.ImportFrom):
            used.update(alias.name for alias in node.names if alias.name != "*")
    return used - own


def _defined_in(tree: ast.Module) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            yield node.name
        elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
            yield node.attr
