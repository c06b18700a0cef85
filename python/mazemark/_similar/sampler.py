"""Runs inside a test's process, and notes digests of the values that the student's code computes.

This file is passed as source. A variable gives two kinds of value: each run of six successive small
values that it takes, and each container that it holds at the last. Names and types are dropped, so
a list is like a tuple, and an object like a tuple of its attributes. Of a variable's digests only
the lowest few are noted, which are the same few in any program that computes the same.
"""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, FrameType
    from typing import Any

RUN, MOST_DIGESTS = 6, 64
_MOST_VISITS = 200  # of a line, and calls of a function; later ones are not looked at
_ROOM = 3_000  # items in all of one variable's containers, past which it gives no more
_LARGEST, _DEEPEST, _LARGEST_SMALL = 20_000, 6, 4
_LEAST_ITEMS, _LONGEST_TEXT = 3, 40
_EARLY_CALLS = 2  # after these, what a call has done to its objects is not looked at
_NO_PUNCTUATION = dict.fromkeys(map(ord, " \t\n,()[]'\\"))
_SCALARS = {int, bool, float, str}
_FOLDER = os.getcwd() + os.sep


class _UnfitError(Exception):
    """A value is too large, or is not plain data."""


class _Variable:
    def __init__(self, name: str, file: str, line: int) -> None:
        self.name, self.file, self.line = name, file, line
        self.latest: tuple[object, ...] = ()
        self.room = _ROOM
        self.digests: set[int] = set()
        self.noted: set[int] = set()


