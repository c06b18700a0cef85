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
    """The path that an option's content was read from, with a digest to detect later changes."""

    option: str
    path: str
    digest: int
    module: str | None = None
    """The `--module` that was given with a transcript or a file of tests."""


class Question(Struct, frozen=True):
    """A derived input on which many otherwise right programs differ from the model."""

    subject: str
    """The function that is called, or else the name of the test group."""
    input: str
    expected: str
    observed: str
    """The most common answer that differs from the model's."""
    alike: int
    """The number of programs that give the `observed` answer."""
    differing: int
    voters: int


class Poll(Struct, frozen=True):
    """The result of the last poll, which ran the class's programs on the hunt's derived inputs."""

    hunt: int = 0
    """The key of the hunts that the poll is about."""
    digest: int = 0
    """A digest of that key, the programs polled and the findings, or 0 if a new poll is needed."""
    in_question: int = 0
    """The number of inputs on which many programs differ from the model."""
    questions: tuple[Question, ...] = ()
    """The smallest few questions of each kind."""
    cleared: tuple[str, ...] | None = None
    """The hunt's inputs that students may be shown, or `None` if they may be shown all of them."""


class Settings(Struct, frozen=True):
    scheme: str = ""
    """The scheme's TOML text."""
    scheme_files: int | None = None
    """The id of the files that the scheme names."""
    case_files: int | None = None
    """The id of the files from `--cases`, which take the place of the assignment's own cases."""
    may_guess: bool = False
    """True if a function that returns a value and has other effects is compared by its value.

    The earlier release that stored this scheme compared such functions in that way.
    """
    withheld: tuple[str, ...] = ()
    """The provided files that only secret tests get. The list is fixed with the tests' answers."""
    timeout: float | None = None
    seed: str = ""
    identity: str = ""
    """A random id, made with the first tutors' pages, to recognise the files that they save."""
    shares: tuple[tuple[str, ...], ...] = ()
    """The submissions on each page of the last `tutor --split`."""
    deadline: datetime | None = None
    zone: str | None = ""
    """The deadline's time zone by name, or empty to use its offset. Version 1 left it `None`."""
    is_deadline_pulled: bool = False
    """True if the deadline came from Moodle, and so is updated by each pull."""
    layout: str = ""
    roster: str = ""
    """The roster's CSV text, or the JSON of a Moodle pull."""
    roster_zone: str = ""
    """The name of the zone that the marker has said the roster's times are in."""
    hunt: bool = False
    poll: Poll = Poll()
    fresh: bool = False
    confined: bool = True
    batch_paths: tuple[str, ...] = ()
    other_paths: tuple[str, ...] = ()
    scheme_paths: tuple[str, ...] = ()
    """The scheme's paths. Tests may not read these, the `batch_paths` or the `other_paths`."""
    folder: str = ""
    """The gradebook's last known folder, used to find files that have moved with it."""
    origins: tuple[Origin, ...] = ()
    marks_files: tuple[int, ...] = ()
    """The id of each `marks.csv` that has been written, the latest last."""
    python: str = ""
    """The version of Python that last ran tests."""
    absent_libraries: tuple[str, ...] = ()
    """The missing libraries that submissions need. Installing one makes those run again."""
    former_ids: tuple[str, ...] = ()
    """The old ids of renamed rows, kept so that an export can remove their old files."""
    reruns: tuple[str, ...] = ()
    """The submissions that an unfinished run was asked to run again."""
    is_finished: bool = False
    rules_of_marks: dict[str, str] = {}
    """The rules under which the `marks` table was worked out, kept to explain changed marks."""

    @property
    def zoned_deadline(self) -> datetime | None:
        if self.deadline and self.zone:
            return self.deadline.astimezone(ZoneInfo(self.zone))
        return self.deadline


class Case(Struct, frozen=True, array_like=True):
    name: str
    text: str
    is_drawn: bool = False
    """True if the case was generated from the seed."""


