"""The process that a kit's tests run in, or are forked from.

This file is passed as source, never imported there. It has what a test's program expects of a
zygote: `_begin` and `_arguments`.
"""

# ruff: noqa: SIM105

import marshal
import os
import sys

if sys.path[0] == "":  # until a test starts, none of the student's files may pose as a library
    del sys.path[0]
if sys.platform != "win32":
    import _signal  # type: ignore[import-not-found]
    import resource

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType
    from typing import Any

_MAIN = vars(sys.modules["__main__"])
_MAIN["_begin"], _MAIN["_arguments"] = lambda: None, ()
_SPARE_FRAMES = 10  # so that no recursion fails here that would pass in marking


def run_one() -> None:
    with open("../request", "rb") as file:
        program, limits = marshal.load(file)
    _become_test(*limits)
    exec(program, _MAIN)


def serve(module: str, libraries: "list[str]") -> None:
    """Forks a test for each request on standard input, and replies with its exit status."""
    import gc

    for library in libraries:
        try:
            __import__(library)
        except ImportError:
            pass  # the test will meet it too
    _prepare(module)
    compiled: dict[str, CodeType] = {}
    gc.freeze()
    while True:  # until the end of the input raises `EOFError`
        program, limits, skips_shutdown = marshal.load(sys.stdin.buffer)
        if program not in compiled:
            compiled[program] = compile(program, "<string>", "exec")
        if test := os.fork():
            os.write(1, b"%d\n" % os.waitstatus_to_exitcode(os.waitpid(test, 0)[1]))
            continue
        if not skips_shutdown:
            gc.unfreeze()  # or the shutdown would not close the files that the module holds
        _become_test(*limits)
        exec(compiled[program], _MAIN)
        if skips_shutdown:
            sys.stdout.flush()
            os._exit(0)
        return


def _prepare(name: str) -> None:
    """Compiles the module once. Anything unusual is left to `import`."""
    from importlib.util import module_from_spec, spec_from_file_location

    spec: Any = spec_from_file_location(name, os.path.abspath(f"{name}.py"))
    try:
        code = spec.loader.get_code(name)
    except Exception:
        return
    if name not in sys.modules:
        sys.modules[name] = module = module_from_spec(spec)
        _MAIN["_begin"] = lambda _, code, names: exec(code, names)
        _MAIN["_arguments"] = 0, code, vars(module)


def _become_test(seconds: float, memory: int, disk: int) -> None:
    binary = getattr(os, "O_BINARY", 0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(os.open("../streams/stdout", os.O_WRONLY | binary), 1)
    sys.setrecursionlimit(sys.getrecursionlimit() + _SPARE_FRAMES)
    if sys.platform != "win32":
        _signal.setitimer(_signal.ITIMER_PROF, seconds)
        for kind, most in (resource.RLIMIT_AS, memory), (resource.RLIMIT_FSIZE, disk):
            try:
                resource.setrlimit(kind, (most, most))
            except (ValueError, OSError):
                pass  # it is lower already, or the system has no such limit
    sys.path.insert(0, os.getcwd())
