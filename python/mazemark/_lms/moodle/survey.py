"""Asking Moodle who is in an assignment's class, what they handed in, and when it was due."""

import html
from collections import Counter
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from functools import cached_property
from itertools import count

from ..._util.errors import GraderError
from ..._util.tables import normal
from . import replies
from .pulled import GROUP_KEY, NEVER, USER_KEY, Participant, Pull, Work
from .replies import File, Submission, User, plugin_of
from .site import Site

TYPED_FILE = "onlinetext.html"
_PAGE_SIZE = 200
_NOTHING_FOUND = "3"  # the only warning code that is not a refusal


class Survey:
    """The current state of one assignment. Each part is requested when it is first needed."""

    def __init__(self, site: Site) -> None:
        self.site, page_id = site, site.address.page_id
        self.module = site.call(
            "core_course_get_course_module", replies.ModuleReply, cmid=page_id
        ).cm
        reply = site.call(
            "mod_assign_get_assignments",
            replies.Courses,
            courseids=[self.module.course],
            includenotenrolledcourses=True,
        )
        found = [a for c in reply.courses for a in c.assignments if a.id == self.module.instance]
        if self.module.modname != "assign" or not found:
            raise GraderError(f"{site.address} is not an assignment that you may see")
        [self.assignment] = found
        self._is_blind = self.assignment.blindmarking and not self.assignment.revealidentities

    def listing(self, what: str) -> replies.Listing:
        """Return all the `submissions`, `user_flags` or `grades`."""
        function = f"mod_assign_get_{what}"
        reply = self.site.call(function, replies.Listings, assignmentids=[self.assignment.id])
        if refusals := [n.message for n in reply.warnings if n.warningcode != _NOTHING_FOUND]:
            raise GraderError(
                f"Moodle refused {function}: {refusals[0]}; you must be a grader there"
            )
        return next(iter(reply.assignments), replies.Listing())

    def status_of(self, user: int) -> replies.SubmissionStatus:
        function, kind = "mod_assign_get_submission_status", replies.SubmissionStatus
        return self.site.call(function, kind, assignid=self.assignment.id, userid=user)

    def pull(self, needs_own_deadline: Callable[[int], bool] = lambda user: True) -> Pull:
        """Return the class and its work.

        Each student's own deadline costs a request, so it is fetched only if `needs_own_deadline`
        says so.
        """
        time, due = datetime.now(UTC), self.assignment.duedate
        works, users = self.attempts, self._users
        extensions = {f.userid: f.extensionduedate for f in self.listing("user_flags").userflags}
        asked = [u.id for u in users if not extensions.get(u.id) and needs_own_deadline(u.id)]
        deadlines = dict(zip(asked, self.site.each(self._due_date, asked), strict=True))
        deadlines |= {user: until for user, until in extensions.items() if until}
        ids = self._ids()
        people = [
            Participant(
                user.id,
                ids[f"{USER_KEY}{user.id}"],
                self._name(user),
                tuple(filter(None, [user.idnumber, user.username, user.email])),
                ", ".join(html.unescape(group.name) for group in user.groups),
                self._work_key(user),
                None if deadlines.get(user.id, due) == due else _time(deadlines[user.id]),
            )
            for user in users
        ]
        names = {self._work_key(user): self._work_name(user) for user in users}
        has_deadlines = due or any(person.own_deadline for person in people)
        return Pull(
            str(self.site.address),
            time,
            _time(due) if has_deadlines else None,
            people,
            [_work(ids[key], names[key], key, attempt) for key, attempt in works.items()],
        )

    @cached_property
    def latest(self) -> dict[str, Submission]:
        """Return the latest attempt of everyone whom Moodle lists, by the key of the work."""
        return {
            f"{USER_KEY}{each.userid}" if each.userid else f"{GROUP_KEY}{each.groupid}": each
            for each in self.listing("submissions").submissions
        }

    @cached_property
    def attempts(self) -> dict[str, Submission]:
        """Return the attempts to mark, by key: the last one submitted, or else the last draft."""
        latest = self.latest
        members = {key: user for user, key in self._work_keys.items() if key in latest}

        def to_mark(key: str) -> Submission | None:
            attempts = [latest[key]]
            if latest[key].attemptnumber and latest[key].status != "submitted":
                earlier = self.status_of(members[key]).previousattempts
                attempts += (each.submission for each in earlier if each.submission)
            submitted = [each for each in attempts if each.status == "submitted"]
            drafts = [each for each in attempts if each.status == "draft" and files_of(each)]
            return max(submitted or drafts, key=lambda each: each.attemptnumber, default=None)

        found = zip(members, self.site.each(to_mark, members), strict=True)
        return {key: attempt for key, attempt in found if attempt}

    def marked_attempt(self, user: int) -> int:
        attempt = self.attempts.get(self._work_keys.get(user, ""))
        return attempt.attemptnumber if attempt else 0

    @cached_property
    def _work_keys(self) -> dict[int, str]:
        return {user.id: self._work_key(user) for user in self._users}

    @cached_property
    def _users(self) -> list[User]:
        users = list(self._participants(group=0))
        if not users:  # a tutor may see only their own groups
            function, page_id = "core_group_get_activity_allowed_groups", self.site.address.page_id
            groups = self.site.call(function, replies.Groups, cmid=page_id).groups
            users = [user for group in groups for user in self._participants(group.id)]
        if not users:
            raise GraderError(f"Moodle shows you no students for {self.site.address}")
        return sorted({user.id: user for user in users}.values(), key=lambda user: user.id)

    def _participants(self, group: int) -> Iterator[User]:
        for skip in count(0, _PAGE_SIZE):
            page = self.site.call(
                "mod_assign_list_participants",
                list[User],
                assignid=self.assignment.id,
                groupid=group,
                filter="",
                skip=skip,
                limit=_PAGE_SIZE,
                includeenrolments=False,
            )
            yield from page
            if len(page) < _PAGE_SIZE:
                return

    def _due_date(self, user: int) -> int:
        function, kind = "mod_assign_get_participant", replies.DueDate
        return self.site.call(function, kind, assignid=self.assignment.id, userid=user).duedate

    def _name(self, user: User) -> str:
        """Hide the name under blind marking, though Moodle may show it to a manager."""
        return f"Participant {user.recordid}" if self._is_blind else user.fullname

    def _work_key(self, user: User) -> str:
        if not self.assignment.teamsubmission:
            return f"{USER_KEY}{user.id}"
        is_barred = not user.groupid and self.assignment.preventsubmissionnotingroup
        return "" if is_barred else f"{GROUP_KEY}{user.groupid}"

    def _work_name(self, user: User) -> str:
        if not self.assignment.teamsubmission:
            return self._name(user)
        return html.unescape(user.groupname) or "Default group"

    def _ids(self) -> dict[str, str]:
        """Return a unique row id for each student and group, by their key."""
        ids = {key: self._work_name(user) for user in self._users if (key := self._work_key(user))}
        for user in self._users:
            known_as = user.idnumber or user.username or user.email
            ids[f"{USER_KEY}{user.id}"] = known_as.strip() or self._name(user)
        uses = Counter(map(normal, ids.values()))
        return {key: id if uses[normal(id)] == 1 else f"{id} {key}" for key, id in ids.items()}


def files_of(attempt: Submission) -> dict[str, File | bytes]:
    """Return an attempt's files by their paths, with any text that was typed in."""
    files: dict[str, File | bytes] = {
        (file.filepath + file.filename).lstrip("/"): file
        for file in plugin_of(attempt.plugins, "file").files
    }
    if typed := plugin_of(attempt.plugins, "onlinetext").text:
        files.setdefault(TYPED_FILE, typed.encode())
    return files


def _work(id: str, name: str, key: str, attempt: Submission) -> Work:
    sizes = {
        path: len(file) if isinstance(file, bytes) else file.filesize
        for path, file in files_of(attempt).items()
    }
    time, is_draft = _time(attempt.timemodified), attempt.status == "draft"
    return Work(id, name, key, attempt.attemptnumber, time, is_draft, sizes)


def _time(seconds: int) -> datetime:
    return datetime.fromtimestamp(seconds, UTC) if seconds else NEVER
