"""The function `mazemark.grade`."""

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
    """Mark a class's submissions, as the command `mazemark grade` does, and return the marks.

    The folder `out` stores the class, the options and the results, and gets a `marks.csv`. If it
    has been used before, new submissions are added to the class, and an option that you leave out
    keeps its earlier value. The arguments `encoding`, `rerun`, `jobs`, `executor` and the two
    callbacks apply to one run only.

    Args:
        submissions: A folder or a zip of submissions. It is required on the first run.
        out: The folder for the results. It is always required.
        scheme: The assignment: a file of tests, an assignment's folder or scheme file, a
            transcript, or one of "maze", "labyrinth" and "tangram". On a first run the default is
            "maze".
        module: The module that students hand in, if `scheme` is a file of tests or a transcript.
        layout: How the submissions are arranged, such as "plain", "moodle", "canvas" or
            "gradescope". By default the layout is detected from the file names.
        cases: A folder of test cases to use instead of the built-in ones.
        seed: The seed from which test cases are generated. By default a secret one is chosen and
            stored.
        timeout: The time limit for each test, in seconds of CPU time.
        void: One or more faulty test cases, for which everyone gets the marks.
        deadline: The deadline, as a `datetime` with a time zone or as a string such as "2026-04-28
            11:59 Australia/Sydney".
        roster: A CSV file that lists the class, from Moodle or Canvas or in a plain format.
        roster_zone: The time zone of the times in the roster. The default is the deadline's.
        adjustments: One or more CSV files of submission times, extensions, marks and comments, or
            files that were saved from a tutor's page.
        encoding: The text encoding of the CSV files. The default is UTF-8.
        clear: One or more things to forget before the other arguments are applied: an option's name
            as on the command line, a file of adjustments, or a submission.
        keep_stored: If true, use the stored scheme and test cases even though their files have
            changed.
        trust: If true, allow the code stored in a results folder that someone else made to run with
            your permissions, now and in later runs.
        rerun: The submissions whose tests are all run again, or `True` for every submission.
        hunt: If true, also search for small inputs on which each submission fails, to show in the
            feedback. This search never changes a mark.
        fresh: If true, start a new Python interpreter for each test.
        sandbox: If false, run the submissions outside the sandbox, with all your permissions. On a
            first run the default is to use the sandbox.
        jobs: The number of tests to run at once. The default is one for each core.
        executor: An executor to run the tests on, such as that of a Dask cluster.
        progress: A function that is called as `progress(done, total)` while the tests run.
        warn: A function that is called with the text of each warning.

    Returns:
        The exact mark of each student by submission name, or `None` for one who was not marked.

    Raises:
        GraderError: An argument or a file is invalid, or the grader cannot run on this machine. A
            problem in a student's code never raises this error.
        TypeError: `out` is not given.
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
    """Return a list of strings, given either one path or several."""
    if isinstance(given, str | os.PathLike):
        return [os.fspath(given)]
    return [os.fspath(each) for each in given]
