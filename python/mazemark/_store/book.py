"""Opening and saving `results.sqlite`.

A gradebook that is new or migrated is built in a temporary database, which takes the file's place,
whole, when it is first saved. So a refusal or a kill before then changes nothing.
"""

import os
import shutil
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from .._util.errors import GraderError
from .._util.outputs import create_private
from . import tables
from .evidence import Evidence
from .record import Record

FILE, BACKUP_FILE, MARKS_FILE = "results.sqlite", "results.backup.sqlite", "marks.csv"
_LOCK_FILE = ".lock"
_PATIENCE_SECONDS = 30
_FAULTS_OF_THE_MACHINE = {
    getattr(sqlite3, f"SQLITE_{name}")
    for name in ("BUSY", "CANTOPEN", "FULL", "IOERR", "LOCKED", "NOMEM", "PERM", "READONLY")
}
_REFUSED_LOCKS = sqlite3.SQLITE_BUSY, sqlite3.SQLITE_IOERR_LOCK, sqlite3.SQLITE_IOERR_RDLOCK

Migration = Callable[[sqlite3.Connection, int, Evidence], tuple[Record, bool]]
"""A function that reads an earlier version's database into new evidence, and returns its record.

It also says whether the stored marks were given by rules that have since changed.
"""


class Gradebook:
    """The database of one grading. `record` holds the record as it was last saved."""

    def __init__(self, folder: Path, resources: ExitStack) -> None:
        self.folder, self._resources = folder, resources
        self._path = folder / FILE
        self._is_locked = self._is_saved = self._is_in_place = False
        self.is_migrated = self.has_outdated_rules = False

    def load(self, migrate: Migration, *, may_create: bool) -> None:
        if (version := self._version()) is None:
            self._create(may_create=may_create)
        elif version < tables.VERSION:
            self._use_new_database()
            self.is_migrated = True
            with closing(self._connect()) as old:
                self.record, self.has_outdated_rules = migrate(old, version, self.evidence)
        else:
            self._read()

    def save(self, record: Record) -> None:
        """Store the record, with all the evidence that has been added."""
        for table in tables.RECORD_TABLES:
            if not self._is_in_place or getattr(record, table) is not getattr(self.record, table):
                tables.write_table(self.evidence.database, table, record)
        self.commit()
        if not self._is_in_place:
            self._put_in_place()
        self.record, self._is_saved = record, True

    def commit(self) -> None:
        self.evidence.database.commit()

    def lock(self) -> None:
        """Lock the folder. SQLite's lock works on any system, and ends with its process."""
        path = self.folder / _LOCK_FILE
        is_ours = not path.exists()
        create_private(path)
        if not (holder := _locked(path)):
            _require_locks(self.folder)
            raise self._in_use()

        @self._resources.callback
        def release() -> None:
            if is_ours and not self._is_saved:
                with suppress(OSError):
                    path.unlink()
            holder.close()

        self._is_locked = True

    def _in_use(self) -> GraderError:
        return GraderError(f"another grader is at work in {self.folder}; let it finish first")

    def _connect(self) -> sqlite3.Connection:
        return sqlite3.connect(self._path, timeout=_PATIENCE_SECONDS)

    def _version(self) -> int | None:
        """Return the format's version, or `None` if there is no file, or an empty one."""
        if not self._path.is_file():
            return None
        with closing(self._connect()) as database:
            try:
                application, version, table_count = database.execute(
                    "SELECT *, (SELECT count(*) FROM sqlite_master)"
                    " FROM pragma_application_id, pragma_user_version"
                ).fetchone()
            except UnicodeDecodeError as error:  # SQLite's message quotes the damaged bytes
                raise sqlite3.DatabaseError("malformed database schema") from error
        if not table_count:
            return None
        if application != tables.APPLICATION or version < 1:
            raise GraderError(f"{self._path} is not a mazemark database")
        if version > tables.VERSION:
            raise GraderError(f"{self._path} was written by a newer mazemark (format {version})")
        return int(version)

    def _create(self, *, may_create: bool) -> None:
        if (self.folder / MARKS_FILE).exists():
            raise GraderError(
                f"{self._path} is empty or gone, but {MARKS_FILE} is there, and starting anew would"
                f" lose any adjustments in it: {_remedy(self.folder)}"
            )
        if not may_create:
            raise GraderError(
                f"{self.folder} holds no results: `mazemark grade SUBMISSIONS --out DIR` makes them"
            )
        self._use_new_database()
        self.record = Record()

    def _use_new_database(self) -> None:
        self.evidence = Evidence(self._resources.enter_context(closing(tables.new_database())))

    def _read(self) -> None:
        database = self._resources.enter_context(closing(self._connect()))
        database.execute("BEGIN")  # so that a running grader cannot change it between reads
        if (found := database.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
            raise sqlite3.DatabaseError(found.rpartition("\n")[2])
        rows = {table: tables.read_table(database, table) for table in tables.RECORD_TABLES}
        self.record, self.evidence = tables.to_record(rows), Evidence(database)
        database.rollback()
        self._is_in_place = True

    def back_up(self) -> None:
        self._copy_to(self.folder / BACKUP_FILE)

    def _put_in_place(self) -> None:
        if not self._is_locked:
            self.folder.mkdir(parents=True, exist_ok=True)
            self.lock()
            if self._version() is not None:
                raise self._in_use()
        self._copy_to(self._path)
        self.evidence.database.close()
        self.evidence.database = self._resources.enter_context(closing(self._connect()))
        self._is_in_place = True

    def _copy_to(self, path: Path) -> None:
        """Replace a file by a copy of the database, whole or not at all."""
        draft = self.folder / f"{FILE}.draft"
        draft.unlink(missing_ok=True)
        try:
            create_private(draft)
            with closing(sqlite3.connect(draft)) as copy:
                copy.execute("PRAGMA journal_mode = OFF")  # an unfinished draft is discarded anyway
                self.evidence.database.backup(copy)
            if self._is_in_place:
                shutil.copymode(self._path, draft)
            os.replace(draft, path)
        finally:
            draft.unlink(missing_ok=True)


def _locked(path: Path) -> sqlite3.Connection | None:
    """Return a connection that holds the file's lock, or `None` if the lock is refused."""
    holder = sqlite3.connect(path, timeout=0)
    try:
        holder.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
    except sqlite3.OperationalError as error:
        holder.close()
        if error.sqlite_errorcode not in _REFUSED_LOCKS:
            raise
        return None
    return holder


def _require_locks(folder: Path) -> None:
    """Raise an error if the folder's file system does not support locks.

    SQLite reports that in the same way as a lock that is held, so try to lock a new file.
    """
    probe = folder / f"{_LOCK_FILE}.{os.urandom(8).hex()}"
    try:
        create_private(probe)
    except OSError:
        return
    try:
        if holder := _locked(probe):
            holder.close()
            return
    finally:
        probe.unlink()
    raise GraderError(
        f"{folder} is on a file system that refuses to lock files, as some file servers do. The"
        " gradebook needs locks: keep it on a local disk, and copy it there when it is done"
    )


def _remedy(folder: Path) -> str:
    if (folder / BACKUP_FILE).exists():
        return f"copy {folder / BACKUP_FILE} over it, which is as the last finished run left it"
    return "put back a copy of it, or mark into a new folder"


@contextmanager
def open_gradebook(
    folder: Path, migrate: Migration, *, to_change: bool = False, may_create: bool = False
) -> Iterator[Gradebook]:
    """Open a folder's gradebook. Changes that are not saved or committed are dropped.

    Only one grader at a time may open it `to_change`.
    """
    path = folder / FILE
    try:
        with ExitStack() as resources:
            book = Gradebook(folder, resources)
            if to_change and path.exists():
                book.lock()
            book.load(migrate, may_create=may_create)
            yield book
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorcode", 0)
        if code in _REFUSED_LOCKS:
            _require_locks(folder)
        if code & 0xFF in _FAULTS_OF_THE_MACHINE:
            advice = (
                "what was stored is safe, and the same command carries on once the cause is fixed"
            )
            raise GraderError(f"{path}: {error}; {advice}") from error
        raise GraderError(f"{path} is damaged ({error}): {_remedy(folder)}") from error
