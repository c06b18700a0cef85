"""Turn one student's uploads into the files that are marked, with flags and a note."""

import io
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from .._core.runs import Files
from .._core.source import module_file
from .._core.verdicts import Flag
from .._util.errors import GraderError
from .._util.phrases import listed
from . import names
from .gathering import gather
from .listing import Entry, Kind, listing, unzipped
from .modules import Modules, base_name, module_at
from .notebooks import as_python, is_notebook, with_notebooks_read
from .tree import Item
from .upload import Student, Upload
from .versions import Version, final_versions, find_versions

_LARGEST_ZIPS = 64 << 20
_MOST_VERSIONS = 8  # any more under one name are probably several students'

ClassTest = Callable[[Item], bool]
"""A function that returns whether a zip holds the work of several students."""


class HandIn(NamedTuple):
    """One student's work as it was read, before it is stored as a submission."""

    student: Student
    files: Files | None
    """The files to mark, or `None` if there is nothing to run."""
    flags: list[Flag]
    note: str = ""
    time: datetime | None = None
    is_late: bool = False
    is_unreadable: bool = False
    """Unreadable work gets no mark at all, rather than 0."""
    upload: str = ""
    """The name of the uploaded file that was marked, in a download that has no folders."""


def hand_in_from_folder(folder: Path, modules: Modules) -> HandIn:
    """Read a folder that is known to be one student's, whatever folders it holds."""
    with listing(folder, skip=()) as entries:
        root = Item(entries)
        return read_hand_in([Upload(Student(folder.name), [root], root.contents())], modules)


def read_hand_in(
    uploads: list[Upload], modules: Modules, is_a_class: ClassTest | None = None
) -> HandIn:
    """Read one student's uploads. What cannot be read is reported in the result, not raised."""
    try:
        return _read(uploads, modules, is_a_class)
    except GraderError as error:
        return HandIn(uploads[0].student, None, [], str(error), is_unreadable=True)


def _read(uploads: list[Upload], modules: Modules, is_a_class: ClassTest | None) -> HandIn:
    # An earlier upload must not stand in for a later one that cannot be read.
    last_time = max((upload.time for upload in uploads if upload.time), default=None)
    student, latest = uploads[0].student, []
    unread: dict[str, str] = {}
    for upload in (upload for upload in uploads if upload.time == last_time):
        entries, unopened = with_zips_opened(upload.entries, is_a_class)
        entries = with_notebooks_read(entries, modules)
        unread |= _unread(entries, modules) | unopened
        latest.append(upload._replace(entries=entries))
    found = find_versions([upload.entries for upload in latest], modules)
    _check_nothing_is_overlooked(found, unread, modules)
    absent = " or ".join(module_file(module) for module in modules if module not in found)
    if not found:
        paths = [entry.path for upload in latest for entry in upload.entries]
        among = f" among {listed(paths)}" if paths else ""
        return HandIn(student, None, [Flag.MISSING], f"no {absent}{among}")

    chosen = final_versions(found, modules)
    flags, notes = set(), [f"no {absent}"] if absent else []
    for version in chosen:
        paths = [other.file.path for other in found[version.module]]
        paths += (
            entry.path
            for entry in version.entries
            if is_notebook(entry) and not entry.is_converted
            if module_at(entry.parts, modules) == version.module
        )
        if len(paths) > 1 or len(latest) < len(uploads):
            flags.add(Flag.DOUBLED)
            among = listed(paths) if len(paths) > 1 else "the last upload"
            notes.append(f"{version.file.path} was marked, of {among}")
        if version.is_misnamed:
            flags.add(Flag.MISNAMED)
            notes.append(f"{version.file.name} was marked as {module_file(version.module)}")
    files, left_out, is_oversized = gather(chosen)
    if is_oversized:
        flags.add(Flag.OVERSIZED)
    if left_out:
        notes.append(f"left out: {listed(left_out)}")
    used = [upload for version in chosen for upload in latest if upload.entries is version.entries]
    is_late, name = any(upload.is_late for upload in used), used[0].source_of(chosen[0].file).name
    return HandIn(student, files, sorted(flags), "; ".join(notes), last_time, is_late, upload=name)


