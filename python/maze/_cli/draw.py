"""`maze draw`."""

import os

import click

from .._drawing.files import EXTENSIONS, save_drawing
from .._drawing.terminal import terminal
from .._types import Format
from .formats import from_option, naming
from .sources import load_maze


@click.command()
@click.argument("file", type=click.Path(allow_dash=True))
@click.option("-o", "--output", metavar="OUT", help=f"Write a file: {', '.join(EXTENSIONS)}.")
@from_option("digits")
@click.option("--any-size", is_flag=True, help="Lift the limit of 31×41 points.")
def draw(file: str, output: str | None, source: Format, any_size: bool) -> None:
    """Draw a maze in the terminal, or into a file.

    Walls are blue, pillars green, cul-de-sacs red and paths yellow. Only .pdf needs pdflatex.

    \b
    Examples:
      maze draw maze_1.txt
      maze draw maze_1.txt -o maze_1.svg
    """
    with naming(file):
        analysis = load_maze(file, any_size=any_size, form=source)._analysis
    if output is None:
        click.echo(terminal(analysis), nl=False, color=False if os.getenv("NO_COLOR") else None)
    else:
        save_drawing(analysis, output, source=file)
