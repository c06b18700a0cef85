"""`mazemark.grade`."""

import os
import warnings
from collections.abc import Callable, Collection, Iterable
from concurrent.futures import Executor
from datetime import datetime
from fractions import Fraction
from pathlib import Path

from ._grading.options import Options
from ._grading.run import run
from ._util.errors import GraderError
from ._util.times import parse_time

FilePath = str | os.PathLike[str]


def grade(
    submissions: FilePath | None = None,
    out: FilePath | None = None,
    *,
    scheme: FilePath | None = None,
    module: str | None = None,
    layout: str | None = None,
    cases: FilePath | None = None,
    seed: int | None = None,
    timeout: float | None = None,
    void: str | int | Iterable[str | int] = (),
    deadline: datetime | str | None = None,
    roster: FilePath | None = None,
    roster_zone: str | None = None,
    adjustments: FilePath | Iterable[FilePath] | None = None,
    encoding: str | None = None,
    clear: FilePath | Iterable[FilePath] = (),
    keep_stored: bool = False,
    trust: bool = False,
    rerun: bool | Collection[str] = False,
    hunt: bool | None = None,
    fresh: bool | None = None,
    sandbox: bool | None = None,
    jobs: int | None = None,
    executor: Executor | None = None,
    progress: Callable[[int, int], object] = lambda done, total: None,
    warn: Callable[[str], object] = warnings.warn,
) -> dict[str, Fraction | None]:
    """Marks into the folder `out`, as `mazemark grade` does. What is left out is as last time.

    Returns the mark of everyone in the class, which is `None` if they could not be marked.
    """
    if out is None:
        raise TypeError("grade() needs the folder `out`")
    options = Options(
        submissions=None if submissions is None else Path(submissions),
        layout=layout,
        scheme=scheme,
        module=module,
        cases=Path(cases) if cases else None,
        seed=seed,
        timeout=timeout,
        void=[str(void)] if isinstance(void, str | int) else list(map(str, void)),
        deadline=parse_deadline(deadline) if isinstance(deadline, str) else deadline,
        roster=Path(roster) if roster else None,
        adjustments=list(map(Path, _several(adjustments or ()))),
        roster_zone=roster_zone,
        hunt=hunt,
        fresh=fresh,
        confined=sandbox,
        clear=_several(clear),
        keep_stored=keep_stored,
        trust=trust,
        encoding=encoding,
        rerun=rerun if isinstance(rerun, bool) else _several(rerun),
    )
    done = run(Path(out), options, jobs=jobs, executor=executor, progress=progress, warn=warn)
    return {row.submission: row.mark for row in done.rows}


def parse_deadline(text: str) -> datetime:
    try:
        return parse_time(text)
    except ValueError as error:
        raise GraderError(f"the deadline: {error}") from None


def _several(given: FilePath | Iterable[FilePath]) -> list[str]:
    """One, or any number."""
    if isinstance(given, str | os.PathLike):
        return [os.fspath(given)]
    return [os.fspath(each) for each in given]
