"""The command `maze draw`."""

import os

import click

from mazemark_common.files import write_file

from .._drawing.files import EXTENSIONS, save_drawing
from .._drawing.terminal import terminal
from .._maze import Maze
from .._report import Counts
from .formats import input_options, naming
from .sources import Hints, load_maze

_COUNTS = {field.replace("_", "-"): field for field in Counts._fields}


@click.command()
@click.argument("file", type=click.Path(allow_dash=True))
@click.option(
    "-o",
    "--output",
    metavar="OUT",
    help="Write the drawing to this file. Its extension chooses the format:"
    f" {', '.join(EXTENSIONS)}.",
)
@click.option(
    "--show",
    type=click.Choice(list(_COUNTS)),
    help="Explain one of the counts of `maze analyse`, by numbering what it counts and stating"
    " its rule. With -o, the file must be .svg or .png.",
)
@input_options
@click.option(
    "--any-size",
    is_flag=True,
    help="Accept a maze of digits that is larger than the usual limit of 31×41 points.",
)
def draw(file: str, output: str | None, show: str | None, hints: Hints, any_size: bool) -> None:
    """Draw a maze in the terminal, or save the drawing as a file.

    FILE is the maze, or - for standard input. Walls are blue, pillars green, cul-de-sacs red and
    paths yellow. Writing a .pdf file needs pdflatex.

    \b
    Examples:
      maze draw maze_1.txt
      maze draw maze_1.txt -o maze_1.svg
      maze draw maze_1.txt --show areas
    """
    with naming(file):
        maze = load_maze(file, hints, any_size=any_size)
    if show is not None:
        _explain(maze, _COUNTS[show], output, source=file)
    elif output is None:
        _print(terminal(maze._analysis))
    else:
        save_drawing(maze._analysis, output, source=file)


def _explain(maze: Maze, count: str, output: str | None, *, source: str) -> None:
    from .._drawing.counts import figure, png, svg, terminal  # here, since Pillow is slow to load

    picture = figure.figure_of(maze, count)
    if output is None:
        _print(terminal.terminal(picture, captioned=True))
    elif output.lower().endswith(".svg"):
        write_file(output, svg.svg(picture, captioned=True).encode(), source)
    elif output.lower().endswith(".png"):
        write_file(output, png.png(picture), source)
    else:
        raise ValueError(f"{output}: with --show, the name must end in .svg or .png")


def _print(picture: str) -> None:
    click.echo(picture, nl=False, color=False if os.getenv("NO_COLOR") else None)
