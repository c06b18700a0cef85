"""Naming files by their paths, their folders or patterns, on disk and as they are stored."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from itertools import accumulate
from pathlib import Path

from .._core.runs import Files
from .._util.clutter import is_clutter

CASES, PUBLIC = "cases", "public"
MOST_FILES, MOST_BYTES = 20_000, 64 << 20


def files_below(place: Path, folder: Path) -> Iterator[str]:
    """Yield the files at or under `place`, named from inside `folder`. None is hidden."""
    for path in place.rglob("*") if place.is_dir() else [place]:
        parts = path.relative_to(folder).parts
        if path.is_file() and not any(p.startswith(".") or is_clutter(p) for p in parts):
            yield "/".join(parts)


def matching(files: Files, patterns: tuple[str, ...]) -> list[str]:
    """Return the files that these names, folders or patterns stand for."""
    # A transcript provides thousands of files by name, too many to try each on each.
    paths = {pattern.lower() for pattern in patterns}
    globs = list(filter(is_a_glob, patterns))

    def is_named(place: str) -> bool:
        return place.lower() in paths or any(fits(place, glob) for glob in globs)

    return [name for name in files if any(map(is_named, places_of(name)))]


def places_of(name: str) -> Iterator[str]:
    """Return the folders that hold a file, and the file."""
    return accumulate(name.split("/"), "{}/{}".format)


def is_a_glob(pattern: str) -> bool:
    return any(sign in pattern for sign in "*?[")


def fits(name: str, pattern: str) -> bool:
    """Match a path as a shell does: `*` does not cross a slash, and `**` does."""
    if "**" in pattern:
        return fnmatchcase(name, pattern.replace("**/", "*"))
    return name.count("/") == pattern.count("/") and fnmatchcase(name.lower(), pattern.lower())
