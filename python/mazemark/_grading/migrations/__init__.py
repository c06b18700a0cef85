"""Reading the gradebooks of earlier releases.

Each version is read as plain dictionaries, so that the current classes are free to change.
"""

import sqlite3
from collections.abc import Callable
from contextlib import closing

from msgspec.structs import replace

from ..._marks.marks_csv import marks_csv
from ..._store.evidence import Evidence
from ..._store.record import Record, Settings
from ..._store.tables import new_database
from ..graded import Graded

CheckTrust = Callable[[Settings, Evidence], None]


def migrate(
    old: sqlite3.Connection,
    version: int,
    evidence: Evidence,
    *,
    check_trust: CheckTrust,
    to_regrade: bool,
) -> tuple[Record, bool]:
    """Return the old record, and whether its marks were given by rules that have since changed.

    The old results are added to `evidence`. With `to_regrade`, results that the current rules
    cannot use are left out, to be run again. Damaged results are always left out.
    """
    from . import version_1, version_2  # imported late, since they are seldom needed

    def read(evidence: Evidence, *, to_regrade: bool) -> tuple[Record, bool]:
        if version == 1:
            return version_1.migrate(old, evidence), False
        return version_2.migrate(old, evidence, check_trust, to_regrade=to_regrade)

    try:
        record, is_outdated = read(evidence, to_regrade=to_regrade)
        if is_outdated and to_regrade:
            with closing(new_database()) as database:
                whole = Evidence(database)
                marks = _last_marks_file(read(whole, to_regrade=False)[0], whole)
        else:
            marks = _last_marks_file(record, evidence)
    except (ValueError, LookupError, TypeError, AttributeError, ZeroDivisionError) as error:
        raise sqlite3.DatabaseError(f"it cannot be read: {error!r}") from error
    settings = replace(record.settings, marks_files=(evidence.put(marks),) if marks else ())
    return replace(record, settings=settings), is_outdated


def _last_marks_file(record: Record, evidence: Evidence) -> bytes:
    """Return `marks.csv` as the last run wrote it, or empty bytes if it cannot be reproduced."""
    if not record.settings.is_finished:
        return b""
    graded = Graded(record, evidence, may_add=True)
    is_as_stored = [row.mark for row in graded.rows] == [last.mark for last in record.marks]
    return marks_csv(graded.scheme, graded.rows).encode() if is_as_stored else b""
