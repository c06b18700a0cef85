"""The files that go with a submission's main file. `grade` and `check` both gather them here."""

from collections.abc import Iterable
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from .._core.runs import Files
from .._util.errors import GraderError
from . import names
from .listing import Entry, Kind, file_entry, walk
from .mentions import mentions

MOST_BYTES = 4 << 20
MOST_FILES = 200
_LONGEST_NAME, _LONGEST_PATH, _DEEPEST = 255, 1_000, 9
_MOST_SEARCHED = 20_000  # entries beside a file that is checked, which may lie in a home folder


class Gathered(NamedTuple):
    files: Files
    left_out: list[str]
    is_oversized: bool


def own_files(path: Path, module: str, skip: Iterable[str] = ()) -> Gathered:
    """For one file named on the command line."""
    target = path.resolve()
    main = file_entry((path.name,), str(target), target.stat())
    return gather(main, list(islice(walk(path.parent, skip), _MOST_SEARCHED)), module)


def gather(main: Entry, entries: list[Entry], module: str) -> Gathered:
    """`main` under the module's name, with the files beside and below it.

    A file that cannot be had is left out, unless the code names it: then no mark would be fair.
    """
    module_file = f"{module}.py"
    beside = _beside(main, entries) | {module_file: main}
    usable = _laid_out(beside, module_file)
    is_oversized = not _fits(usable)
    if is_oversized:
        usable = _needed(usable, module_file)
    files = {}
    for name, entry in sorted(usable.items()):
        try:
            files[name] = entry.read()
        except GraderError:
            if name in _named_by_code(usable, module_file):
                raise
    return Gathered(files, sorted(beside.keys() - files.keys()), is_oversized)


def _beside(main: Entry, entries: list[Entry]) -> dict[str, Entry]:
    folder = main.parts[:-1]
    return {
        "/".join(entry.parts[len(folder) :]): entry
        for entry in sorted(entries, key=lambda entry: entry.modified)
        if entry.kind is Kind.FILE and entry.parts != main.parts
        if entry.parts[: len(folder)] == folder
    }


def _laid_out(files: dict[str, Entry], module_file: str) -> dict[str, Entry]:
    """Those that a folder can hold. A zip can also have a file and a folder of one name."""
    possible = [n for n in files if _is_possible(n) and not n.startswith(f"{module_file}/")]
    folders = {str(folder) for name in possible for folder in PurePosixPath(name).parents}
    return {name: files[name] for name in possible if name not in folders}


def _is_possible(name: str) -> bool:
    path = name.encode()
    parts = path.split(b"/")
    is_short = len(path) <= _LONGEST_PATH and max(map(len, parts)) <= _LONGEST_NAME
    return is_short and len(parts) <= _DEEPEST


def _fits(files: dict[str, Entry]) -> bool:
    return len(files) <= MOST_FILES and sum(entry.size for entry in files.values()) <= MOST_BYTES


def _needed(files: dict[str, Entry], module_file: str) -> dict[str, Entry]:
    """What the code imports; then, while there is room, the files that it names and other code."""
    named = _named_by_code(files, module_file)
    needed = {name: entry for name, entry in named.items() if names.is_python(name)}
    if not _fits(needed):
        raise GraderError(f"more than {MOST_FILES} files or {MOST_BYTES >> 20} MiB of code")
    for name, entry in sorted(named.items(), key=lambda item: item[1].size):
        if _fits(needed | {name: entry}):
            needed[name] = entry
    with_all_code = needed | {name: files[name] for name in files if names.is_python(name)}
    return with_all_code if _fits(with_all_code) else needed


def _named_by_code(files: dict[str, Entry], module_file: str) -> dict[str, Entry]:
    """The module, what it imports, and the files whose names stand in their strings."""
    named, unread = {module_file: files[module_file]}, [module_file]
    while unread and _fits({name: named[name] for name in named if names.is_python(name)}):
        modules, file_names, _ = mentions(files[unread.pop()])
        for name in files.keys() - named.keys():
            is_imported = name.partition("/")[0].removesuffix(".py") in modules
            if name.rpartition("/")[2] in file_names or (is_imported and names.is_python(name)):
                named[name] = files[name]
                if names.is_python(name):
                    unread.append(name)
    return named
