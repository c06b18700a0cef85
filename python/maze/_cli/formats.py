"""What the commands that read or write several formats share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar, get_args

import click

from mazemark_common.errors import error_line

from .._errors import MazeError
from .._types import Format

Command = TypeVar("Command", bound=Callable[..., None])

_FORMATS = click.Choice(get_args(Format))


def from_option(default: Format) -> Callable[[Command], Command]:
    text = "The input's format, unless its name ends in .png or .map."
    return click.option(
        "--from", "source", type=_FORMATS, default=default, show_default=True, help=text
    )


def to_option(text: str = "The output's format.") -> Callable[[Command], Command]:
    return click.option(
        "--to", "target", type=_FORMATS, default="layers", show_default=True, help=text
    )


@contextmanager
def naming(file: str) -> Iterator[None]:
    """Puts the file's name before an error about its content."""
    try:
        yield
    except MazeError as error:
        raise click.ClickException(error_line(file, error)) from error
