"""Finding, without running it, where a submission uses what the assignment forbids.

A certain breach costs marks, so it needs a certain use in code that a test certainly reaches.
Any doubt about either makes the breach uncertain, which only flags it for the marker.
"""

from __future__ import annotations

import ast
import builtins
import keyword
import pkgutil
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from importlib.machinery import PathFinder
from typing import NamedTuple

from .origins import BUILT_IN_METHODS, Codebase, with_packages
from .reachability import reached
from .recursion import recursive_calls
from .scopes import COMPREHENSIONS, Block, Import, Names, last_name
from .source import STANDARD_MODULES, words_in

_CONSTRUCTS = {
    "for": (ast.For, ast.AsyncFor),
    "while": (ast.While,),
    "comprehension": COMPREHENSIONS,
    "recursion": (),
}
_NEAR_MISSES = {
    "recursion": "'recursion'", "recursive": "'recursion'", "recurse": "'recursion'",
    "loop": "'for' and 'while'", "for": "'for'", "while": "'while'",
    "comprehension": "'comprehension'",
}  # fmt: skip
# These functions reach code through a string, so they may reach anything.
_DYNAMIC = {
    "builtins.eval", "builtins.exec", "builtins.__import__", "builtins.globals",
    "builtins.__builtins__", "builtins.__dict__", "importlib.import_module", "importlib.__import__",
    "importlib.util.module_from_spec",
}  # fmt: skip
# These functions look up an attribute by a name, which is the argument at the given index.
_LOOKUPS = {"builtins.getattr": 1, "operator.attrgetter": 0, "operator.methodcaller": 0}
_MAKERS_OF_FIELDS = {
    "namedtuple", "NamedTuple", "SimpleNamespace", "make_dataclass", "setattr", "add_argument",
    "Enum", "IntEnum",
}  # fmt: skip
_MISSING = object()


@dataclass(frozen=True)
class Ban:
    """The things that a submission may not use, and the ways in which the tests reach its code."""

    forbid: tuple[str, ...] = ()
    libraries: tuple[str, ...] | None = None  # None if anything may be imported
    group: str = ""  # the one group that a breach costs, or "" for the whole assignment
    imported: tuple[str, ...] = ()  # the dotted modules that the tests import
    scripts: tuple[str, ...] = ()  # the dotted modules that the tests run as `__main__`
    names: tuple[str, ...] = ()  # the functions, classes and attributes that the tests' code uses


class Breach(NamedTuple):
    """A forbidden use. `name` is an entry of `forbid`, a library, or a way round such as `eval`."""

    name: str
    file: str
    line: int
    is_certain: bool


class _Use(NamedTuple):
    name: str
    line: int
    block: Block
    is_certain: bool


def breaches(files: dict[str, bytes], ban: Ban, provided: Collection[str]) -> list[Breach]:
    """Return the first certain use of each name in each file, or else the first uncertain one.

    `provided` has the paths of the lecturer's files, which may use anything.
    """
    if not ban.forbid and ban.libraries is None:
        return []
    first: dict[tuple[str, str], Breach] = {}
    found = [
        *_Search(Codebase(files, ban.imported, False, provided), ban).breaches(),
        *_Search(Codebase(files, ban.scripts, True, provided), ban).breaches(),
    ]
    for breach in sorted(found, key=lambda breach: (not breach.is_certain, breach.line)):
        first.setdefault((breach.name, breach.file), breach)
    return sorted(first.values(), key=lambda breach: (breach.file, breach.line, breach.name))


