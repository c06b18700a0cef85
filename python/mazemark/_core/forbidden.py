"""Finding, without running it, where a submission uses what the assignment forbids.

A breach scores 0, so every doubt goes the student's way. A name is followed through scopes and
imports to its origin, such as `math.gcd` or `builtins.sorted`, and has none if the student or a
provided file may have made it. An object's type is unknown, so `x.sort` counts only if none of
those files defines an attribute `sort`. What is reached through a string is not found.

The kit carries this file, so it needs only the standard library of Python 3.9.
"""

from __future__ import annotations

import ast
import builtins
import re
import sys
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from .scopes import Names
from .source import parse

_STANDARD = {*getattr(sys, "stdlib_module_names", ()), "__main__", "test"}  # 3.9 has no such list
_METHODS = {name for kind in (list, dict, set, str, bytes, tuple, int) for name in dir(kind)}
_MAKERS_OF_FIELDS = {
    "namedtuple", "NamedTuple", "SimpleNamespace", "make_dataclass", "setattr", "add_argument",
    "Enum", "IntEnum",
}  # fmt: skip


class Breach(NamedTuple):
    """`name` is an entry of `forbid`, or a library that is not allowed."""

    name: str
    file: str
    line: int


def breaches(
    files: dict[str, bytes],
    module: str,
    forbid: Sequence[str],
    libraries: Sequence[str] | None,
    provided: Collection[str],
) -> list[Breach]:
    """The first use of each name in each file. `provided` has the paths of the lecturer's files.

    Those that are also in `files` are read only to learn what they define.
    """
    if not forbid and libraries is None:
        return []
    program = _Program(files, module, provided)
    allowed = _STANDARD | {_top(library) for library in libraries or ()}
    found: list[Breach] = []
    for file in program.students_files:
        names = program.names[file]
        for line, origin in program.uses(names):
            found += [Breach(name, file, line) for name in forbid if _is_named(origin, name)]
        for module_name, _, line, is_optional in names.imports:
            if program.is_local(module_name):
                continue
            found += [Breach(name, file, line) for name in forbid if _is_within(module_name, name)]
            library = _top(module_name)
            if libraries is not None and library not in allowed and not is_optional:
                found.append(Breach(library, file, line))
    first: dict[tuple[str, str], Breach] = {}
    for breach in sorted(found, key=lambda breach: (breach.file, breach.line)):
        first.setdefault((breach.name, breach.file), breach)
    return list(first.values())


class _Program:
    """The module, and the files beside it that it imports."""

    def __init__(self, files: dict[str, bytes], module: str, provided: Collection[str]) -> None:
        self._files = files
        paths = [path for path in (*files, *provided) if path.endswith(".py")]
        self._local = {path.removesuffix(".py").partition("/")[0] for path in paths} | {""}
        self.names: dict[str, Names] = {}
        self.students_files: list[str] = []
        waiting = [module]
        seen = set()
        while waiting:
            file = self._file_of(waiting.pop())
            if file is None or file in seen:
                continue
            seen.add(file)
            if tree := parse(files[file]):
                names = self.names[file] = Names(tree, ".".join(file.split("/")[:-1]))
                if file not in provided:
                    self.students_files.append(file)
                waiting += _modules_loaded(names)
        self._attributes = {
            attribute
            for names in self.names.values()
            for attribute in (*names.attributes, *_fields(names.tree))
        }

    def is_local(self, module: str) -> bool:
        return _top(module) in self._local

    def uses(self, names: Names) -> Iterator[tuple[int, str]]:
        """Lines and origins. A method of an object of unknown type has one such as `?.sort`."""
        origins: dict[ast.expr, set[str]] = {}
        known: dict[tuple[str, tuple[str | None, ...]], set[str]] = {}
        for read in names.reads:
            name, bindings = key = read.node.id, tuple(names.bindings(read))
            if key not in known:
                known[key] = self._origins(names, name, bindings, set())
            origins[read.node] = known[key]
        nodes = list(ast.walk(names.tree))
        called = {node.func for node in nodes if isinstance(node, ast.Call)}
        for node in reversed(nodes):  # an attribute after its owner
            if not (isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Load)):
                continue
            if owners := origins.get(node.value):
                origins[node] = self._followed([f"{o}.{node.attr}" for o in owners], set())
            elif node.attr not in self._attributes and (node in called or node.attr in _METHODS):
                yield node.end_lineno or node.lineno, f"?.{node.attr}"
        for node, dotted_names in origins.items():
            yield from ((node.lineno, name) for name in dotted_names if not self.is_local(name))

    def _origins(
        self, names: Names, name: str, bindings: Sequence[str | None], seen: set[str]
    ) -> set[str]:
        if None in bindings:
            return set()
        if bindings:
            return self._followed([dotted for dotted in bindings if dotted], seen)
        outside = []
        for giver in self._with_stars(names):
            if giver is not names and name in giver.top.bindings:
                return self._origins(giver, name, giver.top.bindings[name], seen)
            outside += [module for module in giver.starred if not self.is_local(module)]
        if hasattr(builtins, name):
            outside.append("builtins")
        return {f"{module}.{name}" for module in outside}

    def _followed(self, dotted_names: Sequence[str], seen: set[str]) -> set[str]:
        """Looks inside local modules. `seen` ends a circle of imports."""
        origins: set[str] = set()
        for dotted in dotted_names:
            module, _, name = dotted.rpartition(".")
            giver = self.names.get(self._file_of(module) or "")
            if giver is None or self._file_of(dotted):
                origins.add(dotted)
            elif dotted not in seen and len(seen) < 100:  # and keeps within Python's stack
                seen.add(dotted)
                origins |= self._origins(giver, name, giver.top.bindings.get(name, []), seen)
        return origins

    def _with_stars(self, names: Names) -> list[Names]:
        """A file, and the local files whose names reach it by `import *`."""
        givers = [names]
        for giver in givers:
            for module in giver.starred:
                other = self.names.get(self._file_of(module) or "")
                if other and other not in givers:
                    givers.append(other)
        return givers

    def _file_of(self, module: str) -> str | None:
        stem = module.strip(".").replace(".", "/")
        return next((f for f in (f"{stem}/__init__.py", f"{stem}.py") if f in self._files), None)


def _modules_loaded(names: Names) -> Iterator[str]:
    for module, imported, _, _ in names.imports:
        parts = module.split(".")
        yield from (".".join(parts[:end]) for end in range(1, len(parts) + 1))
        yield from (f"{module}.{name}" for name in imported)


def _fields(tree: ast.Module) -> Iterator[str]:
    """The attributes that calls such as `namedtuple("Range", "min max")` define."""
    for node in ast.walk(tree):
        if not isinstance(node, ast.Call):
            continue
        if getattr(node.func, "id", getattr(node.func, "attr", None)) in _MAKERS_OF_FIELDS:
            for part in ast.walk(node):
                if isinstance(part, ast.Constant) and isinstance(part.value, str):
                    yield from re.findall(r"\w+", part.value)
                elif isinstance(part, ast.keyword) and part.arg:
                    yield part.arg


def _is_named(origin: str, name: str) -> bool:
    """Whether `name` is the whole of `origin`, or its end."""
    return origin == name or origin.endswith("." + name)


def _is_within(module: str, package: str) -> bool:
    return module == package or module.startswith(package + ".")


def _top(module: str) -> str:
    return module.partition(".")[0]
