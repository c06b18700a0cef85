"""Reading a file up to a size, and writing one whole or not at all."""

from __future__ import annotations

import os
import stat
from io import BytesIO

TYPE_CHECKING = False
if TYPE_CHECKING:
    FilePath = str | os.PathLike[str]

_WRITE = os.O_WRONLY | getattr(os, "O_BINARY", 0)
_READ = os.O_RDONLY | getattr(os, "O_BINARY", 0)
_CHUNK = 1 << 14


def read_file(path: FilePath, most_bytes: int) -> bytes:
    """Read a whole file, or stop soon after `most_bytes`, so the caller sees it is too large."""
    file = os.open(path, _READ)  # `os.open` takes half the time of `open`
    try:
        start = os.read(file, _CHUNK)
        if not (start and (more := os.read(file, _CHUNK))):
            return start
        text = BytesIO()  # it grows in place; joining chunks would hold the file twice
        text.write(start + more)
        while text.tell() <= most_bytes and text.write(os.read(file, _CHUNK)):
            pass
        return text.getvalue()
    except OSError as error:
        error.filename = os.fspath(path)
        raise
    finally:
        os.close(file)


def write_file(path: FilePath, content: bytes, source: FilePath | None = None) -> None:
    """Write a file, leaving `path` as it was if writing fails.

    Raise `ValueError` rather than overwrite the file `source`. A link is followed, and a pipe or a
    device is written to directly.
    """
    try:
        try:
            _create(path, content)
        except FileExistsError:
            _overwrite(path, content, source)
    except OSError as error:
        # Report `path`: the original error has no file name, or has that of the temporary file.
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None


def _create(path: FilePath, content: bytes, permissions: int = 0o666) -> None:
    file = os.open(path, _WRITE | os.O_CREAT | os.O_EXCL, permissions)
    try:
        _write_and_close(file, content)
    except BaseException:
        os.remove(path)
        raise


def _overwrite(path: FilePath, content: bytes, source: FilePath | None) -> None:
    target, status = os.fspath(path), os.lstat(path)
    if stat.S_ISLNK(status.st_mode):
        target = os.path.realpath(path)
        if not os.path.exists(path):  # a link to a file that is not there yet
            return _create(target, content)
        status = os.stat(path)
    if not stat.S_ISREG(status.st_mode):
        return _write_and_close(os.open(path, _WRITE), content)
    if source is not None and _is_file_of(source, status):
        raise ValueError(f"{os.fspath(path)} is the input itself; choose another name")
    draft = os.path.join(os.path.dirname(target), f".{os.urandom(8).hex()}.draft")
    _create(draft, content, stat.S_IMODE(status.st_mode))
    try:  # noqa: SIM105 - contextlib is slow to import
        os.chmod(draft, stat.S_IMODE(status.st_mode))  # the umask may have removed permissions
    except OSError:
        pass  # some file systems have no permissions
    try:
        return os.replace(draft, target)
    except OSError:
        os.remove(draft)
        raise


def _is_file_of(path: FilePath, status: os.stat_result) -> bool:
    try:
        return os.path.samestat(os.stat(path), status)
    except (OSError, ValueError):
        return False


def _write_and_close(file: int, content: bytes) -> None:
    try:
        written = os.write(file, content)
        while written < len(content):
            written += os.write(file, memoryview(content)[written:])
    finally:
        os.close(file)
