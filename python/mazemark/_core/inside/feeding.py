"""Runs inside a test's process, and gets the case to the code.

Like the harness, this file is passed as source, and imports only what is always loaded.
"""

import builtins
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType
    from typing import Any

_FOLDER = os.getcwd() + os.sep
_ROOM_FOR_READS = 20_000  # characters, so that the notes still have room for an exception
_ROOM_TO_NOTICE_A_CHANGE = 1 << 16  # so that a large argument costs the test little of its time
_ROOM_FOR_AN_ANSWER = 2_100  # bytes, which is more than is shown of a value
_STDOUT: "Any" = sys.stdout
_Function: "Any" = type(lambda: None)


def as_standard_input(file: str) -> None:
    with open(file, "rb") as stream:
        os.dup2(stream.fileno(), 0)
    if os.name == "posix":  # Windows cannot remove a file that is open
        os.remove(file)


def echo_input() -> None:
    """Make `input` show the line that it reads, as a terminal does."""
    read = builtins.input

    def input(prompt: object = "", /) -> str:
        print(line := read(prompt))
        return line

    builtins.input = input


def hide_prompts(note: "Callable[[int, str], None]") -> None:
    """Make `input` note its prompt and the output's size, in place of printing the prompt."""
    read, room, last_size = builtins.input, _ROOM_FOR_READS, 0

    def input(prompt: object = "", /) -> str:
        nonlocal room, last_size
        try:
            return read()  # this flushes the output, even at the end of input
        finally:
            if room > 0 and ((size := os.fstat(1).st_size) != last_size or str(prompt)):
                note(last_size := size, str(prompt))
                room -= len(str(prompt)) + 5

    builtins.input = input


def silence() -> None:
    os.dup2(null := os.open(os.devnull, os.O_WRONLY), 1)
    os.close(null)


class Silenced:
    """A `with` block whose output is discarded."""

    def __enter__(self) -> None:
        self._output, self._stream = os.dup(1), sys.stdout
        silence()

    def __exit__(self, *error: object) -> None:
        for stream in self._stream, sys.stdout:
            try:  # noqa: SIM105
                stream.flush()
            except Exception:
                pass  # the submission has closed it, or replaced it
        os.dup2(self._output, 1)
        os.close(self._output)


def take(file: str) -> "Any":
    """Read the literal in a file, and remove the file."""
    with open(file, "rb", buffering=0) as stream:
        text = stream.readall()
    os.remove(file)
    return eval(text)


def require(file: str) -> str:
    """Return a module's path. If it is missing, no library of its name may stand in for it."""
    if not os.path.exists(path := os.path.join(_FOLDER, file)):
        raise ModuleNotFoundError(f"{file} was not handed in")
    return path


class TestNames(dict):  # type: ignore[type-arg]
    """The globals of the lecturer's code. Only the `borrowed` names come from the submission."""

    def __init__(self, module: str, borrowed: "tuple[str, ...]") -> None:
        self.update(__name__=module, __builtins__=builtins)
        self._module, self._borrowed = module, borrowed

    def __missing__(self, name: str) -> object:
        if name not in self._borrowed:
            raise KeyError(name)
        own = getattr(sys.modules.get(self._module), "__dict__", {})
        if name not in own:  # a built-in of that name must not do the student's work
            raise NameError(f"name {name!r} is not defined")
        return own[name]

    def run_prelude(self, prelude: str, file: str, is_prepared: bool) -> None:
        """Give the module the prelude's names, and run it unless the fork server is about to."""
        self["__file__"] = os.path.join(_FOLDER, file)
        if not is_prepared:
            from importlib.util import module_from_spec, spec_from_file_location

            spec: Any = spec_from_file_location(self._module, self["__file__"])
            sys.modules[self._module] = module_from_spec(spec)
        exec(compile(prelude, "<prelude>", "exec"), self)
        self.copy_to(vars(sys.modules[self._module]))
        if not is_prepared:
            spec.loader.exec_module(sys.modules[self._module])

    def copy_to(self, names: "dict[str, Any]") -> None:
        names.update((name, value) for name, value in self.items() if not name.startswith("__"))

    def lend_to(self, main: "dict[str, Any]", imports: str) -> None:
        """Give all these names to a test that runs as the main program."""
        exec(imports, self)
        self.copy_to(main)
        for name in self._borrowed:
            if name in vars(sys.modules[self._module]) or hasattr(builtins, name):
                main[name] = self[name]


