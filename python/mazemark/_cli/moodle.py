"""The commands that talk to Moodle: `pull` and `push`."""

import os
import re
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from .._export.choosing import Choice
from .._feedback.feedback import Feedback
from .._grading.graded import Graded
from .._grading.marks_file import check_unedited
from .._grading.opening import open_finished
from .._grading.trust import Needs
from .._lms.moodle.pulled import USER_KEY, Pull
from .._lms.sending import penalty_advice
from .._store.sent import Sent
from .._util import trusted
from .._util.errors import GraderError
from .._util.phrases import listed
from . import options
from .display import errors, progress_bar, say, warn

if TYPE_CHECKING:
    from .._lms.moodle.push import Change, Push

_SITE = "site"


def _token(root: str) -> str:
    if not (token := os.environ.get("MOODLE_TOKEN", "").strip()):
        if not sys.stdin.isatty():
            raise GraderError(
                "set MOODLE_TOKEN to your token, or run this in a terminal to type it"
            )
        token = click.prompt(f"Your token for {root}", hide_input=True, err=True).strip()
    if not re.fullmatch(r"[A-Za-z0-9]{8,}", token):
        raise GraderError("that is not a token of Moodle's, which has only letters and digits")
    return token


@click.command()
@click.argument("url")
@click.option(
    "-o",
    "--out",
    metavar="FOLDER",
    required=True,
    type=options.PATH,
    help="The folder to download into. Give it to `mazemark grade` afterwards.",
)
def pull(url: str, out: Path) -> None:
    """Download submissions, the class list and deadlines from Moodle.

    URL is the address of the assignment's page. Put your Moodle web service token in the
    environment variable MOODLE_TOKEN, or type it when asked. If you pull again, only what is new is
    downloaded.

    \b
    Example:
      mazemark pull 'https://moodle.example.edu/mod/assign/view.php?id=123' --out work
      mazemark grade work --out marks
    """
    from .._lms.moodle.pull import check_folder, pull_into  # here, since httpx is slow to load
    from .._lms.moodle.site import Address, connected

    address = Address.parse(url)
    check_folder(out, address)
    with connected(address, _token(address.root)) as site, progress_bar("Pulling") as progress:
        pulled, new_files, too_large, failures = pull_into(out, site, progress)
    trusted.trust(_SITE, address.root.encode())
    if too_large:
        warn(f"these files are too large to fetch: {listed(too_large)}")
    for failure in failures:
        warn(f"not fetched: {failure}")
    drafts = sum(work.is_draft for work in pulled.works)
    own = sum(bool(person.own_deadline) for person in pulled.people)
    say(f"Students: {len(pulled.people)}, of whom {own} with a deadline of their own")
    say(f"Submissions: {len(pulled.works)}, of which {drafts} in draft")
    say(f"New files in {out}: {new_files}")
    if failures:
        raise GraderError(f"{len(failures)} could not be fetched; the same command tries again")


@click.command()
@options.results
@click.option("-y", "--yes", is_flag=True, help="Send the changes without asking for confirmation.")
@click.option("--dry-run", is_flag=True, help="Show what would change, and send nothing.")
@click.option(
    "--release",
    is_flag=True,
    help="Also release the grades to students, if the assignment uses Moodle's marking workflow.",
)
@options.scale
@options.include
@options.replace
@options.show_cases
@options.trust
def push(
    folder: Path,
    yes: bool,
    dry_run: bool,
    release: bool,
    scale: bool,
    include: tuple[str, ...],
    replace: tuple[str, ...],
    show_cases: bool,
    trust: bool,
) -> None:
    """Upload marks, comments and feedback pages to Moodle.

    DIR is the results folder of a class that was downloaded with `mazemark pull`. The command shows
    what would change, and asks before it sends anything. It is safe to repeat, and overwrites
    nothing that a person entered in Moodle unless you give --replace.

    Put your Moodle web service token in the environment variable MOODLE_TOKEN, or type it when
    asked. To send the token to a site that you have never pulled from, add --trust.

    \b
    Example:
      mazemark push marks
    """
    from .._feedback.pages import Pages  # here, since Jinja and httpx are slow to load
    from .._lms.moodle.push import Push
    from .._lms.moodle.site import Address, connected

    with open_finished(folder, Needs(trust)) as book:
        check_unedited(book)
        if not (pulled := Pull.read(book.record.settings.roster)):
            raise GraderError(f"{folder} has no pulled class: give `grade` a folder from `pull`")
        address = Address.parse(pulled.page)
        _check_site(address.root, is_granted=trust)
        book.lock()  # or a second push would think that a person had entered this one's marks
        graded = Graded(book.record, book.evidence, may_add=False)
        choice = Choice(graded, include, replace, warn)
        grades = {grade.student.id: grade for grade in choice.grades()}
        by_user = {
            int(person.key.removeprefix(USER_KEY)): grades.get(person.submission)
            for person in book.record.roster
        }
        if strangers := sorted(grades.keys() - {p.submission for p in book.record.roster}):
            warn(f"these are not in Moodle's class, and are left out: {listed(strangers)}")
        pages, rows = (
            Pages(Feedback(graded, show_cases=show_cases)),
            {r.submission: r for r in choice.rows},
        )
        with connected(address, _token(address.root)) as site:
            pushing = Push(
                site,
                Sent(folder),
                lambda grade: pages.student(rows[grade.student.id]).encode(),
                warn,
            )
            with errors.status("Comparing"):
                changes = pushing.plan(by_user, graded.scheme, scale=scale, release=release)
            _show(pushing, changes)
            if changes and not dry_run:
                _send(pushing, changes, has_agreed=yes)


def _check_site(root: str, *, is_granted: bool) -> None:
    """Refuse a site that the user has neither pulled from nor trusted.

    Someone else's gradebook could name any site, which would then be sent this user's token.
    """
    if is_granted:
        trusted.trust(_SITE, root.encode())
    if not trusted.is_trusted(_SITE, root.encode()):
        raise GraderError(
            f"this grading was pulled from {root}, which you have never pulled from. If your token"
            " is for that site, add --trust"
        )


def _show(pushing: "Push", changes: "list[Change]") -> None:
    assignment = pushing.survey.assignment
    say(f"{assignment.name}, at {pushing.survey.site.address}", "bold")
    width = max((len(change.who) for change in changes), default=0)
    for change in changes:
        say(f"  {change.who:{width}}  {', '.join(change.parts())}")
    say(f"{len(changes)} to change, and {pushing.unchanged} as they should be.", "bold")
    for line in penalty_advice([change.grade for change in changes], "Moodle"):
        say(line)
    if assignment.markingworkflow and not all(change.is_released for change in changes):
        say("Students see a grade only once it is released, in Moodle or with --release.")


def _send(pushing: "Push", changes: "list[Change]", *, has_agreed: bool) -> None:
    if not has_agreed:
        click.confirm("Send these? Moodle may notify the students.", abort=True)
    with progress_bar("Sending") as progress:
        failures = pushing.send(changes, progress)
    for failure in failures:
        warn(f"not arrived: {failure}")
    say(f"Sent and read back: {len(changes) - len(failures)}")
    if failures:
        raise GraderError(f"{len(failures)} did not arrive; the same command tries again")
