"""The command `tutor`."""

import secrets
from pathlib import Path

import click
from msgspec.structs import replace

from .._feedback.feedback import Feedback
from .._grading.graded import Graded
from .._grading.opening import open_finished
from .._grading.trust import Needs
from .._util.phrases import listed
from . import options
from .display import errors, say, warn


@click.command()
@options.results
@click.option(
    "-o",
    "--out",
    metavar="FOLDER",
    required=True,
    type=options.PATH,
    help="The folder for the tutors' pages.",
)
@click.option(
    "--split",
    metavar="N",
    type=click.IntRange(1),
    help="Divide the class evenly among N pages, instead of by tutorial.",
)
@click.option("--anonymous", is_flag=True, help="Hide the students' names from the tutors.")
@options.trust
def tutor(folder: Path, out: Path, split: int | None, anonymous: bool, trust: bool) -> None:
    """Write HTML pages on which tutors mark by hand.

    DIR is the results folder of `mazemark grade`. Each tutorial gets one page. The tutor saves
    their marks and comments from it as a file, which you give to `mazemark grade --adjustments`.

    \b
    Example:
      mazemark tutor marks --out tutors --split 4
    """
    # Here, since Jinja is slow to load.
    from .._feedback.pages.tutor import TutorPages, is_a_tutors_page, shares

    with open_finished(folder, Needs(trust), to_change=True) as book, errors.status("Writing"):
        settings = book.record.settings
        settings = replace(settings, identity=settings.identity or secrets.token_hex(16))
        graded = Graded(replace(book.record, settings=settings), book.evidence, may_add=False)
        divided, written = shares(graded.rows, split, settings.shares), set[Path]()
        if split:
            ids = tuple(tuple(row.submission for row in share.rows) for share in divided)
            settings = replace(settings, shares=ids)
        if settings != book.record.settings:
            book.save(replace(book.record, settings=settings))
            book.back_up()
        pages = TutorPages(Feedback(graded, show_cases=False), is_anonymous=anonymous)
        for share, path in pages.write(divided, out):
            say(f"Wrote {path}, with {len(share.rows)} student{'s' * (len(share.rows) != 1)}")
            written.add(path)
    others = (path for path in sorted(out.glob("*.html")) if path not in written and path.is_file())
    if stale := [path.name for path in others if is_a_tutors_page(path)]:
        warn(f"{out} also has these earlier pages, which are not renewed: {listed(stale)}")
    if not graded.scheme.manual:
        warn("the scheme has no group with `manual = true`, so tutors can give only comments")
