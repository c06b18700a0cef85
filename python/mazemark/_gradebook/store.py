"""The results database: `results.sqlite` in a grading's folder."""

import hashlib
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from fractions import Fraction
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from .._errors import GraderError
from .model import Grading, Row

Value = TypeVar("Value")

_FILE = "results.sqlite"
_APPLICATION, _VERSION = int.from_bytes(b"maze"), 1
_SCHEMA = f"""
BEGIN;
-- MessagePack, compressed. Each value is kept once, however many submissions gave it.
CREATE TABLE blobs (id INTEGER PRIMARY KEY, digest BLOB UNIQUE NOT NULL, content BLOB NOT NULL);
-- What a submission's files gave for a question: a digest of all else that can change the result.
CREATE TABLE results (
    files INTEGER REFERENCES blobs, question BLOB, result INTEGER NOT NULL REFERENCES blobs,
    PRIMARY KEY (files, question)
) WITHOUT ROWID;
-- The seed, the adjustments, and the last finished grading with its rows.
CREATE TABLE settings (name TEXT PRIMARY KEY, value BLOB NOT NULL);
PRAGMA application_id = {_APPLICATION};
PRAGMA user_version = {_VERSION};
COMMIT;
"""


def encode(value: object) -> bytes:
    return msgspec.msgpack.encode(value, enc_hook=str)  # a Fraction, as "1/3"


def decode(content: bytes, kind: type[Value]) -> Value:
    return msgspec.msgpack.decode(content, type=kind, dec_hook=lambda _, text: Fraction(text))


def digest(value: object) -> bytes:
    return hashlib.sha256(encode(value)).digest()


class Store:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def put(self, value: object) -> int:
        """The id of a blob with this value."""
        content = encode(value)
        key = hashlib.sha256(content).digest()
        known = self._one("SELECT id FROM blobs WHERE digest = ?", key)
        insert = "INSERT INTO blobs (digest, content) VALUES (?, ?)"
        return (
            known or self._database.execute(insert, [key, zlib.compress(content, 1)]).lastrowid or 0
        )

    def get(self, blob: int, kind: type[Value]) -> Value:
        return decode(
            zlib.decompress(self._one("SELECT content FROM blobs WHERE id = ?", blob)), kind
        )

    def results(self, files: int) -> dict[bytes, int]:
        query = "SELECT question, result FROM results WHERE files = ?"
        return dict(self._database.execute(query, [files]))

    def record(self, files: int, results: Iterable[tuple[bytes, object]]) -> None:
        rows = [(files, question, self.put(result)) for question, result in results]
        self._database.executemany("REPLACE INTO results VALUES (?, ?, ?)", rows)
        self._database.commit()

    def setting(self, name: str, kind: type[Value]) -> Value | None:
        content = self._one("SELECT value FROM settings WHERE name = ?", name)
        return decode(content, kind) if content else None

    def remember(self, **settings: object) -> None:
        rows = [(name, encode(value)) for name, value in settings.items()]
        self._database.executemany("REPLACE INTO settings VALUES (?, ?)", rows)
        self._database.commit()

    def last_grading(self) -> tuple[Grading, list[Row]]:
        grading, rows = self.setting("grading", Grading), self.setting("rows", list[Row])
        if grading is None or rows is None:
            raise GraderError("this grading has not finished: run `mazemark grade` again")
        return grading, rows

    def _one(self, query: str, *parameters: object) -> Any:
        rows = self._database.execute(query, parameters).fetchall()
        return rows[0][0] if rows else None


@contextmanager
def open_store(folder: Path, *, create: bool = False) -> Iterator[Store]:
    path = folder / _FILE
    if create:
        folder.mkdir(parents=True, exist_ok=True)
    elif not path.is_file():
        raise GraderError(f"{folder} holds no results: give the --out folder of `mazemark grade`")
    try:
        with closing(sqlite3.connect(path, timeout=30)) as database:
            application, version, tables = database.execute(
                "SELECT *, (SELECT count(*) FROM sqlite_master)"
                " FROM pragma_application_id, pragma_user_version"
            ).fetchone()
            if create and not tables:
                database.executescript(_SCHEMA)
            elif application != _APPLICATION:
                raise GraderError(f"{path} is not a mazemark database")
            elif version != _VERSION:
                raise GraderError(f"{path} was written by a newer mazemark (format {version})")
            yield Store(database)
    except sqlite3.OperationalError as error:
        advice = "what was stored is safe, and the same command carries on"
        raise GraderError(f"{path}: {error}; {advice}") from error
    except sqlite3.DatabaseError as error:
        raise GraderError(f"{path}: {error}") from error
