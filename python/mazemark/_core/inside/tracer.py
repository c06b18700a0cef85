"""Runs inside a test's process, and notes each step of the student's own code.

This file is passed as source, and only to a run that is made for a table of steps. It shows values
as `crashes.py` does, so it calls none of the submission's methods, and it keeps none of them alive.
An event is a kind, a text, and the name and the value of each variable that has changed. The
process ends as soon as there is too much to note.
"""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from types import FrameType
    from typing import Any, NoReturn

_FOLDER = os.getcwd() + os.sep
_ROOM_FOR_NOTES = 100_000  # bytes, so that the notes still have room for an exception
_ROOM_FOR_VALUES = 200  # for each event allowed, the characters of values that may be looked at
_MOST_LINES, _DEEPEST = 45, 50
_IS_A_FUNCTION, _IS_A_GENERATOR = 0x01, 0x20
_RETURNS = {each.__code__.co_code[-2] for each in (lambda: None, lambda value: value)}
_Module = type(sys)
_exit = os._exit


class Tracer:
    def __init__(self, files: "tuple[str, ...]", most_events: int, main: "dict[str, Any]") -> None:
        """Start tracing these files. `main` has the names of the test's own program."""
        self._files = {_FOLDER + file.replace("/", os.sep): file for file in files}
        self._events, self._room = most_events, _ROOM_FOR_NOTES
        self._work = most_events * _ROOM_FOR_VALUES
        note, notes, crashes = main["_harness"]["note"], main["_notes"], main["_crashes"]
        self._write: Any = lambda *fields: note(notes, "step", *fields)
        self._brief, self._attributes = crashes["brief"], crashes["attributes"]
        self._describer = main.get("_values")
        self._calls: list[dict[str, str]] = []
        """The variables of each active call, as they were last noted."""
        self._lines: set[tuple[str, int]] = set()
        self._is_raising = False
        self._listen(sys.stdout, "write")
        for method in "read", "readline":
            self._listen(sys.stdin, method)
        sys.settrace(self._enter)

    def stop(self) -> None:
        is_whole = sys.gettrace() == self._enter
        sys.settrace(None)
        if is_whole:
            self._write("end", "")

    def _listen(self, stream: object, name: str) -> None:
        """Note the text that passes through a method, which `print` or `input` looks up by name."""
        method = getattr(stream, name)

        def noted(*arguments: "Any") -> object:
            result = method(*arguments)
            kind, text = ("print", arguments[0]) if name == "write" else ("read", result)
            if sys.gettrace():
                self._note(kind, str.__str__(text)[:2000])
            return result

        setattr(stream, name, noted)

    def _enter(self, frame: "FrameType", event: str, argument: object) -> "Any":
        code = frame.f_code
        if code.co_filename not in self._files:
            return None
        if code.co_flags & _IS_A_FUNCTION:
            is_shown = not code.co_name.startswith("<")  # a comprehension is a part of its line
        else:
            is_shown = code.co_name == "<module>" and frame.f_globals.get("__name__") == "__main__"
        if not is_shown or (not self._calls and self._is_being_described(frame)):
            return None
        self._calls.append({})
        return self._trace(frame, event, argument)

    def _is_being_described(self, frame: "Any") -> bool:
        """Tell whether the grader has called this, as it may call `__repr__` on an answer."""
        while frame and frame.f_globals is not self._describer:
            frame = frame.f_back
        return bool(frame)

    def _trace(self, frame: "FrameType", event: str, argument: "Any") -> "Any":
        try:
            self._note(*self._event(frame, event, argument), *self._changes(frame))
            if event == "return":
                self._calls.pop()
        except BaseException:  # an error must not reach the code, and change its course
            _exit(0)
        return self._trace

    def _event(self, frame: "FrameType", event: str, argument: "Any") -> "tuple[str, str]":
        code, was_raising, self._is_raising = frame.f_code, self._is_raising, event == "exception"
        if event == "call":
            line = frame.f_lineno if code.co_flags & _IS_A_FUNCTION else 0
            return "call", f"{line} {self._files[code.co_filename]}"
        if event == "line":
            self._lines.add((code.co_filename, frame.f_lineno))
            return "line", str(frame.f_lineno)
        if event == "exception":
            step = argument[2] and argument[2].tb_next
            while step and not step.tb_frame.f_trace:
                step = step.tb_next
            return "pass on" if step else "raise", argument[0].__name__
        if code.co_code[frame.f_lasti] in _RETURNS:
            return "return", self._brief(argument)
        if code.co_flags & _IS_A_GENERATOR and not was_raising:
            return "yield", self._brief(argument)
        return "leave", ""

    def _changes(self, frame: "FrameType") -> "Iterator[str]":
        """Yield names and values in turn. A variable that has gone has an empty value."""
        before, now = self._calls[-1], dict(self._variables(frame))
        self._calls[-1] = now
        self._work -= sum(map(len, now.values()))
        for name in {**before, **now}:
            if before.get(name) != now.get(name):
                yield from (name, now.get(name, "").replace(_FOLDER, ""))

    def _variables(self, frame: "FrameType") -> "Iterator[tuple[str, str]]":
        code, names = frame.f_code, frame.f_globals
        known = dict(frame.f_locals) if code.co_flags & _IS_A_FUNCTION else {}
        known.update((n, names[n]) for n in code.co_names if n in names and n not in known)
        for name, value in known.items():
            if not (name.startswith("__") or callable(value) or type(value) is _Module):
                yield name, self._shown(value)
                if self._is_of_their_class(value):
                    parts = self._attributes(value).items()
                    yield from ((f"{name}.{n}", self._shown(v)) for n, v in parts if type(n) is str)

    def _shown(self, value: "Any") -> str:
        """Show a value, with its length if it is truncated."""
        text: str = self._brief(value)
        self._work -= 1000 * text.endswith("…")
        is_cut = "…" in text[-2:] and type(value) in (list, tuple, dict, set, str)
        return f"{text} (length {len(value)})" if is_cut else text

    def _is_of_their_class(self, value: object) -> bool:
        module = sys.modules.get(vars(type(value)).get("__module__", ""))
        return type(module) is _Module and vars(module).get("__file__") in self._files

    def _note(self, *fields: str) -> None:
        self._events -= 1
        self._room -= len("\0".join(fields).encode("utf-8", "backslashreplace")) + len("step") + 2
        if len(self._lines) > _MOST_LINES:  # too many to fold into a table
            _exit(0)
        if min(self._events, self._room, self._work, _DEEPEST - len(self._calls)) < 0:
            self._cut()
        self._write(*fields)

    def _cut(self) -> "NoReturn":
        self._write("cut", "")
        _exit(0)