def all_versions(uploads: list[Upload], modules: Modules) -> Iterator[tuple[str, Files]]:
    """Yield each version of a module that can be read, with its path and the files beside it."""
    for upload in uploads:
        entries = with_zips_opened(upload.entries)[0]
        for each in filter(is_notebook, list(entries)):
            with suppress(GraderError):
                entries.append(as_python(each))
        for version in chain(*find_versions([entries], modules).values()):
            with suppress(GraderError):
                yield version.file.path, gather([version]).files


def _check_nothing_is_overlooked(
    found: dict[str, list[Version]], unread: dict[str, str], modules: Modules
) -> None:
    """Raise an error if the work may be in a file that is not read, or may be several people's."""
    files = [version.file for versions in found.values() for version in versions]
    if unread and not any(_is_the_work(file, unread, modules) for file in files):
        raise GraderError(
            next(iter(unread.values()))
        )  # a mark of 0 would not be the student's fault
    absent = {base_name(module).lower() for module in modules if module not in found}
    for name, why in unread.items():
        if names.stem(name).lower() in absent:
            raise GraderError(why)
    for versions in found.values():
        if len(versions) > _MOST_VERSIONS:
            paths = listed([version.file.path for version in versions])
            raise GraderError(f"{len(versions)} versions ({paths}); give each student a folder")


def _is_the_work(file: Entry, unread: dict[str, str], modules: Modules) -> bool:
    """Return whether a file is the student's work, and not a script beside unread work."""
    if module_at(file.parts, modules):
        return True
    stem = names.stem(file.name)
    rivals = {names.stem(name).lower() for name in unread} - {stem.lower()}
    return base_name(modules[0]).lower() not in rivals and not names.is_tool(stem, modules)


def with_zips_opened(
    entries: list[Entry], is_a_class: ClassTest | None = None
) -> tuple[list[Entry], dict[str, str]]:
    """Replace each zip by its files. Also return, by name, why any zip could not be opened."""
    files, unopened, room = [], {}, _LARGEST_ZIPS
    for entry in entries:
        if entry.kind is not Kind.FILE or not names.is_zip(entry.name):
            files.append(entry)
            continue
        try:
            if entry.size > room:
                raise GraderError(f"{entry.path}: more than {_LARGEST_ZIPS >> 20} MiB of zips")
            room -= entry.size
            inside = Item(unzipped(io.BytesIO(entry.read()), entry.path))
        except GraderError as error:
            unopened[entry.name] = str(error)
            continue
        if is_a_class and is_a_class(inside):
            raise GraderError(
                f"{entry.path} seems to hold several students' work: unpack it, or give"
                " --layout plain if it is one student's"
            )
        files += _as_part_of(entry, inside.contents())
    return files, unopened


def _as_part_of(archive: Entry, files: list[Entry]) -> list[Entry]:
    """Put a zip's files under its path, and shift their times so that the newest has the zip's."""
    shift = archive.modified - max((entry.modified for entry in files), default=0)
    return [e._replace(parts=archive.parts + e.parts, modified=e.modified + shift) for e in files]


def _unread(entries: list[Entry], modules: Modules) -> dict[str, str]:
    """Return, by name, why each entry that may hold code is not read."""
    unread = {}
    for entry in entries:
        may_be_code = names.may_be_code(entry.name) or entry.name.lower() in map(base_name, modules)
        if entry.kind is Kind.SPECIAL:
            what = "a link or a device"
        elif names.is_typed_in(entry.name):
            what = "text or a link that was typed in"
        elif names.is_zip(entry.name):
            what = "a zip inside a zip"
        elif is_notebook(entry) and not entry.is_converted:
            what = "a notebook of another name than the assignment's, beside other code"
        elif may_be_code and not entry.is_python:
            what = "neither a .py file, a notebook nor a zip"
        else:
            continue
        unread[entry.name] = f"{entry.path} is {what}, and is not read"
    return unread
