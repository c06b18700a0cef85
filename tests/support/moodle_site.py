"""A stand-in for Moodle's web services, on the loopback, with the traps of the real ones."""

import json
import re
import sys
import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from email import message_from_bytes
from email.policy import HTTP
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from urllib.parse import parse_qsl, quote, unquote

TOKEN = "0123456789abcdef0123456789abcdef"
PAGE_ID, ASSIGNMENT_ID, COURSE_ID, TEACHER, TUTOR = 41, 7, 2, 3, 4
MOST_INPUTS = 5_000  # PHP's max_input_vars, which 700 rows of grades pass


def seconds(text):
    return int(datetime.fromisoformat(f"{text}+10:00").timestamp())


DUE, ON_TIME = seconds("2026-04-28 11:59"), seconds("2026-04-27 21:30")


@dataclass
class Attempt:
    files: dict = field(default_factory=dict)
    time: int = ON_TIME
    status: str = "submitted"
    text: str = ""


@dataclass
class Grade:
    grade: float = -1
    comment: str = ""
    files: dict = field(default_factory=dict)
    grader: int = TUTOR
    time: int = 1


@dataclass
class Student:
    name: str
    attempts: list = field(default_factory=list)
    grades: dict = field(default_factory=dict)
    """By the attempt's number."""
    group: int = 0
    extension: int = 0
    override: int | None = None
    state: str = ""
    is_locked: bool = False
    is_suspended: bool = False
    in_gradebook: float | None = None


class Refusal(Exception):
    pass


