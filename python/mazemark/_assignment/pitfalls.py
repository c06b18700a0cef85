"""What is valid in an assignment's folder, but would hardly mark as its author means."""

from collections.abc import Iterator

from .._core.comparing import Answer
from .._core.inside.values import describe
from .._core.scopes import Names
from .._core.source import parse
from .._core.verdicts import Test
from .._util.errors import GraderError
from .folder import CASES, matching
from .folder_cases import FolderCase
from .scheme import FOLDER_FILE, FolderScheme

_EMPTY = {Answer().to_text(), Answer(value=describe(None)).to_text()}
_MOST_NAMED = 5


def refuse_provided_answers(scheme: FolderScheme, cases: list[FolderCase]) -> None:
    stems = {case.stem for case in cases}
    endings = {"out", "error", "expected", "files", *scheme.tested}
    for key, patterns in ("provided", scheme.provided), ("if_imported", scheme.if_imported):
        for name in matching(scheme.files, patterns):
            is_expected = any(
                stem in stems and rest.replace("/", ".").partition(".")[0] in endings
                for stem, rest in _cuts_at_dots(name)
            )
            if is_expected or name in (scheme.model, scheme.assignment):
                raise GraderError(f"{FOLDER_FILE}: `{key}` would give {name} to every submission")


def warnings(scheme: FolderScheme, cases: list[FolderCase], tests: list[Test]) -> Iterator[str]:
    if unused := _unused_files(scheme, cases):
        yield f"no group takes {_some(unused)}; a group's cases are the `.txt` files in one folder"
    tested = {test.case for test in tests}
    if untested := [case.name for case in cases if case.name not in tested]:
        yield f"only a group with `raises` takes {_some(untested)}, but no error is expected there"
    for name in scheme.tested:
        if all(test.expected in _EMPTY for test in tests if test.group == name):
            yield f"`groups.{name}` expects no output or value, so code that does nothing passes"
    for name in _imports_relied_on(scheme, cases):
        yield (
            f"the tests use `{name}`, which the model imports, so a student who does not fails;"
            " import it in `prelude` or in `run`"
        )


def _unused_files(scheme: FolderScheme, cases: list[FolderCase]) -> list[str]:
    stems = {case.stem for case in cases}
    provided = set(matching(scheme.files, (*scheme.provided, *scheme.if_imported)))
    return [
        name
        for name in scheme.files
        if name.startswith(f"{CASES}/") and name not in provided
        if not any(stem in stems for stem, _ in _cuts_at_dots(name))
    ]


def _imports_relied_on(scheme: FolderScheme, cases: list[FolderCase]) -> list[str]:
    if not scheme.model or not (model := parse(scheme.files[scheme.model])):
        return []
    imported = {name for name, origins in Names(model).top.bindings.items() if all(origins)}
    if scheme.prelude and (prelude := parse(scheme.files[scheme.prelude])):
        imported -= Names(prelude).top.bindings.keys()
    code = [group.run for group in scheme.tested.values()] + [c.text for c in cases if c.call]
    used: set[str] = set()
    for names in map(Names, filter(None, map(parse, code))):
        used |= {read.node.id for read in names.reads if not list(names.bindings(read))}
    return sorted(imported & used)


def _cuts_at_dots(name: str) -> Iterator[tuple[str, str]]:
    return ((name[:at], name[at + 1 :]) for at, sign in enumerate(name) if sign == ".")


def _some(names: list[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more
