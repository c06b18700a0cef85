"""Opening and saving `results.sqlite`.

A gradebook that is new, migrated or repaired is built in a temporary database, which takes the
file's place, whole, when it is first saved. So a refusal or a kill before then changes nothing.
"""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from msgspec.structs import replace

from .._util.errors import GraderError
from . import tables
from .evidence import Evidence
from .record import Record, Submission

FILE, MARKS_FILE = "results.sqlite", "marks.csv"
_LOCK_FILE = ".lock"
_PATIENCE_SECONDS = 30
_REMEDY = "put back a copy of it, or mark into a new folder"


class Gradebook:
    """`record` is as it was last saved. `damage` names the tables that had to be repaired."""

    def __init__(self, folder: Path, resources: ExitStack) -> None:
        self.folder, self._resources = folder, resources
        self._path = folder / FILE
        self._is_locked = self._is_saved = self._is_in_place = False
        self.is_new = False
        self.damage: set[str] = set()

    def load(self, *, may_create: bool) -> None:
        version = self._version()
        if version is None:
            self._create(may_create=may_create)
        elif version == 1:
            from .._grading.migrations.version_1 import migrate

            self._use_new_database()
            with closing(self._connect()) as old:
                self.record = migrate(old, self.evidence)
        else:
            self._read()

    def save(self, record: Record) -> None:
        """With all the evidence that has been added."""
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
        """SQLite's lock works on any system and file server, and ends with its process."""
        path = self.folder / _LOCK_FILE
        is_ours = not path.exists()
        holder = sqlite3.connect(path, timeout=0)
        try:
            holder.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            holder.close()
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
            raise self._in_use() from None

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
        """`None` if there is no file, or an empty one."""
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
                f" lose any adjustments in it: {_REMEDY}"
            )
        if not may_create:
            raise GraderError(
                f"{self.folder} holds no results: `mazemark grade SUBMISSIONS --out DIR` makes them"
            )
        self._use_new_database()
        self.record, self.is_new = Record(), True

    def _use_new_database(self, salvage: tables.Reader | None = None) -> None:
        database = self._resources.enter_context(closing(tables.new_database()))
        if salvage:
            salvage.copy_evidence(database)
        self.evidence = Evidence(database, tables.Reader(database))

    def _read(self) -> None:
        database = self._resources.enter_context(closing(self._connect()))
        reader = tables.Reader(database)
        database.execute("BEGIN")  # so that a grader at work cannot change it half way
        reader.check_structure()
        reader.check_observations()
        self.record = tables.to_record(reader.record())
        self.evidence = Evidence(database, reader)
        database.rollback()
        self.damage = reader.damaged
        self._is_in_place = not self.damage
        if self.damage:
            self._use_new_database(salvage=reader)
            database.close()
            submissions = list(map(self._with_files_checked, self.record.submissions))
            mends = [
                m for m in self.record.mends if not m.mended or self.evidence.has_files(m.mended)
            ]
            self.record = replace(self.record, submissions=submissions, mends=mends)

    def _with_files_checked(self, submission: Submission) -> Submission:
        if submission.files is None or self.evidence.has_files(submission.files):
            return submission
        note = "its stored files were damaged: give the submissions again"
        return replace(submission, files=None, is_unreadable=True, note=note)

    def _put_in_place(self) -> None:
        if not self._is_locked:
            self.folder.mkdir(parents=True, exist_ok=True)
            self.lock()
            if self._version() is not None:
                raise self._in_use()
        draft = self.folder / f"{FILE}.draft"
        draft.unlink(missing_ok=True)
        try:
            with closing(sqlite3.connect(draft)) as copy:
                copy.execute("PRAGMA journal_mode = OFF")  # a draft is of no use unless it is whole
                self.evidence.database.backup(copy)
            if self._path.exists():
                shutil.copymode(self._path, draft)
            os.replace(draft, self._path)
        finally:
            draft.unlink(missing_ok=True)
        self.evidence.database.close()
        self.evidence.database = self._resources.enter_context(closing(self._connect()))
        self._is_in_place = True


@contextmanager
def open_gradebook(
    folder: Path, *, to_change: bool = False, may_create: bool = False
) -> Iterator[Gradebook]:
    """Only one may be open `to_change` at a time. Whatever is not saved or committed is dropped."""
    path = folder / FILE
    try:
        with ExitStack() as resources:
            book = Gradebook(folder, resources)
            if to_change and path.exists():
                book.lock()
            book.load(may_create=may_create)
            yield book
    except tables.BeyondRepairError as error:
        raise GraderError(f"{path} is damaged in its {error}: {_REMEDY}") from error
    except sqlite3.OperationalError as error:
        advice = "what was stored is safe, and the same command carries on"
        raise GraderError(f"{path}: {error}; {advice}") from error
    except sqlite3.DatabaseError as error:
        raise GraderError(f"{path} is damaged ({error}): {_REMEDY}") from error
