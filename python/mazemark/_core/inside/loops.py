"""Runs inside a test's process, and tries to prove that the test will never end.

This file is passed as source, and only to a run that is made for that purpose. After a while a
timer starts a trace. A loop is endless if a frame comes back to the head of a `while`, and

1. it has not been before that head in between, so what lies on its stack is untouched;
2. all that the lines in between can reach is as it was, down to which objects are the same;
3. each of those things is of a kind that has no hidden state, and calls nothing that has;
4. there is no other thread, and no timer.

The same lines then run again on the same state, for ever. Anything unknown is a doubt: an iterator,
a file, the clock, a random generator. Proved or not, the process ends once the trace does.
"""

import _io
import _signal  # type: ignore[import-not-found]
import _thread
import builtins
import gc
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from types import CodeType, FrameType
    from typing import Any, NoReturn

_FOLDER = os.getcwd() + os.sep
_MOST_STEPS = 150_000  # instructions and lines traced, and objects looked at
_PURE_BUILT_INS = """
    abs all any ascii bin bool bytes callable chr complex dict divmod enumerate filter float format
    frozenset hex int isinstance issubclass iter len list map max min next oct ord pow range repr
    reversed round set slice sorted str sum tuple zip
"""
_PURE = {id(getattr(builtins, name)) for name in _PURE_BUILT_INS.split()}
_PURE_MODULES = "math", "cmath", "_bisect", "_heapq"
_IMPLICIT = {"__init__", "__len__", "__getitem__", "__setitem__", "__contains__", "__eq__"}
# These attributes let code reach unnamed objects.
_WAYS_OUT = "__", "gi_", "cr_", "ag_", "tb_", "f_", "mro"
# After items are removed, a set has hidden state besides its items.
_REMOVING = {"pop", "remove", "discard", "clear", "-=", "&=", "^="}
_REMOVING |= {f"{name}_update" for name in ("difference", "intersection", "symmetric_difference")}
_Function: "Any" = type(lambda: None)
_Slot = type(_Function.__globals__)
_PRINT, _TYPE, _IS_HEAP_TYPE = print, type, 1 << 9
_exit = os._exit


class _DoubtError(Exception):
    pass


def arm(seconds: float, note: "Callable[[str, int], None]") -> "Callable[[], object]":
    """Start the timer, and return its restart function. `note` takes a loop's file and line."""

    def start_tracing(number: int, frame: "FrameType | None") -> None:
        if not any(map(_is_submitted, _stack(frame))):  # pytest may be starting
            restart()
            return
        try:
            _Prover(note).start(frame)
        except BaseException:
            _exit(0)

    def restart() -> object:
        return _signal.setitimer(_signal.ITIMER_VIRTUAL, seconds)

    _signal.signal(_signal.SIGVTALRM, start_tracing)
    restart()
    return restart


def _stack(frame: "FrameType | None") -> "Iterator[FrameType]":
    while frame:
        yield frame
        frame = frame.f_back


def _is_submitted(frame: "FrameType") -> bool:
    return frame.f_code.co_filename.startswith(_FOLDER)


class _Loop:
    """The outermost loop that a frame has been seen to go round."""

    def __init__(self, frame: "FrameType") -> None:
        self.last, self.head = frame.f_lasti, len(frame.f_code.co_code)
        self.turns, self.is_doubtful = 0, False
        self.saved: object = None
        self.lines: set[int] = set()


