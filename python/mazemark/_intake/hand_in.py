"""Which of a student's files is the one to mark."""

import io
from datetime import datetime
from typing import NamedTuple

from .._core.runs import Files
from .._core.verdicts import Flag
from .._lms import levels
from .._lms.layouts import listed
from .._util.errors import GraderError
from . import names
from .gathering import gather
from .listing import Entry, Kind, unzipped
from .mentions import mentions
from .tree import Item
from .upload import Student, Upload

_LARGEST_ZIPS = 64 << 20
_MOST_VERSIONS = 8  # any more under one name are probably several students'
_SAME_TIME = 5  # seconds: copying a folder gives its files nearly one time, in no order
TYPED_IN = ("onlinetext.html", "_text.html", "_link.html")


class Submission(NamedTuple):
    student: Student
    files: Files | None
    """`None` if there is nothing to run."""
    flags: list[Flag]
    note: str = ""
    time: datetime | None = None
    is_late: bool = False
    is_unreadable: bool = False
    """Then it gets no mark at all, as against 0."""
    upload: str = ""
    """The name in a flat export of the file that was marked."""


class _Choice(NamedTuple):
    upload: Upload
    files: list[Entry]
    main: Entry


def submission(
    student: Student, uploads: list[Upload], module: str, *, is_one_student: bool
) -> Submission:
    """Unless `is_one_student` says that it is certain, a zip may turn out to hold a class."""
    try:
        return _submission(student, uploads, module, is_one_student=is_one_student)
    except GraderError as error:
        return Submission(student, None, [], str(error), is_unreadable=True)


def _submission(
    student: Student, uploads: list[Upload], module: str, *, is_one_student: bool
) -> Submission:
    if times := [upload.time for upload in uploads if upload.time]:
        # An earlier upload must not stand in for a later one that cannot be read.
        latest = [upload for upload in uploads if upload.time == max(times)]
    else:
        latest = uploads
    choices, everything = [], []
    unread: dict[str, str] = {}
    for upload in latest:
        files, unopened = with_zips_opened(upload.entries, module, is_one_student=is_one_student)
        unread |= _unread(files, module) | unopened
        choices += [_Choice(upload, files, main) for main in _main_files(files, module)]
        everything += files
    if not any(_outweighs(choice.main, unread, module) for choice in choices):
        if unread:  # the code may well be there, so a zero would be the grader's doing
            raise GraderError(next(iter(unread.values())))
        among = f" among {listed([entry.path for entry in everything])}" if everything else ""
        return Submission(student, None, [Flag.MISSING], f"no {module}.py{among}")

    versions = listed([choice.main.path for choice in choices])
    if len(choices) > _MOST_VERSIONS:
        raise GraderError(f"{len(choices)} versions ({versions}); give each student a folder")
    upload, files, main = _final(choices, module)
    flags: list[Flag] = []
    notes = []
    if len(choices) > 1 or len(latest) < len(uploads):
        flags.append(Flag.DOUBLED)
        among = versions if len(choices) > 1 else "the last upload"
        notes.append(f"{main.path} was marked, of {among}")
    if main.parts[-1] != f"{module}.py":
        flags.append(Flag.MISNAMED)
        notes.append(f"{main.parts[-1]} was marked as {module}.py")
    gathered = gather(main, files, module)
    if gathered.is_oversized:
        flags.append(Flag.OVERSIZED)
    if gathered.left_out:
        notes.append(f"left out: {listed(gathered.left_out)}")
    return Submission(
        student,
        gathered.files,
        flags,
        note="; ".join(notes),
        time=upload.time,
        is_late=upload.is_late,
        upload=upload.source_of(main).name,
    )


