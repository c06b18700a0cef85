"""The command `tutor`."""

import secrets
from pathlib import Path

import click
from msgspec.structs import replace

from .._feedback.feedback import Feedback
from .._grading.graded import Graded
from .._grading.opening import open_finished
from .._grading.trust import Needs
from . import options
from .display import errors, say, warn


@click.command()
@options.results
@click.option(
    "-o", "--out", metavar="FOLDER", required=True, type=options.PATH, help="For the pages."
)
@click.option("--split", metavar="N", type=click.IntRange(1), help="Even shares, not tutorials.")
@click.option("--anonymous", is_flag=True, help="Hide the students' names.")
@options.trust
def tutor(folder: Path, out: Path, split: int | None, anonymous: bool, trust: bool) -> None:
    """Write a page for each tutorial, on which its tutor marks by hand.

    Each page saves a file, which `grade --adjustments` takes.

    \b
    Example:
      mazemark tutor marks --out tutors --split 4
    """
    from .._feedback.pages.tutor import TutorPages, shares  # here, since Jinja is slow to load

    with open_finished(folder, Needs(trust), to_change=True) as book, errors.status("Writing"):
        if not book.record.settings.identity:
            settings = replace(book.record.settings, identity=secrets.token_hex(16))
            book.save(replace(book.record, settings=settings))
            book.back_up()
        graded = Graded(book.record, book.evidence, may_add=False)
        pages = TutorPages(Feedback(graded, show_cases=False), is_anonymous=anonymous)
        for share, path in pages.write(shares(graded.rows, split), out):
            say(f"Wrote {path}, with {len(share.rows)} student{'s' * (len(share.rows) != 1)}")
    if not graded.scheme.manual:
        warn("the scheme has no group with `manual = true`, so tutors can give only comments")
