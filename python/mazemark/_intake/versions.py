"""Choosing, for each module, which of a student's files to mark."""

from collections import defaultdict
from typing import NamedTuple

from .._core.notebooks import module_name
from .._core.source import imported_modules
from . import names
from .listing import Entry
from .modules import Modules, base_name, import_root, is_in_package, module_at

_SAME_TIME = 5  # seconds: copying a folder gives its files nearly one time, in no order


class Version(NamedTuple):
    """A file that could be marked as `module`, and all the entries that were uploaded with it."""

    module: str
    file: Entry
    entries: list[Entry]

    @property
    def root(self) -> tuple[str, ...]:
        return import_root(self.file.parts, self.module)

    @property
    def is_misnamed(self) -> bool:
        if self.file.is_converted:
            return module_name(names.stem(self.file.name)) != base_name(self.module)
        return self.file.name != f"{base_name(self.module)}.py"


def find_versions(uploads: list[list[Entry]], modules: Modules) -> dict[str, list[Version]]:
    """Return the versions of each module that has any. A lone file can be the only module."""
    found = defaultdict(list)
    for entries in uploads:
        code = [entry for entry in entries if entry.is_python]
        is_lone = len(modules) == 1 and len({file.parts for file in code}) == 1
        for file in code:
            if module := modules[0] if is_lone else module_at(file.parts, modules):
                found[module].append(Version(module, file, entries))
    return {
        module: [v for v in found[module] if is_in_package(v.file.parts, module)] or found[module]
        for module in modules
        if module in found
    }


def final_versions(found: dict[str, list[Version]], modules: Modules) -> list[Version]:
    """Choose each module's newest version, skipping backups and helpers of the same name."""
    chosen: list[Version] = []

    def preference(version: Version) -> tuple[bool, int, bool, float]:
        file, is_with_the_rest = version.file, any(version.root == c.root for c in chosen)
        return is_with_the_rest, -len(file.parts), not version.is_misnamed, file.modified

    for versions in found.values():
        kept = [v for v in versions if not _is_backup(v.file, modules)] or versions
        whole = [v for v in kept if not any(_is_helper(v.file, o.file, modules) for o in kept)]
        latest = max(version.file.modified for version in whole)
        recent = [version for version in whole if version.file.modified > latest - _SAME_TIME]
        chosen.append(max(recent, key=preference))
    return chosen


def _is_backup(file: Entry, modules: Modules) -> bool:
    """Return whether a file is a backup, judging by the names of its folders.

    Its time is no guide: copying a file updates the time, so a backup is often the newer file.
    """
    folders = [names.stem(part) if names.is_zip(part) else part for part in file.parts[:-1]]
    return any(
        names.is_generic(folder, modules) and names.words(folder) & (names.EARLIER | names.TOOLS)
        for folder in folders
    )


def _is_helper(inner: Entry, outer: Entry, modules: Modules) -> bool:
    """Return whether `inner` is a helper of `outer`, rather than another version of it.

    Beside `maze.py`, `parts/maze.py` is a helper, but `final/maze.py` is not unless it is imported.
    """
    folder = outer.parts[:-1]
    between = inner.parts[len(folder) : -1]
    if inner.parts[: len(folder)] != folder or not between:
        return False
    wholes = names.WHOLES | names.words(*modules)
    is_whole = any(
        names.is_zip(p) or names.is_number(p) or names.words(p) & wholes for p in between
    )
    return not is_whole or between[0] in imported_modules(outer.source())
