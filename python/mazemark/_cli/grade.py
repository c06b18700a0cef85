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
@click.option("--out", metavar="DIR", required=True, type=options.PATH, help="Where results go.")
@options.layout
@options.scheme
@options.module
@click.option("--cases", metavar="DIR", type=options.FOLDER, help="Use these, not built-in cases.")
@click.option("--seed", type=int, help="For the built-in cases.  [default: secret, and kept]")
@click.option("--timeout", metavar="S", type=options.SECONDS, help="CPU seconds for each test.")
@click.option("--void", metavar="CASE", multiple=True, help="Give everyone a faulty test's marks.")
@click.option("--deadline", metavar="TIME", help="Like '2026-04-28 11:59 Australia/Sydney'.")
@click.option("--roster", metavar="CSV", type=options.FILE, help="From Moodle or Canvas, or plain.")
@click.option("--roster-zone", metavar="ZONE", help="Of its times.  [default: the deadline's]")
@click.option(
    "--adjustments",
    metavar="FILE",
    type=options.FILE,
    multiple=True,
    help="A CSV of times, extensions, marks and comments, or what a tutor's page has saved. Files"
    " add up; one given again replaces itself.",
)
@options.encoding
@click.option(
    "--hunt/--no-hunt", default=None, help="Also find small failing inputs, for feedback."
)
@click.option("--fresh/--no-fresh", default=None, help="Start a new Python for each test.")
@click.option(
    "--sandbox/--no-sandbox",
    "confined",
    default=None,
    help="Confine submissions, or run them with all your rights.  [default: confine]",
)
@click.option(
    "--clear",
    metavar="NAME",
    multiple=True,
    help=f"Forget a file of adjustments, a submission, or one of {', '.join(CLEARABLE)}.",
)
@click.option(
    "--keep-stored",
    is_flag=True,
    help="Use the stored scheme and cases, though their files differ.",
)
@options.trust
@click.option(
    "--rerun",
    metavar="[SUBMISSION]",
    multiple=True,
    is_flag=False,
    flag_value=_EVERYONE,
    help="Run that one, or all, again and in full.",
)
@click.option("--jobs", type=click.IntRange(1), help="Tests at once.  [default: all cores]")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
def grade(
    out: Path,
    deadline: str | None,
    rerun: tuple[str, ...],
    jobs: int | None,
    scheduler: str | None,
    **as_given: Any,
) -> None:
    """Mark a folder or a zip of submissions, and write DIR/marks.csv.

    DIR remembers the class and the options. Run it again with only what is new: a later batch adds
    to the class, and an option left out is as last time.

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
    """List each change of a mark or of a tutor's comments: when, from what to what, and why.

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