def with_zips_opened(
    entries: list[Entry], module: str, *, is_one_student: bool
) -> tuple[list[Entry], dict[str, str]]:
    """The files; and, by its name, why each zip that was not opened was not."""
    files, unopened, room = [], {}, _LARGEST_ZIPS
    for entry in entries:
        if entry.kind is not Kind.FILE or not names.is_zip(entry.parts[-1]):
            files.append(entry)
            continue
        try:
            if entry.size > room:
                raise GraderError(f"{entry.path}: more than {_LARGEST_ZIPS >> 20} MiB of zips")
            room -= entry.size
            inside = unzipped(io.BytesIO(entry.read()), entry.path)
        except GraderError as error:
            unopened[entry.parts[-1]] = str(error)
            continue
        if not is_one_student and levels.is_a_class(Item(inside), module):
            raise GraderError(
                f"{entry.path} seems to hold several students' work: unpack it, or give"
                " --layout plain if it is one student's"
            )
        files += _as_part_of(entry, inside)
    return files, unopened


def _as_part_of(archive: Entry, inside: list[Entry]) -> list[Entry]:
    """A zip's files, in their order of age, with the newest as new as the zip."""
    files = Item(inside).contents()
    shift = archive.modified - max((entry.modified for entry in files), default=0)
    return [e._replace(parts=archive.parts + e.parts, modified=e.modified + shift) for e in files]


def _unread(files: list[Entry], module: str) -> dict[str, str]:
    """By name, what may hold code but is not read, each with the reason."""
    unread = {}
    for entry in files:
        name = entry.parts[-1]
        if entry.kind is Kind.SPECIAL:
            what = "a link or a device"
        elif name.endswith(TYPED_IN):
            what = "text or a link that was typed in"
        elif names.is_zip(name):
            what = "a zip inside a zip"
        elif names.is_python(name) or not (names.may_be_code(name) or name.lower() == module):
            continue
        else:
            what = "neither a .py file nor a zip"
        unread[name] = f"{entry.path} is {what}, and is not read"
    return unread


def _main_files(files: list[Entry], module: str) -> list[Entry]:
    """Those with the right name or a copy's, such as `maze (1).py`; or else a lone one."""
    code = [e for e in files if e.kind is Kind.FILE and names.is_python(e.parts[-1])]
    named = [entry for entry in code if names.is_module(entry.parts[-1], module)]
    return named or (code if len({entry.parts for entry in code}) == 1 else [])


def _outweighs(main: Entry, unread: dict[str, str], module: str) -> bool:
    """Whether this is the student's work, rather than a script beside work that is not read."""
    name = main.parts[-1]
    if names.is_module(name, module) or not unread:
        return True
    rivals = {names.stem(other).lower() for other in unread} - {names.stem(name).lower()}
    return module.lower() not in rivals and not names.is_tool(names.stem(name), module)


def _final(choices: list[_Choice], module: str) -> _Choice:
    """The newest, but for those that are another's part or were put aside."""
    choices = [choice for choice in choices if not _is_put_aside(choice.main, module)] or choices
    mains = [choice.main for choice in choices]
    choices = [c for c in choices if not any(_is_part_of(c.main, m, module) for m in mains)]
    latest = max(choice.main.modified for choice in choices)
    recent = [choice for choice in choices if choice.main.modified > latest - _SAME_TIME]

    def preference(choice: _Choice) -> tuple[int, bool, float]:
        main = choice.main
        return -len(main.parts), main.parts[-1] == f"{module}.py", main.modified

    return max(recent, key=preference)


def _is_put_aside(main: Entry, module: str) -> bool:
    """A backup is often the newer file, since copying dates it."""
    folders = [names.stem(part) if names.is_zip(part) else part for part in main.parts[:-1]]
    return any(
        names.is_generic(folder, module) and names.words(folder) & (names.EARLIER | names.TOOLS)
        for folder in folders
    )


def _is_part_of(inner: Entry, outer: Entry, module: str) -> bool:
    """As `parts/maze.py` is of `maze.py`. One in `ass2`, in `final` or in a zip stands alone."""
    folder = outer.parts[:-1]
    between = inner.parts[len(folder) : -1]
    if inner.parts[: len(folder)] != folder or not between:
        return False
    wholes = names.WHOLES | names.words(module)
    is_whole = any(
        names.is_zip(p) or names.is_number(p) or names.words(p) & wholes for p in between
    )
    return not is_whole or between[0] in mentions(outer).modules
