"""Reading from an assignment's folder the files that its scheme names, and no others."""

import os
import tomllib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from mazemark_common.files import read_file

from .._core.runs import Files
from .._util.errors import GraderError, Warn
from .._util.packages import BUILT_IN_FOLDERS
from .._util.phrases import listed
from .._util.text import decoded, plain, read_text
from .parsing import parse_scheme
from .paths import CASES, MOST_BYTES, MOST_FILES, PUBLIC, files_below, matching
from .scheme import BUILT_IN_HOOKS, SCHEME_FILE, Scheme
from .suites.files import is_named_as_tests
from .suites.shelves import disk_shelf, files_of_suites, stored_shelf, suite_paths

CASES_VERSION, CASES_VERSION_FILE = 1, "cases.toml"
MODULE_IS_UNUSED = "--module can only be used when --scheme is a file of tests or a transcript"
_LARGEST_TEXT = 1 << 20


class Definition(NamedTuple):
    """A scheme's TOML, and the files that it names."""

    text: str
    files: Files
    path: Path | None = None
    """The folder that the assignment was read from, which tests must not be able to read."""
    module: str | None = None
    """The `--module` value that is needed to read the assignment in the same way again."""

    @property
    def scheme(self) -> Scheme:
        return parse_scheme(self.text, files=self.files)


class Surroundings(NamedTuple):
    """The facts about a grading that affect how a file of tests is read."""

    own_paths: Sequence[str | Path] = ()
    """The paths of the submissions, results and marker's files, which tests are never given."""
    handed_in: Callable[[set[str]], Iterable[tuple[str, bytes]]] = lambda names: ()
    """A function that takes file names, and yields the name and content of each one submitted."""


def read_definition(
    name: str | os.PathLike[str],
    module: str | None = None,
    warn: Warn | None = None,
    around: Surroundings | None = None,
) -> Definition:
    """Read a built-in assignment, a folder, a scheme file, a file of tests or a transcript."""
    from .importers import suite, transcript  # imported here, as they import this module

    built_in = BUILT_IN_FOLDERS.get(name) if isinstance(name, str) else None
    path = built_in or Path(name)
    around = around or Surroundings()
    if suite.is_a_suite(path):
        return suite.definition_of(path, module, around)
    if path.suffix.lower() == ".txt" and path.is_file():
        files = transcript.folder_of(path, module, warn)
        return Definition(files.pop(SCHEME_FILE).decode(), files, path.parent, module)
    if module:
        raise GraderError(MODULE_IS_UNUSED)
    if path.is_dir():
        path /= SCHEME_FILE
        if not path.is_file():
            raise GraderError(f"{name} has no {SCHEME_FILE}; `mazemark init` starts one")
    if not path.exists():
        names = ", ".join(BUILT_IN_FOLDERS)
        raise GraderError(f"the scheme {path} is neither a file, a folder nor one of {names}")
    text = plain(read_text(path, _LARGEST_TEXT))
    scheme = parse_scheme(text, file=str(path))
    if tomllib.loads(text)["version"] == 1:  # version 1 has no folder of its own
        return Definition(text, {})
    if warn and scheme.assignment in BUILT_IN_HOOKS and path.with_name("model.py").exists():
        warn(f"{path}: model.py is not used; `mazemark init --model` makes a folder that uses one")
    files = read_named_files(scheme, path, around)
    definition = Definition(text, files, None if built_in else path.parent)
    if warn and (theirs := handed_in_too(definition.scheme, around)):
        meant = matching(files, scheme.provided)
        if unsettled := [name for name in theirs if name not in meant]:
            raise GraderError(
                f"students have changed {listed(unsettled)}, and yours would take its place. If it"
                " is theirs to write, move your copy away, and for code add it to `other_modules`"
                f" in {SCHEME_FILE}. If yours is to be used, list it under `provided`"
            )
        warn(
            f"your {listed(theirs)} takes the place of the students' own, which many have changed;"
            " if students are meant to write it, move your copy away"
        )
    return definition


def handed_in_too(scheme: Scheme, around: Surroundings) -> list[str]:
    """Return the files that test suites need, and that at least a quarter of students changed."""
    shelf = stored_shelf(scheme, with_tests=True)
    tests = {path for name, g in scheme.tested.items() for path in suite_paths(name, g, shelf)}
    needed = set(files_of_suites(scheme, shelf)) - tests
    paths = defaultdict(list)
    for path in needed:
        if not _belongs_to_the_tests(path):
            paths[path.rpartition("/")[2]].append(path)
    own = {name: {identity_of(scheme.files[path]) for path in paths[name]} for name in paths}
    held, changed = Counter[str](), Counter[str]()
    for name, content in around.handed_in(set(paths)) if paths else ():
        held[name] += 1
        changed[name] += identity_of(content) not in own[name]
    return sorted(path for name in held if 4 * changed[name] >= held[name] for path in paths[name])


