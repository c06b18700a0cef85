"""The zips that give each student their feedback through Moodle's and Canvas's uploads.

Both know a file by the numbers in its name, so each goes back under the name that it came with.
"""

import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from fractions import Fraction

from mazemark_common.text import for_terminal

from .._feedback import texts
from .._feedback.feedback import Feedback
from .._feedback.pages import Pages
from .._intake.names import is_typed_in
from .._intake.upload import Student
from .._lms.canvas.gradebook import is_from_canvas
from .._lms.worksheets import Vendor, read_worksheet
from .._marks.rules import Row
from .._util.errors import GraderError, Warn
from .._util.phrases import listed
from .._util.tables import decimal, signed
from .results import items, remarks

_PAGE = "feedback.html"


def moodle_zip(feedback: Feedback, rows: list[Row], warn: Warn) -> bytes:
    """For *Upload multiple feedback files in a zip*."""
    pages, folders = Pages(feedback), dict(_moodle_folders(feedback, rows))
    _check_left_out(rows, folders, "Moodle's download or on a worksheet given as --roster", warn)
    return _zipped(
        (f"{folders[row.submission]}_assignsubmission_file/{_PAGE}", pages.student(row).encode())
        for row in rows
        if row.submission in folders
    )


def _moodle_folders(feedback: Feedback, rows: list[Row]) -> Iterator[tuple[str, str]]:
    record = feedback.graded.record
    from_moodle = {
        each.id
        for each in record.submissions
        # Version 1 did not keep the layout.
        if each.layout == "moodle"
        or not (each.layout or is_from_canvas(Student(each.id, each.name)))
    }
    participants = {}
    if record.settings.roster and _has_participant_numbers(feedback):
        participants = {person.submission: person.key for person in record.roster}
    for row in rows:
        own_key = row.key if row.submission in from_moodle else ""
        if key := own_key or participants.get(row.submission):
            # Moodle takes the number from after the first underscore.
            name = re.sub(r"[_/\\\x00-\x1f]", " ", row.name).strip(". ") or "Participant"
            yield row.submission, f"{name}_{key}"


def _has_participant_numbers(feedback: Feedback) -> bool:
    """Whether the roster is Moodle's, without groups. The upload would misread other numbers."""
    sheet = read_worksheet(feedback.graded.record.settings.roster)
    if not sheet or sheet.vendor is not Vendor.MOODLE:
        return False
    return not any(person.group for person in sheet.people)


def canvas_zip(feedback: Feedback, rows: list[Row], warn: Warn) -> bytes:
    """For *Re-Upload Submissions*, which takes a file only as a reply to one that was handed in."""
    record, pages = feedback.graded.record, Pages(feedback)
    from_canvas = {each.id for each in record.submissions if each.layout == "canvas"}
    names = {
        row.submission: row.upload
        for row in rows
        if row.submission in from_canvas and re.search(r"_\d+_.+", row.upload)
        if (row.key or row.submission.startswith("anon_")) and not is_typed_in(row.upload)
    }
    _check_left_out(rows, names, "Canvas's download, with a file (give it again to `grade`)", warn)

    def reply(row: Row) -> bytes:
        """Canvas shows it under the name of the student's own file, so it must suit that name."""
        if row.upload.lower().endswith(".zip"):
            return _zipped([(_PAGE, pages.student(row).encode())])
        return "".join(f"# {line}".rstrip() + "\n" for line in _lines(feedback, row)).encode()

    return _zipped((row.upload, reply(row)) for row in rows if row.submission in names)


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
    # The cards have said all that can be said of a secret test.
    secret = {i for card in cards for i, finding in card.tests.items() if not finding}
    for index, item in enumerate(items(feedback, row, files, cards)):
        if item.text and index not in secret:
            lost = f" ({signed(item.score - item.most)})" if item.score < item.most else ""
            yield from ["", item.name + lost, *(f"  {line}" for line in item.text.splitlines())]


def _check_left_out(rows: list[Row], names: dict[str, str], source: str, warn: Warn) -> None:
    if not names:
        raise GraderError(f"no marked submission is known to be from {source}")
    if left_out := [row.submission for row in rows if row.submission not in names]:
        warn(f"these are left out, as they are not from {source}: {listed(left_out)}")


def _zipped(files: Iterable[tuple[str, bytes]]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files:
            archive.writestr(name, data)
    return content.getvalue()
