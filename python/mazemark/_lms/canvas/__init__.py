"""Canvas, whose download has files named `lastfirst[_LATE]_USERID_ATTACHMENTID_maze.py`."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from statistics import median
from typing import NamedTuple

from ..._intake import names
from ..._intake.modules import Modules, module_at
from ..._intake.tree import Item
from ..._intake.upload import Student, Upload
from ..._util.zips import zipped
from ..system import FEEDBACK_PAGE, Recipient, System
from ..worksheet import Worksheet
from .gradebook import CanvasWorksheet

_ATTACHMENT = r"_(?:(?P<attachment>[0-9]{1,20})_(?P<file>.+)|(?:text|link)\.html)"
_ANONYMOUS = re.compile(
    rf"(?P<late>LATE_)?(?P<name>anon_(?!LATE_)[^\W_]+)(?P<key>){_ATTACHMENT}", re.S
)
_NAMED = re.compile(
    rf"(?P<name>.*?)(?P<late>[_-]?LATE|-late)?_(?P<key>[0-9]{{1,20}}){_ATTACHMENT}", re.S
)
_NUMBERED_FILE = re.compile(r"(?P<number>[0-9]{1,20})_(?P<rest>.+)", re.S)
_COPY = re.compile(r"-(?:\d+|[0-9a-f-]{36})(?=\.\w+$)")


class Canvas(System):
    name = "canvas"
    has_download = True
    worksheet = CanvasWorksheet
    feedback_source = "Canvas's download, with a file (give it again to `grade`)"

    def claims(self, item: Item) -> bool:
        """Claim an attachment only if it holds work, since `scan_1_2_3.pdf` has the same form."""
        file = _parse(item)
        return file is not None and (item.has_work or not file.attachment)

    def downloaded(self, items: list[Item]) -> list[Item]:
        return list(filter(_parse, items)) if any(map(self.claims, items)) else []

    def is_download(self, items: list[Item]) -> bool:
        return len(_by_student(list(filter(self.claims, items)))) > 1

    def is_doubtful(self, items: list[Item], modules: Modules) -> bool:
        """Look for signs that names such as `ass_2_5001_maze.py` are not Canvas's."""
        work = [
            item for item in items if item.has_work and not names.is_generic(item.stem, modules)
        ]
        if sum(map(self.claims, work)) < len(work) / 2:
            return True
        students = [files for files in _by_student(items) if any(f.item.has_work for f in files)]
        keys = [files[0].student.key for files in students if files[0].student.key]
        if len(set(keys)) < len(keys):
            return True  # one user has two names
        code = [[file.name.lower() for file in files if file.item.has_work] for files in students]
        # Canvas adds a number to a user's second file of the same name.
        repeating = [found for found in code if len(set(found)) < len(found)]
        if repeating and len(repeating) >= len(code) / 2:
            return True
        has_module = any(module_at((_COPY.sub("", n),), modules) for found in code for n in found)
        has_one_name = len({files[0].student.name for files in students}) == 1
        return has_one_name and not has_module and any(len(found) > 1 for found in code)

    def uploads(self, items: list[Item], modules: Modules) -> Iterator[Upload]:
        for files in _by_student(items):
            for file in files:
                # Attachments are numbered in order of upload; the files' times are the download's.
                entries = [
                    entry._replace(modified=file.attachment)
                    for entry in file.item.contents(_COPY.sub("", file.name))
                ]
                yield Upload(file.student, [file.item], entries, is_late=file.is_late)

    def feedback_path(self, recipient: Recipient, roster: Worksheet | None) -> str | None:
        """Name a file for *Re-Upload Submissions*, which takes only replies to uploaded files."""
        work = recipient.submission
        is_known = work.layout == self.name and (work.key or work.id.startswith("anon_"))
        is_file = re.search(r"_\d+_.+", work.upload) and not names.is_typed_in(work.upload)
        return work.upload if is_known and is_file else None

    def feedback_file(self, path: str, page: Callable[[], bytes], lines: Iterable[str]) -> bytes:
        """Return feedback in the format of the student's own file, whose name Canvas gives it."""
        if names.is_zip(path):
            return zipped([(FEEDBACK_PAGE, page())])
        return "".join(f"# {line}".rstrip() + "\n" for line in lines).encode()

    def is_feedback(self, path: str, start: bytes) -> bool:
        # A zip's first member is named in its first bytes.
        return (
            FEEDBACK_PAGE.encode() in start if names.is_zip(path) else start.startswith(b"# Mark: ")
        )


class _Attachment(NamedTuple):
    item: Item
    student: Student
    is_late: bool
    attachment: int
    name: str


def _parse(item: Item) -> _Attachment | None:
    match = _ANONYMOUS.fullmatch(item.name) or _NAMED.fullmatch(item.name)
    if not match or item.is_folder:
        return None
    name, key = match["name"], match["key"]
    student = Student(f"{name}_{key}", name, key) if key else Student(name)
    attachment = int(match["attachment"] or 0)
    return _Attachment(item, student, bool(match["late"]), attachment, match["file"] or item.name)


def _by_student(items: list[Item]) -> list[list[_Attachment]]:
    as_parsed = _grouped(filter(None, map(_parse, items)))
    certain = (file for files in as_parsed if not _with_longer_name(files) for file in files)
    attachments = [file.attachment for file in certain if file.attachment]
    usual = median(attachments) if attachments else 0
    return _grouped(file for files in as_parsed for file in _likelier(files, usual))


def _grouped(files: Iterable[_Attachment]) -> list[list[_Attachment]]:
    by_student = defaultdict(list)
    for file in files:
        by_student[file.student].append(file)
    return list(by_student.values())


def _with_longer_name(files: list[_Attachment]) -> list[_Attachment] | None:
    """Read a number as part of the name: `team_2_102_9002_maze.py` may be from group `team_2`."""
    longer = []
    for file in files:
        match = _NUMBERED_FILE.fullmatch(file.name)
        if not match or file.is_late or not file.student.key:
            return None
        name, key = file.student.id, str(file.attachment)
        student = Student(f"{name}_{key}", name, key)
        attachment = int(match["number"])
        longer.append(file._replace(student=student, attachment=attachment, name=match["rest"]))
    return longer if len({file.student for file in longer}) == 1 else None


def _likelier(files: list[_Attachment], usual_attachment: float) -> list[_Attachment]:
    """Prefer the longer name unless it is clearly wrong, as Canvas's gradebook can correct it."""
    if not (longer := _with_longer_name(files)):
        return files

    # All students number their files, or all are groups, whose numbers are small.
    if not usual_attachment:
        return files if 100 <= int(files[0].student.key) < files[0].attachment else longer

    def is_usual(reading: list[_Attachment]) -> bool:
        """Return whether the attachment's number is near the others, as one assignment's are."""
        return usual_attachment > 1_000 and 0.8 < reading[0].attachment / usual_attachment < 1.25

    return files if is_usual(files) and not is_usual(longer) else longer
