"""How every command ends on an error."""

import errno
from typing import Any

import click

from mazemark_common.errors import error_line
from mazemark_common.streams import is_a_closed_pipe, prepare_streams

from .._errors import REFUSALS


class Group(click.Group):
    """Turns the errors that a user can mend into one line and exit status 1."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        kwargs["context_settings"] = {"help_option_names": ["-h", "--help"]}
        super().__init__(*args, **kwargs)

    def invoke(self, ctx: click.Context) -> Any:
        prepare_streams(needs_output=True)
        try:
            return super().invoke(ctx)
        except REFUSALS as error:
            if is_a_closed_pipe(error):
                raise BrokenPipeError(errno.EPIPE, "") from error  # click ends quietly on it
            name = getattr(error, "filename", None)
            raise click.ClickException(error_line(name, error)) from error
