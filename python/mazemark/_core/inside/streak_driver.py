"""Runs inside one test's process, and tries many inputs there, with the module run anew for each.

Like the harness, this file is passed as source, and imports only what is always loaded.
`streaks.py` is the grader's end, and describes what passes between them.
"""

import atexit
import builtins
import gc
import os
import sys
import time
from _frozen_importlib_external import SourceFileLoader
from _thread import _count as _count_threads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from types import CodeType, ModuleType
    from typing import Any

_FOLDER = os.getcwd()
_HELPERS = "_feeding", "_values"
_MOST_BYTES = 1 << 19  # of records, after which it starts no further trial
_compiled: "dict[tuple[str | bytes, str, str], CodeType]" = {}
_Module: "type[ModuleType]" = type(sys)


class _Capture:
    """A file with no name, which the submission cannot find in its folder."""

    def __init__(self) -> None:
        self.file = os.open(".capture", os.O_RDWR | os.O_CREAT | os.O_APPEND)
        os.remove(".capture")

    def take(self) -> bytes:
        if content := _content(self.file):
            os.ftruncate(self.file, 0)
        return content


class _Streak:
    def __init__(self, host: "dict[str, Any]", module: str, input_name: str) -> None:
        """Take the test's globals from `host`."""
        self._module, self._input_name = module, input_name
        self._arguments = host.get("_arguments", ())  # set only by a fork server
        self._null, self._output, self._notes = os.open(os.devnull, 0), _Capture(), _Capture()
        self._names = {name: host[name] for name in _HELPERS}
        self._names["_begin"] = host.get("_begin", lambda: None)
        self._names["_harness"] = host["_harness"] | {"start": lambda: self._notes.file}
        self._builtins, self._path = dict(vars(builtins)), sys.path[:]
        self._depth, self._exit_handlers = sys.getrecursionlimit(), atexit._ncallbacks()
        self._libraries, self._stdout = set(sys.modules), sys.stdout
        self._laid_out = _states(os.listdir())

    def attempt(self, program: "CodeType", text: str) -> "list[bytes] | None":
        """Run a trial. Return its fields, or `None` if it cannot be undone."""
        given = text.encode()
        _write(self._input_name, given)
        self._reset_streams()
        exec(program, self._new_main())
        if _count_threads() or os.getcwd() != _FOLDER or sys.stdout is not self._stdout:
            return None
        self._forget_the_submission()
        if atexit._ncallbacks() != self._exit_handlers:
            return None
        sys.stdout.flush()

        fields = [self._output.take(), self._notes.take()]
        for name in os.listdir():
            if name not in self._laid_out:
                content = _take(name)
                if name != self._input_name or content != given:
                    fields += os.fsencode(name), content
        return fields

    def has_kept_its_files(self) -> bool:
        return _states(self._laid_out) == self._laid_out

    def _reset_streams(self) -> None:
        os.dup2(self._null, 0)
        os.dup2(self._output.file, 1)
        if sys.stdin.closed:  # as `exit()` leaves it
            sys.stdin = open(0, newline="\n", closefd=False)  # noqa: SIM115
        sys.stdin.seek(0, os.SEEK_END)  # this drops any buffered input

    def _new_main(self) -> "dict[str, Any]":
        main = sys.modules["__main__"] = _Module("__main__")
        vars(main).update(self._names, _arguments=())
        if self._arguments:
            frames, code, names = self._arguments
            module = sys.modules[self._module] = _Module(self._module)
            vars(module).update(names)
            vars(main)["_arguments"] = frames, code, vars(module)
        return vars(main)

    def _forget_the_submission(self) -> None:
        """Unload the submission but not libraries, and close its open files."""
        sys.modules["__main__"] = _Module("__main__")
        for name in sys.modules.keys() - self._libraries:
            file = getattr(sys.modules[name], "__file__", None) or _FOLDER
            if file.startswith(_FOLDER):
                del sys.modules[name]
            else:
                self._libraries.add(name)
                self._exit_handlers = atexit._ncallbacks()  # as `logging` has one
        vars(builtins).update(self._builtins)
        sys.path[:] = self._path
        sys.setrecursionlimit(self._depth)
        gc.collect()
        gc.freeze()  # or each collection would go through those libraries again


def run(
    host: "dict[str, Any]",
    tracer: "Any",
    module: str,
    input_name: str,
    records_name: str,
    seconds: float,
) -> None:
    with open(input_name, encoding="ascii") as file:
        programs, trials, installed, started = eval(file.read())
    os.remove(input_name)
    if tracer:
        tracer.install(*installed)
    progress, streak = os.dup(1), _Streak(host, module, input_name)
    compiled = [compile(program, "<string>", "exec") for program in programs]
    _compile_each_file_once()
    host["_feeding"]["compile"] = _compile_once  # for a case's calls, and for the prelude

    records, size, end = [], 0, time.process_time() + seconds
    try:
        for number, (program, text) in enumerate(trials):
            os.write(progress, b".")
            if tracer:
                tracer.start(*started[number])
            if (fields := streak.attempt(compiled[program], text)) is None:
                break
            fields.insert(0, tracer.report() if tracer else b"")
            records.append(",".join(field.hex() for field in fields) + "\n")
            size += len(records[-1])
            if size > _MOST_BYTES or time.process_time() > end:
                break
    finally:
        os.chdir(_FOLDER)
        if streak.has_kept_its_files():
            _write(records_name, "".join(records).encode())
        os._exit(0)


def _compile_each_file_once() -> None:
    compile_anew, known = SourceFileLoader.get_code, {}

    def get_code(loader: "Any", name: str) -> "CodeType | None":
        if loader.path not in known:
            known[loader.path] = compile_anew(loader, name)
        return known[loader.path]

    SourceFileLoader.get_code = get_code  # type: ignore[assignment]


def _compile_once(source: "str | bytes", name: str, mode: str, **options: "Any") -> "CodeType":
    if (source, name, mode) not in _compiled:
        _compiled[source, name, mode] = compile(source, name, mode, **options)
    return _compiled[source, name, mode]


def _states(names: "Iterable[str]") -> "dict[str, int]":
    return {name: os.stat(name).st_mtime_ns for name in names}


# These avoid `open`, which takes longer than a small trial.


def _write(name: str, content: bytes) -> None:
    file = os.open(name, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o666)
    while content:
        content = content[os.write(file, content) :]
    os.close(file)


def _take(name: str) -> bytes:
    """Read a file and remove it. A folder raises, and so ends the streak."""
    file = os.open(name, os.O_RDONLY)
    content = _content(file)
    os.close(file)
    os.remove(name)
    return content


def _content(file: int) -> bytes:
    size = os.lseek(file, 0, os.SEEK_END)
    return os.pread(file, size, 0) if size else b""
