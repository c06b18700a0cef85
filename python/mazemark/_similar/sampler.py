"""The tracer that runs in a test, and notes digests of the values that the code computes.

This file is passed as source. A variable gives two kinds of value: each run of six successive small
values that it takes, and each container that it has finished with. Names and types are dropped, so
a list is like a tuple, and an object like a tuple of its attributes. Of each kind, only a
variable's lowest few digests are noted, which are the same in any program that computes the same.
"""

import os
import sys
from opcode import opmap

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, FrameType
    from typing import Any

MOST_DIGESTS = 16
RUN, CONTAINER = "run", "container"
_RUN_LENGTH = 6
_MOST_VISITS = 100  # visits to a line, or calls of a function; later ones are ignored
_MOST_STEPS = 10_000  # steps in one function, over all its calls
_ROOM = 1_000  # items in all of one variable's containers, after which they are ignored
_LARGEST, _DEEPEST, _LARGEST_IN_A_RUN = 20_000, 6, 4
_LEAST_ITEMS, _LONGEST_TEXT, _LONGEST_SHOWN = 3, 40, 400
_EARLY_CALLS = 2  # after this many calls, a function's objects and globals are ignored
_SCALARS = {int, bool, float, str}
_STORES = {number for name, number in opmap.items() if "STORE_" in name} - {
    opmap[f"STORE_{what}"] for what in ("ATTR", "SUBSCR")
}
_NO_PUNCTUATION = dict.fromkeys(map(ord, " \t\n,()[]'\\"))
_FOLDER = os.getcwd() + os.sep


class _UnfitError(Exception):
    """A value is too large, or is not plain data."""


class _Variable:
    def __init__(self, name: str, file: str, line: int) -> None:
        self.place = name, file, line
        self.latest: tuple[object, ...] = ()
        self.room = _ROOM
        self.digests: dict[str, set[int]] = {RUN: set(), CONTAINER: set()}
        self.noted: set[int] = set()


class _Function:
    def __init__(self, code: "CodeType") -> None:
        self.calls = self.steps = 0
        instructions = code.co_code
        self.looks_left = {
            line: _MOST_VISITS
            for start, end, line in code.co_lines()
            if not _STORES.isdisjoint(instructions[start:end:2])
        }
        """The visits still to be sampled, for each line that sets a variable."""
        self.variables: dict[str, _Variable] = {}


