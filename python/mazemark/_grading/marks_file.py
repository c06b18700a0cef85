"""Writing `marks.csv`, but never over something that a person has typed into it."""

from msgspec.structs import replace

from mazemark_common.files import read_file, write_file

from .._assignment.scheme import Scheme
from .._marks.edits import Sheet, marks_table
from .._marks.marks_csv import marks_csv
from .._marks.rules import Row
from .._store.book import MARKS_FILE, Gradebook
from .._store.documents import identify
from .._util.errors import GraderError
from .._util.phrases import listed
from .._util.tables import LARGEST_TABLE, read_csv_text


def write_marks(book: Gradebook, scheme: Scheme, rows: list[Row]) -> None:
    check_unedited(book)
    content, settings = marks_csv(scheme, rows).encode(), book.record.settings
    # Store the content first, so that after a kill the file is not mistaken for an edited one.
    key = book.evidence.put(content)
    written = (*(each for each in settings.marks_files if each != key), key)
    book.save(replace(book.record, settings=replace(settings, marks_files=written)))
    write_file(book.folder / MARKS_FILE, content)


def written_sheets(book: Gradebook) -> list[Sheet]:
    """Return each `marks.csv` that has been written, the latest last."""
    return [Sheet(book.evidence.get(key).decode()) for key in book.record.settings.marks_files]


def check_unedited(book: Gradebook) -> None:
    keys, path = book.record.settings.marks_files, book.folder / MARKS_FILE
    if not keys or not path.is_file():
        return
    content = read_file(path, LARGEST_TABLE)
    if not content or identify(content) in keys:
        return
    try:
        table = marks_table(read_csv_text(path))
    except GraderError:
        table = None
    edits = ["it is no longer as it was written"]
    if table:
        # A run that stopped may have stored its marks, and not written them.
        sheets = written_sheets(book)[-1 if book.record.settings.is_finished else 0 :]
        edits = min((sheet.edits(table) for sheet in sheets), key=len)
    if edits:
        raise GraderError(
            f"{path} has been edited ({listed(edits)}), but marks are not read from there. To enter"
            " the edits, move it to a new name, and give that to `grade` as --adjustments. To drop"
            " them, delete it"
        )