class _Prover:
    def __init__(self, note: "Callable[[str, int], None]") -> None:
        sys.setrecursionlimit((limit := sys.getrecursionlimit()) + 200)
        path = sys.path[:]  # the submission may have its own `ast.py` on it
        sys.path[:] = [place for place in path if place and not place.startswith(_FOLDER[:-1])]
        import ast
        import dis

        sys.path[:] = path
        sys.setrecursionlimit(limit)  # the code must hit the limit where it would have
        self._ast, self._dis, self._note = ast, dis, note
        self._steps, self._names = 0, _Names()
        self._instructions: dict[int, tuple[CodeType, list[Any]]] = {}
        self._traced: set[tuple[int, int | None, int]] = set()
        self._loops: dict[FrameType, _Loop] = {}

    def start(self, frame: "FrameType | None") -> None:
        """Trace the frames on the stack, which must include that of any endless loop."""
        if sys.gettrace() or sys.getprofile():
            _exit(0)
        gc.collect()  # so that no finaliser of what is garbage now can change anything later
        gc.freeze()
        for each in _stack(frame):
            each.f_trace = self._trace
            if _is_submitted(each):
                # Where a jump back within one line is reported depends on Python's version.
                self._loops[each], each.f_trace_opcodes = _Loop(each), True
        sys.settrace(self._trace)

    def _trace(self, frame: "FrameType", event: str, argument: object) -> "Any":
        try:
            self._steps += 1
            if event == "return":
                self._loops.pop(frame, None)
            if self._steps > _MOST_STEPS or not self._loops:
                _exit(0)
            if event == "opcode" and frame in self._loops:
                self._at_instruction(frame, self._loops[frame])
            self._note_names(frame)
        except BaseException:  # an error must not reach the code, and change its course
            _exit(0)
        return self._trace

    def _note_names(self, frame: "FrameType") -> None:
        code, line = frame.f_code, frame.f_lineno
        if (key := (id(code), line, id(frame.f_globals))) not in self._traced:
            self._traced.add(key)
            own = (each for each, at in self._instructions_of(code) if at in (line, None))
            self._names.add(frame, own)

    def _instructions_of(self, code: "CodeType") -> "list[Any]":
        """Return each instruction with its line, if it has one."""
        if id(code) not in self._instructions:
            lines = {at: line for start, end, line in code.co_lines() for at in range(start, end)}
            found = [(each, lines.get(each.offset)) for each in self._dis.get_instructions(code)]
            self._instructions[id(code)] = code, found
        return self._instructions[id(code)][1]

    def _at_instruction(self, frame: "FrameType", loop: _Loop) -> None:
        at, has_gone_back, loop.last = frame.f_lasti, frame.f_lasti <= loop.last, frame.f_lasti
        if at < loop.head and (has_gone_back or loop.turns):
            instructions = self._instructions_of(frame.f_code)
            names = (each.opname for each, _ in instructions if each.offset >= at)
            first = next(name for name in names if name != "EXTENDED_ARG")
            loop.head, loop.turns, loop.saved, loop.lines = at, 0, None, set()
            loop.is_doubtful = first in ("FOR_ITER", "SEND", "GET_ANEXT")
        loop.lines.update(filter(None, [frame.f_lineno]))
        if at != loop.head or loop.is_doubtful:
            return
        if not _is_alone():  # asked first, since a timer may go off during the snapshot
            loop.is_doubtful = True
            return
        try:
            gc.collect()
            snapshot = _Snapshot(self._names, frame)
        except _DoubtError:
            loop.is_doubtful = True
            return
        self._steps += len(snapshot.items)
        state = len(self._traced), snapshot.items
        # Code that runs without being named is a hook, whose state is unknown.
        if state == loop.saved and self._names.run <= snapshot.codes:
            self._conclude(frame, loop.lines)
        loop.turns += 1
        if not loop.turns & (loop.turns - 1):  # Brent's cycle detection algorithm
            loop.saved = state

    def _conclude(self, frame: "FrameType", lines: "set[int]") -> "NoReturn":
        """Report the innermost `while` around the lines."""
        ast, path, line = self._ast, frame.f_code.co_filename, min(lines)
        with open(path, "rb") as file:
            for node in ast.walk(ast.parse(file.read())):
                if isinstance(node, ast.While) and node.lineno <= min(lines):
                    line = node.lineno if max(lines) <= (node.end_lineno or 0) else line
        self._note(path.removeprefix(_FOLDER).replace(os.sep, "/"), line)
        _exit(0)


def _is_alone() -> bool:
    timers = (_signal.getitimer(kind)[0] for kind in (_signal.ITIMER_REAL, _signal.ITIMER_PROF))
    return not (_thread._count() or any(timers) or gc.callbacks)


class _Names:
    """The names in the traced lines."""

    def __init__(self) -> None:
        self.variables: dict[tuple[int, str], dict[str, Any]] = {}
        """The globals, each with its namespace."""
        self.locals: dict[tuple[int, str], None] = {}
        self.attributes = dict.fromkeys(["write", "flush", "keys"])  # which `print` and `dict` read
        self.constants: list[object] = []
        self.run: set[int] = set()
        self.defined: set[int] = set()
        """The ids of the code objects of functions that the traced lines define."""
        self.removes = self.has_a_way_out = False

    def add(self, frame: "FrameType", instructions: "Any") -> None:
        self.run.add(id(frame.f_code))
        for each in instructions:
            kind, name = each.opname, each.argval
            if kind.startswith(("IMPORT", "LOAD_BUILD_CLASS", "LOAD_SUPER", "LOAD_LOCALS")):
                self.has_a_way_out = True
            elif kind.endswith(("_GLOBAL", "_NAME", "_GLOBALS")):
                self.variables[id(frame.f_globals), name] = frame.f_globals
                self.locals[id(frame.f_code), name] = None
                self.has_a_way_out |= getattr(frame, "f_builtins", None) is not vars(builtins)
            elif kind.endswith(("_ATTR", "_METHOD")):
                self.attributes[name] = None
                self.has_a_way_out |= name.startswith(_WAYS_OUT) and name not in _IMPLICIT
                self.removes |= name in _REMOVING
            elif "_FAST" in kind or kind.endswith(("DEREF", "CLOSURE")):
                for one in name if isinstance(name, tuple) else [name]:
                    self.locals[id(frame.f_code), one] = None
            elif kind == "LOAD_CONST" and isinstance(name, type(frame.f_code)):
                self.defined.add(id(name))
            elif kind == "LOAD_CONST":
                self.constants.append(name)
            self.removes |= each.argrepr in _REMOVING and kind == "BINARY_OP"
            self.removes |= kind in ("INPLACE_SUBTRACT", "INPLACE_AND", "INPLACE_XOR")


