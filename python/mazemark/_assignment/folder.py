"""Reading an assignment's folder into the files that it names, and no others."""

import os
import tomllib
from collections.abc import Callable, Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cache
from itertools import accumulate, chain, islice
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from mazemark_common.files import read_file

from .._core.runs import Files
from .._core.source import module_file
from .._util.clutter import is_clutter
from .._util.errors import GraderError, Warn
from .._util.filenames import natural
from .._util.packages import BUILT_IN_FOLDERS
from .._util.text import decoded, plain, read_text
from .parsing import parse_scheme
from .scheme import BUILT_IN_HOOKS, SCHEME_FILE, Group, Scheme
from .suites.companions import Shelf, companions_of
from .suites.files import is_named_as_tests, python_in, read_suite_file

CASES, PUBLIC = "cases", "public"
CASES_VERSION, CASES_VERSION_FILE = 1, "cases.toml"
MODULE_IS_UNUSED = "--module goes with a file of tests or a transcript as the --scheme"
_LARGEST_TEXT = 1 << 20
_MOST_FILES, _MOST_BYTES = 20_000, 64 << 20


class Definition(NamedTuple):
    """A scheme's TOML, and the files that it names."""

    text: str
    files: Files
    path: Path | None = None
    """What tests must not read."""
    module: str | None = None
    """The `--module` with which it is read in the same way again."""

    @property
    def scheme(self) -> Scheme:
        return parse_scheme(self.text, files=self.files)


class Surroundings(NamedTuple):
    """What a grading knows that bears on reading a file of tests."""

    own_paths: Sequence[str | Path] = ()
    """The submissions, the results and the marker's other files. None is ever provided."""
    handed_in: Callable[[set[str]], Iterable[tuple[str, bytes]]] = lambda names: ()
    """Gives the name and the content of each submitted file that has one of these stems."""


def read_definition(
    name: str | os.PathLike[str],
    module: str | None = None,
    warn: Warn | None = None,
    around: Surroundings | None = None,
) -> Definition:
    """Read a built-in assignment, a folder, a scheme's file, a course's tests or its transcript."""
    from .importers import suite, transcript  # which import this module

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
    if tomllib.loads(text)["version"] == 1:  # which has no folder of its own
        return Definition(text, {})
    if warn and scheme.assignment in BUILT_IN_HOOKS and path.with_name("model.py").exists():
        warn(f"{path}: model.py is not used; `mazemark init --model` makes a folder that uses one")
    files = read_named_files(scheme, path, around)
    return Definition(text, files, None if built_in else path.parent)


def read_cases(folder: Path) -> Files:
    """Read a folder that is to take the place of an assignment's `cases`."""
    files = _read_all(folder, _below(folder, folder))
    if CASES_VERSION_FILE in files:
        try:
            version = tomllib.loads(text_of(files, CASES_VERSION_FILE)).get("version")
        except tomllib.TOMLDecodeError as error:
            raise GraderError(f"{folder / CASES_VERSION_FILE}: {error}") from None
        if version != CASES_VERSION:
            raise GraderError(
                f"{folder}: this mazemark reads cases with `version = {CASES_VERSION}`"
            )
    return {f"{CASES}/{name}": files[name] for name in files if name != CASES_VERSION_FILE}


def with_cases(files: Files, cases: Files) -> Files:
    return {name: files[name] for name in files if not name.startswith(f"{CASES}/")} | cases


def read_named_files(scheme: Scheme, path: Path, around: Surroundings) -> Files:
    """Read the files that a scheme names, and those that its suites need. `path` is its own."""
    shelf = disk_shelf(path.parent, scheme.modules, around.own_paths)
    names = chain(_named_files(scheme, path), _files_of_suites(scheme, shelf))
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
            yield from _below(folder / name, folder)
        elif (folder / name).is_file():
            yield name
        else:
            raise GraderError(f"{path}: `{key}`: there is no file {name}")
    for key, patterns in ("provided", scheme.provided), ("if_imported", scheme.if_imported):
        for pattern in patterns:
            places = [folder / pattern] if (folder / pattern).exists() else folder.glob(pattern)
            if not (found := [name for place in places for name in _below(place, folder)]):
                raise GraderError(f"{path}: `{key}`: there is no file {pattern}")
            yield from found
    tops = {CASES, PUBLIC} if scheme.with_cases else set()
    for group in scheme.with_cases.values():
        # A case's expected files lie beside it, and begin with its name.
        top = PurePosixPath(group.cases or CASES).parts[0]
        tops.add(f"{top.rpartition('.')[0]}.*" if "." in top else top)
    for top in sorted(tops):
        yield from (name for place in folder.glob(top) for name in _below(place, folder))


def _files_of_suites(scheme: Scheme, shelf: Shelf) -> Iterator[str]:
    for name, group in scheme.tested.items():
        for path in suite_paths(name, group, shelf):
            file = read_suite_file(path, shelf.read(path))
            codes, beside = python_in(file.kind, file.sources), _providable(scheme, shelf)
            yield path
            yield from companions_of(path, codes, beside, is_python=file.kind == "python").files


