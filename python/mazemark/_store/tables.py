"""Reading and writing the tables of the record."""

import json
import sqlite3
from fractions import Fraction
from functools import lru_cache
from importlib import resources
from typing import Any

import msgspec

from .record import Record

APPLICATION, VERSION = int.from_bytes(b"maze"), 3
RECORD_TABLES = Record.__struct_fields__

Rows = list[tuple[Any, ...]]
_fraction = lru_cache(1 << 12)(Fraction)


def new_database() -> sqlite3.Connection:
    """Return an empty gradebook, in a temporary file that SQLite removes."""
    database = sqlite3.connect("")
    database.executescript(resources.files(__package__).joinpath("schema.sql").read_text("utf-8"))
    database.executescript(
        f"PRAGMA application_id = {APPLICATION}; PRAGMA user_version = {VERSION}"
    )
    return database


def read_table(database: sqlite3.Connection, table: str) -> Rows:
    return database.execute(f"SELECT * FROM {table} ORDER BY rowid").fetchall()


def to_record(tables: dict[str, Rows]) -> Record:
    try:
        settings = {name: json.loads(value) for name, value in tables["settings"]}
        fields = tables | {"settings": settings}
        return msgspec.convert(
            fields, Record, strict=False, dec_hook=lambda _, text: _fraction(text)
        )
    except (ValueError, TypeError, ZeroDivisionError, msgspec.ValidationError) as error:
        raise sqlite3.DatabaseError(f"a row cannot be read: {error}") from error


def write_table(database: sqlite3.Connection, table: str, record: Record) -> None:
    """Replace one table of the record."""
    rows = msgspec.to_builtins(getattr(record, table), enc_hook=str)
    if table == "settings":
        rows = [(name, json.dumps(value)) for name, value in rows.items()]
    database.execute(f"DELETE FROM {table}")
    if rows:
        database.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(rows[0]))})", rows)
