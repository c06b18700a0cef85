"""What the commands that read or write several formats share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import TypeVar, get_args

import click

from mazemark_common.errors import error_line

from .._errors import MazeError
from .._types import Format
from .sources import Hints

Command = TypeVar("Command", bound=Callable[..., None])

_FORMATS = click.Choice(get_args(Format))


def input_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the options that say how to read a file. The command gets them as `hints`."""

    @click.option(
        "--from",
        "source",
        type=_FORMATS,
        help="The input's format, unless its name ends in .png or .map.  [default: by content]",
    )
    @click.option(
        "--wall", metavar="SIGNS|COLOUR", help="What a wall is, in characters or in a picture."
    )
    @click.option(
        "--cells/--pixels",
        default=None,
        help="Whether to reduce a picture to its cells.  [default: pixels for a PNG, if they do]",
    )
    @wraps(command)
    def with_hints(
        source: Format | None, wall: str | None, cells: bool | None, **others: object
    ) -> None:
        command(hints=Hints(source, wall, cells), **others)

    return with_hints


def to_option(
    text: str = "The output's format.", default: Format | None = "layers"
) -> Callable[[Command], Command]:
    return click.option(
        "--to", "target", type=_FORMATS, default=default, show_default=True, help=text
    )


@contextmanager
def naming(file: str) -> Iterator[None]:
    """Puts the file's name before an error about its content."""
    try:
        yield
    except MazeError as error:
        raise click.ClickException(error_line(file, error)) from error
