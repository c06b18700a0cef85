"""`maze create`, `solve`, `pretty` and `convert`. Each loads NumPy only when it runs."""

from __future__ import annotations

import re
import sys
from typing import TYPE_CHECKING, get_args

import click

from mazemark_common.files import write_file

from .._types import Algorithm, Format, Style
from .formats import input_options, naming, to_option
from .sources import STANDARD_STREAM, Hints, on_grid

if TYPE_CHECKING:
    from ..layers import Grid

_FILE = click.Path(allow_dash=True)


def _square(text: str) -> tuple[int, int]:
    if not (numbers := re.fullmatch(r"\s*(\d+)\s*,\s*(\d+)\s*", text)):
        raise ValueError(f"{text!r} is not a row and a column, such as 1,5")
    return int(numbers[1]), int(numbers[2])


def _print(grid: Grid, target: Format, scale: int = 1) -> None:
    from ..layers._saving import encode

    if target == "png" and sys.stdout.isatty():
        raise click.UsageError("a terminal cannot show a PNG; send it to a file with > maze.png")
    click.echo(encode(grid, target, scale), nl=False)


@click.command()
@click.argument("rows", type=int)
@click.argument("cols", type=int)
@click.option(
    "--algorithm",
    type=click.Choice(get_args(Algorithm)),
    default="backtracker",
    show_default=True,
    help="The algorithm that generates the maze.",
)
@click.option(
    "--braid",
    type=click.FloatRange(0, 1),
    default=0,
    metavar="P",
    help="The probability that each dead end is opened up to make a loop.  [default: 0]",
)
@click.option(
    "--seed",
    type=int,
    help="The random seed. The same seed gives the same maze on every computer.  [default: random]",
)
@to_option()
def create(
    rows: int, cols: int, algorithm: Algorithm, braid: float, seed: int | None, target: Format
) -> None:
    """Create a random maze, with an entrance and an exit.

    The maze has ROWS by COLS cells, and is printed to standard output.

    \b
    Examples:
      maze create 10 10 | maze solve | maze pretty
      maze create 30 20 --algorithm wilson --braid 0.3 --seed 7 --to digits > maze.txt
    """
    from .. import layers

    _print(layers.create(rows, cols, algorithm, braid=braid, seed=seed), target)


@click.command()
@click.argument("file", type=_FILE, default=STANDARD_STREAM)
@click.option(
    "--start",
    type=_square,
    metavar="R,C",
    help="The row and column to start from.  [default: the square marked S, or else the first"
    " goal]",
)
@click.option(
    "--goal",
    type=_square,
    metavar="R,C",
    help="The row and column to reach.  [default: the nearest goal other than the start]",
)
@input_options
@to_option()
def solve(
    file: str,
    start: tuple[int, int] | None,
    goal: tuple[int, int] | None,
    hints: Hints,
    target: Format,
) -> None:
    """Find a shortest path through a maze.

    The maze is read from FILE, or from standard input. It is printed with the path marked, and also
    the squares that the search visited. Rows and columns count from 0,0 at the top left.

    \b
    Examples:
      maze solve maze.png --cells --to png > solved.png
      maze solve arena.map --start 1,1 --goal 39,7 | maze pretty
    """
    from .. import layers

    def print_solved(grid: Grid) -> None:
        try:
            grid = layers.solve(grid, start, goal)
        except IndexError as error:
            raise click.ClickException(str(error)) from error
        _print(grid, target)

    with naming(file):
        # If the file were read another way, --start and --goal would mean different squares.
        on_grid(print_solved, file, hints, may_retry=start is None and goal is None)


@click.command()
@click.argument("file", type=_FILE, default=STANDARD_STREAM)
@click.option(
    "--style",
    type=click.Choice(get_args(Style)),
    default="utf8",
    show_default=True,
    help="The characters to draw with.",
)
@input_options
def pretty(file: str, style: Style, hints: Hints) -> None:
    """Print a maze as text that is easy to read.

    The maze is read from FILE, or from standard input. The output shows its walls and goals, and
    any path and visited squares that `maze solve` has marked.

    \b
    Examples:
      maze create 10 10 | maze solve | maze pretty
      maze pretty maze_1.txt --style wide-ascii
    """
    with naming(file):
        text = on_grid(lambda grid: grid.pretty(style=style), file, hints)
    click.echo(text.encode(), nl=False)


@click.command()
@click.argument("file", metavar="IN", type=_FILE)
@click.argument("output", metavar="OUT", type=click.Path(allow_dash=True, readable=False))
@input_options
@to_option(
    "The format of the output. It is ignored if OUT ends in .png or .map."
    "  [default: chosen by the extension of OUT, or else layers]",
    default=None,
)
@click.option(
    "--scale",
    type=click.IntRange(1),
    default=1,
    help="The width of each square in pixels, when the output is a picture.  [default: 1]",
)
def convert(file: str, output: str, hints: Hints, target: Format | None, scale: int) -> None:
    """Convert a maze to another file format.

    The maze is read from IN and written to OUT. Give - for standard input or standard output.

    \b
    Examples:
      maze convert maze.png maze.txt --to digits
      maze solve maze.jpg | maze convert - solved.png --scale 8
    """
    from ..layers._saving import encode_for

    def write(grid: Grid) -> None:
        if output == STANDARD_STREAM:
            _print(grid, target or "layers", scale)
        else:
            write_file(output, encode_for(output, grid, target, scale), file)

    with naming(file):
        on_grid(write, file, hints)
