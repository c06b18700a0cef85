"""The warm interpreter that tests are forked from. Linux only.

This file is compiled and passed to a clean `python -c`, never imported there. Three generations:

- the zygote serves one submission after another, and never reads one;
- a host is confined, loads the libraries that one submission needs and compiles its code;
- a test reads one command, and runs it as the main program.

None of them is ever sent an expected answer, another test's command, or what another test wrote.
"""

# This module notes which modules are loaded before it imports its own. It avoids `contextlib`,
# `signal` and `importlib.util`, which would make every fork larger.
# ruff: noqa: E402, SIM105

import sys

_AT_START = set(sys.modules)

import _frozen_importlib
import _signal  # type: ignore[import-not-found]
import _thread
import atexit
import ctypes
import gc
import io
import marshal
import os
import resource
import select
from importlib.machinery import PathFinder, SourceFileLoader

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType
    from typing import Any, NoReturn

    Start = tuple[Callable[..., None], tuple[object, ...]]

_LIBC = ctypes.CDLL(None, use_errno=True)
_PRCTL, _SYSCALL = _LIBC.prctl, _LIBC.syscall
_PRCTL.argtypes = [ctypes.c_int, *[ctypes.c_ulong] * 4]
_SYSCALL.argtypes = [ctypes.c_long] * 3
_SET_PDEATHSIG, _SET_SECCOMP, _SET_NO_NEW_PRIVS, _MODE_FILTER = 1, 22, 38, 2
_LANDLOCK_RESTRICT_SELF = 446  # the same on every architecture
_SIGKILL = _signal.SIGKILL
_PATIENCE_MILLISECONDS = 100
_MAIN = vars(sys.modules["__main__"])
_Function: "Any" = type(lambda: None)
_FILES = {io.FileIO, io.BufferedReader, io.BufferedWriter, io.BufferedRandom, io.TextIOWrapper}


class _Program(ctypes.Structure):
    _fields_ = (("instructions", ctypes.c_ushort), ("address", ctypes.c_void_p))


