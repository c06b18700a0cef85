"""Runs inside a test's process, and notes how the test went.

This file is passed as source, never imported there. It imports only what every Python process has
already loaded.
"""

import _signal  # type: ignore[import-not-found]
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec

    from .crashes import scene

_reserve = [bytes(2 << 20)]  # freed to note a `MemoryError`; it is never touched
_MOST_FRAMES = 12
_MOST_CAUSES = 8
_FOLDER = os.getcwd() + os.sep
_APPEND = os.O_WRONLY | os.O_APPEND | getattr(os, "O_BINARY", 0)
_WITHOUT_WAITING = getattr(os, "O_NONBLOCK", 0)
_EPERM = 1
_AF_UNIX = 1  # a pair of these is allowed, for `asyncio`
_REFUSED_EVENTS = "subprocess.Popen", "socket.getaddrinfo", "socket.__new__"
_REFUSED_IN_OS = "system", "fork", "forkpty", "posix_spawn", "chmod", "utime", "symlink", "link"


def start() -> int:
    """Opens the notes. Until they say so, whatever goes wrong is the grader's fault."""
    notes = os.open("../streams/outcome", _APPEND)
    # Python writes here the number of each signal that it handles, so a bare `except:` hides none.
    _signal.set_wakeup_fd(os.open("../streams/signals", _APPEND | _WITHOUT_WAITING))
    os.write(notes, b"started\xff")
    return notes


def note(notes: int, *fields: object) -> None:
    """Fields are parted by NUL. A note ends with a byte that UTF-8 never has."""
    text = "\0".join(str(field)[:2000].replace("\0", "\ufffd") for field in fields)
    os.write(notes, text.encode("utf-8", "backslashreplace") + b"\xff")


def audit(notes: int) -> None:
    """Notes a refused subprocess or socket, even if no exception comes of it."""
    unseen = set(_REFUSED_EVENTS)

    def hook(event: str, arguments: tuple[object, ...]) -> None:
        if event in unseen and not (event == "socket.__new__" and arguments[1] == _AF_UNIX):
            unseen.remove(event)
            note(notes, "error", _EPERM, event)

    sys.addaudithook(hook)


def wrap_os(notes: int) -> None:
    """Does the same for the functions of `os`, at no cost to other calls."""
    unseen = set(_REFUSED_IN_OS)

    def wrap(name: str) -> None:
        function = getattr(os, name)

        def noted(*arguments: object, **options: object) -> object:
            if name in unseen:
                unseen.remove(name)
                note(notes, "error", _EPERM, name)
            return function(*arguments, **options)

        setattr(os, name, noted)

    for name in _REFUSED_IN_OS:
        wrap(name)
    chmod = os.chmod

    def chmod_if_needed(path: str, mode: int, **options: bool) -> None:
        """`shutil.copy` sets the mode that the copy has already."""
        if os.stat(path, **options).st_mode & 0o7777 != mode:
            chmod(path, mode, **options)

    os.chmod = chmod_if_needed  # type: ignore[assignment]


def note_failed_imports(notes: int) -> None:
    """Those of the submission's own code, which may catch the error and fail later."""

    class Last:
        @staticmethod
        def find_spec(name: str, path: object = None, target: object = None) -> None:
            frame = sys._getframe(1)
            while frame.f_back and frame.f_code.co_filename.startswith("<frozen"):
                frame = frame.f_back
            if frame.f_code.co_filename.startswith(_FOLDER):
                note(notes, "error", "import", name)

    sys.meta_path.append(Last)


def hide(packages: tuple[str, ...]) -> None:
    """Let these packages be imported only from the test's own folder, as the sandbox does."""

    class First:
        @staticmethod
        def find_spec(name: str, path: object = None, target: object = None) -> "ModuleSpec | None":
            if name not in packages:
                return None
            from importlib.machinery import PathFinder

            own = [p for p in sys.path if (os.path.abspath(p) + os.sep).startswith(_FOLDER)]
            if spec := PathFinder.find_spec(name, own):
                return spec
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)

    sys.meta_path.insert(0, First)


def allow_cells(notes: int, name: str, shows_source: bool) -> None:
    """Add a built-in `name` for the block round a notebook's cell, which notes what it raises."""

    class Cell:
        def __init__(self, nbgrader_id: str) -> None:
            self._is_in_a_script = sys._getframe(1).f_globals.get("__name__") == "__main__"
            if shows_source:
                _show_without_blocks(sys._getframe(1).f_code.co_filename)

        def __enter__(self) -> None:
            pass

        def __exit__(self, kind: object, error: "BaseException | None", traceback: object) -> bool:
            if error is None or (isinstance(error, SystemExit) and self._is_in_a_script):
                return False
            note_error(notes, "cell", error, "", has_imported=False)
            return True

    def display(*things: object, **options: object) -> None:
        """Jupyter has this built in."""

    class Shell:
        """Its magics do nothing."""

        def __getattr__(self, method: str) -> object:
            return display

    vars(sys.modules["builtins"]).update({name: Cell, "display": display, "get_ipython": Shell})


