"""The command `rescue`, and showing a mend."""

import json
from fractions import Fraction
from pathlib import Path
from typing import Any

import click

from .._core.runs import Files
from .._grading import rescuing
from .._grading.stamp import REPORT_INDEX
from .._rescue.diffs import unified_diff
from .._rescue.search import Found
from .._util.errors import GraderError
from .._util.tables import decimal, number
from . import options
from .display import progress_bar, say, show_changes, warn
from .grade import warn_of_stale_report

_COLOURS = {"+": "green", "-": "red", "@": "dim"}


def _marks(context: click.Context, option: click.Parameter, text: str | None) -> Fraction | None:
    if text is None:
        return None
    if (amount := number(text)) is None:
        raise click.BadParameter(f"{text!r} is not a number of marks, such as 1 or 0.5")
    return amount


@click.command()
@options.results
@click.argument("only", metavar="[SUBMISSION]...", nargs=-1)
@click.option(
    "--accept",
    metavar="SUBMISSION|all",
    multiple=True,
    help="Give this submission, or all, the mark of the fixed code. Can be repeated.",
)
@click.option(
    "--deduct",
    "deduction",
    metavar="N",
    callback=_marks,
    help="With --accept, take N marks off the new mark, but never go below the original mark.",
)
@click.option(
    "--patch",
    type=options.FILE,
    help="Try your own fix for the one submission that you name: the fixed .py file, or a diff.",
)
@click.option(
    "--undo",
    metavar="SUBMISSION|all",
    multiple=True,
    help="Go back to the original code and mark of this submission, or of all. Can be repeated.",
)
@click.option("--json", "as_json", is_flag=True, help="Print the fixes and their marks as JSON.")
@click.option(
    "--jobs",
    type=click.IntRange(1),
    help="The number of tests to run at once.  [default: one for each core]",
)
@options.no_sandbox
@options.trust
def rescue(folder: Path, as_json: bool, jobs: int | None, **request: Any) -> None:
    """Find and fix one-line slips that cost students marks.

    A slip is a small mistake, such as a missing colon. DIR is the results folder of `mazemark
    grade`. Each fix is shown with the marks before and after it. Name SUBMISSIONs to look only at
    those. No mark changes until you give --accept.

    \b
    Examples:
      mazemark rescue marks
      mazemark rescue marks --accept all --deduct 1
      mazemark rescue marks --accept z1234567 --patch mended.py
    """
    asked = rescuing.Request(**request)
    with progress_bar("Rescuing") as progress:
        offers, events, failures = rescuing.rescue(folder, asked, jobs, progress, warn)
    if as_json:
        click.echo(json.dumps(list(map(_as_json, offers)), indent=1))
    else:
        for offer in offers:
            _show_offer(offer)
        if not asked.undo:
            _show_count(offers)
        show_changes(events)
    if events and (folder / REPORT_INDEX).exists():
        warn_of_stale_report(folder)
    for submission, why in failures.items():
        warn(f"{submission} could not be rescued: {why}")
    if failures:
        raise GraderError(f"{len(failures)} could not be run; the same command tries again")


def _as_json(offer: rescuing.Offer) -> dict[str, object]:
    return {
        "submission": offer.mend.submission,
        "mark": float(decimal(offer.mark)),
        "mended_mark": float(decimal(offer.mended_mark)),
        "diff": offer.diff,
    }


def _show_offer(offer: rescuing.Offer) -> None:
    mend, state = offer.mend, ""
    if mend.is_accepted:
        state = f", accepted less {decimal(mend.deduction)}" if mend.deduction else ", accepted"
    say(f"{mend.submission}: {decimal(offer.mark)} → {decimal(offer.mended_mark)}{state}", "bold")
    _show_mend(mend.what.splitlines(), offer.diff)
    say()


def _show_count(offers: list[rescuing.Offer]) -> None:
    if not offers:
        say("No mend was found that gains marks.", "bold")
    elif waiting := sum(not offer.mend.is_accepted for offer in offers):
        mends = "1 mend" if waiting == 1 else f"{waiting} mends"
        say(f"{mends} on offer. No mark moves until --accept SUBMISSION, or --accept all.", "bold")


def show_own_mend(files: Files, found: Found, mark: Fraction) -> None:
    say()
    say(f"With this change, the mark would be {decimal(mark)}:", "bold")
    _show_mend(found.what, unified_diff(files, found.files))


def _show_mend(slips: list[str], diff: str) -> None:
    for slip in slips:
        say(f"  Mended: {slip}")
    for line in diff.removesuffix("\n").split("\n"):
        say(f"    {line[:1]}{line[1:].expandtabs()}".rstrip(), _COLOURS.get(line[:1]))