class _Filter:
    """A seccomp filter, in which `own_pid` stands for the id of the process that installs it."""

    def __init__(self, code: bytes, own_pid: bytes | None = None) -> None:
        self._code = ctypes.create_string_buffer(code, len(code))
        self._words = memoryview(self._code).cast("B").cast("I")
        self._pid_words = [at // 4 for at in range(0, len(code), 4) if code[at : at + 4] == own_pid]
        self._program = _Program(len(code) // 8, ctypes.addressof(self._code))
        self._address = ctypes.addressof(self._program)

    def install(self) -> None:
        for word in self._pid_words:
            self._words[word] = os.getpid()
        _check(_PRCTL(_SET_SECCOMP, _MODE_FILTER, self._address, 0, 0))


class _MainProgram:
    """A way to run a test's code with no frame beneath it, so that it has the stack of `python -c`.

    `exec` would leave it the zygote's frames. But once an uncaught exception has unwound the top
    level, Python calls `sys.excepthook`, which makes one of these, and drops the result. So all the
    serving happens in `__init__`, which returns only in a test, and `__del__` is that test's code.
    """

    function = _Function(compile("", "", "exec"), _MAIN)
    __del__ = staticmethod(function)

    def __init__(self, kind: object, error: Exception, traceback: object) -> None:
        sys.excepthook = sys.__excepthook__
        for name in "last_exc", "last_type", "last_value", "last_traceback":
            vars(sys).pop(name, None)
        try:
            _serve(*error.args)
        except BaseException as failure:
            print(f"{type(failure).__name__}: {failure}", file=sys.stderr, flush=True)
            os._exit(1)


def serve(channel: int, program_file: int) -> "NoReturn":
    sys.excepthook = _MainProgram  # type: ignore[assignment]
    raise RuntimeError(channel, program_file)


def _serve(channel: int, program_file: int) -> None:
    """Fork a host for each submission that the grader sends. Return only in a forked test."""
    # Reset the signals, whatever the grader inherited. SIGINT then raises no `KeyboardInterrupt`.
    _signal.pthread_sigmask(_signal.SIG_SETMASK, [])
    for name in "SIGINT", "SIGHUP", "SIGQUIT", "SIGTERM", "SIGCHLD":
        _signal.signal(getattr(_signal, name), _signal.SIG_DFL)
    frames = _frames_of_an_import()
    # A test must find loaded only what a fresh process would.
    for name in sys.modules.keys() - _AT_START:
        del sys.modules[name]
    with open("/proc/self/statm") as sizes:
        size = int(sizes.read().split()[0]) * resource.getpagesize()
    _send(channel, size, [*filter(None, sys.path)])
    while isinstance(request := _receive(channel), dict):  # all else was meant for a dead host
        host_has_ended, held_by_host = os.pipe()
        if not (host := os.fork()):
            _host(channel, program_file, frames, **request)
            return
        os.close(held_by_host)
        events = select.poll()
        events.register(host_has_ended, select.POLLHUP)
        events.register(channel, select.POLLHUP)  # the grader has stopped, or was killed
        while not events.poll(_PATIENCE_MILLISECONDS):
            os.kill(host, _signal.SIGCONT)  # in case someone has stopped it
        os.kill(host, _SIGKILL)
        try:
            os.killpg(host, _SIGKILL)
        except ProcessLookupError:
            pass
        os.waitpid(host, 0)
        os.close(host_has_ended)
        _send(channel, "gone")
    _remove(os.path.dirname(os.getcwd()))
    os._exit(0)


def _frames_of_an_import() -> int:
    """Return how deep `_run_at_depth` must go to leave a module the stack that `import` would."""
    probe = "def room():\n try: return room() + 1\n except RecursionError: return 0\nleft = room()"
    with open("_probe.py", "w") as file:
        file.write(probe)
    names: dict[str, Any] = {}
    _run_at_depth(0, compile(probe, "", "exec"), names)
    import _probe  # type: ignore[import-not-found]

    os.remove("_probe.py")
    return int(names["left"] - _probe.left)


def _run_at_depth(frames: int, code: "CodeType", names: "dict[str, Any]") -> None:
    if frames:
        _run_at_depth(frames - 1, code, names)
    else:
        exec(code, names)


def _host(
    channel: int,
    program_file: int,
    frames: int,
    limits: list[tuple[int, int]],
    ruleset: int | None,
    host_filter: bytes,
    test_filter: tuple[bytes, bytes],
    libraries: list[str],
    module: str,
) -> None:
    os.setpgid(0, 0)
    # Add two for the files that a test opens for its output.
    last_inherited = max(map(int, os.listdir("/proc/self/fd"))) + 2
    _check(_PRCTL(_SET_PDEATHSIG, _SIGKILL, 0, 0, 0))
    for kind, limit in limits:
        resource.setrlimit(kind, (limit, limit))
    if ruleset is not None:
        _check(_PRCTL(_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
        _check(_SYSCALL(_LANDLOCK_RESTRICT_SELF, ruleset, 0))
        _Filter(host_filter).install()
    _load(libraries)
    _signal.signal(_signal.SIGINT, _signal.default_int_handler)
    _MAIN["_begin"], _MAIN["_arguments"] = _prepare(module, frames)
    sys.path_importer_cache.pop(os.getcwd(), None)  # a test's folder is laid out anew
    gc.freeze()  # so that a test's collections touch, and so copy, none of this memory
    narrowing = _Filter(*test_filter) if ruleset is not None else None
    _needs_shutdown()  # fills the interpreter's caches, which a test would have to copy
    if hasattr(_LIBC, "malloc_trim"):  # only glibc has it
        _LIBC.malloc_trim(0)  # the memory that compiling has freed would make every fork slower
    _send(channel, "ready")

    while request := _receive(channel):
        program_size, cpu_limit, is_fresh = request
        if not (test := os.fork()):
            program = os.pread(program_file, program_size, 0)
            _become_test(cpu_limit, last_inherited)
            if narrowing:
                narrowing.install()
            if is_fresh:
                os.execv(sys.executable, [sys.executable, "-c", program.decode()])
            _MainProgram.function.__code__ = marshal.loads(program)
            return
        _send(channel, test)
        sys.modules["resource"] = resource  # or `wait4` imports it, perhaps from the submission
        _, status, usage = os.wait4(test, 0)
        del sys.modules["resource"]
        used = usage.ru_utime + usage.ru_stime
        _send(channel, os.waitstatus_to_exitcode(status), used, usage.ru_maxrss)
    os._exit(0)


def _load(libraries: list[str]) -> None:
    own_folder = sys.path.pop(0)  # none of the submission's code may run here
    for library in libraries:
        try:
            __import__(library)
        except ImportError:
            pass  # the test will get the same error when it imports the library
    sys.path.insert(0, own_folder)


def _prepare(name: str, frames: int) -> "Start":
    """Find and compile the module once, so that each test only has to run its code.

    The machinery of `import` would otherwise copy 200 pages in each test, which is a third of its
    cost. Anything unusual is left to that machinery.
    """
    try:
        spec = PathFinder.find_spec(name, [os.getcwd()])
        if not spec or name in sys.modules or spec.origin != os.path.abspath(f"{name}.py"):
            return _nothing, ()
        module = _frozen_importlib.module_from_spec(spec)
        code = SourceFileLoader(name, spec.origin).get_code(name)
    except Exception:
        return _nothing, ()
    sys.modules[name] = module
    return _run_at_depth, (frames, code, vars(module))


def _nothing() -> None:
    pass


def _become_test(cpu_limit: int, last_inherited: int) -> None:
    _check(_PRCTL(_SET_PDEATHSIG, _SIGKILL, 0, 0, 0))
    os.dup2(os.open("../streams/stdout", os.O_WRONLY), 1)
    os.dup2(os.open("../streams/stderr", os.O_WRONLY), 2)
    os.closerange(3, last_inherited + 1)
    resource.setrlimit(resource.RLIMIT_CPU, (cpu_limit, cpu_limit))


def finish() -> None:
    """End a test here, unless there is a thread to wait for or an `atexit` handler to run."""
    if not _thread._count() and atexit._ncallbacks() == 1:
        _exit_quickly()


@atexit.register  # first, so that it runs last
def _exit_quickly() -> None:
    """Skip the rest of Python's shutdown if that would have no visible effect."""
    if not _needs_shutdown():
        os._exit(0)
    gc.unfreeze()  # or the shutdown would not collect the module, nor close the files in it


def _needs_shutdown() -> bool:
    """Return whether Python's full shutdown could have a visible effect.

    It could if an object made since the fork has a finaliser, as an open file does, or if the
    output cannot be flushed, or if `sys.stdout` has been replaced.
    """
    new_objects = gc.get_objects()
    kinds = set(map(type, new_objects)) - {_MainProgram}
    if finalised := {kind for kind in kinds if hasattr(kind, "__del__")}:
        for thing in new_objects:
            if type(thing) in finalised and not (type(thing) in _FILES and thing.closed):
                return True
    try:
        sys.stdout.flush()
        sys.stderr.flush()
    except Exception:
        return True
    return sys.stdout is not sys.__stdout__


def _check(result: int) -> None:
    if result:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))


def _send(channel: int, *message: object) -> None:
    try:
        os.write(channel, marshal.dumps(message))  # type: ignore[arg-type]
    except ConnectionError:
        pass  # the next `_receive` ends the loop


def _receive(channel: int) -> "Any":
    try:
        return marshal.loads(os.read(channel, 1 << 16))
    except (EOFError, ConnectionError):
        return None


def _remove(path: str) -> None:
    """Delete a file or a folder tree, in case the grader was killed and cannot clean up.

    `shutil` is not used, because importing it would be a third of a zygote's cost.
    """
    try:
        if os.path.islink(path) or not os.path.isdir(path):
            os.remove(path)
        else:
            for name in os.listdir(path):
                _remove(os.path.join(path, name))
            os.rmdir(path)
    except OSError:
        pass