def _show_without_blocks(path: str) -> None:
    """Let `inspect.getsource` give a notebook's code as it was written."""
    import linecache

    with open(path, encoding="utf-8") as file:
        text = file.read().replace("\n\t", "\n").replace("\nwith _notebook_cell(", "\n# ")
    linecache.cache[path] = len(text), None, text.splitlines(keepends=True), path


def note_statement(notes: int, number: int) -> None:
    if number:
        note(notes, "statement", number)


def note_read(notes: int, output_size: int, prompt: str) -> None:
    note(notes, "read", output_size, prompt)


def note_end(notes: int) -> None:
    """Note that the code has ended. A zygote's fork that shuts down in full always exits with 1."""
    note(notes, "end")


def note_exception(notes: int, module: str, has_imported: bool) -> None:
    _reserve.clear()
    error = sys.exc_info()[1]
    assert error is not None
    if isinstance(error, SystemExit):
        note(notes, "exit", int(error.code or 0) if _has_a_status(error) else 1)
    note_error(notes, "raised", error, module, has_imported=has_imported)


def _has_a_status(error: SystemExit) -> bool:
    return error.code is None or isinstance(error.code, int)


def note_error(
    notes: int, kind: str, error: BaseException, module: str, *, has_imported: bool
) -> None:
    frames, traceback = [], error.__traceback__
    while traceback:
        code = traceback.tb_frame.f_code
        if code.co_filename.startswith(_FOLDER):
            frames.append((code.co_filename, traceback.tb_lineno or 0, code.co_name))
        traceback = traceback.tb_next
    if isinstance(error, SyntaxError) and (error.filename or "").startswith(_FOLDER):
        frames.append((error.filename or "", error.lineno or 0, "<module>"))
    try:
        message = str(error)
    except Exception:
        message = "<exception str() failed>"
    if isinstance(error, SystemExit) and _has_a_status(error):
        message = "" if error.code is None else str(int(error.code))

    ancestors = type(error).__mro__[:-1]
    classes = [f"{ancestor.__module__}.{ancestor.__name__}" for ancestor in ancestors]
    for name, value in list(getattr(sys.modules.get(module), "__dict__", {}).items()):
        if isinstance(value, type) and any(value is ancestor for ancestor in ancestors):
            classes.append(name)

    fields: list[object] = [type(error).__name__, " ".join(classes), message, not has_imported]
    for file, line, function in frames[-_MOST_FRAMES:]:
        fields += file.removeprefix(_FOLDER).replace(os.sep, "/"), line, function
    note(notes, kind, *fields)
    try:
        if kind == "raised" and (found := scene(error, _FOLDER)):
            note(notes, "scene", *found)
    except Exception:
        pass  # it is only an aid
    # Submissions often catch everything, and raise an error of their own in its place.
    cause: BaseException | None = error
    for _ in range(_MOST_CAUSES):
        if cause is not None:
            _note_if_denied(notes, cause)
            cause = cause.__cause__ or cause.__context__


def _note_if_denied(notes: int, error: BaseException) -> None:
    if isinstance(error, ModuleNotFoundError) and error.name:
        note(notes, "error", "import", error.name)
    elif isinstance(error, MemoryError):
        note(notes, "error", "memory", "")
    elif isinstance(error, OSError):
        note(notes, "error", error.errno, _code_at(error))
    elif type(error) is RuntimeError and error.args == ("can't start new thread",):
        note(notes, "error", "thread", "")
    elif type(error) is ValueError and error.args == ("not allowed to raise maximum limit",):
        note(notes, "error", _EPERM, "setrlimit")


def _code_at(error: BaseException) -> str:
    """The line that raised `error`, then its module's name and the names that its function uses."""
    if not (traceback := error.__traceback__):
        return ""
    # A wrapper of this file's stands for the call that it wraps.
    while traceback.tb_next and traceback.tb_next.tb_frame.f_globals is not globals():
        traceback = traceback.tb_next
    frame = traceback.tb_frame
    try:
        with open(frame.f_code.co_filename, errors="replace") as file:
            line = file.readlines()[traceback.tb_lineno - 1]
    except Exception:
        line = ""
    return f"{line} {frame.f_globals.get('__name__')} {frame.f_code.co_names}"
