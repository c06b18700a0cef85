"""The folder that a test runs in, and the files that catch its output.

All that a test leaves behind is untrusted.
"""

from __future__ import annotations

import errno
import hashlib
import os
import re
import shutil
import site
import stat
import sys
import tempfile
import time
from collections.abc import Callable, Set
from contextlib import suppress
from dataclasses import replace
from io import FileIO
from itertools import count

from . import refusals
from .file_systems import unstorable
from .interference import Attempt, Interference
from .notebooks import runnable
from .program import TRACER_FILE, read_notes, tracer_file
from .runs import Ending, Files, Observation, Raised, Setup, Trial
from .source import module_file
from .verdicts import IMPORT_TEST

MOST_READ = 2 << 20
_LARGEST_WRITTEN = 9 << 20  # room for the descriptions of a value and of its arguments
_MOST_NOTES, _MOST_STEPS = 16 << 20, 50_000  # of a suite
_MOST_ENTRIES = 2_000
_MOST_COLLECTED = 100
_LONG_AGO = 1_000_000_000  # the time of a file that was laid out, so that writing to it shows
_FEWEST_INODES = 16
_STDERR_KEPT = 2_000
_PATIENCE_SECONDS = 2 if sys.platform == "win32" else 0
_STREAMS = "stdout", "stderr", "outcome", "signals"
_OUR_FAULTS = errno.EMFILE, errno.ENFILE, errno.ENOMEM, errno.EIO
_CAREFULLY = sum(getattr(os, name, 0) for name in ("O_NOFOLLOW", "O_NONBLOCK", "O_BINARY"))


def read_regular_file(path: str | os.PathLike[str], most_bytes: int) -> bytes | None:
    """The start of a regular file. `None` for anything else, such as a link or a FIFO."""
    try:
        file = os.open(path, _CAREFULLY)
    except OSError as error:
        if error.errno in _OUR_FAULTS:
            raise
        return None
    try:
        status = os.fstat(file)
        return (
            os.read(file, min(status.st_size, most_bytes)) if stat.S_ISREG(status.st_mode) else None
        )
    finally:
        os.close(file)


def _fast_folder() -> str | None:
    """One in memory, which saves a tenth of a test's cost, unless it is small or not wanted."""
    is_wanted = sys.platform == "linux" and "TMPDIR" not in os.environ
    is_usable = is_wanted and os.access("/dev/shm", os.W_OK)
    return "/dev/shm" if is_usable and shutil.disk_usage("/dev/shm").free > 2 << 30 else None


