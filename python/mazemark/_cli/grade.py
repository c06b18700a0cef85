"""The commands that mark a class and list the changes of its marks: `grade` and `history`."""

import shlex
from collections import Counter
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import click

from .._api import parse_deadline
from .._grading.enrolment import roll_of
from .._grading.opening import open_as_stored
from .._grading.options import CLEARABLE, Options
from .._grading.run import run
from .._grading.stamp import REPORT_INDEX
from .._grading.trust import Needs
from .._sandbox.cluster import dask_executor
from .._store.book import MARKS_FILE
from .._util.errors import GraderError
from . import options
from .display import progress_bar, say, show_changes, show_history, show_summary, warn

_EVERYONE = "\0"


@click.command()
@click.argument("submissions", type=options.EXISTING, required=False)
@click.option(
    "--out",
    metavar="DIR",
    required=True,
    type=options.PATH,
    help="The results folder. It is created if it does not exist.",
)
@options.layout
@options.scheme
@options.module
@click.option(
    "--cases",
    metavar="DIR",
    type=options.FOLDER,
    help="Use the test cases in this folder instead of the assignment's own.",
)
@click.option(
    "--seed",
    type=int,
    help="The random seed for a built-in assignment's test cases.  [default: a secret seed,"
    " kept for later runs]",
)
@click.option(
    "--timeout",
    metavar="S",
    type=options.SECONDS,
    help="The time limit for each test, in seconds of CPU time.  [default: the assignment's limit]",
)
@click.option(
    "--void",
    metavar="CASE",
    multiple=True,
    help="Give everyone the marks for a faulty test. Give the name of a test case, CASE:GROUP"
    " or the test's number. Can be repeated.",
)
@click.option(
    "--deadline",
    metavar="TIME",
    help="When the work was due, with a time zone, such as '2026-04-28 11:59 Australia/Sydney'.",
)
@click.option(
    "--roster",
    metavar="CSV",
    type=options.FILE,
    help="The class list: a Moodle grading worksheet, a Canvas gradebook export or your own"
    " CSV file.",
)
@click.option(
    "--roster-zone",
    metavar="ZONE",
    help="The time zone of the times in the roster, such as Europe/London.  [default: the"
    " deadline's zone]",
)
@click.option(
    "--adjustments",
    metavar="FILE",
    type=options.FILE,
    multiple=True,
    help="A CSV file of submission times, extensions, marks and comments, or a file saved from"
    " a page of `mazemark tutor`. Can be repeated. Giving a file again replaces its earlier"
    " version.",
)
@options.encoding
@click.option(
    "--hunt/--no-hunt",
    default=None,
    help="Also search for small inputs that each submission gets wrong, to show in its"
    " feedback. This never changes a mark.",
)
@click.option(
    "--fresh/--no-fresh",
    default=None,
    help="Start a new Python interpreter for each test, which is slower, instead of forking a"
    " running one.",
)
@click.option(
    "--sandbox/--no-sandbox",
    "confined",
    default=None,
    help="Run submissions in the sandbox. Without it, they can read and change anything that"
    " you can.  [default: sandbox]",
)
@click.option(
    "--clear",
    metavar="NAME",
    multiple=True,
    help="Forget something from an earlier run: a file of adjustments, a submission, or one of"
    f" {', '.join(CLEARABLE)}. Can be repeated.",
)
@click.option(
    "--keep-stored",
    is_flag=True,
    help="Mark with the stored copy of the assignment and its test cases, even though their"
    " files have changed.",
)
@options.trust
@click.option(
    "--rerun",
    metavar="[SUBMISSION]",
    multiple=True,
    is_flag=False,
    flag_value=_EVERYONE,
    help="Run this submission's tests again with the full time limit, ignoring cached results."
    " With no name, rerun everyone's.",
)
@click.option(
    "--jobs",
    type=click.IntRange(1),
    help="The number of tests to run at once.  [default: one for each core]",
)
@click.option(
    "--scheduler",
    metavar="ADDRESS",
    help="Run the tests on the Dask cluster whose scheduler has this address.",
)
def grade(
    out: Path,
    deadline: str | None,
    rerun: tuple[str, ...],
    jobs: int | None,
    scheduler: str | None,
    **as_given: Any,
) -> None:
    """Mark a class's submissions, and write the marks to a CSV file.

    SUBMISSIONS is a folder or a zip file, such as a download from Moodle, Canvas or Gradescope. The
    marks go to marks.csv in the results folder, --out. With no --scheme, a new results folder uses
    the built-in maze assignment.

    The results folder remembers the class and the settings, so a later run needs only what is new.
    Further submissions are added to the class, and a setting that you leave out keeps its last
    value.

    \b
    Examples:
      mazemark grade submissions.zip --scheme test_bank.py --out marks
      mazemark grade submissions.zip --out marks --roster worksheet.csv
      mazemark grade late.zip --out marks
      mazemark grade --out marks --adjustments ann.csv --adjustments bo.csv
    """
    asked = Options(
        deadline=None if deadline is None else parse_deadline(deadline),
        rerun=True if _EVERYONE in rerun else rerun,
        **as_given,
    )
    cluster = dask_executor(scheduler) if scheduler else nullcontext((None, None))
    with cluster as (executor, threads), progress_bar("Marking") as progress:
        done = run(
            out, asked, jobs=jobs or threads, executor=executor, progress=progress, warn=warn
        )
    show_summary(done.scheme, done.rows)
    show_changes(done.events)
    if count := done.in_question:
        inputs = "1 input" if count == 1 else f"{count} inputs"
        say(
            f"Many otherwise right programs differ from the model on {inputs} of the hunt, which no"
            f" student is shown: see `{shlex.join(['mazemark', 'audit', str(out)])}`"
        )
    say(f"Wrote {out / MARKS_FILE}")
    if done.has_stale_report:
        warn_of_stale_report(out)
    if done.failed:
        why = Counter(row.notes for row in done.failed).most_common(1)[0][0]
        raise GraderError(
            f"{len(done.failed)} could not be marked in full ({why}); the same command tries again"
        )


def warn_of_stale_report(folder: Path) -> None:
    command = shlex.join(["mazemark", "report", str(folder)])
    warn(f"the pages in {folder / REPORT_INDEX.parent} are out of date; `{command}` renews them")


@click.command()
@options.results
@click.argument("submission", required=False)
@options.trust
def history(folder: Path, submission: str | None, trust: bool) -> None:
    """List the changes to marks and to tutors' comments.

    Each line shows when the change was made, the old and new values, and the reason. DIR is the
    results folder of `mazemark grade`. Give SUBMISSION, a name from the first column of marks.csv,
    to list only that student's changes.

    \b
    Example:
      mazemark history marks z1234567
    """
    with open_as_stored(folder, Needs(trust)) as book:
        record = book.record
    events = record.history
    if submission:
        ever = {event.submission for event in events}  # some may have left the class
        found = submission if submission in ever else roll_of(record).find(submission)
        events = [event for event in events if event.submission == found]
    show_history(events)
