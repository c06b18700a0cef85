"""The options and error handling shared by the commands that read or write several formats."""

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
    """Add the options that say how to read a file. The command receives them as `hints`."""

    @click.option(
        "--from",
        "source",
        type=_FORMATS,
        help="The format of the input. It is ignored if the file's name ends in .png or .map."
        "  [default: detected from the content]",
    )
    @click.option(
        "--wall",
        metavar="SIGNS|COLOUR",
        help="The characters that are walls in a grid of characters, such as '#', or the colour of"
        " the walls in a picture, such as white.  [default: detected]",
    )
    @click.option(
        "--cells/--pixels",
        default=None,
        help="Reduce a picture to the grid of cells that it shows, or make each pixel one square."
        "  [default: pixels for a PNG if that works, and otherwise cells]",
    )
    @wraps(command)
    def with_hints(
        source: Format | None, wall: str | None, cells: bool | None, **others: object
    ) -> None:
        command(hints=Hints(source, wall, cells), **others)

    return with_hints


def to_option(
    text: str = "The format of the output.", default: Format | None = "layers"
) -> Callable[[Command], Command]:
    return click.option(
        "--to", "target", type=_FORMATS, default=default, show_default=True, help=text
    )


@contextmanager
def naming(file: str) -> Iterator[None]:
    """Put the file's name in front of any error about its content."""
    try:
        yield
    except MazeError as error:
        raise click.ClickException(error_line(file, error)) from error
