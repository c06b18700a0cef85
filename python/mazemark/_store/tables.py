"""Reading and writing the tables, so that damage is always noticed."""

import json
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import lru_cache
from importlib import resources
from typing import Any

import msgspec

from .record import Record

APPLICATION, VERSION = int.from_bytes(b"maze"), 2
RECORD_TABLES = Record.__struct_fields__

# There are too many observations to check in Python. Any flipped bit changes this sum.
_OBSERVATION_CHECKSUM = "{} % 1000000007 + {} % 1000000009 + {} % 1000000021"
# A row whose header is damaged can read as nulls.
_IS_SOUND_OBSERVATION = "coalesce(checksum = {}, 0)".format(
    _OBSERVATION_CHECKSUM.format("files", "trial", "observation")
)

Rows = list[tuple[Any, ...]]
_pack = msgspec.msgpack.Encoder().encode
_fraction = lru_cache(1 << 12)(Fraction)


class BeyondRepairError(Exception):
    """Both copies of a table of the record are damaged."""


def new_database() -> sqlite3.Connection:
    """An empty one, in a temporary file that SQLite removes."""
    database = sqlite3.connect("")
    database.executescript(resources.files(__package__).joinpath("schema.sql").read_text("utf-8"))
    database.executescript(
        f"PRAGMA application_id = {APPLICATION}; PRAGMA user_version = {VERSION}"
    )
    return database


def insert(database: sqlite3.Connection, table: str, rows: Iterable[tuple[Any, ...]]) -> None:
    """Into a table that has checksums."""
    for row in rows:
        places = ", ".join("?" * (len(row) + 1))
        database.execute(f"REPLACE INTO {table} VALUES ({places})", (*row, zlib.crc32(_pack(row))))


def insert_observations(database: sqlite3.Connection, files: int, by_trial: dict[int, int]) -> None:
    checksum = _OBSERVATION_CHECKSUM.format("?1", "?2", "?3")
    rows = ((files, trial, observation) for trial, observation in by_trial.items())
    database.executemany(f"REPLACE INTO observations VALUES (?1, ?2, ?3, {checksum})", rows)


class Reader:
    """Gives what is sound, and notes in `damaged` each table that is not."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self.damaged: set[str] = set()

    def check_structure(self) -> None:
        if list(self._select("the file's structure", "PRAGMA quick_check(1)")) != [("ok",)]:
            self.damaged.add("the file's structure")

    def evidence(self, table: str) -> Iterator[tuple[Any, ...]]:
        for stored in self._select(table, f"SELECT * FROM {table}"):
            row = stored[:-1]
            if zlib.crc32(_pack(row)) == stored[-1]:
                yield row
            else:
                self.damaged.add(table)

    def check_observations(self) -> None:
        query = f"SELECT 1 FROM observations WHERE NOT {_IS_SOUND_OBSERVATION} LIMIT 1"
        if list(self._select("observations", query)):
            self.damaged.add("observations")

    def copy_evidence(self, target: sqlite3.Connection) -> None:
        """All that is sound, but for the verdicts, which may rest on what is not."""
        for table in "contents", "hunts":
            insert(target, table, self.evidence(table))
        query = f"SELECT * FROM observations WHERE {_IS_SOUND_OBSERVATION}"
        rows = self._select("observations", query)
        target.executemany("REPLACE INTO observations VALUES (?, ?, ?, ?)", rows)
        target.execute(
            "DELETE FROM observations WHERE observation NOT IN (SELECT id FROM contents)"
        )

    def record(self) -> dict[str, Rows]:
        copies = dict(self.evidence("copies"))
        tables = {}
        for table in RECORD_TABLES:
            tables[table] = list(self._select(table, f"SELECT * FROM {table} ORDER BY rowid"))
            if table in copies:
                copy = msgspec.msgpack.decode(zlib.decompress(copies[table]), type=Rows)
                if copy != tables[table]:
                    self.damaged.add(table)
                    tables[table] = copy
            elif table in self.damaged:
                raise BeyondRepairError(table)
            else:
                self.damaged.add("copies")
        return tables

    def _select(self, table: str, query: str) -> Iterator[tuple[Any, ...]]:
        try:
            yield from self._database.execute(query)
        except (sqlite3.DatabaseError, UnicodeDecodeError, MemoryError) as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_IOERR):  # the machine's, not the file's
                raise
            self.damaged.add(table)


def to_record(tables: dict[str, Rows]) -> Record:
    settings = {name: json.loads(value) for name, value in tables["settings"]}
    fields = tables | {"settings": settings}
    return msgspec.convert(fields, Record, strict=False, dec_hook=lambda _, text: _fraction(text))


def write_table(database: sqlite3.Connection, table: str, record: Record) -> None:
    """Replaces one table of the record, and its copy."""
    rows = msgspec.to_builtins(getattr(record, table), enc_hook=str)
    if table == "settings":
        rows = [(name, json.dumps(value)) for name, value in rows.items()]
    database.execute(f"DELETE FROM {table}")
    if rows:
        database.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(rows[0]))})", rows)
    insert(database, "copies", [(table, zlib.compress(_pack(rows), 1))])