def _belongs_to_the_tests(path: str) -> bool:
    """Return whether a file is certainly part of the tests, and so is not the students' work."""
    *folders, name = path.lower().split("/")
    is_for_the_runner = name in ("conftest.py", "__init__.py", "pytest.ini", "pytest.toml")
    return is_for_the_runner or is_named_as_tests(name) or not {"test", "tests"}.isdisjoint(folders)


def identity_of(content: bytes) -> int:
    return hash(content.replace(b"\r\n", b"\n"))


def read_cases(folder: Path) -> Files:
    """Read a folder of cases that will replace an assignment's `cases` folder."""
    files = _read_all(folder, files_below(folder, folder))
    if CASES_VERSION_FILE in files:
        try:
            version = tomllib.loads(text_of(files, CASES_VERSION_FILE)).get("version")
        except tomllib.TOMLDecodeError as error:
            raise GraderError(f"{folder / CASES_VERSION_FILE}: {error}") from None
        if version != CASES_VERSION:
            raise GraderError(
                f"{folder}: {CASES_VERSION_FILE} must have `version = {CASES_VERSION}`, the only"
                " format that this mazemark reads"
            )
    return {f"{CASES}/{name}": files[name] for name in files if name != CASES_VERSION_FILE}


def with_cases(files: Files, cases: Files) -> Files:
    return {name: files[name] for name in files if not name.startswith(f"{CASES}/")} | cases


def read_named_files(scheme: Scheme, path: Path, around: Surroundings) -> Files:
    """Read the files that the scheme at `path` names, and those that its test suites need."""
    shelf = disk_shelf(path.parent, scheme.modules, around.own_paths)
    names = chain(_named_files(scheme, path), files_of_suites(scheme, shelf))
    return _read_all(path.parent, names)


def _named_files(scheme: Scheme, path: Path) -> Iterator[str]:
    folder = path.parent
    single = {key: getattr(scheme, key) for key in ("model", "generator", "prelude", "assignment")}
    for title, group in scheme.tested.items():
        single |= {f"groups.{title}.model": group.model, f"groups.{title}.check": group.check_file}
    for key, name in single.items():
        if not name or (key == "assignment" and name in BUILT_IN_HOOKS):
            continue
        if key == "model" and (folder / name).is_dir():
            yield from files_below(folder / name, folder)
        elif (folder / name).is_file():
            yield name
        else:
            raise GraderError(f"{path}: `{key}`: there is no file {name}")
    for key, patterns in ("provided", scheme.provided), ("if_imported", scheme.if_imported):
        for pattern in patterns:
            places = [folder / pattern] if (folder / pattern).exists() else folder.glob(pattern)
            if not (found := [name for place in places for name in files_below(place, folder)]):
                raise GraderError(f"{path}: `{key}`: there is no file {pattern}")
            yield from found
    tops = {CASES, PUBLIC} if scheme.with_cases else set()
    for group in scheme.with_cases.values():
        # A case's expected files lie beside it, and begin with its name.
        top = PurePosixPath(group.cases or CASES).parts[0]
        tops.add(f"{top.rpartition('.')[0]}.*" if "." in top else top)
    for top in sorted(tops):
        yield from (name for place in folder.glob(top) for name in files_below(place, folder))


def _read_all(folder: Path, names: Iterator[str]) -> Files:
    files, room = {}, MOST_BYTES
    for name in sorted(set(islice(names, MOST_FILES + 1))):
        files[name] = read_file(folder / name, room)
        room -= len(files[name])
        if room < 0 or len(files) > MOST_FILES:
            raise GraderError(f"{folder}: more than {MOST_FILES:,} files or {MOST_BYTES >> 20} MiB")
    return files


def is_public(case: str) -> bool:
    return PUBLIC in case.split("/")[:-1]


def text_of(files: Files, name: str) -> str:
    if len(files[name]) > _LARGEST_TEXT:
        raise GraderError(f"{name}: more than {_LARGEST_TEXT:,} bytes")
    return plain(decoded(files[name], name))
