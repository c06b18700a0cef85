"""Gathering the files that go with a student's modules, for both `grade` and `check`."""

import ast
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import NamedTuple

from .._core.file_systems import unstorable
from .._core.runs import Files
from .._core.source import imported_modules, module_file
from .._util.errors import GraderError
from . import names
from .listing import Entry, Kind, file_entry, walk
from .modules import Modules, import_root, is_one_of_several, module_at
from .notebooks import as_python, is_notebook, with_notebooks_read
from .versions import Version, final_versions, find_versions

MOST_BYTES = 4 << 20
MOST_FILES = 200
_LONGEST_NAME, _LONGEST_PATH, _DEEPEST = 255, 1_000, 9
_MOST_SEARCHED = 20_000  # entries beside a file that is checked, which may lie in a home folder


class Gathered(NamedTuple):
    files: Files
    left_out: list[str]
    is_oversized: bool


def own_files(path: Path, modules: Modules, skip: Iterable[str] = ()) -> Gathered:
    """Gather round a file from the command line. If no module has its name, it is the main one."""
    parts = (*path.parent.resolve().parts, path.name)
    module = module_at(parts, modules) or modules[0]
    root = Path(*import_root(parts, module))
    if len(modules) > 1 and root.name == module:  # as in `plates/plates.py` and `fuel/fuel.py`
        root = root.parent
        others = (p for p in root.iterdir() if not is_one_of_several(names.stem(p.name), modules))
        skip = [*skip, *map(str, others)]
    entries = list(islice(walk(root, skip), _MOST_SEARCHED))
    target = path.resolve()
    file = file_entry(parts[len(root.parts) :], str(target), target.stat())
    file = as_python(file) if is_notebook(file) else file
    if len(modules) > 1:
        entries = with_notebooks_read(entries, modules)
    found = find_versions([entries], modules) | {module: [Version(module, file, entries)]}
    return gather(final_versions(found, modules))


def gather(versions: list[Version]) -> Gathered:
    """Read each version under its module's path, with the files beside and below it.

    A file that cannot be read, or stored on this system, is left out. If the code uses that file,
    no mark would be fair, so this raises `GraderError`.
    """
    marked = {module_file(version.module): version.file for version in versions}
    everything, clashes = dict(marked), []
    for version in versions:
        for name, entry in _beside(version, {file.parts for file in marked.values()}).items():
            if name not in marked and everything.setdefault(name, entry) != entry:
                clashes.append(entry.path)
    usable = _storable(everything, marked)
    is_oversized = not _fits(usable)
    if is_oversized:
        usable = _trimmed(usable, marked)
    files, impossible = {}, unstorable(usable, first=marked)
    for name, entry in sorted(usable.items()):
        try:
            if name in impossible:
                raise GraderError(f"this system cannot store {entry.path}; mark it on Linux")
            files[name] = entry.read()
        except GraderError:
            if name in _used_by_code(usable, marked):
                raise
    return Gathered(files, sorted({*(everything.keys() - files.keys()), *clashes}), is_oversized)


def _beside(version: Version, taken: set[tuple[str, ...]]) -> dict[str, Entry]:
    root = version.root
    return {
        "/".join(entry.parts[len(root) :]): entry
        for entry in sorted(version.entries, key=lambda entry: entry.modified)
        if entry.kind is Kind.FILE and entry.parts not in taken and entry.parts[: len(root)] == root
    }


def _storable(files: dict[str, Entry], marked: Iterable[str]) -> dict[str, Entry]:
    """Keep the files that a folder can hold. A zip can have a file and a folder of one name."""
    under_a_file = tuple(f"{name}/" for name in marked)
    possible = [name for name in files if _is_short(name) and not name.startswith(under_a_file)]
    folders = {str(folder) for name in possible for folder in PurePosixPath(name).parents}
    return {name: files[name] for name in possible if name not in folders}


def _is_short(name: str) -> bool:
    path = name.encode()
    parts = path.split(b"/")
    is_short = len(path) <= _LONGEST_PATH and max(map(len, parts)) <= _LONGEST_NAME
    return is_short and len(parts) <= _DEEPEST


def _fits(files: dict[str, Entry]) -> bool:
    return len(files) <= MOST_FILES and sum(entry.size for entry in files.values()) <= MOST_BYTES


def _code(files: dict[str, Entry]) -> dict[str, Entry]:
    return {name: entry for name, entry in files.items() if names.is_python(name)}


def _trimmed(files: dict[str, Entry], marked: Iterable[str]) -> dict[str, Entry]:
    """Keep the code that is used; then, while there is room, the data it names and other code."""
    used = _used_by_code(files, marked)
    if not _fits(kept := _code(used)):
        raise GraderError(f"more than {MOST_FILES} files or {MOST_BYTES >> 20} MiB of code")
    for name, entry in sorted(used.items(), key=lambda item: item[1].size):
        if _fits(kept | {name: entry}):
            kept[name] = entry
    return kept | _code(files) if _fits(kept | _code(files)) else kept


def _used_by_code(files: dict[str, Entry], marked: Iterable[str]) -> dict[str, Entry]:
    """Return the marked files, what they import, and the files whose names are in their strings.

    A package is kept whole, since it may load its parts in ways that no statement shows.
    """
    used = {name: files[name] for name in marked}
    unread, modules = list(used), {name.partition("/")[0] for name in used}
    while unread and _fits(_code(used)):
        file = files[unread.pop()]
        modules |= imported_modules(file.source())
        file_names = set(_names_in_strings(file))
        for name in files.keys() - used.keys():
            is_imported = name.partition("/")[0].removesuffix(".py") in modules
            if name.rpartition("/")[2] in file_names or (is_imported and names.is_python(name)):
                used[name] = files[name]
                if names.is_python(name):
                    unread.append(name)
    return used


def _names_in_strings(file: Entry) -> Iterator[str]:
    for node in file.syntax_nodes():
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield PureWindowsPath(node.value[-_LONGEST_PATH:]).name  # takes both kinds of slash
