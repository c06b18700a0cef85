"""The work of `maze analyse`: analysing many files, and drawing them if asked."""

import os
from collections.abc import Iterable, Iterator
from itertools import count, groupby

from .._bulk import Result, analyse_files
from .._drawing.tex import tex_path
from .._errors import REFUSALS, MazeError
from .._threads import in_order, threads_at_most
from .._types import format_of
from .sources import STANDARD_STREAM, Hints, load_maze


def expand_folders(names: Iterable[str]) -> Iterator[str]:
    """Yield each name, replacing a folder by the visible `.txt` files below it, sorted by name."""
    for name in names:
        if name == STANDARD_STREAM or not os.path.isdir(name):
            yield name
        elif files := list(_files_below(name)):
            yield from files
        else:
            raise ValueError(f"{name}: the folder holds no .txt file")


def _files_below(folder: str) -> Iterator[str]:
    try:
        entries = sorted(os.scandir(folder), key=lambda entry: entry.name)
    except OSError:
        yield folder  # reading it as a file gives it a row with the error
        return
    for entry in entries:
        if entry.name.startswith("."):
            continue
        if entry.is_dir(follow_symlinks=False):
            yield from _files_below(entry.path)
        elif entry.name.lower().endswith(".txt"):
            yield entry.path


def results(
    names: list[str],
    hints: Hints,
    *,
    tex_dir: str | None,
    jobs: int | None,
    any_size: bool,
) -> Iterator[Result]:
    """Yield one result for each name, in order. With `tex_dir`, also draw each maze there."""

    def analyse_one(task: tuple[str, str | None]) -> Result:
        name, drawing = task
        try:
            maze = load_maze(name, hints, any_size=any_size)
            if drawing:
                maze.display(drawing)
        except REFUSALS as error:
            return Result(name, None, error)
        return Result(name, maze.counts, None)

    def analyse_here(task: tuple[str, str | None], threads: int | None) -> Result:
        with threads_at_most(threads):
            return analyse_one(task)

    def analyse_each(tasks: Iterable[tuple[str, str | None]]) -> Iterator[Result]:
        # Python aborts if Ctrl-C ends it while another thread waits for standard input.
        for is_piped, group in groupby(tasks, lambda task: task[0] == STANDARD_STREAM):
            if is_piped:
                yield from (analyse_here(task, jobs) for task in group)
            else:
                yield from in_order(analyse_one, group, jobs)

    def may_be_digits(name: str) -> bool:
        """Return whether a file may be in the digits format, and can be read again if not."""
        is_a_file = name != STANDARD_STREAM and os.path.isfile(name)
        return (
            is_a_file and (format_of(name) or hints.format) in (None, "digits") and not hints.wall
        )

    if tex_dir is not None:
        os.makedirs(tex_dir, exist_ok=True)
        yield from analyse_each(zip(names, _drawings(names, tex_dir), strict=True))
        return
    for is_for_the_core, group in groupby(names, may_be_digits):
        if is_for_the_core:
            for result in analyse_files(group, jobs=jobs, any_size=any_size):
                is_refused = isinstance(result.error, MazeError)
                yield analyse_here((str(result.path), None), 1) if is_refused else result
        else:
            yield from analyse_each((name, None) for name in group)


def _drawings(names: list[str], folder: str) -> Iterator[str]:
    """Yield a path in `folder` for each name's drawing, numbered like `a-2.tex` if it is taken."""
    # An input's name counts as taken. Case is ignored, because some file systems ignore it.
    taken = {os.path.basename(name).casefold() for name in names if name.lower().endswith(".tex")}
    numbers: dict[str, Iterator[int]] = {}
    for name in names:
        drawing = tex_path("stdin" if name == STANDARD_STREAM else os.path.basename(name))
        stem = drawing.removesuffix(".tex")
        while drawing.casefold() in taken:
            drawing = f"{stem}-{next(numbers.setdefault(stem, count(2)))}.tex"
        taken.add(drawing.casefold())
        yield os.path.join(folder, drawing)
