"""The `tangram` command."""

import secrets
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

import click

from mazemark_common.errors import error_line
from mazemark_common.streams import prepare_streams, raise_if_pipe_closed

from ._errors import TangramError
from ._files import read_file, write_file
from ._pieces import Piece
from ._puzzle import NO_SOLUTION
from ._random import random_pieces
from ._read_drawing import read_outline
from ._read_puzzle import read_pieces
from ._solver import tilings
from ._svg import outline_svg, pieces_svg
from ._text import listing, outline_tex, pieces_tex, puzzle_tex

# For each extension, what turns pieces into such a file.
Formats = dict[str, Callable[[list[Piece]], str]]
_PUZZLE: Formats = {".tex": puzzle_tex, ".svg": pieces_svg}
_PIECES: Formats = {".tex": pieces_tex, ".svg": pieces_svg}
_OUTLINE: Formats = {".tex": outline_tex, ".svg": outline_svg}


def _check_extension(_: click.Context, __: click.Parameter, path: Path | None) -> Path | None:
    if path and path.suffix.lower() not in _PUZZLE:
        raise click.BadParameter("the name must end in .tex or .svg")
    return path


_source = click.argument("file", type=click.Path(exists=True, dir_okay=False, allow_dash=True))
_output = click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    callback=_check_extension,
    help="Write the result to this .tex or .svg file, instead of printing it.",
)


class _Group(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        prepare_streams(needs_output=True)
        with _blaming("standard output"):  # each command names its own files
            return super().invoke(ctx)


@click.group(cls=_Group, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="mazemark", prog_name="tangram")
def main() -> None:
    """Read, draw and solve tangram puzzles, exactly.

    A puzzle is a TangramTikz file. An outline is a TikZ drawing, such as `tangram outline` writes.
    A FILE of - is standard input.

    \b
    Examples:
      tangram show cat.tex
      tangram pieces cat.tex -o cat.svg
      tangram outline cat.tex -o outline.tex
      tangram solve outline.tex --all -o solved.svg
      tangram random --seed 7 | tangram outline - | tangram solve -
    """


@main.command()
@_source
@_output
def show(file: str, output: Path | None) -> None:
    """List the vertices of a puzzle's pieces.

    With -o, write the puzzle as a tidy TangramTikz file or as a picture.
    """
    with _blaming(file):
        figure = read_pieces(_read(file))
    if output:
        _emit(figure, _PUZZLE, output, file)
    else:
        _print(listing(figure) + "\n")


@main.command()
@_source
@_output
def pieces(file: str, output: Path | None) -> None:
    """Draw a puzzle's pieces on a grid."""
    with _blaming(file):
        _emit(read_pieces(_read(file)), _PIECES, output, file)


@main.command()
@_source
@_output
def outline(file: str, output: Path | None) -> None:
    """Draw a puzzle's outline on a grid."""
    with _blaming(file):
        _emit(read_pieces(_read(file)), _OUTLINE, output, file)


@main.command()
@_source
@click.option("--all", "every", is_flag=True, help="Find every solution, not only the first.")
@_output
def solve(file: str, every: bool, output: Path | None) -> None:
    """Fill an outline with the seven pieces, and list their vertices.

    With -o, write the solution as a TangramTikz file or as a picture. With --all too, the files
    are numbered: -o cat.svg writes cat-1.svg, cat-2.svg and so on.
    """
    with _blaming(file):
        found = list(islice(tilings(read_outline(_read(file))), None if every else 1))
        if not found:
            raise TangramError(NO_SOLUTION)
    if not output:
        _print("\n".join(listing(figure) + "\n" for figure in found))
    elif every:
        for number, figure in enumerate(found, 1):
            _emit(figure, _PUZZLE, output.with_stem(f"{output.stem}-{number}"), file)
    else:
        _emit(found[0], _PUZZLE, output, file)


@main.command()
@click.option(
    "--seed",
    type=click.IntRange(min=0),
    help="The random seed. The same seed gives the same puzzle.",
)
@_output
def random(seed: int | None, output: Path | None) -> None:
    """Make a random puzzle whose shape is connected and has no holes."""
    if seed is None:
        seed = secrets.randbelow(10**9)
        click.echo(f"Seed: {seed}", err=True)
    _emit(random_pieces(seed), _PUZZLE, output)


@contextmanager
def _blaming(file: str | Path) -> Iterator[None]:
    """Report an error about a file as one line that includes its name."""
    try:
        yield
    except (TangramError, OSError) as error:
        raise_if_pipe_closed(error)
        name = "standard input" if file == "-" else file
        raise click.ClickException(error_line(name, error)) from None


def _read(file: str) -> str:
    return read_file(sys.stdin.fileno() if file == "-" else file)


def _print(text: str) -> None:
    with _blaming("standard output"):
        click.echo(text.encode(), nl=False)  # as bytes, since not every locale has a √


def _emit(figure: list[Piece], formats: Formats, output: Path | None, source: str = "-") -> None:
    if not output:
        _print(formats[".tex"](figure))
        return
    text = formats[output.suffix.lower()](figure)
    with _blaming(output):
        try:
            write_file(output, text, source=None if source == "-" else source)
        except ValueError:
            raise TangramError("this is the input file; give -o another name") from None
