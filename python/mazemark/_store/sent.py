"""`sent.sqlite`, a log of what was sent to other systems, to tell it from what people entered.

It is separate from the gradebook, because an export must not change or migrate the gradebook.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from .._util.errors import GraderError
from .._util.outputs import create_private

SENT_FILE, _VERSION = "sent.sqlite", 1
_TABLE = "CREATE TABLE IF NOT EXISTS sent (recipient TEXT, kind TEXT, value TEXT)"


class Sent:
    """The values of each kind that each recipient may now hold from us, the latest last."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / SENT_FILE
        self._values: dict[tuple[str, str], list[str]] = defaultdict(list)
        self._changed: set[tuple[str, str]] = set()
        if self._path.exists():
            with self._database() as database:
                for *key, value in database.execute("SELECT * FROM sent ORDER BY rowid"):
                    self._values[tuple(key)].append(value)

    def values(self, recipient: str, kind: str) -> list[str]:
        return self._values.get((recipient, kind), [])

    def add(self, recipient: str, kind: str, value: str) -> None:
        earlier = [each for each in self.values(recipient, kind) if each != value]
        self._set(recipient, kind, [*earlier, value])

    def replace(self, recipient: str, kind: str, value: str) -> None:
        self._set(recipient, kind, [value])

    def confirm(self, recipient: str, kind: str, value: str) -> None:
        """Record that a value has arrived, by forgetting the values sent before it.

        If one of those appears in the other system again, a person must have entered it.
        """
        if value in (values := self.values(recipient, kind))[1:]:
            self._set(recipient, kind, values[values.index(value) :])

    def _set(self, recipient: str, kind: str, values: list[str]) -> None:
        self._values[recipient, kind] = values
        self._changed.add((recipient, kind))

    def save(self) -> None:
        if not self._changed:
            return
        create_private(self._path)
        rows = [(*key, value) for key in self._changed for value in self._values[key]]
        with self._database() as database, database:
            database.executemany("DELETE FROM sent WHERE recipient = ? AND kind = ?", self._changed)
            database.executemany("INSERT INTO sent VALUES (?, ?, ?)", rows)
        self._changed.clear()

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self._path)) as database:
                [(version,)] = database.execute("PRAGMA user_version")
                if version > _VERSION:
                    raise GraderError(f"{self._path} was written by a newer mazemark")
                if not version:
                    database.executescript(
                        f"{_TABLE}; CREATE INDEX IF NOT EXISTS by_key ON sent (recipient, kind);"
                        f" PRAGMA user_version = {_VERSION}"
                    )
                yield database
        except sqlite3.OperationalError as error:
            raise GraderError(f"{self._path}: {error}") from error
        except sqlite3.DatabaseError as error:
            raise GraderError(
                f"{self._path} is damaged ({error}). Delete it. Grades that were sent earlier will"
                " then be treated as entered by a person, and changing them will need --replace"
            ) from error