class Tracer:
    def __init__(
        self, files: "tuple[str, ...]", most_events: int, dictated: str, wanted: "Any", main: "dict[str, Any]"
    ) -> None:
        """Start tracing. A function's lines are followed for `most_events` steps in all.

        With `wanted` digests, note those values themselves, and nothing else.
        """
        self._files = {_FOLDER + file.replace("/", os.sep): file for file in files}
        self._most_events, self._wanted = most_events, set(wanted)
        self._dictated = dictated.translate(_NO_PUNCTUATION)
        note, notes = main["_harness"]["note"], main["_notes"]
        self._write: Any = lambda *fields: note(notes, "step", *fields)
        self._variables: dict[object, _Variable] = {}
        self._visits: dict[CodeType, dict[int, int]] = {}
        """For each function: the visits of each line, its calls under -1, and all steps under -2."""
        self._depth = self._looks = self._room = 0
        sys.settrace(self._enter)

    def stop(self) -> None:
        sys.settrace(None)
        self._flush()

    def _enter(self, frame: "FrameType", event: str, argument: object) -> "Any":
        code = frame.f_code
        if (visits := self._visits.get(code)) is None:
            if code.co_filename not in self._files:
                return None
            visits = self._visits[code] = {-1: 0, -2: 0}
        visits[-1] = calls = visits[-1] + 1
        if calls > _MOST_VISITS and self._depth:
            return None
        self._depth += 1
        held: dict[str, object] = {}
        line, most_events = frame.f_lineno or code.co_firstlineno, self._most_events

        def trace(frame: "FrameType", event: str, argument: object) -> "Any":
            nonlocal line
            visits[line] = count = visits.get(line, 0) + 1
            visits[-2] += 1
            if count <= _MOST_VISITS or event == "return":
                try:
                    self._look(frame, held, line)
                    if event == "return":
                        self._depth -= 1
                        self._leave(frame, held, argument, calls <= _EARLY_CALLS or not self._depth)
                except Exception:  # which must not reach the code, and change its course
                    pass
            if visits[-2] > most_events and frame.f_trace_lines:
                frame.f_trace_lines = False
                self._flush()  # since this may be a loop that never ends
            line = frame.f_lineno or line
            return trace

        return trace

    def _look(self, frame: "FrameType", held: "dict[str, object]", line: int) -> None:
        """Take in each variable that `line` has given another value."""
        code = frame.f_code
        for name, value in frame.f_locals.items():
            if (old := held.get(name)) is value:
                continue
            is_scalar = type(value) in _SCALARS
            if not (is_scalar or self._is_data(value)) or name[:2] == "__":
                continue
            held[name], variable = value, self._variable(code, name, line)
            if type(old) not in _SCALARS and old is not None:
                self._add_container(variable, old)
            if is_scalar:
                self._add_to_run(variable, value)
            elif (small := self._plain(value, _LARGEST_SMALL)) is not None:
                self._add_to_run(variable, small)
        self._looks += 1
        if not self._looks & (self._looks - 1):  # at each power of two, in case it hangs
            self._flush()

    def _leave(
        self, frame: "FrameType", held: "dict[str, object]", result: object, is_in_full: bool
    ) -> None:
        """Take in the containers that a function holds as it returns."""
        code = frame.f_code
        for name, value in held.items():
            if type(value) in _SCALARS:
                continue
            if not self._is_of_their_class(value):
                self._add_container(self._variables[code, name], value)
            elif is_in_full:
                self._add_attributes(frame, name, value)
        if result is not None and not any(result is value for value in held.values()):
            variable = self._variable(code, "", frame.f_lineno)
            if type(result) in _SCALARS:
                self._add_to_run(variable, result)
            elif self._is_data(result):
                self._add_container(variable, result)
        if is_in_full and frame.f_locals is not frame.f_globals:
            for name in code.co_names:
                if type(value := frame.f_globals.get(name)) in (list, dict, set):
                    self._add_final(self._variable(code, name, frame.f_lineno, None), value)

    def _add_attributes(self, frame: "FrameType", name: str, owner: object) -> None:
        for attribute, value in _attributes(owner).items():
            if type(value) not in _SCALARS and self._is_data(value):
                label = f"{name}.{attribute}"
                variable = self._variable(frame.f_code, label, 0, (type(owner), attribute))
                self._add_final(variable, value)

    def _variable(self, code: "CodeType", name: str, line: int, key: object = 0) -> _Variable:
        key = key or (code if key == 0 else None, name)
        if not (variable := self._variables.get(key)):
            label = name or f"the value of {code.co_name}"
            variable = _Variable(label, self._files[code.co_filename], line)
            self._variables[key] = variable
        return variable

    def _add_to_run(self, variable: _Variable, value: object) -> None:
        latest = variable.latest
        if (latest and latest[-1] == value) or (type(value) is str and len(value) > _LONGEST_TEXT):
            return
        variable.latest = latest = (*latest[1 - RUN :], value)
        if len(latest) == RUN and not _is_regular(latest) and not self._is_dictated(latest):
            self._add(variable, "run", latest)

    def _add_final(self, variable: _Variable, value: object) -> None:
        variable.room = max(variable.room, 1)
        self._add_container(variable, value)

    def _add_container(self, variable: _Variable, value: object) -> None:
        if variable.room <= 0:
            return
        items = self._plain(value, _LARGEST)
        variable.room -= _LARGEST - self._room + 10
        if not items or _LARGEST - self._room < _LEAST_ITEMS:
            return
        if self._is_dictated(items):
            return
        if isinstance(value, dict):
            self._add(variable, "set", frozenset(key for key, _ in items))
        # Items that are all different may be a set in one program and a list in another.
        if len(distinct := frozenset(items)) == len(items):
            self._add(variable, "set", distinct)
        if type(items) is tuple and len(distinct) > 1 and not _is_regular(items):
            self._add(variable, "sequence", items)

    def _add(self, variable: _Variable, kind: str, value: object) -> None:
        variable.digests.add(digest := hash(value) & 0xFFFF_FFFC | ("run","set","sequence").index(kind))
        if digest in self._wanted:
            self._wanted.remove(digest)
            shown = sorted(value, key=repr) if isinstance(value, frozenset) else value
            self._write(digest, kind, str(shown)[:400])

    def _is_dictated(self, items: object) -> bool:
        return str(items).translate(_NO_PUNCTUATION) in self._dictated

    def _is_data(self, value: object) -> bool:
        kind = type(value)
        is_a_container = isinstance(value, list | tuple | dict | set | frozenset | bytearray)
        return is_a_container or kind.__module__ in ("collections", "numpy") or (
            self._is_of_their_class(value)
        )

    def _is_of_their_class(self, value: object) -> bool:
        if isinstance(value, tuple | type):
            return False
        module = sys.modules.get(type(value).__module__)
        return getattr(module, "__file__", None) in self._files

    def _plain(self, value: object, room: int) -> "Any":
        """Return a value as tuples and frozen sets, or `None` if it has over `room` items."""
        self._room = room
        try:
            return self._as_plain(value, _DEEPEST)
        except _UnfitError:
            return None

    def _as_plain(self, value: "Any", depth: int) -> object:
        kind = type(value)
        if kind in _SCALARS:
            return value
        if value is None:
            return "None"  # whose own hash differs from process to process
        if hasattr(kind, "_member_map_"):  # an enumeration
            return self._as_plain(value.value, depth)
        if not depth or not self._is_data(value):
            raise _UnfitError
        if kind.__module__ == "numpy":
            if value.size > self._room:
                raise _UnfitError
            return self._as_plain(value.tolist(), depth)
        if isinstance(value, dict):
            value = value.items()
        elif self._is_of_their_class(value):
            value = _attributes(value).values()
        self._room -= len(value)
        if self._room < 0:
            raise _UnfitError
        if not _SCALARS.issuperset(map(type, value)):
            value = [self._as_plain(item, depth - 1) for item in value]
        return frozenset(value) if issubclass(kind, dict | set | frozenset) else tuple(value)

    def _flush(self) -> None:
        for variable in () if self._wanted else self._variables.values():
            if len(variable.digests) > MOST_DIGESTS:
                variable.digests = set(sorted(variable.digests)[:MOST_DIGESTS])
            if new := variable.digests - variable.noted:
                variable.noted |= new
                self._write(variable.name, variable.file, variable.line, *new)


def _attributes(value: object) -> "dict[str, object]":
    slots = getattr(type(value), "__slots__", ())
    return getattr(value, "__dict__", None) or {name: getattr(value, name) for name in slots}


def _is_regular(values: "tuple[Any, ...]") -> bool:
    """Tell whether the values only count up or down, or go back and forth between two."""
    if len(set(values)) < 3:
        return len(values) <= RUN
    columns = zip(*values) if {*map(type, values)} == {tuple} else [values]
    for column in columns:
        if {*map(type, column)} == {int}:
            steps = [after - before for before, after in zip(column, column[1:])]
            if steps[0] * steps[-1] and any(3 * steps.count(s) > 2 * len(steps) for s in (steps[0], steps[-1])):
                return True
    return False