class Scratch:
    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self.root = os.path.realpath(tempfile.mkdtemp(prefix="mazemark-", dir=_fast_folder()))
        self.folder = os.path.join(self.root, "work")
        self.streams_folder = os.path.join(self.root, "streams")
        self.streams = [f"{self.streams_folder}/{name}" for name in _STREAMS]
        self._reserved = {setup.input_name, *(c.writes for c in setup.commands.values())}
        self._collects = setup.is_for_model or any(c.collects for c in setup.commands.values())
        try:
            os.mkdir(self.folder)
            os.mkdir(self.streams_folder)
            for stream in self.streams:
                _write(stream, b"")
        except OSError:
            self.remove()
            raise

    def environment(self) -> dict[str, str]:
        """All the variables that a test sees."""
        variables = {
            "HOME": self.folder,
            "TMPDIR": self.folder,
            "PATH": os.defpath,
            "LC_ALL": "C.UTF-8",
            "PYTHONUTF8": "1",
            "PYTHONHASHSEED": str(self._setup.hash_seed),
            "PYTHONDONTWRITEBYTECODE": "1",
            "OPENBLAS_NUM_THREADS": "1",  # or NumPy starts a thread, which a fork would lose
            "MALLOC_ARENA_MAX": "1",  # or each thread reserves 64 MB of the memory limit
            "MIMALLOC_ARENA_RESERVE": "0",  # or a free-threaded Python reserves 1 GB of it
        }
        if site.USER_BASE and site.USER_SITE in sys.path:  # where `pip install --user` puts things
            variables["PYTHONUSERBASE"] = site.USER_BASE
        if sys.platform == "win32":
            windows = os.environ["SYSTEMROOT"]  # without which Python cannot start
            homes = "USERPROFILE", "APPDATA", "LOCALAPPDATA", "TEMP", "TMP"
            variables.update(dict.fromkeys(homes, self.folder), SYSTEMROOT=windows)
            variables.update(PATH=rf"{windows}\System32", USERNAME="student")
        return variables

    def lay_out(self, files: Files, trial: Trial) -> None:
        """Leave only `files` and the input in the folder, and nothing in the streams.

        A file that the test must write is left out, so that handing one in gains nothing.
        """
        self._empty()
        to_write = {name for name, _ in trial.reads if name not in self._setup.provided}
        self._withheld = [] if trial.has_withheld_files else self._withheld_among(files)
        left_out = to_write.union(self._withheld)
        ours = {self._setup.input_name, module_file(self._setup.module), *self._setup.provided}
        left_out |= unstorable({*files, self._setup.input_name}, first=ours)
        for name, content in files.items():
            if name.partition("/")[0] not in self._reserved and name not in left_out:
                self._lay(name, runnable(content))
        self._lay(self._setup.input_name, self._setup.input_of(trial).encode())
        if trial.own and trial.own.recording:
            self._lay(TRACER_FILE, tracer_file(trial.own.recording))
        for stream in self.streams:
            if os.path.getsize(stream):
                _insist(os.remove, stream)  # ext4 would flush a truncated file to the disk
                _write(stream, b"")
        self._laid_out = sum(map(len, files.values()))
        self._token = self._setup.command_of(trial).progress_token if trial.own else ""
        self._size_of_notes = self._steps = 0

    def has_progressed(self) -> bool:
        """Tell whether a suite has gone on to another step since this was last asked."""
        if not self._token or (size := os.path.getsize(self.streams[2])) == self._size_of_notes:
            return False
        steps = _read_stream(self.streams[2], _MOST_NOTES).count(self._token.encode())
        before, self._steps, self._size_of_notes = self._steps, steps, size
        return before < steps <= _MOST_STEPS

    def _withheld_among(self, files: Files) -> list[str]:
        """A student's own file may have the name of one that is provided only if imported."""
        return [
            name
            for name in self._setup.withheld
            if name in files
            and hashlib.sha256(files[name]).hexdigest() == self._setup.provided[name]
        ]

    def limit_passed(self) -> Ending | None:
        if os.path.getsize(self.streams[0]) > self._setup.limits.output_bytes:
            return "output"
        room, entries = (self._setup.limits.disk_mb << 20) + self._laid_out, 0
        if os.path.getsize(self.streams[1]) > self._setup.limits.disk_mb << 20:
            return "disk"
        folders = [self.folder]
        try:
            for folder in folders:
                with suppress(FileNotFoundError), os.scandir(folder) as listing:
                    for entry in listing:
                        entries += 1
                        room -= entry.stat(follow_symlinks=False).st_size
                        if room < 0 or entries > _MOST_ENTRIES:
                            return "disk"
                        if entry.is_dir(follow_symlinks=False):
                            folders.append(entry.path)
        except OSError as error:
            if error.errno in _OUR_FAULTS:
                raise
            return "disk"  # a folder that it has made unreadable, or nested too deep to name
        return None

    def observe(self, trial: Trial, ending: Ending, status: int, words: Set[str]) -> Attempt:
        """Read what the test left. Raise `Interference` if the machine was at fault.

        A negative `status` is the signal that ended the test or left it stopped. `words` are those
        of its code.
        """
        if ending in ("exit", "signal", "time"):
            ending = self.limit_passed() or ending
        handled = _read_stream(self.streams[3], MOST_READ)
        signals = frozenset([*handled, -status] if status < 0 else handled)
        stdout = as_text(printed := _read_stream(self.streams[0], self._setup.limits.output_bytes))
        command = self._setup.command_of(trial)
        has_many_notes = command.progress_token or command.recording
        noted = _read_stream(self.streams[2], _MOST_NOTES if has_many_notes else 1 << 17)
        notes, steps = (
            read_notes(noted),
            noted.decode("latin-1") if command.progress_token else None,
        )
        if command.traced_after:  # whose only result is its proof, whatever else happens to it
            seen = Observation("loop" if notes.loop else "exit", written=steps, loop=notes.loop)
            return Attempt(seen, frozenset())
        if ending == "disk":  # so it may have filled the disk itself
            return Attempt(Observation(ending, stdout, written=steps), signals)
        self._require_room()
        refused = refusals.refused(notes.errors, confined=self._setup.confined)
        events = tuple(notes.events) if command.recording else ()
        if ending not in ("exit", "signal"):
            seen = Observation(ending, stdout, written=steps, refused=refused, events=events)
            return Attempt(seen, signals)
        stderr = as_text(_read_stream(self.streams[1], MOST_READ))[-_STDERR_KEPT:]
        if not notes.started:
            raise Interference(f"a test could not start: {stderr.strip() or 'it was killed'}")
        writes = command.writes
        written = self._read(writes, _LARGEST_WRITTEN) if writes else steps
        files = self._written_files() if command.collects or self._setup.is_for_model else {}
        for name, most_bytes in trial.reads:
            if (text := self._read(name, most_bytes)) is not None:
                files[name] = text
        observation = Observation(
            ending,
            stdout,
            stderr.replace(self.folder + os.sep, ""),
            written=written,
            raised=notes.raised,
            refused=refused,
            missing=refusals.missing_library(notes.errors, words),
            files={name: text for name, text in files.items() if name != writes},
            status=max(status, 0) if notes.status is None else notes.status,
            cell_error=notes.cell_error,
            events=events,
            lacks_a_withheld_file=trial == IMPORT_TEST.trial
            and self._is_for_lack_of_a_withheld_file(notes.raised or notes.cell_error),
        )
        return Attempt(with_readings(observation, printed, notes.reads), signals)

    def _is_for_lack_of_a_withheld_file(self, raised: Raised | None) -> bool:
        if not (raised and (quoted := re.search(r"'([^']+)'|^\S+(?= not found)", raised.message))):
            return False
        name = (quoted[1] or quoted[0]).replace(self.folder, ".")
        if raised.name in ("ModuleNotFoundError", "ImportError"):
            places = [name.replace(".", "/"), name.replace(".", "/") + ".py"]
        else:
            places = [os.path.normpath(name).replace(os.sep, "/")]
            places *= raised.name == "FileNotFoundError"
        return any(f"/{place}/" in f"/{path}/" for place in places for path in self._withheld)

    def _read(self, name: str, most_bytes: int) -> str | None:
        path = f"{self.folder}/{name}"
        if "/" in name and os.path.realpath(path) != os.path.normpath(path):
            return None  # one of its folders is a link
        content = read_regular_file(path, most_bytes)
        return None if content is None else as_text(content)

    def _written_files(self) -> dict[str, str]:
        """Read all of a model's files. Of a submission's, read the smallest, up to a limit."""
        found, folders = [], [self.folder]
        for folder in folders:
            for entry in os.scandir(folder):
                status = entry.stat(follow_symlinks=False)
                if stat.S_ISDIR(status.st_mode):
                    folders.append(entry.path)
                elif stat.S_ISREG(status.st_mode) and status.st_mtime != _LONG_AGO:
                    found.append((status.st_size, entry.path))
        files, room = {}, MOST_READ
        for number, (size, path) in enumerate(sorted(found)):
            room -= size
            if self._setup.is_for_model or (room >= 0 and number < _MOST_COLLECTED):
                name = as_text(os.fsencode(os.path.relpath(path, self.folder))).replace(os.sep, "/")
                files[name] = as_text(read_regular_file(path, size) or b"")
        return dict(sorted(files.items()))

    def _lay(self, name: str, content: bytes) -> None:
        path = f"{self.folder}/{name}"
        if "/" in name:
            os.makedirs(os.path.dirname(path), exist_ok=True)
        _write(path, content)
        if self._collects:
            os.utime(path, (_LONG_AGO, _LONG_AGO))

    def _require_room(self) -> None:
        if shutil.disk_usage(self.root).free < MOST_READ:
            raise Interference(f"the disk that holds {self.root} is full")
        if sys.platform != "win32":
            disk = os.statvfs(self.root)
            if disk.f_files and disk.f_favail < _FEWEST_INODES:  # some file systems count none
                raise Interference(f"the disk that holds {self.root} is full: it has no inodes")

    def remove(self) -> None:
        with suppress(OSError):
            self._empty()
        shutil.rmtree(self.root, ignore_errors=True)

    def _empty(self) -> None:
        """Unlike `shutil.rmtree`, copes with any depth and permissions, by lifting entries up."""
        if not self._setup.confined:
            os.chmod(self.folder, 0o700)
        while True:
            entries = list(os.scandir(self.folder))
            taken = {entry.name for entry in entries}
            names = (name for name in map(str, count()) if name not in taken)
            for entry in entries:
                if not entry.is_dir(follow_symlinks=False):
                    _insist(os.remove, entry.path)
                    continue
                os.chmod(entry.path, 0o700)
                for inner in list(os.scandir(entry.path)):
                    if inner.is_dir(follow_symlinks=False):
                        os.chmod(inner.path, 0o700)
                    _insist(os.rename, inner.path, os.path.join(self.folder, next(names)))
                _insist(os.rmdir, entry.path)
            if not any(entry.is_dir(follow_symlinks=False) for entry in entries):
                return


