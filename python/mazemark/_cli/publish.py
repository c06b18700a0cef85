"""The commands that make something of a finished grading: `report`, `export` and `suite`."""

import secrets
from pathlib import Path

import click

from mazemark_common.files import write_file

from .._core.verdicts import Flag, NamingFlag
from .._export import results, worksheets
from .._export.autograder import write_autograder
from .._export.suite import covering_cases, write_cases
from .._feedback.feedback import Feedback
from .._grading.graded import Graded
from .._grading.opening import open_finished, open_graded, ready_to_run
from .._lms.filling import fill_worksheet
from .._marks.rules import Row
from .._util.tables import read_csv_text
from ..assignment import load
from . import options
from .display import progress_bar, say, warn

_WORKSHEETS = "moodle", "canvas"
_FEEDBACK_ZIPS = "moodle-feedback", "canvas-feedback"


@click.command()
@options.results
@options.show_cases
def report(folder: Path, show_cases: bool) -> None:
    """Write DIR/report: a page for the marker, and one for each student.

    \b
    Example:
      mazemark report marks --show-cases
    """
    from .._feedback.pages import write_report  # here, since Jinja is slow to load

    with open_graded(folder) as graded, progress_bar("Writing") as progress:
        written = write_report(Feedback(graded, show_cases=show_cases), folder / "report")
        for done, _ in enumerate(written, 1):
            progress(done, len(graded.rows))
    say(f"Wrote {folder / 'report' / 'index.html'}, and a page for each student beside it")


@click.command()
@options.results
@click.option(
    "--to",
    "target",
    required=True,
    type=click.Choice([*results.TARGETS, *_WORKSHEETS, *_FEEDBACK_ZIPS, "autograder"]),
)
@click.option("-o", "--out", required=True, type=options.PATH, help="A folder, a CSV or a zip.")
@click.option("--worksheet", metavar="CSV", type=options.FILE, help="From Moodle or Canvas.")
@options.encoding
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
    """Write the marks or the feedback for another system, or a Gradescope autograder.

    \b
    Examples:
      mazemark export marks --to moodle --worksheet grades.csv --out filled.csv
      mazemark export marks --to moodle-feedback --out feedback.zip
      mazemark export marks --to course --out results/
      mazemark export marks --to autograder --out autograder.zip
    """
    if (target in _WORKSHEETS) != bool(worksheet):
        raise click.UsageError("--worksheet goes with --to moodle and --to canvas, which need it")
    with open_finished(folder) as book:
        graded = Graded(book.record, book.evidence, may_add=False)
        feedback = Feedback(graded, show_cases=show_cases)
        if target == "autograder":
            write_autograder(ready_to_run(book), out, show_cases=show_cases, sandbox=not no_sandbox)
        elif worksheet:
            text, rows = read_csv_text(worksheet, encoding), _marked(graded.rows)
            grades = list(map(worksheets.grade_of, rows))
            filled = fill_worksheet(
                target, text, graded.scheme, grades, column=column, scale=scale, warn=warn
            )
            write_file(out, filled.encode(), worksheet)
        elif target in _FEEDBACK_ZIPS:
            from .._export.feedback_zips import feedback_zip

            system = target.removesuffix("-feedback")
            write_file(out, feedback_zip(system, feedback, _marked(graded.rows), warn))
        else:
            results.write_results(target, feedback, _marked(graded.rows), out)
    say(f"Wrote {out}")


def _marked(rows: list[Row]) -> list[Row]:
    """Warns of those that are not, and of marks that are not final."""
    for row in rows:
        if row.mark is None:
            warn(f"{row.submission} is not marked, and is left out")
        for flag in row.flags:
            if flag == Flag.PROVISIONAL or NamingFlag.AWAITING.name_in(flag):
                warn(f"{row.submission} is {flag}")
    return [row for row in rows if row.mark is not None]


@click.command()
@click.option("-o", "--out", metavar="DIR", required=True, type=options.PATH, help="A new folder.")
@click.option("--from", "source", metavar="DIR", type=options.FOLDER, help="A finished grading.")
@options.scheme
@click.option("--seed", type=int, help="[default: random]")
def suite(out: Path, source: Path | None, scheme: str | None, seed: int | None) -> None:
    """Write cases with their expected files, for --cases or for handing out.

    With --from, it picks a small set that catches every fault found in that cohort.

    \b
    Examples:
      mazemark suite --out handout --seed 1
      mazemark suite --from marks --out next-year
    """
    if source and (scheme or seed is not None):
        raise click.UsageError("--from takes its scheme and its cases from that grading")
    if source:
        with open_graded(source) as graded:
            assignment, cases = graded.assignment, covering_cases(Feedback(graded, show_cases=True))
    else:
        assignment = load(scheme or "maze")
        drawn = assignment.built_in_cases(secrets.randbits(64) if seed is None else seed)
        cases = {case.name: case.text for case in assignment.cases(drawn)}
    write_cases(assignment, cases, out)
    say(f"Wrote {len(cases)} cases to {out}")
