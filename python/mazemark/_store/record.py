"""The rows of the record's tables. Each field is a column of `schema.sql`, or a setting."""

from collections.abc import Iterable
from datetime import datetime
from enum import StrEnum
from fractions import Fraction
from zoneinfo import ZoneInfo

from msgspec import Struct
from msgspec.structs import replace

from .._util.filenames import shown
from .._util.tables import signed


class Origin(Struct, frozen=True):
    """Where the content of an option was read from, to tell when it has changed there."""

    option: str
    path: str
    digest: int
    module: str | None = None
    """This is the `--module` that went with a transcript or a file of tests."""


class Question(Struct, frozen=True):
    """A derived input on which many otherwise right programs differ from the model."""

    subject: str
    """Its function, or else its group."""
    input: str
    expected: str
    observed: str
    """The commonest other answer."""
    alike: int
    """How many give that."""
    differing: int
    voters: int


class Poll(Struct, frozen=True):
    """What a class last said of the hunt's derived inputs."""

    hunt: int = 0
    """The key of the hunts that it is about."""
    digest: int = 0
    """Of that key, the panel and the findings. It is 0 while the poll is to be taken again."""
    in_question: int = 0
    """How many inputs are."""
    questions: tuple[Question, ...] = ()
    """The smallest few of each kind."""
    cleared: tuple[str, ...] | None = None
    """Those of the hunt's inputs that students may be shown, unless that is all of them."""


class Settings(Struct, frozen=True):
    scheme: str = ""
    """Its TOML."""
    scheme_files: int | None = None
    """The id of the files that it names."""
    case_files: int | None = None
    """The id of the files from `--cases`, which take the place of the assignment's own cases."""
    may_guess: bool = False
    """Whether a function that gives a value and does more is compared by its value, as it was
    when an earlier release stored this scheme."""
    withheld: tuple[str, ...] = ()
    """The provided files that only secret tests have. They are settled with the tests' answers."""
    timeout: float | None = None
    seed: str = ""
    identity: str = ""
    """This is drawn for the first tutors' pages, to tell their files from another grading's."""
    shares: tuple[tuple[str, ...], ...] = ()
    """These are the submissions of each page of the last `tutor --split`."""
    deadline: datetime | None = None
    zone: str | None = ""
    """The deadline's: a name, or empty for its offset. `None` if version 1 stored the deadline."""
    is_deadline_pulled: bool = False
    """Whether the deadline is Moodle's, and so follows each pull."""
    layout: str = ""
    roster: str = ""
    """Its CSV, or the JSON of a pull."""
    roster_zone: str = ""
    """The name of the zone that the marker has said the roster's times are in."""
    hunt: bool = False
    poll: Poll = Poll()
    fresh: bool = False
    confined: bool = True
    batch_paths: tuple[str, ...] = ()
    other_paths: tuple[str, ...] = ()
    scheme_paths: tuple[str, ...] = ()
    """With the two above, all that the marker has named. Tests may read none of it."""
    folder: str = ""
    """Where the gradebook last was, to find the files that have moved with it."""
    origins: tuple[Origin, ...] = ()
    marks_files: tuple[int, ...] = ()
    """The id of each `marks.csv` that has been written, the latest last."""
    python: str = ""
    """The version that last ran tests."""
    absent_libraries: tuple[str, ...] = ()
    """Those that submissions need and lack. Once one is installed, they are run again."""
    former_ids: tuple[str, ...] = ()
    """Of rows that have another now, so that an export can remove their old files."""
    reruns: tuple[str, ...] = ()
    """The submissions that an unfinished run was asked to run again."""
    is_finished: bool = False
    rules_of_marks: dict[str, str] = {}
    """What the table `marks` was worked out under, to tell why a mark moves."""

    @property
    def zoned_deadline(self) -> datetime | None:
        if self.deadline and self.zone:
            return self.deadline.astimezone(ZoneInfo(self.zone))
        return self.deadline


class Case(Struct, frozen=True, array_like=True):
    name: str
    text: str
    is_drawn: bool = False
    """Whether it was drawn from the seed."""


class StoredTest(Struct, frozen=True, array_like=True):
    number: int
    case_name: str
    group_name: str
    input: str
    expected: str
    is_void: bool = False
    answer: str = "{}"
    rules: str = "{}"
    """This and `answer` are JSON."""


class Submission(Struct, frozen=True, array_like=True):
    id: str
    name: str = ""
    key: str = ""
    batch: int = 0
    layout: str = ""
    upload: str = ""
    """Its name in the batch, under which Moodle and Canvas take feedback back."""
    tutorial: str = ""
    files: int | None = None
    flags: str = ""
    """One on each line."""
    note: str = ""
    time: datetime | None = None
    is_late: bool = False
    is_unreadable: bool = False
    failure: str = ""
    """Why the last run could not do all that it should have."""
    carried_days: int | None = None
    """Days late, from version 1, which kept neither Gradescope's times nor the deadline's zone."""