class StoredTest(Struct, frozen=True, array_like=True):
    number: int
    case_name: str
    group_name: str
    input: str
    expected: str
    is_void: bool = False
    answer: str = "{}"
    rules: str = "{}"
    """The rules of comparison, as JSON. `answer` is JSON too."""


class Submission(Struct, frozen=True, array_like=True):
    id: str
    name: str = ""
    key: str = ""
    batch: int = 0
    layout: str = ""
    upload: str = ""
    """The submission's name in the batch, under which Moodle and Canvas take feedback back."""
    tutorial: str = ""
    files: int | None = None
    flags: str = ""
    """The flags, one on each line."""
    note: str = ""
    time: datetime | None = None
    is_late: bool = False
    is_unreadable: bool = False
    failure: str = ""
    """The reason why the last run could not finish its work on this submission."""
    carried_days: int | None = None
    """The days late from version 1, which lacked Gradescope's times and the deadline's zone."""


class Delivery(Struct, frozen=True, array_like=True):
    """The files that a batch held for a student, kept to recognise old work that comes again."""

    source: str
    """The batch's path."""
    submission: str
    files: int | None


class Status(StrEnum):
    """The state of a person's work, according to the roster. These values are stored."""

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
    """One person on the roster."""

    submission: str
    """The id of the person's submission, or of their placeholder row if they have none."""
    name: str
    key: str
    number: str
    aliases: str
    """The person's other identifiers, one on each line."""
    tutorial: str
    time: datetime | None
    extension: datetime | None
    """The person's own deadline, from an extension or an override."""
    doubt: str
    """The reason why a zero for missing work might be wrong, or why the lateness is uncertain."""
    status: Status = Status.UNKNOWN
    files: int | None = None
    """The id of the files that were handed in at `time`."""


class Field(StrEnum):
    """The columns of an adjustments file, besides `submission` and the manual groups."""

    SUBMITTED = "submitted"
    EXTENSION = "extension"
    MARK = "mark"
    CHANGE = "change"
    NOTE = "note"
    COMMENT = "comment"


ANNOTATION = "(annotation)"
"""The field name of an adjustment whose text is an `Annotation`, as JSON."""


class Annotation(Struct, frozen=True, omit_defaults=True):
    """A rubric item or a comment, from a tutor's page."""

    text: str
    about: str = ""
    """The line or cause that the annotation refers to, in the words that the student sees."""
    file: str = ""
    line: int = 0
    group: str = ""
    marks: Fraction | None = None
    """The marks of a rubric item. A comment has neither marks nor a group."""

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
    """The parsed time. For an extension, it is the new deadline."""
    who: str = ""
    """The submission, as it was typed."""
    file: str = ""
    """The absolute path of the adjustments file."""
    line: int = 0
    """The row's number in that file, or 0 if the file was saved from a tutor's page."""

    @property
    def place(self) -> str:
        return f"{shown(self.file)}, {f'row {self.line}' if self.line else f'for {self.who}'}"


class Mend(Struct, frozen=True, array_like=True):
    """A fix for one submission. It applies only while the submission has the `original` files."""

    submission: str
    original: int
    mended: int | None
    """The id of the fixed files, or `None` if the search found no fix."""
    what: str = ""
    """The slips that were fixed, one on each line."""
    searched: int | None = None
    """A digest of the search's inputs, or `None` if a tutor wrote the fix."""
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
    """A digest of the annotations, or empty if there are none."""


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
        """Return the mends by submission id, except those whose files have since been replaced."""
        files = {submission.id: submission.files for submission in self.submissions}
        return {m.submission: m for m in self.mends if files.get(m.submission) == m.original}

    def accepting(self, mends: Iterable[Mend]) -> "Record":
        """Return the record as if just these mends were accepted, with nothing deducted."""
        accepted = [replace(mend, is_accepted=True, deduction=Fraction()) for mend in mends]
        return replace(self, mends=accepted)

    def accepted_mends(self) -> dict[str, Mend]:
        return {id: mend for id, mend in self.current_mends().items() if mend.is_accepted}
