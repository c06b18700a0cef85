"""Reading the gradebooks of earlier releases.

Each version is read as plain dictionaries, so that today's classes are free to change.
"""

import sqlite3

from ..._store.evidence import Evidence
from ..._store.record import Record


def migrate(
    old: sqlite3.Connection, version: int, evidence: Evidence, *, to_regrade: bool
) -> tuple[Record, bool]:
    """Return the old record, and whether its marks were given by rules that have since changed.

    The old results are added to `evidence`. If it is opened `to_regrade`, those that today's rules
    cannot use are left out, to be run again. So is whatever is damaged.
    """
    from . import version_1, version_2  # late, since they are seldom needed

    try:
        if version == 1:
            return version_1.migrate(old, evidence), False
        return version_2.migrate(old, evidence, to_regrade=to_regrade)
    except (ValueError, LookupError, TypeError, AttributeError, ZeroDivisionError) as error:
        raise sqlite3.DatabaseError(f"it cannot be read: {error!r}") from error
