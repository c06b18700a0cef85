"""The one place that chooses between the Rust core and its pure-Python twin."""

import os
import sys

TYPE_CHECKING = False  # importing `typing` would double the start-up time

__all__ = ["backend", "core"]

_FOLDER = os.path.dirname(__file__)
_NOTICE = """\
Note: maze is running in pure Python, because {reason}.
The results are the same, but mazes take much longer. For the fast version, install the wheel for
your system. Or install Rust and a C compiler, then install from the source with
`pip install --force-reinstall --no-cache-dir`. This note is shown only once.
"""


def _explain_fallback(error: ImportError) -> None:
    """Warn if the installation is damaged. If it was built without the core, say so once."""
    is_missing = isinstance(error, ModuleNotFoundError)
    if is_missing and (reason := _reason_for_pure_build()):
        _tell_once(_NOTICE.format(reason=reason))
        return
    import warnings

    problem = "is missing" if is_missing else "cannot be loaded"
    message = f"maze is running in slower pure Python, because its Rust core {problem} ({error})"
    warnings.warn(f"{message}. Install mazemark again to fix this.", RuntimeWarning, stacklevel=1)


def _reason_for_pure_build() -> str | None:
    """Return the clause that the build backend wrote, if it left out the core."""
    try:
        with open(os.path.join(_FOLDER, "why_no_core.txt"), encoding="utf-8") as file:
            return file.read()
    except OSError:
        return None


def _tell_once(notice: str) -> None:
    """Show the notice once for each user and installation, and never in captured output."""
    if not (os.isatty(2) and sys.stderr and sys.stderr.isatty()):
        return
    import zlib

    cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    folder = os.path.join(cache, "mazemark")
    stamp = os.path.join(folder, f"notice-{zlib.crc32(os.fsencode(_FOLDER + notice)):08x}")
    if os.path.exists(stamp):
        return
    try:
        os.makedirs(folder, exist_ok=True)
        open(stamp, "x").close()
    except OSError:
        pass  # with nowhere to keep a record, repeating the notice is better than hiding it
    sys.stderr.write(notice)


backend = os.environ.get("MAZE_BACKEND", "")
if backend not in ("", "native", "python"):
    raise ImportError(f"MAZE_BACKEND is {backend!r}, but must be 'native' or 'python'")

if TYPE_CHECKING:
    from . import _core as core
elif backend == "python":
    from . import _twin as core
else:
    try:
        import maze._core as core  # `from . import _core` would blame a circular import
    except ImportError as error:
        if backend == "native":
            raise
        from . import _twin as core

        _explain_fallback(error)
        backend = "python"
    else:
        backend = "native"
