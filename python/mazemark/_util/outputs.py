"""Writing the grader's outputs without destroying or exposing anything."""

import os
import stat
import zipfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from .errors import GraderError

Recogniser = Callable[[Path], bool]
"""A function that returns whether a file is one kind of the grader's output."""


def _is_replaceable(path: Path, is_output: Recogniser) -> bool:
    """Return whether nothing would be lost by writing to `path`."""
    if not path.is_file() or not path.stat().st_size:
        return True
    try:
        return is_output(path)
    except (ValueError, zipfile.BadZipFile, RuntimeError):
        return False


def check_replaceable(path: Path, is_output: Recogniser, kind: str) -> None:
    if not _is_replaceable(path, is_output):
        raise GraderError(
            f"{path} is not {kind}, so it is not replaced: choose another --out, or delete it"
        )


def zip_with(*members: str) -> Recogniser:
    """Return a function that recognises a zip with any of these members."""

    def has_one(path: Path) -> bool:
        with zipfile.ZipFile(path) as archive:
            return not set(members).isdisjoint(archive.namelist())

    return has_one


def create_private(path: Path) -> None:
    """Create an empty file with the permissions of `make_private`, unless the file exists."""
    with suppress(FileExistsError):
        os.close(os.open(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
        make_private(path)


def make_private(path: Path) -> None:
    """Restrict a file to its owner, and to the folder's group if the folder is shared."""
    folder = path.parent.stat()
    with suppress(OSError):  # the file system may have no modes, or the user not be in that group
        path.chmod(0o600)
        if folder.st_mode & (stat.S_ISGID | stat.S_IWGRP) and not folder.st_mode & stat.S_IWOTH:
            os.chown(path, -1, folder.st_gid)
            path.chmod(0o600 | folder.st_mode & (stat.S_IRGRP | stat.S_IWGRP))
