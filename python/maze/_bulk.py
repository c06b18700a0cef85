"""Analysis of many maze files in parallel."""

from __future__ import annotations

import os
from collections import namedtuple
from itertools import islice

from ._backend import core
from ._errors import REFUSALS, refuse
from ._input import ANY_SIZE_LIMITS, COURSE_LIMITS
from ._maze import Maze
from ._report import Counts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import NamedTuple

    from ._types import Fault, FilePath

    class Result(NamedTuple):
        """The outcome of analysing one file. Exactly one of `counts` and `error` is `None`."""

        path: FilePath
        """The path, as it was given."""
        counts: Counts | None
        """The six counts of the maze, or `None` if there was an error."""
        error: Exception | None
        """The error that `Maze(path)` would raise, or `None` if there was none."""

else:
    Result = namedtuple("Result", "path counts error")

_BATCH = 256
_BATCH_BYTES = 1 << 20


def analyse_files(
    paths: Iterable[FilePath], *, jobs: int | None = None, any_size: bool = False
) -> Iterator[Result]:
    """Analyse many maze files in parallel, and yield one result for each, in order.

    A result is a named tuple of `path`, `counts` and `error`. A bad file does not raise an
    exception: its `error` is the one that `Maze(path)` would raise, and its `counts` is `None`.
    Nothing is printed.

    Args:
        paths: The files to read. They are taken from the iterable only as they are needed.
        jobs: The largest number of threads to use. The default is one for each core.
        any_size: If true, accept mazes larger than the course's limit of 31×41 points.

    Raises:
        TypeError: `paths` is a single path.
        ValueError: `jobs` is less than 1.
        RuntimeError: The iterator was started before a `fork`, and is used in the child.
    """
    from ._threads import in_order

    if isinstance(paths, str | bytes | os.PathLike):
        raise TypeError("analyse_files takes an iterable of paths, not one path")
    limits = ANY_SIZE_LIMITS if any_size else COURSE_LIMITS

    def count(batch: list[FilePath]) -> list[Result]:
        try:
            counts, faults = core.count_files([os.fsdecode(path) for path in batch], limits)
        except UnicodeEncodeError:  # one impossible file name must not fail the whole batch
            counts, faults = [None] * len(batch), {}
        new = tuple.__new__  # twice as fast as calling a named tuple's class
        return [
            new(Result, (path, new(Counts, six), None))
            if (six := counts[index])
            else _failed(path, faults.get(index), any_size)
            for index, path in enumerate(batch)
        ]

    batches = _batches_by_size(paths) if any_size else _batches(iter(paths))
    return (result for results in in_order(count, batches, jobs) for result in results)


def _failed(path: FilePath, fault: Fault | None, any_size: bool) -> Result:
    try:
        if fault:
            refuse(fault)
        # The core could not read the file. Trying again here gives Python's own error.
        return Result(path, Maze(path, quiet=True, any_size=any_size).counts, None)
    except REFUSALS as error:
        return Result(path, None, error.with_traceback(None))


def _batches(paths: Iterator[FilePath]) -> Iterator[list[FilePath]]:
    """Yield batches that start small, so that even a short list is shared and starts quickly."""
    size = 1
    while batch := list(islice(paths, size)):
        yield batch
        size = min(size + 1, _BATCH)


def _batches_by_size(paths: Iterable[FilePath]) -> Iterator[list[FilePath]]:
    """Yield batches that end after a large file, so that large files go to different cores."""
    batch: list[FilePath] = []
    size = 0
    for path in paths:
        batch.append(path)
        size += os.path.getsize(path) if os.path.isfile(path) else 0
        if size >= _BATCH_BYTES or len(batch) == _BATCH:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
