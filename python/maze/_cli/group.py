"""How every command ends on an error."""

import sys
from io import TextIOWrapper
from typing import Any

import click

from mazemark_common.text import for_terminal

from .._errors import REFUSALS, MazeError


def describe(error: BaseException) -> tuple[str, str]:
    """What went wrong, and the detail if there is one."""
    if isinstance(error, MazeError):
        return str(error), error.reason
    if isinstance(error, OSError) and error.strerror:
        return error.strerror, ""
    if isinstance(error, MemoryError):
        return "Out of memory", ""
    return str(error), ""


def error_line(name: object, error: BaseException) -> str:
    what, reason = describe(error)
    line = f"{what} ({reason})" if reason else what
    return for_terminal(f"{name}: {line}" if name else line)


class Group(click.Group):
    """Turns the errors that a user can mend into one line and exit status 1."""

    errors: tuple[type[Exception], ...] = REFUSALS

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        kwargs["context_settings"] = {"help_option_names": ["-h", "--help"]}
        super().__init__(*args, **kwargs)

    def invoke(self, ctx: click.Context) -> Any:
        if isinstance(sys.stdout, TextIOWrapper):  # a name that it cannot encode must stop nothing
            sys.stdout.reconfigure(errors="backslashreplace")
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly on it
        except self.errors as error:
            name = getattr(error, "filename", None)
            raise click.ClickException(error_line(name, error)) from error
