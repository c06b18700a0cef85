"""The command `maze analyse`."""

import csv
import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator

import click

from mazemark_common.errors import describe, error_line
from mazemark_common.text import for_spreadsheet, for_terminal

from .._bulk import Result
from .._report import Counts, report
from .batch import expand_folders, results
from .formats import input_options
from .sources import Hints

_FIELDS = ("path", *Counts._fields, "error", "reason")
_MANY_FILES = 200


@click.command()
@click.argument("paths", nargs=-1, required=True, type=click.Path(allow_dash=True, readable=False))
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "jsonl", "csv"]),
    default="text",
    help="The format of the report: sentences, a line of JSON for each maze, or a CSV table."
    "  [default: text]",
)
@input_options
@click.option(
    "--tex-dir", metavar="DIR", help="Also write a TikZ drawing of each maze into this folder."
)
@click.option(
    "--jobs",
    type=click.IntRange(1),
    help="The maximum number of threads.  [default: one for each core]",
)
@click.option(
    "--any-size",
    is_flag=True,
    help="Accept a maze of digits that is larger than the usual limit of 31×41 points.",
)
def analyse(
    paths: tuple[str, ...],
    form: str,
    hints: Hints,
    tex_dir: str | None,
    jobs: int | None,
    any_size: bool,
) -> None:
    """Count the gates, walls, areas, cul-de-sacs and paths of mazes.

    Each of PATHS is a file, a folder, or - for standard input. A folder stands for all the .txt
    files in it and in its subfolders. The exit status is 1 if any file cannot be read as a maze.

    \b
    Examples:
      maze analyse maze_1.txt
      maze analyse mazes/ --format jsonl --tex-dir drawings/
      maze create 10 10 | maze analyse -
    """
    names = list(expand_folders(paths))
    found = results(names, hints, tex_dir=tex_dir, jobs=jobs, any_size=any_size)
    if sys.stderr.isatty() and len(names) >= (2 if any_size else _MANY_FILES):
        found = _with_progress(found, len(names))
    write = _writer(form, headed=len(paths) > 1 or os.path.isdir(paths[0]))
    refused = False
    for result in found:
        write(result)
        refused |= result.error is not None
    sys.stdout.flush()  # here, where a closed pipe ends the command quietly
    sys.exit(refused)


def _writer(form: str, *, headed: bool) -> Callable[[Result], object]:
    if form == "text":
        return lambda result: _write_text(result, headed)
    if form == "jsonl":
        return lambda result: print(json.dumps(dict(zip(_FIELDS, _row(result), strict=True))))
    rows = csv.writer(sys.stdout, lineterminator="\n")
    rows.writerow(_FIELDS)
    return lambda result: rows.writerow(
        [for_spreadsheet(field) if isinstance(field, str) else field for field in _row(result)]
    )


def _write_text(result: Result, headed: bool) -> None:
    if result.error is not None:
        sys.stdout.flush()
        print(error_line(result.path, result.error), file=sys.stderr)
    elif result.counts is not None:
        heading = f"==> {for_terminal(str(result.path))} <==\n" if headed else ""
        sys.stdout.write(heading + report(result.counts))


def _row(result: Result) -> tuple[str | int | None, ...]:
    what, reason = describe(result.error) if result.error else (None, None)
    return str(result.path), *(result.counts or [None] * len(Counts._fields)), what, reason or None


def _with_progress(found: Iterable[Result], total: int) -> Iterator[Result]:
    # Click's bar shares the screen with rows at no cost: a row simply overwrites it.
    with click.progressbar(
        found, total, file=sys.stderr, show_pos=True, update_min_steps=max(1, total // 200)
    ) as bar:
        for result in bar:
            if sys.stdout.isatty() or result.error:
                sys.stderr.write("\r\x1b[K")
            yield result
