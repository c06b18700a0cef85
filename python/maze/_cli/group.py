"""How every command ends on an error."""

from typing import Any

import click

from mazemark_common.errors import error_line
from mazemark_common.streams import prepare_streams, raise_if_pipe_closed

from .._errors import REFUSALS


class Group(click.Group):
    """A command group that reports a user's error as one line, with exit status 1."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        kwargs["context_settings"] = {"help_option_names": ["-h", "--help"]}
        super().__init__(*args, **kwargs)

    def invoke(self, ctx: click.Context) -> Any:
        prepare_streams(needs_output=True)
        try:
            return super().invoke(ctx)
        except REFUSALS as error:
            raise_if_pipe_closed(error)
            name = getattr(error, "filename", None)
            raise click.ClickException(error_line(name, error)) from error
