"""The zip of feedback files that is uploaded to a system, which gives each student their own."""

import zipfile
from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from pathlib import Path

from mazemark_common.files import write_file
from mazemark_common.text import for_terminal

from .._feedback import texts
from .._feedback.feedback import Feedback
from .._feedback.pages import Pages
from .._lms import SYSTEMS, read_worksheet
from .._lms.system import Recipient, System
from .._marks.rules import Row
from .._store.record import Record, Submission
from .._util.errors import GraderError, Warn
from .._util.outputs import check_replaceable
from .._util.phrases import listed
from .._util.tables import decimal, signed
from .._util.zips import zipped
from .results import items, remarks


def write_feedback_zip(
    target: str, feedback: Feedback, rows: list[Row], out: Path, warn: Warn
) -> None:
    system, pages = SYSTEMS[target], Pages(feedback)
    check_replaceable(out, partial(_is_feedback_zip, system), f"an export --to {target}-feedback")
    paths, source = dict(_paths(system, feedback.graded.record, rows)), system.feedback_source
    if not paths:
        raise GraderError(f"no marked submission is known to be from {source}")
    if left_out := [row.submission for row in rows if row.submission not in paths]:
        warn(f"these submissions are left out, as they are not from {source}: {listed(left_out)}")

    def file(row: Row) -> tuple[str, bytes]:
        path, lines = paths[row.submission], _lines(feedback, row)
        return path, system.feedback_file(path, lambda: pages.student(row).encode(), lines)

    write_file(out, zipped(file(row) for row in rows if row.submission in paths))


def _is_feedback_zip(system: System, path: Path) -> bool:
    with zipfile.ZipFile(path) as archive:
        return all(
            system.is_feedback(name, archive.open(name).read(64)) for name in archive.namelist()
        )


def _paths(system: System, record: Record, rows: list[Row]) -> Iterator[tuple[str, str]]:
    """Yield the id of each submission that the system knows, with the path for its feedback."""
    roster = read_worksheet(record.settings.roster)
    submissions = {submission.id: submission for submission in record.submissions}
    keys = {person.submission: person.key for person in record.roster}
    for row in rows:
        work = submissions.get(row.submission) or Submission(row.submission)
        if path := system.feedback_path(Recipient(row.name, work, keys.get(work.id, "")), roster):
            yield work.id, path


def _lines(feedback: Feedback, row: Row) -> Iterator[str]:
    scheme = feedback.graded.scheme
    yield f"Mark: {decimal(row.mark or Fraction())} / {decimal(scheme.total)}"
    yield from (
        f"  {n}: {decimal(mark)} / {scheme.groups[n].marks}" for n, mark in row.groups.items()
    )
    yield from (f"  {name}: {signed(amount)}" for name, amount in row.additions)
    for text in filter(None, [remarks(row), texts.of_mend(feedback, row)]):
        yield from ["", *text.splitlines()]
    files = feedback.graded.files(row)
    cards = feedback.cards(row, files)
    for card in cards:
        yield from ["", for_terminal(f"{card.title} ({card.price})")]
        yield from (f"  {line}" for line in texts.of_card(card, files).splitlines())
    if behind := texts.of_what_is_behind(feedback, row, cards):
        yield from ["", *behind.splitlines()]
    # The cards have said all that can be said of a secret test.
    secret = {i for card in cards for i, finding in card.tests.items() if not finding}
    for index, item in enumerate(items(feedback, row, files, cards)):
        if item.text and index not in secret:
            lost = f" ({signed(item.score - item.most)})" if item.score < item.most else ""
            yield from ["", item.name + lost, *(f"  {line}" for line in item.text.splitlines())]