class Moodle:
    """One assignment. `students` are by user id, and `teams` has each group's attempts."""

    def __init__(self):
        self.students, self.teams, self.calls = {}, {}, []
        self.settings = {
            "id": ASSIGNMENT_ID,
            "name": "Maze",
            "duedate": DUE,
            "grade": 10,
            **dict.fromkeys(["teamsubmission", "blindmarking", "revealidentities"], 0),
            "markingworkflow": 0,
        }
        self.feedback, self.method = {"comments", "file"}, None
        self.passing_grade = 0
        """A lower grade reopens the submission."""
        self.own_group = None
        """A tutor with one sees only its students."""
        self.may_grade = self.has_grade_report = True
        self.file_root, self.refused_files = None, set()
        self.before_reply = lambda what: None
        self._files, self._drafts, self._clock = {}, {}, count(int(time.time()) - 100)

    def add(self, name, *attempts, **facts):
        self.students[100 + len(self.students)] = student = Student(name, [*attempts], **facts)
        return student

    @property
    def page(self):
        return f"{self.root}/mod/assign/view.php?id={PAGE_ID}"

    def answer(self, path, form):
        is_call = path.endswith("/rest/server.php")
        self.calls.append(
            what := form.get("wsfunction", "file" if "pluginfile" in path else "upload")
        )
        try:
            if form.get("wstoken" if is_call else "token") != TOKEN:
                raise Refusal("invalidtoken")
            if what == "file":
                key = unquote(path.partition("pluginfile.php/")[2])
                if key.rpartition("/")[2] in self.refused_files:
                    raise Refusal("accessexception")
                return self._files[key]
            if what == "upload":
                self._drafts[draft := len(self._drafts) + 1] = form["files"]
                return json.dumps([{"itemid": draft}]).encode()
            if len(form) > MOST_INPUTS or form["moodlewsrestformat"] != "json":
                raise Refusal("invalidparameter")
            self._is_raw = form.get("moodlewssettingraw") == "1"
            return json.dumps(getattr(self, what)(**_nested(form))).encode()
        except Refusal as refusal:
            said = f"Refused for {form.get('wstoken')}"  # as with debugging turned on
            fields = {"errorcode": str(refusal), "message": said, "reproductionlink": None}
            return json.dumps(fields).encode()

    def core_webservice_get_site_info(self, **_):
        return {"userid": TEACHER}

    def core_course_get_course_module(self, cmid, **_):
        if int(cmid) != PAGE_ID:
            raise Refusal("invalidrecordunknown")
        module = {"course": COURSE_ID, "modname": "assign", "instance": ASSIGNMENT_ID}
        return {"cm": module | {"advancedgrading": [{"method": self.method}]}}

    def mod_assign_get_assignments(self, **_):
        configs = [
            {"plugin": name, "subtype": "assignfeedback", "name": "enabled", "value": "1"}
            for name in self.feedback
        ]
        other = self.settings | {"id": PAGE_ID, "duedate": 1, "grade": 99}
        return {"courses": [{"assignments": [other, self.settings | {"configs": configs}]}]}

    def core_group_get_activity_allowed_groups(self, **_):
        return {"groups": [{"id": self.own_group, "name": "Mine"}] if self.own_group else []}

    def mod_assign_list_participants(self, groupid, skip, limit, **_):
        users = [
            self._participant(user, student)
            for user, student in self.students.items()
            if not student.is_suspended
            if self.own_group is None or student.group == self.own_group == int(groupid)
        ]
        return users[int(skip) :][: int(limit) or None]

    def _participant(self, user, student):
        found = {"id": user, "fullname": student.name, "recordid": -1}
        if self.settings["teamsubmission"] and student.group:
            found |= {"groupid": student.group, "groupname": f"R&amp;D {student.group}"}
        if self.settings["blindmarking"] and not self.settings["revealidentities"]:
            name = f"Participant {user - 90} ({student.name})"  # as a manager sees it
            return found | {"fullname": name, "recordid": user - 90}
        return found | {"idnumber": student.name.split()[0].lower(), "email": f"u{user}@a.edu"}

    def mod_assign_get_participant(self, userid, **_):
        override = self.students[int(userid)].override
        return {"duedate": self.settings["duedate"] if override is None else override}

    def _listing(self, assignmentids, key, rows):
        if not self.may_grade:
            return {"assignments": [], "warnings": [{"warningcode": "1", "message": "No access"}]}
        if int(assignmentids["0"]) != ASSIGNMENT_ID:
            return {"assignments": [], "warnings": []}
        if not rows:
            return {"assignments": [], "warnings": [{"warningcode": "3", "message": "None found"}]}
        return {"assignments": [{key: rows}], "warnings": []}

    def mod_assign_get_submissions(self, assignmentids, **_):
        owners = [(0, group, attempts) for group, attempts in self.teams.items()]
        for user, student in self.students.items():
            # A member of a team has a row of their own too, with no files and the wrong time.
            own = [Attempt(time=DUE * 2)] * (student.group in self.teams) or student.attempts
            owners.append((user, 0, own))
        rows = [self._submission(*owner, len(owner[2]) - 1) for owner in owners if owner[2]]
        return self._listing(assignmentids, "submissions", rows)

    def _submission(self, user, group, attempts, number):
        attempt = attempts[number]
        plugins = [
            {"type": "file", "fileareas": [self._area(attempt.files)]},
            {"type": "onlinetext", "editorfields": [{"text": attempt.text}]},
        ]
        row = {"userid": user, "groupid": group, "attemptnumber": number, "plugins": plugins}
        return row | {"timemodified": attempt.time, "status": attempt.status}

    def _area(self, files):
        listed = []
        for path, content in files.items():
            content = content if isinstance(content, bytes) else content.encode()
            folder, _, name = f"/{path}".rpartition("/")
            self._files[key := f"{hash(content)}/{name}"] = content
            url = f"{self.file_root or self.root}/webservice/pluginfile.php/{quote(key)}"
            file = {"filename": name, "filepath": f"{folder}/", "filesize": len(content)}
            listed.append(file | {"fileurl": url, "timemodified": ON_TIME})
        return {"files": listed}

    def mod_assign_get_user_flags(self, assignmentids, **_):
        rows = [
            {"userid": user, "extensionduedate": student.extension, "workflowstate": student.state}
            for user, student in self.students.items()
            if student.extension or student.state
        ]
        return self._listing(assignmentids, "userflags", rows)

    def _attempts(self, student):
        is_in_a_team = self.settings["teamsubmission"]
        return self.teams.get(student.group, []) if is_in_a_team else student.attempts

    def _latest(self, student):
        return max(len(self._attempts(student)) - 1, 0)

    def _record(self, user, number):
        grade = self.students[user].grades[number]
        record = {"userid": user, "attemptnumber": number, "timemodified": grade.time}
        return record | {"grader": grade.grader, "grade": f"{grade.grade:.5f}"}

    def _feedback(self, grade):
        text = grade.comment if self._is_raw else f"<div>{grade.comment}</div>"
        return [
            {"type": "comments", "editorfields": [{"text": text}]},
            {"type": "file", "fileareas": [self._area(grade.files)]},
        ]

    def mod_assign_get_grades(self, assignmentids, **_):
        rows = [
            self._record(user, self._latest(student))
            for user, student in self.students.items()
            if self._latest(student) in student.grades
            if not self.settings["teamsubmission"] or student.group in self.teams
        ]
        return self._listing(assignmentids, "grades", rows)

    def mod_assign_get_submission_status(self, userid, **_):
        student = self.students[user := int(userid)]
        latest, status = self._latest(student), {"previousattempts": []}
        is_hidden = self.settings["markingworkflow"] and student.state != "released"
        if latest in student.grades and not is_hidden:
            plugins = self._feedback(student.grades[latest])
            status["feedback"] = {"grade": self._record(user, latest), "plugins": plugins}
        for number in reversed(range(latest)):
            attempt = {"submission": self._submission(user, 0, self._attempts(student), number)}
            if grade := student.grades.get(number):
                attempt["grade"] = self._record(user, number)
                attempt["feedbackplugins"] = self._feedback(grade)
            status["previousattempts"].append(attempt)
        return status

    def gradereport_user_get_grade_items(self, userid, **_):
        if not self.has_grade_report:
            raise Refusal("nopermissions")
        items = [{"cmid": 1, "gradeislocked": True}]
        items.append({"cmid": PAGE_ID, "gradeislocked": self.students[int(userid)].is_locked})
        return {"usergrades": [{"gradeitems": items}]}

    def mod_assign_save_grades(self, grades, applytoall, **_):
        rows = list(grades.values())
        teams = [self.students[int(row["userid"])].group for row in rows if applytoall == "1"]
        if len(set(teams)) < len(teams) or any("," in row["grade"] for row in rows):
            raise Refusal("invalidparameter")
        for row in rows:
            if student := self.students.get(int(row["userid"])):
                self._save(student, row)
                self.before_reply("a row")

    def _save(self, student, row):
        plugins, latest, mark = (
            row.get("plugindata", {}),
            self._latest(student),
            float(row["grade"]),
        )
        if "comments" in self.feedback and "assignfeedbackcomments_editor" not in plugins:
            raise Refusal("invalidparameter")
        number = latest if row["attemptnumber"] == "-1" else int(row["attemptnumber"])
        grade = student.grades.setdefault(number, Grade())
        grade.grader, grade.time = TEACHER, next(self._clock)
        if "comments" in self.feedback:
            grade.comment = plugins["assignfeedbackcomments_editor"]["text"]
        if "files_filemanager" in plugins:
            grade.files = dict(self._drafts[int(plugins["files_filemanager"])])
        if student.is_locked or not 0 <= mark <= self.settings["grade"]:
            return
        grade.grade, student.state = mark, row["workflowstate"]
        if number == latest:
            is_shown = student.state == "released" or not self.settings["markingworkflow"]
            student.in_gradebook = mark if is_shown else None
            if mark < self.passing_grade and student.attempts:
                student.attempts.append(Attempt(time=grade.time, status="reopened"))