class Tracer:
    def __init__(
        self, files: "tuple[str, ...]", dictated: str, wanted: "Any", main: "dict[str, Any]"
    ) -> None:
        """Start tracing these files, ignoring values that appear in the `dictated` text.

        If any digests are `wanted`, note the values that have them, instead of noting digests.
        """
        self._files = {_FOLDER + file.replace("/", os.sep): file for file in files}
        self._dictated = dictated.translate(_NO_PUNCTUATION)
        self._dictated += "\0" + "".join(
            filter(str.isdecimal, dictated)
        )  # its digits alone, as in a drawing
        self._wanted, self._notes_digests = set(wanted), not wanted
        note, notes = main["_harness"]["note"], main["_notes"]
        self._write: Any = lambda *fields: note(notes, "step", *fields)
        self._functions: dict[CodeType, _Function] = {}
        self._shared: dict[object, _Variable] = {}
        """The global variables and the attributes."""
        self._changed: set[_Variable] = set()
        self._data = _Data(self._files)
        self._depth = self._looks = 0
        sys.settrace(self._enter)

    def stop(self) -> None:
        sys.settrace(None)
        self._flush()

    def _enter(self, frame: "FrameType", event: str, argument: object) -> "Any":
        code = frame.f_code
        if code.co_filename not in self._files:
            return None
        function = self._functions.get(code) or self._functions.setdefault(code, _Function(code))
        function.calls += 1
        if function.calls > _MOST_VISITS and self._depth:
            return None
        self._depth += 1
        is_early, looks_left = function.calls <= _EARLY_CALLS, function.looks_left
        held: dict[str, object] = {}
        line = 0

        def trace(frame: "FrameType", event: str, argument: object) -> "Any":
            nonlocal line
            function.steps += 1
            try:
                if function.steps > _MOST_STEPS and frame.f_trace_lines:
                    frame.f_trace_lines = False
                    if is_early:  # this may be a loop that never ends
                        self._leave(frame, function, held, None, True)
                        self._flush()
                if event == "return":
                    self._depth -= 1
                    self._look(frame, function, held, line)
                    self._leave(frame, function, held, argument, is_early or not self._depth)
                elif looks_left.get(line):
                    looks_left[line] -= 1
                    self._look(frame, function, held, line)
                elif not line:
                    self._look(frame, function, held, code.co_firstlineno)
            except Exception:  # a tracer's error must not reach the traced code
                pass
            line = frame.f_lineno or line
            return trace

        return trace

    def _look(
        self, frame: "FrameType", function: _Function, held: "dict[str, object]", line: int
    ) -> None:
        """Sample each variable whose value differs from the one that it `held` before."""
        kinds = self._data.kinds
        for name, value in frame.f_locals.items():
            if (old := held.get(name)) is value or not kinds[type(value)] or name[:2] == "__":
                continue
            held[name] = value
            variable = function.variables.get(name) or self._new(frame, function, name, line)
            if old is not None and type(old) not in _SCALARS:
                self._add_container(variable, old)
            self._add_to_run(variable, value)
        self._looks += 1
        if not self._looks % (
            1 << self._looks.bit_length() // 2
        ):  # less and less often, in case the code hangs
            self._flush()

    def _leave(
        self,
        frame: "FrameType",
        function: _Function,
        held: "dict[str, object]",
        result: object,
        is_in_full: bool,
    ) -> None:
        """Sample a function's variables and its result as it returns."""
        for name, value in held.items():
            if self._data.kinds[type(value)] != _OBJECT:
                self._add_container(function.variables[name], value)
            elif is_in_full:
                for attribute, part in _attributes(value).items():
                    self._add_shared(frame, f"{name}.{attribute}", (type(value), attribute), part)
        if self._data.kinds[type(result)] and not any(result is each for each in held.values()):
            name = f"the result of {frame.f_code.co_name}"
            variable = function.variables.get(name) or self._new(frame, function, name, 0)
            self._add_container(variable, result)
            self._add_to_run(variable, result)
        if is_in_full and frame.f_locals is not frame.f_globals:
            for name in frame.f_code.co_names:
                self._add_shared(frame, name, name, frame.f_globals.get(name))

    def _new(self, frame: "FrameType", function: _Function, name: str, line: int) -> _Variable:
        file = self._files[frame.f_code.co_filename]
        return function.variables.setdefault(name, _Variable(name, file, line or frame.f_lineno))

    def _add_shared(self, frame: "FrameType", name: str, key: object, value: object) -> None:
        if self._data.kinds[type(value)] and type(value) not in _SCALARS:
            file, line = self._files[frame.f_code.co_filename], frame.f_code.co_firstlineno
            variable = self._shared.setdefault(key, _Variable(name, file, line))
            variable.room += _ROOM * (not self._depth)  # for its last value
            self._add_container(variable, value)

    def _add_to_run(self, variable: _Variable, value: "Any") -> None:
        if type(value) not in _SCALARS:
            value = self._data.plain(value, _LARGEST_IN_A_RUN)
        latest = variable.latest
        if value is None or (latest and latest[-1] == value):
            return
        if type(value) is str and len(value) > _LONGEST_TEXT:
            return
        variable.latest = latest = (*latest[1 - _RUN_LENGTH :], value)
        if len(latest) == _RUN_LENGTH and not _is_regular(latest) and not self._is_dictated(latest):
            self._add(variable, RUN, latest)

    def _add_container(self, variable: _Variable, value: object) -> None:
        if variable.room <= 0 or type(value) in _SCALARS:
            return
        items = self._data.plain(value, _LARGEST)
        size = _LARGEST - self._data.room
        variable.room -= size + 10
        if size < _LEAST_ITEMS or not items or self._is_dictated(items):
            return
        if isinstance(value, dict):
            self._add(variable, CONTAINER, frozenset(key for key, _ in items))
        # Items that are all different may be a set in one program and a list in another.
        if len(distinct := frozenset(items)) == len(items):
            self._add(variable, CONTAINER, distinct)
        if type(items) is tuple and len(distinct) > 1 and not _is_regular(items):
            self._add(variable, CONTAINER, items)

    def _is_dictated(self, items: object) -> bool:
        if type(items) is not tuple:
            return False
        return str(items).replace("\\n", "").translate(_NO_PUNCTUATION) in self._dictated

    def _add(self, variable: _Variable, kind: str, value: object) -> None:
        variable.digests[kind].add(digest := hash(value) & 0xFFFF_FFFF)
        self._changed.add(variable)
        if digest in self._wanted:
            self._wanted.remove(digest)
            self._write(digest, _shown(value)[:_LONGEST_SHOWN])

    def _flush(self) -> None:
        while self._changed and self._notes_digests:
            variable = self._changed.pop()
            for kind, digests in variable.digests.items():
                if new := set(sorted(digests)[:MOST_DIGESTS]) - variable.noted:
                    variable.noted |= new
                    self._write(*variable.place, kind, *new)


