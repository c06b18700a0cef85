"""Detecting whether a grading has changed since its report was written."""

from pathlib import Path

import msgspec

from .._store.documents import digest
from .graded import Graded

REPORT_INDEX = Path("report", "index.html")
_HEAD_BYTES = 1 << 10  # the stamp comes before the page's title


def stamp(graded: Graded) -> str:
    """Return a digest of what the pages show, for the marker's page to carry."""
    void = [test.is_void for test in graded.record.tests]
    rows = msgspec.to_builtins(graded.rows, enc_hook=str, order="deterministic")
    return f"{digest(graded.verdicts_key, void, rows):x}"


def has_stale_report(folder: Path, graded: Graded) -> bool:
    try:
        with (folder / REPORT_INDEX).open("rb") as page:
            return stamp(graded).encode() not in page.read(_HEAD_BYTES)
    except OSError:
        return False
