"""Downloading an assignment's work into a folder. No file is replaced except the pull's record."""

import os
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from mazemark_common.files import write_file

from ..._util.clutter import is_clutter
from ..._util.errors import GraderError
from ..._util.outputs import create_private
from ..._util.tables import LARGEST_TABLE
from ..._util.text import read_text
from .pulled import PULL_FILE, Pull, Work
from .replies import File
from .site import Address, RefusalError, Site
from .survey import Survey, files_of

_LARGEST_FILE = 64 << 20


class Fetched(NamedTuple):
    pull: Pull
    new_files: int
    too_large: list[str]
    failures: list[str]


class _Wanted(NamedTuple):
    work: Work
    name: str
    file: File | bytes
    path: Path


def check_folder(folder: Path, address: Address) -> None:
    """Refuse a folder that holds anything but an earlier pull of this assignment."""
    record = folder / PULL_FILE
    if record.is_file() and (last := Pull.read(read_text(record, LARGEST_TABLE))):
        if last.page != str(address):
            raise GraderError(f"{folder} holds the work of {last.page}; choose another --out")
    elif folder.exists() and not all(map(_is_debris, folder.iterdir())):
        raise GraderError(f"{folder} is neither empty nor an earlier pull; choose another --out")


def _is_debris(path: Path) -> bool:
    """Return whether a file is operating system clutter, or the empty record of a killed pull."""
    is_unwritten = path.name == PULL_FILE and not path.stat().st_size
    return is_unwritten or path.name.startswith(".") or is_clutter(path.name)


def pull_into(folder: Path, site: Site, progress: Callable[[int, int], object]) -> Fetched:
    survey, record = Survey(site), folder / PULL_FILE
    pull = survey.pull()
    folder.mkdir(parents=True, exist_ok=True)
    create_private(record)
    if not record.stat().st_size:  # an empty class stops `grade` from using an unfinished pull
        write_file(record, Pull(pull.page, datetime.now(UTC)).text().encode())

    wanted = [
        _Wanted(work, name, file, folder.joinpath(*work.folder, name))
        for work in pull.works
        for name, file in files_of(survey.attempts[work.key]).items()
    ]
    too_large = [each for each in wanted if each.work.files[each.name] > _LARGEST_FILE]
    new = [each for each in wanted if each not in too_large and not _is_there(each)]
    failures = []
    for done, why in enumerate(site.each(lambda each: _fetch(each, site), new), 1):
        progress(done, len(new))
        failures += [why] * bool(why)
    write_file(record, pull.text().encode())
    skipped = [f"{each.work.id}: {each.name}" for each in too_large]
    return Fetched(pull, len(new) - len(failures), skipped, failures)


def _is_there(wanted: _Wanted) -> bool:
    return _stays_inside(wanted.name) and os.path.isfile(wanted.path)


def _stays_inside(name: str) -> bool:
    path = PureWindowsPath(name)  # this accepts both kinds of slash
    return not path.anchor and ".." not in path.parts


def _fetch(wanted: _Wanted, site: Site) -> str:
    """Fetch one file. Return the reason if that fails, or else an empty string."""
    work, name, file, path = wanted
    if not _stays_inside(name):
        return f"{work.id}: {name} would lie outside its folder"
    try:
        content = file if isinstance(file, bytes) else site.download(file.fileurl, file.filesize)
        path.parent.mkdir(parents=True, exist_ok=True)
        # Write a draft and rename it, so that a kill never leaves a partial file.
        draft = path.with_name(f".{os.urandom(8).hex()}.draft")
        write_file(draft, content)
        if not isinstance(file, bytes):  # of several versions, the newest is marked
            os.utime(draft, (file.timemodified, file.timemodified))
        draft.replace(path)
    except (RefusalError, OSError, ValueError) as error:
        return f"{work.id}: {name}: {error}"
    return ""
