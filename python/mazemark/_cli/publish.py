"""The commands that write files from a finished grading: `report`, `export` and `suite`."""

import secrets
from pathlib import Path

import click

from .._export import results
from .._export.autograder import write_autograder
from .._export.choosing import Choice
from .._export.suite import covering_cases, write_cases
from .._export.worksheets import write_worksheet
from .._feedback.feedback import Feedback
from .._grading.graded import Graded
from .._grading.marks_file import check_unedited
from .._grading.opening import check_no_file_is_exposed, open_finished, open_graded, ready_to_run
from .._grading.trust import Needs
from .._store.sent import Sent
from .._util.outputs import check_replaceable, create_private, make_private, zip_with
from .._util.tables import read_csv_text
from ..assignment import load
from . import options
from .display import progress_bar, say, warn

_WORKSHEETS = "moodle", "canvas"
_FEEDBACK_ZIPS = "moodle-feedback", "canvas-feedback"


@click.command()
@options.results
@options.show_cases
@options.trust
def report(folder: Path, show_cases: bool, trust: bool) -> None:
    """Write HTML feedback pages for the marker and for each student.

    DIR is the results folder of `mazemark grade`. The pages go into DIR/report, where index.html is
    the marker's page.

    \b
    Example:
      mazemark report marks --show-cases
    """
    from .._feedback.pages import write_report  # here, since Jinja is slow to load

    with open_finished(folder, Needs(trust)) as book, progress_bar("Writing") as progress:
        graded = Graded(book.record, book.evidence, may_add=False)
        if not show_cases:
            check_no_file_is_exposed(book, graded, Needs(trust))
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
    help="What to write. moodle and canvas fill in a --worksheet. moodle-feedback and"
    " canvas-feedback make a zip of feedback pages. autograder makes a Gradescope autograder."
    " The others write a file of results for each student, which is plain text for course.",
)
@click.option(
    "-o",
    "--out",
    required=True,
    type=options.PATH,
    help="Where to write: a CSV file, a zip file or a folder, depending on --to.",
)
@click.option(
    "--worksheet",
    metavar="CSV",
    type=options.FILE,
    help="The CSV file to fill in: a Moodle grading worksheet or a Canvas gradebook export."
    " The filled copy goes to --out.",
)
@options.encoding
@click.option(
    "--column", metavar="TITLE", help="The title of the worksheet's column that gets the marks."
)
@options.scale
@options.include
@options.replace
@options.show_cases
@options.no_sandbox
@options.trust
def export(
    folder: Path,
    target: str,
    out: Path,
    worksheet: Path | None,
    encoding: str | None,
    column: str | None,
    scale: bool,
    include: tuple[str, ...],
    replace: tuple[str, ...],
    show_cases: bool,
    no_sandbox: bool,
    trust: bool,
) -> None:
    """Export the marks, the feedback or a Gradescope autograder.

    DIR is the results folder of `mazemark grade`. A mark that is not final, or that would overwrite
    one that a person entered, is left out with a warning.

    \b
    Examples:
      mazemark export marks --to moodle --worksheet grades.csv --out filled.csv
      mazemark export marks --to moodle-feedback --out feedback.zip
      mazemark export marks --to course --out results/
      mazemark export marks --to autograder --out autograder.zip
    """
    if (target in _WORKSHEETS) != bool(worksheet):
        raise click.UsageError("--worksheet goes with --to moodle and --to canvas, which need it")
    advice = []
    with open_finished(folder, Needs(trust, generator=target == "autograder")) as book:
        if target == "autograder":
            is_ours = zip_with("packages/mazemark/__init__.py")
            check_replaceable(out, is_ours, "an export --to autograder")
            graded = ready_to_run(book, confined=not no_sandbox)
            create_private(out)  # it holds the model and the secret cases
            if out.is_file():
                make_private(out)
            write_autograder(graded, out, show_cases=show_cases, sandbox=not no_sandbox)
            say(f"Wrote {out}")
            return
        check_unedited(book)
        graded = Graded(book.record, book.evidence, may_add=False)
        if not (show_cases or worksheet or target == "course"):
            check_no_file_is_exposed(book, graded, Needs(trust))
        choice, feedback = (
            Choice(graded, include, replace, warn),
            Feedback(graded, show_cases=show_cases),
        )
        if worksheet:
            text, grades = read_csv_text(worksheet, encoding), list(choice.grades())
            advice = write_worksheet(
                target,
                text,
                graded,
                grades,
                Sent(folder),
                out,
                column=column,
                scale=scale,
                warn=warn,
            )
        elif target in _FEEDBACK_ZIPS:
            from .._export.feedback_zips import write_feedback_zip

            write_feedback_zip(target.removesuffix("-feedback"), feedback, choice.rows, out, warn)
        else:
            results.write_results(target, feedback, choice.rows, out)
    for line in [f"Wrote {out}", *advice]:
        say(line)


@click.command()
@click.option(
    "-o",
    "--out",
    metavar="DIR",
    required=True,
    type=options.PATH,
    help="A new folder for the test cases.",
)
@click.option(
    "--from",
    "source",
    metavar="DIR",
    type=options.FOLDER,
    help="Choose the test cases from this results folder of `mazemark grade`.",
)
@options.scheme
@click.option(
    "--seed",
    type=int,
    help="The random seed for a built-in assignment's test cases.  [default: random]",
)
@options.trust
def suite(
    out: Path, source: Path | None, scheme: str | None, seed: int | None, trust: bool
) -> None:
    """Write test cases and their expected output to a folder.

    By default these are random cases for the built-in maze assignment, to hand out or to use with
    `mazemark grade --cases`. With --from, the command picks a small set of cases that catches every
    bug found in that class. With --from or your own --scheme, the folder can include secret test
    cases.

    \b
    Examples:
      mazemark suite --out handout --seed 1
      mazemark suite --from marks --out next-year
    """
    if source and (scheme or seed is not None):
        raise click.UsageError("--from takes its scheme and its cases from that grading")
    if source:
        with open_graded(source, Needs(trust, generator=True, stored_confinement=True)) as graded:
            assignment, cases = graded.assignment, covering_cases(Feedback(graded, show_cases=True))
    else:
        assignment = load(scheme or "maze")
        drawn = assignment.built_in_cases(secrets.randbits(64) if seed is None else seed)
        cases = {case.name: case.text for case in assignment.cases(drawn)}
    write_cases(assignment, cases, out)
    say(f"Wrote {len(cases)} cases to {out}")
