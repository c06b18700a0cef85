"""Writing `marks.csv`, but never over something that a person has typed into it."""

from msgspec.structs import replace

from mazemark_common.files import read_file, write_file

from .._assignment.parsing import parse_scheme
from .._assignment.scheme import Scheme
from .._marks.edits import WrittenMarks, marks_table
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
    # It is stored first, so that after a kill the file is still known to be ours.
    key = book.evidence.put(content)
    written = (*(each for each in settings.marks_files if each != key), key)
    book.save(replace(book.record, settings=replace(settings, marks_files=written)))
    write_file(book.folder / MARKS_FILE, content)


def written_marks(book: Gradebook, scheme: Scheme, *, only_last: bool = False) -> WrittenMarks:
    keys = book.record.settings.marks_files[-1 if only_last else 0 :]
    return WrittenMarks((book.evidence.get(key).decode() for key in keys), scheme)


def check_unedited(book: Gradebook) -> None:
    settings, path = book.record.settings, book.folder / MARKS_FILE
    if not settings.marks_files or not path.is_file():
        return
    content = read_file(path, LARGEST_TABLE)
    if not content or identify(content) in settings.marks_files:
        return
    try:
        table = marks_table(read_csv_text(path))
    except GraderError:
        table = None
    written = written_marks(book, parse_scheme(settings.scheme), only_last=settings.is_finished)
    if edits := list(written.edits(table)) if table else ["it is no longer as it was written"]:
        raise GraderError(
            f"{path} has been edited ({listed(edits)}), but marks are not read from there. To enter"
            " the edits, rename it, say to edits.csv, and give that to `grade` as --adjustments. To"
            " drop them, delete it"
        )
