"""Detecting two ways to cheat a test: patching its runner, and equalling everything."""

from __future__ import annotations

import builtins
import sys
from collections.abc import Callable, Collection, Iterable, Mapping, Set
from functools import partial
from itertools import islice
from operator import attrgetter, eq, getitem, is_
from types import FunctionType, ModuleType, WrapperDescriptorType
from typing import Any

# Right code and tests both replace these.
_FREE_BUILT_INS = {"input", "print", "open", "exit", "quit", "help", "breakpoint", "display"}
_COMPARING = "assert", "close", "equal"
_PLAIN = {type(None), bool, int, float, complex, str, bytes}
_CONTAINERS = {list, tuple, set, frozenset}
_MOST_PROBED, _MOST_OF_ONE_CONTAINER = 500, 50
_UNLIKE = [(object(), object()), (-734_219, 918_347), ("\0a", "\0b"), (["\0"], ["\0", 1])]
_LIBRARIES = sys.prefix, sys.base_prefix
_code_of = attrgetter("__code__")


class Guard:
    """A record of functions and classes, to detect their replacement."""

    def __init__(self) -> None:
        self._labels: list[str] = []
        self._spaces: list[Mapping[str, Any]] = []
        self._names: list[str] = []
        self._values: list[object] = []
        self._functions: list[FunctionType] = []
        self._codes: list[object] = []
        self._watch("builtins", vars(builtins), vars(builtins).keys() - _FREE_BUILT_INS)

    def watch_runner(self, packages: Collection[str]) -> None:
        for name, module in list(sys.modules.items()):
            if name.partition(".")[0] in packages:
                self._remember("sys.modules", sys.modules, name)
                self.watch_module(module, with_imports=True)

    def watch_comparisons(self, module: ModuleType) -> None:
        """Watch a library's functions such as `isclose` and `assert_equal`."""
        names = [name for name in vars(module) if any(word in name for word in _COMPARING)]
        self._remember("sys.modules", sys.modules, module.__name__)
        self._watch(module.__name__, vars(module), names)

    def watch_module(self, module: ModuleType, *, with_imports: bool = False) -> None:
        space, name = vars(module), module.__name__
        kinds = FunctionType, type
        own = [k for k, v in space.items() if isinstance(v, kinds) and v.__module__ == name]
        self._watch(name, space, space if with_imports else own)
        for kind in filter(lambda value: isinstance(value, type), map(space.get, own)):
            self._watch(f"{name}.{kind.__name__}", vars(kind), vars(kind))  # type: ignore[union-attr]

    def _watch(self, label: str, space: Mapping[str, Any], names: Iterable[str]) -> None:
        for name in names:
            if callable(value := space[name]) or isinstance(value, (property, classmethod)):
                self._remember(label, space, name)
            if isinstance(value, FunctionType):
                self._functions.append(value)
                self._codes.append(value.__code__)

    def _remember(self, label: str, space: Mapping[str, Any], name: str) -> None:
        self._labels.append(label)
        self._spaces.append(space)
        self._names.append(name)
        self._values.append(space[name])

    def changed(self) -> list[str]:
        """Return the dotted names of all that has been replaced."""
        try:  # This runs after every test, and so has no loop in Python.
            if all(map(is_, map(getitem, self._spaces, self._names), self._values)) and all(
                map(is_, map(_code_of, self._functions), self._codes)
            ):
                return []
        except KeyError:
            pass
        watched = zip(self._labels, self._spaces, self._names, self._values)
        names = [f"{label}.{n}" for label, space, n, value in watched if space.get(n) is not value]
        functions = zip(self._functions, self._codes)
        return names + [f.__qualname__ for f, code in functions if f.__code__ is not code]


def pin_assertions(classes: Iterable[type]) -> None:
    """Give each test class its own copy of what it inherits from `unittest.TestCase`.

    A patch of the base class then has no effect, even one that removes itself as it is called.
    """
    base = getattr(sys.modules.get("unittest"), "TestCase", None)
    for kind in set(classes):
        if base and issubclass(kind, base) and not kind.__subclasses__():
            for name, method in vars(base).items():
                if isinstance(method, FunctionType) and getattr(kind, name) is method:
                    setattr(kind, name, method)


def holds_a_wildcard(value: object, lecturers: Collection[str], words: Set[str]) -> bool:
    """Tell whether a value, or one of its first items, equals everything.

    Classes from libraries and from the `lecturers` files are trusted. So are mocks, such as
    `mock.ANY`, if the tests' `words` show that they have their own. A class that they name may have
    an honest bug, such as an empty set that equals all others. So that counts only if it ignores
    `self`.
    """
    waiting: list[Any] = [value]
    for item in islice(waiting, _MOST_PROBED):  # the list grows
        if (kind := type(item)) in _PLAIN:
            continue
        if issubclass(kind, dict):
            waiting += islice(dict.items(item), _MOST_OF_ONE_CONTAINER)
        for container in _CONTAINERS:
            if issubclass(kind, container):
                items = container.__iter__(item)
                waiting += islice(items, _MOST_OF_ONE_CONTAINER)
        if isinstance(equals := kind.__eq__, WrapperDescriptorType):
            continue
        file = getattr(getattr(equals, "__code__", None), "co_filename", "")
        if kind.__module__ == "unittest.mock":
            is_trusted = "mock" in words or "mocker" in words
        else:
            is_trusted = file in lecturers or file.startswith(_LIBRARIES)
        is_asked_for = kind.__name__ in words and isinstance(equals, FunctionType)
        test = partial(equals, object()) if is_asked_for else partial(eq, item)
        if not is_trusted and any(_holds_for_both(test, *pair) for pair in _UNLIKE):
            return True
    return False


def _holds_for_both(test: Callable[[object], object], one: object, other: object) -> bool:
    try:
        results = (test(each) for each in (one, other))
        return all(result is not NotImplemented and result for result in results)
    except Exception:
        return False