def suite_paths(name: str, group: Group, shelf: Shelf) -> list[str]:
    """Return a group's files of tests. Of a folder, those count that are named as tests are."""
    paths = []
    for pattern in group.tests:
        found = sorted(shelf.matching(pattern), key=natural)
        if found != [pattern] and not is_a_glob(pattern):
            found = list(filter(is_named_as_tests, found))
        if not found:
            raise GraderError(f"{SCHEME_FILE}: `groups.{name}.tests`: there is no file {pattern}")
        paths += found
    return list(dict.fromkeys(paths))


def disk_shelf(folder: Path, modules: Sequence[str], own_paths: Sequence[str | Path]) -> Shelf:
    """Return the files of a folder, but for the marker's and those among students' work."""
    marker = [Path(path).resolve() for path in own_paths]
    marker = [path for path in marker if not folder.resolve().is_relative_to(path)]
    signs = {"results.sqlite", *(module_file(module).rpartition("/")[2] for module in modules)}

    @cache
    def files_at(pattern: str) -> list[str]:
        try:
            places = [folder / pattern] if (folder / pattern).exists() else []
            places = places or (sorted(folder.glob(pattern)) if is_a_glob(pattern) else [])
        except (OSError, ValueError):  # as for a string that is too long to be a name
            return []
        found: list[str] = []
        for place in places:
            below = (
                [] if is_markers(place) else list(islice(_below(place, folder), _MOST_FILES + 1))
            )
            deeper = (name for name in below if (folder / name).parent != place)
            if not (place.is_dir() and any(Path(name).name in signs for name in deeper)):
                found += (name for name in below if not is_markers(folder / name))
        return sorted(found)

    def is_markers(path: Path) -> bool:
        is_a_grading = (path / "results.sqlite").exists()
        return is_a_grading or any(map(path.resolve().is_relative_to, marker))

    return Shelf(files_at, lambda name: read_file(folder / name, _MOST_BYTES))


def stored_shelf(scheme: Scheme, *, with_tests: bool = False) -> Shelf:
    """Return those of a scheme's files that may be provided; or all, `with_tests`."""
    files = scheme.files
    folders = {folder for name in files for folder in _places(name)}

    def files_at(pattern: str) -> list[str]:
        if pattern in files:
            return [pattern]
        return matching(files, (pattern,)) if pattern in folders or is_a_glob(pattern) else []

    shelf = Shelf(files_at, files.__getitem__)
    return shelf if with_tests else _providable(scheme, shelf)


def _providable(scheme: Scheme, shelf: Shelf) -> Shelf:
    """Leave out the model, the cases, and any stub or solution that is named as a module is."""
    groups = scheme.tested.values()
    secret = {scheme.model, scheme.generator, scheme.assignment, SCHEME_FILE}
    secret.update(name for group in groups for name in (group.model, group.check_file))
    if scheme.with_cases:
        secret.update(group.cases or CASES for group in scheme.with_cases.values())
        secret.add(CASES)
    stems = {module.rpartition(".")[2].lower() for module in scheme.modules}

    def may_be_provided(name: str) -> bool:
        path = PurePosixPath(name)
        is_a_module = path.suffix in (".py", ".ipynb") and path.stem.lower() in stems
        return not is_a_module and not any(fits(p, s) for p in _places(name) for s in secret if s)

    return Shelf(lambda pattern: list(filter(may_be_provided, shelf.matching(pattern))), shelf.read)


def _below(place: Path, folder: Path) -> Iterator[str]:
    for path in place.rglob("*") if place.is_dir() else [place]:
        parts = path.relative_to(folder).parts
        if path.is_file() and not any(p.startswith(".") or is_clutter(p) for p in parts):
            yield "/".join(parts)


def _read_all(folder: Path, names: Iterator[str]) -> Files:
    files, room = {}, _MOST_BYTES
    for name in sorted(set(islice(names, _MOST_FILES + 1))):
        files[name] = read_file(folder / name, room)
        room -= len(files[name])
        if room < 0 or len(files) > _MOST_FILES:
            raise GraderError(
                f"{folder}: more than {_MOST_FILES:,} files or {_MOST_BYTES >> 20} MiB"
            )
    return files


def matching(files: Files, patterns: tuple[str, ...]) -> list[str]:
    """Return the files that these names, folders or patterns stand for."""
    # A transcript provides thousands of files by name, too many to try each on each.
    paths = {pattern.lower() for pattern in patterns}
    globs = list(filter(is_a_glob, patterns))

    def is_named(place: str) -> bool:
        return place.lower() in paths or any(fits(place, glob) for glob in globs)

    return [name for name in files if any(map(is_named, _places(name)))]


def _places(name: str) -> Iterator[str]:
    """Return the folders that hold a file, and the file."""
    return accumulate(name.split("/"), "{}/{}".format)


def is_a_glob(pattern: str) -> bool:
    return any(sign in pattern for sign in "*?[")


def fits(name: str, pattern: str) -> bool:
    """Match a path as a shell does: `*` does not cross a slash, and `**` does."""
    if "**" in pattern:
        return fnmatchcase(name, pattern.replace("**/", "*"))
    return name.count("/") == pattern.count("/") and fnmatchcase(name.lower(), pattern.lower())


def is_public(case: str) -> bool:
    return PUBLIC in case.split("/")[:-1]


def text_of(files: Files, name: str) -> str:
    if len(files[name]) > _LARGEST_TEXT:
        raise GraderError(f"{name}: more than {_LARGEST_TEXT:,} bytes")
    return plain(decoded(files[name], name))