def _insist(change: Callable[..., None], path: str, *more: str) -> None:
    """Remove or rename a file, even one that Windows protects.

    It protects a read-only file, and one that a dying process or a virus scanner still has open.
    """
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while True:
        try:
            return change(path, *more)
        except PermissionError:
            if time.monotonic() >= deadline:
                raise
        with suppress(OSError):
            os.chmod(path, 0o700)
        time.sleep(0.01)


def _read_stream(path: str, most_bytes: int) -> bytes:
    """Most are empty, which is quicker to ask than to read."""
    return (read_regular_file(path, most_bytes) or b"") if os.path.getsize(path) else b""


def with_readings(seen: Observation, stdout: bytes, reads: list[tuple[int, str]]) -> Observation:
    """Add the output with and without prompts. `reads` are as in `Notes`."""
    if not reads:
        return seen
    start, without, prompted = 0, list[bytes](), list[bytes]()
    for end, prompt in sorted(reads, key=lambda read: read[0]):
        part, start = stdout[start:end], end
        without.append(part[: part.rfind(b"\n") + 1])
        prompted += part, prompt.encode()
    texts = (as_text(b"".join([*parts, stdout[start:]])) for parts in (without, prompted))
    less, more = (None if text == seen.stdout else text for text in texts)
    return replace(seen, without_prompts=less, with_prompts=more)


def as_text(content: bytes) -> str:
    return content.decode("utf-8", "backslashreplace").replace(os.linesep, "\n")


def _write(path: str, content: bytes) -> None:
    with FileIO(path, "w") as file:
        while content:
            content = content[file.write(content) :]
