"""Resolving what each name in a submission refers to, through scopes and imports.

A name stands for bindings in the submission's files, or for an origin outside them, such as
`math.gcd` or `builtins.sorted`. An object's type is unknown, except for `self` and `Class()`.
"""

from __future__ import annotations

import ast
import builtins
from collections.abc import Collection
from functools import cache
from itertools import accumulate
from typing import Union

from .scopes import Binding, Names, Scope
from .source import STANDARD_MODULES, files_of_module, imported_files, parse

BUILT_IN_METHODS = {
    name for kind in (list, dict, set, str, bytes, tuple, int) for name in dir(kind)
}

Meaning = dict[Union[str, Binding], bool]  # each possible target of a name, and its certainty


class Codebase:
    """The files that are loaded when `modules` are imported or, with `is_run`, run as scripts."""

    def __init__(
        self,
        files: dict[str, bytes],
        modules: Collection[str],
        is_run: bool,
        provided: Collection[str],
    ) -> None:
        self._files_of = cache(lambda module: files_of_module(module, files))
        paths = [p.removesuffix(".py").split("/") for p in (*files, *provided) if p.endswith(".py")]
        self._local = {part for path in paths for part in path[1:]} - STANDARD_MODULES
        self._local |= {"", *(path[0] for path in paths)}
        first = [file for module in modules for file in self._files_of(module)]
        self.files: dict[str, Names] = {}
        loaded = [each for module in modules for each in with_packages(module)]
        for file in imported_files(loaded, files, files.__getitem__):
            if tree := parse(files[file]):
                package = ".".join(file.split("/")[:-1])
                self.files[file] = Names(tree, package, is_run and file in first)
        self.is_run = is_run
        self.bindings = [each for names in self.files.values() for each in names.all_bindings]
        self.entries = [self.files[file] for file in first if file in self.files]
        self.provided = [names for file, names in self.files.items() if file in provided]
        self.places = {n: at for names in self.files.values() for n, at in names.places.items()}
        self.calls: dict[ast.AST, ast.Call]  # keyed by the expression that is called
        self.calls = {node.func: node for node in self.places if isinstance(node, ast.Call)}
        attributes = [node for node in self.places if isinstance(node, ast.Attribute)]
        self.owners = {node.value for node in attributes}
        self.stored = {node.attr for node in attributes if isinstance(node.ctx, ast.Store)}
        scopes = dict.fromkeys(place.scope for place in self.places.values())
        self.classes = [scope for scope in scopes if isinstance(scope.node, ast.ClassDef)]
        self.meanings: dict[ast.AST, Meaning] = {}  # empty for an attribute of an unknown object
        for names in self.files.values():
            for read in names.reads:
                self.meanings[read.node] = self._of_name(
                    names, read.node.id, names.binding(read), read.node in self.calls, set()
                )
        for node in reversed(attributes):  # resolve `a.b` before `a.b.c`
            if isinstance(node.ctx, ast.Load):
                self.meanings[node] = self._of_attribute(node)

    def is_local(self, dotted: str) -> bool:
        return dotted.partition(".")[0] in self._local

    def modules(self, dotted: str) -> list[Names]:
        """Return the files that may be this module."""
        return [self.files[file] for file in self._files_of(dotted) if file in self.files]

    def exported(self, names: Names, name: str) -> Meaning:
        """Return what an importer of the file gets under this name."""
        return self._of_name(names, name, names.top.latest.get(name), False, set())

    def _of_name(
        self, names: Names, name: str, binding: Binding | None, is_called: bool, seen: set[str]
    ) -> Meaning:
        givers = self._with_stars(names)
        for giver in givers[1:]:
            binding = binding or giver.top.latest.get(name)
        meaning: Meaning = {}
        if binding:
            meaning[binding] = True
            for origin in filter(None, binding.origins):
                meaning |= self._followed(origin, len(binding.origins) == 1, seen)
        # A variable that is set in a loop may not hide a built-in, so a call may mean the built-in.
        if not binding or (is_called and not binding.hides_builtin):
            outside = [
                each for giver in givers for each in giver.starred if not self.is_local(each)
            ]
            meaning |= {f"{module}.{name}": not binding for module in outside}
            if hasattr(builtins, name) or name == "__builtins__":
                meaning[f"builtins.{name}"] = not binding
            else:
                meaning |= {f"{module}.*": False for module in outside}
        return meaning

    def _of_attribute(self, node: ast.Attribute) -> Meaning:
        meaning: Meaning = {}
        is_result = isinstance(node.value, ast.Call)
        owners = self.meanings.get(getattr(node.value, "func", node.value), {})
        for owner, is_certain in owners.items():
            if isinstance(owner, str) and not is_result:
                meaning |= self._followed(f"{owner}.{node.attr}", is_certain, set())
            elif member := members(getattr(owner, "defines", None)).get(node.attr):
                meaning[member] = is_certain
        return meaning

    def _followed(self, dotted: str, is_certain: bool, seen: set[str]) -> Meaning:
        """Look for a dotted name in the local modules. `seen` guards against circular imports."""
        module, _, name = dotted.rpartition(".")
        if not (givers := self.modules(module)) or self.modules(dotted):
            return {dotted: is_certain}
        meaning: Meaning = {}
        if dotted not in seen and len(seen) < 100:  # the limit prevents a `RecursionError`
            seen.add(dotted)
            for giver in givers:
                meaning |= self._of_name(giver, name, giver.top.latest.get(name), False, seen)
        return meaning if is_certain and len(givers) == 1 else dict.fromkeys(meaning, False)

    def _with_stars(self, names: Names) -> list[Names]:
        """Return a file, and the local files whose names reach it by `import *`."""
        givers = [names]
        for giver in givers:
            for module in giver.starred:
                givers += [other for other in self.modules(module) if other not in givers]
        return givers


def members(scope: Scope | None) -> dict[str, Binding]:
    """Return what a class defines, and nothing if the scope is not that of a class."""
    return scope.latest if scope and isinstance(scope.node, ast.ClassDef) else {}


def with_packages(dotted: str) -> list[str]:
    """Return `a`, `a.b` and `a.b.c` for `a.b.c`."""
    return list(accumulate(dotted.split("."), "{}.{}".format))
