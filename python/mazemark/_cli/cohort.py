"""The commands on a whole cohort: `grade`, `report`, `export` and `suite`."""

import secrets
from collections import Counter
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import click

from mazemark_common.files import write_file

from .._errors import GraderError
from .._export import results, worksheets
from .._export.autograder import write_autograder
from .._feedback.feedback import Feedback
from .._feedback.pages import write_report
from .._formats.tables import read_csv_text
from .._gradebook.store import open_store
from .._grading import run
from .._hunt.suite import covering_cases
from .._intake import layouts
from .._running.cluster import dask_executor
from .._setting.cases import write_cases
from .._setting.scheme import parse_scheme, scheme_text
from ..assignment import assignment_for
from . import options
from .display import progress_bar, say, show_summary, warn

_EVERYONE = "\0"


@click.command()
@click.argument("submissions", type=options.EXISTING)
@click.option("--out", metavar="DIR", required=True, type=options.PATH, help="Where results go.")
@options.scheme
@click.option(
    "--layout",
    metavar="[tutorials/]NAME",
    help=f"One of {', '.join(layouts.NAMES)}.  [default: from the names, if they leave no doubt]",
)
@click.option("--cases", metavar="DIR", type=options.FOLDER, help="Use these, not built-in cases.")
@click.option("--seed", type=int, help="For the built-in cases.  [default: secret, and kept]")
@click.option("--timeout", metavar="S", type=options.SECONDS, help="CPU seconds for each test.")
@click.option("--deadline", metavar="TIME", help="Like '2026-04-28 11:59 Australia/Sydney'.")
@click.option("--adjustments", metavar="CSV", type=options.FILE, help="Times, extensions, marks.")
@click.option("--encoding", metavar="NAME", help="Of the adjustments.  [default: UTF-8]")
@click.option("--hunt", is_flag=True, help="Also find small failing inputs, for the feedback.")
@click.option(
    "--rerun",
    metavar="[SUBMISSION]",
    multiple=True,
    is_flag=False,
    flag_value=_EVERYONE,
    help="Run that one, or all, again and in full.",
)
@click.option("--fresh", is_flag=True, help="Start a new Python for each test.")
@options.no_sandbox
@click.option("--jobs", type=click.IntRange(1), help="Tests at once.  [default: all cores]")
@click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask cluster.")
def grade(
    out: Path,
    rerun: tuple[str, ...],
    no_sandbox: bool,
    jobs: int | None,
    scheduler: str | None,
    **as_given: Any,
) -> None:
    """Mark a folder or a zip of submissions, and write DIR/marks.csv.

    Run it again at any time: it does only what is not yet in DIR.

    \b
    Examples:
      mazemark grade submissions.zip --out marks
      mazemark grade cohort/ --out marks --scheme tangram --hunt
    """
    cluster = dask_executor(scheduler) if scheduler else nullcontext((None, None))
    with cluster as (executor, threads), progress_bar("Marking") as progress:
        run.grade(
            out=out,
            rerun=_EVERYONE in rerun or rerun,
            sandbox=not no_sandbox,
            jobs=jobs or threads,
            executor=executor,
            progress=progress,
            warn=warn,
            **as_given,
        )
    with open_store(out) as store:
        grading, rows = store.last_grading()
    show_summary(grading.scheme, rows)
    say(f"Wrote {out / 'marks.csv'}")
    if failed := [row for row in rows if row.mark is None or "run failed" in row.flags]:
        why = Counter(row.notes for row in failed).most_common(1)[0][0]
        raise GraderError(f"{len(failed)} could not be run ({why}); the same command tries again")


@click.command()
@options.results
@options.show_cases
def report(folder: Path, show_cases: bool) -> None:
    """Write DIR/report: a page for the marker, and one for each student.

    \b
    Example:
      mazemark report marks --show-cases
    """
    with open_store(folder) as store, progress_bar("Writing") as progress:
        grading, rows = store.last_grading()
        pages = write_report(Feedback(store, grading, show_cases), rows, folder / "report")
        for done, _ in enumerate(pages):
            progress(done, len(rows))
    say(f"Wrote {folder / 'report' / 'index.html'}, and a page for each student beside it")


@click.command()
@options.results
@click.option(
    "--to",
    "target",
    required=True,
    type=click.Choice([*results.TARGETS, "moodle", "canvas", "autograder"]),
)
@click.option("-o", "--out", required=True, type=options.PATH, help="A folder, a CSV or a zip.")
@click.option("--worksheet", metavar="CSV", type=options.FILE, help="From Moodle or Canvas.")
@click.option("--encoding", metavar="NAME", help="Of the worksheet.  [default: UTF-8]")
@click.option("--column", metavar="TITLE", help="The worksheet's column to fill.")
@click.option("--scale", is_flag=True, help="Convert marks to the worksheet's maximum.")
@options.show_cases
@options.no_sandbox
def export(
    folder: Path,
    target: str,
    out: Path,
    worksheet: Path | None,
    encoding: str | None,
    column: str | None,
    scale: bool,
    show_cases: bool,
    no_sandbox: bool,
) -> None:
    """Write the marks for another system, or a Gradescope autograder.

    \b
    Examples:
      mazemark export marks --to moodle --worksheet grades.csv --out filled.csv
      mazemark export marks --to course --out results/
      mazemark export marks --to autograder --out autograder.zip
    """
    if (target in ("moodle", "canvas")) != bool(worksheet):
        raise click.UsageError("--worksheet goes with --to moodle and --to canvas, which need it")
    with open_store(folder) as store:
        grading, rows = store.last_grading()
        marked = [row for row in rows if row.mark is not None]
        for row in rows:
            if target != "autograder" and (row.mark is None or "provisional" in row.flags):
                state = "not marked, and is left out" if row.mark is None else "provisional"
                warn(f"{row.submission} is {state}")
        if target == "autograder":
            write_autograder(grading, out, show_cases=show_cases, sandbox=not no_sandbox)
        elif worksheet:
            text = read_csv_text(worksheet, encoding)
            filled = worksheets.fill(target, text, grading.scheme, marked, column, scale, warn)
            write_file(out, filled.encode(), worksheet)
        else:
            results.write_results(target, Feedback(store, grading, show_cases), marked, out)
    say(f"Wrote {out}")


@click.command()
@click.option("-o", "--out", metavar="DIR", required=True, type=options.PATH, help="A new folder.")
@click.option("--from", "graded", metavar="DIR", type=options.FOLDER, help="A finished grading.")
@options.scheme
@click.option("--seed", type=int, help="[default: random]")
def suite(out: Path, graded: Path | None, scheme: str | None, seed: int | None) -> None:
    """Write cases with their expected files, for --cases or for handing out.

    With --from, it picks a small set that catches every fault found in that cohort.

    \b
    Examples:
      mazemark suite --out handout --seed 1
      mazemark suite --from marks --out next-year
    """
    if graded and (scheme or seed is not None):
        raise click.UsageError("--from takes its scheme and its cases from that grading")
    if graded:
        with open_store(graded) as store:
            grading, rows = store.last_grading()
            feedback = Feedback(store, grading, show_cases=True)
            assignment, cases = feedback.assignment, covering_cases(feedback, rows)
    else:
        assignment = assignment_for(parse_scheme(scheme_text(scheme or "maze")))
        cases = assignment.built_in_cases(secrets.randbits(64) if seed is None else seed)
    write_cases(assignment, cases, out)
    say(f"Wrote {len(cases)} cases to {out}")
