"""Applying the `forbid` and `libraries` settings to a submission."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from .._core.diagnosis.names import own_code
from .._core.forbidden import Ban, breaches
from .._core.notebooks import place_of
from .._core.runs import Files
from .._core.scopes import Names
from .._core.source import imported_modules, parse, words_in
from .._core.verdicts import Flag, NamingFlag, Test

if TYPE_CHECKING:
    from .assignment import Assignment


_MOST_FLAGS = 5
_INSPECTING = re.compile(
    rb"\b(_getframe|currentframe|f_back|tb_frame|settrace|setprofile|get_objects|get_referrers"
    rb"|_pytest|ctypes)\b|inspect\.stack|import __main__|from __main__"
)


class Breaches(NamedTuple):
    groups: frozenset[str] = frozenset()
    """The groups whose marks are lost."""
    flags: tuple[str, ...] = ()


def bans_of(assignment: "Assignment", tests: Sequence[Test]) -> Iterator[Ban]:
    """Yield the ban of the whole assignment and of each group, with the code that its tests use."""
    scheme = assignment.scheme
    lists = {"": (scheme.forbid, scheme.libraries)}
    lists |= {name: (group.forbid, None) for name, group in scheme.tested.items()}
    for name, (forbid, libraries) in lists.items():
        if not forbid and libraries is None:
            continue
        own = [test for test in tests if name in ("", test.group)]
        commands = {assignment.command_of(test) for test in own}
        codes = {assignment.feeds[test.group].prelude for test in own[:1]}
        codes.update(map(assignment.code_of, own))
        imported = {c.module or scheme.module for c in commands if c.imports and not c.script}
        imported.update(module for code in codes for module in imported_modules(code))
        words = {word for code in codes for word in words_in(code) if word.isidentifier()}
        imported.update(module for module in scheme.modules if module.partition(".")[0] in words)
        scripts = {c.script[0].removesuffix(".py").replace("/", ".") for c in commands if c.script}
        names = assignment.asked_names(own, with_built_ins=True)
        yield Ban(
            forbid, libraries, name, *(tuple(sorted(some)) for some in (imported, scripts, names))
        )


def _uses_of_solutions(assignment: "Assignment", files: Files) -> Iterator[str]:
    """Yield each import of a lecturer's solution that a test suite keeps beside the submission."""
    solutions = assignment.solutions
    for file, code in own_code(files, assignment.scheme.modules).items() if solutions else ():
        for statement in Names(tree).imports if (tree := parse(code)) else ():
            for name in solutions.intersection(statement.origin.split(".")):
                yield f"{name} ({place_of(files, file, statement.line)})"


def _may_inspect_the_tests(assignment: "Assignment", files: Files) -> bool:
    """Return whether the code mentions a test file, or a way to inspect the tests' stack frames."""
    names = [path.rpartition("/")[2] for feed in assignment.suites for path in feed.files]
    quoted = [f"{name}{quote}".encode() for name in names if name not in files for quote in "'\""]
    code = own_code(files, assignment.scheme.modules).values()
    return any(_INSPECTING.search(each) or any(name in each for name in quoted) for each in code)


def breaches_in(assignment: "Assignment", bans: Sequence[Ban], files: Files) -> Breaches:
    if not (bans or assignment.suites):
        return Breaches()
    run, lost, flags = assignment.as_run(files), set[str](), list[str]()
    if assignment.suites and _may_inspect_the_tests(assignment, files):
        flags.append(Flag.INSPECTS_TESTS)
    for use in islice(_uses_of_solutions(assignment, files), 1):
        lost.update(assignment.scheme.groups)
        flags.append(NamingFlag.FORBIDDEN.of(use))
    provided = [name for name in run if run[name] is not files.get(name)]
    for ban in bans:
        found = breaches(run, ban, provided)
        if certain := [breach for breach in found if breach.is_certain]:
            lost.update([ban.group] if ban.group else assignment.scheme.groups)
        kind = NamingFlag.FORBIDDEN if certain else NamingFlag.MAYBE_FORBIDDEN
        flags += (
            kind.of(f"{b.name} ({place_of(run, b.file, b.line)})")
            for b in certain[:1] or found[:_MOST_FLAGS]
        )
    return Breaches(frozenset(lost), tuple(dict.fromkeys(flags)))
