"""What `forbid` and `libraries` cost a submission."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from .._core.forbidden import Ban, breaches
from .._core.runs import Files
from .._core.source import imported_modules, words_in
from .._core.verdicts import NamingFlag, Test

if TYPE_CHECKING:
    from .assignment import Assignment


_MOST_FLAGS = 5


class Breaches(NamedTuple):
    groups: frozenset[str] = frozenset()
    """Those whose marks are lost."""
    flags: tuple[str, ...] = ()


def bans_of(assignment: "Assignment", tests: Sequence[Test]) -> Iterator[Ban]:
    """Yield the whole assignment's ban and each group's, with what their tests can reach."""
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


def breaches_in(assignment: "Assignment", bans: Sequence[Ban], files: Files) -> Breaches:
    if not bans:
        return Breaches()
    run, lost, flags = assignment.as_run(files), set[str](), list[str]()
    provided = [name for name in run if run[name] is not files.get(name)]
    for ban in bans:
        found = breaches(run, ban, provided)
        if certain := [breach for breach in found if breach.is_certain]:
            lost.update([ban.group] if ban.group else assignment.scheme.groups)
        kind = NamingFlag.FORBIDDEN if certain else NamingFlag.MAYBE_FORBIDDEN
        flags += (
            kind.of(f"{b.name} ({b.file}, line {b.line})")
            for b in certain[:1] or found[:_MOST_FLAGS]
        )
    return Breaches(frozenset(lost), tuple(dict.fromkeys(flags)))