def compiled(script: str) -> "CodeType":
    with open(path := require(script), "rb") as stream:
        return compile(stream.read(), path, "exec", dont_inherit=True)


def run_script(arguments: list[str], prelude: str, code: "CodeType | None") -> None:
    """Run `python SCRIPT ARGUMENTS`. `code` is the script, if the fork server compiled it."""
    main = vars(sys.modules["__main__"])
    sys.argv[:], main["__file__"] = arguments, os.path.join(_FOLDER, arguments[0])
    if "/" in arguments[0]:
        sys.path.insert(0, os.path.dirname(main["__file__"]))
    exec(compile(prelude, "<prelude>", "exec"), main)
    script = _Function(code or compiled(arguments[0]), main)
    _give_back_the_stack()
    script()


def call(
    names: TestNames,
    imports: str,
    statements: "list[tuple[str, str]]",
    values: "dict[str, Any]",
    begin: "Callable[[int], None]",
    file: str,
    keeps_arguments: bool,
    is_silent: bool,
) -> None:
    """Run a case's statements. Write its value, its arguments, its output and any change.

    That output is only the end of what a silenced call has printed, and only if it gives `None`.
    """
    room = values["MOST_CHARACTERS"] if keeps_arguments else _ROOM_TO_NOTICE_A_CHANGE
    arguments, before, value = [], [], None

    def watch(argument: object) -> object:
        arguments.append(argument)
        before.append(values["encode"](argument, room))
        return argument

    if imports:
        exec(imports, names)
    names["_watch"] = watch
    _give_back_the_stack()
    for number, (source, mode) in enumerate(statements):
        begin(number)
        if is_silent:
            _flush()
        value = _Function(compile(source, "<string>", mode), names)()
    description = values["describe"](value)
    after = [values["encode"](argument, room) for argument in arguments]
    kept = values["describe_arguments"](arguments, before, after) if keeps_arguments else ""
    changes = [new for old, new in zip(before, after) if old != new and values["OBJECT"] not in old]
    printed = _still_buffered(_FOLDER + file) if is_silent and value is None else ""
    fields = description, kept, printed, "changed" if changes else ""
    with open(_FOLDER + file, "wb") as stream:
        stream.write("\0".join(fields).encode("utf-8", "backslashreplace"))


def _flush() -> None:
    """Empty the output's buffer, and let it fill again even under `PYTHONUNBUFFERED`."""
    try:  # noqa: SIM105
        _STDOUT.reconfigure(write_through=False)
    except (OSError, ValueError):
        pass  # the submission has closed it


def _still_buffered(path: str) -> str:
    """Catch in a file the silenced output that has not yet been dropped, and return its end."""
    try:
        with open(path, "w+b", buffering=0) as stream:
            os.dup2(stream.fileno(), 1)
            _flush()
            silence()
            stream.seek(max(stream.tell() - _ROOM_FOR_AN_ANSWER, 0))
            printed = stream.readall().decode("utf-8", "replace")
    except OSError:  # as when the submission has closed descriptor 1
        return ""
    return printed.replace("\0", "\ufffd").replace(os.linesep, "\n")


def run_suite(file: str, harness: "dict[str, Any]", notes: int) -> None:
    """Run a file of a course's tests. `file` has the job, with the modules of `suites/` in it."""
    import marshal

    with open(file) as stream:
        job = marshal.loads(bytes.fromhex(stream.read()))
    os.remove(file)
    own_folder = sys.path.pop(0)  # none of the submission's files may pose as a runner
    modules = {"_suites": type(sys)("_suites")}
    for name, code in job["drivers"]:
        sys.modules.update(modules)
        module = modules[f"_suites.{name}"] = type(sys)(f"_suites.{name}")
        vars(module).update(__package__="_suites", __builtins__=dict(vars(builtins)))
        exec(code, vars(module))
    for name in modules:
        sys.modules.pop(name, None)
    for library in job["comparing"] + job["plugins"]:
        try:  # noqa: SIM105
            __import__(library)
        except ImportError:
            pass  # code that needs it will fail later
    sys.path.insert(0, own_folder)
    recorder = modules["_suites.recorder"].Recorder(job, harness, notes)
    try:
        module.run(recorder)
    except BaseException as error:
        recorder.abort(error)
    recorder.finish()


def _give_back_the_stack() -> None:
    """Let what the caller runs next recurse as deep as a main program can."""
    frame: Any = sys._getframe(1)
    while frame:
        sys.setrecursionlimit(sys.getrecursionlimit() + 1)
        frame = frame.f_back