_OTHER, _SCALAR, _CONTAINER, _ARRAY, _MEMBER, _OBJECT = range(6)


class _Kinds(dict):  # type: ignore[type-arg]
    """A cache of the kind of data that each type holds."""

    def __init__(self, files: "dict[str, str]") -> None:
        self.update(dict.fromkeys(_SCALARS, _SCALAR))
        self._files = files

    def __missing__(self, kind: type) -> int:
        if issubclass(kind, list | tuple | dict | set | frozenset) or kind.__name__ == "deque":
            self[kind] = _CONTAINER
        elif kind.__module__ == "numpy" and hasattr(kind, "tolist"):
            self[kind] = _ARRAY
        elif hasattr(kind, "_member_map_"):  # of an enumeration
            self[kind] = _MEMBER
        else:
            is_theirs = getattr(sys.modules.get(kind.__module__), "__file__", "") in self._files
            self[kind] = _OBJECT if is_theirs else _OTHER
        return int(self[kind])


class _Data:
    def __init__(self, files: "dict[str, str]") -> None:
        self.kinds, self.room = _Kinds(files), 0

    def plain(self, value: object, room: int) -> "Any":
        """Return a value as tuples and frozen sets, or `None` if it has over `room` items."""
        self.room = room
        try:
            return self._plain(value, _DEEPEST)
        except _UnfitError:
            return None

    def _plain(self, value: "Any", depth: int) -> object:
        if (kind := self.kinds[type(value)]) == _SCALAR:
            return value
        if value is None:
            return "None"  # the hash of None differs from process to process
        if not (depth and kind) or (kind == _ARRAY and value.size > self.room):
            raise _UnfitError
        if kind in (_ARRAY, _MEMBER):
            return self._plain(value.tolist() if kind == _ARRAY else value.value, depth - 1)
        items = value.items() if isinstance(value, dict) else value
        items = _attributes(value).values() if kind == _OBJECT else items
        self.room -= len(items)
        if self.room < 0:
            raise _UnfitError
        if not _SCALARS.issuperset(map(type, items)):
            items = [self._plain(item, depth - 1) for item in items]
        return frozenset(items) if isinstance(value, dict | set | frozenset) else tuple(items)


def _attributes(value: object) -> "dict[str, object]":
    slots = getattr(type(value), "__slots__", ())
    return getattr(value, "__dict__", None) or {name: getattr(value, name) for name in slots}


def _is_regular(values: "tuple[Any, ...]") -> bool:
    """Return whether the values mostly count in even steps, or alternate between two values."""
    if len(set(values)) < 3:
        return len(values) <= _RUN_LENGTH
    for column in zip(*values, strict=False) if {*map(type, values)} == {tuple} else [values]:
        if {*map(type, column)} == {int}:
            steps = list(map(int.__sub__, column[1:], column))
            usual = max(steps.count(steps[0]), steps.count(steps[-1]))
            if steps[0] and steps[-1] and 3 * usual > 2 * len(steps):
                return True
    return False


def _shown(value: object) -> str:
    if type(value) is frozenset:
        return f"{{{', '.join(sorted(map(_shown, value), key=lambda text: (len(text), text)))}}}"
    return f"[{', '.join(map(_shown, value))}]" if type(value) is tuple else repr(value)
