"""Describe an error in one line, for a user who can fix it."""

from .text import for_terminal


def describe(error: BaseException) -> tuple[str, str]:
    """Return an error's message, and its `reason` attribute or "" if it has none."""
    if isinstance(error, OSError) and error.strerror:
        return error.strerror, ""
    if isinstance(error, MemoryError):
        return "Out of memory", ""
    return str(error), vars(error).get("reason", "")


def error_line(name: object, error: BaseException) -> str:
    what, reason = describe(error)
    line = f"{what} ({reason})" if reason else what
    return for_terminal(f"{name}: {line}" if name else line)