class _Snapshot:
    """A flat list of all that some names reach. A repeated object appears as its number."""

    def __init__(self, names: _Names, frame: "FrameType") -> None:
        if names.has_a_way_out:
            raise _DoubtError
        self._names, self.items = names, list[object]()
        self._has_instances = self._has_type = False
        self._waiting: list[Any] = [*names.constants]
        self.codes = {id(frame.f_code), *names.defined}
        own = frame.f_locals
        self._add_named(own, [name for code, name in names.locals if code == id(frame.f_code)])
        for (_, name), module in names.variables.items():
            self._add_named(module if name in module else vars(builtins), [name])
        numbers: dict[int, int] = {}
        for value in self._waiting:  # the list grows, and keeps each value alive
            if id(value) in numbers:
                self.items.append(numbers[id(value)])
            elif len(self._waiting) > _MOST_STEPS:
                raise _DoubtError
            else:
                numbers[id(value)] = len(numbers)
                self.items.append((id(type(value)), self._look_into(value)))
        # New instances would have addresses, which show; and "{0.a}".format reads any attribute.
        formats = "format" in names.attributes or "format_map" in names.attributes
        if self._has_instances and (self._has_type or formats):
            raise _DoubtError
        del self._waiting

    def _add_named(self, space: "Any", names: "Any") -> None:
        present = [name for name in names if name in space]
        self.items.append(present)
        self._waiting += [space[name] for name in present]

    def _look_into(self, value: "Any") -> object:
        """Queue a value's parts for inspection, and return the rest of its state."""
        kind = type(value)
        if value is None or value is ... or kind is bool or kind in (int, str, bytes):
            return value
        if kind is float or kind is complex or kind is range:
            return repr(value)  # which tells 0.0 from -0.0
        library = "" if kind.__flags__ & _IS_HEAP_TYPE and _is_written(kind) else kind.__name__
        if library in ("list", "tuple", "deque"):
            self._waiting += value
            return len(value), getattr(value, "maxlen", None)
        if library in ("dict", "defaultdict"):
            self._waiting += (*value, *value.values(), getattr(value, "default_factory", None))
            return len(value)
        if kind is frozenset or (kind is set and not self._names.removes):
            self._waiting += value
            return id(value), len(value)
        if kind is slice:
            self._waiting += value.start, value.stop, value.step
            return None
        if kind is _Function:
            cells = [cell.cell_contents for cell in value.__closure__ or ()]
            self._waiting += value.__defaults__, value.__kwdefaults__, *cells
            self._add_named(vars(value), self._names.attributes)
            self.codes.add(id(value.__code__))
            return id(value.__code__), id(value.__globals__)
        if kind is type(sys):
            self._add_named(vars(value), [*self._names.attributes, "__getattr__"])
        elif kind in (staticmethod, classmethod):
            self._waiting.append(value.__func__)
            self._has_type |= kind is classmethod
        elif kind is property:
            self._waiting += value.fget, value.fset, value.fdel
        elif not library and not isinstance(value, type):
            self._look_into_instance(value)
        elif not self._is_pure(value):
            raise _DoubtError
        return id(value)

    def _look_into_instance(self, value: object) -> None:
        """Queue the named attributes, and all special methods."""
        self._has_instances, attributes = True, self._names.attributes
        for kind in type(value).__mro__[:-1]:
            if not _is_written(kind) or "__del__" in vars(kind):
                raise _DoubtError
            for name, member in vars(kind).items():
                is_special = name.startswith("__") and (
                    callable(member) or hasattr(member, "__get__")
                )
                if type(member) is _Slot:
                    try:
                        self._add_named({name: member.__get__(value)}, [name])
                    except AttributeError:
                        self.items.append([])
                elif name in attributes or (is_special and name not in ("__dict__", "__weakref__")):
                    self._add_named(vars(kind), [name])
        if type(value).__dictoffset__:
            self._add_named(object.__getattribute__(value, "__dict__"), attributes)

    def _is_pure(self, value: "Any") -> bool:
        if value is _PRINT:  # as long as no code can see what has been printed
            buffer: Any = getattr(sys.stdout, "buffer", sys.stdout)
            layers = sys.stdout, buffer, getattr(buffer, "raw", buffer)
            return all(_writes_in_c(layer) for layer in layers)
        if value is _TYPE:
            self._has_type = True
            return True
        if type(value) is type(len):
            owner = getattr(value, "__self__", None)
            return id(value) in _PURE or getattr(owner, "__name__", "") in _PURE_MODULES
        is_an_error = type(value) is type and issubclass(value, BaseException)
        return id(value) in _PURE or (is_an_error and not value.__flags__ & _IS_HEAP_TYPE)


def _writes_in_c(stream: "Any") -> bool:
    is_compiled = type(stream.write) is type(len)
    return is_compiled and isinstance(stream.write.__self__, _io._IOBase)


def _is_written(kind: type) -> bool:
    """Tell whether a class was made by a `class` statement, and not in C."""
    return any(name in vars(kind) for name in ("__dict__", "__weakref__", "__slots__")) or (
        len(kind.__mro__) > 2 and _is_written(kind.__mro__[1])
    )