def _nested(form):
    """Read `grades[0][userid]` as PHP does."""
    top = {}
    for name, value in form.items():
        *path, last = re.findall(r"[^\[\]]+", name)
        place = top
        for key in path:
            place = place.setdefault(key, {})
        place[last] = value
    return top


@contextmanager
def serving():
    moodle, lock = Moodle(), threading.Lock()

    class Handler(BaseHTTPRequestHandler):
        protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

        def do_POST(self):
            assert TOKEN not in self.path
            size = int(self.headers["Content-Length"])
            if len(body := self.rfile.read(size)) < size:
                return
            with lock:
                reply = moodle.answer(self.path, self.form(body))
                moodle.before_reply(moodle.calls[-1])
            self.send_response(303 if self.path.startswith("/moved") else 200)
            self.send_header("Location", f"{moodle.root}/webservice/rest/server.php")
            self.send_header("Content-Length", str(len(reply)))
            self.end_headers()
            self.wfile.write(reply)

        def form(self, body):
            kind = self.headers["Content-Type"]
            if not kind.startswith("multipart"):
                return dict(parse_qsl(body.decode(), keep_blank_values=True))
            message = message_from_bytes(f"Content-Type: {kind}\n\n".encode() + body, policy=HTTP)
            form = {"files": {}}
            for part in message.iter_parts():
                content = part.get_payload(decode=True)
                if name := part.get_filename():
                    form["files"][name] = content
                else:
                    form[part.get_param("name", header="Content-Disposition")] = content.decode()
            return form

        def log_message(self, *_):
            pass

    class Server(ThreadingHTTPServer):
        def handle_error(self, request, address):
            if not isinstance(sys.exception(), ConnectionError):  # as a killed client gives
                super().handle_error(request, address)

    with Server(("127.0.0.1", 0), Handler) as server:
        moodle.root = f"http://127.0.0.1:{server.server_port}/learn"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield moodle
        finally:
            server.shutdown()
