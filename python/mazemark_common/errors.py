"""An error that a user can mend, in one line."""

from .text import for_terminal


def describe(error: BaseException) -> tuple[str, str]:
    """What went wrong, and the detail if the error has one as its `reason`."""
    if isinstance(error, OSError) and error.strerror:
        return error.strerror, ""
    if isinstance(error, MemoryError):
        return "Out of memory", ""
    return str(error), vars(error).get("reason", "")


def error_line(name: object, error: BaseException) -> str:
    what, reason = describe(error)
    line = f"{what} ({reason})" if reason else what
    return for_terminal(f"{name}: {line}" if name else line)
