"""The cases of an assignment's folder, and the groups that take each."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from .._core.source import quiet_compiler
from .._util.errors import GraderError
from .feeds.shell import parse_command
from .folder import CASES, case_files, text_of
from .scheme import FOLDER_FILE, FolderScheme

_MOST_CASES = 5_000


class FolderCase(NamedTuple):
    name: str
    text: str
    stem: str
    """Its file's path, without the suffix."""
    call: int
    """Which of its file's calls it is, from 1; or 0."""
    groups: list[str]


def cases_of(scheme: FolderScheme, suffix: str) -> list[FolderCase]:
    cases: dict[str, FolderCase] = {}
    for name, group in scheme.tested.items():
        files = case_files(scheme.files, group, suffix)
        in_files = (case for file in files for case in _in_file(scheme, file, group.feed))
        found = list(islice(in_files, _MOST_CASES + 1))
        if not found:
            where = group.cases or f"{CASES}/*{suffix}"
            raise GraderError(f"{FOLDER_FILE}: `groups.{name}.cases`: there is no case in {where}")
        for case in found:
            if (known := cases.setdefault(case.name, case)).stem != case.stem:
                raise GraderError(f"{known.stem} and {case.stem} would both be called {case.name}")
            known.groups.append(name)
        if len(cases) > _MOST_CASES:
            raise GraderError(f"{FOLDER_FILE}: more than {_MOST_CASES:,} cases")
    return list(cases.values())


def _in_file(scheme: FolderScheme, file: str, feed: str) -> Iterator[FolderCase]:
    stem, text = file.rpartition(".")[0], text_of(scheme.files, file)
    name = stem.removeprefix(f"{CASES}/")
    if feed == "call":
        for call, (line, expression) in enumerate(calls_in(text), 1):
            if why := fault_of_call(expression):
                raise GraderError(f"{file}, line {line}: {why}")
            yield FolderCase(f"{name}#{line}", expression, stem, call, [])
        return
    if feed == "command":
        try:
            parse_command(text)
        except ValueError as error:
            raise GraderError(f"{file}: {error}") from None
    yield FolderCase(name, text, stem, 0, [])


def calls_in(text: str) -> Iterator[tuple[int, str]]:
    """Each with its line's number. Blank lines and comments are none."""
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if line and not line.startswith("#"):
            yield number, line


def fault_of_call(expression: str) -> str | None:
    try:
        with quiet_compiler():
            compile(expression, "", "eval", dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        return f"it is no Python expression ({getattr(error, 'msg', error)})"
    return None
