"""The parts of Moodle's replies that are used, under Moodle's own names."""

from msgspec import Struct


class Notice(Struct):
    warningcode: str = ""
    message: str = ""


class SiteInfo(Struct):
    userid: int


class GradingMethod(Struct):
    method: str | None = None


class Module(Struct):
    course: int
    modname: str
    instance: int
    advancedgrading: list[GradingMethod] = []


class ModuleReply(Struct):
    cm: Module


class Config(Struct):
    plugin: str
    subtype: str
    name: str
    value: str | None = None


class Assignment(Struct):
    id: int
    name: str
    duedate: int
    grade: int
    """The maximum grade. It is 0 if there is no grade, and negative for a scale."""
    teamsubmission: int
    blindmarking: int
    revealidentities: int
    markingworkflow: int
    preventsubmissionnotingroup: int = 0
    configs: list[Config] = []

    def takes(self, feedback: str) -> bool:
        return Config(feedback, "assignfeedback", "enabled", "1") in self.configs


class Course(Struct):
    assignments: list[Assignment]


class Courses(Struct):
    courses: list[Course]


class Group(Struct):
    id: int
    name: str


class Groups(Struct):
    groups: list[Group]


class User(Struct):
    id: int
    fullname: str
    recordid: int = -1
    """The participant's number under blind marking."""
    idnumber: str = ""
    username: str = ""
    email: str = ""
    groups: list[Group] = []
    groupid: int = 0
    groupname: str = ""
    """The team's name, if the work is done in teams. `groupid` is then the team's id."""


class DueDate(Struct):
    duedate: int


class File(Struct):
    filename: str
    filepath: str
    filesize: int
    fileurl: str
    timemodified: int = 0


class FileArea(Struct):
    files: list[File] = []


class Text(Struct):
    text: str = ""


class Plugin(Struct):
    type: str
    fileareas: list[FileArea] = []
    editorfields: list[Text] = []

    @property
    def files(self) -> list[File]:
        return [file for area in self.fileareas for file in area.files]

    @property
    def text(self) -> str:
        return "".join(field.text for field in self.editorfields)


def plugin_of(plugins: list[Plugin], type: str) -> Plugin:
    return next((plugin for plugin in plugins if plugin.type == type), Plugin(type))


class Submission(Struct):
    userid: int
    groupid: int
    attemptnumber: int
    timemodified: int
    status: str
    plugins: list[Plugin] = []


class Flags(Struct):
    userid: int
    extensionduedate: int
    workflowstate: str | None = None


class GradeRecord(Struct):
    userid: int
    attemptnumber: int
    timemodified: int
    grader: int
    grade: str | None = None


class Listing(Struct):
    submissions: list[Submission] = []
    userflags: list[Flags] = []
    grades: list[GradeRecord] = []


class Listings(Struct):
    assignments: list[Listing]
    warnings: list[Notice] = []


class Feedback(Struct):
    grade: GradeRecord | None = None
    plugins: list[Plugin] = []


class Attempt(Struct):
    submission: Submission | None = None
    grade: GradeRecord | None = None
    feedbackplugins: list[Plugin] = []


class SubmissionStatus(Struct):
    feedback: Feedback | None = None
    previousattempts: list[Attempt] = []


class GradeItem(Struct):
    cmid: int | None = None
    locked: bool | None = None
    gradeislocked: bool | None = None
    gradeisoverridden: bool | None = None


class UserGrades(Struct):
    gradeitems: list[GradeItem]


class GradeReport(Struct):
    usergrades: list[UserGrades]
