"""Cases, built in or from a folder, and the tests that they give."""

import re
import tomllib
from collections.abc import Iterator
from itertools import zip_longest
from pathlib import Path

from mazemark_common.files import write_file

from .._core.verdicts import Test
from .._util.errors import GraderError
from .._util.filenames import natural
from .._util.text import plain, read_text
from .assignment import Assignment

_VERSION = 1
_VERSION_FILE = "cases.toml"
_LARGEST_FILE = 1 << 20
_MOST_CASES = 1_000


def read_cases(assignment: Assignment, folder: Path) -> dict[str, str]:
    _check_version(folder / _VERSION_FILE)
    suffix = Path(assignment.input_name).suffix
    paths = [
        path
        for path in sorted(folder.iterdir(), key=lambda path: natural(path.name))
        if path.suffix.lower() == suffix and not path.name.startswith(".")
        if not path.name.endswith(tuple(assignment.expected_suffixes.values()))
    ]
    if not 0 < len(paths) <= _MOST_CASES:
        raise GraderError(f"{folder} has {len(paths):,} *{suffix} files, not 1 to {_MOST_CASES:,}")
    # A submission gets only what the assignment promises it: spaces and LF.
    return {path.stem: re.sub(r"[^\S\n]", " ", _read(path)) for path in paths}


def disagreements(assignment: Assignment, folder: Path, tests: list[Test]) -> Iterator[str]:
    """A line for each expected file in `folder` that our reference contradicts."""
    ours = {(test.case, test.group): assignment.expected_file(test) for test in tests}
    for case in dict.fromkeys(test.case for test in tests):
        for group, suffix in assignment.expected_suffixes.items():
            path = folder / (case + suffix)
            if group not in assignment.scheme.tested or not path.exists():
                continue
            if (case, group) not in ours:
                yield f"{path.name}: the reference gives no such result for this case"
            elif (theirs := _read(path)).rstrip("\n") != ours[case, group].rstrip("\n"):
                yield f"{path.name}, {_first_difference(theirs, ours[case, group])}"


def prose(assignment: Assignment, folder: Path, cases: dict[str, str]) -> Iterator[str]:
    """The files, such as a readme, that count as invalid inputs but may not be meant to."""
    for name, text in cases.items():
        is_meant = any(
            (folder / (name + s)).exists() for s in assignment.expected_suffixes.values()
        )
        is_wordy = sum(map(str.isalpha, text)) > sum(map(str.isdigit, text))
        is_note = (is_wordy or "readme" in name.lower()) and not is_meant
        if is_note and all(test.group == "errors" for test in assignment.tests(name, text)):
            yield name + Path(assignment.input_name).suffix


def write_cases(assignment: Assignment, cases: dict[str, str], folder: Path) -> None:
    if folder.exists() and any(folder.iterdir()):
        raise GraderError(f"{folder} is not empty")
    folder.mkdir(parents=True, exist_ok=True)
    write_file(folder / _VERSION_FILE, f"version = {_VERSION}\n".encode())
    for name, text in cases.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)  # as for `public/small`
        write_file(folder / (name + Path(assignment.input_name).suffix), text.encode())
        for test in assignment.tests(name, text):
            if suffix := assignment.expected_suffixes.get(test.group):
                write_file(folder / (name + suffix), assignment.expected_file(test).encode())


def _check_version(path: Path) -> None:
    try:
        version = tomllib.loads(_read(path)).get("version") if path.exists() else _VERSION
    except tomllib.TOMLDecodeError as error:
        raise GraderError(f"{path}: {error}") from None
    if version != _VERSION:
        raise GraderError(f"{path}: this mazemark reads cases with `version = {_VERSION}`")


def _read(path: Path) -> str:
    return plain(read_text(path, _LARGEST_FILE))


def _first_difference(theirs: str, ours: str) -> str:
    lines = enumerate(zip_longest(theirs.split("\n"), ours.split("\n")), 1)
    number, (found, wanted) = next(item for item in lines if item[1][0] != item[1][1])
    only_whitespace = "".join(theirs.split()) == "".join(ours.split())
    kind = " (whitespace only)" if only_whitespace else ""
    return f"line {number}: {found or ''!r}, but the reference has {wanted or ''!r}{kind}"