class _Search:
    def __init__(self, code: Codebase, ban: Ban) -> None:
        self._code, self._ban = code, ban
        self._names = [name for name in ban.forbid if name not in _CONSTRUCTS]
        self._allowed = {*STANDARD_MODULES, "__main__", "test"}
        self._allowed |= {library.partition(".")[0] for library in ban.libraries or ()}
        self._reached = reached(code, ban.names, bool(ban.group))
        self._recursive = recursive_calls(code) if "recursion" in ban.forbid else {}
        self._attributes = {*code.stored, *_fields(code)}
        self._attributes |= {name for scope in code.classes for name in scope.latest}
        # For each origin, the block that the tests most surely reach among those that read it.
        reads = [(at, code.places[n].block) for n, means in code.meanings.items() for at in means]
        self._readers = dict(sorted(reads, key=lambda read: self._reached.get(read[1], -1)))

    def breaches(self) -> Iterator[Breach]:
        for file, names in self._code.files.items():
            if names in self._code.provided:
                continue
            for name, line, block, is_certain in self._uses(names):
                # Code that this group does not reach may be the answer to another group.
                if block in self._reached or block is None or not self._ban.group:
                    yield Breach(name, file, line, is_certain and self._reached.get(block, False))

    def _uses(self, names: Names) -> Iterator[_Use]:
        for statement in names.imports:
            if not self._code.is_local(statement.module):
                yield from self._uses_of_import(statement)
        for node, place in names.places.items():
            line = getattr(node, "end_lineno" if isinstance(node, ast.Attribute) else "lineno", 0)
            for name in self._ban.forbid:
                if isinstance(node, _CONSTRUCTS.get(name, ())):
                    yield _Use(name, line, place.block, True)
            if node in self._recursive:
                yield _Use("recursion", line, place.block, self._recursive[node])
            for origin, is_certain in self._origins(node):
                for name in self._names:
                    if origin == name or origin.endswith(f".{name}"):
                        yield _Use(name, line, place.block, is_certain)
                if place.block in self._reached:
                    yield from (
                        _Use(n, line, place.block, False) for n in self._hidden(node, origin)
                    )

    def _origins(self, node: ast.AST) -> Iterator[tuple[str, bool]]:
        """Yield the outside names that a node may refer to. For `x.sort`, that is `?.sort`."""
        meaning = self._code.meanings.get(node)
        for origin, is_certain in (meaning or {}).items():
            if isinstance(origin, str) and not self._code.is_local(origin):
                yield origin, is_certain
        if isinstance(node, ast.Attribute) and meaning == {}:
            is_own = node.attr in self._attributes
            if node in self._code.calls or (node.attr in BUILT_IN_METHODS and not is_own):
                yield f"?.{node.attr}", not is_own

    def _hidden(self, node: ast.AST, origin: str) -> list[str]:
        """Return the forbidden names that `origin` may reach through a string.

        If it may reach anything, as `eval` may, return its own name.
        """
        if origin in _LOOKUPS and self._ban.forbid:
            arguments = self._code.calls[node].args if node in self._code.calls else []
            for argument in arguments[_LOOKUPS[origin] :][:1]:
                if isinstance(argument, ast.Constant):
                    words = words_in(str(argument.value))
                    return [name for name in self._names if name.rpartition(".")[2] in words]
        elif origin not in _DYNAMIC:
            return []
        return [origin.removeprefix("builtins.")]

    def _uses_of_import(self, statement: Import) -> Iterator[_Use]:
        module, origin, line, place = statement
        packages = with_packages(module)
        banned = {name: False for name in self._names if name in packages}
        if self._ban.libraries is not None and packages[0] not in self._allowed:
            banned.setdefault(packages[0], place.is_optional)
        is_at_top = isinstance(place.block, ast.AST)
        runs = not place.is_fallback and (is_at_top or self._reached.get(place.block, False))
        for name, is_optional in banned.items():
            if not (self._ban.group and is_at_top):  # a top-level import may be for another group
                yield _Use(name, line, place.block, runs and not is_optional)
            if origin in self._readers:
                works = not is_optional or PathFinder.find_spec(packages[0]) is not None
                is_certain = runs and works and not origin.endswith("*")
                yield _Use(name, line, self._readers[origin], is_certain)


def _fields(code: Codebase) -> Iterator[str]:
    """Yield the attributes that calls such as `namedtuple("Range", "min max")` define."""
    for function, call in code.calls.items():
        for part in ast.walk(call) if last_name(function) in _MAKERS_OF_FIELDS else ():
            if isinstance(part, ast.Constant) and isinstance(part.value, str):
                yield from words_in(part.value)
            elif isinstance(part, ast.keyword) and part.arg:
                yield part.arg


def why_it_never_matches(entry: str) -> str | None:
    """Return why no code can match this entry of `forbid`, and what to write instead."""
    if entry in _CONSTRUCTS:
        return None
    if meant := _NEAR_MISSES.get(entry.lower().removesuffix("s")):
        return f"{entry!r} would be read as the name of a function: write {meant}"
    parts = entry.split(".")
    if not all(part.isidentifier() and not keyword.iskeyword(part) for part in parts):
        cause = "a keyword" if keyword.iskeyword(entry) else "not a name"
        constructs = ", ".join(map(repr, _CONSTRUCTS))
        return f"{entry!r} is {cause}: write a name such as 'math.gcd', or one of {constructs}"
    return _why_dotted_name_never_matches(entry) if len(parts) > 1 else None


def _why_dotted_name_never_matches(entry: str) -> str | None:
    top = entry.partition(".")[0]
    owner, _, name = entry.rpartition(".")
    if isinstance(getattr(builtins, top, None), type):
        start = "builtins."
    elif top not in STANDARD_MODULES or top in ("antigravity", "this"):
        # Importing those two has side effects.
        return None
    else:  # An entry may be the end of a longer name, as `datetime.now` is.
        start = f"{top}." if _resolved(entry) is _MISSING else ""
    if (found := _resolved(start + entry)) is _MISSING:
        if _resolved(top) is _MISSING and top in STANDARD_MODULES:  # such as `winreg`, on Linux
            return None
        return f"{owner} has no {name!r}: correct the spelling, or remove the entry"
    is_method = isinstance(_resolved(start + owner), type) and callable(found)
    if is_method and not hasattr(found, "__self__"):  # a class method is called on its class
        return f"{entry!r} is a method: write {name!r}, as an object's type is not known"
    return None


def _resolved(dotted: str) -> object:
    try:
        return pkgutil.resolve_name(dotted)
    except (ImportError, AttributeError, ValueError):
        return _MISSING
