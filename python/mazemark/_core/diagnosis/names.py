"""The names that tests ask a submission for, and those that it seems to have misspelt."""

from __future__ import annotations

import ast
import builtins
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from ..runs import Files
from ..source import imported_files, parse
from ..texts import common_start

_SPECIAL_METHODS = [f"__{name}__" for name in ("init", "str", "repr", "len", "eq", "lt", "add")]
_MEANT_AS_THEY_ARE = {*dir(list), *dir(int)} - {"__int__"}
_BY_STRING = "getattr", "eval", "exec"
_FEWEST_LETTERS = 3  # `f` is not a typo for `g`
_LARGEST_FILE, _MOST_FILES = 256 << 10, 20


class Misspelling(NamedTuple):
    wrong: str
    right: str


def asked_names(codes: Iterable[str], *, with_built_ins: bool = False) -> set[str]:
    """Return the names of the functions, classes and attributes that tests use, but no data."""
    names = {name for code in codes if (tree := parse(code)) for name in _used_in(tree)}
    return names if with_built_ins else names - {"builtins", *dir(builtins)}


def own_code(files: Files, modules: Iterable[str]) -> Files:
    """Return the modules' files, and then those that they import, even if they do not parse."""
    small = {name: content for name, content in files.items() if len(content) <= _LARGEST_FILE}
    names = islice(imported_files(modules, small, small.__getitem__), _MOST_FILES)
    return {name: files[name] for name in names}


def misspellings(asked: set[str], code: Files) -> list[Misspelling]:
    """Return each name that the code lacks, though it defines one very like it."""
    trees = list(filter(None, map(parse, code.values())))
    defined = {name for tree in trees for name in _defined_in(tree)}
    found = [
        Misspelling(wrong, right)
        for right in sorted(asked - defined)
        for wrong in names_like(right, defined - asked)
    ]
    for node in (node for tree in trees for node in ast.walk(tree)):
        if isinstance(node, ast.ClassDef):
            methods = {each.name for each in node.body if isinstance(each, ast.FunctionDef)}
            odd = {name for name in methods if re.fullmatch("__.*|_.*_|_init", name)}
            odd -= _MEANT_AS_THEY_ARE
            lacking = (right for right in _SPECIAL_METHODS if right not in methods)
            found += (
                Misspelling(wrong, right) for right in lacking for wrong in names_like(right, odd)
            )
    return list(dict.fromkeys(found))


def names_like(right: str, names: set[str]) -> list[str]:
    """Return up to two of `names` within one typo of `right`, ignoring case and underscores.

    Allowing two typos would confuse `min_value` with `max_value`.
    """
    return [name for name in sorted(names) if _is_one_typo(_letters(name), _letters(right))][:2]


def _is_one_typo(one: str, other: str) -> bool:
    """Tell whether at most a letter is added, dropped or changed, or two are exchanged."""
    if min(len(one), len(other)) < _FEWEST_LETTERS:
        return one == other
    start = common_start(one, other)
    end = common_start(one[start:][::-1], other[start:][::-1])
    one, other = one[start : len(one) - end], other[start : len(other) - end]
    return max(len(one), len(other)) <= 1 or (len(one) == 2 and one == other[::-1])


def _letters(name: str) -> str:
    return name.replace("_", "").casefold()


def _used_in(tree: ast.Module) -> set[str]:
    used, own = set[str](), set[str]()
    for node in ast.walk(tree):
        if isinstance(node, ast.Name):
            (used if isinstance(node.ctx, ast.Load) else own).add(node.id)
        elif isinstance(node, ast.Attribute):
            used.add(node.attr)
        elif isinstance(node, ast.Call) and getattr(node.func, "id", "") in _BY_STRING:
            texts = (ast.unparse(text) for text in node.args if isinstance(text, ast.Constant))
            used.update(word for text in texts for word in re.findall(r"(\w+)(?=\(|'$)", text))
        elif isinstance(node, ast.ImportFrom):
            used.update(alias.name for alias in node.names if alias.name != "*")
    return used - own


def _defined_in(tree: ast.Module) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, (ast.FunctionDef, ast.ClassDef)):
            yield node.name
        elif isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
            yield node.attr
        if isinstance(node, (ast.Module, ast.ClassDef)):  # as in `analyse = analyze`
            assignments = (each for each in node.body if isinstance(each, ast.Assign))
            aliases = (each for each in assignments if isinstance(each.value, ast.Name))
            yield from (ast.unparse(target) for each in aliases for target in each.targets)
