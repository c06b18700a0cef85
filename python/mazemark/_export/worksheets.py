"""Writing a system's worksheet, filled in."""

from pathlib import Path

from mazemark_common.files import read_file, write_file

from .._grading.graded import Graded
from .._grading.roster_times import roster_zone
from .._lms.filling import Filling
from .._lms.sending import Grade
from .._store.documents import identify
from .._store.sent import Sent
from .._util.errors import Warn
from .._util.outputs import check_replaceable
from .._util.tables import LARGEST_TABLE

_FILE = "file"


def write_worksheet(
    target: str,
    text: str,
    graded: Graded,
    grades: list[Grade],
    sent: Sent,
    out: Path,
    *,
    column: str | None,
    scale: bool,
    warn: Warn,
) -> list[str]:
    """Fill in `text`, a worksheet of the system named `target`. Return advice on uploading it."""

    def is_ours(path: Path) -> bool:
        """Compare digests, since a download or a tutor's own worksheet looks much like ours."""
        return str(identify(read_file(path, LARGEST_TABLE))) in sent.values(target, _FILE)

    check_replaceable(out, is_ours, f"an unedited export --to {target} of this grading")
    settings = graded.record.settings
    filled = Filling(target, text, column, sent, warn).fill(
        grades, graded.scheme, settings.deadline, roster_zone(settings), scale=scale
    )
    sent.add(target, _FILE, str(identify(filled.text.encode())))
    sent.save()
    write_file(out, filled.text.encode())
    return filled.advice
