"""The folder that `mazemark pull` writes: the work, and a record of the class and its deadlines."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from functools import partial
from typing import Self

import msgspec
from msgspec import Struct

from ..._intake.listing import Entry, Kind
from ..._intake.modules import Modules
from ..._intake.names import may_be_code
from ..._intake.tree import Item
from ..._intake.upload import Student, Upload
from ..._store.record import Status
from ..._util.errors import GraderError
from ..._util.filenames import file_stem
from ..._util.tables import LARGEST_TABLE
from ..._util.text import decoded
from ..roster import Match, Person, Roster
from ..system import System

PULL_FILE, WORK_FOLDER = "mazemark-pull.json", "files"
USER_KEY, GROUP_KEY = "user-", "group-"
NEVER = datetime(9000, 1, 1, tzinfo=UTC)
"""The deadline of a student who has no due date, in a class where others have one."""
_VERSION = 1


class Work(Struct, frozen=True):
    """The attempt that is to be marked, of one student or one group."""

    id: str
    name: str
    key: str
    attempt: int
    handed_in: datetime
    is_draft: bool
    files: dict[str, int]
    """The size of each file in bytes, by its path."""

    @property
    def time(self) -> datetime:
        """Return the time to the minute, as a worksheet has it, so that both give one mark."""
        return self.handed_in.replace(second=0)

    @property
    def folder(self) -> tuple[str, ...]:
        """The folder of this version. Each has its own, so that a pull never replaces a file."""
        version = f"{self.attempt + 1}-{self.handed_in:%Y%m%dT%H%M%S}Z"
        return WORK_FOLDER, f"{file_stem(self.id)}-{self.key}", version


class Participant(Struct, frozen=True):
    user: int
    id: str
    name: str
    identities: tuple[str, ...]
    tutorial: str
    work: str
    """The key that the participant's work has, or would have."""
    own_deadline: datetime | None

    @property
    def key(self) -> str:
        return f"{USER_KEY}{self.user}"


class Pull(Struct, frozen=True):
    page: str
    """The URL of the assignment's page."""
    time: datetime
    due: datetime | None = None
    people: list[Participant] = []
    works: list[Work] = []

    @classmethod
    def read(cls, text: str) -> Self | None:
        """Read a pull's record, or return `None` for any other text."""
        if not text.lstrip().startswith("{") or '"mazemark_pull"' not in text[:100]:
            return None
        try:
            if (version := msgspec.json.decode(text)["mazemark_pull"]) != _VERSION:
                raise GraderError(f"{PULL_FILE} was written by a newer mazemark (format {version})")
            return msgspec.json.decode(text, type=cls)
        except (msgspec.DecodeError, KeyError) as error:
            raise GraderError(f"{PULL_FILE} is damaged ({error}); pull again") from None

    def with_the_rest_of(self, older: "Pull") -> "Pull":
        """Add the people and work that only an older pull has, such as another tutor's students."""
        users, keys = {each.user for each in self.people}, {each.work for each in self.people}
        people = [*self.people, *(each for each in older.people if each.user not in users)]
        works = [*self.works, *(each for each in older.works if each.key not in keys)]
        return msgspec.structs.replace(self, people=people, works=works)

    def text(self) -> str:
        fields = {"mazemark_pull": _VERSION} | msgspec.structs.asdict(self)
        return msgspec.json.format(msgspec.json.encode(fields), indent=1).decode() + "\n"


class Pulled(System):
    name = "pulled"
    has_download = True

    def claims(self, item: Item) -> bool:
        return item.name == PULL_FILE and not item.is_folder

    def downloaded(self, items: list[Item]) -> list[Item]:
        return items if self.is_download(items) else []

    def roster(self, items: list[Item]) -> str:
        records = list(filter(self.claims, items))
        if len(records) != 1:
            raise GraderError(f"give one folder that `mazemark pull` wrote, not {len(records)}")
        [file] = records[0].entries
        if file.size > LARGEST_TABLE:
            raise GraderError(f"{PULL_FILE} is larger than {LARGEST_TABLE >> 20} MiB")
        return decoded(file.read(), PULL_FILE)

    def uploads(self, items: list[Item], modules: Modules) -> Iterator[Upload]:
        if not (pull := Pull.read(self.roster(items))):
            raise GraderError(f"{PULL_FILE} is damaged; pull again")
        if not pull.people:
            raise GraderError("the pull into this folder has not finished; run it again")
        [record] = filter(self.claims, items)
        top = [item for item in items if item.parts == (*record.parts[:-1], WORK_FOLDER)]
        versions = {
            (WORK_FOLDER, owner.name, version.name): version
            for folder in top
            for owner in folder.children
            for version in owner.children
        }
        for work in pull.works:
            entries = versions[work.folder].contents() if work.folder in versions else []
            student = Student(work.id, work.name, work.key)
            yield Upload(student, [record, *top], [*entries, *_lacking(work, entries)], work.time)


def _lacking(work: Work, entries: list[Entry]) -> Iterator[Entry]:
    """Yield an unreadable entry for each code file not fetched, so its student is not given 0."""

    def fail(path: str) -> bytes:
        raise GraderError(f"{path} was not fetched from Moodle; pull again")

    found = {entry.path for entry in entries}
    for path, size in work.files.items():
        is_hidden = any(part.startswith(".") and part != ".." for part in path.split("/"))
        if path not in found and may_be_code(path) and not is_hidden:
            yield Entry(tuple(path.split("/")), Kind.FILE, size, read=partial(fail, path))


class PulledRoster(Roster):
    system_title = "Moodle"

    def __init__(self, pull: Pull) -> None:
        self._participants, self._works = pull.people, {work.key: work for work in pull.works}
        self.usual_due = pull.due
        self.people = [
            Person(row, each.key, each.name, (each.id, *each.identities), section=each.tutorial)
            for row, each in enumerate(pull.people)
        ]
        self._by_work = self._index(lambda person: [self._participants[person.row].work])

    def _matches(self, students: Sequence[Student]) -> Iterator[Match]:
        for student in students:
            if student.key.startswith((USER_KEY, GROUP_KEY)):
                members = tuple(self._by_work[student.key])
                yield Match(members) if members else Match.nobody("Moodle no longer lists them")
            else:
                yield self._match_by_alias(student)

    def stand_in(self, person: Person) -> Student:
        return Student(person.identities[0], person.name, person.key)

    def number(self, person: Person) -> str:
        return person.identities[0]

    def tutorial(self, person: Person) -> str:
        return person.section

    def time(self, person: Person) -> str:
        work = self._work(person)
        return work.time.isoformat() if work else ""

    def extension(self, person: Person) -> str:
        deadline = self._participants[person.row].own_deadline
        return deadline.isoformat() if deadline else ""

    def status(self, person: Person) -> Status:
        if not (work := self._work(person)):
            return Status.NOTHING
        return Status.DRAFT if work.is_draft else Status.SUBMITTED

    def _work(self, person: Person) -> Work | None:
        return self._works.get(self._participants[person.row].work)
