"""Reading an assignment's folder into the files that it names, and no others."""

import os
import tomllib
from collections.abc import Iterator
from fnmatch import fnmatchcase
from itertools import accumulate, islice
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from mazemark_common.files import read_file

from .._core.runs import Files
from .._util.clutter import is_clutter
from .._util.errors import GraderError, Warn
from .._util.packages import BUILT_IN_FOLDERS
from .._util.text import decoded, plain, read_text
from .parsing import parse_scheme
from .scheme import BUILT_IN_HOOKS, SCHEME_FILE, Scheme

CASES, PUBLIC = "cases", "public"
CASES_VERSION, CASES_VERSION_FILE = 1, "cases.toml"
_LARGEST_TEXT = 1 << 20
_MOST_FILES, _MOST_BYTES = 20_000, 64 << 20


class Definition(NamedTuple):
    """A scheme's TOML, and the files that it names."""

    text: str
    files: Files
    path: Path | None = None
    """What tests must not read."""

    @property
    def scheme(self) -> Scheme:
        return parse_scheme(self.text, files=self.files)


def read_definition(
    name: str | os.PathLike[str], module: str | None = None, warn: Warn | None = None
) -> Definition:
    """Read a built-in assignment, a folder, a scheme's file or the course's transcript."""
    built_in = BUILT_IN_FOLDERS.get(name) if isinstance(name, str) else None
    path = built_in or Path(name)
    if path.suffix.lower() == ".txt" and path.is_file():
        from .importers.transcript import folder_of

        files = folder_of(path, module, warn)
        return Definition(files.pop(SCHEME_FILE).decode(), files, path.parent)
    if module:
        raise GraderError("--module goes with a transcript as the --scheme")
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
    files = _read_all(path.parent, _named_files(scheme, path))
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
    tops = {CASES, PUBLIC}
    for group in scheme.tested.values():
        # A case's expected files lie beside it, and begin with its name.
        top = PurePosixPath(group.cases or CASES).parts[0]
        tops.add(f"{top.rpartition('.')[0]}.*" if "." in top else top)
    for top in sorted(tops):
        yield from (name for place in folder.glob(top) for name in _below(place, folder))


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

    def places(name: str) -> Iterator[str]:
        """Return the folders that hold a file, and the file."""
        return accumulate(name.split("/"), "{}/{}".format)

    return [name for name in files if any(map(is_named, places(name)))]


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