class Delivery(Struct, frozen=True, array_like=True):
    """Files that a batch has had for a student, to tell old work when it is given again."""

    source: str
    """The batch's path."""
    submission: str
    files: int | None


class Status(StrEnum):
    """What a roster says of a person's work. These texts are stored."""

    UNKNOWN = ""
    NOTHING = "nothing"
    SUBMITTED = "submitted"
    DRAFT = "draft"
    REOPENED = "reopened"
    """A new attempt has been opened, and is still empty."""
    NEWER = "newer"
    """Work has been submitted since the files that are here."""
    MAYBE_IN_A_GROUP = "maybe in a group"


class Enrolment(Struct, frozen=True, array_like=True):
    """One person of the roster."""

    submission: str
    """The id of their work, or of the row that stands for it if there is none."""
    name: str
    key: str
    number: str
    aliases: str
    """One on each line."""
    tutorial: str
    time: datetime | None
    extension: datetime | None
    """Their own deadline, by an extension or an override."""
    doubt: str
    """Why a zero might be wrong, if there is no work; or else why its lateness is in doubt."""
    status: Status = Status.UNKNOWN
    files: int | None = None
    """Those that `time` is the time of."""


class Field(StrEnum):
    """The columns of adjustments, beside `submission` and the manual groups."""

    SUBMITTED = "submitted"
    EXTENSION = "extension"
    MARK = "mark"
    CHANGE = "change"
    NOTE = "note"
    COMMENT = "comment"


ANNOTATION = "(annotation)"
"""This is the field of a cell whose text is an `Annotation`, as JSON."""


class Annotation(Struct, frozen=True, omit_defaults=True):
    """A rubric item or a comment, from a tutor's page."""

    text: str
    about: str = ""
    """This names the line or the cause, as the student knows it."""
    file: str = ""
    line: int = 0
    group: str = ""
    marks: Fraction | None = None
    """Only a rubric item has this, and a group."""

    def __str__(self) -> str:
        about = self.about if self.marks is None else f"{self.group} {signed(self.marks)}"
        return f"{about}: {self.text}"


class Adjustment(Struct, frozen=True, array_like=True):
    """One cell of the adjustments."""

    submission: str
    field: str
    """A `Field`, or a manual group's name."""
    text: str
    amount: Fraction | None = None
    time: datetime | None = None
    """For an extension, the new deadline."""
    who: str = ""
    """The submission, as it was typed."""
    file: str = ""
    """Its absolute path."""
    line: int = 0
    """This is 0 in a file from a tutor's page."""

    @property
    def place(self) -> str:
        return f"{shown(self.file)}, {f'row {self.line}' if self.line else f'for {self.who}'}"


class Mend(Struct, frozen=True, array_like=True):
    """What a rescue has for one submission. It counts only while the submission has those files."""

    submission: str
    original: int
    mended: int | None
    """`None` if a search found nothing."""
    what: str = ""
    """One slip on each line."""
    searched: int | None = None
    """A digest of what the search had to go by. `None` for a tutor's own mend."""
    is_accepted: bool = False
    deduction: Fraction = Fraction()


class LastMark(Struct, frozen=True, array_like=True):
    """A mark as the last finished run left it, with what it was made of."""

    submission: str
    mark: Fraction | None
    files: int | None
    from_tests: Fraction | None
    manual: str
    days_late: int
    change: Fraction
    override: Fraction | None
    mend: str = ""
    annotations: str = ""
    """This is a digest of them, if there are any."""


class Event(Struct, frozen=True, array_like=True):
    time: datetime
    submission: str
    old_mark: Fraction | None
    new_mark: Fraction | None
    why: str


class Record(Struct, frozen=True):
    settings: Settings = Settings()
    cases: list[Case] = []
    tests: list[StoredTest] = []
    submissions: list[Submission] = []
    deliveries: list[Delivery] = []
    roster: list[Enrolment] = []
    adjustments: list[Adjustment] = []
    mends: list[Mend] = []
    marks: list[LastMark] = []
    history: list[Event] = []

    def all_ids(self) -> set[str]:
        """Return every id that a row has ever had."""
        return {*self.settings.former_ids, *(event.submission for event in self.history)}

    def current_mends(self) -> dict[str, Mend]:
        """By submission, but for those of work that has since been replaced."""
        files = {submission.id: submission.files for submission in self.submissions}
        return {m.submission: m for m in self.mends if files.get(m.submission) == m.original}

    def accepting(self, mends: Iterable[Mend]) -> "Record":
        """Return the record as if just these mends were accepted, with nothing deducted."""
        accepted = [replace(mend, is_accepted=True, deduction=Fraction()) for mend in mends]
        return replace(self, mends=accepted)

    def accepted_mends(self) -> dict[str, Mend]:
        return {id: mend for id, mend in self.current_mends().items() if mend.is_accepted}
