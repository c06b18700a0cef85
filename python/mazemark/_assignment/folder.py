"""Reading an assignment's folder into the files that it names, and no others."""

import os
from collections.abc import Iterator
from fnmatch import fnmatchcase
from itertools import accumulate, islice
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from mazemark_common.files import read_file

from .._core.runs import Files
from .._util.clutter import is_clutter
from .._util.errors import GraderError, Warn
from .._util.filenames import natural
from .._util.text import decoded, plain, read_text
from .scheme import (
    BUILT_IN,
    FOLDER_FILE,
    LARGEST_SCHEME,
    FolderGroup,
    FolderScheme,
    parse_scheme,
    scheme_text,
)

CASES, PUBLIC = "cases", "public"
LARGEST_CASE = 1 << 20
_MOST_FILES, _MOST_BYTES = 20_000, 64 << 20


class Definition(NamedTuple):
    """A scheme's TOML and, for an assignment's folder, the files that it names."""

    text: str
    files: Files
    path: Path | None = None
    """What tests must not read."""


def read_definition(
    name: str | os.PathLike[str],
    module: str | None = None,
    warn: Warn | None = None,
) -> Definition:
    """Of a built-in scheme, a scheme's file, an assignment's folder or the course's transcript."""
    path = Path(name)
    if name not in BUILT_IN and path.suffix.lower() == ".txt" and path.is_file():
        from .importers.transcript import folder_of

        files = folder_of(path, module, warn)
        return Definition(files.pop(FOLDER_FILE).decode(), files, path.parent)
    if module:
        raise GraderError("--module goes with a transcript as the --scheme")
    if name not in BUILT_IN and path.is_dir():
        path /= FOLDER_FILE
        if not path.is_file():
            raise GraderError(f"{name} has no {FOLDER_FILE}; `mazemark init` starts one")
    text = scheme_text(name) if name in BUILT_IN else _scheme_file(path)
    scheme = parse_scheme(text, file=str(path) if path.exists() else None)
    if not isinstance(scheme, FolderScheme):
        return Definition(text, {})
    return Definition(text, _read_all(path.parent, _named_files(scheme, path)), path.parent)


def _scheme_file(path: Path) -> str:
    if not path.exists():
        built_in = ", ".join(BUILT_IN)
        raise GraderError(f"the scheme {path} is neither a file, a folder nor one of {built_in}")
    return plain(read_text(path, LARGEST_SCHEME))


def with_cases(files: Files, folder: Path) -> Files:
    """With that folder in place of `cases`."""
    own = {name: content for name, content in files.items() if not name.startswith(f"{CASES}/")}
    others = _read_all(folder, _below(folder, folder))
    return own | {f"{CASES}/{name}": content for name, content in others.items()}


def _named_files(scheme: FolderScheme, path: Path) -> Iterator[str]:
    folder = path.parent
    single = {key: getattr(scheme, key) for key in ("model", "generator", "prelude", "assignment")}
    for key, name in single.items():
        if not name:
            continue
        if not (folder / name).is_file():
            raise GraderError(f"{path}: `{key}`: there is no file {name}")
        yield name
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
    """The files that these names, folders or patterns stand for."""
    # A transcript provides thousands of files by name, too many to try each on each.
    paths = {pattern.lower() for pattern in patterns}
    globs = list(filter(_is_a_glob, patterns))

    def is_named(place: str) -> bool:
        return place.lower() in paths or any(_fits(place, glob) for glob in globs)

    def places(name: str) -> Iterator[str]:
        """The folders that hold it, and itself."""
        return accumulate(name.split("/"), "{}/{}".format)

    return [name for name in files if any(map(is_named, places(name)))]


def _is_a_glob(pattern: str) -> bool:
    return any(sign in pattern for sign in "*?[")


def case_files(files: Files, group: FolderGroup, suffix: str) -> list[str]:
    """The public ones first. A group's own folder or pattern may be named from inside `cases`."""
    for place in [group.cases, f"{CASES}/{group.cases}"] if group.cases else [CASES]:
        patterns = [f"{place}/*{suffix}", f"{place}/{PUBLIC}/*{suffix}"]
        if not group.cases:
            patterns.append(f"{PUBLIC}/*{suffix}")
        elif PurePosixPath(place).suffix or _is_a_glob(place):
            above, _, last = place.rpartition("/")
            patterns += [place, f"{above}/{PUBLIC}/{last}".lstrip("/")]
        found = [
            name
            for name in files
            if any(_fits(name, pattern) for pattern in patterns)
            if name.lower().endswith(suffix) and not name.endswith(f".expected{suffix}")
            if not PurePosixPath(name).parent.name.endswith(".files")
        ]
        if found:
            return sorted(found, key=lambda name: (not is_public(name), natural(name)))
    return []


def _fits(name: str, pattern: str) -> bool:
    """As in a shell, `*` does not cross a slash, and `**` does."""
    if "**" in pattern:
        return fnmatchcase(name, pattern.replace("**/", "*"))
    return name.count("/") == pattern.count("/") and fnmatchcase(name.lower(), pattern.lower())


def is_public(case: str) -> bool:
    return PUBLIC in case.split("/")[:-1]


def text_of(files: Files, name: str) -> str:
    if len(files[name]) > LARGEST_CASE:
        raise GraderError(f"{name}: more than {LARGEST_CASE:,} bytes")
    return plain(decoded(files[name], name))
