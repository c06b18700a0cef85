"""Writing proposed cases into new files, which their groups take as secret cases.

Nothing is written until the assignment has loaded successfully with every new case enabled.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from itertools import count
from pathlib import Path, PurePosixPath

from msgspec.structs import replace

from mazemark_common.files import write_file

from .._assignment.cases import cases_of
from .._assignment.feeds import SuiteFeed
from .._assignment.loading import assignment_for
from .._assignment.paths import CASES, PUBLIC, fits
from .._assignment.scheme import SCHEME_FILE, Group, Scheme
from .._assignment.suites.shelves import stored_shelf, suite_paths
from .._core.runs import Files
from .._util.errors import GraderError
from .._util.essence import essence
from .._util.toml import toml_value
from . import formats
from .declined import DOUBTS
from .formats import NewCase
from .report import Added, AddedCase, LeftOut
from .subject import Input, Subject

_MOST_FILLERS_TRIED = 5


def add_cases(
    subject: Subject, folder: Path, proposed: Sequence[Input], sure: Sequence[Input]
) -> Added:
    """Write the proposed cases. A file that would have only comments also gets a `sure` input."""
    obstacle = partial(_Draft.obstacle, subject, folder)
    cases, left_out = _new_cases(subject, proposed), []
    if cases and obstacle(cases):
        wanted, cases = cases, []
        for case in wanted:
            if why := obstacle([*cases, case]):
                left_out.append(LeftOut(case.text, why))
            else:
                cases.append(case)
    known = {essence(test.trial.input) for test in subject.tests}
    by_novelty = sorted(
        sure, key=lambda e: (e.is_a_suites_call or essence(e.text) in known, e.size)
    )
    fillers = _new_cases(subject, by_novelty)
    for place in dict.fromkeys(_place(subject, c) for c in cases if _is_a_line(subject, c)):
        own = [case for case in cases if _place(subject, case) == place]
        if all(case.doubt for case in own):
            tried = [c for c in fillers if _place(subject, c) == place][:_MOST_FILLERS_TRIED]
            if filler := next((case for case in tried if not obstacle([case])), None):
                cases.insert(0, filler)
            else:
                cases = [case for case in cases if case not in own]
                left_out += (LeftOut(case.text, case.doubt) for case in own)
    draft = _Draft(subject, folder, cases)
    _write_all(folder, draft.files)
    return Added(draft.added, draft.steps, left_out)


def _new_cases(subject: Subject, inputs: Sequence[Input]) -> list[NewCase]:
    """Return a new case for each input and each set of case files that its groups use."""
    found: dict[object, NewCase] = {}
    for case in (NewCase(each.text, test, each.doubt) for each in inputs for test in each.tests):
        found.setdefault((case.text, _place(subject, case)), case)
    return list(found.values())


def _place(subject: Subject, case: NewCase) -> tuple[str, tuple[str, ...]]:
    group = subject.scheme.groups[case.test.group]
    return group.cases, group.tests


def _is_a_line(subject: Subject, case: NewCase) -> bool:
    return subject.scheme.groups[case.test.group].feed in ("call", "suite")


class _Draft:
    def __init__(self, subject: Subject, folder: Path, cases: Sequence[NewCase]) -> None:
        self._subject, self._folder = subject, folder
        self._suffix = PurePosixPath(subject.assignment.input_name).suffix
        self._groups: dict[str, Group] = {}
        """The groups that must be changed to take their new files, with those changes made."""
        self.files: Files = {}
        self.added: list[AddedCase] = []
        self.steps: list[str] = []
        by_place, doubts = defaultdict(list), []
        for case in cases:
            if _is_a_line(subject, case):
                by_place[_place(subject, case)].append(case)
            elif case.doubt:
                doubts.append(case)
            else:
                self._add_to_cases(case.text, [case])
        for some in by_place.values():
            feed = subject.assignment.feeds[some[0].test.group]
            if isinstance(feed, SuiteFeed):
                self._add_to_suite(feed, some)
            else:
                self._add_to_cases(formats.file_of_calls(some), some)
        if doubts:
            text = formats.file_of_doubts(doubts)
            self._add(self._free(f"{DOUBTS}{{}}.md", text), text, doubts)

    @classmethod
    def obstacle(cls, subject: Subject, folder: Path, cases: Sequence[NewCase]) -> str:
        """Return why the assignment would be unusable with all these cases enabled, or ""."""
        try:
            draft = cls(subject, folder, [case._replace(doubt="") for case in cases])
            scheme = draft._scheme(draft.files, draft._groups)
            tests = assignment_for(scheme).marking_tests(subject.drawn, len)
        except (GraderError, ValueError) as error:
            return str(error)
        taken = {(test.group, test.trial.input) for test in tests}
        for test in (case.test for case in cases):
            if (test.group, test.trial.input) not in taken and not scheme.groups[test.group].tests:
                return f"`groups.{test.group}` would not take it from a file"
        return ""

    def _scheme(self, files: Files, groups: dict[str, Group]) -> Scheme:
        scheme = self._subject.assignment.scheme
        return replace(scheme, files=scheme.files | files, groups=scheme.groups | groups)

    def _add(self, path: str, text: str, cases: Sequence[NewCase]) -> None:
        self.files[path] = text.encode()
        self.added += (AddedCase(path, case.text, case.doubt) for case in cases)

    def _free(self, pattern: str, text: str) -> str:
        """Return a path from `pattern` that is new, or is unused and already holds this text."""
        used = [*self._subject.scheme.files, *self.files]

        def is_free(path: str) -> bool:
            stem, there = path.rpartition(".")[0].lower(), self._folder / path
            is_new = not (there.exists() or there.is_symlink())
            is_unused = not any(name.lower().startswith(f"{stem}.") for name in used)
            return is_unused and (
                is_new or (there.is_file() and there.read_bytes() == text.encode())
            )

        return next(filter(is_free, (pattern.replace("{}", f"_{n}" * (n > 1)) for n in count(1))))

    def _add_to_cases(self, text: str, cases: Sequence[NewCase]) -> None:
        name, assignment = cases[0].test.group, self._subject.assignment
        group, drawn = assignment.scheme.groups[name], self._subject.drawn
        stems = (c.stem for c in assignment.cases(drawn) if name in c.groups and group.cases)
        beside, own = _secret_folder(next(stems, f"{CASES}/")), PurePosixPath(group.cases)
        start, star, end = own.stem.rpartition("*")
        names = ["audit{}", f"{start.replace('*', '')}audit{{}}{end}"] if star else ["audit{}"]
        for path in (self._free(f"{beside}{stem}{self._suffix}", text) for stem in names):
            scheme = self._scheme({path: text.encode()}, {})
            found = cases_of(scheme, assignment.feeds, self._suffix, drawn, ())
            if any(case.stem + self._suffix == path and name in case.groups for case in found):
                return self._add(path, text, cases)
        # The group's `cases` names a single file, or only public cases.
        path = self._free(f"{beside}{own.stem}_audit{{}}{self._suffix}", text)
        pattern = f"{beside}{own.stem}*{self._suffix}"
        if sum(fits(file, pattern) for file in assignment.scheme.files) > 1 or not own.suffix:
            raise GraderError(f"no new secret file would be among `groups.{name}.cases`")
        self._change(name, replace(group, cases=pattern), f"cases = {toml_value(pattern)}")
        return self._add(path, text, cases)

    def _add_to_suite(self, feed: SuiteFeed, cases: Sequence[NewCase]) -> None:
        own = (test.rules.weight for test in self._subject.tests if test.group == feed.name)
        weight = min((weight for weight in own if float(weight)), key=float)
        text, beside = formats.file_of_tests(cases, feed, weight), _secret_folder([*feed.files][-1])
        names = "test_audit{}", "audit{}_test"
        paths = [self._free(f"{beside}{name}.py", text) for name in names]
        for path in paths:
            shelf = stored_shelf(self._scheme({path: text.encode()}, {}), with_tests=True)
            if path in suite_paths(feed.name, feed.group, shelf):
                return self._add(path, text, cases)
        tests = *feed.group.tests, paths[0]
        self._change(feed.name, replace(feed.group, tests=tests), f"tests = {toml_value(tests)}")
        return self._add(paths[0], text, cases)

    def _change(self, name: str, group: Group, line: str) -> None:
        if name not in self._groups:
            self.steps.append(f"In {SCHEME_FILE}, under [groups.{name}], write: {line}")
        self._groups[name] = group


def _secret_folder(path: str) -> str:
    """Return a file's folder with a final slash, leaving out any `public` part."""
    return "".join(f"{part}/" for part in path.split("/")[:-1] if part != PUBLIC)


def _write_all(folder: Path, files: Files) -> None:
    """Write all the files or none."""
    written = []
    try:
        for name in (name for name in files if not (folder / name).exists()):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            write_file(folder / name, files[name])
            written.append(folder / name)
    except BaseException:
        for path in written:
            path.unlink()
        raise
