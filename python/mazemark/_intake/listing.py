"""List the files of a folder or a zip. Nothing is unpacked to disk, and no link is followed."""

import ast
import io
import os
import stat
import time
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from enum import Enum, auto
from functools import partial
from itertools import islice
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from .._core.scratch import read_regular_file
from .._core.source import parse
from .._util.clutter import is_clutter
from .._util.errors import GraderError
from . import names

_MOST_UNPACKED = 4 << 30
_MOST_ENTRIES = 200_000
_LARGEST_SOURCE = 1 << 20
_UTF8_NAME = 1 << 11


class Kind(Enum):
    FILE = auto()
    FOLDER = auto()
    SPECIAL = auto()
    """The entry is a link, a FIFO or a device."""
    HIDDEN = auto()
    """The entry is hidden, or is a virtual environment. What it holds is not listed."""


class Entry(NamedTuple):
    """A file or a folder in a listing. Its content is read only on demand."""

    parts: tuple[str, ...]
    kind: Kind
    size: int = 0
    modified: float = 0
    read: Callable[[], bytes] = bytes
    is_converted: bool = False
    """True if the entry is a notebook whose `read` returns it as a Python script."""

    @property
    def path(self) -> str:
        return "/".join(self.parts)

    @property
    def name(self) -> str:
        return self.parts[-1]

    @property
    def is_python(self) -> bool:
        return self.kind is Kind.FILE and (self.is_converted or names.is_python(self.name))

    def source(self) -> bytes:
        """Read the file as code to be searched. One that is huge or unreadable gives nothing."""
        with suppress(GraderError):
            return self.read() if self.size <= _LARGEST_SOURCE else b""
        return b""

    def syntax_nodes(self) -> Iterable[ast.AST]:
        return ast.walk(tree) if (tree := parse(self.source())) else ()


@contextmanager
def listing(source: Path, skip: Iterable[str]) -> Iterator[list[Entry]]:
    if source.is_dir():
        entries = list(islice(walk(source, skip), _MOST_ENTRIES + 1))
        if len(entries) > _MOST_ENTRIES:
            raise GraderError(f"{source} holds more than {_MOST_ENTRIES:,} files")
        yield entries
        return
    with source.open("rb") as file:
        yield unzipped(file, str(source))


def unzipped(file: io.BufferedIOBase, name: str) -> list[Entry]:
    try:
        archive = zipfile.ZipFile(file)
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        raise GraderError(f"{name} is neither a folder nor a whole zip file") from None
    members = archive.infolist()
    if len(members) > _MOST_ENTRIES or sum(member.file_size for member in members) > _MOST_UNPACKED:
        limits = f"{_MOST_ENTRIES:,} files or {_MOST_UNPACKED >> 30} GiB"
        raise GraderError(f"{name} unpacks to more than {limits}")
    entries = []
    for member in members:
        if not member.filename.strip("/"):  # Dropbox lists the top folder so
            continue
        path = PureWindowsPath(_name(member))  # takes both kinds of slash
        if path.anchor or ".." in path.parts:
            raise GraderError(f"{name} is refused: {member.filename!r} would escape its folder")
        if path.parts and not any(map(is_clutter, path.parts)):
            entries.append(_zip_entry(archive, member, path.parts))
    return entries


def _name(member: zipfile.ZipInfo) -> str:
    """Decode a name, which macOS and many servers write in UTF-8 without the flag for it."""
    if not member.flag_bits & _UTF8_NAME:
        with suppress(UnicodeError):
            return member.filename.encode("cp437").decode("utf-8")
    return member.filename


def _zip_entry(archive: zipfile.ZipFile, member: zipfile.ZipInfo, parts: tuple[str, ...]) -> Entry:
    for depth, part in enumerate(parts, 1):
        if _is_hidden(part):
            return Entry(parts[:depth], Kind.HIDDEN)
    if stat.S_ISLNK(member.external_attr >> 16):
        return Entry(parts, Kind.SPECIAL)
    if member.filename.endswith(("/", "\\")):
        return Entry(parts, Kind.FOLDER)
    modified = time.mktime((*member.date_time, 0, 0, -1))
    return Entry(parts, Kind.FILE, member.file_size, modified, partial(_unzip, archive, member))


def _unzip(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    try:
        # Other methods decompress without a bound, whatever size the zip declares.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise NotImplementedError("only stored and deflated files are read")
        with archive.open(member) as file:
            return file.read(member.file_size + 1)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise GraderError(f"cannot unzip {member.filename}: {error}") from None


def walk(root: Path, skip: Iterable[str] = ()) -> Iterator[Entry]:
    """Yield all that a folder holds except the paths in `skip`, breadth first."""
    skipped = {os.path.realpath(path) for path in skip}
    folders: list[tuple[str, tuple[str, ...]]] = [(os.path.realpath(root), ())]
    for folder, above in folders:
        try:
            found = [
                (item, item.stat(follow_symlinks=False))
                for item in os.scandir(folder)
                if not is_clutter(item.name) and item.path not in skipped
            ]
        except OSError as error:
            if not above:
                raise
            fail = partial(_fail, f"{folder}: {error.strerror}")
            yield Entry((*above, "unreadable.py"), Kind.FILE, read=fail)
            continue
        for item, status in found:
            parts = (*above, os.fsencode(item.name).decode("utf-8", "backslashreplace"))
            if _is_hidden(item.name):
                yield Entry(parts, Kind.HIDDEN)
            elif stat.S_ISREG(status.st_mode):
                yield file_entry(parts, item.path, status)
            elif stat.S_ISDIR(status.st_mode):
                yield Entry(parts, Kind.FOLDER)
                folders.append((item.path, parts))
            else:
                yield Entry(parts, Kind.SPECIAL)


def file_entry(parts: tuple[str, ...], path: str, status: os.stat_result) -> Entry:
    read = partial(_read, path, status.st_size)
    return Entry(parts, Kind.FILE, status.st_size, status.st_mtime, read)


def _read(path: str, size: int) -> bytes:
    content = read_regular_file(path, size)
    return _fail(f"cannot read {path}") if content is None else content


def _fail(why: str) -> bytes:
    raise GraderError(why)


def _is_hidden(name: str) -> bool:
    # Moodle needs two names, so a student who has one often gives a dot for the other.
    is_moodles = "_assignsubmission_" in name
    return (name.startswith(".") and not is_moodles) or name in ("venv", "site-packages")
